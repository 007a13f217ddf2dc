//! Takes out of Rust what declares nothing, which is most of what its grammar would spend time on:
//! comments, most bodies, and the macros that only wrap items.

mod lexer;
mod wrappers;

use wrappers::Invocation;

use super::lexer::{Kind, Token};
use super::{Prepared, code};
use crate::mark::Role;

pub fn strip(text: &str, prepared: &mut Prepared) {
    let (tokens, comments) = lexer::lex(text);
    prepared.take_out_text(&tokens, &comments);

    let (partners, stray) = code::partners(&tokens);
    prepared.unbalanced = stray.map(|at| tokens[at].span);

    // In a body, what looks like an item in a macro is mostly a template, as in `quote! { … }`.
    let (mut at, mut body_end) = (0, 0);
    while at < tokens.len() {
        if tokens[at].text == "fn" {
            at = end_of_header(&tokens, &partners, at + 1);
            if let Some(close) = partners.get(at).copied().flatten() {
                body_end = body_end.max(close);
                if take_out_body(&tokens[at + 1..close], prepared) {
                    at = close;
                }
            }
        } else if let Some(invocation) = Invocation::at(&tokens, &partners, at)
            && (invocation.is_condition() || at >= body_end && invocation.holds_only_items())
        {
            invocation.take_out(prepared);
        }
        at += 1;
    }
}

/// Where a function's body starts, or else where it turns out to have none.
fn end_of_header(tokens: &[Token], partners: &[Option<usize>], mut at: usize) -> usize {
    // Without a name it is a type.
    if !tokens.get(at).is_some_and(Token::is_word) {
        return at - 1;
    }
    while (tokens.get(at)).is_some_and(|it| !matches!(it.text, "{" | "}" | ";")) {
        at = partners[at].unwrap_or(at) + 1;
    }
    at
}

/// Leaves a body to the grammar if it may declare something.
fn take_out_body(body: &[Token], prepared: &mut Prepared) -> bool {
    if body.iter().any(declares) {
        return false;
    }
    for (at, token) in body.iter().enumerate() {
        if is_name(token) && starts_arguments(&body[at + 1..]) {
            prepared.mark(token.span, Role::Call);
        }
    }
    if let Some((first, last)) = body.first().zip(body.last()) {
        prepared.blank(first.through(last));
    }
    true
}

/// `(…)`, `::<T>(…)`, or a macro's `!(…)` in any brackets.
fn starts_arguments(tokens: &[Token]) -> bool {
    match tokens {
        [bang, open, ..] if bang.text == "!" => open.nesting() > 0,
        [colons, rest @ ..] if colons.text == "::" => code::type_arguments(rest)
            .and_then(|length| rest.get(length))
            .is_some_and(|open| open.text == "("),
        [open, ..] => open.text == "(",
        [] => false,
    }
}

fn declares(token: &Token) -> bool {
    matches!(
        token.text,
        "fn" | "struct"
            | "union"
            | "enum"
            | "trait"
            | "type"
            | "impl"
            | "mod"
            | "const"
            | "static"
            | "macro_rules"
            | "pub"
    )
}

/// Any word but a macro's variable and the keywords that an expression or a pattern can follow.
fn is_name(token: &Token) -> bool {
    token.kind == Kind::Word
        && !token.text.starts_with('$')
        && !matches!(
            token.text,
            "as" | "break" | "for" | "if" | "in" | "let" | "match" | "mut" | "return" | "while"
        )
}
