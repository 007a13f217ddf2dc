//! Where a link within the repository leads.

use std::iter;

use codewake_contracts::graph::NodeKind;
use codewake_contracts::is_markdown;
use itertools::Itertools;

use super::Tree;
use super::document::{Base, Link};
use super::index::Lookups;
use super::nodes::DocPage;
use super::pages::{Pages, site_name, without_extension};
use crate::facts::Facts;
use crate::graph::{Key, Relation, Symbol, Traits};
use crate::path;

/// How many symbolic links are followed in a row, and how many includes are searched for a heading.
const MAX_DETOURS: usize = 40;

/// What code hosts and site generators add to a path to find its page.
const PAGE_SUFFIXES: [&str; 8] = [
    "",
    "/README.md",
    "/readme.md",
    ".md",
    ".mdx",
    "/index.md",
    "/index.mdx",
    "/_index.md",
];

/// What a document watches when its links depend on which repository it is in.
pub(super) const OWN_NAMES: &str = "//";

pub(super) enum Destination {
    Node(Relation, Key),
    /// A document that has no such heading or anchor, and whether it surely has none once it is built.
    LacksFragment(Key, bool),
    /// Another repository, or a file that has no node, such as an image.
    Elsewhere,
    /// Nothing in the tree. The path is absent when it leaves the repository.
    Unknown(Option<String>),
}

/// What a path leads to, before its fragment is looked at.
enum Location<'a> {
    Page(&'a DocPage),
    Code(Key),
    Elsewhere,
    Nothing(Option<String>),
}

impl Location<'_> {
    fn exists(&self) -> bool {
        !matches!(self, Self::Nothing(_))
    }
}

pub(super) struct LinkResolver<'a> {
    pub pages: &'a Pages,
    pub tree: &'a Tree<'a>,
    pub lookups: &'a Lookups<'a>,
}

impl<'a> LinkResolver<'a> {
    pub fn resolve(&self, from: &'a DocPage, link: &Link) -> Destination {
        match self.locate(from, link) {
            Location::Page(page) => match self.node_in(page, link) {
                Some(key) => Destination::Node(Relation::Links, key),
                None => Destination::LacksFragment(page.key, page.surely_lacks(link)),
            },
            Location::Code(key) => Destination::Node(Relation::Mentions, key),
            Location::Elsewhere => Destination::Elsewhere,
            Location::Nothing(path) => Destination::Unknown(path),
        }
    }

    /// A page has the headings of those that it includes.
    fn node_in(&self, page: &'a DocPage, link: &Link) -> Option<Key> {
        let Some(fragment) = &link.fragment else {
            return Some(page.key);
        };
        let mut pending = vec![page];
        let mut budget = 0..MAX_DETOURS;

        while let Some(page) = pending.pop() {
            if let Some(key) = page.fragment(fragment) {
                return Some(key);
            }
            for (include, _) in page.includes.iter().zip(&mut budget) {
                if let Location::Page(included) = self.locate(page, include) {
                    pending.push(included);
                }
            }
        }
        None
    }

    fn locate(&self, from: &'a DocPage, link: &Link) -> Location<'a> {
        let (directory, written) = (path::directory(&from.path), link.path.as_str());
        let from_above =
            |written| path::ancestors(directory).map(move |base| self.at(base, written, link));

        match &link.base {
            _ if written.is_empty() => Location::Page(from),
            Base::Repository(address) if self.is_own(address) => self.at("", written, link),
            Base::Repository(_) => Location::Elsewhere,
            Base::Include => first_of(from_above(written)),
            Base::Site => {
                let pages = from_above(written).chain(from_above(without_extension(written)));
                first_of(pages.chain(self.by_name(written)))
            }
            // A site's root may be any directory above the page.
            Base::Document if written.starts_with('/') => {
                let in_site = from_above(written).filter(|it| matches!(it, Location::Page(_)));
                first_of(iter::once(self.at("", written, link)).chain(in_site))
            }
            // A site may serve `a/b.md` as `a/b/`, and then its own addresses start from there.
            Base::Document => {
                let served = (!is_markdown(written)).then(|| without_extension(&from.path));
                let in_site = served.into_iter().map(|base| self.at(base, written, link));
                let in_site = in_site.filter(|it| matches!(it, Location::Page(_)));
                first_of(iter::once(self.at(directory, written, link)).chain(in_site))
            }
        }
    }

    fn by_name(&self, written: &str) -> Option<Location<'a>> {
        let name = Some(site_name(written)).filter(|_| !written.contains('/'))?;
        self.lookups.watch(name);
        self.pages.only_one_named(name).map(Location::Page)
    }

    /// A tree does not say where it is hosted, but its root module is usually named after that.
    fn is_own(&self, address: &str) -> bool {
        self.lookups.watch(OWN_NAMES);
        let host = |name: &str| name.split('/').next().map(str::to_owned);

        self.tree.root_modules.iter().any(|module| {
            let module = module.to_lowercase();
            match host(&module) == host(address) {
                true => path::below(&module, address).is_some(),
                false => module
                    .split('/')
                    .any(|part| part == path::file_name(address)),
            }
        })
    }

    /// What `written`, which is the path of `link` or a form of it, leads to from `base`.
    fn at(&self, base: &str, written: &str, link: &Link) -> Location<'a> {
        let Some(target) = path::join(base, written) else {
            return Location::Nothing(None);
        };

        for suffix in PAGE_SUFFIXES {
            let candidate = format!("{target}{suffix}");
            if let Some(place) = self.document_at(candidate.trim_start_matches('/')) {
                return place;
            }
        }

        let is_there = |symbol: &&Symbol| {
            matches!(symbol.kind, NodeKind::File | NodeKind::Package) && symbol.path == target
        };
        let code = self
            .lookups
            .named(&target)
            .filter(is_there)
            .min_by_key(|symbol| (symbol.traits.contains(Traits::TEST), &symbol.id));
        match code {
            Some(symbol) => Location::Code(symbol.key()),
            None if self.is_or_is_behind_file(&target) => Location::Elsewhere,
            None if link.fragment.is_none() && self.tree.has_directory(&target) => {
                Location::Elsewhere
            }
            None => Location::Nothing(Some(target)),
        }
    }

    /// `None` unless a file that is named as a document is stands at `file`.
    fn document_at(&self, file: &str) -> Option<Location<'a>> {
        self.lookups.watch(file);
        let mut facts = self.tree.files.get(file).filter(|_| is_markdown(file))?;
        let mut file = file.to_owned();

        for _ in 0..MAX_DETOURS {
            let Facts::Symlink(written) = facts else {
                break;
            };
            let next = path::join(path::directory(&file), written);
            let Some(next) = next.filter(|_| !written.starts_with('/')) else {
                break;
            };

            self.lookups.watch(&next);
            facts = match self.tree.files.get(next.as_str()) {
                Some(facts) => facts,
                None if self.is_or_is_behind_file(&next) => break,
                None => return Some(Location::Nothing(Some(next))),
            };
            file = next;
        }
        Some(
            self.pages
                .get(&file)
                .map_or(Location::Elsewhere, Location::Page),
        )
    }

    /// A file where the path has a directory is a symbolic link or a submodule.
    fn is_or_is_behind_file(&self, target: &str) -> bool {
        path::ancestors(target).any(|above| {
            self.lookups.watch(above);
            self.tree.files.contains_key(above)
        })
    }
}

/// The first place that exists, or else the first that was tried inside the repository.
fn first_of<'a>(places: impl Iterator<Item = Location<'a>>) -> Location<'a> {
    let places = places.filter(|place| !matches!(place, Location::Nothing(None)));
    places
        .find_or_first(Location::exists)
        .unwrap_or(Location::Nothing(None))
}
