//! The uses in the unit being linked that are sure to fail.

use std::iter;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{Checker, listed};
use crate::facts::{Flags, Id, Op};
use crate::types::{Module, Object, Place, Receiver, Target, Type, Value};

/// A use that fails as the tree stands. It is a broken use if it did not fail before a change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    pub node: Id,
    pub name: SmolStr,
    pub kind: FaultKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum FaultKind {
    /// The module or class with the id `owner` in a file has nothing of the name.
    Missing { path: SmolStr, owner: SmolStr },
    /// It assigns to a property without a setter, of the class with the id `owner` in a file.
    ReadOnly { path: SmolStr, owner: SmolStr },
    /// No fixture of the tree has the name, though a plugin's may.
    NoFixture,
    /// The arguments do not fit a function or class of a file, which is called with or without a receiver.
    Misfit {
        path: SmolStr,
        id: SmolStr,
        is_bound: bool,
    },
}

impl FaultKind {
    pub(super) fn missing_from(module: Module) -> Self {
        Self::Missing {
            path: module.0.path.clone(),
            owner: SmolStr::default(),
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn fault(&mut self, name: &str, kind: FaultKind) {
        let node = self.frame.node;
        let is_expected = self.code().node(node).is_some_and(|node| node.is_tentative);
        if let Some(notes) = self.frame.notes.as_mut().filter(|_| !is_expected) {
            let name = name.into();
            notes.faults.push(Fault { node, name, kind });
        }
    }

    pub(super) fn miss_global(&mut self, name: &str) {
        let module = self.frame.unit.module;
        if self.is_linking() && !name.starts_with("__") && !self.has_unseen_names(module) {
            self.fault(name, FaultKind::missing_from(module));
        }
    }

    /// Notes the names that the module being linked lists in `__all__` and lacks.
    pub fn check_exports(&mut self) {
        let module = self.frame.unit.module;
        let Some((body, all)) = self.binding_in(module, "__all__") else {
            return;
        };
        for entry in listed(body.at(all.value)) {
            if entry.op() == Op::Text && self.module_member(module, entry.name()).is_none() {
                self.frame.node = entry.id;
                self.miss_global(entry.name());
            }
        }
    }

    /// Notes that a module, or an instance of one class, has no such member.
    pub(super) fn miss(&mut self, object: Type<'a>, name: &str) {
        let mut members = object.members().iter().filter(|&&it| it != Type::None);
        let declaring =
            |instance: Type<'a>| Some(instance.class().filter(|it| it.is_declared())?.unit);
        let owner = match (members.next().map(|it| it.bound()), members.next()) {
            (Some(Type::Module(module)), None) => module.body(),
            (Some(Type::Class(&instance)), None) => declaring(instance),
            (Some(Type::Super(parent)), None) => {
                let ancestors = self.lineage(parent.class).ancestors;
                ancestors
                    .first()
                    .map(|it| it.class.unit)
                    .filter(|_| self.is_closed(parent.class))
            }
            (Some(instance), None) => declaring(instance),
            _ => None,
        };
        if let Some(owner) = owner.filter(|owner| owner.is_own()) {
            let (path, owner) = (owner.module.0.path.clone(), owner.unit.id.clone());
            self.fault(name, FaultKind::Missing { path, owner });
        }
    }

    pub(super) fn check_store(&mut self, object: Type<'a>, name: &str) {
        if let Some(class) = self.judged_class(object)
            && self.is_read_only(class, name)
        {
            let (path, owner) = (class.unit.module.0.path.clone(), class.unit.unit.id.clone());
            self.fault(name, FaultKind::ReadOnly { path, owner });
        }
    }

    /// Whether a class's member is a property with only a getter.
    pub fn is_read_only(&mut self, class: Place<'a>, name: &str) -> bool {
        let ancestors = self.lineage(class).ancestors.iter().copied();
        let owners = iter::once(Object::bare(class)).chain(ancestors);
        let mut members = owners.filter_map(|owner| self.own_member(owner, name));
        let Some(method) = members
            .find(|it| !it.is_stored())
            .and_then(|it| it.method())
        else {
            return false;
        };
        let flags = self
            .unit(method.module, &method.unit.id)
            .map(|it| it.unit.flags());
        flags.is_some_and(|it| it & (Flags::ACCESSOR | Flags::ABSTRACT) == Flags::GETTER)
            && self.find(class, "__setattr__").is_none()
            && self.is_closed(class)
    }

    /// Notes syntax on an instance whose class lacks the special method for it.
    pub(super) fn check_syntax(&mut self, op: Op, name: &str, operands: &[Id]) {
        let (method, object) = match (op, name, operands) {
            (Op::Subscript | Op::Slice | Op::Item(_), "", &[object, ..]) => ("__getitem__", object),
            (Op::Operator, "__setitem__" | "__delitem__", &[object]) => (name, object),
            (Op::Enter { is_async: false }, _, &[object]) => ("__enter__", object),
            (Op::Enter { is_async: true }, _, &[object]) => ("__aenter__", object),
            (Op::Call, _, &[object, ..]) => ("__call__", object),
            _ => return,
        };
        let object = self.ty(object);
        let Some(class) = self.judged_class(object) else {
            return;
        };
        let lineage = self.lineage(class);
        if self.find(class, method).is_none()
            && !lineage.is_typed_dict()
            && lineage.ancestor_classes().all(|it| it.unit.is_own())
            && self.is_closed(class)
        {
            self.miss(object, method);
        }
    }

    /// The tree's own class of an instance, if faults are being noted.
    fn judged_class(&self, object: Type<'a>) -> Option<Place<'a>> {
        let class = object.class().filter(|_| self.is_linking());
        class.filter(|class| class.unit.is_own() && class.is_declared())
    }

    pub(super) fn check_arguments(&mut self, callee: Value<'a>, arguments: &[Id]) {
        if !self.is_linking()
            || !callee
                .names
                .iter()
                .any(|it| matches!(it, Target::Definition(_)))
        {
            return;
        }
        let (unit, is_bound) = match callee.ty {
            Type::Function(function) if function.place.is_declared() => (
                function.place.unit,
                matches!(function.receiver, Receiver::Bound(_)),
            ),
            Type::Class(Type::Instance(object)) if object.class.is_declared() => {
                (object.class.unit, true)
            }
            _ => return,
        };
        if unit.is_own()
            && self
                .misfit(unit, is_bound, self.code(), arguments)
                .is_some()
        {
            let (path, id) = (unit.module.0.path.clone(), unit.unit.id.clone());
            self.fault(
                unit.unit.short_name(),
                FaultKind::Misfit { path, id, is_bound },
            );
        }
    }
}
