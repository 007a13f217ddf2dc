//! Where a specifier may lead, with built paths traced back to their source.

use codewake_engine::path;
use itertools::Itertools;
use smol_str::SmolStr;

use super::Layout;
use crate::facts::OWN;
use crate::manifest::{PathMapping, Project};
use crate::paths;

/// The directories that builds write to.
const BUILT: [&str; 16] = [
    "build",
    "cjs",
    "commonjs",
    "dev",
    "dist",
    "distribution",
    "dts",
    "es",
    "esm",
    "lib",
    "mjs",
    "out",
    "prod",
    "types",
    "typings",
    "umd",
];

impl Layout {
    /// The paths that a specifier may name, likeliest first. Each may lack an extension.
    pub fn places(&self, from: &str, specifier: &str) -> Vec<String> {
        let specifier = specifier.split('?').next().unwrap_or_default();
        if specifier == OWN {
            return Vec::new();
        }
        if is_relative(specifier) {
            return self.relative_places(from, specifier);
        }

        let mut places = Vec::new();
        let projects = path::ancestors(path::directory(from)).filter_map(|it| self.aliases.get(it));
        for aliases in projects.flatten() {
            places.extend(aliases.places(specifier));
        }

        if let Some((directory, package)) = self.packages_of(from).next() {
            let targets = PathMapping::apply(&package.imports, specifier).unwrap_or_default();
            places.extend(self.traced(directory, &targets, None));
            // What Vite, Nuxt and SvelteKit set up outside the repository's own manifests.
            let customs = [
                ("@/", "src"),
                ("~/", "src"),
                ("~/", ""),
                ("$lib/", "src/lib"),
            ];
            places.extend(customs.into_iter().filter_map(|(prefix, source)| {
                path::join(
                    &path::join(directory, source)?,
                    specifier.strip_prefix(prefix)?,
                )
            }));
        }
        if let Some((directory, subpath)) = self.workspace_of(specifier) {
            places.extend(self.entry_places(directory, &format!(".{subpath}")));
        }
        places
    }

    fn relative_places(&self, from: &str, specifier: &str) -> Vec<String> {
        let Some(place) = path::join(path::directory(from), specifier) else {
            return Vec::new();
        };
        let is_package = self.packages.contains_key(&*place);
        let entry = is_package.then(|| self.entry_places(&place, "."));
        let sources = self.sources_of_built(from, &place);

        let is_directory = specifier.ends_with(['/', '.']);
        let first = if is_directory {
            path::join(&place, "index")
        } else {
            Some(place)
        };
        let others = entry.into_iter().flatten().chain(sources);
        first.into_iter().chain(others).collect()
    }

    /// A test may import its package's build by a path.
    fn sources_of_built(&self, from: &str, place: &str) -> Vec<String> {
        let Some((directory, _)) = self.packages_of(place).next() else {
            return Vec::new();
        };
        let target = path::below(place, directory).unwrap_or_default();
        match target.split('/').next() {
            Some(first) if BUILT.contains(&first) && paths::is_test(from) => {
                let index = format!("{target}/index");
                self.traced(directory, &[target.to_owned(), index], None)
            }
            _ => Vec::new(),
        }
    }

    /// The directory of the repository's package that a specifier starts with, and the rest.
    pub fn workspace_of<'s>(&self, specifier: &'s str) -> Option<(&str, &'s str)> {
        let (name, subpath) = specifier.split_at(package_name(specifier).len());
        Some((self.directories.get(name)?, subpath))
    }

    /// Where the source of a package's `.` or `./subpath` may be.
    pub fn entry_places(&self, directory: &str, subpath: &str) -> Vec<String> {
        let package = &self.packages[directory].package;
        let mut targets = PathMapping::apply(&package.exports, subpath).unwrap_or_default();
        if subpath == "." {
            targets.extend(package.main.iter().map(SmolStr::to_string));
        }
        self.traced(directory, &targets, Some(subpath))
    }

    /// The source that a package's files were built from, or else those files.
    fn traced(&self, directory: &str, targets: &[String], subpath: Option<&str>) -> Vec<String> {
        let targets = targets.iter().map(|target| target.trim_start_matches("./"));
        let is_source =
            |target: &&str| matches!(paths::split(target).1, ".ts" | ".tsx" | ".mts" | ".cts");
        let mut places = Vec::from_iter(targets.clone().filter(is_source).map(str::to_owned));

        let projects = ["tsconfig.json", "tsconfig.build.json"]
            .map(|name| path::join(directory, name).and_then(|it| self.manifests.get(&*it)));
        for stem in targets.clone().map(|target| paths::split(target).0) {
            places
                .extend((projects.iter().flatten()).filter_map(|it| source_of(&it.project, stem)));
            let parts = stem.split('/').collect_vec();
            let built = parts[..parts.len() - 1]
                .iter()
                .take_while(|it| BUILT.contains(it));
            for skipped in 0..=built.count() {
                let rest = parts[skipped..].join("/");
                places.extend(["src", "source"].map(|source| format!("{source}/{rest}")));
            }
        }
        places.extend(
            subpath
                .iter()
                .flat_map(|it| [format!("src/{it}"), format!("source/{it}")]),
        );

        for target in targets {
            let stem = paths::split(target).0;
            let unbuilt = stem
                .split('/')
                .skip_while(|it| BUILT.contains(it))
                .join("/");
            places.extend([target.to_owned(), stem.to_owned()]);
            places.extend(
                [format!("lib/{unbuilt}"), unbuilt]
                    .into_iter()
                    .filter(|_| stem.contains('/')),
            );
        }
        places.extend(subpath.map(str::to_owned));
        places.extend((subpath == Some(".")).then(|| "src/main".to_owned()));

        let places = places
            .iter()
            .filter_map(|place| path::join(directory, place));
        let within = |place: String| {
            if place == directory {
                path::join(&place, "index")
            } else {
                Some(place)
            }
        };
        places.filter_map(within).unique().collect()
    }
}

fn source_of(project: &Project, built: &str) -> Option<String> {
    let rest = path::below(built, &path::join("", project.out_dir.as_ref()?)?)?;
    path::join(project.root_dir.as_deref().unwrap_or("src"), rest)
}

pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

/// The `@vue/shared` of `@vue/shared/dist`.
pub fn package_name(specifier: &str) -> &str {
    let mut slashes = specifier.match_indices('/').map(|(at, _)| at);
    let end = slashes.nth(usize::from(specifier.starts_with('@')));
    &specifier[..end.unwrap_or(specifier.len())]
}
