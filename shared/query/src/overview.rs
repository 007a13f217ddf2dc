//! The shape of a repository: its packages, how they depend on each other, and what is used most.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Ix, Relation, View};
use itertools::Itertools;

use crate::answer::{Overview, Package, PackageImport, PackageMap};
use crate::visible::Visible;
use crate::{Result, Snapshot};

const MOST_USED: usize = 10;

impl Snapshot {
    pub fn overview(&self) -> Result<Overview> {
        let graph = self.graph();
        let nodes = || graph.nodes().filter(|&node| !graph.is_placeholder(node));
        let edges = nodes().flat_map(|from| {
            let outgoing = graph.outgoing(from);
            outgoing.filter_map(move |(relation, to)| relation.published(from, to))
        });

        let mut packages = self.packages()?.packages;
        packages.sort_by_key(|package| Reverse((package.importers, package.symbols)));
        let documents = graph.of_kind(NodeKind::Document);

        Ok(Overview {
            repo_id: self.repository().id().to_string(),
            commit_sha: self.commit().to_string(),
            nodes: tally(nodes().map(|node| graph.kind(node).as_str())),
            edges: tally(edges.map(|(kind, ..)| kind.as_str())),
            packages,
            most_used: most_used(graph).map(|node| graph.node(node)).collect(),
            documents: documents.map(|node| graph.path(node).to_owned()).collect(),
        })
    }

    pub fn packages(&self) -> Result<PackageMap> {
        let graph = self.graph();
        let files = |package| code_within(graph, package);
        let packages: Vec<Ix> = (graph.of_kind(NodeKind::Package))
            .filter(|&package| files(package).next().is_some())
            .sorted_by_key(|&package| graph.path(package))
            .collect();

        let mut imports = BTreeMap::new();
        for &from in &packages {
            let imported = files(from).flat_map(|file| graph.targets(file, Relation::Imports));
            for to in imported.filter(|&to| graph.kind(to) == NodeKind::Package) {
                *imports.entry((graph.id(from), graph.id(to))).or_default() += 1;
            }
        }
        let importers = imports.keys().counts_by(|&(_, to)| to);

        let describe = |package| {
            let node = graph.node(package);
            Package {
                files: files(package).count(),
                symbols: files(package)
                    .map(|file| code_within(graph, file).count())
                    .sum(),
                importers: importers.get(node.id.as_str()).copied().unwrap_or_default(),
                id: node.id,
                name: node.name,
                directory: node.directory.unwrap_or_default(),
            }
        };
        let import = |((from, to), files): ((&str, &str), usize)| PackageImport {
            from: from.to_owned(),
            to: to.to_owned(),
            files,
        };

        Ok(PackageMap {
            packages: packages.into_iter().map(describe).collect(),
            imports: imports.into_iter().map(import).collect(),
        })
    }
}

/// What a package or file holds, tests aside.
fn code_within(graph: &Visible, holder: Ix) -> impl Iterator<Item = Ix> {
    let within = graph.sources(holder, Relation::Within);
    within.filter(|&node| !graph.is_test(node))
}

fn most_used(graph: &Visible) -> impl Iterator<Item = Ix> {
    let users = |node| {
        let uses = graph.incoming(node).filter(|&(relation, from)| {
            matches!(relation, Relation::Calls | Relation::References) && !graph.is_test(from)
        });
        uses.count()
    };

    (graph.nodes())
        .filter(|&node| graph.kind(node).is_callable() || graph.kind(node).is_type())
        .map(|node| (Reverse(users(node)), node))
        .filter(|&(Reverse(users), _)| users > 0)
        .k_smallest(MOST_USED)
        .map(|(_, node)| node)
}

fn tally(kinds: impl Iterator<Item = &'static str>) -> BTreeMap<String, usize> {
    let counts = kinds.counts().into_iter();
    counts
        .map(|(kind, count)| (kind.to_owned(), count))
        .collect()
}
