//! Splits the text of a language with C's comments, strings and directives.

use super::Preprocessor;
use crate::mark::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Literal,
    /// One character, or `::` or `->`.
    Sign,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    /// How many line ends lie between it and the token before.
    pub breaks: usize,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.kind == Kind::Word
    }

    pub fn through(&self, last: &Self) -> Span {
        Span::new(self.span.start, last.span.end)
    }

    /// What it adds to the depth of brackets.
    pub fn nesting(&self) -> isize {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

pub struct Directive<'a> {
    pub span: Span,
    /// Those after its `#`.
    pub tokens: Vec<Token<'a>>,
    /// How many tokens of code come before it.
    pub position: usize,
}

#[derive(Default)]
pub struct Lexed<'a> {
    pub code: Vec<Token<'a>>,
    pub directives: Vec<Directive<'a>>,
    pub comments: Vec<Span>,
}

pub fn lex(text: &str, preprocessor: Preprocessor) -> Lexed<'_> {
    let (bytes, mut lexed) = (text.as_bytes(), Lexed::default());
    let (mut start, mut breaks, mut in_directive) = (0, 1, false);

    while let Some(rest) = bytes.get(start..).filter(|rest| !rest.is_empty()) {
        let (kind, length) = match rest {
            [b'\n', ..] => {
                (breaks, in_directive) = (breaks + 1, false);
                (None, 1)
            }
            [b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..] => {
                if let Some(directive) = lexed.directives.last_mut().filter(|_| in_directive) {
                    directive.span.end = start + 1;
                }
                (None, past(rest, b"\n"))
            }
            [byte, ..] if byte.is_ascii_whitespace() => (None, 1),
            [b'/', b'/' | b'*', ..] => match comment(rest) {
                Some(length) => {
                    lexed.comments.push(Span::new(start, start + length));
                    (None, length)
                }
                // It is left for the grammar to complain of.
                None => (Some(Kind::Literal), rest.len()),
            },
            [b'"', b'"', b'"', ..] if preprocessor == Preprocessor::Java => {
                (Some(Kind::Literal), quoted(rest, 3, Reach::File))
            }
            [b'"', b'"', b'"', inside @ ..] if preprocessor != Preprocessor::Macros => {
                (Some(Kind::Literal), 3 + past(inside, b"\"\"\""))
            }
            [b'"' | b'\'' | b'`', ..] => (Some(Kind::Literal), quoted(rest, 1, Reach::Line)),
            [b'0'..=b'9', ..] => (Some(Kind::Number), run(rest, b".'")),
            [b':', b':', ..] | [b'-', b'>', ..] => (Some(Kind::Sign), 2),
            _ => match rest.split_at(run(rest, b"$")) {
                ([], _) => (Some(Kind::Sign), 1),
                (word @ (b"R" | b"LR" | b"uR" | b"UR" | b"u8R"), string @ [b'"', ..]) => {
                    (Some(Kind::Literal), word.len() + raw_quoted(string))
                }
                (word, _) => (Some(Kind::Word), word.len()),
            },
        };
        let span = Span::new(start, start + length);
        start = span.end;
        let Some(kind) = kind else { continue };

        let token = Token {
            kind,
            text: span.of(text),
            span,
            breaks,
        };
        match lexed.directives.last_mut() {
            Some(directive) if in_directive => {
                directive.span.end = span.end;
                directive.tokens.push(token);
            }
            _ if token.text == "#" && breaks > 0 => {
                in_directive = true;
                lexed.directives.push(Directive {
                    span,
                    tokens: Vec::new(),
                    position: lexed.code.len(),
                });
            }
            _ => lexed.code.push(token),
        }
        breaks = 0;
    }
    lexed
}

/// The length of the word that the text starts with.
pub fn run(text: &[u8], others: &[u8]) -> usize {
    let belongs = |it: &&u8| {
        it.is_ascii_alphanumeric() || **it == b'_' || !it.is_ascii() || others.contains(it)
    };
    text.iter().take_while(belongs).count()
}

pub fn past(text: &[u8], end: &[u8]) -> usize {
    memchr::memmem::find(text, end).map_or(text.len(), |at| at + end.len())
}

/// The length of the comment that the text starts with, unless it is left open.
fn comment(text: &[u8]) -> Option<usize> {
    match text {
        [b'/', b'*', inside @ ..] => memchr::memmem::find(inside, b"*/").map(|at| at + 4),
        _ => Some(memchr::memchr(b'\n', text).unwrap_or(text.len())),
    }
}

/// Where a literal ends if it is left open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// As an apostrophe in `#error` or `#if 0` must.
    Line,
    File,
}

/// The length of a literal that has escapes, and starts and ends with so many quotes.
pub fn quoted(text: &[u8], quotes: usize, reach: Reach) -> usize {
    let mut length = quotes;
    loop {
        match &text[length..] {
            [] => return length,
            [b'\n', ..] if reach == Reach::Line => return length,
            [b'\\', b'\r', b'\n', ..] => length += 3,
            [b'\\', _, ..] => length += 2,
            rest @ [byte, ..] if *byte == text[0] && rest.starts_with(&text[..quotes]) => {
                return length + quotes;
            }
            _ => length += 1,
        }
    }
}

fn raw_quoted(text: &[u8]) -> usize {
    const MAX_DELIMITER: usize = 16;
    let opening = text
        .iter()
        .take(MAX_DELIMITER + 2)
        .position(|&it| it == b'(');
    match opening {
        Some(opening) => past(text, &[b")", &text[1..opening], b"\""].concat()),
        None => quoted(text, 1, Reach::Line),
    }
}
