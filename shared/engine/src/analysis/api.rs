//! What a language's rules say of a change to the API.

use codewake_contracts::analysis::BreakRule;
use smol_str::SmolStr;

use crate::graph::Ix;

/// Nothing here is in any order.
#[derive(Debug, Default)]
pub(crate) struct ApiChange {
    pub breaks: Vec<ApiBreak>,
    /// Importers can now do something that they could not.
    pub grew: bool,
    /// The symbols that documents mention and whose old uses no longer fit, public or not.
    pub reshaped: Vec<Ix>,
}

#[derive(Debug)]
pub(crate) struct ApiBreak {
    /// The old declaration that changed.
    pub node: Ix,
    pub rule: BreakRule,
    pub reason: String,
    pub old: Option<String>,
    pub new: Option<String>,
    pub import_path: SmolStr,
}
