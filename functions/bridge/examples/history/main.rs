//! A repository's whole history through the functions and embedded, and what each kind of sync consumes.
//!
//! ```sh
//! infra/local.sh build --release
//! cargo run --release -p codewake-bridge --example history -- PATH_TO_A_CLONE [ROUNDS]
//! ```

mod usage;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use codewake_tests::git;
use codewake_tests::stack::{Stack, stdout};
use serde_json::{Value, json};

use crate::usage::Usage;

fn main() {
    let mut arguments = std::env::args().skip(1);
    let source = arguments.next().expect("the path of a clone");
    let source = fs::canonicalize(source).unwrap();
    let rounds = arguments.next().map_or(3, |rounds| rounds.parse().unwrap());

    if rounds > 0 {
        let (mut embedded, mut shared): (Vec<_>, Vec<_>) =
            (0..rounds).map(|_| race(&source)).unzip();
        let (embedded, shared) = (median(&mut embedded), median(&mut shared));
        println!(
            "median: embedded {embedded:.2} s, functions {shared:.2} s, ratio {:.2}\n",
            shared / embedded
        );
    }
    consumption(&source);
}

fn stack() -> Stack {
    let mut stack = Stack::new();
    stack.set("CODEWAKE_FUNCTION_TIMEOUT", "300");
    stack.start_all_but(&[]);
    stack
}

/// Seconds for `codewake index` from empty stores, embedded and then shared. Both clone over loopback.
fn race(source: &Path) -> (f64, f64) {
    let stack = stack();
    let url = stack.git.serve("repo", source);
    let index = |mut codewake: Command| {
        let started = Instant::now();
        let run = stdout(codewake.args(["index", &url, "--json"]));
        (
            started.elapsed().as_secs_f64(),
            serde_json::from_str::<Value>(&run).unwrap(),
        )
    };
    let ((embedded, _), (shared, run)) = (index(stack.embedded()), index(stack.shared()));

    for question in [
        &["export"][..],
        &["log", "--json"],
        &["show", "HEAD", "--json"],
    ] {
        let answers =
            [stack.embedded(), stack.shared()].map(|mut codewake| stdout(codewake.args(question)));
        assert!(answers[0] == answers[1], "{question:?} differs");
    }

    let commits = run["commits_analyzed"].as_f64().unwrap();
    let invocations = usage::invocations(&stack).len();
    println!(
        "embedded {embedded:.2} s, functions {shared:.2} s; {commits} commits in {invocations} invocations, {:.1} for each 1,000",
        invocations as f64 * 1000.0 / commits
    );
    (embedded, shared)
}

fn consumption(source: &Path) {
    let stack = stack();
    let clone = stack.path().join("clone");
    stdout(git().args(["clone", "--quiet"]).arg(source).arg(&clone));
    let url = stack.git.serve("repo", &clone);

    let sync = |title: &str| {
        usage::wait_until_quiet(&stack);
        let before = Usage::of(&stack);
        stack.invoke_with("sync", &json!({ "url": url })).unwrap();
        usage::wait_until_quiet(&stack);
        println!("{title}");
        Usage::of(&stack).print_since(&before);

        let run = stdout(stack.shared().args(["index", &url, "--json"]));
        assert!(
            run.contains(r#""unchanged""#),
            "the sync had not finished: {run}"
        );
    };

    sync("The first sync");
    sync("An unchanged remote");
    add_function(&clone);
    // Lambda would have let the functions go cold since the last sync.
    for function in codewake_tests::stack::FUNCTIONS {
        stack.kill(function);
    }
    stack.start_all_but(&[]);
    sync("One new commit, with cold functions");
}

fn add_function(clone: &Path) {
    let in_clone = |arguments: &[&str]| stdout(git().current_dir(clone).args(arguments));
    let files = in_clone(&["ls-files", "*.go"]);
    let path = clone.join(files.lines().next().expect("a Go file"));

    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, text + "\nfunc addedByTheBenchmark() {}\n").unwrap();
    in_clone(&[
        "-c",
        "user.name=Benchmark",
        "-c",
        "user.email=benchmark@example.com",
        "commit",
        "-am",
        "Add a function",
    ]);
}

fn median(seconds: &mut [f64]) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}
