//! The nodes of one document.

use std::hash::BuildHasher;
use std::iter;
use std::sync::{Arc, OnceLock};

use codewake_contracts::graph::NodeKind;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smol_str::{SmolStr, format_smolstr};

use crate::Lazy;
use crate::docs::document::{Base, Document, Link};
use crate::graph::{Edge, Graph, Hashes, Key, Relation, Symbol};

pub fn document_id(path: &str) -> SmolStr {
    format_smolstr!("doc:{path}")
}

pub fn section_id(path: &str, slug: &str) -> SmolStr {
    format_smolstr!("doc:{path}#{slug}")
}

/// A document at a path.
pub(super) struct DocPage {
    pub path: SmolStr,
    pub document: Arc<Lazy<Document>>,
    pub key: Key,
    sections: Vec<Key>,
    /// The node behind each fragment, in lower case.
    fragments: FxHashMap<SmolStr, Key>,
    /// The same by their letters alone.
    loose_fragments: OnceLock<FxHashSet<String>>,
    /// The links by which it takes in text from elsewhere.
    pub includes: Vec<Link>,
}

impl DocPage {
    pub fn later(path: &SmolStr, document: Arc<Lazy<Document>>) -> Lazy<Self> {
        let path = path.clone();
        Lazy::new(move || Self::new(&path, document.clone()))
    }

    fn new(path: &str, document: Arc<Lazy<Document>>) -> Self {
        let key = Key::of(&document_id(path));
        let slugs = || document.sections.iter().map(|section| &section.slug);
        let sections: Vec<Key> = slugs()
            .map(|slug| Key::of(&section_id(path, slug)))
            .collect();

        let anchors = document.anchors.iter().map(|anchor| {
            let holder = document.section_at(anchor.line);
            let name = anchor.name.to_lowercase().into();
            (name, holder.map_or(key, |index| sections[index]))
        });
        let fragments = anchors
            .chain(slugs().cloned().zip(sections.iter().copied()))
            .collect();

        let includes = document.links.iter().filter(|it| it.base == Base::Include);

        Self {
            includes: includes.cloned().collect(),
            path: path.into(),
            document,
            key,
            sections,
            fragments,
            loose_fragments: OnceLock::new(),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        iter::once(self.key).chain(self.sections.iter().copied())
    }

    pub fn fragment(&self, name: &str) -> Option<Key> {
        self.fragments.get(name.to_lowercase().as_str()).copied()
    }

    /// Whether no site generator would give the page a link's fragment. Each has its own way to
    /// make one of a heading, and they differ in punctuation.
    pub fn surely_lacks(&self, link: &Link) -> bool {
        let letters = |name: &str| {
            name.to_lowercase()
                .replace(|letter: char| !letter.is_alphabetic(), "")
        };
        let known = (self.loose_fragments)
            .get_or_init(|| self.fragments.keys().map(|name| letters(name)).collect());

        let fragment = link.fragment.as_deref().unwrap_or_default();
        let is_made_by_host = ["top", "readme"].contains(&fragment) || link.line_anchor().is_some();
        // A dotted one names code, for which a plug-in writes the heading.
        !is_made_by_host
            && !fragment.contains('.')
            && self.includes.is_empty()
            && !known.contains(&letters(fragment))
    }

    /// Equal for equal texts.
    pub fn hash(&self) -> u64 {
        let sections = self.document.sections.iter();
        sections.fold(self.document.preamble_hash, |hash, section| {
            FxBuildHasher.hash_one((hash, section.hash))
        })
    }

    /// The id of the node that holds `line`.
    pub fn id_at(&self, line: u32) -> SmolStr {
        match self.document.section_at(line) {
            Some(index) => section_id(&self.path, &self.document.sections[index].slug),
            None => document_id(&self.path),
        }
    }

    /// Puts the document and its sections in the graph. The offset of each of `edges` is its line.
    pub fn put(&self, graph: &mut Graph, edges: &[Edge]) {
        let document = &self.document;
        let mut preamble = Vec::new();
        let mut by_section = vec![Vec::new(); self.sections.len()];
        for edge in edges {
            let (list, key, start_line) = match document.section_at(edge.offset) {
                Some(index) => {
                    let start_line = document.sections[index].start_line;
                    (&mut by_section[index], self.sections[index], start_line)
                }
                None => (&mut preamble, self.key, 1),
            };
            if edge.to != key {
                list.push(Edge::new(edge.relation, edge.to, edge.offset - start_line));
            }
        }

        let title = document.title_or_file_name(&self.path);
        let node = Symbol::new(document_id(&self.path), NodeKind::Document, title);
        let node = self.placed(node, (1, document.line_count), document.preamble_hash);
        graph.put(node, Edge::sorted(preamble));

        for (section, mut edges) in document.sections.iter().zip(by_section) {
            let parent = section.parent.map(|index| self.sections[index as usize]);
            edges.push(Edge::new(Relation::Within, parent.unwrap_or(self.key), 0));

            let id = section_id(&self.path, &section.slug);
            let node = Symbol::new(id, NodeKind::Section, &section.heading);
            let node = self.placed(node, (section.start_line, section.end_line), section.hash);
            graph.put(node, Edge::sorted(edges));
        }
    }

    fn placed(&self, symbol: Symbol, (start_line, end_line): (u32, u32), body: u64) -> Symbol {
        Symbol {
            language: SmolStr::new_static("markdown"),
            path: self.path.clone(),
            doc_line: start_line,
            start_line,
            end_line,
            hashes: Hashes {
                body,
                ..Hashes::default()
            },
            ..symbol
        }
    }
}
