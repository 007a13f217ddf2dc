//! How a command ends badly: what is printed, and the exit status.

use std::io;
use std::process::ExitCode;

use anyhow::{Error, Result};
use codewake_git::GitError;
use codewake_query::{ErrorKind, QueryError};
use codewake_store::filter::FilterError;

use crate::gate::Gate;
use crate::printout::Printout;
use crate::render::qualified;
use crate::text::{dim, red};

const GATE_TRIPPED: u8 = 1;
const BAD_INPUT: u8 = 2;
pub const OTHER_FAILURE: u8 = 3;

const CANDIDATES_SHOWN: usize = 20;

/// The user asked for something that cannot be done.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Misuse(pub String);

impl Misuse {
    pub fn of(message: impl Into<String>) -> Error {
        Self(message.into()).into()
    }
}

/// A reader that has seen enough is no failure.
pub fn ignore_closed_pipe(outcome: Result<()>) -> Result<()> {
    let is_closed_pipe = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    match outcome {
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => Ok(()),
        outcome => outcome,
    }
}

pub fn report(error: &Error, mut out: Printout) -> ExitCode {
    out.heading(red("error: ") + message(error));
    if let Some(error) = error.downcast_ref::<QueryError>() {
        let candidates = error.candidates();
        out.rows(
            &candidates[..candidates.len().min(CANDIDATES_SHOWN)],
            |out, node| vec![dim(node.kind), qualified(node), out.place(node)],
        );
    }
    if let Some(gate) = error
        .downcast_ref::<Gate>()
        .filter(|gate| !gate.acceptances.is_empty())
    {
        out.line("If this is meant, add these lines to .codewake.toml in the same change:");
        out.gap();
        out.paragraph(&gate.acceptances);
    }
    out.print_aside();

    ExitCode::from(status(error))
}

/// The error with its causes. Some errors quote their cause, and would show it twice.
fn message(error: &Error) -> String {
    let mut message = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !message.contains(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    message
}

fn status(error: &Error) -> u8 {
    if error.is::<Gate>() {
        return GATE_TRIPPED;
    }

    let is_bad_input = error.chain().any(|cause| {
        let kind = cause.downcast_ref::<QueryError>().map(QueryError::kind);
        let of_git = cause.downcast_ref::<GitError>().map(ErrorKind::of_git);
        let of_port = cause.downcast_ref::<codewake_ports::Error>();

        cause.is::<Misuse>()
            || cause.is::<FilterError>()
            || matches!(of_port, Some(codewake_ports::Error::Invalid(_)))
            || kind.or(of_git).is_some_and(ErrorKind::is_askers_fault)
    });
    if is_bad_input {
        BAD_INPUT
    } else {
        OTHER_FAILURE
    }
}
