//! Matches arguments with parameters, to see what they say of type variables.

use codewake_modular::parameters::Passing;

use super::Checker;
use crate::facts::{Flags, Id, Op};
use crate::types::{Object, Place, Receiver, Type, VariableId};

type Solved<'a> = Vec<(VariableId<'a>, Type<'a>)>;

impl<'a> Checker<'a> {
    /// Each parameter that is sure to get an argument, with that argument's value.
    pub(super) fn pair(
        &self,
        function: Place<'a>,
        is_bound: bool,
        arguments: &[Id],
    ) -> Vec<(Place<'a>, Id)> {
        let passing = |parameter: Place| match parameter.op() {
            Op::Parameter { passing, .. } => passing,
            _ => Passing::MoreKeywords,
        };
        let all = function.parameters();
        let mut by_position = all.clone().skip(usize::from(is_bound)).peekable();
        let (mut pairs, mut is_spread) = (Vec::new(), false);

        for &argument in arguments {
            match self.code().read(argument) {
                (Op::Keyword, name, &[value]) => {
                    let named = all
                        .clone()
                        .find(|&it| it.name() == name && passing(it).has_keyword());
                    pairs.extend(named.map(|parameter| (parameter, value)));
                }
                (Op::Spread | Op::SpreadKeywords, ..) => is_spread = true,
                _ if is_spread => {}
                _ => {
                    let next = by_position.next_if(|&it| passing(it).has_position());
                    let rest = || {
                        by_position
                            .peek()
                            .copied()
                            .filter(|&it| passing(it) == Passing::MorePositions)
                    };
                    pairs.extend(next.or_else(rest).map(|parameter| (parameter, argument)));
                }
            }
        }
        pairs
    }

    pub(super) fn solve_call(
        &mut self,
        function: Place<'a>,
        receiver: Receiver<'a>,
        arguments: &[Id],
    ) -> Solved<'a> {
        let mut solved = Solved::new();
        if let (Receiver::Bound(instance), Some(first)) = (receiver, function.parameters().next()) {
            let wanted = self.annotated(first.annotation());
            let given = match function.flags().contains(Flags::CLASS_METHOD) {
                true => self.class_of(instance),
                false => instance,
            };
            self.solve(wanted, given, &mut solved);
        }

        let is_bound = matches!(receiver, Receiver::Bound(_));
        for (parameter, argument) in self.pair(function, is_bound, arguments) {
            match parameter.annotation().written() {
                Some(annotation) => {
                    let wanted = self.annotated(annotation);
                    if wanted.has_variables() {
                        let given = self.ty(argument);
                        self.solve(wanted, given, &mut solved);
                    }
                }
                None => solved.push((
                    VariableId::Parameter(self.alloc(parameter)),
                    self.ty(argument),
                )),
            }
        }
        solved
    }

    fn solve(&mut self, wanted: Type<'a>, given: Type<'a>, solved: &mut Solved<'a>) {
        match wanted {
            _ if !wanted.has_variables() => {}
            Type::Variable(variable) => {
                match solved.iter_mut().find(|(id, _)| *id == variable.id) {
                    Some((_, earlier)) => *earlier = self.union(&[*earlier, given]),
                    None => solved.push((variable.id, given)),
                }
            }
            Type::Union(options) => {
                for &given in given
                    .members()
                    .iter()
                    .filter(|given| !options.contains(given))
                {
                    let is_bare = |option: &&Type| matches!(option, Type::Variable(_));
                    let mut shaped = options
                        .iter()
                        .filter(|option| !is_bare(option) && option.has_variables());
                    let shaped = shaped.find(|&&option| self.may_fit(given, option));
                    if let Some(&option) = shaped.or_else(|| options.iter().find(is_bare)) {
                        self.solve(option, given, solved);
                    }
                }
            }
            _ => {
                for &given in given.members() {
                    self.solve_inside(wanted, given, solved);
                }
            }
        }
    }

    fn solve_inside(&mut self, wanted: Type<'a>, given: Type<'a>, solved: &mut Solved<'a>) {
        match (wanted, given.bound()) {
            (Type::Class(&wanted), Type::Class(&given)) => self.solve(wanted, given, solved),
            (Type::Tuple(wanted), Type::Tuple(given)) => {
                for (&wanted, &given) in wanted.iter().zip(given) {
                    self.solve(wanted, given, solved);
                }
            }
            (Type::Callable(&wanted), _) => {
                let result = self.call(given, &[]);
                self.solve(wanted, result, solved);
            }
            (Type::Instance(wanted), bound) => {
                let view = match bound {
                    Type::Instance(given) => self.view(given, wanted.class),
                    _ => None,
                };
                match (view, wanted.arguments) {
                    (Some(view), _) => {
                        for &(id, wanted) in wanted.arguments {
                            let given = view.arguments.iter().find(|(other, _)| *other == id);
                            self.solve(wanted, given.map_or(Type::Unknown, |it| it.1), solved);
                        }
                    }
                    (None, _)
                        if wanted.class.unit.is_own()
                            || wanted.class.name().ends_with("Manager") =>
                    {
                        self.solve_by_members(wanted, given, solved);
                    }
                    (None, &[(_, item)]) => {
                        let given = self.iterate(given, wanted.class.name().starts_with("Async"));
                        self.solve(item, given, solved);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// What a value's members say of the variables of a protocol that it follows.
    fn solve_by_members(
        &mut self,
        protocol: &'a Object<'a>,
        given: Type<'a>,
        solved: &mut Solved<'a>,
    ) {
        if !self.lineage(protocol.class).is_protocol || !protocol.class.is_declared() {
            return;
        }
        for name in self.names_in(protocol.class.unit) {
            let (wanted, given) = self.quietly(|this| {
                (
                    this.member(Type::Instance(protocol), name),
                    this.member(given, name),
                )
            });
            let Some((wanted, given)) = wanted.zip(given) else {
                continue;
            };
            let (wanted, given) = match wanted.ty {
                Type::Function(_) => (self.call(wanted.ty, &[]), self.call(given.ty, &[])),
                _ => (wanted.ty, given.ty),
            };
            // A protocol may give itself, which would never end.
            let may_recur = |part: Type<'a>| match part {
                Type::Instance(it) => it.class.unit.is_own() || it.class == protocol.class,
                _ => false,
            };
            if !wanted.any(may_recur) {
                self.solve(wanted, given, solved);
            }
        }
    }
}
