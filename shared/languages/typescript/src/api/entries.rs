//! The entry points of a package, traced to their source.

use codewake_engine::path;
use itertools::Itertools;
use smol_str::{SmolStr, format_smolstr};

use crate::check::Module;
use crate::manifest::PathMapping;
use crate::paths;
use crate::program::{Program, Published};

pub struct Entry<'a> {
    /// What importers write.
    pub import_path: SmolStr,
    /// `None` if its source was not found.
    pub module: Option<Module<'a>>,
}

impl Entry<'_> {
    /// The same in a program that has the same files and manifests.
    pub fn within<'a>(&self, program: &'a Program) -> Entry<'a> {
        Entry {
            import_path: self.import_path.clone(),
            module: self.module.and_then(|it| program.module(it.path())),
        }
    }

    pub fn is_declarations(&self) -> bool {
        self.module
            .is_some_and(|it| paths::is_declarations(it.path()))
    }
}

pub fn of<'a>(program: &'a Program, published: Published) -> Vec<Entry<'a>> {
    let Published { directory, package } = published;
    let is_code = |target: &SmolStr| {
        !paths::split(target).1.is_empty() || !path::file_name(target).contains('.')
    };
    let exports = package
        .exports
        .iter()
        .filter(|it| it.targets.iter().any(is_code));
    let mut subpaths = exports
        .flat_map(|mapping| subpaths(program, published, mapping))
        .collect_vec();
    let is_declared = !package.exports.is_empty() || package.main.iter().any(is_code);
    subpaths.extend(package.exports.is_empty().then(|| ".".to_owned()));

    let mut entries = Vec::new();
    for subpath in subpaths.into_iter().unique() {
        let places = match is_declared {
            true => program.layout.entry_places(directory, &subpath),
            false => ["index.js", "src/index"]
                .iter()
                .filter_map(|it| path::join(directory, it))
                .collect(),
        };
        let found = places
            .iter()
            .find_map(|place| program.find(place, false, drop));

        // JavaScript and the declarations beside it each promise something.
        let both = found.map(|file| {
            [true, false].map(|typed| program.find(paths::split(&file.path).0, typed, drop))
        });
        let files = both
            .into_iter()
            .flatten()
            .flatten()
            .chain(found)
            .unique_by(|it| &it.path);
        let modules = files.map(|file| Some(Module { program, file }));
        entries.extend(
            modules
                .chain((found.is_none() && is_declared).then_some(None))
                .map(|module| Entry {
                    import_path: format_smolstr!("{}{}", package.name, &subpath[1..]),
                    module,
                }),
        );
    }
    entries
}

/// A pattern stands for each file that it can name. One that names the whole package promises nothing.
fn subpaths(program: &Program, published: Published, mapping: &PathMapping) -> Vec<String> {
    if !mapping.pattern.starts_with('.') || mapping.targets.iter().any(|it| it == "./*") {
        return Vec::new();
    }
    if !mapping.pattern.contains('*') {
        return vec![mapping.pattern.to_string()];
    }

    let places = program
        .layout
        .entry_places(published.directory, &mapping.pattern);
    let mut matches = places
        .iter()
        .filter_map(|place| paths::split(place).0.split_once('*'))
        .map(|(prefix, suffix)| {
            let files = program.files.iter().filter(|file| {
                file.path.starts_with(prefix) && !paths::is_illustration(&file.path)
            });
            let stars = files.filter_map(|file| {
                paths::split(&file.path)
                    .0
                    .strip_prefix(prefix)?
                    .strip_suffix(suffix)
            });
            stars
                .map(|star| mapping.pattern.replace('*', star))
                .sorted()
                .collect_vec()
        });
    let mut found = matches.find(|found| !found.is_empty()).unwrap_or_default();
    found.retain(|it| {
        PathMapping::apply(&published.package.exports, it)
            .is_some_and(|targets| !targets.is_empty())
    });
    found
}
