//! What a test or an assignment adds to what is known of a value.

use super::Checker;
use crate::facts::Id;
use crate::standard;
use crate::types::Type;

impl<'a> Checker<'a> {
    /// A value where `isinstance(value, classes)` holds, or does not.
    pub(super) fn narrow(&mut self, value: Id, classes: Id, holds: bool) -> Type<'a> {
        let (value, classes) = (self.ty(value), self.ty(classes));
        let classes = self.instances_of(classes);
        if holds {
            return self.intersect(value, classes);
        }

        let rest = self.map(value, |this, member| {
            let is_covered = classes
                .members()
                .iter()
                .any(|&class| this.is_instance(member, class));
            if is_covered { Type::Never } else { member }
        });
        // An annotation can be wrong, and the code that allows for that still runs.
        if rest == Type::Never {
            Type::Unknown
        } else {
            rest
        }
    }

    /// A value that a function has accepted, which tells its type if that is a guard.
    pub(super) fn guarded(&mut self, value: Id, guard: Id) -> Type<'a> {
        let guard = self.ty(guard);
        match self.call(guard, &[value]) {
            Type::Instance(result) if result.class.is_standard("_Guard") => {
                result.arguments.first().map_or(Type::Unknown, |it| it.1)
            }
            _ => self.ty(value),
        }
    }

    fn intersect(&mut self, value: Type<'a>, classes: Type<'a>) -> Type<'a> {
        let both = self.map(value, |this, member| {
            this.map(classes, |this, class| match member.bound() {
                bound @ Type::Union(_) => this.intersect(bound, class),
                _ if this.is_instance(member, class) => member,
                Type::Unknown | Type::Foreign(_) | Type::Callable(_) => class,
                bound if this.is_instance(class, bound) => this.inherit_arguments(class, bound),
                _ => Type::Never,
            })
        });
        // Some class may inherit from both.
        if both == Type::Never {
            self.union(&[classes, value])
        } else {
            both
        }
    }

    /// A `Sequence[T]` that is a list is a `list[T]`.
    fn inherit_arguments(&mut self, class: Type<'a>, base: Type<'a>) -> Type<'a> {
        match (class, base) {
            (Type::Instance(class), Type::Instance(base)) if !class.class.unit.is_own() => self
                .applied(
                    class.class,
                    &Vec::from_iter(base.arguments.iter().map(|it| it.1)),
                ),
            _ => class,
        }
    }

    /// Whether every value of one type is an instance of the other's class.
    fn is_instance(&mut self, value: Type<'a>, class: Type<'a>) -> bool {
        match (value.bound(), class) {
            (Type::Instance(value), Type::Instance(class)) => {
                self.is_subclass(value.class, class.class)
            }
            (Type::Tuple(_), Type::Instance(class)) => {
                self.is_subclass(standard::class("tuple"), class.class)
            }
            (Type::Instance(value), Type::Foreign(class)) => {
                self.lineage(value.class).outside.contains(&class)
            }
            (Type::Foreign(value), Type::Foreign(class)) => value == class,
            (Type::Class(_), Type::Class(_)) | (Type::None, Type::None) => true,
            _ => false,
        }
    }

    /// A name or attribute of a declared type, just after it was given a value.
    pub(super) fn assigned(&mut self, value: Id, declared: Type<'a>) -> Type<'a> {
        let value = self.ty(value);
        self.map(value, |this, value| {
            let is_alike =
                |option: &&Type| option.class().is_some() && option.class() == value.class();
            match (declared.members().iter().find(is_alike), value.bound()) {
                (Some(&option), _) => option,
                _ if declared == Type::Unknown => value,
                (None, Type::Instance(object)) if object.class.unit.is_own() => value,
                (None, Type::None | Type::Function(_) | Type::Class(_) | Type::Module(_)) => value,
                (None, Type::Instance(_)) => {
                    let options = declared.members().iter().copied();
                    let fitting =
                        Vec::from_iter(options.filter(|&option| this.is_instance(value, option)));
                    if fitting.is_empty() {
                        declared
                    } else {
                        this.union(&fitting)
                    }
                }
                _ => declared,
            }
        })
    }
}
