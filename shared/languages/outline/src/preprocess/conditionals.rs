//! Keeps every `#if` branch that can stand beside the others, so that each platform's
//! declarations are outlined. Of branches that each hold a piece of one, it keeps the first.

use super::lexer::{Lexed, Token};
use super::{Prepared, Preprocessor};
use crate::mark::{Role, Span};

struct Branch<'a> {
    /// The last token before its `#if`.
    before: &'a str,
    /// Where its text starts, and how many live tokens and open brackets come before that.
    offset: usize,
    position: usize,
    depth: isize,
    /// It is under `#if 0`.
    disabled: bool,
    /// An earlier branch of the same `#if` was kept.
    is_alternative: bool,
}

/// Blanks the directives and the branches that must go, and gives the tokens that are left.
pub fn choose<'a>(
    lexed: &Lexed<'a>,
    preprocessor: Preprocessor,
    prepared: &mut Prepared,
) -> Vec<Token<'a>> {
    let (mut live, mut open) = (Vec::<Token>::new(), Vec::<Branch>::new());
    let (mut read, mut depth) = (0, 0);
    let mut dropped = Vec::<Span>::new();

    for directive in &lexed.directives {
        let word = |at: usize| directive.tokens.get(at).map_or("", |token| token.text);
        let (ends, starts) = match word(0) {
            "if" | "ifdef" | "ifndef" => (false, true),
            "else" | "elif" | "elseif" | "elifdef" | "elifndef" => (true, true),
            "endif" => (true, false),
            "error" | "warning" => (false, false),
            _ => continue,
        };
        let passed = &lexed.code[read..directive.position];
        depth += passed.iter().map(Token::nesting).sum::<isize>();
        live.extend(passed);
        read = directive.position;
        prepared.blank(directive.span);
        prepared.mark(directive.span, Role::Unshown);

        let mut is_alternative = false;
        let mut before = live.last().map_or(";", |token| token.text);
        if let Some(branch) = open.pop_if(|_| ends) {
            let ending = live[branch.position..].last().map_or(";", |it| it.text);
            let is_whole =
                depth == branch.depth && is_between_statements(branch.before, ending, preprocessor);
            if branch.disabled || branch.is_alternative && !is_whole {
                live.truncate(branch.position);
                depth = branch.depth;
                while dropped.pop_if(|it| it.start >= branch.offset).is_some() {}
                dropped.push(Span::new(branch.offset, directive.span.start));
            }
            before = branch.before;
            is_alternative = branch.is_alternative || live.len() > branch.position;
        }
        if starts {
            open.push(Branch {
                before,
                offset: directive.span.end,
                position: live.len(),
                depth,
                disabled: matches!((word(1), word(2)), ("0" | "false", "")),
                is_alternative,
            });
        }
    }

    for span in dropped {
        prepared.blank(span);
        prepared.mark(span, Role::Unshown);
    }
    live.extend(&lexed.code[read..]);
    live
}

/// Judges a branch by the token before it and by its own last.
fn is_between_statements(before: &str, last: &str, preprocessor: Preprocessor) -> bool {
    match preprocessor {
        Preprocessor::Statements => true,
        // In C, what comes before may be a macro that needs no semicolon.
        Preprocessor::Macros => matches!(last, ";" | "}" | ",") && !matches!(before, "=" | "("),
        _ => matches!(last, ";" | "}" | ",") && matches!(before, ";" | "{" | "}" | "," | ":"),
    }
}
