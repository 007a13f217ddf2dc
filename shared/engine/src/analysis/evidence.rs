//! All that an analysis needs of two graphs, in the form in which it is stored.

use std::cell::LazyCell;

use codewake_contracts::analysis::{BrokenUse, ChangeKind, Dependence, Notice, Owner, Unjudged};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::modules::Touched;
use super::stale::StaleMention;
use super::survey::Files;
use super::test_run::TestRun;
use super::widened::Widened;
use crate::graph::Symbol;
use crate::graph::table::{Row, SymbolTable};
use crate::language::Shapes;

/// Equal changes give equal bytes. The default is the evidence of no change at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub(super) symbols: SymbolTable,
    pub(super) changes: Vec<StoredChange>,
    pub(super) breaks: Vec<Break>,
    pub(super) broken_uses: Vec<BrokenUse>,
    pub(super) notices: Vec<Notice>,
    pub(super) unjudged: Vec<Unjudged>,
    pub(super) modules: Vec<Touched>,
    pub(super) impact: Impact,
    pub(super) tests: Tests,
    pub(super) stale_docs: Vec<StaleMention>,
    pub(super) files: Files,
    pub(super) owners: Vec<Owner>,
    pub(super) policy_mistake: Option<String>,
    /// The parent is missing from a shallow clone.
    pub(super) shallow_boundary: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct StoredChange {
    pub symbol: Row,
    pub kind: ChangeKind,
    pub from: Option<Row>,
    /// Kept for a symbol's history, and left out of the analysis.
    pub folded: bool,
    /// Only if they differ.
    pub signatures: Option<Shapes>,
    pub extends_api: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Break {
    pub symbol: Row,
    /// What importers call it, if not by its own name.
    pub exported_as: Option<SmolStr>,
    pub rule: SmolStr,
    pub reason: String,
    pub old: Option<String>,
    pub new: Option<String>,
    pub import_path: SmolStr,
    /// Each with whether the change updated it.
    pub users: Vec<(Row, bool)>,
    pub accepted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Impact {
    /// For each row, its distance, or zero if it is not listed.
    pub distances: Vec<u32>,
    /// These two have an item for each listed row.
    pub kinds: Vec<Dependence>,
    pub vias: Vec<Row>,
    pub total: u32,
    /// Dependents at distance 1 outside tests.
    pub direct: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Tests {
    /// For each row, whether it is a test to run.
    pub selected: Vec<bool>,
    pub runs: Vec<TestRun>,
    pub widened: Widened,
    pub untested: Vec<Row>,
    /// Their dependents at distance 1 outside tests.
    pub untested_reach: u32,
}

/// One line of a symbol's history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HistoryEntry {
    pub id: SmolStr,
    pub change: ChangeKind,
    /// Its id before, if that was another.
    pub from: Option<SmolStr>,
}

impl Evidence {
    /// The evidence of a commit whose parent is missing from a shallow clone.
    pub fn shallow_boundary() -> Self {
        Self {
            shallow_boundary: true,
            ..Self::default()
        }
    }

    /// Every changed symbol, those that the analysis folds into one finding included.
    pub fn history(&self) -> Vec<HistoryEntry> {
        let id_of = self.symbols.ids();
        let entry = |change: &StoredChange| {
            let id = id_of(change.symbol);
            HistoryEntry {
                from: change.from.map(&id_of).filter(|from| *from != id),
                change: change.kind,
                id,
            }
        };
        self.changes.iter().map(entry).collect()
    }

    /// The renames and moves, old then new, in order of the new symbol's file and line.
    pub fn lineage(&self) -> Vec<(Symbol, Symbol)> {
        let symbol = LazyCell::new(|| self.symbols.some_symbols());
        let changes = self.changes.iter();
        changes
            .filter_map(|change| {
                change
                    .from
                    .map(|from| (symbol(from), symbol(change.symbol)))
            })
            .collect()
    }

    /// What is wrong with the later tree's policy, which the defaults then stood in for.
    pub fn policy_mistake(&self) -> Option<&str> {
        self.policy_mistake.as_deref()
    }

    pub fn stale_docs(&self) -> &[StaleMention] {
        &self.stale_docs
    }

    /// Forgets the documents whose paths `hides` accepts, for an asker who may not see them.
    pub fn hide_documents(&mut self, hides: impl Fn(&str) -> bool) {
        self.files.documents.retain(|file| !hides(file));
        self.tests.widened.hide_documents(&hides);
        self.stale_docs.retain(|stale| {
            let points_at_hidden = stale.target.kind.is_prose() && hides(&stale.target.path);
            !hides(&stale.file) && !points_at_hidden
        });
    }

    /// The changes that the analysis lists.
    pub(super) fn findings(&self) -> impl Iterator<Item = &StoredChange> {
        self.changes.iter().filter(|change| !change.folded)
    }
}
