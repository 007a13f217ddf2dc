//! The parts of the standard library through which the tree's own types flow: containers,
//! iterators, awaitables and a few functions. The rest of it is outside, like any dependency.
//!
//! `signatures.txt` holds them as Python, parsed a module at a time. A class there lists all its
//! public members. `_name` is the module `name` as seen without its signatures.

use std::sync::{LazyLock, OnceLock};

use codewake_engine::facts::Facts;
use codewake_modular::File;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use crate::facts::{Source, UnitKind};
use crate::types::{Module, Object, Place, Type, UnitRef};
use crate::{ids, parse};

/// The signatures of one module.
struct Section {
    text: &'static str,
    parsed: OnceLock<File<Source>>,
}

static SECTIONS: LazyLock<FxHashMap<&str, Section>> = LazyLock::new(|| {
    let named = |section: &'static str| {
        let (name, text) = section.split_once('\n')?;
        let parsed = OnceLock::new();
        Some((name.trim(), Section { text, parsed }))
    };
    include_str!("signatures.txt")
        .split('§')
        .filter_map(named)
        .collect()
});

/// Those of `builtins` and `typing`, which syntax refers to.
static CLASSES: LazyLock<FxHashMap<&str, Object>> = LazyLock::new(|| {
    let units = ["builtins", "typing"]
        .into_iter()
        .filter_map(module)
        .flat_map(Module::units);
    let classes = units
        .filter(|it| it.unit.kind == UnitKind::Class)
        .map(UnitRef::definition);
    classes
        .map(|class| (class.name(), Object::bare(class)))
        .collect()
});

/// The dotted path of each builtin.
static BUILTINS: LazyLock<FxHashMap<&str, String>> = LazyLock::new(|| {
    let names = include_str!("builtins.txt").split_whitespace();
    names
        .map(|name| (name, format!("builtins.{name}")))
        .collect()
});

static MODULES: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("modules.txt").split_whitespace().collect());

/// Whether a dotted name starts with one of the standard library's top-level modules.
pub fn has(dotted: &str) -> bool {
    MODULES.contains(ids::top_package(dotted))
}

/// What a dotted name that the tree lacks stands for.
pub fn import(dotted: &str) -> Type<'_> {
    match (module(dotted), dotted.strip_prefix('_')) {
        (Some(module), _) => Type::Module(module),
        (None, Some(bare)) if SECTIONS.contains_key(bare) => Type::Outside(bare),
        (None, _) => Type::Outside(dotted),
    }
}

/// A module that has signatures here.
pub fn module(dotted: &str) -> Option<Module<'static>> {
    let name = match dotted {
        "collections.abc" | "typing_extensions" => "typing",
        other => other,
    };
    let section = SECTIONS.get(name)?;
    Some(Module(section.parsed.get_or_init(|| {
        let (source, gaps) = parse::parse(section.text, None);
        File::new(format_smolstr!("/{name}"), &Facts::code(source, gaps))
    })))
}

pub fn builtins() -> UnitRef<'static> {
    module("builtins")
        .and_then(Module::body)
        .expect("it is embedded")
}

pub fn builtin(name: &str) -> Option<&'static str> {
    BUILTINS.get(name).map(String::as_str)
}

pub fn class(name: &str) -> Place<'static> {
    CLASSES[name].class
}

pub fn instance(name: &str) -> Type<'static> {
    Type::Instance(&CLASSES[name])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_section_parses() {
        assert!(SECTIONS.len() > 10);
        for name in SECTIONS.keys() {
            assert!(!module(name).unwrap().0.is_incomplete, "{name}");
        }
    }
}
