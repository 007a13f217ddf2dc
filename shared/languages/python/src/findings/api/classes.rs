//! Compares two versions of a class, member by member.

use std::ptr;

use itertools::Itertools;

use super::records::Record;
use super::values::Item;
use super::{Judge, rules, subject_of};
use crate::check::{Checker, Found, Lineage};
use crate::facts::{Flags, Id, Op};
use crate::special::Special;
use crate::types::{Object, Place, Target, Type, UnitRef, Value};
use crate::{ids, roles};

/// A class with what it inherits.
#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub place: Place<'a>,
    pub lineage: &'a Lineage<'a>,
}

impl<'a> Class<'a> {
    fn of(checker: &mut Checker<'a>, declared: UnitRef<'a>) -> Self {
        let place = declared.definition();
        Self {
            place,
            lineage: checker.lineage(place),
        }
    }

    /// It and its ancestors.
    pub fn classes(self) -> impl Iterator<Item = Place<'a>> {
        [self.place]
            .into_iter()
            .chain(self.lineage.ancestor_classes())
    }

    /// The names that it has from the tree's own code, each once.
    pub fn members(self) -> impl Iterator<Item = &'a str> {
        let own = self
            .classes()
            .filter(|it| it.unit.is_own() && it.is_declared());
        let names = own.flat_map(|class| {
            let real = class
                .unit
                .unit
                .bindings
                .iter()
                .filter(move |it| class.code().op(it.value) != Op::TypeParameter);
            real.map(move |binding| class.code().text(binding.name))
        });
        names.unique()
    }

    pub fn is_frozen(self) -> bool {
        let (unit, code) = (self.place.unit.unit, self.place.code());
        let says_so = |it: Id| {
            code.name(it) == "frozen" || code.keyword(code.operands(it), "frozen") == Some(Id::TRUE)
        };
        self.lineage.inherits("NamedTuple")
            || unit.flags().contains(Flags::DATACLASS) && unit.decorators().any(says_so)
    }

    pub fn is_record(self) -> bool {
        self.lineage.flags.contains(Flags::DATACLASS)
            || self.lineage.inherits("NamedTuple")
            || self.lineage.is_typed_dict()
    }
}

pub fn is_public(name: &str) -> bool {
    !name.starts_with('_') || Special::of(name) == Some(Special::Needed)
}

/// The member that an instance gets, whether or not it is typed.
fn nearest<'a>(checker: &mut Checker<'a>, class: Class<'a>, name: &str) -> Option<Found<'a>> {
    let mut stored = None;
    for class in class.classes() {
        match checker.own_member(Object::bare(class), name) {
            // What a method assigns to `self` goes through an inherited property.
            Some(found) if found.is_stored() => stored = stored.or(Some(found)),
            Some(found) => return Some(found),
            None => {}
        }
    }
    stored
}

/// Whether two members are sure to compare as equal, which most do.
fn are_alike(was: Found, is: Found) -> bool {
    let methods = was.method().zip(is.method());
    was.is_stored() && is.is_stored()
        || methods.is_some_and(|(was, is)| {
            was.unit.outline.hashes.header == is.unit.outline.hashes.header
                && was
                    .unit
                    .decorators()
                    .chain(is.unit.decorators())
                    .next()
                    .is_none()
                && was.unit.flags() == is.unit.flags()
        })
}

fn is_abstract(member: Option<Found>) -> bool {
    let method = member.and_then(Found::method);
    method.is_some_and(|it| it.unit.flags().contains(Flags::ABSTRACT))
}

/// Of a member that is written `name = property(…)`, whether it has a setter.
fn made_with_setter(member: Found) -> Option<bool> {
    let code = member.place.code();
    let (Op::Call, _, [maker, arguments @ ..]) = code.read(*member.place.operands().first()?)
    else {
        return None;
    };
    let second = arguments
        .get(1)
        .copied()
        .filter(|&it| code.op(it) != Op::Keyword);
    let setter = second.or_else(|| code.keyword(arguments, "fset"));
    (code.name(*maker) == "property").then(|| setter.is_some_and(|it| it != Id::NONE))
}

impl<'a> Judge<'_, 'a> {
    pub fn compare_classes(&mut self, old: UnitRef<'a>, new: UnitRef<'a>) {
        if !self.compared.insert((old, new)) {
            return;
        }
        let (old, new) = (
            Class::of(&mut self.sides.old, old),
            Class::of(&mut self.sides.new, new),
        );
        // Classes that are made of the very same files cannot differ.
        let text = |class: Place<'a>| {
            (
                ptr::from_ref(class.unit.module.source()),
                &class.unit.unit.id,
            )
        };
        if old.classes().map(text).eq(new.classes().map(text))
            && old.lineage.outside == new.lineage.outside
        {
            return;
        }

        if let Some((was, is)) = Record::of_class(old.place).zip(Record::of_class(new.place)) {
            self.compare_records(old.place.unit.into(), old.place.name(), &was, &is);
        }
        let lost_bases = self.compare_bases(old, new);
        let is_compared = |name: &&str| {
            !roles::is_private(name)
                && !matches!(
                    *name,
                    "__init__" | "__new__" | "__post_init__" | "__slots__"
                )
        };
        for name in old.members().filter(is_compared) {
            let was = nearest(&mut self.sides.old, old, name);
            let Some(was) = was.filter(|was| !lost_bases.contains(&was.owner.class)) else {
                continue;
            };
            let is_offered = is_public(name)
                || Special::of(name) == Some(Special::Custom) && was.method().is_some();
            match nearest(&mut self.sides.new, new, name) {
                Some(is) if are_alike(was, is) => {}
                Some(is) if is_public(name) || was.is_typed && is.is_typed => {
                    self.compare_members(old, name, was, is)
                }
                Some(_) => {}
                None if is_offered => self.remove_member(old, new, name, was),
                None => {}
            }
        }
        self.compare_obligations(old, new);
        self.compare_constructors(old, new);
    }

    fn compare_members(&mut self, class: Class<'a>, name: &str, was: Found<'a>, is: Found<'a>) {
        let owner = was.owner.class.unit;
        let full_name = format!("{}.{name}", ids::name_of(&owner.unit.id));
        let (before, after) = (
            self.sides.old.value_at(was.place),
            self.sides.new.value_at(is.place),
        );
        let subject = subject_of(before).unwrap_or(owner.into());
        if !is.owner.class.unit.is_own() {
            return self.outlive(subject);
        }
        let is_settable = |member, value| match Item::of(value) {
            Item::Property { is_settable } => Some(is_settable),
            _ => made_with_setter(member),
        };
        if (is_settable(was, before), is_settable(is, after)) == (Some(true), Some(false)) {
            let reason = format!("`{full_name}` can no longer be assigned.");
            return self.report(subject, rules::SETTER_REMOVED, reason);
        }

        // A constant is not for assigning to, nor is the field of a frozen record.
        let is_fixed = class.is_frozen() || !name.contains(char::is_lowercase);
        let is_harmless = is_fixed
            && matches!(
                (Item::of(before), Item::of(after)),
                (Item::Value(_), Item::Property { .. })
            );
        // Which class an attribute holds is its value, like any other.
        let is_setting = |value: Value| {
            matches!(value.names.first(), Some(Target::Holder(..)))
                && !matches!(Item::of(value), Item::Function(_) | Item::Property { .. })
        };
        let is_property = |value| matches!(Item::of(value), Item::Property { .. });
        let reads_alike = (is_setting(before) || is_property(before)) && is_setting(after)
            || is_setting(before) && is_settable(is, after) == Some(true);
        if !is_harmless && !reads_alike {
            self.compare_values(subject, &full_name, before, after);
        }
    }

    fn remove_member(&mut self, old: Class<'a>, new: Class<'a>, name: &'a str, was: Found<'a>) {
        let (before, class) = (
            self.sides.old.value_at(was.place),
            ids::name_of(&old.place.unit.unit.id),
        );
        let subject = subject_of(before).unwrap_or(was.owner.class.unit.into());
        let has_standard_base =
            new.classes().any(|it| !it.unit.is_own()) && !new.lineage.inherits("BaseException");
        if Special::of(name) == Some(Special::Needed) && has_standard_base
            || new.lineage.is_open && calls_super(before, name)
        {
            return self.outlive(subject);
        }
        let is_dynamic = new.lineage.is_open
            || new.lineage.flags.contains(Flags::EXTENSIBLE)
                && matches!(Item::of(before), Item::Value(_))
            || self.sides.new.find(new.place, "__getattr__").is_some() && !roles::is_special(name);
        if is_dynamic {
            self.outlive(subject);
            return self.doubt(format!(
                "`{class}` no longer declares `{name}`, but may inherit or supply it."
            ));
        }

        match was.owner.class != old.place && self.survives(subject) {
            true => self.report(
                old.place.unit.into(),
                rules::NO_LONGER_INHERITED,
                format!("`{class}` no longer has `{name}`."),
            ),
            false => self.report(
                subject,
                rules::REMOVED,
                format!("`{}` was removed.", ids::name_of(subject.id)),
            ),
        }
    }

    /// What those who extend or implement a class must add.
    fn compare_obligations(&mut self, old: Class<'a>, new: Class<'a>) {
        let (subject, class) = (old.place.unit.into(), ids::name_of(&old.place.unit.unit.id));
        for name in new.members() {
            let (was, is) = (
                nearest(&mut self.sides.old, old, name),
                nearest(&mut self.sides.new, new, name),
            );
            let is_required = !roles::is_special(name)
                || is_public(name)
                || Special::of(name) == Some(Special::Custom)
                    && is.and_then(Found::method).is_some();

            if is_abstract(is) && !is_abstract(was) {
                self.report(
                    subject,
                    rules::ABSTRACT_MEMBER_ADDED,
                    format!("Subclasses of `{class}` must now implement `{name}`."),
                );
            } else if was.is_none()
                && old.lineage.is_protocol
                && new.lineage.is_protocol
                && is_required
            {
                self.report(
                    subject,
                    rules::PROTOCOL_MEMBER_ADDED,
                    format!("Whatever implements `{class}` must now have `{name}`."),
                );
            } else if was.is_none() && is_public(name) {
                self.grow();
            }
        }
    }
}

/// Whether a method calls the one that it overrides, which shows that there is one.
fn calls_super(method: Value, name: &str) -> bool {
    let Type::Function(function) = method.ty else {
        return false;
    };
    let code = function.place.code();
    let is_super = |object| match code.read(object) {
        (Op::Call, _, &[callee, ..]) => code.name(callee) == "super",
        (op, ..) => op == Op::Super,
    };
    code.ids().any(|id| match code.read(id) {
        (Op::Attribute, member, &[object]) => member == name && is_super(object),
        _ => false,
    })
}
