//! Compares how two versions of a class are made, by `__init__` or from their fields.

use codewake_modular::parameters::Parameter;
use itertools::Itertools;

use super::classes::{Class, is_public};
use super::functions::Signatures;
use super::{Judge, rules};
use crate::facts::Id;
use crate::ids;

impl<'a> Judge<'_, 'a> {
    pub fn compare_constructors(&mut self, old: Class<'a>, new: Class<'a>) {
        let (subject, class) = (old.place.unit.into(), ids::name_of(&old.place.unit.unit.id));
        let functions = (
            self.sides.old.constructor_function(old.place),
            self.sides.new.constructor_function(new.place),
        );
        if let (Some(was), Some(is)) = functions
            && (was.unit.owner() == is.unit.owner() || was.unit.owner() == old.place.unit.unit.id)
        {
            return self.compare_functions(was, is);
        }
        if old.lineage.is_protocol {
            return;
        }
        if new.is_frozen() && !old.is_frozen() && old.members().any(is_public) {
            self.report(
                subject,
                rules::SETTER_REMOVED,
                format!("The fields of `{class}` can no longer be assigned."),
            );
        }

        let signatures = (
            self.sides.old.signature(old.place.unit, true),
            self.sides.new.signature(new.place.unit, true),
        );
        let (mut was, is) = match signatures {
            (Some(was), Some(is)) => (was, is),
            (None, Some(is)) if takes_anything(&is) => return,
            (Some(was), None) if was.is_empty() && !new.lineage.is_open => return,
            (None, None) => return self.compare_open_fields(old, new),
            _ => {
                return self.doubt(format!(
                    "`{class}` has another constructor, which cannot be compared."
                ));
            }
        };

        if old.lineage.inherits("NamedTuple")
            && new.lineage.inherits("NamedTuple")
            && is.len() > was.len()
        {
            let reason = format!(
                "`{class}` has {} items in place of {}, so it unpacks differently.",
                is.len(),
                was.len()
            );
            self.report(subject, rules::TUPLE_LENGTH, reason);
        }
        for key in was
            .iter()
            .filter(|it| old.lineage.is_typed_dict() && it.is_required())
        {
            if is.iter().any(|it| it.name == key.name && it.is_optional) {
                self.report(
                    subject,
                    rules::KEY_OPTIONAL,
                    format!("`{class}` may lack the key `{}` now.", key.name),
                );
            }
        }

        // A field that is gone is reported as that.
        let is_gone = |name| {
            old.is_record()
                && is_public(name)
                && old.members().contains(&name)
                && !new.members().contains(&name)
        };
        was.retain(|it| !is_gone(it.name));
        let is_sure = self.is_sure(old.place.unit, new.place.unit);
        let own = functions
            .0
            .filter(|it| it.unit.owner() == old.place.unit.unit.id);
        let signatures = Signatures {
            old: &was,
            new: &is,
            is_sure,
        };
        self.compare_signatures(own.map_or(subject, Into::into), &class, signatures);
    }

    /// A base such as pydantic's makes a constructor of a class's fields.
    fn compare_open_fields(&mut self, old: Class<'a>, new: Class<'a>) {
        if !new.lineage.is_open {
            return;
        }
        let earlier = self.sides.old.fields(old.place);
        for field in self
            .sides
            .new
            .fields(new.place)
            .into_iter()
            .filter(|it| it.value.id == Id::ABSENT)
        {
            let was_required = earlier
                .iter()
                .any(|it| it.name == field.name && it.value.id == Id::ABSENT);
            let is_model = new.lineage.outside.iter().any(|base| {
                ["Model", "Struct", "Settings"]
                    .iter()
                    .any(|it| base.ends_with(it))
            });
            if !was_required && is_public(field.name) && (is_model || new.is_record()) {
                self.doubt(format!(
                    "`{}` may require `{}` now.",
                    new.place.name(),
                    field.name
                ));
            }
        }
    }
}

/// Whether there are both `*args` and `**kwargs`, and nothing is required.
fn takes_anything(parameters: &[Parameter]) -> bool {
    let is_rest = |it: &&Parameter| !it.passing.has_position() && !it.passing.has_keyword();
    parameters.iter().filter(is_rest).count() == 2 && !parameters.iter().any(Parameter::is_required)
}
