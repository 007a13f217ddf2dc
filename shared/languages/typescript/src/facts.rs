//! The facts of one source file. A unit holds no absolute line, so a shift leaves it equal.

use std::borrow::Cow;

use codewake_contracts::graph::NodeKind;
use codewake_engine::facts::Chunk;
use codewake_engine::graph::{Hashes, Traits};
use codewake_modular::Placed;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::syntax::PackedTree;

/// The name of what `module.exports = …` or `export = …` exports.
pub const ASSIGNED_EXPORT: &str = "module.exports";

/// Imported in place of a name: the module as `import * as` gives it.
pub const NAMESPACE: &str = "*";

/// Imported in place of a name: the module as `require` gives it.
pub const REQUIRED: &str = "=";

/// The specifier by which `export { name }` asks its own file.
pub const OWN: &str = "";

/// Whether what is imported in place of a name is the module itself.
pub fn is_whole_module(name: &str) -> bool {
    name == NAMESPACE || name == REQUIRED
}

const QUOTES: [char; 2] = ['"', '\''];

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// The first holds the statements that import.
    pub units: Vec<Placed<Unit>>,
    /// Each top-level name with the position of its unit, sorted.
    pub names: Vec<(SmolStr, u32)>,
    /// Sorted by local name.
    pub imports: Vec<Import>,
    /// Sorted by name.
    pub exports: Vec<Export>,
    /// The specifiers of `export * from`.
    pub stars: Vec<SmolStr>,
    /// Every specifier that it names, sorted.
    pub specifiers: Vec<SmolStr>,
    /// The files that it tells a test runner to load first, if it is a runner's configuration.
    pub setup_files: Vec<SmolStr>,
    /// The lines that a comment tells the compiler to pass over, in order.
    pub excused_lines: Vec<u32>,
    /// The top-level names of any other file are global.
    pub is_module: bool,
    pub is_commonjs: bool,
    pub is_javascript: bool,
    /// It has statements that do more than declare.
    pub runs_at_load: bool,
    pub is_generated: bool,
    pub line_count: u32,
    /// Of its imports and exports; its statements; the comments outside any declaration.
    pub hashes: Hashes,
}

impl Source {
    /// The mark of a file that bears on others which do not import it.
    pub const GLOBAL: u8 = 1;

    /// The position of the unit that declares a top-level name.
    pub fn declaring(&self, name: &str) -> Option<usize> {
        let found = self.names.binary_search_by(|it| it.0.as_str().cmp(name));
        found.ok().map(|found| self.names[found].1 as usize)
    }

    pub fn import(&self, local: &str) -> Option<&Import> {
        let found = (self.imports).binary_search_by(|it| it.local.as_str().cmp(local));
        found.ok().map(|found| &self.imports[found])
    }

    /// A type and a value may be exported apart under one name.
    pub fn exports_of(&self, name: &str) -> &[Export] {
        let rest = &self.exports[self.exports.partition_point(|it| it.name.as_str() < name)..];
        &rest[..rest.partition_point(|it| it.name == name)]
    }

    /// Whether another version exports the same names from the same places.
    pub fn exports_alike(&self, other: &Self) -> bool {
        let exported: FxHashSet<_> = self.exports.iter().map(|it| &it.original).collect();
        let is_exported = |import: &&Import| exported.contains(&import.local);
        let is_declared =
            |source: &Self, export: &Export| source.declaring(&export.original).is_some();
        (&self.exports, &self.stars, self.is_module)
            == (&other.exports, &other.stars, other.is_module)
            && (self.ambient_names().map(|it| it.0)).eq(other.ambient_names().map(|it| it.0))
            && self
                .imports
                .iter()
                .filter(is_exported)
                .eq(other.imports.iter().filter(is_exported))
            && self
                .exports
                .iter()
                .all(|it| is_declared(self, it) == is_declared(other, it))
    }

    /// Whether it still exports, and has, all that an earlier version did.
    pub fn exports_all_of(&self, old: &Self) -> bool {
        let has = |source: &Self, name: &str| {
            source.declaring(name).is_some() || source.import(name).is_some()
        };
        let is_kept = |export: &Export| {
            self.exports_of(&export.name).contains(export)
                && (has(self, &export.original) || !has(old, &export.original))
        };
        // What is assigned whole may lose any name.
        old.exports_of(ASSIGNED_EXPORT).is_empty()
            && old.exports.iter().all(is_kept)
            && old.stars.iter().all(|star| self.stars.contains(star))
    }

    /// Its top-level declarations and the methods of its classes, in order.
    pub fn chunks(&self) -> Vec<Chunk> {
        let mut chunks = Vec::new();
        for Placed { line, unit } in &self.units {
            let is_in_class = |holder: u32| unit.outlines[holder as usize].kind == NodeKind::Class;
            let is_chunk = |it: &&Outline| {
                it.holder
                    .is_none_or(|holder| it.kind == NodeKind::Method && is_in_class(holder))
            };
            chunks.extend(unit.outlines.iter().filter(is_chunk).map(|outline| Chunk {
                name: outline.name.clone(),
                kind: outline.kind,
                doc_line: line + outline.offset - outline.doc_lines,
                start_line: line + outline.offset,
                end_line: line + outline.offset + outline.height,
            }));
        }
        chunks.sort_by_key(|chunk| chunk.start_line);
        chunks
    }

    /// Each name that it adds to the globals or to another module, with the position of its unit.
    pub fn ambient_names(&self) -> impl Iterator<Item = (&SmolStr, usize)> {
        let of_script = self.names.iter().filter(|_| !self.is_module);
        let blocks = self.units.iter().enumerate();
        let blocks = blocks.filter(|(_, placed)| placed.unit.scope != Scope::File);
        (of_script.map(|(name, position)| (name, *position as usize)))
            .chain(blocks.map(|(position, placed)| (&placed.unit.name, position)))
    }
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Import {
    pub local: SmolStr,
    pub specifier: SmolStr,
    /// An export's name, [`NAMESPACE`] or [`REQUIRED`].
    pub name: SmolStr,
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Export {
    pub name: SmolStr,
    /// The module that it is taken from, if not this one.
    pub specifier: Option<SmolStr>,
    /// Its name there.
    pub original: SmolStr,
    pub is_type_only: bool,
}

/// One top-level statement, or all those that declare one name.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// The first name that it declares, if any. An assignment declares `Cart.prototype.total`.
    pub name: SmolStr,
    pub scope: Scope,
    /// The nodes that it gives the graph. Each comes after the one that holds it.
    pub outlines: Vec<Outline>,
    /// Of all that another unit's links can rest on.
    #[serde(with = "postcard::fixint::le")]
    pub shape: u64,
    pub tree: PackedTree,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scope {
    File,
    Global,
    /// It adds to the module of this specifier.
    Module(SmolStr),
}

/// What people see of a declaration.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub name: SmolStr,
    /// How many of the same name come before it in the file.
    pub ordinal: u32,
    pub kind: NodeKind,
    /// The position of the outline that it lies in.
    pub holder: Option<u32>,
    pub signature: SmolStr,
    /// Lines below its unit's first.
    pub offset: u32,
    /// Lines of doc comment above its first.
    pub doc_lines: u32,
    /// Lines below its first.
    pub height: u32,
    pub traits: Traits,
    /// Its doc comment says `@internal`.
    pub is_internal: bool,
    /// Its type is written out, or it lies in the body of one whose type is.
    pub is_sealed: bool,
    pub hashes: Hashes,
}

impl Outline {
    /// Its name in its id, which does not change with the style of quotes.
    pub fn unquoted_name(&self) -> Cow<'_, str> {
        match self.name.contains(QUOTES) && self.kind == NodeKind::Method {
            true => self.name.replace(QUOTES, "").into(),
            false => self.name.as_str().into(),
        }
    }
}
