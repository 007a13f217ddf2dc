//! How an engine is stored: its image and its state are each a stack of immutable layers.
//!
//! The bottom layer has everything, and each one above has what changed since. Layers merge as the
//! digits of a counter carry, so there are few, and a save writes little more than the change.

mod blob;
mod sealed;

use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use blob::Blob;
use bytes::Bytes;
pub use sealed::Sealed;

/// A layer stays apart only while it is this many times the size of what goes on top of it.
const RATIO: usize = 4;

/// Unwinds. Damage can show at any read, and those have no way to fail.
pub type OnDamage = Arc<dyn Fn() -> Infallible + Send + Sync>;

/// Cheap to clone.
#[derive(Clone)]
pub struct Layer(Arc<(Sealed, OnDamage)>);

impl Layer {
    /// Reads nothing yet.
    pub fn open(stored: Bytes, on_damage: OnDamage) -> Self {
        Self(Arc::new((Sealed::open(stored), on_damage)))
    }

    pub(crate) fn new(content: Vec<u8>) -> Self {
        let on_damage: OnDamage = Arc::new(|| unreachable!("bytes that were just written"));
        Self(Arc::new((Sealed::new(content), on_damage)))
    }

    /// What to store, and to give to [`Layer::open`].
    pub fn stored(&self) -> Bytes {
        self.bytes().stored()
    }

    pub(crate) fn size(&self) -> usize {
        self.bytes().range().len()
    }

    #[inline]
    pub(crate) fn read(&self, range: Range<usize>) -> &[u8] {
        let (bytes, on_damage) = &*self.0;
        bytes.get(range).unwrap_or_else(|| match on_damage() {})
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.bytes().checksums() == other.bytes().checksums()
    }

    fn bytes(&self) -> &Sealed {
        &self.0.0
    }
}

/// What a save does to a stack.
pub struct Restack {
    /// How many layers stay, from the bottom.
    pub kept: usize,
    /// Takes the place of the others.
    pub added: Option<Layer>,
}

/// How many layers of these sizes stay apart from a change of the size `fresh`.
pub(crate) fn kept(sizes: &[usize], mut fresh: usize) -> usize {
    let mut kept = sizes.len();
    while kept > 0 && sizes[kept - 1] <= RATIO * fresh {
        kept -= 1;
        fresh += sizes[kept];
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_small_changes_leave_few_layers_and_write_little() {
        let (mut sizes, mut written) = (vec![100_000], 0);
        for _ in 0..10_000 {
            let merged = 1 + sizes.split_off(kept(&sizes, 1)).iter().sum::<usize>();
            sizes.push(merged);
            written += merged;
            assert!(sizes.len() <= 8, "{sizes:?}");
        }
        assert!(written < 30 * 10_000, "{written}");
    }
}
