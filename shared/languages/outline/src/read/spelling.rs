//! Turns stretches of source into names, ids and signatures.

use codewake_engine::facts::is_word_byte;
use codewake_engine::language::without_type_arguments;
use itertools::Itertools;
use smol_str::{SmolStr, format_smolstr};

use super::blocks::Overload;
use super::layout::{Ink, Layout};
use crate::mark::Span;

const MAX_SIGNATURE_BYTES: usize = 400;
const MAX_NAME_BYTES: usize = 200;
const TYPE_BRACKETS: [char; 2] = ['<', '>'];

fn is_word(letter: char) -> bool {
    !letter.is_ascii() || is_word_byte(letter as u8)
}

/// The parts of a name as it is declared: `shop::Cart<T>::total` has three.
pub fn path(written: &str) -> Vec<String> {
    let written = match written.trim_start_matches(':') {
        name if name.starts_with(is_word) => name,
        _ if written.starts_with("::") => written,
        name => name,
    };
    if let Some(quoted) = written.strip_prefix('`') {
        return vec![capped(quoted.trim_end_matches('`'), MAX_NAME_BYTES)];
    }
    if !written.starts_with(|letter| is_word(letter) || letter == '$') {
        return vec![squeezed(written)];
    }

    let operator = written.match_indices("operator").find(|&(at, word)| {
        !written[..at].ends_with(is_word) && !written[at + word.len()..].starts_with(is_word)
    });
    let (plain, operator) = match operator {
        Some((at, word)) if !written[at + word.len()..].starts_with(['.', '\\']) => {
            written.split_at(at)
        }
        _ => (written, ""),
    };

    let plain = without_type_arguments(plain, TYPE_BRACKETS);
    let parts = plain.split([':', '.', '\\']).map(squeezed);
    let parts = parts.chain([squeezed(without_parameters(operator))]);
    let parts = parts.filter(|part| !part.is_empty());
    parts.collect()
}

/// The path of the type in `&'a mut shop::Cart<T>`, with dots.
pub fn extended_type(written: &str) -> String {
    let plain = without_type_arguments(written, TYPE_BRACKETS);
    if plain.contains(['(', '[']) {
        return squeezed(&plain);
    }
    let plain = plain.split('+').next().unwrap_or_default().trim();
    path(plain.rsplit([' ', '&', '*']).next().unwrap_or_default()).join(".")
}

pub fn title(written: &str) -> String {
    let mut words = written.trim_matches(['"', '\'']).split_whitespace();
    capped(&words.join(" "), MAX_NAME_BYTES)
}

/// A parameter's type, without the namespaces that one file writes and another leaves out.
pub fn overload(layout: &Layout, overload: &Overload) -> String {
    let (mut written, mut start) = (String::new(), overload.span.start);
    let end = Span::new(overload.span.end, overload.span.end);
    for omitted in overload.omitted.iter().chain([&end]) {
        written += &shown(layout, Span::new(start, omitted.start.max(start)));
        start = start.max(omitted.end);
    }

    let default = written.find('=').filter(|_| written.contains(is_word));
    let written = squeezed(&written[..default.unwrap_or(written.len())]).replace("::", ".");
    let mut unqualified = String::new();
    for piece in written.split_inclusive('.') {
        match piece.strip_suffix('.') {
            Some(name) if name.ends_with(is_word) && !written.ends_with("...") => {
                unqualified += name.trim_end_matches(is_word)
            }
            _ => unqualified += piece,
        }
    }
    unqualified
}

/// A header on one line.
pub fn signature(layout: &Layout, header: Span) -> String {
    let mut signature = String::new();
    for word in shown(layout, header).split_whitespace() {
        if word.starts_with([')', ']']) {
            signature.truncate(signature.trim_end_matches(',').len());
        } else if !signature.is_empty() && !signature.ends_with(['(', '[']) {
            signature.push(' ');
        }
        signature += word;
    }
    let signature = signature.trim_end_matches([';', ',', '\\', ' ']);
    let signature = signature.trim_end_matches(" =").trim_end_matches(" :");
    capped(signature, MAX_SIGNATURE_BYTES)
}

pub fn joined(left: &str, separator: &str, right: &str) -> SmolStr {
    match (left, right) {
        ("", only) | (only, "") => only.into(),
        _ => format_smolstr!("{left}{separator}{right}"),
    }
}

/// The text without its comments and attributes.
fn shown(layout: &Layout, span: Span) -> String {
    let letters = span.of(layout.text).char_indices();
    let letters = letters.filter_map(|(at, letter)| match layout.inks[span.start + at] {
        Ink::Comment | Ink::Attribute | Ink::ApiAttribute => None,
        _ => Some(letter),
    });
    letters.take(4 * MAX_SIGNATURE_BYTES).collect()
}

/// With white space only where it parts two words.
fn squeezed(text: &str) -> String {
    let mut squeezed = String::new();
    for piece in text.split_whitespace() {
        if squeezed.ends_with(is_word) && piece.starts_with(is_word) {
            squeezed.push(' ');
        }
        squeezed += piece;
    }
    squeezed.truncate(squeezed.floor_char_boundary(MAX_NAME_BYTES));
    squeezed
}

/// The grammar's name for a conversion operator runs on over its parameters.
fn without_parameters(operator: &str) -> &str {
    match operator.split_once('(') {
        Some((name, _)) if name.trim_end() != "operator" => name,
        _ => operator,
    }
}

fn capped(text: &str, bytes: usize) -> String {
    match text.floor_char_boundary(bytes) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}
