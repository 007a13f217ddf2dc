//! The facts of one Go file. A declaration holds no absolute line, so versions of a file share it.

use std::ops::BitOr;
use std::sync::Arc;

use bumpalo::Bump;
use codewake_contracts::graph::NodeKind;
use codewake_engine::facts::{Chunk, Content, Gaps};
use codewake_engine::graph::Hashes;
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

use super::ast::{Header, Stmt};
use super::{Constraint, Packed};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// Empty if the file has no package clause.
    pub package: SmolStr,
    /// From `//go:build` or `// +build`. The file's name may add to it.
    pub constraint: Option<Constraint>,
    pub imports: Vec<Import>,
    pub decls: Vec<Placed>,
    pub generated: bool,
    pub line_count: u32,
    /// Of the package clause and constraint; the imports and cgo preamble; the comments above them.
    pub hashes: Hashes,
    pub gaps: Gaps,
    pub(super) spans: Vec<Span>,
}

impl Content for File {
    const TAG: &str = "go";

    fn marks(&self) -> u8 {
        let marks = self.decls.iter().map(|placed| placed.decl.marks());
        marks.fold(u8::from(self.package == "main") * Self::MAIN, BitOr::bitor)
    }
}

impl File {
    /// Its [marks](Content::marks): the two families of hints, and being of a package `main`.
    pub const READS_FILES: u8 = 1;
    pub const RUNS_UNNAMED_CODE: u8 = 1 << 1;
    pub const MAIN: u8 = 1 << 2;

    /// Stands for a file whose bytes could not be had.
    pub fn unread() -> Self {
        Self {
            line_count: 1,
            ..Self::default()
        }
    }

    pub fn uses_cgo(&self) -> bool {
        self.imports.iter().any(|import| import.path == "C")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// As written: a name, `.` or `_`.
    pub name: Option<SmolStr>,
    pub path: SmolStr,
    pub line: u32,
}

/// The text of one `func`, `type`, `var` or `const` with all that precedes it since the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Span {
    #[serde(with = "postcard::fixint::le")]
    pub hash: u64,
    pub len: u32,
    pub first_line: u32,
    pub newlines: u32,
    pub first_decl: u32,
    pub decl_count: u32,
}

/// A declaration at its place in one version of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placed {
    pub line: u32,
    /// How many declarations of the same name come before it in the file.
    pub ordinal: u32,
    pub decl: Arc<Decl>,
}

impl Placed {
    pub(crate) fn chunk(&self) -> Chunk {
        Chunk {
            name: self.decl.qualified_name(),
            kind: self.decl.kind,
            doc_line: self.line - self.decl.outline.doc_lines,
            start_line: self.line,
            end_line: self.line + self.decl.outline.height,
        }
    }
}

/// One top-level name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decl {
    pub kind: NodeKind,
    pub name: SmolStr,
    /// A method's type, as written; otherwise empty.
    pub receiver: SmolStr,
    pub alias: bool,
    /// It does not parse, so little more than its name and lines is true.
    pub is_outlined: bool,
    pub outline: Outline,
    /// A struct's fields or an interface's own methods, in order. Empty in vendored code.
    pub members: Vec<Member>,
    /// A variable whose value takes a call, which runs when the package is loaded.
    pub runs_at_load: bool,
    /// The patterns of a variable's `//go:embed` lines.
    pub embed_patterns: Vec<SmolStr>,
    pub hints: Vec<Hint>,
    pub header: Packed,
    /// A function's body, or a variable's whole initializer.
    pub body: Option<Packed>,
}

impl Decl {
    pub fn unpack_header<'a>(&'a self, arena: &'a Bump) -> Header<'a> {
        self.header.unpack(arena)
    }

    pub fn unpack_body<'a>(&'a self, arena: &'a Bump) -> &'a [Stmt<'a>] {
        self.body.as_ref().map_or(&[], |body| body.unpack(arena))
    }

    /// The text of its packed header, then that of its body.
    pub fn packed(&self) -> [&str; 2] {
        [
            self.header.text(),
            self.body.as_ref().map_or("", Packed::text),
        ]
    }

    /// The families of its hints, as [marks](File::READS_FILES).
    pub fn marks(&self) -> u8 {
        let marks = self.hints.iter().map(|hint| match hint {
            Hint::Path(_) | Hint::LocatesItself => File::READS_FILES,
            _ => File::RUNS_UNNAMED_CODE,
        });
        marks.fold(0, BitOr::bitor)
    }

    fn qualified_name(&self) -> SmolStr {
        if self.receiver.is_empty() {
            return self.name.clone();
        }
        format_smolstr!("{}.{}", self.receiver, self.name)
    }
}

/// A sign that a declaration reaches a file or some code that it does not name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Hint {
    /// A path that it opens or joins, or a string that looks like one.
    Path(SmolStr),
    /// It asks where its source or its process is, and may open any file from there.
    LocatesItself,
    /// It starts a program, whose name may be written out.
    Starts(Option<SmolStr>),
    /// It starts its own test binary again, for this test.
    RunsTest(SmolStr),
    /// A name in a template, or one that is given to reflection.
    CallsMethod(SmolStr),
    /// It lists a value's methods, or reads templates from files.
    CallsAnyMethod,
    MakesTemplate,
    /// `//go:linkname` makes one of its package's names stand for `import/path.name`.
    Linkname {
        local: SmolStr,
        target: SmolStr,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub name: SmolStr,
    pub is_embedded: bool,
    /// Lines below its type's first.
    pub offset: u32,
    pub outline: Outline,
}

/// What people see of a declaration or member.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// Its head on one line. Empty in vendored code.
    pub signature: SmolStr,
    /// Lines of doc comment above its first.
    pub doc_lines: u32,
    /// Lines below its first.
    pub height: u32,
    pub hashes: Hashes,
    /// Of its keywords, literals, operators and directives: all that a change of names leaves alone.
    #[serde(with = "postcard::fixint::le")]
    pub nameless_hash: u64,
}
