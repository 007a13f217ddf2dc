//! The uses of a symbol, or of those that a change broke, in other repositories.

use codewake_contracts::analysis::Break;
use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Ix, Relation, Symbol, Traits, View};
use codewake_engine::path;
use codewake_languages::LANGUAGES;
use itertools::Itertools;

use crate::answer::{ForeignUse, Listing, Neighbour, Report};
use crate::neighbours::{self, Sites};
use crate::visible::Visible;
use crate::words::is_in_word;
use crate::{QueryError, RepoQueries, Result, Snapshot};

impl RepoQueries {
    /// Joins to a report the uses of its broken symbols in the latest snapshots of `others`.
    ///
    /// Only those are read, so the caller decides what the asker may see.
    pub fn add_uses_elsewhere(&self, report: &mut Report, others: &[RepoQueries]) -> Result<()> {
        let breaks = &report.analysis.breaking;
        let others = if breaks.is_empty() { &[] } else { others };

        let mut uses = Vec::new();
        for snapshot in self.snapshots_of(others) {
            uses.extend(uses_in(&snapshot?, breaks));
        }
        report.uses_elsewhere = Some(uses);
        Ok(())
    }

    /// One for each of `others` that is indexed, this one aside.
    fn snapshots_of(&self, others: &[RepoQueries]) -> impl Iterator<Item = Result<Snapshot>> {
        let others = others.iter().filter(|other| other.id() != self.id());
        (others.unique_by(|other| other.id()))
            .map(|other| other.at(None))
            .filter(|snapshot| !matches!(snapshot, Err(QueryError::NotIndexed(_))))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Use {
    Call,
    Reference,
}

impl Snapshot {
    /// Adds to this repository's `users` of a symbol those in `others`, and names each one's repository.
    pub fn with_users_elsewhere(
        &self,
        mut users: Listing<Neighbour>,
        symbol: &str,
        how: Use,
        others: &[RepoQueries],
    ) -> Result<Listing<Neighbour>> {
        for user in &mut users.items {
            user.repo_id = Some(self.repository().id().to_string());
        }
        users.absorb(Listing::whole(self.users_elsewhere(symbol, how, others)?));
        Ok(users)
    }

    /// Only `others` are read, so the caller decides what the asker may see.
    pub fn users_elsewhere(
        &self,
        symbol: &str,
        how: Use,
        others: &[RepoQueries],
    ) -> Result<Vec<Neighbour>> {
        let (graph, node) = (self.graph(), self.resolve(symbol)?[0]);
        let (wanted, namespace) = (graph.symbol(node), graph.namespace_of(node));
        let namespace = graph.symbol(namespace.unwrap_or(node));

        let mut users = Vec::new();
        for snapshot in self.repository().snapshots_of(others) {
            let snapshot = snapshot?;
            let graph = snapshot.graph();
            let targets = (graph.of_kind(NodeKind::External))
                .filter(|&outside| stands_for(&graph.symbol(outside), &wanted, &namespace))
                .collect_vec();

            let sites = match how {
                Use::Call => {
                    let mut sites = neighbours::callers(graph, &targets);
                    guess_callers(&mut sites, graph, &wanted, &namespace);
                    sites
                }
                Use::Reference => neighbours::references(graph, &targets),
            };
            users.extend(sites.list(graph).items.into_iter().map(|user| Neighbour {
                repo_id: Some(snapshot.repository().id().to_string()),
                ..user
            }));
        }
        Ok(users)
    }
}

/// A repository does not know what an outside function returns, as in `gin.Default().GET(…)`. So
/// a call of a method's name on such a value counts, as a guess, in a file that imports its package.
fn guess_callers(sites: &mut Sites, graph: &Visible, wanted: &Symbol, namespace: &Symbol) {
    if wanted.kind != NodeKind::Method {
        return;
    }
    let name = wanted.short_name();
    let is_ours =
        |node| graph.kind(node) == NodeKind::External && comes_from(&graph.symbol(node), namespace);

    let has_unnamed_owner = |&node: &Ix| {
        let member = graph.name(node).split_once('.');
        member.is_some_and(|(owner, member)| member == name && !owner.contains(is_in_word))
    };
    let methods = graph.of_kind(NodeKind::External).filter(has_unnamed_owner);
    for method in methods.filter(|&method| is_ours(method)) {
        for caller in graph.sources(method, Relation::Calls) {
            sites.add_guess(graph, (caller, Relation::Calls, method));
        }
    }

    let scheme = wanted.id.split(':').next().unwrap_or_default();
    let Some(unresolved) = graph.find(&Symbol::placeholder_id(scheme, name)) else {
        return;
    };
    for caller in graph.sources(unresolved, Relation::Unresolved) {
        let file = graph.file_of(caller);
        if file.is_some_and(|file| graph.targets(file, Relation::Imports).any(is_ours)) {
            sites.add_guess(graph, (caller, Relation::Unresolved, unresolved));
        }
    }
}

/// Whether another repository's outside symbol is `wanted`, which lies in `namespace`.
fn stands_for(outside: &Symbol, wanted: &Symbol, namespace: &Symbol) -> bool {
    let scheme = |symbol| LANGUAGES.of(symbol).map(|language| language.name());
    let name = if wanted.is_namespace() {
        &outside.package
    } else {
        &wanted.name
    };
    outside.name == *name && scheme(outside) == scheme(wanted) && comes_from(outside, namespace)
}

fn comes_from(outside: &Symbol, namespace: &Symbol) -> bool {
    match namespace.kind {
        NodeKind::External => outside.package == namespace.package,
        _ if !namespace.traits.contains(Traits::FILE_SCOPED) => {
            outside.package == namespace.signature
        }
        // A package passes on what its files declare, under its own name or that of a part of it.
        _ => {
            is_within(&outside.package, &namespace.package)
                || is_within(&namespace.package, &outside.package)
        }
    }
}

fn is_within(inner: &str, outer: &str) -> bool {
    let rest = inner.strip_prefix(outer).filter(|_| !outer.is_empty());
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
}

fn uses_in(snapshot: &Snapshot, breaks: &[Break]) -> Vec<ForeignUse> {
    let graph = snapshot.graph();
    let outside = graph
        .of_kind(NodeKind::External)
        .map(|node| (node, graph.symbol(node)));
    let by_package = outside.into_group_map_by(|(_, symbol)| symbol.package.clone());

    let mut uses = Vec::new();
    for broken in breaks.iter().unique_by(|broken| &broken.symbol.id) {
        let packages = by_package
            .iter()
            .filter(|(import_path, _)| is_of(broken, import_path));
        let symbols = packages.flat_map(|(_, symbols)| symbols);
        let targets: Vec<Ix> = symbols
            .filter(|(_, symbol)| is_hit(broken, symbol))
            .map(|&(node, _)| node)
            .collect();

        let mut sites = neighbours::references(graph, &targets);
        for target in targets {
            sites.add_sources(graph, target, Relation::Calls, None);
        }

        uses.extend(sites.list(graph).items.into_iter().map(|user| ForeignUse {
            broken: broken.symbol.id.clone(),
            repo_id: snapshot.repository().id().to_string(),
            symbol: user.symbol,
            sites: user.sites,
        }));
    }
    uses
}

fn is_of(broken: &Break, import_path: &str) -> bool {
    match broken.rule.as_str() {
        "module_path" => path::below(import_path, &broken.import_path).is_some(),
        _ => import_path == broken.import_path,
    }
}

fn is_hit(broken: &Break, outside: &Symbol) -> bool {
    let name = broken.symbol.name.as_str();
    match broken.rule.as_str() {
        "module_path" | "package_removed" => true,
        // A type's members go with it.
        "removed" => outside.name == name || outside.name.split('.').next() == Some(name),
        _ => outside.name == name,
    }
}
