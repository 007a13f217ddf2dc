//! Work on several files at once.

use rayon::prelude::*;

/// Below this many files, waking another thread costs more than it saves.
const PARALLEL_FILES: usize = 8;

/// Does some work for each file, in parallel if there are enough of them.
pub(crate) fn map_files<Item: Send, Out: Send>(
    files: Vec<Item>,
    work: impl Fn(Item) -> Out + Send + Sync,
) -> Vec<Out> {
    match files.len() < PARALLEL_FILES {
        true => files.into_iter().map(work).collect(),
        false => files.into_par_iter().map(work).collect(),
    }
}
