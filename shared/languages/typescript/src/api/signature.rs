//! Compares one signature with another: its parameters, result, predicate and `this`.

use codewake_modular::parameters::{Mismatch, Parameter, mismatches};

use super::judge::Judge;
use super::rules;
use super::ruling::{Ruling, Way};
use crate::check::{Fit, Mapping, Signature, Site, Type};
use crate::syntax::{Flags, Role};

/// A signature before and after.
#[derive(Clone, Copy)]
struct Versions<'a> {
    old: Signature<'a>,
    new: Signature<'a>,
    way: Way,
    /// For each, what stands in for the type parameters that only it has.
    erased: [Mapping<'a>; 2],
}

impl<'a> Judge<'_, 'a> {
    pub fn signature(&mut self, old: Signature<'a>, new: Signature<'a>, way: Way) -> Ruling {
        if let Some(reason) = parameter_mismatch(old, new, way) {
            return Ruling::Broken(rules::SIGNATURE, reason);
        }
        let (generics, erased) = self.signature_generics(old, new, way);
        let versions = Versions {
            old,
            new,
            way,
            erased,
        };

        let of = |fit, reason: &str| Ruling::of(fit, rules::SIGNATURE, || reason.into());
        let parameters = self.parameters(versions);
        let result = of(self.results(versions), "returns another type");
        let predicate = of(
            self.predicates(versions),
            "narrows its argument in another way",
        );
        let receiver = of(self.receivers(versions), "needs another this");
        parameters
            .and(result)
            .and(predicate)
            .and(receiver)
            .and(generics)
    }

    fn parameters(&mut self, versions: Versions<'a>) -> Ruling {
        let Versions { old, new, way, .. } = versions;
        let (was, is) = (old.shape(), new.shape());
        let mut ruling = if is.len() > was.len() {
            Ruling::Grown
        } else {
            Ruling::Same
        };

        for position in 0..was.len().max(is.len()) {
            let parameter = old.parameters().nth(position);
            let is_annotated = parameter.is_some_and(|it| it.child(Role::Type).is_some());
            let types = [old, new].map(|it| self.checker.parameter_type(it, position));
            let [Some(old), Some(new)] = types else {
                continue;
            };

            let is_pinned_down = way == Way::Out
                && is_annotated
                && old == Type::Any
                && !new.is_opaque()
                && new != Type::Unknown
                && !new.has_parameters();
            let fit = if is_pinned_down {
                Fit::No
            } else {
                self.flows_within(versions, [old, new], way.flipped())
            };
            let name = was.get(position).or(was.last()).map_or("", |it| it.name);
            ruling = ruling.and(Ruling::of(fit, rules::SIGNATURE, || match way {
                Way::Out => format!("no longer takes all that it took for {name}"),
                Way::In => format!("is given another type for {name}"),
            }));

            let takes_more = way == Way::Out
                && !self.is_trial
                && self.trial(|it| it.flows_within(versions, [old, new], way)) == Fit::No;
            if takes_more {
                ruling = ruling.and(Ruling::Grown);
            }
        }
        ruling
    }

    fn results(&mut self, versions: Versions<'a>) -> Fit {
        let Versions { old, new, way, .. } = versions;
        let results = [old, new].map(|it| self.checker.result(it));
        let is_ignored = results[usize::from(way == Way::In)] == Type::Void;
        if is_ignored {
            return Fit::Yes;
        }
        if !old.site.module().source().is_javascript || old.site.child(Role::Type).is_some() {
            return match (way, results) {
                (Way::Out, [Type::Any, Type::Unknown]) => Fit::No,
                _ => self.flows_within(versions, results, way),
            };
        }

        // JavaScript promises no type, so only what is known to have been there counts.
        let [was, is] = results.map(|ty| self.checker.non_nullish(ty));
        let is_known = was != Type::Never && !was.alternatives().any(Type::is_opaque);
        let is_now_async = new.site.has(Flags::ASYNC) && !old.site.has(Flags::ASYNC);
        match way {
            Way::Out if is_known && results[1] == Type::Void => Fit::No,
            Way::Out if is_known => self.flows_within(versions, [was, is], way),
            Way::Out if is_now_async && was != Type::Never => Fit::Maybe,
            _ => (self.flows_within(versions, [was, is], way) != Fit::No).into(),
        }
    }

    fn predicates(&mut self, versions: Versions<'a>) -> Fit {
        let narrowed = [versions.old, versions.new].map(|signature| {
            let predicate = self.checker.predicate(signature)?;
            Some(predicate.ty.unwrap_or(Type::Unknown))
        });
        match (narrowed, versions.way) {
            ([Some(old), Some(new)], way) => self.flows_within(versions, [old, new], way),
            ([Some(_), None], Way::Out) | ([None, Some(_)], Way::In) => Fit::No,
            _ => Fit::Yes,
        }
    }

    fn receivers(&mut self, versions: Versions<'a>) -> Fit {
        let receivers = [versions.old, versions.new].map(|signature| {
            let written = self.checker.written_in(signature.site, Role::Receiver)?;
            Some(self.checker.instantiate(written, signature.mapping))
        });
        match receivers {
            [Some(old), Some(new)] => {
                self.flows_within(versions, [old, new], versions.way.flipped())
            }
            _ => Fit::Yes,
        }
    }

    /// [`Judge::flows`], for a type of each signature.
    fn flows_within(&mut self, versions: Versions<'a>, types: [Type<'a>; 2], way: Way) -> Fit {
        let erased = versions.erased;
        let types = [0, 1].map(|side| self.checker.instantiate(types[side], erased[side]));
        let [old, new] = types.map(|ty| self.checker.widened(ty));
        let fit = self.flows(old, new, way);

        // What stands in for a parameter that only one side has is a guess.
        let is_guess = erased.iter().any(|it| !it.to.is_empty());
        if is_guess { fit.max(Fit::Maybe) } else { fit }
    }

    /// Pairs the type parameters, and gives each side's others their defaults or constraints.
    fn signature_generics(
        &mut self,
        old: Signature<'a>,
        new: Signature<'a>,
        way: Way,
    ) -> (Ruling, [Mapping<'a>; 2]) {
        let shared = old.generics.len().min(new.generics.len());
        self.pair(&old.generics, &new.generics);
        let erased = [old, new].map(|signature| {
            let mut arguments = signature.generics[..shared].to_vec();
            for &parameter in &signature.generics[shared..] {
                let mut roles = [Role::Value, Role::Type].into_iter();
                let argument = roles.find_map(|role| {
                    self.checker
                        .of_parameter(signature, parameter, role, &arguments)
                });
                arguments.push(argument.unwrap_or(Type::Any));
            }
            let to = if arguments.len() > shared {
                &arguments[..]
            } else {
                &[]
            };
            Mapping::new(signature.generics, self.checker.list(to))
        });

        // No call of a function that had none writes any, and a class answers for its own.
        let ruling = match way {
            Way::Out if shared > 0 && old.instance.is_none() => {
                self.type_parameters(old.site, new.site)
            }
            Way::Out if new.generics.len() < old.generics.len() && old.instance.is_none() => {
                Ruling::Broken(rules::TYPE_PARAMETERS, "takes no type arguments now".into())
            }
            _ => Ruling::Same,
        };
        (ruling, erased)
    }
}

fn is_used(parameter: Site) -> bool {
    parameter.word().is_empty()
        || parameter
            .parent()
            .subtree()
            .any(|it| it.binder() == Some(parameter))
}

/// The first way in which the parameters no longer fit, whatever their types.
fn parameter_mismatch(old: Signature, new: Signature, way: Way) -> Option<String> {
    let (was, is) = (old.shape(), new.shape());
    let is_untyped = old.site.module().source().is_javascript;
    let mismatch = match way {
        Way::Out => mismatches(&was, &is)
            .into_iter()
            .find(|mismatch| match mismatch {
                Mismatch::Required(_) if is_untyped => is.len() > was.len(),
                Mismatch::Removed(_) if is_untyped => {
                    old.parameters().skip(is.len()).any(is_used) || old.site.has(Flags::VARIADIC)
                }
                _ => true,
            }),
        // A callback may take less than it is given.
        Way::In => {
            let takes_more = |it: &&_| Parameter::is_required(it);
            let is_open = new.parameters().any(|it| it.has(Flags::REST));
            was.iter()
                .skip(is.len())
                .find(takes_more)
                .filter(|_| !is_open)
                .map(|it| Mismatch::Removed(it.name))
        }
    };
    mismatch.map(|it| it.to_string())
}
