//! Splits Rust, whose comments nest, whose strings span lines, and whose `'` can start a lifetime.

use crate::mark::Span;
use crate::preprocess::lexer::{Kind, Reach, Token, past, quoted, run};

/// The code and the comments. Line ends mean nothing, so they are not counted.
pub fn lex(text: &str) -> (Vec<Token<'_>>, Vec<Span>) {
    let (mut code, mut comments, mut start) = (Vec::new(), Vec::new(), 0);
    loop {
        let rest = text.as_bytes()[start..].trim_ascii_start();
        if rest.is_empty() {
            return (code, comments);
        }
        start = text.len() - rest.len();
        let (kind, length) = next(rest);
        let span = Span::new(start, start + length);
        match kind {
            Some(kind) => code.push(Token {
                kind,
                text: span.of(text),
                span,
                breaks: 0,
            }),
            None => comments.push(span),
        }
        start = span.end;
    }
}

/// The kind and length of the first token. A comment has no kind.
fn next(text: &[u8]) -> (Option<Kind>, usize) {
    let (kind, length) = match text {
        [b'/', b'/', ..] => return (None, memchr::memchr(b'\n', text).unwrap_or(text.len())),
        [b'/', b'*', ..] => match block_comment(text) {
            Some(length) => return (None, length),
            // It is left for the grammar to complain of.
            None => (Kind::Literal, text.len()),
        },
        [b'"', ..] | [b'\'', b'\\', ..] => (Kind::Literal, quoted(text, 1, Reach::File)),
        [b'\'', rest @ ..] => match run(rest, b"") {
            0 if rest.get(1) == Some(&b'\'') => (Kind::Literal, 3),
            letters if rest.get(letters) == Some(&b'\'') => (Kind::Literal, letters + 2),
            lifetime => (Kind::Sign, lifetime + 1),
        },
        [b'0'..=b'9', ..] => (Kind::Number, run(text, b"")),
        [b':', b':', ..] | [b'-', b'>', ..] => (Kind::Sign, 2),
        _ => match text.split_at(run(text, b"$")) {
            ([], _) => (Kind::Sign, 1),
            (prefix @ (b"r" | b"br" | b"cr"), rest @ [b'"' | b'#', ..]) => {
                let (kind, length) = raw(rest);
                (kind, prefix.len() + length)
            }
            (word, _) => (Kind::Word, word.len()),
        },
    };
    (Some(kind), length)
}

fn block_comment(text: &[u8]) -> Option<usize> {
    let (mut depth, mut length) = (1, 2);
    while depth > 0 {
        (depth, length) = match text.get(length..length + 2)? {
            b"/*" => (depth + 1, length + 2),
            b"*/" => (depth - 1, length + 2),
            _ => (depth, length + 1),
        };
    }
    Some(length)
}

/// What follows the `r` of `r#"a string"#` or of `r#name`.
fn raw(text: &[u8]) -> (Kind, usize) {
    let (hashes, rest) = text.split_at(text.iter().take_while(|it| **it == b'#').count());
    match rest {
        [b'"', inside @ ..] => {
            let end = [b"\"", hashes].concat();
            (Kind::Literal, end.len() + past(inside, &end))
        }
        _ => (Kind::Word, hashes.len() + run(rest, b"")),
    }
}
