//! The declarations that a change could have broken.

use codewake_engine::language::Inquiry;
use codewake_engine::link::{Lookup, Unit, Update};
use rustc_hash::FxHashSet;

use super::Audit;
use crate::link::Links;
use crate::lookup;
use crate::program::{DeclRef, Program};

/// The changed questions, less those about the names that are new. A method that takes a field's name is not.
pub(super) fn hazards(
    after: &Program,
    update: &Update<Program>,
    inquiry: &Inquiry,
) -> FxHashSet<Lookup> {
    let mut hazards = update.changed.clone();
    let files = inquiry.files.iter();

    for decl in
        files.flat_map(|it| after.decls_asked_about(&it.path, lookup::binding, update.changed))
    {
        let (directory, name) = (decl.directory.hash, decl.name_hash());
        let earlier = update.before.directory(&decl.directory.path);
        let field = lookup::field(directory, decl.receiver(), &decl.decl().name);

        if earlier.is_none_or(|it| it.named(name).next().is_none())
            && !update.changed.contains(&field)
        {
            hazards.remove(&lookup::binding(directory, name));
            hazards.remove(&lookup::shape(directory, name));
        }
    }
    hazards
}

/// The hazards that ask for a name which some builds have lost, and others still declare.
pub(super) fn narrowed(
    before: &Program,
    after: &Program,
    inquiry: &Inquiry,
    hazards: &FxHashSet<Lookup>,
) -> FxHashSet<Lookup> {
    let is_narrowed = |old: &DeclRef| {
        let directory = after.directory(&old.directory.path).into_iter();
        let mut remaining = directory.flat_map(|it| it.named(old.name_hash()));
        remaining.any(|new| {
            !new.file.build.label.is_empty() && after.coverage(before, new).lost(None).is_some()
        })
    };

    (inquiry.files.iter().filter(|file| file.is_code()))
        .flat_map(|file| before.decls_asked_about(&file.path, lookup::binding, hazards))
        .filter(is_narrowed)
        .map(|old| lookup::binding(old.directory.hash, old.name_hash()))
        .collect()
}

pub(super) fn asks_any(links: &Links, questions: &FxHashSet<Lookup>) -> bool {
    let mut asked = links.header_lookups.iter().chain(&links.body_lookups);
    !questions.is_empty() && asked.any(|lookup| questions.contains(lookup))
}

impl<'a> Audit<'a> {
    /// Those that ask a hazardous question, in order of file and line. For one that was not edited
    /// any question is: a new method may hide the promoted one that it used.
    pub(super) fn exposed(&self) -> impl Iterator<Item = (DeclRef<'a>, &'a Links)> {
        let exposed = |(unit, links): (Unit, &'a Links)| {
            let is_hazardous = asks_any(links, &self.hazards);
            if !is_hazardous && !links.extra.has_fault {
                return None;
            }
            let decl = self.after.decl(unit.path, unit.position)?;
            (!decl.file.build.is_ignored && (is_hazardous || self.is_unedited(decl)))
                .then_some((decl, links))
        };
        self.update.relinked_units().filter_map(exposed)
    }

    fn is_unedited(&self, found: DeclRef) -> bool {
        let (decl, earlier) = (found.decl(), self.before.directory(&found.directory.path));
        let selves = earlier.map(|it| it.declaring(&decl.receiver, &decl.name));
        selves.into_iter().flatten().any(|old| old.decl() == decl)
    }
}
