//! Compares two object types: by name if they share one, and else member by member.

use super::judge::{Aspect, Judge};
use super::ruling::{Ruling, Way};
use crate::check::{Fit, Primitive, Site, Type};
use crate::syntax::{Kind, Role};

impl<'a> Judge<'_, 'a> {
    pub fn are_namesakes(&self, left: Type<'a>, right: Type<'a>) -> bool {
        let names = declaration_of(left).zip(declaration_of(right));
        std::mem::discriminant(&left) == std::mem::discriminant(&right)
            && names.is_some_and(|(left, right)| {
                left.word() == right.word()
                    && left.module().is_standard() == right.module().is_standard()
            })
    }

    pub fn objects(&mut self, given: Type<'a>, wanted: Type<'a>, way: Way) -> Fit {
        let ancestry = self.checker.ancestry(given);
        let namesake = ancestry
            .into_iter()
            .find(|&it| self.are_namesakes(it, wanted));
        let own = namesake.and_then(declaration_of);
        let (Some(given), Some(own), Some(asked)) = (namesake, own, declaration_of(wanted)) else {
            return self.structure(given, wanted, way);
        };

        // An object type in an alias has that alias's arguments for its scope, and a new parameter has a default.
        let pairs = given.parts().into_iter().zip(wanted.parts());
        if own.module().is_standard() {
            return Fit::all(pairs.map(|(given, wanted)| self.assignable(given, wanted, way)));
        }
        let (old, new) = way.sides(own, asked);
        let aspect = match given {
            Type::Value(..) => Aspect::Value,
            _ if old.kind() == Kind::Class => Aspect::Type(Way::Out),
            _ => Aspect::Type(way),
        };
        self.expose(old.word(), old, new, aspect);

        // Where a type argument goes is not worked out, so it is taken to go with its type.
        let mut arguments = pairs.map(|(given, wanted)| way.sides(given, wanted));
        if arguments.all(|(old, new)| self.equal(old, new, way) == Fit::Yes) {
            return Fit::Yes;
        }
        self.structure(given, wanted, way)
    }

    pub fn structure(&mut self, given: Type<'a>, wanted: Type<'a>, way: Way) -> Fit {
        if wanted.as_standard(&["Function", "Object"]).is_some() {
            return self.checker.fits(given, wanted);
        }
        let absent = if self.checker.is_closed(given) {
            Fit::No
        } else {
            Fit::Maybe
        };
        let names = self.checker.member_names(wanted).iter();
        let mut pairs = Vec::new();
        for &name in names {
            match (
                self.checker.selected(given, name),
                self.public_member(wanted, name),
            ) {
                (_, None) => {}
                (None, Some(asked)) if asked.is_optional() => {}
                (None, Some(_)) => return absent,
                (Some(own), Some(asked)) if own.is_optional() && !asked.is_optional() => {
                    return Fit::No;
                }
                (Some(own), Some(asked)) => pairs.push((own, asked)),
            }
        }

        // An option that is gone fails every literal that names it, and a property every read.
        let (old, new) = way.sides(given, wanted);
        let is_plain = |ty| matches!(ty, Type::Object(..) | Type::Mapped(..));
        if is_plain(old)
            && is_plain(new)
            && self.checker.is_closed(new)
            && self.checker.index_type(new, Primitive::String).is_none()
        {
            let mut names = self.checker.member_names(old).iter();
            if names.any(|name| {
                self.public_member(old, name).is_some() && self.checker.member(new, name).is_none()
            }) {
                return Fit::No;
            }
        }

        let members = Fit::all(pairs.into_iter().map(|(own, asked)| {
            let is_method = asked.is_method() && !own.is_optional();
            let [own, asked] = [own, asked].map(|it| self.checker.type_of_member(it));
            let [own, asked] = [own, asked].map(|it| self.checker.widened(it));
            match self.assignable(own, asked, way) {
                Fit::No if is_method && way == Way::In => self.assignable(asked, own, Way::Out),
                fit => fit,
            }
        }));
        if members == Fit::No {
            return members;
        }

        let indexes = Fit::all([Primitive::String, Primitive::Number].map(|key| {
            match [given, wanted].map(|ty| self.checker.index_type(ty, key)) {
                [Some(own), Some(asked)] => self.assignable(own, asked, way),
                [None, Some(asked)] if asked != Type::Any => {
                    self.checker.fits(given, wanted).min(Fit::Maybe)
                }
                _ => Fit::Yes,
            }
        }));
        let calls = match self
            .invocations([old, new], way)
            .and(self.outside_bases([old, new]))
        {
            Ruling::Same | Ruling::Grown => Fit::Yes,
            Ruling::Unknown => Fit::Maybe,
            Ruling::Broken(..) => Fit::No,
        };
        let fit = members.min(indexes).min(calls);
        if fit == Fit::Yes && !self.is_trial && is_plain(old) && is_plain(new) {
            let [was, is] = [old, new].map(|ty| self.checker.member_names(ty).len());
            self.has_grown |= is > was;
        }
        fit
    }
}

/// The class, interface or alias that gives a type its name.
fn declaration_of(ty: Type) -> Option<Site> {
    let site = match ty {
        Type::Instance(site, _) => site,
        Type::Value(site, _) if site.role() == Role::Statement => site,
        Type::Object(site, ..) if site.parent().kind() == Kind::Alias => site.parent(),
        _ => return None,
    };
    (site.outline().is_some() && !site.word().is_empty()).then_some(site)
}
