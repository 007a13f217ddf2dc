//! Errors as RFC 9457 problem details.

use std::fmt::Display;

use axum::Json;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use codewake_contracts::graph::Node;
use codewake_ports::Remedy;
use codewake_query::{ErrorKind, QueryError};
use codewake_tenancy::VaultError;
use codewake_tenancy::github::GitHubError;
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

/// When to ask again about an index that is being rebuilt.
const REBUILD_SECONDS: u32 = 2;

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

/// Why a request failed.
#[derive(Debug, Serialize, ToSchema, thiserror::Error)]
#[error("{detail}")]
pub(crate) struct Problem {
    status: u16,
    title: &'static str,
    /// The cause, and the way out.
    detail: String,
    /// The body field, parameter or header at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<Box<str>>,
    /// The symbols that an ambiguous or unknown name may have meant.
    #[serde(skip_serializing_if = "<[Node]>::is_empty")]
    #[schema(value_type = Option<Vec<Node>>)]
    candidates: Box<[Node]>,
    /// The sync that is already in flight.
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<Box<str>>,
    #[serde(skip)]
    retry_after: Option<u32>,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, detail: impl Display) -> Self {
        Self {
            status: status.as_u16(),
            title: status.canonical_reason().unwrap_or_default(),
            detail: detail.to_string(),
            field: None,
            candidates: Box::default(),
            token: None,
            retry_after: None,
        }
    }

    /// A well-formed request with a value that cannot be used.
    pub(crate) fn invalid(field: &str, cause: impl Display) -> Self {
        Self::new(
            StatusCode::UNPROCESSABLE_ENTITY,
            format!("{field}: {cause}"),
        )
        .at(field)
    }

    /// The same answer whether the thing is missing or another organization's.
    pub(crate) fn not_found(thing: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("no such {thing}"))
    }

    pub(crate) fn conflict(detail: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, detail)
    }

    pub(crate) fn forbidden(detail: impl Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, detail)
    }

    /// The server's own fault. The cause can name its hosts and paths, so only the log gets it.
    pub(crate) fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "the server failed; its log has the cause",
        )
    }

    /// An outage of a store that the server depends on.
    pub(crate) fn unavailable(cause: impl Display) -> Self {
        tracing::warn!(%cause, "a store is unavailable");
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "a store is unavailable; try again shortly",
        )
    }

    /// The index is damaged or outdated, and a sync is on its way.
    fn rebuilding(cause: impl Display) -> Self {
        tracing::warn!(%cause, "an index awaits its rebuild");
        let detail = "the repository's index is being rebuilt; try again shortly";
        Self {
            retry_after: Some(REBUILD_SECONDS),
            ..Self::new(StatusCode::SERVICE_UNAVAILABLE, detail)
        }
    }

    pub(crate) fn at(mut self, field: &str) -> Self {
        self.field = Some(field.into());
        self
    }

    pub(crate) fn with_token(mut self, token: impl Display) -> Self {
        self.token = Some(token.to_string().into());
        self
    }

    pub(crate) fn retry_at(mut self, time: Timestamp) -> Self {
        self.retry_after =
            u32::try_from((time.as_second() - Timestamp::now().as_second()).max(1)).ok();
        self
    }

    pub(crate) fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).expect("made from a StatusCode")
    }
}

impl From<codewake_ports::Error> for Problem {
    fn from(error: codewake_ports::Error) -> Self {
        match error {
            codewake_ports::Error::Unavailable(_) => Self::unavailable(error),
            _ if matches!(error.remedy(), Some(Remedy::Rebuild(_))) => Self::rebuilding(error),
            codewake_ports::Error::Failed(_) | codewake_ports::Error::Damaged(_) => {
                Self::internal(error)
            }
            // Input is checked before the store is asked, so what it named has just been deleted.
            codewake_ports::Error::Invalid(_) => Self::conflict(error),
        }
    }
}

impl From<QueryError> for Problem {
    fn from(error: QueryError) -> Self {
        if let QueryError::Store(damage @ codewake_ports::Error::Damaged(_)) = error {
            return damage.into();
        }

        let status = match error.kind() {
            ErrorKind::Invalid | ErrorKind::Ambiguous | ErrorKind::TooLarge => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::NotReady => StatusCode::CONFLICT,
            ErrorKind::Unavailable => return Self::unavailable(error),
            ErrorKind::Internal => return Self::internal(error),
        };
        Self {
            candidates: error.candidates().into(),
            ..Self::new(status, &error)
        }
    }
}

impl From<GitHubError> for Problem {
    fn from(error: GitHubError) -> Self {
        match error {
            GitHubError::RateLimited { until } => {
                Self::new(StatusCode::TOO_MANY_REQUESTS, error).retry_at(until)
            }
            GitHubError::Refused { .. }
            | GitHubError::Revoked(_)
            | GitHubError::Unavailable(_)
            | GitHubError::Outage(_) => Self::new(StatusCode::BAD_GATEWAY, error),
            GitHubError::Settings(_) => Self::internal(error),
        }
    }
}

impl From<VaultError> for Problem {
    fn from(error: VaultError) -> Self {
        match error {
            VaultError::KeyFile(_) => Self::internal(error),
            _ => Self::invalid("source.token", error),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = (self.status(), Json(&self)).into_response();

        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(MEDIA_TYPE));
        if self.status() == StatusCode::UNAUTHORIZED {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        if let Some(seconds) = self.retry_after {
            headers.insert(RETRY_AFTER, seconds.into());
        }
        response
    }
}
