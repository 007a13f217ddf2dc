//! An engine beside the texts that it was given, which checks itself against a cold build.

use std::collections::BTreeMap;
use std::mem;

use codewake_contracts::is_markdown;
use codewake_engine::facts::{Facts, decode};
use codewake_engine::graph::{Ix, Relation, Symbol, View};
use codewake_engine::image::Image;
use codewake_engine::language::{Language, Languages, Parser};
use codewake_engine::layers::{Layer, Restack};
use codewake_engine::settings::Settings;
use codewake_engine::{Change, Engine, Precedent, Transition};

pub type Files = BTreeMap<String, String>;

pub type Parsers = &'static [&'static dyn Parser];

pub fn files(texts: &[(&str, &str)]) -> Files {
    let owned = |&(path, text): &(&str, &str)| (path.to_owned(), text.to_owned());
    texts.iter().map(owned).collect()
}

pub struct Tree {
    parsers: Parsers,
    pub engine: Engine,
    pub files: Files,
    /// What each advance may take links from.
    pub precedent: Option<Precedent>,
    /// What [`Tree::restart`] last saved, of this tree or of the one that checks it.
    stored: Stored,
}

#[derive(Default)]
struct Stored {
    files: Files,
    image: Image,
    state: Vec<Layer>,
}

impl Tree {
    pub fn new(parsers: Parsers) -> Self {
        let languages = parsers.iter().map(|&parser| parser as &dyn Language);
        Self {
            parsers,
            engine: Engine::new(Languages(Vec::from_iter(languages).leak())),
            files: Files::new(),
            precedent: None,
            stored: Stored::default(),
        }
    }

    pub fn advance(&mut self, files: &Files) -> Transition {
        let changes = self.changes_to(files);
        self.engine.advance_with(changes, self.precedent.as_ref())
    }

    /// `precedent` was taken at `files`.
    pub fn return_to(&mut self, files: &Files, precedent: &Precedent) {
        let changes = self.changes_to(files);
        self.engine.return_to(changes, precedent);
    }

    fn changes_to(&mut self, files: &Files) -> Vec<Change> {
        let removed = self.files.keys().filter(|path| !files.contains_key(*path));
        let written = files
            .iter()
            .filter(|&(path, text)| self.files.get(path) != Some(text));

        let changes = removed
            .map(|path| Change {
                path: path.into(),
                facts: None,
            })
            .chain(written.map(|(path, text)| Change {
                path: path.into(),
                facts: Some(self.extract(path, text.as_bytes())),
            }))
            .collect();

        self.files.clone_from(files);
        changes
    }

    /// Goes on with an engine that was restored from this one, and has read nothing yet.
    pub fn restart(&mut self) {
        let Restack { kept, added } = self.engine.save().state;
        self.stored.state.truncate(kept);
        self.stored.state.extend(added);
        self.stored.image = self.engine.graph().base().clone();
        self.stored.files.clone_from(&self.files);
        *self = Self::restored(self.parsers, mem::take(&mut self.stored));
    }

    fn restored(parsers: Parsers, stored: Stored) -> Self {
        let blank = Self::new(parsers);
        let (image, state) = (stored.image.clone(), stored.state.clone());
        Self {
            engine: Engine::restore(blank.engine.languages(), image, state),
            files: stored.files.clone(),
            stored,
            ..blank
        }
    }

    pub fn extract(&self, path: &str, bytes: &[u8]) -> Facts {
        if is_markdown(path) {
            let document = codewake_markdown::extract(&decode(bytes), self.parsers);
            return Facts::document(document);
        }
        if let Some(settings) = Settings::at(path) {
            return settings.extract(bytes);
        }
        let read = || {
            let (position, claim) = self.engine.languages().claim(path)?;
            Some(self.parsers[position].extract(claim.dialect?, bytes, self.engine.facts(path)))
        };
        read().unwrap_or(Facts::Opaque)
    }

    /// Asserts that a cold build has this engine's graph, and so has an engine that is restored at the
    /// tree of the last check, advances and is saved.
    pub fn assert_reproducible(&mut self, context: &str) {
        let mut cold = Self::new(self.parsers);
        cold.advance(&self.files);
        assert_eq!(
            self.engine.files(),
            cold.engine.files(),
            "{context}: reuse changed the facts"
        );
        assert_eq!(
            dump(&self.engine),
            dump(&cold.engine),
            "{context}: not a cold build's graph"
        );

        let mut resumed = Self::restored(self.parsers, mem::take(&mut self.stored));
        resumed.advance(&self.files);
        assert_eq!(
            dump(&resumed.engine),
            dump(&cold.engine),
            "{context}: not a cold build's graph after a restart"
        );

        resumed.restart();
        assert_eq!(
            listing(&resumed.stored.image),
            listing(&Image::freeze(cold.engine.graph())),
            "{context}: not a cold build's image"
        );
        assert_eq!(resumed.engine.graph().size(), cold.engine.graph().size());
        assert_eq!(resumed.engine.files(), cold.engine.files(), "{context}");
        self.stored = resumed.stored;
    }
}

type Ends = Vec<(Relation, Ix)>;

/// All that an image says, indices and order included.
fn listing(image: &Image) -> Vec<(Symbol, Ends, Ends)> {
    let describe = |node| {
        let symbol = image.symbol(node);
        assert_eq!(image.find(&symbol.id), Some(node));
        let (outgoing, incoming) = (image.outgoing(node), image.incoming(node));
        (symbol, outgoing.collect(), incoming.collect())
    };
    image.nodes().map(describe).collect()
}

type Edges = Vec<(Relation, String, Option<u32>)>;

/// All that a graph holds, the engine's own edges and every line included.
fn dump(engine: &Engine) -> BTreeMap<String, (Symbol, Edges)> {
    let graph = engine.graph();
    let describe = |node| {
        let outgoing = graph
            .sites(node)
            .map(|(relation, to, line)| (relation, format!("to {}", graph.id(to)), line));
        let incoming = graph
            .incoming(node)
            .map(|(relation, from)| (relation, format!("from {}", graph.id(from)), None));
        let mut edges: Edges = outgoing.chain(incoming).collect();
        edges.sort();
        (graph.id(node).to_owned(), (graph.symbol(node), edges))
    };
    graph.nodes().map(describe).collect()
}
