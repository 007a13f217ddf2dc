//! The other end of a fetch, and the errors that name it.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use crate::GitError;

/// The URL that the user gave.
#[derive(Clone)]
pub(super) struct Peer(pub String);

impl Peer {
    pub fn unreachable(&self, reason: impl Display) -> GitError {
        GitError::Unreachable {
            url: self.0.clone(),
            reason: reason.to_string(),
        }
    }

    pub fn timed_out(&self) -> GitError {
        self.unreachable("it timed out; CODEWAKE_GIT_TIMEOUT_SECONDS sets how long to wait")
    }

    pub fn unsupported(&self, reason: impl Display) -> GitError {
        GitError::Unsupported {
            url: self.0.clone(),
            reason: reason.to_string(),
        }
    }

    pub fn web_page(&self) -> GitError {
        self.unsupported("it answers as a web page, and not as a git server")
    }

    pub fn untrusted(&self, reason: impl Display) -> GitError {
        GitError::Untrusted {
            url: self.0.clone(),
            reason: reason.to_string(),
        }
    }

    pub fn refused(&self, advice: &'static str) -> GitError {
        GitError::LoginRefused {
            url: self.0.clone(),
            advice,
        }
    }

    /// A refusal over HTTP.
    pub fn refused_token(&self, had_token: bool) -> GitError {
        self.refused(match had_token {
            true => "check that the token is valid and may read this repository",
            false => "it is private or does not exist, so check the URL or give a token",
        })
    }

    /// An error if `words` are what servers say of a repository that is absent, or hidden from the asker.
    pub fn absent_if_said(&self, words: &str) -> Option<GitError> {
        const DENIALS: [&str; 5] = [
            "not exported",
            "no such repository",
            "repository not found",
            "/' not found",
            "does not appear to be a git repository",
        ];

        let words = words.to_lowercase();
        let is_denial = DENIALS.iter().any(|denial| words.contains(denial));
        is_denial.then(|| self.absent())
    }

    pub fn absent(&self) -> GitError {
        GitError::NoSuchRemote(self.0.clone())
    }

    /// For a connection that failed, or an answer that stopped partway.
    pub fn broken(&self, error: impl Into<ureq::Error>) -> GitError {
        match error.into() {
            ureq::Error::Timeout(_) => self.timed_out(),
            ureq::Error::Io(error) => self.broken_stream(&error),
            error => self.unreachable(error),
        }
    }

    fn broken_stream(&self, error: &io::Error) -> GitError {
        match error.kind() {
            ErrorKind::TimedOut | ErrorKind::WouldBlock => self.timed_out(),
            ErrorKind::UnexpectedEof => self.unreachable("the connection was cut"),
            _ if error.to_string().contains("certificate") => self.untrusted(format_args!(
                "{error}; SSL_CERT_FILE can name a private authority"
            )),
            _ => self.unreachable(error),
        }
    }
}
