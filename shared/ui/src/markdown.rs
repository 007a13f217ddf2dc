//! Untrusted Markdown to HTML that is safe to put in a page.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use ammonia::Builder;
use codewake_markdown as markdown;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeWithOffset, html};

/// An HTML parser's time grows with the square of the nesting. Markup deeper than this is dropped,
/// though its text is kept.
const MAX_DEPTH: usize = 64;
/// For the same reason, a document with more raw tags than this has them shown as text.
const MAX_RAW_TAGS: usize = 10_000;

const ID_PREFIX: &str = "doc-";

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

static SANITIZER: LazyLock<Builder<'static>> = LazyLock::new(|| {
    let mut sanitizer = Builder::default();
    sanitizer
        .rm_tags(["img", "map", "area"])
        .add_generic_attributes(["id"])
        .id_prefix(Some(ID_PREFIX))
        .add_tag_attributes("a", ["name"])
        .add_tag_attributes("code", ["class"])
        .add_tag_attributes("blockquote", ["class"])
        .add_allowed_classes("mark", ["line"])
        .attribute_filter(|element, attribute, value| {
            let class = |prefix| {
                let is_one = value.starts_with(prefix) && !value.contains(char::is_whitespace);
                is_one.then_some(Cow::Borrowed(value))
            };
            match (element, attribute) {
                ("a", "name") => Some(format!("{ID_PREFIX}{value}").into()),
                ("code", "class") => class("language-"),
                ("blockquote", "class") => class("markdown-alert-"),
                _ => Some(value.into()),
            }
        });
    sanitizer
});

/// A heading's id is `doc-` and its slug. An image becomes its description, since showing it
/// would tell another host who is reading.
pub fn render_markdown(text: &str) -> String {
    render_marking(text, None)
}

/// The same, with the words of one line, counted from 1, in `<mark class="line">`.
pub fn render_marking(text: &str, line: Option<usize>) -> String {
    let text = markdown::normalize(text);
    let outline = markdown::outline(&text);
    let mut slugs = outline.sections.iter().map(|section| section.slug.as_str());

    let body = markdown::body(&text);
    let front_lines = text[..text.len() - body.len()].matches('\n').count();
    let body = &markdown::quote_admonitions(body);
    let marked = line.and_then(|line| span_of_line(body, line.checked_sub(front_lines)?));
    let parser = || Parser::new_ext(body, OPTIONS);
    let keeps_raw_tags = parser().map(|event| raw_tags(&event)).sum::<usize>() <= MAX_RAW_TAGS;

    let mut events = TextMergeWithOffset::new(parser().into_offset_iter()).peekable();
    let (mut prepared, mut depth) = (Vec::new(), 0);
    while let Some((event, span)) = events.next() {
        let ends_heading = matches!(events.peek(), Some((Event::End(TagEnd::Heading(_)), _)));
        let marked =
            (marked.as_ref()).filter(|line| span.start < line.end && line.start < span.end);

        match (event, marked) {
            (Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image), _) => {}
            (Event::Start(mut tag), _) => {
                if let Tag::Heading { id, .. } = &mut tag {
                    *id = slugs.next().map(Into::into);
                }
                depth += 1;
                prepared.extend((depth <= MAX_DEPTH).then_some(Event::Start(tag)));
            }
            (Event::End(tag), _) => {
                depth -= 1;
                prepared.extend((depth < MAX_DEPTH).then_some(Event::End(tag)));
            }
            (Event::Html(raw) | Event::InlineHtml(raw), _) if !keeps_raw_tags => {
                prepared.push(Event::Text(raw));
            }
            (Event::TaskListMarker(is_done), _) => {
                prepared.push(Event::Text(if is_done { "☑ " } else { "☐ " }.into()));
            }
            (Event::Text(ref words), _)
                if ends_heading && let Some((title, id)) = markdown::split_attributes(words) =>
            {
                prepared.extend(anchored(title, id));
            }
            (Event::Text(words), Some(line)) => {
                let above = &body[span.start..line.start.max(span.start)];
                prepared.extend(mark_line(&words, above.matches('\n').count()));
            }
            (code @ Event::Code(_), Some(_)) => prepared.extend(mark(code)),
            (other, _) => prepared.push(other),
        }
    }

    let mut unsafe_html = String::new();
    html::push_html(&mut unsafe_html, prepared.into_iter());
    SANITIZER.clean(&unsafe_html).to_string()
}

/// Where a line, counted from 1, lies in `text`.
fn span_of_line(text: &str, line: usize) -> Option<Range<usize>> {
    let mut lengths = text.split_inclusive('\n').map(str::len);
    let start: usize = lengths.by_ref().take(line.checked_sub(1)?).sum();
    Some(start..start + lengths.next()?)
}

/// The end of a heading that was written `title {#id}`.
fn anchored(title: &str, id: &str) -> [Event<'static>; 2] {
    let anchor = format!("<a name=\"{}\"></a>", ammonia::clean_text(id));
    [
        Event::Text(title.trim_end().to_owned().into()),
        Event::InlineHtml(anchor.into()),
    ]
}

/// Marks one line of `words`, counted from 0, since a code block is one text of many lines.
fn mark_line(words: &str, marked: usize) -> Vec<Event<'static>> {
    let mut events = Vec::new();
    for (index, line) in words.split_inclusive('\n').enumerate() {
        let line = Event::Text(line.to_owned().into());
        match index == marked {
            true => events.extend(mark(line)),
            false => events.push(line),
        }
    }
    events
}

fn mark(event: Event<'_>) -> [Event<'_>; 3] {
    let tag = |tag: &'static str| Event::InlineHtml(tag.into());
    [tag("<mark class=\"line\">"), event, tag("</mark>")]
}

fn raw_tags(event: &Event<'_>) -> usize {
    match event {
        Event::Html(raw) | Event::InlineHtml(raw) => raw.matches('<').count(),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_get_their_slugs_and_front_matter_is_left_out() {
        assert_eq!(
            render_markdown("---\r\ntitle: T\r\n---\r\n# Use\r\n## Use\r\n"),
            "<h1 id=\"doc-use\">Use</h1>\n<h2 id=\"doc-use-1\">Use</h2>\n"
        );
    }

    #[test]
    fn admonitions_are_quotes_and_keep_their_lines() {
        let text = "---\ntitle: T\n---\n!!! note\n\n    One\n\n    ## In\n\n\
                    ??? tip \"Try it\"\n    Two\n\n```\n!!! note\n```\n## Out\n";
        assert_eq!(
            render_marking(text, Some(11)).replace('\n', ""),
            "<blockquote><p><strong>Note</strong></p><p>One</p>\
             <h2 id=\"doc-in\">In</h2></blockquote>\
             <blockquote><p><strong>Try it</strong><br><mark class=\"line\">Two</mark></p></blockquote>\
             <pre><code>!!! note</code></pre><h2 id=\"doc-out\">Out</h2>"
        );
    }

    #[test]
    fn nothing_that_runs_loads_or_restyles_survives() {
        let hostile = "<script>run()</script><img src=x onerror=run()><iframe src=//a></iframe>\n\n\
                       [link](javascript:run()) ![logo](https://example.com/pixel.png)\n\n\
                       <code class=\"language-go toast\" style=\"top:0\">code</code>";
        assert_eq!(
            render_markdown(hostile).trim(),
            "<p><a rel=\"noopener noreferrer\">link</a> logo</p>\n<p><code>code</code></p>"
        );
    }

    #[test]
    fn deep_nesting_keeps_its_text() {
        let quotes = render_markdown(&format!("{} deep", ">".repeat(100_000)));
        assert_eq!(quotes.matches("<blockquote>").count(), MAX_DEPTH);
        assert!(quotes.contains("deep"));
        assert!(render_markdown(&"<div>".repeat(100_000)).starts_with("&lt;div&gt;"));
    }
}
