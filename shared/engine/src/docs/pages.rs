//! The documents of a tree, by path and by the name that a site knows each by.

use std::collections::BTreeSet;

use codewake_contracts::is_markdown;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::nodes::DocPage;
use crate::{Lazy, path};

#[derive(Default)]
pub(super) struct Pages {
    by_path: FxHashMap<SmolStr, Lazy<DocPage>>,
    by_name: FxHashMap<SmolStr, BTreeSet<SmolStr>>,
}

impl Pages {
    /// Adds, replaces or removes a page, and gives the one that was there.
    pub fn set(&mut self, path: &str, page: Option<Lazy<DocPage>>) -> Option<Lazy<DocPage>> {
        let namesakes = self.by_name.entry(site_name(path).into()).or_default();
        match page {
            Some(page) => {
                namesakes.insert(path.into());
                self.by_path.insert(path.into(), page)
            }
            None => {
                namesakes.remove(path);
                self.by_path.remove(path)
            }
        }
    }

    pub fn get(&self, path: &str) -> Option<&DocPage> {
        self.by_path.get(path).map(|page| &**page)
    }

    pub fn contains(&self, path: &str) -> bool {
        self.by_path.contains_key(path)
    }

    pub fn only_one_named(&self, name: &str) -> Option<&DocPage> {
        self.get(self.by_name.get(name)?.iter().exactly_one().ok()?)
    }
}

/// `setup`, for both `guide/setup.md` and `guide/setup/index.md`.
pub(super) fn site_name(file: &str) -> &str {
    match path::file_name(without_extension(file)) {
        "index" | "_index" => path::file_name(path::directory(file)),
        name => name,
    }
}

pub(super) fn without_extension(file: &str) -> &str {
    let stem = file.rsplit_once('.').filter(|_| is_markdown(file));
    stem.map_or(file, |(stem, _)| stem)
}
