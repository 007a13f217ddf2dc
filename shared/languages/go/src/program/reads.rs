//! The paths that the code of one directory writes.

use itertools::Itertools;
use smol_str::SmolStr;

use super::Directory;
use crate::syntax::{File, Hint};

pub struct Reads {
    pub is_test: bool,
    /// Each once, and only as far as no part of it is filled in later.
    pub paths: Vec<SmolStr>,
    /// See [`Hint::LocatesItself`].
    pub locates_itself: bool,
}

impl Reads {
    /// Those of its tests and those of its other files, where there are any.
    pub(super) fn of(directory: &Directory) -> Vec<Self> {
        let by_kind = (directory.hinted(File::READS_FILES)).into_group_map_by(|it| it.file.is_test);

        let reads = by_kind.into_iter().map(|(is_test, decls)| {
            let hints = || decls.iter().flat_map(|decl| &decl.decl().hints);
            let paths = hints().filter_map(|hint| match hint {
                Hint::Path(written) => written.split(['%', '*', '{']).next(),
                _ => None,
            });
            Self {
                is_test,
                paths: paths.sorted_unstable().dedup().map(SmolStr::new).collect(),
                locates_itself: hints().contains(&Hint::LocatesItself),
            }
        });
        reads.collect()
    }
}
