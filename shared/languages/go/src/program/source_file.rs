//! A Go file's facts, with what its path adds to them.

use std::sync::Arc;

use codewake_engine::facts::Facts;
use codewake_engine::path;
use itertools::Itertools;
use smol_str::SmolStr;

use super::Build;
use crate::lookup::{NameHash, PathHash};
use crate::syntax::ast::{Expr, Header, Operator};
use crate::syntax::{self, Decl, File};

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
    /// The positions of the declarations that have hints.
    pub(super) hinted: Vec<usize>,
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
        let decls = facts.decls.iter().map(|placed| placed.decl.as_ref());
        let mut names: Vec<_> = (decls.clone().zip(0..))
            .filter(|(decl, _)| !is_anonymous(decl))
            .map(|(decl, position)| (NameHash::new(&decl.receiver, &decl.name), position))
            .collect();
        names.sort_unstable();
        let hinted = decls
            .clone()
            .positions(|decl| !decl.hints.is_empty())
            .collect();
        let embeds_files = decls.clone().any(|decl| !decl.embed_patterns.is_empty());
        let aliases = decls
            .filter_map(|decl| plain_alias(&facts.package, decl))
            .collect();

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
    let Header::Type(spec) = decl.alias.then(|| decl.header.unpack())? else {
        return None;
    };
    let target = match &spec.ty {
        Expr::Unary(Operator::Star, pointee) => pointee.as_name()?,
        plain => plain.as_name()?,
    };
    Some(Alias {
        package: package.clone(),
        name: decl.name.clone(),
        target: target.name.clone(),
    })
}
