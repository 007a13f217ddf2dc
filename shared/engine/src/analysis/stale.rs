//! The mentions and links that a change made wrong and did not mend.

use codewake_contracts::analysis::{ChangeKind, StaleDoc};
use codewake_contracts::graph::NodeKind;
use codewake_extract::Facts;
use codewake_extract::markdown::{Document, Link, Mention};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

use super::comparison::Comparison;
use super::edits::{Edit, Unknown};
use super::{walk, wording};
use crate::docs::{Dangling, document_id, section_id};
use crate::graph::{Ix, Relation, Symbol, Traits, View};
use crate::{Engine, path};

/// Words that, in a path or a heading, mark an account of the past or text that is not ours.
const HISTORY_WORDS: [&str; 8] = [
    "changelog",
    "changelogs",
    "changeset",
    "chloggen",
    "relnotes",
    "releasenotes",
    "migrating",
    "upgrading",
];

/// Names that do so only when they are a whole file name, directory name or heading.
const HISTORY_NAMES: [&str; 14] = [
    "adr",
    "blog",
    "breakingchanges",
    "changes",
    "history",
    "migration",
    "migrationguide",
    "news",
    "proposals",
    "releases",
    "rfcs",
    "testdata",
    "vendor",
    "whatsnew",
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StaleMention {
    pub file: SmolStr,
    pub line: u32,
    pub section: SmolStr,
    /// What it pointed at, as that was before the change.
    pub target: Symbol,
    pub reason: String,
    /// Lines below its section's first.
    offset: u32,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Cause {
    /// The name stands for nothing now.
    Gone,
    /// The link, as it is written, leads nowhere now.
    Link(SmolStr),
    /// The symbol has another shape than when the section, which has this hash, was written.
    Reshaped(u64),
}

impl StaleMention {
    pub fn to_wire(&self) -> StaleDoc {
        StaleDoc {
            file: self.file.to_string(),
            line: self.line,
            symbol: self.target.to_node(),
            reason: self.reason.clone(),
            section: self.section.to_string(),
        }
    }

    /// Its line in a later version of its document, if it is stale in that tree too.
    pub fn still_stale(&self, view: &impl View, document: &Document) -> Option<u32> {
        let holder = |line| match document.section_at(line) {
            Some(index) => view.find(&section_id(&self.file, &document.sections[index].slug)),
            None => view.find(&document_id(&self.file)),
        };
        let is_answered = |line: u32| {
            holder(line).is_some_and(|holder| {
                view.outgoing(holder).any(|(relation, target)| {
                    relation != Relation::Within
                        && self.is_like_target(&view.symbol(target))
                        && view.lines(holder, relation, target).contains(&line)
                })
            })
        };

        let section = view.find(&self.section).map(|section| view.symbol(section));
        let expected = section
            .as_ref()
            .map_or(self.line, |section| section.start_line + self.offset);
        let lines: Vec<u32> = match &self.cause {
            Cause::Reshaped(hash) => {
                let is_unedited = section_hash(document, expected) == *hash;
                let is_reverted = view
                    .find(&self.target.id)
                    .is_some_and(|now| view.symbol(now).signature == self.target.signature);
                return (is_unedited && !is_reverted).then_some(expected);
            }
            _ if view.find(&self.target.id).is_some() && !self.target.kind.is_prose() => {
                return None;
            }
            Cause::Link(text) => document
                .links
                .iter()
                .filter(|link| written(link) == *text)
                .map(|link| link.line)
                .collect(),
            Cause::Gone => mentions_of(document, &self.target)
                .map(|mention| mention.line)
                .collect(),
        };

        let in_section =
            |line: &u32| section.is_none() || holder(*line) == view.find(&self.section);
        let unanswered = lines
            .into_iter()
            .filter(in_section)
            .filter(|&line| !is_answered(line));
        unanswered.min_by_key(|line| line.abs_diff(expected))
    }

    fn is_like_target(&self, symbol: &Symbol) -> bool {
        symbol.id == self.target.id
            || self.cause == Cause::Gone && last_name(symbol) == last_name(&self.target)
    }
}

/// What stale references are looked for in.
pub(super) struct Search<'s, 'a> {
    pub comparison: &'s Comparison<'a>,
    pub edits: &'s [Edit],
    pub unknown: &'s Unknown<'a>,
    pub engine: &'a Engine,
}

impl<'a> Search<'_, 'a> {
    /// By file and line. `reshaped` are the symbols whose old uses no longer fit.
    pub fn run(&self, dangling: &[Dangling], reshaped: &[Ix]) -> Vec<StaleMention> {
        let mut found = self.dangling(dangling);
        for &node in reshaped {
            found.extend(self.outdated(node));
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

    fn dangling(&self, dangling: &[Dangling]) -> Vec<StaleMention> {
        if dangling.is_empty() {
            return Vec::new();
        }
        let by_old_id: FxHashMap<&str, &Edit> = self
            .edits
            .iter()
            .map(|edit| (self.comparison.id(edit.from.unwrap_or(edit.node)), edit))
            .collect();

        let describe = |found: &Dangling| {
            let (document, target) = (
                self.current_document(&found.file, found.line)?,
                &found.target,
            );
            if target.kind.is_declaration() && self.unknown.may_hide_loss(target) {
                return None;
            }
            let (cause, reason) = match found.relation {
                Relation::Links => {
                    let link = link_to(document, found.line, target);
                    let link =
                        written(link.filter(|link| !self.leads_to_directory(&found.file, link))?);
                    let reason = format!("The link to {link} leads nowhere now.");
                    (Cause::Link(link), reason)
                }
                _ => (
                    Cause::Gone,
                    self.fate(target, by_old_id.get(target.id.as_str()).copied()),
                ),
            };
            Some(mention(
                &found.file,
                document,
                found.line,
                target,
                cause,
                reason,
            ))
        };
        dangling.iter().filter_map(describe).collect()
    }

    fn fate(&self, target: &Symbol, edit: Option<&Edit>) -> String {
        let name = &target.name;
        match edit.map(|edit| (edit.kind, self.comparison.latest(edit.node))) {
            Some((kind, new)) if kind != ChangeKind::Removed => wording::succession(target, new),
            _ if target.kind == NodeKind::File => format!("{} was moved or removed.", target.path),
            _ => format!("{name} was removed."),
        }
    }

    /// The mentions of a reshaped symbol in sections that the change left as they were.
    fn outdated(&self, node: Ix) -> Vec<StaleMention> {
        let (Some(old), Some(new)) = (self.comparison.before(node), self.comparison.after(node))
        else {
            return Vec::new();
        };
        let is_unedited = |&section: &Ix| {
            self.comparison
                .before(section)
                .is_some_and(|before| before.hashes == self.comparison.latest(section).hashes)
        };

        let mut found = Vec::new();
        for section in
            walk::related(self.comparison.incoming(node), Relation::Mentions).filter(is_unedited)
        {
            let file = self.comparison.path(section);
            for line in self.comparison.lines(section, Relation::Mentions, node) {
                let Some(document) = self.current_document(file, line) else {
                    continue;
                };
                if !shows_shape(document, line, old) {
                    continue;
                }
                let reason = format!(
                    "{} changed from `{}` to `{}`.",
                    old.name, old.signature, new.signature
                );
                found.push(mention(
                    file,
                    document,
                    line,
                    old,
                    Cause::Reshaped(section_hash(document, line)),
                    reason,
                ));
            }
        }
        found
    }

    /// A directory that lost its package or its README is still there while it holds any file.
    fn leads_to_directory(&self, file: &str, link: &Link) -> bool {
        let base = if link.path.starts_with('/') {
            ""
        } else {
            path::directory(file)
        };
        let directory = path::join(base, &link.path).filter(|_| link.fragment.is_none());
        directory.is_some_and(|directory| {
            let mut later = self.engine.files().range(format_smolstr!("{directory}/")..);
            later
                .next()
                .is_some_and(|(first, _)| path::below(first, &directory).is_some())
        })
    }

    fn document(&self, file: &str) -> Option<&'a Document> {
        match self.engine.facts(file)? {
            Facts::Markdown(document) => Some(document),
            _ => None,
        }
    }

    /// The document, unless at that line it tells of the past.
    fn current_document(&self, file: &str, line: u32) -> Option<&'a Document> {
        let document = self.document(file)?;
        let headings = document
            .section_at(line)
            .map(|section| document.heading_path(section))
            .unwrap_or_default();
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        (!stem.split('/').chain(headings).any(tells_of_the_past)).then_some(document)
    }
}

fn mention(
    file: &str,
    document: &Document,
    line: u32,
    target: &Symbol,
    cause: Cause,
    reason: String,
) -> StaleMention {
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

/// Whether a line is where a document would be wrong about a symbol's shape. A document that calls
/// a function is wrong in those calls, and a member's bare name says nothing of its shape.
fn shows_shape(document: &Document, line: u32, symbol: &Symbol) -> bool {
    let mut here = mentions_of(document, symbol).filter(|mention| mention.line == line);
    match symbol.kind {
        kind if kind.is_callable() && mentions_of(document, symbol).any(is_call) => {
            here.any(is_call)
        }
        NodeKind::Method | NodeKind::Field => here.any(|mention| mention.steps.len() > 1),
        _ => true,
    }
}

/// Whether a line is surely about a declaration. Far from its package, a bare private name is more
/// often a setting or template function that the declaration was named after.
fn is_about(file: &str, document: &Document, line: u32, symbol: &Symbol) -> bool {
    let is_code = |mention: &Mention| is_call(mention) || mention.steps.len() > 1;
    !symbol.kind.is_declaration()
        || symbol.traits.contains(Traits::EXPORTED)
        || symbol.directory() == path::directory(file)
        || mentions_of(document, symbol).any(|mention| mention.line == line && is_code(mention))
}

fn mentions_of<'a>(document: &'a Document, symbol: &Symbol) -> impl Iterator<Item = &'a Mention> {
    document.mentions.iter().filter(|mention| {
        mention
            .steps
            .last()
            .is_some_and(|step| path::file_name(&step.name) == last_name(symbol))
    })
}

fn is_call(mention: &Mention) -> bool {
    mention.steps.last().is_some_and(|step| step.called)
}

fn tells_of_the_past(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<&str> = name
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    let pairs = words.windows(2).map(<[&str]>::concat);

    HISTORY_NAMES.contains(&words.concat().as_str())
        || words
            .iter()
            .map(|&word| word.to_owned())
            .chain(pairs)
            .any(|word| HISTORY_WORDS.contains(&word.as_str()))
}

/// The link on a line that most resembles its lost target.
fn link_to<'a>(document: &'a Document, line: u32, target: &Symbol) -> Option<&'a Link> {
    let resemblance = |link: &&Link| {
        let by_fragment = link
            .fragment
            .as_ref()
            .is_some_and(|fragment| target.id.ends_with(&*fragment.to_lowercase()));
        let name = path::file_name(link.path.trim_end_matches('/'));
        (by_fragment, !name.is_empty() && target.path.contains(name))
    };
    document
        .links
        .iter()
        .filter(|link| link.line == line)
        .max_by_key(resemblance)
}

fn written(link: &Link) -> SmolStr {
    match &link.fragment {
        Some(fragment) => format_smolstr!("{}#{fragment}", link.path),
        None => link.path.clone(),
    }
}

fn section_hash(document: &Document, line: u32) -> u64 {
    document
        .section_at(line)
        .map_or(document.preamble_hash, |index| {
            document.sections[index].hash
        })
}

/// The name with which a mention of the symbol ends.
fn last_name(symbol: &Symbol) -> &str {
    if symbol.kind == NodeKind::File {
        path::file_name(&symbol.path)
    } else {
        symbol.short_name()
    }
}

#[cfg(test)]
mod tests {
    use super::tells_of_the_past;

    #[test]
    fn tells_history_from_guides() {
        for name in [
            "CHANGELOG",
            "CHANGELOG-1.2",
            "release-notes",
            "Release Notes for 2.0",
            "Change log",
            "NEWS",
            "Upgrading to v2",
        ] {
            assert!(tells_of_the_past(name), "{name}");
        }
        for name in [
            "README",
            "Command history",
            "Watching for changes",
            "RELEASING",
            "Database migration",
        ] {
            assert!(!tells_of_the_past(name), "{name}");
        }
    }
}
