//! What `value.name` is.

use codewake_engine::graph::Relation;

use super::Checker;
use crate::facts::{Id, Op, UnitKind};
use crate::standard;
use crate::types::{Object, Place, Target, Type, UnitRef, Value};

/// Past this many parts, a dotted name outside the tree is of a value that could hold anything.
const MAX_OUTSIDE_PARTS: usize = 6;

/// A member of a class or of one of its ancestors.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub owner: Object<'a>,
    pub place: Place<'a>,
    pub is_typed: bool,
}

impl<'a> Found<'a> {
    /// The function, if one `def` makes it.
    pub fn method(self) -> Option<UnitRef<'a>> {
        let (Op::Declared, id, _) = self.place.code().read(self.place.id) else {
            return None;
        };
        let declared = self.place.unit.module.unit(id);
        declared.filter(|it| it.unit.kind == UnitKind::Function)
    }

    /// Whether only methods assign to it.
    pub fn is_stored(self) -> bool {
        let value = self.place.operands().first();
        value.is_some_and(|&value| self.place.code().op(value) == Op::Stored)
    }
}

/// What a member is looked up on.
#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    /// What `self` would be.
    pub instance: Type<'a>,
    pub is_on_class: bool,
}

impl<'a> Access<'a> {
    fn on_instance(instance: Type<'a>) -> Self {
        Self {
            instance,
            is_on_class: false,
        }
    }

    fn on_class(instance: Type<'a>) -> Self {
        Self {
            instance,
            is_on_class: true,
        }
    }
}

impl<'a> Checker<'a> {
    /// The value of an attribute node.
    pub(super) fn attribute(&mut self, object: Id, name: &'a str) -> Value<'a> {
        let object = self.ty(object);
        if name == "__dict__" {
            self.note_handed(object);
        }
        let found = self.member(object, name);
        let is_store = self.code().op(self.frame.node) == Op::Store;
        if is_store {
            self.check_store(object, name);
        } else if found.is_none() {
            self.miss(object, name);
        }

        let value = found.unwrap_or_else(|| self.unresolved(name));
        self.refer_to(value.names);
        value
    }

    fn unresolved(&mut self, name: &'a str) -> Value<'a> {
        self.note(Relation::Unresolved, Target::Unresolved(name));
        Type::Unknown.into()
    }

    /// `None` if the type is sure to have no such member.
    pub fn member(&mut self, object: Type<'a>, name: &'a str) -> Option<Value<'a>> {
        self.member_for(object, object, name)
    }

    /// `receiver` is `object`, or the variable that it bounds.
    fn member_for(
        &mut self,
        object: Type<'a>,
        receiver: Type<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        match object {
            Type::Never => Some(Type::Never.into()),
            Type::None => None,
            Type::Union(members) => {
                let found = Vec::from_iter(members.iter().filter_map(|&it| self.member(it, name)));
                (!found.is_empty()).then(|| self.either(&found))
            }
            Type::Variable(variable) => self.member_for(variable.bound, object, name),
            Type::Module(module) => self.module_member(module, name),
            Type::Namespace(namespace) => Some(
                match self.import(namespace.importer, self.dotted(namespace.dotted, name)) {
                    Type::Outside(path) => self.outside(path),
                    other => other.into(),
                },
            ),
            Type::Outside(path) if path.matches('.').count() < MAX_OUTSIDE_PARTS => {
                let path = self.dotted(path, name);
                Some(
                    standard::module(path)
                        .map_or_else(|| self.outside(path), |it| Type::Module(it).into()),
                )
            }
            Type::Foreign(path) => Some(self.foreign_member(path, name)),
            Type::Instance(_) if name == "__class__" => Some(self.class_of(receiver).into()),
            Type::Instance(object) => {
                self.class_member(object, Access::on_instance(receiver), name)
            }
            Type::Tuple(items) => {
                let tuple = self.standard("tuple", &[self.union(items)]);
                self.member(tuple, name)
            }
            Type::Class(&instance) => self.static_member(instance, name),
            Type::Super(parent) => self.inherited_member(parent.class, parent.receiver, name),
            Type::Function(_) if name.starts_with("__") => Some(Type::Unknown.into()),
            Type::Unknown | Type::Outside(_) | Type::Function(_) | Type::Callable(_) => {
                Some(self.unresolved(name))
            }
        }
    }

    fn foreign_member(&self, class: &str, name: &str) -> Value<'a> {
        Value {
            ty: Type::Unknown,
            ..self.outside(self.dotted(class, name))
        }
    }

    fn static_member(&mut self, instances: Type<'a>, name: &'a str) -> Option<Value<'a>> {
        let mut found = Vec::new();
        for &instance in instances.members() {
            found.extend(match instance.bound() {
                Type::Instance(object) => {
                    self.class_member(object, Access::on_class(instance), name)
                }
                Type::Foreign(path) => Some(self.foreign_member(path, name)),
                Type::None => None,
                _ => Some(self.unresolved(name)),
            });
        }
        (!found.is_empty()).then(|| self.either(&found))
    }

    fn inherited_member(
        &mut self,
        class: Place<'a>,
        receiver: Type<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        let access = match receiver {
            Type::Class(&instance) => Access::on_class(instance),
            instance => Access::on_instance(instance),
        };
        let lineage = self.lineage(class);
        if let Some(found) = self.first_of(lineage.ancestors.iter().copied(), name) {
            return Some(self.bind(found, access));
        }
        match lineage.outside_base() {
            Some(base) => Some(self.foreign_member(base, name)),
            None if name.starts_with("__") => Some(Type::Unknown.into()),
            None => None,
        }
    }

    fn class_member(
        &mut self,
        object: &Object<'a>,
        access: Access<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        let lineage = self.lineage(object.class);
        if let Some(mut found) = self.find(object.class, name) {
            found.owner = match found.owner.class == object.class {
                true => *object,
                false => self.seen_from(object, &found.owner),
            };
            // Whatever has a protocol's members can answer for it.
            if found.owner.class.unit.is_own() && self.lineage(found.owner.class).is_protocol {
                self.unresolved(name);
            }
            return Some(self.bind(found, access));
        }

        if name == "__new__" {
            return Some(self.callable(access.instance).into());
        }
        if let Some(Type::Class(&metaclass)) = lineage
            .metaclass
            .filter(|_| access.is_on_class && name != "__init__")
            && let Some(value) = self.member_for(metaclass, self.class_of(access.instance), name)
        {
            return Some(value);
        }
        if let Some(server) = self
            .find(object.class, "__getattr__")
            .filter(|_| !access.is_on_class)
        {
            let server = self.bind(server, access);
            self.refer_to(server.names);
            self.unresolved(name);
            return Some(self.call(server.ty, &[Id::STR]).into());
        }
        match lineage.outside_base() {
            Some(base) => Some(self.foreign_member(base, name)),
            None if name.starts_with("__") => Some(Type::Unknown.into()),
            None if self.is_closed(object.class) => None,
            None => Some(self.unresolved(name)),
        }
    }
}
