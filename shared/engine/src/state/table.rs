//! The bytes of one layer of state: the length of a table of files, the table, then their blobs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Saved;
use crate::facts::Head;
use crate::layers::{Blob, Layer};

const TABLE_START: usize = size_of::<u64>();

/// The default stands for a file that is gone.
#[derive(Default)]
pub(super) struct Entry {
    pub head: Option<Head>,
    pub content: Blob,
    pub saved: Option<Saved>,
}

pub(super) type Entries = BTreeMap<SmolStr, Entry>;

#[derive(Serialize, Deserialize)]
struct Listing {
    path: SmolStr,
    head: Option<Head>,
    content: usize,
    /// The sizes of its filter and its notes.
    saved: Option<(usize, usize)>,
}

impl Entry {
    fn blobs(&self) -> impl Iterator<Item = &Blob> {
        let saved = self.saved.iter().flat_map(|it| [&it.filter, &it.notes]);
        [&self.content].into_iter().chain(saved)
    }
}

/// About how many bytes a layer of these has.
pub(super) fn size(entries: &Entries) -> usize {
    let size = |(path, entry): (&SmolStr, &Entry)| {
        path.len() + entry.blobs().map(Blob::size).sum::<usize>()
    };
    entries.iter().map(size).sum()
}

/// Each path's entry in the highest layer that has one.
pub(super) fn read(layers: &[Layer]) -> Entries {
    // Of equal keys, collecting keeps the last.
    layers.iter().flat_map(entries).collect()
}

fn entries(layer: &Layer) -> impl Iterator<Item = (SmolStr, Entry)> {
    let length = layer.read(0..TABLE_START).try_into().expect("eight bytes");
    let mut end = TABLE_START + u64::from_le_bytes(length) as usize;
    let rows: Vec<Listing> =
        postcard::from_bytes(layer.read(TABLE_START..end)).expect("a table that was checked");

    let mut next = move |size: usize| {
        end += size;
        Blob::Stored(layer.clone(), end - size..end)
    };
    rows.into_iter().map(move |row| {
        let entry = Entry {
            head: row.head,
            content: next(row.content),
            saved: row.saved.map(|(filter, notes)| Saved {
                filter: next(filter),
                notes: next(notes),
            }),
        };
        (row.path, entry)
    })
}

pub(super) fn write(mut entries: Entries) -> Layer {
    let row = |(path, entry): (&SmolStr, &mut Entry)| Listing {
        path: path.clone(),
        head: entry.head.take(),
        content: entry.content.size(),
        saved: (entry.saved.as_ref()).map(|it| (it.filter.size(), it.notes.size())),
    };
    let rows: Vec<Listing> = entries.iter_mut().map(row).collect();
    let table = postcard::to_stdvec(&rows).expect("state is plain data");
    let length = (table.len() as u64).to_le_bytes();

    let mut parts = vec![&length[..], &table];
    parts.extend((entries.values().flat_map(Entry::blobs)).map(Blob::compressed));
    Layer::new(parts.concat())
}
