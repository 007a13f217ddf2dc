//! What an import gives, through re-exports and `module.exports`.

use codewake_engine::path;
use codewake_modular::exports::{self, Export, Exports};
use itertools::Itertools;

use super::{Binding, Checker, Module};
use crate::facts::{ASSIGNED_EXPORT, NAMESPACE, REQUIRED, is_whole_module};
use crate::program::{Program, is_relative};
use crate::syntax::Meaning;
use crate::{lookup, paths};

/// A specifier means the same to all the files of a directory, but for declaration files.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Request<'a> {
    program: *const Program,
    directory: &'a str,
    specifier: &'a str,
    wants_declarations: bool,
}

/// The modules whose names one takes over wholesale.
#[derive(Clone, Copy)]
pub struct Stars<'a> {
    modules: &'a [Module<'a>],
    /// It may have names that neither it nor they list.
    is_open: bool,
}

impl<'a> Checker<'a> {
    pub fn module(&mut self, from: Module<'a>, specifier: &'a str) -> Option<Module<'a>> {
        let request = Request {
            program: from.program,
            directory: path::directory(from.path()),
            specifier,
            wants_declarations: paths::is_declarations(from.path()),
        };
        self.remember(
            |it| &mut it.modules,
            request,
            None,
            |checker| {
                let file = from
                    .program
                    .resolve(from.file, specifier, |lookup| checker.ask(lookup));
                file.map(|file| from.beside(file))
            },
        )
    }

    /// `name` may also be [`NAMESPACE`] or [`REQUIRED`].
    pub fn imported(
        &mut self,
        from: Module<'a>,
        specifier: &'a str,
        name: &'a str,
        meaning: Meaning,
    ) -> Binding<'a> {
        let Some(module) = self.module(from, specifier) else {
            return self.absent(specifier, name);
        };
        self.ask(lookup::manner(module.file));
        match name {
            NAMESPACE | REQUIRED => match self.assigned(module, meaning) {
                Some(assigned) if name == REQUIRED && module.source().exports.len() == 1 => {
                    assigned
                }
                _ => Binding::Module(module),
            },
            _ => self.export(module, name, meaning),
        }
    }

    /// A name of a module that is not in the tree.
    fn absent(&self, specifier: &str, name: &str) -> Binding<'a> {
        if is_relative(specifier)
            || specifier.is_empty()
            || specifier.starts_with(['#', '~', '/'])
            || specifier.starts_with("@/")
        {
            return Binding::Unresolved;
        }
        let name = if is_whole_module(name) { "" } else { name };
        Binding::Outside(self.text(&[specifier, ":", name]))
    }

    /// What a module assigns to `module.exports`.
    pub fn assigned(&mut self, module: Module<'a>, meaning: Meaning) -> Option<Binding<'a>> {
        self.ask(lookup::exports(module.file));
        self.ask(lookup::export(module.file, ASSIGNED_EXPORT));
        let export = module.source().exports_of(ASSIGNED_EXPORT).last()?;
        Some(self.top_level(module, &export.original, meaning))
    }

    pub fn export(&mut self, module: Module<'a>, name: &'a str, meaning: Meaning) -> Binding<'a> {
        let key = (module, name, meaning);
        self.remember(
            |it| &mut it.exports,
            key,
            Binding::Unresolved,
            |checker| {
                let mut search = ExportSearch::new(checker, meaning);
                let found = exports::follow(&mut search, module, name);
                let otherwise = if search.is_open {
                    Binding::Unresolved
                } else {
                    Binding::Missing
                };
                found.unwrap_or(otherwise)
            },
        )
    }

    fn stars(&mut self, module: Module<'a>) -> Stars<'a> {
        let unknown = Stars {
            modules: &[],
            is_open: true,
        };
        self.remember(
            |it| &mut it.stars,
            module,
            unknown,
            |checker| {
                let (Module { program, file }, source) = (module, module.source());
                checker.ask(lookup::manner(file));
                let mut stars =
                    checker.each(&source.stars, |checker, star| checker.module(module, star));
                let is_open = stars.contains(&None) || file.is_incomplete || !source.is_module;

                // The types of a JavaScript module may lie beside it.
                if source.is_javascript {
                    let stem = paths::split(&file.path).0;
                    let beside = program.find(stem, true, |lookup| checker.ask(lookup));
                    let beside = beside.filter(|it| paths::is_declarations(&it.path));
                    stars.push(beside.map(|it| module.beside(it)));
                }
                let modules = stars.into_iter().flatten().collect_vec();
                let modules = checker.arena.alloc_slice_copy(&modules);
                Stars { modules, is_open }
            },
        )
    }

    /// Whether an export, or one on the way to it, leaves the value behind.
    pub fn is_type_only(&mut self, module: Module<'a>, name: &'a str) -> bool {
        let mut search = ExportSearch::new(self, Meaning::VALUE);
        exports::follow(&mut search, module, name);
        search.is_type_only
    }

    /// The names that a module may export, in order.
    pub fn export_names(&mut self, module: Module<'a>) -> Vec<&'a str> {
        let mut search = ExportSearch::new(self, Meaning::all());
        let mut names = Vec::new();
        for source in exports::star_closure(&mut search, module) {
            self.ask(lookup::exports(source.file));
            let own = source.source().exports.iter().map(|it| it.name.as_str());
            names.extend(own.filter(|&name| source == module || is_starred(name)));
        }
        names.into_iter().sorted_unstable().dedup().collect()
    }

    /// Whether a module could export others than those.
    pub fn is_open(&mut self, module: Module<'a>) -> bool {
        let mut search = ExportSearch::new(self, Meaning::all());
        for source in exports::star_closure(&mut search, module) {
            search.checker.ask(lookup::exports(source.file));
        }
        search.is_open
    }

    /// The other packages whose names a module passes on wholesale.
    pub fn outside_stars(&mut self, module: Module<'a>) -> Vec<&'a str> {
        let mut search = ExportSearch::new(self, Meaning::all());
        let modules = exports::star_closure(&mut search, module).into_iter();
        let stars = modules.flat_map(|from| {
            from.source()
                .stars
                .iter()
                .map(move |star| (from, star.as_str()))
        });
        stars
            .filter(|&(from, star)| self.module(from, star).is_none())
            .map(|(_, star)| star)
            .collect()
    }
}

fn is_starred(name: &str) -> bool {
    name != "default" && name != ASSIGNED_EXPORT
}

/// One search for an export.
struct ExportSearch<'c, 'a> {
    checker: &'c mut Checker<'a>,
    meaning: Meaning,
    /// It passed a module that may export more than is known.
    is_open: bool,
    /// It passed an `export type`.
    is_type_only: bool,
}

impl<'c, 'a> ExportSearch<'c, 'a> {
    fn new(checker: &'c mut Checker<'a>, meaning: Meaning) -> Self {
        Self {
            checker,
            meaning,
            is_open: false,
            is_type_only: false,
        }
    }

    fn forward(&mut self, from: Module<'a>, specifier: &'a str, name: &'a str) -> Export<Self> {
        match self.checker.module(from, specifier) {
            Some(module) if !is_whole_module(name) => Export::Forwarded(module, name),
            _ => Export::Declared(self.checker.imported(from, specifier, name, self.meaning)),
        }
    }

    /// What a CommonJS module gives for a name that it does not list.
    fn of_assigned(&mut self, module: Module<'a>, name: &'a str) -> Option<Binding<'a>> {
        let assigned = self.checker.assigned(module, self.meaning);
        if name == "default" {
            return assigned.or(Some(Binding::Module(module)));
        }
        if !self.meaning.contains(Meaning::VALUE) {
            let holder = self.checker.assigned(module, Meaning::NAMESPACE)?;
            return Some(self.checker.within(holder, name, self.meaning));
        }
        let ty = self.checker.type_of_binding(assigned?);
        self.is_open |= !self.checker.is_closed(ty);
        let member = self.checker.member(ty, name)?;
        Some(member.binding().unwrap_or(Binding::Member(member)))
    }
}

impl<'a> Exports for ExportSearch<'_, 'a> {
    type Module = Module<'a>;
    type Name = &'a str;
    type Declaration = Binding<'a>;

    fn export(&mut self, module: Module<'a>, name: &'a str) -> Export<Self> {
        let source = module.source();
        self.checker.ask(lookup::export(module.file, name));
        self.checker.ask(lookup::manner(module.file));

        let (exports, mut forwarded) = (source.exports_of(name), None);
        self.is_type_only |= !exports.is_empty() && exports.iter().all(|it| it.is_type_only);
        for export in exports.iter().rev() {
            if let Some(specifier) = &export.specifier {
                forwarded = Some((specifier, &export.original));
            } else if let Some(found) = self.checker.own(module, &export.original, self.meaning) {
                return Export::Declared(found);
            } else if let Some(import) = source.import(&export.original) {
                forwarded = Some((&import.specifier, &import.name));
            } else if source.declaring(&export.original).is_none() {
                return Export::Declared(self.checker.top_level(
                    module,
                    &export.original,
                    self.meaning,
                ));
            }
        }
        if let Some((specifier, name)) = forwarded {
            return self.forward(module, specifier, name);
        }

        self.checker
            .ask(lookup::export(module.file, ASSIGNED_EXPORT));
        let assigns = source.is_commonjs || !source.exports_of(ASSIGNED_EXPORT).is_empty();
        let found = assigns.then(|| self.of_assigned(module, name)).flatten();
        found.map_or(Export::Absent, Export::Declared)
    }

    fn stars(&mut self, module: Module<'a>) -> Vec<Module<'a>> {
        let stars = self.checker.stars(module);
        self.is_open |= stars.is_open;
        stars.modules.to_vec()
    }

    fn is_starred(&mut self, _: Module<'a>, name: &'a str) -> bool {
        is_starred(name)
    }
}
