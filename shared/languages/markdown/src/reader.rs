//! One pass over the parser's events, handing each kind of text to the module that reads it.

use std::ops::Range;

use codewake_engine::docs::document::{Anchor, Document, MAX_NAME_BYTES, Mention};
use codewake_engine::language::{self, Examples};

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::attributes::{self, split_attributes};
use super::directives::Directives;
use super::lines::Lines;
use super::outline::{Heading, Outline};
use super::{containers, destinations, front_matter, names};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_FOOTNOTES);

pub(super) fn read(text: &str, parsers: &[&dyn language::Parser]) -> Document {
    let front_matter = front_matter::read(text);
    let lines = Lines::new(text);
    let mut reader = Reader {
        outline: Outline {
            text,
            lines: &lines,
            headings: Vec::new(),
            blocks: Vec::new(),
        },
        document: Document {
            front_matter: front_matter.fields,
            line_count: lines.count(),
            ..Document::default()
        },
        parsers,
        examples: parsers.iter().filter_map(|it| it.examples()).collect(),
        depth: 0,
        is_in_link: false,
        heading: None,
        code: None,
        prose: None,
    };

    let offset = front_matter.end;
    let body = containers::unwrap(&text[offset..]);
    let events = Parser::new_ext(&body, OPTIONS).into_offset_iter();
    for (_, definition) in events.reference_definitions().iter() {
        let line = lines.line_at(definition.span.start + offset);
        reader
            .document
            .links
            .extend(destinations::of_url(&definition.dest, line));
    }
    for (event, span) in events {
        reader.event(event, span.start + offset..span.end + offset);
    }

    let mut directives = Directives::default();
    for (text, line) in lines.after(text, offset) {
        directives.read(text, line, &mut reader.document.links);
        if containers::component_tag(text).is_some() {
            reader.html(text, line);
        }
    }
    reader.finish()
}

struct Reader<'a> {
    outline: Outline<'a>,
    document: Document,
    parsers: &'a [&'a dyn language::Parser],
    examples: Vec<Box<dyn Examples>>,
    depth: usize,
    is_in_link: bool,
    heading: Option<Heading>,
    code: Option<CodeBlock>,
    /// Running text so far, which the parser delivers in pieces cut at every `_` and `[`.
    prose: Option<(u32, String)>,
}

struct CodeBlock {
    tag: Option<String>,
    first_line: u32,
    text: String,
}

impl Reader<'_> {
    fn event(&mut self, event: Event<'_>, span: Range<usize>) {
        let line = self.outline.lines.line_at(span.start);
        if let Event::Text(text) = &event {
            return self.text(text, line);
        }
        if let Some((line, prose)) = self.prose.take() {
            self.end_prose(&prose, line);
        }

        match event {
            Event::Start(tag) => self.start(tag, span.start, line),
            Event::End(tag) => self.end(tag),
            Event::Code(code) => {
                self.extend_heading(&code);
                if names::in_span(&code, line, self.parsers, &mut self.document.mentions) {
                    for examples in &mut self.examples {
                        examples.span(code.trim(), line);
                    }
                }
            }
            Event::Html(html) | Event::InlineHtml(html) => self.html(&html, line),
            Event::SoftBreak | Event::HardBreak => self.extend_heading(" "),
            _ => {}
        }
    }

    fn text(&mut self, text: &str, line: u32) {
        if let Some(code) = &mut self.code {
            if code.text.is_empty() {
                code.first_line = line;
            }
            return code.text.push_str(text);
        }
        self.extend_heading(text);
        let (_, prose) = self.prose.get_or_insert((line, String::new()));
        prose.push_str(text);
    }

    fn end_prose(&mut self, prose: &str, line: u32) {
        names::in_prose(prose, line, &mut self.document.mentions);
        if let Some((_, id)) = split_attributes(prose.trim_end()).filter(|_| self.heading.is_none())
        {
            self.anchor(id, line);
        }

        // Code hosts make a link of a bare address.
        if !self.is_in_link && prose.contains("://") {
            let words = prose.split([' ', '(', ')']);
            for url in words.filter(|word| word.starts_with("https://")) {
                self.link(
                    url.trim_end_matches(['.', ',', ':', ';', '!', '?']),
                    line,
                    false,
                );
            }
        }
    }

    fn anchor(&mut self, name: &str, line: u32) {
        let name = Some(name).filter(|name| !name.is_empty());
        self.document.anchors.extend(name.map(|name| Anchor {
            name: name.into(),
            line,
        }));
    }

    fn start(&mut self, tag: Tag<'_>, offset: usize, line: u32) {
        let line_start = self.outline.lines.line_start(offset);
        if self.depth == 0 || (self.depth == 1 && tag == Tag::Item) {
            self.outline.blocks.push(line_start);
        }
        self.depth += 1;
        self.is_in_link |= matches!(tag, Tag::Link { .. });

        match tag {
            Tag::Heading { level, .. } => {
                self.heading = Some(Heading {
                    text: String::new(),
                    level: level as u8,
                    start: line_start,
                });
            }
            Tag::CodeBlock(kind) => {
                self.code = Some(CodeBlock {
                    tag: tag_of(&kind),
                    first_line: line,
                    text: String::new(),
                });
            }
            Tag::Link {
                link_type: LinkType::Email,
                ..
            } => {}
            Tag::Link {
                link_type,
                dest_url,
                ..
            }
            | Tag::Image {
                link_type,
                dest_url,
                ..
            } => {
                let is_defined_elsewhere =
                    !matches!(link_type, LinkType::Inline | LinkType::Autolink);
                self.link(&dest_url, line, is_defined_elsewhere);
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        self.depth = self.depth.saturating_sub(1);
        match tag {
            TagEnd::Heading(_) => self.end_heading(),
            TagEnd::Link => self.is_in_link = false,
            TagEnd::CodeBlock => self.end_code(),
            _ => {}
        }
    }

    fn extend_heading(&mut self, text: &str) {
        if let Some(heading) = &mut self.heading {
            heading.text.push_str(text);
        }
    }

    fn end_heading(&mut self) {
        let Some(mut heading) = self.heading.take() else {
            return;
        };
        // The parser's own option for `{#id}` would also take the braces of `interface{}`.
        let mut text = heading.text.trim();
        if let Some((before, id)) = split_attributes(text) {
            self.anchor(id, self.outline.lines.line_at(heading.start));
            text = before.trim_end();
        }
        heading.text = bounded(text);
        self.outline.headings.push(heading);
    }

    fn end_code(&mut self) {
        let Some(code) = self.code.take() else {
            return;
        };
        for examples in &mut self.examples {
            examples.block(code.tag.as_deref(), &code.text, code.first_line);
        }
    }

    fn html(&mut self, html: &str, line: u32) {
        if let Some(comment) = html.trim_start().strip_prefix("<!--") {
            let id = comment
                .trim_start()
                .strip_prefix('#')
                .filter(|_| self.heading.is_some());
            return self.anchor(
                id.unwrap_or_default().trim_end_matches([' ', '-', '>']),
                line,
            );
        }
        for name in attributes::in_html(html, "id").chain(attributes::in_html(html, "name")) {
            self.anchor(name, line);
        }
        for url in attributes::in_html(html, "href").chain(attributes::in_html(html, "src")) {
            self.link(url, line, false);
        }
    }

    fn link(&mut self, url: &str, line: u32, is_defined_elsewhere: bool) {
        let url = url.trim();
        self.document.mentions.extend(names::in_url(url, line));
        if let Some(mut link) = destinations::of_url(url, line) {
            link.is_defined_elsewhere = is_defined_elsewhere;
            self.document.links.push(link);
        }
    }

    fn finish(self) -> Document {
        let Self {
            outline,
            mut document,
            examples,
            ..
        } = self;

        document.preamble_hash = outline.preamble_hash();
        document.sections = outline.sections();
        document.chunks = outline.chunks();
        document.title = title(&document);

        document
            .mentions
            .extend(examples.into_iter().flat_map(|it| it.finish()));
        document.mentions = distinct(document.mentions);
        document.mentions.sort_by_key(|mention| mention.line);
        document.links.sort_by_key(|link| link.line);
        document
    }
}

fn distinct(mentions: Vec<Mention>) -> Vec<Mention> {
    let mut seen = FxHashSet::with_capacity_and_hasher(mentions.len(), FxBuildHasher);
    let is_first = Vec::from_iter(mentions.iter().map(|mention| seen.insert(mention)));

    let marked = mentions.into_iter().zip(is_first);
    marked
        .filter_map(|(mention, is_first)| is_first.then_some(mention))
        .collect()
}

fn title(document: &Document) -> Option<String> {
    let declared = document
        .front_matter
        .iter()
        .find(|(key, value)| key.eq_ignore_ascii_case("title") && !value.is_empty())
        .map(|(_, value)| value);
    let mut named = document
        .sections
        .iter()
        .filter(|section| !section.heading.is_empty());
    let has_preamble = document
        .chunks
        .first()
        .is_some_and(|chunk| chunk.section.is_none());
    let opening = named.clone().next().filter(|_| !has_preamble);
    let heading = named.find(|section| section.level == 1).or(opening);
    declared
        .or(heading.map(|section| &section.heading))
        .map(|title| bounded(title))
}

fn bounded(name: &str) -> String {
    name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned()
}

/// The first word after a block's fence, in lower case.
fn tag_of(kind: &CodeBlockKind<'_>) -> Option<String> {
    let CodeBlockKind::Fenced(info) = kind else {
        return None;
    };
    let mut words = info.split([' ', '\t', ',', ':', '{', '}', '.']);
    words.find(|word| !word.is_empty()).map(str::to_lowercase)
}
