//! What a change did: its edits, API breaks, reach, tests, stale docs and risk.
//!
//! [`Evidence::gather`] reads the graph. [`analyze`] and [`Verdict::render`] read only the evidence,
//! so they can run elsewhere and later. No result depends on a graph's indices or on the order of
//! its edges.

mod breaks;
mod comparison;
mod doubt;
mod edits;
mod evidence;
mod gather;
mod impact;
mod lineage;
mod modules;
mod origins;
mod pack;
mod risk;
mod rules;
mod runners;
mod selection;
mod stale;
mod summary;
mod survey;

mod test_run;
mod units;
mod unseen;
mod untested;
mod verdict;
pub mod walk;
pub mod widened;
pub mod wording;

pub use comparison::Comparison;
pub use edits::Edit;
pub use evidence::{Evidence, HistoryEntry};
pub use gather::{MAX_STORED_DEPENDENTS, Scope};
pub use impact::{Reached, impact};
pub use selection::{TestSelection, select_tests};
pub use stale::{Recheck, StaleMention};
pub use units::{UnitSet, Units};
pub use unseen::{Unnamed, UnseenUse};
pub use verdict::{Verdict, analyze};
