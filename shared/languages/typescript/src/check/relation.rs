//! Whether a value of one type may stand where another is wanted.
//!
//! It serves to choose overloads, branches and alternatives, so it looks only a few members deep.

use super::operators::{ITERABLES, PROMISES};
use super::templates::match_template;
use super::unions::{is_empty_object, is_object};
use super::{Checker, Flavor, GLOBAL, List, Primitive, Type};
use crate::syntax::Kind;

/// Below this many members, types are taken to fit.
const DEPTH: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Self::Yes } else { Self::No }
    }
}

impl Fit {
    pub fn all(fits: impl IntoIterator<Item = Self>) -> Self {
        let mut fits = fits.into_iter();
        let worst = fits.try_fold(Self::Yes, |worst, fit| {
            (fit != Self::No).then_some(worst.min(fit))
        });
        worst.unwrap_or(Self::No)
    }

    pub fn any(fits: impl IntoIterator<Item = Self>) -> Self {
        let mut fits = fits.into_iter();
        let best = fits.try_fold(Self::No, |best, fit| {
            (fit != Self::Yes).then_some(best.max(fit))
        });
        best.unwrap_or(Self::Yes)
    }
}

impl<'a> Checker<'a> {
    pub fn fits(&mut self, given: Type<'a>, wanted: Type<'a>) -> Fit {
        self.relate(given, wanted, DEPTH)
    }

    pub fn relate(&mut self, given: Type<'a>, wanted: Type<'a>, depth: u8) -> Fit {
        use Type as T;
        match (given, wanted) {
            (T::Never, _) | (_, T::Any | T::Unknown) => Fit::Yes,
            (T::Unresolved | T::Foreign, _) | (_, T::Unresolved | T::Foreign) => Fit::Maybe,
            (_, T::Never) | (T::Unknown, _) => Fit::No,
            (T::Any, _) | (T::Undefined, T::Void) => Fit::Yes,
            _ if given.plain() == wanted.plain() => Fit::Yes,
            (T::Literal(..), T::Literal(..)) => Fit::No,
            (T::Literal(own, ..) | T::Primitive(own), T::Primitive(whole)) => (own == whole).into(),
            _ => self.remember(
                |it| &mut it.fits,
                (given, wanted, depth),
                Fit::Maybe,
                |checker| checker.relate_composite(given, wanted, depth),
            ),
        }
    }

    fn relate_composite(&mut self, given: Type<'a>, wanted: Type<'a>, depth: u8) -> Fit {
        use Type as T;
        match (given, wanted) {
            (T::Recursive(..), _) | (_, T::Recursive(..)) if depth == 0 => Fit::Yes,
            (T::Recursive(..), _) | (_, T::Recursive(..)) => {
                let (given, wanted) = (self.unrolled(given), self.unrolled(wanted));
                self.relate(given, wanted, depth - 1)
            }
            (T::Union(parts), _) => {
                Fit::all(parts.into_iter().map(|it| self.relate(it, wanted, depth)))
            }
            (_, T::Intersection(parts)) => {
                Fit::all(parts.into_iter().map(|it| self.relate(given, it, depth)))
            }
            (_, T::Union(parts)) => {
                match Fit::any(parts.into_iter().map(|it| self.relate(given, it, depth))) {
                    Fit::No => self.relate_bound(given, wanted, depth),
                    fit => fit,
                }
            }
            (T::Intersection(parts), _) => {
                match Fit::any(parts.into_iter().map(|it| self.relate(it, wanted, depth))) {
                    Fit::No if is_object(wanted) => self.relate_structure(given, wanted, depth),
                    fit => fit,
                }
            }
            _ if self.constraint(given).is_some() => self.relate_bound(given, wanted, depth),
            (_, T::Parameter(_)) => Fit::No,
            _ if self.constraint(wanted).is_some() => Fit::Maybe,

            _ if given.is_nullish() || wanted.is_nullish() => Fit::No,
            _ if is_empty_object(wanted) => Fit::Yes,
            (T::Outside(left, _), T::Outside(right, _)) if left == right => {
                self.relate_pairs(given.parts(), wanted.parts(), depth)
            }
            (T::Outside(..), _) | (_, T::Outside(..)) => self.relate_outside(given, wanted),
            (_, T::NonPrimitive) => is_object(given).into(),

            (T::Enum(member), T::Enum(whole)) => (member.parent() == whole).into(),
            (_, T::Enum(_)) => (given.primitive() == Some(Primitive::Number)).into(),
            (_, T::Primitive(whole)) => (self.primitive_of(given) == Some(whole)).into(),
            (T::Literal(Primitive::String, text, _), T::Template(template)) => {
                let holes = match_template(template, text);
                holes
                    .is_some_and(|it| {
                        it.iter()
                            .all(|&(hole, text)| hole != T::NUMBER || text.parse::<f64>().is_ok())
                    })
                    .into()
            }
            (T::Template(_), T::Template(_)) => Fit::Maybe,
            (_, T::Literal(..) | T::Template(_)) => Fit::No,

            (T::Tuple(given, _), T::Tuple(wanted, _)) => self.relate_tuples(given, wanted, depth),
            (_, T::Tuple(..)) => Fit::No,
            (_, T::Array(element, _)) => {
                let array = self
                    .ancestry(given)
                    .into_iter()
                    .find(|it| matches!(it, T::Array(..) | T::Tuple(..)));
                array.map_or(Fit::No, |array| {
                    let given = self.element_of(array);
                    self.relate(given, element.at(0), depth)
                })
            }
            (_, T::Instance(site, arguments)) => match self.as_instance_of(given, site) {
                Some(inherited) => self.relate_pairs(inherited, arguments, depth),
                None => self
                    .relate_standard(given, wanted, depth)
                    .unwrap_or_else(|| self.relate_structure(given, wanted, depth)),
            },
            _ => self.relate_structure(given, wanted, depth),
        }
    }

    fn relate_bound(&mut self, given: Type<'a>, wanted: Type<'a>, depth: u8) -> Fit {
        let bound = match given {
            Type::Enum(whole) if whole.kind() == Kind::Enum => {
                self.union(&Vec::from_iter(whole.children().map(Type::Enum)))
            }
            _ => self.bound(given),
        };
        if bound == given {
            Fit::No
        } else {
            self.relate(bound, wanted, depth)
        }
    }

    /// Type arguments may fit either way, since variance is not worked out.
    fn relate_pairs(&mut self, given: List<'a>, wanted: List<'a>, depth: u8) -> Fit {
        let Some(depth) = depth.checked_sub(1) else {
            return Fit::Yes;
        };
        Fit::all(given.into_iter().zip(wanted).map(|(given, wanted)| {
            match self.relate(given, wanted, depth) {
                Fit::No if self.relate(wanted, given, depth) == Fit::Yes => Fit::Maybe,
                fit => fit,
            }
        }))
    }

    /// The platform's types are taken to be classes, which nothing fits by its shape.
    fn relate_outside(&mut self, given: Type<'a>, wanted: Type<'a>) -> Fit {
        let is_platform = |ty| matches!(ty, Type::Outside(name, _) if name.starts_with(GLOBAL));
        match (given, wanted) {
            (Type::Outside(..), Type::Outside(..)) => Fit::Maybe,
            (_, Type::NonPrimitive) if is_platform(given) => Fit::Yes,
            (Type::Outside(..), _)
                if is_platform(given) && !self.member_names(wanted).is_empty() =>
            {
                Fit::No
            }
            (Type::Outside(..), _) if is_platform(given) && self.is_callable(wanted) => Fit::No,
            _ if self.ancestry(given).contains(&wanted) => Fit::Yes,
            _ if is_platform(wanted) && is_object(given) && self.is_closed(given) => Fit::No,
            _ => Fit::Maybe,
        }
    }

    fn relate_standard(&mut self, given: Type<'a>, wanted: Type<'a>, depth: u8) -> Option<Fit> {
        if wanted
            .as_standard(&["Function", "CallableFunction"])
            .is_some()
        {
            return Some(self.is_callable(given).into());
        }
        if wanted.as_standard(&["Object"]).is_some() {
            return Some(Fit::Yes);
        }
        if let Some(promised) = wanted.as_standard(&PROMISES) {
            let own = self.standard_ancestor(given, &PROMISES)?;
            return Some(self.relate_pairs(own, promised, depth));
        }
        let yielded = wanted
            .as_standard(&ITERABLES)
            .filter(|_| self.has_required_members(given, wanted))?;
        let element = self.element_of(given);
        Some(self.relate(element, yielded.at(0), depth.saturating_sub(1)))
    }

    fn relate_tuples(&mut self, given: List<'a>, wanted: List<'a>, depth: u8) -> Fit {
        let is_rest = |ty: &Type| matches!(ty, Type::Rest(_));
        let required = |list: List| {
            list.iter()
                .filter(|it| !matches!(it, Type::Rest(_) | Type::Optional(_)))
                .count()
        };
        let is_too_long = given.len() > wanted.len() || given.iter().any(is_rest);
        if required(given) < required(wanted) || (is_too_long && !wanted.iter().any(is_rest)) {
            return Fit::No;
        }
        let wanted = Type::Tuple(wanted, Flavor::Widened);
        Fit::all(given.into_iter().enumerate().map(|(position, element)| {
            let (given, wanted) = (
                self.union_of_elements(&[element]),
                self.element_at(wanted, position),
            );
            self.relate(given, wanted, depth)
        }))
    }
}
