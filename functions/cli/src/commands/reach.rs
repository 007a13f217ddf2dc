//! `impact` and `tests`.

use anyhow::Result;
use codewake_query::answer::Dependent;
use itertools::Itertools;

use super::subject::{Subject, SymbolArgs};
use crate::render::{self, qualified};
use crate::session::Session;
use crate::text::{bold, count, dim};

const HOPS_SHOWN: usize = 3;

#[derive(clap::Args)]
pub struct ImpactArgs {
    #[command(flatten)]
    symbol: SymbolArgs,

    /// Follow at most N edges
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,
}

pub fn impact(args: ImpactArgs, session: &Session) -> Result<()> {
    let subject = Subject::open(&args.symbol, session)?;
    let dependents = subject.snapshot.impact(&subject.symbol, args.depth)?;

    let in_tests = dependents
        .items
        .iter()
        .filter(|item| item.symbol.test)
        .count();
    let mut summary = count(dependents.total, "dependent");
    if in_tests > 0 {
        summary += &format!(", {in_tests} in tests");
    }

    subject.print(dependents, summary, |out, dependent| {
        let symbol = &dependent.symbol;
        vec![
            dim(dependent.distance),
            qualified(symbol),
            out.place(symbol),
            dim(route(dependent)),
        ]
    })
}

pub fn tests(args: SymbolArgs, session: &Session) -> Result<()> {
    let subject = Subject::open(&args, session)?;
    let mut answer = subject.snapshot.tests(&subject.symbol)?;
    let limit = subject.limit;
    answer.tests.truncate(limit);

    session.print(&answer, |out| {
        out.heading(subject.title(out, &count(answer.total, "test")));
        out.rows(&answer.tests, |out, test| {
            vec![qualified(test), out.place(test)]
        });
        out.left_out(answer.total - answer.tests.len());

        if !answer.test_commands.is_empty() {
            out.heading(bold("Run"));
            render::test_commands(out, &answer.test_commands, limit);
        }
    })?;
    answer.notes.iter().for_each(|note| session.note(note));
    Ok(())
}

/// `calls A → B → C`.
fn route(dependent: &Dependent) -> String {
    let path = &dependent.path;
    let names = path.iter().take(HOPS_SHOWN).map(|hop| hop.name.as_str());
    let names = names
        .chain((path.len() > HOPS_SHOWN).then_some("…"))
        .join(" → ");

    path.first()
        .map(|first| format!("{} {names}", first.kind))
        .unwrap_or_default()
}
