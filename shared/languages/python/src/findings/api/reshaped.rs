//! Finds the functions whose examples in documents can no longer be right.

use codewake_contracts::analysis::ChangeKind;
use codewake_engine::language::Reshaped;
use codewake_modular::parameters::{self, Mismatch, Parameter, Passing};

use super::Judge;
use super::functions::signature;
use crate::program::Program;
use crate::{NAME, ids};

impl<'a> Judge<'_, 'a> {
    /// The functions, public or not, that no call which left out their optional parameters still fits.
    pub fn find_reshaped(&mut self) {
        let (before, after, comparison) = (
            self.sides.old.program,
            self.sides.new.program,
            self.inquiry.comparison,
        );
        for edit in self
            .inquiry
            .edits
            .iter()
            .filter(|edit| edit.kind == ChangeKind::Signature)
        {
            let symbol = comparison.latest(edit.node);
            let id = ids::local(&symbol.id);
            let unit = |program: &'a Program| program.module(&symbol.path)?.unit(id);
            let Some((old, new)) = unit(before)
                .zip(unit(after))
                .filter(|_| symbol.language == NAME.id)
            else {
                continue;
            };
            let Some((mut was, is)) =
                signature(&mut self.sides.old, old).zip(signature(&mut self.sides.new, new))
            else {
                continue;
            };

            was.retain(Parameter::is_required);
            let mut mismatches = parameters::mismatches(&was, &is).into_iter();
            if !mismatches.any(|it| {
                !matches!(
                    it,
                    Mismatch::Renamed { .. } | Mismatch::Restricted(_, Passing::Position)
                )
            }) {
                continue;
            }
            let class = (old.unit.short_name() == "__init__")
                .then(|| ids::declaration(&symbol.path, old.unit.owner()));
            let nodes = class
                .and_then(|id| comparison.find_before(&id))
                .into_iter()
                .chain([edit.node]);
            let needed_arguments = !was.is_empty();
            self.findings.reshaped.extend(nodes.map(|node| Reshaped {
                node,
                needed_arguments,
            }));
        }
    }
}
