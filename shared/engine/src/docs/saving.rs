//! Saves what each document pointed at, and reads that back once a change concerns it.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Docs;
use super::index::Index;
use super::nodes::DocPage;
use crate::facts::Facts;
use crate::graph::Key;
use crate::link::{Lookup, LookupFilter};
use crate::{FileChange, Saved};

pub(super) struct Dormant {
    watched: LookupFilter,
    saved: Saved,
}

impl Docs {
    pub(crate) fn save(&self, path: &str) -> Option<Saved> {
        let targets = self.targets.get(path)?;
        let watched = LookupFilter::of(targets.watched.iter().map(lookup));
        Some(Saved::new(&watched, targets))
    }

    pub(crate) fn restore(
        &mut self,
        files: &[FileChange],
        saved: &mut FxHashMap<SmolStr, Saved>,
        root_modules: Vec<SmolStr>,
    ) {
        self.root_modules = root_modules;
        for FileChange { path, after, .. } in files {
            if let Some(Facts::Document(document)) = after
                && let Some(saved) = saved.remove(path)
            {
                let page = DocPage::later(path, document.clone());
                self.pages.set(path, Some(page));

                let watched = saved.filter();
                (self.dormant).insert(path.clone(), Dormant { watched, saved });
            }
        }
    }

    /// For a graph that was just saved, and whose base therefore has every name.
    pub(crate) fn forget_names(&mut self) {
        self.index = Index::default();
    }

    pub(super) fn wake(&mut self, path: &SmolStr) {
        if let Some(Dormant { saved, .. }) = self.dormant.remove(path) {
            self.remember(path, saved.notes(), &[]);
        }
    }

    pub(super) fn wake_watchers(&mut self, touched: &[Key]) {
        if self.dormant.is_empty() {
            return;
        }
        let lookups = touched.iter().unique().map(lookup).collect_vec();
        let concerned = (self.dormant.iter())
            .filter(|(_, dormant)| dormant.watched.may_have_any(&lookups))
            .map(|(path, _)| path.clone());
        for path in concerned.collect_vec() {
            self.wake(&path);
        }
    }
}

fn lookup(key: &Key) -> Lookup {
    Lookup::new(0, 0, key.0)
}
