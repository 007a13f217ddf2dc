//! Splits Go source into tokens, one at a time. A copy of the lexer is a free look ahead.

use std::iter;

use codewake_engine::facts::is_word_byte;
use memchr::{memchr, memchr_iter, memchr3, memmem};

use super::ast::{LiteralKind, Operator};
use super::token::{Comment, Keyword, Kind, Token};

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    source: &'a [u8],
    pub position: usize,
    pub line: u32,
    /// The line on which the last token ended.
    code_line: u32,
    owes_semicolon: bool,
}

impl<'a> Lexer<'a> {
    /// A lexer at a place where a statement may start.
    pub fn new(source: &'a str, position: usize, line: u32) -> Self {
        Self {
            source: source.as_bytes(),
            position,
            line,
            code_line: 0,
            owes_semicolon: false,
        }
    }

    /// The next token. The comments before it go to `on_comment`.
    pub fn next(&mut self, mut on_comment: impl FnMut(Comment)) -> Token {
        loop {
            let (start, line) = (self.position, self.line);
            let kind = match (self.byte(0), self.byte(1)) {
                (b' ' | b'\t' | b'\r', _) => {
                    self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
                    continue;
                }
                (b'\n', _) => {
                    self.position += 1;
                    self.line += 1;
                    None
                }
                (b'/', b'/' | b'*') if self.comment() => {
                    let (end, end_line, trailing) =
                        (self.position, self.line, self.code_line == line);
                    on_comment(Comment {
                        start,
                        end,
                        line,
                        end_line,
                        trailing,
                    });
                    None
                }
                _ if start == self.source.len() && self.owes_semicolon => Some(Kind::Semicolon),
                _ if start == self.source.len() => Some(Kind::End),
                _ => {
                    let kind = self.token();
                    self.code_line = self.line;
                    Some(kind)
                }
            };

            let implied = (self.owes_semicolon && self.line > line).then_some(Kind::Semicolon);
            if let Some(kind) = kind.or(implied) {
                self.owes_semicolon = kind.ends_statement();
                return Token {
                    kind,
                    start,
                    end: self.position,
                    line,
                };
            }
        }
    }

    /// The next token's kind, for looking ahead on a copy.
    pub fn next_kind(&mut self) -> Kind {
        self.next(drop).kind
    }

    /// Whether a lone `:` comes next, as after a label.
    pub fn is_at_colon(&self) -> bool {
        let mut rest = self
            .rest()
            .iter()
            .skip_while(|byte| matches!(byte, b' ' | b'\t'));
        match rest.next() {
            Some(b':') => rest.next() != Some(&b'='),
            Some(b'/') => { *self }.next_kind() == Kind::Colon,
            _ => false,
        }
    }

    /// Reads on through the bracket that closes an open one, yielding the tokens directly inside.
    pub fn rest_of_brackets(&mut self) -> impl Iterator<Item = Kind> {
        let mut open = 1;
        iter::from_fn(move || {
            loop {
                match self.next_kind() {
                    Kind::End => return None,
                    kind if kind.closes() && open == 1 => return None,
                    kind if kind.closes() => open -= 1,
                    kind if kind.opens() => open += 1,
                    kind if open == 1 => return Some(kind),
                    _ => {}
                }
            }
        })
    }

    /// Goes on to the brace that closes an open one, without making tokens of what lies between.
    /// False if there is none, or a string or comment on the way never ends.
    pub fn skip_to_closing_brace(&mut self) -> bool {
        let mut open = 1;
        loop {
            let is_plain = |byte| !matches!(byte, b'{' | b'}' | b'"' | b'\'' | b'`' | b'/');
            let plain = self.rest().iter().take_while(|&&byte| is_plain(byte));
            self.skip_counting_lines(plain.count());

            match (self.byte(0), self.byte(1)) {
                (b'}', _) if open == 1 => return true,
                (b'/', b'/' | b'*') if self.comment() => {}
                _ => match self.token() {
                    Kind::OpenBrace => open += 1,
                    Kind::CloseBrace => open -= 1,
                    Kind::Illegal => return false,
                    _ => {}
                },
            }
        }
    }

    fn byte(&self, ahead: usize) -> u8 {
        self.source.get(self.position + ahead).copied().unwrap_or(0)
    }

    fn rest(&self) -> &'a [u8] {
        &self.source[self.position..]
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.position += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
    }

    fn skip_counting_lines(&mut self, len: usize) {
        self.line += memchr_iter(b'\n', &self.rest()[..len]).count() as u32;
        self.position += len;
    }

    /// Passes a comment, unless it never ends.
    fn comment(&mut self) -> bool {
        let rest = self.rest();
        if rest[1] == b'/' {
            self.position += memchr(b'\n', rest).unwrap_or(rest.len());
            return true;
        }

        let end = memmem::find(&rest[2..], b"*/");
        end.map(|inner| self.skip_counting_lines(inner + 4))
            .is_some()
    }

    fn token(&mut self) -> Kind {
        match (self.byte(0), self.byte(1)) {
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => self.number(),
            (first, _) if is_word_byte(first) => {
                let start = self.position;
                self.skip_while(is_word_byte);
                let word = &self.source[start..self.position];
                match Keyword::parse(word) {
                    Some(keyword) => Kind::Keyword(keyword),
                    None if word.is_ascii() || has_only_letters(word) => Kind::Ident,
                    None => Kind::Illegal,
                }
            }
            (b'"', _) => self.quoted(b'"', LiteralKind::String),
            (b'\'', _) => self.quoted(b'\'', LiteralKind::Rune),
            (b'`', _) => self.raw_string(),
            _ => {
                let (kind, len) = punctuation(self.rest());
                self.position += len;
                kind
            }
        }
    }

    fn number(&mut self) -> Kind {
        let hex = self.byte(0) == b'0' && self.byte(1).eq_ignore_ascii_case(&b'x');
        let exponent = if hex { b'p' } else { b'e' };

        let mut kind = LiteralKind::Int;
        loop {
            match self.byte(0).to_ascii_lowercase() {
                b'.' => kind = LiteralKind::Float,
                b'i' => kind = LiteralKind::Imaginary,
                letter if letter == exponent => {
                    kind = LiteralKind::Float;
                    self.position += usize::from(matches!(self.byte(1), b'+' | b'-'));
                }
                b'0'..=b'9' | b'a'..=b'z' | b'_' => {}
                _ => return Kind::Literal(kind),
            }
            self.position += 1;
        }
    }

    fn quoted(&mut self, quote: u8, kind: LiteralKind) -> Kind {
        self.position += 1;
        while let Some(len) = memchr3(quote, b'\\', b'\n', self.rest()) {
            self.position += len;
            match (self.byte(0), self.byte(1)) {
                (b'\n', _) | (b'\\', b'\n' | 0) => break,
                (b'\\', escaped) => self.position += 1 + usize::from(escaped.is_ascii()),
                _ => {
                    self.position += 1;
                    return Kind::Literal(kind);
                }
            }
        }
        Kind::Illegal
    }

    fn raw_string(&mut self) -> Kind {
        self.position += 1;
        let Some(len) = memchr(b'`', self.rest()) else {
            return Kind::Illegal;
        };
        self.skip_counting_lines(len + 1);
        Kind::Literal(LiteralKind::String)
    }
}

fn has_only_letters(word: &[u8]) -> bool {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    str::from_utf8(word).is_ok_and(|word| word.chars().all(is_letter))
}

fn punctuation(text: &[u8]) -> (Kind, usize) {
    use Operator as Op;

    let (operator, len) = match text {
        [b'(', ..] => return (Kind::OpenParen, 1),
        [b')', ..] => return (Kind::CloseParen, 1),
        [b'[', ..] => return (Kind::OpenBracket, 1),
        [b']', ..] => return (Kind::CloseBracket, 1),
        [b'{', ..] => return (Kind::OpenBrace, 1),
        [b'}', ..] => return (Kind::CloseBrace, 1),
        [b',', ..] => return (Kind::Comma, 1),
        [b';', ..] => return (Kind::Semicolon, 1),
        [b'.', b'.', b'.', ..] => return (Kind::Ellipsis, 3),
        [b'.', ..] => return (Kind::Dot, 1),
        [b':', b'=', ..] => return (Kind::Define, 2),
        [b':', ..] => return (Kind::Colon, 1),
        [b'+', b'+', ..] | [b'-', b'-', ..] => return (Kind::Step, 2),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'&', b'^', b'=', ..] => {
            return (Kind::Update, 3);
        }
        [
            b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^',
            b'=',
            ..,
        ] => return (Kind::Update, 2),
        [b'/', b'*', ..] => return (Kind::Illegal, 2),
        [b'=', b'=', ..] => (Op::Equal, 2),
        [b'=', ..] => return (Kind::Assign, 1),
        [b'!', b'=', ..] => (Op::NotEqual, 2),
        [b'<', b'=', ..] => (Op::LessEqual, 2),
        [b'>', b'=', ..] => (Op::GreaterEqual, 2),
        [b'<', b'-', ..] => (Op::Arrow, 2),
        [b'<', b'<', ..] => (Op::ShiftLeft, 2),
        [b'>', b'>', ..] => (Op::ShiftRight, 2),
        [b'&', b'^', ..] => (Op::AndNot, 2),
        [b'&', b'&', ..] => (Op::And, 2),
        [b'|', b'|', ..] => (Op::Or, 2),
        [b'+', ..] => (Op::Plus, 1),
        [b'-', ..] => (Op::Minus, 1),
        [b'*', ..] => (Op::Star, 1),
        [b'/', ..] => (Op::Slash, 1),
        [b'%', ..] => (Op::Percent, 1),
        [b'&', ..] => (Op::Ampersand, 1),
        [b'|', ..] => (Op::Pipe, 1),
        [b'^', ..] => (Op::Caret, 1),
        [b'<', ..] => (Op::Less, 1),
        [b'>', ..] => (Op::Greater, 1),
        [b'!', ..] => (Op::Not, 1),
        [b'~', ..] => (Op::Tilde, 1),
        _ => return (Kind::Illegal, 1),
    };
    (Kind::Operator(operator), len)
}
