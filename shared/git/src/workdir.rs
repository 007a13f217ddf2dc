//! Finds what a checkout has not committed, without writing to its index or its objects.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use git2::{Delta, Diff, DiffDelta, DiffOptions, FileMode, Index, ObjectType, Oid, Tree};
use rustc_hash::FxHashMap;

use crate::cleaning::{self, Cleaned};
use crate::content::screen;
use crate::sparse::LeftOut;
use crate::tree::push_name;
use crate::{
    GitError, MAX_DEPTH, MAX_FILE_BYTES, Mode, Repository, Result, opening, staged, suspects,
};

/// A path at which the checkout differs from `HEAD`.
pub struct Edit {
    pub path: String,
    /// `None` if it was deleted.
    pub mode: Option<Mode>,
    place: Place,
    /// What `HEAD` has at that path, or zeros.
    committed: Oid,
}

enum Place {
    Disk(PathBuf),
    /// The blob that is staged for a file which a sparse checkout leaves out.
    Staged(Oid),
    /// The text that git's filters make of the file on the disk.
    Cleaned(Option<Vec<u8>>),
}

impl Edit {
    /// `None` for a file that would be passed over, or cannot be read.
    pub fn text(&self, repository: &Repository) -> Option<Vec<u8>> {
        let path = match &self.place {
            Place::Disk(path) => path,
            Place::Staged(blob) => return repository.read_blob(*blob).ok()?.ok(),
            Place::Cleaned(text) => return text.clone(),
        };
        let mut bytes = Vec::new();
        let mut file = File::open(path).ok()?.take(MAX_FILE_BYTES as u64 + 1);
        file.read_to_end(&mut bytes).ok()?;
        screen(&bytes).is_ok().then_some(bytes)
    }

    /// The path that it holds, if it is a symbolic link.
    pub fn link_target(&self, repository: &Repository) -> Option<String> {
        match &self.place {
            Place::Disk(path) => Some(fs::read_link(path).ok()?.to_string_lossy().into_owned()),
            Place::Staged(blob) => repository.link_target(*blob).ok()?,
            Place::Cleaned(_) => None,
        }
    }
}

impl Repository {
    /// The tree of `HEAD`, if there is a commit, and the edits on top of it, sorted by path.
    pub fn uncommitted(&self) -> Result<(Option<Oid>, Vec<Edit>)> {
        let git = self.git();
        let root = git.workdir().ok_or(GitError::NoWorkingDirectory)?;

        let index_file = git.path().join("index").metadata();
        let unreadable = match git
            .index()
            .and_then(|mut index| index.read(false).map(|()| index))
        {
            Ok(index) => {
                let entries = Vec::from_iter(index.iter());
                let left_out = LeftOut::marked_in(&entries);
                // Elsewhere, the index notes too little of a file to clear it.
                let index_file = index_file.ok().filter(|_| cfg!(unix));
                let shortcuts = Shortcuts {
                    suspects: index_file.and_then(|file| suspects::of(root, &entries, &file)),
                    staged_tree: staged::tree_id(entries, git.object_format()),
                };
                return compare(&git, root, &left_out, shortcuts);
            }
            Err(error) => GitError::UnreadableIndex(error.message().to_owned()),
        };

        // libgit2 reads neither a sparse nor a split index. One made from `HEAD` stands in, on a handle
        // of its own. It has no file times, so every file on the disk is hashed.
        let left_out = LeftOut::configured_in(&git).ok_or(unreadable)?;
        let mut index = Index::new_ext(git.object_format())?;
        if let Some(head) = head_tree(&git) {
            index.read_tree(&head)?;
        }

        let stand_in = opening::at(root)?;
        stand_in.set_index(&mut index)?;
        compare(&stand_in, root, &left_out, Shortcuts::default())
    }
}

fn head_tree(git: &git2::Repository) -> Option<Tree<'_>> {
    git.head().and_then(|head| head.peel_to_tree()).ok()
}

/// What spares libgit2 work, where it is known.
#[derive(Default)]
struct Shortcuts {
    /// The only paths at which the disk may differ from the index.
    suspects: Option<Vec<Vec<u8>>>,
    /// The tree that the index makes.
    staged_tree: Option<Oid>,
}

fn compare(
    git: &git2::Repository,
    root: &Path,
    left_out: &LeftOut,
    Shortcuts {
        suspects,
        staged_tree,
    }: Shortcuts,
) -> Result<(Option<Oid>, Vec<Edit>)> {
    let head = head_tree(git);

    let mut options = DiffOptions::new();
    options
        .include_untracked(true)
        .recurse_untracked_dirs(true)
        .include_typechange(true)
        .ignore_filemode(true)
        .ignore_submodules(true)
        .update_index(false);
    let may_have_staged = head
        .as_ref()
        .is_none_or(|head| staged_tree != Some(head.id()));
    let mut diff = may_have_staged
        .then(|| git.diff_tree_to_index(head.as_ref(), None, Some(&mut options)))
        .transpose()?;
    let off_the_disk = |delta| edit_off_the_disk(root, &delta, left_out);
    let staged: Vec<Edit> = diff
        .iter()
        .flat_map(Diff::deltas)
        .filter_map(off_the_disk)
        .collect();

    if suspects.as_ref().is_none_or(|paths| !paths.is_empty()) {
        options.disable_pathspec_match(true);
        for path in suspects.into_iter().flatten() {
            options.pathspec(path)?;
        }
        let unstaged = git.diff_index_to_workdir(None, Some(&mut options))?;
        match &mut diff {
            Some(diff) => diff.merge(&unstaged)?,
            None => diff = Some(unstaged),
        }
    }
    let deltas = diff.iter().flat_map(Diff::deltas);
    let on_the_disk = deltas.filter_map(|delta| edit(root, head.as_ref(), &delta, left_out));

    let mut edits: Vec<Edit> = on_the_disk.chain(staged).collect();
    edits.sort_by(|left, right| left.path.cmp(&right.path));
    edits.dedup_by(|left, right| left.path == right.path);
    Ok((head.map(|tree| tree.id()), as_staged(git, root, edits)?))
}

/// Gives each file the content that git would stage, and drops those that are then no edit.
fn as_staged(git: &git2::Repository, root: &Path, edits: Vec<Edit>) -> Result<Vec<Edit>> {
    let filtered = edits.iter().enumerate().filter_map(|(position, edit)| {
        let (Place::Disk(file), Some(Mode::File)) = (&edit.place, edit.mode) else {
            return None;
        };
        let path = file.strip_prefix(root).ok()?;
        cleaning::applies_to(git, path).then_some((position, path))
    });
    let (positions, paths): (Vec<_>, Vec<_>) = filtered.unzip();
    let cleaned = cleaning::clean(git, root, &paths)?;

    let mut cleaned: FxHashMap<_, _> = positions.into_iter().zip(cleaned).collect();
    let staged = edits
        .into_iter()
        .enumerate()
        .filter_map(|(position, edit)| {
            let Some(Cleaned { id, text }) = cleaned.remove(&position) else {
                return Some(edit);
            };
            (id != edit.committed).then_some(Edit {
                place: Place::Cleaned(text),
                ..edit
            })
        });
    Ok(staged.collect())
}

/// The disk decides, whatever the index says in between.
fn edit(root: &Path, head: Option<&Tree>, delta: &DiffDelta, left_out: &LeftOut) -> Option<Edit> {
    let file = root.join(delta.new_file().path()?);
    let names = delta.new_file().path_bytes()?;
    // Only an untracked repository inside this one is listed as a directory.
    if names.ends_with(b"/") || memchr::memchr_iter(b'/', names).count() > MAX_DEPTH {
        return None;
    }

    let kind = fs::symlink_metadata(&file)
        .ok()
        .map(|metadata| metadata.file_type());
    let mode = match kind {
        Some(kind) if kind.is_symlink() => Some(Mode::Symlink),
        Some(kind) if kind.is_file() => Some(Mode::File),
        _ => None,
    };

    // A change that was staged, then undone on the disk, is listed too.
    let (committed, was_symlink) = committed(head, delta);
    let format = committed.object_format();
    let is_unchanged = match mode {
        None => committed.is_zero() || left_out.contains(names),
        Some(_) if committed.is_zero() => false,
        Some(Mode::Symlink) => {
            was_symlink
                && fs::read_link(&file).is_ok_and(|target| {
                    let target = target.as_os_str().as_encoded_bytes();
                    Oid::hash_object_ext(ObjectType::Blob, target, format) == Ok(committed)
                })
        }
        Some(_) => Oid::hash_file_ext(ObjectType::Blob, &file, format) == Ok(committed),
    };
    if is_unchanged {
        return None;
    }

    Some(Edit {
        path: path_of(names),
        mode,
        place: Place::Disk(file),
        committed,
    })
}

/// The blob that `HEAD` has at a delta's path, or zero, and whether it is a symbolic link's.
fn committed(head: Option<&Tree>, delta: &DiffDelta) -> (Oid, bool) {
    let old = delta.old_file();
    // The old side of a conflict is the index's, and has no blob.
    if delta.status() == Delta::Conflicted
        && let Some((head, path)) = head.zip(old.path())
        && let Ok(entry) = head.get_path(path)
    {
        return (entry.id(), entry.filemode() == i32::from(FileMode::Link));
    }
    (old.id(), old.mode() == FileMode::Link)
}

/// Where a sparse checkout leaves a file out, the index decides.
fn edit_off_the_disk(root: &Path, delta: &DiffDelta, left_out: &LeftOut) -> Option<Edit> {
    let staged = delta.new_file();
    let names = staged
        .path_bytes()
        .filter(|names| left_out.contains(names))?;
    let mode = match staged.mode() {
        FileMode::Link => Mode::Symlink,
        FileMode::Unreadable | FileMode::Commit | FileMode::Tree => return None,
        _ => Mode::File,
    };
    (!root.join(staged.path()?).exists()).then(|| Edit {
        path: path_of(names),
        mode: Some(mode),
        place: Place::Staged(staged.id()),
        committed: delta.old_file().id(),
    })
}

fn path_of(names: &[u8]) -> String {
    let mut path = String::new();
    for name in names.split(|&byte| byte == b'/') {
        push_name(&mut path, name);
        path.push('/');
    }
    path.pop();
    path
}
