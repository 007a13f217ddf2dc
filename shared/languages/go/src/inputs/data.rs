//! Which packages' tests may open a file that is not code.
//!
//! A test runs in its package's directory. It reads what lies below that, and elsewhere what its
//! strings point at.

use codewake_contracts::is_markdown;
use codewake_engine::analysis::{Comparison, UnitSet, Units};
use codewake_engine::language::{Depth, Languages};
use codewake_engine::{FileChange, path};
use itertools::Itertools;
use smol_str::SmolStr;

use crate::program::Program;
use crate::syntax::File;

/// The stems of the files that run a project rather than its code.
const HOUSEKEEPING: [&str; 14] = [
    "AUTHORS",
    "CHANGELOG",
    "CODEOWNERS",
    "CONTRIBUTORS",
    "COPYING",
    "Containerfile",
    "Dockerfile",
    "GNUmakefile",
    "LICENSE",
    "MAINTAINERS",
    "Makefile",
    "NOTICE",
    "PATENTS",
    "README",
];

pub(super) struct Readers<'a> {
    packages: &'a Units<'a, Comparison<'a>>,
    routes: Vec<Route<'a>>,
    /// The tested packages that are built with code which could find any file of the repository.
    roaming: UnitSet<'a>,
}

/// A place that a package's tests may reach by a written path.
struct Route<'a> {
    reader: &'a str,
    /// A file, a directory or the start of a name.
    place: String,
    /// It is only some directory that the reader knows of.
    is_vague: bool,
}

impl<'a> Readers<'a> {
    /// Leaves out the routes that cannot lead to any of `changed`.
    pub fn new(
        program: &'a Program,
        packages: &'a Units<'a, Comparison<'a>>,
        changed: &[FileChange],
    ) -> Self {
        let names = changed.iter().flat_map(|it| it.path.split('/'));
        let names = names.sorted_unstable().dedup().collect_vec();
        let may_lead_there = |written: &&str| match path::file_name(written.trim_end_matches('/')) {
            "." | ".." => true,
            last => {
                let later = &names[names.partition_point(|&name| name < last)..];
                !written.is_empty() && later.first().is_some_and(|name| name.starts_with(last))
            }
        };

        let (mut routes, mut roaming) = (Vec::new(), UnitSet::default());
        let by_place = (program.marked(File::READS_FILES))
            .flat_map(|it| it.reads().iter().map(|reads| (it.path.as_str(), reads)));

        for (home, reads) in by_place {
            let paths = reads
                .paths
                .iter()
                .map(SmolStr::as_str)
                .filter(may_lead_there)
                .collect_vec();
            if paths.is_empty() && !reads.locates_itself {
                continue;
            }

            let mut readers = if reads.is_test {
                UnitSet::from_iter([home])
            } else {
                packages.linking([home])
            };
            readers.retain(|reader| packages.has_tests(reader));
            for (&reader, written) in readers.iter().cartesian_product(paths) {
                // What is joined to a directory that was worked out may start at the root.
                let is_rooted =
                    written.trim_matches('/').contains('/') && !written.starts_with('.');
                let root = is_rooted.then_some("");
                let bases = [reader, home].into_iter().chain(root).dedup();
                for place in bases.filter_map(|base| path::join(base, written)) {
                    // Outside tests, a lone `..` is mostly what a path is checked for.
                    let is_vague = written.trim_matches(['.', '/']).is_empty();
                    if !is_vague || reads.is_test || reads.locates_itself {
                        routes.push(Route {
                            reader,
                            place,
                            is_vague,
                        });
                    }
                }
            }
            if reads.locates_itself {
                let beside = readers.iter().filter(|_| !home.is_empty());
                routes.extend(beside.map(|&reader| Route {
                    reader,
                    place: home.to_owned(),
                    is_vague: true,
                }));
                roaming.extend(readers);
            }
        }
        Self {
            packages,
            routes,
            roaming,
        }
    }

    pub fn of(&self, change: &FileChange, languages: Languages) -> UnitSet<'a> {
        let file = change.path.as_str();
        let test_data = path::ancestors(path::directory(file))
            .filter(|&above| is_for_tests(path::file_name(above)))
            .last();
        let holder = self.packages.nearest(path::directory(file));
        let is_beside_code = holder.is_some_and(|it| !it.is_empty()) && !is_markdown(file);
        // Migrations and other schemas are read as data, though they have a language.
        let is_program = change.claim().is_some_and(|claim| {
            languages
                .named(claim.language.id)
                .is_none_or(|it| it.depth() != Depth::Schema)
        });
        let is_data = test_data.is_some() || !is_housekeeping(file) && !is_program;

        let routes = self.routes.iter().filter(|route| match route.is_vague {
            true => is_data && path::below(file, &route.place).is_some(),
            false => file.starts_with(&route.place),
        });
        let mut readers: UnitSet = routes.map(|route| route.reader).collect();
        let holder =
            holder.filter(|&it| (is_data || is_beside_code) && self.packages.has_tests(it));
        readers.extend(holder);

        // The root holds all that belongs to the repository at large, so it settles nothing.
        if is_data && holder.is_none_or(str::is_empty) {
            readers.extend(&self.roaming);
        }
        // Data that lies beside no tests is shared by those further down.
        if let Some(data) = test_data.filter(|_| holder.is_none()) {
            let below = |directory: &&str| path::below(directory, path::directory(data)).is_some();
            readers.extend(self.packages.directories().filter(below));
        }
        readers
    }
}

pub(super) fn is_for_tests(directory: &str) -> bool {
    ["test", "fixture", "golden"]
        .iter()
        .any(|word| directory.contains(word))
}

fn is_housekeeping(file: &str) -> bool {
    let stem = path::file_name(file)
        .split(['.', '-'])
        .next()
        .unwrap_or_default();
    is_markdown(file)
        || HOUSEKEEPING.contains(&stem)
        || file.split('/').any(|part| part.starts_with('.'))
}
