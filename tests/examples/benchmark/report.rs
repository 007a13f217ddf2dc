//! Medians, and Codewake's ratio to each of the others, as a Markdown table.

use crate::measure::{Measurement, megabytes};

#[derive(Default)]
pub struct Table {
    cells: Vec<Cell>,
}

struct Cell {
    row: String,
    column: &'static str,
    values: Vec<f64>,
}

impl Table {
    pub fn time(&mut self, task: &str, column: &'static str, measurement: Measurement) {
        self.add(format!("{task}, s"), column, measurement.seconds);
        if let Some(bytes) = measurement.peak_memory {
            self.size(&format!("{task}, peak memory"), column, bytes);
        }
    }

    pub fn size(&mut self, what: &str, column: &'static str, bytes: u64) {
        self.add(format!("{what}, MB"), column, megabytes(bytes));
    }

    pub fn print(&self) {
        println!("| Measure | Of | Median | Codewake's ratio to it |\n|---|---|---|---|");
        for ours in self.cells.iter().filter(|cell| cell.column == "codewake") {
            println!("| {} | codewake | {:.3} | |", ours.row, ours.median());
            for other in self
                .cells
                .iter()
                .filter(|cell| cell.column != "codewake" && compares(ours, cell))
            {
                let task = if other.row == ours.row {
                    ""
                } else {
                    ", cold tip"
                };
                println!(
                    "| | {}{task} | {:.3} | {:.3} |",
                    other.column,
                    other.median(),
                    ours.median() / other.median()
                );
            }
        }
    }

    fn add(&mut self, row: String, column: &'static str, value: f64) {
        match self
            .cells
            .iter_mut()
            .find(|cell| cell.row == row && cell.column == column)
        {
            Some(cell) => cell.values.push(value),
            None => self.cells.push(Cell {
                row,
                column,
                values: vec![value],
            }),
        }
    }
}

/// No other indexer has history, so ours is held against their one tip.
fn compares(ours: &Cell, other: &Cell) -> bool {
    other.row == ours.row || ours.row == "Whole history, s" && other.row == "Cold tip, s"
}

impl Cell {
    fn median(&self) -> f64 {
        let mut values = self.values.clone();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    }
}
