//! An open index, and the search that turns ranked passages into hits.

use std::collections::BTreeSet;

use codewake_contracts::graph::{Node, NodeKind};
use codewake_engine::graph::{Ix, Symbol, View};
use codewake_engine::image::Image;
use codewake_ports::{Objects, Result};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::catalog::{Catalog, Revision};
use crate::passage::{Lines, Passage, Unit};
use crate::query::{Query, Terms};
use crate::rank;
use crate::segment::Segment;
use crate::snippet::{Highlighter, MAX_SCANNED_BYTES};
use crate::{Texts, damaged};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Hit {
    pub symbol: Node,
    /// Higher is better, on one scale for all repositories.
    pub score: f32,
    /// One line of plain text.
    pub snippet: String,
    /// The byte ranges of `snippet` that match, each as `[start, end]`.
    pub highlights: Vec<[usize; 2]>,
    /// The line that the snippet is from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// For a section, the headings from the top of its document down to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub heading_path: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    /// Best first.
    pub hits: Vec<Hit>,
    /// How many passages have any of the query's words.
    pub total: usize,
}

pub struct Index {
    pub(crate) catalog: Catalog,
    /// One for each of the catalog's shelves.
    pub(crate) segments: Vec<Segment>,
}

impl Index {
    /// Opens what [`update`](crate::update) stored.
    pub fn open(objects: &dyn Objects, keys: &[String]) -> Result<Self> {
        let catalog = Catalog::load(objects, keys)?;

        let keys: Vec<&str> = catalog
            .shelves
            .iter()
            .map(|shelf| shelf.key.as_str())
            .collect();
        let packed = objects.get_many(&keys)?;
        let segments = packed
            .into_iter()
            .map(|packed| Segment::open(packed.ok_or_else(|| damaged("a segment is missing"))?))
            .collect::<Result<_>>()?;
        Ok(Self { catalog, segments })
    }

    /// Indexes a graph in memory. It answers as a stored index of the same tree would.
    pub fn build(image: &Image, texts: Texts<'_>) -> Result<Self> {
        let mut catalog = Catalog::default();
        let written = catalog.add("memory", image, &Unit::all(image), texts)?;
        let segments = written
            .into_iter()
            .map(|(_, packed)| Segment::open(packed))
            .collect::<Result<_>>()?;
        Ok(Self { catalog, segments })
    }

    /// The stored index at `keys`, brought up to date in memory.
    pub fn advanced(
        objects: &dyn Objects,
        keys: &[String],
        revision: &Revision<'_>,
        texts: Texts<'_>,
    ) -> Result<Self> {
        let Self {
            mut catalog,
            segments,
        } = Self::open(objects, keys)?;
        let keys = catalog.shelves.iter().map(|shelf| shelf.key.clone());
        let mut by_key: FxHashMap<String, Segment> = keys.zip(segments).collect();

        for (key, packed) in catalog.advance("memory", revision, texts)? {
            by_key.insert(key, Segment::open(packed)?);
        }
        let segments = (catalog.shelves.iter())
            .filter_map(|shelf| by_key.remove(&shelf.key))
            .collect();
        Ok(Self { catalog, segments })
    }

    /// `graph` and `texts` are those of the indexed tree.
    pub fn search(
        &self,
        graph: &impl View,
        query: &Query<'_>,
        texts: Texts<'_>,
    ) -> Result<Results> {
        let terms = Terms::of(query.text)?;
        if terms.stems.is_empty() {
            return Ok(Results::default());
        }

        let candidates = rank::candidates(self, query, &terms)?;
        let best: Vec<(f32, Ix, Symbol)> = rank::best(graph, query, &candidates)
            .into_iter()
            .map(|(score, node)| (score, node, graph.symbol(node)))
            .collect();

        let paths: BTreeSet<&str> = best
            .iter()
            .filter_map(|(_, _, symbol)| symbol.file())
            .collect();
        let paths: Vec<&str> = paths.into_iter().collect();
        let files: FxHashMap<&str, Lines> = paths
            .iter()
            .zip(texts(&paths)?)
            .map(|(&path, text)| (path, Lines::new(path, text)))
            .collect();

        let (no_lines, mut highlighter) = (Lines::new("", None), Highlighter::new(&terms.stems));
        let hits = best.iter().map(|(score, node, symbol)| {
            let lines = symbol
                .file()
                .and_then(|path| files.get(path))
                .unwrap_or(&no_lines);
            hit(
                symbol,
                *score,
                Passage::of(graph, *node, symbol, lines),
                &mut highlighter,
            )
        });
        Ok(Results {
            hits: hits.collect(),
            total: candidates.len(),
        })
    }
}

fn hit(
    symbol: &Symbol,
    score: f32,
    passage: Passage<'_>,
    highlighter: &mut Highlighter<'_>,
) -> Hit {
    let mut allowance = MAX_SCANNED_BYTES;
    let passage = passage.within(&mut allowance);

    let prose = (passage.prose_line..).zip(passage.prose.lines());
    let code = (symbol.start_line..).zip(passage.code.lines());
    let best = highlighter.best_line(prose.chain(code));

    let fallback = if symbol.signature.is_empty() {
        &symbol.name
    } else {
        &symbol.signature
    };
    let snippet = highlighter.snippet(best.map_or(fallback, |(_, line)| line));

    let headings = passage
        .owners
        .iter()
        .copied()
        .chain([passage.name])
        .filter(|_| symbol.kind == NodeKind::Section);
    Hit {
        symbol: symbol.to_node(),
        score,
        snippet: snippet.text,
        highlights: snippet.highlights,
        line: best.map(|(line, _)| line),
        heading_path: headings.map(str::to_owned).collect(),
    }
}
