//! Saving a hand-written document: its path, its title, and whether someone else saved first.

use codewake_contracts::is_markdown;
use codewake_tenancy::{Handwritten, Library};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::api::Api;
use crate::input::one_line;
use crate::problem::{Problem, Result};

const MAX_HANDWRITTEN: usize = 2000;

/// The most characters of a title that go into a file's name.
const MAX_STEM_CHARS: usize = 80;

/// A hand-written document. Other fields are ignored, so one that was read can be sent back.
#[derive(Deserialize, ToSchema)]
pub(crate) struct Draft {
    /// The Markdown.
    content: String,
    /// By default, the title in the content.
    title: Option<String>,
    /// Its path, unique in the library. By default a new one is named after its title.
    file: Option<String>,
    /// The revision that was edited. If another has been saved since, the answer is 409.
    revision: Option<u32>,
}

impl Draft {
    pub(crate) fn save(
        self,
        api: &Api,
        library: &Library,
        previous: Option<&Handwritten>,
    ) -> Result<Handwritten> {
        let mut others = api.tenancy.list_handwritten(&library.id)?;
        others.retain(|other| previous.is_none_or(|previous| previous.doc_id != other.doc_id));
        if others.len() >= MAX_HANDWRITTEN {
            return Err(Problem::conflict(format!(
                "a library holds at most {MAX_HANDWRITTEN} hand-written documents"
            )));
        }
        let is_free = |file: &String| others.iter().all(|other| other.file != *file);

        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let title = given(self.title)
            .map(|title| one_line("title", &title))
            .transpose()?;
        let file = given(self.file).map(|file| file_name(&file)).transpose()?;
        let file = file.or(previous.map(|previous| previous.file.clone()));

        let mut document = Handwritten::new(
            file.clone().unwrap_or("Untitled.md".into()),
            title,
            self.content,
        );
        if file.is_none() {
            document.file = names_after(&document.title)
                .find(is_free)
                .expect("the names never run out");
        } else if !is_free(&document.file) {
            return Err(Problem::conflict("file: another document has this path").at("file"));
        }

        let is_current = previous
            .zip(self.revision)
            .is_none_or(|(previous, edited)| edited == previous.revision);
        if let Some(previous) = previous {
            document = document.after(previous);
        }
        if !is_current || !api.tenancy.save_handwritten(&library.id, &document)? {
            return Err(Problem::conflict(
                "revision: someone else saved first; read the document again",
            )
            .at("revision"));
        }
        Ok(document)
    }
}

/// A path as it was typed, in the form that synced documents have.
fn file_name(typed: &str) -> Result<String> {
    let typed = one_line("file", typed)?;
    let segments: Vec<&str> = typed
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    if segments.is_empty() || segments.contains(&"..") {
        return Err(Problem::invalid(
            "file",
            "must be a path within the library, such as guides/setup.md",
        ));
    }

    let path = segments.join("/");
    Ok(if is_markdown(&path) {
        path
    } else {
        path + ".md"
    })
}

/// `release-notes.md`, `release-notes-2.md`, and so on.
fn names_after(title: &str) -> impl Iterator<Item = String> + use<> {
    let title: String = title.to_lowercase().chars().take(MAX_STEM_CHARS).collect();
    let words: Vec<&str> = title
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let stem = if words.is_empty() {
        "untitled".to_owned()
    } else {
        words.join("-")
    };

    (1..).map(move |number| match number {
        1 => format!("{stem}.md"),
        _ => format!("{stem}-{number}.md"),
    })
}
