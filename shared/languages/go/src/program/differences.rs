//! What tells one program from another, found without opening the directories that they share.

use std::sync::Arc;

use codewake_engine::path;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Directory, Folder, Program, SourceFile};

/// Something as it was and as it is. At least one side is there.
pub type Versions<'a, T> = (Option<&'a T>, Option<&'a T>);

/// Nothing here is in any order.
pub struct Differences<'a> {
    pub before: &'a Program,
    pub after: &'a Program,
    pub directories: Vec<Versions<'a, Directory>>,
    pub files: Vec<Versions<'a, SourceFile>>,
    /// An unchanged import could mean something else now.
    pub in_layout: bool,
}

impl<'a> Differences<'a> {
    pub fn between(before: &'a Program, after: &'a Program) -> Self {
        let folders = (after.directories).differences(&before.directories, Folder::is_same);
        let directories: Vec<_> = folders
            .map(|(_, old, new)| (old.map(Folder::open), new.map(Folder::open)))
            .collect();

        Self {
            before,
            after,
            files: directories.iter().flat_map(changed_files).collect(),
            in_layout: directories.iter().any(gives_another_package)
                || !before.modules.same_layout(&after.modules),
            directories,
        }
    }

    /// Whether an import path could lead elsewhere now. While the modules stay, it must end in the
    /// name of a directory that gives another package, unless it leaves that name out.
    pub fn reroutable(&self) -> impl Fn(&str) -> bool {
        let modules = &self.after.modules;
        let is_same_layout = self.before.modules.same_layout(modules);
        let changed = self
            .directories
            .iter()
            .filter(|it| gives_another_package(it));
        let names: FxHashSet<&str> = changed
            .filter_map(|&(old, new)| Some(path::file_name(&old.or(new)?.path)))
            .collect();
        let roots: FxHashSet<&str> = modules.root_paths().collect();

        move |import_path| {
            !is_same_layout
                || import_path.starts_with('.')
                || import_path.ends_with(['/', '.'])
                || roots.contains(import_path)
                || names.contains(path::file_name(import_path))
        }
    }
}

fn gives_another_package(&(old, new): &Versions<Directory>) -> bool {
    old.map(|old| &old.package) != new.map(|new| &new.package)
}

fn changed_files<'a>(
    &(old, new): &Versions<'a, Directory>,
) -> impl Iterator<Item = Versions<'a, SourceFile>> + use<'a> {
    let files = |directory: Option<&'a Directory>| {
        let files = directory.into_iter().flat_map(|directory| &directory.files);
        files.map(Arc::as_ref)
    };
    files(old)
        .merge_join_by(files(new), |old, new| old.path.cmp(&new.path))
        .map(|sides| sides.left_and_right())
        .filter(|&(old, new)| !old.zip(new).is_some_and(|(old, new)| old.same_facts(new)))
}
