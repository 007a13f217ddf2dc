//! What a change did: its edits, API breaks, reach, tests, stale docs and risk.
//!
//! [`Evidence::gather`] reads the graph. [`analyze`] and [`Verdict::render`] read only the evidence,
//! so they can run elsewhere and later. No result depends on a graph's indices or on the order of
//! its edges.

mod api;
mod comparison;
mod doubt;
mod edits;
mod evidence;
mod gather;
mod go;
mod impact;
mod lineage;
mod pack;
mod packages;
mod risk;
mod runners;
mod selection;
mod stale;
mod summary;
mod table;
mod untested;
mod verdict;
mod walk;
mod wording;

pub(crate) use api::{ApiBreak, ApiChange, Reshaped};
pub(crate) use comparison::Comparison;
pub use evidence::{Evidence, HistoryEntry};
pub use gather::{MAX_STORED_DEPENDENTS, Scope};
pub use impact::{Reached, impact};
pub use selection::{TestSelection, select_tests};
pub use stale::StaleMention;
pub use verdict::{Verdict, analyze};
