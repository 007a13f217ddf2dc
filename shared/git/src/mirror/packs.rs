//! The two files of a pack, and checking them against the SHA-1 that each ends in.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use codewake_ports::Scrutiny;
use sha1::{Digest, Sha1};

const TRAILER: u64 = 20;

/// The names of these packs' files. A pack is visible to git once its index is there, so each
/// index comes second.
pub(super) fn files<'a>(
    names: impl IntoIterator<Item = &'a String>,
) -> impl Iterator<Item = String> {
    let both = |name| [format!("{name}.pack"), format!("{name}.idx")];
    names.into_iter().flat_map(both)
}

/// `stem` is the path of both files, less the extension.
pub(super) fn is_sound(stem: &Path, scrutiny: Scrutiny) -> bool {
    let (pack, index) = (stem.with_extension("pack"), stem.with_extension("idx"));

    // An index has its pack's trailer just before its own, so cutting either short parts the two.
    let belong_together = matches!(
        (trailer(&pack, TRAILER), trailer(&index, 2 * TRAILER)),
        (Ok(own), Ok(expected)) if own == expected
    );
    belong_together && (scrutiny == Scrutiny::Quick || is_whole(&pack) && is_whole(&index))
}

/// Reads all of a pack or an index.
pub(super) fn is_whole(path: &Path) -> bool {
    matches!((hash(path), trailer(path, TRAILER)), (Ok(hash), Ok(trailer)) if hash == trailer)
}

fn trailer(path: &Path, from_end: u64) -> io::Result<[u8; TRAILER as usize]> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::End(-from_end.cast_signed()))?;

    let mut trailer = [0; TRAILER as usize];
    file.read_exact(&mut trailer)?;
    Ok(trailer)
}

fn hash(path: &Path) -> io::Result<[u8; TRAILER as usize]> {
    let length = path.metadata()?.len().saturating_sub(TRAILER);
    let mut content = BufReader::with_capacity(1 << 16, File::open(path)?.take(length));
    let mut hasher = Sha1::new();

    while let read @ 1.. = content.fill_buf()?.len() {
        hasher.update(content.buffer());
        content.consume(read);
    }
    Ok(hasher.finalize().into())
}
