//! The type of a parameter inside its function.

use codewake_modular::parameters::Passing;

use super::Checker;
use super::algebra::Unsolved;
use super::signature::implementation;
use crate::facts::Id;
use crate::roles;
use crate::types::{Type, TypeVariable, VariableId};

impl<'a> Checker<'a> {
    pub(super) fn parameter(
        &mut self,
        passing: Passing,
        position: Option<u8>,
        annotation: Id,
        default: Id,
    ) -> Type<'a> {
        let here = self.frame.unit.at(self.frame.node);
        let declared = annotation.written().map(|it| self.denoted_by(it));
        match passing {
            Passing::MorePositions => {
                return self.standard("tuple", &[declared.unwrap_or(Type::Unknown)]);
            }
            Passing::MoreKeywords => {
                let key = self.constant(Id::STR);
                return self.standard("dict", &[key, declared.unwrap_or(Type::Unknown)]);
            }
            _ => {}
        }

        let implied = || position.and_then(|position| self.implied(here.name(), position));
        if let Some(ty) = declared.or_else(implied) {
            return ty;
        }
        let bound = match self.ty(default) {
            Type::None | Type::Unknown => Type::Unknown,
            default => self.union(&[default, Type::Unknown]),
        };
        let bound = self.substitute(bound, &[], Unsolved::Erased);
        let id = VariableId::Parameter(self.alloc(here));
        Type::Variable(self.alloc(TypeVariable { id, bound }))
    }

    /// The type that a fixture, a stub or an overridden method gives a parameter of the unit's function.
    fn implied(&mut self, name: &'a str, position: u8) -> Option<Type<'a>> {
        let here = self.frame.unit;
        self.unit(here.module, &here.unit.id)?;
        if roles::takes_fixtures(self.program, here) {
            return self.fixture_value(here, name);
        }

        let in_stub = self
            .stub_of(here.module)
            .and_then(|stub| self.unit(stub, &here.unit.id));
        let model = match in_stub {
            Some(twin) => twin.definition(),
            None => {
                let method = here.unit.short_name();
                let class = self
                    .enclosing_class(Id::ABSENT)
                    .filter(|_| position > 0 && method != "__init__")?;
                let mut ancestors = self.lineage(class).ancestors.iter();
                let overridden =
                    ancestors.find_map(|&ancestor| self.own_member(ancestor, method))?;
                match self.value_at(overridden.place).ty {
                    Type::Function(function) => function.place,
                    _ => return None,
                }
            }
        };

        let parameter = implementation(model)?.parameters().nth(position.into())?;
        let annotation = parameter.annotation().written();
        let ty = self.annotated(annotation.filter(|_| parameter.name() == name)?);
        Some(self.substitute(ty, &[], Unsolved::Erased))
    }
}
