//! One module's share of the analysis of a range.

use std::iter;

use codewake_contracts::CommitSha;
use codewake_contracts::analysis::{Analysis, Semver};
use codewake_contracts::graph::Node;
use codewake_engine::analysis::walk;
use codewake_engine::facts::decode;
use codewake_engine::graph::{Symbol, Traits, View};
use codewake_engine::language::Module;
use codewake_engine::{Engine, Transition, path};
use codewake_git as git;
use codewake_languages::LANGUAGES;
use itertools::Itertools;

use super::blame::{Act, Blame};
use super::versions::{self, Tagged};
use crate::Result;
use crate::answer::{ModuleRelease, ReleaseNote};
use crate::snapshot::lines;

pub(super) struct Notes<'a> {
    pub git: &'a git::Repository,
    pub base: &'a CommitSha,
    pub head: &'a CommitSha,
    pub engine: &'a Engine,
    pub transition: &'a Transition,
    pub analysis: Analysis,
    /// All that the later tree has.
    pub modules: &'a [Module],
    pub blame: Blame,
}

impl Notes<'_> {
    pub fn of(&self, module: &Module, last: Option<&Tagged>) -> Result<ModuleRelease> {
        let analysis = &self.analysis;
        let verdict = analysis
            .modules
            .iter()
            .find(|it| it.name == module.name && it.directory == path::shown(&module.directory));
        let semver = match verdict {
            _ if self.modules.len() == 1 => analysis.semver,
            Some(verdict) => verdict.semver,
            None => Semver::Patch,
        };
        let mut changed = self.transition.files.iter();
        let is_changed =
            verdict.is_some() || changed.any(|file| self.holds(module, &file.path, None));

        let breaks = analysis
            .breaking
            .iter()
            .filter(|found| self.declares(module, &found.symbol));
        let breaking = breaks.map(|found| {
            let acts = [Act::Reshaped, Act::Edited, Act::Commented];
            self.note(&found.symbol, Some(&found.reason), &acts)
        });
        let added = analysis
            .changes
            .iter()
            .filter(|change| change.extends_api && self.declares(module, &change.symbol));
        let unjudged = analysis
            .unjudged
            .iter()
            .filter(|found| self.holds(module, &found.file, None));

        Ok(ModuleRelease {
            current_version: last.map(Tagged::current),
            next_version: match last {
                Some(last) if is_changed => last.next(semver),
                Some(last) => Some(last.current()),
                None => Some(versions::first(module)),
            },
            breaking: once_each(breaking),
            added: once_each(added.map(|change| self.note(&change.symbol, None, &[Act::Added]))),
            deprecated: self.deprecated(module)?,
            unjudged: unjudged.cloned().collect(),
            ..ModuleRelease::of(module, semver)
        })
    }

    fn deprecated(&self, module: &Module) -> Result<Vec<ReleaseNote>> {
        let graph = self.engine.graph();
        let edited = (self.transition.graph.previous.iter())
            .filter(|&(&node, _)| {
                graph.get(node).is_some()
                    && walk::owners(graph, node).all(|it| graph.traits(it).is_public())
            })
            .filter_map(|(&node, old)| old.as_ref().zip(graph.get(node)))
            .filter(|(_, new)| is_public(new) && self.holds(module, &new.path, Some(&new.language)))
            .sorted_by_key(|(_, new)| (&new.path, new.start_line));

        let mut notes = Vec::new();
        for (old, new) in edited {
            if let Some(reason) = self.deprecation(self.head, new)?
                && self.deprecation(self.base, old)?.is_none()
            {
                let acts = [Act::Commented, Act::Reshaped, Act::Edited];
                notes.push(self.note(&new.to_node(), Some(&reason), &acts));
            }
        }
        Ok(once_each(notes))
    }

    /// The words of a declaration that deprecate it. A type's members have lines of their own.
    fn deprecation(&self, commit: &CommitSha, symbol: &Symbol) -> Result<Option<String>> {
        let bytes = self
            .git
            .read_file(commit, &symbol.path)?
            .unwrap_or_default();
        // Where a file is the namespace, a docstring or a decorator may lie below the first line.
        let last = if symbol.kind.is_type() || !symbol.traits.contains(Traits::FILE_SCOPED) {
            symbol.start_line
        } else {
            symbol.end_line
        };

        let text = decode(&bytes);
        let lines = lines(&text, symbol.doc_line, last).zip(symbol.doc_line..);
        let mut lines = lines.skip_while(|(line, _)| !is_deprecation(prose(line)));
        Ok(lines.next().map(|(first, _)| {
            // Above the declaration, a sentence may go on to further lines.
            let comment = lines.take_while(|&(_, number)| number < symbol.start_line);
            let rest = comment.map(|(line, _)| prose(line));
            let rest = rest.take_while(|line| !line.is_empty() && !line.starts_with('@'));
            iter::once(prose(first)).chain(rest).join(" ")
        }))
    }

    fn note(&self, symbol: &Node, reason: Option<&str>, acts: &[Act]) -> ReleaseNote {
        ReleaseNote {
            symbol: symbol.clone(),
            reason: reason.map(str::to_owned),
            commit_sha: self.blame.commit(&symbol.id, acts),
        }
    }

    fn declares(&self, module: &Module, symbol: &Node) -> bool {
        let place = symbol.file.as_deref().or(symbol.directory.as_deref());
        self.holds(
            module,
            place.unwrap_or_default(),
            symbol.language.as_deref(),
        )
    }

    /// Whether `module` is the innermost around a path, among those of a language if it has any.
    fn holds(&self, module: &Module, path: &str, language: Option<&str>) -> bool {
        let family = |name: &str| LANGUAGES.named(name).map(|language| language.name());
        let around = self
            .modules
            .iter()
            .filter(|it| path::below(path, &it.directory).is_some());
        let rank = |it: &&Module| {
            (
                language.is_some_and(|name| family(name) == family(&it.language)),
                it.directory.len(),
            )
        };
        around.max_set_by_key(rank).contains(&module)
    }
}

/// The variants of a name for several builds are one thing to an importer.
fn once_each(notes: impl IntoIterator<Item = ReleaseNote>) -> Vec<ReleaseNote> {
    let identity = |note: &ReleaseNote| {
        let id = &note.symbol.id;
        let name_ends = id
            .rfind(&note.symbol.name)
            .map_or(id.len(), |start| start + note.symbol.name.len());
        (id[..name_ends].to_owned(), note.reason.clone())
    };
    notes.into_iter().unique_by(identity).collect()
}

/// A line without the marks of its comment.
fn prose(line: &str) -> &str {
    line.trim_start_matches(|letter: char| !letter.is_alphabetic() && !"@`".contains(letter))
        .trim_end_matches(['*', '/', ' '])
}

fn is_deprecation(prose: &str) -> bool {
    let lower = prose.to_lowercase();
    let marks = ["deprecated:", "deprecated(", "deprecated]", "@deprecated"];
    marks.iter().any(|mark| lower.starts_with(mark))
}

fn is_public(symbol: &Symbol) -> bool {
    symbol.traits.is_public() && !symbol.path.split('/').contains(&"internal")
}
