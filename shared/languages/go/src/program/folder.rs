//! A directory that may not have been opened yet.

use std::sync::Arc;

use codewake_engine::Lazy;
use codewake_engine::facts::Facts;
use smol_str::SmolStr;

use super::{Directory, Origin, SourceFile};

#[derive(Clone)]
pub(super) struct Folder {
    directory: Arc<Lazy<Directory>>,
    origin: Origin,
    /// Its files have no mark but these.
    marks: u8,
}

impl Folder {
    /// There is at least one file.
    pub fn restored(files: Vec<(SmolStr, Facts)>) -> Self {
        let origin = Origin::of(&files[0].0);
        let marks = (files.iter()).fold(0, |marks, (_, facts)| marks | facts.marks());
        let open = move || {
            let files = files.iter();
            let files = files.map(|(path, facts)| SourceFile::in_tree(path, facts));
            Directory::new(files.collect(), None).expect("a directory with a file")
        };
        Self {
            directory: Arc::new(Lazy::new(open)),
            origin,
            marks,
        }
    }

    pub fn open(&self) -> &Directory {
        &self.directory
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.directory, &other.directory)
    }

    pub fn is_own(&self) -> bool {
        self.origin == Origin::Own
    }

    /// Whether it is the user's own, and a file in it may have a mark.
    pub fn may_have(&self, mark: u8) -> bool {
        self.is_own() && self.marks & mark != 0
    }
}

impl From<Directory> for Folder {
    fn from(directory: Directory) -> Self {
        Self {
            origin: directory.origin,
            marks: u8::MAX,
            directory: Arc::new(directory.into()),
        }
    }
}
