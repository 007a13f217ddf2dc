//! From a name to the declarations that it can mean, through Go's scopes.

use std::ptr;

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::Relation;

use super::call::Builtin;
use super::expr::{Callee, Operand};
use super::scopes::Local;
use super::{Checker, Target};
use crate::lookup::{self, NameHash};
use crate::program::{DeclRef, Import, Imported, SourceFile};
use crate::stdlib;
use crate::syntax::ast::{Ident, LiteralKind};
use crate::syntax::is_exported;
use crate::types::{Interface, Named, Outside, Package, Type, Untyped};

impl<'a> Checker<'a> {
    /// The declarations of a name that the current file can be built with: one, or build-tag
    /// twins. The first gives the name its type.
    pub fn find(&mut self, package: Package<'a>, receiver: &str, name: &str) -> &'a [DeclRef<'a>] {
        let (directory, hash) = (package.directory, NameHash::new(receiver, name));
        self.ask(directory.origin, lookup::binding(directory.hash, hash));

        let mut namesakes = directory
            .named(hash)
            .filter(|decl| decl.file.package() == package.name && self.sees(decl.file));
        let Some(first) = namesakes.next() else {
            return &[];
        };
        let Some(second) = namesakes.next() else {
            return self.arena.alloc([first]);
        };

        let mut twins: Vec<_> = [first, second].into_iter().chain(namesakes).collect();
        twins.sort_by_key(|decl| !decl.file.build.is_default);
        match twins
            .iter()
            .find(|decl| ptr::eq(decl.file, self.frame.decl.file))
        {
            Some(&own) => self.arena.alloc([own]),
            None => self.alloc_list(&twins),
        }
    }

    fn sees(&mut self, file: &'a SourceFile) -> bool {
        let here = self.frame.decl.file;
        let hidden_test =
            file.is_test && !(here.is_test && here.directory_hash == file.directory_hash);
        if hidden_test || file.build.is_ignored && !here.build.is_ignored {
            return false;
        }

        let (ours, theirs) = (&here.build, &file.build);
        ours.plainly_agrees_with(theirs)
            || *self
                .agreeing_builds
                .entry((&ours.label, &theirs.label))
                .or_insert_with(|| ours.agrees_with(theirs))
    }

    pub(super) fn name(&mut self, ident: &Ident<'a>) -> Operand<'a> {
        self.pass(ident);
        match self.frame.scopes.get(ident.name) {
            _ if ident.name == "_" => return Operand::UNKNOWN,
            Some(Local::Value(ty)) => return Operand::Value(ty),
            Some(Local::Type(ty)) => return Operand::Type(ty),
            None => {}
        }

        let first_lookup = self.lookups.len();
        match self.global(ident.name) {
            Global::Decls(decls) => self.declared(decls, ident.offset),
            Global::Import(import) => Operand::Package(import),
            Global::Missing => self
                .predeclared(ident.name)
                .unwrap_or_else(|| self.undeclared(ident, first_lookup)),
        }
    }

    /// Looks in the package, the file's imports, and the packages that it imports with a dot.
    pub(super) fn global(&mut self, name: &'a str) -> Global<'a> {
        self.recall(
            |answers| &mut answers.globals,
            name,
            |checker| checker.find_global(name),
        )
    }

    fn find_global(&mut self, name: &str) -> Global<'a> {
        if let decls @ [_, ..] = self.find(self.package(), "", name) {
            return Global::Decls(decls);
        }
        if let Some(import) = self.imports_named(name).next() {
            return Global::Import(import);
        }
        if !is_exported(name) {
            return Global::Missing;
        }

        for import in self.imports_named(".") {
            if let Imported::Known(directory, package) = import
                && let decls @ [_, ..] = self.find(
                    Package {
                        directory,
                        name: package,
                    },
                    "",
                    name,
                )
            {
                return Global::Decls(decls);
            }
        }
        Global::Missing
    }

    fn imports_named<'name>(
        &mut self,
        name: &'name str,
    ) -> impl Iterator<Item = Imported<'a>> + use<'a, 'name> {
        let file = self.frame.decl.file;
        self.ask(file.origin, lookup::import(file.path_hash, name));

        let resolve = || {
            &*self.arena.alloc_slice_copy(&match self.is_reporting {
                true => self.program.certain_imports(file),
                false => self.program.imports(file),
            })
        };
        let imports: &'a [Import] = self.imports.entry(file).or_insert_with(resolve);
        imports
            .iter()
            .filter(move |import| import.name == name)
            .map(|import| import.target)
    }

    /// `pkg.Name`
    pub(super) fn qualified(&mut self, import: Imported<'a>, ident: &Ident<'a>) -> Operand<'a> {
        let first_lookup = self.lookups.len();
        let path = match import {
            Imported::Outside(path) => path,
            Imported::Known(directory, name) => {
                match self.find(Package { directory, name }, "", ident.name) {
                    [] if (Package { directory, name }).is_own() => {
                        self.audit_name(ident, first_lookup);
                        return self.unresolved(ident);
                    }
                    // The embedded standard library is that of one system and release.
                    [] => directory.outside_path(),
                    decls => return self.declared(decls, ident.offset),
                }
            }
        };
        Operand::Outside(
            Outside {
                path,
                name: ident.name,
                args: &[],
            },
            ident.offset,
        )
    }

    fn declared(&mut self, decls: &'a [DeclRef<'a>], offset: u32) -> Operand<'a> {
        let first = decls[0];
        if first.decl().kind == NodeKind::Function {
            return Operand::Callee(Callee {
                ty: self.header(first).ty,
                targets: self.targets(decls),
                offset,
            });
        }

        for &decl in decls {
            self.note(Relation::References, Target::Decl(decl), offset);
        }
        if !first.decl().kind.is_type() {
            return Operand::Value(self.header(first).ty);
        }
        if !first.decl().alias {
            return Operand::Type(self.named_type(first));
        }

        let header = self.header(first);
        match header.type_params {
            [] => Operand::Type(header.ty),
            params => Operand::Generic(params, header.ty),
        }
    }

    /// The type that a declaration, not an alias, names.
    pub fn named_type(&self, decl: DeclRef<'a>) -> Type<'a> {
        Type::Named(self.alloc(Named {
            package: Package::of(decl),
            name: &decl.decl().name,
            args: &[],
        }))
    }

    pub(super) fn targets(&self, decls: &[DeclRef<'a>]) -> &'a [Target<'a>] {
        self.arena
            .alloc_slice_fill_iter(decls.iter().copied().map(Target::Decl))
    }

    fn predeclared(&mut self, name: &str) -> Option<Operand<'a>> {
        let untyped = |untyped| Operand::Value(Type::Untyped(untyped));
        Some(match name {
            "nil" => untyped(Untyped::Nil),
            "true" | "false" => untyped(Untyped::Bool),
            "iota" => untyped(Untyped::Literal(LiteralKind::Int)),
            "any" => Operand::Type(Type::Interface(self.alloc(Interface::default()))),
            "error" => Operand::Type(self.universal("error")?),
            "comparable" => Operand::Type(self.universal("comparable")?),
            _ => Type::basic(name)
                .map(Operand::Type)
                .or_else(|| Builtin::parse(name).map(Operand::Builtin))?,
        })
    }

    /// One of the two predeclared types that have a declaration.
    fn universal(&self, name: &'static str) -> Option<Type<'a>> {
        let directory = stdlib::package(stdlib::BUILTIN)?;
        let package = Package {
            directory,
            name: directory.package.as_ref()?,
        };
        let args = &[];
        Some(Type::Named(self.alloc(Named {
            package,
            name,
            args,
        })))
    }

    /// A name that nothing declares is from an unreadable package imported with a dot, if there is one.
    fn undeclared(&mut self, ident: &Ident<'a>, first_lookup: usize) -> Operand<'a> {
        let mut unreadable = self
            .imports_named(".")
            .filter(|import| matches!(import, Imported::Outside(_)));
        match (unreadable.next(), unreadable.next()) {
            (Some(only), None) if is_exported(ident.name) => self.qualified(only, ident),
            (Some(_), _) if is_exported(ident.name) => self.unresolved(ident),
            _ => {
                self.audit_name(ident, first_lookup);
                self.unresolved(ident)
            }
        }
    }

    pub(super) fn unresolved(&self, ident: &Ident<'a>) -> Operand<'a> {
        let target = Target::Unresolved(ident.name);
        Operand::Callee(Callee {
            ty: Type::Unknown,
            targets: self.alloc_list(&[target]),
            offset: ident.offset,
        })
    }
}

/// What a name means outside any function.
#[derive(Clone, Copy)]
pub(super) enum Global<'a> {
    /// At least one.
    Decls(&'a [DeclRef<'a>]),
    Import(Imported<'a>),
    Missing,
}
