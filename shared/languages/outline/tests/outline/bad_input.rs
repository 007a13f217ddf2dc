//! Files that are huge, deep, broken or no source at all.

use codewake_cases::{cases, files};
use codewake_engine::facts::ProblemKind;
use codewake_engine::language::Language;
use codewake_outline::Outlined;
use fastrand::Rng;

use crate::cases::{declarations, sources, tree_of};

fn outcome(path: &str, text: &str) -> (Vec<ProblemKind>, Vec<String>) {
    let tree = tree_of(&files(&[(path, text)]));
    let problems = tree.engine.facts(path).unwrap().problems();
    let names = declarations(&tree).into_iter().map(|it| it.name.into());
    (problems.iter().map(|it| it.kind).collect(), names.collect())
}

#[test]
fn a_deep_expression_costs_no_declaration() {
    let deep = format!("{}1{}", "(".repeat(20_000), ")".repeat(20_000));
    let (problems, names) = outcome("a.rs", &format!("const deep: u8 = {deep}; fn next() {{}}"));
    assert_eq!(problems, [ProblemKind::TooDeep]);
    assert_eq!(names, ["deep", "next"]);
}

#[test]
fn a_deep_body_that_declares_nothing_is_no_problem() {
    let deep = "{ if (a) ".repeat(20_000) + "{}" + &"}".repeat(20_000);
    let (problems, names) = outcome("a.rs", &format!("fn deep() {deep} fn next() {{}}"));
    assert_eq!(problems, []);
    assert_eq!(names, ["deep", "next"]);

    let (problems, names) = outcome("A.java", &format!("class A {{ void deep() {deep} }}"));
    assert_eq!(problems, []);
    assert_eq!(names, ["A", "A.deep"]);
}

#[test]
fn a_deep_body_that_declares_something_costs_only_that() {
    let deep = "{".repeat(20_000) + "fn inner() {}" + &"}".repeat(20_000);
    let (problems, names) = outcome("a.rs", &format!("fn deep() {deep} fn next() {{}}"));
    assert_eq!(problems, [ProblemKind::TooDeep]);
    assert_eq!(names, ["deep", "next"]);
}

#[test]
fn a_comment_that_is_left_open_is_an_error() {
    for (path, text) in [
        ("a.c", "int kept;\n/* int hidden;"),
        ("a.rs", "fn kept() {}\n/* fn hidden() {}"),
        ("A.java", "class Kept {}\n/* class Hidden {}"),
    ] {
        assert_eq!(outcome(path, text).0, [ProblemKind::Syntax], "{path}");
    }
}

#[test]
fn declarations_are_read_only_so_deep() {
    let (problems, names) = outcome("A.java", &("class A {".repeat(300) + &"}".repeat(300)));
    assert_eq!((problems, names.len()), (vec![ProblemKind::TooDeep], 64));
}

#[test]
fn a_huge_file_is_refused() {
    let outcome = outcome("a.rb", &"def a; end\n".repeat(400_000));
    assert_eq!(outcome, (vec![ProblemKind::TooLarge], vec![]));
}

#[test]
fn thousands_of_namesakes_each_get_an_id() {
    let (problems, names) = outcome("a.c", &"int a(void) { return 0; }\n".repeat(5_000));
    assert_eq!((problems, names.len()), (vec![], 5_000));
}

#[test]
fn shuffled_source_is_survived() {
    let mut random = Rng::with_seed(1);
    for (path, text) in cases!("outlines").iter().flat_map(sources) {
        let pieces: Vec<&str> = text
            .split_inclusive(|it: char| !it.is_alphanumeric())
            .collect();
        for _ in 0..20 {
            let piece = |_| {
                random
                    .choice(&pieces)
                    .filter(|it| it.len() > 1)
                    .map_or("é{", |it| it)
            };
            let noise: String = (0..30).map(piece).collect();
            let (start, end) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
            let text = [pieces[..start].concat(), noise, pieces[end..].concat()].concat();
            tree_of(&files(&[(&path, &text)])).assert_reproducible(&text);
        }
    }
}

#[test]
fn only_installed_and_built_files_are_passed_over() {
    assert!(Outlined.claim("vendor/zlib/inflate.c").is_some());
    assert!(Outlined.claim("node_modules/sharp/src/common.cc").is_none());
}
