//! `overview` and `packages`: the shape of a repository.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use codewake_query::answer::Package;
use itertools::Itertools;

use crate::limit::Limit;
use crate::render::{node_row, short_sha};
use crate::session::Session;
use crate::text::{Text, bold, count, cyan, dim, plain, yellow};

const SCREENFUL: usize = 15;

pub fn overview(limit: Limit, session: &Session) -> Result<()> {
    let mut overview = session.snapshot()?.overview()?;
    let limit = limit.resolve(session.json, SCREENFUL);
    if session.json {
        overview.packages.truncate(limit);
        overview.documents.truncate(limit);
    }

    session.print(&overview, |out| {
        out.heading(bold(&overview.repo_id) + " at " + yellow(short_sha(&overview.commit_sha)));
        out.table(
            [("Nodes", &overview.nodes), ("Edges", &overview.edges)].map(|(title, tally)| {
                let largest_first = tally.iter().sorted_by_key(|&(_, number)| Reverse(number));
                let counts = largest_first
                    .map(|(kind, number)| format!("{kind} {number}"))
                    .join(", ");
                vec![dim(title), plain(counts)]
            }),
        );

        out.section("Packages", &overview.packages, limit, |_, package| {
            package_row(package)
        });
        out.section("Most used", &overview.most_used, limit, node_row);
        out.section("Documents", &overview.documents, limit, |out, file| {
            vec![cyan(out.path(file))]
        });
    })
}

pub fn packages(session: &Session) -> Result<()> {
    let map = session.snapshot()?.packages()?;

    let by_id: HashMap<_, _> = map
        .packages
        .iter()
        .map(|package| (&package.id, package.directory.as_str()))
        .collect();
    let imports = map.imports.iter().into_group_map_by(|import| &import.from);

    session.print(&map, |out| {
        out.rows(&map.packages, |_, package| {
            let imported = imports.get(&package.id).into_iter().flatten();
            let directories = imported
                .filter_map(|import| by_id.get(&import.to))
                .sorted()
                .join(", ");
            let arrow = if directories.is_empty() { "" } else { "→ " };
            vec![cyan(&package.directory), dim(arrow) + directories]
        });
    })
}

fn package_row(package: &Package) -> Vec<Text> {
    vec![
        cyan(&package.directory),
        plain(count(package.files, "file")),
        plain(count(package.symbols, "declaration")),
        plain(count(package.importers, "importer")),
    ]
}
