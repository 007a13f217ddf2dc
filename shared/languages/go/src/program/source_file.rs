//! A Go file's facts, with what its path adds to them.

use std::sync::Arc;

use bumpalo::Bump;
use codewake_engine::facts::Facts;
use codewake_engine::path;
use smol_str::SmolStr;

use super::Build;
use crate::lookup::{NameHash, PathHash};
use crate::syntax::ast::{Expr, Header, Operator};
use crate::syntax::{self, Decl, File, Placed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Own,
    Vendor,
    Standard,
}

impl Origin {
    /// That of a file in the tree.
    pub(super) fn of(path: &str) -> Self {
        match syntax::is_vendored(path) {
            true => Self::Vendor,
            false => Self::Own,
        }
    }
}

/// `type A = B` or `type A = *B`, where `B` is a plain name. A method declared on `A` belongs to `B`.
#[derive(Clone, PartialEq, Eq)]
pub struct Alias {
    pub package: SmolStr,
    pub name: SmolStr,
    pub target: SmolStr,
}

pub struct SourceFile {
    pub path: SmolStr,
    pub origin: Origin,
    pub facts: Arc<File>,
    pub build: Build,
    pub is_test: bool,
    pub is_incomplete: bool,
    /// One of its variables is filled by `//go:embed`.
    pub embeds_files: bool,
    pub path_hash: PathHash,
    pub directory_hash: PathHash,
    directory_len: usize,
    /// The positions of the declarations that can be named, by name.
    pub(super) names: Vec<(NameHash, u32)>,
    pub(super) aliases: Vec<Alias>,
    /// The positions of the declarations that have hints, with their marks.
    pub(super) hinted: Vec<(u32, u8)>,
}

impl SourceFile {
    pub(super) fn in_tree(path: &SmolStr, facts: &Facts) -> Arc<Self> {
        let file = facts
            .shared_content()
            .unwrap_or_else(|| Arc::new(File::unread()));
        Arc::new(Self {
            is_incomplete: facts.is_incomplete(),
            ..Self::new(path.clone(), Origin::of(path), file)
        })
    }

    pub fn new(path: SmolStr, origin: Origin, facts: Arc<File>) -> Self {
        let mut names = Vec::with_capacity(facts.decls.len());
        let (mut aliases, mut hinted, mut embeds_files) = (Vec::new(), Vec::new(), false);
        for (Placed { decl, .. }, position) in facts.decls.iter().zip(0..) {
            if !is_anonymous(decl) {
                names.push((NameHash::new(&decl.receiver, &decl.name), position));
            }
            if !decl.hints.is_empty() {
                hinted.push((position, decl.marks()));
            }
            aliases.extend(plain_alias(&facts.package, decl));
            embeds_files |= !decl.embed_patterns.is_empty();
        }
        names.sort_unstable();

        Self {
            origin,
            build: Build::of(path::file_name(&path), &facts),
            is_test: path.ends_with("_test.go"),
            is_incomplete: false,
            embeds_files,
            path_hash: PathHash::of(&path),
            directory_hash: PathHash::of(path::directory(&path)),
            directory_len: path::directory(&path).len(),
            names,
            aliases,
            hinted,
            path,
            facts,
        }
    }

    pub fn directory(&self) -> &str {
        &self.path[..self.directory_len]
    }

    pub fn package(&self) -> &SmolStr {
        &self.facts.package
    }

    /// Whether both were made from one reading of the file. Equal text, read twice, is not.
    pub fn same_facts(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.facts, &other.facts)
    }

    /// Whether both import the same paths under the same names.
    pub fn same_imports(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.facts.imports, &other.facts.imports);
        ours.len() == theirs.len()
            && (ours.iter().zip(theirs))
                .all(|(ours, theirs)| ours.path == theirs.path && ours.name == theirs.name)
    }

    /// Whether a declaration means the same in both versions of a file, imports aside.
    pub fn same_setting(&self, other: &Self) -> bool {
        self.package() == other.package()
            && self.build == other.build
            && self.facts.generated == other.facts.generated
    }
}

/// Nothing can refer to `init` or `_`, and a package may have any number of them.
pub fn is_anonymous(decl: &Decl) -> bool {
    decl.name == "_" || decl.name == "init" && decl.receiver.is_empty()
}

fn plain_alias(package: &SmolStr, decl: &Decl) -> Option<Alias> {
    let arena = Bump::new();
    let Header::Type(spec) = decl.alias.then(|| decl.unpack_header(&arena))? else {
        return None;
    };
    let target = match &spec.ty {
        Expr::Unary(Operator::Star, pointee) => pointee.as_name()?,
        plain => plain.as_name()?,
    };
    Some(Alias {
        package: package.clone(),
        name: decl.name.clone(),
        target: target.name.into(),
    })
}
