//! What the repository's own settings say of one change.
//!
//! A change cannot switch off its own gate, so all but what it accepts comes from the older tree.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use codewake_contracts::analysis::{Notice, NoticeKind, Owner, Unjudged};
use codewake_contracts::is_markdown;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::comparison::Comparison;
use super::wording::joined;
use crate::facts::Facts;
use crate::graph::{Symbol, View};
use crate::language::{Findings, Role};
use crate::settings::{Acceptance, Owners, POLICY_FILE, Policy};
use crate::{Engine, Transition};

static DEFAULT: LazyLock<Policy> = LazyLock::new(Policy::default);

pub(super) struct Rules<'a> {
    engine: &'a Engine,
    transition: &'a Transition,
    older: &'a Policy,
    newer: &'a Policy,
    accepted: Vec<&'a Acceptance>,
}

impl<'a> Rules<'a> {
    pub fn new(engine: &'a Engine, transition: &'a Transition) -> Self {
        let policy = |facts: Option<&'a Facts>| facts.and_then(Facts::content).unwrap_or(&*DEFAULT);
        let older = policy(transition.facts_before(engine, POLICY_FILE));
        let newer = policy(engine.facts(POLICY_FILE));
        Self {
            engine,
            transition,
            older,
            newer,
            accepted: newer.acceptances_since(older),
        }
    }

    /// Whether a path is never analysed or reported.
    pub fn ignores(&self, path: &str) -> bool {
        self.older.ignores(path)
            || self.engine.vendored.contains(path)
            || self.transition.vendored_before.contains(path)
    }

    pub fn accepts_break(&self, symbol: &Symbol) -> bool {
        self.accepted.iter().any(|it| it.covers_symbol(symbol))
    }

    pub fn accepts_unjudged(&self, file: &str) -> bool {
        self.accepted.iter().any(|it| it.covers_file(file))
    }

    /// Drops the findings that the policy has no use for.
    pub fn sift(&self, comparison: &Comparison, findings: &mut Findings) {
        let is_promised = |path: &str| !self.ignores(path) && !self.older.promises_nothing(path);

        findings.breaks.retain(|found| {
            let old = comparison.before(found.node);
            is_promised(old.map_or_else(|| comparison.path(found.node), |old| &old.path))
        });
        findings.unjudged.retain(|found| is_promised(&found.file));
        findings.grown.retain(|path| is_promised(path));
        findings
            .broken_uses
            .retain(|found| !self.ignores(&found.file));
        findings.notices.retain(|found| !self.ignores(&found.file));
        findings.widened.retain(|(_, file)| !self.ignores(file));
    }

    /// The source that a change edits and also marks as vendored, which hides it from its language.
    pub fn put_out_of_sight(&self) -> impl Iterator<Item = Unjudged> {
        let is_hidden = |path: &str| {
            self.engine.vendored.contains(path)
                && !self.transition.vendored_before.contains(path)
                && !self.older.ignores(path)
                && !self.older.promises_nothing(path)
        };
        (self.transition.files.iter())
            .filter(|file| file.claim().is_some_and(|it| it.role == Role::Source))
            .filter(move |file| is_hidden(&file.path))
            // Last, because it encodes both versions.
            .filter(|file| file.before.is_some() && file.before != file.after)
            .map(|file| Unjudged {
                file: file.path.to_string(),
                reason: "The same change marks it as vendored, so its edit was not read."
                    .to_owned(),
            })
    }

    pub fn notice(&self) -> Option<Notice> {
        let keys = self.newer.guarded_changes(self.older);
        let keys = keys.iter().map(|key| format!("`{key}`")).collect_vec();
        (!keys.is_empty() && self.mistake().is_none()).then(|| Notice {
            kind: NoticeKind::PolicyChanged,
            file: POLICY_FILE.to_owned(),
            line: 1,
            reason: format!(
                "The policy's {} changed, which counts from the next change on.",
                joined(&keys)
            ),
        })
    }

    /// What is wrong with the newer policy.
    pub fn mistake(&self) -> Option<String> {
        let facts = self.engine.facts(POLICY_FILE)?;
        if matches!(facts, Facts::Unreadable) {
            return Some(format!(
                "{POLICY_FILE}: it cannot be read; save it as UTF-8 text"
            ));
        }
        let problem = facts.problems().first()?;
        Some(format!(
            "{POLICY_FILE}:{}: {}",
            problem.line, problem.message
        ))
    }

    /// In order of owner. As on GitHub, the older tree says who they are.
    pub fn owners<'f>(&self, files: impl Iterator<Item = &'f str>) -> Vec<Owner> {
        let older = Owners::FILES.map(|file| self.transition.facts_before(self.engine, file));
        let newer = Owners::FILES.map(|file| self.engine.facts(file));
        let mut candidates = older.into_iter().chain(newer).flatten();
        let Some(owners) = candidates.find_map(Facts::content::<Owners>) else {
            return Vec::new();
        };

        let mut owned: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        let files = files.unique_with_hasher(FxBuildHasher);
        for file in files.filter(|file| !is_markdown(file)).sorted_unstable() {
            for owner in owners.of(file).iter().unique() {
                owned.entry(owner).or_default().push(file.to_owned());
            }
        }
        let owner = |(owner, files): (&str, _)| Owner {
            owner: owner.to_owned(),
            files,
        };
        owned.into_iter().map(owner).collect()
    }
}
