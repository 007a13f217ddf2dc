//! The names that Go examples use.
//!
//! Reading follows variables far enough to tell that the `c` of `c.JSON` is a `gin.Context`, and
//! keeps what an example declares for itself from being taken for the repository's code.

mod actions;

use std::sync::LazyLock;

use actions::Action;
use codewake_engine::docs::document::{Form, MAX_STEPS, Mention, Step};
use codewake_engine::language::Examples;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

/// Standard packages whose names repositories reuse. In an example without imports, `json.Marshal`
/// is the standard one.
const STANDARD_PACKAGES: &str = "atomic binary bufio bytes cmp context debug errors exec filepath \
    flag fmt fs hash html http httptest httputil io ioutil json log maps math net os path rand \
    reflect regexp runtime signal slices slog sort sql strconv strings sync template testing time \
    tls url xml";

pub fn is_standard_package(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| STANDARD_PACKAGES.split(' ').collect());
    NAMES.contains(name)
}

/// The examples of one document. They share imports and variables, as their readers expect.
#[derive(Default)]
pub struct DocumentExamples {
    imports: FxHashMap<SmolStr, SmolStr>,
    /// What each variable was last made from, where that can be told.
    variables: FxHashMap<SmolStr, Option<Vec<Step>>>,
    /// The functions and types that the examples declare.
    declared: FxHashSet<SmolStr>,
    found: Vec<Mention>,
    in_spans: Vec<Mention>,
}

impl Examples for DocumentExamples {
    fn block(&mut self, tag: Option<&str>, code: &str, first_line: u32) {
        let looks_like_go = |line: &str| line.starts_with("func ") || line.contains(" := ");
        let is_go = tag.map_or_else(
            || code.lines().any(looks_like_go),
            |tag| matches!(tag, "go" | "golang"),
        );
        if is_go {
            self.read(code, first_line);
        }
    }

    /// Only what is qualified counts: it may be a shell command or a sentence.
    fn span(&mut self, code: &str, line: u32) {
        let mut after_dots = code.split('.').skip(1);
        if !after_dots.any(|rest| rest.starts_with(char::is_uppercase)) {
            return;
        }

        let mut alone = Self::default();
        alone.read(code, line);
        alone.found.retain(|mention| {
            let is_exported = |step: &Step| step.name.starts_with(char::is_uppercase);
            mention.steps.len() > 1 && mention.steps.last().is_some_and(is_exported)
        });
        self.in_spans.extend(alone.into_mentions());
    }

    fn finish(self: Box<Self>) -> Vec<Mention> {
        self.into_mentions()
    }
}

impl DocumentExamples {
    fn read(&mut self, code: &str, first_line: u32) {
        for action in actions::of_example(code).iter() {
            match action {
                Action::Import { name, path } => {
                    self.variables.remove(name);
                    self.imports.insert(name.clone(), path.clone());
                }
                Action::Declare(name) => _ = self.declared.insert(name.clone()),
                Action::Bind { names, value } => {
                    let value = value.as_ref().and_then(|steps| self.followed(steps));
                    let bound = names.iter().map(|name| (name.clone(), value.clone()));
                    self.variables.extend(bound);
                }
                Action::Use { offset, steps } => self.mention(first_line + offset, steps),
            }
        }
    }

    fn mention(&mut self, line: u32, written: &[Step]) {
        if matches!(written, [only] if self.variables.contains_key(&only.name)) {
            return;
        }

        self.found
            .extend(self.followed(written).map(|steps| Mention {
                line,
                form: Form::Example,
                import: None,
                steps,
            }));
    }

    /// The steps, with a variable at their start replaced by what it was made from.
    fn followed(&self, written: &[Step]) -> Option<Vec<Step>> {
        let (first, rest) = written.split_first()?;
        let steps = match self.variables.get(&first.name) {
            None => written.to_vec(),
            Some(Some(made_from)) if !first.called => [made_from, rest].concat(),
            Some(_) => return None,
        };
        (steps.len() <= MAX_STEPS).then_some(steps)
    }

    fn into_mentions(self) -> Vec<Mention> {
        let mut mentions = self.in_spans;
        for mut mention in self.found {
            let first = &mention.steps[0].name;
            if let Some(import) = self.imports.get(first) {
                mention.import = Some(import.clone());
                mention.steps.remove(0);
            } else if self.declared.contains(first) {
                continue;
            }
            if !mention.steps.is_empty() {
                mentions.push(mention);
            }
        }
        mentions
    }
}
