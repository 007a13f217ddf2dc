//! The paths at which a checkout may differ from its index. libgit2 judges only those, since it
//! spends several times as long on each directory, looking for ignore rules and nested repositories.

use std::fs::{self, Metadata};
use std::path::Path;

use git2::IndexEntry;
use rustc_hash::{FxHashMap, FxHashSet};

/// Past this many, a list of them saves libgit2 nothing.
const MAX_SUSPECTS: usize = 2_000;

/// Files, and directories with nothing tracked in them. `None` stands for the whole checkout.
/// `index_file` is from before its `entries` were read.
pub(crate) fn of(
    root: &Path,
    entries: &[IndexEntry],
    index_file: &Metadata,
) -> Option<Vec<Vec<u8>>> {
    let mut unseen: FxHashMap<&[u8], _> = entries.iter().map(|it| (&*it.path, it)).collect();
    let directories: FxHashSet<&[u8]> = (entries.iter())
        .flat_map(|it| memchr::memchr_iter(b'/', &it.path).map(|end| &it.path[..end]))
        .collect();

    let (mut pending, mut suspects) = (vec![(root.to_owned(), Vec::new())], Vec::new());
    while let Some((directory, prefix)) = pending.pop() {
        for found in fs::read_dir(directory).ok()? {
            let found = found.ok()?;
            let name = found.file_name();
            let path = [&prefix, name.as_encoded_bytes()].concat();

            if let Some(entry) = unseen.remove(&*path) {
                let is_as_noted = is_as_noted(entry, &found.metadata().ok()?, index_file);
                suspects.extend((!is_as_noted).then_some(path));
            } else if directories.contains(&*path) && found.file_type().ok()?.is_dir() {
                pending.push((found.path(), [&*path, b"/"].concat()));
            } else if cfg!(target_os = "macos") && !name.is_ascii() {
                // There libgit2 may compose its letters, and would not know it by this spelling.
                return None;
            } else if name != ".git" {
                suspects.push(path);
            }
        }
    }

    suspects.extend(unseen.into_keys().map(<[u8]>::to_vec));
    (suspects.len() <= MAX_SUSPECTS).then_some(suspects)
}

/// A file that was written no earlier than the index may have been written again within that tick.
#[cfg(unix)]
fn is_as_noted(entry: &IndexEntry, file: &Metadata, index_file: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;

    let noted = |time: git2::IndexTime| (time.seconds().into(), time.nanoseconds().into());
    let written = |file: &Metadata| (file.mtime(), file.mtime_nsec());
    written(file) < written(index_file)
        && noted(entry.mtime) == written(file)
        && noted(entry.ctime) == (file.ctime(), file.ctime_nsec())
        && (entry.ino, entry.file_size) == (file.ino() as u32, file.size() as u32)
}

#[cfg(not(unix))]
fn is_as_noted(_entry: &IndexEntry, _file: &Metadata, _index_file: &Metadata) -> bool {
    false
}
