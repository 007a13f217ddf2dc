//! Turns findings, which name nodes by index and come in any order, into evidence, which does neither.

use codewake_contracts::analysis::ChangeKind;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::breaks::UsedBreak;
use super::comparison::Comparison;
use super::edits::Edit;
use super::evidence::{Break, Evidence, Impact, StoredChange, Tests};
use super::gather::Gathered;
use super::impact::{self, Reach};
use super::rules::Rules;
use crate::graph::table::{Row, SymbolTable};
use crate::graph::{Ix, Symbol};
use crate::language::Shapes;

/// A node on one side of the change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Version {
    node: Ix,
    /// As it was, where that differs from how it is.
    former: bool,
}

struct Rows<'c, 'a> {
    comparison: &'c Comparison<'a>,
    rows: FxHashMap<Version, Row>,
}

impl Gathered {
    pub fn pack(self, comparison: &Comparison, rules: &Rules) -> Evidence {
        let (symbols, rows) = self.tabulate(comparison);

        let changes = self.edits.iter().map(|edit| StoredChange {
            symbol: rows.latest(edit.node),
            kind: edit.kind,
            from: edit.from.map(|from| rows.former(from)),
            folded: edit.folded,
            signatures: (self.signatures.get(&edit.node).cloned())
                .or_else(|| signatures(comparison, edit))
                .filter(|_| edit.kind == ChangeKind::Signature),
            extends_api: self.extending.contains(&edit.node),
        });
        let breaks = self
            .breaks
            .into_iter()
            .map(|UsedBreak { found, users }| Break {
                symbol: rows.former(found.node),
                exported_as: self.exported_as.get(&found.node).cloned(),
                accepted: comparison.before(found.node).is_some_and(|old| {
                    let name = self
                        .exported_as
                        .get(&found.node)
                        .unwrap_or(&old.name)
                        .clone();
                    rules.accepts_break(&Symbol {
                        name,
                        ..old.clone()
                    })
                }),
                rule: found.rule.name.into(),
                reason: found.reason,
                old: found.old,
                new: found.new,
                import_path: found.import_path,
                users: users
                    .into_iter()
                    .map(|user| (rows.latest(user.node), user.is_updated))
                    .sorted()
                    .collect(),
            });

        let mut selected = vec![false; rows.rows.len()];
        for &test in &self.selection.tests {
            selected[rows.latest(test).index()] = true;
        }

        Evidence {
            symbols,
            changes: changes.sorted().collect(),
            breaks: breaks.sorted().dedup().collect(),
            impact: rows.impact(&self.reach),
            tests: Tests {
                selected,
                runs: self.selection.runs,
                widened: self.widened,
                untested_reach: impact::direct_reach(comparison, &self.untested),
                untested: self
                    .untested
                    .iter()
                    .map(|&node| rows.latest(node))
                    .sorted()
                    .collect(),
            },
            ..Evidence::default()
        }
    }

    /// Only what changed keeps its signature: the long lists would be twice the size with them.
    fn tabulate<'c, 'a>(&self, comparison: &'c Comparison<'a>) -> (SymbolTable, Rows<'c, 'a>) {
        let users = self
            .breaks
            .iter()
            .flat_map(|used| used.users.iter().map(|user| user.node));
        let reached = self
            .reach
            .nearest
            .iter()
            .flat_map(|reached| [reached.symbol, reached.via]);
        let others = users
            .chain(reached)
            .chain(self.selection.tests.iter().copied());
        let mut with_signature: FxHashMap<Version, bool> =
            others.map(|node| (latest(node), false)).collect();

        let broken = self.breaks.iter().map(|used| used.found.node);
        let formers = broken.chain(self.edits.iter().filter_map(|edit| edit.from));
        with_signature.extend(formers.map(|node| (former(comparison, node), true)));
        with_signature.extend(self.edits.iter().map(|edit| (latest(edit.node), true)));

        let symbol = |version: Version| -> &Symbol {
            let former = comparison.before(version.node).filter(|_| version.former);
            former.unwrap_or_else(|| comparison.latest(version.node))
        };
        let entries = with_signature
            .into_iter()
            .map(|(version, signed)| (symbol(version), version, signed));
        let mut by_file = entries
            .into_group_map_by_with_hasher(|&(symbol, ..)| symbol.path.as_str(), FxBuildHasher)
            .into_iter()
            .collect_vec();
        by_file.sort_unstable_by_key(|&(path, _)| path);
        for (_, entries) in &mut by_file {
            entries.sort_unstable_by_key(|&(symbol, version, _)| {
                (symbol.start_line, &symbol.id, version.former)
            });
        }

        let entries = || by_file.iter().flat_map(|(_, entries)| entries);
        let table = SymbolTable::new(entries().map(|&(symbol, _, signed)| (symbol, signed)));
        let rows = entries()
            .map(|&(_, version, _)| version)
            .zip(table.rows())
            .collect();
        (table, Rows { comparison, rows })
    }
}

impl Rows<'_, '_> {
    fn latest(&self, node: Ix) -> Row {
        self.rows[&latest(node)]
    }

    fn former(&self, node: Ix) -> Row {
        self.rows[&former(self.comparison, node)]
    }

    fn impact(&self, reach: &Reach) -> Impact {
        let mut impact = Impact {
            distances: vec![0; self.rows.len()],
            total: reach.total,
            direct: reach.direct,
            ..Impact::default()
        };
        let by_row = reach
            .nearest
            .iter()
            .map(|reached| (self.latest(reached.symbol), reached));
        for (row, reached) in by_row.sorted_unstable_by_key(|&(row, _)| row) {
            impact.distances[row.index()] = reached.distance;
            impact.kinds.push(reached.kind);
            impact.vias.push(self.latest(reached.via));
        }
        impact
    }
}

fn signatures(comparison: &Comparison, edit: &Edit) -> Option<Shapes> {
    let old = &comparison.before(edit.from.unwrap_or(edit.node))?.signature;
    let new = &comparison.after(edit.node)?.signature;
    (old != new).then(|| Shapes {
        old: old.clone(),
        new: new.clone(),
    })
}

fn latest(node: Ix) -> Version {
    Version {
        node,
        former: false,
    }
}

fn former(comparison: &Comparison, node: Ix) -> Version {
    let was_modified = matches!(comparison.changes.previous.get(&node), Some(Some(_)))
        && comparison.after(node).is_some();
    Version {
        node,
        former: was_modified,
    }
}
