//! Runs `tests/cases`. Each of `outlines` is some source, and in `want` all the nodes that it makes.

use codewake_cases::{Archive, Files, Tree, analysis, cases};
use codewake_engine::graph::{Relation, Symbol, Traits, View};
use itertools::Itertools;

use crate::PARSERS;

pub fn sources(case: &Archive) -> Files {
    let files = case.files.iter().filter(|(path, _)| path != "want");
    files.cloned().collect()
}

pub fn tree_of(files: &Files) -> Tree {
    let mut tree = Tree::new(PARSERS);
    tree.advance(files);
    tree
}

pub fn declarations(tree: &Tree) -> Vec<Symbol> {
    let graph = tree.engine.graph();
    let symbols = graph.nodes().map(|node| graph.symbol(node));
    let declared = symbols.filter(|symbol| symbol.kind.is_declaration());
    declared
        .sorted_by_key(|it| (it.path.clone(), it.start_line, it.id.clone()))
        .collect()
}

/// A line for each node: its lines, kind, name, id, signature, traits and the names that it calls.
fn listing(tree: &Tree) -> String {
    let graph = tree.engine.graph();
    let describe = |symbol: Symbol| {
        let traits = [
            (Traits::EXPORTED, " public"),
            (Traits::TEST, " test"),
            (Traits::TEST_ENTRY, " entry"),
            (Traits::GENERATED, " generated"),
        ];
        let traits = traits.iter().filter(|(it, _)| symbol.traits.contains(*it));
        let calls = graph.outgoing(graph.find(&symbol.id).unwrap());
        let calls = calls.filter(|&(relation, _)| relation == Relation::Unresolved);
        let Symbol {
            doc_line,
            end_line,
            kind,
            name,
            id,
            signature,
            ..
        } = &symbol;
        format!(
            "{doc_line}-{end_line} {kind} {name} | {id} | {signature} |{}{}\n",
            traits.map(|(_, word)| word).join(""),
            calls
                .map(|(_, to)| format!(" {}()", graph.name(to)))
                .sorted()
                .join(""),
        )
    };
    declarations(tree).into_iter().map(describe).collect()
}

#[test]
fn each_language_is_outlined_as_its_case_says() {
    let mut failures = String::new();
    for case in cases!("outlines") {
        let mut tree = tree_of(&sources(&case));
        tree.assert_reproducible(&case.name);

        let problems = tree.engine.files().values().flat_map(|it| it.problems());
        let problems = problems.map(|it| format!("{}: {}\n", it.line, it.message));
        let found = problems.collect::<String>() + &listing(&tree);
        let (_, want) = case.files.last().unwrap();
        if found != *want {
            failures += &format!("== {}\n{found}", case.name);
        }
    }
    assert!(
        failures.is_empty(),
        "these gave something else:\n{failures}"
    );
}

#[test]
fn the_way_that_a_file_is_saved_changes_nothing() {
    for (case, line_end) in cases!("outlines").iter().cartesian_product(["\r\n", "\r"]) {
        let files = sources(case);
        let resave = |(path, text): (&String, &String)| {
            let text = format!("\u{feff}{}", text.trim_end().replace('\n', line_end));
            (path.clone(), text)
        };
        let resaved = tree_of(&files.iter().map(resave).collect());
        assert_eq!(
            declarations(&resaved),
            declarations(&tree_of(&files)),
            "{} with {line_end:?}",
            case.name
        );
    }
}

#[test]
fn changes_are_told_by_symbol() {
    analysis::check(PARSERS, &Files::new(), cases!("changes"));
}
