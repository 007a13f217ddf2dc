//! The cases of `cases/resolver`, and how little an edit relinks.

use codewake_cases::{Tree, cases, files, markers, mutation};

use crate::PARSERS;

#[test]
fn every_marker_holds_going_forwards_and_back() {
    markers::check_all(PARSERS, cases!("resolver"));
}

#[test]
fn a_body_edit_relinks_callers_only_if_the_result_is_inferred() {
    for (result, relinked) in [(": string[]", 1), ("", 2)] {
        let version = |item: &str| {
            let library = format!("export function make(){result} {{ return ['{item}'] }}");
            let user = "import { make } from './lib'\nmake().pop()";
            files(&[("lib.ts", &library), ("use.ts", user)])
        };
        let mut tree = Tree::new(PARSERS);
        tree.advance(&version("a"));

        let transition = tree.advance(&version("b"));
        assert_eq!(transition.checked_declarations(), relinked, "{result}");
    }
}

#[test]
fn a_new_version_or_dependency_relinks_nothing() {
    let version = |number: u32| {
        let package =
            format!(r#"{{"name":"a","version":"{number}","dependencies":{{"b":"{number}"}}}}"#);
        files(&[("package.json", &package), ("index.ts", "import 'b'")])
    };
    let mut tree = Tree::new(PARSERS);
    tree.advance(&version(1));

    assert_eq!(tree.advance(&version(2)).checked_declarations(), 0);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    mutation::check_line_ends(PARSERS, cases!("resolver"));
}
