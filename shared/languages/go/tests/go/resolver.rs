//! The cases of `cases/resolver`. A file named `next` starts another revision of a case's tree.

use codewake_cases::{Files, Tree, cases, markers, mutation};
use codewake_contracts::delta::{Delta, EdgeChanges, NodeChanges};
use codewake_engine::graph::View;

use crate::PARSERS;

#[test]
fn every_marker_holds_going_forwards_and_back() {
    markers::check_all(PARSERS, cases!("resolver"));
}

#[test]
fn lines_that_only_shift_change_and_relink_nothing() {
    for case in cases!("resolver") {
        let mut files = case.revisions().remove(0);
        let mut tree = Tree::new(PARSERS);
        tree.advance(&files);

        for text in files
            .iter_mut()
            .filter(|(path, _)| path.ends_with(".go"))
            .map(|(_, text)| text)
        {
            text.insert_str(0, "\n\n");
        }
        let transition = tree.advance(&files);

        let Delta { nodes, edges, .. } = transition.delta(&tree.engine).to_wire("", None);
        let unchanged = (NodeChanges::default(), EdgeChanges::default());
        assert_eq!((nodes, edges), unchanged, "{}", case.name);
        assert_eq!(transition.relinked_files(), 0, "{}", case.name);
        tree.assert_reproducible(&case.name);
    }
}

#[test]
fn a_return_to_a_precedent_checks_nothing() {
    for case in cases!("resolver") {
        let revisions = case.revisions();
        let mut tree = Tree::new(PARSERS);
        assert_ne!(tree.advance(&revisions[0]).checked_declarations(), 0);
        tree.precedent = Some(tree.engine.precedent());

        for files in &revisions[1..] {
            tree.advance(files);
            tree.assert_reproducible(&case.name);
        }
        tree.advance(&Files::new());

        let transition = tree.advance(&revisions[0]);
        assert_eq!(transition.checked_declarations(), 0, "{}", case.name);
        tree.assert_reproducible(&case.name);
    }
}

#[test]
fn a_merge_checks_only_what_both_sides_bear_on() {
    let files = |result: &str, side: &str| {
        let main = format!(
            "type A int\ntype B int\nfunc (A) Do() {{}}\nfunc (B) Do() {{}}\nfunc New() {result} {{ return 0 }}"
        );
        Files::from([
            ("main.go".to_owned(), format!("package a\n{main}\n")),
            ("side.go".to_owned(), format!("package a\n{side}\n")),
        ])
    };
    let side = "func Alone() {}\nfunc Use() { New().Do() }";

    let mut tree = Tree::new(PARSERS);
    tree.advance(&files("A", side));
    let branch = tree.engine.precedent();
    tree.advance(&files("B", ""));

    tree.precedent = Some(branch);
    assert_eq!(tree.advance(&files("B", side)).checked_declarations(), 1);
    tree.assert_reproducible("merged");
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    mutation::check_line_ends(PARSERS, cases!("resolver"));
}

#[test]
fn source_leaves_the_graph_while_it_is_marked_as_vendored() {
    let with_marks = |marks: &str| {
        codewake_cases::files(&[
            (".gitattributes", marks),
            ("lib/a.go", "package lib\nfunc A() {}"),
            ("lib/own.go", "package lib\nfunc Own() { A() }"),
        ])
    };
    let mut tree = Tree::new(PARSERS);

    for (marks, expected) in [
        ("", [true, true]),
        ("lib/* linguist-vendored", [false, false]),
        (
            "lib/* linguist-vendored\nown.go -linguist-vendored",
            [false, true],
        ),
        ("*.go text", [true, true]),
    ] {
        tree.advance(&with_marks(marks));
        tree.assert_reproducible(marks);
        let has = |id| tree.engine.graph().find(id).is_some();
        assert_eq!(
            ["go:lib:lib.A", "go:lib:lib.Own"].map(has),
            expected,
            "{marks}"
        );
    }
}
