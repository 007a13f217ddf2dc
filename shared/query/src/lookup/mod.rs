//! Finds the symbol that a person means, or says what they could have meant.

mod names;
pub(crate) mod spelling;
mod suggest;

use codewake_contracts::graph::{Node, NodeKind};
use codewake_engine::graph::{Ix, Traits, View};
use codewake_engine::path;
use itertools::Itertools;

use crate::visible::Visible;
use crate::{QueryError, Result};

const MAX_SYMBOL_BYTES: usize = 2048;
const CANDIDATES_SHOWN: usize = 30;

/// What a person means.
pub(crate) struct Meaning {
    /// One, the overloads or builds of one declaration, or a directory's files.
    pub nodes: Vec<Ix>,
    /// The path of a directory that has no node, since its files are their own namespaces.
    pub directory: Option<String>,
}

impl Meaning {
    /// Of several builds of one declaration, the first. A directory is shown as a package.
    pub fn node(&self, graph: &Visible) -> Node {
        let first = graph.node(self.nodes[0]);
        let Some(directory) = &self.directory else {
            return first;
        };

        let shown = path::shown(directory);
        Node {
            id: format!("{shown}/"),
            kind: NodeKind::Package,
            name: path::file_name(shown).to_owned(),
            file: None,
            start_line: None,
            end_line: None,
            directory: Some(shown.to_owned()),
            package: None,
            signature: None,
            test: self.nodes.iter().all(|&file| graph.is_test(file)),
            generated: false,
            ..first
        }
    }
}

pub(crate) fn resolve(graph: &Visible, typed: &str) -> Result<Meaning> {
    if typed.len() > MAX_SYMBOL_BYTES {
        return Err(QueryError::Invalid(format!(
            "a symbol is at most {MAX_SYMBOL_BYTES} bytes long"
        )));
    }
    // An id that holds a test's title can end in a quote or a space.
    let text = match graph.find(typed) {
        Some(_) => typed,
        None => typed.trim().trim_matches(['`', '"', '\'']),
    };
    if text.is_empty() {
        return Err(QueryError::Invalid(
            "name a symbol, such as Cart.total or FILE:LINE".to_owned(),
        ));
    }

    let found = candidates(graph, text);
    if found.is_empty() {
        let directory = spelling::file_path(text);
        let nodes = files_below(graph, &directory);
        if !nodes.is_empty() {
            let directory = Some(directory);
            return Ok(Meaning { nodes, directory });
        }
        return Err(QueryError::UnknownSymbol {
            symbol: text.to_owned(),
            suggestions: suggest::near(graph, text),
        });
    }
    if found.len() > 1 && !are_twins(graph, &found) {
        return Err(ambiguous(graph, text, found));
    }
    Ok(Meaning {
        nodes: found,
        directory: None,
    })
}

fn candidates(graph: &Visible, text: &str) -> Vec<Ix> {
    if let Some(node) = graph.find(text).filter(|&node| !graph.is_placeholder(node)) {
        return vec![node];
    }
    if let Some((path, line)) = spelling::position(text) {
        let files = files(graph, path).into_iter();
        return files
            .flat_map(|file| innermost(graph, file, line))
            .collect();
    }

    if spelling::is_rooted(text) {
        return at_path(graph, text);
    }

    let (path, spellings) = (spelling::file_path(text), spelling::names(text));
    let named = |find: fn(&Visible, &str) -> Vec<Ix>| {
        let mut results = spellings.iter().map(|dotted| find(graph, dotted));
        results.find(|found| !found.is_empty()).unwrap_or_default()
    };
    // A section's address or a heading of several words would also read as a name.
    let is_prose = text.contains(['#', ' ']);
    first_found(&[
        &|| files(graph, text),
        &|| {
            if is_prose {
                sections(graph, text)
            } else {
                Vec::new()
            }
        },
        &|| named(names::declarations),
        &|| names::packages(graph, &path),
        &|| sections(graph, text),
        &|| named(names::in_any_case),
    ])
}

/// What stands at exactly that path: a file, a package or a section, or as in `./tsdb.Head` one of
/// that package's declarations.
fn at_path(graph: &Visible, text: &str) -> Vec<Ix> {
    let path = spelling::file_path(text);
    let package = || {
        let packages = graph.of_kind(NodeKind::Package);
        let here = packages.filter(|&package| graph.path(package) == path);
        here.min_set_by_key(|&package| graph.is_test(package))
    };
    let declared = || {
        let spellings = spelling::names(text).into_iter();
        let found = spellings.flat_map(|dotted| names::declarations(graph, &dotted));
        let mut found = found.unique().collect_vec();
        found.retain(|&node| {
            let place = graph
                .namespace_of(node)
                .map(|namespace| graph.path(namespace));
            let name = place.and_then(|place| path.strip_prefix(place));
            name.is_some_and(|name| name.starts_with(['.', ':']))
        });
        found
    };

    first_found(&[
        &|| files(graph, text),
        &package,
        &|| sections(graph, text),
        &declared,
    ])
}

/// The source under a directory that is no package, since its files are their own namespaces.
fn files_below(graph: &Visible, directory: &str) -> Vec<Ix> {
    let is_below = |&file: &Ix| {
        graph.traits(file).contains(Traits::FILE_SCOPED)
            && path::below(graph.path(file), directory).is_some()
    };
    graph.of_kind(NodeKind::File).filter(is_below).collect()
}

fn first_found(readings: &[&dyn Fn() -> Vec<Ix>]) -> Vec<Ix> {
    let mut results = readings.iter().map(|reading| reading());
    results.find(|found| !found.is_empty()).unwrap_or_default()
}

/// The file or document at a path, or else those whose path ends in it, unless it is rooted.
pub(crate) fn files(graph: &Visible, typed: &str) -> Vec<Ix> {
    let path = spelling::file_path(typed);
    if !path.contains('.') {
        return Vec::new();
    }

    let all = graph
        .of_kind(NodeKind::File)
        .chain(graph.of_kind(NodeKind::Document));
    let matching = all.filter(|&file| {
        graph.path(file) == path
            || (!spelling::is_rooted(typed) && ends_with_path(graph.path(file), &path))
    });
    matching.min_set_by_key(|&file| graph.path(file) != path)
}

/// `README.md#install`, or a heading's exact text.
pub(crate) fn sections(graph: &Visible, text: &str) -> Vec<Ix> {
    let sections = graph.of_kind(NodeKind::Section);
    let Some((path, slug)) = text.rsplit_once('#') else {
        return sections
            .filter(|&section| graph.name(section) == text)
            .collect();
    };

    let documents = files(graph, path);
    let anchor = format!("#{}", slug.to_lowercase());
    sections
        .filter(|&section| graph.id(section).ends_with(&anchor))
        .filter(|&section| {
            documents
                .iter()
                .any(|&file| graph.path(file) == graph.path(section))
        })
        .collect()
}

/// The smallest declarations or sections of a file that hold a line, doc comments included.
fn innermost(graph: &Visible, file: Ix, line: u32) -> Vec<Ix> {
    let spans = graph.in_file(graph.path(file)).filter_map(|node| {
        let symbol = graph.symbol(node);
        let holds = (symbol.doc_line.min(symbol.start_line)..=symbol.end_line).contains(&line);

        // On the first line of `type T struct{ x int }`, the type is meant.
        let is_member = symbol.name != symbol.short_name();
        let size = symbol.end_line.saturating_sub(symbol.start_line);
        (holds && node != file).then_some((node, size, is_member))
    });
    let smallest = spans.min_set_by_key(|&(_, size, is_member)| (size, is_member));
    smallest.into_iter().map(|(node, ..)| node).collect()
}

/// Whether `path` is `tail`, or ends in it after a slash.
fn ends_with_path(path: &str, tail: &str) -> bool {
    let head = path.strip_suffix(tail);
    head.is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

fn are_twins(graph: &Visible, nodes: &[Ix]) -> bool {
    let mut keys = nodes.iter().map(|&node| graph.symbol(node).twin_key());
    keys.all_equal_value().is_ok_and(|key| key.is_some())
}

/// Offers code before tests, and the most used first.
pub(crate) fn ambiguous(graph: &Visible, text: &str, mut nodes: Vec<Ix>) -> QueryError {
    nodes.sort_by_cached_key(|&node| {
        let uses = graph.incoming(node).count();
        (graph.is_test(node), std::cmp::Reverse(uses), graph.id(node))
    });
    let shown = nodes.iter().take(CANDIDATES_SHOWN);

    QueryError::AmbiguousSymbol {
        symbol: text.to_owned(),
        candidates: shown.map(|&node| graph.node(node)).collect(),
        total: nodes.len(),
    }
}
