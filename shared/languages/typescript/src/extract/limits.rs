//! Which texts are too large or too deep to parse, and how much stack the others need.

use codewake_engine::facts::{Problem, ProblemKind};

use super::draft::MAX_DEPTH;
use super::lines::Lines;

const MAX_BYTES: usize = 4 << 20;

/// A file this long whose lines are this long on average is taken for a bundle, unless it is mere data.
const BUNDLE_BYTES: usize = 50_000;
const BUNDLE_LINE_BYTES: usize = 1000;

/// oxc recurses without a limit, so the stack is made to fit the text: its brackets and operators
/// that are open at once, and its length for what nests without those. Only what is used is touched.
const BASE_STACK: usize = 16 << 20;
const STACK_PER_OPEN: usize = 16 << 10;
const STACK_PER_BYTE: usize = 128;
const MAX_OPEN: usize = 25_000;

/// A line that ends in one of these goes on.
const OPERATORS: [char; 9] = ['<', '>', '=', '!', '~', '-', '+', '?', ':'];

/// The bytes of stack that parsing a text may take, or why it is not parsed.
pub fn stack_for(text: &str, lines: &Lines) -> Result<usize, Problem> {
    let too_large = |message| Problem {
        kind: ProblemKind::TooLarge,
        line: 1,
        message,
    };
    if text.len() > MAX_BYTES {
        return Err(too_large(format!(
            "it has more than {} MiB",
            MAX_BYTES >> 20
        )));
    }
    if is_bundle(text, lines) {
        return Err(too_large("it is minified or bundled".to_owned()));
    }

    let open = most_open(text);
    if open > MAX_OPEN {
        return Err(too_deep(1));
    }
    Ok(BASE_STACK + open * STACK_PER_OPEN + text.len() * STACK_PER_BYTE)
}

pub fn too_deep(line: u32) -> Problem {
    Problem {
        kind: ProblemKind::TooDeep,
        line,
        message: format!("code is nested more than {MAX_DEPTH} levels deep"),
    }
}

fn is_bundle(text: &str, lines: &Lines) -> bool {
    let calls = || memchr::memchr_iter(b'(', text.as_bytes()).count();
    text.len() > BUNDLE_BYTES.max(lines.count() as usize * BUNDLE_LINE_BYTES)
        && calls() > text.len() / BUNDLE_LINE_BYTES
}

/// A rough bound on the parser's depth: the open brackets, and the punctuation of the item in each.
fn most_open(text: &str) -> usize {
    let (mut outer, mut open, mut most) = (Vec::new(), 0, 0);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => {
                open += 1;
                outer.push(open);
            }
            b')' | b']' | b'}' => open = outer.pop().unwrap_or(0),
            b'<' | b'=' | b'!' | b'~' | b'-' | b'+' | b'?' | b':' | b'*' => open += 1,
            b'\n'
                if text[..at]
                    .trim_end_matches([' ', '\r'])
                    .ends_with(OPERATORS) => {}
            b',' | b';' | b'\n' => open = outer.last().copied().unwrap_or(0),
            _ => continue,
        }
        most = most.max(open);
    }
    most
}
