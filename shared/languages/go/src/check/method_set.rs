//! Whole method sets, gathered one level of embedding at a time.

use codewake_engine::work;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::member::{Opened, Reached, Selection, Wanted};
use super::{Checker, Method};
use crate::lookup::{self, NameHash};
use crate::program::Address;
use crate::syntax::MAX_EMBEDDING;
use crate::types::{Interface, Type};

#[derive(Default)]
pub struct MethodSet<'a> {
    pub methods: Vec<Method<'a>>,
    /// Something embedded could not be read, and may bring more methods.
    pub partial: bool,
    /// It is partial because it embeds more than [`MAX_EMBEDDING`] levels.
    pub is_too_deep: bool,
    /// An interface that also lists types, and so can only constrain.
    pub lists_types: bool,
}

impl<'a> Checker<'a> {
    /// The methods of a type and of a pointer to it, promoted ones included.
    pub fn method_set(&mut self, ty: Type<'a>) -> MethodSet<'a> {
        let mut set = MethodSet::default();
        if let Type::Interface(body) = self.underlying(ty) {
            return self.interface_methods(body);
        }

        let (mut level, mut opened) = (vec![Reached::new(ty, false)], Opened::default());
        let mut hidden = FxHashSet::default();
        for _ in 0..=MAX_EMBEDDING {
            let next = self.descend(&level, &mut opened);
            let is_alone = level.len() == 1 && next.is_empty();

            let mut members = Vec::new();
            for &reached in &level {
                set.partial |= !self.collect_methods(reached, &mut members);
                if !is_alone {
                    self.collect_fields(reached, &mut members);
                }
            }

            work::count(members.len());
            let namesakes = members
                .iter()
                .counts_by_with_hasher(|(name, _)| name.key(), FxBuildHasher);
            let sole = members
                .iter()
                .filter(|(name, _)| namesakes[&name.key()] == 1 && !hidden.contains(&name.key()));
            set.methods.extend(sole.filter_map(|&(_, method)| method));
            if next.is_empty() {
                return set;
            }
            hidden.extend(namesakes.into_keys());
            level = next;
        }
        (set.partial, set.is_too_deep) = (true, true);
        set
    }

    /// An unnamed interface with all its methods written in it, by name; any other type as it is.
    pub fn spelled_out(&mut self, ty: Type<'a>) -> Type<'a> {
        let Type::Interface(body) = ty else { return ty };
        let set = self.method_set(ty);
        if set.partial {
            return ty;
        }

        let methods = set
            .methods
            .iter()
            .map(|method| (method.name, method.signature));
        let methods = self
            .arena
            .alloc_slice_fill_iter(methods.sorted_by_key(|method| method.0));
        Type::Interface(self.alloc(Interface {
            methods,
            embedded: &[],
            ..*body
        }))
    }

    fn interface_methods(&mut self, body: &'a Interface<'a>) -> MethodSet<'a> {
        let mut set = MethodSet::default();
        let (mut opened, mut names) = (FxHashSet::default(), FxHashSet::default());
        let mut pending = vec![(body, 0)];

        while let Some((body, depth)) = pending.pop() {
            let Some(home) = body.home else { continue };
            let identity = (home.owner).map_or(Address::of(body, body), |it| it.address());
            if depth > MAX_EMBEDDING {
                (set.partial, set.is_too_deep) = (true, true);
                continue;
            }
            if !opened.insert(identity) {
                continue;
            }

            work::count(body.methods.len());
            for &(name, signature) in body.methods {
                let package = home.package;
                if names.insert(Wanted { name, package }.key()) {
                    set.methods
                        .push(self.abstract_method(body, home, (name, signature)));
                }
            }
            for &embedded in body.embedded.iter().rev() {
                match self.underlying(embedded) {
                    Type::Interface(inner) => pending.push((inner, depth + 1)),
                    Type::Unknown | Type::Outside(_) => set.partial = true,
                    _ => set.lists_types = true,
                }
            }
        }
        set
    }

    /// Adds a type's own methods, and says whether those are all that it has.
    fn collect_methods(&mut self, reached: Reached<'a>, members: &mut Vec<Member<'a>>) -> bool {
        let mut names = Vec::new();
        if let Type::Named(named) = reached.ty {
            let (package, directory) = (named.package, named.package.directory);
            for receiver in self.receiver_names(named) {
                let asked = lookup::methods(directory.hash, NameHash::new(receiver, ""));
                self.ask(directory.origin, asked);
                names.extend(directory.with_receiver(receiver).map(|method| Wanted {
                    name: &method.decl().name,
                    package,
                }));
            }
        }

        let is_complete = match self.underlying(reached.ty) {
            Type::Interface(body) => {
                let set = self.interface_methods(body);
                names.extend(set.methods.iter().map(|method| Wanted {
                    name: method.name,
                    package: method.package,
                }));
                !set.partial
            }
            underlying => !matches!(underlying, Type::Unknown | Type::Outside(_)),
        };

        for wanted in names
            .into_iter()
            .unique_by_with_hasher(|wanted| wanted.key(), FxBuildHasher)
        {
            if let Some(Selection::Method(method)) = self.own_member(reached, wanted) {
                members.push((wanted, Some(method)));
            }
        }
        is_complete
    }

    /// Adds a struct's fields, which hide the methods of their names.
    fn collect_fields(&mut self, reached: Reached<'a>, members: &mut Vec<Member<'a>>) {
        if let Type::Struct(body) = self.underlying(reached.ty) {
            self.ask_for_fields(body);
            let package = body.home.package;
            let names = body.fields.iter().map(|field| field.name);
            members.extend(names.map(|name| (Wanted { name, package }, None)));
        }
    }
}

/// A name with its method, or with none if it is a field's.
type Member<'a> = (Wanted<'a, 'a>, Option<Method<'a>>);
