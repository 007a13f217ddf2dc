//! Which module a dotted name means to a file.

use codewake_engine::path;
use itertools::Itertools;

use super::Checker;
use crate::types::{Module, Namespace, Type};
use crate::{ids, lookup, roles, standard};

impl<'a> Checker<'a> {
    /// A module or a namespace, something outside, or unknown if a package of the tree lacks it.
    pub fn import(&mut self, importer: Module<'a>, dotted: &'a str) -> Type<'a> {
        let find = |this: &mut Self| match dotted.starts_with('.') {
            _ if importer.standard_name().is_some() => standard::import(dotted),
            true => this.import_relative(importer, dotted),
            false => this.import_absolute(importer, dotted),
        };
        let found = self.remember(|this| &mut this.imports, (importer, dotted), 0, find);
        found.unwrap_or(Type::Unknown)
    }

    fn import_relative(&mut self, importer: Module<'a>, dotted: &'a str) -> Type<'a> {
        let below = dotted.trim_start_matches('.');
        let mut ancestors = path::ancestors(path::directory(importer.path()));
        let Some(base) = ancestors.nth(dotted.len() - below.len() - 1) else {
            return Type::Unknown;
        };

        let found = match below {
            "" => self.package_at(base),
            _ => self.module_at(&joined(base, below)),
        };
        match found {
            Some(module) => Type::Module(module),
            None if self.has_directory(&joined(base, below)) => self.namespace(importer, dotted),
            None => Type::Unknown,
        }
    }

    fn import_absolute(&mut self, importer: Module<'a>, dotted: &'a str) -> Type<'a> {
        let roots = self.roots(path::directory(importer.path()));
        let first = ids::top_package(dotted);

        // A script named after what it wraps does not import itself.
        let is_other = |module: &Module| {
            module.path() != importer.path() || first != dotted || importer.is_package()
        };
        for root in roots {
            if let Some(module) = self.module_at(&joined(root, dotted)).filter(is_other) {
                return Type::Module(module);
            }
        }

        let is_own = first != dotted
            && (roots.iter()).any(|root| self.package_at(&joined(root, first)).is_some());
        if !is_own && standard::has(first) {
            return standard::import(dotted);
        }
        if roots
            .iter()
            .any(|root| self.has_directory(&joined(root, dotted)))
        {
            return self.namespace(importer, dotted);
        }
        if is_own {
            Type::Unknown
        } else {
            standard::import(dotted)
        }
    }

    /// A module of a package, whether or not the package imports it.
    pub fn submodule(&mut self, package: Module<'a>, name: &str) -> Option<Type<'a>> {
        if !package.is_package() {
            return None;
        }
        Some(self.import(package, self.dotted(".", name))).filter(|&found| found != Type::Unknown)
    }

    /// Where absolute imports are looked for, in order, by the files of a directory.
    fn roots(&mut self, directory: &'a str) -> &'a [&'a str] {
        let find = |this: &mut Self| {
            this.asked.push(lookup::manifests());
            let ancestors = Vec::from_iter(path::ancestors(directory));
            let manifests = &this.program.manifests;

            // Neither a package nor a directory inside one or inside a source root is on the path,
            // unless it is a project of its own.
            let (mut roots, mut is_inside) = (Vec::new(), false);
            for &ancestor in ancestors.iter().rev() {
                let is_package = this.package_at(ancestor).is_some();
                is_inside &= !manifests.has_project(ancestor);
                let is_script_folder = ancestor == directory && roles::is_test_directory(ancestor);
                let here = (!is_package && (!is_inside || is_script_folder) || ancestor.is_empty())
                    .then_some(ancestor);
                let declared = manifests.roots_of(ancestor);
                roots.splice(0..0, here.into_iter().chain(declared));
                is_inside |=
                    is_package && !ancestor.is_empty() || manifests.is_source_root(ancestor);
            }
            roots.extend(manifests.all_roots());

            this.list(&roots.into_iter().unique().collect_vec())
        };
        self.remember(|this| &mut this.roots, directory, 0, find)
            .unwrap_or_default()
    }

    /// The package or module at a path that lacks its extension. Source goes before a stub.
    fn module_at(&mut self, stem: &str) -> Option<Module<'a>> {
        self.package_at(stem).or_else(|| self.file_at(stem, ".py"))
    }

    pub fn package_at(&mut self, directory: &str) -> Option<Module<'a>> {
        self.asked.push(lookup::module(path::file_name(directory)));
        if !self.program.files.has_directory(directory) {
            return None;
        }
        let ending = match directory {
            "" => "__init__.py",
            _ => "/__init__.py",
        };
        self.file_at(directory, ending)
    }

    fn file_at(&self, stem: &str, ending: &str) -> Option<Module<'a>> {
        let stub = [stem, ending, "i"].concat();
        let source = self.program.module(&stub[..stub.len() - 1]);
        source.or_else(|| self.program.module(&stub))
    }

    /// The `.pyi` file beside a module.
    pub fn stub_of(&mut self, module: Module<'a>) -> Option<Module<'a>> {
        self.ask_of(module, lookup::module(lookup::stem(module.path())));
        self.program.module(&[module.path(), "i"].concat())
    }

    fn has_directory(&mut self, directory: &str) -> bool {
        self.asked
            .push(lookup::directory(path::file_name(directory)));
        self.program.files.has_directory(directory)
    }

    fn namespace(&self, importer: Module<'a>, dotted: &'a str) -> Type<'a> {
        Type::Namespace(self.alloc(Namespace { importer, dotted }))
    }
}

/// The path of a dotted name below a directory.
fn joined(directory: &str, dotted: &str) -> String {
    let mut joined = String::with_capacity(directory.len() + 1 + dotted.len());
    joined.push_str(directory);
    for part in dotted.split('.').filter(|part| !part.is_empty()) {
        if !joined.is_empty() {
            joined.push('/');
        }
        joined.push_str(part);
    }
    joined
}
