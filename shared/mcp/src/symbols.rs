//! The tools about one symbol: `explain_symbol` and `impact`.

use std::collections::HashMap;

use codewake_contracts::graph::{Node, NodeKind};
use codewake_query::Snapshot;
use codewake_query::answer::{Dependent, Neighbour, SymbolDetail};

use crate::arguments::{ImpactArguments, SymbolArguments};
use crate::reply::{Reply, name, place};
use crate::workspace::{Refusal, Result, Workspace};

const MAX_DOC_BYTES: usize = 2000;
const MAX_SOURCE_BYTES: usize = 6000;

pub fn explain(workspace: &dyn Workspace, arguments: SymbolArguments) -> Result<Reply> {
    let (snapshot, reply) =
        workspace.snapshot(arguments.repo.as_deref(), arguments.at.as_deref())?;
    let mut reply = reply.with_limit(arguments.limit, 10);

    let symbol = arguments.symbol.as_str();
    let detail = (snapshot.symbol(symbol)).map_err(|error| Refusal::from(error).after(&reply))?;
    describe(&mut reply, &detail);

    let kind = detail.node.kind;
    if kind.is_declaration() || kind == NodeKind::External {
        callers(&mut reply, &snapshot, symbol, kind)?;
        other_neighbours(&mut reply, &snapshot, symbol)?;
        nearest_tests(&mut reply, &snapshot, symbol)?;
    }

    reply.list("Docs that mention it", &detail.mentions, |mention| {
        format!("{} {}:{}", mention.section.name, mention.file, mention.line)
    });
    Ok(reply)
}

fn callers(reply: &mut Reply, snapshot: &Snapshot, symbol: &str, kind: NodeKind) -> Result<()> {
    let callers = snapshot.callers(symbol, "\"Other uses\"")?;
    if kind.is_callable() && callers.items.is_empty() && callers.notes.is_empty() {
        reply.line("Nothing in this repository calls it.");
    }

    reply.list("Callers", &callers.items, with_sites);
    if callers.total > reply.limit() {
        reply.line("Call `usages` for all of them.");
    }
    if kind.is_callable() {
        reply.notes(&callers.notes);
    }
    Ok(())
}

fn other_neighbours(reply: &mut Reply, snapshot: &Snapshot, symbol: &str) -> Result<()> {
    let callees = snapshot.callees(symbol)?.items;
    reply.list("Callees", &callees, |callee| place(&callee.symbol));

    let users = snapshot.references(symbol)?.items;
    reply.list("Other uses", &users, with_sites);

    let related = snapshot.impls(symbol)?.items;
    for (title, implementer) in [("Implemented by", true), ("Implements", false)] {
        let side = related.iter().filter(|it| it.implementer == implementer);
        reply.list(title, side, |other| place(&other.symbol));
    }
    Ok(())
}

fn nearest_tests(reply: &mut Reply, snapshot: &Snapshot, symbol: &str) -> Result<()> {
    let dependents = snapshot.impact(symbol, None)?.items;
    let distances: HashMap<_, _> = dependents
        .iter()
        .map(|it| (&it.symbol.id, it.distance))
        .collect();

    let mut tests = snapshot.tests(symbol)?.tests;
    tests.sort_by_key(|test| distances.get(&test.id).copied().unwrap_or(u32::MAX));
    reply.list("Tests that reach it, nearest first", &tests, place);
    Ok(())
}

fn describe(reply: &mut Reply, detail: &SymbolDetail) {
    let node = &detail.node;
    reply.line(format_args!("{} {}", node.kind, place(node)));

    if let Some(doc) = &detail.doc {
        quote(reply, "Doc comment", doc, MAX_DOC_BYTES);
    }
    match (&detail.source, &node.signature) {
        (Some(source), _) => quote(reply, "Source", source, MAX_SOURCE_BYTES),
        (None, Some(signature)) => reply.line(signature),
        (None, None) => {}
    }

    // A type's source already shows its fields.
    let members = detail
        .members
        .iter()
        .filter(|member| member.kind != NodeKind::Field);
    reply.list("Members", members, |member: &Node| {
        format!("{} {}", member.kind, place(member))
    });
}

fn quote(reply: &mut Reply, title: &str, text: &str, max_bytes: usize) {
    reply.heading(title);
    let left_out = text
        .lines()
        .count()
        .saturating_sub(reply.quote(text, max_bytes));
    if left_out > 0 {
        reply.line(format_args!("… {left_out} more lines are in the file."));
    }
}

pub fn with_sites(neighbour: &Neighbour) -> String {
    let route = match (neighbour.by_name, neighbour.via_interface) {
        (true, _) => " (by name)",
        (false, true) => " (through an interface)",
        (false, false) => "",
    };
    if neighbour.sites.is_empty() {
        return place(&neighbour.symbol) + route;
    }

    let sites: Vec<String> = (neighbour.sites.iter())
        .map(|site| format!("{}:{}", site.file, site.line))
        .collect();
    format!("{} {}{route}", name(&neighbour.symbol), sites.join(", "))
}

pub fn impact(workspace: &dyn Workspace, arguments: ImpactArguments) -> Result<Reply> {
    let (snapshot, reply) =
        workspace.snapshot(arguments.repo.as_deref(), arguments.at.as_deref())?;
    let mut reply = reply.with_limit(arguments.limit, 25);

    let symbol = arguments.symbol.as_str();
    let node = (snapshot.find(symbol)).map_err(|error| Refusal::from(error).after(&reply))?;
    let (dependents, tests) = (
        snapshot.impact(symbol, arguments.depth)?,
        snapshot.tests(symbol)?,
    );
    let (in_tests, in_code): (Vec<_>, Vec<_>) = dependents
        .items
        .iter()
        .partition(|dependent| dependent.symbol.test);

    reply.line(format_args!(
        "{}: {} dependents in code and {} in test files; {} tests reach it.",
        place(&node),
        in_code.len(),
        in_tests.len(),
        tests.total
    ));
    reply.notes(&dependents.notes);
    reply.list("Dependents in code, by distance", in_code, with_first_hop);
    reply.commands(&tests.test_commands, &tests.test_packages);
    Ok(reply)
}

fn with_first_hop(dependent: &Dependent) -> String {
    let hop = dependent
        .path
        .first()
        .map(|hop| format!(" {} {}", hop.kind, hop.name));
    format!(
        "{} {}{}",
        dependent.distance,
        place(&dependent.symbol),
        hop.unwrap_or_default()
    )
}
