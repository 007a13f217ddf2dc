//! The public answer to "what did this commit do?": changes, breaks, reach, tests, stale docs and risk.

mod findings;

use std::fmt;

pub use findings::{
    BrokenUse, ModuleVerdict, Notice, NoticeKind, Owner, TaggedCommand, Unanalysed, Unjudged,
};
use serde::{Deserialize, Serialize};

use crate::CommitSha;
use crate::graph::Node;

/// The analysis of a commit, a range of commits or uncommitted work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Analysis {
    /// The commit, or the head of the range. Uncommitted work has none.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub commit_sha: Option<CommitSha>,
    /// What it is compared with. A root commit has none.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub parent_sha: Option<CommitSha>,
    pub summary: String,
    pub changes: Vec<SymbolChange>,
    pub breaking: Vec<Break>,
    /// Code in the repository that still uses what the change removed or reshaped.
    pub broken_uses: Vec<BrokenUse>,
    pub notices: Vec<Notice>,
    /// The highest of the modules', and of the files outside any module.
    pub semver: Semver,
    pub modules: Vec<ModuleVerdict>,
    /// Where a break could be hidden, less what the change accepts. Either makes `semver` `unknown`.
    pub unjudged: Vec<Unjudged>,
    /// Changed source whose reach is not known.
    pub unanalysed: Vec<Unanalysed>,
    /// What depends on a change, nearest first.
    pub impacted: Vec<Impacted>,
    /// How many symbols depend on a change, even when `impacted` is capped.
    pub impacted_total: u32,
    pub tests: Vec<Node>,
    /// The conservative list of directories whose tests to run; the root is `.`.
    pub test_packages: Vec<String>,
    /// Shell lines that run `tests` from the root of the repository.
    pub test_commands: Vec<String>,
    /// The same for tests behind a build tag, which `test_commands` leaves out.
    pub tagged_test_commands: Vec<TaggedCommand>,
    /// Why some packages are selected whole.
    pub widened: Vec<Widening>,
    pub untested: Vec<Node>,
    pub stale_docs: Vec<StaleDoc>,
    pub owners: Vec<Owner>,
    pub risk: Risk,
    pub complete: bool,
    /// Why `complete` is false.
    pub incomplete_reasons: Vec<String>,
}

impl Analysis {
    /// Whether it holds anything that a reviewer must act on or decide.
    pub fn has_findings(&self) -> bool {
        !(self.breaking.is_empty()
            && self.broken_uses.is_empty()
            && self.notices.is_empty()
            && self.unjudged.is_empty()
            && self.stale_docs.is_empty())
            || self.risk.level == RiskLevel::High
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SymbolChange {
    /// The symbol as it is now, or as it was if it is removed.
    pub symbol: Node,
    pub change: ChangeKind,
    /// What a renamed or moved symbol was before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<Node>,
    /// Its signature before, if that reads differently.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_signature: Option<String>,
    /// It is new to the public API.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extends_api: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Renamed,
    Moved,
    Signature,
    Body,
    Comment,
}

impl ChangeKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Moved => "moved",
            Self::Signature => "signature",
            Self::Body => "body",
            Self::Comment => "comment",
        }
    }
}

/// A change that can stop an importer from compiling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Break {
    /// What importers use, as it was.
    pub symbol: Node,
    /// The name of one of its language's rules, such as `removed` or `signature`.
    pub rule: String,
    pub reason: String,
    pub old: Option<String>,
    pub new: Option<String>,
    /// The path by which other modules imported the symbol's package.
    pub import_path: String,
    /// The declarations of this repository that used it.
    pub users: Vec<BreakUser>,
    /// The same change accepts it in the policy, so it trips no gate.
    pub accepted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BreakUser {
    pub symbol: Node,
    /// Whether the same change edited or removed this user.
    pub updated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Semver {
    Patch,
    Minor,
    /// No break was found, but one could be hidden.
    Unknown,
    Major,
}

impl Semver {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Patch => "patch",
            Self::Minor => "minor",
            Self::Unknown => "unknown",
            Self::Major => "major",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Impacted {
    pub symbol: Node,
    pub distance: u32,
    /// The last edge on the way here. Following `via.to` through the list leads to a change.
    pub via: Step,
}

/// One hop from a dependent towards the change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Step {
    pub kind: Dependence,
    /// The id of the node that is depended on.
    pub to: String,
}

/// How one symbol depends on another, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Dependence {
    Calls,
    /// It uses an interface's method that this method implements.
    Dispatches,
    References,
    Embeds,
    Extends,
    Implements,
}

impl Dependence {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Calls => "calls",
            Self::Dispatches => "dispatches",
            Self::References => "references",
            Self::Embeds => "embeds",
            Self::Extends => "extends",
            Self::Implements => "implements",
        }
    }
}

/// A change whose effect the graph cannot follow, so that whole packages are selected.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Widening {
    pub cause: WideningCause,
    /// The first file with this cause.
    pub file: String,
    /// How many files have it.
    pub files: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum WideningCause {
    TestData,
    EmbeddedFile,
    NativeCode,
    Dependency,
    BuildSetup,
    FailedParse,
    Configuration,
    DynamicUse,
}

impl WideningCause {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::TestData => "test data",
            Self::EmbeddedFile => "an embedded file",
            Self::NativeCode => "native code",
            Self::Dependency => "a dependency",
            Self::BuildSetup => "a build constraint or side-effect import",
            Self::FailedParse => "a failed parse",
            Self::Configuration => "configuration",
            Self::DynamicUse => "a use that the graph cannot follow",
        }
    }
}

/// A mention or link that a change made wrong and did not mend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StaleDoc {
    pub file: String,
    /// The line of the mention or link.
    pub line: u32,
    /// What it pointed at, as that was before the change.
    pub symbol: Node,
    pub reason: String,
    /// The id of the section that holds the mention.
    pub section: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Risk {
    /// The highest level that any reason calls for.
    pub level: RiskLevel,
    pub reasons: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum RiskLevel {
    Low,
    /// It would be low, but some changed source was not analysed.
    Unknown,
    Medium,
    High,
}

impl RiskLevel {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Unknown => "unknown",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

macro_rules! display_as_str {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.as_str())
            }
        }
    )*};
}

display_as_str!(
    ChangeKind,
    NoticeKind,
    Semver,
    Dependence,
    WideningCause,
    RiskLevel
);
