//! The lines, in files of any kind, that name a declaration which no edge reaches.

use std::collections::HashMap;

use codewake_contracts::is_markdown;
use codewake_engine::facts::decode;
use codewake_engine::graph::View;
use codewake_replay::WorkingTree;
use itertools::Itertools;

use super::liveness::{Liveness, TextualUse};
use crate::words::{is_comment, last_word, words};
use crate::{Result, Snapshot};

/// A shorter start of a name says too little to stand for it.
const SHORTEST_STEM: usize = 3;

/// For each line that names a dead candidate, the dead declaration that the line is in, if any.
pub(super) fn uses(snapshot: &Snapshot, liveness: &Liveness) -> Result<Vec<TextualUse>> {
    let graph = snapshot.graph();
    let dead = liveness.dead().map(|node| (node, graph.symbol(node)));
    let dead = dead.collect_vec();
    let by_file = (dead.iter()).into_group_map_by(|(_, symbol)| symbol.path.as_str());
    let by_word = (dead.iter())
        .filter(|(node, _)| liveness.candidates.contains(node))
        .into_group_map_by(|(_, symbol)| last_word(&symbol.name));
    if by_word.is_empty() {
        return Ok(Vec::new());
    }

    let look = |path: &str, bytes: &[u8]| {
        let (text, mut uses) = (decode(bytes), Vec::new());
        let here = by_file.get(path).map_or(&[][..], Vec::as_slice);
        let code = (1..)
            .zip(text.lines())
            .filter(|(_, line)| !is_comment(line));

        // MDX imports code.
        for (number, line) in code.filter(|_| !is_markdown(path) || path.ends_with(".mdx")) {
            let within = || {
                let around = here
                    .iter()
                    .filter(|(_, it)| (it.start_line..=it.end_line).contains(&number));
                around
                    .max_by_key(|(_, it)| it.start_line)
                    .map(|&&(node, _)| node)
            };
            for named in words(line).flat_map(|(word, after)| named_by(word, after, &by_word)) {
                uses.extend(named.iter().map(|&&(named, _)| TextualUse {
                    within: within(),
                    named,
                }));
            }
        }
        uses
    };

    let git = snapshot.repository().readable_git()?;
    let uses = match &snapshot.files {
        Some(files) => files.scan(git, look)?,
        None => WorkingTree::clean(git.tree_of(snapshot.commit())?).scan(git, look)?,
    };
    Ok(uses.concat())
}

/// What a word could name: its namesakes, or as in `"visit_" + kind` all that start with it.
fn named_by<'a, Named>(
    word: &'a str,
    after: &str,
    by_word: &'a HashMap<&str, Named>,
) -> impl Iterator<Item = &'a Named> {
    let unquoted = after.strip_prefix(['"', '\'', '`']).map(str::trim_start);
    let is_joined = unquoted.is_some_and(|rest| rest.starts_with('+'));
    let is_filled = after.starts_with("${")
        || after.starts_with("%s")
        || (word.ends_with('_') && after.starts_with('{'));
    let is_stem = word.len() >= SHORTEST_STEM && (is_joined || is_filled);

    let longer = is_stem.then(|| {
        by_word
            .iter()
            .filter(move |(name, _)| name.starts_with(word))
    });
    (by_word.get(word).into_iter()).chain(longer.into_iter().flatten().map(|(_, named)| named))
}
