//! The members of an object literal, with those that it spreads.

use super::{Checker, Flavor, Mapping, Member, Site};
use crate::syntax::{Flags, Kind, Role};

impl<'a> Checker<'a> {
    /// Of an object literal, in which the last to give it wins, or of the type of one.
    pub fn literal_member(
        &mut self,
        site: Site<'a>,
        mapping: Mapping<'a>,
        flavor: Flavor,
        name: &'a str,
    ) -> Option<Member<'a>> {
        let own = self.children_named(site, name);
        let mut member = self.declared_member(
            own,
            mapping,
            Some(flavor).filter(|_| site.kind() == Kind::Object),
        );

        let after = own.last().map_or(0, |it| it.index);
        for spread in self
            .children_named(site, "")
            .iter()
            .filter(|it| it.index > after && it.kind() == Kind::Spread)
        {
            let ty = self.type_in(*spread, Role::Value);
            let ty = self.instantiate(ty, mapping);
            let is_certain = ty
                .alternatives()
                .all(|it| self.member(it, name).is_some_and(|it| !it.is_optional()));
            member = match (member, self.member(ty, name).copied()) {
                (earlier, None) => earlier,
                (_, Some(later)) if is_certain => Some(Member {
                    flags: later.flags - Flags::READONLY,
                    ..later
                }),
                (None, Some(later)) => Some(Member {
                    flags: Flags::OPTIONAL,
                    ..later
                }),
                (Some(earlier), Some(later)) => {
                    let either = self.combined(vec![earlier, later], true);
                    either.map(|either| Member {
                        flags: earlier.flags,
                        ..either
                    })
                }
            };
        }
        member
    }
}
