//! Symbols stored by column, which compresses to about a dozen bytes a row.

use std::iter;

use codewake_contracts::graph::NodeKind;
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

use super::texts::Texts;
use super::{Symbol, Traits};

/// A place in a [`SymbolTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Row(u32);

impl Row {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Keeps no hashes and no doc lines. Rows are best pushed in order of file and line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SymbolTable {
    runs: Vec<Run>,
    names: Texts,
    signatures: Texts,
    labels: Vec<(NodeKind, Traits)>,
    /// From the end of the row before, if that is in the same run.
    gaps: Vec<i32>,
    heights: Vec<u32>,
}

/// Consecutive rows of one file, whose ids differ only by their names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Run {
    path: SmolStr,
    package: SmolStr,
    language: SmolStr,
    id_start: SmolStr,
    /// What follows the name. It is absent from an id that does not hold the name.
    id_end: Option<SmolStr>,
    rows: u32,
}

impl SymbolTable {
    /// The table of `symbols`, each with whether to keep its signature.
    pub fn new<'a>(symbols: impl Iterator<Item = (&'a Symbol, bool)>) -> Self {
        let mut table = Self::default();
        let mut line = 0;

        for (symbol, with_signature) in symbols {
            if !table.runs.last().is_some_and(|run| run.fits(symbol)) {
                table.runs.push(Run::starting_with(symbol));
                line = 0;
            }
            table
                .runs
                .last_mut()
                .expect("a run was just made sure of")
                .rows += 1;

            table.names.push(&symbol.name);
            table.signatures.push(if with_signature {
                &symbol.signature
            } else {
                ""
            });
            table.labels.push((symbol.kind, symbol.traits));
            table
                .gaps
                .push(symbol.start_line.wrapping_sub(line).cast_signed());
            table
                .heights
                .push(symbol.end_line.wrapping_sub(symbol.start_line));
            line = symbol.end_line;
        }
        table
    }

    pub fn rows(&self) -> impl Iterator<Item = Row> + use<> {
        (0..self.labels.len() as u32).map(Row)
    }

    pub fn name(&self, row: Row) -> &str {
        &self.names[row.index()]
    }

    pub fn kind(&self, row: Row) -> NodeKind {
        self.labels[row.index()].0
    }

    pub fn traits(&self, row: Row) -> Traits {
        self.labels[row.index()].1
    }

    /// Finds the ids of a few rows, without making every symbol.
    pub fn ids(&self) -> impl Fn(Row) -> SmolStr {
        let ends = self.runs.iter().scan(0, |end, run| {
            *end += run.rows;
            Some(*end)
        });
        let ends = ends.collect_vec();

        move |row| self.runs[ends.partition_point(|&end| end <= row.0)].id_of(self.name(row))
    }

    /// Every symbol, by row.
    pub fn symbols(&self) -> Vec<Symbol> {
        self.places().map(|place| self.symbol(&place)).collect()
    }

    /// Finds the symbols of a few rows, without making the others.
    pub fn some_symbols(&self) -> impl Fn(Row) -> Symbol {
        let places = self.places().collect_vec();
        move |row| self.symbol(&places[row.index()])
    }

    fn places(&self) -> impl Iterator<Item = Place<'_>> {
        let runs = self.runs.iter();
        let runs = runs.flat_map(|run| iter::repeat_n(run, run.rows as usize).enumerate());

        let mut end_line: u32 = 0;
        izip!(self.rows(), runs, &self.gaps, &self.heights).map(
            move |(row, (nth, run), &gap, &height)| {
                let start_line = if nth == 0 { 0 } else { end_line }.wrapping_add_signed(gap);
                end_line = start_line.wrapping_add(height);
                Place {
                    row,
                    run,
                    start_line,
                    end_line,
                }
            },
        )
    }

    fn symbol(&self, place: &Place) -> Symbol {
        let Place {
            row,
            run,
            start_line,
            end_line,
        } = *place;
        let name = self.name(row);
        Symbol {
            path: run.path.clone(),
            package: run.package.clone(),
            language: run.language.clone(),
            signature: self.signatures[row.index()].into(),
            doc_line: start_line,
            start_line,
            end_line,
            traits: self.traits(row),
            ..Symbol::new(run.id_of(name), self.kind(row), name)
        }
    }
}

/// What only the rows before it can tell of a row.
struct Place<'a> {
    row: Row,
    run: &'a Run,
    start_line: u32,
    end_line: u32,
}

impl Run {
    fn starting_with(symbol: &Symbol) -> Self {
        let around_name = symbol.id.rsplit_once(symbol.name.as_str());
        Self {
            path: symbol.path.clone(),
            package: symbol.package.clone(),
            language: symbol.language.clone(),
            id_start: around_name.map_or_else(|| symbol.id.clone(), |(start, _)| start.into()),
            id_end: around_name.map(|(_, end)| end.into()),
            rows: 0,
        }
    }

    fn fits(&self, symbol: &Symbol) -> bool {
        let id_end = symbol.id.strip_prefix(self.id_start.as_str());
        let id_end = id_end.and_then(|rest| rest.strip_prefix(symbol.name.as_str()));
        id_end.is_some()
            && id_end == self.id_end.as_deref()
            && self.path == symbol.path
            && self.package == symbol.package
            && self.language == symbol.language
    }

    fn id_of(&self, name: &str) -> SmolStr {
        match &self.id_end {
            Some(end) => format_smolstr!("{}{name}{end}", self.id_start),
            None => self.id_start.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_back_what_it_was_given() {
        let symbol = |id: &str, name: &str, path: &str, start_line, end_line| Symbol {
            path: path.into(),
            doc_line: start_line,
            start_line,
            end_line,
            ..Symbol::new(id, NodeKind::Function, name)
        };
        let symbols = [
            symbol("go:a.T", "T", "a/a.go", 3, 9),
            symbol("go:a.T.F", "T.F", "a/a.go", 4, 4),
            symbol("go:a.init@a.go#1", "init", "a/a.go", 11, 12),
            symbol("go:a.G", "G", "a/b.go", 1, 2),
            symbol("doc:README.md#use-it", "Use it", "README.md", 5, 8),
            symbol("doc:README.md#", "", "README.md", 9, 9),
        ];

        let table = SymbolTable::new(symbols.iter().map(|symbol| (symbol, true)));
        assert_eq!(table.symbols(), symbols);
        assert!(table.rows().map(table.ids()).eq(symbols.map(|it| it.id)));
        assert_eq!(table.runs.len(), 5);
    }
}
