//! What a comparison finds, and the way in which it is made.

use codewake_contracts::analysis::{Notice, Unjudged};
use codewake_engine::language::Rule;
use smol_str::SmolStr;

use crate::check::Fit;

#[derive(Default)]
pub struct Report {
    pub breaks: Vec<Break>,
    pub grown: Vec<SmolStr>,
    pub unjudged: Vec<Unjudged>,
    pub notices: Vec<Notice>,
}

pub struct Break {
    pub id: SmolStr,
    /// What importers write, if it has a name.
    pub name: Option<SmolStr>,
    pub new_id: Option<SmolStr>,
    pub rule: Rule,
    pub reason: String,
    pub import_path: SmolStr,
}

/// Which way values of a type go between a package and its importers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Way {
    /// Importers get them, so the new type must fit the old.
    Out,
    /// Importers make them, so the old type must fit the new.
    In,
}

impl Way {
    pub const BOTH: [Self; 2] = [Self::Out, Self::In];

    /// What is given and what is wanted, as the old and the new.
    pub fn sides<T>(self, given: T, wanted: T) -> (T, T) {
        if self == Self::Out {
            (wanted, given)
        } else {
            (given, wanted)
        }
    }

    pub fn flipped(self) -> Self {
        if self == Self::Out {
            Self::In
        } else {
            Self::Out
        }
    }
}

/// What became of a declaration or a member.
pub enum Ruling {
    Same,
    Grown,
    Unknown,
    /// With the rest of a sentence that names the declaration.
    Broken(Rule, String),
}

impl Ruling {
    pub fn of(fit: Fit, rule: Rule, reason: impl FnOnce() -> String) -> Self {
        match fit {
            Fit::Yes => Self::Same,
            Fit::Maybe => Self::Unknown,
            Fit::No => Self::Broken(rule, reason()),
        }
    }

    fn weight(&self) -> u8 {
        match self {
            Self::Same => 0,
            Self::Grown => 1,
            Self::Unknown => 2,
            Self::Broken(..) => 3,
        }
    }

    /// The graver of the two, or the first.
    pub fn and(self, other: Self) -> Self {
        if other.weight() > self.weight() {
            other
        } else {
            self
        }
    }
}
