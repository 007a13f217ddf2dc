//! The cases of `cases/resolver`, and how little an edit relinks.

use codewake_cases::{Tree, cases, files, markers, mutation};

use crate::PARSERS;

#[test]
fn every_marker_holds_going_forwards_and_back() {
    markers::check_all(PARSERS, cases!("resolver"));
}

#[test]
fn a_body_edit_relinks_callers_only_if_it_flows_into_the_result() {
    let version = |logged: &str, made: &str| {
        let library = format!("def make():\n    print({logged})\n    return {made}\n");
        let user = "from lib import make\ndef use():\n    make().run()\n";
        files(&[("lib.py", &library), ("use.py", user)])
    };
    let mut tree = Tree::new(PARSERS);
    tree.advance(&version("1", "[]"));

    assert_eq!(tree.advance(&version("a", "[]")).checked_declarations(), 1);
    assert_eq!(tree.advance(&version("a", "{}")).relinked_files(), 2);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    mutation::check_line_ends(PARSERS, cases!("resolver"));
}

#[test]
fn a_longer_function_relinks_neither_its_module_nor_its_neighbours() {
    let version = |more: &str| {
        let text = format!("def first():\n    a = 1\n{more}def second(): ...\n");
        files(&[("lib.py", &text)])
    };
    let mut tree = Tree::new(PARSERS);
    tree.advance(&version(""));

    assert_eq!(
        tree.advance(&version("    b = 2\n")).checked_declarations(),
        1
    );
}

#[test]
fn a_setup_script_alone_declares_a_module() {
    let script = "import setuptools\ndef main():\n    setuptools.setup(name='shop')\n";
    let mut tree = Tree::new(PARSERS);
    tree.advance(&files(&[
        ("one/setup.py", script),
        ("two/setup.py", "a = 1\n"),
    ]));

    let modules = tree.engine.modules();
    let found = Vec::from_iter(modules.iter().map(|it| (&*it.directory, &*it.name)));
    assert_eq!(found, [("one", "shop")]);
}
