//! Why a call to GitHub failed, and whether waiting can help.

use codewake_ports::Error;
use jiff::Timestamp;

#[derive(Debug, thiserror::Error)]
pub enum GitHubError {
    #[error("{0}")]
    Settings(&'static str),
    #[error("GitHub's rate limit is spent until {until:.0}")]
    RateLimited { until: Timestamp },
    #[error("GitHub refused the request with status {status}: {message}")]
    Refused { status: u16, message: String },
    /// The app was uninstalled or suspended, or has not been granted what was asked for.
    #[error("GitHub gives the app no such access: {0}")]
    Revoked(String),
    #[error("cannot reach GitHub: {0}")]
    Unavailable(String),
    /// The same, in a session that is still waiting for it to pass.
    #[error("cannot reach GitHub: {0}")]
    Outage(String),
}

impl From<ureq::Error> for GitHubError {
    fn from(error: ureq::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<GitHubError> for Error {
    fn from(error: GitHubError) -> Self {
        match error {
            // A spent limit lasts an hour at most, and the client makes no call until then.
            GitHubError::RateLimited { .. } => Self::Unavailable(error.to_string()),
            GitHubError::Outage(_) => Self::Unavailable(error.to_string()),
            GitHubError::Unavailable(_) => Self::Failed(error.to_string()),
            GitHubError::Settings(_) | GitHubError::Refused { .. } | GitHubError::Revoked(_) => {
                Self::Invalid(error.to_string())
            }
        }
    }
}

pub(super) type Result<T> = std::result::Result<T, GitHubError>;
