//! The lines that a change leaves behind, and that no longer compile.
//!
//! Each declaration whose questions the change answers anew is looked at, and a fault that its earlier
//! selves had too is left out. So what the checker cannot see, such as a generated file that is not
//! committed, is never blamed on a change.

mod declarations;
mod embeds;
mod exposure;
mod imports;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;

use bumpalo::Bump;
use codewake_contracts::analysis::BrokenUse;
use codewake_engine::facts::Facts;
use codewake_engine::language::Inquiry;
use codewake_engine::link::{Lookup, Update};
use exposure::asks_any;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::check::{Absence, Checker, Fault, Notes, Target};
use crate::lookup;
use crate::program::{DeclRef, Origin, Program};

pub fn uses(after: &Program, update: &Update<Program>, inquiry: &Inquiry) -> Vec<BrokenUse> {
    if update.before.own_directories().next().is_none() {
        return Vec::new();
    }
    let hazards = exposure::hazards(after, update, inquiry);
    let audit = Audit {
        before: update.before,
        after,
        update,
        inquiry,
        narrowed: exposure::narrowed(update.before, after, inquiry, &hazards),
        hazards,
        incomplete: OnceCell::new(),
    };

    let mut broken = audit.in_declarations();
    broken.extend(audit.lost_imports());
    broken.extend(audit.unused_imports());
    broken.extend(audit.lost_mains());
    broken.extend(audit.lost_embedded_files());
    broken
}

struct Audit<'a> {
    before: &'a Program,
    after: &'a Program,
    update: &'a Update<'a, Program>,
    inquiry: &'a Inquiry<'a>,
    /// The questions that had an answer, and have another now.
    hazards: FxHashSet<Lookup>,
    /// Those of them about a name that only some builds have lost.
    narrowed: FxHashSet<Lookup>,
    /// The facts of the files that could not be read in full.
    incomplete: OnceCell<Vec<&'a Facts>>,
}

impl<'a> Audit<'a> {
    fn in_declarations(&self) -> Vec<BrokenUse> {
        let arena = Bump::new();
        let (mut now, mut then) = (
            Auditor::new(self.after, &arena),
            Auditor::new(self.before, &arena),
        );
        let mut earlier = FxHashMap::default();
        let mut broken = Vec::new();

        for (decl, links) in self.exposed() {
            let mut notes = match links.extra.has_fault || asks_any(links, &self.narrowed) {
                true => now.read(decl),
                false => Notes::default(),
            };
            broken.extend(self.in_lost_builds(decl, &notes));
            notes.faults.retain(|fault| self.is_certain(decl, fault));
            notes
                .faults
                .extend(self.declaration_fault(self.after, decl));
            if notes.faults.is_empty() {
                continue;
            }

            let known: &FxHashSet<String> = (earlier
                .entry((decl.directory.hash, decl.name_hash())))
            .or_insert_with(|| self.earlier_faults(&mut then, decl));
            let faults = notes.faults.into_iter();
            broken.extend(
                faults
                    .filter(|fault| !known.contains(&fault.reason))
                    .map(|fault| at(decl, fault.offset, &fault.symbol, fault.reason)),
            );
        }
        broken
    }

    /// The reasons of the faults that the declarations of this name had before.
    fn earlier_faults<'b>(&'b self, then: &mut Auditor<'b>, decl: DeclRef) -> FxHashSet<String> {
        let Some(directory) = self.before.directory(&decl.directory.path) else {
            return FxHashSet::default();
        };
        let selves = directory.declaring(&decl.decl().receiver, &decl.decl().name);
        let faults = selves.into_iter().flat_map(|old| {
            let own = self.declaration_fault(self.before, old);
            then.read(old).faults.into_iter().chain(own)
        });
        faults.map(|fault| fault.reason).collect()
    }

    /// A name is missing for certain if the change took it away, and nothing unread may bring it.
    fn is_certain(&self, user: DeclRef, fault: &Fault) -> bool {
        let Some(Absence { name, asked }) = &fault.absence else {
            return true;
        };
        let was_there = asked.iter().any(|lookup| self.hazards.contains(lookup));
        let may_be_import = asked.contains(&lookup::import(user.file.path_hash, name))
            && self.has_misnamed_import(user.file);
        (asked.is_empty() || was_there) && !may_be_import && !self.may_be_unread(name)
    }

    fn may_be_unread(&self, name: &str) -> bool {
        let incomplete = self.incomplete.get_or_init(|| {
            let is_own =
                |path: &str| (self.after.file(path)).is_some_and(|it| it.origin == Origin::Own);
            let files = self.inquiry.engine.files().iter();
            files
                .filter(|(path, facts)| facts.is_incomplete() && is_own(path))
                .map(|(_, facts)| facts)
                .collect()
        });
        incomplete.iter().any(|facts| facts.may_hide(name))
    }

    /// The uses of names that some of the user's builds no longer declare.
    fn in_lost_builds(&self, user: DeclRef, notes: &Notes) -> Vec<BrokenUse> {
        let used = notes.uses.iter().filter_map(|used| match used.target {
            Target::Decl(decl) => Some((decl, used.offset)),
            _ => None,
        });
        let narrowed = used.filter(|(decl, _)| {
            self.narrowed
                .contains(&lookup::binding(decl.directory.hash, decl.name_hash()))
        });

        narrowed
            .unique_by(|&(decl, offset)| (decl.name_hash(), offset))
            .filter(|(decl, _)| !self.may_be_unread(&decl.decl().name))
            .filter_map(|(decl, offset)| {
                let builds = self
                    .after
                    .coverage(self.before, decl)
                    .lost(Some(&user.file.build))?;
                let reason = format!("{} is no longer declared {builds}.", decl.name());
                Some(at(user, offset, &decl.name(), reason))
            })
            .collect()
    }
}

/// Reads the declarations of one program for their faults.
struct Auditor<'a> {
    program: &'a Program,
    arena: &'a Bump,
    checker: Option<Checker<'a>>,
}

impl<'a> Auditor<'a> {
    fn new(program: &'a Program, arena: &'a Bump) -> Self {
        Self {
            program,
            arena,
            checker: None,
        }
    }

    /// What its header and its body note.
    fn read(&mut self, decl: DeclRef<'a>) -> Notes<'a> {
        let new = || Checker::new(self.program, self.arena, decl).reporting();
        let checker = self.checker.get_or_insert_with(new);
        let (header, mut notes) = checker.reading(decl, Checker::read_declaration);
        notes.uses = self
            .arena
            .alloc_slice_copy(&[notes.uses, header.uses].concat());
        notes.lookups = self
            .arena
            .alloc_slice_copy(&[notes.lookups, header.lookups].concat());
        notes.faults.extend(header.faults);
        notes
    }
}

fn at(decl: DeclRef, offset: u32, symbol: &SmolStr, reason: String) -> BrokenUse {
    BrokenUse {
        file: decl.file.path.to_string(),
        line: decl.placed.line + offset,
        symbol: symbol.to_string(),
        reason,
    }
}
