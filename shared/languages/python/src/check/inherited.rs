//! Finds a member in a class or its ancestors, and binds it to what it was looked up on.

use std::iter;

use super::Checker;
use super::algebra::Unsolved;
use super::member::{Access, Found};
use crate::facts::{Flags, Id, Op};
use crate::types::{Function, Object, Place, Receiver, Type, Value, VariableId};

impl<'a> Checker<'a> {
    /// Whether a class has no members but those that its text and its ancestors' show.
    pub fn is_closed(&mut self, class: Place<'a>) -> bool {
        let lineage = self.lineage(class);
        let mut classes = iter::once(class).chain(lineage.ancestor_classes());
        !lineage.is_open
            && lineage.metaclass.is_none()
            && !lineage.flags.contains(Flags::EXTENSIBLE)
            && classes.all(|class| {
                let is_whole = self.unit(class.unit.module, "").is_some()
                    && !class.unit.module.is_incomplete();
                is_whole
                    && (class.flags().contains(Flags::DATACLASS)
                        || class.unit.unit.decorators().next().is_none())
            })
    }

    /// A member of a class. What is typed goes before what is only assigned, as in pyright.
    pub fn find(&mut self, class: Place<'a>, name: &str) -> Option<Found<'a>> {
        match self.own_member(Object::bare(class), name) {
            Some(found) if found.is_typed => Some(found),
            assigned => {
                let ancestors = self.lineage(class).ancestors.iter().copied();
                let inherited = self.first_of(ancestors, name);
                let is_better = |found: &Found| found.is_typed && found.owner.class.unit.is_own();
                inherited.filter(is_better).or(assigned).or(inherited)
            }
        }
    }

    pub(super) fn first_of(
        &mut self,
        owners: impl Iterator<Item = Object<'a>>,
        name: &str,
    ) -> Option<Found<'a>> {
        let mut assigned = None;
        for found in owners.filter_map(|owner| self.own_member(owner, name)) {
            if found.is_typed {
                return Some(found);
            }
            assigned = assigned.or(Some(found));
        }
        assigned
    }

    pub fn own_member(&mut self, owner: Object<'a>, name: &str) -> Option<Found<'a>> {
        let (class, code) = (owner.class, owner.class.code());
        let (value, is_typed) = if class.is_declared() {
            let binding = self.binding(class.unit, name)?;
            (binding.value, binding.is_typed)
        } else {
            let value = code.keyword(&class.operands()[2..], name)?;
            (
                value,
                matches!(
                    code.op(code.undecorated(value)),
                    Op::Function(_) | Op::Group | Op::Annotated
                ),
            )
        };
        Some(Found {
            owner,
            place: class.beside(value),
            is_typed,
        })
    }

    /// A member as an instance or its class sees it.
    pub(super) fn bind(&mut self, found: Found<'a>, access: Access<'a>) -> Value<'a> {
        let member = self.value_at(found.place);
        let is_enum_member = !found.is_typed
            && found.owner.class.unit.is_own()
            && found.place.op() == Op::Variable
            && access.is_on_class
            && self.lineage(found.owner.class).inherits("Enum");
        if is_enum_member {
            return Value {
                ty: self.instance(found.owner.class),
                ..member
            };
        }

        let ty = self.map(member.ty, |this, ty| match ty {
            Type::Function(function) if function.receiver == Receiver::Open => {
                let arguments = found.owner.arguments;
                this.method(
                    &Function {
                        arguments,
                        ..*function
                    },
                    access,
                )
            }
            other => {
                let filled = this.fill(other, found.owner, access);
                this.described(filled, access).unwrap_or(filled)
            }
        });
        Value { ty, ..member }
    }

    fn method(&mut self, function: &Function<'a>, access: Access<'a>) -> Type<'a> {
        let (flags, bound) = (function.place.flags(), Receiver::Bound(access.instance));
        if flags.contains(Flags::GETTER) {
            let getter = self.bind_function(function, bound);
            return self.call(getter, &[]);
        }
        if flags.intersects(Flags::ACCESSOR) {
            return Type::Never;
        }
        let takes_receiver = flags.contains(Flags::CLASS_METHOD)
            || !access.is_on_class && !flags.contains(Flags::STATIC);
        let receiver = if takes_receiver {
            bound
        } else {
            Receiver::Never
        };
        self.bind_function(function, receiver)
    }

    /// A member's type, with the variables of its class filled in.
    fn fill(&mut self, ty: Type<'a>, owner: Object<'a>, access: Access<'a>) -> Type<'a> {
        if !ty.has_variables() {
            return ty;
        }
        let unsolved = match access.instance {
            Type::Variable(it) if it.id == VariableId::Receiver => Unsolved::Kept,
            _ => Unsolved::Erased,
        };
        let solved = [&[(VariableId::Receiver, access.instance)], owner.arguments].concat();
        self.substitute(ty, &solved, unsolved)
    }

    /// What a descriptor gives.
    fn described(&mut self, member: Type<'a>, access: Access<'a>) -> Option<Type<'a>> {
        let class = member.class().filter(|class| class.unit.is_own())?;
        self.find(class, "__get__")?;
        let getter = self.member(member, "__get__")?;
        self.refer_to(getter.names);
        let instance = if access.is_on_class {
            Id::NONE
        } else {
            Id::SOMETHING
        };
        Some(self.call(getter.ty, &[instance, Id::UNKNOWN]))
    }
}
