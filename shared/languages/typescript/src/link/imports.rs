//! Edges to the modules that a unit loads, and to all the exports of one that it uses whole.

use codewake_engine::graph::{Key, Relation, Symbol};
use codewake_engine::path;
use codewake_modular::Origin;

use super::walk::{Walk, relation_of};
use crate::check::{Binding, Module, Site};
use crate::facts::NAMESPACE;
use crate::syntax::{Kind, Meaning, Role};
use crate::{ids, paths};

impl<'a> Walk<'_, 'a> {
    pub fn import_setup_files(&mut self) {
        let Module { program, file } = self.root.module();
        if paths::is_test(&file.path) {
            for setup in program.setup_files(file, |lookup| self.checker.ask(lookup)) {
                if setup.path != file.path {
                    self.import(self.root.module().beside(setup));
                }
            }
        }
    }

    pub fn request(&mut self, site: Site<'a>) {
        let (from, specifier) = (site.module(), site.word());
        if let Some(module) = self.checker.module(from, specifier) {
            return self.import(module);
        }
        if let Binding::Outside(name) =
            self.checker
                .imported(from, specifier, NAMESPACE, Meaning::VALUE)
        {
            let key = self.draft.external(ids::outside(name));
            self.draft
                .edge(Origin::File, Relation::Imports, key, self.line);
        }
    }

    /// A worker or a program that is started by its path: from its file, or in a test from any
    /// directory above.
    pub fn path(&mut self, text: Site<'a>) {
        let (from, user) = (text.module(), text.parent());
        let callee = user.child(Role::Subject).map_or("", Site::word);
        let is_started = match paths::is_test(from.path()) {
            true => matches!(
                user.kind(),
                Kind::Call | Kind::New | Kind::Array | Kind::Variable
            ),
            false => ["URL", "Worker", "fork"].contains(&callee),
        };
        if !is_started || callee.ends_with("mock") || callee.ends_with("Mock") {
            return;
        }

        let found = self.checker.module(from, text.word()).or_else(|| {
            let directories = path::ancestors(path::directory(from.path()));
            let file = directories
                .filter_map(|it| path::join(it, text.word()))
                .find_map(|it| {
                    from.program
                        .find(&it, false, |lookup| self.checker.ask(lookup))
                })?;
            Some(from.beside(file))
        });
        if let Some(module) = found.filter(|&it| it != from) {
            self.import(module);
        }
    }

    pub fn import(&mut self, module: Module<'a>) {
        let key = Key::of(&Symbol::file_id(module.path()));
        self.draft
            .edge(Origin::File, Relation::Imports, key, self.line);
    }

    /// Whoever passes a module on as a whole may use any of it.
    pub fn use_module(&mut self, site: Site<'a>, module: Module<'a>) {
        if relation_of(site) != Relation::References {
            if let Some(Binding::Declared(assigned)) = self.checker.assigned(module, Meaning::VALUE)
            {
                self.use_declaration(site, assigned);
            }
            return;
        }
        let is_handed_on = |it: &Site| it.kind().is_wrapper() || it.kind() == Kind::Await;
        let user = site
            .ancestors()
            .find(|it| !is_handed_on(it))
            .unwrap_or(site);
        let is_taken_apart = match user.kind() {
            Kind::Member => user.word() != "then" || site.kind() != Kind::Import,
            Kind::Variable if user.outline().is_none() => {
                let mut uses = self.root.subtree().filter(|it| it.binder() == Some(user));
                uses.all(|it| it.parent().kind() == Kind::Member)
            }
            kind => kind == Kind::TypeOf,
        };
        if !is_taken_apart && user.child(Role::Pattern).is_none() && site.role() != Role::Statement
        {
            self.use_exports(module);
        }
    }

    pub fn use_exports(&mut self, module: Module<'a>) {
        for name in self.checker.export_names(module) {
            if let Binding::Declared(exported) = self.checker.export(module, name, Meaning::VALUE)
                && let Some(key) = self.key_of(exported)
            {
                self.edge(Relation::References, key);
            }
        }
    }
}
