//! Links the mentions and the links of one document, and notes those that lost their target.

use codewake_contracts::is_markdown;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::LooseEnd;
use super::document::{Base, Link, Step};
use super::links::{Destination, LinkResolver};
use super::mentions::{Mentions, Miss};
use super::nodes::DocPage;
use crate::graph::{Edge, Key, Relation};
use crate::path;

/// Keyed by how a reference is written, so that it is recognised wherever an edit moves it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Targets {
    mentions: FxHashMap<(Option<SmolStr>, Vec<Step>), Vec<Key>>,
    links: FxHashMap<SmolStr, Key>,
    /// All that it looked up, sorted.
    pub watched: Vec<Key>,
}

impl Targets {
    /// For a document that has moved, and has yet to look anything up from there.
    pub fn for_another_path(&self) -> Self {
        Self {
            watched: Vec::new(),
            ..self.clone()
        }
    }
}

/// A reference that lost its target.
pub(super) struct Loss {
    pub line: u32,
    pub relation: Relation,
    pub target: Key,
}

#[derive(Default)]
pub(super) struct LinkedPage {
    pub targets: Targets,
    /// Each edge's offset is still its line in the file.
    pub edges: Vec<Edge>,
    pub losses: Vec<Loss>,
    /// The ids of their placeholders, and their lines.
    pub loose_ends: Vec<(SmolStr, u32)>,
}

pub(super) struct PageLinker<'a> {
    pub links: LinkResolver<'a>,
    pub page: &'a DocPage,
    pub before: Targets,
    /// The paths that the change removed.
    pub removed: &'a FxHashMap<Key, &'a str>,
}

impl PageLinker<'_> {
    pub fn run(&self) -> LinkedPage {
        let mut linked = LinkedPage::default();
        self.mentions(&mut linked);
        for link in &self.page.document.links {
            self.link(link, &mut linked);
        }
        linked
    }

    fn mentions(&self, linked: &mut LinkedPage) {
        let LinkResolver { lookups, tree, .. } = self.links;
        let resolver = Mentions::new(lookups, tree.languages, path::directory(&self.page.path));
        let mut answers = FxHashMap::default();

        for mention in &self.page.document.mentions {
            let written = || (mention.import.clone(), mention.steps.clone());
            let answer = answers
                .entry((mention.form, &mention.import, &mention.steps))
                .or_insert_with(|| {
                    let answer = resolver.resolve(mention);
                    if let Ok(keys) = &answer {
                        linked.targets.mentions.insert(written(), keys.clone());
                    }
                    answer
                });

            let (line, relation) = (mention.line, Relation::Mentions);
            match answer {
                Ok(keys) => {
                    let edges = keys.iter().map(|&key| Edge::new(relation, key, line));
                    linked.edges.extend(edges);
                }
                Err(Miss::Absent) => {
                    if let Some((kind, name)) = resolver.loose_end(mention) {
                        linked.loose_ends.push((kind.placeholder_id(&name), line));
                    }
                    let lost = self.before.mentions.get(&written()).into_iter().flatten();
                    linked.losses.extend(lost.take(1).map(|&target| Loss {
                        line,
                        relation,
                        target,
                    }));
                }
                Err(Miss::Unsure) => {}
            }
        }
    }

    fn link(&self, link: &Link, linked: &mut LinkedPage) {
        let (written, line) = (link.written(), link.line);
        let before = self.before.links.get(&written).copied();

        let (lost, is_loose) = match self.links.resolve(self.page, link) {
            Destination::Node(relation, key) => {
                linked.edges.push(Edge::new(relation, key, line));
                linked.targets.links.insert(written, key);
                return;
            }
            Destination::LacksFragment(document, is_sure) => {
                linked
                    .edges
                    .push(Edge::new(Relation::Links, document, line));
                (before, is_sure)
            }
            Destination::Elsewhere => return,
            Destination::Unknown(None) => (before, false),
            Destination::Unknown(Some(path)) => {
                let removed = Some(Key::of(&path)).filter(|file| self.removed.contains_key(file));
                (before.or(removed), self.is_expected_in_tree(link, &path))
            }
        };
        if link.is_defined_elsewhere {
            return;
        }

        if is_loose {
            let id = LooseEnd::Link.placeholder_id(&written);
            linked.loose_ends.push((id, line));
        }
        linked.losses.extend(lost.map(|target| Loss {
            line,
            relation: Relation::Links,
            target,
        }));
    }

    /// A site's own addresses and its built files are not in the tree, but its sources are.
    fn is_expected_in_tree(&self, link: &Link, target: &str) -> bool {
        let is_site_address =
            matches!(link.base, Base::Site | Base::Include) || link.path.starts_with('/');
        let languages = self.links.tree.languages;
        !is_site_address && (is_markdown(target) || languages.claim(target).is_some())
    }
}
