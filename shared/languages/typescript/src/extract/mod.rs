//! From the text of a source file to its facts. Only this module knows oxc.

mod bind;
mod call;
mod class;
mod commonjs;
mod component;
mod draft;
mod expression;
mod fingerprint;
mod function;
mod interface;
mod jsdoc;
mod jsx;
mod limits;
mod lines;
mod literal;
mod module;
mod naming;
mod outline;
mod pattern;
mod signature;
mod statement;
mod suites;
mod types;
mod unit;

use std::borrow::Cow;
use std::ops::Range;

use codewake_engine::facts::{Gaps, Problem, ProblemKind};
use component::Component;
use draft::{Draft, Scope};
use lines::Lines;
use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

use crate::facts::Source;

/// How many statements with syntax errors are left out before the whole file is.
const MAX_ERRORS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    TypeScript,
    Tsx,
    Declarations,
    JavaScript,
    /// Vue or Svelte.
    Component,
}

impl Grammar {
    /// In the order in which to try them. Typed JavaScript mostly reads as TypeScript.
    fn source_types(self) -> Vec<SourceType> {
        match self {
            Self::TypeScript => vec![SourceType::ts()],
            Self::Tsx => vec![SourceType::tsx()],
            Self::Declarations => vec![SourceType::d_ts()],
            Self::JavaScript | Self::Component => {
                vec![SourceType::unambiguous().with_jsx(true), SourceType::tsx()]
            }
        }
    }
}

pub fn extract(grammar: Grammar, text: &str) -> (Source, Gaps) {
    let mut gaps = Gaps::default();
    let lines = Lines::new(text);
    let stack = match limits::stack_for(text, &lines) {
        Ok(stack) => stack,
        Err(problem) => {
            leave_out(text, problem, &mut gaps);
            let empty = Source {
                line_count: lines.count(),
                ..Source::default()
            };
            return (empty, gaps);
        }
    };

    let component = (grammar == Grammar::Component).then(|| Component::split(text));
    let (grammar, code) = match &component {
        Some(it) if it.language == "ts" => (Grammar::TypeScript, it.scripts.as_str()),
        Some(it) if it.language == "tsx" => (Grammar::Tsx, it.scripts.as_str()),
        Some(it) => (Grammar::JavaScript, it.scripts.as_str()),
        None => (grammar, text),
    };
    let reading = Reading {
        grammar,
        lines: &lines,
        markup: component.as_ref().map(|it| it.markup.as_str()),
    };

    let mut source = stacker::maybe_grow(stack, stack, || reading.read(code, &mut gaps));
    source.is_generated = says_it_is_generated(text);
    (source, gaps)
}

struct Reading<'a> {
    grammar: Grammar,
    lines: &'a Lines,
    markup: Option<&'a str>,
}

impl Reading<'_> {
    /// oxc gives up at an error, so the statement that has it is blanked and the text read again.
    fn read(&self, code: &str, gaps: &mut Gaps) -> Source {
        let mut code = Cow::Borrowed(code);
        loop {
            let arena = Allocator::default();
            let (offset, message) = match self.parse(&arena, &code) {
                Ok(parsed) => return self.lower(&arena, &parsed, gaps),
                Err(error) => error,
            };

            let broken = match gaps.problems.len() < MAX_ERRORS {
                true => self.statement_around(&code, offset),
                false => 0..code.len(),
            };
            let problem = Problem {
                kind: ProblemKind::Syntax,
                line: self.lines.of(offset),
                message,
            };
            leave_out(&code[broken.clone()], problem, gaps);
            let blank: String = blanked(&code[broken.clone()]).collect();
            code.to_mut().replace_range(broken, &blank);
        }
    }

    fn parse<'s>(
        &self,
        arena: &'s Allocator,
        code: &'s str,
    ) -> Result<ParserReturn<'s>, (u32, String)> {
        let options = ParseOptions {
            allow_return_outside_function: true,
            preserve_parens: self.grammar == Grammar::JavaScript,
            ..ParseOptions::default()
        };
        let mut furthest = (0, String::new());
        for source_type in self.grammar.source_types() {
            let parsed = Parser::new(arena, code, source_type)
                .with_options(options)
                .parse();
            let Some(error) = parsed.diagnostics.iter().last().filter(|_| parsed.panicked) else {
                return Ok(parsed);
            };
            let offset = error.labels.iter().map(|label| label.offset()).max();
            furthest = furthest.max((offset.unwrap_or(0), error.message.to_string()));
        }
        Err(furthest)
    }

    fn lower<'s>(
        &'s self,
        arena: &'s Allocator,
        parsed: &'s ParserReturn<'s>,
        gaps: &mut Gaps,
    ) -> Source {
        let (program, is_javascript) = (&parsed.program, self.grammar == Grammar::JavaScript);
        let mut draft = Draft::new(arena, program, self.lines, is_javascript);
        for statement in &program.body {
            draft.top_level(Scope::File, statement);
        }
        if is_javascript {
            draft.written_declarations();
        }
        if let Some(markup) = self.markup {
            draft.component(markup);
        }

        gaps.problems.extend(draft.too_deep.map(limits::too_deep));
        unit::assemble(draft)
    }

    /// From the last line before an offset that starts a top-level statement, up to the next.
    fn statement_around(&self, code: &str, offset: u32) -> Range<usize> {
        let starts = self.lines.starts().iter().map(|&start| start as usize);
        let mut starts = starts.filter(|&start| code.as_bytes()[start].is_ascii_alphabetic());
        let start = starts
            .clone()
            .rfind(|&start| start < offset as usize)
            .unwrap_or(0);
        start..starts.find(|&next| next > start).unwrap_or(code.len())
    }
}

fn leave_out(text: &str, problem: Problem, gaps: &mut Gaps) {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !"_$#".contains(letter));
    let words = words.filter(|word| !word.is_empty());
    gaps.unread_words.extend(words.map(Into::into));
    gaps.problems.push(problem);
}

/// As many bytes, on as many lines, with nothing to read.
fn blanked(text: &str) -> impl Iterator<Item = char> {
    text.bytes()
        .map(|byte| if byte == b'\n' { '\n' } else { ' ' })
}

fn says_it_is_generated(text: &str) -> bool {
    let top = text[..text.floor_char_boundary(500)].to_ascii_lowercase();
    let marks = [
        "@generated",
        "do not edit",
        "auto-generated",
        "autogenerated",
    ];
    let mut comments = top
        .lines()
        .filter(|line| line.trim_start().starts_with(['/', '*']));
    comments.any(|line| marks.iter().any(|mark| line.contains(mark)))
}
