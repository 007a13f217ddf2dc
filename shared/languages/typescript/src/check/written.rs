//! The type that a piece of type syntax stands for, in terms of the type parameters around it.

use rustc_hash::FxHashSet;

use super::{Binding, Checker, Flavor, List, Mapping, Primitive, Site, Type};
use crate::syntax::{Flags, Kind, Meaning, Role};

impl<'a> Checker<'a> {
    pub fn written(&mut self, site: Site<'a>) -> Type<'a> {
        match site.kind() {
            Kind::Keyword => keyword(site.word()),
            Kind::String | Kind::Number | Kind::BigInt | Kind::Boolean => {
                literal(site, Flavor::Exact)
            }
            Kind::TypeParameter => Type::Parameter(site),
            Kind::ObjectType => Type::Object(site, self.scope_of(site), Flavor::Exact),
            Kind::Predicate if site.has(Flags::ASSERTS) => Type::Void,
            Kind::Predicate => Type::BOOLEAN,
            _ => self.remember(
                |it| &mut it.types,
                site,
                Type::Unresolved,
                |checker| checker.composite(site),
            ),
        }
    }

    /// The type in one role of a node, if there is one.
    pub fn written_in(&mut self, site: Site<'a>, role: Role) -> Option<Type<'a>> {
        site.child(role).map(|child| self.written(child))
    }

    pub fn part(&mut self, site: Site<'a>, role: Role) -> Type<'a> {
        self.written_in(site, role).unwrap_or(Type::Unresolved)
    }

    fn composite(&mut self, site: Site<'a>) -> Type<'a> {
        let operand = |checker: &mut Self| checker.part(site, Role::Type);
        match site.kind() {
            Kind::Reference => self.reference(site),
            Kind::TypeOf => {
                let ty = self.type_in(site, Role::Subject);
                self.map(ty, |_, ty| ty.plain())
            }
            Kind::ThisType => {
                let owner = site
                    .ancestors()
                    .find(|it| matches!(it.kind(), Kind::Class | Kind::Interface));
                owner.map_or(Type::Unresolved, Type::Parameter)
            }
            Kind::ArrayType => {
                let element = operand(self);
                self.array(element)
            }
            Kind::ReadonlyType => match operand(self) {
                Type::Array(element, _) => Type::Array(element, Flavor::Exact),
                Type::Tuple(elements, _) => Type::Tuple(elements, Flavor::Exact),
                other => other,
            },
            Kind::TupleElement => match operand(self) {
                ty if site.has(Flags::REST) => Type::Rest(self.list(&[ty])),
                ty if site.has(Flags::OPTIONAL) => Type::Optional(self.list(&[ty])),
                ty => ty,
            },
            Kind::KeyOf => {
                let ty = operand(self);
                self.keys_of(ty)
            }
            Kind::IndexedType => {
                let (ty, key) = (self.part(site, Role::Subject), self.part(site, Role::Key));
                self.indexed(ty, key)
            }
            Kind::MappedType => Type::Mapped(site, self.scope_of(site)),
            Kind::ConditionalType => {
                let scope = self.scope_of(site);
                self.conditional(site, scope)
            }
            kind => {
                let items = self.each(site.all(Role::Item), Self::written);
                match kind {
                    Kind::Union => self.union(&items),
                    Kind::Intersection => self.intersection(&items),
                    Kind::TupleType => self.tuple(&items, Flavor::Widened),
                    Kind::Template => self.template(&items),
                    _ => Type::Unresolved,
                }
            }
        }
    }

    fn reference(&mut self, site: Site<'a>) -> Type<'a> {
        let given = self.each(site.all(Role::TypeArgument), Self::written);
        match self.referent(site) {
            Binding::Declared(alias) if alias.kind() == Kind::Alias && self.recurs(site, alias) => {
                Type::Recursive(alias, self.arguments_for(alias, &given))
            }
            Binding::Declared(declaration) => self.declared_type(declaration, &given),
            Binding::Outside(name) => Type::Outside(name, self.list(&given)),
            _ => Type::Unresolved,
        }
    }

    pub fn referent(&mut self, reference: Site<'a>) -> Binding<'a> {
        let name = reference.child(Role::Subject);
        name.map_or(Binding::Unresolved, |name| {
            self.resolve(name, Meaning::TYPE)
        })
    }

    /// What a declaration stands for as a type, with some arguments.
    pub fn declared_type(&mut self, site: Site<'a>, given: &[Type<'a>]) -> Type<'a> {
        match site.kind() {
            Kind::TypeParameter => Type::Parameter(site),
            Kind::Enum | Kind::Property => Type::Enum(site),
            Kind::Class | Kind::Interface => match self.arguments_for(site, given) {
                element if site.is_standard("Array") => Type::Array(element, Flavor::Widened),
                element if site.is_standard("ReadonlyArray") => Type::Array(element, Flavor::Exact),
                arguments => Type::Instance(site, arguments),
            },
            Kind::Alias => {
                let arguments = self.arguments_for(site, given);
                self.aliased(site, arguments)
            }
            _ => Type::Unresolved,
        }
    }

    pub fn aliased(&mut self, alias: Site<'a>, arguments: List<'a>) -> Type<'a> {
        let is_intrinsic = alias
            .child(Role::Type)
            .is_some_and(|it| it.word() == "intrinsic");
        if is_intrinsic || alias.is_standard("Awaited") {
            return self.intrinsic(alias, arguments);
        }
        let (definition, mapping) = (
            self.part(alias, Role::Type),
            self.mapping_for(alias, arguments),
        );
        self.instantiate(definition, mapping)
    }

    /// The parameters around a declaration as they are, then its own as given or by default.
    pub fn arguments_for(&mut self, declaration: Site<'a>, given: &[Type<'a>]) -> List<'a> {
        let mut arguments = self.scope_of(declaration).to_vec();
        for (position, parameter) in declaration.all(Role::TypeParameter).enumerate() {
            let argument = given.get(position).copied().or_else(|| {
                let default = self.written_in(parameter, Role::Value)?;
                let mapping = Mapping::new(self.parameters_of(declaration), self.list(&arguments));
                Some(self.instantiate(default, mapping))
            });
            arguments.push(argument.unwrap_or(Type::Any));
        }
        self.list(&arguments)
    }

    /// Whether a reference in an array or an argument leads back to the alias that it lies in.
    fn recurs(&mut self, reference: Site<'a>, target: Site<'a>) -> bool {
        let mut path = reference.and_ancestors().take_while(|it| !is_deferred(*it));
        let is_nested = |it: Site| {
            it.role() == Role::TypeArgument
                || matches!(it.kind(), Kind::ArrayType | Kind::TupleType)
        };
        if !path.any(is_nested) {
            return false;
        }
        let Some(own) = path.find(|it| it.kind() == Kind::Alias) else {
            return false;
        };

        self.remember(
            |it| &mut it.is_recursive,
            (own, target),
            true,
            |checker| {
                let (mut pending, mut seen) = (vec![target], FxHashSet::default());
                while let Some(site) = pending.pop() {
                    if site == own {
                        return true;
                    }
                    pending.extend(site.children().filter(|&it| !is_deferred(it)));
                    if site.kind() == Kind::Reference
                        && let Binding::Declared(alias) = checker.referent(site)
                        && alias.kind() == Kind::Alias
                        && !seen.contains(&alias)
                    {
                        seen.insert(alias);
                        pending.push(alias);
                    }
                }
                false
            },
        )
    }
}

/// Whether a type is read only when a part of what holds it is wanted.
fn is_deferred(site: Site) -> bool {
    matches!(site.kind(), Kind::ObjectType | Kind::MappedType)
}

pub fn literal(site: Site, flavor: Flavor) -> Type {
    let primitive = match site.kind() {
        Kind::Number => Primitive::Number,
        Kind::BigInt => Primitive::BigInt,
        Kind::Boolean => Primitive::Boolean,
        _ => Primitive::String,
    };
    Type::Literal(primitive, site.word(), flavor)
}

pub fn keyword(word: &str) -> Type<'static> {
    match word {
        "any" => Type::Any,
        "unknown" => Type::Unknown,
        "never" => Type::Never,
        "void" => Type::Void,
        "undefined" => Type::Undefined,
        "null" => Type::Null,
        "object" => Type::NonPrimitive,
        "string" => Type::STRING,
        "number" => Type::NUMBER,
        "boolean" => Type::BOOLEAN,
        "bigint" => Type::Primitive(Primitive::BigInt),
        "symbol" => Type::Primitive(Primitive::Symbol),
        _ => Type::Unresolved,
    }
}
