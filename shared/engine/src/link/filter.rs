//! A quick way to rule out that a change concerns a file.

use super::{Links, Lookup};
use crate::Lazy;

/// Few enough bits a lookup to stay in cache, and enough that most misses show as such.
const BITS_PER_LOOKUP: usize = 16;

/// A Bloom filter of lookups.
pub struct LookupFilter {
    /// Their number is a power of two.
    words: Lazy<Box<[u64]>>,
    /// How many more lookups it can take.
    room: usize,
}

impl LookupFilter {
    pub fn new<'a>(lists: impl Iterator<Item = &'a [Lookup]> + Clone) -> Self {
        let bits = lists.clone().map(<[_]>::len).sum::<usize>() * BITS_PER_LOOKUP;
        let words = bits.div_ceil(64).next_power_of_two();

        let empty = Self {
            words: vec![0; words].into_boxed_slice().into(),
            room: words * 64 / BITS_PER_LOOKUP,
        };
        empty.with(lists).expect("room for them all")
    }

    /// A copy that has these too, unless they would crowd it.
    pub(super) fn with<'a>(&self, lists: impl Iterator<Item = &'a [Lookup]>) -> Option<Self> {
        let (mut words, mut added) = (Box::<[u64]>::clone(&self.words), 0);
        for &lookup in lists.flatten() {
            let (word, bits) = position(lookup, words.len());
            added += usize::from(words[word] & bits != bits);
            words[word] |= bits;
        }
        Some(Self {
            room: self.room.checked_sub(added)?,
            words: words.into(),
        })
    }

    pub fn of(lookups: impl Iterator<Item = Lookup>) -> Self {
        Self::new([&Vec::from_iter(lookups)[..]].into_iter())
    }

    /// False only if it has none of these.
    pub fn may_have_any(&self, lookups: &[Lookup]) -> bool {
        let words = &**self.words;
        // With that many, reading the file's own lookups is the quicker way to tell.
        lookups.len() > words.len() * BITS_PER_LOOKUP
            || lookups.iter().any(|&lookup| may_have(words, lookup))
    }

    /// Those of `lookups` that it may have.
    pub(super) fn among(&self, lookups: &[Lookup]) -> impl Iterator<Item = Lookup> {
        let words = &**self.words;
        (lookups.iter().copied()).filter(|&lookup| may_have(words, lookup))
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.words
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect()
    }

    pub(crate) fn from_bytes(bytes: impl Fn() -> Vec<u8> + Send + Sync + 'static) -> Self {
        let words = Lazy::new(move || {
            let bytes = bytes();
            let (words, _) = bytes.as_chunks();
            words.iter().copied().map(u64::from_le_bytes).collect()
        });
        Self { words, room: 0 }
    }
}

/// The same for one unit, and small, so that those of a file lie together.
#[derive(Clone, Copy)]
pub(super) struct Sketch([u64; 4]);

impl Sketch {
    pub fn of<Extra>(links: &Links<Extra>) -> Self {
        let mut words = [0; 4];
        for &lookup in links.lookups().into_iter().flatten() {
            let (word, bits) = position(lookup, words.len());
            words[word] |= bits;
        }
        Self(words)
    }

    pub fn may_have_any(&self, lookups: &[Lookup]) -> bool {
        lookups.iter().any(|&lookup| may_have(&self.0, lookup))
    }
}

fn may_have(words: &[u64], lookup: Lookup) -> bool {
    let (word, bits) = position(lookup, words.len());
    words[word] & bits == bits
}

/// One word, so that a probe touches one cache line, and three bits of it.
fn position(Lookup(hash): Lookup, words: usize) -> (usize, u64) {
    let bit = |shift: u32| 1 << ((hash >> shift) % 64);
    (hash as usize & (words - 1), bit(14) | bit(20) | bit(26))
}
