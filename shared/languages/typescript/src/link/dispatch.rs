//! Edges from a base's or an interface's member to those that can answer it.

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::Relation;
use codewake_modular::inheritance::{Override, overrides};

use super::walk::Walk;
use crate::check::{GLOBAL, Horizon, Site, Type};
use crate::syntax::{Kind, Role};

impl<'a> Walk<'_, 'a> {
    pub fn dispatch_to_class(&mut self, class: Site<'a>) {
        if class
            .child(Role::Extends)
            .or(class.child(Role::Implements))
            .is_none()
        {
            return;
        }
        let instance = self.checker.own_instance(class);
        let mut ancestry = self.checker.ancestry(instance).to_vec();
        for position in 0..ancestry.len() {
            if let Type::Instance(ancestor, _) = ancestry[position] {
                for clause in ancestor.all(Role::Implements) {
                    let interface = self.checker.written(clause);
                    if matches!(interface, Type::Outside(..)) {
                        self.may_call_any(instance);
                    }
                    ancestry.extend(self.checker.ancestry(interface));
                }
            }
        }
        self.dispatch(&ancestry);
    }

    pub fn dispatch_to_literal(&mut self, literal: Site<'a>) {
        if literal.children().any(|member| member.outline().is_some()) {
            let own = self.checker.type_of(literal);
            self.dispatch_to_value(literal, own);
        }
    }

    /// A class need not say that it implements the interface for which an instance is made.
    pub fn dispatch_to_instance(&mut self, call: Site<'a>) {
        if let Type::Value(class, scope) = self.checker.callee(call) {
            let own = self.checker.declared_instance(class, scope);
            self.dispatch_to_value(call, own);
            if self.is_given_away(call) {
                self.may_call_any(own);
            }
        }
    }

    /// Whether a value is among the arguments of another package's function, as a plugin is.
    fn is_given_away(&mut self, value: Site<'a>) -> bool {
        let is_part = |it: &Site| matches!(it.kind(), Kind::Array | Kind::Object | Kind::Property);
        let user = value.ancestors().find(|it| !is_part(it));
        user.filter(|it| it.kind().is_call() && value.role() != Role::Subject)
            .is_some_and(|call| {
                let only_looks = |name: &str| {
                    name.starts_with(GLOBAL) || name.contains("expect") || name.contains("assert")
                };
                matches!(self.checker.callee(call), Type::Outside(name, _) if !only_looks(name))
            })
    }

    /// A class need not say that it implements the interface for which an instance is passed.
    pub fn dispatch_to_arguments(&mut self, call: Site<'a>) {
        let arguments = call.all(Role::Argument).enumerate();
        for (position, argument) in
            arguments.filter(|(_, it)| matches!(it.kind(), Kind::Name | Kind::This | Kind::Member))
        {
            let callee = self.checker.callee(call);
            let Some(&signature) = self
                .checker
                .candidates(call, callee)
                .first()
                .filter(|it| !it.site.module().is_standard())
            else {
                return;
            };
            let is_annotated = signature
                .parameters()
                .nth(position)
                .is_some_and(|it| it.child(Role::Type).is_some());
            let Some(expected) = is_annotated
                .then(|| self.checker.parameter_type(signature, position))
                .flatten()
            else {
                continue;
            };

            let expected = self.checker.bound(expected);
            if expected.alternatives().any(is_contract) {
                let given = self.checker.type_of(argument);
                for own in self
                    .checker
                    .bound(given)
                    .alternatives()
                    .filter(|&it| is_class(it))
                {
                    self.dispatch_between(own, expected);
                }
            }
        }
    }

    fn dispatch_to_value(&mut self, value: Site<'a>, own: Type<'a>) {
        if let Some(expected) = self.checker.context(value, Horizon::before(value)) {
            self.dispatch_between(own, expected);
        }
    }

    fn dispatch_between(&mut self, own: Type<'a>, expected: Type<'a>) {
        let mut ancestry = self.checker.ancestry(own).to_vec();
        let inherited = ancestry.len();
        for contract in expected.alternatives().filter(|&it| is_contract(it)) {
            ancestry.extend(self.checker.ancestry(contract));
        }
        if ancestry.len() > inherited {
            self.dispatch(&ancestry);
        }
    }

    /// `ancestry` is in the order in which members are looked up.
    fn dispatch(&mut self, ancestry: &[Type<'a>]) {
        let mut members = Vec::new();
        for &ty in ancestry.iter().filter(|&&ty| is_ours(ty)) {
            for &name in self.checker.member_names(ty) {
                let sites = self.checker.member(ty, name).map_or(&[][..], |it| it.sites);
                members.extend(sites.iter().map(|&site| (name, site)));
            }
        }

        for Override { hidden, answering } in overrides(members) {
            let runs = answering
                .outline()
                .is_some_and(|it| it.kind == NodeKind::Method)
                || answering.child(Role::Value).is_some();
            let is_concrete = matches!(answering.parent().kind(), Kind::Class | Kind::Object);
            if let Some((from, to)) = self
                .key_of(hidden)
                .zip(self.key_of(answering))
                .filter(|_| runs && is_concrete)
            {
                self.draft.derive(from, Relation::Dispatch, to);
            }
        }
    }
}

fn is_ours(ty: Type) -> bool {
    match ty {
        Type::Instance(site, _) | Type::Object(site, ..) | Type::Mapped(site, _) => {
            !site.module().is_standard()
        }
        _ => false,
    }
}

fn is_class(ty: Type) -> bool {
    is_ours(ty) && matches!(ty, Type::Instance(site, _) if site.kind() == Kind::Class)
}

/// Whether it lists members for others to implement.
fn is_contract(ty: Type) -> bool {
    match ty {
        Type::Instance(site, _) => site.kind() == Kind::Interface && !site.module().is_standard(),
        Type::Object(site, ..) => site.children().any(|member| member.outline().is_some()),
        other => matches!(other, Type::Mapped(..) | Type::Intersection(_)),
    }
}
