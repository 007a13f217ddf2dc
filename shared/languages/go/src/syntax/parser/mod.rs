//! A recursive-descent parser that makes facts directly. This module holds its place in the
//! token stream; the others each take one part of the grammar.

mod decl;
mod expr;
mod hints;
mod outline;
mod rejected;
mod source_file;
mod stmt;
#[cfg(test)]
mod tests;
mod types;
mod values;

use bumpalo::Bump;
use codewake_engine::facts::{Problem, ProblemKind};
use outline::Transcript;
pub use source_file::parse;

use super::ast::Ident;
use super::lexer::Lexer;
use super::packed::Pack;
use super::token::{Comment, Keyword, Kind, Token};
use super::{Hint, Member, Packed};

/// How deeply expressions, types and blocks may nest. A deeper declaration is passed over.
pub const MAX_NESTING: u32 = 200;

/// How much of a file to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Only what gives names their types.
    Headers,
    Bodies,
}

type Parsed<T> = Result<T, Box<Problem>>;

/// A byte offset, and the line that it is on.
type Place = (usize, u32);

type List<'a, T> = bumpalo::collections::Vec<'a, T>;

/// The memory that one declaration after another is parsed in.
#[derive(Default)]
struct Room {
    arena: Bump,
    transcript: Transcript,
    packing: String,
}

/// Lasts for one top-level declaration, or one group of them.
struct Parser<'a> {
    source: &'a str,
    arena: &'a Bump,
    packing: &'a mut String,
    detail: Detail,
    lexer: Lexer<'a>,
    token: Token,
    previous: Token,
    /// The comments and tokens of the top-level declaration so far.
    comments: List<'a, Comment>,
    transcript: &'a mut Transcript,
    /// How many of those comments precede the previous token.
    earlier_comments: usize,
    /// The declaration's name, and its receiver's type.
    own_names: [&'a str; 2],
    /// The line that offsets count from.
    base_line: u32,
    depth: u32,
    /// In the header of an `if`, `for` or `switch`, where `T{` opens the body and not a literal.
    in_control: bool,
    keep_literals: bool,
    /// Collects the members of the struct or interface that comes next.
    members: Option<Vec<Member>>,
    hints: Vec<Hint>,
    /// The strings before this position are part of a hint already.
    hinted_until: usize,
}

impl<'a> Parser<'a> {
    /// Starts where a top-level declaration may begin.
    fn new(source: &'a str, (position, line): Place, detail: Detail, room: &'a mut Room) -> Self {
        room.arena.reset();
        room.transcript.clear();

        let mut lexer = Lexer::new(source, position, line);
        let mut comments = List::new_in(&room.arena);
        let token = lexer.next(|comment| comments.push(comment));
        Self {
            source,
            arena: &room.arena,
            packing: &mut room.packing,
            detail,
            lexer,
            token,
            previous: token,
            comments,
            transcript: &mut room.transcript,
            earlier_comments: 0,
            own_names: [""; 2],
            base_line: line,
            depth: 0,
            in_control: false,
            keep_literals: false,
            members: None,
            hints: Vec::new(),
            hinted_until: 0,
        }
    }

    fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    fn list<T>(&self) -> List<'a, T> {
        List::new_in(self.arena)
    }

    fn pack(&mut self, syntax: &impl Pack<'a>) -> Packed {
        Packed::new(syntax, self.packing)
    }

    fn bump(&mut self) -> Token {
        if self.detail == Detail::Bodies {
            (self.transcript).push(self.token.kind, self.text(self.token), self.own_names);
        }
        self.previous = self.token;
        self.earlier_comments = self.comments.len();
        self.token = self.lexer.next(|comment| self.comments.push(comment));
        self.previous
    }

    fn text(&self, token: Token) -> &'a str {
        &self.source[token.start..token.end]
    }

    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    fn at_keyword(&self, keyword: Keyword) -> bool {
        self.at(Kind::Keyword(keyword))
    }

    fn peek(&self) -> Kind {
        { self.lexer }.next_kind()
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    fn expect(&mut self, kind: Kind, wanted: &str) -> Parsed<Token> {
        if self.at(kind) {
            Ok(self.bump())
        } else {
            Err(self.unexpected(wanted))
        }
    }

    fn name(&mut self) -> Parsed<&'a str> {
        let token = self.expect(Kind::Ident, "a name")?;
        Ok(self.text(token))
    }

    fn names(&mut self) -> Parsed<&'a [&'a str]> {
        self.separated(Self::name)
    }

    fn ident(&mut self) -> Parsed<Ident<'a>> {
        let offset = self.token.line.saturating_sub(self.base_line);
        Ok(Ident {
            name: self.name()?,
            offset,
        })
    }

    /// One or more items with commas between them.
    fn separated<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        let mut items = self.list();
        loop {
            items.push(item(self)?);
            if !self.eat(Kind::Comma) {
                return Ok(items.into_bump_slice());
            }
        }
    }

    /// Items up to and including `close`, each but the last followed by `separator`.
    fn delimited(
        &mut self,
        separator: Kind,
        close: Kind,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.bracketed(|parser| {
            while !parser.eat(close) {
                item(parser)?;
                if !parser.at(close) {
                    let wanted = if separator == Kind::Comma {
                        "a comma"
                    } else {
                        "the end of the line"
                    };
                    parser.expect(separator, wanted)?;
                }
            }
            Ok(())
        })
    }

    /// Parses what stands between brackets, where a brace is never a statement's body.
    fn bracketed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.in_control, false);
        let parsed = parse(self);
        self.in_control = outer;
        parsed
    }

    /// Parses one level further down. Every cycle of the grammar passes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(self.problem(
                ProblemKind::TooDeep,
                format!("code nests more than {MAX_NESTING} levels deep"),
            ));
        }

        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    #[cold]
    fn unexpected(&self, wanted: &str) -> Box<Problem> {
        let text: String = self.text(self.token).chars().take(24).collect();
        let found = match self.token.kind {
            Kind::Illegal if text.starts_with(['"', '`', '\'']) => {
                "a string that never ends".to_owned()
            }
            Kind::Illegal if text == "/*" => "a comment that never ends".to_owned(),
            Kind::End | Kind::Semicolon if text.is_empty() => "the end of the file".to_owned(),
            Kind::Semicolon if text != ";" => "the end of the line".to_owned(),
            _ => format!("{text:?}"),
        };
        self.problem(
            ProblemKind::Syntax,
            format!("expected {wanted}, found {found}"),
        )
    }

    fn problem(&self, kind: ProblemKind, message: String) -> Box<Problem> {
        Box::new(Problem {
            kind,
            line: self.token.line,
            message,
        })
    }
}
