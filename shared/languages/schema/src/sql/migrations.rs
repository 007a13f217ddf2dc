//! The customs of migration tools: which files are migrations, and which parts undo one.

use codewake_engine::path;
use itertools::Itertools;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Runs once, and must not change after that.
    Forward,
    /// Runs again whenever it changes.
    Repeated,
    Undo,
}

const FOLDERS: [&str; 9] = [
    "alembic",
    "changelog",
    "changelogs",
    "changesets",
    "drizzle",
    "evolutions",
    "flyway",
    "liquibase",
    "sqitch",
];
const UNDOING: [&str; 7] = [
    "down",
    "downs",
    "downgrade",
    "revert",
    "rollback",
    "rollbacks",
    "undo",
];

/// `None` for a file that is no migration. `exists` says whether the tree has a path.
pub fn purpose(file: &str, exists: impl Fn(&str) -> bool) -> Option<Purpose> {
    let lower = file.to_lowercase();
    let folders = path::directory(&lower).split('/').collect_vec();
    let (stem, _) = path::file_name(&lower).rsplit_once('.')?;
    let is_flyway = |prefix| {
        let rest = stem.strip_prefix(prefix).filter(|rest| rest.contains("__"));
        rest.is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()))
    };
    let in_folder = |names: &[&str]| folders.iter().any(|folder| names.contains(folder));

    let is_migration = in_folder(&FOLDERS)
        || lower.contains("migrat")
        || stem.split('.').any(|part| part == "up" || part == "down")
        || is_flyway('v')
        || is_flyway('u')
        || is_in_sqitch_project(file, &exists)
        || stem.starts_with(|it: char| it.is_ascii_digit())
            && !in_folder(&["seed", "seeds", "fixtures", "examples", "queries", "docs"]);
    // Tools keep the whole present schema beside the steps that lead to it.
    let is_snapshot = stem.starts_with("latest") || matches!(stem, "schema" | "structure");
    if !is_migration || is_snapshot {
        return None;
    }

    // `3_scale_down.sql` undoes nothing, unless there is a `3_scale_up.sql`.
    let is_paired = ["_down", "-down"].iter().any(|suffix| {
        let Some(start) = stem.strip_suffix(suffix) else {
            return false;
        };
        let (before, ending) = file.split_at(file.len() - "down.sql".len());
        let extension = &ending["down".len()..];
        !start.contains(char::is_alphabetic) || exists(&format!("{before}up{extension}"))
    });
    let undoes = is_flyway('u')
        || is_paired
        || stem.split('.').any(|part| UNDOING.contains(&part))
        || ["_rollback", "-rollback", "_undo"]
            .iter()
            .any(|it| stem.ends_with(it))
        || in_folder(&UNDOING);
    Some(match undoes {
        true => Purpose::Undo,
        false if stem.starts_with("r__") => Purpose::Repeated,
        false => Purpose::Forward,
    })
}

fn is_in_sqitch_project(file: &str, exists: impl Fn(&str) -> bool) -> bool {
    let mut folders = path::ancestors(path::directory(file));
    folders.any(|folder| {
        matches!(path::file_name(folder), "deploy" | "revert")
            && path::join(folder, "../sqitch.plan").is_some_and(|plan| exists(&plan))
    })
}

/// A script with every line emptied that only runs to undo it.
pub fn forward_part(text: &str) -> String {
    let mut is_undoing = false;
    let mut forward = String::with_capacity(text.len());
    for line in text.lines() {
        let turn = turn(line);
        is_undoing = turn.unwrap_or(is_undoing);
        if turn.is_none() && !is_undoing {
            forward += line;
        }
        forward.push('\n');
    }
    forward
}

/// Whether a line is a tool's comment that starts the section that undoes, or the one that does.
fn turn(line: &str) -> Option<bool> {
    let comment =
        Some(line.trim_start()).filter(|it| it.starts_with("--") || it.starts_with('#'))?;
    let comment = comment.to_lowercase();
    let words = comment.split(|letter: char| !letter.is_alphanumeric());
    match words.filter(|word| !word.is_empty()).collect_vec()[..] {
        ["goose" | "migrate", "down", ..]
        | ["down" | "downs" | "undo"]
        | ["down", "migration"]
        | ["create", "above", "drop", "below"] => Some(true),
        ["goose" | "migrate", "up", ..] | ["up" | "ups"] | ["up", "migration"] => Some(false),
        _ => None,
    }
}
