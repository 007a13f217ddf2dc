//! The judgement on a change, and the whole analysis as users see it.

use codewake_contracts::CommitSha;
use codewake_contracts::analysis::{
    Analysis, Break, BreakUser, Impacted, Risk, Semver, Step, SymbolChange, Unanalysed,
};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::modules::Touched;
use super::stale::StaleMention;
use super::test_run::TestRun;
use super::wording::{counted, listed};
use super::{risk, summary};
use crate::graph::Symbol;
use crate::graph::table::Row;

/// What a list of commits shows of each. The long lists stay in the [`Evidence`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub summary: String,
    pub semver: Semver,
    pub risk: Risk,
    pub changes: u32,
    pub breaking: u32,
    pub stale_docs: u32,
    pub complete: bool,
    /// The commit's parent is missing, so the rest says nothing of it.
    pub shallow_boundary: bool,
}

pub fn analyze(evidence: &Evidence) -> Verdict {
    let modules = evidence.modules.iter().map(|touched| touched.semver);
    let unknown_parent = evidence.shallow_boundary.then_some(Semver::Unknown);
    let semver = modules
        .chain(unknown_parent)
        .fold(Semver::Patch, Semver::max);

    Verdict {
        summary: summary::summarise(evidence),
        semver,
        risk: risk::assess(evidence),
        changes: evidence.findings().count() as u32,
        breaking: evidence.breaks.len() as u32,
        stale_docs: evidence.stale_docs.len() as u32,
        complete: gaps(evidence).is_empty(),
        shallow_boundary: evidence.shallow_boundary,
    }
}

impl Verdict {
    /// The analysis of the change from `parent_sha` to `commit_sha`, which `evidence` is of.
    pub fn render(
        &self,
        evidence: &Evidence,
        commit_sha: Option<CommitSha>,
        parent_sha: Option<CommitSha>,
    ) -> Analysis {
        let symbols = evidence.symbols.symbols();
        let node = |row: Row| symbols[row.index()].to_node();

        let changes = evidence.findings().map(|change| {
            let signatures = change.signatures.as_ref();
            let mut symbol = node(change.symbol);
            if let Some(shapes) = signatures {
                symbol.signature = Some(shapes.new.to_string());
            }
            SymbolChange {
                symbol,
                change: change.kind,
                from: change.from.map(node),
                old_signature: signatures.map(|shapes| shapes.old.to_string()),
                extends_api: change.extends_api,
            }
        });
        let breaking = evidence.breaks.iter().map(|found| Break {
            symbol: {
                let mut symbol = node(found.symbol);
                if let Some(name) = &found.exported_as {
                    symbol.name = name.to_string();
                }
                symbol
            },
            rule: found.rule.to_string(),
            reason: found.reason.clone(),
            accepted: found.accepted,
            old: found.old.clone(),
            new: found.new.clone(),
            import_path: found.import_path.to_string(),
            users: found
                .users
                .iter()
                .map(|&(user, updated)| BreakUser {
                    symbol: node(user),
                    updated,
                })
                .collect(),
        });

        let selected = symbols.iter().zip(&evidence.tests.selected);
        let tests = selected
            .filter_map(|(test, &selected)| selected.then_some(test))
            .collect_vec();
        let named_tests = tests
            .iter()
            .map(|test| (test.path.as_str(), test.name.as_str()));
        let commands = TestRun::commands(&evidence.tests.runs, named_tests);
        let unanalysed = evidence.files.unanalysed.iter().map(|file| Unanalysed {
            file: file.path.to_string(),
            language: file.language.to_string(),
        });

        Analysis {
            commit_sha,
            parent_sha,
            summary: self.summary.clone(),
            changes: changes.collect(),
            breaking: breaking.collect(),
            broken_uses: evidence.broken_uses.clone(),
            notices: evidence.notices.clone(),
            semver: self.semver,
            modules: evidence
                .modules
                .iter()
                .filter_map(Touched::to_wire)
                .collect(),
            unjudged: evidence.unjudged.clone(),
            unanalysed: unanalysed.collect(),
            impacted: impacted(evidence, &symbols),
            impacted_total: evidence.impact.total,
            tests: tests.iter().map(|test| test.to_node()).collect(),
            test_packages: TestRun::directories(&evidence.tests.runs),
            test_commands: commands.plain,
            tagged_test_commands: commands.tagged,
            widened: evidence.tests.widened.by_cause(),
            untested: evidence.tests.untested.iter().copied().map(node).collect(),
            stale_docs: evidence
                .stale_docs
                .iter()
                .map(StaleMention::to_wire)
                .collect(),
            owners: evidence.owners.clone(),
            risk: self.risk.clone(),
            complete: self.complete,
            incomplete_reasons: gaps(evidence),
        }
    }
}

fn impacted(evidence: &Evidence, symbols: &[Symbol]) -> Vec<Impacted> {
    let impact = &evidence.impact;
    let listed = symbols
        .iter()
        .zip(&impact.distances)
        .filter(|&(_, &distance)| distance > 0);

    izip!(listed, &impact.kinds, &impact.vias)
        .sorted_by_key(|&((symbol, distance), ..)| (distance, &symbol.id))
        .map(|((symbol, &distance), &kind, via)| Impacted {
            symbol: symbol.to_node(),
            distance,
            via: Step {
                kind,
                to: symbols[via.index()].id.to_string(),
            },
        })
        .collect()
}

/// Why the analysis is not the whole truth.
fn gaps(evidence: &Evidence) -> Vec<String> {
    let (files, impact) = (&evidence.files, &evidence.impact);
    let mut gaps = Vec::new();

    if evidence.shallow_boundary {
        gaps.push("The parent commit is missing from this shallow clone; `git fetch --unshallow` brings it.".to_owned());
    }
    if let Some(mistake) = &evidence.policy_mistake {
        gaps.push(format!("The default policy applies, because of {mistake}."));
    }
    if !files.unreadable.is_empty() {
        let files = listed(&files.unreadable, "file");
        gaps.push(format!(
            "Could not parse {files}, so what the unread code may hold is not reported as removed."
        ));
    }
    if !files.recovered.is_empty() {
        let files = listed(&files.recovered, "file");
        gaps.push(format!("Could not parse {files} before this change, so what the unread code may have held is not reported as added."));
    }
    if let Some(files) = files.unanalysed_by_language() {
        gaps.push(format!(
            "What depends on the changes to {files} is not known."
        ));
    }
    if impact.kinds.len() < impact.total as usize {
        let (nearest, all) = (
            impact.kinds.len(),
            counted(impact.total as usize, "dependent"),
        );
        gaps.push(format!(
            "Only the nearest {nearest} of {all} are stored; a diff from the parent lists them all."
        ));
    }
    gaps
}
