//! What the asker typed, and the terms that it stands for. Nothing in it is syntax.

use codewake_contracts::graph::NodeKind;
use codewake_ports::{Error, Result};
use smol_str::SmolStr;

use crate::words::{Stems, exact_form, identifiers, words};

pub const MAX_QUERY_BYTES: usize = 1000;

/// The words of a question that say nothing about its subject.
const FILLER: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "be", "by", "can", "do", "does", "for", "from", "how",
    "i", "in", "into", "is", "it", "its", "me", "my", "of", "on", "or", "s", "that", "the",
    "their", "this", "to", "we", "what", "when", "where", "which", "with",
];

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub text: &'a str,
    /// Empty for all kinds.
    pub kinds: &'a [NodeKind],
    /// Keeps what lies at paths that start with this.
    pub path: Option<&'a str>,
    /// Says which files the asker may not see. They affect neither the hits nor their scores.
    pub hidden: &'a dyn Fn(&str) -> bool,
    pub limit: usize,
}

impl<'a> Query<'a> {
    pub fn new(text: &'a str, limit: usize) -> Self {
        Self {
            text,
            kinds: &[],
            path: None,
            hidden: &|_| false,
            limit,
        }
    }

    /// The path filter as paths are stored, however it was typed.
    pub(crate) fn path_prefix(&self) -> String {
        let path = self.path.unwrap_or_default().trim().replace('\\', "/");
        let path = path
            .trim_end_matches('*')
            .trim_start_matches("./")
            .trim_start_matches('/');
        if path == "." {
            String::new()
        } else {
            path.to_owned()
        }
    }
}

pub(crate) struct Terms {
    /// Distinct, in the order typed.
    pub stems: Vec<SmolStr>,
    pub exact: String,
    /// Whether the query is a single name, perhaps qualified, and not a phrase.
    pub is_name: bool,
}

impl Terms {
    pub fn of(text: &str) -> Result<Self> {
        if text.len() > MAX_QUERY_BYTES {
            return Err(Error::Invalid(format!(
                "the query has {} bytes, and the limit is {MAX_QUERY_BYTES}",
                text.len()
            )));
        }

        let is_name = text.split_whitespace().count() == 1;
        let mut typed: Vec<&str> = identifiers(text)
            .map(|(_, identifier)| identifier)
            .collect();
        let is_filler = |word: &&str| FILLER.contains(&word.to_lowercase().as_str());
        if !typed.iter().all(is_filler) {
            typed.retain(|word| !is_filler(word));
        }

        let (mut stemmer, mut stems) = (Stems::default(), Vec::new());
        for word in typed
            .iter()
            .flat_map(|identifier| words(identifier).into_iter().map(|word| &identifier[word]))
        {
            let stem = stemmer.of(word);
            if !stems.contains(&stem) {
                stems.push(stem);
            }
        }

        Ok(Self {
            stems,
            exact: exact_form(text),
            is_name,
        })
    }
}
