//! The `//go:embed` patterns that have lost their last file.

use codewake_contracts::analysis::BrokenUse;
use codewake_engine::path;
use itertools::Itertools;
use smol_str::SmolStr;

use super::{Audit, at};
use crate::inputs::is_embedded;

impl Audit<'_> {
    pub(super) fn lost_embedded_files(&self) -> Vec<BrokenUse> {
        let removed = self
            .inquiry
            .files
            .iter()
            .filter(|file| file.after.is_none());
        let by_holder = removed.flat_map(|file| {
            let holders = path::ancestors(path::directory(&file.path));
            holders.map(|holder| (holder, file.path.as_str()))
        });

        let mut broken = Vec::new();
        for (holder, removed) in by_holder.into_group_map() {
            let files = self
                .after
                .directory(holder)
                .into_iter()
                .flat_map(|it| &it.files);
            let files = files.filter(|file| !file.build.is_ignored);

            for decl in files.flat_map(|file| self.after.decls(&file.path)) {
                let lost = (decl.decl().embed_patterns.iter())
                    .filter(|pattern| self.has_lost_all(pattern, holder, &removed));
                broken.extend(lost.map(|pattern| {
                    at(
                        decl,
                        0,
                        pattern,
                        format!("{pattern} no longer matches a file to embed."),
                    )
                }));
            }
        }
        broken
    }

    fn has_lost_all(&self, pattern: &str, package: &str, removed: &[&str]) -> bool {
        let matches =
            |file: &str| path::below(file, package).is_some_and(|it| is_embedded(pattern, it));
        let later = self.inquiry.engine.files().range(SmolStr::new(package)..);
        let mut kept = later.take_while(|(file, _)| file.starts_with(package));

        removed.iter().any(|file| matches(file)) && !kept.any(|(file, _)| matches(file))
    }
}
