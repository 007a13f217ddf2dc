//! Documents in the graph: their sections, the links between them, and the code that they mention.
//!
//! Linking a document records every name and path that it looked up, found or not. A later change
//! relinks only the documents that looked up something which it touched.

pub mod document;
mod index;
mod links;
mod loose_end;
mod mentions;
mod nodes;
mod page_linker;
mod pages;
mod saving;

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use document::Document;
use index::{Index, Lookups};
use links::{LinkResolver, OWN_NAMES};
pub use loose_end::LooseEnd;
use nodes::DocPage;
pub use nodes::{document_id, section_id};
use page_linker::{Alterations, LinkedPage, Loss, PageLinker, Targets};
use pages::{Pages, site_name};
use rustc_hash::{FxHashMap, FxHashSet};
use saving::Dormant;
use smol_str::{SmolStr, format_smolstr};

use crate::facts::Facts;
use crate::graph::{Edge, Graph, Key, Relation, Symbol};
use crate::language::Languages;
use crate::{FileChange, Lazy, path};

/// A mention or link that is still written in a document, though what it pointed at is gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dangling {
    pub file: SmolStr,
    pub line: u32,
    /// The id of the section that holds it, or of the document above the first heading.
    pub section: SmolStr,
    /// [`Relation::Mentions`] for a name, [`Relation::Links`] for a link.
    pub relation: Relation,
    /// What it pointed at, as that was. A file that had no node is given one.
    pub target: Symbol,
}

/// What documents are linked against, besides the graph.
pub(crate) struct Tree<'a> {
    pub languages: Languages,
    pub files: &'a BTreeMap<SmolStr, Facts>,
    /// The names of the modules at the root.
    pub root_modules: Vec<SmolStr>,
}

impl Tree<'_> {
    fn has_directory(&self, directory: &str) -> bool {
        let first = self.files.range(format_smolstr!("{directory}/")..).next();
        first.is_some_and(|(file, _)| path::below(file, directory).is_some())
    }

    /// The files that are gone, and the directories that went with them.
    fn removed<'c>(&self, changed: &'c [FileChange]) -> FxHashMap<Key, &'c str> {
        let files = changed.iter().filter(|file| file.after.is_none());
        let paths = files.flat_map(|file| {
            path::ancestors(&file.path)
                .take_while(|path| !path.is_empty() && !self.has_directory(path))
        });
        paths.map(|path| (Key::of(path), path)).collect()
    }
}

/// The documents of a tree.
#[derive(Default)]
pub struct Docs {
    pages: Pages,
    /// What the references of each document pointed at when it was last linked.
    targets: FxHashMap<SmolStr, Targets>,
    /// The documents that were set since the last link, each as it was before.
    edited: FxHashMap<SmolStr, Option<Lazy<DocPage>>>,
    index: Index,
    root_modules: Vec<SmolStr>,
    /// The documents that ever looked each thing up. One too many costs only a needless relink.
    watchers: FxHashMap<Key, FxHashSet<SmolStr>>,
    /// The restored documents that are in neither `targets` nor `watchers` yet.
    dormant: FxHashMap<SmolStr, Dormant>,
    relinked: Vec<SmolStr>,
}

impl Docs {
    /// Adds, replaces or removes the document at `path`. The graph follows at the next link.
    pub fn set(&mut self, path: &SmolStr, document: Option<Arc<Lazy<Document>>>) {
        self.wake(path);
        let page = document.map(|document| DocPage::later(path, document));
        let old = self.pages.set(path, page);
        self.edited.entry(path.clone()).or_insert(old);
    }

    /// The documents that the last link had to read.
    pub fn relinked(&self) -> &[SmolStr] {
        &self.relinked
    }

    /// Brings the documents' nodes and edges in line with the graph's uncommitted edits, and
    /// returns what those broke, by file and line.
    pub(crate) fn link(
        &mut self,
        graph: &mut Graph,
        tree: &Tree,
        changed: &[FileChange],
    ) -> Vec<Dangling> {
        let removed = tree.removed(changed);
        let is_symlink = |facts: &Facts| matches!(facts, Facts::Symlink(_));
        let placed = (changed.iter())
            .filter(|file| {
                file.before.is_none() || file.before.iter().chain(&file.after).any(is_symlink)
            })
            .map(|file| file.path.as_str());
        let edited = self.edited.keys().flat_map(|path| [path, site_name(path)]);

        let mut touched = self.index.update(graph);
        touched.extend(removed.keys());
        touched.extend(placed.chain(edited).map(Key::of));
        if self.root_modules != tree.root_modules {
            self.root_modules.clone_from(&tree.root_modules);
            touched.push(Key::of(OWN_NAMES));
        }

        self.wake_watchers(&touched);
        let mut stale = self.replace_edited(graph);
        let watchers = touched.iter().filter_map(|key| self.watchers.get(key));
        stale.extend(watchers.flatten().cloned());
        stale.retain(|path| self.pages.contains(path));
        self.relinked = stale.iter().cloned().collect();

        if stale.is_empty() {
            return Vec::new();
        }

        let alterations = Alterations {
            touched: touched.into_iter().collect(),
            removed,
        };
        let mut losses = Vec::new();
        for path in stale {
            let lost = self.link_page(graph, tree, &path, &alterations);
            losses.extend(lost.into_iter().map(|loss| (path.clone(), loss)));
        }
        self.describe(graph, losses, &alterations.removed)
    }

    /// Removes the old nodes of the edited documents, and returns their paths.
    fn replace_edited(&mut self, graph: &mut Graph) -> FxHashSet<SmolStr> {
        let edited = mem::take(&mut self.edited);
        let mut departed: FxHashMap<u64, Vec<Targets>> = FxHashMap::default();
        for (path, old) in &edited {
            let Some(old) = old else { continue };
            old.keys().for_each(|key| graph.remove(key));
            if !self.pages.contains(path) {
                let targets = self.targets.remove(path);
                departed.entry(old.hash()).or_default().extend(targets);
            } else if let Some(targets) = self.targets.get_mut(path) {
                targets.placed = None;
            }
        }

        // A moved document keeps its past, so that the relative links which the move broke show.
        for (path, _) in edited.iter().filter(|(_, old)| old.is_none()) {
            let same = self
                .pages
                .get(path)
                .and_then(|page| departed.get(&page.hash()));
            if let Some([targets]) = same.map(Vec::as_slice) {
                self.targets
                    .insert(path.clone(), targets.for_another_path());
            }
        }
        edited.into_keys().collect()
    }

    fn link_page(
        &mut self,
        graph: &mut Graph,
        tree: &Tree,
        path: &SmolStr,
        alterations: &Alterations,
    ) -> Vec<Loss> {
        let page = self.pages.get(path).expect("a page that is there");
        let lookups = Lookups::new(&self.index, graph);
        let mut before = self.targets.remove(path).unwrap_or_default();
        let (watched_before, placed) = (mem::take(&mut before.watched), before.placed.take());

        let linker = PageLinker {
            links: LinkResolver {
                pages: &self.pages,
                tree,
                lookups: &lookups,
            },
            page,
            before,
            alterations,
        };
        let LinkedPage {
            mut targets,
            mut edges,
            losses,
            loose_ends,
        } = linker.run();

        for (id, line) in loose_ends {
            let key = Key::of(&id);
            graph.require(key, || {
                Symbol::placeholder(&id).expect("a placeholder's id")
            });
            edges.push(Edge::new(Relation::Unresolved, key, line));
        }
        if placed.as_ref() != Some(&edges) {
            page.put(graph, &edges);
        }
        targets.placed = Some(edges);
        self.remember(path, targets, &watched_before);
        losses
    }

    /// `known` are sorted, and are what the document is a watcher of already.
    fn remember(&mut self, path: &SmolStr, targets: Targets, known: &[Key]) {
        for &key in targets
            .watched
            .iter()
            .filter(|key| known.binary_search(key).is_err())
        {
            self.watchers.entry(key).or_default().insert(path.clone());
        }
        self.targets.insert(path.clone(), targets);
    }

    fn describe(
        &self,
        graph: &Graph,
        losses: Vec<(SmolStr, Loss)>,
        removed: &FxHashMap<Key, &str>,
    ) -> Vec<Dangling> {
        if losses.is_empty() {
            return Vec::new();
        }
        let gone: FxHashMap<Key, &Symbol> = graph
            .pending()
            .filter_map(|(old, new)| old.filter(|_| new.is_none()))
            .map(|symbol| (symbol.key(), symbol))
            .collect();

        let target = |loss: &Loss| {
            let kept = graph.lookup(loss.target).and_then(|node| graph.get(node));
            // A name whose symbol is still there failed at an earlier step, which has its own loss.
            let kept = kept.filter(|_| loss.relation == Relation::Links);
            let node = gone.get(&loss.target).copied().or(kept).cloned();
            node.or_else(|| removed.get(&loss.target).map(|path| plain_file(path)))
        };
        let mut dangling: Vec<Dangling> = losses
            .into_iter()
            .filter_map(|(file, loss)| {
                Some(Dangling {
                    section: self.pages.get(&file)?.id_at(loss.line),
                    target: target(&loss)?,
                    line: loss.line,
                    relation: loss.relation,
                    file,
                })
            })
            .collect();

        let order = |found: &Dangling| (found.file.clone(), found.line, found.target.id.clone());
        dangling.sort_by_key(order);
        dangling.dedup_by_key(|found| order(found));
        dangling
    }
}

fn plain_file(path: &str) -> Symbol {
    Symbol {
        path: path.into(),
        start_line: 1,
        end_line: 1,
        ..Symbol::new(Symbol::file_id(path), NodeKind::File, path::file_name(path))
    }
}

pub(crate) fn is_docs_folder(directory: &str) -> bool {
    ["doc", "docs", "documentation"].contains(&path::file_name(directory))
}
