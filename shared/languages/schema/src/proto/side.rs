//! The declarations of the changed `.proto` files, before or after.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Contract, Field};
use crate::catalog::{Catalog, Entry};

/// An entry in its file.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub path: &'a str,
    catalog: &'a Catalog,
    pub position: usize,
}

/// A number in a file, with the name of the message or enum that numbers it.
#[derive(PartialEq, Eq, Hash)]
struct Slot<'a> {
    path: &'a str,
    holder: &'a str,
    number: i32,
}

impl<'a> Declared<'a> {
    pub fn all(path: &'a str, catalog: &'a Catalog) -> impl Iterator<Item = Self> {
        (0..catalog.entries.len()).map(move |position| Self {
            path,
            catalog,
            position,
        })
    }

    pub fn entry(self) -> &'a Entry {
        &self.catalog.entries[self.position]
    }

    pub fn parent(self) -> Option<Self> {
        let position = self.entry().parent?;
        Some(Self { position, ..self })
    }

    pub fn number(self) -> Option<i32> {
        match self.entry().contract {
            Some(Contract::Field(Field { number, .. }) | Contract::Value(number)) => Some(number),
            _ => None,
        }
    }

    fn slot(self) -> Option<Slot<'a>> {
        Some(Slot {
            path: self.path,
            holder: self.parent()?.entry().name.as_str(),
            number: self.number()?,
        })
    }

    pub fn reserves(self, number: i32) -> bool {
        matches!(&self.entry().contract, Some(Contract::Numbering(reserved))
            if reserved.iter().any(|range| range.contains(&number)))
    }
}

/// The changed files on one side of the change. A declaration may move among those of its package.
pub struct Side<'a> {
    by_file: HashMap<(&'a str, &'a str), Declared<'a>>,
    by_package: HashMap<(&'a str, &'a str), Declared<'a>>,
    by_slot: HashMap<Slot<'a>, Declared<'a>>,
}

impl<'a> Side<'a> {
    pub fn new(files: impl Iterator<Item = (&'a str, &'a Catalog)>) -> Self {
        let all = files
            .flat_map(|(path, it)| Declared::all(path, it))
            .collect_vec();
        let name = |it: &Declared<'a>| it.entry().name.as_str();
        Self {
            by_file: all.iter().map(|it| ((it.path, name(it)), *it)).collect(),
            by_package: (all.iter().map(|it| ((&*it.catalog.package, name(it)), *it))).collect(),
            by_slot: all
                .iter()
                .filter_map(|it| Some((it.slot()?, *it)))
                .collect(),
        }
    }

    /// What has the number of `other` in the file at `path`.
    pub fn with_number_of(&self, other: Declared<'a>, path: &'a str) -> Option<Declared<'a>> {
        self.by_slot
            .get(&Slot {
                path,
                ..other.slot()?
            })
            .copied()
    }

    pub fn namesake(&self, other: Declared<'a>) -> Option<Declared<'a>> {
        let name = other.entry().name.as_str();
        let found = self.by_file.get(&(other.path, name));
        let found = found.or_else(|| self.by_package.get(&(&*other.catalog.package, name)));
        found
            .copied()
            .filter(|it| it.entry().kind == other.entry().kind)
    }
}
