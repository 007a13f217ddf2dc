//! The text of an answer: compact, bounded, and plain about what it leaves out.

use std::fmt::Display;

use codewake_contracts::graph::{Node, NodeKind};

pub const MAX_ITEMS: usize = 100;

/// About 6,000 tokens, whatever the arguments.
const MAX_BYTES: usize = 24_000;

const MAX_LINE_BYTES: usize = 400;
const MAX_ROW_BYTES: usize = 2000;

/// A command that is cut would run the wrong tests, so a longer one is left out whole.
const MAX_COMMAND_BYTES: usize = 2000;

#[derive(Default)]
pub struct Reply {
    text: String,
    /// Items in each list.
    limit: usize,
    is_full: bool,
}

impl Reply {
    pub fn limited(asked: Option<usize>, default: usize) -> Self {
        Self::default().with_limit(asked, default)
    }

    pub fn with_limit(self, asked: Option<usize>, default: usize) -> Self {
        Self {
            limit: asked.unwrap_or(default).clamp(1, MAX_ITEMS),
            ..self
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// How many more bytes fit, less some for headings.
    pub fn room(&self) -> usize {
        MAX_BYTES.saturating_sub(self.text.len() + MAX_LINE_BYTES)
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Names and messages come from the repository, so they are kept to the one line that they are given.
    pub fn line(&mut self, line: impl Display) {
        self.push(&shorten(
            &line.to_string().replace(char::is_control, " "),
            MAX_LINE_BYTES,
        ));
    }

    pub fn notes(&mut self, notes: impl IntoIterator<Item = impl Display>) {
        for note in notes {
            self.line(format_args!("Note: {note}"));
        }
    }

    /// Nothing, if there are no items.
    pub fn list<T>(
        &mut self,
        title: &str,
        items: impl IntoIterator<Item = T>,
        describe: impl Fn(T) -> String,
    ) {
        let items: Vec<T> = items.into_iter().collect();
        self.part_of_list(title, items.len(), items, describe);
    }

    /// For `items` that are the first of `total`.
    pub fn part_of_list<T>(
        &mut self,
        title: &str,
        total: usize,
        items: impl IntoIterator<Item = T>,
        describe: impl Fn(T) -> String,
    ) {
        let lines: Vec<String> = items.into_iter().take(self.limit).map(describe).collect();
        match (lines.len(), total) {
            (_, 0) => return,
            (shown, _) if shown < total => {
                self.heading(format_args!("{title} ({shown} of {total})"))
            }
            _ => self.heading(format_args!("{title} ({total})")),
        }

        for line in lines {
            self.item(line);
        }
    }

    /// For what must all be acted on: as many as the reply has room for, whatever the limit.
    pub fn whole_list<T>(&mut self, title: &str, items: &[T], describe: impl Fn(&T) -> String) {
        if !items.is_empty() {
            self.heading(format_args!("{title} ({})", items.len()));
        }
        for item in items {
            self.item(describe(item));
        }
    }

    /// A row of a list. It is of no use in part, so it may be longer than a [`line`](Self::line).
    pub fn item(&mut self, row: impl Display) {
        let line = format!("- {row}").replace(char::is_control, " ");
        self.push(&shorten(&line, MAX_ROW_BYTES));
    }

    pub fn commands(&mut self, commands: &[String], packages: &[String]) {
        if commands.len() > self.limit
            || commands
                .iter()
                .any(|command| command.len() > MAX_COMMAND_BYTES)
        {
            return self.list(
                "Packages to test, since the exact commands are too long",
                packages,
                String::clone,
            );
        }

        if !commands.is_empty() {
            self.heading("Test commands");
            commands.iter().for_each(|command| self.push(command));
        }
    }

    pub fn heading(&mut self, title: impl Display) {
        if !self.text.is_empty() {
            self.push("");
        }
        self.line(format_args!("{title}:"));
    }

    /// Quotes whole lines of `text` up to `max_bytes`, and returns how many. At least one is quoted, cut if need be.
    pub fn quote(&mut self, text: &str, max_bytes: usize) -> usize {
        let (mut lines, mut spent) = (Vec::new(), 0);
        for line in text.lines() {
            spent += line.len() + 1;
            if spent > max_bytes && !lines.is_empty() {
                break;
            }
            lines.push(shorten(line, max_bytes));
        }

        // The fence is longer than any run of backticks inside, so the text cannot close it.
        let longest_run = lines
            .iter()
            .flat_map(|line| line.split(|character| character != '`'))
            .map(str::len)
            .max();
        let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);

        self.push(&format!("{fence}\n{}\n{fence}", lines.join("\n")));
        lines.len()
    }

    fn push(&mut self, line: &str) {
        self.is_full |= self.text.len() + line.len() > MAX_BYTES;
        if !self.is_full {
            self.text.push_str(line);
            self.text.push('\n');
        }
    }

    pub fn finish(mut self) -> String {
        if self.is_full {
            self.text
                .push_str("… The rest is left out for length. Lower `limit`, or ask about less.");
        }
        self.text.trim_end().to_owned()
    }
}

/// Cuts between words, unless one word is all that there is.
pub fn shorten(line: &str, max_bytes: usize) -> String {
    if line.len() <= max_bytes {
        return line.to_owned();
    }

    let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let start = &line[..line.floor_char_boundary(max_bytes)];
    let end = start.rfind(' ').or_else(|| start.rfind(is_gap));
    let end = end.unwrap_or(start.len());
    format!("{} … [{} more bytes]", &line[..end], line.len() - end)
}

/// A name that the tools accept back.
pub fn name(node: &Node) -> String {
    match &node.package {
        Some(package)
            if node.kind.is_declaration()
                || node.kind == NodeKind::External && *package != node.name =>
        {
            format!("{package}.{}", node.name)
        }
        _ => node.name.clone(),
    }
}

pub fn place(node: &Node) -> String {
    match (&node.file, node.start_line, &node.directory) {
        (Some(file), ..) if node.kind == NodeKind::File => file.clone(),
        (Some(file), Some(line), _) => format!("{} {file}:{line}", name(node)),
        (_, _, Some(directory)) => format!("{} {directory}/", name(node)),
        _ => name(node),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_stays_bounded_and_says_what_it_left_out() {
        let mut reply = Reply::limited(Some(1000), 10);
        reply.list("Items", 0..5000, |number| {
            format!("{number}\n{}", "été ".repeat(1000))
        });
        let text = reply.finish();

        assert!(text.starts_with("Items (100 of 5000):\n- 0 é"));
        assert!(text.contains(" été … [") && text.ends_with("ask about less."));
        assert!(text.len() < MAX_BYTES + 100);
    }

    #[test]
    fn quoted_text_cannot_close_its_fence() {
        let mut reply = Reply::default();
        assert_eq!(reply.quote("```\nfits\ndoes not", 10), 2);
        assert_eq!(reply.finish(), "````\n```\nfits\n````");
    }
}
