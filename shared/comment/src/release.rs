//! Release notes.

use codewake_query::answer::{Release, ReleaseNote};
use itertools::Itertools;

use crate::blocks::{Blocks, at};
use crate::markup::{code, prose};

pub fn release_notes(release: &Release) -> String {
    let mut notes = Blocks::new(usize::MAX);
    let bullet = |note: &ReleaseNote| {
        let package = note
            .symbol
            .package
            .as_ref()
            .filter(|_| note.symbol.kind.is_declaration());
        let name = code(&package.into_iter().chain([&note.symbol.name]).join("."));
        let reason = note
            .reason
            .iter()
            .map(|reason| format!(": {}", prose(reason)));
        let commit = note.commit_sha.iter().map(|sha| format!(" ({sha:.8})"));
        name + &reason.chain(commit).join("")
    };

    for module in &release.modules {
        notes.push(format!("## {} {}", code(&module.name), module.step()));
        for (title, items) in module.sections() {
            notes.open_list(title, items, bullet);
        }
        notes.open_list("Not judged", &module.unjudged, |found| {
            at(&found.file, None, &found.reason)
        });
    }
    notes.into_text() + "\n"
}
