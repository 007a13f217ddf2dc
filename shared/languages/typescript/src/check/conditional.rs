//! Conditional types.

use super::candidates::Inference;
use super::instantiation::inferred_in;
use super::{Checker, Fit, List, Mapping, Site, Type};
use crate::syntax::Role;

impl<'a> Checker<'a> {
    pub fn conditional(&mut self, site: Site<'a>, scope: List<'a>) -> Type<'a> {
        let (subject, mapping) = (
            self.part(site, Role::Subject),
            self.mapping_for(site, scope),
        );
        let argument = mapping.get(subject).map(|argument| self.unrolled(argument));
        match argument {
            Some(Type::Union(_) | Type::Never | Type::BOOLEAN) => {}
            _ => return self.branch(site, mapping),
        }

        // Over a bare parameter, it is decided for each alternative.
        let alternatives =
            argument
                .into_iter()
                .flat_map(Type::alternatives)
                .flat_map(|ty| match ty {
                    Type::BOOLEAN => vec![Type::boolean(false), Type::boolean(true)],
                    other => vec![other],
                });
        let results = self.each(alternatives, |checker, alternative| {
            let scope = checker.arguments_with(mapping, subject, alternative);
            checker.branch(site, Mapping::new(mapping.from, scope))
        });
        self.union(&results)
    }

    fn branch(&mut self, site: Site<'a>, mapping: Mapping<'a>) -> Type<'a> {
        let subject = self.part_with(site, Role::Subject, mapping);
        let waiting = Type::Conditional(site, mapping.to);
        if self.waits(subject) {
            return waiting;
        }

        let parameters = Vec::from_iter(inferred_in(site));
        let pattern = self.part_with(site, Role::Extends, mapping);
        let mut inference = Inference::new(&parameters);
        self.infer(&mut inference, subject, pattern);
        let found = self.matched(inference);
        let matched = self.extended(mapping, &parameters, &found);
        let pattern = self.part_with(site, Role::Extends, matched);
        if self.waits(pattern) {
            return waiting;
        }

        let mut fit = self.fits(subject, pattern);
        for (&parameter, &found) in parameters.iter().zip(&found) {
            let constraint = self.bound(parameter);
            let constraint = self.instantiate(constraint, matched);
            fit = fit.min(self.fits(found, constraint));
        }
        let is_top = matches!(pattern, Type::Any | Type::Unknown);
        match fit {
            _ if subject == Type::Any && !is_top => {
                let both = [
                    self.part_with(site, Role::Then, matched),
                    self.part_with(site, Role::Else, mapping),
                ];
                self.union(&both)
            }
            Fit::Yes => self.part_with(site, Role::Then, matched),
            Fit::No => self.part_with(site, Role::Else, mapping),
            Fit::Maybe => Type::Unresolved,
        }
    }

    /// A tuple around a parameter only keeps it from being taken apart.
    fn waits(&mut self, ty: Type<'a>) -> bool {
        match ty {
            Type::Tuple(parts, _) => parts.into_iter().any(|part| self.is_generic(part)),
            other => self.is_generic(other),
        }
    }

    /// What a conditional type that is not decided may come to.
    pub fn either_branch(&mut self, site: Site<'a>, scope: List<'a>) -> Type<'a> {
        let (subject, mapping) = (
            self.part(site, Role::Subject),
            self.mapping_for(site, scope),
        );
        if let Some(argument) = mapping.get(subject) {
            let bound = self.bound(argument);
            let narrowed = self.arguments_with(mapping, subject, bound);
            if bound != Type::Unknown && narrowed != scope {
                let decided = self.conditional(site, narrowed);
                if !matches!(decided, Type::Never | Type::Unresolved) {
                    return decided;
                }
            }
        }

        // A branch that is a conditional again may be this one, with ever larger arguments.
        let branches = [Role::Then, Role::Else].map(|role| self.part_with(site, role, mapping));
        let both = self.union(&branches);
        self.filter(
            both,
            |_, ty| !matches!(ty, Type::Conditional(again, _) if again.contains(site)),
        )
    }
}
