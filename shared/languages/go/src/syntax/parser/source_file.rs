//! A whole file: its preamble, the spans that an earlier version already has, and recovery from errors.

use std::cell::LazyCell;

use codewake_engine::facts::ProblemKind;
use memchr::memchr_iter;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_64;

use super::{Detail, Parsed, Parser, Place, Room, rejected};
use crate::syntax::ast::LiteralKind;
use crate::syntax::file::Span;
use crate::syntax::token::{Keyword, Kind};
use crate::syntax::{Constraint, File, Import, Placed, embedding};

/// Past this many errors a file is not Go, and each further try could read to its end.
const MAX_PROBLEMS: usize = 20;

/// Parses a file. Declarations whose text `previous` has too are taken from it unread.
///
/// A declaration with an error is only outlined, and parsing resumes at the next.
pub fn parse(source: &str, detail: Detail, previous: Option<&File>) -> File {
    let mut room = Room::default();
    let mut file = File::default();
    let mut earlier = Earlier {
        file: previous,
        next: 0,
    };
    let by_hash = LazyCell::new(|| earlier_indices(previous));

    let mut place =
        Parser::new(source, (0, 1), detail, &mut room).attempt(&mut file, Parser::preamble);
    while let Some(start) = place.filter(|start| start.0 < source.len()) {
        place = earlier.reuse(source, start, &mut file).or_else(|| {
            let parser = Parser::new(source, start, detail, &mut room);
            let end = parser.attempt(&mut file, |parser, file| parser.span(start, file));
            let known = file.spans.last().and_then(|span| by_hash.get(&span.hash));
            earlier.next = known.map_or(earlier.next, |index| index + 1);
            end
        });
    }

    if file.package.is_empty() {
        // They belong to no package that could be named.
        (file.decls, file.spans) = Default::default();
        file.gaps.unread_words.extend(words(source));
    }
    file.line_count = memchr_iter(b'\n', source.trim_end().as_bytes()).count() as u32 + 1;
    number_namesakes(&mut file.decls);
    file.gaps.problems.extend(embedding::problem(&file.decls));
    file
}

/// Another version of the file, and the span of it that should come next.
struct Earlier<'a> {
    file: Option<&'a File>,
    next: usize,
}

impl Earlier<'_> {
    /// Copies the earlier span that stands at `start`, if one does, and says where it ends.
    fn reuse(&mut self, source: &str, (position, line): Place, file: &mut File) -> Option<Place> {
        let earlier = self.file?;
        let stands_here = |span: &Span| {
            let text = source
                .as_bytes()
                .get(position..position + span.len as usize);
            text.is_some_and(|text| xxh3_64(text) == span.hash)
        };
        // The expected span follows an insertion, and the one after it an edit or a deletion.
        let mut candidates = earlier.spans.iter().enumerate().skip(self.next).take(2);
        let (index, span) = candidates.find(|(_, span)| stands_here(span))?;
        self.next = index + 1;

        file.spans.push(Span {
            first_line: line,
            first_decl: file.decls.len() as u32,
            ..*span
        });
        let decls = &earlier.decls[span.first_decl as usize..][..span.decl_count as usize];
        let shifted = |placed: &Placed| Placed {
            line: placed.line - span.first_line + line,
            ..placed.clone()
        };
        file.decls.extend(decls.iter().map(shifted));
        Some((position + span.len as usize, line + span.newlines))
    }
}

fn earlier_indices(previous: Option<&File>) -> FxHashMap<u64, usize> {
    let spans = previous.iter().flat_map(|file| &file.spans);
    spans
        .enumerate()
        .map(|(index, span)| (span.hash, index))
        .collect()
}

fn number_namesakes(decls: &mut [Placed]) {
    let mut seen: FxHashMap<(&str, &str), u32> = FxHashMap::default();
    seen.reserve(decls.len());
    for Placed { ordinal, decl, .. } in decls {
        let count = seen.entry((&decl.receiver, &decl.name)).or_default();
        *ordinal = *count;
        *count += 1;
    }
}

impl Parser<'_> {
    /// Runs `parse`, and says where to go on, if anywhere.
    fn attempt(
        mut self,
        file: &mut File,
        parse: impl FnOnce(&mut Self, &mut File) -> Parsed<Place>,
    ) -> Option<Place> {
        let (first, decl_count) = (self.token, file.decls.len());

        let problem = match parse(&mut self, file) {
            Ok(end) => return Some(end),
            Err(problem) => *problem,
        };
        file.decls.truncate(decl_count);
        let is_syntax = problem.kind == ProblemKind::Syntax;
        file.gaps.problems.push(problem);

        let next = self
            .next_declaration((first.start, first.line))
            .filter(|_| file.gaps.problems.len() < MAX_PROBLEMS);
        let unread = &self.source[first.start..next.map_or(self.source.len(), |next| next.0)];
        file.gaps.unread_words.extend(words(unread));
        if is_syntax {
            file.decls
                .extend(rejected::outline(unread, first.line, self.detail));
        }
        next
    }

    /// The next line that starts as only a top-level declaration does in formatted code.
    fn next_declaration(&self, (position, line): Place) -> Option<Place> {
        let starts = memchr_iter(b'\n', &self.source.as_bytes()[position..])
            .map(|newline| position + newline + 1);
        starts.zip(line + 1..).find(|&(start, _)| {
            let keywords = ["func ", "type ", "var ", "const ", "import "];
            keywords
                .iter()
                .any(|keyword| self.source[start..].starts_with(keyword))
        })
    }

    /// The place after the semicolon that must come now.
    fn end_of_declaration(&self) -> Parsed<Place> {
        match self.at(Kind::Semicolon) {
            true => Ok((self.lexer.position, self.lexer.line)),
            false => Err(self.unexpected("the end of the declaration")),
        }
    }

    fn preamble(&mut self, file: &mut File) -> Parsed<Place> {
        let comments = self.comment_texts(0..self.comments.len());
        file.constraint = Constraint::of_comments(comments.clone());
        file.generated = comments.flat_map(str::lines).any(is_generated_notice);

        self.expect(Kind::Keyword(Keyword::Package), "`package`")?;
        file.package = self.name()?.into();

        let constraint = file
            .constraint
            .as_ref()
            .map(Constraint::to_string)
            .unwrap_or_default();
        file.hashes.header = xxh3_64(format!("{} {constraint}", file.package).as_bytes());
        file.hashes.comment = self.hash_comments(0..self.comments.len()).1;
        self.end_of_declaration()
    }

    fn span(&mut self, (position, line): Place, file: &mut File) -> Parsed<Place> {
        match self.token.kind {
            Kind::End => return Ok((self.source.len(), self.token.line)),
            Kind::Keyword(Keyword::Import) => return self.imports(file),
            _ => {}
        }

        let first_decl = file.decls.len();
        self.declaration(&mut file.decls)?;
        let end = self.end_of_declaration()?;

        // Text that stops short of a line's end could go on differently in another version.
        let text = &self.source.as_bytes()[position..end.0];
        if text.ends_with(b"\n") {
            file.spans.push(Span {
                hash: xxh3_64(text),
                len: text.len() as u32,
                first_line: line,
                newlines: end.1 - line,
                first_decl: first_decl as u32,
                decl_count: (file.decls.len() - first_decl) as u32,
            });
        }
        Ok(end)
    }

    fn imports(&mut self, file: &mut File) -> Parsed<Place> {
        self.bump();
        self.group(|parser| {
            let line = parser.token.line;
            let name = matches!(parser.token.kind, Kind::Ident | Kind::Dot).then(|| parser.bump());
            let name = name.map(|token| parser.text(token));
            let path = parser.expect(Kind::Literal(LiteralKind::String), "an import path")?;
            let path = parser.text(path).trim_matches(['"', '`']);

            // A sum, because the order of imports means nothing.
            let mut hash = xxh3_64([name.unwrap_or_default(), " ", path].concat().as_bytes());
            if path == "C" {
                hash ^= parser.hash_comments(0..parser.comments.len()).1;
            }
            file.hashes.body = file.hashes.body.wrapping_add(hash);
            file.imports.push(Import {
                name: name.map(Into::into),
                path: path.into(),
                line,
            });
            Ok(())
        })?;
        self.end_of_declaration()
    }
}

fn words(text: &str) -> impl Iterator<Item = SmolStr> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .map(SmolStr::new)
}

fn is_generated_notice(line: &str) -> bool {
    line.starts_with("// Code generated ") && line.trim_end().ends_with(" DO NOT EDIT.")
}
