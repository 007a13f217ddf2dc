//! The standard library's declarations, embedded as Go source and parsed a package at a time.
//!
//! The Go command in this crate's `signatures` folder writes `signatures.txt`.

use std::sync::{Arc, LazyLock, OnceLock};

use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use super::program::{Directory, Origin, SourceFile};
use crate::syntax::{self, Detail};

/// The package that stands for Go's predeclared `error` and `comparable`.
pub const BUILTIN: &str = "builtin";

const ARCHIVES: [&str; 2] = [
    include_str!("predeclared.txt"),
    include_str!("signatures.txt"),
];

struct Stub {
    source: &'static str,
    parsed: OnceLock<Option<Directory>>,
}

static STUBS: LazyLock<FxHashMap<&str, Stub>> = LazyLock::new(|| {
    let sections = ARCHIVES
        .iter()
        .flat_map(|archive| archive.split('§').skip(1));
    let stub = |(path, source): (&'static str, _)| {
        (
            path.trim(),
            Stub {
                source,
                parsed: OnceLock::new(),
            },
        )
    };
    sections
        .filter_map(|section| section.split_once('\n'))
        .map(stub)
        .collect()
});

pub fn has(import_path: &str) -> bool {
    STUBS.contains_key(import_path)
}

pub fn package(import_path: &str) -> Option<&'static Directory> {
    let stub = STUBS.get(import_path)?;
    let parse = || {
        let facts = Arc::new(syntax::parse(stub.source, Detail::Headers, None));
        let file = SourceFile::new(
            format_smolstr!("{import_path}/stub.go"),
            Origin::Standard,
            facts,
        );
        Directory::new(vec![Arc::new(file)], None)
    };
    stub.parsed.get_or_init(parse).as_ref()
}

/// The packages that anyone may import and that declare an interface.
pub fn packages_with_interfaces() -> impl Iterator<Item = &'static Directory> {
    let wanted = STUBS
        .iter()
        .filter(|(path, stub)| !path.contains("internal") && stub.source.contains(" interface {"));
    wanted.filter_map(|(path, _)| package(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stub_parses() {
        assert!(STUBS.len() > 150);
        for path in STUBS.keys() {
            let directory = package(path).unwrap();
            assert_eq!(directory.files[0].facts.gaps.problems, [], "{path}");
        }
    }
}
