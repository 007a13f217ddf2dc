//! `docs`: the ingested documents, one of them, or what has gone stale in them.

use anyhow::Result;

use crate::limit::Limit;
use crate::render::short_sha;
use crate::session::Session;
use crate::text::{count, cyan, dim, plain, yellow};

const SCREENFUL: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// Print this document: a path, PATH#SECTION or a doc_id
    #[arg(conflicts_with = "stale")]
    document: Option<String>,

    /// List the mentions and links that are wrong, each with the commit that made it so, if one did
    #[arg(long)]
    stale: bool,

    #[command(flatten)]
    limit: Limit,
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let limit = args.limit.resolve(session.json, SCREENFUL);

    match args.document {
        Some(document) => read(&document, session),
        None if args.stale => stale(limit, session),
        None => list(limit, session),
    }
}

fn list(limit: usize, session: &Session) -> Result<()> {
    let documents = session.snapshot()?.docs()?.cut(limit);

    let is_empty = documents.total == 0;
    session.print_list(documents, |out, documents| {
        if is_empty {
            out.line("No documents: there is no Markdown, or the filter leaves all of it out.");
        }
        out.rows(documents, |out, document| {
            let sections = count(document.section_count, "section");
            vec![
                cyan(out.path(&document.file)),
                plain(&document.title),
                dim(sections),
            ]
        });
    })
}

fn read(document: &str, session: &Session) -> Result<()> {
    let document = session.snapshot()?.document(&session.rooted(document))?;
    session.print(&document, |out| out.paragraph(&document.content))
}

fn stale(limit: usize, session: &Session) -> Result<()> {
    let findings = session.snapshot()?.stale_docs()?.cut(limit);

    let is_empty = findings.total == 0;
    session.print_list(findings, |out, findings| {
        if is_empty {
            out.line("No mention or link is stale.");
        }
        out.rows(findings, |out, stale| {
            let place = out.location(&stale.finding.file, stale.finding.line);
            vec![
                place,
                yellow(stale.commit_sha.as_deref().map_or("", short_sha)),
                plain(&stale.finding.reason),
            ]
        });
    })
}
