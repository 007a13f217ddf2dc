//! Repositories of awkward shapes. Each is indexed at a tenth of its size and in full, so that the
//! ratios show whether time and memory grow faster than the input.

mod commits;

use std::path::{Path, PathBuf};

use anyhow::Result;
use codewake_tests::indexer::{Indexer, Step};
use codewake_tests::measure::{Measurement, megabytes};
use codewake_tests::sample::commit_files;

use crate::bare_parse::sources;

struct Shape {
    name: &'static str,
    files: usize,
    /// The path and declarations of one file.
    file: fn(usize) -> (String, String),
}

const SHAPES: [Shape; 4] = [
    Shape {
        name: "Small files",
        files: 100_000,
        file: small_file,
    },
    Shape {
        name: "Files in one package",
        files: 5_000,
        file: file_of_one_package,
    },
    Shape {
        name: "Implementers of one interface",
        files: 2_000,
        file: implementer,
    },
    Shape {
        name: "Generated files of 10 MB",
        files: 10,
        file: generated_file,
    },
];

pub fn run(repositories: &[PathBuf]) -> Result<()> {
    println!(
        "| Repository | Go files | Go, MB | Seconds | Peak memory, MB |\n|---|---|---|---|---|"
    );
    for repository in repositories {
        index(
            &repository.file_name().unwrap_or_default().to_string_lossy(),
            repository,
        )?;
    }

    for shape in SHAPES {
        for count in [shape.files / 10, shape.files] {
            let sources = (0..count)
                .map(shape.file)
                .map(|(path, code)| (path, format!("package p\n\n{code}")));

            let folder = tempfile::Builder::new().prefix("shape").tempdir()?;
            commit_module(folder.path(), sources)?;
            index(shape.name, folder.path())?;
        }
    }
    commits::run()
}

/// Commits these paths and texts, with a `go.mod`.
fn commit_module(folder: &Path, files: impl IntoIterator<Item = (String, String)>) -> Result<()> {
    let module = ("go.mod".to_owned(), "module example.com/m\n".to_owned());
    let files = files.into_iter().chain([module]);
    let files = files.map(|(path, text)| (path, text.into_bytes()));
    commit_files(folder, files.collect())
}

fn index(name: &str, checkout: &Path) -> Result<()> {
    let home = tempfile::tempdir()?;
    let cold = Measurement::of(Indexer::Codewake.command(Step::Cold, "", checkout, home.path()))?;

    let files = sources(checkout)?;
    let size = megabytes(files.iter().map(|file| file.bytes.len() as u64).sum());
    let memory = megabytes(cold.peak_memory.unwrap_or_default());
    println!(
        "| {name} | {} | {size:.1} | {:.2} | {memory:.0} |",
        files.len(),
        cold.seconds
    );
    Ok(())
}

fn small_file(number: usize) -> (String, String) {
    let code = format!(
        "func F{number}() int {{ return F{}() + 1 }}\n",
        number - number % 20
    );
    (
        format!("d{}/p{}/f{number}.go", number / 2000, number / 20),
        code,
    )
}

fn file_of_one_package(number: usize) -> (String, String) {
    let other = number / 2;
    let code = format!(
        "type T{number} struct{{ next *T{other} }}\n\nfunc init() {{}}\n\n\
         func (t *T{number}) Walk{number}() {{ t.next.Walk{other}() }}\n"
    );
    (format!("f{number}.go"), code)
}

fn implementer(number: usize) -> (String, String) {
    let interface =
        "type Shape interface{ Area() int; String() string }\n\nfunc Use(s Shape) { s.Area() }\n";
    let code = format!(
        "type T{number} struct{{}}\n\nfunc (T{number}) Area() int {{ return 0 }}\n\n\
         func (T{number}) String() string {{ return \"\" }}\n\n{}",
        if number == 0 { interface } else { "" }
    );
    (format!("p{}/f{number}.go", number / 20), code)
}

/// Half a table of bytes and half small declarations, as generators write them.
fn generated_file(number: usize) -> (String, String) {
    let table = "\t0x1f, 0x8b, 0x08, 0x00, 0x00, 0x00, 0x00, 0x00, 0x02, 0xff, 0xbc, 0x57, 0x4b, 0x6f, 0xdb, 0x38,\n".repeat(52_000);
    let message = |index| {
        format!(
            "// Message{index} is one of the messages that the schema of this service declares.\n\
             type Message{index} struct {{\n\tName string `json:\"name,omitempty\"`\n\tNext *Message0 `json:\"next,omitempty\"`\n}}\n\n\
             func (m *Message{index}) GetName() string {{\n\tif m != nil {{\n\t\treturn m.Name\n\t}}\n\treturn \"\"\n}}\n\n"
        )
    };
    let messages: String = (0..18_000).map(message).collect();
    (
        format!("p{number}/generated.go"),
        format!("var descriptor = []byte{{\n{table}}}\n\n{messages}"),
    )
}
