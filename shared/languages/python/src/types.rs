//! What the checker knows of a value. All of it lives in the checker's arena.

use std::hash::{Hash, Hasher};
use std::ops::ControlFlow;
use std::{ptr, slice};

use codewake_engine::path;
use codewake_modular::File;

use crate::facts::{Code, Flags, Id, Op, Source, Unit};

/// A source file of the tree, or of the standard library.
#[derive(Clone, Copy)]
pub struct Module<'a>(pub &'a File<Source>);

impl<'a> Module<'a> {
    pub fn path(self) -> &'a str {
        &self.0.path
    }

    pub fn source(self) -> &'a Source {
        &self.0.module
    }

    /// The hash of its path, by which lookups know it.
    pub fn place(self) -> u64 {
        self.0.place
    }

    pub fn is_incomplete(self) -> bool {
        self.0.is_incomplete
    }

    /// The dotted name of a module of the standard library. No path in a tree starts as theirs do.
    pub fn standard_name(self) -> Option<&'a str> {
        self.path().strip_prefix('/')
    }

    pub fn is_package(self) -> bool {
        path::file_name(self.path()).starts_with("__init__.")
    }

    pub fn unit(self, id: &str) -> Option<UnitRef<'a>> {
        let unit = &self.source().unit(id)?.unit;
        Some(UnitRef { module: self, unit })
    }

    pub fn units(self) -> impl Iterator<Item = UnitRef<'a>> {
        let units = self.source().units.iter();
        units.map(move |placed| UnitRef {
            module: self,
            unit: &placed.unit,
        })
    }

    /// Its own statements, unless it could not be read.
    pub fn body(self) -> Option<UnitRef<'a>> {
        self.units().next()
    }
}

impl PartialEq for Module<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Module<'_> {}

impl Hash for Module<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.place().hash(state);
    }
}

#[derive(Clone, Copy)]
pub struct UnitRef<'a> {
    pub module: Module<'a>,
    pub unit: &'a Unit,
}

impl<'a> UnitRef<'a> {
    pub fn at(self, id: Id) -> Place<'a> {
        Place { unit: self, id }
    }

    pub fn definition(self) -> Place<'a> {
        self.at(self.unit.definition())
    }

    pub fn is_own(self) -> bool {
        self.module.standard_name().is_none()
    }
}

// Two files with the same bytes may share their units.
impl PartialEq for UnitRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.unit, other.unit) && self.module == other.module
    }
}

impl Eq for UnitRef<'_> {}

impl Hash for UnitRef<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.module.place() ^ self.unit.scope).hash(state);
    }
}

/// A node of some unit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place<'a> {
    pub unit: UnitRef<'a>,
    pub id: Id,
}

impl<'a> Place<'a> {
    pub fn code(self) -> &'a Code {
        &self.unit.unit.code
    }

    pub fn op(self) -> Op {
        self.code().op(self.id)
    }

    pub fn name(self) -> &'a str {
        self.code().name(self.id)
    }

    pub fn flags(self) -> Flags {
        self.code().flags(self.id)
    }

    pub fn operands(self) -> &'a [Id] {
        self.code().operands(self.id)
    }

    pub fn beside(self, id: Id) -> Self {
        self.unit.at(id)
    }

    pub fn written(self) -> Option<Self> {
        self.id.written().map(|_| self)
    }

    /// That of a parameter, or of a function's result. It may not be [written](Self::written).
    pub fn annotation(self) -> Self {
        self.beside(self.operands()[0])
    }

    /// Those of a function, its receiver included.
    pub fn parameters(self) -> impl Iterator<Item = Self> + Clone {
        self.operands()[2..].iter().map(move |&id| self.beside(id))
    }

    /// Whether it is the function or class that its unit declares, rather than a local one.
    pub fn is_declared(self) -> bool {
        self.id == self.unit.unit.definition()
    }

    /// Whether it is the standard library's class of a name.
    pub fn is_standard(self, name: &str) -> bool {
        !self.unit.is_own() && self.unit.unit.id == name
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type<'a> {
    Unknown,
    /// No value at all: the union of nothing.
    Never,
    None,
    Module(Module<'a>),
    /// A package that is only a directory.
    Namespace(&'a Namespace<'a>),
    /// What goes by a dotted name outside the tree: a module, class, function or special form.
    Outside(&'a str),
    /// An instance of the outside class of a dotted name.
    Foreign(&'a str),
    Instance(&'a Object<'a>),
    Tuple(&'a [Type<'a>]),
    /// A class, or any other expression that denotes the type inside.
    Class(&'a Type<'a>),
    Function(&'a Function<'a>),
    /// Something that can be called, and gives the type inside.
    Callable(&'a Type<'a>),
    Variable(&'a TypeVariable<'a>),
    Super(&'a Super<'a>),
    /// Two or more, none of which is a union.
    Union(&'a [Type<'a>]),
}

#[derive(PartialEq)]
pub struct Namespace<'a> {
    pub importer: Module<'a>,
    pub dotted: &'a str,
}

/// A class, with what its type variables stand for.
#[derive(Clone, Copy, PartialEq)]
pub struct Object<'a> {
    pub class: Place<'a>,
    pub arguments: Arguments<'a>,
}

impl<'a> Object<'a> {
    /// With nothing said of its variables.
    pub fn bare(class: Place<'a>) -> Self {
        Self {
            class,
            arguments: &[],
        }
    }
}

pub type Arguments<'a> = &'a [(VariableId<'a>, Type<'a>)];

#[derive(Clone, Copy, PartialEq)]
pub struct Function<'a> {
    /// A function, or a group of them.
    pub place: Place<'a>,
    pub receiver: Receiver<'a>,
    /// Those of the class that it was found in.
    pub arguments: Arguments<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Receiver<'a> {
    /// It becomes a method if it is found in a class.
    Open,
    Never,
    /// Its first parameter is taken, by an instance of this type or by its class.
    Bound(Type<'a>),
}

#[derive(PartialEq)]
pub struct TypeVariable<'a> {
    pub id: VariableId<'a>,
    pub bound: Type<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum VariableId<'a> {
    Named(&'a str),
    /// The type of `self`.
    Receiver,
    /// That of a parameter with no annotation, which each call supplies.
    Parameter(&'a Place<'a>),
}

#[derive(PartialEq)]
pub struct Super<'a> {
    /// The lookup starts behind this class.
    pub class: Place<'a>,
    pub receiver: Type<'a>,
}

impl<'a> Type<'a> {
    /// The members of a union, or the type itself.
    pub fn members(&self) -> &[Self] {
        match self {
            Self::Union(members) => members,
            Self::Never => &[],
            single => slice::from_ref(single),
        }
    }

    /// What a variable is at least, or the type itself.
    pub fn bound(self) -> Self {
        match self {
            Self::Variable(variable) => variable.bound,
            other => other,
        }
    }

    /// Visits it and each type inside it. A variable's bound is not inside.
    pub fn walk(self, visit: &mut impl FnMut(Self) -> ControlFlow<()>) -> ControlFlow<()> {
        visit(self)?;
        match self {
            Self::Union(parts) | Self::Tuple(parts) => {
                parts.iter().try_for_each(|part| part.walk(visit))
            }
            Self::Class(inner) | Self::Callable(inner) => inner.walk(visit),
            Self::Instance(object) => object
                .arguments
                .iter()
                .try_for_each(|(_, it)| it.walk(visit)),
            Self::Function(function) => match function.receiver {
                Receiver::Bound(receiver) => receiver.walk(visit),
                Receiver::Open | Receiver::Never => ControlFlow::Continue(()),
            },
            _ => ControlFlow::Continue(()),
        }
    }

    /// Whether `test` holds for it or a type inside it.
    pub fn any(self, test: impl Fn(Self) -> bool) -> bool {
        let mut visit = |part| match test(part) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        self.walk(&mut visit).is_break()
    }

    pub fn has_variables(self) -> bool {
        self.any(|part| matches!(part, Self::Variable(_)))
    }

    /// The class of an instance.
    pub fn class(self) -> Option<Place<'a>> {
        match self.bound() {
            Self::Instance(object) => Some(object.class),
            _ => None,
        }
    }
}

/// What an expression gives, and the declarations that it is a name for.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub ty: Type<'a>,
    pub names: &'a [Target<'a>],
}

impl<'a> From<Type<'a>> for Value<'a> {
    fn from(ty: Type<'a>) -> Self {
        Self { ty, names: &[] }
    }
}

/// What an edge can point at.
#[derive(Clone, Copy, PartialEq)]
pub enum Target<'a> {
    /// A function or class.
    Definition(UnitRef<'a>),
    /// A variable or property, by its id. To call it is to call its value.
    Holder(Module<'a>, &'a str),
    File(Module<'a>),
    Outside(&'a str),
    /// A member's name, used on a value of unknown type.
    Unresolved(&'a str),
}
