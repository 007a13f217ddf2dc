//! The line of a passage that best shows why it was found.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use smol_str::SmolStr;

use crate::words::{Stems, identifiers, words};

const MAX_BYTES: usize = 200;

/// How much to keep before the first match when a line is cut.
const LEAD_BYTES: usize = 40;

/// Only so much of a passage is looked through, which bounds the cost of a hit in a huge generated table.
pub const MAX_SCANNED_BYTES: usize = 64 << 10;

pub struct Snippet {
    pub text: String,
    pub highlights: Vec<[usize; 2]>,
}

pub struct Highlighter<'a> {
    wanted: &'a [SmolStr],
    stems: Stems,
}

impl<'a> Highlighter<'a> {
    pub fn new(wanted: &'a [SmolStr]) -> Self {
        Self {
            wanted,
            stems: Stems::default(),
        }
    }

    /// The first of the numbered lines that have the most of the query's words.
    pub fn best_line<'t>(
        &mut self,
        lines: impl Iterator<Item = (u32, &'t str)>,
    ) -> Option<(u32, &'t str)> {
        let lines = lines.filter(|(_, line)| line.contains(char::is_alphanumeric));
        lines.min_by_key(|(_, line)| {
            let found = self.matches(line).into_iter().map(|(_, which)| which);
            Reverse(found.unique().count())
        })
    }

    pub fn snippet(&mut self, line: &str) -> Snippet {
        let line = line
            .split_whitespace()
            .join(" ")
            .replace(char::is_control, "\u{fffd}");

        let first_match = self
            .matches(&line)
            .first()
            .map_or(0, |(word, _)| word.start);
        let start = first_match
            .saturating_sub(LEAD_BYTES)
            .min(line.len().saturating_sub(MAX_BYTES));
        let (start, end) = (
            line.floor_char_boundary(start),
            line.floor_char_boundary(start + MAX_BYTES),
        );

        let ellipsis = |is_cut| if is_cut { "…" } else { "" };
        let text = [
            ellipsis(start > 0),
            &line[start..end],
            ellipsis(end < line.len()),
        ]
        .concat();

        let mut highlights: Vec<[usize; 2]> = Vec::new();
        for (word, _) in self.matches(&text) {
            match highlights.last_mut() {
                Some([_, end]) if *end == word.start => *end = word.end,
                _ => highlights.push([word.start, word.end]),
            }
        }
        Snippet { text, highlights }
    }

    /// Where the query's words are, and which each is.
    fn matches(&mut self, text: &str) -> Vec<(Range<usize>, usize)> {
        let mut matches = Vec::new();
        for (offset, identifier) in identifiers(text) {
            for word in words(identifier) {
                if let Some(which) = self.position(&identifier[word.clone()]) {
                    matches.push((offset + word.start..offset + word.end, which));
                }
            }
        }
        matches
    }

    fn position(&mut self, word: &str) -> Option<usize> {
        // Stemming keeps the first letter, and is the slow part.
        let initial = word.chars().flat_map(char::to_lowercase).next()?;
        let stem = self
            .wanted
            .iter()
            .any(|wanted| wanted.starts_with(initial))
            .then(|| self.stems.of(word))?;
        self.wanted.iter().position(|wanted| *wanted == stem)
    }
}
