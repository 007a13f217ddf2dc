//! The ranked text index over symbols and doc sections.
//!
//! An index is a list of immutable tantivy segments in [`Objects`](codewake_ports::Objects), and a catalog of which
//! files each still speaks for. It stores no text: snippets come from the snapshot's own files.

mod bundle;
mod catalog;
mod index;
mod passage;
mod query;
mod rank;
mod segment;
mod snippet;
mod words;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use codewake_engine::docs::Docs;
use codewake_engine::graph::Graph;
use codewake_extract::markdown;
use codewake_ports::{Error, Result};

pub use self::catalog::update;
pub use self::index::{Hit, Index, Results};
pub use self::query::{MAX_QUERY_BYTES, Query};

/// Gives the text of each of some files of the indexed tree, in order; `None` for one that has none.
pub type Texts<'a> = &'a (dyn Fn(&[&str]) -> Result<Vec<Option<String>>> + Sync);

/// Searches Markdown that belongs to no repository, given as pairs of a file name and its text.
pub fn search_documents(
    documents: &[(impl AsRef<str>, impl AsRef<str>)],
    query: &Query<'_>,
) -> Result<Results> {
    let documents: HashMap<&str, &str> = documents
        .iter()
        .map(|(file, text)| (file.as_ref(), text.as_ref()))
        .collect();

    let (mut docs, mut graph) = (Docs::default(), Graph::default());
    for (file, text) in &documents {
        docs.set(file, Some(Arc::new(markdown::extract(text))));
    }
    docs.link(&mut graph, &[]);
    graph.commit();

    let texts = |files: &[&str]| {
        Ok(files
            .iter()
            .map(|file| documents.get(file).map(|&text| text.to_owned()))
            .collect())
    };
    Index::build(&graph, &texts)?.search(&graph, query, &texts)
}

fn broken(cause: impl Display) -> Error {
    Error::failed("the search index cannot be used", cause)
}
