//! The commands that run a selection of tests.

use codewake_contracts::analysis::TaggedCommand;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::walk;
use crate::graph::{Ix, View};
use crate::language::{Languages, Runner, TestFilter};
use crate::path;

/// The test files of one unit that one command runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct TestRun {
    directory: SmolStr,
    runner: Runner,
    /// The names of its files in `directory`, or none if it has all that no other run names.
    files: Vec<SmolStr>,
    whole: bool,
}

#[derive(Default)]
pub(super) struct Commands {
    pub plain: Vec<String>,
    pub tagged: Vec<TaggedCommand>,
}

impl TestRun {
    /// The runs of some files of one unit, in order of their runners.
    pub fn of_files(
        languages: Languages,
        view: &impl View,
        files: impl Iterator<Item = Ix>,
        whole: bool,
    ) -> Vec<Self> {
        let files = files.collect_vec();
        let unit = files
            .first()
            .map_or("", |&file| walk::namespace(view, file));
        let with_runner = |node| {
            let file = view.symbol(node);
            let package = view.holders(node).next();
            let package = package.map(|package| view.symbol(package));
            Some((
                languages.of(&file)?.runner(&file, package.as_ref())?,
                file.path,
            ))
        };
        let files = files.into_iter().filter_map(with_runner).sorted();

        let run = |files: &[(Runner, SmolStr)]| {
            let (runner, first) = &files[0];
            let is_general = first != unit && runner.tags.is_empty();
            let named = files.iter().filter(|_| !is_general);
            Self {
                directory: path::directory(first).into(),
                runner: runner.clone(),
                files: named
                    .map(|(_, file)| path::file_name(file).into())
                    .collect(),
                whole,
            }
        };
        let files = files.collect_vec();
        let by_runner = files.chunk_by(|left, right| left.0 == right.0);
        by_runner.map(run).collect()
    }

    /// Sorted; the root is `.`.
    pub fn directories(runs: &[Self]) -> Vec<String> {
        let directories = runs.iter().map(|run| &run.directory).sorted().dedup();
        directories.map(|it| path::shown(it).to_owned()).collect()
    }

    /// One line for each run that has a selected test; `tests` are files and names.
    pub fn commands<'a>(
        runs: &[Self],
        tests: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Commands {
        let mut positions = FxHashMap::default();
        for (position, run) in runs.iter().enumerate() {
            let general = run.files.is_empty().then_some("");
            for file in run.files.iter().map(SmolStr::as_str).chain(general) {
                positions.insert((run.directory.as_str(), file), position);
            }
        }

        let mut names = vec![Vec::new(); runs.len()];
        for (file, name) in tests {
            let find = |file_name| positions.get(&(path::directory(file), file_name));
            if let Some(&position) = find(path::file_name(file)).or_else(|| find("")) {
                names[position].push(name);
            }
        }

        let (mut commands, mut unfiltered) = (Commands::default(), Vec::new());
        for (Self { runner, whole, .. }, names) in runs.iter().zip(names) {
            let command = match (whole, names.is_empty()) {
                (false, true) => continue,
                _ if runner.filter == TestFilter::None && runner.tags.is_empty() => {
                    unfiltered.push(runner);
                    continue;
                }
                (true, _) => runner.command_for_all(),
                (false, false) => runner.command_for(&names),
            };
            if runner.tags.is_empty() {
                commands.plain.push(command);
            } else {
                let tags = runner.tags.iter().map(SmolStr::to_string).collect();
                commands.tagged.push(TaggedCommand { tags, command });
            }
        }
        commands.plain.extend(Runner::commands_for_all(unfiltered));
        commands
    }
}
