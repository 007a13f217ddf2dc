//! Collects the evidence of a change while its graph is at hand.

use codewake_contracts::analysis::{BrokenUse, ChangeKind, Semver};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::breaks::UsedBreak;
use super::comparison::Comparison;
use super::doubt::Doubts;
use super::edits::{self, Edit};
use super::evidence::Evidence;
use super::impact::{self, Reach};
use super::modules::Tally;
use super::rules::Rules;
use super::selection::{self, Besides, Selection};
use super::survey::Survey;
use super::units::Units;
use super::unseen::Unseen;
use super::widened::Widened;
use super::{breaks, origins, stale, untested, walk};
use crate::graph::{Ix, Symbol, Traits, View};
use crate::language::{Findings, Inquiry, Shapes};
use crate::{Engine, Transition};

/// How many dependents the evidence of one commit lists. Their number is always exact.
pub const MAX_STORED_DEPENDENTS: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// For each commit of a history: lists at most [`MAX_STORED_DEPENDENTS`].
    Stored,
    /// For one answer: caps nothing.
    Whole,
}

/// What was found, in the graph's own indices.
pub(super) struct Gathered {
    pub edits: Vec<Edit>,
    /// The edited declarations that are new to the public API.
    pub extending: FxHashSet<Ix>,
    pub breaks: Vec<UsedBreak>,
    pub exported_as: FxHashMap<Ix, SmolStr>,
    pub signatures: FxHashMap<Ix, Shapes>,
    pub reach: Reach,
    pub selection: Selection,
    pub widened: Widened,
    pub untested: Vec<Ix>,
}

impl Evidence {
    /// The evidence of `transition`, which must be the last that `engine` made.
    pub fn gather(engine: &Engine, transition: &Transition, scope: Scope) -> Self {
        let comparison = Comparison::new(engine.graph(), &transition.graph);
        let doubts = Doubts::new(&comparison, &transition.files);
        let mut edits = edits::classify(&comparison, &doubts);
        let rules = Rules::new(engine, transition);
        let is_reported = |node| !rules.ignores(comparison.path(node));
        edits.retain(|edit| is_reported(edit.node));

        let units = Units::new(&comparison, comparison.unit_nodes());
        let survey = Survey {
            languages: engine.languages(),
            comparison: &comparison,
            rules: &rules,
            changed: &transition.files,
        };
        let inquiry = Inquiry {
            engine,
            files: &transition.files,
            comparison: &comparison,
            edits: &edits,
            units: &units,
        };

        let (findings, modules) = findings_by_module(&inquiry, &survey, &doubts);
        fold_adapted(&mut edits, &findings);

        let search = stale::StaleSearch {
            comparison: &comparison,
            edits: &edits,
            doubts: &doubts,
            files: &transition.files,
            engine,
        };
        let mut stale_docs = search.run(&transition.dangling, &findings);
        stale_docs.retain(|stale| !rules.ignores(&stale.file));

        let limit = if scope == Scope::Stored {
            MAX_STORED_DEPENDENTS
        } else {
            usize::MAX
        };
        let changed = origins::changed_code(&comparison, &edits);
        let origins = origins::of_impact(&comparison, &edits, &changed);
        let files = survey.files();
        let besides = Besides {
            whole: findings.whole_units.iter().map(SmolStr::as_str).collect(),
            broken: uncompilable(&comparison, &findings.broken_uses, &files.unreadable),
            unseen: Unseen::new(&findings.unseen_uses),
        };
        let likely = Unseen::new(findings.unseen_uses.iter().filter(|it| it.is_likely));
        let tested_for = origins::of_tests(&comparison, &changed);
        let testable = untested::testable(engine, &comparison, &edits, &findings.notices);

        let gathered = Gathered {
            extending: extending(&comparison, &edits, &findings),
            breaks: breaks::with_users(&comparison, &edits, findings.breaks),
            exported_as: findings.exported_as.into_iter().collect(),
            signatures: findings.signatures.into_iter().collect(),
            reach: impact::reach(&comparison, &origins, limit),
            selection: selection::select(engine.languages(), &units, &tested_for, &besides),
            widened: Widened::of(&findings.widened),
            untested: untested::among(&units, &testable, &likely),
            edits,
        };
        let reached = gathered
            .reach
            .nearest
            .iter()
            .map(|reached| comparison.path(reached.symbol));
        let changed = survey.reported().map(|file| file.path.as_str());

        Self {
            owners: rules.owners(changed.chain(reached)),
            policy_mistake: rules.mistake(),
            broken_uses: in_order(findings.broken_uses),
            notices: in_order(findings.notices),
            unjudged: in_order(findings.unjudged),
            modules: modules.finish(),
            stale_docs,
            files,
            ..gathered.pack(&comparison, &rules)
        }
    }
}

/// What the languages' depths and rules say, less what is in doubt or against the policy.
fn findings_by_module(inquiry: &Inquiry, survey: &Survey, doubts: &Doubts) -> (Findings, Tally) {
    let (engine, comparison, rules) = (inquiry.engine, inquiry.comparison, survey.rules);

    let mut modules = Tally::new(engine, survey.reported());
    let mut findings = survey.findings(inquiry.edits);
    rules.sift(comparison, &mut findings);
    findings.unjudged.extend(rules.put_out_of_sight());
    modules.add(comparison, &findings, |path, _| engine.module_of(path));
    for session in engine.sessions.iter() {
        let mut own = session.findings(inquiry);
        own.breaks.retain(|found| !doubts.may_explain(found));
        rules.sift(comparison, &mut own);
        modules.add(comparison, &own, |path, semver| match semver {
            Semver::Major => session.module_broken_at(path),
            _ => session.module_of(path),
        });
        findings.absorb(own);
    }
    findings.notices.extend(rules.notice());
    findings
        .unjudged
        .retain(|found| !rules.accepts_unjudged(&found.file));
    (findings, modules)
}

fn in_order<T: Ord>(items: Vec<T>) -> Vec<T> {
    items.into_iter().sorted_unstable().dedup().collect()
}

/// Lets the rename of a package tell of the declarations that were edited only to follow it.
fn fold_adapted(edits: &mut [Edit], findings: &Findings) {
    let adapted: FxHashSet<&Ix> = findings.adapted.iter().collect();
    for edit in edits.iter_mut().filter(|edit| adapted.contains(&edit.node)) {
        (edit.folded, edit.rewritten) = (true, false);
    }
}

/// The new public declarations in the places where a language saw its API grow.
fn extending(comparison: &Comparison, edits: &[Edit], findings: &Findings) -> FxHashSet<Ix> {
    let grown: FxHashSet<&str> = findings.grown.iter().map(SmolStr::as_str).collect();
    // A member that narrows an inherited one is a new declaration of a name that importers had.
    let broken: FxHashSet<(&str, &str)> = (findings.exported_as.iter())
        .map(|(node, name)| (comparison.path(*node), name.as_str()))
        .collect();
    let is_public = |node| comparison.traits(node).is_public();
    let extends = |&node: &Ix| {
        (grown.contains(walk::namespace(comparison, node)) || grown.contains(comparison.path(node)))
            && !broken.contains(&(comparison.path(node), comparison.name(node)))
            && is_public(node)
            && walk::owners(comparison, node).all(is_public)
    };

    let is_new =
        |edit: &&Edit| !edit.folded && matches!(edit.kind, ChangeKind::Added | ChangeKind::Renamed);
    edits
        .iter()
        .filter(is_new)
        .map(|edit| edit.node)
        .filter(extends)
        .collect()
}

/// The files with a broken use or a syntax error that stop a whole package from being built.
fn uncompilable(comparison: &Comparison, broken: &[BrokenUse], unreadable: &[SmolStr]) -> Vec<Ix> {
    let files = broken.iter().map(|broken| broken.file.as_str());
    let files = files.chain(unreadable.iter().map(SmolStr::as_str)).unique();
    files
        .filter_map(|file| comparison.find(&Symbol::file_id(file)))
        .filter(|&file| !comparison.traits(file).contains(Traits::FILE_SCOPED))
        .collect()
}
