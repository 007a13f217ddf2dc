//! The stand-in's installations: the tokens that it mints, and the repositories that they reach.

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, Validation};
use serde_json::{Value, json};

use super::{APP_ID, Door, Hub, Minted, Shared, bearer, refusal, short_name};

/// What the app asked for when it was registered.
const PERMISSIONS: [(&str, &str); 4] = [
    ("metadata", "read"),
    ("contents", "read"),
    ("checks", "write"),
    ("pull_requests", "write"),
];

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/app/installations/{id}", get(installation))
        .route("/app/installations/{id}/access_tokens", post(mint))
        .route("/installation/repositories", get(repositories))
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

    let names = &hub.installations[&installation];
    let by_name = scope["repositories"].as_array().into_iter().flatten();
    let by_name = by_name.map(|asked| names.iter().find(|name| asked == short_name(name)));
    let by_id = scope["repository_ids"].as_array().into_iter().flatten();
    let by_id = by_id.map(|asked| names.iter().find(|name| *asked == hub.id(name)));

    let reach = by_name.chain(by_id).map(|name| Some(hub.id(name?)));
    let Some(reach) = reach.collect::<Option<Vec<u64>>>() else {
        let message = "a repository is not accessible to the installation";
        return refusal(StatusCode::UNPROCESSABLE_ENTITY, message);
    };
    let reach = Some(reach).filter(|reach| !reach.is_empty());

    let mut asked = scope["permissions"].as_object().unwrap().iter();
    if !asked.all(|(name, level)| PERMISSIONS.contains(&(name, level.as_str().unwrap()))) {
        let message = "the permissions requested are not granted to this installation";
        return refusal(StatusCode::UNPROCESSABLE_ENTITY, message);
    }

    let token = format!("ghs_minted.{}", hub.minted.len());
    let expires_at = Timestamp::now() + hub.token_lifetime;
    let answer = json!({ "token": token, "expires_at": format!("{expires_at:.0}") });
    let refusals = [hub.token_lag; 2];
    hub.minted.push(Minted {
        token,
        installation,
        scope,
        expires_at,
        reach,
        refusals,
    });
    (StatusCode::CREATED, Json(answer)).into_response()
}

async fn repositories(State(hub): State<Shared>, uri: Uri, headers: HeaderMap) -> Response {
    let mut hub = hub.lock().unwrap();
    if let Some(refusal) = hub.refuse(&headers) {
        return refusal;
    }
    let Some(minted) = hub.live(bearer(&headers), Door::Api) else {
        return refusal(StatusCode::UNAUTHORIZED, "Bad credentials");
    };

    let all: Vec<_> = hub
        .reached(&minted)
        .iter()
        .map(|name| hub.describe(name))
        .collect();
    let total = all.len();
    hub.page(
        &uri,
        all,
        |listed| json!({ "total_count": total, "repositories": listed }),
    )
}

impl Hub {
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
            None if self.suspended.contains(&installation) => Some(refusal(
                StatusCode::FORBIDDEN,
                "This installation has been suspended",
            )),
            verdict => verdict,
        }
    }
}
