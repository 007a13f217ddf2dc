//! Commits of awkward shapes. Each is made at a tenth of its size and in full, and then analysed.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use codewake_tests::indexer::{Indexer, Step};
use codewake_tests::measure::{Measurement, megabytes};

use super::commit_module;

type Files = Vec<(String, String)>;

struct Shape {
    name: &'static str,
    size: usize,
    /// The files of one size, before the commit or after it.
    files: fn(usize, bool) -> Files,
}

const SHAPES: [Shape; 6] = [
    Shape {
        name: "Moved packages with the same names",
        size: 5_000,
        files: moved_packages,
    },
    Shape {
        name: "Embedded structs in a chain",
        size: 2_000,
        files: embedded_structs,
    },
    Shape {
        name: "Variables in a chain",
        size: 20_000,
        files: chained_variables,
    },
    Shape {
        name: "Retyped fields",
        size: 20_000,
        files: retyped_fields,
    },
    Shape {
        name: "Stale lines in one document",
        size: 5_000,
        files: stale_lines,
    },
    Shape {
        name: "Links to removed headings",
        size: 50_000,
        files: removed_headings,
    },
];

pub fn run() -> Result<()> {
    println!(
        "\n| Commit | Size | Index, s | Peak memory, MB | `docs --stale`, s |\n|---|---|---|---|---|"
    );
    for shape in SHAPES {
        for size in [shape.size / 10, shape.size] {
            let (folder, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
            for is_after in [false, true] {
                commit_module(folder.path(), (shape.files)(size, is_after))?;
            }

            let index = Measurement::of(Indexer::Codewake.command(
                Step::History,
                "",
                folder.path(),
                home.path(),
            ))?;
            let stale = Measurement::of(list_stale(folder.path(), home.path()))?;
            let memory = megabytes(index.peak_memory.unwrap_or_default());
            println!(
                "| {} | {size} | {:.2} | {memory:.0} | {:.2} |",
                shape.name, index.seconds, stale.seconds
            );
        }
    }
    Ok(())
}

fn list_stale(checkout: &Path, home: &Path) -> Command {
    let mut command = Command::new(Indexer::Codewake.name());
    command
        .args(["docs", "--stale"])
        .current_dir(checkout)
        .env("CODEWAKE_HOME", home);
    command
}

fn moved_packages(size: usize, is_after: bool) -> Files {
    let parent = if is_after { "new" } else { "old" };
    let code = "package p\n\nfunc New() {}\n\nfunc Run() { New() }\n";
    (0..size)
        .map(|number| (format!("{parent}/p{number}/p.go"), code.to_owned()))
        .collect()
}

fn embedded_structs(size: usize, is_after: bool) -> Files {
    let parameter = if is_after { "int" } else { "" };
    let links = lines(size, |number| {
        let next = number + 1;
        format!("type T{next} struct{{ T{number} }}\nfunc (T{next}) M{next}() {{}}")
    });
    vec![source(&format!(
        "type T0 struct{{}}\nfunc (T0) M0({parameter}) {{}}\n{links}"
    ))]
}

fn chained_variables(size: usize, is_after: bool) -> Files {
    let first = if is_after { "1.5" } else { "1" };
    let links = lines(size, |number| format!("var V{} = V{number}", number + 1));
    vec![source(&format!("var V0 = {first}\n{links}"))]
}

fn retyped_fields(size: usize, is_after: bool) -> Files {
    let ty = if is_after { "int64" } else { "int" };
    let fields = lines(size, |number| format!("\tF{number} {ty}"));
    vec![source(&format!("type T struct {{\n{fields}}}\n"))]
}

fn stale_lines(size: usize, is_after: bool) -> Files {
    let functions = lines(if is_after { 0 } else { size }, |number| {
        format!("func OpenFile{number}() {{}}")
    });
    let mentions = lines(size, |number| format!("- Call `m.OpenFile{number}()`."));
    vec![source(&functions), ("README.md".to_owned(), mentions)]
}

fn removed_headings(size: usize, is_after: bool) -> Files {
    let headings = lines(if is_after { 1 } else { size }, |number| {
        format!("# Part {number}\n")
    });
    let links = lines(size, |number| format!("- [Part](guide.md#part-{number})"));
    vec![
        ("guide.md".to_owned(), headings),
        ("README.md".to_owned(), links),
    ]
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn source(declarations: &str) -> (String, String) {
    ("a.go".to_owned(), format!("package m\n\n{declarations}"))
}
