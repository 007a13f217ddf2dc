//! A file's text, with what each byte is and which line it is on.

use codewake_engine::facts::is_word_byte;
use rustc_hash::FxHashMap;

use crate::mark::{Mark, Role, Span};

/// A later one is painted over an earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ink {
    Code,
    Verbatim,
    Attribute,
    ApiAttribute,
    Comment,
    /// The white space that ends an indented block.
    Dedent,
    /// The name that a declaration declares.
    Name,
}

pub struct Layout<'a> {
    pub text: &'a str,
    pub inks: Vec<Ink>,
    line_starts: Vec<usize>,
    /// Where each attribute or other prefix starts, by where it ends.
    prefixes: FxHashMap<usize, usize>,
    /// Sorted, and without the white space that some grammars end them with.
    comments: Vec<Span>,
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str, marks: &[Mark]) -> Self {
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes());
        let mut layout = Self {
            text,
            inks: vec![Ink::Code; text.len()],
            line_starts: [0].into_iter().chain(line_ends.map(|at| at + 1)).collect(),
            prefixes: FxHashMap::default(),
            comments: Vec::new(),
        };

        let mut strokes = Vec::new();
        for &Mark { mut span, role } in marks {
            if matches!(role, Role::Prefix | Role::Attribute | Role::ApiAttribute) {
                layout.prefixes.insert(span.end, span.start);
            }
            let ink = match role {
                Role::Verbatim => Ink::Verbatim,
                Role::Attribute => Ink::Attribute,
                Role::ApiAttribute | Role::Unshown => Ink::ApiAttribute,
                Role::Comment => {
                    span.end = layout.before_blanks(span.end).max(span.start);
                    layout.comments.push(span);
                    Ink::Comment
                }
                Role::Indented => {
                    let end = layout.before_blanks(span.end);
                    span = Span::new(end, text.len().min(end + 1));
                    Ink::Dedent
                }
                _ => continue,
            };
            strokes.push((ink, span));
        }
        layout.comments.sort_unstable();
        layout.paint(strokes);
        layout
    }

    /// Paints no byte twice in one ink, however spans nest.
    fn paint(&mut self, mut strokes: Vec<(Ink, Span)>) {
        strokes.sort_unstable();
        let mut reached = (Ink::Code, 0);
        for (ink, span) in strokes {
            let from = match reached {
                (last, end) if last == ink => span.start.max(end),
                _ => span.start,
            };
            if from < span.end {
                self.inks[from..span.end].fill(ink);
                reached = (ink, span.end);
            }
        }
    }

    /// Counts from 1.
    pub fn line(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The line of the last byte that is not white space.
    pub fn last_line(&self, span: Span) -> u32 {
        let end = self.before_blanks(span.end);
        self.line(end.saturating_sub(1).max(span.start))
    }

    pub fn comments(&self) -> &[Span] {
        &self.comments
    }

    pub fn start_with_attributes(&self, mut start: usize) -> usize {
        let mut reached = start;
        loop {
            let end = self.before_blanks(reached);
            if let Some(&prefix) = self.prefixes.get(&end).filter(|&&prefix| prefix < end) {
                (start, reached) = (prefix, prefix);
            } else if let Some(comment) = self.comment_ending_at(end) {
                reached = comment.start;
            } else {
                return start;
            }
        }
    }

    /// A declaration with the comments straight above it, and the one that ends its last line.
    pub fn with_comments(&self, Span { mut start, end }: Span) -> Span {
        let bytes = self.text.as_bytes();
        while let Some(comment) = self.comment_ending_at(self.before_blanks(start)) {
            let before = self.before_blanks(comment.start);
            let starts_line = before == 0 || bytes[before..comment.start].contains(&b'\n');
            if !starts_line || self.line(comment.end) + 1 < self.line(start) {
                break;
            }
            start = comment.start;
        }

        let filler = bytes[end..].iter().take_while(|it| b" \t,;".contains(it));
        let next = end + filler.count();
        let beside = self.comments.binary_search_by_key(&next, |it| it.start);
        let beside = beside.ok().filter(|_| bytes[..end].last() != Some(&b'\n'));
        Span::new(start, beside.map_or(end, |found| self.comments[found].end))
    }

    fn comment_ending_at(&self, end: usize) -> Option<Span> {
        let before = self.comments.partition_point(|it| it.start < end);
        let comment = self.comments[..before].last()?;
        (comment.end == end).then_some(*comment)
    }

    fn before_blanks(&self, offset: usize) -> usize {
        self.text.as_bytes()[..offset].trim_ascii_end().len()
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| letter.is_ascii() && !is_word_byte(letter as u8));
    words.filter(|word| !word.is_empty())
}
