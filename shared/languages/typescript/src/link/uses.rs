//! The edges that names and selections make.

use codewake_engine::graph::Relation;

use super::walk::{Walk, relation_of};
use crate::check::{Binding, GLOBAL, Member, Site, Type};
use crate::ids;
use crate::syntax::{Flags, Kind, Role};

impl<'a> Walk<'_, 'a> {
    pub fn name(&mut self, site: Site<'a>) {
        match site.binder() {
            Some(local) if local.outline_position().is_none() => {
                let is_alias = local.kind() == Kind::Binding && !local.has(Flags::WRITTEN);
                if is_alias && relation_of(site) == Relation::Calls {
                    self.call_by_type(site);
                }
            }
            _ => {
                let binding = self.checker.resolve(site, site.node().flags.meaning());
                self.use_binding(site, binding);
            }
        }
    }

    pub fn use_binding(&mut self, site: Site<'a>, binding: Binding<'a>) {
        match binding {
            Binding::Declared(declaration) => self.use_declaration(site, declaration),
            Binding::Member(member) => self.use_member(site, member),
            Binding::Module(module) => self.use_module(site, module),
            Binding::Outside(name) => self.use_outside(site, name),
            Binding::Missing | Binding::Unresolved => self.unresolved(site),
        }
    }

    pub fn use_declaration(&mut self, site: Site<'a>, declaration: Site<'a>) {
        let relation = relation_of(site);
        if declaration.module().is_standard() {
            if relation != Relation::References {
                let holder = declaration.parent().word().trim_end_matches("Constructor");
                let dot = if holder.is_empty() { "" } else { "." };
                self.outside(
                    relation,
                    &[GLOBAL, ":", holder, dot, declaration.word()].concat(),
                );
            }
            return;
        }
        match self.key_of(declaration) {
            Some(key) => self.edge(relation, key),
            None if relation == Relation::Calls && declaration.parent().kind() == Kind::Object => {
                self.call_by_type(site)
            }
            None if relation == Relation::Calls && declaration.kind() == Kind::Method => {
                self.unresolved(site)
            }
            None => {}
        }
    }

    fn use_member(&mut self, site: Site<'a>, member: &Member<'a>) {
        match member.binding() {
            Some(binding) => self.use_binding(site, binding),
            None => {
                for &declaration in member.sites {
                    self.use_declaration(site, declaration);
                }
            }
        }
    }

    /// Of the platform's globals, only what is called or extended is worth a node.
    fn use_outside(&mut self, site: Site<'a>, name: &str) {
        let relation = relation_of(site);
        let is_notable = !name.starts_with(GLOBAL) && !name.ends_with(':');
        if relation != Relation::References || is_notable {
            self.outside(relation, name);
        }
    }

    fn outside(&mut self, relation: Relation, name: &str) {
        let key = self.draft.external(ids::outside(name));
        self.edge(relation, key);
    }

    fn unresolved(&mut self, site: Site<'a>) {
        if relation_of(site) == Relation::Calls && !site.word().is_empty() {
            let key = self.draft.external(ids::placeholder(site.word()));
            self.edge(Relation::Unresolved, key);
        }
    }

    pub fn select(&mut self, site: Site<'a>, holder: Type<'a>, name: &'a str) {
        let member = self.checker.selected(holder, name);
        if let Some(member) = member {
            self.use_member(site, member);
        }

        for alternative in holder.alternatives() {
            match alternative {
                Type::Unresolved | Type::Any => self.unresolved(site),
                _ if member.is_some() || alternative.is_nullish() => {}
                _ => self.select_unseen(site, alternative, name),
            }
        }
    }

    /// A member that no declaration at hand has may come from outside, or from an index.
    fn select_unseen(&mut self, site: Site<'a>, holder: Type<'a>, name: &str) {
        let mut ancestry = self.checker.ancestry(holder).into_iter();
        match ancestry.find(|it| matches!(it, Type::Outside(..) | Type::Foreign)) {
            Some(Type::Outside(outside, _))
                if relation_of(site) == Relation::Calls || outside.ends_with(':') =>
            {
                let name = self.checker.outside_member(outside, name);
                self.use_outside(site, name);
            }
            Some(_) => {}
            None => self.unresolved(site),
        }
    }

    /// With a key that is not known, a call may reach any member.
    pub fn index(&mut self, site: Site<'a>) {
        let holder = self.checker.type_in(site, Role::Subject);
        if matches!(holder, Type::Array(..) | Type::Tuple(..)) || holder.is_opaque() {
            return;
        }
        if let Some(name) = self.checker.index_name(site, holder) {
            if let Some(member) = self.checker.member(holder, name) {
                let subject = site.at(site.index as usize + 1);
                for &declaration in member.sites {
                    self.use_declaration(subject, declaration);
                }
            }
        } else if relation_of(site) == Relation::Calls {
            self.may_call_any(holder);
        }
    }

    pub fn may_call_any(&mut self, holder: Type<'a>) {
        for &name in self.checker.member_names(holder) {
            let member = self.checker.member(holder, name);
            for &declaration in member.map_or(&[][..], |it| it.sites) {
                if let Some(key) = self.key_of(declaration) {
                    self.edge(Relation::MayCall, key);
                }
            }
        }
    }

    /// A call through a name that can only hold one function or class.
    pub fn call_by_type(&mut self, site: Site<'a>) {
        let ty = self.checker.type_of(site);
        match self.checker.non_nullish(ty) {
            // Under another name, it was referred to where it got that.
            Type::Value(declaration, _) if !is_named_as(site, declaration) => {}
            Type::Value(declaration, _) => {
                if let Some(key) = self.key_of(declaration) {
                    self.edge(Relation::Calls, key);
                }
            }
            Type::Outside(name, _) if site.kind() == Kind::Super => {
                self.outside(Relation::Calls, name)
            }
            _ => {}
        }
    }
}

fn is_named_as(site: Site, declaration: Site) -> bool {
    let name = declaration
        .outline()
        .and_then(|it| it.name.rsplit('.').next());
    site.kind() != Kind::Name || name == Some(site.word())
}
