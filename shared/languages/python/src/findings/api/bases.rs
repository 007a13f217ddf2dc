//! Compares what two versions of a class extend.

use super::classes::Class;
use super::{Judge, is_same_outside, rules};
use crate::check::Lineage;
use crate::ids;
use crate::types::Place;

impl<'a> Judge<'_, 'a> {
    /// Gives the ancestors that it reports as lost.
    pub fn compare_bases(&mut self, old: Class<'a>, new: Class<'a>) -> Vec<Place<'a>> {
        let (subject, name) = (old.place.unit.into(), ids::name_of(&old.place.unit.unit.id));
        let has_new_outside = new.lineage.is_open
            && (new
                .lineage
                .outside
                .iter()
                .any(|it| !old.lineage.outside.contains(it))
                || new.lineage.outside_base().is_none());
        let mut lost = Vec::new();
        let lose = |this: &mut Self, base: &str| match has_new_outside {
            true => this.doubt(format!(
                "`{name}` has other bases, which may not extend `{base}`."
            )),
            false => this.report(
                subject,
                rules::BASE_REMOVED,
                format!("`{name}` no longer extends `{base}`."),
            ),
        };

        for base in old.classes().skip(1) {
            let is_told = lost
                .iter()
                .any(|&heir| self.sides.old.is_subclass(heir, base));
            let is_nominal = base.unit.is_own()
                || !self.sides.old.lineage(base).is_protocol && !base.is_standard("NamedTuple");
            if is_told {
                lost.push(base);
            } else if is_nominal && !base.name().starts_with('_') && !self.still_extends(new, base)
            {
                lose(self, base.name());
                lost.push(base);
            }
        }
        for &base in old
            .lineage
            .outside
            .iter()
            .filter(|base| !Lineage::is_inert(base))
        {
            let is_told = lost
                .iter()
                .any(|&heir| self.sides.old.lineage(heir).outside.contains(&base));
            let names = new
                .lineage
                .outside
                .iter()
                .copied()
                .chain(new.classes().skip(1).map(Place::name));
            if !is_told && !names.into_iter().any(|other| is_same_outside(base, other)) {
                lose(self, base);
            }
        }
        lost
    }

    /// Whether a class extends what an earlier class's name stands for now.
    fn still_extends(&mut self, class: Class<'a>, base: Place<'a>) -> bool {
        let module = self.sides.new.program.module(base.unit.module.path());
        let now = module.and_then(|module| self.sides.new.global(module, base.name()));
        let now = now.and_then(|value| self.sides.new.denoted(value.ty).class());
        class
            .classes()
            .any(|it| it.name() == base.name() || Some(it) == now)
            || class
                .lineage
                .outside
                .iter()
                .any(|it| is_same_outside(it, base.name()))
    }
}
