//! The layout of a text answer: lines, headings and aligned tables.

use std::io::{self, BufWriter, Write};

use codewake_contracts::graph::Node;

use crate::text::{Text, bold, cyan, dim, plain};

/// A longer cell overflows its own row, so that one long name does not push every row aside.
const WIDEST_COLUMN: usize = 56;

#[derive(Default)]
pub struct Printout {
    lines: Vec<Text>,
    /// The working directory within the checkout. Paths are shown from there, to be clickable.
    directory: String,
    indent: &'static str,
}

impl Printout {
    pub fn seen_from(directory: String) -> Self {
        Self {
            directory,
            ..Self::default()
        }
    }

    pub fn line(&mut self, text: impl Into<Text>) {
        self.lines.push(plain(self.indent) + text);
    }

    pub fn paragraph(&mut self, text: &str) {
        text.lines().for_each(|line| self.line(line));
    }

    /// Starts a new block at the margin.
    pub fn gap(&mut self) {
        self.indent = "";
        if !self.lines.is_empty() {
            self.lines.push(Text::default());
        }
    }

    /// Starts a block whose lines are indented.
    pub fn heading(&mut self, title: impl Into<Text>) {
        self.gap();
        self.line(title);
        self.indent = "  ";
    }

    /// A heading with the exact count, the first `limit` items as a table, and what was left out.
    /// An empty list prints nothing.
    pub fn section<Item>(
        &mut self,
        title: &str,
        items: &[Item],
        limit: usize,
        row: impl Fn(&Self, &Item) -> Vec<Text>,
    ) {
        if items.is_empty() {
            return;
        }
        self.heading(bold(title) + dim(format!(" ({})", items.len())));

        let shown = &items[..items.len().min(limit)];
        self.rows(shown, row);
        self.left_out(items.len() - shown.len());
    }

    pub fn rows<Item>(&mut self, items: &[Item], row: impl Fn(&Self, &Item) -> Vec<Text>) {
        let rows: Vec<_> = items.iter().map(|item| row(self, item)).collect();
        self.table(rows);
    }

    pub fn table(&mut self, rows: impl IntoIterator<Item = Vec<Text>>) {
        let rows: Vec<Vec<Text>> = rows.into_iter().collect();
        let columns = rows.iter().map(Vec::len).max().unwrap_or_default();
        let widths: Vec<usize> = (0..columns)
            .map(|column| {
                let widths = rows
                    .iter()
                    .filter_map(|row| row.get(column))
                    .map(Text::width);
                widths
                    .filter(|&width| width <= WIDEST_COLUMN)
                    .max()
                    .unwrap_or_default()
            })
            .collect();

        for row in rows {
            let mut line = Text::default();
            for (cell, &width) in row.into_iter().zip(&widths) {
                let gutter = if width.max(cell.width()) == 0 { 0 } else { 2 };
                let padding = width.saturating_sub(cell.width()) + gutter;
                line += cell + " ".repeat(padding);
            }
            self.line(line);
        }
    }

    pub fn left_out(&mut self, number: usize) {
        if number > 0 {
            self.line(dim(format!("… and {number} more (--all shows them)")));
        }
    }

    pub fn location(&self, file: &str, line: u32) -> Text {
        cyan(format!("{}:{line}", self.path(file)))
    }

    /// Where a node is: its `file:line`, a package's directory, or an outside symbol's package.
    pub fn place(&self, node: &Node) -> Text {
        match (&node.file, &node.directory) {
            (Some(file), _) => self.location(file, node.start_line.unwrap_or(1).max(1)),
            (None, Some(directory)) => cyan(format!("{directory}/")),
            (None, None) => dim(node.package.as_deref().unwrap_or_default()),
        }
    }

    pub fn path(&self, file: &str) -> String {
        let mut here = self
            .directory
            .split('/')
            .filter(|part| !part.is_empty())
            .peekable();
        let mut there = file.split('/').peekable();
        while here.peek().is_some() && here.peek() == there.peek() {
            here.next();
            there.next();
        }

        let parts: Vec<&str> = here.map(|_| "..").chain(there).collect();
        parts.join("/")
    }

    pub fn print(&self) -> io::Result<()> {
        self.write(
            &mut BufWriter::new(io::stdout().lock()),
            console::colors_enabled(),
        )
    }

    /// Prints to standard error. If that is closed, there is nobody left to tell.
    pub fn print_aside(&self) {
        drop(self.write(&mut io::stderr().lock(), console::colors_enabled_stderr()));
    }

    fn write(&self, output: &mut impl Write, coloured: bool) -> io::Result<()> {
        for line in &self.lines {
            writeln!(output, "{}", line.render(coloured).trim_end())?;
        }
        output.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_align_by_display_width() {
        let mut out = Printout::default();
        out.table([["世界", "", "a"], ["x", "", "b"]].map(|row| row.map(plain).to_vec()));

        let mut output = Vec::new();
        out.write(&mut output, false).unwrap();
        assert_eq!(String::from_utf8(output).unwrap(), "世界  a\nx     b\n");
    }

    #[test]
    fn paths_are_shown_from_the_working_directory() {
        let out = Printout::seen_from("render/json".to_owned());

        assert_eq!(out.path("render/json/a.go"), "a.go");
        assert_eq!(out.path("render/xml.go"), "../xml.go");
        assert_eq!(out.path("gin.go"), "../../gin.go");
    }
}
