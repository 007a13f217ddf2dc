//! Text to terms: identifiers are split at case changes, digits and underscores, and each word is stemmed.

use std::ops::Range;

use codewake_engine::facts::is_word_byte;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tantivy::tokenizer::{Language, LowerCaser, RawTokenizer, Stemmer, TextAnalyzer};

/// A longer run of letters and digits is data, such as a hash, that nobody types.
const MAX_IDENTIFIER_BYTES: usize = 96;

/// The runs of letters, digits and underscores, with their offsets.
pub fn identifiers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let is_inside = |byte: &u8| is_word_byte(*byte);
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

/// Numbers the terms of many texts. Code repeats its identifiers, so each is split and stemmed only once.
#[derive(Default)]
pub struct Vocabulary {
    stems: Stems,
    /// Each identifier's part of `expansions`.
    identifiers: FxHashMap<SmolStr, Range<u32>>,
    expansions: Vec<u32>,
    words: FxHashMap<SmolStr, u32>,
    terms: FxHashMap<SmolStr, u32>,
}

impl Vocabulary {
    /// The numbers of an identifier's terms.
    pub fn expand(&mut self, identifier: &str) -> &[u32] {
        let known = self.identifiers.get(identifier).cloned();
        let Range { start, end } = known.unwrap_or_else(|| self.learn(identifier));
        &self.expansions[start as usize..end as usize]
    }

    /// The number of a term that is taken as it is written.
    pub fn number(&mut self, term: SmolStr) -> u32 {
        let next = self.terms.len() as u32;
        *self.terms.entry(term).or_insert(next)
    }

    /// Each term with its number, in the order of their text.
    pub fn sorted(&self) -> Vec<(&str, u32)> {
        let terms = self.terms.iter();
        let terms = terms.map(|(term, &number)| (term.as_str(), number));
        terms.sorted_unstable().collect()
    }

    fn learn(&mut self, identifier: &str) -> Range<u32> {
        let start = self.expansions.len() as u32;
        for word in words(identifier) {
            let number = self.number_of_word(&identifier[word]);
            self.expansions.push(number);
        }

        let expansion = start..self.expansions.len() as u32;
        self.identifiers
            .insert(identifier.into(), expansion.clone());
        expansion
    }

    fn number_of_word(&mut self, word: &str) -> u32 {
        if let Some(&known) = self.words.get(word) {
            return known;
        }
        let stem = self.stems.of(word);
        let number = self.number(stem);
        self.words.insert(word.into(), number);
        number
    }
}

/// A name as exact matches compare it: `(*Context).JSON` gives `context.json`.
pub fn exact_form(name: &str) -> String {
    let mut parts = identifiers(name).map(|(_, identifier)| identifier);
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
}
