//! What one advance did, file by file and to the graph.

use smol_str::SmolStr;

use crate::Engine;
use crate::docs::Dangling;
use crate::facts::Facts;
use crate::graph::{Changes, GraphDelta};
use crate::language::{Claim, Relinked};
use crate::settings::Vendored;

#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: SmolStr,
    pub before: Option<Facts>,
    pub after: Option<Facts>,
    /// The position of the language that has the path, and what the path is to it.
    pub(crate) claimed: Option<(usize, Claim)>,
}

impl FileChange {
    pub fn claim(&self) -> Option<Claim> {
        self.claimed.map(|(_, claim)| claim)
    }

    /// Whether it is the repository's own source or test, in any language.
    pub fn is_code(&self) -> bool {
        self.claim().is_some_and(|claim| claim.role.is_code())
    }

    /// Whether both sides have the same unread text, as when a grammar lacks something that the file
    /// has long used. What else it lost or gained is real.
    pub fn has_same_gaps(&self) -> bool {
        let sides = self.before.as_ref().zip(self.after.as_ref());
        sides.is_some_and(|(before, after)| before.has_gaps_of(after))
    }

    /// Whether either side could not be read in full, so that what it lost or gained may not be real.
    pub fn is_unknown(&self) -> bool {
        self.before
            .iter()
            .chain(&self.after)
            .any(Facts::is_incomplete)
    }
}

/// What one advance did. It is valid beside the engine until the next.
pub struct Transition {
    /// Every changed path, of any language, sorted.
    pub files: Vec<FileChange>,
    pub graph: Changes,
    /// Mentions and links that are still written but no longer lead anywhere.
    pub dangling: Vec<Dangling>,
    pub(crate) vendored_before: Vendored,
    pub(crate) relinked: Relinked,
}

impl Transition {
    /// How many source files had a declaration linked anew.
    pub fn relinked_files(&self) -> usize {
        self.relinked.files.len()
    }

    /// How many declarations were type-checked.
    pub fn checked_declarations(&self) -> usize {
        self.relinked.checked
    }

    /// The facts that a path had before the advance that led to `engine`.
    pub fn facts_before<'a>(&'a self, engine: &'a Engine, path: &str) -> Option<&'a Facts> {
        match self
            .files
            .binary_search_by(|file| file.path.as_str().cmp(path))
        {
            Ok(position) => self.files[position].before.as_ref(),
            Err(_) => engine.facts(path),
        }
    }

    /// The change as it is stored, without lineage.
    pub fn delta(&self, engine: &Engine) -> GraphDelta {
        let unknown = self.files.iter().filter(|file| file.is_unknown());
        let mut delta = GraphDelta::new(&self.graph, &engine.graph);

        delta.unknown_files = unknown.map(|file| file.path.clone()).collect();
        delta
    }
}
