//! From bytes to facts. Only this module knows the parser, whose interface is not stable.

mod assignment;
mod bindings;
mod condition;
mod decorators;
mod definition;
mod depth;
mod expression;
mod import;
mod lowering;
mod outline;
mod reuse;
mod scope;
mod served;
mod statement;
mod string;
mod text;
mod variable;

use std::borrow::Cow;

use codewake_engine::facts::{self, Gaps, Problem, ProblemKind};
use codewake_engine::graph::Hashes;
use codewake_modular::Placed;
use encoding_rs::Encoding;
use lowering::Lowering;
pub use reuse::Passage;
use reuse::Passages;
use ruff_python_ast::{ModModule, PySourceType};
use ruff_python_parser::{Parsed, parse_unchecked_source};
use served::served;
use text::Text;

use crate::facts::{Id, Outline, Source, UnitKind};

/// A file with more errors is no Python, and the rest would say nothing new.
const MAX_PROBLEMS: usize = 10;

/// The stack that one level of nesting may take, to lower, hash or drop.
const STACK_PER_LEVEL: usize = 8 << 10;
const STACK_PER_DROP: usize = 512;
const STACK_RESERVE: usize = 256 << 10;

/// A file's text, in the encoding that its first two lines declare.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let declared = |line: &[u8]| {
        let line = str::from_utf8(line).ok()?.trim_start().strip_prefix('#')?;
        let label = line.split_once("coding")?.1.strip_prefix([':', '='])?;
        let label = label.split_whitespace().next()?.replace('_', "-");
        let known = |label: &str| Encoding::for_label(label.as_bytes());
        known(&label).or_else(|| known(&label.replace('-', "")))
    };
    match bytes
        .split(|&byte| byte == b'\n')
        .take(2)
        .find_map(declared)
    {
        Some(encoding) => encoding.output_encoding().decode(bytes).0,
        None => facts::decode(bytes),
    }
}

/// What can be read around a syntax error is kept. `previous` only saves time.
pub fn parse(source: &str, previous: Option<&Source>) -> (Source, Gaps) {
    let from_abridged = || {
        let (text, passages) = Passages::abridge(source, &previous?.passages)?;
        Some(read(&text, passages)).filter(|(source, _)| !source.passages.is_empty())
    };
    from_abridged().unwrap_or_else(|| read(source, Passages::default()))
}

/// The result has passages only if it would be the same with stubs in their place.
fn read(source: &str, passages: Passages) -> (Source, Gaps) {
    let parsed = parse_unchecked_source(source, PySourceType::Python);
    let (depth, deepest) = depth::bound(parsed.tokens());

    if depth > depth::LIMIT {
        let problem = Problem {
            kind: ProblemKind::TooDeep,
            line: Text::new(source, parsed.tokens(), &passages).line(deepest),
            message: format!("nested more than {} levels deep", depth::LIMIT),
        };
        stacker::grow(STACK_RESERVE + depth * STACK_PER_DROP, || drop(parsed));
        let unread = Source {
            line_count: source.lines().count() as u32,
            ..Source::default()
        };
        let gaps = Gaps {
            problems: vec![problem],
            ..Gaps::default()
        };
        return (unread, gaps);
    }

    let stack = STACK_RESERVE + depth * STACK_PER_LEVEL;
    let (mut read, gaps) = stacker::maybe_grow(stack, stack, || lower(source, parsed, &passages));

    // The parser ends a line at a carriage return, and passages do not.
    let mut returns = memchr::memchr_iter(b'\r', source.as_bytes());
    let is_plain = gaps.problems.is_empty()
        && read.served.is_none()
        && depth <= depth::LIMIT / 2
        && returns.all(|position| source[position..].starts_with("\r\n"));
    if is_plain {
        read.passages = passages.finish().unwrap_or_default();
    }
    (read, gaps)
}

fn lower(source: &str, parsed: Parsed<ModModule>, passages: &Passages) -> (Source, Gaps) {
    let text = Text::new(source, parsed.tokens(), passages);
    let mut lowering = Lowering::new(&text, UnitKind::Module, "".into(), 1);
    let (docstring, body) = definition::split_docstring(parsed.suite());
    lowering.block(body);

    let hashes = Hashes {
        header: lowering.imports_hash,
        body: lowering.statements_hash,
        comment: text.comment_hash(text.whole(), docstring),
    };
    let has_effects = lowering.has_effects;
    let (body, mut units) = lowering.finish(Id::ABSENT, Outline::default());
    units.push(Placed {
        line: 1,
        unit: body.unit,
    });
    units.sort_unstable_by(|left, right| left.unit.id.cmp(&right.unit.id));

    let problems = parsed.errors().iter().map(|error| Problem {
        kind: ProblemKind::Syntax,
        line: text.line(error.location.start()),
        message: error.error.to_string(),
    });
    let mut problems = Vec::from_iter(problems.take(MAX_PROBLEMS));
    problems.dedup_by_key(|problem| problem.line);

    let source = Source {
        served: served(&units, parsed.suite(), &text),
        is_dynamic: units.iter().any(|placed| placed.unit.edits_namespace()),
        units: units.into(),
        line_count: text.line_count(),
        hashes,
        is_generated: text.says_generated(),
        has_effects,
        passages: Box::default(),
    };
    let gaps = Gaps {
        problems,
        ..Gaps::default()
    };
    (source, gaps)
}
