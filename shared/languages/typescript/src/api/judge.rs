//! Walks all that an entry point exports or exposes, pairing each old declaration with its new one.

use std::mem;

use codewake_contracts::analysis::Unjudged;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::reach::Reach;
use super::ruling::{Break, Report, Ruling, Way};
use super::{rules, spelling};
use crate::check::{Checker, Fit, Module, Site, Type};
use crate::ids;
use crate::syntax::Role;

/// What the checker may spend on one declaration or member.
const STEPS: u32 = 50_000;

/// What it may spend on one that can differ only through other exports, which answer for the rest.
const DISTANT_STEPS: u32 = 1_000;

/// What it may spend on listing the exports of a package, or the members of a type.
pub const BETWEEN_STEPS: u32 = 1_000_000;

/// A declaration before and after, with the name that importers know it by.
#[derive(Clone)]
pub struct Pair<'a> {
    pub name: String,
    pub old: Site<'a>,
    pub new: Site<'a>,
}

/// What a pair is compared as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    Value,
    Type(Way),
}

/// One comparison of two types.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Attempt<'a> {
    types: [Type<'a>; 2],
    way: Way,
    is_trial: bool,
}

pub struct Judge<'c, 'a> {
    pub checker: &'c mut Checker<'a>,
    pub report: &'c mut Report,
    pub reach: &'c Reach<'c>,
    /// Of the entry point at hand. A declaration is told of under the first that reaches it.
    pub import_path: SmolStr,

    pending: Vec<(Pair<'a>, Aspect)>,
    seen: FxHashSet<(Site<'a>, Site<'a>, Aspect)>,
    made: FxHashSet<Site<'a>>,
    pub modules: FxHashSet<(Module<'a>, Module<'a>)>,
    /// Type parameters that stand for one another, either way round.
    pub partners: FxHashSet<(Type<'a>, Type<'a>)>,
    /// Comparisons under way count as fitting, which settles recursive types.
    known: FxHashMap<Attempt<'a>, Fit>,
    pub depth: u32,
    /// Something that the pair at hand rests on has changed.
    is_affected: bool,
    /// The pair at hand can differ only through other exports.
    pub is_distant: bool,
    /// An object type within the declaration or member at hand has a new member.
    pub has_grown: bool,
    /// A comparison is only being tried, so it says nothing of the way that values go.
    pub is_trial: bool,
}

impl<'c, 'a> Judge<'c, 'a> {
    pub fn new(checker: &'c mut Checker<'a>, reach: &'c Reach, report: &'c mut Report) -> Self {
        Self {
            checker,
            report,
            reach,
            import_path: SmolStr::default(),
            pending: Vec::new(),
            seen: FxHashSet::default(),
            made: FxHashSet::default(),
            modules: FxHashSet::default(),
            partners: FxHashSet::default(),
            known: FxHashMap::default(),
            depth: 0,
            is_affected: false,
            is_distant: false,
            has_grown: false,
            is_trial: false,
        }
    }

    pub fn entry_point(&mut self, import_path: &SmolStr, old: Module<'a>, new: Module<'a>) {
        self.import_path = import_path.clone();
        self.checker.begin_task(BETWEEN_STEPS);
        self.exports("", old, new);
        self.ambient(old, new);
        self.pending.reverse();
        while let Some((pair, aspect)) = self.pending.pop() {
            self.checker.begin_task(BETWEEN_STEPS);
            self.is_affected = ids::around(pair.old) != ids::around(pair.new);
            self.is_distant = self.reach.is_distant(pair.old, pair.new);
            match aspect {
                Aspect::Value => self.value(&pair),
                Aspect::Type(way) => self.declared_type(&pair, way),
            }
        }
    }

    /// Whether a declared type is also compared as one that importers make.
    pub fn is_made_by_importers(&self, ty: Type<'a>) -> bool {
        let (Type::Instance(site, _) | Type::Object(site, ..)) = ty else {
            return false;
        };
        self.made.contains(&site) || self.made.contains(&site.parent())
    }

    /// Sees to it that a pair is compared, once.
    pub fn expose(&mut self, name: &str, old: Site<'a>, new: Site<'a>, aspect: Aspect) {
        if old.module().is_standard() || self.is_trial {
            return;
        }
        let is_new = self.seen.insert((old, new, aspect));
        if !is_new || self.reach.spares(old, new) {
            return;
        }

        if aspect == Aspect::Type(Way::In) {
            self.made.insert(old);
        }
        let name = name.to_owned();
        self.pending.push((Pair { name, old, new }, aspect));
    }

    /// Compares one declaration or member. If nothing that the comparison read has changed, then
    /// whatever it could not make out is as it was.
    pub fn judge(&mut self, pair: &Pair<'a>, compare: impl FnOnce(&mut Self) -> Ruling) {
        self.known.clear();
        self.checker.begin_task(if self.is_distant {
            DISTANT_STEPS
        } else {
            STEPS
        });
        let mut ruling = compare(self);
        if self.has_grown {
            self.has_grown = false;
            ruling = ruling.and(Ruling::Grown);
        }
        let effort = self.checker.end_task();
        self.checker.begin_task(BETWEEN_STEPS);

        let [old, new] = [pair.old, pair.new].map(|site| self.checker.merged(site));
        let reads_a_change = self.reach.has_changed(&effort.lookups);
        self.is_affected |=
            reads_a_change || pair.old.unit.facts.shape != pair.new.unit.facts.shape;
        if effort.is_strained {
            ruling = Ruling::Unknown;
        }
        match ruling {
            Ruling::Unknown if self.is_distant => {}
            Ruling::Unknown if !reads_a_change && spelling::are_alike(old, new) => {}
            Ruling::Unknown => self.record(pair, Ruling::Unknown),
            ruling if self.is_affected => self.record(pair, ruling),
            _ => {}
        }
    }

    pub fn record(&mut self, pair: &Pair<'a>, ruling: Ruling) {
        match ruling {
            Ruling::Same => {}
            Ruling::Grown => self.report.grown.push(pair.new.module().file.path.clone()),
            Ruling::Unknown => self.unknown(&pair.name, pair.new.module()),
            Ruling::Broken(rule, reason) => self.report.breaks.push(Break {
                id: ids::around(pair.old),
                name: self.written(&pair.name),
                new_id: (rule != rules::REMOVED).then(|| ids::around(pair.new)),
                rule,
                reason: format!("{} {reason}", pair.name),
                import_path: self.import_path.clone(),
            }),
        }
    }

    /// Each importer names a default export as it likes.
    pub fn written(&self, name: &str) -> Option<SmolStr> {
        let first = name.split('.').next().unwrap_or_default();
        (first != "default" && first != self.import_path).then(|| name.into())
    }

    pub fn unknown(&mut self, name: &str, module: Module) {
        self.report.unjudged.push(Unjudged {
            file: module.path().to_owned(),
            reason: format!("The old and new types of {name} cannot be compared."),
        });
    }

    /// Compares two types once for the declaration or member at hand.
    pub fn once(
        &mut self,
        types: [Type<'a>; 2],
        way: Way,
        compare: impl FnOnce(&mut Self) -> Fit,
    ) -> Fit {
        let attempt = Attempt {
            types,
            way,
            is_trial: self.is_trial,
        };
        if let Some(&known) = self.known.get(&attempt) {
            return known;
        }

        self.known.insert(attempt, Fit::Yes);
        let fit = compare(self);
        self.known.insert(attempt, fit);
        fit
    }

    /// Runs a comparison that exposes nothing.
    pub fn trial<T>(&mut self, compare: impl FnOnce(&mut Self) -> T) -> T {
        let was_trial = mem::replace(&mut self.is_trial, true);
        let outcome = compare(self);
        self.is_trial = was_trial;
        outcome
    }
}

/// Its doc comment says `@internal`, or in JavaScript its name starts with `_`.
pub fn is_internal(declaration: Site) -> bool {
    let is_hidden_member =
        declaration.word().starts_with('_') && declaration.role() != Role::Statement;
    declaration.outline().is_some_and(|it| it.is_internal)
        || (is_hidden_member && declaration.module().source().is_javascript)
}
