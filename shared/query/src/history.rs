//! The analysed commits behind a tip, and which of them changed a symbol.

use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::Arc;

use codewake_contracts::CommitSha;
use codewake_store::{Log, LoggedCommit, Source, SymbolEvent, SymbolLog};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::answer::{Churn, Report};
use crate::cache::Key;
use crate::{RepoQueries, Result};

pub(crate) struct Logs {
    log: Log,
    symbols: SymbolLog,
}

impl RepoQueries {
    pub(crate) fn history(&self, tip: &CommitSha) -> Result<Arc<Logs>> {
        match self.repo().source()? {
            Some(source) if source.in_flight().is_none() => self.cached_history(&source, tip),
            // The log grows for as long as a sync runs.
            _ => self.load_history(tip),
        }
    }

    /// Has a followed checkout analyse the commits behind `tip`, as deep as it is set to.
    pub fn analyse_history(&self, tip: &CommitSha) -> Result<()> {
        self.analysed_history(tip).map(drop)
    }

    pub(crate) fn analysed_history(&self, tip: &CommitSha) -> Result<Arc<Logs>> {
        let Some(indexer) = &self.indexer else {
            return self.history(tip);
        };
        self.head()?;
        let (source, known) = (self.source()?, self.history(tip)?);
        if source.docs_only || known.is_whole() {
            return Ok(known);
        }

        let mut commits = self.git()?.history(tip, source.history.limit())?;
        let positions = known.positions();
        // One that a shallow or partial clone could not give in full comes out the same until a fetch.
        commits.retain(|commit| {
            let logged = positions.get(&commit.sha).map(|&at| &known.commits()[at]);
            logged.is_none_or(|logged| logged.verdict.shallow_boundary && !commit.shallow)
        });
        if commits.is_empty() {
            return Ok(known);
        }

        let shas = commits.iter().map(|commit| commit.sha.clone()).collect();
        let lacking = FxHashSet::from_iter(self.repo().unanalyzed(shas)?);
        commits.retain(|commit| lacking.contains(&commit.sha));
        if !commits.is_empty() {
            indexer.analyse(&commits)?;
        }

        let history = self.load_history(tip)?;
        let key = self.history_key(&source, tip);
        self.caches().histories.insert(key, history.clone());
        Ok(history)
    }

    /// Joins to a report how often each of its changed symbols has changed.
    pub fn add_churn(&self, report: &mut Report) -> Result<()> {
        let analysis = &report.analysis;

        // A branch or uncommitted work has no history of its own: it continues that of its base.
        for tip in analysis.commit_sha.iter().chain(&analysis.parent_sha) {
            let history = self.history(tip)?;
            if history.commits().is_empty() || (self.indexer.is_some() && !self.means_the_same()?) {
                continue;
            }

            let churn = analysis.changes.iter().map(|change| {
                let ids = change.from.iter().chain([&change.symbol]);
                Churn {
                    id: change.symbol.id.clone(),
                    name: change.symbol.name.clone(),
                    commits: ids
                        .map(|node| history.churn(&node.id))
                        .max()
                        .unwrap_or_default(),
                }
            });
            let churn = report.churn.insert(churn.collect());
            churn.sort_by_key(|churn| Reverse(churn.commits));
            return Ok(());
        }

        report.churn = Some(Vec::new());
        Ok(())
    }

    /// The history, which may lack what a running sync has added since it was first asked for.
    pub(crate) fn recent_history(&self, tip: &CommitSha) -> Result<Arc<Logs>> {
        self.cached_history(&self.source()?, tip)
    }

    fn cached_history(&self, source: &Source, tip: &CommitSha) -> Result<Arc<Logs>> {
        let (histories, key) = (&self.caches().histories, self.history_key(source, tip));
        histories.get_or_insert_with(&key, || self.load_history(tip))
    }

    fn history_key(&self, source: &Source, tip: &CommitSha) -> Key {
        let finalised_at = source.head.as_ref().map(|head| head.finalised_at);
        self.key(&format!("{finalised_at:?}/{:?}/{tip}", source.in_flight()))
    }

    fn load_history(&self, tip: &CommitSha) -> Result<Arc<Logs>> {
        let log = self.repo().log(tip)?;
        let symbols = self.repo().symbol_log(&log)?;
        Ok(Arc::new(Logs { log, symbols }))
    }
}

impl Logs {
    /// Newest first, and never a parent before its child.
    pub fn commits(&self) -> &[LoggedCommit] {
        &self.log.commits
    }

    /// Whether it goes back to the root commits.
    pub fn is_whole(&self) -> bool {
        let positions = self.positions();
        let mut commits = self.commits().iter().map(|logged| &logged.commit);

        !positions.is_empty()
            && commits.all(|commit| {
                !commit.provisional
                    && commit
                        .parents
                        .iter()
                        .all(|parent| positions.contains_key(parent))
            })
    }

    /// The number of commits that changed a symbol, merges aside.
    pub fn churn(&self, id: &str) -> usize {
        let events = self.symbols.of(id);
        events
            .iter()
            .filter(|event| !self.is_merge(event.position))
            .count()
    }

    /// The commits that changed any of the symbols, newest first.
    ///
    /// A merge repeats what its branch did, so it is listed only if the branch left them alone.
    pub fn changes_to<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Vec<SymbolEvent> {
        let events = ids.into_iter().flat_map(|id| self.symbols.of(id));
        let mut events = events
            .sorted_by_key(|event| (event.position, event.change))
            .collect_vec();
        events.dedup_by_key(|event| event.position);

        if events.iter().any(|event| self.is_merge(event.position)) {
            let repeats = self.merges_that_bring(&events);
            events.retain(|event| !repeats.contains(&event.position));
        }
        events
    }

    /// The merges through which one of the `events` reaches a line that did not have it.
    fn merges_that_bring(&self, events: &[SymbolEvent]) -> FxHashSet<usize> {
        let positions = self.positions();
        let none = Rc::new(FixedBitSet::with_capacity(events.len()));
        let mut behind = vec![none.clone(); self.commits().len()];
        let mut merges = FxHashSet::default();

        for (position, logged) in self.commits().iter().enumerate().rev() {
            let parents = logged
                .commit
                .parents
                .iter()
                .filter_map(|parent| positions.get(parent));
            let mut parents = parents.map(|&parent| &behind[parent]);
            let mut reached = parents.next().unwrap_or(&none).clone();

            for branch in parents {
                if !branch.is_subset(&reached) {
                    Rc::make_mut(&mut reached).union_with(branch);
                    merges.insert(position);
                }
            }
            if let Ok(event) = events.binary_search_by_key(&position, |event| event.position)
                && !merges.contains(&position)
            {
                Rc::make_mut(&mut reached).insert(event);
            }
            behind[position] = reached;
        }
        merges
    }

    fn is_merge(&self, position: usize) -> bool {
        self.commits()[position].commit.parents.len() > 1
    }

    fn positions(&self) -> FxHashMap<&CommitSha, usize> {
        self.commits()
            .iter()
            .map(|logged| &logged.commit.sha)
            .zip(0..)
            .collect()
    }
}
