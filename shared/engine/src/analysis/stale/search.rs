//! Finds the mentions and links that one change made stale.

use codewake_contracts::analysis::ChangeKind;
use codewake_contracts::graph::NodeKind;
use rustc_hash::FxHashMap;

use super::past::is_history;
use super::reading::{Usage, is_about, is_call, link_to, mentions_of, section_hash, shows_shape};
use super::{Cause, StaleMention};
use crate::analysis::comparison::Comparison;
use crate::analysis::doubt::Doubts;
use crate::analysis::edits::Edit;
use crate::analysis::{walk, wording};
use crate::docs::document::Document;
use crate::docs::{Dangling, document_id, section_id};
use crate::facts::Facts;
use crate::graph::{Ix, Relation, Symbol, View};
use crate::language::{Findings, Reshaped};
use crate::{Engine, FileChange};

/// What stale references are looked for in.
pub(in crate::analysis) struct StaleSearch<'s, 'a> {
    pub comparison: &'s Comparison<'a>,
    pub edits: &'s [Edit],
    pub doubts: &'s Doubts<'s, 'a>,
    pub engine: &'a Engine,
    pub files: &'s [FileChange],
}

impl<'a> StaleSearch<'_, 'a> {
    /// By file and line.
    pub fn run(&self, dangling: &[Dangling], findings: &Findings) -> Vec<StaleMention> {
        let mut found = self.dangling(dangling, &findings.still_answered);
        found.extend(self.drifted_anchors());
        for &symbol in &findings.reshaped {
            found.extend(self.outdated(symbol));
        }
        found.retain(|stale| {
            self.document(&stale.file)
                .is_some_and(|document| is_about(&stale.file, document, stale.line, &stale.target))
        });
        found.sort_by(|left, right| {
            (&left.file, left.line, &left.target.id).cmp(&(
                &right.file,
                right.line,
                &right.target.id,
            ))
        });
        found.dedup_by(|next, kept| {
            (&next.file, next.line, &next.target.name) == (&kept.file, kept.line, &kept.target.name)
        });
        found
    }

    fn dangling(&self, dangling: &[Dangling], still_answered: &[Ix]) -> Vec<StaleMention> {
        if dangling.is_empty() {
            return Vec::new();
        }
        let by_old_id: FxHashMap<&str, &Edit> = self
            .edits
            .iter()
            .map(|edit| (self.comparison.id(edit.from.unwrap_or(edit.node)), edit))
            .collect();

        let describe = |found: &Dangling| {
            let passage = self.current_passage(&found.file, found.line)?;
            let target = &found.target;
            let lost = self.comparison.find_before(&target.id);
            if target.kind.is_declaration()
                && lost.is_some_and(|node| {
                    still_answered.contains(&node) || self.doubts.may_hide_loss(node)
                })
            {
                return None;
            }
            let (cause, reason) = match found.relation {
                Relation::Links => {
                    let link = link_to(passage.document, found.line, target)?.written();
                    let reason = format!("The link to {link} leads nowhere now.");
                    (Cause::Link(link), reason)
                }
                _ => (
                    Cause::Gone,
                    self.fate(target, by_old_id.get(target.id.as_str()).copied())?,
                ),
            };
            Some(passage.stale(target, cause, reason))
        };
        dangling.iter().filter_map(describe).collect()
    }

    /// Nothing, if only its package has another name: an importer may call that what it likes.
    fn fate(&self, target: &Symbol, edit: Option<&Edit>) -> Option<String> {
        let name = &target.name;
        Some(
            match edit.map(|edit| (edit.kind, self.comparison.latest(edit.node))) {
                Some((ChangeKind::Moved, new)) if new.path == target.path && new.name == *name => {
                    return None;
                }
                Some((kind, new)) if kind != ChangeKind::Removed => {
                    wording::succession(target, new)
                }
                _ if target.kind == NodeKind::File => {
                    format!("{} was moved or removed.", target.path)
                }
                _ => format!("{name} was removed."),
            },
        )
    }

    /// The mentions of a reshaped symbol in sections that the change left as they were.
    fn outdated(&self, reshaped: Reshaped) -> Vec<StaleMention> {
        let node = reshaped.node;
        let (Some(old), Some(new)) = (self.comparison.before(node), self.comparison.after(node))
        else {
            return Vec::new();
        };
        let (mut found, mut is_called) = (Vec::new(), FxHashMap::default());
        for (section, line) in self.unedited_mentions(node) {
            let file = self.comparison.path(section);
            let Some(passage) = self.current_passage(file, line) else {
                continue;
            };
            let document = passage.document;
            let calls_it = || mentions_of(&document.mentions, old).any(is_call);
            let usage = Usage {
                is_called_in_document: *is_called.entry(file).or_insert_with(calls_it),
                needed_arguments: reshaped.needed_arguments,
            };
            if !shows_shape(document.mentions_on(line), old, usage) {
                continue;
            }
            let reason = if old.signature == new.signature {
                format!("{} no longer fits its old uses.", old.name)
            } else {
                format!(
                    "{} changed from `{}` to `{}`.",
                    old.name, old.signature, new.signature
                )
            };
            found.push(passage.stale(old, Cause::Reshaped(passage.section_hash()), reason));
        }
        found
    }

    /// Each line that mentions a node, with its section, if the change left that as it was.
    pub(super) fn unedited_mentions(&self, node: Ix) -> impl Iterator<Item = (Ix, u32)> {
        let comparison = self.comparison;
        let is_unedited = move |&section: &Ix| {
            let before = comparison.before(section);
            before.is_some_and(|before| before.hashes == comparison.latest(section).hashes)
        };
        let sections = walk::related(comparison.incoming(node), Relation::Mentions);

        sections.filter(is_unedited).flat_map(move |section| {
            let lines = comparison.lines(section, Relation::Mentions, node);
            lines.into_iter().map(move |line| (section, line))
        })
    }

    fn document(&self, file: &str) -> Option<&'a Document> {
        match self.engine.facts(file)? {
            Facts::Document(document) => Some(document),
            _ => None,
        }
    }

    /// `None` if at that line the document tells of the past.
    pub(super) fn current_passage<'p>(&'p self, file: &'p str, line: u32) -> Option<Passage<'p>> {
        let document = self.document(file)?;
        let is_past = is_history(self.engine.graph(), file, document, line);
        (!is_past).then_some(Passage {
            file,
            document,
            line,
        })
    }
}

/// A line of a document.
#[derive(Clone, Copy)]
pub(super) struct Passage<'a> {
    pub file: &'a str,
    pub document: &'a Document,
    pub line: u32,
}

impl Passage<'_> {
    pub fn section_hash(self) -> u64 {
        section_hash(self.document, self.line)
    }

    pub fn stale(self, target: &Symbol, cause: Cause, reason: String) -> StaleMention {
        let Self {
            file,
            document,
            line,
        } = self;
        let (section, start_line) = match document
            .section_at(line)
            .map(|index| &document.sections[index])
        {
            Some(section) => (section_id(file, &section.slug), section.start_line),
            None => (document_id(file), 1),
        };

        StaleMention {
            file: file.into(),
            line,
            section,
            target: target.clone(),
            reason,
            offset: line - start_line,
            cause,
        }
    }
}
