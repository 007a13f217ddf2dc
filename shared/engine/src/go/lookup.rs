//! The questions that linking a declaration asks of the rest of the program.
//!
//! Each is recorded, answered or not, and a change relinks whoever asked one that it affects. They
//! are short hashes: a collision only relinks something needlessly.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A receiver, which is empty for all but methods, and a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameHash {
    pub receiver: u32,
    pub name: u32,
}

impl NameHash {
    pub fn new(receiver: &str, name: &str) -> Self {
        let short = |text: &str| xxh3_64(text.as_bytes()) as u32;
        Self {
            receiver: short(receiver),
            name: short(name),
        }
    }

    fn bits(self) -> u64 {
        u64::from(self.receiver) << 32 | u64::from(self.name)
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
    /// Anything about vendored code, which changes seldom and is never linked itself.
    pub const VENDOR: Self = Self(0);

    /// Which declarations in a directory have this name, of what kind and in which files?
    pub fn binding(directory: PathHash, name: NameHash) -> Self {
        Self::new(1, directory, name.bits())
    }

    /// What type has the declaration of this name?
    pub fn shape(directory: PathHash, name: NameHash) -> Self {
        Self::new(2, directory, name.bits())
    }

    /// Which methods has this name's receiver?
    pub fn methods(directory: PathHash, name: NameHash) -> Self {
        Self::new(3, directory, name.receiver.into())
    }

    /// Which names in a directory are aliases of which others?
    pub fn aliases(directory: PathHash) -> Self {
        Self::new(4, directory, 0)
    }

    /// What does a file import under this name?
    pub fn import(file: PathHash, name: &str) -> Self {
        Self::new(5, file, xxh3_64(name.as_bytes()))
    }

    pub fn bits(self) -> usize {
        self.0 as usize
    }

    fn new(question: u64, place: PathHash, subject: u64) -> Self {
        Self(xxh3_64_with_seed(&subject.to_le_bytes(), place.0.wrapping_add(question)) as u32)
    }
}
