//! The outlined languages. One more is a line in each of the two tables, and a query file.

use std::sync::OnceLock;

use codewake_engine::language::{Dialect, LanguageName};

use crate::preprocess::Preprocessor;
use crate::query::Query;

pub struct Description {
    pub name: LanguageName,
    pub extensions: &'static [&'static str],
    /// Starts its ids. Languages of one family can call each other.
    pub family: &'static str,
    /// Each file is a namespace, so ids hold its path.
    pub files_are_modules: bool,
}

const fn language(
    id: &'static str,
    title: &'static str,
    extensions: &'static [&'static str],
) -> Description {
    Description {
        name: LanguageName::new(id, title),
        extensions,
        family: id,
        files_are_modules: false,
    }
}

impl Description {
    const fn in_family(self, family: &'static str) -> Self {
        Self { family, ..self }
    }
}

pub const C: u8 = 0;
pub const CPP: u8 = 1;

/// Other files include these, so nothing in one is internal.
pub const HEADER_EXTENSIONS: [&str; 8] = ["h", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tpp"];

const CPP_EXTENSIONS: &[&str] = &[
    "cc", "cpp", "cxx", "c++", "cppm", "ixx", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tpp",
];

/// A language's place here is its dialect.
pub static LANGUAGES: [Description; 10] = [
    language("c", "C", &["c", "h"]),
    language("cpp", "C++", CPP_EXTENSIONS).in_family("c"),
    language("csharp", "C#", &["cs"]),
    language("java", "Java", &["java"]).in_family("jvm"),
    language("kotlin", "Kotlin", &["kt"]).in_family("jvm"),
    language("php", "PHP", &["php"]),
    language("ruby", "Ruby", &["rb", "rake"]),
    Description {
        files_are_modules: true,
        ..language("rust", "Rust", &["rs"])
    },
    language("scala", "Scala", &["scala"]).in_family("jvm"),
    language("swift", "Swift", &["swift"]),
];

/// Kept apart from the descriptions, so that a program which parses nothing links no grammar.
fn sources(id: &str) -> (tree_sitter::Language, &'static str, Preprocessor) {
    use Preprocessor::{Conditionals, Java, Kotlin, Macros, Nothing, Rust, Statements};
    macro_rules! query {
        ($($name:literal),+) => { concat!($(include_str!(concat!("../queries/", $name, ".scm"))),+) };
    }

    let (grammar, query, preprocessor) = match id {
        "c" => (tree_sitter_c::LANGUAGE, query!("c"), Macros),
        "cpp" => (tree_sitter_cpp::LANGUAGE, query!("c", "cpp"), Macros),
        "csharp" => (
            tree_sitter_c_sharp::LANGUAGE,
            query!("csharp"),
            Conditionals,
        ),
        "java" => (tree_sitter_java::LANGUAGE, query!("java"), Java),
        "kotlin" => (tree_sitter_kotlin_ng::LANGUAGE, query!("kotlin"), Kotlin),
        "php" => (tree_sitter_php::LANGUAGE_PHP, query!("php"), Nothing),
        "ruby" => (tree_sitter_ruby::LANGUAGE, query!("ruby"), Nothing),
        "rust" => (tree_sitter_rust::LANGUAGE, query!("rust"), Rust),
        "scala" => (tree_sitter_scala::LANGUAGE, query!("scala"), Nothing),
        "swift" => (tree_sitter_swift::LANGUAGE, query!("swift"), Statements),
        _ => unreachable!("`{id}` is described but has no grammar"),
    };
    (grammar.into(), query, preprocessor)
}

pub struct Grammar {
    pub language: tree_sitter::Language,
    pub query: Query,
    pub preprocessor: Preprocessor,
}

impl Grammar {
    pub fn of(dialect: u8) -> &'static Self {
        static GRAMMARS: [OnceLock<Grammar>; LANGUAGES.len()] =
            [const { OnceLock::new() }; LANGUAGES.len()];

        GRAMMARS[dialect as usize].get_or_init(|| {
            let id = LANGUAGES[dialect as usize].name.id;
            let (language, query, preprocessor) = sources(id);
            let query = Query::new(&language, query);
            Self {
                query: query.unwrap_or_else(|fault| panic!("the query for {id}, {fault}")),
                language,
                preprocessor,
            }
        })
    }
}

/// The bare grammar of a dialect, for a benchmark to measure against.
pub fn grammar(Dialect(dialect): Dialect) -> tree_sitter::Language {
    sources(LANGUAGES[dialect as usize].name.id).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tree_sitter_accepts_every_query() {
        for Description { name, .. } in &LANGUAGES {
            let (language, query, _) = sources(name.id);
            let compiled = tree_sitter::Query::new(&language, query);
            assert_eq!(compiled.err(), None, "{}", name.id);
        }
    }
}
