//! What a class inherits, and in what order.

use std::iter;

use codewake_modular::inheritance;

use super::Checker;
use super::algebra::Unsolved;
use super::annotation::{typing_name, variables_in};
use crate::facts::{Flags, Id, Op, UnitKind};
use crate::types::{Object, Place, Type, TypeVariable, VariableId};

/// Outside bases that give a class no members to speak of, and call none of its own.
const INERT_BASES: [&str; 6] = [
    "typing.Generic",
    "typing.Protocol",
    "typing.TypedDict",
    "abc.ABC",
    "abc.ABCMeta",
    "builtins.type",
];

#[derive(Default)]
pub struct Lineage<'a> {
    /// Its ancestors in lookup order, in terms of its own variables. `object` is left out.
    pub ancestors: &'a [Object<'a>],
    pub parameters: &'a [&'a TypeVariable<'a>],
    /// The dotted names of its and its ancestors' bases outside the tree.
    pub outside: &'a [&'a str],
    /// It inherits from something that has members of which nothing is known.
    pub is_open: bool,
    pub is_protocol: bool,
    pub metaclass: Option<Type<'a>>,
    /// Those of it and its ancestors.
    pub flags: Flags,
}

impl<'a> Lineage<'a> {
    pub fn is_inert(base: &str) -> bool {
        INERT_BASES.contains(&base)
    }

    pub fn ancestor_classes(&self) -> impl Iterator<Item = Place<'a>> + use<'a> {
        self.ancestors.iter().map(|ancestor| ancestor.class)
    }

    pub fn inherits(&self, standard: &str) -> bool {
        self.ancestor_classes().any(|it| it.is_standard(standard))
    }

    pub fn is_typed_dict(&self) -> bool {
        self.outside.contains(&"typing.TypedDict")
    }

    /// The first outside base that has members.
    pub fn outside_base(&self) -> Option<&'a str> {
        self.outside
            .iter()
            .copied()
            .find(|base| !Self::is_inert(base))
    }
}

impl<'a> Checker<'a> {
    pub fn lineage(&mut self, class: Place<'a>) -> &'a Lineage<'a> {
        let trace = |this: &mut Self| this.in_frame(class.unit, |this| this.trace(class));
        let lineage = self.remember(|this| &mut this.lineages, class, 1, trace);
        lineage.unwrap_or_else(|| {
            self.alloc(Lineage {
                is_open: true,
                ..Lineage::default()
            })
        })
    }

    /// A class and its ancestors, in lookup order.
    pub fn with_ancestors(
        &mut self,
        class: Place<'a>,
    ) -> impl Iterator<Item = Place<'a>> + use<'a> {
        iter::once(class).chain(self.lineage(class).ancestor_classes())
    }

    /// The nodes of a class's bases.
    pub fn bases(class: Place<'a>) -> impl Iterator<Item = Id> {
        let arguments = class.code().operands(class.operands()[0]).iter().copied();
        arguments
            .filter(move |&it| !matches!(class.code().op(it), Op::Keyword | Op::SpreadKeywords))
    }

    fn trace(&mut self, class: Place<'a>) -> &'a Lineage<'a> {
        let code = class.code();
        let mut lineage = Lineage {
            flags: class.flags(),
            ..Lineage::default()
        };
        let (mut orders, mut outside, mut variables) = (Vec::new(), Vec::new(), Vec::new());
        let mut declared_variables = code.operands(class.operands()[1]);

        let metaclass = code.keyword(code.operands(class.operands()[0]), "metaclass");
        lineage.metaclass = metaclass
            .map(|it| self.ty(it))
            .filter(|&it| it != Type::Outside("abc.ABCMeta"));

        for base in Self::bases(class) {
            for &ty in self.base(base).members() {
                match ty {
                    Type::Class(&Type::Instance(base)) if base.class.is_standard("object") => {}
                    Type::Class(&instance @ Type::Instance(base)) if base.class != class => {
                        let inherited = self.lineage(base.class);
                        orders.push(self.order_through(base, inherited));
                        outside.extend(inherited.outside);
                        variables.push(instance);
                        lineage.is_open |= inherited.is_open;
                        lineage.flags |= inherited.flags;
                        lineage.metaclass = lineage.metaclass.or(inherited.metaclass);
                    }
                    Type::Outside(path) => {
                        outside.push(path);
                        lineage.is_open |= !Lineage::is_inert(path);
                        lineage.is_protocol |= typing_name(path) == Some("Protocol");
                        if let (Op::Subscript, _, [_, listed @ ..]) = code.read(base)
                            && typing_name(path).is_some()
                        {
                            declared_variables = listed;
                        }
                    }
                    _ => lineage.is_open = true,
                }
            }
        }

        if !declared_variables.is_empty() {
            variables = declared_variables.iter().map(|&it| self.ty(it)).collect();
        }
        let mut ancestors = inheritance::linearize(&orders, |object: Object<'a>| object.class);
        ancestors.retain(|ancestor| ancestor.class != class);
        outside.sort_unstable();
        outside.dedup();
        lineage.ancestors = self.list(&ancestors);
        lineage.parameters = self.list(&variables_in(&variables));
        lineage.outside = self.list(&outside);
        self.alloc(lineage)
    }

    /// The value of a base in the unit being read. `six.with_metaclass(M, A)` stands for `A`.
    pub fn base(&mut self, base: Id) -> Type<'a> {
        match self.code().read(base) {
            (Op::Call, _, &[callee, _, ref bases @ ..])
                if self.code().name(callee) == "with_metaclass" =>
            {
                let bases = bases.iter().map(|&base| self.ty(base));
                let bases = Vec::from_iter(bases.chain([Type::Unknown]));
                self.union(&bases)
            }
            _ => self.ty(base),
        }
    }

    /// A base and its ancestors, with the variables of the former filled in.
    fn order_through(&mut self, base: &Object<'a>, inherited: &Lineage<'a>) -> Vec<Object<'a>> {
        let ancestors = inherited.ancestors.iter();
        let ancestors = ancestors.map(|ancestor| self.seen_from(base, ancestor));
        [*base].into_iter().chain(ancestors).collect()
    }

    /// An ancestor of an object's class, with what the object says of its variables.
    pub(super) fn seen_from(&mut self, object: &Object<'a>, ancestor: &Object<'a>) -> Object<'a> {
        if ancestor.arguments.is_empty() && object.arguments.is_empty() {
            return *ancestor;
        }
        let mut arguments = ancestor.arguments.to_vec();
        for (_, argument) in &mut arguments {
            *argument = self.substitute(*argument, object.arguments, Unsolved::Erased);
        }
        let supplied = object.arguments.iter();
        arguments.extend(supplied.filter(|(id, _)| matches!(id, VariableId::Parameter(_))));
        *self.object(ancestor.class, arguments)
    }

    /// An object as an instance of its own class or an ancestor.
    pub(super) fn view(&mut self, object: &Object<'a>, class: Place<'a>) -> Option<Object<'a>> {
        if object.class == class {
            return Some(*object);
        }
        let ancestor = self
            .lineage(object.class)
            .ancestors
            .iter()
            .find(|it| it.class == class)?;
        Some(self.seen_from(object, ancestor))
    }

    pub fn is_subclass(&mut self, class: Place<'a>, base: Place<'a>) -> bool {
        class == base
            || base.is_standard("object")
            || self.lineage(class).ancestor_classes().any(|it| it == base)
    }

    /// The class around the method being read: the local one given, or else its unit's.
    pub fn enclosing_class(&mut self, local: Id) -> Option<Place<'a>> {
        let here = self.frame.unit;
        match local.written() {
            Some(local) => Some(here.at(local)),
            None if here.unit.kind == UnitKind::Class => {
                Some(self.unit(here.module, &here.unit.id)?.definition())
            }
            None if here.unit.owner().is_empty() => None,
            None => Some(self.unit(here.module, here.unit.owner())?.definition()),
        }
    }

    /// The type of `self` or of `cls`.
    pub(super) fn receiver(&mut self, local: Id, is_class: bool) -> Type<'a> {
        let Some(class) = self.enclosing_class(local) else {
            return Type::Unknown;
        };
        let parameters = self.lineage(class).parameters.iter();
        let own = parameters.map(|&parameter| (parameter.id, Type::Variable(parameter)));
        let instance = Type::Variable(self.alloc(TypeVariable {
            id: VariableId::Receiver,
            bound: Type::Instance(self.object(class, own)),
        }));
        if is_class {
            self.class_of(instance)
        } else {
            instance
        }
    }
}
