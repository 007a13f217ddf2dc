//! One of the two programs, and the questions that the rules ask of it.

use bumpalo::Bump;
use codewake_engine::graph::Symbol;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::check::{Checker, Constant, Header, MethodSet};
use crate::lookup::NameHash;
use crate::program::{DeclRef, Directory, Origin, Program, SourceFile};
use crate::syntax::is_exported;
use crate::types::{Named, Type};

pub(super) struct Side<'a> {
    pub program: &'a Program,
    pub arena: &'a Bump,
    /// With the declaration whose build decides between twins.
    checker: Option<(Checker<'a>, DeclRef<'a>)>,
}

impl<'a> Side<'a> {
    pub fn new(program: &'a Program, arena: &'a Bump) -> Self {
        Self {
            program,
            arena,
            checker: None,
        }
    }

    /// Reads a declaration, and from now on sees the program as that does.
    pub fn focus(&mut self, decl: DeclRef<'a>) -> Header<'a> {
        let new_checker = || (Checker::new(self.program, self.arena, decl), decl);
        self.checker.get_or_insert_with(new_checker).1 = decl;
        self.header(decl)
    }

    pub fn header(&mut self, decl: DeclRef<'a>) -> Header<'a> {
        self.ask(|checker| checker.header(decl))
    }

    pub fn value_of(&mut self, decl: DeclRef<'a>) -> Option<Constant> {
        self.ask(|checker| checker.value_of(decl))
    }

    pub fn own_type(&mut self, decl: DeclRef<'a>) -> Type<'a> {
        self.ask(|checker| checker.own_type(decl))
    }

    pub fn underlying(&mut self, ty: Type<'a>) -> Type<'a> {
        self.ask(|checker| checker.underlying(ty))
    }

    pub fn method_set(&mut self, ty: Type<'a>) -> MethodSet<'a> {
        self.ask(|checker| checker.method_set(ty))
    }

    pub fn declaration_of(&mut self, named: &Named<'a>) -> Option<DeclRef<'a>> {
        self.ask(|checker| checker.declaration_of(named))
    }

    /// This side's version of a directory of the other, unless nothing can import it.
    pub fn directory(&self, other: &Directory) -> Option<&'a Directory> {
        self.program
            .directory(&other.path)
            .filter(|directory| is_library(self.program, directory))
    }

    /// What this side declares under a name in the package of `other`, in its build if there is a choice.
    pub fn namesake(&self, other: DeclRef, receiver: &str, name: &str) -> Option<DeclRef<'a>> {
        let named = self
            .program
            .directory(&other.directory.path)?
            .named(NameHash::new(receiver, name));
        let importable = named.filter(|decl| is_importable(self.program, decl.file));
        importable.min_by_key(|decl| {
            (
                decl.file.build.label != other.file.build.label,
                !decl.file.build.is_default,
            )
        })
    }

    /// The namesake of `old`, and its twins that are new to a build which had `old`.
    pub fn successors(&self, old: DeclRef) -> Vec<DeclRef<'a>> {
        let Some(first) = self.namesake(old, &old.decl().receiver, &old.decl().name) else {
            return Vec::new();
        };
        let twins = first.directory.named(old.name_hash()).filter(|twin| {
            let mut earlier = old.directory.named(old.name_hash());
            twin.address() != first.address()
                && is_importable(self.program, twin.file)
                && !earlier.any(|it| it.file.build == twin.file.build)
                && twin.file.build.agrees_with(&old.file.build)
        });
        [first].into_iter().chain(twins).collect()
    }

    /// The top-level declaration that is or holds one of this side's symbols.
    pub fn declaring(&self, symbol: &Symbol) -> Option<DeclRef<'a>> {
        let directory = self.program.directory(symbol.directory())?;
        let (owner, name) = symbol.name.split_once('.').unwrap_or(("", &symbol.name));
        let find = |receiver, name| {
            directory
                .named(NameHash::new(receiver, name))
                .find(|decl| decl.file.path == symbol.path)
        };
        find(owner, name)
            .or_else(|| find("", owner))
            .filter(|decl| is_importable(self.program, decl.file))
    }

    /// Whether values of a type can be compared with `==`. What cannot be read is taken to allow it.
    pub fn is_comparable(&mut self, ty: Type<'a>) -> bool {
        let (mut pending, mut opened) = (vec![ty], FxHashSet::default());
        let mut budget = 0..MAX_NESTED_TYPES;
        while let Some(ty) = pending.pop() {
            match self.underlying(ty) {
                Type::Slice(_) | Type::Map(_) | Type::Func(_) => return false,
                Type::Array(_, element) if budget.next().is_some() => pending.push(*element),
                Type::Struct(body)
                    if opened.insert(body.fields.as_ptr()) && budget.next().is_some() =>
                {
                    pending.extend(body.fields.iter().map(|field| field.ty));
                }
                _ => {}
            }
        }
        true
    }

    fn ask<T>(&mut self, question: impl FnOnce(&mut Checker<'a>) -> T) -> T {
        let (checker, viewer) = self
            .checker
            .as_mut()
            .expect("a declaration is in focus before any type is at hand");
        checker.reading(*viewer, question).0
    }
}

/// Code that does not compile can nest types without end.
pub(super) const MAX_NESTED_TYPES: usize = 256;

/// Whether a file is part of what an import of its directory gives.
pub(super) fn is_importable(program: &Program, file: &SourceFile) -> bool {
    let package = program
        .directory(file.directory())
        .and_then(|directory| directory.package.as_ref());
    file.origin == Origin::Own
        && !file.is_test
        && !file.build.is_ignored
        && package == Some(file.package())
        && file.package() != "main"
}

pub(super) fn is_library(program: &Program, directory: &Directory) -> bool {
    directory
        .files
        .iter()
        .any(|file| is_importable(program, file))
}

/// Whether all of its files could be read, so that what it lacks is really absent.
pub(super) fn is_complete(directory: &Directory) -> bool {
    !directory.files.iter().any(|file| file.is_incomplete)
}

pub(super) fn is_internal(directory: &Directory) -> bool {
    directory.path.split('/').contains(&"internal")
}

/// Whether other modules can name a declaration that is not a method.
pub(super) fn is_public(program: &Program, decl: DeclRef) -> bool {
    decl.decl().receiver.is_empty()
        && is_exported(&decl.decl().name)
        && !is_internal(decl.directory)
        && is_importable(program, decl.file)
}
