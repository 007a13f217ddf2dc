//! Resolved Go types. They live in an arena for one round of linking, and are free to copy.
//!
//! A named type is only its name: what it stands for is looked up when it is needed, so that a
//! declaration depends on no more than it really reads.

use std::cell::Cell;
use std::ptr;

use bumpalo::Bump;
use smol_str::SmolStr;

use super::program::{DeclRef, Directory, Origin};
use crate::syntax::ast::{Direction, LiteralKind};

#[derive(Clone, Copy)]
pub enum Type<'a> {
    /// Nothing is known: the code is wrong, or depends on what cannot be read.
    Unknown,
    /// A predeclared type, with `byte` and `rune` under their other names.
    Basic(&'static str),
    Untyped(Untyped),
    Pointer(&'a Type<'a>),
    Slice(&'a Type<'a>),
    /// The length is absent if it could not be worked out.
    Array(Option<u32>, &'a Type<'a>),
    /// The key and the value.
    Map(&'a [Type<'a>; 2]),
    Chan(Direction, &'a Type<'a>),
    Func(&'a Signature<'a>),
    Struct(&'a Struct<'a>),
    Interface(&'a Interface<'a>),
    /// The terms of a constraint.
    Union(&'a [Term<'a>]),
    /// The results of a call that has several, or none.
    Tuple(&'a [Type<'a>]),
    Named(&'a Named<'a>),
    /// Declared inside a function.
    Local(&'a Local<'a>),
    Param(&'a TypeParam<'a>),
    /// From a package whose source is not to be had.
    Outside(&'a Outside<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Untyped {
    Nil,
    Bool,
    Literal(LiteralKind),
}

/// One package of a directory.
#[derive(Clone, Copy)]
pub struct Package<'a> {
    pub directory: &'a Directory,
    pub name: &'a SmolStr,
}

impl<'a> Package<'a> {
    pub fn of(decl: DeclRef<'a>) -> Self {
        Self {
            directory: decl.directory,
            name: decl.file.package(),
        }
    }

    pub fn is_own(self) -> bool {
        self.directory.origin == Origin::Own
    }
}

impl PartialEq for Package<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.directory, other.directory) && self.name == other.name
    }
}

#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub package: Package<'a>,
    pub name: &'a str,
    pub args: &'a [Type<'a>],
}

pub struct Local<'a> {
    /// Set once the definition is resolved, which may mention the type itself.
    pub definition: Cell<Type<'a>>,
    pub type_params: Cell<&'a [&'a TypeParam<'a>]>,
}

/// Its address is its identity.
pub struct TypeParam<'a> {
    pub name: &'a str,
    pub index: usize,
    /// Set once the whole list is declared, since a constraint may mention any of it.
    pub constraint: Cell<Type<'a>>,
}

#[derive(Clone, Copy)]
pub struct Outside<'a> {
    pub path: &'a str,
    /// [`Outside::UNNAMED`] for whatever one of that package's functions or fields gave.
    pub name: &'a str,
    pub args: &'a [Type<'a>],
}

impl Outside<'_> {
    pub const UNNAMED: &'static str = "?";
}

#[derive(Clone, Copy, Default)]
pub struct Signature<'a> {
    pub type_params: &'a [&'a TypeParam<'a>],
    /// The first few type arguments, where a use gives some but not all.
    pub type_args: &'a [Type<'a>],
    /// The last of a variadic function's is a slice.
    pub params: &'a [Type<'a>],
    pub results: &'a [Type<'a>],
    pub variadic: bool,
}

impl<'a> Signature<'a> {
    /// The type that the argument at `index` is assigned to.
    pub fn parameter(&self, index: usize, spread: bool) -> Option<Type<'a>> {
        match self.params.split_last()? {
            (Type::Slice(element), fixed) if self.variadic && !spread && index >= fixed.len() => {
                Some(**element)
            }
            _ => self.params.get(index).copied(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Struct<'a> {
    pub fields: &'a [Field<'a>],
    pub home: Home<'a>,
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a str,
    pub ty: Type<'a>,
    pub embedded: bool,
    pub tag: &'a str,
}

#[derive(Clone, Copy, Default)]
pub struct Interface<'a> {
    /// Only those written in it.
    pub methods: &'a [(&'a str, &'a Signature<'a>)],
    pub embedded: &'a [Type<'a>],
    /// Absent for `any`.
    pub home: Option<Home<'a>>,
}

/// Where a struct or interface was written.
#[derive(Clone, Copy)]
pub struct Home<'a> {
    pub package: Package<'a>,
    /// The top-level type that it defines, whose members have nodes.
    pub owner: Option<DeclRef<'a>>,
}

#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub tilde: bool,
    pub ty: Type<'a>,
}

const BASIC_NAMES: [&str; 17] = [
    "bool",
    "string",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintptr",
    "float32",
    "float64",
    "complex64",
    "complex128",
];

impl<'a> Type<'a> {
    pub const BOOL: Self = Self::Basic("bool");
    pub const BYTE: Self = Self::Basic("uint8");
    pub const INT: Self = Self::Basic("int");
    pub const RUNE: Self = Self::Basic("int32");
    pub const STRING: Self = Self::Basic("string");

    pub fn basic(name: &str) -> Option<Self> {
        match name {
            "byte" => Some(Self::BYTE),
            "rune" => Some(Self::RUNE),
            _ => BASIC_NAMES
                .iter()
                .find(|&&basic| basic == name)
                .map(|basic| Self::Basic(basic)),
        }
    }

    /// The type that a variable takes from a value of this one.
    pub fn defaulted(self) -> Self {
        let Self::Untyped(untyped) = self else {
            return self;
        };
        match untyped {
            Untyped::Nil => Self::Unknown,
            Untyped::Bool => Self::BOOL,
            Untyped::Literal(LiteralKind::Int) => Self::INT,
            Untyped::Literal(LiteralKind::Rune) => Self::RUNE,
            Untyped::Literal(LiteralKind::Float) => Self::Basic("float64"),
            Untyped::Literal(LiteralKind::Imaginary) => Self::Basic("complex128"),
            Untyped::Literal(LiteralKind::String) => Self::STRING,
        }
    }

    /// What the name at `index` gets when several are assigned from one value of this type.
    pub fn result(self, index: usize) -> Self {
        match self {
            Self::Tuple(results) => results.get(index).copied().unwrap_or(Self::Unknown),
            Self::Unknown => self,
            Self::Outside(outside) if outside.name == Outside::UNNAMED => self,
            _ if index == 0 => self,
            _ => Self::BOOL,
        }
    }

    /// What it points to, or itself.
    pub fn pointee(self) -> Self {
        match self {
            Self::Pointer(pointee) => *pointee,
            _ => self,
        }
    }

    /// The types that it is directly made of.
    pub fn parts(self) -> Vec<Self> {
        match self {
            Self::Pointer(part)
            | Self::Slice(part)
            | Self::Array(_, part)
            | Self::Chan(_, part) => vec![*part],
            Self::Map(parts) => parts.to_vec(),
            Self::Func(signature) => [signature.params, signature.results].concat(),
            Self::Struct(body) => body.fields.iter().map(|field| field.ty).collect(),
            Self::Interface(body) => {
                let methods = body
                    .methods
                    .iter()
                    .map(|(_, signature)| Self::Func(signature));
                methods.chain(body.embedded.iter().copied()).collect()
            }
            Self::Union(terms) => terms.iter().map(|term| term.ty).collect(),
            Self::Tuple(parts)
            | Self::Named(&Named { args: parts, .. })
            | Self::Outside(&Outside { args: parts, .. }) => parts.to_vec(),
            Self::Unknown | Self::Basic(_) | Self::Untyped(_) | Self::Local(_) | Self::Param(_) => {
                Vec::new()
            }
        }
    }
}

/// Replaces type parameters by their arguments. One with no argument becomes unknown.
#[derive(Clone, Copy)]
pub struct Substitution<'a, 'args> {
    pub arena: &'a Bump,
    pub params: &'a [&'a TypeParam<'a>],
    pub args: &'args [Type<'a>],
}

impl<'a> Substitution<'a, '_> {
    pub fn apply(self, ty: Type<'a>) -> Type<'a> {
        if self.params.is_empty() {
            return ty;
        }

        let arena = self.arena;
        let boxed = |part: &Type<'a>| &*arena.alloc(self.apply(*part));
        match ty {
            Type::Param(param)
                if self
                    .params
                    .get(param.index)
                    .is_some_and(|&ours| ptr::eq(ours, param)) =>
            {
                self.args.get(param.index).copied().unwrap_or(Type::Unknown)
            }
            Type::Pointer(pointee) => Type::Pointer(boxed(pointee)),
            Type::Slice(element) => Type::Slice(boxed(element)),
            Type::Array(length, element) => Type::Array(length, boxed(element)),
            Type::Chan(direction, element) => Type::Chan(direction, boxed(element)),
            Type::Map(parts) => Type::Map(arena.alloc(parts.map(|part| self.apply(part)))),
            Type::Func(signature) => Type::Func(self.signature(signature)),
            Type::Tuple(parts) => Type::Tuple(self.list(parts)),
            Type::Union(terms) => Type::Union(self.each(terms, |term| Term {
                ty: self.apply(term.ty),
                ..term
            })),
            Type::Named(named) => Type::Named(arena.alloc(Named {
                args: self.list(named.args),
                ..*named
            })),
            Type::Outside(outside) => Type::Outside(arena.alloc(Outside {
                args: self.list(outside.args),
                ..*outside
            })),
            Type::Struct(body) => {
                let fields = self.each(body.fields, |field| Field {
                    ty: self.apply(field.ty),
                    ..field
                });
                Type::Struct(arena.alloc(Struct { fields, ..*body }))
            }
            Type::Interface(body) => {
                let methods = self.each(body.methods, |(name, signature)| {
                    (name, self.signature(signature))
                });
                Type::Interface(arena.alloc(Interface {
                    methods,
                    embedded: self.list(body.embedded),
                    ..*body
                }))
            }
            Type::Unknown | Type::Basic(_) | Type::Untyped(_) | Type::Local(_) | Type::Param(_) => {
                ty
            }
        }
    }

    pub fn signature(self, signature: &'a Signature<'a>) -> &'a Signature<'a> {
        if self.params.is_empty() {
            return signature;
        }
        self.arena.alloc(Signature {
            params: self.list(signature.params),
            results: self.list(signature.results),
            ..*signature
        })
    }

    fn list(self, types: &[Type<'a>]) -> &'a [Type<'a>] {
        self.each(types, |ty| self.apply(ty))
    }

    fn each<T: Copy>(self, items: &[T], change: impl Fn(T) -> T) -> &'a [T] {
        self.arena
            .alloc_slice_fill_iter(items.iter().copied().map(change))
    }
}
