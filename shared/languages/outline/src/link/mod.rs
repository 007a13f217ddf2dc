//! Puts outlines in the graph.
//!
//! Files meet in only two ways. A member can be written apart from its type (`owners`), and several
//! declarations can have one name (`namesakes`). An advance settles those again where a changed
//! file takes part, and redraws the files for which something came out differently.

mod dormant;
mod file;
mod namesakes;
mod nodes;
mod owners;

use std::collections::BTreeSet;
use std::hash::Hash;

use codewake_contracts::analysis::Unjudged;
use codewake_engine::facts::Facts;
use codewake_engine::graph::{Graph, Key};
use codewake_engine::language::{Findings, Inquiry, Memento, Module, Relinked, Role, Session};
use codewake_engine::{FileChange, Saved};
use dormant::Dormant;
use file::{File, Files, Place};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::outline::Outline;

#[derive(Default)]
pub struct Program {
    files: Files,
    /// The types that can be extended, by their own name.
    types: Index<SmolStr>,
    /// The declarations that extend a type, by its name.
    extenders: Index<SmolStr>,
    /// Every declaration, by the id that it would have if it were alone.
    namesakes: Index<Key>,
    /// The nodes that each file has in the graph.
    drawn: FxHashMap<SmolStr, Vec<Key>>,
    dormant: FxHashMap<SmolStr, Dormant>,
}

type Paths = FxHashSet<SmolStr>;

impl Program {
    /// Takes in the changed files, and adds to them those whose members may have another owner.
    fn take_in(&mut self, changes: &[FileChange], stems: &mut FxHashSet<Key>) -> Paths {
        let mut paths: Paths = changes.iter().map(|change| change.path.clone()).collect();
        paths.iter().for_each(|path| self.wake(path));
        let (mut types, mut extended) = (FxHashSet::default(), FxHashSet::default());
        for old in paths.iter().filter_map(|path| self.files.remove(path)) {
            types.extend(old.types().map(|(name, _)| name));
            extended.extend(old.extenders().map(|(name, _)| name));
            stems.extend(old.stems().map(|(stem, _)| stem));
        }
        self.types.forget(&types, &paths);
        self.extenders.forget(&extended, &paths);

        for file in changes.iter().filter_map(File::new) {
            types.extend(file.types().map(|(name, _)| name));
            self.types.extend(file.types());
            self.extenders.extend(file.extenders());
            self.files.insert(file.path.clone(), file);
        }

        self.wake_for(types.iter().map(dormant::extends));
        let extenders = types.iter().flat_map(|name| self.extenders.get(name));
        paths.extend(extenders.map(|place| place.path.clone()));
        paths
    }

    /// Finds the owners in some files, and with them the stems of their ids.
    fn settle_owners(&mut self, paths: &Paths, stems: &mut FxHashSet<Key>) {
        let mut extended = FxHashSet::default();
        for file in paths.iter().filter_map(|path| self.files.get(path)) {
            stems.extend(file.stems().map(|(stem, _)| stem));
            extended.extend(file.extenders().map(|(name, _)| name));
        }
        self.wake_for(extended.iter().map(dormant::declares));
        self.namesakes.forget(stems, paths);

        for path in paths {
            let Some(file) = self.files.get(path) else {
                continue;
            };
            let homes = owners::homes(file, &self.files, &self.types);
            let file = self.files.get_mut(path).expect("the file just read");
            file.standings.resize_with(homes.len(), Default::default);
            file.homes = homes;
            stems.extend(file.stems().map(|(stem, _)| stem));
            self.namesakes.extend(file.stems());
        }
    }

    /// Gives ids, and adds to `paths` each file that has another standing now.
    fn settle_namesakes(&mut self, stems: &FxHashSet<Key>, paths: &mut Paths) {
        self.wake_for(stems.iter().map(dormant::has_stem));
        for stem in stems {
            for (place, standing) in namesakes::settle(self.namesakes.get(stem), &self.files) {
                let file = self.files.get_mut(&place.path).expect("an indexed file");
                if file.standings[place.position] != standing {
                    file.standings[place.position] = standing;
                    paths.insert(place.path.clone());
                }
            }
        }
    }
}

impl Session for Program {
    fn advance(
        &mut self,
        changes: &[FileChange],
        _: Option<&Memento>,
        graph: &mut Graph,
    ) -> Relinked {
        let mut stems = FxHashSet::default();
        let mut paths = self.take_in(changes, &mut stems);
        self.settle_owners(&paths, &mut stems);
        self.settle_namesakes(&stems, &mut paths);

        let redrawn = paths.iter().filter_map(|path| self.files.get(path));
        let owners = redrawn
            .flat_map(|file| &file.homes)
            .flat_map(|it| &it.owner);
        let owners: Paths = owners.map(|owner| owner.path.clone()).collect();
        owners.iter().for_each(|path| self.wake(path));

        // An id can pass from one file to another, so all go before any comes.
        let old = paths.iter().filter_map(|path| self.drawn.remove(path));
        old.flatten().for_each(|key| graph.remove(key));

        let mut files = Vec::new();
        for file in paths.iter().sorted().filter_map(|it| self.files.get(it)) {
            let keys = nodes::draw(file, &self.files, graph);
            self.drawn.insert(file.path.clone(), keys);
            files.push(file.path.clone());
        }
        Relinked { files, checked: 0 }
    }

    fn save(&self, path: &str) -> Option<Saved> {
        self.files.get(path).map(dormant::save)
    }

    fn restore(&mut self, files: &[FileChange], saved: Vec<Option<Saved>>) {
        let dormant = |(file, saved): (&FileChange, Option<Saved>)| {
            Some((file.path.clone(), Dormant::new(file, saved?)))
        };
        self.dormant = files.iter().zip(saved).filter_map(dormant).collect();
    }

    /// The engine judges declarations. A name that was offered without one is judged here.
    fn findings(&self, inquiry: &Inquiry) -> Findings {
        fn reexports(facts: &Option<Facts>) -> &[SmolStr] {
            let outline = facts.as_ref().and_then(Facts::content::<Outline>);
            outline.map_or(&[], |outline| &outline.reexports)
        }

        let mut findings = Findings::default();
        let is_source = |file: &&FileChange| file.claim().is_some_and(|it| it.role == Role::Source);
        for file in inquiry.files.iter().filter(is_source) {
            let before = BTreeSet::from_iter(reexports(&file.before));
            let after = BTreeSet::from_iter(reexports(&file.after));
            if let Some(name) = before.difference(&after).next() {
                findings.unjudged.push(Unjudged {
                    file: file.path.to_string(),
                    reason: format!("A re-export or a conformance no longer names {name}."),
                });
            }
            if !after.is_subset(&before) {
                findings.grown.push(file.path.clone());
            }
        }
        findings
    }

    fn module_of(&self, _: &str) -> Option<Module> {
        None
    }
}

/// Declarations by some key, in no order.
struct Index<K>(FxHashMap<K, Vec<Place>>);

impl<K> Default for Index<K> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Hash + Eq> Index<K> {
    fn get(&self, key: &K) -> &[Place] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    fn extend(&mut self, entries: impl Iterator<Item = (K, Place)>) {
        for (key, place) in entries {
            // Nearly every key has one.
            let places = self.0.entry(key).or_insert_with(|| Vec::with_capacity(1));
            places.push(place);
        }
    }

    /// Takes out what some files have under some keys.
    fn forget(&mut self, keys: &FxHashSet<K>, paths: &Paths) {
        for key in keys {
            let Some(places) = self.0.get_mut(key) else {
                continue;
            };
            places.retain(|place| !paths.contains(&place.path));
            if places.is_empty() {
                self.0.remove(key);
            }
        }
    }
}
