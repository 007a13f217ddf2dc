//! Compares types that wait for a type parameter. Only their forms can be, part by part.

use super::judge::{Aspect, Judge};
use super::ruling::Way;
use crate::check::{Fit, Site, Type, inferred_in};
use crate::syntax::{Flags, Role};

impl<'a> Judge<'_, 'a> {
    pub fn pair(&mut self, old: &[Type<'a>], new: &[Type<'a>]) {
        let pairs = old.iter().copied().zip(new.iter().copied());
        self.partners
            .extend(pairs.flat_map(|(old, new)| [(old, new), (new, old)]));
    }

    /// Pairs the type parameters of two declarations, those around them, and their `this`.
    pub fn pair_scopes(&mut self, old: Site<'a>, new: Site<'a>) {
        let [was, is] = [old, new].map(|site| self.checker.scope_of(site));
        self.pair(&was, &is);
        let [was, is] = [old, new].map(|site| self.checker.own_parameters(site));
        self.pair(&was, &is);
        self.pair(&[Type::Parameter(old)], &[Type::Parameter(new)]);
    }

    pub fn is_deferred(&mut self, ty: Type<'a>) -> bool {
        match ty {
            Type::Parameter(_) | Type::Tuple(..) => false,
            Type::Recursive(..) | Type::Template(_) => true,
            _ => self.checker.is_generic(ty),
        }
    }

    pub fn deferred(&mut self, given: Type<'a>, wanted: Type<'a>, way: Way) -> Fit {
        use Type as T;
        let (old, new) = way.sides(given, wanted);
        let form = match (old, new) {
            (T::KeyOf(_), T::KeyOf(_))
            | (T::Indexed(_), T::Indexed(_))
            | (T::Template(_), T::Template(_)) => Fit::Yes,
            (T::Intrinsic(was, _), T::Intrinsic(is, _)) => (was.word() == is.word()).into(),
            (T::Conditional(was, _), T::Conditional(is, _))
            | (T::Mapped(was, _), T::Mapped(is, _)) => self.forms(was, is, way),
            (T::Recursive(was, _), T::Recursive(is, _)) if was.word() == is.word() => {
                self.expose(was.word(), was, is, Aspect::Type(way));
                Fit::Yes
            }
            _ => Fit::No,
        };
        if form == Fit::Yes && self.all_equal(old.parts(), new.parts(), way) == Fit::Yes {
            return Fit::Yes;
        }

        match (given, wanted) {
            (T::Recursive(..), _) | (_, T::Recursive(..)) => {
                let (given, wanted) = (self.checker.unrolled(given), self.checker.unrolled(wanted));
                self.assignable(given, wanted, way)
            }
            _ if !given.has_parameters() && !wanted.has_parameters() => {
                self.checker.fits(given, wanted)
            }
            _ if self.is_deferred(wanted) => Fit::Maybe,
            _ => match self.checker.constraint(given) {
                Some(bound) => self.assignable(bound, wanted, way).max(Fit::Maybe),
                None => Fit::Maybe,
            },
        }
    }

    /// Whether they are one place in a declaration that the change does not reach.
    pub fn is_same_syntax(&self, old: Site<'a>, new: Site<'a>) -> bool {
        old.index == new.index
            && (old.module().is_standard() && std::ptr::eq(old.unit.facts, new.unit.facts)
                || self.reach.spares(old, new))
    }

    /// Of two conditional or two mapped types, in terms of their own parameters.
    fn forms(&mut self, old: Site<'a>, new: Site<'a>, way: Way) -> Fit {
        if self.is_same_syntax(old, new) {
            return Fit::Yes;
        }
        let types = [old, new].map(Type::Parameter);
        self.once(types, way, |judge| judge.parts_of_forms(old, new, way))
    }

    fn parts_of_forms(&mut self, old: Site<'a>, new: Site<'a>, way: Way) -> Fit {
        self.pair_scopes(old, new);
        let [was, is] = [old, new].map(|site| {
            let key = site.child(Role::Parameter).map(Type::Parameter);
            Vec::from_iter(inferred_in(site).chain(key))
        });
        self.pair(&was, &is);

        let modifiers = |site: Site| site.node().flags - Flags::SEALED;
        let is_alike = modifiers(old) == modifiers(new)
            && old
                .children()
                .map(Site::role)
                .eq(new.children().map(Site::role));
        let parts = old.children().zip(new.children()).map(|(old, new)| {
            let [was, is] = [old, new].map(|part| match part.role() {
                Role::Parameter => self.checker.part(part, Role::Type),
                _ => self.checker.written(part),
            });
            match old.role() {
                Role::Then | Role::Else | Role::Type => self.flows(was, is, way),
                _ => self.equal(was, is, way),
            }
        });
        if is_alike { Fit::all(parts) } else { Fit::No }
    }
}
