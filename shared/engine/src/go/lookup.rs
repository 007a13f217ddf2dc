//! The questions that linking a declaration asks of the rest of the program.
//!
//! Each is recorded, answered or not, and a change relinks whoever asked one that it affects. They
//! are short hashes: a collision only relinks something needlessly.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A receiver, which is empty for all but methods, and a name. It is long enough to stand for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameHash {
    pub receiver: u64,
    whole: u64,
}

impl NameHash {
    pub fn new(receiver: &str, name: &str) -> Self {
        let receiver = if receiver.is_empty() {
            0
        } else {
            xxh3_64(receiver.as_bytes())
        };
        Self {
            receiver,
            whole: xxh3_64(name.as_bytes()) ^ receiver.rotate_left(1),
        }
    }
}

/// A directory or a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PathHash(pub u64);

impl PathHash {
    pub fn of(path: &str) -> Self {
        Self(xxh3_64(path.as_bytes()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Lookup(#[serde(with = "postcard::fixint::le")] u32);

impl Lookup {
    /// Which declarations in a directory have this name, of what kind and in which files?
    pub fn binding(directory: PathHash, name: NameHash) -> Self {
        Self::new(1, directory, name.whole)
    }

    /// What type has the declaration of this name? For a struct, this leaves out its named fields.
    pub fn shape(directory: PathHash, name: NameHash) -> Self {
        Self::new(2, directory, name.whole)
    }

    /// Which methods has this name's receiver?
    pub fn methods(directory: PathHash, name: NameHash) -> Self {
        Self::new(3, directory, name.receiver)
    }

    /// Which names in a directory are aliases of which others?
    pub fn aliases(directory: PathHash) -> Self {
        Self::new(4, directory, 0)
    }

    /// What does a file import under this name?
    pub fn import(file: PathHash, name: &str) -> Self {
        Self::new(5, file, xxh3_64(name.as_bytes()))
    }

    /// Has a struct a field of this name, and of what type?
    pub fn field(directory: PathHash, owner: &str, name: &str) -> Self {
        Self::new(6, directory, NameHash::new(owner, name).whole)
    }

    /// Which fields has a struct, and in what order?
    pub fn fields(directory: PathHash, owner: &str) -> Self {
        Self::new(7, directory, NameHash::new(owner, "").receiver)
    }

    /// Which vendored packages have this import path?
    pub fn vendored(import_path: &str) -> Self {
        Self::new(8, PathHash::of(import_path), 0)
    }

    pub fn bits(self) -> usize {
        self.0 as usize
    }

    fn new(question: u64, place: PathHash, subject: u64) -> Self {
        Self(xxh3_64_with_seed(&subject.to_le_bytes(), place.0.wrapping_add(question)) as u32)
    }
}
