//! The files by which a repository says how it is to be read and judged. They lie in the tree, so
//! an analysis still depends on two trees alone.

mod attributes;
mod owners;
mod policy;

pub(crate) use attributes::Vendored;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
pub(crate) use owners::Owners;
pub(crate) use policy::{Acceptance, Policy};
pub use policy::{POLICY_FILE, acceptances};

use crate::facts::{self, Facts, Gaps};
use crate::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Settings {
    Policy,
    Owners,
    Attributes,
}

impl Settings {
    pub fn at(path: &str) -> Option<Self> {
        match path {
            POLICY_FILE => Some(Self::Policy),
            _ if Owners::FILES.contains(&path) => Some(Self::Owners),
            _ if path::file_name(path) == ".gitattributes" => Some(Self::Attributes),
            _ => None,
        }
    }

    pub fn extract(self, bytes: &[u8]) -> Facts {
        let text = facts::decode(bytes);
        match self {
            Self::Policy => Policy::extract(&text),
            Self::Owners => Facts::code(Owners::parse(&text), Gaps::default()),
            Self::Attributes => Facts::code(attributes::Attributes::parse(&text), Gaps::default()),
        }
    }
}

/// Patterns as git writes them, of which the last to match a path decides.
struct Patterns(GlobSet);

impl Patterns {
    /// A pattern that is no glob matches nothing, as in git.
    fn new<'a>(patterns: impl Iterator<Item = &'a str>) -> Self {
        let compile = |glob: &str| GlobBuilder::new(glob).literal_separator(true).build();
        let mut set = GlobSetBuilder::new();

        for pattern in patterns {
            let is_anchored = pattern.trim_end_matches('/').contains('/');
            let anywhere = if is_anchored { "" } else { "**/" };
            let glob = format!("{anywhere}{}", pattern.trim_matches('/'));
            set.add(
                compile(&glob)
                    .or_else(|_| compile("\0"))
                    .expect("a glob of one character"),
            );
        }
        Self(set.build().unwrap_or_default())
    }

    fn last_match(&self, path: &str) -> Option<usize> {
        self.0.matches(path).pop()
    }
}
