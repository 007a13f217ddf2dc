//! Compares what a name stood for with what it does, by their kinds.

use super::functions::Signatures;
use super::records::Record;
use super::{Judge, Subject, is_same_outside, rules};
use crate::check::{Checker, parameters_of};
use crate::facts::{Flags, UnitKind};
use crate::types::{Target, Type, UnitRef, Value};

/// What a public name stands for.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Function(UnitRef<'a>),
    Class(UnitRef<'a>),
    Property { is_settable: bool },
    Outside(&'a str),
    Value(Type<'a>),
}

impl<'a> Item<'a> {
    pub fn of(value: Value<'a>) -> Self {
        let definition = value.names.iter().find_map(|name| match name {
            Target::Definition(declared) if declared.is_own() => Some(*declared),
            _ => None,
        });
        let accessors = value.names.iter().filter_map(|name| match name {
            Target::Holder(module, id) => Some(module.unit(id)?.unit.flags()),
            _ => None,
        });
        let accessors = Flags::from_iter(accessors);
        let outside = value.names.iter().find_map(|name| match name {
            Target::Outside(path) => Some(*path),
            _ => None,
        });

        let held = match value.ty {
            Type::Class(Type::Instance(it)) if it.class.unit.is_own() && it.class.is_declared() => {
                Some(it.class.unit)
            }
            _ => None,
        };
        if accessors.intersects(Flags::ACCESSOR) {
            return Self::Property {
                is_settable: accessors.contains(Flags::SETTER),
            };
        }
        match (definition.or(held), outside) {
            (Some(class), _) if class.unit.kind == UnitKind::Class => Self::Class(class),
            (Some(function), _) => Self::Function(function),
            (None, Some(path)) => Self::Outside(path),
            (None, None) => Self::Value(value.ty),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Function(function) if function.unit.owner().is_empty() => "a function",
            Self::Function(_) => "a method",
            Self::Class(_) => "a class",
            Self::Property { .. } => "a property",
            Self::Outside(_) => "an import",
            Self::Value(_) => "a value",
        }
    }
}

impl<'a> Judge<'_, 'a> {
    /// Compares what a name stood for with what it does.
    pub fn compare_values(
        &mut self,
        subject: Subject<'a>,
        name: &str,
        old: Value<'a>,
        new: Value<'a>,
    ) {
        if let Some((old, new)) = Record::of_value(old).zip(Record::of_value(new)) {
            return self.compare_records(subject, name, &old, &new);
        }
        // Definitions under different conditions are each compared with their like.
        let (earlier, present) = (functions(old), functions(new));
        if earlier.len() > 1 && earlier.len() == present.len() {
            let pairs = earlier.into_iter().zip(present);
            return pairs.for_each(|(old, new)| self.compare_functions(old, new));
        }

        let (was, is) = (Item::of(old), Item::of(new));
        match (was, is) {
            (Item::Class(old), Item::Class(new)) => self.compare_classes(old, new),
            (Item::Function(old), Item::Function(new) | Item::Class(new)) => {
                self.compare_functions(old, new)
            }
            (Item::Value(Type::Function(old)), Item::Value(Type::Function(new)))
                if old.place.name().is_empty() && new.place.name().is_empty() =>
            {
                let lambdas = Signatures {
                    old: &parameters_of(old.place, false),
                    new: &parameters_of(new.place, false),
                    is_sure: true,
                };
                self.compare_signatures(subject, name, lambdas);
            }
            (Item::Outside(old), Item::Outside(new)) if is_same_outside(old, new) => {}
            (Item::Value(_), Item::Property { is_settable: false }) if !name.ends_with("__") => {
                self.report(
                    subject,
                    rules::SETTER_REMOVED,
                    format!("`{name}` is a property now, and cannot be assigned."),
                );
            }
            (
                Item::Property { .. } | Item::Value(_),
                Item::Property { .. } | Item::Value(_) | Item::Outside(_),
            ) => {}
            (Item::Value(ty), Item::Function(_) | Item::Class(_))
                if may_be_called(&mut self.sides.old, ty) => {}
            (Item::Outside(_), _) | (_, Item::Outside(_)) => {
                self.outlive(subject);
                self.doubt(format!("`{name}` comes from somewhere else now."))
            }
            (Item::Function(_) | Item::Class(_), Item::Value(ty))
                if may_be_called(&mut self.sides.new, ty) =>
            {
                self.doubt(format!(
                    "`{name}` is a computed value now, which cannot be compared with {}.",
                    was.noun()
                ));
            }
            // A decorator can make a property of a method.
            (Item::Property { .. } | Item::Value(_), Item::Function(function))
                if !self.sides.new.is_faithful(function) =>
            {
                self.doubt(format!(
                    "`{name}` has a decorator whose effect is not known."
                ));
            }
            (Item::Function(function), Item::Property { .. } | Item::Value(_))
                if !self.sides.old.is_faithful(function) =>
            {
                self.doubt(format!(
                    "`{name}` had a decorator whose effect is not known."
                ));
            }
            _ => {
                let reason = format!("`{name}` was {} and is {} now.", was.noun(), is.noun());
                self.report(subject, rules::KIND_CHANGED, reason);
            }
        }
    }
}

/// The plain functions that a value is a name for.
fn functions(value: Value<'_>) -> Vec<UnitRef<'_>> {
    let declared = value.names.iter().filter_map(|name| match *name {
        Target::Definition(declared) => Some(declared),
        Target::Holder(module, id) => module.unit(id),
        _ => None,
    });
    let is_plain = |it: &UnitRef| {
        it.unit.kind == UnitKind::Function && !it.unit.flags().intersects(Flags::ACCESSOR)
    };
    declared.filter(|it| it.is_own() && is_plain(it)).collect()
}

fn may_be_called<'a>(checker: &mut Checker<'a>, ty: Type<'a>) -> bool {
    ty.members().iter().any(|member| match member.bound() {
        Type::Instance(object) => {
            checker.find(object.class, "__call__").is_some()
                || checker.lineage(object.class).is_open
        }
        Type::Tuple(_) | Type::Module(_) => false,
        // Alone, it holds the place of a callback.
        Type::None => ty == Type::None,
        _ => true,
    })
}
