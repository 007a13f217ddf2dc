//! `dlq`: the messages that failed every try.

use anyhow::Result;
use codewake_delivery::Until;
use codewake_ports::{DeadLetter, Routing};
use codewake_query::RepoQueries;
use itertools::Itertools;
use serde_json::json;

use crate::session::Session;
use crate::text::{bold, count, dim, plain};

#[derive(clap::Subcommand)]
pub enum Action {
    /// List the dead letters of every repository, or of --repo
    List,
    /// Publish them again
    Redrive,
}

pub fn run(action: Action, session: &Session) -> Result<()> {
    let mut letters = session.backend()?.ports().bus.dead_letters()?;
    if let Some(name) = &session.repo {
        let id = session.source_named(name)?.repo_id;
        letters.retain(|letter| Routing::of(&letter.payload).repo_id == id);
    }

    match action {
        Action::List => list(letters, session),
        Action::Redrive => redrive(&letters, session),
    }
}

fn list(all: Vec<DeadLetter>, session: &Session) -> Result<()> {
    let (store, total) = (session.backend()?.store(), all.len());
    let repo_of = |letter: &DeadLetter| Routing::of(&letter.payload).repo_id;

    let mut letters = Vec::new();
    for (id, of_repo) in &all.into_iter().chunk_by(repo_of) {
        letters.extend(RepoQueries::new(store.repo(&id)).shown_letters(of_repo.collect())?);
    }
    if letters.len() < total {
        let hidden = count(total - letters.len(), "dead letter");
        session.note(&format!("the list leaves out {hidden} of hidden documents"));
    }

    session.print(&letters, |out| {
        if total == 0 {
            out.line("No dead letters.");
        }
        out.table(letters.iter().map(|letter| {
            vec![
                dim(letter.failed_at.strftime("%F %T")),
                bold(repo_of(letter)),
                plain(letter.subscription.stage),
                dim(letter.subscription.stream),
                plain(&letter.reason),
            ]
        }));
    })
}

fn redrive(letters: &[DeadLetter], session: &Session) -> Result<()> {
    let backend = session.backend()?;
    backend.ports().bus.redrive(letters)?;

    // The embedded bus lives only as long as this process.
    if !backend.is_shared() {
        backend.delivery()?.run(Until::Idle)?;
    }

    session.print(&json!({ "redriven": letters.len() }), |out| {
        out.line(format!(
            "Published {} again.",
            count(letters.len(), "dead letter")
        ));
    })
}
