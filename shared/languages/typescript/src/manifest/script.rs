//! How a package runs its tests: the runner, and what its `test` script gives that.

use std::mem;

use codewake_engine::path;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use smol_str::SmolStr;

/// A script may call another, which may call a third.
const MAX_DEPTH: usize = 3;

const NODE: &[&str] = &[
    "--require",
    "-r",
    "--import",
    "--loader",
    "--experimental-loader",
];

/// Each runner with the options, among those that take a value, without which a test may fail.
const RUNNERS: [(&str, &[&str]); 11] = [
    ("vitest", &["--config", "-c", "--environment", "--root"]),
    ("react-scripts", &["--env"]),
    ("jest", &["--config", "-c", "--env", "--rootDir"]),
    (
        "mocha",
        &[
            "--config",
            "--require",
            "-r",
            "--import",
            "--loader",
            "--file",
            "--timeout",
            "-t",
            "--ui",
            "-u",
        ],
    ),
    ("ava", &["--config", "--timeout"]),
    ("tap", &[]),
    ("tape", &["--require", "-r"]),
    ("jasmine", &["--config", "--require"]),
    ("bun test", &["--preload"]),
    ("tsx --test", NODE),
    ("node --test", NODE),
];

/// The options of that kind which take none.
const SWITCHES: [&str; 4] = ["--exit", "--forceExit", "--runInBand", "--expose-gc"];

/// Those whose value is a file that runs before the tests.
const PRELOADS: [&str; 5] = ["--require", "-r", "--import", "--file", "--preload"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestScript {
    pub runner: SmolStr,
    /// Names and values.
    pub variables: Vec<(SmolStr, SmolStr)>,
    pub options: Vec<SmolStr>,
}

impl TestScript {
    /// Of the runner that `test` calls, or else a script such as `test:unit`, or else that is installed.
    pub fn of(package: &Value) -> Option<Self> {
        let scripts = &package["scripts"];
        let mut names = ["test", "test:unit", "unit"].into_iter();
        names
            .find_map(|name| Self::called_by(scripts, name, 0))
            .or_else(|| {
                let lists = [&package["devDependencies"], &package["dependencies"]];
                let mut runners = RUNNERS.into_iter().map(|(runner, _)| runner);
                let runner = runners.find(|it| lists.iter().any(|list| list.get(it).is_some()))?;
                Some(Self {
                    runner: runner.into(),
                    ..Self::default()
                })
            })
    }

    pub fn setup_files(&self) -> impl Iterator<Item = SmolStr> {
        let pairs = self.options.windows(2);
        let given = pairs
            .filter(|it| PRELOADS.contains(&it[0].as_str()))
            .map(|it| it[1].clone());
        given.chain((self.runner == "react-scripts").then(|| "src/setupTests".into()))
    }

    fn called_by(scripts: &Value, name: &str, depth: usize) -> Option<Self> {
        let script = scripts[name].as_str().filter(|_| depth < MAX_DEPTH)?;
        let words = words(script);
        let mut commands = words.split(|word| matches!(word.as_str(), "&&" | "||" | ";" | "|"));
        commands.find_map(|command| {
            let mut others = command.iter().skip(1).filter(|&it| it != name);
            Self::run_as(command)
                .or_else(|| others.find_map(|it| Self::called_by(scripts, it, depth + 1)))
        })
    }

    fn run_as(command: &[String]) -> Option<Self> {
        let position_of = |name| {
            let mut programs = command.iter().map(|it| path::file_name(it));
            programs.position(|it| it.trim_start_matches('_').trim_end_matches(".js") == name)
        };
        let named = RUNNERS.into_iter().filter_map(|(runner, kept)| {
            let (program, argument) = runner.split_once(' ').unwrap_or((runner, runner));
            position_of(argument)?;
            Some((position_of(program)?, runner, kept))
        });
        // A later name is an argument, as `tsx` is in `node --import tsx`.
        let (position, runner, kept) = named.min_by_key(|&(position, ..)| position)?;

        let (before, after) = command.split_at(position);
        let is_experimental = |word: &str| word.starts_with("--experimental-");
        let variables = before.iter().filter_map(|word| match word.split_once('=') {
            _ if is_experimental(word) => Some(("NODE_OPTIONS".into(), word.into())),
            Some((name, value)) if is_variable(name) && !value.contains('$') => {
                Some((name.into(), value.into()))
            }
            _ => None,
        });

        let (mut options, mut words) = (Vec::new(), after.iter().map(String::as_str));
        while let Some(word) = words.next() {
            let (name, value) = word.split_once('=').unzip();
            let name = name.unwrap_or(word);
            if kept.contains(&name) {
                let value = value
                    .or_else(|| words.next())
                    .filter(|it| !it.contains('$'));
                options.extend(value.into_iter().flat_map(|it| [name.into(), it.into()]));
            } else if SWITCHES.contains(&word) || is_experimental(word) && !word.contains("cover") {
                options.push(word.into());
            }
        }
        Some(Self {
            runner: runner.into(),
            variables: variables.collect(),
            options,
        })
    }
}

/// Without their quotes.
fn words(script: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    for letter in script.chars() {
        match (letter, quote) {
            ('"' | '\'', None) => quote = Some(letter),
            (' ', None) => words.push(mem::take(&mut word)),
            _ if quote == Some(letter) => quote = None,
            _ => word.push(letter),
        }
    }
    words.push(word);
    words.retain(|it| !it.is_empty());
    words
}

fn is_variable(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_')
}
