//! Works out type arguments by matching what is given against what is wanted.

use std::mem;

use super::candidates::{Inference, Strength};
use super::mapped::keyed_over;
use super::operators::{ITERABLES, PROMISES};
use super::templates::match_template;
use super::{Checker, Flavor, Invocation, List, Mapping, Primitive, Signature, Site, Type};
use crate::syntax::{Flags, Kind, Role};

/// How many members and signatures deep two types are matched.
const MAX_STRUCTURE: u8 = 4;
const MAX_DEPTH: u8 = 24;

/// Deeper than this, a recursive alias is not replaced by its definition.
const MAX_UNROLLING: u8 = 6;

impl<'a> Checker<'a> {
    pub fn infer(&mut self, inference: &mut Inference<'a>, given: Type<'a>, wanted: Type<'a>) {
        if inference.is_empty()
            || !wanted.has_parameters()
            || inference.depth > MAX_DEPTH
            || !self.step()
        {
            return;
        }
        inference.depth += 1;
        self.infer_within(inference, given, wanted);
        inference.depth -= 1;
    }

    pub fn infer_weakly(
        &mut self,
        inference: &mut Inference<'a>,
        given: Type<'a>,
        wanted: Type<'a>,
    ) {
        let strength = mem::replace(&mut inference.strength, Strength::Weak);
        self.infer(inference, given, wanted);
        inference.strength = strength;
    }

    fn infer_pairs(&mut self, inference: &mut Inference<'a>, given: List<'a>, wanted: List<'a>) {
        for (given, wanted) in given.into_iter().zip(wanted) {
            self.infer(inference, given, wanted);
        }
    }

    fn infer_within(&mut self, inference: &mut Inference<'a>, given: Type<'a>, wanted: Type<'a>) {
        use Type as T;
        match (given, wanted) {
            (_, T::Parameter(_)) => inference.offer(wanted, given),
            (T::Unresolved | T::Any | T::Foreign, _) => {
                for part in wanted.parts() {
                    self.infer_weakly(inference, given, part);
                }
            }
            (T::Instance(left, _), T::Instance(right, _))
            | (T::Object(left, ..), T::Object(right, ..))
            | (T::Mapped(left, _), T::Mapped(right, _))
            | (T::Conditional(left, _), T::Conditional(right, _))
            | (T::Recursive(left, _), T::Recursive(right, _))
                if left == right =>
            {
                self.infer_pairs(inference, given.parts(), wanted.parts());
            }
            (T::Outside(left, _), T::Outside(right, _)) if left == right => {
                self.infer_pairs(inference, given.parts(), wanted.parts());
            }
            (T::KeyOf(_), T::KeyOf(_)) | (T::Indexed(_), T::Indexed(_)) => {
                self.infer_pairs(inference, given.parts(), wanted.parts());
            }
            (T::Recursive(..), _) | (_, T::Recursive(..)) if inference.depth < MAX_UNROLLING => {
                let (given, wanted) = (self.unrolled(given), self.unrolled(wanted));
                self.infer(inference, given, wanted);
            }

            (_, T::Union(alternatives)) => self.infer_to_union(inference, given, alternatives),
            (_, T::Intersection(parts)) => {
                for part in parts {
                    self.infer(inference, given, part);
                }
            }
            (_, T::Mapped(site, scope)) => self.infer_to_mapped(inference, given, site, scope),
            (T::Union(alternatives), _) => {
                for alternative in alternatives {
                    self.infer(inference, alternative, wanted);
                }
            }

            (T::Literal(Primitive::String, text, _), T::Template(template)) => {
                for (hole, text) in match_template(template, text).unwrap_or_default() {
                    self.infer(inference, Type::string(text), hole);
                }
            }
            (T::Tuple(given, _), T::Tuple(wanted, _)) => {
                self.infer_to_tuple(inference, given, wanted)
            }
            (T::Array(element, _), T::Tuple(wanted, _)) => {
                for part in wanted {
                    let (given, part) = if let T::Rest(rest) = part {
                        (given, rest.at(0))
                    } else {
                        (element.at(0), part)
                    };
                    self.infer(inference, given, part);
                }
            }
            (_, T::Array(element, _)) => {
                if let Some(given) = self
                    .index_type(given, Primitive::Number)
                    .filter(|_| given.primitive().is_none())
                {
                    self.infer(inference, given, element.at(0));
                }
            }
            (_, T::Instance(site, arguments)) => {
                self.infer_to_instance(inference, given, site, arguments)
            }
            (_, T::Object(..) | T::Value(..)) => self.infer_structurally(inference, given, wanted),
            _ => {}
        }
    }

    /// A bare parameter takes what no other alternative accounts for.
    fn infer_to_union(&mut self, inference: &mut Inference<'a>, given: Type<'a>, wanted: List<'a>) {
        let (bare, others): (Vec<_>, Vec<_>) =
            wanted.into_iter().partition(|&it| inference.wants(it));
        let left = self.map(given, |checker, given| {
            let whole = given.primitive().map(Type::Primitive);
            if others
                .iter()
                .any(|&it| it == given.plain() || Some(it) == whole)
            {
                return Type::Never;
            }
            let found = inference.found;
            for &other in &others {
                checker.infer(inference, given, other);
            }
            if inference.found == found {
                given
            } else {
                Type::Never
            }
        });
        for parameter in bare {
            inference.offer(parameter, left);
        }
    }

    fn infer_to_mapped(
        &mut self,
        inference: &mut Inference<'a>,
        given: Type<'a>,
        site: Site<'a>,
        scope: List<'a>,
    ) {
        if keyed_over(site).is_some() {
            // Only a mapping that keeps each property's type can be undone.
            let keeps_types = site
                .child(Role::Type)
                .is_some_and(|it| it.kind() == Kind::IndexedType);
            let origin = self.mapped_origin(site, scope).unwrap_or(Type::Unresolved);
            return self.infer_weakly(
                inference,
                if keeps_types { given } else { Type::Unresolved },
                origin,
            );
        }

        let (keys, given_keys) = (self.mapped_keys(site, scope), self.keys_of(given));
        self.infer(inference, given_keys, keys);
        let value = self.mapped_value(site, scope, keys);
        if value.has_parameters() {
            let values = self.values_of(given);
            self.infer(inference, values, value);
        }
    }

    /// What any key selects.
    fn values_of(&mut self, ty: Type<'a>) -> Type<'a> {
        self.index_type(ty, Primitive::String).unwrap_or_else(|| {
            let names = self.member_names(ty);
            let types = self.each(names, |checker, name| checker.property(ty, name));
            self.union(&types)
        })
    }

    fn infer_to_tuple(&mut self, inference: &mut Inference<'a>, given: List<'a>, wanted: List<'a>) {
        let rest = wanted.iter().position(|it| matches!(it, Type::Rest(_)));
        let leading = rest.unwrap_or(wanted.len()).min(given.len());
        let trailing = rest
            .map_or(0, |rest| wanted.len() - rest - 1)
            .min(given.len() - leading);

        let firsts = given.into_iter().zip(wanted).take(leading);
        let lasts = given
            .into_iter()
            .rev()
            .zip(wanted.into_iter().rev())
            .take(trailing);
        for (given, wanted) in firsts.chain(lasts) {
            let (given, wanted) = (
                self.union_of_elements(&[given]),
                self.union_of_elements(&[wanted]),
            );
            self.infer(inference, given, wanted);
        }
        if let Some(rest) = rest {
            let middle = self.tuple(&given[leading..given.len() - trailing], Flavor::Widened);
            self.infer(inference, middle, wanted[rest].parts().at(0));
        }
    }

    fn infer_to_instance(
        &mut self,
        inference: &mut Inference<'a>,
        given: Type<'a>,
        site: Site<'a>,
        arguments: List<'a>,
    ) {
        let wanted = Type::Instance(site, arguments);
        if let Some(inherited) = self.as_instance_of(given, site) {
            self.infer_pairs(inference, inherited, arguments);
        } else if wanted.as_standard(&PROMISES).is_some() {
            let promised = self.standard_ancestor(given, &PROMISES);
            self.infer_pairs(inference, promised.unwrap_or(List::EMPTY), arguments);
        } else if wanted.as_standard(&ITERABLES).is_some() {
            let element = self.element_of(given);
            if element != Type::Unresolved {
                self.infer(inference, element, arguments.at(0));
            }
        } else {
            self.infer_structurally(inference, given, wanted);
        }
    }

    fn infer_structurally(
        &mut self,
        inference: &mut Inference<'a>,
        given: Type<'a>,
        wanted: Type<'a>,
    ) {
        if inference.structure >= MAX_STRUCTURE || !self.has_required_members(given, wanted) {
            return;
        }
        inference.structure += 1;
        for &name in self.member_names(wanted) {
            let Some((given, wanted)) = self.member(given, name).zip(self.member(wanted, name))
            else {
                continue;
            };
            // The methods of a large interface say little that its properties do not, at great cost.
            let is_method = wanted.is_method();
            let wanted = self.type_of_member(wanted);
            if wanted.has_parameters() && !(is_method && inference.structure > 1) {
                let given = self.type_of_member(given);
                self.infer(inference, given, wanted);
            }
        }

        for how in [Invocation::Call, Invocation::New] {
            let Some(&wanted) = self.signatures(wanted, how).last() else {
                continue;
            };
            if let Some(&given) = self.signatures(given, how).last() {
                self.infer_to_signature(inference, given, wanted);
            }
        }
        if let Some(value) = self
            .index_type(wanted, Primitive::String)
            .filter(|it| it.has_parameters())
        {
            let values = self.values_of(given);
            self.infer(inference, values, value);
        }
        inference.structure -= 1;
    }

    fn infer_to_signature(
        &mut self,
        inference: &mut Inference<'a>,
        given: Signature<'a>,
        wanted: Signature<'a>,
    ) {
        let own_call = inference.call.filter(|(call, _)| call.contains(given.site));
        // A parameter that gets its type from this very call says nothing.
        let is_telling = |it: Site| own_call.is_none() || it.child(Role::Type).is_some();
        let erased = self.erasure(given);

        inference.flip();
        for (position, parameter) in wanted.parameters().enumerate() {
            let ty = if parameter.has(Flags::REST) && given.parameters().all(is_telling) {
                Some(self.parameters_from(given, position))
            } else {
                let own = given
                    .parameters()
                    .nth(position)
                    .filter(|&it| is_telling(it));
                own.and_then(|_| self.parameter_type(given, position))
            };
            if let Some(ty) = ty {
                let (ty, wanted) = (
                    self.instantiate(ty, erased),
                    self.type_in_signature(wanted, parameter),
                );
                self.infer(inference, ty, wanted);
            }
        }
        inference.flip();

        let narrowed = |checker: &mut Self, signature| checker.predicate(signature)?.ty;
        if let Some((given, wanted)) = narrowed(self, given).zip(narrowed(self, wanted)) {
            let given = self.instantiate(given, erased);
            return self.infer(inference, given, wanted);
        }
        let is_hidden = own_call.is_some_and(|(call, horizon)| horizon.hides(call, given.site));
        let wanted = self.result(wanted);
        if wanted.has_parameters() && (!is_hidden || given.site.child(Role::Type).is_some()) {
            let result = self.result(given);
            let result = self.instantiate(result, erased);
            self.infer(inference, result, wanted);
        }
    }

    /// Maps a signature's type parameters to their constraints.
    fn erasure(&mut self, signature: Signature<'a>) -> Mapping<'a> {
        let mut bounds = Vec::new();
        for parameter in signature.generics {
            let bound = self.of_parameter(signature, parameter, Role::Type, &bounds);
            bounds.push(bound.unwrap_or(Type::Unresolved));
        }
        Mapping::new(signature.generics, self.list(&bounds))
    }
}
