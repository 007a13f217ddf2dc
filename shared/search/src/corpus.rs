//! Scores passages by BM25F over tantivy's postings.
//!
//! Tantivy's own statistics count replaced passages until a merge. Counting only the current ones here makes a
//! score a function of the tree, whatever updates led to it.

use codewake_ports::Result;
use smol_str::SmolStr;

use crate::Index;
use crate::inversion::Part;
use crate::query::{MIN_ABBREVIATION, Query};
use crate::segment::{Row, Segment};

/// How much a word counts in each of [`Part::WORDED`], and how far a long part dilutes it.
const WEIGHTS: [f32; 5] = [3.0, 1.2, 0.7, 1.2, 0.35];
const DILUTION: [f32; 5] = [0.4, 0.3, 0.0, 0.6, 0.6];

/// BM25's `k1`: the evidence at which a word has earned half of what it can.
const SATURATION: f32 = 1.2;

/// What a name's word counts when it abbreviates the typed one, or the other way round.
const ABBREVIATED: f32 = 0.5;

/// The current passages that the asker may see, numbered across all segments.
pub struct Corpus<'a> {
    /// With the number of each one's first row.
    segments: Vec<(&'a Segment, usize)>,
    /// `None` for one that is replaced or hidden.
    pub rows: Vec<Option<Current<'a>>>,
    size: f32,
    /// For code, then for documents.
    mean_lengths: [[f32; 5]; 2],
}

#[derive(Clone, Copy)]
pub struct Current<'a> {
    pub row: &'a Row,
    pub path: &'a str,
}

/// The mean length of one part, over the passages in which it is not empty.
#[derive(Clone, Copy, Default)]
struct Mean {
    sum: u64,
    count: u64,
}

impl Mean {
    fn add(&mut self, length: u32) {
        self.sum += u64::from(length);
        self.count += u64::from(length > 0);
    }

    fn value(self) -> f32 {
        self.sum.max(1) as f32 / self.count.max(1) as f32
    }
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub score: f32,
    /// The summed rarity of the query's words that the passage has.
    pub covered: f32,
    /// How many words of the passage's name are in the query.
    pub named: f32,
    pub is_exact: bool,
}

impl<'a> Corpus<'a> {
    pub fn of(index: &'a Index, query: &Query<'_>) -> Self {
        let (mut segments, mut rows) = (Vec::new(), Vec::new());
        let mut means = [[Mean::default(); 5]; 2];

        for (shelf, segment) in index.catalog.shelves.iter().zip(&index.segments) {
            let first = rows.len();
            segments.push((segment, first));
            rows.resize(first + segment.rows.len(), None);

            let units = shelf.units.iter();
            for unit in units.filter(|unit| !(query.hidden)(&unit.path)) {
                for number in unit.rows.clone() {
                    let (row, path) = (&segment.rows[number], unit.path.as_str());
                    rows[first + number] = Some(Current { row, path });
                    let means = &mut means[usize::from(row.kind.is_prose())];
                    for (mean, length) in means.iter_mut().zip(row.lengths) {
                        mean.add(length);
                    }
                }
            }
        }

        Self {
            size: rows.iter().flatten().count() as f32,
            segments,
            rows,
            mean_lengths: means.map(|parts| parts.map(Mean::value)),
        }
    }

    pub fn each_with(
        &self,
        part: Part,
        term: &str,
        mut visit: impl FnMut(usize, u32),
    ) -> Result<()> {
        let mut segments = self.segments.iter();
        segments.try_for_each(|&(segment, first)| {
            segment.each_with(part, term, |row, count| visit(first + row, count))
        })
    }

    /// Adds what one of the query's words earns each passage, and returns the most that it can earn: its rarity.
    pub fn weigh(&self, stem: &str, short_forms: &[SmolStr], tallies: &mut [Tally]) -> Result<f32> {
        let mut counts = vec![[0.0f32; 5]; self.rows.len()];
        for part in Part::WORDED {
            self.each_with(part, stem, |number, count| {
                counts[number][part as usize] = count as f32
            })?;
        }

        let holders = self
            .rows
            .iter()
            .zip(&counts)
            .filter(|(row, counts)| row.is_some() && **counts != [0.0; 5])
            .count() as f32;
        let rarity = (1.0 + (self.size - holders + 0.5) / (holders + 0.5)).ln();

        self.each_variant(stem, short_forms, |number, part| {
            let count = &mut counts[number][part as usize];
            *count = count.max(ABBREVIATED);
        })?;

        for ((row, counts), tally) in self.rows.iter().zip(counts).zip(tallies) {
            if let Some(Current { row, .. }) = row.filter(|_| counts != [0.0; 5]) {
                let evidence = self.evidence(row, counts);
                tally.score += rarity * evidence / (evidence + SATURATION);
                tally.covered += rarity;
                tally.named += counts[Part::Name as usize];
            }
        }
        Ok(rarity)
    }

    /// Visits the names that have a short form of `stem`, or a word that it starts.
    fn each_variant(
        &self,
        stem: &str,
        short_forms: &[SmolStr],
        mut visit: impl FnMut(usize, Part),
    ) -> Result<()> {
        for form in short_forms {
            for part in [Part::Name, Part::Owner, Part::Place] {
                self.each_with(part, form, |number, _| visit(number, part))?;
            }
        }

        let mut segments = self
            .segments
            .iter()
            .filter(|_| stem.len() >= MIN_ABBREVIATION);
        segments.try_for_each(|&(segment, first)| {
            segment.each_extending(Part::Name, stem, |row, _| visit(first + row, Part::Name))
        })
    }

    fn evidence(&self, row: &Row, counts: [f32; 5]) -> f32 {
        let means = self.mean_lengths[usize::from(row.kind.is_prose())];
        let in_part = |part: usize| {
            let dilution =
                1.0 - DILUTION[part] + DILUTION[part] * row.lengths[part] as f32 / means[part];
            WEIGHTS[part] * counts[part] / dilution
        };
        (0..counts.len()).map(in_part).sum()
    }
}
