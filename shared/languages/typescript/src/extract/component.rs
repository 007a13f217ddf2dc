//! Vue and Svelte files: their scripts, in place, and a default export that stands for the markup.

use itertools::Itertools;
use oxc_span::Span;

use super::draft::{Draft, Scope, head};
use super::fingerprint::{hash_of_prose, mix};
use super::unit::declared_in;
use crate::syntax::{Flags, Kind, Role};

#[derive(Default)]
pub struct Component {
    /// The file with all but its scripts blanked out, so that every line stays where it was.
    pub scripts: String,
    pub markup: String,
    /// The `lang` of its scripts.
    pub language: String,
}

impl Component {
    pub fn split(text: &str) -> Self {
        let (mut component, mut rest) = (Self::default(), text);
        while let Some((markup, script, after)) = next_script(rest) {
            let opening = markup.rsplit("<script").next().unwrap_or_default();
            if let Some((_, value)) = opening.split_once("lang=") {
                let letters = value.trim_start_matches(['"', '\'']).chars();
                component.language = letters.take_while(char::is_ascii_alphabetic).collect();
            }
            component.add_markup(markup);
            component.scripts.push_str(script);
            rest = after;
        }
        component.add_markup(rest);
        component
    }

    fn add_markup(&mut self, markup: &str) {
        self.markup.push_str(markup);
        self.scripts.extend(super::blanked(markup));
    }
}

/// What precedes the next script that starts a line, its code, and what follows.
fn next_script(text: &str) -> Option<(&str, &str, &str)> {
    let starts_line = |&at: &usize| at == 0 || text[..at].ends_with('\n');
    let mut tags = text.match_indices("<script").map(|(at, _)| at);
    let tag = tags.find(starts_line)?;

    let (before, rest) = text.split_at(tag + tag_length(&text[tag..])?);
    let is_empty = before.ends_with("/>");
    let (script, after) = rest.split_at(if is_empty { 0 } else { rest.find("</script")? });
    Some((before, script, after))
}

/// Up to and with the first `>` outside quotes.
fn tag_length(text: &str) -> Option<usize> {
    let mut quote = None;
    for (at, letter) in text.char_indices() {
        match (letter, quote) {
            ('>', None) => return Some(at + 1),
            ('"' | '\'', None) => quote = Some(letter),
            _ if quote == Some(letter) => quote = None,
            _ => {}
        }
    }
    None
}

impl<'s> Draft<'s> {
    /// Markup is not parsed, so the component is taken to use all that its scripts name.
    pub fn component(&mut self, markup: &str) {
        let declared = self.parts.iter();
        let declared = declared.flat_map(|part| declared_in(&self.nodes, part.node));
        let imported = (self.imports.iter()).map(|import| self.arena.alloc_str(&import.local));
        let names = declared.map(|index| self.nodes[index].word).chain(imported);
        let names = names
            .filter(|&name| name != "default")
            .unique()
            .collect_vec();

        let span = Span::default();
        let arena = self.arena;
        let digest = |hash: u64| arena.alloc_str(&hash.to_string());
        let words = self.nodes.iter().map(|node| hash_of_prose(node.word));
        let scripts = head(Kind::Other, Role::Value, span).word(digest(words.fold(0, mix)));
        // Its props and events come from its scripts alone.
        let markup = head(Kind::Other, Role::Item, span).word(digest(hash_of_prose(markup)));

        let variable = head(Kind::Variable, Role::Statement, span).word("default");
        self.add(Scope::File, |draft| {
            draft.node(variable.flags(Flags::CONST), |draft| {
                draft.node(scripts, |draft| {
                    draft.leaf(markup.flags(Flags::SEALED));
                    for name in names {
                        draft.leaf(head(Kind::Name, Role::Item, span).word(name));
                    }
                });
            });
        });
        self.is_module = true;
        if self.exports.iter().all(|export| export.name != "default") {
            self.export("default", "default");
        }
    }
}
