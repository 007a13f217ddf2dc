//! The rules for what a type is defined as.

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Relation, View};
use itertools::Itertools;
use smol_str::SmolStr;

use super::rules::BreakRule;
use super::side::{is_complete, is_public};
use super::{Differ, Finding};
use crate::ids;
use crate::program::DeclRef;
use crate::spelling::spell;
use crate::syntax::ast::Direction;
use crate::syntax::too_deeply_embedded;
use crate::types::Type;

/// Each number type can become any later one of its row: it holds all the same values on every platform.
const WIDENINGS: [&[&str]; 4] = [
    &["int8", "int16", "int32", "int", "int64"],
    &["uint8", "uint16", "uint32", "uint", "uint64"],
    &["float32", "float64"],
    &["complex64", "complex128"],
];

/// One type on both sides, and what comparing them has shown.
pub(super) struct Pair<'a> {
    pub id: SmolStr,
    pub old: Type<'a>,
    pub new: Type<'a>,
    pub findings: Vec<Finding>,
    pub grew: bool,
    /// Not all of its methods could be compared.
    pub is_too_deep: bool,
    /// Unexported methods that a value has lost to its pointer.
    pub sealed_away: Vec<&'a str>,
}

impl<'a> Pair<'a> {
    pub fn report(&mut self, rule: BreakRule, what: impl Into<String>) {
        self.findings
            .push(Finding::new(self.id.clone(), rule, what));
    }
}

impl<'a> Differ<'_, 'a> {
    pub(super) fn compare_suspects(&mut self) {
        while let Some((id, old)) = self.suspects.pop_first() {
            let mut successors = self.new.successors(old);
            successors.retain(|new| new.decl().kind.is_type());
            if successors.is_empty() {
                continue;
            }
            self.compared.insert(id.clone());

            if old.decl().alias {
                // Methods can be declared on an alias, and belong to its target.
                if let Type::Named(target) = self.old.focus(old).ty
                    && let Some(target) = self
                        .old
                        .declaration_of(target)
                        .filter(|_| target.package.is_own())
                {
                    self.suspect(target);
                }
                continue;
            }

            for new in successors {
                let pair = self.compare_definitions(id.clone(), old, new);
                self.settle(old, pair);
            }
        }
    }

    /// Reports what importers can see, and turns to the types that inherit from this one.
    fn settle(&mut self, old: DeclRef<'a>, pair: Pair<'a>) {
        let lost_comparability = pair
            .findings
            .iter()
            .any(|finding| finding.rule == BreakRule::Comparability);
        if let Some(node) = self.comparison.find_before(&pair.id) {
            let heirs = self
                .comparison
                .incoming_before(node)
                .filter(|&(relation, user)| match relation {
                    Relation::Embeds => true,
                    Relation::References => {
                        lost_comparability || self.comparison.kind(user) == NodeKind::Type
                    }
                    _ => false,
                });
            let heirs = heirs
                .filter_map(|(_, user)| self.old.declaring(self.comparison.before(user)?))
                .collect_vec();
            heirs.into_iter().for_each(|heir| self.suspect(heir));
        }

        // A constraint that importers cannot name matters to them through what it constrains.
        if old.decl().kind == NodeKind::Interface
            && !is_public(self.old.program, old)
            && !pair.findings.is_empty()
        {
            self.users(old)
                .into_iter()
                .for_each(|user| self.compare_declaration(user));
        }

        if pair.is_too_deep && self.is_exposed(old) {
            self.leave_unjudged(old, &too_deeply_embedded());
        }
        let is_news = !pair.findings.is_empty()
            || !pair.sealed_away.is_empty()
            || pair.grew && !self.has_grown(old);
        if is_news && self.is_exposed(old) {
            if pair.grew && is_complete(old.directory) {
                self.grow(old);
            }
            self.find_unsealed(old, &pair.sealed_away);
            pair.findings
                .into_iter()
                .for_each(|finding| self.report(finding));
        }
    }

    pub(super) fn compare_definitions(
        &mut self,
        id: SmolStr,
        old: DeclRef<'a>,
        new: DeclRef<'a>,
    ) -> Pair<'a> {
        let (was, is) = (self.old.focus(old), self.new.focus(new));
        let (old, new) = (self.old.own_type(old), self.new.own_type(new));
        let mut pair = Pair {
            id,
            old,
            new,
            findings: Vec::new(),
            grew: false,
            is_too_deep: false,
            sealed_away: Vec::new(),
        };
        pair.findings.extend(self.type_params_difference(
            &pair.id,
            was.type_params,
            is.type_params,
        ));

        match (self.old.underlying(old), self.new.underlying(new)) {
            (Type::Interface(_), Type::Interface(_)) => self.compare_interfaces(&mut pair),
            (Type::Struct(_), Type::Struct(_)) => {
                self.compare_fields(&mut pair);
                self.compare_methods(&mut pair);
                if !self.new.is_comparable(new) && self.old.is_comparable(old) {
                    pair.report(
                        BreakRule::Comparability,
                        "can no longer be compared with == or be a map's key",
                    );
                }
            }
            // An unread type may be an alias of the old one, or have all that the old one had.
            (Type::Outside(_), _) | (_, Type::Outside(_)) => self.compare_methods(&mut pair),
            (was, is) if self.correspond(was, is) => self.compare_methods(&mut pair),
            (was, is) if self.is_widened(was, is) => {
                pair.grew = true;
                self.compare_methods(&mut pair);
            }
            (was, is) => {
                let finding = Finding::new(
                    pair.id.clone(),
                    BreakRule::TypeChanged,
                    "changed its underlying type",
                );
                pair.findings
                    .push(finding.with_shapes(spell(was), spell(is)));
                if std::mem::discriminant(&was) == std::mem::discriminant(&is) {
                    self.compare_methods(&mut pair);
                }
            }
        }
        pair
    }

    fn is_widened(&mut self, old: Type<'a>, new: Type<'a>) -> bool {
        match (old, new) {
            (Type::Chan(_, old), Type::Chan(Direction::Both, new)) => self.correspond(*old, *new),
            (Type::Basic(old), Type::Basic(new)) => WIDENINGS
                .iter()
                .any(|row| row.iter().skip_while(|&&name| name != old).contains(&new)),
            _ => false,
        }
    }

    /// Types and interfaces of one package that both remain, but no longer go together.
    pub(super) fn find_lost_implementations(&mut self) {
        let severed = self
            .comparison
            .changes
            .severed
            .iter()
            .filter(|edge| edge.relation == Relation::Implements);
        let pairs = severed.filter_map(|edge| {
            self.comparison
                .after(edge.from)
                .and(self.comparison.after(edge.to))?;
            self.comparison
                .before(edge.from)
                .zip(self.comparison.before(edge.to))
        });
        let pairs = pairs.filter(|(ty, interface)| {
            ty.kind != NodeKind::Interface && ty.directory() == interface.directory()
        });
        let pairs = pairs
            .sorted_by_key(|(ty, interface)| (&ty.id, &interface.id))
            .chunk_by(|(ty, _)| *ty);

        for (ty, interfaces) in &pairs {
            let mut is_exposed = |symbol| {
                self.old
                    .declaring(symbol)
                    .is_some_and(|decl| self.is_exposed(decl))
            };
            let names =
                interfaces.filter(|&(ty, interface)| is_exposed(ty) && is_exposed(interface));
            let names = names.map(|(_, interface)| &interface.name).join(", ");
            if !names.is_empty() {
                self.report(Finding::new(
                    ty.id.clone(),
                    BreakRule::NoLongerImplements,
                    format!("no longer implements {names}"),
                ));
            }
        }
    }

    /// Interfaces that a pointer to the type still implements, but a value no longer does.
    fn find_unsealed(&mut self, old: DeclRef<'a>, sealed_away: &[&str]) {
        let id = ids::decl_id(old);
        let Some(node) = self
            .comparison
            .find_before(&id)
            .filter(|_| !sealed_away.is_empty())
        else {
            return;
        };
        let implemented = self
            .comparison
            .outgoing_before(node)
            .filter(|&(relation, _)| relation == Relation::Implements);
        let interfaces = implemented
            .filter_map(|(_, interface)| self.old.declaring(self.comparison.before(interface)?));

        for interface in interfaces.sorted_by_key(|&interface| ids::decl_id(interface)) {
            let ty = self.old.own_type(interface);
            if self
                .old
                .method_set(ty)
                .methods
                .iter()
                .any(|method| sealed_away.contains(&method.name))
                && self.is_exposed(interface)
            {
                let what = format!(
                    "no longer implements {}; only a pointer to it does",
                    interface.decl().name
                );
                self.report(Finding::new(
                    id.clone(),
                    BreakRule::NoLongerImplements,
                    what,
                ));
            }
        }
    }
}
