//! Markdown to facts: the outline of a document, its links, and the code that it appears to name.
//!
//! Nothing here knows the file's path or its neighbours. The engine decides what a link or a
//! mention points at.

mod attributes;
mod containers;
mod destinations;
mod directives;
mod front_matter;
mod lines;
mod names;
mod outline;
mod reader;
#[cfg(test)]
mod tests;

pub use attributes::split_attributes;
use codewake_engine::docs::document::Document;
use codewake_engine::language::Parser;
pub use containers::quote_admonitions;
pub use lines::normalize;

/// Reads CommonMark with tables, and has `parsers` read its examples. Every text is a valid
/// document, so this cannot fail.
pub fn extract(text: &str, parsers: &[&dyn Parser]) -> Document {
    reader::read(&normalize(text), parsers)
}

/// The title, sections and chunks of a text, for a reader who has no use for its examples.
pub fn outline(text: &str) -> Document {
    extract(text, &[])
}

/// The text after the front matter, which is what a reader is shown.
pub fn body(normalized: &str) -> &str {
    &normalized[front_matter::read(normalized).end..]
}
