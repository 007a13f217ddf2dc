//! Go, resolved as its type checker does it, with no Go installed.
//!
//! `syntax` turns bytes into facts, `program` says which declarations exist, `check` what the names
//! in one of them mean, `link` what a change makes stale, `api` what it breaks for importers, and
//! `broken` what it breaks in the repository itself.

mod api;
mod broken;
mod callbacks;
mod check;
mod entries;
mod examples;
mod grammar;
mod ids;
mod inputs;
mod link;
mod lookup;
mod names;
mod notices;
mod paths;
mod program;
mod qualifiers;
mod runner;
mod shapes;
mod signature;
mod spelling;
mod stdlib;
pub mod syntax;
mod types;

use codewake_engine::facts::{self, Chunk, Facts, Gaps};
use codewake_engine::graph::Symbol;
use codewake_engine::language::{
    Claim, Depth, Dialect, Examples, Language, LanguageName, Parser, Runner, Session, TypeName,
};
use codewake_engine::link::Linker;
use syntax::{Detail, File, Module, Placed};

const NAME: LanguageName = LanguageName::new("go", "Go");

pub struct Go;

impl Language for Go {
    fn name(&self) -> &'static str {
        NAME.id
    }

    fn version(&self) -> u32 {
        4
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

    fn runner(&self, file: &Symbol, package: Option<&Symbol>) -> Option<Runner> {
        runner::of_file(file, package?)
    }

    fn yielded_type<'a>(&self, symbol: &'a Symbol) -> Option<TypeName<'a>> {
        signature::yielded_type(symbol)
    }

    fn may_share_tags(&self) -> bool {
        false
    }

    fn is_standard_package(&self, name: &str) -> bool {
        examples::is_standard_package(name)
    }

    fn is_built_in(&self, name: &str) -> bool {
        check::Builtin::parse(name).is_some()
    }

    fn readings(&self, typed: &str) -> Vec<String> {
        let dotted = names::dotted(typed);
        let holder = names::around_closure(&dotted).to_owned();
        vec![dotted, holder]
    }

    fn unversioned<'a>(&self, import_path: &'a str) -> &'a str {
        names::without_version(import_path)
    }

    fn documentation(&self, above: &[&str], _source: &[&str]) -> String {
        names::documentation(above)
    }

    fn is_entry(&self, symbol: &Symbol, first_line: &str) -> bool {
        entries::is_entry(symbol, first_line)
    }
}

impl Parser for Go {
    fn extract(&self, dialect: Dialect, bytes: &[u8], previous: Option<&Facts>) -> Facts {
        let text = facts::decode(bytes);
        let detail = match dialect {
            paths::MODULE => return Facts::code(Module::parse(&text), Gaps::default()),
            paths::VENDORED => Detail::Headers,
            _ => Detail::Bodies,
        };

        let mut file = syntax::parse(&text, detail, previous.and_then(Facts::content));
        let gaps = std::mem::take(&mut file.gaps);
        Facts::code(file, gaps)
    }

    fn chunks(&self, facts: &Facts) -> Vec<Chunk> {
        let decls = facts
            .content()
            .into_iter()
            .flat_map(|file: &File| &file.decls);
        decls.map(Placed::chunk).collect()
    }

    fn examples(&self) -> Option<Box<dyn Examples>> {
        Some(Box::<examples::DocumentExamples>::default())
    }
}
