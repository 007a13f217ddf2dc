//! What a test says of a reference's type.

use super::flow::{Flow, exits};
use super::unions::is_object;
use super::written::keyword;
use super::{Checker, Fit, Primitive, Site, Type};
use crate::syntax::{Kind, Role};

/// A comparison of two values, and how it came out.
#[derive(Clone, Copy)]
struct Equality<'a> {
    tested: Site<'a>,
    other: Site<'a>,
    are_equal: bool,
    is_strict: bool,
}

impl Equality<'_> {
    fn swapped(self) -> Self {
        Self {
            tested: self.other,
            other: self.tested,
            ..self
        }
    }
}

impl<'a> Checker<'a> {
    /// The type where a test came out one way.
    pub fn assuming(
        &mut self,
        flow: Flow<'a>,
        test: Site<'a>,
        holds: bool,
        ty: Type<'a>,
    ) -> Type<'a> {
        let test = if test.kind() == Kind::NonNull {
            test.unwrapped()
        } else {
            test
        };
        if !flow.is_guarded_in(test) || !self.step() {
            return ty;
        }
        let by_truth = |checker: &mut Self, ty| {
            if holds {
                checker.truthy(ty)
            } else {
                checker.falsy(ty)
            }
        };
        if flow.is(test) {
            return by_truth(self, ty);
        }

        match (
            test.kind(),
            test.child(Role::Subject),
            test.child(Role::Value),
        ) {
            (Kind::Unary, _, Some(operand)) if test.word() == "!" => {
                self.assuming(flow, operand, !holds, ty)
            }
            (Kind::Assign, Some(left), Some(value)) if flow.is(left) => {
                let assigned = self.holding(flow, value);
                by_truth(self, assigned)
            }
            (Kind::Binary, ..) => self.by_operator(flow, test, holds, ty),
            (Kind::Member, Some(holder), _) if flow.is(holder) => {
                self.by_property(ty, test.word(), |checker, it| {
                    by_truth(checker, it) != Type::Never
                })
            }
            (Kind::Call, ..) => self.by_predicate(flow, test, Some(holds), ty),
            _ => ty,
        }
    }

    fn by_operator(
        &mut self,
        flow: Flow<'a>,
        test: Site<'a>,
        holds: bool,
        ty: Type<'a>,
    ) -> Type<'a> {
        let (Some(left), Some(right)) = (test.child(Role::Subject), test.child(Role::Value)) else {
            return ty;
        };
        let operator = test.word();
        match operator {
            "&&" | "||" => {
                let goes_on = operator == "&&";
                let after_left = self.assuming(flow, left, goes_on, ty);
                let after_both = self.assuming(flow, right, holds, after_left);
                if holds == goes_on {
                    return after_both;
                }
                let cut_short = self.assuming(flow, left, holds, ty);
                if cut_short == ty {
                    ty
                } else {
                    self.union(&[cut_short, after_both])
                }
            }
            "===" | "==" | "!==" | "!=" => {
                let equality = Equality {
                    tested: left,
                    other: right,
                    are_equal: holds == operator.starts_with('='),
                    is_strict: operator.len() == 3,
                };
                let ty = self.by_equality(flow, equality, ty);
                self.by_equality(flow, equality.swapped(), ty)
            }
            "instanceof" if flow.is(left) => self.by_class(right, holds, ty),
            "in" if flow.is(right)
                && left.kind() == Kind::String
                && matches!(ty, Type::Union(_)) =>
            {
                self.filter(ty, |checker, it| match checker.member(it, left.word()) {
                    Some(member) => holds || member.is_optional(),
                    None => !holds || !checker.is_closed(it),
                })
            }
            _ => ty,
        }
    }

    fn by_equality(&mut self, flow: Flow<'a>, equality: Equality<'a>, ty: Type<'a>) -> Type<'a> {
        let Equality {
            tested,
            other,
            are_equal,
            is_strict,
        } = equality;
        if tested.kind() == Kind::Unary && tested.word() == "typeof" {
            let is_about_it = tested.child(Role::Value).is_some_and(|it| flow.is(it))
                && other.kind() == Kind::String;
            return if is_about_it {
                self.by_typeof(other.word(), are_equal, ty)
            } else {
                ty
            };
        }
        if other.kind() == Kind::Boolean && tested.kind() == Kind::Call {
            return self.assuming(flow, tested, are_equal == (other.word() == "true"), ty);
        }
        let is_property = tested.kind() == Kind::Member
            && tested.child(Role::Subject).is_some_and(|it| flow.is(it));
        if !(is_property || flow.is(tested)) || !matches!(self.bound(ty), Type::Union(_)) {
            return ty;
        }

        let value = self.type_of(other);
        let may_hold = |checker: &mut Self, own: Type<'a>| {
            own.alternatives().any(|own| match are_equal {
                _ if !is_strict && value.is_nullish() => {
                    own.is_nullish() == are_equal
                        || !own.is_nullish() && !is_object(own) && own.primitive().is_none()
                }
                true => value
                    .alternatives()
                    .any(|it| checker.fits(it, own) != Fit::No || checker.fits(own, it) != Fit::No),
                false => !value.is_unit() || own.plain() != value.plain(),
            })
        };
        if is_property {
            self.by_property(ty, tested.word(), may_hold)
        } else {
            self.filter(ty, may_hold)
        }
    }

    /// The alternatives in which a property can pass a test.
    fn by_property(
        &mut self,
        ty: Type<'a>,
        name: &'a str,
        mut passes: impl FnMut(&mut Self, Type<'a>) -> bool,
    ) -> Type<'a> {
        let whole @ Type::Union(_) = self.bound(ty) else {
            return ty;
        };
        let kept = self.filter(whole, |checker, it| {
            let property = if it.is_nullish() {
                Type::Undefined
            } else {
                checker.property(it, name)
            };
            passes(checker, property)
        });
        if kept == whole { ty } else { kept }
    }

    fn by_typeof(&mut self, name: &str, holds: bool, ty: Type<'a>) -> Type<'a> {
        let named = keyword(name);
        self.map(ty, |checker, it| {
            let is_vague =
                it.is_opaque() || it == Type::Unknown || it.has_parameters() && !is_object(it);
            let is_so = match name {
                _ if is_vague || matches!(it, Type::Outside(..)) => {
                    return if holds && named.primitive().is_some() {
                        named
                    } else {
                        it
                    };
                }
                "function" => checker.is_callable(it) || it.as_standard(&["Function"]).is_some(),
                "object" => {
                    it == Type::Null
                        || !(it.is_nullish()
                            || checker.primitive_of(it).is_some()
                            || checker.is_callable(it))
                }
                "undefined" => it.is_nullish() && it != Type::Null,
                _ => checker.primitive_of(it) == named.primitive(),
            };
            if is_so == holds { it } else { Type::Never }
        })
    }

    /// The type on entering a case, from its own test or by falling through from those above.
    pub fn in_case(&mut self, flow: Flow<'a>, case: Site<'a>, ty: Type<'a>) -> Type<'a> {
        let switch = case.parent();
        let Some(subject) = switch.child(Role::Test) else {
            return ty;
        };
        let is_on_truth = subject.kind() == Kind::Boolean;
        if !flow.is_guarded_in(subject) && !is_on_truth {
            return ty;
        }
        let matching = |checker: &mut Self, value, holds, ty| match is_on_truth {
            true => checker.assuming(flow, value, holds, ty),
            false => {
                let equality = Equality {
                    tested: subject,
                    other: value,
                    are_equal: holds,
                    is_strict: true,
                };
                checker.by_equality(flow, equality, ty)
            }
        };

        let above = Vec::from_iter(switch.all(Role::Item).take_while(|&it| it != case));
        let entries = above
            .into_iter()
            .rev()
            .take_while(|&it| !exits(it))
            .chain([case]);
        let types = self.each(entries, |checker, entry| match entry.child(Role::Value) {
            Some(value) => matching(checker, value, true, ty),
            None => {
                let values = switch
                    .all(Role::Item)
                    .filter_map(|it| it.child(Role::Value));
                values.fold(ty, |ty, value| matching(checker, value, false, ty))
            }
        });
        self.union(&types)
    }

    pub fn truthy(&mut self, ty: Type<'a>) -> Type<'a> {
        self.map(ty, |_, it| match it {
            Type::BOOLEAN => Type::boolean(true),
            _ if is_falsy(it) => Type::Never,
            _ => it,
        })
    }

    pub fn falsy(&mut self, ty: Type<'a>) -> Type<'a> {
        self.map(ty, |_, it| match it {
            Type::BOOLEAN => Type::boolean(false),
            Type::Literal(..) if !is_falsy(it) => Type::Never,
            Type::Intersection(parts) if parts.into_iter().all(is_object) => Type::Never,
            _ if is_object(it) => Type::Never,
            _ => it,
        })
    }
}

fn is_falsy(ty: Type) -> bool {
    match ty {
        Type::Literal(Primitive::String, text, _) => text.is_empty(),
        Type::Literal(_, text, _) => matches!(text, "0" | "false"),
        other => other.is_nullish(),
    }
}
