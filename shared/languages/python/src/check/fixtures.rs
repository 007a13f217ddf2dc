//! Which fixture pytest gives a test or a fixture for a name.

use codewake_engine::path;
use codewake_modular::exports;

use super::algebra::Unsolved;
use super::names::listed;
use super::{Checker, FaultKind, implementation};
use crate::facts::{Flags, Op};
use crate::types::{Module, Place, Target, Type, UnitRef};
use crate::{lookup, roles};

impl<'a> Checker<'a> {
    /// The nearest fixture of a name, other than `asker` itself.
    pub fn fixture(&mut self, asker: UnitRef<'a>, name: &str) -> Option<UnitRef<'a>> {
        let is_wanted =
            |fixture: &UnitRef| *fixture != asker && fixture.unit.fixture_name() == Some(name);

        let class = self
            .unit(asker.module, asker.unit.owner())
            .filter(|it| !it.unit.id.is_empty());
        if let Some(class) = class.map(UnitRef::definition) {
            for owner in self.with_ancestors(class) {
                let mut found = self
                    .fixtures_in(owner.unit.module)
                    .iter()
                    .copied()
                    .filter(is_wanted);
                if let Some(found) = found.rfind(|it| {
                    it.module == owner.unit.module && it.unit.owner() == owner.unit.unit.id
                }) {
                    return self.unit(found.module, &found.unit.id);
                }
            }
        }

        for module in [asker.module]
            .into_iter()
            .chain(self.conftests(asker.module))
        {
            let mut found = self.fixtures_in(module).iter().copied().filter(is_wanted);
            if let Some(found) = found.find(|it| it.unit.owner().is_empty()) {
                return self.unit(found.module, &found.unit.id);
            }
        }
        None
    }

    /// The `conftest.py` files that apply to a module, the nearest first.
    pub fn conftests(&mut self, module: Module<'a>) -> Vec<Module<'a>> {
        self.asked.push(lookup::module("conftest"));
        let program = self.program;
        let beside = |directory| program.module(&path::join(directory, "conftest.py")?);
        let found = path::ancestors(path::directory(module.path())).filter_map(beside);
        found.filter(|&found| found != module).collect()
    }

    /// The fixtures that a module declares, then those that it imports or takes from plugins.
    fn fixtures_in(&mut self, module: Module<'a>) -> &'a [UnitRef<'a>] {
        let find = |this: &mut Self| {
            let (mut sources, mut found) = (exports::star_closure(this, module), Vec::new());
            sources.extend(this.plugins(module));
            for source in sources {
                this.ask_of(source, lookup::fixtures(source.place()));
                found.extend(
                    source
                        .units()
                        .filter(|it| it.unit.flags().contains(Flags::FIXTURE)),
                );
            }
            found.extend(this.imported_fixtures(module));
            this.list(&found)
        };
        self.remember(|this| &mut this.fixtures, module, 1, find)
            .unwrap_or_default()
    }

    fn imported_fixtures(&mut self, module: Module<'a>) -> Vec<UnitRef<'a>> {
        self.ask_of(module, lookup::imports(module.place()));
        let Some(body) = module.body() else {
            return Vec::new();
        };
        let (code, mut found) = (&body.unit.code, Vec::new());
        for binding in &body.unit.bindings {
            if let (Op::ImportFrom { .. }, name, &[from]) = code.read(binding.value)
                && let Type::Module(from) = self.import(module, code.name(from))
            {
                self.ask_of(from, lookup::fixtures(from.place()));
                found.extend(
                    from.unit(name)
                        .filter(|it| it.unit.flags().contains(Flags::FIXTURE)),
                );
            }
        }
        found
    }

    /// The modules that `pytest_plugins` lists.
    pub fn plugins(&mut self, module: Module<'a>) -> Vec<Module<'a>> {
        let Some((body, binding)) = self.binding_in(module, "pytest_plugins") else {
            return Vec::new();
        };
        let names = listed(body.at(binding.value)).into_iter();
        let names = names.filter(|it| it.op() == Op::Text);
        let plugin = |name: Place<'a>| match self.import(module, name.name()) {
            Type::Module(plugin) => Some(plugin),
            _ => None,
        };
        names.filter_map(plugin).collect()
    }

    /// What a test gets for a parameter, unless it is parametrized.
    pub(super) fn fixture_value(&mut self, asker: UnitRef<'a>, name: &'a str) -> Option<Type<'a>> {
        if roles::is_parametrized(asker, name) {
            return None;
        }
        let Some(fixture) = self.fixture(asker, name) else {
            return match name {
                "monkeypatch" => Some(Type::Foreign("pytest.MonkeyPatch")),
                "mocker" => Some(Type::Outside("unittest.mock")),
                _ => None,
            };
        };

        let function = implementation(fixture.definition())?;
        let (flags, result) = (function.flags(), self.result(function));
        let value = match (
            flags.contains(Flags::GENERATOR),
            flags.contains(Flags::ASYNC),
        ) {
            (true, is_async) => self.quietly(|this| this.iterate(result, is_async)),
            (false, true) => self.quietly(|this| this.awaited(result)),
            (false, false) => result,
        };
        Some(self.substitute(value, &[], Unsolved::Erased))
    }

    /// Notes the fixtures that the unit being linked asks for.
    pub fn note_fixtures(&mut self) {
        let here = self.frame.unit;
        for (node, name) in roles::fixture_requests(self.program, here) {
            self.frame.node = node;
            match self.fixture(here, name) {
                Some(fixture) => self.refer_to(&[Target::Definition(fixture)]),
                None if roles::is_parametrized(here, name)
                    || here.unit.fixture_name() == Some(name) => {}
                None => self.fault(name, FaultKind::NoFixture),
            }
        }
    }
}
