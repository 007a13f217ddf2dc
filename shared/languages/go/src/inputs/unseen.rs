//! The code that runs without being named: through `go:linkname`, templates, reflection, or as a
//! program that a test starts.

use codewake_engine::analysis::{Comparison, Unnamed, UnseenUse};
use codewake_engine::graph::{Ix, View};
use codewake_engine::path;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::is_for_tests;
use crate::ids;
use crate::lookup::NameHash;
use crate::program::{Address, DeclRef, Directory, Program};
use crate::syntax::{File, Hint};

/// What builds or starts other programs, which may be the repository's.
const LAUNCHERS: [&str; 5] = ["bash", "env", "go", "make", "sh"];

pub fn unseen_uses(program: &Program, comparison: &Comparison) -> Vec<UnseenUse> {
    let hinted = program.hinted(File::RUNS_UNNAMED_CODE).collect_vec();
    let spelling_templates = hinted.iter().filter(|found| {
        (found.decl().hints.iter()).any(|hint| matches!(hint, Hint::CallsMethod(_)))
    });
    let mut search = HintFollower {
        program,
        comparison,
        spelling_templates: spelling_templates
            .map(|it| it.directory.path.as_str())
            .collect(),
        programs: (program.marked(File::MAIN))
            .filter(|directory| directory.package.as_deref() == Some("main"))
            .collect(),
        places: FxHashMap::default(),
        nodes: FxHashMap::default(),
        uses: Vec::new(),
    };

    for &found in &hinted {
        for hint in &found.decl().hints {
            search.follow(found, hint);
        }
    }
    search.uses
}

struct HintFollower<'a> {
    program: &'a Program,
    comparison: &'a Comparison<'a>,
    /// The directories whose code holds the text of a template.
    spelling_templates: FxHashSet<&'a str>,
    programs: Vec<&'a Directory>,
    /// By directory, its [`places_named`].
    places: FxHashMap<&'a str, Vec<String>>,
    nodes: FxHashMap<Address, Option<Ix>>,
    uses: Vec<UnseenUse>,
}

impl<'a> HintFollower<'a> {
    fn follow(&mut self, user: DeclRef<'a>, hint: &Hint) {
        match hint {
            Hint::CallsMethod(name) => self.add(user, Unnamed::Method(name.clone()), true),
            Hint::MakesTemplate if self.has_templates_in_view(user.directory) => {}
            Hint::MakesTemplate | Hint::CallsAnyMethod => self.add(user, Unnamed::AnyMethod, false),
            Hint::RunsTest(name) => self.join(user, named(user.directory, "", name)),
            Hint::Starts(name) => self.start(user, name.as_deref()),
            Hint::Linkname { local, target } => {
                // Either of the two may have the body.
                let far = self.linked_name(user, target);
                for near in named(user.directory, "", local) {
                    self.join(near, far.clone());
                    far.iter().for_each(|&far| self.join(far, vec![near]));
                }
            }
            Hint::Path(_) | Hint::LocatesItself => {}
        }
    }

    fn has_templates_in_view(&self, directory: &Directory) -> bool {
        self.spelling_templates.contains(directory.path.as_str())
            && !directory.files.iter().any(|file| file.embeds_files)
    }

    fn start(&mut self, user: DeclRef<'a>, name: Option<&str>) {
        let (imports, hints) = (&user.file.facts.imports, &user.decl().hints);
        let serves_tests = user.file.is_test
            || is_for_tests(&user.directory.path)
            || imports.iter().any(|it| it.path == "testing");
        let restarts_itself =
            name.is_none() && hints.iter().any(|it| matches!(it, Hint::RunsTest(_)));
        if !serves_tests || restarts_itself {
            return;
        }

        let mut programs = self.programs.clone();
        match name.filter(|name| !LAUNCHERS.contains(name)) {
            Some(file) if !file.contains('/') => programs.retain(|it| self.is_called(it, file)),
            // A program's own tests start that program, and those that they point at.
            _ if user.directory.package.as_deref() == Some("main") => {
                let home = user.directory;
                let places = (self.places.entry(&home.path)).or_insert_with(|| places_named(home));
                let is_named = |it| places.iter().any(|place| path::below(it, place).is_some());
                programs.retain(|it| it.path == home.path || is_named(&it.path));
            }
            _ => {}
        }
        for program in programs {
            let is_likely = name.is_some() || program.path == user.directory.path;
            self.add(user, Unnamed::Unit(program.path.clone()), is_likely);
        }
    }

    fn is_called(&self, program: &Directory, name: &str) -> bool {
        let import_path = self.program.modules.import_path(&program.path);
        path::file_name(import_path.as_deref().unwrap_or(&program.path)) == name
    }

    /// The declarations that `import/path.name` or `import/path.(*Type).name` stands for.
    fn linked_name(&self, user: DeclRef<'a>, target: &str) -> Vec<DeclRef<'a>> {
        let dots = target
            .match_indices('.')
            .map(|(dot, _)| (&target[..dot], &target[dot + 1..]));
        let found = dots.flat_map(|(import_path, name)| {
            let (receiver, name) = name.rsplit_once('.').unwrap_or(("", name));
            let directory = self.program.resolve(user.file, import_path);
            directory.map(|it| named(it, receiver.trim_matches(['(', '*', ')']), name))
        });
        found.flatten().collect()
    }

    fn join(&mut self, user: DeclRef, used: Vec<DeclRef>) {
        for used in used {
            if let Some(node) = self.node(used) {
                self.add(user, Unnamed::Symbol(node), true);
            }
        }
    }

    fn add(&mut self, user: DeclRef, used: Unnamed, is_likely: bool) {
        let user = self.node(user);
        self.uses.extend(user.map(|user| UnseenUse {
            user,
            used,
            is_likely,
        }));
    }

    fn node(&mut self, decl: DeclRef) -> Option<Ix> {
        let find = || self.comparison.find(&ids::decl_id(decl));
        *self.nodes.entry(decl.address()).or_insert_with(find)
    }
}

/// The places that the tests of a directory write a path to.
fn places_named(home: &Directory) -> Vec<String> {
    let tests = home
        .hinted(File::READS_FILES)
        .filter(|found| found.file.is_test);
    let hints = tests.flat_map(|found| &found.decl().hints);
    let places = hints.filter_map(|hint| match hint {
        Hint::Path(written) => path::join(&home.path, written.trim_end_matches("...")),
        _ => None,
    });
    places.collect()
}

fn named<'a>(directory: &'a Directory, receiver: &str, name: &str) -> Vec<DeclRef<'a>> {
    directory.named(NameHash::new(receiver, name)).collect()
}
