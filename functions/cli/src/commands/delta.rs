//! `delta`: what one commit did to the graph.

use anyhow::Result;
use codewake_contracts::delta::Delta;
use codewake_contracts::graph::Edge;

use crate::limit::Limit;
use crate::printout::Printout;
use crate::render::{node_row, qualified, short_sha};
use crate::session::Session;
use crate::text::{dim, plain, yellow};

const SCREENFUL: usize = 15;

#[derive(clap::Args)]
pub struct Args {
    /// A full or short SHA, a branch, a tag or HEAD~3 [default: HEAD]
    rev: Option<String>,

    #[command(flatten)]
    limit: Limit,
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let repository = session.repository()?;
    let mut delta = repository.delta(&session.revision(&repository, args.rev)?)?;
    let limit = args.limit.resolve(session.json, SCREENFUL);

    if session.json && limit < usize::MAX {
        session.note(&format!("before --limit: {}", totals(&delta)));
        cut(&mut delta, limit);
    }
    session.print(&delta, |out| text(out, &delta, limit))
}

fn text(out: &mut Printout, delta: &Delta, limit: usize) {
    let against = match &delta.parent_sha {
        Some(parent) => plain(" against ") + yellow(short_sha(parent)),
        None if delta.shallow_boundary => plain(" lacks its parent in this shallow clone"),
        None => plain(" is a root commit"),
    };
    out.line(yellow(short_sha(&delta.commit_sha)) + against + ": " + totals(delta));

    out.section("Nodes added", &delta.nodes.added, limit, node_row);
    out.section("Nodes removed", &delta.nodes.removed, limit, node_row);
    out.section("Nodes modified", &delta.nodes.modified, limit, node_row);
    out.section("Renamed or moved", &delta.lineage, limit, |out, pair| {
        vec![
            qualified(&pair.from),
            dim("→"),
            qualified(&pair.to),
            out.place(&pair.to),
        ]
    });

    let edge_row =
        |_: &Printout, edge: &Edge| vec![plain(&edge.from), dim(edge.kind), plain(&edge.to)];
    out.section("Edges added", &delta.edges.added, limit, edge_row);
    out.section("Edges removed", &delta.edges.removed, limit, edge_row);
    out.section(
        "Not read in full",
        &delta.unknown_files,
        limit,
        |out, file| vec![plain(out.path(file))],
    );
}

fn totals(Delta { nodes, edges, .. }: &Delta) -> String {
    format!(
        "nodes +{} -{} ~{}, edges +{} -{}",
        nodes.added.len(),
        nodes.removed.len(),
        nodes.modified.len(),
        edges.added.len(),
        edges.removed.len()
    )
}

fn cut(delta: &mut Delta, limit: usize) {
    delta.nodes.added.truncate(limit);
    delta.nodes.removed.truncate(limit);
    delta.nodes.modified.truncate(limit);
    delta.edges.added.truncate(limit);
    delta.edges.removed.truncate(limit);
    delta.lineage.truncate(limit);
}
