//! The ranked text index over symbols and doc sections.
//!
//! An index is a list of immutable tantivy segments in [`Objects`](codewake_ports::Objects), and a catalog of which
//! files each still speaks for. It stores no text: snippets come from the snapshot's own files.

mod bundle;
mod catalog;
mod corpus;
mod index;
mod inversion;
mod passage;
mod query;
mod rank;
mod segment;
mod snippet;
mod words;

use std::collections::HashMap;
use std::fmt::Display;

use codewake_engine::image::Image;
use codewake_engine::{Change, Engine};
use codewake_languages::{LANGUAGES, Reader};
use codewake_ports::{Error, Result};

pub use self::catalog::{Revision, update};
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

    let change = |(&file, text): (&&str, &&str)| Change {
        path: file.into(),
        facts: Some(Reader::Markdown.extract(text.as_bytes(), None)),
    };
    let mut engine = Engine::new(LANGUAGES);
    engine.advance(documents.iter().map(change).collect());

    let texts = |files: &[&str]| {
        Ok(files
            .iter()
            .map(|file| documents.get(file).map(|&text| text.to_owned()))
            .collect())
    };
    let image = Image::freeze(engine.graph());
    Index::build(&image, &texts)?.search(&image, query, &texts)
}

fn broken(cause: impl Display) -> Error {
    Error::failed("the search index cannot be written", cause)
}

fn damaged(cause: impl Display) -> Error {
    Error::damaged(format_args!("the search index is damaged ({cause})"))
}
