//! Which builds a file is part of, and whether two files share one.

use itertools::{Itertools, iproduct};
use smol_str::{SmolStr, ToSmolStr};

use crate::syntax::{Constraint, File};

const UNIX_SYSTEMS: [&str; 12] = [
    "aix",
    "android",
    "darwin",
    "dragonfly",
    "freebsd",
    "hurd",
    "illumos",
    "ios",
    "linux",
    "netbsd",
    "openbsd",
    "solaris",
];
const OTHER_SYSTEMS: [&str; 6] = ["js", "nacl", "plan9", "wasip1", "windows", "zos"];
const ARCHITECTURES: [&str; 24] = [
    "386",
    "amd64",
    "amd64p32",
    "arm",
    "arm64",
    "arm64be",
    "armbe",
    "loong64",
    "mips",
    "mips64",
    "mips64le",
    "mips64p32",
    "mips64p32le",
    "mipsle",
    "ppc",
    "ppc64",
    "ppc64le",
    "riscv",
    "riscv64",
    "s390",
    "s390x",
    "sparc",
    "sparc64",
    "wasm",
];

/// With more free tags than this, two constraints are taken to agree rather than searched.
pub(super) const MAX_FREE_TAGS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Build {
    pub(super) constraint: Option<Constraint>,
    /// The constraint as text; empty for a file that is in every build.
    pub label: SmolStr,
    /// In a plain linux/amd64 build. Among twins, this one gives a name its type.
    pub is_default: bool,
    /// Tagged `ignore`, which by custom no build sets.
    pub is_ignored: bool,
}

impl Build {
    pub fn of(file_name: &str, file: &File) -> Self {
        let cgo = file.uses_cgo().then_some("cgo");
        let implied = suffix_tags(file_name)
            .into_iter()
            .chain(cgo)
            .map(|tag| Constraint::Tag(tag.into()));
        let constraint = Constraint::all(implied.chain(file.constraint.clone()).unique());

        let plain = Target {
            system: "linux",
            architecture: "amd64",
            release: u32::MAX,
            tags: &[],
        };
        Self {
            label: constraint
                .as_ref()
                .map(Constraint::to_smolstr)
                .unwrap_or_default(),
            is_default: constraint
                .iter()
                .all(|constraint| plain.satisfies(constraint)),
            is_ignored: constraint.iter().any(requires_ignore),
            constraint,
        }
    }

    pub(super) fn is_in(&self, target: &Target) -> bool {
        self.constraint.iter().all(|it| target.satisfies(it))
    }

    /// Whether one build can have both files, if that is plain without a search.
    pub fn plainly_agrees_with(&self, other: &Self) -> bool {
        self.label.is_empty()
            || other.label.is_empty()
            || self.is_default && other.is_default
            || self.label == other.label
    }

    /// Whether one build can have both files.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let Some(both) = Constraint::all(self.constraint.iter().chain(&other.constraint).cloned())
        else {
            return true;
        };

        let tags: Vec<&str> = both.tags().into_iter().unique().collect();
        let named = |wanted: fn(&str) -> bool| tags.iter().copied().filter(move |tag| wanted(tag));
        let free: Vec<&str> = named(is_free).collect();
        if free.len() > MAX_FREE_TAGS {
            return true;
        }

        // Besides each value that is named, one that is not: any would do as well as another.
        let systems = named(is_system).chain(["unix", ""]);
        let architectures = named(is_architecture).chain([""]);
        let releases = tags.iter().copied().filter_map(release).chain([0]);
        free.into_iter().powerset().any(|tags| {
            iproduct!(systems.clone(), architectures.clone(), releases.clone()).any(
                |(system, architecture, release)| {
                    Target {
                        system,
                        architecture,
                        release,
                        tags: &tags,
                    }
                    .satisfies(&both)
                },
            )
        })
    }
}

/// One build. Its system and architecture are empty where any would do that no constraint names.
pub(super) struct Target<'a, Name = &'static str> {
    pub system: Name,
    pub architecture: Name,
    pub release: u32,
    pub tags: &'a [&'a str],
}

impl<Name: AsRef<str>> Target<'_, Name> {
    pub fn satisfies(&self, constraint: &Constraint) -> bool {
        constraint.holds(&|tag| match (tag, self.system.as_ref()) {
            ("linux", "android") | ("darwin", "ios") | ("solaris", "illumos") => true,
            ("unix", system) if UNIX_SYSTEMS.contains(&system) => true,
            ("gc", _) => !self.tags.contains(&"gccgo"),
            _ if let Some(needed) = release(tag) => needed <= self.release,
            _ => {
                tag == self.system.as_ref()
                    || tag == self.architecture.as_ref()
                    || self.tags.contains(&tag)
            }
        })
    }
}

fn is_system(tag: &str) -> bool {
    UNIX_SYSTEMS.contains(&tag) || OTHER_SYSTEMS.contains(&tag)
}

fn is_architecture(tag: &str) -> bool {
    ARCHITECTURES.contains(&tag)
}

pub(super) fn release(tag: &str) -> Option<u32> {
    tag.strip_prefix("go1.")?.parse().ok()
}

pub(super) fn is_free(tag: &str) -> bool {
    !(is_system(tag)
        || is_architecture(tag)
        || release(tag).is_some()
        || matches!(tag, "unix" | "gc"))
}

fn requires_ignore(constraint: &Constraint) -> bool {
    match constraint {
        Constraint::Tag(tag) => tag == "ignore",
        Constraint::All(parts) => parts.iter().any(requires_ignore),
        _ => false,
    }
}

/// The system and architecture of a name such as `poll_linux_arm64_test.go`.
fn suffix_tags(file_name: &str) -> Vec<&str> {
    let stem = file_name.split('.').next().unwrap_or_default();
    let words: Vec<&str> = stem
        .strip_suffix("_test")
        .unwrap_or(stem)
        .split('_')
        .skip(1)
        .collect();
    match words[..] {
        [.., system, architecture] if is_system(system) && is_architecture(architecture) => {
            vec![system, architecture]
        }
        [.., last] if is_system(last) || is_architecture(last) => vec![last],
        _ => Vec::new(),
    }
}
