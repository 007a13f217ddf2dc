//! The command that runs one file of tests. It is kept as the signature of the file's node.

use codewake_engine::graph::{Symbol, Traits};
use codewake_engine::language::{Runner, TestFilter, shell_word};
use codewake_engine::path;
use smol_str::{SmolStr, format_smolstr};

use super::{Layout, SourceFile};
use crate::facts::Outline;
use crate::manifest::TestScript;
use crate::paths;

/// What a test imports from, and the runner that this needs.
const IMPORTS: [(&str, &str); 8] = [
    ("vitest", "vitest"),
    ("@jest/globals", "jest"),
    ("node:test", "node --test"),
    ("bun:test", "bun test"),
    ("@playwright/test", "playwright"),
    ("ava", "ava"),
    ("tap", "tap"),
    ("tape", "tape"),
];

pub fn has_tests(file: &SourceFile) -> bool {
    paths::is_test(&file.path) && (tests(file).next().is_some() || is_one_test(file))
}

/// Whether it leaves its tests to what it calls, as to a shared suite or ESLint's `RuleTester`.
pub fn is_one_test(file: &SourceFile) -> bool {
    paths::is_runnable(&file.path) && file.module.runs_at_load && tests(file).next().is_none()
}

fn tests(file: &SourceFile) -> impl Iterator<Item = &Outline> {
    let outlines = file.module.units.iter().flat_map(|it| &it.unit.outlines);
    outlines.filter(|it| it.traits.contains(Traits::TEST_ENTRY))
}

/// Empty for a file that has no tests.
pub fn command(layout: &Layout, file: &SourceFile) -> SmolStr {
    if !has_tests(file) {
        return SmolStr::default();
    }

    let packages = || layout.packages_of(&file.path);
    let installed = packages().find_map(|(directory, it)| Some((directory, it.tests.as_ref()?)));
    let nearest = packages().next().map_or("", |(directory, _)| directory);
    let directory = installed.map_or(nearest, |(directory, _)| directory);

    // `tsx --test` runs what imports `node:test`.
    let needed = needed_runner(file);
    let serves =
        |script: &&TestScript| needed.is_none_or(|it| script.runner.replace("tsx", "node") == it);
    let script = installed.map(|(_, script)| script).filter(serves);
    let runner = script.map(|it| it.runner.as_str()).or(needed);

    let mut words = Vec::new();
    if !directory.is_empty() {
        words.push(format!("-C {}", shell_word(directory)));
    }
    let variables = script.iter().flat_map(|it| &it.variables);
    words.extend(variables.map(|(name, value)| format!("{name}={}", shell_word(value))));
    if !words.is_empty() {
        words.insert(0, "env".to_owned());
    }
    words.push(program(runner, package_manager(layout, &file.path)));
    let options = script.iter().flat_map(|it| &it.options);
    words.extend(options.map(|it| shell_word(it).into_owned()));

    let target = path::below(&file.path, directory).unwrap_or_default();
    format_smolstr!("{} ./{target}", words.join(" "))
}

/// The runner that a file's own text asks for.
fn needed_runner(file: &SourceFile) -> Option<&'static str> {
    if tests(file).any(|it| it.signature.starts_with("Deno.test")) {
        return Some("deno test -A");
    } else if paths::split(&file.path).0.ends_with(".cy") {
        return Some("cypress");
    }
    let is_imported = |name| file.module.specifiers.iter().any(|it| it == name);
    let imported = IMPORTS.into_iter().find(|&(name, _)| is_imported(name));
    imported.map(|(_, runner)| runner)
}

fn program(runner: Option<&str>, manager: &str) -> String {
    let execute = match manager {
        "pnpm" => "pnpm exec",
        "yarn" => "yarn run",
        "bun" => "bun run",
        _ => "npx",
    };
    match runner {
        Some(runtime @ ("node --test" | "bun test" | "deno test -A")) => runtime.to_owned(),
        Some("vitest") => format!("{execute} vitest run"),
        Some("jest") => format!("{execute} jest --runTestsByPath"),
        Some("playwright") => format!("{execute} playwright test"),
        Some("cypress") => format!("{execute} cypress run --spec"),
        Some("react-scripts") => format!("{execute} react-scripts test --watchAll=false"),
        Some(other) => format!("{execute} {other}"),
        None if manager == "npm" => "npm test --".to_owned(),
        None => format!("{manager} run test"),
    }
}

fn package_manager(layout: &Layout, file: &str) -> &'static str {
    let found = layout.packages_of(file).find_map(|(directory, package)| {
        let declared = package.package_manager.split('@').next();
        let mut lockfiles = paths::LOCKFILES.into_iter();
        let found = lockfiles
            .clone()
            .find(|&(_, manager)| Some(manager) == declared);
        found.or_else(|| lockfiles.find(|&(name, _)| layout.has(directory, name)))
    });
    found.map_or("npm", |(_, manager)| manager)
}

/// Titles may be computed, so a file's tests run together.
pub fn runner_of(file: &Symbol) -> Option<Runner> {
    let (program, target) = file.signature.rsplit_once(" ./")?;
    Some(Runner {
        program: program.into(),
        target: format_smolstr!("./{target}"),
        filter: TestFilter::None,
        tags: Vec::new(),
    })
}
