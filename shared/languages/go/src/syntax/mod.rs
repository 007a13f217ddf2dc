//! From the bytes of Go source and module files to facts. Nothing here knows a file's neighbours.

pub mod ast;
mod constraint;
mod embedding;
mod file;
mod lexer;
pub mod literal;
mod module;
mod packed;
mod parser;
mod token;

pub use constraint::Constraint;
pub use embedding::{MAX_EMBEDDING, too_deeply_embedded};
pub use file::{Decl, File, Hint, Import, Member, Outline, Placed};
pub use module::Module;
pub use packed::Packed;
pub use parser::{Detail, MAX_NESTING, parse};

/// Whether the go command passes over this path.
pub fn is_ignored(path: &str) -> bool {
    path.split('/')
        .any(|part| part == "testdata" || part.starts_with(['.', '_']))
}

/// Whether a path is part of a copy of other modules. A package may itself be named `vendor`.
pub fn is_vendored(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    let is_listing = (parts.next(), parts.next()) == (Some("modules.txt"), Some("vendor"));
    is_listing || parts.any(|part| part == "vendor")
}

pub fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
