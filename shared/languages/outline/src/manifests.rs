//! The files of package managers. None is read, but a change to one is no harmless change.

use codewake_engine::language::Role::{self, Dependency, Manifest};

/// The id of the language that a file of this name serves, and as what. A manifest says what a
/// package offers, and the others only what it needs.
pub fn claim(name: &str) -> Option<(&'static str, Role)> {
    Some(match name {
        "conanfile.txt" | "conan.lock" | "vcpkg.json" => ("cpp", Dependency),
        "Directory.Build.props" => ("csharp", Manifest),
        "Directory.Packages.props" | "packages.lock.json" => ("csharp", Dependency),
        "pom.xml" | "build.gradle" => ("java", Manifest),
        "gradle.lockfile" => ("java", Dependency),
        "build.gradle.kts" => ("kotlin", Manifest),
        "composer.json" => ("php", Manifest),
        "composer.lock" => ("php", Dependency),
        "Gemfile" | "Gemfile.lock" => ("ruby", Dependency),
        "Cargo.toml" => ("rust", Manifest),
        "Cargo.lock" => ("rust", Dependency),
        "build.sbt" => ("scala", Manifest),
        "Package.swift" => ("swift", Manifest),
        "Package.resolved" => ("swift", Dependency),
        _ if name.ends_with(".csproj") => ("csharp", Manifest),
        _ if name.ends_with(".versions.toml") => ("java", Dependency),
        _ if name.ends_with(".gemspec") => ("ruby", Manifest),
        _ if name.starts_with("Package@swift") && name.ends_with(".swift") => ("swift", Manifest),
        _ => return None,
    })
}
