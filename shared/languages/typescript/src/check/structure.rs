//! Whether the members, indexes and signatures of one type serve for those of another.

use super::{Checker, Fit, Invocation, Primitive, Signature, Type};
use crate::syntax::{Flags, Role};

impl<'a> Checker<'a> {
    pub fn has_required_members(&mut self, given: Type<'a>, wanted: Type<'a>) -> bool {
        self.member_names(wanted).iter().all(|name| {
            self.member(wanted, name).is_none_or(|it| it.is_optional())
                || self.selected(given, name).is_some()
        })
    }

    pub fn relate_structure(&mut self, given: Type<'a>, wanted: Type<'a>, depth: u8) -> Fit {
        if !self.has_required_members(given, wanted) {
            return if self.is_closed(given) {
                Fit::No
            } else {
                Fit::Maybe
            };
        }
        let calls = Fit::all([Invocation::Call, Invocation::New].map(|how| {
            let Some(&wanted) = self.signatures(wanted, how).first() else {
                return Fit::Yes;
            };
            let given = self.signatures(given, how);
            Fit::any(
                given
                    .iter()
                    .map(|&given| self.relate_signatures(given, wanted, depth)),
            )
        }));
        if calls == Fit::No || !self.shares_a_member(given, wanted) {
            return Fit::No;
        }
        let Some(depth) = depth.checked_sub(1) else {
            return calls;
        };

        let names = self.member_names(wanted).iter();
        let members = Fit::all(names.map(|name| {
            let Some((own, asked)) = self.member(given, name).zip(self.member(wanted, name)) else {
                return Fit::Yes;
            };
            if asked.flags.intersects(Flags::RESTRICTED) {
                return (own.sites == asked.sites).into();
            }
            if own.is_optional() && !asked.is_optional() || asked.is_method() {
                return (asked.is_optional() || !own.is_optional()).into();
            }
            let (own, asked) = (self.type_of_member(own), self.type_of_member(asked));
            self.relate(own, asked, depth)
        }));
        calls
            .min(members)
            .min(self.relate_index(given, wanted, depth))
    }

    /// A type whose members are all optional, or that has only an index, takes no stranger.
    fn shares_a_member(&mut self, given: Type<'a>, wanted: Type<'a>) -> bool {
        let names = self.member_names(wanted);
        let has_nothing = self.member_names(given).is_empty() && !self.is_callable(given);
        match names {
            [] => {
                given.primitive().is_none() || self.index_type(wanted, Primitive::String).is_none()
            }
            _ if has_nothing || self.is_callable(wanted) || !self.is_closed(wanted) => true,
            _ => {
                names
                    .iter()
                    .any(|name| self.selected(given, name).is_some())
                    || (given.primitive().is_none()
                        && self.index_type(wanted, Primitive::String).is_some())
            }
        }
    }

    fn relate_index(&mut self, given: Type<'a>, wanted: Type<'a>, depth: u8) -> Fit {
        let Some(value) = self
            .index_type(wanted, Primitive::String)
            .filter(|&it| it != Type::Any)
        else {
            return Fit::Yes;
        };
        if let Some(own) = self.index_type(given, Primitive::String) {
            return self.relate(own, value, depth);
        }
        if !matches!(
            given,
            Type::Object(..) | Type::Mapped(..) | Type::Intersection(_) | Type::Module(_)
        ) {
            return Fit::No;
        }
        let names = self.member_names(given).iter();
        Fit::all(names.map(|name| {
            let own = self.property(given, name);
            let own = self.defined(own);
            self.relate(own, value, depth)
        }))
    }

    /// A function whose result is inferred is not read for this: its body may wait on the call.
    fn relate_signatures(&mut self, given: Signature<'a>, wanted: Signature<'a>, depth: u8) -> Fit {
        let required = given.shape().iter().filter(|it| it.is_required()).count();
        let needs_more = required > 0 && self.parameter_type(wanted, required - 1).is_none();
        let narrows = self.predicate(wanted).is_some_and(|it| !it.asserts);
        if needs_more || (narrows && self.predicate(given).is_none()) {
            return Fit::No;
        }

        let asked = self.result(wanted);
        let is_plain = given.generics.is_empty() && wanted.generics.is_empty();
        if depth == 0 || !is_plain || matches!(asked, Type::Void | Type::Any | Type::Unknown) {
            return Fit::Yes;
        }
        let is_readable = given.site.child(Role::Type).is_some()
            || given.site.has(Flags::ARROW)
                && given.parameters().all(|it| it.child(Role::Type).is_some());
        if !is_readable && given.instance.is_none() {
            return Fit::Yes;
        }
        let own = self.result(given);
        self.relate(own, asked, depth - 1)
    }
}
