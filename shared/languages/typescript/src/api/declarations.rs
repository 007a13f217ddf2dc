//! Compares one exported or exposed declaration.

use std::cmp::Ordering;

use codewake_contracts::analysis::{Notice, NoticeKind};
use codewake_engine::language::ValueChange;

use super::exports::Exported;
use super::judge::{Aspect, Judge, Pair};
use super::rules;
use super::ruling::{Ruling, Way};
use crate::check::{Binding, Fit, Flavor, Invocation, List, Site, Type};
use crate::syntax::{Flags, Kind, Meaning, Role};

impl<'a> Judge<'_, 'a> {
    pub fn value(&mut self, pair: &Pair<'a>) {
        self.namespace_types(pair);
        if (pair.old.kind(), pair.new.kind()) == (Kind::Enum, Kind::Enum) {
            return self.enumeration(pair);
        }
        if (pair.old.kind(), pair.new.kind()) == (Kind::Class, Kind::Class) {
            self.expose(&pair.name, pair.old, pair.new, Aspect::Type(Way::Out));
        }

        let mut types = [Type::Unresolved; 2];
        self.judge(pair, |judge| {
            types = [pair.old, pair.new].map(|site| judge.checker.type_of(site));
            judge.note_version(pair, types);
            // An importer cannot tell one number from the next by the type that it stores.
            types = types.map(|ty| judge.checker.widened(ty));
            match types {
                _ if pair.new.has(Flags::ABSTRACT) && !pair.old.has(Flags::ABSTRACT) => {
                    Ruling::Broken(rules::KIND_CHANGED, "is now abstract".into())
                }
                _ if types.iter().all(is_taken_apart) => judge.invocations(types, Way::Out),
                _ => judge.typed(types, &[Way::Out]),
            }
        });
        if types.iter().all(is_taken_apart) {
            self.members(pair, types, Way::Out, false);
        }
    }

    fn note_version(&mut self, pair: &Pair<'a>, types: [Type<'a>; 2]) {
        if let [Type::Literal(_, was, _), Type::Literal(_, is, _)] = types
            && was != is
            && ValueChange::Strings(was, is).is_of_version(&pair.name)
        {
            self.report.notices.push(Notice {
                kind: NoticeKind::VersionConstant,
                file: pair.new.module().path().to_owned(),
                line: pair.new.line(),
                reason: format!("{} went from {was:?} to {is:?}.", pair.name),
            });
        }
    }

    /// A namespace's values are compared as its members.
    fn namespace_types(&mut self, pair: &Pair<'a>) {
        let blocks = self
            .checker
            .merged(pair.old)
            .iter()
            .filter(|it| it.kind() == Kind::Namespace);
        for inner in blocks
            .flat_map(|it| it.children())
            .filter(|it| it.has(Flags::EXPORTED))
        {
            let meaning = if inner.kind() == Kind::Namespace {
                Meaning::VALUE
            } else {
                Meaning::TYPE
            };
            if inner.kind().meaning().contains(meaning) {
                let successor = self.checker.in_namespace(pair.new, inner.word(), meaning);
                let bindings = [
                    Binding::Declared(inner),
                    successor.map_or(Binding::Missing, Binding::Declared),
                ];
                let name = format!("{}.{}", pair.name, inner.word());
                self.binding(Exported {
                    name: &name,
                    modules: [pair.old.module(), pair.new.module()],
                    bindings,
                    meaning,
                    remains: false,
                });
            }
        }
    }

    fn enumeration(&mut self, pair: &Pair<'a>) {
        let (was, is) = (constants(pair.old), constants(pair.new));
        for (old, value) in &was {
            let successor = is.iter().find(|(new, _)| new.word() == old.word());
            let ruling = match successor {
                None => Ruling::Broken(rules::REMOVED, "was removed".into()),
                Some((_, now)) if now != value => {
                    Ruling::Broken(rules::CONSTANT_VALUE, "has another value".into())
                }
                Some(_) => Ruling::Same,
            };
            let name = format!("{}.{}", pair.name, old.word());
            self.record(
                &Pair {
                    name,
                    old: *old,
                    new: successor.map_or(pair.new, |it| it.0),
                },
                ruling,
            );
        }
        if is.len() > was.len() {
            self.record(pair, Ruling::Grown);
        }
    }

    pub fn declared_type(&mut self, pair: &Pair<'a>, way: Way) {
        if (pair.old.kind(), pair.new.kind()) == (Kind::Enum, Kind::Enum) {
            return self.enumeration(pair);
        }
        let mut types = [Type::Unresolved; 2];
        self.judge(pair, |judge| {
            let generics = [pair.old, pair.new].map(|site| judge.checker.own_parameters(site));
            let parameters = judge.type_parameters(pair.old, pair.new);
            // Parameters that are new have their defaults, as they do for old importers.
            let given = [
                &generics[0][..],
                &generics[1][..generics[0].len().min(generics[1].len())],
            ];
            types = [(pair.old, given[0]), (pair.new, given[1])].map(|(site, given)| {
                match site.kind() {
                    Kind::Function => judge.checker.declared_instance(site, List::EMPTY),
                    _ => judge.checker.declared_type(site, given),
                }
            });

            let whole = match are_listed(pair, types) {
                true => judge
                    .invocations(types, way)
                    .and(judge.indexes(types, way))
                    .and(judge.outside_bases(types))
                    .and(judge.base_arguments(types)),
                false => judge.typed(types, &[way]),
            };
            parameters.and(whole)
        });
        if are_listed(pair, types) {
            self.members(pair, types, way, true);
        }
    }

    /// Pairs them, and checks that every old list of arguments still fits.
    pub fn type_parameters(&mut self, old: Site<'a>, new: Site<'a>) -> Ruling {
        let broken = |reason: &str| Ruling::Broken(rules::TYPE_PARAMETERS, reason.into());
        let (was, is) = (old.all(Role::TypeParameter), new.all(Role::TypeParameter));
        let required = |site: Site| {
            site.all(Role::TypeParameter)
                .filter(|it| it.child(Role::Value).is_none())
                .count()
        };
        self.pair_scopes(old, new);

        let mut ruling = match is.clone().count().cmp(&was.clone().count()) {
            Ordering::Less => broken("takes fewer type arguments"),
            _ if required(new) > required(old) => broken("needs more type arguments"),
            Ordering::Greater => Ruling::Grown,
            Ordering::Equal => Ruling::Same,
        };
        for (old, new) in was.zip(is) {
            let [was, is] = [old, new].map(|it| {
                self.checker
                    .written_in(it, Role::Type)
                    .unwrap_or(Type::Unknown)
            });
            let fit = self.flows(was, is, Way::In);
            ruling = ruling.and(Ruling::of(fit, rules::TYPE_PARAMETERS, || {
                format!("asks more of {}", old.word())
            }));

            if let [Some(was), Some(is)] =
                [old, new].map(|it| self.checker.written_in(it, Role::Value))
            {
                let fit = self.equal(was, is, Way::Out);
                ruling = ruling.and(Ruling::of(fit, rules::TYPE_PARAMETERS, || {
                    format!("has another default for {}", old.word())
                }));
            }
        }
        ruling
    }

    /// Compares two types as wholes.
    pub fn typed(&mut self, [old, new]: [Type<'a>; 2], ways: &[Way]) -> Ruling {
        let is_function = |judge: &mut Self, ty| {
            !matches!(ty, Type::Union(_))
                && !judge.checker.signatures(ty, Invocation::Call).is_empty()
                && judge.checker.member_names(ty).is_empty()
        };
        let are_functions =
            is_function(self, old) && is_function(self, new) && !self.are_namesakes(old, new);

        let mut ruling = Ruling::Same;
        for &way in ways {
            let change = if way == Way::Out {
                "has another type"
            } else {
                "no longer takes all that it took"
            };
            ruling = ruling.and(match are_functions {
                true => self.invocations([old, new], way),
                false => Ruling::of(self.flows(old, new, way), rules::TYPE_CHANGED, || {
                    change.into()
                }),
            });
        }
        match (ruling, ways) {
            (Ruling::Same, &[way])
                if self.trial(|it| it.flows(old, new, way.flipped())) == Fit::No =>
            {
                Ruling::Grown
            }
            (ruling, _) => ruling,
        }
    }
}

/// Whether a value is compared member by member.
fn is_taken_apart(ty: &Type) -> bool {
    matches!(ty, Type::Value(..) | Type::Object(_, _, Flavor::Widened))
}

/// Whether both have members of their own, rather than stand for another type with some arguments.
fn are_listed<'a>(pair: &Pair<'a>, types: [Type<'a>; 2]) -> bool {
    [pair.old, pair.new]
        .into_iter()
        .zip(types)
        .all(|(declaration, ty)| match ty {
            Type::Instance(site, arguments) | Type::Object(site, arguments, _) => {
                !site.module().is_standard() && (declaration.contains(site) || arguments.is_empty())
            }
            _ => false,
        })
}

/// The value of an enum's member.
#[derive(Clone, Default, PartialEq)]
struct Constant<'a> {
    /// The words of the expression that it counts on from, if that is no plain number.
    base: Vec<&'a str>,
    offset: i64,
}

fn constants(enumeration: Site<'_>) -> Vec<(Site<'_>, Constant<'_>)> {
    let (mut found, mut next) = (Vec::new(), Constant::default());
    for member in enumeration.children() {
        if let Some(written) = member.child(Role::Value) {
            (next.base, next.offset) = match written.word().parse() {
                Ok(number) if written.kind() == Kind::Number => (Vec::new(), number),
                _ => (written.subtree().map(Site::word).collect(), 0),
            };
        }
        found.push((member, next.clone()));
        next.offset = next.offset.saturating_add(1);
    }
    found
}
