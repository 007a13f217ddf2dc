//! The lines that fail now, and would not have with what they use as it was.

use codewake_contracts::analysis::BrokenUse;
use codewake_engine::graph::{Ix, View};
use codewake_engine::language::Inquiry;
use codewake_engine::link::Update;

use super::{Sides, api};
use crate::check::{Fault, FaultKind};
use crate::facts::{Code, Id, Op, UnitKind};
use crate::program::Program;
use crate::types::{Module, Type, UnitRef};
use crate::{ids, roles, standard};

#[derive(Default)]
pub struct Broken<'a> {
    pub uses: Vec<BrokenUse>,
    /// The files with such a line outside any function, which can no longer be imported.
    pub unloadable: Vec<&'a str>,
}

/// A node of some unit that fails because of the change.
struct Failure {
    node: Id,
    symbol: String,
    reason: String,
}

pub(super) fn find<'a>(
    sides: &mut Sides<'a>,
    update: &Update<Program>,
    inquiry: &Inquiry,
) -> Broken<'a> {
    let (before, after) = (sides.old.program, sides.new.program);
    let mut broken = Broken::default();
    if !before.files.has_directory("") {
        return broken;
    }
    let lost_modules = after
        .files
        .differences(&before.files)
        .any(|(_, new)| new.is_none());

    for file in update
        .relinked
        .iter()
        .filter_map(|path| after.files.get(path))
    {
        // What a parser makes of a syntax error is a guess.
        if file.is_incomplete {
            continue;
        }
        for (placed, links) in file.module.units.iter().zip(update.links(&file.path)) {
            let user = UnitRef {
                module: Module(file),
                unit: &placed.unit,
            };
            let faults = links.extra.faults.iter();
            let mut found = Vec::from_iter(faults.filter_map(|fault| {
                let reason = sides.explain(user, fault, inquiry)?;
                Some(Failure {
                    node: fault.node,
                    symbol: fault.name.to_string(),
                    reason,
                })
            }));
            if lost_modules {
                found.extend(
                    user.unit
                        .code
                        .ids()
                        .filter_map(|node| sides.lost_module(user, node)),
                );
            }

            if !found.is_empty() && user.unit.kind != UnitKind::Function {
                broken.unloadable.push(&file.path);
            }
            broken
                .uses
                .extend(found.into_iter().map(|failure| BrokenUse {
                    file: file.path.to_string(),
                    line: placed.line + user.unit.code.offset(failure.node),
                    symbol: failure.symbol,
                    reason: failure.reason,
                }));
        }
    }
    broken.uses.sort();
    broken.uses.dedup_by(|left, right| {
        (&left.file, left.line, &left.symbol) == (&right.file, right.line, &right.symbol)
    });
    broken
}

impl<'a> Sides<'a> {
    /// Why a fault is the change's doing, if it is.
    fn explain(&mut self, user: UnitRef<'a>, fault: &Fault, inquiry: &Inquiry) -> Option<String> {
        let (before, after) = (self.old.program, self.new.program);
        let name = self.old.keep(&fault.name);
        if asks_for(&user.unit.code, name) {
            return None;
        }
        match &fault.kind {
            FaultKind::Missing { path, owner } if owner.is_empty() => {
                let old = self.earlier_module(path)?;
                let had = self.old.global(old, name).is_some()
                    || path != user.module.path() && self.old.submodule(old, name).is_some();
                had.then(|| format!("`{}` no longer has `{name}`.", after.module_name(path)))
            }
            FaultKind::Missing { path, owner } => {
                let old = earlier(before, inquiry, path, owner).map(UnitRef::definition);
                let lack = match old.and_then(|old| self.old.find(old, name)) {
                    Some(_) => "no longer has",
                    None if self.was_found(user, fault.node, name) => "has no",
                    None => return None,
                };
                let class = inquiry.comparison.find(&ids::declaration(path, owner))?;
                let code = &user.unit.code;
                let object = code.operands(fault.node).first().map(|&it| code.op(it));
                (object == Some(Op::Super)
                    || !self.heir_has(inquiry.comparison, class, name, object))
                .then(|| format!("`{}` {lack} `{name}`.", ids::name_of(owner)))
            }
            FaultKind::ReadOnly { path, owner } => self.lost_setter(path, owner, name, inquiry),
            FaultKind::NoFixture => self.lost_fixture(user, name, inquiry),
            FaultKind::Misfit { path, id, is_bound } => {
                let (code, new) = (&user.unit.code, after.module(path)?.unit(id)?);
                let arguments = &code.operands(fault.node)[1..];
                let old = (self.earlier_callee(user, fault.node))
                    .or_else(|| earlier(before, inquiry, path, id))?;
                let misfit = self.new.misfit(new, *is_bound, code, arguments)?;
                let did_fit = self.old.misfit(old, *is_bound, code, arguments).is_none()
                    && !new.module.is_incomplete()
                    && self.new.is_faithful(new);
                did_fit.then(|| format!("`{}` {misfit}.", ids::name_of(id)))
            }
        }
    }

    fn lost_setter(
        &mut self,
        path: &str,
        owner: &str,
        name: &str,
        inquiry: &Inquiry,
    ) -> Option<String> {
        let old = earlier(self.old.program, inquiry, path, owner)?.definition();
        let class = inquiry.comparison.find(&ids::declaration(path, owner))?;
        if self.old.is_read_only(old, name) {
            return None;
        }
        let mut heirs = heirs(self.new.program, inquiry.comparison, class).into_iter();
        let is_lost = heirs.all(|heir| self.new.is_read_only(heir.definition(), name));
        is_lost.then(|| {
            format!(
                "`{}.{name}` can no longer be assigned.",
                ids::name_of(owner)
            )
        })
    }

    fn lost_fixture(&mut self, user: UnitRef<'a>, name: &str, inquiry: &Inquiry) -> Option<String> {
        let before = self.old.program;
        let asker = earlier(before, inquiry, user.module.path(), &user.unit.id).unwrap_or(user);
        let old = self.old.fixture(asker, name)?;
        // One that asked for its own name only wrapped a plugin's.
        let requests = roles::fixture_requests(before, old);
        let was_wrapper = requests.iter().any(|&(_, asked)| asked == name);

        let conftests = self.new.conftests(user.module).into_iter();
        let is_unread = conftests
            .chain([user.module])
            .any(|it| self.new.has_unseen_names(it));
        (!was_wrapper && !is_unread).then(|| format!("There is no fixture `{name}` any more."))
    }

    /// What a node's first operand was, if its unit's code is as before.
    fn earlier_operand(&mut self, user: UnitRef<'a>, node: Id) -> Option<Type<'a>> {
        let old = self
            .old
            .program
            .module(user.module.path())?
            .unit(&user.unit.id)?;
        let operand = *user.unit.code.operands(node).first()?;
        (old.unit.code == user.unit.code).then(|| self.old.value_at(old.at(operand)).ty)
    }

    fn earlier_callee(&mut self, user: UnitRef<'a>, call: Id) -> Option<UnitRef<'a>> {
        let callee = match self.earlier_operand(user, call)? {
            Type::Function(function) => function.place,
            Type::Class(Type::Instance(object)) => object.class,
            _ => return None,
        };
        (callee.is_declared() && callee.unit.is_own()).then_some(callee.unit)
    }

    /// Whether an attribute's object used to be of a class that has it.
    fn was_found(&mut self, user: UnitRef<'a>, node: Id, name: &str) -> bool {
        let object = self.earlier_operand(user, node).and_then(Type::class);
        user.unit.code.op(node) == Op::Attribute
            && object.is_some_and(|class| self.old.find(class, name).is_some())
    }

    /// Whether a class that extends another has a member, so that a use of it may only be untyped.
    /// A mixin's `self` may also get it from an heir's outside base.
    fn heir_has(&mut self, view: &impl View, class: Ix, name: &str, object: Option<Op>) -> bool {
        let is_receiver = matches!(object, Some(Op::Receiver { .. }));
        let heirs = heirs(self.new.program, view, class).into_iter();
        heirs.map(UnitRef::definition).any(|heir| {
            self.new.find(heir, name).is_some() || is_receiver && self.new.lineage(heir).is_open
        })
    }

    /// The earlier version of a module, which may have lain elsewhere.
    fn earlier_module(&self, path: &str) -> Option<Module<'a>> {
        let (before, after) = (self.old.program, self.new.program);
        let moved = || {
            let (name, changed) = (
                after.module_name(path),
                after.files.differences(&before.files),
            );
            let mut gone = changed.filter_map(|(old, new)| old.filter(|_| new.is_none()));
            gone.find(|old| before.module_name(&old.path) == name)
        };
        before.files.get(path).or_else(moved).map(Module)
    }

    /// An import of a module that the tree had, and has no more.
    fn lost_module(&mut self, user: UnitRef<'a>, node: Id) -> Option<Failure> {
        let code = &user.unit.code;
        let dotted = match code.read(node) {
            (Op::Import, dotted, _) => dotted,
            (Op::ImportFrom { .. }, name, &[from]) => {
                match self.new.import(user.module, code.name(from)) {
                    Type::Namespace(_) => self.new.dotted(code.name(from), name),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let is_gone = matches!(
            self.new.import(user.module, dotted),
            Type::Unknown | Type::Outside(_)
        ) && !standard::has(dotted)
            && !code.node(node)?.is_tentative;
        let Type::Module(old) = is_gone.then(|| self.old.import(user.module, dotted))? else {
            return None;
        };
        let name = self.old.program.module_name(old.path());
        Some(Failure {
            node,
            symbol: code.name(node).to_owned(),
            reason: format!("The module `{name}` is gone."),
        })
    }
}

/// What a function or class was before the change, wherever it lay.
fn earlier<'a>(
    before: &'a Program,
    inquiry: &Inquiry,
    path: &str,
    id: &str,
) -> Option<UnitRef<'a>> {
    let in_file = |path: &str| before.module(path)?.unit(id);
    in_file(path).or_else(|| {
        let node = inquiry.comparison.find(&ids::declaration(path, id))?;
        let from = inquiry.edits.iter().find(|edit| edit.node == node)?.from?;
        in_file(inquiry.comparison.path(from))
    })
}

/// A class, and those of a program that extend it.
fn heirs<'a>(program: &'a Program, view: &impl View, class: Ix) -> Vec<UnitRef<'a>> {
    let declared = |heir| {
        program
            .module(view.path(heir))?
            .unit(ids::local(view.id(heir)))
    };
    let heirs = api::heirs(view, [class]).into_iter().filter_map(declared);
    heirs
        .filter(|heir| heir.unit.kind == UnitKind::Class)
        .collect()
}

/// Whether code asks if there is such an attribute, and so is ready to go without.
fn asks_for(code: &Code, name: &str) -> bool {
    code.ids().any(|id| match code.read(id) {
        (Op::Call, _, &[callee, _, member, ref default @ ..]) if code.name(member) == name => {
            matches!(
                (code.name(callee), default),
                ("hasattr", []) | ("getattr", [_])
            )
        }
        _ => false,
    })
}
