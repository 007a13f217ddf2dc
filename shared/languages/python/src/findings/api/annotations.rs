//! Compares the annotations of two versions of a function.

use super::Judge;
use crate::check::Checker;
use crate::facts::{Flags, Id};
use crate::types::{Place, Type};
use crate::{ids, standard};

impl<'a> Judge<'_, 'a> {
    /// Python enforces no annotation, so one that has nothing in common with the old is a doubt.
    pub fn compare_annotations(&mut self, name: &str, old: Place<'a>, new: Place<'a>) {
        // A coroutine's annotation is of what awaiting it gives.
        let is_async = |function: Place<'a>| function.flags().contains(Flags::ASYNC);
        if old.annotation().id != Id::NONE
            && is_async(old) == is_async(new)
            && self.are_disjoint(old.annotation(), new.annotation())
        {
            self.doubt(format!("`{name}` is said to return another type."));
        }
        for was in old.parameters() {
            let is = new.parameters().find(|is| is.name() == was.name());
            if is.is_some_and(|is| self.are_disjoint(was.annotation(), is.annotation())) {
                self.doubt(format!(
                    "`{name}` is said to take another type for `{}`.",
                    was.name()
                ));
            }
        }
    }

    fn are_disjoint(&mut self, old: Place<'a>, new: Place<'a>) -> bool {
        let (Some(was), Some(is)) = (
            classes_of(&mut self.sides.old, old),
            classes_of(&mut self.sides.new, new),
        ) else {
            return false;
        };
        // A class that did not exist may be a new base of the old one.
        let view = self.inquiry.comparison;
        let is_new = |class: Place<'a>| {
            class.unit.is_own()
                && view
                    .find_before(&ids::declaration(
                        class.unit.module.path(),
                        &class.unit.unit.id,
                    ))
                    .is_none()
        };
        let now = self.sides.new.annotated(new);
        if now.members().iter().filter_map(|it| it.class()).any(is_new) {
            return false;
        }
        let is_related =
            |was: &Vec<&str>, is: &Vec<&str>| was.contains(&is[0]) || is.contains(&was[0]);
        !was.iter()
            .any(|was| is.iter().any(|is| is_related(was, is)))
    }
}

/// For each class that an annotation allows, its name and those of its ancestors. `None` if it may
/// allow anything.
fn classes_of<'a>(checker: &mut Checker<'a>, annotation: Place<'a>) -> Option<Vec<Vec<&'a str>>> {
    let ty = checker.annotated(annotation);
    let names = |member: &Type<'a>| {
        let class = match *member {
            Type::None => return Some(vec!["None"]),
            Type::Tuple(_) => standard::class("tuple"),
            Type::Instance(object) if !object.class.is_standard("object") => object.class,
            _ => return None,
        };
        let lineage = checker.lineage(class);
        let classes = [class].into_iter().chain(lineage.ancestor_classes());
        let names = classes.map(|it| {
            if it.is_standard("float") {
                "int"
            } else {
                it.name()
            }
        });
        let is_structural = lineage.is_protocol || lineage.is_typed_dict();
        (!lineage.is_open && !is_structural).then(|| names.collect())
    };
    let classes: Option<Vec<_>> = ty.members().iter().map(names).collect();
    classes.filter(|classes| !classes.is_empty())
}
