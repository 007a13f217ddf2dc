//! What a file is by its path, and what pytest and unittest make of a declaration by its name.

use std::iter;

use codewake_engine::language::{self, Role};
use codewake_engine::path;

use crate::check::listed;
use crate::facts::{Flags, Id, Op, Unit, UnitKind};
use crate::program::Program;
use crate::types::UnitRef;

/// The functions of a test module or `conftest.py` that run around its tests unasked.
const MODULE_HOOKS: [&str; 9] = [
    "setup",
    "teardown",
    "setup_module",
    "teardown_module",
    "setup_function",
    "teardown_function",
    "setUpModule",
    "tearDownModule",
    "load_tests",
];

const INSTALLED_FOLDERS: [&str; 7] = [
    "site-packages",
    "dist-packages",
    "node_modules",
    ".venv",
    ".tox",
    ".nox",
    ".eggs",
];

/// The role of a `.py` or `.pyi` file.
pub fn of_source(file: &str) -> Role {
    let is_test =
        language::is_test_path(file) || matches!(path::file_name(file), "conftest.py" | "tests.py");
    if is_test { Role::Test } else { Role::Source }
}

/// Whether a path lies in a virtual environment, or among a tool's caches.
pub fn is_installed(file: &str) -> bool {
    let folders = path::directory(file).split('/');
    let mut nested = iter::once("").chain(folders.clone()).zip(folders);
    nested.any(|(outer, name)| INSTALLED_FOLDERS.contains(&name) || is_environment(outer, name))
}

/// `venv/bin` or `lib/python3.12`.
fn is_environment(outer: &str, inner: &str) -> bool {
    outer.ends_with("env") && matches!(inner, "bin" | "Scripts")
        || outer.starts_with("lib")
            && (inner.starts_with("python2.") || inner.starts_with("python3."))
}

pub fn is_test_directory(directory: &str) -> bool {
    matches!(path::file_name(directory), "test" | "tests")
}

/// Whether a function is a test, if a runner finds it.
pub fn is_test(program: &Program, file: &str, unit: &Unit) -> bool {
    let name = unit.short_name();
    unit.kind == UnitKind::Function
        && !unit.flags().intersects(Flags::FIXTURE | Flags::ACCESSOR)
        && of_source(file) == Role::Test
        && (name.starts_with("test") || program.manifests.test_names(file).has_function(name))
}

pub fn takes_fixtures(program: &Program, function: UnitRef) -> bool {
    function.unit.flags().contains(Flags::FIXTURE)
        || is_test(program, function.module.path(), function.unit)
}

/// Whether a function at the top of a module runs for every test that the module applies to.
pub fn runs_for_all(function: UnitRef) -> bool {
    let name = function.unit.id.as_str();
    let is_hook = MODULE_HOOKS.contains(&name) || name.starts_with("pytest_");
    function.unit.flags().contains(Flags::AUTOUSE)
        || is_hook && of_source(function.module.path()) == Role::Test
}

/// The names of the fixtures that a unit asks for, each with the node that does.
pub fn fixture_requests<'a>(program: &Program, asker: UnitRef<'a>) -> Vec<(Id, &'a str)> {
    let (code, mut requests) = (&asker.unit.code, Vec::new());
    let takes_fixtures = takes_fixtures(program, asker);
    for id in code.ids() {
        match code.read(id) {
            (
                Op::Parameter {
                    position: Some(_), ..
                },
                name,
                &[_, Id::ABSENT],
            ) if takes_fixtures && name != "self" => {
                requests.push((id, name));
            }
            (Op::Call, _, [callee, names @ ..])
                if matches!(
                    code.name(*callee),
                    "usefixtures" | "getfixturevalue" | "lazy_fixture"
                ) =>
            {
                let names = names.iter().filter(|&&name| code.op(name) == Op::Text);
                requests.extend(names.map(|&name| (name, code.name(name))));
            }
            _ => {}
        }
    }
    requests
}

/// Whether `parametrize` gives a test the values of a parameter, rather than a fixture.
pub fn is_parametrized(test: UnitRef, parameter: &str) -> bool {
    let code = &test.unit.code;
    test.unit
        .decorators()
        .any(|decorator| match code.read(decorator) {
            (Op::Call, _, &[callee, names, ref rest @ ..])
                if code.name(callee) == "parametrize" =>
            {
                let lists = listed(test.at(names));
                let mut names = lists.iter().flat_map(|list| list.name().split(','));
                code.keyword(rest, "indirect").is_none()
                    && names.any(|name| name.trim() == parameter)
            }
            _ => false,
        })
}

/// `_name` and `__name` are private, but `__name__` is not.
pub fn is_private(name: &str) -> bool {
    name.starts_with('_') && !is_special(name)
}

pub fn is_special(name: &str) -> bool {
    name.len() > 4 && name.starts_with("__") && name.ends_with("__")
}
