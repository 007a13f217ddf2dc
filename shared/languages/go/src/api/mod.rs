//! Which changes to a module can stop its importers from compiling.
//!
//! Only declarations whose resolved headers may differ are compared, and then the types that
//! inherit from those, so a change to bodies alone costs next to nothing.

mod constraints;
mod correspondence;
mod declarations;
mod definitions;
mod exposure;
mod members;
mod packages;
mod reshaping;
mod rules;
mod side;
mod stand_ins;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use bumpalo::Bump;
use codewake_engine::analysis::Comparison;
use codewake_engine::graph::{Ix, Symbol};
use codewake_engine::language::{ApiBreak, Findings, Inquiry};
use codewake_engine::link::Update;
use itertools::Itertools;
use rules::BreakRule;
use rustc_hash::FxHashMap;
use side::{Side, is_complete, is_importable, is_public};
use smol_str::SmolStr;
use stand_ins::StandIn;

use super::ids;
use super::program::{Address, DeclRef, Program};
use crate::lookup;

pub fn compare(after: &Program, update: &Update<Program>, inquiry: &Inquiry) -> Findings {
    let (arena, before) = (Bump::new(), update.before);
    let mut differ = Differ {
        old: Side::new(before, &arena),
        new: Side::new(after, &arena),
        comparison: inquiry.comparison,
        grown: BTreeSet::new(),
        stand_ins: FxHashMap::default(),
        successors: FxHashMap::default(),
        misfit: None,
        versions: FxHashMap::default(),
        assumed: Vec::new(),
        suspects: BTreeMap::new(),
        compared: BTreeSet::new(),
        exposed: FxHashMap::default(),
        findings: Findings::default(),
    };

    differ.compare_packages(inquiry.files);
    for decl in touched(before, update, inquiry) {
        differ.compare_declaration(decl);
    }
    for decl in touched(after, update, inquiry) {
        differ.note_addition(decl);
    }
    differ.compare_suspects();
    differ.find_lost_implementations();
    differ.find_reshaped();

    let mut findings = differ.findings;
    findings.grown.extend(differ.grown);
    findings.breaks = findings
        .breaks
        .into_iter()
        .unique_by(|found| (found.node, found.rule))
        .collect();
    findings
}

/// The declarations of one side whose type or value may differ on the other, in order of file.
fn touched<'a>(
    program: &'a Program,
    update: &'a Update<Program>,
    inquiry: &'a Inquiry,
) -> impl Iterator<Item = DeclRef<'a>> {
    let files = inquiry
        .files
        .iter()
        .map(|file| &file.path)
        .merge(update.relinked)
        .dedup();
    files
        .filter(|_| !update.changed.is_empty())
        .filter(|file| {
            program
                .file(file)
                .is_some_and(|file| is_importable(program, file))
        })
        .flat_map(|file| program.decls_asked_about(file, lookup::shape, update.changed))
}

struct Differ<'c, 'a> {
    old: Side<'a>,
    new: Side<'a>,
    comparison: &'c Comparison<'c>,
    /// Whether a new type can take the place of an old one that importers cannot name.
    stand_ins: FxHashMap<(Address, Address), StandIn>,
    /// The first new type that did so, for each old one.
    successors: FxHashMap<Address, Address>,
    /// How the last one that could not differs.
    misfit: Option<String>,
    /// Whether a constant changed for nothing but a new version.
    versions: FxHashMap<Ix, bool>,
    /// The pairs of unnamed interfaces that are being compared.
    assumed: Vec<(String, String)>,
    /// The old types whose definitions are yet to be compared, by id.
    suspects: BTreeMap<SmolStr, DeclRef<'a>>,
    compared: BTreeSet<SmolStr>,
    /// The public name by which importers could get hold of an old type, by id.
    exposed: FxHashMap<SmolStr, Option<DeclRef<'a>>>,
    /// The directories in which importers can now do more.
    grown: BTreeSet<SmolStr>,
    findings: Findings,
}

/// A break, before it is known whether importers can see it.
struct Finding {
    /// The id of the old declaration that changed.
    id: SmolStr,
    rule: BreakRule,
    /// What happened, to follow the declaration's name.
    what: String,
    /// The old and the new shape, where the declarations' own lines do not show them.
    shapes: Option<(String, String)>,
}

impl Finding {
    fn new(id: SmolStr, rule: BreakRule, what: impl Into<String>) -> Self {
        Self {
            id,
            rule,
            what: what.into(),
            shapes: None,
        }
    }

    fn with_shapes(self, old: impl ToString, new: impl ToString) -> Self {
        Self {
            shapes: Some((old.to_string(), new.to_string())),
            ..self
        }
    }
}

impl<'a> Differ<'_, 'a> {
    fn suspect(&mut self, decl: DeclRef<'a>) {
        let id = ids::decl_id(decl);
        if decl.decl().kind.is_type() && !self.compared.contains(&id) && !self.is_dropped_twin(decl)
        {
            self.suspects.insert(id, decl);
        }
    }

    /// Whether a variant for some other build is gone, which leaves the plain one to compare.
    fn is_dropped_twin(&self, old: DeclRef<'a>) -> bool {
        let (decl, build) = (old.decl(), &old.file.build);
        let mut twins = old.directory.named(old.name_hash());
        !build.is_default
            && twins.any(|twin| twin.file.build.is_default && !twin.file.is_test)
            && self
                .new
                .namesake(old, &decl.receiver, &decl.name)
                .is_none_or(|new| new.file.build.label != build.label)
    }

    /// A new method makes its type worth comparing. Any other new name is plain growth.
    fn note_addition(&mut self, new: DeclRef<'a>) {
        let decl = new.decl();
        if !decl.receiver.is_empty() {
            if let Some(owner) = self.old.namesake(new, "", &decl.receiver) {
                self.suspect(owner);
            }
        } else if !self.has_grown(new) && is_public(self.new.program, new) {
            let was_complete = self
                .old
                .program
                .directory(&new.directory.path)
                .is_none_or(is_complete);
            if was_complete && self.old.namesake(new, "", &decl.name).is_none() {
                self.grow(new);
            }
        }
    }

    fn grow(&mut self, at: DeclRef) {
        self.grown.insert(at.directory.path.clone());
    }

    fn has_grown(&self, at: DeclRef) -> bool {
        self.grown.contains(&at.directory.path)
    }

    /// A finding on a type that importers cannot name goes to the name that hands the type out.
    fn as_importers_see(&mut self, finding: Finding) -> Finding {
        let node = self.comparison.find_before(&finding.id);
        let ty = node
            .and_then(|node| self.comparison.before(node))
            .filter(|it| it.kind.is_type());
        let hidden = ty
            .and_then(|ty| self.old.declaring(ty))
            .filter(|&ty| !is_public(self.old.program, ty));
        match hidden.and_then(|ty| Some((ty, self.exposer(ty)?))) {
            Some((ty, name)) => Finding {
                id: ids::decl_id(name),
                what: format!("hands out {}, which {}", ty.name(), finding.what),
                ..finding
            },
            None => finding,
        }
    }

    /// The public name that leads to the type of a member, if that type has none of its own.
    fn way_to(&mut self, member: &Symbol) -> Option<SmolStr> {
        let (owner, _) = member.name.split_once('.')?;
        let owner = self.old.namesake(self.old.declaring(member)?, "", owner)?;
        let name = self.exposer(owner)?;
        (name.address() != owner.address()).then(|| name.name())
    }

    fn report(&mut self, finding: Finding) {
        let finding = self.as_importers_see(finding);
        let Some(node) = self.comparison.find_before(&finding.id) else {
            return;
        };
        let Some(symbol) = self.comparison.before(node) else {
            return;
        };

        let written = (symbol.signature.to_string(), self.written_now(node));
        let (old, new) = match finding.shapes {
            Some((old, new)) if written.1.as_ref().is_none_or(|now| *now == written.0) => {
                (old, Some(new))
            }
            _ => written,
        };
        let way = self.way_to(symbol);
        let way = way.map(|name| format!(" Importers reach it through {name}."));
        self.findings.breaks.push(ApiBreak {
            node,
            rule: finding.rule.into(),
            reason: format!(
                "{} {}.{}",
                symbol.name,
                finding.what,
                way.unwrap_or_default()
            ),
            old: Some(old).filter(|shape| !shape.is_empty()),
            new: new.filter(|shape| !shape.is_empty()),
            import_path: self
                .old
                .program
                .modules
                .import_path(symbol.directory())
                .unwrap_or_default()
                .into(),
        });
    }

    fn written_now(&self, node: Ix) -> Option<String> {
        self.comparison
            .after(node)
            .map(|symbol| symbol.signature.to_string())
    }
}
