//! The type of an expression, or of the value that a declaration names.

use super::unions::{is_empty_object, is_object};
use super::written::{keyword, literal};
use super::{Binding, Checker, Flavor, List, Primitive, Site, Type};
use crate::syntax::{Flags, Kind, Meaning, Role};

impl<'a> Checker<'a> {
    pub fn type_of(&mut self, site: Site<'a>) -> Type<'a> {
        match site.kind() {
            Kind::Keyword => keyword(site.word()),
            Kind::String | Kind::Number | Kind::BigInt | Kind::Boolean => {
                literal(site, Flavor::Fresh)
            }
            Kind::Template => Type::STRING,
            Kind::Object => Type::Object(site, self.scope_of(site), Flavor::Fresh),
            Kind::Function | Kind::Method | Kind::Class | Kind::Enum | Kind::Namespace => {
                Type::Value(site, self.scope_of(site))
            }
            _ => self.remember(
                |it| &mut it.types,
                site,
                Type::Unresolved,
                |checker| {
                    let ty = checker.compute_type(site);
                    checker.unrolled(ty)
                },
            ),
        }
    }

    /// The type of the expression in one role of a node.
    pub fn type_in(&mut self, site: Site<'a>, role: Role) -> Type<'a> {
        site.child(role)
            .map_or(Type::Unresolved, |child| self.type_of(child))
    }

    /// An argument or an array's element, as an element of a tuple.
    pub fn type_of_item(&mut self, item: Site<'a>) -> Type<'a> {
        if item.kind() != Kind::Spread {
            return self.type_of(item);
        }
        let spread = match self.type_in(item, Role::Value) {
            ty @ (Type::Tuple(..) | Type::Array(..) | Type::Parameter(_)) => ty,
            iterable => {
                let element = self.element_of(iterable);
                self.array(element)
            }
        };
        Type::Rest(self.list(&[spread]))
    }

    fn compute_type(&mut self, site: Site<'a>) -> Type<'a> {
        let operand = |checker: &mut Self| checker.type_in(site, Role::Value);
        match site.kind() {
            Kind::Name | Kind::This | Kind::Member => {
                let declared = self.type_of_reference(site);
                self.narrowed(site, declared)
            }
            Kind::Super => self.type_of_super(site),
            Kind::Index => self.type_of_index(site),
            Kind::Call | Kind::New => self.type_of_call(site),
            Kind::Element => Type::Outside("globalThis:JSX.Element", List::EMPTY),
            Kind::Regex => self.standard("RegExp", &[]),
            Kind::Array => {
                let elements = self.each(site.children(), Self::type_of_item);
                self.tuple(&elements, Flavor::Fresh)
            }
            Kind::Require | Kind::Import => {
                let binding = self.resolve(site, Meaning::VALUE);
                let module = self.type_of_binding(binding);
                let is_promised = site.kind() == Kind::Import && !site.has(Flags::NAMESPACE);
                if is_promised {
                    self.promise(module)
                } else {
                    module
                }
            }

            Kind::As if site.has(Flags::CONST) => {
                let ty = operand(self);
                self.exact(ty)
            }
            Kind::As => self.part(site, Role::Type),
            Kind::Satisfies | Kind::Assign => operand(self),
            Kind::NonNull => {
                let ty = operand(self);
                self.non_nullish(ty)
            }
            Kind::Await => {
                let ty = operand(self);
                self.awaited(ty)
            }
            Kind::Sequence => site
                .children()
                .last()
                .map_or(Type::Unresolved, |last| self.type_of(last)),
            Kind::Conditional => {
                let branches = [Role::Then, Role::Else].map(|role| self.type_in(site, role));
                self.either(branches)
            }
            Kind::Unary => match site.word() {
                "!" | "delete" => Type::BOOLEAN,
                "typeof" => Type::STRING,
                "void" => Type::Undefined,
                _ => Type::NUMBER,
            },
            Kind::Binary => self.type_of_binary(site),
            Kind::Yield => Type::Any,
            Kind::Other if site.word() == "import.meta" => Type::Foreign,
            _ => self.type_of_declaration(site),
        }
    }

    /// What a name, `this` or a property has before any test narrows it.
    pub fn type_of_reference(&mut self, site: Site<'a>) -> Type<'a> {
        match site.kind() {
            Kind::This => self.type_of_this(site),
            Kind::Name => {
                let binding = self.resolve(site, Meaning::VALUE);
                self.special_global(site, binding)
                    .unwrap_or_else(|| self.type_of_binding(binding))
            }
            Kind::Member => {
                let holder = self.type_in(site, Role::Subject);
                let ty = match holder {
                    Type::Outside("globalThis:module", _) if site.word() == "exports" => {
                        Type::Module(site.module())
                    }
                    _ => self.property(holder, site.word()),
                };
                self.chained(site, ty)
            }
            _ => self.type_of(site),
        }
    }

    /// `exports` is its own module, and `window` has what the repository adds to `Window`.
    fn special_global(&mut self, name: Site<'a>, binding: Binding<'a>) -> Option<Type<'a>> {
        match binding {
            Binding::Outside("globalThis:exports") => Some(Type::Module(name.module())),
            Binding::Outside(window @ ("globalThis:window" | "globalThis:self")) => {
                let Binding::Declared(added) =
                    self.top_level(name.module(), "Window", Meaning::TYPE)
                else {
                    return None;
                };
                let parts = [
                    self.declared_type(added, &[]),
                    Type::Outside(window, List::EMPTY),
                ];
                Some(self.intersection(&parts))
            }
            _ => None,
        }
    }

    /// With `undefined`, if a `?.` on the way to it may stop.
    pub fn chained(&mut self, site: Site<'a>, ty: Type<'a>) -> Type<'a> {
        let is_link = |it: &Site| matches!(it.kind(), Kind::Member | Kind::Index | Kind::Call);
        let links = std::iter::successors(Some(site), |it| it.child(Role::Subject).filter(is_link));
        let mut optional = links.take(8).filter(|it| it.has(Flags::OPTIONAL));
        let may_stop = optional.any(|it| {
            self.type_in(it, Role::Subject)
                .alternatives()
                .any(Type::is_nullish)
        });
        if may_stop { self.or_undefined(ty) } else { ty }
    }

    /// The name of the member that `value[key]` selects, where `key` is a literal or names a symbol.
    pub fn index_name(&mut self, site: Site<'a>, holder: Type<'a>) -> Option<&'a str> {
        let key = site.child(Role::Key)?;
        let written = match (key.kind(), key.child(Role::Subject)) {
            (Kind::Name, _) => Some(self.text(&["[", key.word(), "]"])),
            (Kind::Member, Some(left)) => {
                Some(self.text(&["[", left.word(), ".", key.word(), "]"]))
            }
            _ => None,
        };
        written
            .filter(|name| self.member(holder, name).is_some())
            .or_else(|| {
                let key = self.type_of(key);
                self.key_name(key)
            })
    }

    fn type_of_index(&mut self, site: Site<'a>) -> Type<'a> {
        let holder = self.type_in(site, Role::Subject);
        let holder = self.non_nullish(holder);
        let ty = match self.index_name(site, holder) {
            _ if matches!(holder, Type::Any | Type::Foreign) => holder,
            Some(name) => self.property(holder, name),
            None => {
                let key = self.type_in(site, Role::Key);
                let key = self.non_nullish(key);
                let key = if key.is_opaque() { Type::NUMBER } else { key };
                let holder = if self.is_generic(key) {
                    holder
                } else {
                    self.bound(holder)
                };
                self.indexed(holder, key)
            }
        };
        self.chained(site, ty)
    }

    fn type_of_binary(&mut self, site: Site<'a>) -> Type<'a> {
        match site.word() {
            "&&" | "||" | "??" | "+" => {}
            "-" | "*" | "/" | "%" | "**" | "&" | "|" | "^" | "<<" | ">>" | ">>>" => {
                return Type::NUMBER;
            }
            _ => return Type::BOOLEAN,
        }
        let (left, right) = (
            self.type_in(site, Role::Subject),
            self.type_in(site, Role::Value),
        );
        let left = match site.word() {
            "&&" => self.falsy(left),
            "||" => self.truthy(left),
            "??" => self.non_nullish(left),
            _ => {
                let primitives = [left, right].map(|ty| self.primitive_of(ty));
                return match primitives {
                    _ if primitives.contains(&Some(Primitive::String)) => Type::STRING,
                    [Some(primitive), Some(_)] => Type::Primitive(primitive),
                    _ if left == Type::Any || right == Type::Any => Type::Any,
                    _ => Type::Unresolved,
                };
            }
        };
        self.either([left, right])
    }

    /// An empty literal adds nothing to what it stands in for.
    fn either(&mut self, types: [Type<'a>; 2]) -> Type<'a> {
        let is_empty = |ty: Type| match ty {
            Type::Tuple(elements, Flavor::Fresh) => elements.is_empty(),
            other => is_empty_object(other),
        };
        let holds_objects = |ty: Type| ty.alternatives().any(|it| it.is_opaque() || is_object(it));
        match types {
            [kept, empty] | [empty, kept] if is_empty(empty) && holds_objects(kept) => kept,
            _ => self.union(&types),
        }
    }
}
