//! The questions that the command line, the HTTP API and the MCP server all ask.
//!
//! A [`RepoQueries`] answers those about commits, and gives a [`Snapshot`], which answers those
//! about one graph. No answer shows a document that the asker's filter leaves out.

mod analyses;
pub mod answer;
mod cache;
mod damaged_clone;
mod detail;
mod documents;
mod elsewhere;
mod error;
mod events;
mod export;
mod graphs;
mod hidden;
mod history;
mod local;
mod log;
mod lookup;
mod neighbours;
mod notes;
mod overview;
mod reach;
mod release;
mod repository;
mod review;
mod revision;
mod search;
mod snapshot;
mod stale;
mod status;
mod unused;
mod usages;
mod visible;
mod wording;
mod words;

pub use cache::SnapshotCache;
pub use codewake_search::MAX_QUERY_BYTES;
pub use elsewhere::Use;
pub use error::{ErrorKind, QueryError, Result};
pub use export::ExportFormat;
pub use local::Indexer;
pub use log::LogQuery;
pub use repository::RepoQueries;
pub use search::{SearchQuery, search_all, search_documents};
pub use snapshot::Snapshot;
pub use wording::Wording;
