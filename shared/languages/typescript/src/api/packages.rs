//! Pairs the published packages and their entry points, and hands what was found to the engine.

use codewake_contracts::analysis::{Notice, NoticeKind, Unjudged};
use codewake_engine::graph::{Symbol, View};
use codewake_engine::language::{ApiBreak, Findings, Inquiry, Rule};
use codewake_engine::path;
use itertools::Itertools;
use smol_str::SmolStr;

use super::entries::{self, Entry};
use super::reach::Reach;
use super::rules;
use super::ruling::{Break, Report};
use crate::check::Module;
use crate::paths;
use crate::program::{Program, Published};

/// An entry point that can still be imported.
pub struct KeptEntry<'a> {
    pub import_path: SmolStr,
    pub old: Module<'a>,
    pub new: Module<'a>,
}

pub struct Packages<'c, 'a> {
    pub before: &'a Program,
    pub after: &'a Program,
    pub inquiry: &'c Inquiry<'c>,
    pub findings: &'c mut Findings,
    pub report: Report,
}

impl<'a> Packages<'_, 'a> {
    pub fn compare(
        &mut self,
        reach: &Reach,
        old: Published<'a>,
        entries: &[Entry<'a>],
    ) -> Vec<KeptEntry<'a>> {
        let successor = self
            .after
            .layout
            .published()
            .find(|it| it.package.name == old.package.name);
        let Some(new) = successor else {
            self.package_lost(old, entries);
            return Vec::new();
        };
        self.requirements(old, new, entries);

        let successors = match reach.keeps_exports {
            true => entries.iter().map(|it| it.within(self.after)).collect(),
            false => entries::of(self.after, new),
        };
        let mut kept = Vec::new();
        for entry in entries {
            let namesakes = successors
                .iter()
                .filter(|it| it.import_path == entry.import_path);
            let successor =
                namesakes.min_by_key(|it| it.is_declarations() != entry.is_declarations());
            match (entry.module, successor.map(|it| it.module)) {
                (Some(old), Some(Some(new))) => kept.push(KeptEntry {
                    import_path: entry.import_path.clone(),
                    old,
                    new,
                }),
                (Some(_), None) => self.entry_lost(
                    entry,
                    rules::ENTRY_POINT_REMOVED,
                    "can no longer be imported",
                ),
                (Some(old), Some(None)) if self.after.files.get(old.path()).is_none() => {
                    self.entry_lost(entry, rules::ENTRY_POINT_REMOVED, "has lost its source");
                }
                (Some(_), Some(None)) => self.untraced(new, entry),
                // An entry point that is a build of the others says nothing that those do not.
                (None, _)
                    if entries.iter().any(|it| it.module.is_some())
                        && entry.import_path != old.package.name => {}
                (None, _) => self.untraced(old, entry),
            }
        }
        if successors
            .iter()
            .any(|new| entries.iter().all(|old| old.import_path != new.import_path))
        {
            self.findings.grown.push(manifest_of(new));
        }
        kept
    }

    /// What an importer needs to load a package: a version of Node, and a kind of module.
    fn requirements(&mut self, old: Published, new: Published, entries: &[Entry]) {
        if old.package.node != new.package.node && !new.package.node.is_empty() {
            self.findings.notices.push(Notice {
                kind: NoticeKind::MinimumVersion,
                file: manifest_of(new).into(),
                line: 1,
                reason: format!(
                    "{} now asks for Node {}.",
                    new.package.name, new.package.node
                ),
            });
        }

        if old.package.is_requirable && !new.package.is_requirable {
            // JavaScript that was written with `export` may always have been published so.
            let could_be_required = |entry: &&Entry| {
                let source = entry.module.map(|it| it.source());
                source.is_some_and(|it| it.is_commonjs || !it.is_javascript)
            };
            if let Some(entry) = entries.iter().find(could_be_required) {
                self.entry_lost(
                    entry,
                    rules::ENTRY_POINT_REMOVED,
                    "is no longer published as CommonJS",
                );
            }
        }
    }

    /// Notes the packages that were not published before.
    pub fn note_new(&mut self) {
        let known = Vec::from_iter(self.before.layout.published().map(|it| &it.package.name));
        let published = self.after.layout.published();
        let new = published.filter(|it| !known.contains(&&it.package.name));
        self.findings.grown.extend(new.map(manifest_of));
    }

    fn package_lost(&mut self, old: Published, entries: &[Entry]) {
        let manifest = manifest_of(old);
        if self
            .inquiry
            .files
            .iter()
            .any(|it| it.path == manifest && it.is_unknown())
        {
            let reason = "It does not parse.".to_owned();
            return self.findings.unjudged.push(Unjudged {
                file: manifest.into(),
                reason,
            });
        }
        let renamed = self
            .after
            .layout
            .published()
            .find(|it| it.directory == old.directory);
        if let Some(entry) = entries.iter().find(|it| it.module.is_some()) {
            match renamed {
                Some(new) => self.entry_lost(
                    entry,
                    rules::PACKAGE_RENAMED,
                    &format!("is now {}", new.package.name),
                ),
                None => self.entry_lost(entry, rules::PACKAGE_REMOVED, "is no longer published"),
            }
        }
    }

    fn entry_lost(&mut self, entry: &Entry, rule: Rule, fate: &str) {
        self.report.breaks.extend(entry.module.map(|module| Break {
            id: Symbol::file_id(module.path()),
            rule,
            reason: format!("{} {fate}", entry.import_path),
            name: None,
            new_id: None,
            import_path: entry.import_path.clone(),
        }));
    }

    /// Any source that changed in the package may be what the entry point is built from.
    fn untraced(&mut self, package: Published, entry: &Entry) {
        let is_its_own = |file: &str| {
            let holder = self
                .before
                .layout
                .package_of(file)
                .map(|(directory, _)| directory);
            holder == Some(package.directory)
                && paths::claim(file).is_some()
                && !paths::is_illustration(file)
        };
        let changed = self
            .inquiry
            .files
            .iter()
            .filter(|it| is_its_own(&it.path) && !paths::is_lockfile(&it.path));
        self.findings
            .unjudged
            .extend(changed.map(|change| Unjudged {
                file: change.path.to_string(),
                reason: format!("The source of {} was not found.", entry.import_path),
            }));
    }

    pub fn finish(self) {
        let (graphs, findings) = (self.inquiry.comparison, self.findings);
        let signature = |symbol: Option<&Symbol>| {
            symbol
                .map(|it| it.signature.to_string())
                .filter(|it| !it.is_empty())
        };
        for found in self
            .report
            .breaks
            .into_iter()
            .unique_by(|it| (it.id.clone(), it.rule))
        {
            let Some(node) = graphs.find_before(&found.id) else {
                continue;
            };
            let successor = found.new_id.and_then(|id| graphs.find(&id));
            let name = found.name.filter(|name| name != graphs.name(node));
            findings.exported_as.extend(name.map(|name| (node, name)));
            findings.breaks.push(ApiBreak {
                node,
                rule: found.rule,
                reason: found.reason + ".",
                old: signature(graphs.before(node)),
                new: signature(successor.and_then(|it| graphs.after(it))),
                import_path: found.import_path,
            });
        }
        findings.grown.extend(self.report.grown);
        findings.unjudged.extend(self.report.unjudged);
        findings.notices.extend(self.report.notices);
    }
}

fn manifest_of(package: Published) -> SmolStr {
    path::join(package.directory, "package.json")
        .unwrap_or_default()
        .into()
}
