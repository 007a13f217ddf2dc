//! A mention or link that a change made wrong.

mod anchors;
mod past;
mod reading;
mod recheck;
mod search;

use codewake_contracts::analysis::StaleDoc;
pub use recheck::Recheck;
pub(super) use search::StaleSearch;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::graph::Symbol;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StaleMention {
    pub file: SmolStr,
    pub line: u32,
    pub section: SmolStr,
    /// What it pointed at, as that was before the change.
    pub target: Symbol,
    pub reason: String,
    /// Lines below its section's first.
    offset: u32,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Cause {
    /// The name stands for nothing now.
    Gone,
    /// The link, as it is written, leads nowhere now.
    Link(SmolStr),
    /// The symbol has another shape than when the section, which has this hash, was written.
    Reshaped(u64),
    /// The symbol has left the line that the section, which has this hash, links to.
    Drifted(u64),
}

impl StaleMention {
    pub fn to_wire(&self) -> StaleDoc {
        StaleDoc {
            file: self.file.to_string(),
            line: self.line,
            symbol: self.target.to_node(),
            reason: self.reason.clone(),
            section: self.section.to_string(),
        }
    }
}
