//! `--fail-on`: which findings end a review with exit status 1.

use codewake_contracts::analysis::Analysis;
use codewake_query::answer::Report;
use itertools::Itertools;

use crate::text::count;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum FindingKind {
    /// An API break that is not accepted, or a change in which one could be hidden
    Breaking,
    /// Code that still uses what the change removed or reshaped
    BrokenUses,
    /// A mention or link in the docs that the change made wrong
    StaleDocs,
    /// An analysis that could have missed something, as when a file does not parse
    Incomplete,
}

/// A gate tripped.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Gate {
    pub cause: String,
    /// The lines of policy that would let it pass.
    pub acceptances: String,
}

pub fn check(report: &Report, fail_on: &[FindingKind]) -> Result<(), Gate> {
    let Analysis {
        breaking,
        unjudged,
        broken_uses,
        stale_docs,
        incomplete_reasons,
        ..
    } = &report.analysis;
    let unaccepted = breaking.iter().filter(|found| !found.accepted).count();
    let unjudged = unjudged.iter().map(|found| &found.file).dedup().count();

    let found = [
        (FindingKind::Breaking, unaccepted, "breaking change"),
        (FindingKind::Breaking, unjudged, "unjudged file"),
        (
            FindingKind::Breaking,
            usize::from(report.shallow_boundary),
            "missing parent",
        ),
        (FindingKind::BrokenUses, broken_uses.len(), "broken use"),
        (
            FindingKind::StaleDocs,
            stale_docs.len(),
            "stale doc mention",
        ),
        (FindingKind::Incomplete, incomplete_reasons.len(), "gap"),
    ];
    let tripped = (found.into_iter())
        .filter(|(finding, number, _)| *number > 0 && fail_on.contains(finding))
        .map(|(_, number, noun)| count(number, noun))
        .join(" and ");
    if tripped.is_empty() {
        return Ok(());
    }

    let acceptances = fail_on
        .contains(&FindingKind::Breaking)
        .then(|| report.acceptances());
    Err(Gate {
        cause: format!("--fail-on tripped on {tripped}"),
        acceptances: acceptances.unwrap_or_default(),
    })
}
