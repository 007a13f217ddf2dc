//! The one error of the ports and the stages. Its variant says whether a retry can help.

use std::fmt::Display;

use codewake_contracts::events::InvalidEvent;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A store is down, busy or throttling. Waiting helps, and the work is not to blame.
    #[error("{0}")]
    Unavailable(String),
    /// The operation failed. Another try may succeed.
    #[error("{0}")]
    Failed(String),
    /// The request itself is wrong. No retry helps.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub fn unavailable(action: impl Display, cause: impl Display) -> Self {
        Self::Unavailable(format!("{action}: {cause}"))
    }

    pub fn failed(action: impl Display, cause: impl Display) -> Self {
        Self::Failed(format!("{action}: {cause}"))
    }

    pub fn invalid(action: impl Display, cause: impl Display) -> Self {
        Self::Invalid(format!("{action}: {cause}"))
    }
}

impl From<InvalidEvent> for Error {
    fn from(error: InvalidEvent) -> Self {
        // Skipping the input that led to an unpublishable event would lose its work in silence.
        Self::failed("cannot publish an event", error)
    }
}
