//! Types as annotations write them. An annotation is an expression like any other, whose value
//! denotes a type, so aliases need no rules of their own.

use std::ops::ControlFlow;

use super::Checker;
use super::algebra::Unsolved;
use crate::facts::{Id, Op};
use crate::standard;
use crate::types::{Object, Place, Type, TypeVariable, Value, VariableId};

impl<'a> Checker<'a> {
    /// The type that a value denotes.
    pub fn denoted(&mut self, value: Type<'a>) -> Type<'a> {
        self.map(value, |this, value| match value {
            Type::Class(&instance) => instance,
            Type::None => Type::None,
            Type::Outside(path) => match typing_name(path) {
                None if path == "builtins.type" => this.class_of(Type::Unknown),
                None => Type::Foreign(path),

                Some("NoReturn" | "Never") => Type::Never,
                Some("LiteralString") => this.constant(Id::STR),
                Some("IO" | "TextIO" | "BinaryIO" | "Pattern" | "Match") => Type::Foreign(path),
                Some(_) => Type::Unknown,
            },
            _ => Type::Unknown,
        })
    }

    /// `Self` means something only where it is written.
    pub(super) fn localize(&mut self, value: Value<'a>) -> Value<'a> {
        if value.ty != Type::Outside("typing.Self") || self.frame.unit.unit.id.is_empty() {
            return value;
        }
        let id = VariableId::Receiver;
        let bound = self.receiver(Id::ABSENT, false).bound();
        self.class_of(Type::Variable(self.alloc(TypeVariable { id, bound })))
            .into()
    }

    /// The type that an annotation of any unit denotes.
    pub fn annotated(&mut self, annotation: Place<'a>) -> Type<'a> {
        let value = self.value_at(annotation).ty;
        self.denoted(value)
    }

    pub(super) fn denoted_by(&mut self, id: Id) -> Type<'a> {
        let value = self.ty(id);
        self.denoted(value)
    }

    /// The instances of a class, or of any in a tuple, as `isinstance` and `except` take them.
    pub(super) fn instances_of(&mut self, classes: Type<'a>) -> Type<'a> {
        self.map_bounds(classes, |this, class| match class {
            Type::Tuple(classes) => this.instances_of(this.union(classes)),
            other => this.denoted(other),
        })
    }

    /// `Optional[T]` and its like, which are subscripts of things outside the tree.
    pub(super) fn special_form(&mut self, path: &'a str, indices: &[Id]) -> Type<'a> {
        let Some((&first, &last)) = indices.first().zip(indices.last()) else {
            return Type::Unknown;
        };
        let mut all = || Vec::from_iter(indices.iter().map(|&index| self.denoted_by(index)));
        let denoted = match typing_name(path).unwrap_or(path) {
            "Optional" => {
                let inner = self.denoted_by(first);
                self.union(&[inner, Type::None])
            }
            "Union" => {
                let members = all();
                self.union(&members)
            }
            "Generic" | "Protocol" => return Type::Outside(path),
            "Type" | "builtins.type" => {
                let instance = self.denoted_by(first);
                self.class_of(instance)
            }
            "Callable" => {
                let result = self.denoted_by(last);
                self.callable(result)
            }
            "ClassVar"
            | "Final"
            | "Annotated"
            | "Required"
            | "NotRequired"
            | "ReadOnly"
            | "dataclasses.InitVar" => self.denoted_by(first),
            "Literal" => self.ty(first),
            "TypeGuard" | "TypeIs" => {
                let narrowed = self.denoted_by(first);
                self.standard("_Guard", &[narrowed])
            }
            _ => return Type::Outside(path),
        };
        self.class_of(denoted)
    }

    /// `Box[T]`, for a class or an alias that has variables.
    pub(super) fn specialize(&mut self, generic: Type<'a>, indices: &[Id]) -> Type<'a> {
        let arguments = Vec::from_iter(indices.iter().map(|&index| self.denoted_by(index)));
        let specialized = match generic {
            Type::Instance(&Object {
                class,
                arguments: [],
            }) => match indices {
                _ if !class.is_standard("tuple") => self.applied(class, &arguments),
                [_, Id::ELLIPSIS] => self.applied(class, &arguments[..1]),
                _ => self.tuple(arguments),
            },
            alias => {
                let solved =
                    Vec::from_iter(variables_in(&[alias]).iter().map(|it| it.id).zip(arguments));
                self.substitute(alias, &solved, Unsolved::Kept)
            }
        };
        self.class_of(specialized)
    }

    /// An instance of a class, with these for its type parameters.
    pub(super) fn applied(&mut self, class: Place<'a>, arguments: &[Type<'a>]) -> Type<'a> {
        let parameters = self.lineage(class).parameters.iter().map(|it| it.id);
        Type::Instance(self.object(class, parameters.zip(arguments.iter().copied())))
    }

    /// The same, for a builtin class or one of `typing`.
    pub(super) fn standard(&mut self, name: &str, arguments: &[Type<'a>]) -> Type<'a> {
        self.applied(standard::class(name), arguments)
    }

    /// The value of `T`, where `T` is a type variable with a bound or none.
    pub(super) fn type_variable(&mut self, name: &'a str, bound: Id) -> Type<'a> {
        let bound = self.denoted_by(bound);
        let bound = self.substitute(bound, &[], Unsolved::Erased);
        let id = VariableId::Named(name);
        self.class_of(Type::Variable(self.alloc(TypeVariable { id, bound })))
    }

    /// The result of a call that makes a type, or `None` for any other.
    pub(super) fn typing_call(&mut self, path: &str, arguments: &[Id]) -> Option<Type<'a>> {
        let code = self.code();
        Some(match (typing_name(path)?, arguments) {
            ("cast", &[annotation, _]) => self.denoted_by(annotation),
            ("TypeVar" | "ParamSpec" | "TypeVarTuple", &[name, ref rest @ ..])
                if code.op(name) == Op::Text =>
            {
                self.type_variable(
                    code.name(name),
                    code.keyword(rest, "bound").unwrap_or_default(),
                )
            }
            ("NewType", &[_, base]) => self.ty(base),
            _ => return None,
        })
    }
}

/// The `Optional` of `typing.Optional`.
pub fn typing_name(path: &str) -> Option<&str> {
    path.strip_prefix("typing.")
}

/// The named variables in some types, in the order of their first use.
pub fn variables_in<'a>(types: &[Type<'a>]) -> Vec<&'a TypeVariable<'a>> {
    let mut found: Vec<&TypeVariable> = Vec::new();
    let mut add = |part: Type<'a>| {
        if let Type::Variable(variable) = part
            && matches!(variable.id, VariableId::Named(_))
            && found.iter().all(|known| known.id != variable.id)
        {
            found.push(variable);
        }
        ControlFlow::Continue(())
    };
    for ty in types {
        let _ = ty.walk(&mut add);
    }
    found
}
