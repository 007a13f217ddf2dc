//! What the asker typed, and the terms that it stands for. Nothing in it is syntax.

use codewake_contracts::graph::NodeKind;
use codewake_ports::{Error, Result};
use itertools::Itertools;
use smol_str::SmolStr;

use crate::words::{Stems, exact_form, identifiers, words};

pub const MAX_QUERY_BYTES: usize = 1000;

/// The words of a question that say nothing about its subject.
const FILLER: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "be", "by", "can", "do", "does", "for", "from", "how",
    "i", "in", "into", "is", "it", "its", "me", "my", "of", "on", "or", "s", "that", "the",
    "their", "this", "to", "we", "what", "when", "where", "which", "with",
];

/// The abbreviations in common use that are not the start of their word, by its stem.
const CONTRACTIONS: &[(&str, &str)] = &[
    ("command", "cmd"),
    ("configur", "cfg"),
    ("context", "ctx"),
    ("databas", "db"),
    ("destin", "dst"),
    ("format", "fmt"),
    ("identifi", "id"),
    ("index", "idx"),
    ("manag", "mgr"),
    ("messag", "msg"),
    ("number", "num"),
    ("packag", "pkg"),
    ("pointer", "ptr"),
    ("server", "srv"),
    ("servic", "svc"),
    ("sourc", "src"),
    ("templat", "tmpl"),
    ("transact", "tx"),
];

pub(crate) const MIN_ABBREVIATION: usize = 3;

/// The shortest ending that is taken for a word of its own, as `command` is in `subcommand`.
const MIN_ENDING: usize = 5;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub text: &'a str,
    /// Empty for all kinds.
    pub kinds: &'a [NodeKind],
    /// Keeps what lies at paths that start with this.
    pub path: Option<&'a str>,
    /// Keeps what is written in this language, such as `python`.
    pub language: Option<&'a str>,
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
            language: None,
            hidden: &|_| false,
            limit,
        }
    }

    /// Whether a path passes the path filter, however that was typed. `./docs` is that file or
    /// directory alone, where `docs` also starts `docs-old`.
    pub(crate) fn path_filter(&self) -> impl Fn(&str) -> bool + use<> {
        let typed = self.path.unwrap_or_default().trim().replace('\\', "/");
        let start = match typed.trim_end_matches('*') {
            "." => String::new(),
            start => (start.trim_start_matches("./").trim_start_matches('/')).to_owned(),
        };
        let is_whole = typed.starts_with("./") && !typed.ends_with(['*', '/']);

        move |path| {
            let rest = path.strip_prefix(&start);
            rest.is_some_and(|rest| !is_whole || rest.is_empty() || rest.starts_with('/'))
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

        let mut stemmer = Stems::default();
        let words = (typed.iter())
            .flat_map(|identifier| words(identifier).into_iter().map(|word| &identifier[word]));
        Ok(Self {
            stems: words.map(|word| stemmer.of(word)).unique().collect(),
            exact: exact_form(text),
            is_name,
        })
    }

    /// What a name might have in place of the word at `position`: its start, its ending, its contraction, or the
    /// initials of the words around it, as `wal` stands for `write ahead log`.
    pub fn short_forms(&self, position: usize) -> Vec<SmolStr> {
        let stem = self.stems[position].as_str();
        let starts = (MIN_ABBREVIATION..stem.len()).filter_map(|length| stem.get(..length));
        let endings = (MIN_ENDING..stem.len()).filter_map(|length| stem.get(stem.len() - length..));
        let contraction = CONTRACTIONS
            .iter()
            .filter(|(word, _)| *word == stem)
            .map(|&(_, short)| short);

        let runs = (2..=4).flat_map(|length| {
            let runs = self.stems.windows(length).enumerate();
            runs.filter(move |(first, _)| (*first..first + length).contains(&position))
        });
        let initials = runs.map(|(_, run)| {
            run.iter()
                .filter_map(|stem| stem.chars().next())
                .collect::<SmolStr>()
        });

        let forms = starts
            .chain(endings)
            .chain(contraction)
            .map(SmolStr::new)
            .chain(initials);
        forms
            .filter(|form| !FILLER.contains(&form.as_str()))
            .collect()
    }
}
