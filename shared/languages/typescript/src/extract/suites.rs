//! Recognises the calls that declare tests and suites.

use codewake_engine::graph::Traits;
use itertools::Itertools;

use super::draft::Draft;
use super::unit::Syntax;
use crate::syntax::{Kind, Role};

/// What may stand between a runner's word and its call, as in `it.skip`.
const MODIFIERS: [&str; 14] = [
    "concurrent",
    "each",
    "failing",
    "fails",
    "for",
    "only",
    "parallel",
    "runIf",
    "sequential",
    "serial",
    "shuffle",
    "skip",
    "skipIf",
    "todo",
];

pub struct Titled {
    pub title: String,
    pub is_suite: bool,
    pub traits: Traits,
}

impl Syntax<'_> {
    /// What a statement such as `it.each(cases)("adds", () => {})` declares.
    pub fn titled(&self, index: usize, draft: &Draft) -> Option<Titled> {
        if self.kind(index) != Kind::Call || !self.is_statement(index) {
            return None;
        }
        let (is_suite, traits) = match self.runner_word(index)? {
            "it" | "test" | "specify" | "fit" | "xit" | "xtest" => (false, Traits::TEST_ENTRY),
            "describe" | "suite" | "context" | "fdescribe" | "xdescribe" => {
                (true, Traits::TEST_ENTRY)
            }
            "bench" => (false, Traits::BENCHMARK),
            _ => return None,
        };

        let arguments = self.children(index);
        let mut arguments = arguments.filter(|&it| self.nodes[it].role == Role::Argument);
        let (first, second) = (arguments.next()?, arguments.next()?);
        let mut later = [second].into_iter().chain(arguments.next());
        let title = match self.kind(first) {
            Kind::String => self.word(first),
            _ => {
                later.find(|&it| self.kind(it) == Kind::Function)?;
                draft.source(self.spans[first]).trim_matches('`')
            }
        };
        Some(Titled {
            title: title.split_whitespace().join(" "),
            is_suite,
            traits,
        })
        .filter(|titled| !titled.title.is_empty())
    }

    fn is_statement(&self, index: usize) -> bool {
        let parent = self.parent(index);
        let outer = if self.kind(parent) == Kind::Await {
            parent
        } else {
            index
        };
        matches!(self.nodes[outer].role, Role::Statement | Role::Body)
    }

    /// The `it` of `it.skip`, and the `describe` of `test.describe`.
    fn runner_word(&self, call: usize) -> Option<&str> {
        let (mut callee, mut is_suite) = (self.child(call, Role::Subject)?, false);
        loop {
            match (self.kind(callee), self.word(callee)) {
                (Kind::Name, "test") if is_suite => return Some("describe"),
                (Kind::Name, word) => return Some(word),
                (Kind::Member, "test")
                    if ["Deno", "QUnit", "t", "tap"]
                        .contains(&self.word(self.child(callee, Role::Subject)?)) =>
                {
                    return Some("test");
                }
                (Kind::Member, "describe") => is_suite = true,
                (Kind::Member, word) if MODIFIERS.contains(&word) => {}
                (Kind::Call, _) => {}
                _ => return None,
            }
            callee = self.child(callee, Role::Subject)?;
        }
    }
}
