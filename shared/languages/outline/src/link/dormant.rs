//! The files of a restored program, each of which is read once a change concerns it.

use codewake_engine::graph::{Key, Symbol};
use codewake_engine::link::{Lookup, LookupFilter};
use codewake_engine::{FileChange, Saved};
use itertools::Itertools;
use smol_str::SmolStr;

use super::Program;
use super::file::File;

/// A file that is in none of the program's indexes yet.
pub struct Dormant {
    file: FileChange,
    /// Of all that it would be indexed under.
    filter: LookupFilter,
    saved: Saved,
}

impl Dormant {
    pub fn new(file: &FileChange, saved: Saved) -> Self {
        Self {
            file: file.clone(),
            filter: saved.filter(),
            saved,
        }
    }
}

pub fn declares(type_name: &SmolStr) -> Lookup {
    Lookup::new(1, 0, Key::of(type_name).0)
}

pub fn extends(type_name: &SmolStr) -> Lookup {
    Lookup::new(2, 0, Key::of(type_name).0)
}

pub fn has_stem(stem: &Key) -> Lookup {
    Lookup::new(3, 0, stem.0)
}

pub fn save(file: &File) -> Saved {
    let lookups = (file.types().map(|(name, _)| declares(&name)))
        .chain(file.extenders().map(|(name, _)| extends(&name)))
        .chain(file.stems().map(|(stem, _)| has_stem(&stem)));
    Saved::new(&LookupFilter::of(lookups), &(&file.homes, &file.standings))
}

impl Program {
    pub(super) fn wake(&mut self, path: &SmolStr) {
        let Some(dormant) = self.dormant.remove(path) else {
            return;
        };
        let mut file = File::new(&dormant.file).expect("a file that was saved");
        (file.homes, file.standings) = dormant.saved.notes();

        let drawn = file.standings.iter().filter(|it| it.node.is_some());
        let keys = (drawn.map(|it| Key::of(&it.id))).chain([Key::of(&Symbol::file_id(path))]);
        self.drawn.insert(path.clone(), keys.collect());

        self.types.extend(file.types());
        self.extenders.extend(file.extenders());
        self.namesakes.extend(file.stems());
        self.files.insert(path.clone(), file);
    }

    /// Makes the indexes whole for these lookups.
    pub(super) fn wake_for(&mut self, lookups: impl Iterator<Item = Lookup>) {
        if self.dormant.is_empty() {
            return;
        }
        let lookups = lookups.unique().collect_vec();
        let concerned = (self.dormant.iter())
            .filter(|(_, dormant)| dormant.filter.may_have_any(&lookups))
            .map(|(path, _)| path.clone());
        for path in concerned.collect_vec() {
            self.wake(&path);
        }
    }
}
