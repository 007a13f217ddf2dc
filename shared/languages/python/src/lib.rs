//! Python, resolved as pyright does it, with no interpreter and no installed packages.
//!
//! `parse` turns bytes into `facts`, `check` says what the names in a unit mean, `link` makes nodes
//! and edges of that, and `findings` says what a change breaks.

mod check;
mod docstring;
mod entries;
mod examples;
mod facts;
mod findings;
mod ids;
mod link;
mod lookup;
mod manifest;
mod parse;
mod program;
mod roles;
mod special;
mod standard;
mod types;

use codewake_engine::facts::{Chunk, Facts, Gaps, decode};
use codewake_engine::graph::Symbol;
use codewake_engine::language::{
    Claim, Depth, Dialect, Examples, Language, LanguageName, Parser, Role, Runner, Session,
    TestFilter, TypeName, comment_prose,
};
use codewake_engine::link::Linker;
use codewake_engine::path;
use manifest::Manifest;

const NAME: LanguageName = LanguageName::new("python", "Python");

const SOURCE: Dialect = Dialect(0);
const PYPROJECT: Dialect = Dialect(1);
const INI: Dialect = Dialect(2);

pub struct Python;

impl Language for Python {
    fn name(&self) -> &'static str {
        NAME.id
    }

    fn version(&self) -> u32 {
        2
    }

    fn depth(&self) -> Depth {
        Depth::Resolved
    }

    fn claim(&self, file: &str) -> Option<Claim> {
        let name = path::file_name(file);
        let is_source = name.ends_with(".py") || name.ends_with(".pyi");
        let lists_requirements = name.ends_with(".txt")
            && (file.contains("requirements") || name.starts_with("constraints"));
        let (role, dialect) = match name {
            "pyproject.toml" => (Role::Manifest, Some(PYPROJECT)),
            "setup.cfg" | "pytest.ini" | "tox.ini" => (Role::Manifest, Some(INI)),
            "pytest.toml" => (Role::Manifest, None),
            "poetry.lock" | "uv.lock" | "pdm.lock" | "pylock.toml" | "Pipfile" | "Pipfile.lock" => {
                (Role::Dependency, None)
            }
            _ if lists_requirements => (Role::Dependency, None),
            _ if is_source => (roles::of_source(file), Some(SOURCE)),
            _ => return None,
        };
        let (role, dialect) = if roles::is_installed(file) {
            (Role::Dependency, None)
        } else {
            (role, dialect)
        };
        Some(Claim {
            language: NAME,
            role,
            dialect,
        })
    }

    fn is_build_script(&self, file: &str) -> bool {
        path::file_name(file) == "setup.py"
    }

    fn session(&self) -> Option<Box<dyn Session>> {
        Some(Box::<Linker<program::Program>>::default())
    }

    fn runner(&self, file: &Symbol, _package: Option<&Symbol>) -> Option<Runner> {
        // A path that starts with a dash would be taken for an option.
        let prefix = if file.path.starts_with(['-', '@']) {
            "./"
        } else {
            ""
        };
        Some(Runner {
            program: "python -m pytest".into(),
            target: [prefix, &file.path].concat().into(),
            filter: TestFilter::Address("::".into()),
            tags: Vec::new(),
        })
    }

    fn yielded_type<'a>(&self, symbol: &'a Symbol) -> Option<TypeName<'a>> {
        examples::yielded_type(symbol)
    }

    fn constructor(&self) -> Option<&'static str> {
        Some("__init__")
    }

    fn is_entry(&self, symbol: &Symbol, _first_line: &str) -> bool {
        entries::is_entry(symbol)
    }

    fn documentation(&self, above: &[&str], source: &[&str]) -> String {
        docstring::of(source).unwrap_or_else(|| comment_prose(above.iter().copied()))
    }
}

impl Parser for Python {
    fn extract(&self, dialect: Dialect, bytes: &[u8], previous: Option<&Facts>) -> Facts {
        match dialect {
            PYPROJECT => {
                let (manifest, gaps) = Manifest::of_pyproject(&decode(bytes));
                Facts::code(manifest, gaps)
            }
            INI => Facts::code(Manifest::of_ini(&decode(bytes)), Gaps::default()),
            _ => {
                let previous = previous.and_then(Facts::content);
                let (source, gaps) = parse::parse(&parse::decode(bytes), previous);
                Facts::code(source, gaps)
            }
        }
    }

    fn chunks(&self, facts: &Facts) -> Vec<Chunk> {
        facts.content().map(link::chunks).unwrap_or_default()
    }

    fn examples(&self) -> Option<Box<dyn Examples>> {
        Some(Box::<examples::Reader>::default())
    }
}
