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
        let words = vec![0; bits.div_ceil(64).next_power_of_two()];
        let room = words.len() * 64 / BITS_PER_LOOKUP;
        Self::filled(words.into(), room, lists).expect("room for them all")
    }

    /// A copy that has these too, unless they would crowd it.
    pub(super) fn with<'a>(&self, lists: impl Iterator<Item = &'a [Lookup]>) -> Option<Self> {
        Self::filled(Box::clone(&self.words), self.room, lists)
    }

    fn filled<'a>(
        mut words: Box<[u64]>,
        room: usize,
        lists: impl Iterator<Item = &'a [Lookup]>,
    ) -> Option<Self> {
        let added = insert(&mut words, lists);
        Some(Self {
            room: room.checked_sub(added)?,
            words: words.into(),
        })
    }

    pub fn of(lookups: impl Iterator<Item = Lookup>) -> Self {
        Self::new([&Vec::from_iter(lookups)[..]].into_iter())
    }

    /// False only if it has none of these.
    pub fn may_have_any(&self, lookups: &[Lookup]) -> bool {
        self.among(lookups)
            .is_none_or(|mut found| found.next().is_some())
    }

    /// Those of `lookups` that it may have. `None` if they are so many that reading the file's own
    /// lookups is the quicker way to tell.
    pub(super) fn among(&self, lookups: &[Lookup]) -> Option<impl Iterator<Item = Lookup>> {
        let words = &**self.words;
        (lookups.len() <= words.len() * BITS_PER_LOOKUP)
            .then(|| (lookups.iter().copied()).filter(|&lookup| may_have(words, lookup)))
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
        insert(&mut words, links.lookups().into_iter());
        Self(words)
    }

    pub fn may_have_any(&self, lookups: &[Lookup]) -> bool {
        lookups.iter().any(|&lookup| may_have(&self.0, lookup))
    }
}

/// Says how many of them it did not seem to have.
fn insert<'a>(words: &mut [u64], lists: impl Iterator<Item = &'a [Lookup]>) -> usize {
    let mut added = 0;
    for &lookup in lists.flatten() {
        let (word, bits) = position(lookup, words.len());
        added += usize::from(words[word] & bits != bits);
        words[word] |= bits;
    }
    added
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
