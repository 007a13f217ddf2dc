//! Build constraints: `//go:build` lines, and the `// +build` lines before them.

use std::fmt;
use std::iter::Peekable;
use std::str::SplitWhitespace;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// The go command refuses longer expressions too.
const MAX_WORDS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Constraint {
    Tag(SmolStr),
    Not(Box<Constraint>),
    All(Vec<Constraint>),
    Any(Vec<Constraint>),
}

type Words<'a> = Peekable<SplitWhitespace<'a>>;

impl Constraint {
    /// The constraint of the comments above a package clause.
    pub(super) fn of_comments<'a>(comments: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        if let Some(expression) = comments
            .clone()
            .find_map(|text| text.strip_prefix("//go:build"))
        {
            return Self::parse(expression);
        }

        let lines = comments.filter_map(|text| {
            text.strip_prefix("//")?
                .trim_start()
                .strip_prefix("+build ")
        });
        Self::all(lines.filter_map(Self::parse_old_line))
    }

    /// Reads what [`fmt::Display`] wrote.
    pub fn of_label(label: &str) -> Option<Self> {
        if label.is_empty() {
            return None;
        }
        Self::parse(&label.replace('&', "&&").replace('|', "||"))
    }

    /// All of `parts`, or `None` if there are none.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        Self::joined(parts.into_iter().collect(), Self::All)
    }

    pub fn holds(&self, is_set: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Tag(tag) => is_set(tag),
            Self::Not(inner) => !inner.holds(is_set),
            Self::All(parts) => parts.iter().all(|part| part.holds(is_set)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(is_set)),
        }
    }

    /// Every tag that it names, with repeats.
    pub fn tags(&self) -> Vec<&str> {
        match self {
            Self::Tag(tag) => vec![tag],
            Self::Not(inner) => inner.tags(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::tags).collect(),
        }
    }

    fn joined(mut parts: Vec<Self>, join: fn(Vec<Self>) -> Self) -> Option<Self> {
        if parts.len() > 1 {
            Some(join(parts))
        } else {
            parts.pop()
        }
    }

    fn parse_old_line(line: &str) -> Option<Self> {
        let term = |term: &str| match term.strip_prefix('!') {
            Some(tag) => Self::Not(Box::new(Self::Tag(tag.into()))),
            None => Self::Tag(term.into()),
        };
        let options = line
            .split_whitespace()
            .filter_map(|option| Self::all(option.split(',').map(term)));
        Self::joined(options.collect(), Self::Any)
    }

    fn parse(expression: &str) -> Option<Self> {
        let spaced = ["(", ")", "!", "&&", "||"]
            .iter()
            .fold(expression.to_owned(), |text, sign| {
                text.replace(sign, &format!(" {sign} "))
            });
        if spaced.split_whitespace().count() > MAX_WORDS {
            return None;
        }
        Self::parse_any(&mut spaced.split_whitespace().peekable())
    }

    fn parse_any(words: &mut Words) -> Option<Self> {
        let all = |words: &mut Words| Self::all(Self::parse_list(words, "&&", Self::parse_term)?);
        Self::joined(Self::parse_list(words, "||", all)?, Self::Any)
    }

    fn parse_list(
        words: &mut Words,
        sign: &str,
        part: fn(&mut Words) -> Option<Self>,
    ) -> Option<Vec<Self>> {
        let mut parts = vec![part(words)?];
        while words.next_if_eq(&sign).is_some() {
            parts.push(part(words)?);
        }
        Some(parts)
    }

    fn parse_term(words: &mut Words) -> Option<Self> {
        match words.next()? {
            "!" => Some(Self::Not(Box::new(Self::parse_term(words)?))),
            "(" => Self::parse_any(words).filter(|_| words.next() == Some(")")),
            ")" | "&&" | "||" => None,
            tag => Some(Self::Tag(tag.into())),
        }
    }
}

/// Compact and free of spaces, for ids: `linux&(amd64|arm64)`.
impl fmt::Display for Constraint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nested = |part: &Self| match part {
            Self::All(_) | Self::Any(_) => format!("({part})"),
            _ => part.to_string(),
        };
        let list = |parts: &[Self], sign| parts.iter().map(nested).collect::<Vec<_>>().join(sign);

        match self {
            Self::Tag(tag) => formatter.write_str(tag),
            Self::Not(inner) => write!(formatter, "!{}", nested(inner)),
            Self::All(parts) => formatter.write_str(&list(parts, "&")),
            Self::Any(parts) => formatter.write_str(&list(parts, "|")),
        }
    }
}
