//! Text to terms: identifiers are split at case changes, digits and underscores, and each word is stemmed.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tantivy::tokenizer::{Language, LowerCaser, RawTokenizer, Stemmer, TextAnalyzer};

/// A longer run of letters and digits is data, such as a hash, that nobody types.
const MAX_IDENTIFIER_BYTES: usize = 96;

/// The runs of letters, digits and underscores, with their offsets.
pub fn identifiers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let mut end = 0;

    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(is_inside)?;
        end = start
            + bytes[start..]
                .iter()
                .take_while(|byte| is_inside(byte))
                .count();
        Some((start, &text[start..end]))
    })
    .filter(|(_, run)| run.len() <= MAX_IDENTIFIER_BYTES || !run.is_ascii())
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Upper,
    Lower,
    Digit,
    /// Of a script that puts no space between words, so each character is taken as one.
    Ideograph,
    Separator,
}

impl Class {
    fn of(character: char) -> Self {
        match character {
            _ if !character.is_alphanumeric() => Self::Separator,
            '\u{3040}'..='\u{9fff}' => Self::Ideograph,
            _ if character.is_numeric() => Self::Digit,
            _ if character.is_uppercase() => Self::Upper,
            _ => Self::Lower,
        }
    }
}

/// Where the words of an identifier are: `parseHTTPRequest2` has `parse`, `HTTP`, `Request` and `2`.
pub fn words(identifier: &str) -> Vec<Range<usize>> {
    use Class::{Ideograph, Lower, Separator, Upper};

    let characters: Vec<(usize, char)> = identifier.char_indices().collect();
    let class = |index: usize| {
        characters
            .get(index)
            .map_or(Separator, |&(_, character)| Class::of(character))
    };
    // The `s` of `URLs` is a plural, not the start of `Ls`.
    let starts_word = |index: usize| {
        class(index + 1) == Lower && (characters[index + 1].1 != 's' || class(index + 2) == Lower)
    };

    let mut words: Vec<Range<usize>> = Vec::new();
    let mut previous = Separator;
    for (index, &(offset, character)) in characters.iter().enumerate() {
        let current = class(index);
        let continues = match (previous, current) {
            (Upper, Upper) => !starts_word(index),
            (Upper, Lower) => true,
            _ => previous == current && current != Ideograph,
        };

        let end = offset + character.len_utf8();
        match words.last_mut() {
            _ if current == Separator => {}
            Some(word) if continues => word.end = end,
            _ => words.push(offset..end),
        }
        previous = current;
    }
    words
}

/// Lower-cases and stems single words.
pub struct Stems(TextAnalyzer);

impl Default for Stems {
    fn default() -> Self {
        Self(
            TextAnalyzer::builder(RawTokenizer::default())
                .filter(LowerCaser)
                .filter(Stemmer::new(Language::English))
                .build(),
        )
    }
}

impl Stems {
    pub fn of(&mut self, word: &str) -> SmolStr {
        self.0
            .token_stream(word)
            .next()
            .map(|token| SmolStr::new(&token.text))
            .unwrap_or_default()
    }
}

/// Turns many texts into terms. Code repeats its identifiers, so each is split and stemmed only once.
#[derive(Default)]
pub struct Vocabulary<'a> {
    stems: Stems,
    /// Each identifier's part of `expansions`.
    identifiers: FxHashMap<&'a str, Range<u32>>,
    expansions: Vec<u32>,
    words: FxHashMap<&'a str, u32>,
    numbers: FxHashMap<SmolStr, u32>,
    terms: Vec<Term>,
    texts: u32,
}

struct Term {
    text: SmolStr,
    /// The latest text that held it, and how often.
    seen_in: u32,
    repeats: u32,
}

impl<'a> Vocabulary<'a> {
    /// The terms of `texts`, separated by spaces and each at most `max_repeats` times, and how many that is.
    pub fn terms(&mut self, texts: &[&'a str], max_repeats: u32) -> (String, u32) {
        self.texts += 1;
        let (mut joined, mut count) = (String::new(), 0);

        for (_, identifier) in texts.iter().flat_map(|text| identifiers(text)) {
            for position in self.expand(identifier) {
                let term = &mut self.terms[self.expansions[position as usize] as usize];
                if term.seen_in != self.texts {
                    (term.seen_in, term.repeats) = (self.texts, 0);
                }

                if term.repeats < max_repeats {
                    term.repeats += 1;
                    joined.push_str(&term.text);
                    joined.push(' ');
                    count += 1;
                }
            }
        }
        (joined, count)
    }

    fn expand(&mut self, identifier: &'a str) -> Range<u32> {
        if let Some(known) = self.identifiers.get(identifier) {
            return known.clone();
        }

        let start = self.expansions.len() as u32;
        for word in words(identifier) {
            let number = self.number(&identifier[word]);
            self.expansions.push(number);
        }

        let expansion = start..self.expansions.len() as u32;
        self.identifiers.insert(identifier, expansion.clone());
        expansion
    }

    fn number(&mut self, word: &'a str) -> u32 {
        *self.words.entry(word).or_insert_with(|| {
            *self
                .numbers
                .entry(self.stems.of(word))
                .or_insert_with_key(|text| {
                    self.terms.push(Term {
                        text: text.clone(),
                        seen_in: 0,
                        repeats: 0,
                    });
                    self.terms.len() as u32 - 1
                })
        })
    }
}

/// A name as exact matches compare it: `(*Context).JSON` gives `context.json`.
pub fn exact_form(name: &str) -> String {
    let parts: Vec<&str> = identifiers(name)
        .map(|(_, identifier)| identifier)
        .collect();
    parts
        .join(".")
        .to_lowercase()
        .replace(char::is_whitespace, ".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_into_words() {
        let cases = [
            ("parseHTTPRequest2", "parse HTTP Request 2"),
            ("MAX_BODY__size_", "MAX BODY size"),
            ("targetURLs", "target URLs"),
            ("IDsByName", "IDs By Name"),
            ("TLSAsset", "TLS Asset"),
            ("größeÄndern—jetzt", "größe Ändern jetzt"),
            ("路由group", "路 由 group"),
        ];
        for (identifier, expected) in cases {
            let found: Vec<&str> = words(identifier)
                .into_iter()
                .map(|word| &identifier[word])
                .collect();
            assert_eq!(found.join(" "), expected);
        }
    }

    #[test]
    fn repeats_are_capped_within_one_text_only() {
        let mut vocabulary = Vocabulary::default();
        assert_eq!(
            vocabulary.terms(&["binds(BindJSON, binding)"], 2),
            ("bind bind json ".to_owned(), 3)
        );
        assert_eq!(vocabulary.terms(&["Bind"], 2), ("bind ".to_owned(), 1));
    }
}
