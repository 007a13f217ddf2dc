//! The cases in `cases/analysis`. Each is two trees in one, and what the analysis must say of them.
//!
//! A line that starts with `-` is only in the first tree, one with `+` only in the second, and a
//! file with no line in a tree is not in it. The file `want` has lines of `topic: fact`. For each
//! topic that it names, its facts must be exactly the analysis's; `none` stands for no fact.

use std::collections::BTreeMap;

use codewake_contracts::analysis::Analysis;
use codewake_engine::analysis::{Evidence, MAX_STORED_DEPENDENTS, Scope, analyze};
use codewake_extract::markdown;
use codewake_tests::txtar::Archive;

use crate::tree::{Files, Tree};

#[test]
fn api_rules() {
    check_cases("analysis/api");
}

#[test]
fn changes() {
    check_cases("analysis/changes");
}

#[test]
fn reach() {
    check_cases("analysis/reach");
}

#[test]
fn test_selection() {
    check_cases("analysis/tests");
}

#[test]
fn stale_docs() {
    check_cases("analysis/docs");
}

#[test]
fn only_stored_dependents_are_capped_and_never_the_tests() {
    let count = MAX_STORED_DEPENDENTS + 5;
    let tests: String = (0..count)
        .map(|number| format!("func Test{number}() {{ f() }}\n"))
        .collect();
    let version = |body: &str| {
        files(&[
            ("a.go", &format!("package m\nfunc f() {{ {body} }}")),
            ("a_test.go", &format!("package m\n{tests}")),
        ])
    };

    for (scope, listed) in [
        (Scope::Stored, MAX_STORED_DEPENDENTS),
        (Scope::Whole, count),
    ] {
        let analysis = render(&gather(&[&version(""), &version("println()")], scope));
        assert_eq!(
            (analysis.impacted.len(), analysis.impacted_total as usize),
            (listed, count)
        );
        assert_eq!(
            (analysis.tests.len(), analysis.complete),
            (count, listed == count)
        );
    }
}

#[test]
fn a_huge_commit_has_a_short_summary() {
    let file = |number| {
        (
            format!("p{}/f{number}.go", number % 50),
            format!("package p\nfunc F{number}() {{}}"),
        )
    };
    let analysis = render(&gather(&[&(0..5000).map(file).collect()], Scope::Stored));

    assert_eq!(analysis.summary, "Adds F0, F100 and 4998 more symbols.");
    assert_eq!(
        analysis.risk.reasons,
        ["no test reaches F0, F100 and 4998 more changed symbols"]
    );
}

#[test]
fn a_mention_stays_stale_until_it_is_mended_or_true_again() {
    let (old_code, new_code) = (
        "package m\nfunc OpenFile() {}\nfunc ReadFile(int) {}",
        "package m\nfunc ReadFile() {}",
    );
    let text = "# Open\n`OpenFile`\n# Read\n`ReadFile(1)`\n# More\n[here](more.md)\n";
    let before = files(&[
        ("a.go", old_code),
        ("README.md", text),
        ("more.md", "More."),
    ]);
    let evidence = gather(
        &[&before, &files(&[("a.go", new_code), ("README.md", text)])],
        Scope::Stored,
    );

    let lines_at = |later: &Files| {
        let mut tree = Tree::default();
        tree.advance(later);
        let document = markdown::extract(&later["README.md"]);
        Vec::from_iter(
            evidence
                .stale_docs()
                .iter()
                .map(|stale| stale.still_stale(tree.engine.graph(), &document)),
        )
    };
    let shifted = format!("# Title\n\n{text}");
    let mended = "# Open\nGone.\n# Read\n`ReadFile()`\n# More\nNothing.\n";

    assert_eq!(
        lines_at(&files(&[("a.go", new_code), ("README.md", &shifted)])),
        [Some(4), Some(6), Some(8)]
    );
    assert_eq!(
        lines_at(&files(&[("a.go", new_code), ("README.md", mended)])),
        [None; 3]
    );
    assert_eq!(lines_at(&before), [None; 3]);
}

fn check_cases(folder: &str) {
    let mut failures = Vec::new();
    for case in Archive::all_in(folder) {
        let (before, after) = (tree(&case, '-', '+'), tree(&case, '+', '-'));
        let evidence = gather(&[&before, &after], Scope::Stored);
        let by_detour = gather(&[&after, &Files::new(), &before, &after], Scope::Stored);
        assert_eq!(evidence, by_detour, "{}: the graph's past shows", case.name);

        let analysis = render(&evidence);
        for (topic, mut wanted) in wanted(&case) {
            let mut found = facts(&analysis, topic);
            found.sort();
            wanted.sort();
            if found != wanted {
                failures.push(format!(
                    "{}: {topic}\n  found  {found:?}\n  wanted {wanted:?}",
                    case.name
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The evidence of the last step of a walk through trees.
fn gather(trees: &[&Files], scope: Scope) -> Evidence {
    let mut tree = Tree::default();
    let transitions: Vec<_> = trees.iter().map(|files| tree.advance(files)).collect();
    Evidence::gather(&tree.engine, transitions.last().unwrap(), scope)
}

fn render(evidence: &Evidence) -> Analysis {
    analyze(evidence).render(evidence, None, None)
}

fn files(texts: &[(&str, &str)]) -> Files {
    texts
        .iter()
        .map(|&(path, text)| (path.to_owned(), text.to_owned()))
        .collect()
}

fn tree(case: &Archive, ours: char, theirs: char) -> Files {
    let mut tree = files(&[("go.mod", "module example.com/m\n")]);
    for (path, text) in case.files.iter().filter(|(path, _)| path != "want") {
        let lines = text
            .split_inclusive('\n')
            .filter(|line| !line.starts_with(theirs));
        let text: String = lines
            .map(|line| line.strip_prefix(ours).unwrap_or(line))
            .collect();
        tree.extend((!text.is_empty()).then(|| (path.clone(), text)));
    }
    tree
}

fn wanted(case: &Archive) -> BTreeMap<&str, Vec<&str>> {
    let (_, want) = case
        .files
        .iter()
        .find(|(path, _)| path == "want")
        .expect("a file named want");
    let mut topics: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for line in want.lines() {
        let (topic, fact) = line.split_once(": ").expect("topic: fact");
        topics
            .entry(topic)
            .or_default()
            .extend((fact != "none").then_some(fact));
    }
    topics
}

fn facts(analysis: &Analysis, topic: &str) -> Vec<String> {
    fn each<T>(items: &[T], describe: impl Fn(&T) -> String) -> Vec<String> {
        items.iter().map(describe).collect()
    }
    let word = |value: serde_json::Value| value.as_str().unwrap().to_owned();

    match topic {
        "summary" => vec![analysis.summary.clone()],
        "semver" => vec![analysis.semver.to_string()],
        "risk" => vec![analysis.risk.level.to_string()],
        "complete" => vec![analysis.complete.to_string()],
        "change" => each(&analysis.changes, |change| {
            let from = change
                .from
                .as_ref()
                .filter(|from| from.id != change.symbol.id);
            let from = from
                .map(|from| format!(" from {}", from.name))
                .unwrap_or_default();
            format!("{} {}{from}", change.change, change.symbol.name)
        }),
        "break" => each(&analysis.breaking, |found| {
            format!(
                "{} {}",
                found.symbol.name,
                word(serde_json::json!(found.rule))
            )
        }),
        "reason" => each(&analysis.breaking, |found| found.reason.clone()),
        "shape" => each(&analysis.breaking, |found| {
            format!(
                "{} -> {}",
                found.old.as_deref().unwrap_or("nothing"),
                found.new.as_deref().unwrap_or("nothing")
            )
        }),
        "user" => (analysis.breaking.iter())
            .flat_map(|found| {
                each(&found.users, |user| {
                    let state = if user.updated {
                        "updated"
                    } else {
                        "not updated"
                    };
                    format!("{} by {}, {state}", found.symbol.name, user.symbol.name)
                })
            })
            .collect(),
        "impact" => each(&analysis.impacted, |found| {
            let (_, via) = found.via.to.split_once(":m.").unwrap();
            format!(
                "{} {} {} {via}",
                found.distance, found.symbol.name, found.via.kind
            )
        }),
        "test" => each(&analysis.tests, |test| test.name.clone()),
        "package" => analysis.test_packages.clone(),
        "command" => analysis.test_commands.clone(),
        "widened" => each(&analysis.widened, |found| {
            format!("{} {}", word(serde_json::json!(found.cause)), found.file)
        }),
        "untested" => each(&analysis.untested, |symbol| symbol.name.clone()),
        "stale" => each(&analysis.stale_docs, |found| {
            format!("{}:{} {}", found.file, found.line, found.reason)
        }),
        _ => panic!("no topic is called {topic}"),
    }
}
