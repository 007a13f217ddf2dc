//! Line endings and line numbers.

use std::borrow::Cow;
use std::cell::Cell;

/// Gives every line the ending `\n`, so that how a file was saved changes no fact about it.
pub fn normalize(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n"))
    } else {
        Cow::Borrowed(text)
    }
}

/// Maps byte offsets to line numbers.
pub(super) struct Lines {
    starts: Vec<usize>,
    /// The last answer, which is mostly the next one too.
    latest: Cell<usize>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let starts = std::iter::once(0)
            .chain(after_newlines.filter(|&start| start < text.len()))
            .collect();
        Self {
            starts,
            latest: Cell::new(1),
        }
    }

    /// Each line of `text` that starts at or after `offset`, with its ending and its number.
    pub fn after<'a>(&self, text: &'a str, offset: usize) -> impl Iterator<Item = (&'a str, u32)> {
        let first = self.starts.partition_point(|&start| start < offset);
        let ends = self
            .starts
            .iter()
            .skip(first + 1)
            .copied()
            .chain([text.len()]);
        let lines = self.starts[first..]
            .iter()
            .zip(ends)
            .map(|(&start, end)| &text[start..end]);
        lines.zip(first as u32 + 1..)
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        let holds = |&line: &usize| {
            self.starts[line - 1] <= offset
                && self.starts.get(line).is_none_or(|&next| offset < next)
        };
        let mut near = (self.latest.get()..=self.starts.len()).take(3);
        let line = near
            .find(holds)
            .unwrap_or_else(|| self.starts.partition_point(|&start| start <= offset));
        self.latest.set(line);
        line as u32
    }

    /// The offset at which the line that holds `offset` starts.
    pub fn line_start(&self, offset: usize) -> usize {
        self.starts[self.line_at(offset) as usize - 1]
    }
}
