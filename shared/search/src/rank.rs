//! Orders the passages that match: by their words, by exact names, by their standing and by their use.

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Ix, Relation, Traits, View};
use codewake_languages::classify;
use codewake_ports::Result;
use rustc_hash::FxHashSet;

use crate::Index;
use crate::corpus::{Corpus, Current, Tally};
use crate::inversion::Part;
use crate::query::{Query, Terms};
use crate::segment::Row;

/// The most by which use raises a score.
const MAX_POPULARITY: f32 = 1.25;

/// The step between tiers of exactness, which is more than words and popularity can earn.
const TIER: f32 = 3.0;

/// Among exact names, the one in the letter case that was typed gains this much.
const SAME_CASE: f32 = 0.25;

/// What a declaration's words count when its twin for another build ranks above it.
const REPEATED: f32 = 0.5;

pub struct Candidate<'a> {
    row: &'a Row,
    /// What the words earn, before popularity.
    relevance: f32,
    exactness: f32,
}

impl Candidate<'_> {
    fn score(&self, popularity: f32, same_case: bool) -> f32 {
        let case = if same_case && self.exactness > 0.0 {
            SAME_CASE
        } else {
            0.0
        };
        self.exactness + case + self.relevance * popularity
    }

    fn least_score(&self) -> f32 {
        self.score(1.0, false)
    }
}

/// Every passage that matches and passes the filters, best first.
pub fn candidates<'a>(
    index: &'a Index,
    query: &Query<'_>,
    terms: &Terms,
) -> Result<Vec<Candidate<'a>>> {
    let corpus = Corpus::of(index, query);
    let mut tallies = vec![Tally::default(); corpus.rows.len()];

    let mut possible = 0.0;
    for (position, stem) in terms.stems.iter().enumerate() {
        possible += corpus.weigh(stem, &terms.short_forms(position), &mut tallies)?;
    }
    corpus.each_with(Part::Exact, &terms.exact, |number, _| {
        tallies[number].is_exact = true
    })?;
    if !terms.is_name {
        corpus.each_with(Part::Exact, &terms.exact.replace('.', ""), |number, _| {
            tallies[number].is_exact = true
        })?;
    }

    let passes_path = query.path_filter();
    let is_wanted = |Current { row, path }: Current<'_>| {
        passes_path(path)
            && (query.kinds.is_empty() || query.kinds.contains(&row.kind))
            && (query.language).is_none_or(|wanted| classify(path).1 == wanted)
    };
    let candidate = |(current, tally): (&Option<Current<'a>>, Tally)| {
        let matches = tally.score > 0.0 || tally.is_exact;
        let Current { row, path } = current.filter(|&it| matches && is_wanted(it))?;
        Some(Candidate {
            row,
            relevance: relevance(row, tally, possible, terms) * standing(row, path),
            exactness: exactness(row, tally, terms),
        })
    };
    let tallied = corpus.rows.iter().zip(tallies);
    let mut candidates: Vec<Candidate<'_>> = tallied.filter_map(candidate).collect();

    let best_first = |left: &Candidate<'_>, right: &Candidate<'_>| {
        right
            .least_score()
            .total_cmp(&left.least_score())
            .then_with(|| left.row.id.cmp(&right.row.id))
    };
    candidates.sort_unstable_by(best_first);
    mark_down_repeats(&mut candidates);
    candidates.sort_by(best_first);
    Ok(candidates)
}

/// Keeps one declaration, written once for each platform or argument list, from filling the top places.
fn mark_down_repeats(best_first: &mut [Candidate<'_>]) {
    let mut seen = FxHashSet::default();
    for candidate in best_first {
        if let Some(twins) = candidate.row.twins
            && !seen.insert(twins)
        {
            candidate.relevance *= REPEATED;
        }
    }
}

/// The answer's nodes and scores. The graph is asked only about the candidates that it could lift into it.
pub fn best(graph: &impl View, query: &Query<'_>, candidates: &[Candidate<'_>]) -> Vec<(f32, Ix)> {
    let floor = candidates
        .get(query.limit.saturating_sub(1))
        .map_or(0.0, Candidate::least_score);
    let in_reach = candidates
        .iter()
        .filter(|candidate| candidate.score(MAX_POPULARITY, true) >= floor);

    let typed = query.text.trim().rsplit('.').next();
    let finish = |candidate: &Candidate<'_>| {
        let node = graph.find(&candidate.row.id)?;
        Some((
            candidate.score(
                popularity(graph, node, query),
                graph.name(node).rsplit('.').next() == typed,
            ),
            node,
        ))
    };

    let mut best: Vec<(f32, Ix)> = in_reach.filter_map(finish).collect();
    best.sort_by(|(left, _), (right, _)| right.total_cmp(left));
    best.truncate(query.limit);
    best
}

/// How well the words match, from 0 to 2.
fn relevance(row: &Row, tally: Tally, possible: f32, terms: &Terms) -> f32 {
    let coverage = tally.covered / possible;
    let name_coverage = (tally.named / row.lengths[Part::Name as usize].max(1) as f32).min(1.0);
    let phrase = if tally.is_exact && !terms.is_name {
        1.3
    } else {
        1.0
    };

    tally.score / possible * (0.5 + 0.5 * coverage) * (1.0 + 0.4 * name_coverage) * phrase
}

fn exactness(row: &Row, tally: Tally, terms: &Terms) -> f32 {
    match (tally.is_exact && terms.is_name, row.kind.is_prose()) {
        (false, _) => 0.0,
        (true, true) => TIER,
        (true, false) => 2.0 * TIER,
    }
}

/// How likely a passage is to be wanted, whatever the query. At most 1.
fn standing(row: &Row, path: &str) -> f32 {
    let by_kind = match row.kind {
        NodeKind::Function
        | NodeKind::Method
        | NodeKind::Struct
        | NodeKind::Class
        | NodeKind::Enum
        | NodeKind::Interface
        | NodeKind::Type => 1.0,
        NodeKind::Section | NodeKind::Document if is_release_history(path) => 0.45,
        NodeKind::Section => 0.8,
        NodeKind::Const | NodeKind::Var | NodeKind::Package | NodeKind::Module => 0.8,
        NodeKind::Field | NodeKind::Document => 0.7,
        NodeKind::File | NodeKind::External => 0.5,
    };

    let is_private = row.kind.is_declaration() && !row.traits.contains(Traits::EXPORTED);
    let discounts = [
        (is_private, 0.85),
        (row.traits.contains(Traits::TEST), 0.5),
        (row.traits.contains(Traits::GENERATED), 0.6),
    ];
    discounts
        .into_iter()
        .filter(|&(applies, _)| applies)
        .fold(by_kind, |standing, (_, discount)| standing * discount)
}

fn is_release_history(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    [
        "changelog",
        "changes",
        "history",
        "release-notes",
        "release_notes",
    ]
    .iter()
    .any(|known| name.starts_with(known))
}

/// From 1 to [`MAX_POPULARITY`], by how many declarations and sections use a node.
fn popularity(graph: &impl View, node: Ix, query: &Query<'_>) -> f32 {
    /// The number of users that earns half the bonus.
    const HALFWAY: f32 = 8.0;

    let is_use = |&(relation, user): &(Relation, Ix)| match relation {
        Relation::Mentions | Relation::Links => !(query.hidden)(graph.path(user)),
        other => other != Relation::Within,
    };
    let users = graph.incoming(node).filter(is_use).count() as f32;
    1.0 + (MAX_POPULARITY - 1.0) * users / (users + HALFWAY)
}
