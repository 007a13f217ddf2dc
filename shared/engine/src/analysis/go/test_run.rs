//! The `go test` lines that run a selection.

use std::borrow::Cow;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::analysis::packages::Packages;
use crate::graph::{Traits, View};

/// The longest `-run` pattern. Windows takes no longer command line, so past it the package runs whole.
const MAX_PATTERN_BYTES: usize = 30_000;

/// One directory whose tests are worth running.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRun {
    directory: SmolStr,
    /// It is outside the root's module, so `go` must start inside its own.
    nested: bool,
    whole: bool,
}

impl TestRun {
    pub(in crate::analysis) fn new<V: View>(
        packages: &Packages<V>,
        directory: &str,
        whole: bool,
    ) -> Self {
        let is_nested = |package| {
            packages
                .view()
                .traits(package)
                .contains(Traits::NESTED_MODULE)
        };
        Self {
            directory: directory.into(),
            nested: packages.packages(directory).any(is_nested),
            whole,
        }
    }

    pub fn directories(runs: &[Self]) -> Vec<String> {
        let shown = |run: &Self| {
            if run.directory.is_empty() {
                "."
            } else {
                &run.directory
            }
            .to_owned()
        };
        runs.iter().map(shown).collect()
    }

    /// One line for each directory that has a selected test; `tests` are directories and names.
    pub fn commands<'a>(
        runs: &[Self],
        tests: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Vec<String> {
        let names = tests.into_group_map();
        let command = |run: &Self| match names.get(run.directory.as_str()) {
            _ if run.whole => Some(run.whole_command()),
            Some(names) => Some(run.command(names)),
            None => None,
        };
        runs.iter().filter_map(command).collect()
    }

    fn command(&self, names: &[&str]) -> String {
        let pattern = names.iter().sorted_unstable().dedup().join("|");
        if pattern.len() > MAX_PATTERN_BYTES {
            return self.whole_command();
        }
        format!("{} -run '^({pattern})$'", self.whole_command())
    }

    fn whole_command(&self) -> String {
        let path = format!("./{}", self.directory);
        match self.directory.as_str() {
            "" => "go test .".to_owned(),
            _ if self.nested => format!("go -C {} test .", quoted(&path)),
            _ => format!("go test {}", quoted(&path)),
        }
    }
}

/// One word to a POSIX shell.
fn quoted(word: &str) -> Cow<'_, str> {
    if word
        .chars()
        .all(|c| c.is_alphanumeric() || "./_-".contains(c))
    {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(directory: &str) -> TestRun {
        TestRun {
            directory: directory.into(),
            nested: false,
            whole: false,
        }
    }

    #[test]
    fn a_directory_name_stays_one_shell_word() {
        let command = run("it's $(here)").command(&["TestB", "TestA"]);
        assert_eq!(
            command,
            r"go test './it'\''s $(here)' -run '^(TestA|TestB)$'"
        );
    }

    #[test]
    fn a_pattern_too_long_for_a_command_line_runs_the_package() {
        let names: Vec<String> = (0..5000)
            .map(|number| format!("TestCase{number}"))
            .collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        assert_eq!(run("sdk/trace").command(&names), "go test ./sdk/trace");
    }
}
