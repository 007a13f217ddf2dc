//! Turns the differences between trees into facts, reading and extracting as little as it can.

use codewake_contracts::is_markdown;
use codewake_engine::facts::Facts;
use codewake_engine::{Change, Engine};
use codewake_git::{Mode, Oid, Repository, Result};
use codewake_languages::Reader;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::parallel::map_files;
use crate::working_tree::Edited;
use crate::{Holding, Wanted, changes};

/// The source text that one generation of [`Recent`] stands for.
const GENERATION_BYTES: usize = 64 << 20;

/// A path with what it is to hold next.
pub(crate) type Difference = (String, Holding<Oid>);

/// All that it remembers only saves time, so it may run ahead of an engine, or fail halfway.
pub(crate) struct Feed {
    pub repository: Repository,
    pub markdown_only: bool,
    /// The version of each path that was read last, whose declarations the next one may reuse.
    latest: FxHashMap<String, Extracted>,
    /// The same for the paths that it has not read yet, from the engine that it started with.
    inherited: FxHashMap<String, Facts>,
    recent: Recent,
}

#[derive(Clone)]
struct Extracted {
    key: (Oid, Reader),
    facts: Facts,
    source_bytes: usize,
}

impl Feed {
    pub fn new(repository: Repository, engine: &Engine) -> Self {
        let sources = engine
            .files()
            .iter()
            .filter(|(_, facts)| !matches!(facts, Facts::Opaque));
        Self {
            repository,
            markdown_only: false,
            latest: FxHashMap::default(),
            inherited: sources
                .map(|(path, facts)| (path.to_string(), facts.clone()))
                .collect(),
            recent: Recent::default(),
        }
    }

    /// What leads from one tree to another, for an engine that is at `from` except at the `stale`
    /// paths, which are sorted.
    pub fn differences(
        &self,
        from: Option<Oid>,
        stale: &[String],
        to: Option<Oid>,
    ) -> Result<Vec<Difference>> {
        let changes = self.repository.diff(from, to)?.into_iter();
        let mut differences = changes
            .filter(|change| self.sees(&change.path) && stale.binary_search(&change.path).is_err())
            .map(|change| self.difference(change.path, change.new.map(|new| (new.mode, new.id))))
            .collect::<Result<Vec<_>>>()?;

        for path in stale {
            let entry = to
                .map(|tree| self.repository.entry(tree, path))
                .transpose()?
                .flatten();
            differences.push(self.difference(path.clone(), entry.map(|it| (it.mode, it.id)))?);
        }
        Ok(differences)
    }

    pub fn read(&mut self, differences: Vec<Difference>) -> Result<Vec<Change>> {
        for (path, holding) in &differences {
            if !matches!(holding, Holding::File(_)) {
                self.remember(path, None);
            }
        }

        changes(&differences, |wanted| {
            let extracted = map_files(wanted.iter().collect(), |file| self.extract(file));
            let extracted = extracted.into_iter().collect::<Result<Vec<_>>>()?;

            let mut facts = Vec::with_capacity(wanted.len());
            for (file, extracted) in wanted.iter().zip(extracted) {
                facts.push(extracted.as_ref().map(|it| it.facts.clone()));
                self.remember(file.path, extracted);
            }
            Ok(facts)
        })
    }

    /// Reads uncommitted files, for an engine that has their last versions.
    pub fn read_edits<'a>(
        &self,
        edits: impl Iterator<Item = &'a Edited>,
        engine: &Engine,
    ) -> Result<Vec<Change>> {
        let difference = |edited: &'a Edited| {
            let held = edited.edit.mode.map(|mode| (mode, edited.text.as_deref()));
            (
                edited.edit.path.clone(),
                holding(held, edited.symlink.clone()),
            )
        };
        let extract = |file: &Wanted<Option<&[u8]>>| {
            let previous = engine.facts(file.path);
            file.source.map(|text| file.reader.extract(text, previous))
        };

        let differences: Vec<_> = edits.map(difference).collect();
        changes(&differences, |wanted| {
            Ok(wanted.par_iter().map(extract).collect())
        })
    }

    pub fn sees(&self, path: &str) -> bool {
        !self.markdown_only || is_markdown(path)
    }

    fn difference(&self, path: String, held: Option<(Mode, Oid)>) -> Result<Difference> {
        let symlink = match held {
            Some((Mode::Symlink, blob)) if is_markdown(&path) => {
                self.repository.link_target(blob)?
            }
            _ => None,
        };
        Ok((path, holding(held, symlink)))
    }

    fn previous(&self, path: &str) -> Option<&Facts> {
        self.latest
            .get(path)
            .map(|latest| &latest.facts)
            .or_else(|| self.inherited.get(path))
    }

    /// `None` for a file that is passed over, or that a partial clone lacks.
    fn extract(&self, file: &Wanted<Oid>) -> Result<Option<Extracted>> {
        let key = (*file.source, file.reader);
        if let Some(known) = self.recent.get(&key) {
            return Ok(Some(known.clone()));
        }

        self.repository.with_blob(*file.source, |text| {
            let text = text.ok()?;
            Some(Extracted {
                key,
                facts: file.reader.extract(text, self.previous(file.path)),
                source_bytes: text.len(),
            })
        })
    }

    fn remember(&mut self, path: &str, extracted: Option<Extracted>) {
        self.inherited.remove(path);

        let displaced = match extracted {
            Some(extracted) => self.latest.insert(path.to_owned(), extracted),
            None => self.latest.remove(path),
        };

        if let Some(displaced) = displaced {
            self.recent.insert(displaced);
        }
    }
}

fn holding<Source>(held: Option<(Mode, Source)>, symlink: Option<String>) -> Holding<Source> {
    match held {
        None => Holding::Nothing,
        Some((Mode::File, source)) => Holding::File(source),
        Some(_) => symlink.map_or(Holding::Special, Holding::Symlink),
    }
}

/// Versions that were lately replaced. A side branch is done, undone, then redone by its merge,
/// and this makes the last two free. Two generations bound it, with no bookkeeping on a hit.
#[derive(Default)]
struct Recent {
    young: FxHashMap<(Oid, Reader), Extracted>,
    old: FxHashMap<(Oid, Reader), Extracted>,
    young_bytes: usize,
}

impl Recent {
    fn get(&self, key: &(Oid, Reader)) -> Option<&Extracted> {
        self.young.get(key).or_else(|| self.old.get(key))
    }

    fn insert(&mut self, extracted: Extracted) {
        if self.young_bytes > GENERATION_BYTES {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }

        let bytes = extracted.source_bytes;
        if self.young.insert(extracted.key, extracted).is_none() {
            self.young_bytes += bytes;
        }
    }
}
