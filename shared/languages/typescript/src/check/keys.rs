//! The members of a type as a whole: their names, its index signatures, and whether it has others.

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::site::declared_in;
use super::{Checker, List, Primitive, Site, Type};
use crate::facts::ASSIGNED_EXPORT;
use crate::syntax::{Kind, Meaning, Role};

impl<'a> Checker<'a> {
    /// Of a union, those of any alternative. Some may turn out to be no member.
    pub fn member_names(&mut self, ty: Type<'a>) -> &'a [&'a str] {
        self.remember(
            |it| &mut it.member_names,
            ty,
            &[],
            |checker| {
                let (mut names, mut others) = (Vec::new(), Vec::new());
                match ty {
                    Type::Instance(site, _) | Type::Value(site, _) => {
                        let is_static = matches!(ty, Type::Value(..));
                        names = checker.own_names(site, is_static);
                        others = if is_static {
                            Vec::from_iter(checker.static_base(ty))
                        } else {
                            checker.bases(ty)
                        };
                    }
                    Type::Object(site, scope, _) => {
                        let mapping = checker.mapping_for(site, scope);
                        names.extend(declared_in(site).iter().map(|it| it.word()));
                        names.extend(checker.assigned_names(site, "."));
                        for &spread in checker.children_named(site, "") {
                            let spread = checker.type_in(spread, Role::Value);
                            others.push(checker.instantiate(spread, mapping));
                        }
                    }
                    Type::Mapped(site, scope) => {
                        let entries = checker.mapped_entries(site, scope).iter();
                        names.extend(entries.filter_map(|it| checker.key_name(it.name)));
                    }
                    Type::Module(module) => {
                        names = checker.export_names(module);
                        let assigned = checker.assigned(module, Meaning::VALUE);
                        others.extend(assigned.map(|it| checker.type_of_binding(it)));
                    }
                    Type::Union(parts) | Type::Intersection(parts) => others.extend(parts),
                    _ => others.extend(checker.apparent(ty)),
                }

                names.extend(checker.each(others, Self::member_names).concat());
                names.retain(|&name| !name.is_empty() && name != ASSIGNED_EXPORT);
                checker.arena.alloc_slice_copy(
                    &names
                        .into_iter()
                        .unique_with_hasher(FxBuildHasher)
                        .collect_vec(),
                )
            },
        )
    }

    /// What a key of this kind selects. A number is a string too.
    pub fn index_type(&mut self, ty: Type<'a>, key: Primitive) -> Option<Type<'a>> {
        self.remember(
            |it| &mut it.indexes,
            (ty, key),
            None,
            |checker| match ty {
                Type::Array(..) | Type::Tuple(..) => {
                    (key == Primitive::Number).then(|| checker.element_of(ty))
                }
                Type::Mapped(site, scope) => checker.mapped_index(site, scope, key),
                Type::Object(site, scope, _) => checker.own_index(site, scope, key),
                Type::Instance(site, arguments) => {
                    let mut merged = checker.merged(site).iter();
                    let own = merged.find_map(|&it| checker.own_index(it, arguments, key));
                    own.or_else(|| {
                        checker
                            .bases(ty)
                            .into_iter()
                            .find_map(|it| checker.index_type(it, key))
                    })
                }
                Type::Intersection(parts) => {
                    parts.into_iter().find_map(|it| checker.index_type(it, key))
                }
                Type::Union(parts) => {
                    let found = Vec::from_iter(
                        parts
                            .into_iter()
                            .filter_map(|it| checker.index_type(it, key)),
                    );
                    (!found.is_empty()).then(|| checker.union(&found))
                }
                _ => checker
                    .apparent(ty)
                    .and_then(|it| checker.index_type(it, key)),
            },
        )
    }

    fn own_index(
        &mut self,
        site: Site<'a>,
        arguments: List<'a>,
        key: Primitive,
    ) -> Option<Type<'a>> {
        let mut signatures = site
            .children()
            .filter(|it| it.kind() == Kind::IndexSignature);
        let signature = signatures
            .find(|&it| key == Primitive::Number || self.part(it, Role::Key) != Type::NUMBER)?;
        let mapping = self.mapping_for(site, arguments);
        Some(self.part_with(signature, Role::Type, mapping))
    }

    /// Whether all of its members are known.
    pub fn is_closed(&mut self, ty: Type<'a>) -> bool {
        match ty {
            _ if !self.step() => false,
            Type::Unresolved | Type::Any | Type::Foreign | Type::Outside(..) => false,
            Type::Union(parts) | Type::Intersection(parts) => {
                parts.into_iter().all(|it| self.is_closed(it))
            }
            Type::Instance(..) => self
                .ancestry(ty)
                .iter()
                .all(|it| !it.is_opaque() && !matches!(it, Type::Outside(..))),
            Type::Value(..) => self
                .static_base(ty)
                .is_none_or(|base| matches!(base, Type::Value(..))),
            Type::Module(module) => !self.is_open(module),
            Type::Mapped(site, scope) => self
                .mapped_entries(site, scope)
                .iter()
                .all(|it| !it.name.is_opaque()),
            Type::Object(site, ..) => self.children_named(site, "").iter().all(|&spread| {
                let spread = self.type_in(spread, Role::Value);
                !spread.alternatives().contains(&ty) && self.is_closed(spread)
            }),
            _ => self
                .constraint(ty)
                .is_none_or(|bound| !bound.is_opaque() && !matches!(bound, Type::Outside(..))),
        }
    }
}
