//! How a test runner is called, as data, so that stored evidence gives commands with no language at hand.

use std::borrow::Cow;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// The most bytes of names in a command. Windows takes no longer line, so past it all tests run.
const MAX_FILTER_BYTES: usize = 30_000;

/// A command that runs some tests from the root of the repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Runner {
    /// Shell words, quoted already.
    pub program: SmolStr,
    /// The package or file to run, as the program names it.
    pub target: SmolStr,
    pub filter: TestFilter,
    /// The build tags that its tests are behind. Those may need servers, so they run only on request.
    pub tags: Vec<SmolStr>,
}

/// How a runner is told to run only some of its target's tests.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum TestFilter {
    /// It cannot be, but it takes several targets at once.
    None,
    /// By a regular expression after this flag: `-run '^(TestA|TestB)$'`.
    Pattern(SmolStr),
    /// By one argument for each, whose parts this joins: `cart.py::TestCart::test_total`.
    Address(SmolStr),
}

impl Runner {
    pub fn command_for_all(&self) -> String {
        format!("{} {}", self.program, shell_word(&self.target))
    }

    /// As few commands as run all these targets, since a program may take long to start.
    pub fn commands_for_all(mut runners: Vec<&Self>) -> Vec<String> {
        runners.sort_unstable();
        let mut commands: Vec<(&str, String)> = Vec::new();
        for runner in runners {
            match commands.last_mut() {
                Some((program, command))
                    if *program == runner.program
                        && command.len() + runner.target.len() < MAX_FILTER_BYTES =>
                {
                    command.extend([" ", &shell_word(&runner.target)]);
                }
                _ => commands.push((&runner.program, runner.command_for_all())),
            }
        }
        commands.into_iter().map(|(_, command)| command).collect()
    }

    pub fn command_for(&self, tests: &[&str]) -> String {
        let tests = tests.iter().sorted_unstable().dedup();
        let command = match &self.filter {
            TestFilter::None => None,
            TestFilter::Pattern(flag) => {
                let pattern = format!("^({})$", tests.map(|name| literal(name)).join("|"));
                let all = self.command_for_all();
                Some(format!("{all} {flag} {}", shell_word(&pattern)))
            }
            TestFilter::Address(separator) => {
                let address = |name: &&str| {
                    let parts = [self.target.as_str()].into_iter().chain(name.split('.'));
                    shell_word(&parts.collect_vec().join(separator)).into_owned()
                };
                Some(format!("{} {}", self.program, tests.map(address).join(" ")))
            }
        };

        command
            .filter(|command| command.len() <= MAX_FILTER_BYTES)
            .unwrap_or_else(|| self.command_for_all())
    }
}

/// One word to a POSIX shell.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "./_-:,".contains(letter);
    if word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

/// A regular expression that matches just this text.
fn literal(text: &str) -> String {
    let escaped = |letter: char| {
        let backslash = r"\.+*?()|[]{}^$".contains(letter).then_some('\\');
        backslash.into_iter().chain([letter])
    };
    text.chars().flat_map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runner(target: &str, filter: TestFilter) -> Runner {
        Runner {
            program: "check".into(),
            target: target.into(),
            filter,
            tags: Vec::new(),
        }
    }

    #[test]
    fn targets_and_names_stay_text() {
        let runner = runner("./it's $(here)", TestFilter::Pattern("-run".into()));
        assert_eq!(
            runner.command_for(&["b (it's 1+1)", "a"]),
            r"check './it'\''s $(here)' -run '^(a|b \(it'\''s 1\+1\))$'"
        );
    }

    #[test]
    fn an_address_names_a_member_through_its_owner() {
        let runner = runner("tests/cart", TestFilter::Address("::".into()));
        assert_eq!(
            runner.command_for(&["Cart.total", "empty"]),
            "check tests/cart::Cart::total tests/cart::empty"
        );
    }

    #[test]
    fn a_filter_too_long_for_a_command_line_runs_the_whole_target() {
        let names = (0..5000).map(|number| format!("TestCase{number}"));
        let names = names.collect_vec();
        let names = names.iter().map(String::as_str).collect_vec();

        let runner = runner("./sdk/trace", TestFilter::Pattern("-run".into()));
        assert_eq!(runner.command_for(&names), "check ./sdk/trace");
    }
}
