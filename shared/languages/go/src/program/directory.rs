//! The files of one directory, with an index of their declarations.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};
use std::{iter, ptr};

use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smol_str::{SmolStr, format_smolstr};

use super::source_file::Alias;
use super::{Origin, Reads, SourceFile};
use crate::lookup::{NameHash, PathHash};
use crate::syntax::{Decl, Placed};

/// One declaration of a program.
#[derive(Clone, Copy)]
pub struct DeclRef<'a> {
    pub directory: &'a Directory,
    pub file: &'a SourceFile,
    pub placed: &'a Placed,
}

impl<'a> DeclRef<'a> {
    pub fn decl(self) -> &'a Decl {
        &self.placed.decl
    }

    /// A method's type, also where its receiver names an alias of that; otherwise empty.
    pub fn receiver(self) -> &'a str {
        let written = &self.decl().receiver;
        let alias = self
            .directory
            .aliases
            .iter()
            .find(|alias| alias.name == *written && alias.package == *self.file.package());
        alias.map_or(written, |alias| &alias.target)
    }

    /// `New`, or `Context.JSON`.
    pub fn name(self) -> SmolStr {
        match self.receiver() {
            "" => self.decl().name.clone(),
            receiver => format_smolstr!("{receiver}.{}", self.decl().name),
        }
    }

    pub fn name_hash(self) -> NameHash {
        NameHash::new(&self.decl().receiver, &self.decl().name)
    }

    pub fn address(self) -> Address {
        // Two files of equal content may share their facts.
        Address::of(self.file, self.placed)
    }
}

/// Tells a declaration, or a type that has none, from every other for as long as its program lives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address(usize, usize);

impl Address {
    pub fn of<Holder, Held: ?Sized>(holder: &Holder, held: &Held) -> Self {
        Self(ptr::from_ref(holder).addr(), ptr::from_ref(held).addr())
    }
}

#[derive(Clone, Copy)]
struct Entry {
    name: NameHash,
    file: u32,
    decl: u32,
}

/// It can hold several packages: one, its external tests, and stray programs.
pub struct Directory {
    pub path: SmolStr,
    pub hash: PathHash,
    pub origin: Origin,
    /// Sorted by path.
    pub files: Vec<Arc<SourceFile>>,
    /// The name of the package that an import of this directory gives.
    pub package: Option<SmolStr>,
    /// Those whose names are also receivers.
    pub aliases: Vec<Alias>,
    /// Sorted by name, so a type's methods lie together.
    index: Arc<[Entry]>,
    /// The positions of the file and the declaration, for each that has hints, with its marks.
    hinted: Vec<(u32, u32, u8)>,
    reads: OnceLock<Vec<Reads>>,
}

impl Directory {
    /// `None` if there are no files. An `earlier` version of it only saves time.
    pub fn new(mut files: Vec<Arc<SourceFile>>, earlier: Option<&Self>) -> Option<Self> {
        files.sort_by(|left, right| left.path.cmp(&right.path));

        let has_same_names = |earlier: &&Self| {
            earlier.files.len() == files.len()
                && iter::zip(&earlier.files, &files)
                    .all(|(old, new)| Arc::ptr_eq(old, new) || old.names == new.names)
        };
        let index = (earlier.filter(has_same_names))
            .map_or_else(|| index_of(&files), |it| it.index.clone());

        // Most aliases lend their target no methods, and a lookup need not try those.
        let has_methods = |alias: &&Alias| !receiver_range(&index, &alias.name).is_empty();
        let aliases = files
            .iter()
            .flat_map(|file| &file.aliases)
            .filter(has_methods)
            .cloned()
            .collect();

        let built = (0..).zip(&files).filter(|(_, it)| !it.build.is_ignored);
        let hinted = built
            .flat_map(|(file, it)| {
                it.hinted
                    .iter()
                    .map(move |&(decl, marks)| (file, decl, marks))
            })
            .collect();

        let first = files.first()?;
        Some(Self {
            path: first.directory().into(),
            hash: first.directory_hash,
            origin: first.origin,
            package: importable_package(&files),
            aliases,
            index,
            hinted,
            reads: OnceLock::new(),
            files,
        })
    }

    pub fn file(&self, path: &str) -> Option<&Arc<SourceFile>> {
        let position = self
            .files
            .binary_search_by(|file| file.path.as_str().cmp(path));
        position.ok().map(|position| &self.files[position])
    }

    /// The names of its packages, each once.
    pub fn packages(&self) -> impl Iterator<Item = &SmolStr> {
        self.files
            .iter()
            .map(|file| file.package())
            .filter(|name| !name.is_empty())
            .dedup()
            .unique_with_hasher(FxBuildHasher)
    }

    /// The declarations of one name, in any package or build, in the order of their files.
    pub fn named(&self, name: NameHash) -> impl Iterator<Item = DeclRef<'_>> {
        let start = self.index.partition_point(|entry| entry.name < name);
        let entries = self.index[start..]
            .iter()
            .take_while(move |entry| entry.name == name);
        entries.map(|entry| self.decl(entry.file, entry.decl))
    }

    /// The same, and also the `init` and `_` that nothing can name.
    pub fn declaring(&self, receiver: &str, name: &str) -> Vec<DeclRef<'_>> {
        if !matches!(name, "_" | "init") {
            return self.named(NameHash::new(receiver, name)).collect();
        }
        let all = self.files.iter().flat_map(|file| {
            file.facts.decls.iter().map(move |placed| DeclRef {
                directory: self,
                file,
                placed,
            })
        });
        all.filter(|it| it.decl().name == name && it.decl().receiver == receiver)
            .collect()
    }

    /// The declarations whose hints give this mark, in order.
    pub fn hinted(&self, mark: u8) -> impl Iterator<Item = DeclRef<'_>> {
        let marked = self
            .hinted
            .iter()
            .filter(move |(.., marks)| marks & mark != 0);
        marked.map(|&(file, decl, _)| self.decl(file, decl))
    }

    /// What its code and its tests may open, where either may open anything.
    pub fn reads(&self) -> &[Reads] {
        self.reads.get_or_init(|| Reads::of(self))
    }

    /// Whether an import of it finds any file to compile.
    pub fn is_buildable(&self) -> bool {
        self.files
            .iter()
            .any(|file| !file.is_test && !file.build.is_ignored)
    }

    /// The declarations with a receiver of this name, or with none if it is empty.
    pub fn with_receiver(&self, receiver: &str) -> impl Iterator<Item = DeclRef<'_>> {
        receiver_range(&self.index, receiver)
            .iter()
            .map(|entry| self.decl(entry.file, entry.decl))
    }

    /// The import path of a vendored or standard package.
    pub fn outside_path(&self) -> &str {
        let vendored = self.path.rsplit_once("/vendor/").map(|(_, path)| path);
        vendored
            .or(self.path.strip_prefix("vendor/"))
            .unwrap_or(&self.path)
    }

    fn decl(&self, file: u32, decl: u32) -> DeclRef<'_> {
        let file = &self.files[file as usize];
        DeclRef {
            directory: self,
            file,
            placed: &file.facts.decls[decl as usize],
        }
    }
}

fn index_of(files: &[Arc<SourceFile>]) -> Arc<[Entry]> {
    let mut index = Vec::with_capacity(files.iter().map(|file| file.names.len()).sum());
    for (source, file) in files.iter().zip(0..) {
        let names = source.names.iter();
        index.extend(names.map(|&(name, decl)| Entry { name, file, decl }));
    }
    index.sort_by_key(|entry| entry.name);
    index.into()
}

fn receiver_range<'a>(index: &'a [Entry], receiver: &str) -> &'a [Entry] {
    let receiver = NameHash::new(receiver, "").receiver;
    let rest = &index[index.partition_point(|entry| entry.name.receiver < receiver)..];
    &rest[..rest.partition_point(|entry| entry.name.receiver == receiver)]
}

/// Generators and examples marked `ignore` often declare `main` beside the real package.
fn importable_package(files: &[Arc<SourceFile>]) -> Option<SmolStr> {
    let named = files.iter().filter(|file| !file.package().is_empty());
    let best = named.min_by_key(|file| {
        let name = file.package();
        (
            file.build.is_ignored,
            file.is_test,
            name.ends_with("_test"),
            name == "main",
            Reverse(file.build.is_default),
        )
    });
    best.map(|file| file.package().clone())
}
