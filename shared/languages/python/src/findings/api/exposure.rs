//! Which modules are public, and which of their names.

use codewake_engine::language::Role;
use codewake_engine::path;
use codewake_modular::exports::{self, Exports};

use crate::check::Checker;
use crate::facts::{Binding, Code, Id, Op, Unit};
use crate::program::Program;
use crate::roles;
use crate::types::{Module, Type};

/// What lies at the top of a project without being installed with it.
const NOT_INSTALLED: [&str; 27] = [
    "bench",
    "benchmark",
    "benchmarks",
    "bin",
    "build",
    "ci",
    "conf",
    "demo",
    "demos",
    "doc",
    "docs",
    "docs_src",
    "example",
    "examples",
    "extra",
    "fabfile",
    "manage",
    "noxfile",
    "sample",
    "samples",
    "script",
    "scripts",
    "setup",
    "t",
    "tasks",
    "tools",
    "versioneer",
];

/// Whether others may import a file.
pub fn is_public_module(program: &Program, file: &str) -> bool {
    let distribution = program.manifests.distribution_of(file);
    let (directory, project) = distribution.unwrap_or(("", &program.manifests.projects[""]));
    let is_shadowed = file
        .strip_suffix('i')
        .is_some_and(|source| program.files.get(source).is_some());
    if roles::of_source(file) != Role::Source
        || project.is_private
        || is_shadowed
        || is_sample(directory)
    {
        return false;
    }

    let roots = project
        .roots
        .iter()
        .filter(|root| program.files.has_directory(root) && !program.is_package(root));
    let in_root = roots
        .clone()
        .filter_map(|root| path::below(file, root))
        .min_by_key(|below| below.len());
    let below = in_root
        .or_else(|| path::below(file, directory))
        .unwrap_or(file);
    let mut parts = below
        .rsplit_once('.')
        .map_or(below, |(stem, _)| stem)
        .split('/');
    let first = parts.clone().next().unwrap_or_default();

    let is_named =
        |name: &str| !name.is_empty() && name.eq_ignore_ascii_case(&project.name.replace('-', "_"));
    let is_package =
        |name: &str| path::join(directory, name).is_some_and(|it| program.is_package(&it));
    let is_installed = match in_root {
        _ if is_named(first) => true,
        Some(_) => first != "setup",
        None if NOT_INSTALLED.contains(&first) || roots.count() > 0 && !is_package(first) => false,
        // Beside the package that bears the project's name, or with no manifest, scripts lie about.
        None if is_package(&project.name.to_lowercase().replace('-', "_"))
            && !project.name.is_empty() =>
        {
            is_package(first)
        }
        None => distribution.is_some() || is_package(first) || !below.contains('/'),
    };
    let is_public = |part: &str| {
        (part == "__init__" || part.starts_with(char::is_alphabetic))
            && part.chars().all(|it| it.is_alphanumeric() || it == '_')
    };
    is_installed && parts.all(is_public)
}

/// Whether a distribution is only there to show or test another.
fn is_sample(directory: &str) -> bool {
    directory
        .split('/')
        .any(|name| matches!(name, "example" | "examples" | "samples" | "docs"))
}

/// In order.
pub fn public_names<'a>(checker: &mut Checker<'a>, module: Module<'a>) -> Vec<&'a str> {
    let (exported, is_package) = (checker.exported(module), module.is_package());
    let mut names = Vec::from_iter(exported.iter().flat_map(|it| it.names).copied());

    if !exported.is_some_and(|it| it.is_whole) {
        for source in exports::star_closure(checker, module) {
            let Some(body) = source.body().filter(|body| body.is_own()) else {
                continue;
            };
            let is_listed =
                source != module && checker.exported(source).is_some_and(|it| it.is_whole);
            for binding in &body.unit.bindings {
                let name = body.unit.code.text(binding.name);
                let is_taken = source == module || checker.is_starred(source, name);
                if is_taken && (is_listed || is_offered(checker, source, binding, is_package)) {
                    names.push(name);
                }
            }
        }
    }
    let version = module
        .body()
        .and_then(|body| Some(body.at(body.unit.binding("__version__")?.value)));
    if version.is_some_and(|it| is_package || it.op() == Op::Variable) {
        names.push("__version__");
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// Whether a module without `__all__` means importers to use a name. A package re-exports what it
/// takes from its own tree; a plain module only by `from a import b as b`.
fn is_offered<'a>(
    checker: &mut Checker<'a>,
    module: Module<'a>,
    binding: &Binding,
    is_package: bool,
) -> bool {
    let body = module.body().expect("it has a binding").unit;
    let code = &body.code;
    if binding.is_unreal || code.text(binding.name).starts_with('_') {
        return false;
    }
    code.alternatives(binding.value)
        .into_iter()
        .all(|value| match code.read(value) {
            (Op::Declared | Op::Stored, ..) => true,
            (Op::Variable, id, &[value, _]) => {
                !is_scaffolding(code, value) && !is_scratch(body, id)
            }
            (Op::ImportFrom { is_explicit }, _, &[from]) => {
                let is_own =
                    |found| matches!(found, Type::Module(from) if is_part_of(from, module));
                is_explicit || is_package && is_own(checker.import(module, code.name(from)))
            }
            _ => false,
        })
}

/// Whether a module is one of a package's own, or private and so reachable in no other way.
fn is_part_of(module: Module, package: Module) -> bool {
    let is_below = path::below(module.path(), path::directory(package.path())).is_some();
    module.standard_name().is_none()
        && (is_below
            || module
                .path()
                .split('/')
                .any(|it| it.starts_with('_') && !it.starts_with("__")))
}

fn is_scratch(body: &Unit, id: &str) -> bool {
    body.variables.iter().any(|it| it.is_scratch && it.id == id)
}

/// A type variable or a logger, which modules have for their own use.
fn is_scaffolding(code: &Code, value: Id) -> bool {
    match code.read(value) {
        (Op::Call, _, &[callee, ..]) => {
            matches!(
                code.name(callee),
                "TypeVar" | "ParamSpec" | "TypeVarTuple" | "getLogger" | "get_logger"
            )
        }
        _ => false,
    }
}
