//! Cuts a text into sections at its headings, and the sections into chunks between blocks.

use std::ops::Range;

use codewake_engine::docs::document::{Chunk, Section};
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

use super::lines::Lines;

/// A chunk ends at the first boundary between blocks after this many bytes.
const CHUNK_BYTES: usize = 1500;

pub(super) struct Heading {
    pub text: String,
    pub level: u8,
    /// The offset of the line that the heading starts on.
    pub start: usize,
}

pub(super) struct Outline<'a> {
    pub text: &'a str,
    pub lines: &'a Lines,
    pub headings: Vec<Heading>,
    /// The offsets of the lines on which top-level blocks and their list items start, ascending.
    pub blocks: Vec<usize>,
}

impl Outline<'_> {
    pub fn preamble_hash(&self) -> u64 {
        hash(&self.text[..self.heading_start(0)])
    }

    pub fn sections(&self) -> Vec<Section> {
        let mut sections: Vec<Section> = Vec::with_capacity(self.headings.len());
        let mut enclosing: Vec<u32> = Vec::new();
        let mut slugs = Slugs::default();

        for (index, heading) in self.headings.iter().enumerate() {
            enclosing.retain(|&outer| sections[outer as usize].level < heading.level);
            let span = self.trimmed(heading.start..self.heading_start(index + 1));
            sections.push(Section {
                heading: heading.text.clone(),
                slug: slugs.unique(&heading.text),
                level: heading.level,
                parent: enclosing.last().copied(),
                start_line: self.lines.line_at(span.start),
                end_line: self.last_line(&span),
                hash: hash(&self.text[span]),
            });
            enclosing.push(index as u32);
        }
        sections
    }

    pub fn chunks(&self) -> Vec<Chunk> {
        let mut chunks = Vec::new();
        let first_block = self.blocks.first().copied().unwrap_or(self.text.len());
        let preamble_end = self.heading_start(0);
        self.cut(
            None,
            first_block.min(preamble_end)..preamble_end,
            &mut chunks,
        );

        for (index, heading) in self.headings.iter().enumerate() {
            let span = heading.start..self.heading_start(index + 1);
            self.cut(Some(index as u32), span, &mut chunks);
        }
        chunks
    }

    fn cut(&self, section: Option<u32>, span: Range<usize>, chunks: &mut Vec<Chunk>) {
        let mut start = span.start;
        while start < span.end {
            let next = self.blocks.partition_point(|&at| at < start + CHUNK_BYTES);
            let end = self
                .blocks
                .get(next)
                .map_or(span.end, |&at| at.min(span.end));

            let kept = self.trimmed(start..end);
            if !kept.is_empty() {
                chunks.push(Chunk {
                    section,
                    start_line: self.lines.line_at(kept.start),
                    end_line: self.last_line(&kept),
                    start: kept.start as u32,
                    end: kept.end as u32,
                });
            }
            start = end;
        }
    }

    fn heading_start(&self, index: usize) -> usize {
        self.headings
            .get(index)
            .map_or(self.text.len(), |heading| heading.start)
    }

    fn trimmed(&self, span: Range<usize>) -> Range<usize> {
        span.start..span.start + self.text[span].trim_end().len()
    }

    fn last_line(&self, span: &Range<usize>) -> u32 {
        self.lines
            .line_at(span.end.saturating_sub(1).max(span.start))
    }
}

fn hash(text: &str) -> u64 {
    xxh3_64(text.trim().as_bytes())
}

/// Names headings as GitHub does: the second `Usage` is `usage-1`.
#[derive(Default)]
struct Slugs {
    repeats: FxHashMap<SmolStr, u32>,
}

impl Slugs {
    fn unique(&mut self, heading: &str) -> SmolStr {
        let base: SmolStr = heading
            .chars()
            .flat_map(char::to_lowercase)
            .map(|c| if c == ' ' { '-' } else { c })
            .filter(|&c| c.is_alphanumeric() || is_combining_mark(c) || c == '-' || c == '_')
            .collect();

        let mut slug = base.clone();
        while self.repeats.contains_key(&slug) {
            let count = self.repeats.entry(base.clone()).or_default();
            *count += 1;
            slug = format_smolstr!("{base}-{count}");
        }
        self.repeats.insert(slug.clone(), 0);
        slug
    }
}
