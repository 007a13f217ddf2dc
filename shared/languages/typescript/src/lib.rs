//! TypeScript and JavaScript, resolved as TypeScript's checker does it, with no Node and no `node_modules`.
//!
//! `extract` turns bytes into facts, `program` says which file an import names, `check` what the
//! names in a declaration mean, `link` which edges those make, and `api` what a change breaks.

mod api;
mod broken;
mod check;
mod examples;
mod extract;
mod facts;
mod ids;
mod inputs;
mod link;
mod lookup;
mod manifest;
mod paths;
mod program;
mod reshaped;
mod stdlib;
mod syntax;

use codewake_engine::facts::{Chunk, Facts, decode};
use codewake_engine::graph::{Symbol, Traits};
use codewake_engine::language::{
    Claim, Depth, Dialect, Examples, Language, Parser, Runner, Session, TypeName,
};
use codewake_engine::link::Linker;
use facts::Source;
use manifest::Manifest;

pub struct TypeScript;

impl Language for TypeScript {
    fn name(&self) -> &'static str {
        paths::TYPESCRIPT.id
    }

    fn version(&self) -> u32 {
        3
    }

    fn depth(&self) -> Depth {
        Depth::Resolved
    }

    fn claim(&self, path: &str) -> Option<Claim> {
        paths::claim(path)
    }

    fn session(&self) -> Option<Box<dyn Session>> {
        Some(Box::<Linker<program::Program>>::default())
    }

    fn speaks(&self, name: &str) -> bool {
        let names = [
            paths::TYPESCRIPT,
            paths::JAVASCRIPT,
            paths::VUE,
            paths::SVELTE,
        ];
        names.iter().any(|known| known.id == name)
    }

    fn runner(&self, file: &Symbol, _package: Option<&Symbol>) -> Option<Runner> {
        program::runner_of(file)
    }

    fn constructor(&self) -> Option<&'static str> {
        Some("constructor")
    }

    /// A default export may be imported under any name, by a file that is not read.
    fn is_entry(&self, symbol: &Symbol, first_line: &str) -> bool {
        symbol.traits.contains(Traits::EXPORTED) || first_line.contains("export default")
    }

    fn yielded_type<'a>(&self, symbol: &'a Symbol) -> Option<TypeName<'a>> {
        examples::yielded_type(symbol)
    }
}

impl Parser for TypeScript {
    fn extract(&self, dialect: Dialect, bytes: &[u8], _previous: Option<&Facts>) -> Facts {
        let text = decode(bytes);
        match paths::grammar(dialect) {
            Some(grammar) => {
                let (source, gaps) = extract::extract(grammar, &text);
                Facts::code(source, gaps)
            }
            None => {
                let (manifest, gaps) = Manifest::parse(&text);
                Facts::code(manifest, gaps)
            }
        }
    }

    fn chunks(&self, facts: &Facts) -> Vec<Chunk> {
        facts.content().map(Source::chunks).unwrap_or_default()
    }

    fn examples(&self) -> Option<Box<dyn Examples>> {
        Some(Box::<examples::Scanner>::default())
    }
}
