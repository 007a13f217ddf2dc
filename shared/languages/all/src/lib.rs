//! The registry of languages, and which reader takes which file.
//!
//! A new language is a crate, and a line in the list below.

mod classify;
mod reader;
mod unread;

pub use classify::classify;
use codewake_engine::language::{Languages, Parser};
pub use reader::{Reader, bears_on_graph, is_read, read_document};

/// Two lists, so that a program which never parses carries no grammar.
macro_rules! register {
    ($($language:expr),* $(,)?) => {
        pub const LANGUAGES: Languages = Languages(&[$(&$language,)* &unread::Unread]);

        /// In the order of [`LANGUAGES`].
        const PARSERS: &[&dyn Parser] = &[$(&$language),*];
    };
}

register![
    codewake_go::Go,
    codewake_python::Python,
    codewake_typescript::TypeScript,
    codewake_outline::Outlined,
    codewake_schema::Protobuf,
    codewake_schema::Sql,
];
