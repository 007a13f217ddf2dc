//! What a change does to the API: the names that a distribution's public modules define or re-export.

mod annotations;
mod bases;
mod classes;
mod constructors;
mod exposure;
mod functions;
mod modules;
mod records;
mod reshaped;
mod rules;
mod scope;
mod values;

use codewake_contracts::analysis::{ChangeKind, Unjudged};
use codewake_engine::graph::Symbol;
use codewake_engine::language::{ApiBreak, Findings, Inquiry, Rule};
use codewake_engine::link::Update;
use rustc_hash::FxHashSet;
pub use scope::heirs;
use smol_str::SmolStr;

use super::Sides;
use crate::ids;
use crate::program::Program;
use crate::types::{Module, Target, UnitRef, Value};

struct Judge<'j, 'a> {
    sides: &'j mut Sides<'a>,
    inquiry: &'j Inquiry<'j>,
    findings: Findings,
    /// The module through which importers reach what is being compared.
    import_path: SmolStr,
    /// The file that holds that module now.
    file: SmolStr,
    compared: FxHashSet<(UnitRef<'a>, UnitRef<'a>)>,
    reported: FxHashSet<(SmolStr, String)>,
}

/// A declaration of the earlier program, by its file and its id there.
#[derive(Clone, Copy)]
struct Subject<'a> {
    module: Module<'a>,
    id: &'a str,
}

impl Subject<'_> {
    fn node_id(self) -> SmolStr {
        ids::declaration(self.module.path(), self.id)
    }
}

impl<'a> From<Module<'a>> for Subject<'a> {
    fn from(module: Module<'a>) -> Self {
        Self { module, id: "" }
    }
}

impl<'a> From<UnitRef<'a>> for Subject<'a> {
    fn from(declared: UnitRef<'a>) -> Self {
        Self {
            module: declared.module,
            id: &declared.unit.id,
        }
    }
}

pub(super) fn compare(sides: &mut Sides, update: &Update<Program>, inquiry: &Inquiry) -> Findings {
    let modules = scope::modules_to_compare(sides.old.program, sides.new.program, update, inquiry);
    let mut judge = Judge {
        sides,
        inquiry,
        findings: Findings::default(),
        import_path: SmolStr::default(),
        file: SmolStr::default(),
        compared: FxHashSet::default(),
        reported: FxHashSet::default(),
    };
    judge.compare_modules(&modules);
    judge.find_reshaped();
    judge.findings
}

impl<'a> Judge<'_, 'a> {
    fn report(&mut self, subject: Subject<'a>, rule: Rule, reason: String) {
        let (comparison, id) = (self.inquiry.comparison, subject.node_id());
        // What a parser makes of a syntax error is a guess.
        let present =
            [subject.module.path(), &self.file].map(|it| self.sides.new.program.files.get(it));
        let is_garbled = present
            .into_iter()
            .flatten()
            .chain([subject.module.0])
            .any(|it| it.is_incomplete);
        let Some(node) = comparison.find_before(&id).filter(|_| !is_garbled) else {
            return self.doubt(reason);
        };
        if !self.reported.insert((id, reason.clone())) {
            return;
        }
        let shape = |symbol: &Symbol| symbol.signature.to_string();
        self.findings.breaks.push(ApiBreak {
            node,
            rule,
            reason,
            old: comparison.before(node).map(shape),
            new: comparison
                .after(node)
                .filter(|_| rule != rules::REMOVED)
                .map(shape),
            import_path: self.import_path.clone(),
        });
    }

    /// Whether a declaration is still there under its name, in whatever file.
    fn survives(&self, subject: Subject) -> bool {
        let view = self.inquiry.comparison;
        let Some(node) = view.find_before(&subject.node_id()) else {
            return false;
        };
        let mut edits = self.inquiry.edits.iter();
        view.after(node).is_some()
            || edits.any(|edit| edit.from == Some(node) && edit.kind == ChangeKind::Moved)
    }

    /// Notes that a declaration's name may work without it, so that no document is blamed for it.
    fn outlive(&mut self, subject: Subject) {
        let node = self.inquiry.comparison.find_before(&subject.node_id());
        self.findings.still_answered.extend(node);
    }

    /// Admits that a break could be hidden.
    fn doubt(&mut self, reason: String) {
        if self.reported.insert((SmolStr::default(), reason.clone())) {
            let file = self.file.to_string();
            self.findings.unjudged.push(Unjudged { file, reason });
        }
    }

    fn grow(&mut self) {
        if self.findings.grown.last() != Some(&self.file) {
            self.findings.grown.push(self.file.clone());
        }
    }
}

/// The declaration that a value is a name for: the variable, if that is an alias.
fn subject_of<'a>(value: Value<'a>) -> Option<Subject<'a>> {
    value.names.iter().find_map(|name| match *name {
        Target::Definition(declared) if declared.is_own() => Some(declared.into()),
        Target::Holder(module, id) if module.standard_name().is_none() => {
            Some(Subject { module, id })
        }
        _ => None,
    })
}

/// An outside name that is written as before is itself, wherever it is imported from.
fn is_same_outside(old: &str, new: &str) -> bool {
    old.rsplit('.').next() == new.rsplit('.').next()
}
