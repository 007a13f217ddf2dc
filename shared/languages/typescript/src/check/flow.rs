//! Follows a reference from its declaration down to a use, through the tests and assignments between.
//!
//! It reads the tree rather than a graph of the flow. What a loop assigns is not known inside it.

use super::{Checker, Fit, Site, Type};
use crate::syntax::{Flags, Kind, Role};

/// The use that is being followed.
#[derive(Clone, Copy)]
pub struct Flow<'a> {
    pub reference: Site<'a>,
    pub declared: Type<'a>,
}

impl<'a> Flow<'a> {
    /// Whether a node names the same thing.
    pub fn is(self, other: Site<'a>) -> bool {
        are_same(self.reference, other)
    }

    fn guards(self, start: u32, end: u32) -> impl Iterator<Item = Site<'a>> {
        let found = self
            .reference
            .unit
            .tree
            .guards(self.reference.node().word, start, end);
        found.map(move |index| self.reference.at(index as usize))
    }

    pub fn is_guarded_in(self, site: Site<'a>) -> bool {
        self.guards(site.index, site.end()).next().is_some()
    }

    fn is_assigned_in(self, site: Site<'a>) -> bool {
        self.guards(site.index, site.end())
            .any(|it| it.has(Flags::WRITTEN) && self.is(it))
    }

    /// The node outside which nothing is known of it: a function may run after an assignment.
    fn boundary(self) -> Site<'a> {
        let binder = self.reference.binder();
        let is_fixed = self.reference.kind() != Kind::Member
            && binder.is_none_or(|it| !it.has(Flags::WRITTEN));
        let stops = |it: &Site<'a>| {
            let is_expression = it.kind() == Kind::Function && it.role() != Role::Statement;
            let passes = is_fixed && (is_expression || it.parent().kind() == Kind::Object);
            binder.is_some_and(|binder| it.contains(binder))
                || (it.kind().is_function_like() && !passes)
        };
        let mut ancestors = self.reference.ancestors();
        ancestors.find(stops).unwrap_or(self.reference.at(0))
    }
}

fn are_same<'a>(left: Site<'a>, right: Site<'a>) -> bool {
    let inner = |it: Site<'a>| {
        if it.kind() == Kind::NonNull {
            it.unwrapped()
        } else {
            it
        }
    };
    let (left, right) = (inner(left), inner(right));
    left.node().word == right.node().word
        && match (left.kind(), right.kind()) {
            (Kind::Name, Kind::Name) => left.node().link == right.node().link,
            (Kind::Name, Kind::Variable) => left.binder() == Some(right),
            (Kind::This, Kind::This) => true,
            (Kind::Member, Kind::Member) => {
                let subjects = left.child(Role::Subject).zip(right.child(Role::Subject));
                subjects.is_some_and(|(left, right)| are_same(left, right))
            }
            _ => false,
        }
}

/// Whether control never passes from a statement to the next.
pub fn exits(statement: Site) -> bool {
    let branch_exits = |role| statement.child(role).is_some_and(exits);
    match statement.kind() {
        Kind::Return | Kind::Throw | Kind::Jump => true,
        Kind::Block | Kind::Case => statement
            .all(Role::Statement)
            .filter(|it| it.kind() != Kind::Function)
            .last()
            .is_some_and(exits),
        Kind::If => branch_exits(Role::Then) && branch_exits(Role::Else),
        Kind::Try => branch_exits(Role::Body) && statement.child(Role::Else).is_none_or(exits),
        Kind::Switch => {
            let breaks = statement
                .subtree()
                .any(|it| it.kind() == Kind::Jump && it.word() == "break");
            let has_default = statement
                .all(Role::Item)
                .any(|it| it.child(Role::Value).is_none());
            !breaks && has_default && statement.children().last().is_some_and(exits)
        }
        _ => false,
    }
}

impl<'a> Checker<'a> {
    pub fn narrowed(&mut self, reference: Site<'a>, declared: Type<'a>) -> Type<'a> {
        let flow = Flow {
            reference,
            declared,
        };
        if reference.has(Flags::WRITTEN) || flow.guards(0, reference.index).next().is_none() {
            return declared;
        }
        let boundary = flow.boundary();
        if flow
            .guards(boundary.index, reference.index)
            .next()
            .is_none()
        {
            return declared;
        }

        let path = Vec::from_iter(reference.and_ancestors().take_while(|&it| it != boundary));
        let narrowed = path
            .into_iter()
            .rfold(declared, |ty, site| self.entering(flow, site, ty));
        // More likely a test that was misread than code that cannot run.
        if narrowed == Type::Never {
            declared
        } else {
            narrowed
        }
    }

    /// From the type on entering a node's parent to the type on entering the node.
    fn entering(&mut self, flow: Flow<'a>, site: Site<'a>, mut ty: Type<'a>) -> Type<'a> {
        let parent = site.parent();
        let repeats = matches!(parent.kind(), Kind::Loop | Kind::ForOf | Kind::ForIn);
        if repeats && site.role() != Role::Value && flow.is_assigned_in(parent) {
            ty = flow.declared;
        }

        match (parent.kind(), site.role()) {
            (Kind::If | Kind::Conditional | Kind::Loop, Role::Then | Role::Else) => {
                match parent.child(Role::Test) {
                    Some(test) => self.assuming(flow, test, site.role() == Role::Then, ty),
                    None => ty,
                }
            }
            (Kind::Binary, Role::Value) if matches!(parent.word(), "&&" | "||") => {
                let left = parent.at(parent.index as usize + 1);
                self.assuming(flow, left, parent.word() == "&&", ty)
            }
            (Kind::Switch, Role::Item) => self.in_case(flow, site, ty),
            (_, Role::Statement) if flow.guards(parent.index, site.index).next().is_some() => {
                let earlier = parent.all(Role::Statement).take_while(|&it| it != site);
                earlier.fold(ty, |ty, statement| self.leaving(flow, statement, ty))
            }
            _ => ty,
        }
    }

    /// The type after a statement, from the type before it.
    fn leaving(&mut self, flow: Flow<'a>, statement: Site<'a>, ty: Type<'a>) -> Type<'a> {
        if !flow.is_guarded_in(statement) || statement.kind().is_function_like() || !self.step() {
            return ty;
        }
        match statement.kind() {
            Kind::Block => statement
                .all(Role::Statement)
                .fold(ty, |ty, it| self.leaving(flow, it, ty)),
            Kind::If => self.leaving_branches(flow, statement, ty),
            Kind::Variable if flow.is(statement) => match statement.child(Role::Value) {
                Some(value) => self.holding(flow, value),
                None => ty,
            },
            Kind::Assign if statement.child(Role::Subject).is_some_and(|it| flow.is(it)) => {
                let assigned = statement
                    .child(Role::Value)
                    .map_or(ty, |value| self.holding(flow, value));
                match statement.word() {
                    "=" => assigned,
                    "||=" | "??=" => {
                        let kept = self.non_nullish(ty);
                        self.union(&[kept, assigned])
                    }
                    _ => flow.declared,
                }
            }
            Kind::Try if flow.is_assigned_in(statement) => {
                let blocks = statement
                    .children()
                    .filter(|&it| it.role() != Role::Then && !exits(it));
                let types = self.each(blocks, |checker, block| checker.leaving(flow, block, ty));
                self.union(&types)
            }
            _ if flow.is_assigned_in(statement) => flow.declared,
            Kind::Call => self.after_assertion(flow, statement, ty),
            _ => ty,
        }
    }

    fn leaving_branches(&mut self, flow: Flow<'a>, branch: Site<'a>, ty: Type<'a>) -> Type<'a> {
        let Some(test) = branch.child(Role::Test) else {
            return ty;
        };
        let ways = [Role::Then, Role::Else].map(|role| (role, branch.child(role)));
        let leaves = |it: Site| matches!(it.kind(), Kind::Return | Kind::Throw | Kind::Jump);
        let may_leave = ways
            .iter()
            .filter_map(|&(_, way)| way)
            .any(|way| way.subtree().any(leaves));
        if !may_leave && !flow.is_assigned_in(branch) {
            return ty;
        }

        let open = ways.into_iter().filter(|(_, way)| !way.is_some_and(exits));
        let types = self.each(open, |checker, (role, way)| {
            let ty = checker.assuming(flow, test, role == Role::Then, ty);
            way.map_or(ty, |way| checker.leaving(flow, way, ty))
        });
        // A subtype that one way learnt adds nothing to the type that the other kept.
        if types.contains(&ty) && !flow.is_assigned_in(branch) {
            ty
        } else {
            self.union(&types)
        }
    }

    /// The part of its declared type that a reference has once it holds a value.
    pub fn holding(&mut self, flow: Flow<'a>, value: Site<'a>) -> Type<'a> {
        let is_untyped = flow
            .reference
            .binder()
            .is_some_and(|it| it.kind() == Kind::Variable && it.child(Role::Type).is_none());
        match flow.declared {
            Type::Any if is_untyped => {
                let ty = self.type_of(value);
                self.widened(ty)
            }
            Type::Union(_) => {
                let given = self.type_of(value);
                let kept = self.filter(flow.declared, |checker, declared| {
                    given
                        .alternatives()
                        .any(|it| checker.fits(it, declared) != Fit::No)
                });
                if kept == Type::Never {
                    flow.declared
                } else {
                    kept
                }
            }
            other => other,
        }
    }
}
