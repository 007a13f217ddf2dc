use std::path::Path;
use std::{env, fs};

use bumpalo::Bump;
use codewake_cases::{Files, Tree};
use codewake_engine::FileChange;

use super::Auditor;
use crate::program::Program;

/// Audits every declaration, where an analysis audits a few and forgives what was there before.
#[test]
#[ignore = "needs a tree that compiles, named by CODEWAKE_GO_TREE"]
fn code_that_compiles_has_no_fault() {
    let (root, mut files) = (env::var("CODEWAKE_GO_TREE").unwrap(), Files::new());
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let name = path
            .strip_prefix(Path::new(&root))
            .unwrap()
            .to_str()
            .unwrap();
        if path.is_file() && crate::paths::claim(name).is_some() {
            files.insert(name.to_owned(), fs::read_to_string(&path).unwrap());
        }
    }
    let changes: Vec<FileChange> = Tree::new(&[&crate::Go]).advance(&files).files;
    let mut program = Program::default();
    program.update(&changes);

    let arena = Bump::new();
    let mut auditor = Auditor::new(&program, &arena);
    let sources = program.own_directories().flat_map(|it| &it.files);
    let decls =
        (sources.filter(|file| !file.build.is_ignored)).flat_map(|file| program.decls(&file.path));

    let (mut audited, mut faults) = (0, Vec::new());
    for decl in decls {
        audited += 1;
        // A name that was never there is not reported, and may be an unread package's.
        let found = auditor.read(decl).faults.into_iter();
        faults.extend(
            found
                .filter(|it| it.absence.as_ref().is_none_or(|it| it.asked.is_empty()))
                .map(|fault| {
                    format!(
                        "{}:{} {}",
                        decl.file.path,
                        decl.placed.line + fault.offset,
                        fault.reason
                    )
                }),
        );
    }
    println!("{audited} declarations");
    assert!(audited > 0 && faults.is_empty(), "{}", faults.join("\n"));
}
