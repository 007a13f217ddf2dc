//! Changed files that can alter a test's outcome along no edge of the graph.

mod data;
mod unseen;

use std::cell::OnceCell;

use codewake_contracts::analysis::WideningCause;
use codewake_engine::analysis::{Comparison, UnitSet, Units};
use codewake_engine::facts::Facts;
use codewake_engine::graph::{Traits, View};
use codewake_engine::language::{Findings, Inquiry};
use codewake_engine::{Engine, FileChange, path};
use data::Readers;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::program::Program;
use crate::syntax::{self, File, Module};

/// What the go command compiles or links beside Go files.
const NATIVE_EXTENSIONS: [&str; 17] = [
    "c", "cc", "cpp", "cxx", "f", "f90", "h", "hh", "hpp", "hxx", "m", "s", "S", "swig", "swigcxx",
    "sx", "syso",
];

const MODULE_FILES: [&str; 4] = ["go.mod", "go.sum", "go.work", "go.work.sum"];

/// The directories whose tests must all run, and why.
pub fn widen(program: &Program, inquiry: &Inquiry) -> Findings {
    if program.own_directories().next().is_none() {
        return Findings::default();
    }
    let (engine, packages) = (inquiry.engine, inquiry.units);
    let mut inputs = Inputs {
        engine,
        program,
        packages,
        changed: inquiry.files,
        readers: OnceCell::new(),
        built: UnitSet::default(),
        tested: UnitSet::default(),
        modules: Vec::new(),
        embed_patterns: FxHashMap::default(),
    };
    let files = inquiry.files.iter();
    let widened = files
        .filter_map(|file| Some((inputs.add(file)?, file.path.clone())))
        .collect();

    let Inputs {
        mut built,
        tested,
        modules,
        ..
    } = inputs;
    for module in modules.into_iter().unique() {
        built.extend(
            packages
                .directories()
                .filter(|directory| path::below(directory, module).is_some()),
        );
    }
    let mut whole = packages.linking(built);
    whole.extend(tested);

    Findings {
        widened,
        whole_units: whole.into_iter().map(SmolStr::new).collect(),
        unseen_uses: unseen::unseen_uses(program, inquiry.comparison),
        ..Findings::default()
    }
}

/// Whether a file says which versions of other modules are used, or is a copy of one.
fn is_dependency(file: &str) -> bool {
    !syntax::is_ignored(file)
        && (MODULE_FILES.contains(&path::file_name(file)) || syntax::is_vendored(file))
}

/// Whether a file is Go code of the repository's own packages.
fn is_source(file: &str) -> bool {
    file.ends_with(".go") && !syntax::is_ignored(file) && !syntax::is_vendored(file)
}

struct Inputs<'a> {
    engine: &'a Engine,
    program: &'a Program,
    changed: &'a [FileChange],
    readers: OnceCell<Readers<'a>>,
    packages: &'a Units<'a, Comparison<'a>>,
    /// Packages that are built differently, which their importers feel too.
    built: UnitSet<'a>,
    /// Packages of which only the own tests are affected.
    tested: UnitSet<'a>,
    /// Directories below which everything is built differently.
    modules: Vec<&'a str>,
    embed_patterns: FxHashMap<&'a str, Vec<&'a SmolStr>>,
}

impl<'a> Inputs<'a> {
    fn add(&mut self, file: &'a FileChange) -> Option<WideningCause> {
        let name = file.path.as_str();
        if is_dependency(name) {
            return self.add_dependency(file);
        }

        let directory = path::directory(name);
        let packages = self.packages;
        let package = packages.nearest(directory);
        let is_in_package = package == Some(directory);
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);

        let embedders = path::ancestors(directory)
            .filter_map(|above| packages.nearest(above))
            .dedup();
        let embedders = embedders
            .filter(|&embedder| self.embeds(embedder, name))
            .collect_vec();
        if !embedders.is_empty() {
            self.built.extend(embedders);
            return Some(WideningCause::EmbeddedFile);
        }

        if is_source(name) {
            let cause = source_cause(file)?;
            let affected = if name.ends_with("_test.go") {
                &mut self.tested
            } else {
                &mut self.built
            };
            affected.extend(package.filter(|_| is_in_package));
            return Some(cause);
        }
        if is_in_package && NATIVE_EXTENSIONS.contains(&extension) {
            self.built.extend(package);
            return Some(WideningCause::NativeCode);
        }
        let readers = (self
            .readers
            .get_or_init(|| Readers::new(self.program, packages, self.changed)))
        .of(file, self.engine.languages());
        self.tested.extend(&readers);
        (!readers.is_empty()).then_some(WideningCause::TestData)
    }

    fn add_dependency(&mut self, file: &'a FileChange) -> Option<WideningCause> {
        let [old, new] =
            [&file.before, &file.after].map(|it| it.as_ref().and_then(Facts::content::<Module>));
        if old
            .zip(new)
            .is_some_and(|(old, new)| old.means_the_same(new))
        {
            return None;
        }
        let vendor = path::ancestors(&file.path)
            .filter(|&above| path::file_name(above) == "vendor")
            .last();
        self.modules
            .push(path::directory(vendor.unwrap_or(&file.path)));
        Some(WideningCause::Dependency)
    }

    fn embeds(&mut self, package: &'a str, file: &str) -> bool {
        let (engine, view) = (self.engine, self.packages.view());
        let patterns = self.embed_patterns.entry(package).or_insert_with(|| {
            let sources = self
                .packages
                .files(package)
                .filter(|&source| view.traits(source).contains(Traits::EMBEDS_FILES));
            let decls = sources
                .filter_map(|source| go_file(engine.facts(view.path(source))))
                .flat_map(|source| &source.decls);
            decls
                .flat_map(|placed| &placed.decl.embed_patterns)
                .collect()
        });

        let relative = path::below(file, package).unwrap_or(file);
        patterns
            .iter()
            .any(|pattern| is_embedded(pattern, relative))
    }
}

/// Why a Go file's change may matter beyond its declarations.
fn source_cause(file: &FileChange) -> Option<WideningCause> {
    if file
        .before
        .iter()
        .chain(&file.after)
        .any(Facts::is_incomplete)
    {
        return Some(WideningCause::FailedParse);
    }

    let (before, after) = (go_file(file.before.as_ref()), go_file(file.after.as_ref()));
    if before.into_iter().chain(after).any(File::uses_cgo) {
        return Some(WideningCause::NativeCode);
    }

    let for_effect = |file: Option<&File>| {
        let imports = file.into_iter().flat_map(|file| &file.imports);
        let blank =
            imports.filter(|import| import.name.as_deref() == Some("_") && import.path != "embed");
        blank
            .map(|import| import.path.clone())
            .sorted()
            .collect_vec()
    };
    let constraints_differ = before
        .zip(after)
        .is_some_and(|(before, after)| before.constraint != after.constraint);
    (constraints_differ || for_effect(before) != for_effect(after))
        .then_some(WideningCause::BuildSetup)
}

fn go_file(facts: Option<&Facts>) -> Option<&File> {
    facts?.content()
}

/// Whether a `//go:embed` pattern takes in a file, itself or through a directory above it.
pub fn is_embedded(pattern: &str, file: &str) -> bool {
    let mut parts = file.split('/');
    pattern.trim_start_matches("all:").split('/').all(|wanted| {
        // A character class is taken to match anything, which errs towards running more.
        let wanted = wanted
            .split_once('[')
            .map_or_else(|| wanted.to_owned(), |(start, _)| format!("{start}*"));
        parts
            .next()
            .is_some_and(|part| wildmatch::WildMatch::new(&wanted).matches(part))
    })
}
