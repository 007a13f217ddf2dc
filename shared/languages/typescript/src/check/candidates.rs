//! The candidates that inference finds for each type parameter, and the choice among them.

use super::{Checker, Fit, Flavor, Horizon, Mapping, Signature, Site, Type};
use crate::syntax::{Flags, Role};

pub struct Inference<'a> {
    slots: Vec<Slot<'a>>,
    pub call: Option<(Site<'a>, Horizon)>,
    /// How candidates that are found now count.
    pub strength: Strength,
    /// How many types deep the match at hand lies.
    pub depth: u8,
    /// How many members and signatures deep it lies.
    pub structure: u8,
    /// How many candidates were offered so far.
    pub found: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// From the type that a result is expected to have, or from a value of no known type.
    Weak,
    /// From a parameter's position.
    Contravariant,
    Covariant,
}

/// A type parameter with its strongest candidates.
struct Slot<'a> {
    parameter: Type<'a>,
    strength: Strength,
    candidates: Vec<Type<'a>>,
}

impl<'a> Inference<'a> {
    pub fn new(parameters: &[Type<'a>]) -> Self {
        let slot = |&parameter| Slot {
            parameter,
            strength: Strength::Weak,
            candidates: Vec::new(),
        };
        Self {
            slots: parameters.iter().map(slot).collect(),
            call: None,
            strength: Strength::Covariant,
            depth: 0,
            structure: 0,
            found: 0,
        }
    }

    pub fn of_call(parameters: &[Type<'a>], call: Site<'a>, horizon: Horizon) -> Self {
        Self {
            call: Some((call, horizon)),
            ..Self::new(parameters)
        }
    }

    pub fn has_gaps(&self) -> bool {
        self.slots.iter().any(|slot| slot.candidates.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn wants(&self, ty: Type<'a>) -> bool {
        self.slots.iter().any(|slot| slot.parameter == ty)
    }

    pub fn offer(&mut self, parameter: Type<'a>, candidate: Type<'a>) {
        let is_vague = matches!(candidate, Type::Unresolved | Type::Foreign | Type::Never);
        let strength = if is_vague {
            Strength::Weak
        } else {
            self.strength
        };
        for slot in self
            .slots
            .iter_mut()
            .filter(|slot| slot.parameter == parameter)
        {
            if strength > slot.strength {
                (slot.strength, slot.candidates) = (strength, Vec::new());
            }
            if strength == slot.strength && !slot.candidates.contains(&candidate) {
                slot.candidates.push(candidate);
            }
            self.found += 1;
        }
    }

    pub fn flip(&mut self) {
        self.strength = match self.strength {
            Strength::Weak => Strength::Weak,
            Strength::Contravariant => Strength::Covariant,
            Strength::Covariant => Strength::Contravariant,
        };
    }
}

impl<'a> Checker<'a> {
    /// What the parameters of a conditional type's pattern stand for.
    pub fn matched(&mut self, inference: Inference<'a>) -> Vec<Type<'a>> {
        self.each(inference.slots, |checker, slot| match slot.strength {
            _ if slot.candidates.is_empty() => checker.bound(slot.parameter),
            Strength::Contravariant => checker.intersection(&slot.candidates),
            _ => checker.union(&slot.candidates),
        })
    }

    /// The type arguments of a call.
    pub fn chosen(&mut self, inference: Inference<'a>, signature: Signature<'a>) -> Mapping<'a> {
        let mut arguments = Vec::new();
        for Slot {
            parameter,
            strength,
            candidates,
        } in inference.slots
        {
            let argument = match candidates[..] {
                [] => [Role::Value, Role::Type]
                    .into_iter()
                    .find_map(|role| self.of_parameter(signature, parameter, role, &arguments)),
                [first, ..] if strength == Strength::Contravariant => Some(first),
                _ => Some(self.best_candidate(parameter, &candidates)),
            };
            arguments.push(argument.unwrap_or(Type::Unknown));
        }
        Mapping::new(signature.generics, self.list(&arguments))
    }

    /// The first that the others fit. Literals stay so only if the parameter asks for that.
    fn best_candidate(&mut self, parameter: Type<'a>, candidates: &[Type<'a>]) -> Type<'a> {
        let mut best = candidates[0];
        for &candidate in &candidates[1..] {
            let is_literal =
                |ty: Type| ty.is_unit() || matches!(ty, Type::Object(.., Flavor::Fresh));
            if is_literal(candidate) && best.alternatives().all(is_literal)
                || candidate.is_nullish()
                || best.is_nullish()
            {
                best = self.union(&[best, candidate]);
            } else if best == Type::Unresolved
                || self.fits(best, candidate) == Fit::Yes && self.fits(candidate, best) == Fit::No
            {
                best = candidate;
            }
        }

        match parameter {
            Type::Parameter(site) if site.has(Flags::CONST) => self.exact(best),
            Type::Parameter(site) if site.child(Role::Type).is_some() => {
                self.map(best, |_, it| it.plain())
            }
            _ => self.widened(best),
        }
    }
}
