//! The `paths` and `baseUrl` of projects, through `extends` and `references`.

use codewake_engine::path;
use itertools::Itertools;

use super::Layout;
use crate::manifest::PathMapping;

/// Bounds a cycle of `extends`.
const MAX_PROJECTS: usize = 16;

/// A project's `paths` and `baseUrl`, wherever it got them.
#[derive(Default, PartialEq)]
pub struct Aliases {
    base_url: Option<String>,
    /// What the targets of `paths` are relative to.
    origin: String,
    paths: Vec<PathMapping>,
}

impl Aliases {
    pub fn places(&self, specifier: &str) -> impl Iterator<Item = String> {
        let targets = PathMapping::apply(&self.paths, specifier)
            .into_iter()
            .flatten();
        let mapped = targets.filter_map(|target| path::join(&self.origin, &target));
        mapped.chain((self.base_url.as_ref()).and_then(|base| path::join(base, specifier)))
    }
}

impl Layout {
    pub(super) fn aliases_around(&self, project: &str) -> Vec<Aliases> {
        let references = self.manifests[project].project.references.iter();
        let references = references.filter_map(|it| self.project_at(project, it));
        let projects = [project].into_iter().chain(references);
        projects.map(|it| self.aliases_of(it)).dedup().collect()
    }

    fn aliases_of(&self, project: &str) -> Aliases {
        // A project comes before those that it extends, of which the last wins.
        let (mut chain, mut pending) = (Vec::new(), vec![project]);
        while let Some(path) = pending.pop().filter(|_| chain.len() < MAX_PROJECTS) {
            let project = &self.manifests[path].project;
            pending.extend(
                project
                    .extends
                    .iter()
                    .filter_map(|it| self.project_at(path, it)),
            );
            chain.push((path::directory(path), project));
        }

        let base_url = chain
            .iter()
            .find_map(|(at, it)| path::join(at, it.base_url.as_ref()?));
        let paths = chain
            .iter()
            .find_map(|&(at, it)| Some((at, it.paths.clone()?)));
        let (origin, mut paths) = paths.unwrap_or_default();
        let origin = base_url.clone().unwrap_or_else(|| origin.to_owned());

        let up = "../".repeat(origin.split('/').filter(|it| !it.is_empty()).count());
        let own_directory = [&up, path::directory(project)].concat();
        for target in paths.iter_mut().flat_map(|mapping| &mut mapping.targets) {
            *target = target.replace("${configDir}", &own_directory).into();
        }
        Aliases {
            base_url,
            origin,
            paths,
        }
    }

    /// The project that another names.
    fn project_at(&self, from: &str, name: &str) -> Option<&str> {
        let place = match self.workspace_of(name) {
            Some((directory, subpath)) => path::join(directory, subpath)?,
            None => path::join(path::directory(from), name)?,
        };
        let candidates = [
            format!("{place}.json"),
            path::join(&place, "tsconfig.json")?,
            place,
        ];
        let mut found = candidates
            .iter()
            .filter_map(|it| self.manifests.get_key_value(it.as_str()));
        found.next().map(|(path, _)| path.as_str())
    }
}
