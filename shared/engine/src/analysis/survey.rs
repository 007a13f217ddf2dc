//! The changed paths by what they hold, and which of them no rule could judge.

use std::cmp::Reverse;

use codewake_contracts::analysis::{ChangeKind, Unjudged};
use codewake_contracts::is_markdown;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

use super::comparison::Comparison;
use super::edits::Edit;
use super::rules::Rules;
use super::wording::{counted, joined};
use crate::FileChange;
use crate::facts::{Facts, Problem};
use crate::graph::{Hashes, Symbol};
use crate::language::{Claim, Depth, Findings, Languages, Role, is_test_data};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Files {
    /// Source files whose imports, build constraints or paths changed.
    pub rearranged: u32,
    /// Source files in which only a comment outside any declaration changed.
    pub commented: u32,
    /// Source files with neither of those; without a changed declaration, that is formatting.
    pub source: u32,
    /// Schema files that are new, gone or changed outside any declaration.
    pub schemas: u32,
    pub documents: Vec<SmolStr>,
    pub dependencies: u32,
    pub other: u32,
    /// Those that cannot be read in full now.
    pub unreadable: Vec<SmolStr>,
    /// Those that could not be before, and can now or are gone.
    pub recovered: Vec<SmolStr>,
    pub unanalysed: Vec<UnanalysedFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct UnanalysedFile {
    pub path: SmolStr,
    pub language: SmolStr,
    /// The language as a sentence has it.
    pub title: SmolStr,
}

impl UnanalysedFile {
    fn new(file: &FileChange, Claim { language, role, .. }: Claim) -> Self {
        Self {
            path: file.path.clone(),
            language: language.id.into(),
            title: match role.is_code() {
                true => language.title.into(),
                false => format_smolstr!("{} dependency", language.title),
            },
        }
    }
}

impl Files {
    /// A phrase that counts them for each language, the commonest first.
    pub fn unanalysed_by_language(&self) -> Option<String> {
        let counts = self.unanalysed.iter().counts_by(|file| &file.title);
        let phrases = (counts.into_iter())
            .sorted_by_key(|&(title, count)| (Reverse(count), title))
            .map(|(title, count)| counted(count, &format!("{title} file")))
            .collect_vec();
        (!phrases.is_empty()).then(|| joined(&phrases))
    }
}

pub(super) struct Survey<'c, 'a> {
    pub languages: Languages,
    pub comparison: &'c Comparison<'a>,
    pub rules: &'c Rules<'c>,
    pub changed: &'c [FileChange],
}

impl Survey<'_, '_> {
    pub fn reported(&self) -> impl Iterator<Item = &FileChange> {
        self.changed
            .iter()
            .filter(|file| !self.rules.ignores(&file.path))
    }

    /// Every list is in order of path.
    pub fn files(&self) -> Files {
        let mut files = Files::default();
        for file in self.changed {
            match self.claim(file) {
                _ if self.rules.ignores(&file.path) => files.other += 1,
                Some((claim, depth)) if claim.role.is_code() => {
                    self.add_code(&mut files, file, claim, depth)
                }
                Some((claim, Depth::Outlined)) => {
                    files.unanalysed.push(UnanalysedFile::new(file, claim))
                }
                Some(_) => files.dependencies += 1,
                None if is_markdown(&file.path) => files.documents.push(file.path.clone()),
                None => files.other += 1,
            }
        }
        files
    }

    /// What follows from a language's depth and its syntax errors, whatever its own rules found.
    pub fn findings(&self, edits: &[Edit]) -> Findings {
        let mut findings = Findings::default();
        for file in self.changed {
            let reason = match self.claim(file) {
                Some((claim, Depth::Outlined))
                    if claim.role == Role::Manifest && file.before.is_some() =>
                {
                    "It says what a package offers, and has no reader.".to_owned()
                }
                Some((claim, _)) if claim.role != Role::Source => continue,
                Some((claim, Depth::Unread)) => format!("{} has no reader.", claim.language.title),
                Some(_) if is_incomplete(&file.after) => format!("It {}", gap(&file.after)),
                Some(_) if is_incomplete(&file.before) => {
                    format!("Its earlier version {}", gap(&file.before))
                }
                _ => continue,
            };
            findings.unjudged.push(unjudged(&file.path, reason));
        }

        for edit in edits {
            self.judge_outlined(edit, &mut findings);
        }
        findings
    }

    fn add_code(&self, files: &mut Files, file: &FileChange, claim: Claim, depth: Depth) {
        let is_skipped = [&file.before, &file.after].contains(&&Some(Facts::Unreadable));
        if is_skipped || matches!(depth, Depth::Outlined | Depth::Unread) {
            return files.unanalysed.push(UnanalysedFile::new(file, claim));
        }
        if is_incomplete(&file.after) {
            return files.unreadable.push(file.path.clone());
        }
        if is_incomplete(&file.before) {
            return files.recovered.push(file.path.clone());
        }

        let count = match self.hashes(&file.path) {
            Some((old, new)) if old == new => &mut files.source,
            Some((old, new)) if (old.header, old.body) == (new.header, new.body) => {
                &mut files.commented
            }
            _ if depth == Depth::Schema => &mut files.schemas,
            _ => &mut files.rearranged,
        };
        *count += 1;
    }

    /// An outline tells what is public, but not whether its old uses still fit.
    fn judge_outlined(&self, edit: &Edit, findings: &mut Findings) {
        let is_public = |symbol: &&Symbol| {
            symbol.traits.is_public()
                && (self.languages.of(symbol)).is_some_and(|it| it.depth() == Depth::Outlined)
        };
        let old = self.comparison.before(edit.from.unwrap_or(edit.node));
        let new = self.comparison.after(edit.node);

        let (old, what) = match (old.filter(is_public), new.filter(is_public), edit.kind) {
            (None, Some(new), _) => return findings.grown.push(new.path.clone()),
            (None, None, _) => return,
            (Some(old), _, ChangeKind::Removed) => (old, "was removed"),
            (Some(old), None, _) => (old, "is no longer public"),
            (Some(old), _, ChangeKind::Renamed) => (old, "was renamed"),
            (Some(old), _, ChangeKind::Signature) => (old, "changed its signature"),
            (Some(old), Some(new), ChangeKind::Moved)
                if old.package != new.package || old.hashes.header != new.hashes.header =>
            {
                (old, "moved")
            }
            _ => return,
        };
        let reason = format!("The public {} {} {what}.", old.kind, old.name);
        findings.unjudged.push(unjudged(&old.path, reason));
    }

    /// What lies in `testdata` is data whatever its language, and is often malformed on purpose.
    fn claim(&self, file: &FileChange) -> Option<(Claim, Depth)> {
        let (position, claim) = file.claimed.filter(|_| !is_test_data(&file.path))?;
        Some((claim, self.languages.0[position].depth()))
    }

    /// Those of a file's node, before and after.
    fn hashes(&self, path: &str) -> Option<(Hashes, Hashes)> {
        let node = self.comparison.find_before(&Symbol::file_id(path))?;
        let (old, new) = (self.comparison.before(node)?, self.comparison.after(node)?);
        Some((old.hashes, new.hashes))
    }
}

fn is_incomplete(facts: &Option<Facts>) -> bool {
    facts.as_ref().is_some_and(Facts::is_incomplete)
}

/// What is said of an incomplete file, after its name.
fn gap(facts: &Option<Facts>) -> String {
    match facts.as_ref().and_then(|facts| facts.problems().first()) {
        Some(Problem { line, message, .. }) => {
            format!("could not be read in full (line {line}: {message}).")
        }
        None => {
            "was not read: a partial clone lacks it, or it is binary, an LFS pointer or too large."
                .to_owned()
        }
    }
}

fn unjudged(file: &str, reason: String) -> Unjudged {
    let file = file.to_owned();
    Unjudged { file, reason }
}
