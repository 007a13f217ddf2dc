//! Makes types from types. Each is kept small, so that no walk over one is long.

use std::ops::ControlFlow;

use super::Checker;
use crate::types::{Function, Object, Place, Receiver, Target, Type, Value, VariableId};

const MAX_UNION_MEMBERS: usize = 48;

/// A type of more parts is unknown where it would lie inside another.
const MAX_INNER_PARTS: usize = 64;

/// What becomes of a variable that a substitution does not mention.
#[derive(Clone, Copy, PartialEq)]
pub enum Unsolved {
    Kept,
    Erased,
}

impl<'a> Checker<'a> {
    pub fn union(&self, types: &[Type<'a>]) -> Type<'a> {
        if let [only] = types {
            return *only;
        }
        let mut members = Vec::new();
        for &member in types.iter().flat_map(Type::members) {
            if members.len() == MAX_UNION_MEMBERS {
                members.push(Type::Unknown);
                break;
            }
            if !members.contains(&member) {
                members.push(member);
            }
        }
        match members[..] {
            [] => Type::Never,
            [only] => only,
            _ => Type::Union(self.list(&members)),
        }
    }

    /// The union of what `change` makes of each member.
    pub fn map(
        &mut self,
        ty: Type<'a>,
        mut change: impl FnMut(&mut Self, Type<'a>) -> Type<'a>,
    ) -> Type<'a> {
        match ty {
            Type::Union(members) => {
                let changed = Vec::from_iter(members.iter().map(|&member| change(self, member)));
                self.union(&changed)
            }
            Type::Never => Type::Never,
            single => change(self, single),
        }
    }

    /// The same, with each variable taken for its bound.
    pub fn map_bounds(
        &mut self,
        ty: Type<'a>,
        mut change: impl FnMut(&mut Self, Type<'a>) -> Type<'a>,
    ) -> Type<'a> {
        self.map(ty, |this, member| this.map(member.bound(), &mut change))
    }

    pub fn either(&self, values: &[Value<'a>]) -> Value<'a> {
        if let [only] = values {
            return *only;
        }
        let mut names: Vec<Target> = Vec::new();
        for &name in values.iter().flat_map(|value| value.names) {
            if names.len() < MAX_UNION_MEMBERS && !names.contains(&name) {
                names.push(name);
            }
        }
        Value {
            ty: self.union(&Vec::from_iter(values.iter().map(|value| value.ty))),
            names: self.list(&names),
        }
    }

    pub fn object(
        &self,
        class: Place<'a>,
        arguments: impl IntoIterator<Item = (VariableId<'a>, Type<'a>)>,
    ) -> &'a Object<'a> {
        let arguments = arguments.into_iter().map(|(id, ty)| (id, inner(ty)));
        let arguments = self.list(&Vec::from_iter(arguments));
        self.alloc(Object { class, arguments })
    }

    pub fn instance(&self, class: Place<'a>) -> Type<'a> {
        Type::Instance(self.alloc(Object::bare(class)))
    }

    pub fn tuple(&self, items: impl IntoIterator<Item = Type<'a>>) -> Type<'a> {
        Type::Tuple(self.list(&Vec::from_iter(items.into_iter().map(inner))))
    }

    pub fn class_of(&self, instance: Type<'a>) -> Type<'a> {
        match instance {
            Type::Class(_) => Type::Class(self.alloc(inner(instance))),
            _ => Type::Class(self.alloc(instance)),
        }
    }

    pub fn callable(&self, result: Type<'a>) -> Type<'a> {
        Type::Callable(self.alloc(inner(result)))
    }

    pub fn bind_function(&self, function: &Function<'a>, receiver: Receiver<'a>) -> Type<'a> {
        let receiver = match receiver {
            Receiver::Bound(ty) => Receiver::Bound(inner(ty)),
            other => other,
        };
        Type::Function(self.alloc(Function {
            receiver,
            ..*function
        }))
    }

    /// Replaces variables, all at once. Of several entries for one, the first counts.
    pub fn substitute(
        &mut self,
        ty: Type<'a>,
        solved: &[(VariableId<'a>, Type<'a>)],
        unsolved: Unsolved,
    ) -> Type<'a> {
        if !ty.has_variables() {
            return ty;
        }
        let mut inside = |part| self.substitute(part, solved, unsolved);
        match ty {
            Type::Variable(variable) => match solved.iter().find(|(id, _)| *id == variable.id) {
                Some(&(_, Type::Unknown)) => variable.bound,
                Some(&(_, solution)) => solution,
                None if unsolved == Unsolved::Kept => ty,
                None => variable.bound,
            },
            Type::Union(members) => {
                let members = Vec::from_iter(members.iter().copied().map(inside));
                self.union(&members)
            }
            Type::Tuple(items) => {
                let items = Vec::from_iter(items.iter().copied().map(inside));
                self.tuple(items)
            }
            Type::Class(&instance) => {
                let instance = inside(instance);
                self.class_of(instance)
            }
            Type::Callable(&result) => {
                let result = inside(result);
                self.callable(result)
            }
            Type::Instance(object) => {
                let arguments =
                    Vec::from_iter(object.arguments.iter().map(|&(id, it)| (id, inside(it))));
                Type::Instance(self.object(object.class, arguments))
            }
            Type::Function(
                function @ &Function {
                    receiver: Receiver::Bound(receiver),
                    ..
                },
            ) => {
                let receiver = inside(receiver);
                self.bind_function(function, Receiver::Bound(receiver))
            }
            _ => ty,
        }
    }
}

fn inner(ty: Type) -> Type {
    let mut parts = 0;
    let counted = ty.walk(&mut |_| {
        parts += 1;
        match parts > MAX_INNER_PARTS {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    });
    if counted.is_break() {
        Type::Unknown
    } else {
        ty
    }
}
