//! What a language's rules say of a change.

use codewake_contracts::analysis::{BrokenUse, Notice, Unjudged, WideningCause};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::analysis::{Comparison, Edit, Units, UnseenUse};
use crate::graph::Ix;
use crate::{Engine, FileChange};

/// The change that a session is asked about.
pub struct Inquiry<'a> {
    /// At the later tree.
    pub engine: &'a Engine,
    /// Every changed path, of any language, sorted.
    pub files: &'a [FileChange],
    pub comparison: &'a Comparison<'a>,
    /// What happened to each declaration, of any language.
    pub edits: &'a [Edit],
    pub units: &'a Units<'a, Comparison<'a>>,
}

/// Nothing here need be in any order.
#[derive(Debug, Default)]
pub struct Findings {
    pub breaks: Vec<ApiBreak>,
    /// The nodes of those breaks that importers know by another name, with that name.
    pub exported_as: Vec<(Ix, SmolStr)>,
    /// For each edited declaration whose own signature does not show the edit.
    pub signatures: Vec<(Ix, Shapes)>,
    /// The files or directories in which importers can now do something that they could not.
    pub grown: Vec<SmolStr>,
    /// The files in which a break could be hidden, although they parse.
    pub unjudged: Vec<Unjudged>,
    pub broken_uses: Vec<BrokenUse>,
    pub notices: Vec<Notice>,
    /// The symbols that documents mention and whose old uses no longer fit, public or not.
    pub reshaped: Vec<Reshaped>,
    /// The declarations that are gone, though what has no node may answer to their names.
    pub still_answered: Vec<Ix>,
    /// The declarations that were edited only to follow the new name of a package.
    pub adapted: Vec<Ix>,
    /// The changed files that can alter a test's outcome along no edge of the graph.
    pub widened: Vec<(WideningCause, SmolStr)>,
    /// The [`Units`] whose tests must therefore all run.
    pub whole_units: Vec<SmolStr>,
    /// All that the program has, whether or not the change touched them.
    pub unseen_uses: Vec<UnseenUse>,
}

impl Findings {
    pub fn absorb(&mut self, other: Self) {
        self.breaks.extend(other.breaks);
        self.exported_as.extend(other.exported_as);
        self.signatures.extend(other.signatures);
        self.grown.extend(other.grown);
        self.unjudged.extend(other.unjudged);
        self.broken_uses.extend(other.broken_uses);
        self.notices.extend(other.notices);
        self.reshaped.extend(other.reshaped);
        self.still_answered.extend(other.still_answered);
        self.adapted.extend(other.adapted);
        self.widened.extend(other.widened);
        self.whole_units.extend(other.whole_units);
        self.unseen_uses.extend(other.unseen_uses);
    }
}

/// A declaration on one line, before and after a change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shapes {
    pub old: SmolStr,
    pub new: SmolStr,
}

#[derive(Clone, Copy, Debug)]
pub struct Reshaped {
    pub node: Ix,
    /// It could not be called without any, so `Name()` was never a call of it.
    pub needed_arguments: bool,
}

#[derive(Debug)]
pub struct ApiBreak {
    /// The old declaration that changed.
    pub node: Ix,
    pub rule: Rule,
    pub reason: String,
    pub old: Option<String>,
    pub new: Option<String>,
    pub import_path: SmolStr,
}

/// One way to break an importer. Each is listed in its language's docs, and has a case of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// In snake case.
    pub name: &'static str,
    pub effect: Effect,
}

impl Rule {
    pub const fn new(name: &'static str, effect: Effect) -> Self {
        Self { name, effect }
    }
}

/// What a rule means for those who used the symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// It is gone, or goes by another name.
    Removal,
    /// A type lost something that it had, which may have been declared apart from it.
    Loss,
    /// It is there, and some old uses no longer fit.
    Reshaping,
    /// Those who implement it must do more.
    Obligation,
    /// A whole module is imported by another path.
    Relocation,
}

/// What is versioned and published as one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Module {
    /// Empty at the root.
    pub directory: SmolStr,
    pub name: SmolStr,
    pub language: SmolStr,
}
