//! What people see of a declaration: its one-line signature, its doc comment, and its hashes.

use std::ops::Range;

use codewake_engine::graph::Hashes;
use smol_str::SmolStr;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Detail, Parser};
use crate::syntax::ast::LiteralKind;
use crate::syntax::lexer::Lexer;
use crate::syntax::token::Kind;
use crate::syntax::{Member, Outline};

const MAX_SIGNATURE_BYTES: usize = 400;

/// Stands for the declaration's own name, so that a rename leaves its hashes alone.
const OWN_NAME: &[u8] = b"\x01";

/// The tokens of a declaration without their layout.
#[derive(Default)]
pub(super) struct Transcript {
    bytes: Vec<u8>,
    /// The same without identifiers.
    nameless: Vec<u8>,
    /// A `,` or `;` that counts only if no closing bracket follows.
    separator: Option<u8>,
}

impl Transcript {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.nameless.clear();
        self.separator = None;
    }

    pub fn push(&mut self, kind: Kind, text: &str, own_names: [&str; 2]) {
        self.bytes
            .extend(self.separator.take().filter(|_| !kind.closes()));
        let start = self.bytes.len();
        match kind {
            Kind::Comma => return self.separator = Some(b','),
            Kind::Semicolon => return self.separator = Some(b';'),
            Kind::Ident if own_names.contains(&text) => self.bytes.extend(OWN_NAME),
            Kind::Literal(LiteralKind::String) if text.starts_with('`') => {
                text.split('\r')
                    .for_each(|part| self.bytes.extend(part.as_bytes()));
            }
            _ => self.bytes.extend(text.as_bytes()),
        }
        self.bytes.push(b' ');

        if kind != Kind::Ident {
            self.nameless.extend(&self.bytes[start..]);
        }
    }

    pub fn hash(&self, range: Range<usize>) -> u64 {
        xxh3_64(&self.bytes[range])
    }
}

/// The place just before a token.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub position: usize,
    pub line: u32,
    pub transcript: usize,
    pub nameless: usize,
    /// How many comments precede the token.
    pub comments: usize,
    /// How many precede the token before it.
    pub earlier_comments: usize,
}

/// Where a declaration starts, where its header does, and where its body does. It ends here.
pub(super) type Parts = [Mark; 3];

impl<'a> Parser<'a> {
    pub(super) fn mark(&self) -> Mark {
        // A separator that waits belongs to what came before.
        let waiting = usize::from(self.transcript.separator.is_some() && !self.token.kind.closes());
        Mark {
            position: self.token.start,
            line: self.token.line,
            transcript: self.transcript.bytes.len() + waiting,
            nameless: self.transcript.nameless.len(),
            comments: self.comments.len(),
            earlier_comments: self.earlier_comments,
        }
    }

    /// Outlines what was just parsed. Its signature is `prefix` and the text up to `signature_end`.
    pub(super) fn outline(
        &self,
        [start, header, body]: Parts,
        prefix: &str,
        signature_end: usize,
    ) -> Outline {
        if self.detail == Detail::Headers {
            return Outline::default();
        }

        let first_comment = self.doc_start(start);
        let (directives, prose) = self.hash_comments(first_comment..self.comments.len());
        let hashes = Hashes {
            header: self.transcript.hash(header.transcript..body.transcript),
            body: self
                .transcript
                .hash(body.transcript..self.transcript.bytes.len())
                ^ directives,
            comment: prose,
        };

        let doc = self.comments[first_comment..start.comments].first();
        let last_token = self.text(self.previous);
        Outline {
            signature: one_line(prefix, &self.source[start.position..signature_end]),
            doc_lines: doc.map_or(0, |comment| start.line - comment.line),
            height: self.previous.line + last_token.matches('\n').count() as u32 - start.line,
            hashes,
            nameless_hash: xxh3_64(&self.transcript.nameless[header.nameless..]) ^ directives,
        }
    }

    pub(super) fn add_member(&mut self, name: &str, is_embedded: bool, parts: Parts) {
        let [start, _, body] = parts;
        let outline = self.outline(parts, "", body.position.min(self.previous.end));
        let member = Member {
            name: name.into(),
            is_embedded,
            offset: start.line - self.base_line,
            outline,
        };
        self.members.get_or_insert_default().push(member);
    }

    /// The index of the first of the comments that stand directly above a token.
    pub(super) fn doc_start(&self, token: Mark) -> usize {
        let (mut first, mut line) = (token.comments, token.line);

        for comment in self.comments[token.earlier_comments..first].iter().rev() {
            if comment.trailing || comment.end_line + 1 < line {
                break;
            }
            (first, line) = (first - 1, comment.line);
        }
        first
    }

    pub(super) fn comment_texts(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = &'a str> + Clone {
        self.comments[range]
            .iter()
            .map(|comment| &self.source[comment.start..comment.end])
    }

    /// The hashes of the comments that tools act on, and of those for people. Zero for none.
    pub(super) fn hash_comments(&self, range: Range<usize>) -> (u64, u64) {
        let in_example = self.own_names[0].starts_with("Example");
        let (mut directives, mut prose, mut in_output) = (0, 0, false);

        for text in self.comment_texts(range) {
            in_output |= in_example && starts_output(text);
            let acts = in_output || text.starts_with("//go:") || text.starts_with("//export ");
            let hash = if acts { &mut directives } else { &mut prose };
            for line in text.lines() {
                *hash = xxh3_64_with_seed(line.trim_start_matches('/').trim().as_bytes(), *hash);
            }
        }
        (directives, prose)
    }
}

/// `go test` compares what an example prints with the comments from this one on.
fn starts_output(comment: &str) -> bool {
    let text = comment[2..].trim_start().to_ascii_lowercase();
    text.starts_with("output:") || text.starts_with("unordered output:")
}

/// Code on one line, without comments, spaced as it was written.
fn one_line(prefix: &str, code: &str) -> SmolStr {
    let mut line = String::with_capacity(prefix.len() + code.len().min(MAX_SIGNATURE_BYTES));
    line.push_str(prefix);
    let mut lexer = Lexer::new(code, 0, 1);
    let (mut previous_end, mut previous_kind) = (0, Kind::OpenParen);

    loop {
        let token = lexer.next(drop);
        if (token.kind.closes() || token.kind == Kind::End) && line.ends_with([',', ';']) {
            line.pop();
        }
        let text = match token.kind {
            Kind::End => return line.into(),
            Kind::Semicolon => ";",
            _ => &code[token.start..token.end],
        };
        if line.len() + text.len() > MAX_SIGNATURE_BYTES
            || token.kind != Kind::Semicolon && text.contains('\n')
        {
            return (line + " …").into();
        }

        let hugs = matches!(previous_kind, Kind::OpenParen | Kind::OpenBracket)
            || matches!(
                token.kind,
                Kind::CloseParen | Kind::CloseBracket | Kind::Semicolon
            );
        if !hugs && (token.start > previous_end || previous_kind == Kind::Semicolon) {
            line.push(' ');
        }
        line.push_str(text);
        (previous_end, previous_kind) = (token.end, token.kind);
    }
}
