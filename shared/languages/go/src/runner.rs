//! The `go test` line for a test file.

use codewake_engine::graph::{Symbol, Traits};
use codewake_engine::language::{Runner, TestFilter, shell_word};
use itertools::Itertools;
use smol_str::{SmolStr, format_smolstr};

use crate::program::Requirement;
use crate::syntax::Constraint;

/// `None` if no build takes the file.
pub fn of_file(file: &Symbol, package: &Symbol) -> Option<Runner> {
    let path = format_smolstr!("./{}", package.path);
    let (mut program, target) = match package.path.as_str() {
        "" => ("go test".to_owned(), ".".into()),
        // `go` must start inside the package's own module.
        _ if package.traits.contains(Traits::NESTED_MODULE) => {
            (format!("go -C {} test", shell_word(&path)), ".".into())
        }
        _ => ("go test".to_owned(), path),
    };
    if package.traits.contains(Traits::OUTSIDE_WORKSPACE) {
        program.insert_str(0, "GOWORK=off ");
    }

    let mut tags = Vec::new();
    if let Some(constraint) = Constraint::of_label(&file.signature) {
        let needs = Requirement::of(&constraint)?;
        program += &flags(&needs.tags);
        tags = needs.tags;
        // Elsewhere the command passes over another platform's tests, unless it finds no file at all.
        let is_conditional = package.traits.contains(Traits::CONDITIONAL);
        tags.extend(needs.platform.filter(|_| is_conditional).map(SmolStr::new));
    }

    Some(Runner {
        program: program.into(),
        target,
        filter: TestFilter::Pattern("-run".into()),
        tags,
    })
}

/// The go command sets a sanitizer's tag itself, when its flag is given.
fn flags(tags: &[SmolStr]) -> String {
    let (sanitizers, tags): (Vec<_>, Vec<_>) =
        (tags.iter()).partition(|tag| matches!(tag.as_str(), "race" | "msan" | "asan"));
    let list = tags.iter().join(",");
    let tags = (!list.is_empty()).then(|| format!(" -tags {}", shell_word(&list)));
    sanitizers
        .iter()
        .map(|tag| format!(" -{tag}"))
        .chain(tags)
        .collect()
}
