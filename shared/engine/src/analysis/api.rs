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
    pub reshaped: Vec<Reshaped>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reshaped {
    pub node: Ix,
    /// It could not be called without any, so `Name()` was never a call of it.
    pub needed_arguments: bool,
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
