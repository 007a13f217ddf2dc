//! Compares two versions of a function, or of anything else that takes arguments.

use codewake_modular::parameters::{self, Mismatch, Parameter, Passing};

use super::{Judge, Subject, rules};
use crate::check::{Checker, Signature, implementation};
use crate::facts::{Flags, Op, UnitKind};
use crate::ids;
use crate::special::Special;
use crate::types::{Type, UnitRef};

/// Two versions of a list of parameters.
pub struct Signatures<'p> {
    pub old: &'p [Parameter<'p>],
    pub new: &'p [Parameter<'p>],
    /// No new decorator could make up for a difference.
    pub is_sure: bool,
}

impl<'a> Judge<'_, 'a> {
    /// `new` may be a class.
    pub fn compare_functions(&mut self, old: UnitRef<'a>, new: UnitRef<'a>) {
        let (was, is) = (old.unit.flags(), new.unit.flags());
        let is_same = old.unit.outline.hashes.header == new.unit.outline.hashes.header && was == is;
        if is_same || is_command(old) && is_command(new) || !self.compared.insert((old, new)) {
            return;
        }

        let name = ids::name_of(&old.unit.id);
        self.compare_manners(&name, old, new);
        if overloads(new) > 0 && overloads(new) < overloads(old) {
            self.doubt(format!("`{name}` has fewer overloads."));
        }
        let on_class = Flags::STATIC | Flags::CLASS_METHOD;
        if was.intersects(on_class) && !is.intersects(on_class) && takes_receiver(new) {
            self.report(
                old.into(),
                rules::KIND_CHANGED,
                format!("`{name}` needs an instance now."),
            );
        }

        let signatures = (
            signature(&mut self.sides.old, old),
            signature(&mut self.sides.new, new),
        );
        let (Some(before), Some(after)) = signatures else {
            return self.doubt(format!(
                "The overloads of `{name}` changed, and cannot be compared."
            ));
        };
        let signatures = Signatures {
            old: &before,
            new: &after,
            is_sure: self.is_sure(old, new),
        };
        self.compare_signatures(old.into(), &name, signatures);
        if let Some((old, new)) =
            implementation(old.definition()).zip(implementation(new.definition()))
        {
            self.compare_annotations(&name, old, new);
        }
    }

    /// A coroutine, an asynchronous generator and a plain function are each called in their own way.
    fn compare_manners(&mut self, name: &str, old: UnitRef<'a>, new: UnitRef<'a>) {
        let (was, is) = (old.unit.flags(), new.unit.flags());
        let (changed, kept) = (was ^ is, was & is);
        if changed.contains(Flags::CONTEXT_MANAGER)
            || changed.contains(Flags::ASYNC) && self.is_awaited_alike(old, new)
        {
            return;
        }

        if changed.contains(Flags::ASYNC) {
            let now = if is.contains(Flags::ASYNC) {
                "is"
            } else {
                "is no longer"
            };
            match self.is_sure(old, new) {
                true => self.report(
                    old.into(),
                    rules::ASYNC_CHANGED,
                    format!("`{name}` {now} async."),
                ),
                false => self.doubt(format!(
                    "`{name}` {now} async, but its decorators changed too."
                )),
            }
        } else if kept & (Flags::ASYNC | Flags::ABSTRACT) == Flags::ASYNC
            && changed.contains(Flags::GENERATOR)
            && !(has_result(old) && has_result(new))
        {
            self.doubt(format!(
                "`{name}` changed between a coroutine and a generator."
            ));
        }
    }

    /// Whether the version that is not async is said to return what a call of the other gives.
    fn is_awaited_alike(&mut self, old: UnitRef<'a>, new: UnitRef<'a>) -> bool {
        let was_async = old.unit.flags().contains(Flags::ASYNC);
        let (checker, plain, asynchronous) = match was_async {
            true => (&mut self.sides.new, new, old),
            false => (&mut self.sides.old, old, new),
        };
        let (method, protocols) = match asynchronous.unit.flags().contains(Flags::GENERATOR) {
            true => (
                "__aiter__",
                &["AsyncIterable", "AsyncIterator", "AsyncGenerator"][..],
            ),
            false => ("__await__", &["Awaitable", "Coroutine"][..]),
        };
        let Some(function) = implementation(plain.definition()) else {
            return false;
        };

        match checker.annotated(function.annotation()) {
            Type::Instance(result) if was_async => checker.find(result.class, method).is_some(),
            // Any other class may have offered more than the protocol.
            Type::Instance(result) => protocols.iter().any(|it| result.class.is_standard(it)),
            _ => false,
        }
    }

    /// Whether no new decorator could make up for a change.
    pub fn is_sure(&mut self, old: UnitRef<'a>, new: UnitRef<'a>) -> bool {
        new.unit.decorators().count() <= old.unit.decorators().count()
            || self.sides.new.is_faithful(new)
    }

    pub fn compare_signatures(&mut self, subject: Subject<'a>, name: &str, signatures: Signatures) {
        let Signatures { old, new, is_sure } = signatures;
        let mut mismatches = parameters::mismatches(old, new);
        if mismatches.is_empty() && !parameters::mismatches(new, old).is_empty() {
            self.grow();
        }

        mismatches.retain(|&mismatch| !is_private(mismatch, old));
        let moved = first_moved(&mismatches, old, new);
        for mismatch in mismatches {
            let rule = match mismatch {
                Mismatch::Removed(_) => rules::PARAMETER_REMOVED,
                Mismatch::Renamed { .. } => rules::PARAMETER_RENAMED,
                Mismatch::Moved(name) if Some(name) != moved => continue,
                Mismatch::Moved(_) => rules::PARAMETER_MOVED,
                Mismatch::Restricted(..) => rules::PARAMETER_KIND,
                Mismatch::Required(_) => rules::PARAMETER_REQUIRED,
            };
            let mismatch = worded(mismatch, old);
            match is_sure {
                true => self.report(subject, rule, format!("`{name}` {mismatch}.")),
                false => self.doubt(format!(
                    "`{name}` {mismatch}, unless its new decorator makes up for that."
                )),
            }
        }
    }
}

/// Whether it is of an optional parameter that its name keeps from importers.
fn is_private(mismatch: Mismatch, old: &[Parameter]) -> bool {
    let (Mismatch::Removed(name)
    | Mismatch::Renamed { was: name, .. }
    | Mismatch::Moved(name)
    | Mismatch::Restricted(name, _)) = mismatch
    else {
        return false;
    };
    name.starts_with('_') && old.iter().any(|it| it.name == name && it.is_optional)
}

/// One shift moves all that follow it, so only the first is told. Nor is any that just follows from
/// a parameter which is reported as gone or new.
fn first_moved<'p>(
    mismatches: &[Mismatch<'p>],
    old: &[Parameter],
    new: &[Parameter],
) -> Option<&'p str> {
    let is_reported = |name: &str| {
        mismatches.iter().any(|mismatch| match *mismatch {
            Mismatch::Removed(gone) => gone == name,
            Mismatch::Required(added) => added == name && old.iter().all(|it| it.name != name),
            _ => false,
        })
    };
    let place = |list: &[Parameter], name: &str| {
        let mut others = list.iter().filter(|it| !is_reported(it.name));
        others.position(|it| it.name == name)
    };
    mismatches.iter().find_map(|mismatch| match *mismatch {
        Mismatch::Moved(name) if place(old, name) != place(new, name) => Some(name),
        _ => None,
    })
}

/// With the stars of `*args` and `**kwargs`.
fn worded(mismatch: Mismatch, old: &[Parameter]) -> String {
    let Mismatch::Removed(name) = mismatch else {
        return mismatch.to_string();
    };
    let stars = match old.iter().find(|it| it.name == name).map(|it| it.passing) {
        Some(Passing::MorePositions) => "*",
        Some(Passing::MoreKeywords) => "**",
        _ => "",
    };
    Mismatch::Removed(&[stars, name].concat()).to_string()
}

/// Whether Click makes a command of it, whose parameters no importer passes.
fn is_command(function: UnitRef) -> bool {
    let code = &function.unit.code;
    let is_among = |names: &[&str]| {
        let mut decorators = function.unit.decorators();
        decorators.any(|it| match code.read(it) {
            (Op::Call, _, &[maker, ..]) => names.contains(&code.name(maker)),
            _ => false,
        })
    };
    is_among(&["command", "group"]) && is_among(&["option", "argument"])
}

fn takes_receiver(function: UnitRef) -> bool {
    function.unit.kind == UnitKind::Function
        && !function.unit.owner().is_empty()
        && !function.unit.flags().contains(Flags::STATIC)
}

fn overloads(function: UnitRef) -> usize {
    let group = function.definition();
    let parts = group.operands().iter().filter(|_| group.op() == Op::Group);
    parts
        .filter(|&&part| group.code().flags(part).contains(Flags::OVERLOAD))
        .count()
}

fn has_result(function: UnitRef) -> bool {
    implementation(function.definition()).is_some_and(|it| it.annotation().written().is_some())
}

/// Syntax passes a special method's arguments by position.
pub fn signature<'a>(checker: &mut Checker<'a>, function: UnitRef<'a>) -> Option<Signature<'a>> {
    let mut parameters = checker.signature(function, takes_receiver(function))?;
    let name = function.unit.short_name();
    let is_implicit = Special::of(name).is_some_and(|it| it != Special::Custom);
    if is_implicit
        && !matches!(
            name,
            "__init__" | "__new__" | "__call__" | "__init_subclass__"
        )
    {
        for parameter in parameters.iter_mut().filter(|it| it.passing.has_position()) {
            parameter.passing = Passing::Position;
        }
    }
    Some(parameters)
}
