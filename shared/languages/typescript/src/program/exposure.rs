//! Whether anything but the repository's own imports can use what a file exports.

use codewake_engine::graph::Traits;
use codewake_engine::path;

use super::{Layout, SourceFile};
use crate::facts::{ASSIGNED_EXPORT, is_whole_module};
use crate::paths;

pub fn traits(layout: &Layout, file: &SourceFile) -> Traits {
    let source = &file.module;
    let passes_on_a_module = source.exports.iter().any(|export| {
        let import = source
            .import(&export.original)
            .filter(|_| export.specifier.is_none());
        is_whole_module(import.map_or(&export.original, |it| &it.name))
    });
    let is_internal = source.is_module
        && !passes_on_a_module
        && source.exports_of(ASSIGNED_EXPORT).is_empty()
        && source.ambient_names().next().is_none()
        && !matches!(paths::split(&file.path).1, ".vue" | ".svelte")
        && !paths::is_declarations(&file.path)
        && !paths::is_conventional(&file.path)
        && !may_be_entry(layout, file);

    Traits::INTERNAL.only_if(is_internal)
        | Traits::BARREL.only_if(passes_on_a_module || !source.stars.is_empty())
}

/// A package that publishes its JavaScript as it is, with no `exports`, can be imported at any file.
fn may_be_entry(layout: &Layout, file: &SourceFile) -> bool {
    let Some((directory, package)) = layout.package_of(&file.path) else {
        return true;
    };
    if !package.is_private && package.exports.is_empty() && file.module.is_javascript {
        return true;
    }

    let stem = paths::split(&file.path).0;
    let folder = (path::file_name(stem) == "index").then(|| path::directory(stem));
    layout
        .entry_stems(directory)
        .iter()
        .any(|entry| match entry.split_once('*') {
            Some((prefix, _)) => stem.starts_with(prefix),
            None => entry == stem || Some(entry.as_str()) == folder,
        })
}
