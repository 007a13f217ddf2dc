//! Collects the evidence of a change while its graph is at hand.

use codewake_contracts::analysis::{BreakRule, ChangeKind, Widening};
use codewake_contracts::graph::NodeKind;
use codewake_extract::{Facts, markdown};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::api::{ApiBreak, ApiChange};
use super::comparison::Comparison;
use super::doubt::Doubts;
use super::edits::{self, Edit};
use super::evidence::{Evidence, Files};
use super::impact::{self, Reach, is_use};
use super::packages::Packages;
use super::selection::{self, Selection};
use super::{go, stale, untested, walk, wording};
use crate::graph::{Ix, Relation, Traits, View};
use crate::{Engine, FileChange, Transition};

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
pub(super) struct Findings {
    pub edits: Vec<Edit>,
    /// Each with its users, and whether the change updated them.
    pub breaks: Vec<(ApiBreak, Vec<(Ix, bool)>)>,
    pub reach: Reach,
    pub selection: Selection,
    pub widened: Vec<Widening>,
    pub untested: Vec<Ix>,
}

impl Evidence {
    /// The evidence of `transition`, which must be the last that `engine` made.
    pub fn gather(engine: &Engine, transition: &Transition, scope: Scope) -> Self {
        let comparison = Comparison::new(engine.graph(), &transition.graph);
        let doubts = Doubts::new(&comparison, &transition.files);
        let mut edits = edits::classify(&comparison, &doubts);
        go::fold_requalified(&comparison, &transition.files, &mut edits);

        let mut api = crate::go::api::compare(engine, transition, &comparison);
        api.breaks.retain(|found| !doubts.may_explain(found));
        let ApiChange {
            breaks,
            grew,
            reshaped,
        } = api;

        let search = stale::Search {
            comparison: &comparison,
            edits: &edits,
            doubts: &doubts,
            engine,
        };
        let stale_docs = search.run(&transition.dangling, &reshaped);

        let limit = if scope == Scope::Stored {
            MAX_STORED_DEPENDENTS
        } else {
            usize::MAX
        };
        let changed = changed_code(&comparison, &edits);
        let by_fields = changed_only_in_fields(&comparison, &edits);
        let origins = changed
            .iter()
            .copied()
            .filter(|node| !by_fields.contains(node))
            .collect_vec();
        let packages = Packages::new(&comparison, comparison.packages());
        let (whole, widened) = go::widen(engine, &packages, &transition.files);

        let findings = Findings {
            breaks: with_users(&comparison, &edits, breaks),
            reach: impact::reach(&comparison, &origins, limit),
            selection: selection::select(&packages, &tested_for(&comparison, &changed), whole),
            widened,
            untested: untested::among(&packages, &testable(&comparison, &edits)),
            edits,
        };
        Self {
            api_grew: grew,
            stale_docs,
            files: survey(&transition.files),
            ..findings.pack(&comparison)
        }
    }
}

fn survey(changed: &[FileChange]) -> Files {
    let mut files = Files::default();
    let incomplete = |facts: &Option<Facts>| facts.as_ref().is_some_and(Facts::is_incomplete);

    for file in changed {
        let is_source = go::is_source(&file.path);
        let (before, after) = (
            is_source && incomplete(&file.before),
            is_source && incomplete(&file.after),
        );
        if after {
            files.unreadable.push(file.path.clone());
        } else if before {
            files.recovered.push(file.path.clone());
        }

        let count = match (&file.before, &file.after) {
            _ if before || after => continue,
            _ if go::is_dependency(&file.path) => &mut files.dependencies,
            _ if markdown::is_markdown(&file.path) => {
                files.documents.push(file.path.clone());
                continue;
            }
            _ if !is_source => &mut files.other,
            (Some(Facts::Go(old)), Some(Facts::Go(new))) if old.hashes == new.hashes => {
                &mut files.source
            }
            (Some(Facts::Go(old)), Some(Facts::Go(new)))
                if (old.hashes.header, old.hashes.body) == (new.hashes.header, new.hashes.body) =>
            {
                &mut files.commented
            }
            _ => &mut files.rearranged,
        };
        *count += 1;
    }

    files.documents.sort_unstable();
    files.unreadable.sort_unstable();
    files.recovered.sort_unstable();
    files
}

/// The declarations whose change others can notice. One that only went to another file of its
/// package is not among them.
fn changed_code(comparison: &Comparison, edits: &[Edit]) -> Vec<Ix> {
    let is_noticeable =
        |edit: &&Edit| edit.rewritten || edit.from.is_some_and(|from| from != edit.node);
    let nodes = edits
        .iter()
        .filter(is_noticeable)
        .flat_map(|edit| edit.from.into_iter().chain([edit.node]));
    nodes
        .filter(|&node| comparison.kind(node).is_declaration())
        .collect()
}

/// The structs whose change reaches only the users of the fields that changed. A tag or an embedded
/// type matters wherever the struct is passed.
fn changed_only_in_fields(comparison: &Comparison, edits: &[Edit]) -> FxHashSet<Ix> {
    let (mut structs, mut retagged) = (FxHashSet::default(), Vec::new());
    let fields = edits
        .iter()
        .filter(|edit| comparison.kind(edit.node) == NodeKind::Field);
    for edit in fields.filter(|edit| edit.rewritten || edit.kind == ChangeKind::Renamed) {
        let owners = walk::owners(comparison, edit.node);
        let old = comparison.before(edit.from.unwrap_or(edit.node));
        match old.zip(comparison.after(edit.node)) {
            Some((old, new)) if old.hashes.body != new.hashes.body => retagged.extend(owners),
            _ => structs.extend(owners),
        }
    }
    for node in retagged {
        structs.remove(&node);
    }

    structs.retain(|&node| {
        let embedded = walk::related(comparison.outgoing_before(node), Relation::Embeds);
        let embeds = walk::related(comparison.outgoing(node), Relation::Embeds);
        let versions = comparison.before(node).zip(comparison.after(node));
        versions.is_some_and(|(old, new)| old.signature == new.signature)
            && embedded.sorted().eq(embeds.sorted())
    });
    structs
}

/// Where the search for tests starts: at the changed code, and at unchanged code whose names now
/// stand for something else.
fn tested_for(comparison: &Comparison, changed: &[Ix]) -> Vec<Ix> {
    let edges = comparison
        .changes
        .connected
        .iter()
        .chain(&comparison.changes.severed);
    let rebound = edges
        .filter(|edge| is_use(edge.relation))
        .map(|edge| edge.from);
    changed.iter().copied().chain(rebound).unique().collect()
}

/// The new and rewritten declarations that a test could be written for.
fn testable(comparison: &Comparison, edits: &[Edit]) -> Vec<Ix> {
    let is_testable = |&node: &Ix| {
        comparison.after(node).is_some_and(|symbol| {
            !symbol.traits.intersects(Traits::TEST | Traits::ABSTRACT)
                && symbol.kind != NodeKind::Field
                && symbol.name != "_"
        })
    };
    edits
        .iter()
        .filter(|edit| edit.rewritten)
        .map(|edit| edit.node)
        .filter(is_testable)
        .collect()
}

fn with_users(
    comparison: &Comparison,
    edits: &[Edit],
    breaks: Vec<ApiBreak>,
) -> Vec<(ApiBreak, Vec<(Ix, bool)>)> {
    if breaks.is_empty() {
        return Vec::new();
    }
    let updated: FxHashSet<Ix> = (edits.iter())
        .filter(|edit| {
            edit.rewritten || edit.folded || edit.from.is_some_and(|from| from != edit.node)
        })
        .map(|edit| edit.from.unwrap_or(edit.node))
        .collect();
    let successors: FxHashMap<Ix, Ix> = edits
        .iter()
        .filter_map(|edit| Some((edit.from?, edit.node)))
        .collect();

    let annotate = |mut found: ApiBreak| {
        let is_removal = matches!(found.rule, BreakRule::Removed | BreakRule::PackageRemoved);
        if let Some(&successor) = successors
            .get(&found.node)
            .filter(|&&node| is_removal && node != found.node)
        {
            let (old, new) = (comparison.latest(found.node), comparison.latest(successor));
            found.reason = wording::succession(old, new);
            found.new = Some(new.signature.to_string()).filter(|shape| !shape.is_empty());
        }

        let still_has = |user, relation| {
            comparison
                .graph
                .outgoing(user)
                .any(|edge| edge == (relation, found.node))
        };
        let users = comparison
            .incoming_before(found.node)
            .filter_map(|(relation, user)| {
                let is_updated = match relation {
                    Relation::Implements if found.rule == BreakRule::InterfaceMethodAdded => {
                        still_has(user, relation) || comparison.after(user).is_none()
                    }
                    Relation::Imports => comparison.changes.previous.contains_key(&user),
                    _ if is_use(relation) && found.rule != BreakRule::InterfaceMethodAdded => {
                        updated.contains(&user)
                    }
                    _ => return None,
                };
                (user != found.node && comparison.kind(user) != NodeKind::External)
                    .then_some((user, is_updated))
            });
        let users = users.unique().collect();
        (found, users)
    };
    breaks.into_iter().map(annotate).collect()
}
