//! The files of package managers. None is read, but a change to one is no harmless change.

use codewake_engine::language::Role;

struct Manager {
    /// The id of its language.
    language: &'static str,
    /// Names of files, in which a star stands for any text. These say what a package offers.
    manifests: &'static [&'static str],
    /// These only say what it needs.
    dependencies: &'static [&'static str],
}

const fn manager(
    language: &'static str,
    manifests: &'static [&'static str],
    dependencies: &'static [&'static str],
) -> Manager {
    Manager {
        language,
        manifests,
        dependencies,
    }
}

const MANAGERS: [Manager; 9] = [
    manager("cpp", &[], &["conanfile.txt", "conan.lock", "vcpkg.json"]),
    manager(
        "csharp",
        &["*.csproj", "Directory.Build.props"],
        &["Directory.Packages.props", "packages.lock.json"],
    ),
    manager(
        "java",
        &["pom.xml", "build.gradle"],
        &["*.versions.toml", "gradle.lockfile"],
    ),
    manager("kotlin", &["build.gradle.kts"], &[]),
    manager("php", &["composer.json"], &["composer.lock"]),
    manager("ruby", &["*.gemspec"], &["Gemfile", "Gemfile.lock"]),
    manager("rust", &["Cargo.toml"], &["Cargo.lock"]),
    manager("scala", &["build.sbt"], &[]),
    manager(
        "swift",
        &["Package.swift", "Package@swift*"],
        &["Package.resolved"],
    ),
];

/// The id of the language that a file of this name serves, and as what.
pub fn claim(name: &str) -> Option<(&'static str, Role)> {
    let fits = |pattern: &&str| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == *pattern,
    };

    MANAGERS.iter().find_map(|manager| {
        let lists = [
            (manager.manifests, Role::Manifest),
            (manager.dependencies, Role::Dependency),
        ];
        let (_, role) = lists
            .into_iter()
            .find(|(names, _)| names.iter().any(fits))?;
        Some((manager.language, role))
    })
}
