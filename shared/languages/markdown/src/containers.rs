//! The blocks that site generators add to Markdown: admonitions, tabs and components. Their bodies
//! are indented or wrapped in tags, so CommonMark alone would read them as code or as HTML.

use std::borrow::Cow;

const INDENT: usize = 4;
/// A blank line repeats the marks of every quote around it, so their number has a limit.
const MAX_QUOTES: usize = 8;

/// The text with those bodies as plain Markdown. Every line keeps its length, so offsets hold.
pub(super) fn unwrap(text: &str) -> Cow<'_, str> {
    let opens_any = |start: usize| {
        let rest = text[start..].trim_start_matches([' ', '\t']);
        rest.starts_with(['!', '?', '=', '{', '<'])
            && rest.lines().next().is_some_and(|line| {
                opens_admonition(line) || opens_comment(line) || starts_component(line)
            })
    };
    let later_lines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
    if !later_lines.chain([0]).any(opens_any) {
        return text.into();
    }

    let mut unwrapped = String::with_capacity(text.len());
    let mut state = State::default();
    for line in text.split_inclusive('\n') {
        let content = line.strip_suffix('\n').unwrap_or(line);
        let moved = state.spaces_to_move(content);
        unwrapped.push_str(&content[moved..]);
        unwrapped.extend(std::iter::repeat_n(' ', moved));
        unwrapped.push_str(&line[content.len()..]);
    }
    unwrapped.into()
}

/// The text as a reader is shown it: each admonition or tab is a block quote under its title.
/// Every line keeps its number.
pub fn quote_admonitions(text: &str) -> String {
    let quotes = |depth: usize| "> ".repeat(depth.min(MAX_QUOTES));
    let mut quoted = String::with_capacity(text.len());
    let mut state = State::default();
    let mut blanks = Vec::new();

    for line in text.split_inclusive('\n') {
        let content = line.strip_suffix('\n').unwrap_or(line);
        let opens = state.fence.is_none() && !state.is_in_comment && opens_admonition(content);
        let moved = state.spaces_to_move(content);
        if content.trim_matches([' ', '\t']).is_empty() {
            blanks.push(line);
            continue;
        }

        // Blank lines lie where the next line does, which keeps two admonitions in a row apart.
        let depth = state.admonitions.len();
        for blank in blanks.drain(..) {
            quoted += &quotes(depth - usize::from(opens));
            quoted += blank;
        }
        quoted += &quotes(depth);
        match opens {
            true => quoted += &format!("**{}**  \n", title_of(content)),
            false => quoted += &line[moved..],
        }
    }
    quoted.extend(blanks);
    quoted
}

/// What `!!! note "Title"` has in quotes, or else its kind.
fn title_of(opener: &str) -> String {
    let title = (opener.split_once('"')).map_or("", |(_, rest)| rest.trim().trim_end_matches('"'));
    if !title.trim().is_empty() {
        return title.trim().to_owned();
    }

    let mut words = opener.split(|letter: char| !letter.is_alphanumeric());
    let mut kind = words.find(|word| !word.is_empty()).unwrap_or("tab").chars();
    let initial = kind.next().into_iter().flat_map(char::to_uppercase);
    initial.chain(kind).collect()
}

/// Whether a line starts with a tag such as `<Tabs>`, and then whether that opens a body.
pub(super) fn component_tag(line: &str) -> Option<Tag> {
    let line = line.trim();
    let is_whole = starts_component(line) && line.ends_with('>') && line.matches('<').count() == 1;
    is_whole.then_some(match (line.starts_with("</"), line.ends_with("/>")) {
        (true, _) => Tag::Closing,
        (false, true) => Tag::Empty,
        (false, false) => Tag::Opening,
    })
}

fn starts_component(text: &str) -> bool {
    text.strip_prefix('<').is_some_and(|tag| {
        let mut words =
            (tag.trim_start_matches('/')).split(|letter: char| !letter.is_alphanumeric());
        let name = words.next().unwrap_or_default();
        name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
    })
}

#[derive(Clone, Copy)]
pub(super) enum Tag {
    Opening,
    Closing,
    Empty,
}

#[derive(Default)]
struct State<'a> {
    /// The indentation of each open admonition's own line, ascending.
    admonitions: Vec<usize>,
    components: usize,
    /// A component's tag has started, and has attributes on further lines.
    is_in_tag: bool,
    is_in_comment: bool,
    /// The marks that opened the code block that the text is in, and how far that was moved.
    fence: Option<(&'a str, usize)>,
}

impl<'a> State<'a> {
    /// How many bytes go from the line's start to its end, as spaces.
    fn spaces_to_move(&mut self, line: &'a str) -> usize {
        let text = line.trim_start_matches([' ', '\t']);
        let margin = &line[..line.len() - text.len()];
        let indent = margin.chars().map(width).sum::<usize>();
        if text.is_empty() {
            self.is_in_tag = false;
            return 0;
        }
        if let Some((marks, moved)) = self.fence {
            self.fence.take_if(|_| text.starts_with(marks));
            return bytes_of(margin, moved);
        }
        if self.is_in_comment || opens_comment(text) {
            self.is_in_comment = !text.contains("*/}");
            return line.len();
        }

        let open = self
            .admonitions
            .partition_point(|&own| own + INDENT <= indent);
        self.admonitions.truncate(open);
        let moved = match self.components {
            0 => self.admonitions.last().map_or(0, |own| own + INDENT),
            _ => indent,
        };

        if text.starts_with("```") || text.starts_with("~~~") {
            let marks = text.len() - text.trim_start_matches(['`', '~']).len();
            let is_span = text[marks..].contains('`');
            self.fence = (!is_span).then(|| (&text[..marks], moved));
        } else if opens_admonition(text) {
            self.admonitions.push(indent);
        } else if let Some(tag) = component_tag(text) {
            self.components = match tag {
                Tag::Opening => self.components + 1,
                Tag::Closing => self.components.saturating_sub(1),
                Tag::Empty => self.components,
            };
            return line.len();
        } else if self.is_in_tag || starts_component(text) && !text.contains('>') {
            let text = text.trim_end();
            self.is_in_tag = !text.ends_with('>');
            self.components += usize::from(!self.is_in_tag && !text.ends_with("/>"));
        }
        bytes_of(margin, moved)
    }
}

fn width(blank: char) -> usize {
    if blank == '\t' { INDENT } else { 1 }
}

/// How many of a margin's bytes lie in its first columns.
fn bytes_of(margin: &str, columns: usize) -> usize {
    let ends = margin.chars().scan(0, |end, blank| {
        *end += width(blank);
        Some(*end)
    });
    ends.take_while(|&end| end <= columns).count()
}

fn opens_admonition(line: &str) -> bool {
    let line = line.trim_start();
    let is_followed_by = |marks: &[&str], start: fn(char) -> bool| {
        let mut rests = marks.iter().filter_map(|mark| line.strip_prefix(mark));
        rests.any(|rest| rest.trim_start().starts_with(start))
    };
    is_followed_by(&["!!!", "???", "???+"], char::is_alphabetic)
        || is_followed_by(&["===", "===!", "===+"], |letter| letter == '"')
}

/// MDX has JavaScript's comments, in braces.
fn opens_comment(line: &str) -> bool {
    line.trim_start().starts_with("{/*")
}
