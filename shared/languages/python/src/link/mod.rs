//! Links one unit: from what the checker noted to nodes, edges and lookups.

mod heirs;
mod suites;
mod symbols;
mod unasked;

use bumpalo::Bump;
use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Key, Relation, Symbol, Traits};
use codewake_engine::link::{self, Links};
use codewake_engine::path;
use codewake_modular::{Draft, Origin};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
pub use symbols::{chunks, file_symbol, symbols};

use crate::check::{Checker, Fault, Use};
use crate::facts::{Id, Op, UnitKind};
use crate::program::Program;
use crate::types::{Module, Target, UnitRef};
use crate::{ids, lookup};

/// What linking a unit finds besides edges.
#[derive(Default, Serialize, Deserialize)]
pub struct Extra {
    /// Of its function or class.
    traits: Traits,
    is_enum: bool,
    pub faults: Box<[Fault]>,
}

impl Extra {
    pub fn refine(&self, symbols: &mut [Symbol]) {
        let Some(declared) = symbols.first_mut() else {
            return;
        };
        declared.traits |= self.traits;
        if self.is_enum {
            declared.kind = NodeKind::Enum;
        }
    }
}

/// Links units of one program, sharing what it learns between them.
pub fn link_all(program: &Program, units: &[link::Unit]) -> Vec<Links<Extra>> {
    let arena = Bump::new();
    let mut checker = Checker::new(program, &arena);
    let mut keys = FxHashMap::default();

    let link = |unit: &link::Unit| {
        let file = program.files.get(unit.path).expect("a unit of this tree");
        let here = UnitRef {
            module: Module(file),
            unit: &file.module.units[unit.position].unit,
        };
        let linking = Linking {
            here,
            draft: Draft::default(),
            extra: Extra::default(),
            keys: &mut keys,
        };
        linking.link(&mut checker)
    };
    units.iter().map(link).collect()
}

struct Linking<'k, 'a> {
    here: UnitRef<'a>,
    draft: Draft,
    extra: Extra,
    /// By file and id.
    keys: &'k mut FxHashMap<(Module<'a>, &'a str), Key>,
}

/// What another node does with a node's value.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Plain,
    /// It is called or inherited from, which is an edge of its own.
    Superseded,
    /// Only a member of it is wanted.
    Qualifier,
}

impl<'a> Linking<'_, 'a> {
    fn link(mut self, checker: &mut Checker<'a>) -> Links<Extra> {
        let here = self.here;
        self.declare();
        let ((), notes) = checker.read(here, |checker| {
            checker.note_fixtures();
            match here.unit.kind {
                UnitKind::Module => self.link_loading(checker),
                UnitKind::Class => self.link_class(checker),
                UnitKind::Function => self.link_function(checker),
            }
        });

        let parts = self.parts();
        let mut escaped = FxHashSet::default();
        for used in notes.uses {
            if let (Relation::Dispatch, Target::Definition(class)) = (used.relation, used.target) {
                if escaped.insert(class) {
                    self.link_escape(checker, class);
                }
                continue;
            }
            let part = used
                .node
                .position()
                .map_or(Part::Plain, |position| parts[position]);
            self.add(used, part);
        }

        // Its symbols carry the dotted name of its module.
        let mut lookups = checker.take_lookups();
        let packages = path::ancestors(path::directory(here.module.path()));
        lookups.extend(packages.map(|directory| lookup::module(path::file_name(directory))));
        lookups.push(lookup::manifests());

        self.extra.faults = notes.faults.into();
        Links {
            extra: self.extra,
            ..self.draft.finish(lookups)
        }
    }

    fn declare(&mut self) {
        let UnitRef { module, unit } = self.here;
        let own = self.key(module, &unit.id);
        if unit.kind != UnitKind::Module {
            let owner = self.key(module, unit.owner());
            self.draft.declare(own, 0, &[owner]);
        }
        for variable in &unit.variables {
            let key = self.key(module, &variable.id);
            self.draft.declare(key, variable.offset, &[own]);
        }
    }

    fn parts(&self) -> Vec<Part> {
        let code = &self.here.unit.code;
        let mut parts = vec![Part::Plain; code.nodes.len()];
        let mut mark = |id: Id, part| {
            if let Some(position) = id.position() {
                parts[position] = part;
            }
        };
        for id in code.ids() {
            match code.read(id) {
                // A parameter refers to the fixture that makes its value.
                (Op::Call | Op::Decorate, _, &[callee, ..])
                    if !matches!(code.op(callee), Op::Parameter { .. }) =>
                {
                    mark(callee, Part::Superseded)
                }
                (Op::Attribute, _, &[object]) => mark(object, Part::Qualifier),
                _ => {}
            }
        }
        if self.here.unit.kind == UnitKind::Class {
            Checker::bases(self.here.definition()).for_each(|base| mark(base, Part::Superseded));
        }
        parts
    }

    fn add(&mut self, used: Use<'a>, part: Part) {
        let Use {
            relation,
            target,
            node,
        } = used;
        let is_told = match target {
            Target::Definition(_) => part == Part::Superseded,
            Target::Outside(_) => part != Part::Plain,
            _ => false,
        };
        if is_told && relation == Relation::References {
            return;
        }
        let to = match (relation, target) {
            (Relation::Imports, Target::Outside(dotted)) => {
                Some(self.draft.external(ids::outside_module(dotted)))
            }
            (Relation::Imports, Target::File(module)) if module == self.here.module => None,
            _ => self.end(target),
        };
        let Some(to) = to else { return };

        let offset = self.here.unit.code.offset(node);
        if relation == Relation::Imports {
            return self.draft.edge(Origin::File, relation, to, offset);
        }
        for origin in self.origins(node) {
            self.draft.edge(origin, relation, to, offset);
        }
    }

    /// The variables whose first assignment holds a node, or else the unit itself.
    fn origins(&self, node: Id) -> impl Iterator<Item = Origin> + use<> {
        let unit = self.here.unit;
        let position = node.position().map_or(u32::MAX, |position| position as u32);
        let end = unit
            .variables
            .partition_point(|it| it.nodes.as_ref().is_some_and(|it| it.start <= position));
        let holders = unit.variables[..end]
            .iter()
            .rev()
            .take_while(|it| it.nodes.as_ref().is_some_and(|it| it.contains(&position)));
        let (count, first) = (holders.count(), usize::from(unit.kind != UnitKind::Module));

        let own = (count == 0).then(|| self.origin());
        (end - count..end)
            .map(move |at| Origin::Node(first + at))
            .chain(own)
    }

    fn origin(&self) -> Origin {
        match self.here.unit.kind {
            UnitKind::Module => Origin::File,
            UnitKind::Class | UnitKind::Function => Origin::Node(0),
        }
    }

    /// The node of a target. The language's own names have none, being in nearly every function.
    fn end(&mut self, target: Target<'a>) -> Option<Key> {
        let (module, id) = match target {
            Target::Definition(declared) => (declared.module, declared.unit.id.as_str()),
            Target::Holder(module, id) => (module, id),
            Target::File(module) => (module, ""),
            Target::Outside(path)
                if path.starts_with("typing.") || path.starts_with("builtins.") =>
            {
                return None;
            }
            Target::Outside(path) => return Some(self.draft.external(ids::outside(path))),
            Target::Unresolved(name) => {
                return Some(
                    self.draft
                        .external(Symbol::placeholder_id(ids::SCHEME, name)),
                );
            }
        };
        module
            .standard_name()
            .is_none()
            .then(|| self.key(module, id))
    }

    fn key(&mut self, module: Module<'a>, id: &'a str) -> Key {
        let key = self.keys.entry((module, id));
        *key.or_insert_with(|| Key::of(&ids::declaration(module.path(), id)))
    }

    fn own_key(&mut self) -> Key {
        self.key(self.here.module, &self.here.unit.id)
    }
}
