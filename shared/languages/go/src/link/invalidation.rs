//! Works out which questions a change gives other answers.

use std::iter;
use std::sync::Arc;

use bumpalo::Bump;
use codewake_engine::link::{Kept, Plan};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::lookup::{self, NameHash};
use crate::program::{Differences, Directory, Import, Origin, Program, SourceFile};
use crate::syntax::ast::{Expr, Header, TypeSpec};
use crate::syntax::{Decl, Placed};

pub fn invalidate(differences: &Differences, plan: &mut Plan) {
    let reroutable = differences.reroutable();
    let mut planner = Planner {
        reroutable: &|import_path| differences.in_layout && reroutable(import_path),
        before: differences.before,
        after: differences.after,
        plan,
    };

    for &(old, new) in &differences.files {
        planner.compare_files(old, new);
    }
    for &(old, new) in &differences.directories {
        planner.compare_directories(old, new);
    }
    if differences.in_layout {
        planner.compare_routes();
    }
}

struct Planner<'a, 'p> {
    before: &'a Program,
    after: &'a Program,
    plan: &'p mut Plan,
    /// See [`Differences::reroutable`].
    reroutable: &'p dyn Fn(&str) -> bool,
}

impl<'a> Planner<'a, '_> {
    /// Finds the unchanged files with an import that leads elsewhere now.
    fn compare_routes(&mut self) {
        let (before, after) = (self.before, self.after);
        let reroutable = self.reroutable;
        let rerouted = before
            .own_directories()
            .filter(|directory| !before.routes_alike(after, directory, reroutable));

        for file in rerouted.flat_map(|directory| &directory.files) {
            let is_unchanged = after
                .file(&file.path)
                .is_some_and(|new| file.same_facts(new));
            if is_unchanged && self.compare_imports(file, file) {
                self.plan.refresh(&file.path);
            }
        }
    }

    /// A declaration came or went, or is of another kind.
    fn invalidate_name(&mut self, file: &SourceFile, decl: &Decl) {
        let name = NameHash::new(&decl.receiver, &decl.name);
        self.plan
            .invalidate(lookup::binding(file.directory_hash, name));
        self.plan
            .invalidate(lookup::shape(file.directory_hash, name));
        if !decl.receiver.is_empty() {
            self.plan
                .invalidate(lookup::methods(file.directory_hash, name));
        }
    }

    fn invalidate_shape(&mut self, file: &SourceFile, decl: &Decl) {
        self.plan.invalidate(lookup::shape(
            file.directory_hash,
            NameHash::new(&decl.receiver, &decl.name),
        ));
    }

    /// A changed field of a struct concerns only those who selected that name.
    fn invalidate_header(&mut self, file: &SourceFile, was: &Decl, is: &Decl) {
        if file.origin != Origin::Own || !differs_in_fields_alone(was, is) {
            return self.invalidate_shape(file, is);
        }

        let (old, new) = (field_types(was), field_types(is));
        for name in old
            .keys()
            .chain(new.keys())
            .filter(|&name| old.get(name) != new.get(name))
        {
            self.plan
                .invalidate(lookup::field(file.directory_hash, &is.name, name));
        }
        self.plan
            .invalidate(lookup::fields(file.directory_hash, &is.name));
        self.plan.note(lookup::shape(
            file.directory_hash,
            NameHash::new("", &is.name),
        ));
    }

    fn compare_directories(&mut self, old: Option<&Directory>, new: Option<&Directory>) {
        let Some(either) = old.or(new) else { return };
        if old
            .zip(new)
            .is_some_and(|(old, new)| old.aliases != new.aliases)
        {
            self.plan.invalidate(lookup::aliases(either.hash));
        }
        if either.origin == Origin::Vendor
            && old.map(|old| &old.package) != new.map(|new| &new.package)
        {
            self.plan
                .invalidate(lookup::vendored(either.outside_path()));
        }
    }

    fn compare_files(&mut self, old: Option<&'a SourceFile>, new: Option<&'a SourceFile>) {
        let Some(either) = old.or(new) else { return };

        let kept = match (old, new) {
            // Nothing can have looked there, and nothing there is linked.
            (None, _)
                if either.origin == Origin::Vendor
                    && self.before.directory(either.directory()).is_none() =>
            {
                return;
            }
            (Some(old), Some(new)) if old.same_setting(new) => {
                self.compare_imports(old, new);
                self.compare_decls(old, new)
            }
            _ => {
                for placed in old.iter().chain(&new).flat_map(|file| &file.facts.decls) {
                    self.invalidate_name(either, &placed.decl);
                }
                vec![None; new.map_or(0, |file| file.facts.decls.len())]
            }
        };
        if either.origin == Origin::Own {
            self.plan.replace(&either.path, kept);
        }
    }

    /// Invalidates the names that a file's imports bind differently, and says whether there are any.
    fn compare_imports(&mut self, old: &'a SourceFile, new: &'a SourceFile) -> bool {
        let may_be_rerouted = || {
            new.facts
                .imports
                .iter()
                .any(|it| (self.reroutable)(&it.path))
        };
        if old.same_imports(new) && !may_be_rerouted() {
            return false;
        }

        let by_name = |mut imports: Vec<Import<'a>>| {
            imports.sort_by_key(|import| import.name);
            imports
        };
        let (old_imports, new_imports) = (
            by_name(self.before.imports(old)),
            by_name(self.after.imports(new)),
        );
        let named = |imports: &[Import<'a>], name: &str| {
            imports.partition_point(|import| import.name < name)
                ..imports.partition_point(|import| import.name <= name)
        };

        let mut differs = false;
        for name in old_imports
            .iter()
            .chain(&new_imports)
            .map(|import| import.name)
            .dedup()
        {
            let (was, is) = (
                &old_imports[named(&old_imports, name)],
                &new_imports[named(&new_imports, name)],
            );
            if was.len() != is.len() || was.iter().zip(is).any(|(was, is)| !was.means_the_same(is))
            {
                self.plan.invalidate(lookup::import(new.path_hash, name));
                differs = true;
            }
        }
        differs
    }

    fn compare_decls(&mut self, old: &'a SourceFile, new: &'a SourceFile) -> Kept {
        let (old_decls, new_decls) = (&old.facts.decls, &new.facts.decls);

        // Most are shared between the two versions, and those need not be read.
        let address = |placed: &Placed| (Arc::as_ptr(&placed.decl), placed.ordinal);
        let is_shared = |(old, new): &(&Placed, &Placed)| address(old) == address(new);
        let same_start = iter::zip(old_decls, new_decls)
            .take_while(is_shared)
            .count();
        let (old_rest, new_rest) = (&old_decls[same_start..], &new_decls[same_start..]);
        let ends = iter::zip(old_rest.iter().rev(), new_rest.iter().rev());
        let same_end = ends.take_while(is_shared).count();

        let between = old_rest[..old_rest.len() - same_end].iter().map(address);
        let mut unshared: FxHashMap<_, usize> = between.zip(same_start..).collect();
        let mut kept: Kept = (0..same_start).map(Some).collect();
        let between = new_rest[..new_rest.len() - same_end].iter();
        kept.extend(between.map(|placed| unshared.remove(&address(placed))));
        kept.extend((old_decls.len() - same_end..old_decls.len()).map(Some));

        let identity =
            |placed: &'a Placed| (&*placed.decl.receiver, &*placed.decl.name, placed.ordinal);
        let mut unmatched: FxHashMap<_, usize> = (unshared.into_values())
            .map(|position| (identity(&old_decls[position]), position))
            .collect();

        for (placed, kept) in new_decls
            .iter()
            .zip(&mut kept)
            .filter(|(_, kept)| kept.is_none())
        {
            let position = unmatched.remove(&identity(placed));
            let is = &placed.decl;

            match position.map(|position| &old_decls[position].decl) {
                Some(was) if was == is => *kept = position,
                Some(was) if (was.kind, &was.header) == (is.kind, &is.header) => {}
                Some(was) if (was.kind, was.alias) == (is.kind, is.alias) => {
                    self.invalidate_header(new, was, is)
                }
                _ => self.invalidate_name(new, is),
            }
        }

        for position in unmatched.into_values() {
            self.invalidate_name(old, &old_decls[position].decl);
        }
        kept
    }
}

/// Whether both are structs with the same type parameters and embedded fields.
fn differs_in_fields_alone(was: &Decl, is: &Decl) -> bool {
    let arena = Bump::new();
    let [was, is] = [was, is].map(|decl| match decl.unpack_header(&arena) {
        Header::Type(TypeSpec {
            type_params,
            alias: false,
            ty: Expr::Struct(fields),
        }) => {
            let embedded = fields.iter().filter(|field| field.names.is_empty());
            Some((type_params, embedded.collect_vec()))
        }
        _ => None,
    });
    was.is_some() && was == is
}

/// The hash of each field's type. Of a repeated name, the first counts.
fn field_types(decl: &Decl) -> FxHashMap<&str, u64> {
    let members = decl.members.iter().rev();
    members
        .map(|member| (member.name.as_str(), member.outline.hashes.header))
        .collect()
}
