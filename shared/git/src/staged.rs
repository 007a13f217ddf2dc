//! The id of the tree that an index makes. If it is that of `HEAD`, nothing is staged, and no tree
//! has to be read to know so. libgit2 tells it only by writing the trees.

use git2::{FileMode, IndexEntry, ObjectFormat, ObjectType, Oid};

use crate::MAX_DEPTH;

/// `None` if it cannot be told. A conflict has several entries at one path, so its id is no tree's.
pub(crate) fn tree_id(mut entries: Vec<IndexEntry>, format: ObjectFormat) -> Option<Oid> {
    // Where git ignores case, so does the order that libgit2 gives.
    entries.sort_by(|left, right| left.path.cmp(&right.path));
    hash_directory(&entries, b"", format)
}

/// `directory` is empty or ends in a slash, and starts the path of each entry.
fn hash_directory(
    mut entries: &[IndexEntry],
    directory: &[u8],
    format: ObjectFormat,
) -> Option<Oid> {
    if memchr::memchr_iter(b'/', directory).count() > MAX_DEPTH {
        return None;
    }

    let mut tree = Vec::new();
    while let Some(first) = entries.first() {
        let rest = &first.path[directory.len()..];
        let (mode, name, id) = match memchr::memchr(b'/', rest) {
            None => {
                entries = &entries[1..];
                (first.mode, rest, first.id)
            }
            Some(slash) => {
                let child = &first.path[..=directory.len() + slash];
                let end = entries.partition_point(|entry| entry.path.starts_with(child));
                let id = hash_directory(entries.split_off(..end)?, child, format)?;
                (FileMode::Tree.into(), &rest[..slash], id)
            }
        };
        tree.extend([format!("{mode:o} ").as_bytes(), name, b"\0", id.as_bytes()].concat());
    }
    Oid::hash_object_ext(ObjectType::Tree, &tree, format).ok()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    #[test]
    fn it_is_the_id_of_the_tree_that_libgit2_writes() {
        let folder = tempfile::tempdir().unwrap();
        let git = git2::Repository::init(folder.path()).unwrap();
        let mut index = git.index().unwrap();
        let hashed = |index: &git2::Index| tree_id(index.iter().collect(), git.object_format());
        assert_eq!(hashed(&index), Some(index.write_tree().unwrap()));

        // A slash sorts between a dot and a digit.
        for path in ["a/b/c", "a.b", "a0", "a/b.c", "a/d", "B/e", "a-b/c"] {
            let file = folder.path().join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, path).unwrap();
            index.add_path(Path::new(path)).unwrap();

            assert_eq!(hashed(&index), Some(index.write_tree().unwrap()), "{path}");
        }
    }
}
