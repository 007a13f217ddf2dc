//! Groups a file's top-level statements into units, and makes the facts of each.

use std::hash::{Hash, Hasher};
use std::iter;

use codewake_engine::graph::Traits;
use codewake_modular::Placed;
use itertools::Itertools;
use oxc_span::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::draft::{self, Draft, Part};
use super::fingerprint::{Comments, mix};
use crate::facts::{OWN, Outline, Scope, Source, Unit};
use crate::manifest::SETUP_OPTIONS;
use crate::paths;
use crate::syntax::{self, Flags, Kind, Node, PackedTree, Role};

/// The tree of one unit, while it is being made.
pub struct Syntax<'s> {
    pub nodes: Vec<Node>,
    pub words: Vec<&'s str>,
    pub word_hashes: Vec<u64>,
    pub spans: Vec<Span>,
    parents: Vec<u32>,
}

impl<'s> Syntax<'s> {
    fn new(draft: &Draft<'s>, parts: &[Part], first_line: u32) -> Self {
        let ranges = parts.iter();
        let ranges = ranges.map(|it| it.node..it.node + draft.nodes[it.node].size as usize);
        let size = 1 + ranges.clone().map(|range| range.len()).sum::<usize>();

        let (mut nodes, mut spans) = (Vec::with_capacity(size), Vec::with_capacity(size));
        nodes.push(Node {
            kind: Kind::Root,
            role: Role::Statement,
            flags: Flags::empty(),
            word: 0,
            line: 0,
            size: size as u32,
            link: 0,
        });
        spans.push(Span::default());

        let mut words = vec![""];
        let mut numbers = FxHashMap::with_capacity_and_hasher(size / 3, Default::default());
        for index in ranges.flatten() {
            let node = draft.nodes[index];
            let word = match node.word {
                "" => 0,
                word => *numbers.entry(word).or_insert_with(|| {
                    words.push(word);
                    words.len() as u32 - 1
                }),
            };
            spans.push(draft.spans[index]);
            nodes.push(Node {
                kind: node.kind,
                role: node.role,
                flags: node.flags,
                word,
                line: node.line.saturating_sub(first_line),
                size: node.size,
                link: 0,
            });
        }

        Self {
            parents: syntax::parents(&nodes),
            word_hashes: words.iter().map(|it| xxh3_64(it.as_bytes())).collect(),
            nodes,
            words,
            spans,
        }
    }

    pub fn kind(&self, index: usize) -> Kind {
        self.nodes[index].kind
    }

    pub fn word(&self, index: usize) -> &'s str {
        self.words[self.nodes[index].word as usize]
    }

    /// One past its last descendant.
    pub fn end(&self, index: usize) -> usize {
        index + self.nodes[index].size as usize
    }

    pub fn parent(&self, index: usize) -> usize {
        self.parents[index] as usize
    }

    /// Nearest first, ending with the root.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(index), |&it| (it > 0).then(|| self.parent(it))).skip(1)
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        syntax::children(&self.nodes, index)
    }

    pub fn child(&self, index: usize, role: Role) -> Option<usize> {
        syntax::child(&self.nodes, index, role)
    }
}

/// The nodes whose words a top-level statement declares.
pub fn declared_in(nodes: &[Node<&str>], statement: usize) -> Vec<usize> {
    let (mut found, mut pending) = (Vec::new(), vec![statement]);
    while let Some(index) = pending.pop() {
        match syntax::child(nodes, index, Role::Pattern) {
            _ if nodes[index].kind.meaning().is_empty() => {}
            Some(pattern) => pending.extend(syntax::children(nodes, pattern)),
            None if nodes[index].word.is_empty() => {}
            None => found.push(index),
        }
    }
    found.reverse();
    found
}

/// The first group has the requests, each other one a statement or the declarations of a name.
fn groups<'s>(draft: &Draft<'s>) -> Vec<Vec<Part<'s>>> {
    let (mut groups, mut by_name) = (vec![Vec::new()], FxHashMap::default());
    for &part in &draft.parts {
        let (node, next) = (draft.nodes[part.node], groups.len());
        let group = match node.kind {
            Kind::Request => 0,
            kind if kind.meaning().is_empty() || node.word.is_empty() => next,
            _ => *by_name.entry((part.scope, node.word)).or_insert(next),
        };
        groups.resize(next.max(group + 1), Vec::new());
        groups[group].push(part);
    }
    groups
}

/// What the units of one file have in common.
struct Assembly<'d, 's> {
    draft: &'d Draft<'s>,
    source: Source,
    comments: Comments<'d, 's>,
    exported: FxHashSet<&'d str>,
    /// How many outlines have each name so far.
    namesakes: FxHashMap<SmolStr, u32>,
}

pub fn assemble(mut draft: Draft) -> Source {
    let mut assembly = Assembly {
        draft: &draft,
        source: Source::default(),
        comments: Comments::new(&draft),
        exported: (draft.exports.iter())
            .filter(|export| export.specifier.is_none())
            .map(|export| export.original.as_str())
            .collect(),
        namesakes: FxHashMap::default(),
    };
    for parts in groups(&draft) {
        assembly.add(&parts);
    }

    let mut source = assembly.source;
    source.hashes.comment = assembly.comments.unclaimed();
    source.names.sort_by(|left, right| left.0.cmp(&right.0));
    source.names.dedup_by(|later, first| later.0 == first.0);
    draft
        .imports
        .sort_by(|left, right| left.local.cmp(&right.local));
    draft
        .exports
        .sort_by(|left, right| left.name.cmp(&right.name));
    draft.exports.dedup();
    for export in draft.exports.iter_mut().filter(|it| it.specifier.is_none()) {
        export.is_type_only |= draft.imported_types.contains(&export.original.as_str());
    }

    let mut header = Xxh3::new();
    (&draft.imports, &draft.exports, &draft.stars).hash(&mut header);
    source.hashes.header = header.finish();

    let requests = draft.nodes.iter().filter(|it| match it.kind {
        Kind::Request | Kind::Import | Kind::Require => it.word != OWN,
        Kind::String => paths::names_source(it.word),
        _ => false,
    });
    let augmented = draft.parts.iter().filter_map(|part| match part.scope {
        draft::Scope::Module(specifier) => Some(specifier),
        _ => None,
    });
    let specifiers = requests.map(|node| node.word).chain(augmented);

    Source {
        specifiers: specifiers.sorted_unstable().dedup().map_into().collect(),
        setup_files: setup_files(&draft.nodes),
        excused_lines: excused_lines(&draft),
        stars: draft.stars.iter().copied().map_into().collect(),
        imports: draft.imports,
        exports: draft.exports,
        is_module: draft.is_module,
        is_commonjs: draft.is_commonjs,
        is_javascript: draft.is_javascript,
        line_count: draft.lines.count(),
        ..source
    }
}

impl Assembly<'_, '_> {
    fn add(&mut self, parts: &[Part]) {
        let draft = self.draft;
        let starts = parts.iter().map(|part| draft.spans[part.node].start);
        let line = draft.lines.of(starts.min().unwrap_or(0));

        let mut syntax = Syntax::new(draft, parts, line);
        syntax.bind();
        syntax.flag_guards();
        syntax.seal(draft.is_javascript);
        let mut outlined = syntax.outline(draft, line);
        self.comments.claim(&mut outlined);
        self.source.runs_at_load |= outlined.statements.is_some();
        if let Some(statements) = outlined.statements {
            self.source.hashes.body = mix(self.source.hashes.body, statements);
        }

        let scope = match parts.first().map(|part| part.scope) {
            Some(draft::Scope::Global) => Scope::Global,
            Some(draft::Scope::Module(specifier)) => Scope::Module(specifier.into()),
            Some(draft::Scope::File) | None => Scope::File,
        };
        let declared = parts.first().map(|it| declared_in(&draft.nodes, it.node));
        let names = (declared.iter().flatten()).map(|&index| draft.nodes[index].word);
        let names = names.collect_vec();
        if scope == Scope::File {
            let position = self.source.units.len() as u32;
            let names = names.iter().map(|&name| (name.into(), position));
            self.source.names.extend(names);
        }

        let mut outlines = outlined.outlines;
        let is_exported = names.iter().any(|name| self.exported.contains(name));
        for outline in &mut outlines {
            self.number(outline);
            let is_top = outline.holder.is_none() && !outline.traits.contains(Traits::ANONYMOUS);
            outline.traits |= Traits::EXPORTED.only_if(is_top && is_exported);
        }

        // An exported function's tests are run by the files that call it.
        for outline in outlines.iter_mut().filter(|_| is_exported) {
            outline.traits.remove(Traits::TEST_ENTRY);
        }

        let unit = Unit {
            name: names.first().copied().unwrap_or_default().into(),
            scope,
            shape: syntax.shape(&outlines),
            tree: PackedTree::new(&syntax.nodes, &syntax.words),
            outlines,
        };
        self.source.units.push(Placed { line, unit });
    }

    fn number(&mut self, outline: &mut Outline) {
        let count = self
            .namesakes
            .entry(outline.unquoted_name().into())
            .or_default();
        outline.ordinal = *count;
        *count += 1;
    }
}

/// The strings under the options by which Vitest, Jest and Mocha load files before the tests.
fn setup_files(nodes: &[Node<&str>]) -> Vec<SmolStr> {
    let options = nodes
        .iter()
        .positions(|node| node.kind == Kind::Property && SETUP_OPTIONS.contains(&node.word));
    let values = options.flat_map(|at| &nodes[at..at + nodes[at].size as usize]);
    let strings = values.filter(|node| node.kind == Kind::String);
    strings.map(|node| node.word.into()).collect()
}

fn excused_lines(draft: &Draft) -> Vec<u32> {
    let excuses = draft.comments.iter().filter(|comment| {
        let text = draft.source(comment.content_span()).trim_start();
        text.starts_with("@ts-expect-error") || text.starts_with("@ts-ignore")
    });
    excuses
        .map(|it| draft.lines.of(it.span.end - 1) + 1)
        .collect()
}
