//! A file's links, with a quick way to rule out that a change concerns them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::links::Links;
use crate::go::lookup::Lookup;

/// Few enough bits a lookup to stay in cache, and enough that most misses show as such.
const BITS_PER_LOOKUP: usize = 16;

/// The links of each of a file's declarations, in order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FileLinks(pub(super) Vec<Arc<Links>>);

pub struct LinkedFile {
    pub links: FileLinks,
    /// A Bloom filter of all their lookups. Its length is a power of two.
    asked: Box<[u64]>,
}

impl LinkedFile {
    pub fn new(links: FileLinks) -> Self {
        let lists = || {
            links
                .0
                .iter()
                .flat_map(|links| [&links.header_lookups, &links.body_lookups])
        };
        let bits = lists().map(|list| list.len()).sum::<usize>() * BITS_PER_LOOKUP;

        let mut asked = vec![0; bits.div_ceil(64).next_power_of_two()].into_boxed_slice();
        for &lookup in lists().flatten() {
            let (word, bits) = position(lookup, asked.len());
            asked[word] |= bits;
        }
        Self { links, asked }
    }

    /// False only if none of its declarations asked any of these.
    pub fn may_have_asked(&self, lookups: &[Lookup]) -> bool {
        lookups.iter().any(|&lookup| {
            let (word, bits) = position(lookup, self.asked.len());
            self.asked[word] & bits == bits
        })
    }
}

/// One word, so that a probe touches one cache line, and three bits of it.
fn position(lookup: Lookup, words: usize) -> (usize, u64) {
    let bit = |shift: usize| 1 << ((lookup.bits() >> shift) % 64);
    (lookup.bits() & (words - 1), bit(14) | bit(20) | bit(26))
}
