//! Gathers the rows that hold each term, and writes them as a tantivy segment.
//!
//! Tantivy's own writer would take each term as text, and hash it once more.

use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::MAX_TOKEN_LEN;
use tantivy::{IndexSettings, Segment, TantivyDocument};

use crate::bundle::Bundle;
use crate::words::{Vocabulary, identifiers};

/// Sizes the hash table of tantivy's writer, which is given no terms.
const WRITER_BYTES: usize = 1 << 20;

/// The parts of a passage, which are indexed and weighed apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Name,
    Owner,
    Place,
    Prose,
    Code,
    /// Whole names, for exact matches.
    Exact,
}

impl Part {
    pub const WORDED: [Self; 5] = [
        Self::Name,
        Self::Owner,
        Self::Place,
        Self::Prose,
        Self::Code,
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::WORDED.into_iter().chain([Self::Exact])
    }

    pub fn field(self) -> Field {
        Field::from_field_id(self as u32)
    }

    /// Repeats tell what prose is about. In code they tell little.
    fn max_repeats(self) -> u32 {
        if self == Self::Prose { 8 } else { 1 }
    }

    pub fn recording(self) -> IndexRecordOption {
        if self.max_repeats() > 1 {
            IndexRecordOption::WithFreqs
        } else {
            IndexRecordOption::Basic
        }
    }
}

#[derive(Default)]
pub struct Inversion {
    vocabulary: Vocabulary,
    /// One for each [`Part`].
    parts: [Postings; 6],
}

/// By a term's number, the rows that hold it, in order.
#[derive(Default)]
struct Postings(Vec<Vec<Posting>>);

struct Posting {
    row: u32,
    repeats: u32,
}

impl Postings {
    /// Returns 1 if the term counted, and 0 if the row had it often enough.
    fn add(&mut self, term: u32, row: u32, max_repeats: u32) -> u32 {
        if self.0.len() <= term as usize {
            self.0.resize_with(term as usize + 1, Vec::new);
        }
        let holders = &mut self.0[term as usize];
        match holders.last_mut().filter(|last| last.row == row) {
            Some(last) if last.repeats == max_repeats => return 0,
            Some(last) => last.repeats += 1,
            None => holders.push(Posting { row, repeats: 1 }),
        }
        1
    }

    fn of(&self, term: u32) -> &[Posting] {
        self.0.get(term as usize).map_or(&[], Vec::as_slice)
    }
}

impl Inversion {
    /// Returns how many terms counted. Rows must come in order.
    pub fn add_words(&mut self, row: u32, part: Part, texts: &[&str]) -> u32 {
        let (postings, mut length) = (&mut self.parts[part as usize], 0);
        for text in texts {
            for (_, identifier) in identifiers(text) {
                for &term in self.vocabulary.expand(identifier) {
                    length += postings.add(term, row, part.max_repeats());
                }
            }
        }
        length
    }

    pub fn add_exact(&mut self, row: u32, name: &str) {
        let term = self.vocabulary.number(name.into());
        self.parts[Part::Exact as usize].add(term, row, Part::Exact.max_repeats());
    }

    pub fn write(&self, rows: usize) -> tantivy::Result<Bundle> {
        let bundle = Bundle::default();
        let mut serializer = InvertedIndexSerializer::open(&blank_segment(&bundle, rows)?)?;
        let mut terms = self.vocabulary.sorted();
        terms.retain(|(text, _)| text.len() <= MAX_TOKEN_LEN);

        for (part, postings) in Part::all().zip(&self.parts) {
            let all = postings.0.iter().flatten();
            let length = all.map(|posting| u64::from(posting.repeats)).sum();
            let mut field = serializer.new_field(part.field(), length, None)?;

            let held = terms.iter().map(|&(text, term)| (text, postings.of(term)));
            for (text, holders) in held.filter(|(_, holders)| !holders.is_empty()) {
                field.new_term(text.as_bytes(), holders.len() as u32, true)?;
                for posting in holders {
                    field.write_doc(posting.row, posting.repeats, &[]);
                }
                field.close_term()?;
            }
            field.close()?;
        }
        serializer.close()?;
        Ok(bundle)
    }
}

/// A segment of empty documents, which has every file that a reader wants. Its postings can be written over.
fn blank_segment(bundle: &Bundle, rows: usize) -> tantivy::Result<Segment> {
    let settings = IndexSettings {
        docstore_compress_dedicated_thread: false,
        ..IndexSettings::default()
    };
    let mut writer = tantivy::Index::builder()
        .schema(schema())
        .settings(settings)
        .single_segment_index_writer(bundle.clone(), WRITER_BYTES)?;
    for _ in 0..rows {
        writer.add_document(TantivyDocument::with_capacity(0))?;
    }
    Ok(writer.finalize()?.searchable_segments()?.remove(0))
}

fn schema() -> Schema {
    let mut schema = Schema::builder();
    for part in Part::all() {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_fieldnorms(false)
            .set_index_option(part.recording());
        schema.add_text_field(
            &format!("{part:?}"),
            TextOptions::default().set_indexing_options(indexing),
        );
    }
    schema.build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_are_capped_within_one_part_of_one_row() {
        let mut inversion = Inversion::default();
        let text = "binds(BindJSON, binding) ".repeat(3);
        assert_eq!(inversion.add_words(0, Part::Code, &[&text]), 2);
        assert_eq!(inversion.add_words(0, Part::Prose, &[&text]), 8 + 3);
        assert_eq!(inversion.add_words(1, Part::Code, &["Bind"]), 1);
    }
}
