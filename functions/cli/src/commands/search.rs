//! `search`: ranked symbols and doc sections.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use codewake_contracts::graph::NodeKind;
use codewake_query::answer::Hit;
use codewake_query::{SearchQuery, search_all};
use serde::Serialize;

use crate::printout::Printout;
use crate::render::qualified;
use crate::session::Session;
use crate::text::{Text, bold, dim, plain, yellow};

#[derive(clap::Args)]
pub struct Args {
    /// Plain words or an identifier; nothing in it is query syntax
    #[arg(required = true)]
    query: Vec<String>,

    /// Print at most N results
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    limit: usize,

    /// Only these kinds; repeat it, or separate them with commas
    #[arg(long, value_delimiter = ',', value_parser = kinds())]
    kind: Vec<NodeKind>,

    /// Only this file, or what lies under this directory
    #[arg(long)]
    path: Option<String>,

    /// Only what is written in this language, such as python
    #[arg(long)]
    language: Option<String>,

    /// Search every indexed repository
    #[arg(long, conflicts_with_all = ["repo", "at"])]
    all_repos: bool,
}

#[derive(Serialize)]
struct RepoHit<'a> {
    repo_id: &'a str,
    #[serde(flatten)]
    hit: Hit,
}

fn kinds() -> impl TypedValueParser<Value = NodeKind> {
    let searched = || {
        NodeKind::ALL
            .into_iter()
            .filter(|kind| kind.is_declaration() || kind.is_prose())
    };
    PossibleValuesParser::new(searched().map(NodeKind::as_str)).try_map(move |name| {
        searched()
            .find(|kind| kind.as_str() == name)
            .ok_or("unknown kind")
    })
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let query = SearchQuery {
        text: args.query.join(" "),
        kinds: args.kind,
        path: args.path.clone(),
        language: args.language,
        limit: args.limit,
    };

    if args.all_repos {
        let repositories = session.repositories()?.into_iter();
        let labelled: Vec<_> = repositories
            .map(|repository| (repository.id().to_string(), repository))
            .collect();
        let hits = search_all(&labelled, &query)?.map(|(repo_id, hit)| RepoHit { repo_id, hit });

        return session.print(&hits.items, |out| {
            hits.items
                .iter()
                .for_each(|found| entry(out, &found.hit, found.repo_id));
            footer(out, hits.items.len(), hits.total);
        });
    }

    let snapshot = session.snapshot()?;
    let path = args.path.map(|path| session.rooted(&path));
    let hits = snapshot.search(&SearchQuery { path, ..query })?;
    session.print(&hits.items, |out| {
        hits.items.iter().for_each(|hit| entry(out, hit, ""));
        footer(out, hits.items.len(), hits.total);
    })
}

fn entry(out: &mut Printout, hit: &Hit, repo_id: &str) {
    let name = if hit.heading_path.is_empty() {
        qualified(&hit.symbol)
    } else {
        bold(hit.heading_path.join(" › "))
    };
    out.line(
        name + "  "
            + out.place(&hit.symbol)
            + dim(format!("  {}  {repo_id}", hit.symbol.kind).trim_end()),
    );

    if !hit.snippet.is_empty() {
        out.line(plain("    ") + highlighted(hit));
    }
}

fn highlighted(hit: &Hit) -> Text {
    let part = |range| {
        hit.snippet
            .get(range)
            .unwrap_or("")
            .replace(['\n', '\t'], " ")
    };

    let mut text = Text::default();
    let mut shown = 0;
    for &[start, end] in &hit.highlights {
        text += plain(part(shown..start)) + yellow(part(start..end));
        shown = end;
    }
    text + part(shown..hit.snippet.len())
}

fn footer(out: &mut Printout, shown: usize, total: usize) {
    if total == 0 {
        out.line("Nothing matches.");
    } else if shown < total {
        out.line(dim(format!(
            "… the best {shown} of {total} matches (--limit shows more)"
        )));
    }
}
