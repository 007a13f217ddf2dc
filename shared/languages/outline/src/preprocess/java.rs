//! Takes out of Java the bodies that declare nothing, and marks the calls in them.

use super::lexer::Token;
use super::{Prepared, code};
use crate::mark::Role;

pub fn strip(tokens: &[Token], prepared: &mut Prepared) {
    // Where brackets do not pair, the grammar is the better judge of where a body ends.
    let (partners, None) = code::partners(tokens) else {
        return;
    };

    // The brace of the latest body, for as long as nothing in it needs the grammar.
    let mut plain = None;
    for (at, token) in tokens.iter().enumerate() {
        if let Some(brace) = body_after(tokens, &partners, at) {
            plain = is_method(&tokens[..at]).then_some(brace);
        } else if let Some(brace) = plain.filter(|&brace| brace < at) {
            if needs_grammar(token, &tokens[at - 1], &tokens[at + 1..]) {
                plain = None;
            } else if partners[brace] == Some(at) {
                take_out_body(&tokens[brace..=at], prepared);
                plain = None;
            }
        }
    }
}

/// The brace after the `(…)` at `open`, if that is of a method or a class and not of a statement.
fn body_after(tokens: &[Token], partners: &[Option<usize>], open: usize) -> Option<usize> {
    if tokens[open].text != "(" || is_keyword(tokens[..open].last()?) {
        return None;
    }
    let mut next = partners[open]? + 1;
    if tokens.get(next)?.text == "throws" {
        let is_thrown = |it: &&Token| it.is_word() || matches!(it.text, "." | "," | "@");
        next += tokens[next..].iter().take_while(is_thrown).count();
    }
    (tokens.get(next)?.text == "{").then_some(next)
}

/// Judges by the tokens before the `(`. Records and anonymous classes have one too.
fn is_method(before: &[Token]) -> bool {
    matches!(before, [.., lead, name] if name.is_word() && !matches!(lead.text, "record" | "new" | "."))
}

/// Whether a token starts a type, or what looks like a call and is none: an annotation or a pattern.
fn needs_grammar(token: &Token, previous: &Token, rest: &[Token]) -> bool {
    match token.text {
        "interface" | "enum" | "@" => true,
        "class" => previous.text != ".",
        "record" => rest.first().is_some_and(Token::is_word),
        "case" | "instanceof" => (rest.get(dotted_name(rest))).is_some_and(|it| it.text == "("),
        _ => false,
    }
}

/// `body` includes its braces, which stay.
fn take_out_body(body: &[Token], prepared: &mut Prepared) {
    for at in 1..body.len() - 1 {
        if let Some(callee) = callee(&body[at - 1], &body[at..]) {
            prepared.mark(callee.span, Role::Call);
        }
    }
    if let [_, first, .., _] = body {
        prepared.blank(first.through(&body[body.len() - 2]));
    }
}

/// The name in the `name(`, `::name` or `new shop.Name<T>(` that `tokens` start with.
fn callee<'t, 'a>(previous: &Token, tokens: &'t [Token<'a>]) -> Option<&'t Token<'a>> {
    let (first, rest) = tokens.split_first()?;
    match first.text {
        "new" => {
            let (name, rest) = rest.split_at(dotted_name(rest));
            let after = rest.get(code::type_arguments(rest)?)?;
            name.last().filter(|_| after.text == "(")
        }
        "::" => (rest.get(code::type_arguments(rest).unwrap_or(0)))
            .filter(|name| name.is_word() && name.text != "new"),
        "yield" if previous.text != "." => None,
        _ => (first.is_word() && rest.first()?.text == "(" && !is_keyword(first)).then_some(first),
    }
}

/// How many tokens the `shop.Cart` that these start with takes up.
fn dotted_name(tokens: &[Token]) -> usize {
    let qualifiers = tokens.as_chunks().0.iter();
    let qualifiers = qualifiers.take_while(|[name, dot]| name.is_word() && dot.text == ".");
    (2 * qualifiers.count() + 1).min(tokens.len())
}

/// Of those that a `(` can follow.
fn is_keyword(token: &Token) -> bool {
    matches!(
        token.text,
        "assert"
            | "case"
            | "catch"
            | "do"
            | "else"
            | "for"
            | "if"
            | "return"
            | "super"
            | "switch"
            | "synchronized"
            | "this"
            | "throw"
            | "try"
            | "while"
    )
}
