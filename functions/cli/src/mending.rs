//! Answering in spite of an index that is damaged or outdated: it is rebuilt, and the command runs again.

use std::collections::HashSet;

use anyhow::{Context, Error, Result};
use clap::Parser;
use codewake_ports::{Damage, Error as PortError, Remedy};
use codewake_query::QueryError;

use crate::Cli;
use crate::commands::Command;
use crate::session::Session;

/// A command prints nothing of its answer before it has read all that it needs.
pub fn run(command: Command, session: &mut Session) -> Result<()> {
    let mut outcome = PortError::catch(|| command.run(session));
    let mut rebuilt = HashSet::new();

    while let Some(Damage {
        finding,
        remedy: Remedy::Rebuild(repo),
    }) = outcome.as_ref().err().and_then(damage_in)
    {
        if rebuilt.contains(repo) {
            break;
        }
        rebuilt.insert(repo.clone());
        session.note(&format!("{finding}; rebuilding {repo}"));

        let backend = session.backend()?.rebuilt(repo);
        session.replace_backend(backend.with_context(|| format!("cannot rebuild {repo}"))?);
        outcome = PortError::catch(|| Cli::parse().command.run(session));
    }
    outcome
}

pub fn damage_in(error: &Error) -> Option<&Damage> {
    error.chain().find_map(|cause| {
        let of_store = match cause.downcast_ref() {
            Some(QueryError::Store(cause)) => Some(cause),
            _ => cause.downcast_ref(),
        };
        match of_store? {
            PortError::Damaged(damage) => Some(damage),
            _ => None,
        }
    })
}
