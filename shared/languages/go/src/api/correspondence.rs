//! Whether an old type and a new one are the same to an importer.
//!
//! A named type corresponds by identity. What changed inside it is reported once, on that type.

use std::iter;

use super::Differ;
use super::side::is_public;
use crate::program::Program;
use crate::spelling::spell;
use crate::syntax::is_exported;
use crate::types::{Named, Outside, Signature, Substitution, Type};

impl<'a> Differ<'_, 'a> {
    /// What cannot be resolved corresponds to anything: a break is never a guess.
    pub(super) fn correspond(&mut self, old: Type<'a>, new: Type<'a>) -> bool {
        match (old, new) {
            _ if is_unknown(old) || is_unknown(new) => true,
            (Type::Basic(old), Type::Basic(new)) => old == new,
            (Type::Untyped(old), Type::Untyped(new)) => old == new,
            (Type::Param(old), Type::Param(new)) => old.index == new.index,
            (Type::Pointer(old), Type::Pointer(new)) | (Type::Slice(old), Type::Slice(new)) => {
                self.correspond(*old, *new)
            }
            (Type::Array(old_length, old), Type::Array(new_length, new)) => {
                old_length
                    .zip(new_length)
                    .is_none_or(|(old, new)| old == new)
                    && self.correspond(*old, *new)
            }
            (Type::Chan(old_direction, old), Type::Chan(new_direction, new)) => {
                old_direction == new_direction && self.correspond(*old, *new)
            }
            (Type::Map(old), Type::Map(new)) => self.all_correspond(old, new),
            (Type::Func(old), Type::Func(new)) => self.signatures_correspond(old, new),
            (Type::Struct(old), Type::Struct(new)) => {
                old.fields.len() == new.fields.len()
                    && iter::zip(old.fields, new.fields).all(|(old, new)| {
                        (old.name, old.embedded, old.tag) == (new.name, new.embedded, new.tag)
                            && self.correspond(old.ty, new.ty)
                    })
            }
            (Type::Interface(_), Type::Interface(_)) => self.interfaces_correspond(old, new),
            (Type::Named(old), _) if old.package.is_own() => self.own_corresponds(old, new),
            _ => self.same_import(old, new),
        }
    }

    pub(super) fn all_correspond(&mut self, old: &[Type<'a>], new: &[Type<'a>]) -> bool {
        old.len() == new.len() && iter::zip(old, new).all(|(&old, &new)| self.correspond(old, new))
    }

    fn signatures_correspond(&mut self, old: &Signature<'a>, new: &Signature<'a>) -> bool {
        // Both lists are gone through, since either may show which type stands in for another.
        let (params, results) = (
            self.all_correspond(old.params, new.params),
            self.all_correspond(old.results, new.results),
        );
        params && results && old.variadic == new.variadic
    }

    fn interfaces_correspond(&mut self, old: Type<'a>, new: Type<'a>) -> bool {
        // An interface can embed one whose method takes the first again, without a name to stop at.
        let pair = (spell(old), spell(new));
        if self.assumed.contains(&pair) {
            return true;
        }
        self.assumed.push(pair);

        let (old, new) = (self.old.method_set(old), self.new.method_set(new));
        let same = old.methods.len() == new.methods.len()
            && old.methods.iter().all(|was| {
                let is = new.methods.iter().find(|is| is.name == was.name);
                is.is_some_and(|is| self.signatures_correspond(was.signature, is.signature))
            });
        self.assumed.pop();
        same || old.partial != new.partial
    }

    fn own_corresponds(&mut self, old: &'a Named<'a>, new: Type<'a>) -> bool {
        let renamed_to = match new {
            Type::Named(new) if new.package.is_own() => Some(new),
            _ => None,
        };
        let is_beside =
            renamed_to.is_some_and(|new| new.package.directory.path == old.package.directory.path);
        if let Some(new) = renamed_to.filter(|new| is_beside && new.name == old.name) {
            // A changed number of type parameters is reported on the type.
            return old.args.len() != new.args.len() || self.all_correspond(old.args, new.args);
        }

        let Some(decl) = self.old.declaration_of(old) else {
            return true;
        };
        let namesake = self.new.namesake(decl, "", old.name);
        if let Some(alias) = namesake.filter(|alias| alias.decl().alias) {
            let header = self.new.header(alias);
            let target = Substitution {
                arena: self.new.arena,
                params: header.type_params,
                args: old.args,
            }
            .apply(header.ty);
            return match (target, new) {
                (Type::Named(target), Type::Named(new)) if !old.args.is_empty() => {
                    target.package == new.package
                        && target.name == new.name
                        && self.all_correspond(old.args, new.args)
                }
                _ => is_nominal(target) && spell(target) == spell(new),
            };
        }

        let Some(successor) = renamed_to else {
            return self.same_import(Type::Named(old), new);
        };
        if is_public(self.old.program, decl) {
            // The loss of its name, or of its whole package, is the one break to report.
            let package_moved =
                self.new.directory(decl.directory).is_none() && successor.name == old.name;
            return namesake.is_none()
                && (is_beside || package_moved)
                && self.all_correspond(old.args, successor.args);
        }

        let Some(stand_in) = self.new.declaration_of(successor) else {
            return true;
        };
        self.can_stand_in(decl, stand_in) && self.all_correspond(old.args, successor.args)
    }

    /// Whether two types have one import path and name, be they vendored, standard or unread.
    fn same_import(&mut self, old: Type<'a>, new: Type<'a>) -> bool {
        match (
            imported(self.old.program, old),
            imported(self.new.program, new),
        ) {
            (Some(old), Some(new)) => {
                (old.path, old.name) == (new.path, new.name)
                    && self.all_correspond(old.args, new.args)
            }
            _ => false,
        }
    }
}

/// Whether a type can stand for a defined one. An unnamed type cannot: it is identical to others
/// of its shape, so that two cases of a type switch could become one.
pub(super) fn is_nominal(ty: Type) -> bool {
    matches!(
        ty,
        Type::Named(_) | Type::Outside(_) | Type::Basic(_) | Type::Unknown
    )
}

pub(super) fn is_unknown(ty: Type) -> bool {
    matches!(
        ty,
        Type::Unknown
            | Type::Local(_)
            | Type::Outside(Outside {
                name: Outside::UNNAMED,
                ..
            })
    )
}

/// A named type as an importer writes it.
struct ImportedType<'a> {
    path: String,
    name: &'a str,
    args: &'a [Type<'a>],
}

fn imported<'a>(program: &Program, ty: Type<'a>) -> Option<ImportedType<'a>> {
    let (path, name, args) = match ty {
        Type::Named(&Named {
            package,
            name,
            args,
        }) if package.is_own() => {
            let path = program.modules.import_path(&package.directory.path);
            (path.filter(|_| is_exported(name))?, name, args)
        }
        Type::Named(&Named {
            package,
            name,
            args,
        }) => (package.directory.outside_path().to_owned(), name, args),
        Type::Outside(&Outside { path, name, args }) => (path.to_owned(), name, args),
        _ => return None,
    };
    Some(ImportedType { path, name, args })
}
