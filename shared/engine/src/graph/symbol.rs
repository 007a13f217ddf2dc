//! A node as the engine holds it.

use codewake_contracts::graph::{Node, NodeKind};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_64;

/// The hash of a symbol's id. It is the same in every process, so stored links need no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(#[serde(with = "postcard::fixint::le")] pub u64);

impl Key {
    pub fn of(id: &str) -> Self {
        Self(xxh3_64(id.as_bytes()))
    }
}

/// What is true of a symbol besides its kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Traits(u32);

bitflags::bitflags! {
    impl Traits: u32 {
        /// Other packages can name it.
        const EXPORTED = 1;
        /// Declared in a test file.
        const TEST = 1 << 1;
        const GENERATED = 1 << 2;
        /// An interface's method.
        const ABSTRACT = 1 << 3;
        /// A test, example or fuzz function: the test runner calls it.
        const TEST_ENTRY = 1 << 4;
        const BENCHMARK = 1 << 5;
        /// Runs when its package or file is loaded, before any test that is built with that.
        /// A test with this is run only together with all of its unit.
        const INITIALIZER = 1 << 6;
        /// A file that calls code in another language.
        const FOREIGN_CODE = 1 << 7;
        /// A variable filled from files at build time, or a file that declares one.
        const EMBEDS_FILES = 1 << 8;
        /// A file that could not be read in full, or a declaration that is known only in outline.
        const INCOMPLETE = 1 << 9;
        /// Stands for every unresolved call of one name. It is in no export or delta.
        const PLACEHOLDER = 1 << 10;
        /// A package of a module whose root is not the repository's.
        const NESTED_MODULE = 1 << 11;
        /// Its file, rather than its directory, is its namespace and what tests are run by. Such a
        /// file's own `hashes.body` is of its top-level statements.
        const FILE_SCOPED = 1 << 12;
        /// Nothing can refer to it, and its namespace may hold many of its name.
        const ANONYMOUS = 1 << 13;
        /// It is there only for the compiler to check.
        const ASSERTION = 1 << 14;
        /// A method that other modules or the runtime call by convention.
        const CALLBACK = 1 << 15;
        /// An outside symbol that is not of the standard library.
        const THIRD_PARTY = 1 << 16;
        /// A file whose exports no entry point is, and no framework looks for.
        const INTERNAL = 1 << 20;
        /// A file that passes on all that a file which it imports exports.
        const BARREL = 1 << 21;
        /// A package of which a plain build takes no file.
        const CONDITIONAL = 1 << 28;
        /// A package of a module that the workspace around it leaves out.
        const OUTSIDE_WORKSPACE = 1 << 29;
    }
}

impl Traits {
    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    /// Exported, and not by a test.
    pub fn is_public(self) -> bool {
        self.contains(Self::EXPORTED) && !self.contains(Self::TEST)
    }
}

/// Fingerprints of a symbol's parts. None depends on layout or on the symbol's own name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hashes {
    /// A function's signature, a type's definition, a variable's or field's declared type.
    #[serde(with = "postcard::fixint::le")]
    pub header: u64,
    /// A function's body, a variable's or constant's value, a field's tag; and compiler directives.
    #[serde(with = "postcard::fixint::le")]
    pub body: u64,
    /// The doc comment, and the comments inside and beside it.
    #[serde(with = "postcard::fixint::le")]
    pub comment: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    /// A declaration's starts with a scheme and a colon, which tell its family of languages.
    pub id: SmolStr,
    pub kind: NodeKind,
    pub name: SmolStr,
    pub language: SmolStr,
    /// Its file, a package's directory (empty at the root), or nothing for an outside symbol.
    pub path: SmolStr,
    /// The declaring package's name, or an outside symbol's import path.
    pub package: SmolStr,
    /// The declaration on one line, or a package's import path.
    pub signature: SmolStr,
    /// Where its doc comment starts, or `start_line` if it has none.
    pub doc_line: u32,
    pub start_line: u32,
    pub end_line: u32,
    pub traits: Traits,
    pub hashes: Hashes,
}

impl Symbol {
    /// A symbol with no place, text or traits yet.
    pub fn new(id: impl Into<SmolStr>, kind: NodeKind, name: impl Into<SmolStr>) -> Self {
        Self {
            id: id.into(),
            kind,
            name: name.into(),
            language: SmolStr::default(),
            path: SmolStr::default(),
            package: SmolStr::default(),
            signature: SmolStr::default(),
            doc_line: 0,
            start_line: 0,
            end_line: 0,
            traits: Traits::empty(),
            hashes: Hashes::default(),
        }
    }

    pub fn file_id(path: &str) -> SmolStr {
        ["file:", path].concat().into()
    }

    /// The id of the placeholder that every unresolved call of `name` in one scheme points at.
    pub fn placeholder_id(scheme: &str, name: &str) -> SmolStr {
        ["unresolved:", scheme, ":", name].concat().into()
    }

    /// The node for a [`Symbol::placeholder_id`].
    pub fn placeholder(id: &SmolStr) -> Option<Self> {
        let (_, name) = id.strip_prefix("unresolved:")?.split_once(':')?;
        Some(Self {
            traits: Traits::PLACEHOLDER,
            ..Self::new(id.clone(), NodeKind::External, name)
        })
    }

    pub fn key(&self) -> Key {
        Key::of(&self.id)
    }

    pub fn file(&self) -> Option<&str> {
        let has_file = !matches!(self.kind, NodeKind::Package | NodeKind::External);
        has_file.then_some(self.path.as_str())
    }

    /// The directory that holds it; empty at the root.
    pub fn directory(&self) -> &str {
        self.file().map_or(&self.path, crate::path::directory)
    }

    /// The file or directory within which its name is unique.
    pub fn namespace(&self) -> &str {
        if self.traits.contains(Traits::FILE_SCOPED) {
            return &self.path;
        }
        self.directory()
    }

    /// What it shares with its overloads, and with itself as other builds declare it.
    pub fn twin_key(&self) -> Option<Key> {
        let has_twins = self.kind.is_declaration() && !self.traits.contains(Traits::ANONYMOUS);
        let parts = [&self.language, self.namespace(), &self.package, &self.name];
        has_twins.then(|| Key::of(&parts.join("\0")))
    }

    /// Whether it is the node of a [namespace](Symbol::namespace).
    pub fn is_namespace(&self) -> bool {
        self.kind == NodeKind::Package
            || self.kind == NodeKind::File && self.traits.contains(Traits::FILE_SCOPED)
    }

    /// A declaration's name without its receiver or owner.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// Whether anything but its lines differs.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.hashes != other.hashes
            || self.kind != other.kind
            || self.traits != other.traits
            || self.name != other.name
            || self.language != other.language
            || self.path != other.path
            || self.package != other.package
            || self.signature != other.signature
    }

    pub fn to_node(&self) -> Node {
        let file = self.file();
        let unless_empty = |text: &SmolStr| (!text.is_empty()).then(|| text.to_string());
        let directory = (self.kind == NodeKind::Package)
            .then(|| unless_empty(&self.path).unwrap_or_else(|| ".".to_owned()));

        Node {
            id: self.id.to_string(),
            kind: self.kind,
            name: self.name.to_string(),
            language: unless_empty(&self.language),
            file: file.map(str::to_owned),
            start_line: file.map(|_| self.start_line),
            end_line: file.map(|_| self.end_line),
            directory,
            package: unless_empty(&self.package),
            signature: unless_empty(&self.signature),
            exported: self.traits.contains(Traits::EXPORTED),
            test: self.traits.contains(Traits::TEST),
            generated: self.traits.contains(Traits::GENERATED),
        }
    }
}
