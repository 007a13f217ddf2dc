//! What is known of one file from its bytes alone.

mod content;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
pub use content::Content;
use content::{Cover, Envelope};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::Lazy;
use crate::docs::document::Document;
use crate::layers::Blob;

/// Cheap to clone, and the same wherever the file lies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Facts {
    /// A file that a language read.
    Code(Arc<Code>),
    Document(Arc<Lazy<Document>>),
    /// A file that no reader takes. Only its path matters.
    Opaque,
    /// A file that a reader would take, but whose bytes could not be had.
    Unreadable,
    /// A symbolic link that is named as a document is, with the path that it holds.
    Symlink(SmolStr),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Code {
    gaps: Gaps,
    content: Envelope,
}

/// What a parser had to leave out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gaps {
    pub problems: Vec<Problem>,
    /// Every word of the text that the problems kept out, so any name that it may declare.
    pub unread_words: BTreeSet<SmolStr>,
}

/// What a restored engine knows of a file before it reads that file's facts.
#[derive(Serialize, Deserialize)]
pub(crate) enum Head {
    Code(Gaps, Cover),
    Document,
    Opaque,
    Unreadable,
    Symlink(SmolStr),
}

impl Facts {
    pub fn document(document: Document) -> Self {
        Self::Document(Arc::new(document.into()))
    }

    pub fn code(content: impl Content, gaps: Gaps) -> Self {
        let content = Envelope::new(content);
        Self::Code(Arc::new(Code { gaps, content }))
    }

    /// What a language made of the file, if it made a `T`.
    pub fn content<T: Content>(&self) -> Option<&T> {
        self.as_code()?.content.open::<T>()?.downcast_ref()
    }

    /// The same, to keep.
    pub fn shared_content<T: Content>(&self) -> Option<Arc<T>> {
        self.as_code()?.content.open::<T>()?.clone().downcast().ok()
    }

    /// See [`Content::marks`].
    pub fn marks(&self) -> u8 {
        self.as_code().map_or(0, |code| code.content.cover.marks)
    }

    /// What kept parts of a source file out of its facts.
    pub fn problems(&self) -> &[Problem] {
        self.as_code().map_or(&[], |code| &code.gaps.problems)
    }

    /// Whether the file may hold more than these facts say.
    pub fn is_incomplete(&self) -> bool {
        matches!(self, Self::Unreadable) || !self.problems().is_empty()
    }

    /// Whether the part of the file that was not read may declare a name.
    pub fn may_hide(&self, name: &str) -> bool {
        self.as_code()
            .is_none_or(|code| code.gaps.unread_words.contains(name))
    }

    /// Whether two versions of a file have the same problems, in text of the same words.
    pub(crate) fn has_gaps_of(&self, other: &Self) -> bool {
        let Some((ours, theirs)) = self.as_code().zip(other.as_code()) else {
            return false;
        };
        let message = |problem: &Problem| problem.message.clone();
        !ours.gaps.unread_words.is_empty()
            && ours.gaps.unread_words == theirs.gaps.unread_words
            && (self.problems().iter().map(message)).eq(other.problems().iter().map(message))
    }

    pub(crate) fn split(&self) -> (Head, Blob) {
        match self {
            Self::Code(code) => (
                Head::Code(code.gaps.clone(), code.content.cover.clone()),
                Blob::new(&code.content.encode()),
            ),
            Self::Document(document) => (Head::Document, Blob::encode(document)),
            Self::Opaque => (Head::Opaque, Blob::default()),
            Self::Unreadable => (Head::Unreadable, Blob::default()),
            Self::Symlink(target) => (Head::Symlink(target.clone()), Blob::default()),
        }
    }

    /// Undoes [`Facts::split`].
    pub(crate) fn join(head: Head, rest: Blob) -> Self {
        match head {
            Head::Code(gaps, cover) => Self::Code(Arc::new(Code {
                gaps,
                content: Envelope::saved(cover, rest),
            })),
            Head::Document => Self::Document(Arc::new(Lazy::new(move || rest.decode()))),
            Head::Opaque => Self::Opaque,
            Head::Unreadable => Self::Unreadable,
            Head::Symlink(target) => Self::Symlink(target),
        }
    }

    fn as_code(&self) -> Option<&Code> {
        match self {
            Self::Code(code) => Some(code),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProblemKind {
    Syntax,
    TooDeep,
    /// Past its language's own limit of size or time.
    TooLarge,
    Policy,
}

impl ProblemKind {
    /// The `code` of its diagnostic.
    pub fn code(self) -> &'static str {
        match self {
            Self::Syntax => "syntax_error",
            Self::TooDeep => "nesting_too_deep",
            Self::TooLarge => "file_too_large",
            Self::Policy => "invalid_policy",
        }
    }
}

/// The lines of one declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// As in the graph: `New`, or `Context.JSON`.
    pub name: SmolStr,
    pub kind: NodeKind,
    /// Where its doc comment starts, or `start_line` if it has none.
    pub doc_line: u32,
    pub start_line: u32,
    pub end_line: u32,
}

/// A file's text: UTF-8 unless a byte-order mark says UTF-16, without it and with stray bytes replaced.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    with_line_feeds(encoding_rs::UTF_8.decode(bytes).0)
}

/// A carriage return alone ends a line only in a file that has no other line end. Elsewhere it is
/// a stray character, and lines keep the numbers that git gives them.
fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    match !text.contains('\n') && text.contains('\r') {
        true => text.replace('\r', "\n").into(),
        false => text,
    }
}

/// Whether a byte is a letter, a digit or an underscore. Any byte past ASCII counts as a letter.
#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    // Text mixes the kinds too finely for a processor to predict a test for each.
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}
