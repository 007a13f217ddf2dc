//! A quick way to rule out that a change concerns a file.

use super::Lookup;
use crate::Lazy;

/// Few enough bits a lookup to stay in cache, and enough that most misses show as such.
const BITS_PER_LOOKUP: usize = 16;

/// A Bloom filter of lookups. Its length is a power of two.
pub struct LookupFilter(Lazy<Box<[u64]>>);

impl LookupFilter {
    pub fn new<'a>(lists: impl Iterator<Item = &'a [Lookup]> + Clone) -> Self {
        let bits = lists.clone().map(<[_]>::len).sum::<usize>() * BITS_PER_LOOKUP;

        let mut words = vec![0; bits.div_ceil(64).next_power_of_two()].into_boxed_slice();
        for &lookup in lists.flatten() {
            let (word, bits) = position(lookup, words.len());
            words[word] |= bits;
        }
        Self(words.into())
    }

    pub fn of(lookups: impl Iterator<Item = Lookup>) -> Self {
        Self::new([&Vec::from_iter(lookups)[..]].into_iter())
    }

    /// False only if it has none of these.
    pub fn may_have_any(&self, lookups: &[Lookup]) -> bool {
        let words = &**self.0;
        // With that many, reading the file's own lookups is the quicker way to tell.
        lookups.len() > words.len() * BITS_PER_LOOKUP
            || lookups.iter().any(|&lookup| {
                let (word, bits) = position(lookup, words.len());
                words[word] & bits == bits
            })
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    pub(crate) fn from_bytes(bytes: impl Fn() -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self(Lazy::new(move || {
            let bytes = bytes();
            let (words, _) = bytes.as_chunks();
            words.iter().copied().map(u64::from_le_bytes).collect()
        }))
    }
}

/// One word, so that a probe touches one cache line, and three bits of it.
fn position(Lookup(hash): Lookup, words: usize) -> (usize, u64) {
    let bit = |shift: u32| 1 << ((hash >> shift) % 64);
    (hash as usize & (words - 1), bit(14) | bit(20) | bit(26))
}
