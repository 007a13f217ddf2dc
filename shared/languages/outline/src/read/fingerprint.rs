//! Hashes a declaration's text, whatever its layout and whatever its own name.

use codewake_engine::facts::is_word_byte;
use codewake_engine::graph::Hashes;
use xxhash_rust::xxh3::xxh3_64;

use super::layout::{Ink, Layout};
use crate::mark::Span;

const OWN_NAME: u64 = 1 << 8;
const DEDENT: u64 = 2 << 8;

pub struct Fingerprint<'a> {
    layout: &'a Layout<'a>,
    own_name: &'a str,
    body_start: usize,
    /// Its body is mostly members, and the punctuation between them comes and goes with them.
    is_container: bool,
    header: Stream,
    body: Stream,
    comment: Stream,
}

impl<'a> Fingerprint<'a> {
    pub fn new(layout: &'a Layout, own_name: &'a str, body_start: usize, container: bool) -> Self {
        Self {
            layout,
            own_name,
            body_start,
            is_container: container,
            header: Stream::default(),
            body: Stream::default(),
            comment: Stream::default(),
        }
    }

    /// Takes in a span, less some sorted spans inside it.
    pub fn read_around(&mut self, span: Span, cuts: &[Span]) {
        let mut start = span.start;
        for cut in cuts {
            self.read(Span::new(start, cut.start.min(span.end)));
            start = start.max(cut.end);
        }
        self.read(Span::new(start, span.end));
    }

    /// Counts a member's place, where that decides a layout or a value.
    pub fn count_member(&mut self, name: &str) {
        self.body.push(xxh3_64(name.as_bytes()));
    }

    pub fn finish(mut self, public: bool) -> Hashes {
        self.header.pending = None;
        self.header.push(public.into());
        Hashes {
            header: self.header.hash,
            body: self.body.hash,
            comment: self.comment.hash,
        }
    }

    fn read(&mut self, span: Span) {
        let (bytes, inks) = (self.layout.text.as_bytes(), &self.layout.inks);
        let mut next = span.start;
        while next < span.end {
            let (start, byte, ink) = (next, bytes[next], inks[next]);
            next += 1;

            let token = if is_word_byte(byte) {
                while next < span.end && is_word_byte(bytes[next]) {
                    next += 1;
                }
                match &bytes[start..next] {
                    word if word == self.own_name.as_bytes() && ink != Ink::Verbatim => OWN_NAME,
                    word => xxh3_64(word),
                }
            } else if ink == Ink::Dedent {
                DEDENT
            } else if !byte.is_ascii_whitespace() || (ink == Ink::Verbatim && byte != b'\r') {
                byte.into()
            } else {
                continue;
            };

            let in_body = start >= self.body_start;
            match ink {
                Ink::Name => {}
                Ink::Comment if b"/*#".contains(&byte) => {}
                Ink::Comment => self.comment.push(token),
                Ink::Attribute => self.body.push_code(token),
                Ink::Verbatim if in_body => self.body.push(token),
                Ink::Verbatim => self.header.push(token),
                _ if !in_body => self.header.push_code(token),
                _ if self.is_container && b",;{}".contains(&byte) => {}
                _ => self.body.push_code(token),
            }
        }
    }
}

#[derive(Default)]
struct Stream {
    hash: u64,
    /// A separator, which counts only if something follows it.
    pending: Option<u8>,
}

impl Stream {
    fn push_code(&mut self, token: u64) {
        match (self.pending, u8::try_from(token)) {
            (Some(b','), Ok(b')' | b']' | b'}' | b'>')) => {
                self.pending = None;
                self.push(token);
            }
            (None | Some(b','), Ok(separator @ (b',' | b';'))) => self.pending = Some(separator),
            _ => self.push(token),
        }
    }

    fn push(&mut self, token: u64) {
        for token in self
            .pending
            .take()
            .map(u64::from)
            .into_iter()
            .chain([token])
        {
            let mixed = (self.hash ^ token).wrapping_add(1);
            self.hash = mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        }
    }
}
