//! Types. Lists of them are interned, so a type is small and compares at once.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::{iter, ptr};

use rustc_hash::FxBuildHasher;

use super::{Checker, Module, Site};
use crate::syntax::Kind;

/// A part that is nested deeper is unresolved, which ends every recursion that builds ever more.
const MAX_NESTING: u8 = 40;

/// A type that has a site is lazy: its list holds the type parameters in scope there, or what
/// stands for them, and its parts are read from the syntax when they are wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    /// It has a type, which this checker could not work out.
    Unresolved,
    Any,
    Unknown,
    Never,
    Void,
    Undefined,
    Null,
    /// `object`.
    NonPrimitive,
    Primitive(Primitive),
    Literal(Primitive, &'a str, Flavor),
    /// Texts, as literals, in turn with other types.
    Template(List<'a>),
    /// An enum, or one of its members.
    Enum(Site<'a>),

    /// Of a class or an interface, with its type arguments.
    Instance(Site<'a>, List<'a>),
    /// A function, class, enum or namespace as a value.
    Value(Site<'a>, List<'a>),
    /// An object literal, or the type of one.
    Object(Site<'a>, List<'a>, Flavor),
    Mapped(Site<'a>, List<'a>),
    Module(Module<'a>),
    /// An exact array or tuple is read-only.
    Array(List<'a>, Flavor),
    Tuple(List<'a>, Flavor),
    /// Only as an element of a tuple.
    Optional(List<'a>),
    Rest(List<'a>),
    Union(List<'a>),
    Intersection(List<'a>),

    /// A type parameter, or the `this` of a class or an interface.
    Parameter(Site<'a>),
    // These wait for a type parameter to be known.
    KeyOf(List<'a>),
    Indexed(List<'a>),
    Conditional(Site<'a>, List<'a>),
    /// `Awaited`, `NoInfer`, `Uppercase` and their like, by the alias that declares it.
    Intrinsic(Site<'a>, List<'a>),
    /// An alias that lies within its own definition.
    Recursive(Site<'a>, List<'a>),

    /// What another package or the platform declares, as `module:name`.
    Outside(&'a str, List<'a>),
    /// Something of theirs that has no name, and none of this repository's types in it.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    String,
    Number,
    BigInt,
    Boolean,
    Symbol,
}

/// How literally a literal is taken.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flavor {
    /// As an expression has it. Storing it widens it.
    Fresh,
    Widened,
    /// As written in a type, or under `as const`.
    Exact,
}

impl<'a> Type<'a> {
    pub const STRING: Self = Self::Primitive(Primitive::String);
    pub const NUMBER: Self = Self::Primitive(Primitive::Number);
    pub const BOOLEAN: Self = Self::Primitive(Primitive::Boolean);

    pub fn string(text: &'a str) -> Self {
        Self::Literal(Primitive::String, text, Flavor::Exact)
    }

    pub fn boolean(value: bool) -> Self {
        let text = if value { "true" } else { "false" };
        Self::Literal(Primitive::Boolean, text, Flavor::Exact)
    }

    pub fn parts(mut self) -> List<'a> {
        self.parts_mut().map_or(List::EMPTY, |parts| *parts)
    }

    /// The same form around other parts, which may allow a simpler one.
    pub(super) fn with_parts(mut self, parts: List<'a>) -> Self {
        if let Some(own) = self.parts_mut() {
            *own = parts;
        }
        self
    }

    fn parts_mut(&mut self) -> Option<&mut List<'a>> {
        match self {
            Self::Template(parts)
            | Self::Instance(_, parts)
            | Self::Value(_, parts)
            | Self::Object(_, parts, _)
            | Self::Mapped(_, parts)
            | Self::Array(parts, _)
            | Self::Tuple(parts, _)
            | Self::Optional(parts)
            | Self::Rest(parts)
            | Self::Union(parts)
            | Self::Intersection(parts)
            | Self::KeyOf(parts)
            | Self::Indexed(parts)
            | Self::Conditional(_, parts)
            | Self::Intrinsic(_, parts)
            | Self::Recursive(_, parts)
            | Self::Outside(_, parts) => Some(parts),
            _ => None,
        }
    }

    /// The members of a union, or else itself.
    pub fn alternatives(self) -> impl Iterator<Item = Self> + Clone {
        let (many, one) = match self {
            Self::Union(parts) => (parts.types(), None),
            Self::Never => (&[][..], None),
            other => (&[][..], Some(other)),
        };
        many.iter().copied().chain(one)
    }

    pub fn has_parameters(self) -> bool {
        matches!(self, Self::Parameter(_)) || self.parts().0.is_some_and(|it| it.has_parameters)
    }

    pub fn is_nullish(self) -> bool {
        matches!(self, Self::Undefined | Self::Null | Self::Void)
    }

    /// Whether nothing can be said of a value of it.
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Unresolved | Self::Any | Self::Foreign)
    }

    /// Whether it has just one value.
    pub fn is_unit(self) -> bool {
        match self {
            Self::Enum(site) => site.kind() == Kind::Property,
            other => other.is_nullish() || matches!(other, Self::Literal(..)),
        }
    }

    pub fn primitive(self) -> Option<Primitive> {
        match self {
            Self::Primitive(primitive) | Self::Literal(primitive, ..) => Some(primitive),
            Self::Template(_) => Some(Primitive::String),
            _ => None,
        }
    }

    /// A literal, however it came about. Any other type is itself.
    pub fn plain(self) -> Self {
        match self {
            Self::Literal(primitive, text, _) => Self::Literal(primitive, text, Flavor::Exact),
            other => other,
        }
    }

    /// Its arguments, if it is an instance of one of these standard types.
    pub fn as_standard(self, names: &[&str]) -> Option<List<'a>> {
        match self {
            Self::Instance(site, arguments) if site.module().is_standard() => {
                names.contains(&site.word()).then_some(arguments)
            }
            _ => None,
        }
    }

    fn nesting(self) -> u8 {
        self.parts().0.map_or(0, |it| it.nesting)
    }
}

#[derive(Clone, Copy)]
pub struct List<'a>(Option<&'a Interned<'a>>);

pub(super) struct Interned<'a> {
    types: &'a [Type<'a>],
    has_parameters: bool,
    nesting: u8,
    /// An earlier list of the same hash.
    namesake: Option<&'a Self>,
}

impl<'a> List<'a> {
    pub const EMPTY: Self = Self(None);

    pub fn types(self) -> &'a [Type<'a>] {
        self.0.map_or(&[], |it| it.types)
    }

    pub fn at(self, position: usize) -> Type<'a> {
        self.get(position).copied().unwrap_or(Type::Unresolved)
    }

    fn address(self) -> usize {
        self.0.map_or(0, |it| ptr::from_ref(it).addr())
    }
}

impl<'a> Deref for List<'a> {
    type Target = [Type<'a>];

    fn deref(&self) -> &Self::Target {
        self.types()
    }
}

impl<'a> IntoIterator for List<'a> {
    type Item = Type<'a>;
    type IntoIter = iter::Copied<std::slice::Iter<'a, Type<'a>>>;

    fn into_iter(self) -> Self::IntoIter {
        self.types().iter().copied()
    }
}

impl PartialEq for List<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for List<'_> {}

impl Hash for List<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.address());
    }
}

impl<'a> Checker<'a> {
    pub fn list(&mut self, types: &[Type<'a>]) -> List<'a> {
        if types.is_empty() {
            return List::EMPTY;
        }
        self.spend_on(types.len());
        let deepest = types.iter().map(|ty| ty.nesting()).max().unwrap_or(0);
        if deepest >= MAX_NESTING {
            let cut = |&ty: &Type<'a>| {
                if ty.nesting() < MAX_NESTING {
                    ty
                } else {
                    Type::Unresolved
                }
            };
            return self.list(&Vec::from_iter(types.iter().map(cut)));
        }
        let hash = FxBuildHasher.hash_one(types);
        let namesakes = self.lists.get(&hash).copied();
        let mut known = iter::successors(namesakes, |it| it.namesake);
        if let Some(known) = known.find(|it| it.types == types) {
            return List(Some(known));
        }

        let types = self.arena.alloc_slice_copy(types);
        let interned = self.arena.alloc(Interned {
            types,
            has_parameters: types.iter().any(|ty| ty.has_parameters()),
            nesting: deepest + 1,
            namesake: namesakes,
        });
        self.lists.insert(hash, interned);
        List(Some(interned))
    }

    /// Collects what needs the checker for each item.
    pub fn each<T, U>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut convert: impl FnMut(&mut Self, T) -> U,
    ) -> Vec<U> {
        items.into_iter().map(|item| convert(self, item)).collect()
    }

    pub fn array(&mut self, element: Type<'a>) -> Type<'a> {
        Type::Array(self.list(&[element]), Flavor::Widened)
    }

    /// What a value has once it is stored in a variable or a property.
    pub fn widened(&mut self, ty: Type<'a>) -> Type<'a> {
        match ty {
            Type::Literal(primitive, _, Flavor::Fresh) => Type::Primitive(primitive),
            Type::Object(site, scope, Flavor::Fresh) => Type::Object(site, scope, Flavor::Widened),
            Type::Tuple(elements, Flavor::Fresh) if elements.is_empty() => self.array(Type::Any),
            Type::Tuple(_, Flavor::Fresh) | Type::Array(_, Flavor::Fresh) => {
                let element = self.element_of(ty);
                let element = self.widened(element);
                self.array(element)
            }
            Type::Union(_) => self.map(ty, Self::widened),
            other => other,
        }
    }

    /// What a constant keeps: only the insides of objects and arrays are widened.
    pub fn stored(&mut self, ty: Type<'a>) -> Type<'a> {
        self.map(ty, |checker, ty| match ty {
            Type::Literal(..) => ty,
            other => checker.widened(other),
        })
    }

    /// As under `as const`.
    pub fn exact(&mut self, ty: Type<'a>) -> Type<'a> {
        match ty {
            Type::Object(site, scope, Flavor::Fresh) => Type::Object(site, scope, Flavor::Exact),
            Type::Tuple(elements, Flavor::Fresh) => {
                let elements = self.each(elements, Self::exact);
                Type::Tuple(self.list(&elements), Flavor::Exact)
            }
            Type::Array(element, Flavor::Fresh) => {
                let element = self.exact(element.at(0));
                Type::Array(self.list(&[element]), Flavor::Exact)
            }
            Type::Union(_) => self.map(ty, Self::exact),
            other => other.plain(),
        }
    }
}
