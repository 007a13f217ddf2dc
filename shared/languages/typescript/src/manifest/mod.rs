//! The facts of `package.json`, `tsconfig.json` and the JSON files that configure test runners.

mod script;

use codewake_engine::facts::{Content, Gaps, Problem, ProblemKind};
use itertools::Itertools;
pub use script::TestScript;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_64;

/// The options by which Vitest, Jest and Mocha load files before the tests.
pub const SETUP_OPTIONS: [&str; 4] = ["require", "setupFiles", "setupFilesAfterEnv", "globalSetup"];

/// The fields of a `package.json` on which no test's outcome depends.
const DESCRIPTIVE: [&str; 14] = [
    "author",
    "bugs",
    "contributors",
    "description",
    "exports",
    "files",
    "funding",
    "homepage",
    "keywords",
    "license",
    "publishConfig",
    "repository",
    "typesVersions",
    "version",
];

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub package: Package,
    pub project: Project,
    pub setup_files: Vec<SmolStr>,
    /// Of all that can bear on a test.
    pub digest: u64,
}

impl Content for Manifest {
    const TAG: &'static str = "typescript.manifest";
}

/// A pattern with at most one `*`, and the paths that it stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathMapping {
    pub pattern: SmolStr,
    pub targets: Vec<SmolStr>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Package {
    pub name: SmolStr,
    pub is_private: bool,
    /// Each subpath with its targets under every condition.
    pub exports: Vec<PathMapping>,
    pub imports: Vec<PathMapping>,
    /// From `types`, `main` and their like.
    pub main: Vec<SmolStr>,
    /// It has a build for `require`.
    pub is_requirable: bool,
    pub tests: Option<TestScript>,
    pub package_manager: SmolStr,
    /// Its `engines.node`.
    pub node: SmolStr,
}

/// Paths are relative to the file's directory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub extends: Vec<SmolStr>,
    pub references: Vec<SmolStr>,
    pub base_url: Option<SmolStr>,
    pub paths: Option<Vec<PathMapping>>,
    pub out_dir: Option<SmolStr>,
    pub root_dir: Option<SmolStr>,
}

impl Manifest {
    pub fn parse(text: &str) -> (Self, Gaps) {
        let mut text = text.to_owned();
        // Whatever this cannot strip, the parser reports with its line.
        let _ = json_strip_comments::strip(&mut text);
        let json = match serde_json::from_str(&text) {
            Ok(json) => json,
            Err(_) if text.trim().is_empty() => Value::Null,
            Err(error) => return (Self::default(), unreadable(&error)),
        };

        let runner_options = [&json, &json["jest"], &json["mocha"], &json["ava"]]
            .into_iter()
            .cartesian_product(SETUP_OPTIONS);
        let setup = runner_options.map(|(options, name)| &options[name]);
        let package = Package::new(&json);
        let preloaded = package.tests.iter().flat_map(TestScript::setup_files);
        let fields = json.as_object().into_iter().flatten();
        let operative = fields.filter(|(name, _)| !DESCRIPTIVE.contains(&name.as_str()));
        let manifest = Self {
            project: Project::new(&json),
            setup_files: setup.flat_map(strings).chain(preloaded).collect(),
            package,
            digest: operative.fold(0, |digest, (name, value)| {
                digest ^ xxh3_64(format!("{name}{}", canonical(value)).as_bytes())
            }),
        };
        (manifest, Gaps::default())
    }
}

impl Package {
    fn new(json: &Value) -> Self {
        let published = &json["publishConfig"];
        let exports = Some(&json["exports"]).filter(|it| !it.is_null());
        let exports = exports.unwrap_or(&published["exports"]);
        let names_subpaths = exports.as_object();
        let names_subpaths =
            names_subpaths.is_some_and(|it| it.keys().any(|key| key.starts_with('.')));
        let main = ["source", "types", "typings", "module", "main"].map(|field| &json[field]);

        Self {
            name: text(&json["name"]).unwrap_or_default(),
            is_private: json["private"] == true || json["private"] == "true",
            exports: match exports {
                Value::Null => Vec::new(),
                _ if names_subpaths => mappings(exports),
                _ => vec![PathMapping::new(".", exports)],
            },
            imports: mappings(&json["imports"]),
            main: main.into_iter().flat_map(strings).collect(),
            is_requirable: is_requirable(json, exports),
            tests: TestScript::of(json),
            package_manager: text(&json["packageManager"]).unwrap_or_default(),
            node: text(&json["engines"]["node"]).unwrap_or_default(),
        }
    }
}

impl Project {
    fn new(json: &Value) -> Self {
        let options = &json["compilerOptions"];
        let references = json["references"].as_array().into_iter().flatten();
        Self {
            extends: strings(&json["extends"]),
            references: references.filter_map(|it| text(&it["path"])).collect(),
            base_url: text(&options["baseUrl"]),
            paths: options.get("paths").map(mappings),
            out_dir: text(&options["outDir"]),
            root_dir: text(&options["rootDir"]),
        }
    }
}

impl PathMapping {
    fn new(pattern: &str, targets: &Value) -> Self {
        // A key that ends in a slash is the older way to write a pattern.
        let starred = |text: &str| match text.ends_with('/') && pattern.ends_with('/') {
            true => [text, "*"].concat().into(),
            false => text.into(),
        };
        Self {
            pattern: starred(pattern),
            targets: strings(targets).iter().map(|it| starred(it)).collect(),
        }
    }

    /// The targets of the exact match, or else of the pattern with the longest prefix.
    pub fn apply(mappings: &[Self], specifier: &str) -> Option<Vec<String>> {
        let matches = mappings.iter().filter_map(|mapping| {
            if mapping.pattern == specifier {
                return Some((usize::MAX, mapping, "*"));
            }
            let (prefix, suffix) = mapping.pattern.split_once('*')?;
            let rest = specifier.strip_prefix(prefix)?.strip_suffix(suffix)?;
            Some((prefix.len(), mapping, rest))
        });
        let (_, mapping, rest) = matches.max_by_key(|&(length, ..)| length)?;
        let targets = mapping.targets.iter();
        Some(targets.map(|target| target.replace('*', rest)).collect())
    }
}

fn is_requirable(package: &Value, exports: &Value) -> bool {
    let is_commonjs = |target: &SmolStr| {
        let says_so = ["cjs", "commonjs", "umd"]
            .iter()
            .any(|it| target.contains(it));
        says_so || target.rsplit('.').next() == Some("js") && package["type"] != "module"
    };
    let targets = [exports, &package["main"]].map(strings).concat();
    exports.to_string().contains("\"require\":") || targets.iter().any(is_commonjs)
}

fn mappings(json: &Value) -> Vec<PathMapping> {
    let entries = json.as_object().into_iter().flatten();
    let mappings = entries.map(|(pattern, targets)| PathMapping::new(pattern, targets));
    mappings
        .sorted_by(|a, b| a.pattern.cmp(&b.pattern))
        .collect()
}

fn text(json: &Value) -> Option<SmolStr> {
    json.as_str().map(Into::into)
}

/// Every string in a value. The order of an object's keys does not matter, but types come first.
fn strings(json: &Value) -> Vec<SmolStr> {
    match json {
        Value::String(text) => vec![text.into()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => {
            let rank = |key: &str| {
                ["types", "import", "default"]
                    .iter()
                    .position(|it| *it == key)
            };
            let fields = fields
                .iter()
                .sorted_by_key(|&(key, _)| (rank(key).unwrap_or(3), key));
            fields.flat_map(|(_, value)| strings(value)).collect()
        }
        _ => Vec::new(),
    }
}

fn canonical(json: &Value) -> Value {
    let mut sorted = json.clone();
    sorted.sort_all_objects();
    sorted
}

fn unreadable(error: &serde_json::Error) -> Gaps {
    let problem = Problem {
        kind: ProblemKind::Syntax,
        line: error.line() as u32,
        message: error.to_string(),
    };
    Gaps {
        problems: vec![problem],
        ..Gaps::default()
    }
}
