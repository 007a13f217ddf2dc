//! Links the mentions and the links of one document, and notes those that lost their target.

use codewake_contracts::is_markdown;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::LooseEnd;
use super::document::{Base, Form, Link, Mention};
use super::links::{Destination, LinkResolver};
use super::mentions::{Mentions, Miss};
use super::nodes::DocPage;
use crate::graph::{Edge, Key, Relation};
use crate::path;

/// Keyed by how a reference is written, so that it is recognised wherever an edit moves it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Targets {
    /// The first target of each [`spelling`].
    mentions: FxHashMap<Key, Key>,
    links: FxHashMap<SmolStr, Key>,
    /// All that it looked up, sorted.
    pub watched: Vec<Key>,
    /// They only save resolving the same mentions again.
    #[serde(skip)]
    answers: FxHashMap<(Key, Form), Answer>,
    /// The edges that the graph has for it, if its nodes are there too.
    #[serde(skip)]
    pub placed: Option<Vec<Edge>>,
}

impl Targets {
    /// For a document that has moved, and has yet to look anything up from there.
    pub fn for_another_path(&self) -> Self {
        Self {
            mentions: self.mentions.clone(),
            links: self.links.clone(),
            ..Self::default()
        }
    }
}

/// What a mention stands for. It holds until a change touches something that it `asked`.
struct Answer {
    found: Result<Vec<Key>, Miss>,
    /// The id of its placeholder.
    loose_end: Option<SmolStr>,
    asked: Vec<Key>,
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
    pub alterations: &'a Alterations<'a>,
}

/// What one advance means to documents.
pub(super) struct Alterations<'a> {
    /// The lookups whose answers it may have altered.
    pub touched: FxHashSet<Key>,
    /// The paths that it removed.
    pub removed: FxHashMap<Key, &'a str>,
}

impl PageLinker<'_> {
    pub fn run(mut self) -> LinkedPage {
        let mut linked = LinkedPage::default();
        self.mentions(&mut linked);
        for link in &self.page.document.links {
            self.link(link, &mut linked);
        }

        let Targets {
            watched, answers, ..
        } = &mut linked.targets;
        let asked = answers.values().flat_map(|answer| &answer.asked).copied();
        let all: FxHashSet<Key> = asked.chain(self.links.lookups.take_watched()).collect();
        watched.extend(all);
        watched.sort_unstable();
        linked
    }

    fn mentions(&mut self, linked: &mut LinkedPage) {
        let Targets {
            mentions, answers, ..
        } = &mut linked.targets;
        mentions.reserve(self.before.mentions.len());
        answers.reserve(self.before.answers.len());

        for mention in &self.page.document.mentions {
            let written = spelling(mention);
            let answer = answers.entry((written, mention.form)).or_insert_with(|| {
                let answer = self.answer(mention, written);
                if let Ok(keys) = &answer.found {
                    mentions.insert(written, keys[0]);
                }
                answer
            });

            let (line, relation) = (mention.line, Relation::Mentions);
            match &answer.found {
                Ok(keys) => {
                    let edges = keys.iter().map(|&key| Edge::new(relation, key, line));
                    linked.edges.extend(edges);
                }
                Err(Miss::Absent) => {
                    let loose_end = answer.loose_end.clone();
                    linked.loose_ends.extend(loose_end.map(|id| (id, line)));
                    let lost = self.before.mentions.get(&written);
                    linked.losses.extend(lost.map(|&target| Loss {
                        line,
                        relation,
                        target,
                    }));
                }
                Err(Miss::Unsure) => {}
            }
        }
    }

    fn answer(&mut self, mention: &Mention, written: Key) -> Answer {
        let earlier = self.before.answers.remove(&(written, mention.form));
        let holds = |answer: &Answer| {
            !answer
                .asked
                .iter()
                .any(|key| self.alterations.touched.contains(key))
        };
        earlier.filter(holds).unwrap_or_else(|| {
            let LinkResolver { lookups, tree, .. } = self.links;
            let resolver = Mentions::new(lookups, tree.languages, path::directory(&self.page.path));

            let found = resolver.resolve(mention);
            let loose_end = (found == Err(Miss::Absent)).then(|| resolver.loose_end(mention));
            Answer {
                loose_end: loose_end
                    .flatten()
                    .map(|(kind, name)| kind.placeholder_id(&name)),
                asked: lookups.take_watched(),
                found,
            }
        })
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
                let removed =
                    Some(Key::of(&path)).filter(|file| self.alterations.removed.contains_key(file));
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

/// The same for all mentions of one name by the same way, in whatever form.
fn spelling(mention: &Mention) -> Key {
    let import = mention.import.as_deref().map_or(0, |path| Key::of(path).0);
    Key(mention.steps.iter().fold(import, |hash, step| {
        xxh3_64_with_seed(step.name.as_bytes(), hash ^ u64::from(step.called))
    }))
}
