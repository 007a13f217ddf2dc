//! The members that JavaScript declares by assigning to them.

use super::binders::this_owner;
use super::members::Typing;
use super::{Checker, Flavor, Mapping, Member, Site};
use crate::lookup;
use crate::syntax::{Flags, Kind, Meaning, Role};

impl<'a> Checker<'a> {
    /// What a statement such as `Cart.prototype.total = function () {}` declares.
    pub fn assigned_member(
        &mut self,
        value: Site<'a>,
        infix: &str,
        name: &str,
    ) -> Option<Member<'a>> {
        let holder = top_level_holder(value)?;
        let binding = self.own(
            holder.module(),
            &[holder.word(), infix, name].concat(),
            Meaning::VALUE,
        )?;
        self.bound_member(binding).map(|it| Member {
            flags: Flags::empty(),
            ..it
        })
    }

    /// Those that [`Checker::assigned_member`] finds.
    pub fn assigned_names(&mut self, value: Site<'a>, infix: &str) -> Vec<&'a str> {
        let Some(holder) = top_level_holder(value).filter(|it| !it.module().is_standard()) else {
            return Vec::new();
        };
        self.ask(lookup::assigned(holder.module().file, holder.word()));
        let (prefix, names) = (
            [holder.word(), infix].concat(),
            &holder.module().source().names,
        );
        let later = &names[names.partition_point(|(name, _)| *name < *prefix)..];
        let found = later
            .iter()
            .map_while(|(name, _)| name.strip_prefix(&prefix));
        found.filter(|name| !name.contains('.')).collect()
    }

    /// In JavaScript, `this.name = value` declares a property.
    pub fn constructed_member(&mut self, site: Site<'a>, name: &str) -> Option<Member<'a>> {
        let values = assignments_to_this(site).filter(|(target, _)| target.word() == name);
        let mut values = values.map(|(_, value)| value).peekable();
        let first = *values.peek()?;
        let value = values.find(|it| it.kind() != Kind::Keyword && it.word() != "undefined");
        Some(Member {
            sites: &[],
            flags: Flags::empty(),
            typing: Typing::Declared(value.unwrap_or(first), Mapping::NONE, Some(Flavor::Widened)),
        })
    }
}

/// The top-level declaration that is, or directly holds, a value.
pub fn top_level_holder(value: Site) -> Option<Site> {
    let passes_on = |it: &Site| it.kind().is_wrapper() || it.kind() == Kind::Assign;
    let holder = match value.role() {
        Role::Statement => value,
        Role::Value => value.ancestors().find(|it| !passes_on(it))?,
        _ => return None,
    };
    (holder.parent().index == 0 && !holder.kind().meaning().is_empty()).then_some(holder)
}

/// The targets and values of `this.name = value` in a JavaScript class or constructor function.
pub fn assignments_to_this(site: Site) -> impl Iterator<Item = (Site, Site)> {
    let is_javascript = site.module().source().is_javascript && site.kind() != Kind::Interface;
    let nodes = is_javascript.then(|| site.subtree()).into_iter().flatten();
    nodes
        .filter(|it| it.kind() == Kind::Assign && it.word() == "=")
        .filter_map(move |assignment| {
            let target = assignment
                .child(Role::Subject)
                .filter(|it| it.kind() == Kind::Member)?;
            let this = target
                .child(Role::Subject)
                .filter(|it| it.kind() == Kind::This)?;
            let owner = this_owner(this)?;
            (owner == site || owner.parent() == site)
                .then_some((target, assignment.child(Role::Value)?))
        })
}
