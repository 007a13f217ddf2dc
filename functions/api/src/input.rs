//! Extractors that refuse bad input with a problem that names the field and the cause.

use axum::body::Bytes;
use axum::extract::{self, FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use crate::problem::{Problem, Result};

/// The most that a JSON body may hold, a hand-written document included.
const MAX_JSON_BYTES: usize = 1 << 20;
const MAX_LINE_CHARS: usize = 200;

/// A JSON body. The content type is not checked: a key travels in a header, so no form can forge
/// a request, and `curl -d` works as typed.
pub(crate) struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        parse(&read_body(request, MAX_JSON_BYTES).await?).map(Self)
    }
}

pub(crate) async fn read_body(mut request: Request, limit: usize) -> Result<Bytes> {
    extract::DefaultBodyLimit::max(limit).apply(&mut request);

    Bytes::from_request(request, &())
        .await
        .map_err(|rejection| {
            let cause = match rejection.status() {
                StatusCode::PAYLOAD_TOO_LARGE => format!("the body is over {} MiB", limit >> 20),
                _ => rejection.body_text(),
            };
            Problem::new(rejection.status(), cause).at("body")
        })
}

pub(crate) fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let malformed = |cause: &dyn std::fmt::Display| {
        Problem::new(
            StatusCode::BAD_REQUEST,
            format!("the body is not JSON: {cause}"),
        )
        .at("body")
    };

    // Windows editors put a byte-order mark before a file that is then sent as it is.
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let value: serde_json::Value =
        serde_json::from_slice(body).map_err(|error| malformed(&error))?;
    if !value.is_object() {
        return Err(Problem::invalid("body", "expected a JSON object"));
    }

    serde_path_to_error::deserialize(value).map_err(|error| field_problem(&error))
}

fn field_problem<E: std::fmt::Display>(error: &serde_path_to_error::Error<E>) -> Problem {
    let cause = error.inner().to_string();

    // The path of a missing field ends at its parent.
    let missing = cause
        .strip_prefix("missing field `")
        .and_then(|rest| rest.split('`').next());
    match (error.path().to_string().as_str(), missing) {
        (".", Some(name)) => Problem::invalid(name, "is required"),
        (parent, Some(name)) => Problem::invalid(&format!("{parent}.{name}"), "is required"),
        (path, None) => Problem::invalid(path, &cause),
    }
}

/// The query string. Parameters that `T` does not know are ignored, so a route can take several.
pub(crate) struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let pairs = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());

        serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs))
            .map(Self)
            .map_err(|error| field_problem(&error))
    }
}

/// The ids in the path.
pub(crate) struct Ids<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Ids<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        match extract::Path::from_request_parts(parts, state).await {
            Ok(extract::Path(parameters)) => Ok(Self(parameters)),
            Err(_) => Err(Problem::not_found("resource")),
        }
    }
}

/// A name or a title, without the spaces around it.
pub(crate) fn one_line(field: &str, typed: &str) -> Result<String> {
    let text = typed.trim();
    if text.is_empty() || text.chars().count() > MAX_LINE_CHARS || text.contains(char::is_control) {
        return Err(Problem::invalid(
            field,
            format!("must be one line of 1 to {MAX_LINE_CHARS} characters"),
        ));
    }
    Ok(text.to_owned())
}
