//! GitHub's webhook, which proves itself by its signature and not by a key.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use serde::de::DeserializeOwned;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::{Api, blocking};
use crate::github_events::{InstallationChange, PullRequestChange, Push};
use crate::input;
use crate::problem::{Problem, Result};

const SIGNATURE: &str = "X-Hub-Signature-256";
const EVENT: &str = "X-GitHub-Event";

/// GitHub delivers no larger payload.
const MAX_DELIVERY_BYTES: usize = 25 << 20;

/// Nearly all deliveries are smaller, and need not take turns.
const SMALL_DELIVERY_BYTES: usize = 256 << 10;

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(github_webhook))
}

/// Receive a GitHub webhook.
///
/// A push to the default branch, or a change to a repository or an installation, queues a sync of
/// each source that it concerns. A pull request queues its review. Other events answer 204.
#[utoipa::path(post, path = "/v1/webhooks/github", tag = "github", request_body = Push,
    params(
        ("X-Hub-Signature-256" = String, Header, description = "`sha256=` and the body's HMAC under `GITHUB_WEBHOOK_SECRET`"),
        ("X-GitHub-Event" = String, Header, example = "push"),
    ),
    responses((status = ACCEPTED, description = "A sync or a review is queued"), (status = NO_CONTENT, description = "Nothing to do")))]
async fn github_webhook(State(api): State<Api>, request: Request) -> Result<StatusCode> {
    let [signature, event] =
        [SIGNATURE, EVENT].map(|name| Some(request.headers().get(name)?.to_str().ok()?.to_owned()));
    let refuse = |cause: &str| {
        Problem::new(StatusCode::UNAUTHORIZED, format!("{SIGNATURE}: {cause}")).at(SIGNATURE)
    };

    let secret = api.settings.webhook_secret.clone();
    let secret = secret
        .ok_or_else(|| refuse("cannot be checked, since GITHUB_WEBHOOK_SECRET is not set"))?;
    let signature = signature.ok_or_else(|| refuse("is missing; give the webhook a secret"))?;

    let length = request.headers().get(CONTENT_LENGTH);
    let length = length.and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    let turn = match length {
        Some(..=SMALL_DELIVERY_BYTES) => None,
        _ => Some(api.large_deliveries.take().await?),
    };
    let body = input::read_body(request, MAX_DELIVERY_BYTES).await?;

    blocking(move || {
        let _turn = turn;
        if !secret.signed(&body, &signature) {
            return Err(refuse(
                "does not match the body; check the webhook's secret",
            ));
        }

        let queued = match event.as_deref() {
            Some("push" | "repository") => parse::<Push>(&body)?.queue_syncs(&api)?,
            Some("pull_request") => parse::<PullRequestChange>(&body)?.queue_review(&api)?,
            Some("installation" | "installation_repositories") => {
                parse::<InstallationChange>(&body)?.apply(&api)?
            }
            Some(_) => false,
            None => return Err(Problem::invalid(EVENT, "is required")),
        };
        Ok(if queued {
            StatusCode::ACCEPTED
        } else {
            StatusCode::NO_CONTENT
        })
    })
    .await
}

/// A webhook sends JSON, or a form with the JSON in one field, as its owner chose.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    match url::form_urlencoded::parse(body).next() {
        Some((name, json)) if name == "payload" => input::parse(json.as_bytes()),
        _ => input::parse(body),
    }
}
