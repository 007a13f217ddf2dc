//! A stand-in for GitHub's App API that enforces the documented rules, and a signed webhook.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::signature::KeyPair as _;
use aws_lc_rs::{hmac, rsa};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use codewake_tests::Behaviour;
use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::client::{Client, Reply, text};
use crate::site::{Site, WEBHOOK_SECRET};

const APP_ID: &str = "4242";
const MAX_PAGE: usize = 100;

pub struct Minted {
    pub token: String,
    pub installation: u64,
    /// What was asked for.
    pub scope: Value,
    pub expires_at: Timestamp,
}

pub struct Hub {
    /// The full names of each installation's repositories.
    pub installations: HashMap<u64, Vec<String>>,
    pub minted: Vec<Minted>,
    pub token_lifetime: SignedDuration,
    /// While set, the primary rate limit is spent, and resets at this time.
    pub spent_until: Option<Timestamp>,
    pub requests: usize,
    public_key: DecodingKey,
    api_origin: String,
    git_origin: String,
}

type Shared = Arc<Mutex<Hub>>;

pub struct GitHub {
    hub: Shared,
    _runtime: Runtime,
}

impl GitHub {
    /// Gives `site` a GitHub App, and makes its git host demand a live token that reads contents.
    pub fn install(site: Site) -> (Site, Self) {
        let key = rsa::KeyPair::generate(rsa::KeySize::Rsa2048).unwrap();
        let der = BASE64_STANDARD.encode(key.as_der().unwrap().as_ref());
        let pem = format!("-----BEGIN PRIVATE KEY-----\n{der}\n-----END PRIVATE KEY-----\n");

        let runtime = Runtime::new().unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let api_origin = format!("http://{}", listener.local_addr().unwrap());

        let hub = Arc::new(Mutex::new(Hub {
            installations: HashMap::new(),
            minted: Vec::new(),
            token_lifetime: SignedDuration::from_hours(1),
            spent_until: None,
            requests: 0,
            public_key: DecodingKey::from_rsa_der(key.public_key().as_ref()),
            api_origin: api_origin.clone(),
            git_origin: site.git.origin(),
        }));
        let routes = Router::new()
            .route("/app/installations/{id}", get(installation))
            .route("/app/installations/{id}/access_tokens", post(mint))
            .route("/installation/repositories", get(repositories));
        runtime.spawn(axum::serve(listener, routes.with_state(hub.clone())).into_future());

        let guard = hub.clone();
        site.git
            .behave(Behaviour::Guarded(Arc::new(move |password| {
                let hub = guard.lock().unwrap();
                hub.live(password)
                    .is_some_and(|minted| minted.scope["permissions"]["contents"] == "read")
            })));

        let site = site
            .with("GITHUB_APP_ID", APP_ID)
            .with("GITHUB_APP_PRIVATE_KEY", pem)
            .with("GITHUB_API_URL", api_origin);
        (
            site,
            Self {
                hub,
                _runtime: runtime,
            },
        )
    }

    pub fn hub(&self) -> MutexGuard<'_, Hub> {
        self.hub.lock().unwrap()
    }
}

impl Hub {
    fn live(&self, token: &str) -> Option<&Minted> {
        self.minted
            .iter()
            .find(|minted| minted.token == token && minted.expires_at > Timestamp::now())
    }

    /// Why any request would be refused, if it would.
    fn refuse(&mut self, headers: &HeaderMap) -> Option<Response> {
        self.requests += 1;
        if !headers.contains_key("user-agent") {
            return Some(refusal(StatusCode::FORBIDDEN, "a User-Agent is required"));
        }

        let reset = self.spent_until?.as_second().to_string();
        let limits = [
            ("x-ratelimit-remaining", "0".to_owned()),
            ("x-ratelimit-reset", reset),
        ];
        Some(
            (
                limits,
                refusal(StatusCode::FORBIDDEN, "API rate limit exceeded"),
            )
                .into_response(),
        )
    }

    /// Why a request that the app makes about an installation would be refused, if it would.
    fn refuse_app(&mut self, installation: u64, headers: &HeaderMap) -> Option<Response> {
        let mut validation = Validation::new(Algorithm::RS256);
        validation.set_issuer(&[APP_ID]);

        let now = Timestamp::now().as_second();
        let is_valid =
            jsonwebtoken::decode::<Value>(bearer(headers), &self.public_key, &validation)
                .is_ok_and(|jwt| {
                    let second = |claim: &str| jwt.claims[claim].as_i64().unwrap_or(i64::MAX);
                    second("iat") <= now && second("exp") <= now + 600
                });

        match self.refuse(headers) {
            None if !is_valid => Some(refusal(StatusCode::UNAUTHORIZED, "Bad credentials")),
            None if !self.installations.contains_key(&installation) => {
                Some(refusal(StatusCode::NOT_FOUND, "Not Found"))
            }
            verdict => verdict,
        }
    }
}

fn bearer(headers: &HeaderMap) -> &str {
    headers["authorization"]
        .to_str()
        .unwrap()
        .trim_start_matches("Bearer ")
}

fn refusal(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({ "message": message }))).into_response()
}

fn short_name(full_name: &str) -> &str {
    full_name.split_once('/').unwrap().1
}

async fn installation(
    State(hub): State<Shared>,
    Path(id): Path<u64>,
    headers: HeaderMap,
) -> Response {
    let refusal = hub.lock().unwrap().refuse_app(id, &headers);
    refusal.unwrap_or_else(|| {
        Json(json!({ "id": id, "account": { "login": "acme" } })).into_response()
    })
}

async fn mint(
    State(hub): State<Shared>,
    Path(installation): Path<u64>,
    headers: HeaderMap,
    Json(scope): Json<Value>,
) -> Response {
    let mut hub = hub.lock().unwrap();
    if let Some(refusal) = hub.refuse_app(installation, &headers) {
        return refusal;
    }

    let granted = |name: &Value| {
        hub.installations[&installation]
            .iter()
            .any(|full| short_name(full) == text(name))
    };
    if !scope["repositories"]
        .as_array()
        .into_iter()
        .flatten()
        .all(granted)
    {
        return refusal(
            StatusCode::UNPROCESSABLE_ENTITY,
            "a repository is not accessible to the installation",
        );
    }

    let token = format!("ghs_minted.{}", hub.minted.len());
    let expires_at = Timestamp::now() + hub.token_lifetime;
    let answer = json!({ "token": token, "expires_at": format!("{expires_at:.0}") });
    hub.minted.push(Minted {
        token,
        installation,
        scope,
        expires_at,
    });
    (StatusCode::CREATED, Json(answer)).into_response()
}

async fn repositories(
    State(hub): State<Shared>,
    Query(query): Query<HashMap<String, usize>>,
    headers: HeaderMap,
) -> Response {
    let mut hub = hub.lock().unwrap();
    if let Some(refusal) = hub.refuse(&headers) {
        return refusal;
    }
    let Some(minted) = hub.live(bearer(&headers)) else {
        return refusal(StatusCode::UNAUTHORIZED, "Bad credentials");
    };

    let all = &hub.installations[&minted.installation];
    let size = query.get("per_page").map_or(30, |size| MAX_PAGE.min(*size));
    let page = *query.get("page").unwrap_or(&1);
    let listed = all.iter().skip((page - 1) * size).take(size).map(|full_name| {
        let clone_url = format!("{}/{full_name}.git", hub.git_origin);
        json!({ "name": short_name(full_name), "full_name": full_name, "clone_url": clone_url, "private": true })
    });

    let link = |page, relation| {
        format!(
            r#"<{}/installation/repositories?per_page={size}&page={page}>; rel="{relation}""#,
            hub.api_origin
        )
    };
    let mut links = vec![link(1, "first")];
    links.extend((page * size < all.len()).then(|| link(page + 1, "next")));

    let body = json!({ "total_count": all.len(), "repositories": listed.collect::<Vec<_>>() });
    ([("link", links.join(", "))], Json(body)).into_response()
}

/// The payload of a push to `branch` of a repository whose default branch is `main`.
pub fn push(url: &str, branch: &str) -> String {
    let repository = json!({ "clone_url": format!("{url}.git"), "default_branch": "main" });
    json!({ "ref": format!("refs/heads/{branch}"), "repository": repository }).to_string()
}

/// Sends a webhook as GitHub does.
pub fn deliver(client: Client, event: &str, body: &str) -> Reply {
    let key = hmac::Key::new(hmac::HMAC_SHA256, WEBHOOK_SECRET.as_bytes());
    let signature = format!("sha256={}", hex::encode(hmac::sign(&key, body.as_bytes())));

    let client = client
        .with_header("X-Hub-Signature-256", &signature)
        .with_header("X-GitHub-Event", event);
    client.send("POST", "/v1/webhooks/github", body)
}
