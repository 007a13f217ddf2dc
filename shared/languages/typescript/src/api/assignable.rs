//! Whether values of a type in one program fit its counterpart in the other.
//!
//! Declarations of one name are taken to fit, and are compared by themselves. So a break is told
//! where it was made, and not wherever the type is used.

use super::judge::{Aspect, Judge};
use super::ruling::Way;
use crate::check::{Fit, Flavor, GLOBAL, List, Site, Type};
use crate::stdlib;
use crate::syntax::Kind;

/// Deeper than this, two types cannot be compared.
const MAX_DEPTH: u32 = 40;

impl<'a> Judge<'_, 'a> {
    /// Whether each fits the other, though values go only one way.
    pub fn equal(&mut self, old: Type<'a>, new: Type<'a>, way: Way) -> Fit {
        match self.flows(old, new, way) {
            Fit::No => Fit::No,
            fit => fit.min(self.trial(|judge| judge.flows(old, new, way.flipped()))),
        }
    }

    pub fn flows(&mut self, old: Type<'a>, new: Type<'a>, way: Way) -> Fit {
        match way {
            Way::Out => self.assignable(new, old, way),
            Way::In => self.assignable(old, new, way),
        }
    }

    /// The way tells which of the two is the old one.
    pub fn assignable(&mut self, given: Type<'a>, wanted: Type<'a>, way: Way) -> Fit {
        use Type as T;
        match (given, wanted) {
            (T::Never, _) | (_, T::Any | T::Unknown) => return Fit::Yes,
            (T::Unresolved | T::Foreign, _) | (_, T::Unresolved | T::Foreign) => return Fit::Maybe,
            (T::Any, _) => return (wanted != T::Never).into(),
            _ if given.plain() == wanted.plain() && given.parts().is_empty() => return Fit::Yes,
            _ if self.partners.contains(&(given, wanted)) => return Fit::Yes,
            (T::Literal(..), T::Literal(..)) => return Fit::No,
            _ if self.depth >= MAX_DEPTH || !self.checker.step() => return Fit::Maybe,
            _ => {}
        }
        self.once([given, wanted], way, |judge| {
            judge.depth += 1;
            let fit = judge.composite(given, wanted, way);
            judge.depth -= 1;
            fit
        })
    }

    fn composite(&mut self, given: Type<'a>, wanted: Type<'a>, way: Way) -> Fit {
        use Type as T;
        let (old, new) = way.sides(given, wanted);
        match (given, wanted) {
            (T::Union(parts), _) => {
                Fit::all(parts.into_iter().map(|it| self.assignable(it, wanted, way)))
            }
            (_, T::Intersection(parts)) => {
                Fit::all(parts.into_iter().map(|it| self.assignable(given, it, way)))
            }
            (_, T::Union(parts)) => self.among(given, parts, way),
            (T::Intersection(parts), _) => {
                let likeliest = self.likeliest_first(wanted, parts);
                match Fit::any(
                    likeliest
                        .into_iter()
                        .map(|it| self.assignable(it, wanted, way)),
                ) {
                    Fit::Yes => Fit::Yes,
                    fit if has_members(wanted) => {
                        self.structure(given, wanted, way).max(fit.min(Fit::Maybe))
                    }
                    fit => fit,
                }
            }
            _ if self.is_deferred(given) || self.is_deferred(wanted) => {
                self.deferred(given, wanted, way)
            }
            (T::Parameter(_), _) => {
                let bound = self.checker.bound(given);
                self.assignable(bound, wanted, way)
            }
            (_, T::Parameter(_)) => Fit::No,

            (T::Outside(left, _), T::Outside(right, _))
                if left.trim_start_matches("node:") == right.trim_start_matches("node:") =>
            {
                // Whoever gets a component gives it its props.
                let is_component = left.starts_with("react:")
                    && (left.ends_with("FC") || left.contains("Component"));
                let way = if is_component { way.flipped() } else { way };
                self.all_equal(old.parts(), new.parts(), way)
                    .max(Fit::Maybe)
            }
            (T::Outside(..), _) | (_, T::Outside(..)) => match self.checker.fits(given, wanted) {
                _ if is_platform_class(given) && wanted.primitive().is_some()
                    || is_platform_class(wanted) && given.primitive().is_some() =>
                {
                    Fit::No
                }
                Fit::No
                    if !given.is_nullish()
                        && !wanted.is_nullish()
                        && !is_platform_class(wanted) =>
                {
                    Fit::Maybe
                }
                fit => fit,
            },
            (T::Enum(_), T::Enum(_)) => self.enums(given, wanted, way),
            (T::Module(_), T::Module(_)) => {
                if let (T::Module(old), T::Module(new), false) = (old, new, self.is_trial) {
                    self.exports("", old, new);
                }
                Fit::Yes
            }

            (
                T::Array(_, Flavor::Exact) | T::Tuple(_, Flavor::Exact),
                T::Array(_, Flavor::Widened) | T::Tuple(_, Flavor::Widened),
            ) => Fit::No,
            (T::Array(..) | T::Tuple(..), T::Array(element, _)) => {
                let given = self.checker.element_of(given);
                self.assignable(given, element.at(0), way)
            }
            (T::Tuple(given, _), T::Tuple(wanted, _)) => self.tuples(given, wanted, way),
            _ if !has_members(wanted) => self.checker.fits(given, wanted),
            _ if given.is_nullish() || given == T::Unknown => Fit::No,
            _ => self.objects(given, wanted, way),
        }
    }

    fn among(&mut self, given: Type<'a>, alternatives: List<'a>, way: Way) -> Fit {
        let likeliest = self.likeliest_first(given, alternatives);
        match Fit::any(
            likeliest
                .into_iter()
                .map(|it| self.assignable(given, it, way)),
        ) {
            Fit::Yes => Fit::Yes,
            fit => match self.checker.bound(given) {
                bound if bound != given => {
                    fit.max(self.assignable(bound, Type::Union(alternatives), way))
                }
                _ => fit,
            },
        }
    }

    fn likeliest_first(&mut self, ty: Type<'a>, candidates: List<'a>) -> Vec<Type<'a>> {
        let mut candidates = candidates.to_vec();
        candidates.sort_by_key(|&it| it.plain() != ty.plain() && !self.are_namesakes(it, ty));
        candidates
    }

    pub fn all_equal(&mut self, old: List<'a>, new: List<'a>, way: Way) -> Fit {
        let pairs = old
            .into_iter()
            .zip(new)
            .map(|(old, new)| self.equal(old, new, way));
        Fit::all(pairs).min((old.len() == new.len()).into())
    }

    fn enums(&mut self, given: Type<'a>, wanted: Type<'a>, way: Way) -> Fit {
        let (Type::Enum(own), Type::Enum(asked)) = (given, wanted) else {
            return Fit::No;
        };
        let whole = |site: Site<'a>| {
            if site.kind() == Kind::Enum {
                site
            } else {
                site.parent()
            }
        };
        let (old, new) = way.sides(whole(own), whole(asked));
        if old.word() != new.word() {
            return Fit::No;
        }
        self.expose(old.word(), old, new, Aspect::Value);
        (asked.kind() == Kind::Enum || own.word() == asked.word()).into()
    }

    fn tuples(&mut self, given: List<'a>, wanted: List<'a>, way: Way) -> Fit {
        let unwrapped = |ty: Type<'a>| {
            if let Type::Optional(inner) | Type::Rest(inner) = ty {
                inner.at(0)
            } else {
                ty
            }
        };
        let is_rest = |ty: &Type| matches!(ty, Type::Rest(_));
        if given.iter().position(is_rest) != wanted.iter().position(is_rest) {
            return Fit::Maybe;
        }
        let lacks_one = wanted.iter().enumerate().any(|(at, it)| {
            !matches!(it, Type::Optional(_))
                && given
                    .get(at)
                    .is_none_or(|it| matches!(it, Type::Optional(_)))
        });
        if lacks_one || given.len() > wanted.len() {
            return Fit::No;
        }
        Fit::all(
            given
                .into_iter()
                .zip(wanted)
                .map(|(given, wanted)| self.assignable(unwrapped(given), unwrapped(wanted), way)),
        )
    }
}

fn has_members(ty: Type) -> bool {
    matches!(
        ty,
        Type::Instance(..) | Type::Value(..) | Type::Object(..) | Type::Mapped(..)
    )
}

/// Of any other outside type, it is not known whether it is a class, a shape or a union.
fn is_platform_class(ty: Type) -> bool {
    let Type::Outside(name, _) = ty else {
        return false;
    };
    let global = name.split_once(':').filter(|&(module, _)| module == GLOBAL);
    global.is_some_and(|(_, name)| stdlib::is_platform(name) && !name.ends_with("Init"))
}
