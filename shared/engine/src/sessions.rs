//! The languages that a tree has files of, each with its state.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::graph::Graph;
use crate::language::{Languages, Memento, Relinked, Session};
use crate::{FileChange, Saved};

pub(crate) struct Sessions {
    pub languages: Languages,
    /// One for each language, in order.
    seats: Vec<Seat>,
}

/// A language has a session only while the tree, or the one before it, has a file of its own. So
/// whether it is asked for findings depends on those two trees alone.
#[derive(Default)]
struct Seat {
    session: Option<Box<dyn Session>>,
    files: usize,
}

/// The links of a tree that an engine stood at. It shares nearly all with that engine.
pub struct Precedent(Vec<Option<Memento>>);

/// What the tree of a precedent is to the next one.
#[derive(Clone, Copy)]
pub(crate) enum Likeness {
    Near,
    Same,
}

impl Sessions {
    pub fn new(languages: Languages) -> Self {
        Self {
            languages,
            seats: languages.iter().map(|_| Seat::default()).collect(),
        }
    }

    pub fn advance(
        &mut self,
        files: &[FileChange],
        precedent: Option<(&Precedent, Likeness)>,
        graph: &mut Graph,
    ) -> Relinked {
        let mut total = Relinked::default();
        for position in 0..self.seats.len() {
            let own: Vec<_> = of_language(files, position).cloned().collect();
            let memento =
                precedent.and_then(|(it, likeness)| Some((it.0[position].as_ref()?, likeness)));

            if let Some(session) = self.admit(position, &own) {
                let relinked = match memento {
                    Some((memento, Likeness::Same)) => session.return_to(&own, memento, graph),
                    Some((memento, Likeness::Near)) => session.advance(&own, Some(memento), graph),
                    None => session.advance(&own, None, graph),
                };
                total.files.extend(relinked.files);
                total.checked += relinked.checked;
            }
        }
        total
    }

    pub fn restore(&mut self, files: &[FileChange], saved: &mut FxHashMap<SmolStr, Saved>) {
        for position in 0..self.seats.len() {
            let files: Vec<_> = of_language(files, position).cloned().collect();
            if let Some(session) = self.admit(position, &files) {
                let saved = files.iter().map(|file| saved.remove(&file.path));
                session.restore(&files, saved.collect());
            }
        }
    }

    pub fn precedent(&self) -> Precedent {
        let memento = |seat: &Seat| Some(seat.session.as_ref()?.precedent());
        Precedent(self.seats.iter().map(memento).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn Session> {
        self.seats.iter().filter_map(|seat| seat.session.as_deref())
    }

    /// The names of the modules at the root.
    pub fn root_modules(&self) -> Vec<SmolStr> {
        let modules = self.iter().filter_map(|session| session.root_module());
        modules.map(|module| module.name).collect()
    }

    /// The session of the language that claims a path.
    pub fn claiming(&self, path: &str) -> Option<&dyn Session> {
        let (position, _) = self.languages.claim(path)?;
        self.seats[position].session.as_deref()
    }

    /// Counts a language's changed files in, and gives the session that is to take them.
    fn admit(&mut self, position: usize, changes: &[FileChange]) -> Option<&mut Box<dyn Session>> {
        let seat = &mut self.seats[position];
        if seat.files == 0 {
            let language = self.languages.0[position];
            seat.session = changes.first().and_then(|_| language.session());
        }

        seat.files += changes.iter().filter(|file| file.after.is_some()).count();
        seat.files -= changes.iter().filter(|file| file.before.is_some()).count();
        seat.session.as_mut()
    }
}

fn of_language(files: &[FileChange], position: usize) -> impl Iterator<Item = &FileChange> {
    let is_own = move |file: &&FileChange| file.claimed.is_some_and(|(by, _)| by == position);
    files.iter().filter(is_own)
}
