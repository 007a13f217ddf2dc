//! An outline at its path, and what other files have made of its declarations.

use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Hashes, Key};
use codewake_engine::language::Role;
use codewake_engine::{FileChange, path};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

use crate::languages::{Description, HEADER_EXTENSIONS, LANGUAGES};
use crate::outline::{Declaration, Flags, Outline};

pub type Files = FxHashMap<SmolStr, File>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub path: SmolStr,
    pub position: usize,
}

pub struct File {
    pub path: SmolStr,
    pub outline: Arc<Outline>,
    pub is_test: bool,
    pub is_header: bool,
    pub is_incomplete: bool,
    /// These two have an item for each declaration.
    pub homes: Vec<Home>,
    pub standings: Vec<Standing>,
}

/// Where a declaration belongs.
#[derive(Serialize, Deserialize)]
pub struct Home {
    /// Its id, unless it has namesakes.
    pub stem: SmolStr,
    /// The type that it extends, if the tree has that.
    pub owner: Option<Place>,
    pub is_public: bool,
}

/// What a declaration comes to, given its namesakes.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// The id of the node that stands for it.
    pub id: SmolStr,
    /// What that node shows, if this is the declaration that makes it.
    pub node: Option<Face>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Face {
    pub hashes: Hashes,
    pub is_public: bool,
}

impl File {
    pub fn new(change: &FileChange) -> Option<Self> {
        let (facts, claim) = (change.after.as_ref()?, change.claim()?);
        let unread = Outline {
            language: claim.dialect?.0,
            line_count: 1,
            ..Outline::default()
        };
        let (_, extension) = change.path.rsplit_once('.')?;

        Some(Self {
            path: change.path.clone(),
            outline: facts.shared_content().unwrap_or_else(|| unread.into()),
            is_test: claim.role == Role::Test,
            is_header: HEADER_EXTENSIONS.contains(&extension),
            is_incomplete: facts.is_incomplete(),
            homes: Vec::new(),
            standings: Vec::new(),
        })
    }

    pub fn language(&self) -> &'static Description {
        &LANGUAGES[self.outline.language as usize]
    }

    pub fn is_internal(&self, declaration: &Declaration) -> bool {
        declaration.is(Flags::INTERNAL) && !self.is_header
    }

    /// The stem that a declaration has by its own file alone.
    pub fn stem(&self, declaration: &Declaration) -> SmolStr {
        let (language, Declaration { context, leaf, .. }) = (self.language(), declaration);
        let (family, dot) = (language.family, if context.is_empty() { "" } else { "." });
        match language.files_are_modules || self.is_internal(declaration) {
            true => format_smolstr!("{family}:{}:{context}{dot}{leaf}", self.path),
            false => format_smolstr!("{family}:{context}{dot}{leaf}"),
        }
    }

    /// The file's name without its extension.
    pub fn title(&self) -> &str {
        let name = path::file_name(&self.path);
        name.rsplit_once('.').map_or(name, |(title, _)| title)
    }

    /// The name of the module that the file is, if it is one. A library's root has its crate's.
    pub fn module(&self) -> &str {
        if !self.language().files_are_modules {
            return "";
        }
        let mut directories = path::directory(&self.path).rsplit('/');
        match self.title() {
            "mod" | "lib" | "main" => directories.find(|name| *name != "src").unwrap_or_default(),
            title => title,
        }
    }

    pub fn types(&self) -> impl Iterator<Item = (SmolStr, Place)> {
        self.declarations().filter_map(|(place, it)| {
            let is_associated =
                it.kind == NodeKind::Type && (it.parent.is_some() || !it.extends.is_empty());
            (it.kind.is_type() && !is_associated && !it.is(Flags::PROTOTYPE))
                .then(|| (it.short_name().into(), place))
        })
    }

    /// One for each run of members that extend the same type.
    pub fn extenders(&self) -> impl Iterator<Item = (SmolStr, Place)> {
        let extenders = self.declarations().filter_map(|(place, it)| {
            let name = it.extends.rsplit('.').next().filter(|it| !it.is_empty())?;
            Some((name.into(), place))
        });
        extenders.dedup_by(|(left, _), (right, _)| left == right)
    }

    pub fn stems(&self) -> impl Iterator<Item = (Key, Place)> {
        let homes = self.homes.iter().enumerate();
        homes.map(|(position, home)| (Key::of(&home.stem), self.place(position)))
    }

    fn declarations(&self) -> impl Iterator<Item = (Place, &Declaration)> {
        let declarations = self.outline.declarations.iter().enumerate();
        declarations.map(|(position, declaration)| (self.place(position), declaration))
    }

    fn place(&self, position: usize) -> Place {
        let path = self.path.clone();
        Place { path, position }
    }
}

/// A declaration with its file.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub place: &'a Place,
    pub file: &'a File,
    pub declaration: &'a Declaration,
}

impl<'a> Located<'a> {
    pub fn new(place: &'a Place, files: &'a Files) -> Self {
        let file = &files[&place.path];
        Self {
            place,
            file,
            declaration: &file.outline.declarations[place.position],
        }
    }
}
