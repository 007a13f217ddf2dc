//! Saving an engine, and restoring one that reads each part when it first needs it.

mod saved;
mod table;

use std::collections::BTreeMap;
use std::mem;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
pub use saved::Saved;
use smol_str::SmolStr;
use table::Entry;

use crate::facts::Facts;
use crate::graph::Graph;
use crate::image::Image;
use crate::language::Languages;
use crate::layers::{self, Layer, Restack};
use crate::{Change, Engine};

/// Raised whenever the same tree would give another graph, analysis or saved bytes in every
/// language. Each language has a version of its own.
pub const VERSION: u32 = 6;

/// What a save does to the two stacks that the engine was restored from, or last saved.
pub struct Saving {
    pub image: Restack,
    pub state: Restack,
}

impl Engine {
    /// Afterwards the graph stands on its new image, and its nodes have other indices.
    pub fn save(&mut self) -> Saving {
        let ((image, restack), state) =
            rayon::join(|| Image::merged(&self.graph), || self.restack_state());

        let former = mem::replace(&mut self.graph, Graph::over(image));
        rayon::spawn(move || drop(former));
        self.docs.forget_names();

        self.unsaved.clear();
        self.state.truncate(state.kept);
        self.state.extend(state.added.clone());
        Saving {
            image: restack,
            state,
        }
    }

    /// Reads only the list of files. `state` starts at the bottom.
    pub fn restore(languages: Languages, image: Image, state: Vec<Layer>) -> Self {
        let (mut changes, mut saved) = (Vec::new(), FxHashMap::default());
        for (path, entry) in table::read(&state) {
            let Some(head) = entry.head else { continue };
            saved.extend(entry.saved.map(|it| (path.clone(), it)));
            let facts = Some(Facts::join(head, entry.content));
            changes.push(Change { path, facts });
        }

        let mut engine = Self {
            graph: Graph::over(image),
            state,
            is_restored: true,
            ..Self::new(languages)
        };
        let (files, own) = engine.apply(changes);
        engine.sessions.restore(&own, &mut saved);
        (engine.docs).restore(&files, &mut saved, engine.sessions.root_modules());
        engine
    }

    /// Whether it may still read the layers that it was restored from.
    pub fn is_restored(&self) -> bool {
        self.is_restored
    }

    fn restack_state(&self) -> Restack {
        let entry = |path: &SmolStr| (path.clone(), self.entry(path));
        let fresh: BTreeMap<_, _> = self.unsaved.par_iter().map(entry).collect();
        if fresh.is_empty() {
            let kept = self.state.len();
            return Restack { kept, added: None };
        }

        let sizes = Vec::from_iter(self.state.iter().map(Layer::size));
        let kept = layers::kept(&sizes, table::size(&fresh));

        let mut entries = table::read(&self.state[kept..]);
        entries.extend(fresh);
        entries.retain(|_, entry| kept > 0 || entry.head.is_some());
        let added = Some(table::write(entries));
        Restack { kept, added }
    }

    fn entry(&self, path: &str) -> Entry {
        let Some(facts) = self.files.get(path) else {
            return Entry::default();
        };
        let (head, content) = facts.split();
        let saved = match facts {
            Facts::Document(_) => self.docs.save(path),
            _ => (self.sessions.claiming(path)).and_then(|session| session.save(path)),
        };
        Entry {
            head: Some(head),
            content,
            saved,
        }
    }
}
