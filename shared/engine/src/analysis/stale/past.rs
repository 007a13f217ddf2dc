//! Which text gives an account of the past, and so cannot go stale.

use crate::docs::document::Document;
use crate::docs::{document_id, is_docs_folder};
use crate::graph::View;
use crate::path;

/// Words that, in a path or a heading, mark an account of the past or text that is not ours.
const HISTORY_WORDS: [&str; 11] = [
    "changelog",
    "changelogs",
    "changeset",
    "chloggen",
    "relnotes",
    "releasenotes",
    "migrating",
    "migrationguide",
    "upgradeguide",
    "upgrading",
    "versioneddocs",
];

/// Words that do so beside a version, as in `migrate-v1-to-v2`.
const PASSAGE_WORDS: [&str; 3] = ["migrate", "migration", "upgrade"];

/// Names that do so only when they are a whole file name, directory name or heading.
const HISTORY_NAMES: [&str; 13] = [
    "adr",
    "blog",
    "breakingchanges",
    "changes",
    "history",
    "migration",
    "news",
    "proposals",
    "releases",
    "rfcs",
    "testdata",
    "vendor",
    "whatsnew",
];

/// How many versions ahead a later edition of the docs is looked for.
const LATER_EDITIONS: u32 = 3;

/// Whether a file's path, or a heading above one of its lines, marks it as history.
pub(super) fn is_history(view: &impl View, file: &str, document: &Document, line: u32) -> bool {
    let headings = document
        .section_at(line)
        .map(|section| document.heading_path(section))
        .unwrap_or_default();
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    stem.split('/').chain(headings).any(tells_of_the_past) || is_superseded(view, file)
}

/// Whether a page is in `docs/v1` while a later folder has the same page, or a front page.
fn is_superseded(view: &impl View, file: &str) -> bool {
    let edition = path::ancestors(path::directory(file)).find_map(|folder| {
        let number: u32 = path::file_name(folder).strip_prefix('v')?.parse().ok()?;
        let shelf = path::directory(folder);
        let page = path::below(file, folder)?;
        (path::ancestors(shelf).any(is_docs_folder)).then_some((shelf, number, page))
    });

    edition.is_some_and(|(shelf, number, page)| {
        let mut later = (1..=LATER_EDITIONS).filter_map(|step| number.checked_add(step));
        later.any(|later| {
            let has = |page| view.find(&document_id(&format!("{shelf}/v{later}/{page}")));
            let pages = [page, "index.md", "_index.md", "README.md"];
            pages.into_iter().any(|page| has(page).is_some())
        })
    })
}

fn names_a_version(name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_alphanumeric());
    words.any(|word| word.trim_start_matches('v').parse::<u32>().is_ok())
}

fn tells_of_the_past(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<&str> = name
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    let pairs = words.windows(2).map(<[&str]>::concat);

    HISTORY_NAMES.contains(&words.concat().as_str())
        || words.iter().any(|word| PASSAGE_WORDS.contains(word)) && names_a_version(&name)
        || words
            .iter()
            .map(|&word| word.to_owned())
            .chain(pairs)
            .any(|word| HISTORY_WORDS.contains(&word.as_str()))
}

#[cfg(test)]
mod tests {
    use super::tells_of_the_past;

    #[test]
    fn tells_history_from_guides() {
        for name in [
            "CHANGELOG",
            "CHANGELOG-1.2",
            "release-notes",
            "Release Notes for 2.0",
            "Change log",
            "NEWS",
            "Upgrading to v2",
            "migrate-v1-to-v2",
            "UPGRADE-3.0",
            "The migration guide",
            "versioned_docs",
        ] {
            assert!(tells_of_the_past(name), "{name}");
        }
        for name in [
            "README",
            "Command history",
            "Watching for changes",
            "RELEASING",
            "Database migration",
            "Upgrade a connection",
        ] {
            assert!(!tells_of_the_past(name), "{name}");
        }
    }
}
