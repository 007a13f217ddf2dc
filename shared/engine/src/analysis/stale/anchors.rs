//! Links to a line of code, such as `tree.go#L40`, whose declaration is no longer on that line.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::search::StaleSearch;
use super::{Cause, StaleMention};
use crate::analysis::walk;
use crate::graph::{Ix, Relation, Symbol, View};
use crate::path;

impl StaleSearch<'_, '_> {
    pub(super) fn drifted_anchors(&self) -> Vec<StaleMention> {
        let (comparison, shifted) = (self.comparison, OnceCell::new());
        let edited = self
            .files
            .iter()
            .filter(|file| file.is_code() && !file.is_unknown());
        let mut found = Vec::new();

        for file in edited.filter_map(|file| comparison.find(&Symbol::file_id(&file.path))) {
            for (section, line) in self.unedited_mentions(file) {
                let Some(passage) = self.current_passage(comparison.path(section), line) else {
                    continue;
                };

                let name = path::file_name(comparison.path(file));
                let links = passage.document.links_on(line).iter();
                for link in
                    links.filter(|link| link.path.ends_with(name) && !link.is_defined_elsewhere)
                {
                    let Some(anchor) = link.line_anchor() else {
                        continue;
                    };
                    let shifted = shifted
                        .get_or_init(|| comparison.changes.shifted.iter().copied().collect());
                    if let Some((old, fate)) = self.drift(file, anchor, shifted) {
                        let reason = format!(
                            "The link to {} showed {}, which {fate}.",
                            link.written(),
                            old.name
                        );
                        let cause = Cause::Drifted(passage.section_hash());
                        found.push(passage.stale(old, cause, reason));
                    }
                }
            }
        }
        found
    }

    /// The declaration that was on a line of a file, and what became of it, unless it is there still.
    fn drift(
        &self,
        file: Ix,
        line: u32,
        shifted: &FxHashMap<Ix, u32>,
    ) -> Option<(&Symbol, String)> {
        let comparison = self.comparison;
        let held_line = |&node: &Ix| {
            comparison.before(node).is_some_and(|old| {
                let start = shifted.get(&node).copied().unwrap_or(old.start_line);
                covers(
                    old,
                    (line.saturating_add(old.start_line)).saturating_sub(start),
                )
            })
        };
        let declarations = walk::related(comparison.incoming_before(file), Relation::Within);
        let node = declarations
            .filter(held_line)
            .min_by_key(|&node| comparison.id(node))?;

        let fate = match comparison.after(node) {
            Some(new) if new.path != comparison.path(file) => format!("is now in {}", new.path),
            Some(new) if covers(new, line) => return None,
            Some(new) => format!("now starts on line {}", new.start_line),
            None if self.edits.iter().any(|edit| {
                edit.from == Some(node) && covers(comparison.latest(edit.node), line)
            }) =>
            {
                return None;
            }
            None => "is gone from there".to_owned(),
        };
        Some((comparison.before(node)?, fate))
    }
}

fn covers(symbol: &Symbol, line: u32) -> bool {
    (symbol.doc_line..=symbol.end_line).contains(&line)
}
