//! What comes from a file's text rather than its tree: lines, comments and signatures.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};

use codewake_engine::graph::Hashes;
use itertools::Itertools;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::{Ranged, TextLen, TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHasher};
use smol_str::{SmolStr, format_smolstr};

use super::reuse::Passages;
use crate::facts::Outline;

const MAX_SIGNATURE_BYTES: usize = 400;

/// A file says within these that it is generated.
pub const OPENING_LINES: u32 = 5;

pub struct Text<'a> {
    pub source: &'a str,
    pub passages: &'a Passages<'a>,
    tokens: &'a [Token],
    line_starts: Vec<TextSize>,
    /// The line that was asked for last, from 0. The next is nearly always it, or just below.
    last_line: Cell<usize>,
    comments: Vec<Comment>,
    /// How many declarations have each name.
    namesakes: RefCell<FxHashMap<SmolStr, u32>>,
}

struct Comment {
    range: TextRange,
    /// It belongs to the innermost declaration around it, which is outlined first.
    is_taken: Cell<bool>,
}

impl<'a> Text<'a> {
    pub fn new(source: &'a str, tokens: &'a [Token], passages: &'a Passages<'a>) -> Self {
        let ends = memchr::memchr_iter(b'\n', source.as_bytes());
        let starts = [0].into_iter().chain(ends.map(|end| end as u32 + 1));
        let comments = tokens.iter().filter(|token| token.kind().is_comment());
        let comments = comments.map(|token| Comment {
            range: token.range(),
            is_taken: Cell::new(false),
        });
        Self {
            source,
            passages,
            tokens,
            line_starts: starts.map(TextSize::new).collect(),
            last_line: Cell::new(0),
            comments: comments.collect(),
            namesakes: RefCell::default(),
        }
    }

    pub fn whole(&self) -> TextRange {
        TextRange::up_to(self.source.text_len())
    }

    pub fn line(&self, at: TextSize) -> u32 {
        let starts = &self.line_starts;
        let holds = |&line: &usize| {
            starts
                .get(line + 1)
                .is_some_and(|&end| starts[line] <= at && at < end)
        };
        let near = (self.last_line.get()..).take(3).find(holds);
        let line = near.unwrap_or_else(|| starts.partition_point(|&start| start <= at) - 1);
        self.last_line.set(line);
        line as u32 + 1
    }

    pub fn line_count(&self) -> u32 {
        (self.line_starts.len() - usize::from(self.source.ends_with('\n'))) as u32
    }

    /// The id of the next declaration of a name in a class, or with no class in the module.
    pub fn next_id(&self, class: &str, name: &str) -> SmolStr {
        // The parser makes up an empty name where one is missing.
        let name = if name.is_empty() { "?" } else { name };
        let id = match class {
            "" => name.into(),
            _ => format_smolstr!("{class}.{name}"),
        };
        let mut namesakes = self.namesakes.borrow_mut();
        let count = namesakes.entry(id.clone()).or_default();
        *count += 1;
        match *count - 1 {
            0 => id,
            earlier => format_smolstr!("{id}~{earlier}"),
        }
    }

    /// The outline of the declaration in `range`, whose signature is `head`, without its code's hashes.
    pub fn outline(&self, range: TextRange, head: TextRange, docstring: Option<&str>) -> Outline {
        let (first, last) = (self.line(range.start()), self.line(range.end()));
        let above = self
            .comments
            .partition_point(|it| it.range.start() < range.start());
        let lines_above = (1..first).rev();
        let doc_lines = (self.comments[..above].iter().rev().zip(lines_above))
            .take_while(|&(comment, line)| self.fills_line(comment, line))
            .count() as u32;

        let lines = self.lines_of(range, doc_lines);
        Outline {
            signature: self.on_one_line(head),
            doc_lines,
            height: last - first,
            hashes: Hashes {
                comment: self.comment_hash(lines, docstring),
                ..Hashes::default()
            },
        }
    }

    /// The whole lines of a range, and some above it.
    pub fn lines_of(&self, range: TextRange, above: u32) -> TextRange {
        let start = self.line_starts[(self.line(range.start()) - above - 1) as usize];
        let end = self.line_starts.get(self.line(range.end()) as usize);
        TextRange::new(start, end.map_or(self.source.text_len(), |&end| end))
    }

    /// Of the words of a docstring, and of the comments in a range that nothing has taken yet.
    pub fn comment_hash(&self, range: TextRange, docstring: Option<&str>) -> u64 {
        let first = self
            .comments
            .partition_point(|it| it.range.start() < range.start());
        let inside = self.comments[first..].iter();
        let inside = inside.take_while(|comment| comment.range.start() < range.end());

        let mut hasher = FxHasher::default();
        for line in docstring.unwrap_or_default().lines().map(str::trim) {
            if !line.is_empty() {
                line.hash(&mut hasher);
            }
        }
        for comment in inside {
            if !comment.is_taken.replace(true) {
                self.source[comment.range][1..].trim().hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    pub fn says_generated(&self) -> bool {
        let opening = self.comments.iter();
        let mut opening = opening.take_while(|it| self.line(it.range.start()) <= OPENING_LINES);
        opening.any(|comment| {
            let words = self.source[comment.range].to_ascii_lowercase();
            let marks = ["do not edit", "@generated", "generated by"];
            marks.iter().any(|mark| words.contains(mark))
        })
    }

    /// The words of the strings that have no space in them, sorted.
    pub fn quoted_words(&self) -> Box<[SmolStr]> {
        let strings = self
            .tokens
            .iter()
            .filter(|token| token.kind() == TokenKind::String);
        let strings = strings
            .map(|token| &self.source[token.range()])
            .filter(|it| !it.contains(' '));
        let words = strings
            .flat_map(|it| it.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        words.sorted_unstable().dedup().map(SmolStr::new).collect()
    }

    fn fills_line(&self, comment: &Comment, line: u32) -> bool {
        let start = self.line_starts[line as usize - 1];
        start <= comment.range.start()
            && self.source[TextRange::new(start, comment.range.start())]
                .trim()
                .is_empty()
    }

    /// The tokens from `range`'s start, without comments, line breaks or a comma before a bracket.
    pub fn on_one_line(&self, range: TextRange) -> SmolStr {
        let first = self
            .tokens
            .partition_point(|token| token.start() < range.start());
        let tokens = self.tokens[first..].iter();
        let tokens = tokens.take_while(|token| token.end() <= range.end());
        let tokens = tokens.filter(|it| !it.kind().is_trivia() && !it.range().is_empty());

        let (mut line, mut end) = (String::with_capacity(128), range.start());
        for token in tokens.filter(|token| token.kind() != TokenKind::Indent) {
            let (word, is_apart) = (&self.source[token.range()], token.start() > end);
            if line.len() + word.len() > MAX_SIGNATURE_BYTES || word.contains('\n') {
                line.push('…');
                break;
            }
            if is_apart && matches!(word, ")" | "]" | "}") {
                line.truncate(line.trim_end_matches(',').len());
            } else if is_apart && !line.ends_with(['(', '[', '{']) {
                line.push(' ');
            }
            line.push_str(word);
            end = token.end();
        }
        line.trim_start().into()
    }

    /// Where a definition's head starts after its decorators, given where its name does.
    pub fn keyword_before(&self, name: TextSize, keywords: usize) -> TextSize {
        let position = self.tokens.partition_point(|token| token.start() < name);
        let keyword = self.tokens.get(position.saturating_sub(keywords));
        keyword.map_or(name, |token| token.start().min(name))
    }
}
