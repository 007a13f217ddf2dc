//! Compares a class, an interface or an object member by member, so that a break names its member.

use itertools::Itertools;

use super::judge::{Aspect, Judge, Pair, is_internal};
use super::rules;
use super::ruling::{Ruling, Way};
use crate::check::{Binding, Fit, Member, Primitive, Site, Type};
use crate::syntax::{Flags, Kind, Meaning, Role};

impl<'a> Judge<'_, 'a> {
    /// Importers can assign to the members of a declared type that are not read-only.
    pub fn members(
        &mut self,
        pair: &Pair<'a>,
        [old, new]: [Type<'a>; 2],
        way: Way,
        is_declared: bool,
    ) {
        let (was, is) = (
            self.checker.member_names(old),
            self.checker.member_names(new),
        );
        let added = is.iter().filter(|name| !was.contains(name));
        for &name in was.iter().chain(added) {
            let members = [old, new].map(|ty| self.public_member(ty, name));
            let ours = |member: Option<&Member<'a>>| {
                member?
                    .sites
                    .first()
                    .copied()
                    .filter(|it| !it.module().is_standard())
            };
            let is_standard = |member: Option<&Member>| {
                let site = member.and_then(|it| it.sites.first());
                site.is_some_and(|it| it.module().is_standard())
            };
            if members.into_iter().all(is_standard) {
                continue;
            }
            let member = Pair {
                name: format!("{}.{name}", pair.name),
                old: ours(members[0]).unwrap_or(pair.old),
                new: ours(members[1]).unwrap_or(pair.new),
            };

            match members {
                [Some(was), Some(is)]
                    if was.binding().is_some()
                        && is.binding().is_some()
                        && member.old != pair.old =>
                {
                    self.expose(&member.name, member.old, member.new, Aspect::Value);
                }
                [Some(was), Some(is)] if self.is_settled(pair, [was, is]) => {}
                [Some(_), Some(_)] => self.judge(&member, |judge| {
                    judge.kept_member([old, new], name, way, is_declared)
                }),
                [Some(_), None] => self.lost_member(pair, &member, new, name),
                [None, Some(added)] => {
                    let is_owed = added.flags.contains(Flags::ABSTRACT)
                        || way == Way::In && !added.is_optional() && pair.old.kind() != Kind::Class;
                    let ruling = if !is_owed || self.checker.member(old, name).is_some() {
                        Ruling::Grown
                    } else if !self.checker.is_closed(old) && member.new.parent() != pair.new {
                        Ruling::Unknown
                    } else {
                        Ruling::Broken(rules::MEMBER_REQUIRED, format!("now requires {name}"))
                    };
                    self.record(pair, ruling);
                }
                [None, None] => {}
            }
        }
    }

    /// `new` is the holder's type, in which importers no longer see the member.
    fn lost_member(&mut self, holder: &Pair<'a>, member: &Pair<'a>, new: Type<'a>, name: &'a str) {
        let ruling = match self.checker.member(new, name) {
            Some(hidden) if hidden.flags.contains(Flags::PRIVATE) => {
                Ruling::Broken(rules::MEMBER_RESTRICTED, "is now private".into())
            }
            Some(_) => Ruling::Same,
            None if !self.checker.is_closed(new) && member.old.parent() != holder.old => {
                Ruling::Unknown
            }
            // It had no declaration of its own to name.
            None if member.old == holder.old => {
                let reason = format!("no longer has {name}");
                return self.record(holder, Ruling::Broken(rules::TYPE_CHANGED, reason));
            }
            None => Ruling::Broken(rules::REMOVED, "was removed".into()),
        };
        self.record(member, ruling);
    }

    /// Whether a member cannot have changed, or is inherited from an export that answers for it.
    fn is_settled(&self, holder: &Pair<'a>, members: [&Member<'a>; 2]) -> bool {
        let [Some(old), Some(new)] = members.map(Member::declaration) else {
            return false;
        };
        if !holder.new.contains(new) {
            return self.is_distant && self.reach.is_named(new.parent());
        }
        new.child(Role::Type).is_some() && new.outline().is_some() && self.reach.spares(old, new)
    }

    pub fn public_member(&mut self, ty: Type<'a>, name: &'a str) -> Option<&'a Member<'a>> {
        let member = self.checker.member(ty, name)?;
        let is_hidden = member.flags.contains(Flags::PRIVATE)
            || member.sites.iter().any(|&it| is_internal(it))
            || member.sites.is_empty() && name.starts_with('_');
        (!is_hidden).then_some(member)
    }

    fn kept_member(
        &mut self,
        holders: [Type<'a>; 2],
        name: &'a str,
        way: Way,
        is_declared: bool,
    ) -> Ruling {
        let [Some(old), Some(new)] = holders.map(|ty| self.checker.member(ty, name)) else {
            return Ruling::Unknown;
        };
        let gained = new.flags - old.flags;
        let restricted = |reason: &str| Ruling::Broken(rules::MEMBER_RESTRICTED, reason.into());
        if gained.contains(Flags::PROTECTED) {
            return restricted("is now protected");
        } else if gained.contains(Flags::READONLY) && is_declared && way == Way::Out {
            return restricted("is now read-only");
        } else if gained.contains(Flags::ABSTRACT)
            || way == Way::In && old.is_optional() && !new.is_optional()
        {
            return Ruling::Broken(rules::MEMBER_REQUIRED, "is now required".into());
        } else if gained.contains(Flags::OPTIONAL) && way == Way::Out {
            return Ruling::Broken(rules::TYPE_CHANGED, "is now optional".into());
        }

        let mut types = [old, new].map(|member| self.checker.type_of_member(member));
        if old.is_optional() && new.is_optional() {
            types = types.map(|ty| self.checker.defined(ty));
        }
        let types = types.map(|ty| self.checker.widened(ty));
        let is_method = old
            .sites
            .iter()
            .any(|it| it.kind() == Kind::Method || it.held().is_some());
        let is_written = old.sites.iter().all(|it| it.child(Role::Type).is_some());
        let is_class = matches!(holders[0], Type::Instance(site, _) if site.kind() == Kind::Class);
        let is_callback = old.is_optional()
            && !is_class
            && !is_method
            && self.is_made_by_importers(holders[0])
            && types.iter().all(|&ty| self.checker.is_callable(ty));
        match way {
            // Importers write a callback among options, and the package calls it.
            Way::Out if is_callback => Ruling::Same,
            // An implementation may leave parameters out, and TypeScript lets it differ either way in the rest.
            Way::In
                if is_method
                    && self.trial(|it| it.flows(types[0], types[1], Way::Out)) == Fit::Yes =>
            {
                Ruling::Same
            }
            Way::Out
                if is_class && is_written && !is_method && !old.flags.contains(Flags::READONLY) =>
            {
                self.typed(types, &Way::BOTH)
            }
            _ => self.typed(types, &[way]),
        }
    }

    pub fn indexes(&mut self, holders: [Type<'a>; 2], way: Way) -> Ruling {
        let rulings = [Primitive::String, Primitive::Number].map(|key| {
            match holders.map(|ty| self.checker.index_type(ty, key)) {
                [Some(old), Some(new)]
                    if old.is_opaque() && old == new && self.extend_alike(holders) =>
                {
                    Ruling::Same
                }
                [Some(old), Some(new)] => self.typed([old, new], &[way]),
                [Some(_), None] => {
                    Ruling::Broken(rules::TYPE_CHANGED, "has no index signature now".into())
                }
                [None, Some(_)] => Ruling::Grown,
                [None, None] => Ruling::Same,
            }
        });
        rulings.into_iter().fold(Ruling::Same, Ruling::and)
    }

    /// Where they can be compared, the members that they reach tell of them.
    pub fn base_arguments(&mut self, holders: [Type<'a>; 2]) -> Ruling {
        let [was, is] = holders.map(|ty| self.checker.bases(ty));
        let mut pairs = was.into_iter().cartesian_product(is);
        let is_unclear = pairs.any(|(old, new)| {
            self.are_namesakes(old, new)
                && self.trial(|it| it.all_equal(old.parts(), new.parts(), Way::Out)) == Fit::Maybe
        });
        if is_unclear {
            Ruling::Unknown
        } else {
            Ruling::Same
        }
    }

    /// Whether the bases that are computed from another package's types, as `Omit<RequestInit, "body">`
    /// is, are written as before and name what they did.
    fn extend_alike(&mut self, holders: [Type<'a>; 2]) -> bool {
        let [was, is] = holders.map(|ty| {
            let ancestry = self.checker.ancestry(ty).into_iter();
            let clauses = ancestry.filter_map(|it| match it {
                Type::Instance(site, _) if site.kind() == Kind::Interface => {
                    Some(site.all(Role::Extends))
                }
                _ => None,
            });
            let open = clauses.flatten().filter(|&clause| {
                let base = self.checker.written(clause);
                !matches!(base, Type::Instance(..)) && !self.checker.is_closed(base)
            });
            open.flat_map(Site::subtree).collect_vec()
        });

        let is_alike = |(old, new): (Site<'a>, Site<'a>)| {
            (old.kind(), old.word()) == (new.kind(), new.word())
                && (old.kind() != Kind::Name
                    || match [old, new].map(|it| self.checker.resolve(it, Meaning::all())) {
                        [Binding::Outside(was), Binding::Outside(is)] => was == is,
                        [Binding::Declared(was), Binding::Declared(is)] => {
                            self.is_same_syntax(was, is)
                        }
                        _ => false,
                    })
        };
        !was.is_empty() && was.len() == is.len() && was.into_iter().zip(is).all(is_alike)
    }

    /// What a type has from another package is known only by that package's name for it.
    pub fn outside_bases(&mut self, holders: [Type<'a>; 2]) -> Ruling {
        let [was, is] = holders.map(|ty| {
            let ancestry = self.checker.ancestry(ty).into_iter();
            Vec::from_iter(
                ancestry
                    .filter(|&it| !matches!(it, Type::Instance(..)) && !self.checker.is_closed(it)),
            )
        });
        let are_kept = was.iter().all(|&old| {
            is.iter()
                .any(|&new| self.equal(old, new, Way::Out) == Fit::Yes)
        });
        if was.len() == is.len() && (are_kept || self.extend_alike(holders)) {
            Ruling::Same
        } else {
            Ruling::Unknown
        }
    }
}
