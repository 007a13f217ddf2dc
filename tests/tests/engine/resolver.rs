//! The cases of `cases/resolver`. A file named `next` starts another revision of a case's tree.

use codewake_extract::Reader;
use codewake_tests::txtar::Archive;

use crate::markers;
use crate::tree::{Files, Tree};

pub fn revisions(case: &Archive) -> Vec<Files> {
    let mut files = Files::new();
    let apply = |written: &[(String, String)]| {
        files.extend(written.iter().cloned());
        files.clone()
    };
    case.files
        .split(|(path, _)| path == "next")
        .map(apply)
        .collect()
}

#[test]
fn every_marker_holds_going_forwards_and_back() {
    let mut failures = Vec::new();
    for case in Archive::all_in("resolver") {
        let revisions = revisions(&case);
        let mut tree = Tree::default();

        let forwards = revisions.iter().enumerate();
        for (number, files) in forwards.clone().chain(forwards.rev().skip(1)) {
            tree.advance(files);
            tree.assert_reproducible(&case.name);
            failures.extend(
                markers::check(&tree, number)
                    .iter()
                    .map(|failure| format!("{}: {failure}", case.name)),
            );
        }

        tree.advance(&Files::new());
        tree.assert_reproducible(&case.name);
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn lines_that_only_shift_change_and_relink_nothing() {
    for case in Archive::all_in("resolver") {
        let mut files = revisions(&case).remove(0);
        let mut tree = Tree::default();
        tree.advance(&files);

        for text in files
            .iter_mut()
            .filter(|(path, _)| Reader::for_path(path) == Some(Reader::Go))
            .map(|(_, text)| text)
        {
            text.insert_str(0, "\n\n");
        }
        let transition = tree.advance(&files);

        let delta = transition.delta(&tree.engine);
        assert_eq!(
            [delta.added, delta.removed, delta.modified],
            [[], [], []],
            "{}",
            case.name
        );
        assert_eq!(
            [delta.edges_added, delta.edges_removed],
            [[], []],
            "{}",
            case.name
        );
        assert_eq!(transition.relinked_files(), 0, "{}", case.name);
        tree.assert_reproducible(&case.name);
    }
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    for case in Archive::all_in("resolver") {
        let mut files = revisions(&case).remove(0);
        let mut tree = Tree::default();
        tree.advance(&files);

        for text in files.values_mut() {
            *text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        }
        let changes = tree.advance(&files).graph;

        assert!(
            changes.previous.is_empty(),
            "{}: {:?}",
            case.name,
            changes.previous
        );
        assert_eq!(
            [changes.connected, changes.severed],
            [[], []],
            "{}",
            case.name
        );
    }
}
