//! The includes and the references of site generators, which may stand in a code block too.

use codewake_contracts::is_markdown;
use codewake_engine::docs::document::{Base, Link};

use super::destinations::link;

/// MkDocs's mark for a snippet. On a line of its own, it opens or closes a list of them.
const SCISSORS: &str = "--8<--";

/// A mark, and the word that must follow it.
const INCLUDES: [(&str, &str); 6] = [
    (SCISSORS, ""),
    ("{!", ""),
    ("{%", "include "),
    ("{%", "include_relative "),
    ("include-markdown", ""),
    ("{{#", "include "),
];
const REFERENCES: [(&str, &str); 4] = [
    ("{{<", "ref "),
    ("{{<", "relref "),
    ("{{%", "ref "),
    ("{{%", "relref "),
];

/// Reads the lines of one text, in order.
#[derive(Default)]
pub(super) struct Directives {
    is_in_list: bool,
}

impl Directives {
    pub fn read(&mut self, text: &str, line: u32, links: &mut Vec<Link>) {
        let text = text.trim();
        let include = |rest| to_path(path_at(rest), Base::Include, line);

        if text == SCISSORS {
            self.is_in_list = !self.is_in_list;
        } else if self.is_in_list && !text.starts_with(';') {
            links.extend(include(text));
        } else if text.starts_with("import ") {
            let imported = text.rsplit(' ').next().and_then(include);
            links.extend(imported.filter(|link| is_markdown(&link.path)));
        } else if may_hold_directive(text) {
            links.extend(arguments(text, &INCLUDES).filter_map(include));
            links.extend(arguments(text, &REFERENCES).filter_map(|rest| reference(rest, line)));
        }
    }
}

/// Most braces and angle brackets are those of code or HTML.
fn may_hold_directive(text: &str) -> bool {
    let mut marks = memchr::memchr2_iter(b'{', b'<', text.as_bytes());
    text.starts_with("include-")
        || marks.any(|at| {
            matches!(
                text.as_bytes()[at..],
                [b'{', b'{' | b'%' | b'!', ..] | [b'<', b'-', b'-', ..]
            )
        })
}

/// What follows each of some directives on a line.
fn arguments<'a>(text: &'a str, directives: &'a [(&str, &str)]) -> impl Iterator<Item = &'a str> {
    directives.iter().flat_map(move |&(mark, word)| {
        // In a code span a directive is being explained, and a semicolon turns it off.
        let marks = text.match_indices(mark);
        let live = marks.filter(move |&(at, _)| !text[..at].ends_with(['`', ';']));
        live.filter_map(move |(at, _)| text[at + mark.len()..].trim_start().strip_prefix(word))
    })
}

/// A fragment may also follow the shortcode, as in `{{< ref "a.md" >}}#setup`.
fn reference(rest: &str, line: u32) -> Option<Link> {
    let rest = rest.trim_start().trim_start_matches("path=");
    let mut found = to_path(path_at(rest), Base::Site, line)?;

    let end = rest.find(['{', '}'])?;
    if let Some(fragment) = rest[end..].strip_prefix("}}#") {
        found.fragment = fragment.split([')', ' ', '"', '{']).next().map(Into::into);
    }
    Some(found)
}

/// The path that a text starts with, less its quotes and the part of the file that it picks.
fn path_at(rest: &str) -> &str {
    let rest = rest.trim_start_matches([' ', '>']);
    let quote = rest.chars().next().filter(|it| matches!(it, '"' | '\''));
    let rest = rest.trim_start_matches(['"', '\'', '/']);

    let is_end = |letter| match quote {
        Some(quote) => letter == quote || letter == '{',
        None => " !>{}".contains(letter),
    };
    let end = rest
        .find(|letter| is_end(letter) || letter == ':')
        .unwrap_or(rest.len());
    match rest[end..].starts_with("://") || rest[end..].starts_with('{') {
        true => "",
        false => &rest[..end],
    }
}

fn to_path(path: &str, base: Base, line: u32) -> Option<Link> {
    link(path, base, line).filter(|_| !path.contains(['$', '(']))
}
