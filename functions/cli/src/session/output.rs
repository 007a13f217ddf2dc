//! Printing an answer, as text or as JSON, and the notes beside it.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use clap::ValueEnum;
use codewake_query::answer::Listing;
use serde::Serialize;

use super::Session;
use crate::failure::Misuse;
use crate::printout::Printout;
use crate::text::{printable_json, yellow};

impl Session {
    /// Refuses `--json` beside any `--format` but the one that it takes the place of.
    pub fn check_format<F: ValueEnum + PartialEq>(&self, format: F, default: F) -> Result<()> {
        match format.to_possible_value() {
            Some(named) if self.json && format != default => Err(Misuse::of(format!(
                "--format {} and --json each choose the output; drop one flag",
                named.get_name()
            ))),
            _ => Ok(()),
        }
    }

    /// Prints `value` under `--json`, and otherwise what `text` lays out.
    pub fn print(&self, value: &impl Serialize, text: impl FnOnce(&mut Printout)) -> Result<()> {
        if self.json {
            return self.print_json(value);
        }

        let mut out = self.printout();
        text(&mut out);
        Ok(out.print()?)
    }

    /// Prints a list, what was cut from it and its notes. JSON has only the items.
    pub fn print_list<Item: Serialize>(
        &self,
        listing: Listing<Item>,
        text: impl FnOnce(&mut Printout, &[Item]),
    ) -> Result<()> {
        self.print(&listing.items, |out| {
            text(out, &listing.items);
            out.left_out(listing.left_out());
        })?;

        if self.json && listing.left_out() > 0 {
            self.note(&format!(
                "the list is cut to {} of {}",
                listing.items.len(),
                listing.total
            ));
        }
        listing.notes.iter().for_each(|note| self.note(note));
        Ok(())
    }

    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        let json = if io::stdout().is_terminal() {
            serde_json::to_string_pretty(value)?
        } else {
            serde_json::to_string(value)?
        };
        self.write(&(printable_json(&json) + "\n"))
    }

    /// Prints text that is already safe for a terminal.
    pub fn write(&self, text: &str) -> Result<()> {
        let mut output = io::stdout().lock();
        output.write_all(text.as_bytes())?;
        Ok(output.flush()?)
    }

    /// Tells the user something that is not part of the answer.
    pub fn note(&self, note: &str) {
        let mut out = Printout::default();
        out.line(yellow("note: ") + note);
        out.print_aside();
    }
}
