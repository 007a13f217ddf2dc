//! One sentence on what a change did.

use codewake_contracts::analysis::ChangeKind;
use codewake_contracts::graph::NodeKind;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::evidence::{Evidence, StoredChange};
use super::wording::{counted, joined, listed};
use crate::graph::Traits;
use crate::graph::table::{Row, SymbolTable};

/// Each verb with the changes that it tells of, weightiest first.
const VERBS: [(&str, &[ChangeKind]); 5] = [
    ("removes", &[ChangeKind::Removed]),
    ("renames", &[ChangeKind::Renamed]),
    ("moves", &[ChangeKind::Moved]),
    ("adds", &[ChangeKind::Added]),
    ("changes", &[ChangeKind::Signature, ChangeKind::Body]),
];

pub(super) fn summarise(evidence: &Evidence) -> String {
    if evidence.shallow_boundary {
        return "Starts the history of a shallow clone, so what it changed is unknown.".to_owned();
    }

    let mut clauses = code_clauses(evidence);
    if clauses.is_empty() {
        clauses = other_clauses(evidence);
    }
    if let Some(files) = evidence.files.unanalysed_by_language() {
        clauses.push(format!("touches {files}"));
    }
    if !evidence.files.unreadable.is_empty() {
        clauses.push(format!(
            "leaves {} unparsable",
            listed(&evidence.files.unreadable, "file")
        ));
    }
    if !evidence.breaks.is_empty() {
        clauses.push(format!(
            "makes {}",
            counted(evidence.breaks.len(), "breaking change")
        ));
    }
    if !evidence.broken_uses.is_empty() {
        let uses = counted(evidence.broken_uses.len(), "broken use");
        clauses.push(format!("leaves {uses}"));
    }
    if clauses.is_empty() {
        return "Changes nothing.".to_owned();
    }

    let mut sentence = clauses.join("; ") + ".";
    sentence[..1].make_ascii_uppercase();
    sentence
}

fn code_clauses(evidence: &Evidence) -> Vec<String> {
    let symbols = &evidence.symbols;
    let code = evidence
        .findings()
        .filter(|change| change.kind != ChangeKind::Comment);
    let (in_tests, changes): (Vec<&StoredChange>, Vec<&StoredChange>) =
        code.partition(|change| symbols.traits(change.symbol).contains(Traits::TEST));

    // Tests are named only when nothing else changed.
    let (told, untold) = if changes.is_empty() {
        (in_tests, 0)
    } else {
        (changes, in_tests.len())
    };
    let broken: FxHashSet<&str> = (evidence.breaks.iter())
        .map(|found| symbols.name(found.symbol))
        .collect();
    let obscurity = |change: &StoredChange| {
        let was = symbols.name(change.from.unwrap_or(change.symbol));
        let traits = symbols.traits(change.symbol);
        (
            !change.extends_api && !broken.contains(was),
            !traits.contains(Traits::EXPORTED),
            traits.contains(Traits::GENERATED),
        )
    };

    // What touches the public API comes first, among the clauses and within each.
    let mut clauses = Vec::new();
    for (verb, kinds) in VERBS {
        let changes = told
            .iter()
            .copied()
            .filter(|change| kinds.contains(&change.kind))
            .sorted_by_key(|change| obscurity(change))
            .collect_vec();
        if let Some(first) = changes.first() {
            clauses.push((
                obscurity(first),
                format!("{verb} {}", subjects(symbols, &changes)),
            ));
        }
    }
    clauses.sort_by_key(|&((is_private, ..), _)| is_private);
    let mut clauses = clauses.into_iter().map(|(_, clause)| clause).collect_vec();

    let is_edit = |kind| matches!(kind, ChangeKind::Signature | ChangeKind::Body);
    let changes = evidence.changes.iter();
    let adapted = changes
        .filter(|change| change.folded && is_edit(change.kind))
        .count();
    if adapted > 0 {
        clauses.push(format!(
            "edits {} for the new name",
            counted(adapted, "user")
        ));
    }
    if untold > 0 {
        clauses.push(format!("touches {} in tests", counted(untold, "symbol")));
    }
    clauses
}

/// What a change did when it left the code of every declaration alone.
fn other_clauses(evidence: &Evidence) -> Vec<String> {
    let files = &evidence.files;
    let commented = evidence.findings().collect_vec();
    let count = |count: u32, noun| (count > 0).then(|| counted(count as usize, noun));

    let source = if !commented.is_empty() {
        Some(format!(
            "changes the comments of {}",
            subjects(&evidence.symbols, &commented)
        ))
    } else if !files.recovered.is_empty() {
        Some(format!(
            "mends the syntax of {}",
            listed(&files.recovered, "file")
        ))
    } else {
        let comments = count(files.commented, "source file")
            .map(|files| format!("changes comments in {files}"));
        comments.or(count(files.source, "source file").map(|files| format!("reformats {files}")))
    };
    let rearranged = count(files.rearranged, "source file")
        .map(|files| format!("changes the imports, constraints or place of {files}"));

    let dependencies = (files.dependencies > 0).then(|| "dependencies".to_owned());
    let rest = [
        dependencies,
        count(files.schemas, "schema file"),
        count(files.documents.len() as u32, "document"),
        count(files.other, "other file"),
    ];
    let rest = rest.into_iter().flatten().collect_vec();
    let rest = (!rest.is_empty()).then(|| format!("updates {}", joined(&rest)));

    [source, rearranged, rest].into_iter().flatten().collect()
}

fn subjects(symbols: &SymbolTable, changes: &[&StoredChange]) -> String {
    let name = |change: &&StoredChange| {
        let name = spoken(symbols, change.symbol);
        let package = if symbols.kind(change.symbol) == NodeKind::Package {
            "package "
        } else {
            ""
        };
        match change.from.filter(|_| change.kind == ChangeKind::Renamed) {
            Some(from) => format!("{package}{} to {name}", spoken(symbols, from)),
            None => format!("{package}{name}"),
        }
    };

    listed(&changes.iter().map(name).collect_vec(), "symbol")
}

/// A test's title is prose, which would run into the sentence around it.
fn spoken(symbols: &SymbolTable, symbol: Row) -> String {
    let name = symbols.name(symbol);
    if symbols.traits(symbol).contains(Traits::TEST) && name.contains(' ') {
        return format!("\"{name}\"");
    }
    name.to_owned()
}
