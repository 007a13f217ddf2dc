//! The answers that a file gives to other units' questions, as hashes.
//!
//! A value's fingerprint covers what flows into it and nothing else, so an edit to a body concerns
//! its callers only if it touches an inferred result.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use codewake_engine::link::Lookup;
use codewake_engine::path;
use codewake_modular::{File, Module, Placed};
use rustc_hash::{FxBuildHasher, FxHasher};

use super::{Code, Id, Source, Unit};
use crate::lookup;

impl Module for Source {
    type Unit = Arc<Unit>;

    fn units(&self) -> &[Placed<Arc<Unit>>] {
        &self.units
    }

    fn identity(unit: &Arc<Unit>) -> impl Hash + Eq {
        unit.scope
    }

    fn answers(file: &File<Self>, mut answer: impl FnMut(Lookup, u64)) {
        answer(lookup::module(lookup::stem(&file.path)), 1);
        for directory in path::ancestors(path::directory(&file.path)) {
            answer(lookup::directory(path::file_name(directory)), 1);
        }
        if let Some(served) = &file.module.served {
            answer(
                lookup::binding(file.place, lookup::hash(""), lookup::hash("__getattr__")),
                hash(served),
            );
        }
        answer(lookup::imports(file.place), file.module.hashes.header);

        let is_whole = (file.is_incomplete, file.module.is_dynamic);
        answer(lookup::unit(file.place, lookup::hash("")), hash(is_whole));

        for Placed { unit, .. } in &file.module.units {
            if let Some(name) = unit.fixture_name() {
                answer(lookup::fixtures(file.place), hash((name, &unit.id)));
            }
        }
    }

    fn unit_answers(place: u64, unit: &Arc<Unit>, mut answer: impl FnMut(Lookup, u64)) {
        let prints = Fingerprints::of(&unit.code);
        let stars = Vec::from_iter(unit.stars.iter().map(|&star| prints.get(star)));
        answer(
            lookup::unit(place, unit.scope),
            hash((prints.get(unit.root), stars)),
        );

        let members = lookup::members(place, unit.scope);
        for name in unit.filled_globals() {
            answer(members, hash(name));
        }
        for variable in &unit.variables {
            answer(members, hash((&variable.id, prints.get(variable.node))));
        }
        for binding in &unit.bindings {
            let name = unit.code.text(binding.name);
            let value = (
                prints.get(binding.value),
                binding.is_typed,
                binding.is_unreal,
                binding.is_conditional,
            );
            answer(members, hash(name));
            answer(
                lookup::binding(place, unit.scope, lookup::hash(name)),
                hash(value),
            );
        }
    }
}

struct Fingerprints(Vec<u64>);

impl Fingerprints {
    fn of(code: &Code) -> Self {
        // A loop or a closure can use a later node. Whatever does so rests on the whole code.
        let mut whole = FxHasher::default();
        code.ids().for_each(|id| code.read(id).hash(&mut whole));
        let whole = whole.finish();

        let mut prints = Self(Vec::with_capacity(code.nodes.len()));
        for id in code.ids() {
            let (op, name, operands) = code.read(id);
            let print =
                operands
                    .iter()
                    .fold(hash((op, name)), |print, &operand| match operand < id {
                        true => hash((print, prints.get(operand))),
                        false => hash((print, whole, operand)),
                    });
            prints.0.push(print);
        }
        prints
    }

    fn get(&self, id: Id) -> u64 {
        id.position()
            .map_or_else(|| hash(id), |position| self.0[position])
    }
}

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
