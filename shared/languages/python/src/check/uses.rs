//! What the unit being linked uses.

use codewake_engine::graph::Relation;

use super::Checker;
use crate::facts::Id;
use crate::types::{Place, Target, Type, Value};

#[derive(Clone, Copy)]
pub struct Use<'a> {
    /// [`Relation::Dispatch`] says that an instance of the target goes to outside code.
    pub relation: Relation,
    pub target: Target<'a>,
    pub node: Id,
}

impl<'a> Checker<'a> {
    pub(super) fn is_linking(&self) -> bool {
        self.frame.notes.is_some()
    }

    pub(super) fn note(&mut self, relation: Relation, target: Target<'a>) {
        let node = self.frame.node;
        if let Some(notes) = &mut self.frame.notes {
            notes.uses.push(Use {
                relation,
                target,
                node,
            });
        }
    }

    /// Runs `work` without noting what it uses.
    pub(super) fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let notes = self.frame.notes.take();
        let result = work(self);
        self.frame.notes = notes;
        result
    }

    pub(super) fn refer_to(&mut self, names: &[Target<'a>]) {
        for &name in names {
            self.note(Relation::References, name);
        }
    }

    /// Notes a call of what the callee names, and of whatever else it is known to hold.
    pub(super) fn note_call(&mut self, callee: Value<'a>) {
        if !self.is_linking() {
            return;
        }
        for &name in callee.names {
            if !matches!(name, Target::Holder(..)) {
                self.note(Relation::Calls, name);
            }
        }

        for &ty in callee.ty.members() {
            match ty.bound() {
                Type::Class(instances) => {
                    for class in instances.members().iter().filter_map(|it| it.class()) {
                        let is_named = callee.names.contains(&Target::Definition(class.unit));
                        let relation = if is_named {
                            Relation::Calls
                        } else {
                            Relation::MayCall
                        };
                        self.note_construction(class, relation);
                    }
                }
                Type::Function(function) if function.place.is_declared() => {
                    let target = Target::Definition(function.place.unit);
                    if !callee.names.contains(&target) {
                        self.note(Relation::MayCall, target);
                    }
                }
                _ => {}
            }
        }
    }

    fn note_construction(&mut self, class: Place<'a>, relation: Relation) {
        if class.is_declared() {
            self.note(relation, Target::Definition(class.unit));
        }
        for constructor in ["__init__", "__new__"] {
            let Some(found) = self.find(class, constructor) else {
                continue;
            };
            let relation = if found.owner.class == class {
                relation
            } else {
                Relation::MayCall
            };
            for &name in self.value_at(found.place).names {
                match name {
                    Target::Definition(_) => self.note(relation, name),
                    _ => self.note(Relation::References, name),
                }
            }
        }
    }
}
