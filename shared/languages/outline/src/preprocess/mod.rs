//! Makes text fit for a grammar that cannot expand macros, choose between `#if` branches, or
//! read all of its language, and takes out what is cheaper to read by tokens.
//!
//! It only overwrites bytes, so every offset in the tree is one in the file. Hashes and signatures
//! are taken from the file, and miss nothing that is blanked here.

mod code;
mod conditionals;
mod declarations;
mod directives;
mod java;
mod kotlin;
mod lexer;
mod rust;

use std::borrow::Cow;

use lexer::{Kind, Token};

use crate::mark::{Mark, Role, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Preprocessor {
    Nothing,
    /// Takes out `#if` and its like.
    Conditionals,
    /// The same, where a branch can hold only whole statements.
    Statements,
    /// Also takes out macros, and the bodies and values in which most of them are used.
    Macros,
    /// Takes out the comments of Java and its plain bodies.
    Java,
    /// Mends what the grammar for Kotlin misreads.
    Kotlin,
    /// Takes out the comments of Rust, its plain bodies, and the macros that only wrap items.
    Rust,
}

pub struct Prepared<'a> {
    pub text: Cow<'a, [u8]>,
    /// For what the grammar will not see.
    pub marks: Vec<Mark>,
    /// The first bracket that has no partner.
    pub unbalanced: Option<Span>,
    /// It is C++, whatever its name says.
    pub has_classes: bool,
}

impl Preprocessor {
    pub fn run(self, text: &str) -> Prepared<'_> {
        let mut prepared = Prepared {
            text: text.as_bytes().into(),
            marks: Vec::new(),
            unbalanced: None,
            has_classes: false,
        };
        match self {
            Self::Nothing => {}
            Self::Conditionals | Self::Statements if !text.contains("#if") => {}
            Self::Conditionals | Self::Statements => {
                conditionals::choose(&lexer::lex(text, self), self, &mut prepared);
            }
            Self::Macros => {
                let lexed = lexer::lex(text, self);
                let live = conditionals::choose(&lexed, self, &mut prepared);
                prepared.take_out_text(&lexed.code, &lexed.comments);
                for directive in &lexed.directives {
                    directives::take_out(directive, &mut prepared);
                }
                declarations::strip(&live, &mut prepared);
            }
            Self::Java => {
                let lexed = lexer::lex(text, self);
                prepared.take_out_text(&lexed.code, &lexed.comments);
                java::strip(&lexed.code, &mut prepared);
            }
            Self::Kotlin => kotlin::mend(&lexer::lex(text, self).code, &mut prepared),
            Self::Rust => rust::strip(text, &mut prepared),
        }
        prepared
    }

    /// Whether it blanks most of a file, for a grammar to which columns mean nothing.
    pub fn leaves_mostly_blanks(self) -> bool {
        matches!(self, Self::Macros | Self::Java | Self::Rust)
    }
}

impl Prepared<'_> {
    fn mark(&mut self, span: Span, role: Role) {
        self.marks.push(Mark::new(span, role));
    }

    /// Marks comments and literals, so that the grammar need not see them, and blanks the comments.
    fn take_out_text(&mut self, code: &[Token], comments: &[Span]) {
        for &comment in comments {
            self.mark(comment, Role::Comment);
            self.blank(comment);
        }
        for literal in code.iter().filter(|token| token.kind == Kind::Literal) {
            self.mark(literal.span, Role::Verbatim);
        }
    }

    fn blank(&mut self, span: Span) {
        for byte in &mut self.text.to_mut()[span.range()] {
            *byte = if *byte == b'\n' { b'\n' } else { b' ' };
        }
    }
}
