//! However a cursor gets to a tree, its engine has that tree's facts.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use codewake_engine::facts::Facts;
use codewake_engine::{Engine, Transition};
use codewake_git::{GitError, Oid, Repository};
use codewake_languages::Reader;
use codewake_replay::{Cursor, WorkingTree};
use codewake_tests::{RandomHistory, TestRepo, run_git as git};

fn cold(repository: &Repository, tree: Oid) -> Engine {
    let mut cursor = Cursor::new(repository.clone());
    cursor.advance(tree).unwrap();
    cursor.into_engine()
}

fn advance_to_workdir(cursor: &mut Cursor) -> Result<Transition, GitError> {
    cursor.advance_to(&WorkingTree::read(cursor.repository())?)
}

fn paths(transition: &Transition) -> Vec<&str> {
    transition
        .files
        .iter()
        .map(|file| file.path.as_str())
        .collect()
}

fn contents(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = directory
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| match std::fs::read(&path) {
        Ok(bytes) => BTreeMap::from([(path, bytes)]),
        Err(_) => contents(&path),
    });
    files.collect()
}

#[test]
fn a_replay_shows_each_commit_against_its_first_parent() {
    let mut history = RandomHistory::new(11);
    let repo = history.grow(25).repo();
    let repository = Repository::discover(repo.path()).unwrap();
    let commits = repository.history(&repo.head(), None).unwrap();

    let mut visited = 0;
    let ended = Cursor::new(repository.clone()).replay(&commits, |commit, engine, replayed| {
        let parent = commit
            .parents
            .first()
            .map(|parent| repository.tree_of(parent).unwrap());
        let changes = repository.diff(parent, Some(commit.tree)).unwrap();

        assert!(
            changes
                .iter()
                .map(|change| &change.path)
                .eq(paths(replayed.unwrap().transition))
        );
        assert!(
            engine.files() == cold(&repository, commit.tree).files(),
            "{}",
            commit.sha
        );
        visited += 1;
        ControlFlow::<()>::Continue(())
    });
    assert!(ended.is_continue() && visited == commits.len());
}

#[test]
fn the_merge_of_a_single_commit_repeats_its_transition() {
    let repo = TestRepo::with_files(&[("a.go", "package a\n")]);
    git(repo.path(), &["switch", "--create", "side"]);
    repo.write("b.go", "package a\n").commit("Add b");
    git(repo.path(), &["switch", "-"]);
    git(repo.path(), &["merge", "--no-ff", "--no-edit", "side"]);

    let repository = Repository::discover(repo.path()).unwrap();
    let commits = repository.history(&repo.head(), None).unwrap();
    let mut seen = Vec::new();
    let ended = Cursor::new(repository).replay(&commits, |_, _, replayed| {
        let replayed = replayed.unwrap();
        seen.push((paths(replayed.transition).join(" "), replayed.is_repeat));
        ControlFlow::<()>::Continue(())
    });

    assert!(ended.is_continue());
    let expected = [("a.go", false), ("b.go", false), ("b.go", true)];
    assert_eq!(
        seen,
        expected.map(|(path, is_repeat)| (path.to_owned(), is_repeat))
    );
}

#[test]
fn a_replay_that_stops_early_forgets_what_it_read_ahead() {
    let mut history = RandomHistory::new(5);
    let repo = history.grow(15).repo();
    let repository = Repository::discover(repo.path()).unwrap();
    let commits = repository.history(&repo.head(), None).unwrap();

    let mut cursor = Cursor::new(repository.clone());
    assert!(
        cursor
            .replay(&commits, |_, _, _| ControlFlow::Break(()))
            .is_break()
    );
    assert_eq!(cursor.tree(), Some(commits[0].tree));

    cursor.advance(commits[7].tree).unwrap();
    assert!(cursor.engine().files() == cold(&repository, commits[7].tree).files());
}

#[test]
fn uncommitted_work_reads_as_its_commit_would_and_nothing_is_written() {
    let names = [
        "edited.go",
        "staged.go",
        "deleted.go",
        "undone.go",
        "untracked_again.go",
    ];
    let repo = TestRepo::with_files(&names.map(|name| (name, "package a\n")));
    repo.write(".gitignore", "ignored.go\n").commit("Ignore");
    let repository = Repository::discover(repo.path()).unwrap();
    let head = repository.tree_of(&repo.head()).unwrap();

    repo.write("staged.go", "package a\nfunc Staged() {}\n")
        .write("undone.go", "package b\n");
    git(repo.path(), &["add", "."]);
    git(repo.path(), &["rm", "--cached", "untracked_again.go"]);
    repo.write("undone.go", "package a\n")
        .write("edited.go", "package a\nfunc Edited() {}\n")
        .write("new dir/new.md", "# New\n")
        .write("ignored.go", "package a\n")
        .remove("deleted.go");

    let before = contents(repo.path());
    let mut cursor = Cursor::new(repository.clone());
    cursor.advance(head).unwrap();
    let transition = advance_to_workdir(&mut cursor).unwrap();
    assert_eq!(
        paths(&transition),
        ["deleted.go", "edited.go", "new dir/new.md", "staged.go"]
    );
    assert!(contents(repo.path()) == before);

    git(repo.path(), &["add", "--all"]);
    let staged = codewake_git::object_id(&git(repo.path(), &["write-tree"])).unwrap();
    assert!(cursor.engine().files() == cold(&repository, staged).files());

    cursor.advance(head).unwrap();
    assert!(cursor.engine().files() == cold(&repository, head).files());
}

#[test]
fn a_clean_checkout_has_no_uncommitted_work_however_it_was_made() {
    let repo = TestRepo::with_files(&[("a.go", "package a\n"), ("sub/b.go", "package b\n")]);
    for options in [&["-c", "core.autocrlf=true"][..], &["--sparse"]] {
        let scratch = tempfile::tempdir().unwrap();
        git(
            scratch.path(),
            &[&["clone"], options, &[repo.path().to_str().unwrap(), "."]].concat(),
        );

        let repository = Repository::discover(scratch.path()).unwrap();
        let mut cursor = Cursor::new(repository.clone());
        cursor
            .advance(repository.tree_of(&repo.head()).unwrap())
            .unwrap();
        assert_eq!(
            paths(&advance_to_workdir(&mut cursor).unwrap()),
            [""; 0],
            "{options:?}"
        );
    }
}

/// The paths that differ from `HEAD` on the disk.
fn uncommitted(checkout: &Path) -> Result<Vec<String>, GitError> {
    let repository = Repository::discover(checkout)?;
    let mut cursor = Cursor::new(repository.clone());
    cursor.advance(repository.tree_of(&repository.head()?)?)?;

    let transition = advance_to_workdir(&mut cursor)?;
    Ok(paths(&transition).into_iter().map(str::to_owned).collect())
}

#[test]
fn what_is_staged_outside_a_sparse_checkout_counts() {
    let repo = TestRepo::with_files(&[
        ("in/a.go", "package a\n"),
        ("out/edited.go", "package a\n"),
        ("out/gone.go", "package a\n"),
    ]);
    repo.write("out/edited.go", "package a\nfunc Edited() {}\n")
        .write("out/new.go", "package a\n")
        .remove("out/gone.go")
        .commit("Change what is outside");
    git(repo.path(), &["sparse-checkout", "set", "in"]);
    git(repo.path(), &["reset", "--soft", "HEAD^"]);
    assert_eq!(
        uncommitted(repo.path()).unwrap(),
        ["out/edited.go", "out/gone.go", "out/new.go"]
    );

    let mut cursor = Cursor::new(Repository::discover(repo.path()).unwrap());
    advance_to_workdir(&mut cursor).unwrap();
    let facts = cursor.engine().facts("out/edited.go").unwrap();
    let chunks = Reader::for_path("out/edited.go").unwrap().chunks(facts);
    assert_eq!(chunks.last().unwrap().name, "Edited");
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_deleted() {
    let names = [
        "root.go",
        "a/beside.go",
        "a/[in]/edited.go",
        "a/[in]/deep/deleted.go",
        "a/out/absent.go",
        "out/absent.go",
    ];

    for index in ["--no-sparse-index", "--sparse-index"] {
        let repo = TestRepo::with_files(&names.map(|name| (name, "package a\n")));
        let scratch = tempfile::tempdir().unwrap();
        let linked = scratch.path().join("linked");
        git(repo.path(), &["worktree", "add", linked.to_str().unwrap()]);

        for checkout in [&linked, repo.path()] {
            git(
                checkout,
                &[
                    "sparse-checkout",
                    "set",
                    "--cone",
                    index,
                    "--skip-checks",
                    "a/[in]",
                ],
            );
            assert!(!checkout.join("out").exists());
            assert_eq!(uncommitted(checkout).unwrap(), [""; 0], "{index}");
        }

        repo.write("a/[in]/edited.go", "package b\n")
            .write("new/new.go", "package a\n")
            .remove("a/[in]/deep/deleted.go")
            .remove("a/beside.go")
            .remove("root.go");
        let before = contents(repo.path());
        assert_eq!(
            uncommitted(repo.path()).unwrap(),
            [
                "a/[in]/deep/deleted.go",
                "a/[in]/edited.go",
                "a/beside.go",
                "new/new.go",
                "root.go"
            ],
            "{index}"
        );
        assert!(contents(repo.path()) == before);
    }
}

#[test]
fn a_split_index_serves_unless_only_it_knows_what_is_left_out() {
    let repo = TestRepo::with_files(&[("a.go", "package a\n"), ("b.go", "package a\n")]);
    repo.write("a.go", "package b\n");
    git(repo.path(), &["update-index", "--split-index"]);
    assert_eq!(uncommitted(repo.path()).unwrap(), ["a.go"]);

    git(
        repo.path(),
        &["sparse-checkout", "set", "--no-cone", "/a.go"],
    );
    let error = uncommitted(repo.path()).unwrap_err().to_string();
    assert!(
        error.contains("git update-index --no-split-index"),
        "{error}"
    );

    git(repo.path(), &["update-index", "--no-split-index"]);
    assert_eq!(uncommitted(repo.path()).unwrap(), ["a.go"]);
}

#[test]
fn a_file_that_cannot_be_read_is_unknown_and_a_missing_tree_moves_nothing() {
    let repo = TestRepo::with_files(&[("a.go", "package a\0"), ("logo.png", "\0")]);
    let repository = Repository::discover(repo.path()).unwrap();
    let head = repository.tree_of(&repo.head()).unwrap();

    let mut cursor = Cursor::new(repository);
    cursor.advance(head).unwrap();
    assert_eq!(cursor.engine().facts("a.go"), Some(&Facts::Unreadable));
    assert_eq!(cursor.engine().facts("logo.png"), Some(&Facts::Opaque));

    let absent = codewake_git::object_id(&"1".repeat(40)).unwrap();
    assert!(matches!(cursor.advance(absent), Err(GitError::Missing(_))));
    assert_eq!(
        (cursor.tree(), cursor.engine().files().len()),
        (Some(head), 2)
    );
}

#[test]
fn a_settled_checkout_has_the_edits_that_git_would_stage() {
    for ignores_case in ["false", "true"] {
        edit_a_settled_checkout(ignores_case);
    }
}

fn edit_a_settled_checkout(ignores_case: &str) {
    let mut history = RandomHistory::new(3);
    let root = history.grow(1).repo().path().to_owned();
    // Files as old as the index are read whatever it says of them.
    let backdate = |path: &str| {
        let file = std::fs::File::options().write(true).open(root.join(path));
        file.unwrap()
            .set_modified(UNIX_EPOCH + Duration::from_secs(1 << 30))
            .unwrap();
    };
    let write = |path: &str| {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), format!("# {path}\n")).unwrap();
        backdate(path);
    };
    git(&root, &["config", "core.ignorecase", ignores_case]);
    let folders = ["a", "B", "a.b", "a*", "[ab]", "!c", "gone", "flat"];
    for (folder, number) in folders
        .iter()
        .flat_map(|it| (0..8).map(move |number| (it, number)))
    {
        write(&format!("{folder}/{number}.md"));
    }
    git(&root, &["add", "--all"]);
    git(&root, &["commit", "-m", "Many files"]);
    let repository = Repository::discover(&root).unwrap();
    assert!(repository.uncommitted().unwrap().1.is_empty());

    for folder in ["a", "B", "a.b", "a*", "[ab]", "!c"] {
        std::fs::write(root.join(folder).join("7.md"), "Edited.").unwrap();
        write(&format!("{folder}/new/one.md"));
    }
    write("untracked/one.md");
    write("a/é.md");
    write("a/skipped/one.md");
    std::fs::write(root.join("a/.gitignore"), "skipped\n").unwrap();
    // Of the same size and age as the file that it replaces.
    write("a/x.md");
    std::fs::rename(root.join("a/x.md"), root.join("a/0.md")).unwrap();
    std::fs::remove_dir_all(root.join("flat")).unwrap();
    write("flat");

    let edited = || {
        let edits = repository.uncommitted().unwrap().1.into_iter();
        Vec::from_iter(edits.map(|edit| edit.path))
    };
    assert_eq!(edited().len(), 6 * 2 + 4 + 8 + 1);
    git(&root, &["rm", "-r", "gone"]);
    let found = edited();

    git(&root, &["add", "--all"]);
    let staged = git(
        &root,
        &["diff", "--cached", "--name-only", "--no-renames", "-z"],
    );
    assert_eq!(found, Vec::from_iter(staged.split_terminator('\0')));
}

#[cfg(unix)]
#[test]
fn what_is_back_as_committed_is_no_edit_whatever_the_index_says() {
    let mut history = RandomHistory::new(3);
    let root = history.grow(1).repo().path().to_owned();
    let point = |target: &str| {
        let _absent = std::fs::remove_file(root.join("link.md"));
        std::os::unix::fs::symlink(target, root.join("link.md")).unwrap();
    };
    let commit = |text: &str| {
        std::fs::write(root.join("a.md"), text).unwrap();
        git(&root, &["add", "--all"]);
        git(&root, &["commit", "-m", text]);
    };
    let edited = || {
        let (_, edits) = Repository::discover(&root).unwrap().uncommitted().unwrap();
        Vec::from_iter(edits.into_iter().map(|edit| edit.path))
    };
    point("a.md");
    for text in ["Base", "Theirs", "Ours"] {
        commit(text);
    }

    point("b.md");
    git(&root, &["add", "link.md"]);
    assert_eq!(edited(), ["link.md"]);
    point("a.md");
    assert_eq!(edited(), [""; 0]);

    git(&root, &["add", "link.md"]);
    git(&root, &["read-tree", "-m", "HEAD~2", "HEAD", "HEAD~1"]);
    assert_ne!(git(&root, &["ls-files", "--unmerged"]), "");
    assert_eq!(edited(), [""; 0]);
    std::fs::write(root.join("a.md"), "Both").unwrap();
    assert_eq!(edited(), ["a.md"]);
}
