//! The changes that can alter a test's outcome along no edge of the graph.

use std::cell::OnceCell;

use codewake_contracts::analysis::WideningCause;
use codewake_engine::facts::Facts;
use codewake_engine::language::{Findings, Inquiry, Role, is_test_data};
use codewake_engine::{Engine, FileChange, path};
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use crate::manifest::Manifest;
use crate::paths;
use crate::program::{Program, has_tests};

pub fn widen(program: &Program, inquiry: &Inquiry, findings: &mut Findings) {
    if !program.files.has_directory("") {
        return;
    }
    let inputs = Inputs {
        engine: inquiry.engine,
        program,
        changed: inquiry.files,
        importers: OnceCell::new(),
        tests: OnceCell::new(),
        loaded: loaded_by_runners(program, inquiry),
    };
    let mut users = Vec::new();
    for change in inquiry.files {
        if let Some((cause, files)) = inputs
            .users_of(change)
            .or_else(|| inputs.configured_by(change))
            .filter(|(_, files)| !files.is_empty())
        {
            findings.widened.push((cause, change.path.clone()));
            users.extend(files);
        }
    }
    let whole = inquiry.units.linking(users);
    findings
        .whole_units
        .extend(whole.into_iter().map(Into::into));
}

struct Inputs<'a> {
    engine: &'a Engine,
    program: &'a Program,
    changed: &'a [FileChange],
    /// Those that may import a changed file, by the file name that their specifiers end in.
    importers: OnceCell<FxHashMap<&'a str, Vec<Importer<'a>>>>,
    /// The files that have tests.
    tests: OnceCell<Vec<&'a str>>,
    /// The changed sources that a runner itself loads, each with the directory whose tests it bears on.
    loaded: FxHashMap<&'a str, &'a str>,
}

struct Importer<'a> {
    file: &'a str,
    specifier: &'a str,
}

/// What a runner's configuration imports, and the setup files whose exports a runner calls.
fn loaded_by_runners<'a>(
    program: &'a Program,
    inquiry: &Inquiry<'a>,
) -> FxHashMap<&'a str, &'a str> {
    let changed = inquiry.files.iter().map(|it| it.path.as_str());
    let changed = Vec::from_iter(changed.filter(|it| program.files.get(it).is_some()));
    let configured = |files: &[&'a str]| {
        let importers = inquiry.units.linking(files.iter().copied()).into_iter();
        importers
            .filter(|it| paths::configures_tests(it))
            .map(path::directory)
            .min()
    };
    let is_any_imported = configured(&changed).is_some();

    let found = changed.iter().filter_map(|&file| {
        let source = program.files.get(file)?;
        let is_called = !source.module.exports.is_empty()
            && program
                .setup_files(source, drop)
                .iter()
                .any(|it| it.path == file);
        let directory = match is_called {
            true => Some(program.layout.boundary_of(file)),
            false => is_any_imported.then(|| configured(&[file])).flatten(),
        };
        Some((file, directory?))
    });
    found.collect()
}

impl<'a> Inputs<'a> {
    /// The source files on which a changed file bears.
    fn users_of(&self, change: &'a FileChange) -> Option<(WideningCause, Vec<&'a str>)> {
        let (file, directory) = (change.path.as_str(), path::directory(&change.path));
        let is_ours = paths::claim(file).is_some();
        let digest = |facts: &Option<Facts>| Some(facts.as_ref()?.content::<Manifest>()?.digest);

        if is_ours && paths::is_lockfile(file) {
            Some((WideningCause::Dependency, self.below(directory)))
        } else if is_ours && !change.is_code() {
            let cause = if paths::is_package(file) {
                WideningCause::Dependency
            } else {
                WideningCause::Configuration
            };
            (digest(&change.before) != digest(&change.after))
                .then(|| (cause, self.below(directory)))
        } else if paths::configures_tests(file) {
            Some((WideningCause::Configuration, self.below(directory)))
        } else if is_ours && change.is_unknown() {
            Some((WideningCause::FailedParse, vec![file]))
        } else if is_ours {
            let mocks = file.contains("__mocks__/").then(|| self.mocked_by(file))?;
            Some((WideningCause::DynamicUse, mocks))
        } else if let Some(test) = self.snapshotted_in(file) {
            Some((WideningCause::TestData, vec![test]))
        } else if change.claim().is_some() && test_folder(file).is_none() {
            None
        } else {
            match self.importing(file) {
                none if none.is_empty() => Some((WideningCause::TestData, self.tests_around(file))),
                importers => Some((WideningCause::EmbeddedFile, importers)),
            }
        }
    }

    fn configured_by(&self, change: &FileChange) -> Option<(WideningCause, Vec<&'a str>)> {
        let directory = self.loaded.get(change.path.as_str())?;
        Some((WideningCause::Configuration, self.below(directory)))
    }

    fn below(&self, directory: &str) -> Vec<&'a str> {
        let files = self.program.files.iter().map(|file| file.path.as_str());
        files
            .filter(|file| path::below(file, directory).is_some())
            .collect()
    }

    /// `a/__mocks__/b.ts` stands in for `a/b.ts`, or else for a package.
    fn mocked_by(&self, mock: &str) -> Vec<&'a str> {
        let (directory, name) = mock.split_once("__mocks__/").unwrap_or_default();
        let real = self
            .program
            .find(&[directory, paths::split(name).0].concat(), false, drop);
        real.map_or_else(
            || self.below(directory.trim_end_matches('/')),
            |file| vec![&file.path],
        )
    }

    fn snapshotted_in(&self, snapshot: &str) -> Option<&'a str> {
        let test = snapshot
            .strip_suffix(".snap")
            .or(snapshot.strip_suffix(".snapshot"))?;
        let test = self
            .program
            .files
            .get(&test.replace("__snapshots__/", ""))?;
        Some(&test.path)
    }

    /// Those that import data, a style or an image.
    fn importing(&self, asset: &str) -> Vec<&'a str> {
        let program = self.program;
        let importers = self.importers.get_or_init(|| {
            let changed = self.changed.iter().flat_map(|it| written_as(&it.path));
            let mut importers: FxHashMap<_, _> = changed
                .map(|it| (path::file_name(it), Vec::new()))
                .collect();
            for file in program.files.iter() {
                for specifier in &file.module.specifiers {
                    let query = specifier.bytes().position(|byte| byte == b'?');
                    let name = path::file_name(&specifier[..query.unwrap_or(specifier.len())]);
                    if let Some(importers) = importers.get_mut(name) {
                        let file = &file.path;
                        importers.push(Importer { file, specifier });
                    }
                }
            }
            importers
        });

        let found = written_as(asset).flat_map(|name| {
            let candidates = importers.get(path::file_name(name)).into_iter().flatten();
            candidates.filter(move |Importer { file, specifier }| {
                program
                    .layout
                    .places(file, specifier)
                    .iter()
                    .any(|it| it == name)
            })
        });
        found.map(|importer| importer.file).collect()
    }

    /// Data among tests may be read by those of the nearest directory that has any, unless the tests
    /// of another language are nearer.
    fn tests_around(&self, data: &str) -> Vec<&'a str> {
        if !paths::is_test(data) && test_folder(data).is_none() {
            return Vec::new();
        }
        let tests = self.tests.get_or_init(|| {
            let tests = self.program.files.iter().filter(|file| has_tests(file));
            tests.map(|file| file.path.as_str()).collect()
        });
        if tests.is_empty() {
            return Vec::new();
        }
        // Within its test folder, what looks like a test may be more data.
        let folder = test_folder(data).unwrap_or(data);

        for directory in path::ancestors(path::directory(data)) {
            let is_below = |file: &&str| path::below(file, directory).is_some();
            let found = Vec::from_iter(tests.iter().copied().filter(is_below));

            if !found.is_empty() || directory.len() < folder.len() && self.has_any_tests(directory)
            {
                return found;
            }
        }
        Vec::new()
    }

    /// Whether a test file of any language lies at or below a directory.
    fn has_any_tests(&self, directory: &str) -> bool {
        let later = self.engine.files().range(format_smolstr!("{directory}/")..);
        let mut below = later.take_while(|(file, _)| path::below(file, directory).is_some());

        below.any(|(file, _)| {
            let claim = || self.engine.languages().claim(file);
            !is_fixture(file) && claim().is_some_and(|(_, claim)| claim.role == Role::Test)
        })
    }
}

/// `require` may leave out `.json`.
fn written_as(asset: &str) -> impl Iterator<Item = &str> {
    [asset].into_iter().chain(asset.strip_suffix(".json"))
}

fn is_fixture(file: &str) -> bool {
    is_test_data(file) || path::directory(file).contains("fixtures")
}

/// The outermost directory above a file that is for tests or their data.
fn test_folder(file: &str) -> Option<&str> {
    let folders = path::ancestors(path::directory(file)).filter(|&directory| {
        let name = path::file_name(directory);
        name.ends_with("fixtures") || paths::is_test(&format!("{name}/_"))
    });
    folders.last()
}
