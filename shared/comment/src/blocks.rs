//! A Markdown text as paragraphs and lists, with a limit on the length of each list.

use crate::markup::{code, prose};

pub(crate) struct Blocks {
    blocks: Vec<String>,
    /// The most items of a list that are shown.
    pub limit: usize,
}

impl Blocks {
    pub fn new(limit: usize) -> Self {
        Self {
            blocks: Vec::new(),
            limit,
        }
    }

    pub fn push(&mut self, block: String) {
        self.blocks.push(block);
    }

    /// A list under a heading. An empty one is left out.
    pub fn open_list<Item>(
        &mut self,
        title: &str,
        items: &[Item],
        bullet: impl Fn(&Item) -> String,
    ) {
        if !items.is_empty() {
            self.push(format!("### {title} ({})", items.len()));
            self.bullets(items, items.len(), bullet);
        }
    }

    /// A list that shows only its title until it is opened. An empty one is left out.
    pub fn folded_list<Item>(
        &mut self,
        title: &str,
        items: &[Item],
        bullet: impl Fn(&Item) -> String,
    ) {
        if !items.is_empty() {
            self.fold(&format!("{title} ({})", items.len()), |folded| {
                folded.bullets(items, items.len(), bullet)
            });
        }
    }

    pub fn fold(&mut self, summary: &str, fill: impl FnOnce(&mut Self)) {
        self.push(format!("<details><summary>{summary}</summary>"));
        fill(self);
        self.push("</details>".to_owned());
    }

    /// `items` may be only the first of `total`.
    pub fn bullets<Item>(
        &mut self,
        items: &[Item],
        total: usize,
        bullet: impl Fn(&Item) -> String,
    ) {
        let mut bullets: Vec<String> = items.iter().take(self.limit).map(bullet).collect();
        if bullets.len() < total {
            bullets.push(format!("… and {} more", total - bullets.len()));
        }
        if !bullets.is_empty() {
            self.push(format!("- {}", bullets.join("\n- ")));
        }
    }

    pub fn into_text(self) -> String {
        self.blocks.join("\n\n")
    }
}

/// The bullet of a finding: its place, then its reason.
pub(crate) fn at(file: &str, line: Option<u32>, reason: &str) -> String {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}: {}", code(&format!("{file}{line}")), prose(reason))
}
