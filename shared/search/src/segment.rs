//! One immutable tantivy segment: the passages of some units, with a table of what ranking needs to know of each.

use std::path::Path;
use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Key, Symbol, Traits, View};
use codewake_ports::{Bytes, Result};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use tantivy::postings::{Postings, TermInfo};
use tantivy::{Directory, DocSet, InvertedIndexReader, SegmentReader, TERMINATED};

use crate::bundle::Bundle;
use crate::inversion::{Inversion, Part};
use crate::passage::{Lines, Passage, Unit};
use crate::words::exact_form;
use crate::{Texts, broken, damaged};

const ROWS_FILE: &str = "rows";

/// One passage. Its position in the table is its document number in tantivy.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub id: SmolStr,
    pub kind: NodeKind,
    pub traits: Traits,
    pub twins: Option<Key>,
    /// How many terms each of [`Part::WORDED`] has.
    pub lengths: [u32; 5],
}

pub struct Segment {
    pub rows: Vec<Row>,
    parts: Vec<Arc<InvertedIndexReader>>,
}

impl Segment {
    /// Indexes the units' nodes in order, and returns the object to store.
    pub fn write(graph: &impl View, units: &[&Unit], texts: Texts<'_>) -> Result<Bytes> {
        let paths: Vec<&str> = units
            .iter()
            .filter(|unit| unit.is_file())
            .map(|unit| unit.path.as_str())
            .collect();
        let mut read = texts(&paths)?.into_iter();

        let (mut inversion, mut rows) = (Inversion::default(), Vec::new());
        for unit in units {
            let text = if unit.is_file() { read.next() } else { None };
            let lines = Lines::new(&unit.path, text.flatten());
            let mut allowance = lines.allowance();
            for (node, symbol) in &unit.nodes {
                let passage = Passage::of(graph, *node, symbol, &lines).within(&mut allowance);
                rows.push(describe(
                    symbol,
                    &passage,
                    rows.len() as u32,
                    &mut inversion,
                ));
            }
        }

        let bundle = inversion.write(rows.len()).map_err(broken)?;
        bundle.insert(
            Path::new(ROWS_FILE),
            postcard::to_stdvec(&rows).map_err(broken)?,
        );
        bundle.pack().map_err(broken)
    }

    pub fn open(packed: Bytes) -> Result<Self> {
        let bundle = Bundle::unpack(packed).ok_or_else(|| damaged("a segment has no table"))?;
        let rows = bundle.atomic_read(Path::new(ROWS_FILE)).map_err(damaged)?;
        let rows = postcard::from_bytes(&rows).map_err(damaged)?;

        let segments = tantivy::Index::open(bundle)
            .and_then(|index| index.searchable_segments())
            .map_err(damaged)?;
        let segment = segments
            .first()
            .ok_or_else(|| damaged("a segment is empty"))?;
        let reader = SegmentReader::open(segment).map_err(damaged)?;

        let parts = Part::all()
            .map(|part| reader.inverted_index(part.field()))
            .collect::<Result<_, _>>();
        Ok(Self {
            rows,
            parts: parts.map_err(damaged)?,
        })
    }

    /// Calls `visit` with each row whose `part` holds `term`, and how often it does.
    pub fn each_with(
        &self,
        part: Part,
        term: &str,
        mut visit: impl FnMut(usize, u32),
    ) -> Result<()> {
        let found = self.parts[part as usize]
            .terms()
            .get(term)
            .map_err(damaged)?;
        found.map_or(Ok(()), |info| self.each_posting(part, &info, &mut visit))
    }

    /// The same for every longer term that starts with `prefix`.
    pub fn each_extending(
        &self,
        part: Part,
        prefix: &str,
        mut visit: impl FnMut(usize, u32),
    ) -> Result<()> {
        let mut terms = self.parts[part as usize]
            .terms()
            .range()
            .gt(prefix)
            .into_stream()
            .map_err(damaged)?;
        while terms.advance() && terms.key().starts_with(prefix.as_bytes()) {
            self.each_posting(part, terms.value(), &mut visit)?;
        }
        Ok(())
    }

    fn each_posting(
        &self,
        part: Part,
        info: &TermInfo,
        visit: &mut impl FnMut(usize, u32),
    ) -> Result<()> {
        let mut postings = self.parts[part as usize]
            .read_postings_from_terminfo(info, part.recording())
            .map_err(damaged)?;
        while postings.doc() != TERMINATED {
            visit(postings.doc() as usize, postings.term_freq());
            postings.advance();
        }
        Ok(())
    }
}

fn describe(symbol: &Symbol, passage: &Passage<'_>, row: u32, inversion: &mut Inversion) -> Row {
    let texts: [&[&str]; 5] = [
        &[passage.name],
        &passage.owners,
        &passage.place,
        &[passage.prose],
        &[passage.code],
    ];
    let lengths = Part::WORDED.map(|part| inversion.add_words(row, part, texts[part as usize]));

    let (short, full) = (exact_form(passage.name), exact_form(&symbol.name));
    let package = symbol.package.to_lowercase();
    for name in format!("{short} {full} {package}.{full}").split_ascii_whitespace() {
        inversion.add_exact(row, name);
    }

    Row {
        id: symbol.id.clone(),
        kind: symbol.kind,
        traits: symbol.traits,
        twins: symbol.twin_key(),
        lengths,
    }
}
