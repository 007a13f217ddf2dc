//! The questions that linking a unit asks of the rest of the program, and a file's answers to them.

use std::hash::{BuildHasher, Hash};

use codewake_engine::facts::Content;
use codewake_engine::link::Lookup;
use codewake_engine::path;
use codewake_modular::{Module, Placed};
use xxhash_rust::xxh3::{Xxh3DefaultBuilder, xxh3_64};

use crate::facts::{Source, Unit};
use crate::paths;
use crate::program::SourceFile;

/// Saved links hold these numbers.
enum Question {
    Binding = 1,
    Export = 2,
    Exports = 3,
    Manner = 4,
    Specifier = 5,
    Stem = 6,
    Ambient = 7,
    Setup = 8,
    Boundaries = 9,
    Assigned = 10,
    Below = 11,
}

/// What does a file declare or import under this name, and of what shape?
pub fn binding(file: &SourceFile, name: &str) -> Lookup {
    about(Question::Binding, file.place, name)
}

/// What does a file itself export under this name?
pub fn export(file: &SourceFile, name: &str) -> Lookup {
    about(Question::Export, file.place, name)
}

/// Which names does a file itself export?
pub fn exports(file: &SourceFile) -> Lookup {
    about(Question::Exports, file.place, "")
}

/// What kind of module is a file, and whose names does it pass on?
pub fn manner(file: &SourceFile) -> Lookup {
    about(Question::Manner, file.place, "")
}

/// Where do the manifests say to look for what a file, or any beside it, imports by this specifier?
pub fn specifier(file: &SourceFile, specifier: &str) -> Lookup {
    let directory = xxh3_64(path::directory(&file.path).as_bytes());
    about(Question::Specifier, directory, specifier)
}

/// Which source files have this path, but for an extension or an `/index`?
pub fn stem(stem: &str) -> Lookup {
    about(Question::Stem, 0, stem)
}

/// Who declares this name globally or for another module, and of what shape?
pub fn ambient(name: &str) -> Lookup {
    about(Question::Ambient, 0, name)
}

/// Which files do the test runners load first?
pub fn setup() -> Lookup {
    about(Question::Setup, 0, "")
}

/// Which directories hold a project or a package?
pub fn boundaries() -> Lookup {
    about(Question::Boundaries, 0, "")
}

/// Which members do a file's statements assign to the top-level declaration of this name?
pub fn assigned(file: &SourceFile, holder: &str) -> Lookup {
    about(Question::Assigned, file.place, holder)
}

/// Which source files lie below this directory?
pub fn below(directory: &str) -> Lookup {
    about(Question::Below, 0, directory)
}

fn about(question: Question, place: u64, subject: &str) -> Lookup {
    Lookup::new(question as u64, place, xxh3_64(subject.as_bytes()))
}

fn fingerprint(answer: impl Hash) -> u64 {
    Xxh3DefaultBuilder.hash_one(answer)
}

impl Content for Source {
    const TAG: &'static str = "typescript.source";

    fn marks(&self) -> u8 {
        let is_global = self.ambient_names().next().is_some() || !self.setup_files.is_empty();
        u8::from(is_global) * Self::GLOBAL
    }
}

impl Module for Source {
    type Unit = Unit;

    fn units(&self) -> &[Placed<Unit>] {
        &self.units
    }

    fn identity(unit: &Unit) -> impl Hash + Eq {
        let first = unit.outlines.first();
        (first.map(|it| (&it.name, it.ordinal)), unit.shape)
    }

    fn answers(file: &SourceFile, mut answer: impl FnMut(Lookup, u64)) {
        let source = &**file.module;
        let own_stem = paths::split(&file.path).0;
        answer(stem(own_stem), 1);
        if path::file_name(own_stem) == "index" {
            answer(stem(path::directory(own_stem)), 1);
        }

        for directory in path::ancestors(path::directory(&file.path)) {
            answer(below(directory), 1);
        }

        let kind = (source.is_module, source.is_commonjs, source.is_javascript);
        answer(
            manner(file),
            fingerprint((kind, &source.stars, file.is_incomplete)),
        );
        for (name, position) in &source.names {
            answer(
                binding(file, name),
                source.units[*position as usize].unit.shape,
            );
            if let Some((holder, member)) = name.split_once('.') {
                answer(assigned(file, holder), fingerprint(member));
            }
        }
        for import in &source.imports {
            answer(binding(file, &import.local), fingerprint(import));
        }
        for exported in &source.exports {
            answer(export(file, &exported.name), fingerprint(exported));
            answer(exports(file), fingerprint(&exported.name));
        }
        for (name, position) in source.ambient_names() {
            let unit = &source.units[position].unit;
            answer(ambient(name), fingerprint((&unit.scope, unit.shape)));
        }
        if !source.setup_files.is_empty() {
            answer(setup(), fingerprint(&source.setup_files));
        }
    }
}
