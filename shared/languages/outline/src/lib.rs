//! Outlines the languages that are read through tree-sitter: their declarations, and the names
//! that those call. Nothing is resolved.
//!
//! A query file marks stretches of a parse tree (`mark`), `read` makes an `outline` of the marks,
//! and `link` puts the outlines of a tree in the graph.

mod languages;
mod link;
mod manifests;
mod mark;
mod outline;
mod preprocess;
mod query;
mod read;
mod syntax;

use codewake_engine::facts::{Chunk, Facts, decode};
use codewake_engine::language::{
    Claim, Depth, Dialect, Language, Parser, Role, Session, is_installed_or_built, is_test_path,
};
use codewake_engine::path;
use languages::LANGUAGES;
pub use languages::grammar;
use outline::Outline;

/// Every outlined language, as one entry of the registry.
pub struct Outlined;

impl Language for Outlined {
    fn name(&self) -> &'static str {
        "outline"
    }

    fn version(&self) -> u32 {
        3
    }

    fn depth(&self) -> Depth {
        Depth::Outlined
    }

    fn claim(&self, path: &str) -> Option<Claim> {
        let (dialect, role) = by_name(path::file_name(path))?;
        let role = match role {
            Role::Source if is_test(path) => Role::Test,
            // A test's package offers nothing.
            Role::Manifest if is_test(path) => Role::Dependency,
            role => role,
        };

        (!is_installed_or_built(path)).then(|| Claim {
            language: LANGUAGES[dialect].name,
            role,
            dialect: role.is_code().then_some(Dialect(dialect as u8)),
        })
    }

    fn session(&self) -> Option<Box<dyn Session>> {
        Some(Box::<link::Program>::default())
    }

    fn readings(&self, typed: &str) -> Vec<String> {
        let roots = ["crate::", "super::", "self::", "Self::"];
        let rest = roots.iter().find_map(|root| typed.strip_prefix(root));
        Vec::from_iter(rest.map(|rest| rest.replace("::", ".")))
    }

    fn speaks(&self, name: &str) -> bool {
        LANGUAGES.iter().any(|language| language.name.id == name)
    }
}

impl Parser for Outlined {
    fn extract(&self, Dialect(dialect): Dialect, bytes: &[u8], _: Option<&Facts>) -> Facts {
        let (outline, gaps) = read::read(dialect, &decode(bytes));
        Facts::code(outline, gaps)
    }

    fn chunks(&self, facts: &Facts) -> Vec<Chunk> {
        facts.content().map(Outline::chunks).unwrap_or_default()
    }
}

/// The place of a file's language in `LANGUAGES`, and what the file is unless it lies among tests.
fn by_name(name: &str) -> Option<(usize, Role)> {
    let mut languages = LANGUAGES.iter();
    if let Some((id, role)) = manifests::claim(name) {
        return Some((languages.position(|it| it.name.id == id)?, role));
    }

    let (_, extension) = name.rsplit_once('.')?;
    let dialect = languages.position(|it| it.extensions.contains(&extension))?;
    Some((dialect, Role::Source))
}

/// Adds the customs of Gradle, .NET, Xcode, Cargo and RSpec to those that most languages share.
fn is_test(file: &str) -> bool {
    let (stem, extension) = path::file_name(file).rsplit_once('.').unwrap_or_default();
    let holds_tests = |directory: &str| {
        directory.ends_with("Tests")
            || directory.ends_with("Test")
            || matches!((directory, extension), ("spec", "rb") | ("benches", "rs"))
    };
    // Below `src/main`, a folder called `test` is a package of the product.
    !file.contains("src/main/")
        && (is_test_path(file)
            || stem == "tests"
            || stem.ends_with("_unittest")
            || stem.ends_with("Tests")
            || path::directory(file).split('/').any(holds_tests))
}
