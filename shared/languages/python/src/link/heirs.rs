//! The edges of a class: to its bases, and from the members that it overrides.

use codewake_engine::graph::{Key, Relation};
use codewake_modular::inheritance::{self, Override};

use super::Linking;
use super::suites::entry_traits;
use crate::check::{Checker, Lineage};
use crate::facts::{Flags, Op};
use crate::ids;
use crate::types::{Type, UnitRef};

impl<'a> Linking<'_, 'a> {
    pub fn link_class(&mut self, checker: &mut Checker<'a>) {
        let lineage = checker.lineage(self.here.definition());
        let ancestors = lineage.ancestor_classes();
        let ancestors = ancestors.filter(|class| class.unit.is_own() && class.is_declared());
        let ancestors = Vec::from_iter(ancestors.map(|class| class.unit));

        self.extra.is_enum = lineage.inherits("Enum");
        self.link_bases(checker);
        self.link_overrides(checker, &ancestors);
        self.link_registration(checker);
        self.link_fields(lineage);
        self.link_inherited(checker, lineage, &ancestors);
    }

    fn link_bases(&mut self, checker: &mut Checker<'a>) {
        for base in Checker::bases(self.here.definition()) {
            for ty in checker.base(base).members() {
                let to = match *ty {
                    Type::Class(Type::Instance(object)) if !object.class.is_declared() => continue,
                    Type::Class(Type::Instance(object)) => {
                        let UnitRef { module, unit } = object.class.unit;
                        match module.standard_name() {
                            Some(_) if unit.id == "object" => continue,
                            Some(standard) => self
                                .draft
                                .external(ids::outside(checker.dotted(standard, &unit.id))),
                            None => self.key(module, &unit.id),
                        }
                    }
                    Type::Outside(path) => self.draft.external(ids::outside(path)),
                    _ => continue,
                };
                let offset = self.here.unit.code.offset(base);
                self.draft
                    .edge(self.origin(), Relation::Extends, to, offset);
            }
        }
    }

    fn link_overrides(&mut self, checker: &mut Checker<'a>, ancestors: &[UnitRef<'a>]) {
        if ancestors.is_empty() {
            return;
        }
        let mut members = Vec::new();
        for &owner in [self.here].iter().chain(ancestors) {
            // A constructor is chosen by the class that is called, not by an instance.
            let names = checker
                .names_in(owner)
                .filter(|&name| name != "__init__" && name != "__new__");
            members.extend(names.map(|name| (name, (owner, name))));
        }

        // With one base, what the ancestors hide of each other is told by them.
        let mixes = Checker::bases(self.here.definition()).nth(1).is_some();
        for Override { hidden, answering } in inheritance::overrides(members) {
            let ((ancestor, name), (heir, _)) = (hidden, answering);
            if heir != self.here && !mixes {
                continue;
            }
            for from in self.members(checker, ancestor, name) {
                for to in self.members(checker, heir, name) {
                    self.draft.derive(from, Relation::Dispatch, to);
                }
            }
        }
    }

    /// The nodes that a class has for a name.
    pub fn members(
        &mut self,
        checker: &mut Checker<'a>,
        class: UnitRef<'a>,
        name: &str,
    ) -> Vec<Key> {
        let (code, binding) = (&class.unit.code, checker.binding(class, name));
        let values = binding
            .into_iter()
            .flat_map(|it| code.alternatives(it.value));
        let declared =
            values.filter(|&value| matches!(code.op(value), Op::Declared | Op::Variable));
        declared
            .map(|value| self.key(class.module, code.name(value)))
            .collect()
    }

    /// Whoever uses a record, or a class that a framework reads, uses its fields.
    fn link_fields(&mut self, lineage: &Lineage) {
        let UnitRef { module, unit } = self.here;
        let is_read_whole = is_run_from_outside(lineage)
            || lineage.is_typed_dict()
            || lineage.inherits("NamedTuple")
            || lineage.inherits("Enum")
            || unit.decorators().next().is_some()
            || matches!(unit.short_name(), "Meta" | "Config");
        let inner = unit
            .bindings
            .iter()
            .map(|binding| unit.code.read(binding.value));
        for (_, id, _) in inner.filter(|&(op, id, _)| {
            op == Op::Declared && (id.ends_with(".Meta") || id.ends_with(".Config"))
        }) {
            let options = self.key(module, id);
            self.draft
                .edge(self.origin(), Relation::MayCall, options, 0);
        }
        for variable in unit.variables.iter().filter(|it| it.nodes.is_some()) {
            if is_read_whole || variable.short_name().starts_with("__") {
                let field = self.key(module, &variable.id);
                self.draft
                    .edge(self.origin(), Relation::MayCall, field, variable.offset);
            }
        }
    }

    /// What a class inherits is run through it by a test runner, or by its outside bases.
    fn link_inherited(
        &mut self,
        checker: &mut Checker<'a>,
        lineage: &Lineage,
        ancestors: &[UnitRef<'a>],
    ) {
        let entry = entry_traits(checker, self.here);
        let (is_suite, manifests) = (!entry.is_empty(), &checker.program.manifests);
        let test_names = manifests.test_names(self.here.module.path());
        for &ancestor in ancestors {
            let is_mixin = is_run_from_outside(lineage)
                && !is_run_from_outside(checker.lineage(ancestor.definition()));
            if !is_mixin && !is_suite {
                continue;
            }
            for name in checker.names_in(ancestor) {
                let is_test = is_suite
                    && test_names.has_function(name)
                    && checker
                        .binding(ancestor, name)
                        .is_some_and(|it| ancestor.unit.code.op(it.value) == Op::Declared);
                self.extra.traits |= entry.only_if(is_test);
                for member in self
                    .members(checker, ancestor, name)
                    .into_iter()
                    .filter(|_| is_mixin || is_test)
                {
                    self.draft.edge(self.origin(), Relation::MayCall, member, 0);
                }
            }
        }
    }
}

/// Whether code that names none of a class's members may use any of them.
pub fn is_run_from_outside(lineage: &Lineage) -> bool {
    lineage.is_open || lineage.metaclass.is_some() || lineage.flags.contains(Flags::REFLECTIVE)
}
