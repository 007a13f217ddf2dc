//! Compares the ways to call or construct a value.

use super::judge::Judge;
use super::rules;
use super::ruling::{Ruling, Way};
use crate::check::{Invocation, Signature, Type};
use crate::syntax::{Flags, Kind};

impl<'a> Judge<'_, 'a> {
    /// Each signature that importers rely on must have one that serves for it.
    pub fn invocations(&mut self, types: [Type<'a>; 2], way: Way) -> Ruling {
        let mut ruling = Ruling::Same;
        for how in [Invocation::Call, Invocation::New] {
            let [old, new] = types.map(|ty| self.public_signatures(ty, how));
            let (relied_on, offered) = if way == Way::Out {
                (&old, &new)
            } else {
                (&new, &old)
            };
            if new.len() > old.len() {
                ruling = ruling.and(Ruling::Grown);
            }

            for (position, &wanted) in relied_on.iter().enumerate() {
                let (earlier, later) = offered.split_at(position.min(offered.len()));
                let found = match self.best_of(later.iter().chain(earlier), wanted, way) {
                    Some(Ruling::Broken(..)) if Self::is_split(wanted, &old, &new, way) => {
                        Some(Ruling::Unknown)
                    }
                    Some(Ruling::Broken(..)) if way == Way::Out && new.len() < old.len() => {
                        Some(Ruling::Broken(rules::SIGNATURE, "lost an overload".into()))
                    }
                    found => found,
                };
                ruling = ruling.and(found.unwrap_or_else(|| match how {
                    _ if !self.checker.is_closed(types[usize::from(way == Way::Out)]) => {
                        Ruling::Unknown
                    }
                    Invocation::Call => {
                        Ruling::Broken(rules::KIND_CHANGED, "can no longer be called".into())
                    }
                    Invocation::New => {
                        Ruling::Broken(rules::KIND_CHANGED, "can no longer be constructed".into())
                    }
                }));
            }
        }
        ruling
    }

    /// Whether overloads may take between them the calls that optional parameters took.
    fn is_split(wanted: Signature, old: &[Signature], new: &[Signature], way: Way) -> bool {
        let shape = wanted.shape();
        let required = shape.iter().filter(|it| it.is_required()).count();
        let has_overload = |count| new.iter().any(|it| it.shape().len() == count);
        way == Way::Out
            && new.len() > old.len()
            && required < shape.len()
            && (required..=shape.len()).all(has_overload)
    }

    /// Any function can be constructed, but only one with members of its own is meant to be.
    fn public_signatures(&mut self, ty: Type<'a>, how: Invocation) -> Vec<Signature<'a>> {
        let mut signatures = self.checker.signatures(ty, how).to_vec();
        signatures.retain(|it| match it.instance {
            Some(instance) if it.site.kind() == Kind::Function => {
                !self.checker.member_names(instance).is_empty()
            }
            Some(_) => !it.site.has(Flags::RESTRICTED),
            None => true,
        });
        signatures
    }

    fn best_of<'s>(
        &mut self,
        offered: impl Iterator<Item = &'s Signature<'a>>,
        wanted: Signature<'a>,
        way: Way,
    ) -> Option<Ruling>
    where
        'a: 's,
    {
        let mut best = None;
        for &given in offered {
            let (old, new) = way.sides(given, wanted);
            match self.signature(old, new, way) {
                found @ (Ruling::Same | Ruling::Grown) => return Some(found),
                Ruling::Unknown => best = Some(Ruling::Unknown),
                broken => best = best.or(Some(broken)),
            }
        }
        best
    }
}
