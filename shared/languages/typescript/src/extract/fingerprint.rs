//! Hashes of syntax and comments, which do not depend on layout.

use itertools::Itertools;
use oxc_span::Span;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::draft::Draft;
use super::outline::Outlined;
use super::unit::Syntax;
use crate::facts::Outline;
use crate::syntax::{Flags, Kind};

/// These follow from other syntax, or say where a declaration is visible.
const DERIVED: Flags = Flags::GUARD
    .union(Flags::SEALED)
    .union(Flags::WRITTEN)
    .union(Flags::RETURNS)
    .union(Flags::VARIADIC)
    .union(Flags::EXPORTED);

pub fn mix(hash: u64, part: u64) -> u64 {
    xxh3_64_with_seed(&part.to_le_bytes(), hash)
}

/// Of the words of a text, however they are spaced.
pub fn hash_of_prose(text: &str) -> u64 {
    let words = text.split_ascii_whitespace();
    words.fold(0, |hash, word| xxh3_64_with_seed(word.as_bytes(), hash))
}

impl Syntax<'_> {
    /// One node at a depth, which is enough to tell trees apart.
    pub fn token(&self, index: usize, depth: u32, with_word: bool) -> u64 {
        let node = self.nodes[index];
        let word = self.word_hashes[if with_word { node.word as usize } else { 0 }];
        let form = (node.kind as u64) << 56 | (node.role as u64) << 48 | u64::from(depth) << 32;
        word ^ form ^ u64::from(node.flags.difference(DERIVED).bits())
    }

    /// Of the nodes that are not sealed, and the ids of their outlines.
    pub fn shape(&self, outlines: &[Outline]) -> u64 {
        let mut depths = vec![0; self.nodes.len()];
        let (mut hash, mut index) = (0, 1);
        while let Some(node) = self.nodes.get(index) {
            depths[index] = depths[self.parent(index)] + 1;
            if node.flags.contains(Flags::SEALED) {
                // Only that it is there shows.
                hash = mix(hash, u64::from(depths[index]));
                index = self.end(index);
                continue;
            }

            hash = mix(hash, self.token(index, depths[index], true));
            hash = mix(hash, u64::from(node.flags.bits()));
            if node.kind != Kind::Name && node.link > 0 {
                let outline = &outlines[node.link as usize - 1];
                hash = mix(
                    hash ^ xxh3_64(outline.name.as_bytes()),
                    outline.ordinal.into(),
                );
                hash = mix(hash, outline.kind as u64);
            }
            index += 1;
        }
        hash
    }
}

/// A file's comments, as its declarations claim them.
pub struct Comments<'d, 's> {
    draft: &'d Draft<'s>,
    is_claimed: Vec<bool>,
}

impl<'d, 's> Comments<'d, 's> {
    pub fn new(draft: &'d Draft<'s>) -> Self {
        let is_claimed = vec![false; draft.comments.len()];
        Self { draft, is_claimed }
    }

    /// Gives each outline the comments above, inside and beside it that no inner one takes.
    pub fn claim(&mut self, outlined: &mut Outlined) {
        let (comments, lines) = (self.draft.comments, self.draft.lines);
        for (outline, &span) in outlined.outlines.iter_mut().zip(&outlined.spans).rev() {
            let (first, last_line) = (self.first_of_doc(span), lines.of(span.end));
            let own = (first..comments.len()).take_while(|&it| {
                let comment = comments[it];
                comment.span.start < span.end || lines.of(comment.span.start) == last_line
            });

            for position in own {
                let start = comments[position].span.start;
                if start < span.start {
                    let above = lines.of(span.start) - lines.of(start);
                    outline.doc_lines = outline.doc_lines.max(above);
                    outline.is_internal |= self
                        .draft
                        .source(comments[position].span)
                        .contains("@internal");
                }
                if !self.is_claimed[position] {
                    self.is_claimed[position] = true;
                    outline.hashes.comment = mix(outline.hashes.comment, self.hash(position));
                }
            }
        }
    }

    pub fn unclaimed(&self) -> u64 {
        let positions = self.is_claimed.iter().positions(|is_claimed| !is_claimed);
        positions.fold(0, |hash, position| mix(hash, self.hash(position)))
    }

    /// The first of the comments that lead up to some code with no blank line between.
    fn first_of_doc(&self, code: Span) -> usize {
        let (comments, lines) = (self.draft.comments, self.draft.lines);
        let mut first = comments.partition_point(|it| it.span.start < code.start);
        let mut below = code.start;
        while let Some(comment) = comments[..first].last()
            && comment.is_leading()
            && comment.attached_to == code.start
            && lines.of(comment.span.end - 1) + 1 >= lines.of(below)
        {
            (first, below) = (first - 1, comment.span.start);
        }
        first
    }

    fn hash(&self, position: usize) -> u64 {
        hash_of_prose(
            self.draft
                .source(self.draft.comments[position].content_span()),
        )
    }
}
