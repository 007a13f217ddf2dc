//! The value of each kind of node.

use std::mem;

use codewake_engine::graph::Relation;

use super::{Checker, FaultKind, STACK_GROWTH, STACK_RESERVE};
use crate::facts::{Flags, Id, Op};
use crate::types::{Function, Receiver, Target, Type, UnitRef, Value};
use crate::{ids, standard};

impl<'a> Checker<'a> {
    /// The value of a node of the unit being read.
    pub fn value(&mut self, id: Id) -> Value<'a> {
        if id.position().is_none() {
            return self.constant(id).into();
        }
        if let Some(&value) = self.frame.values.get(&id) {
            return value;
        }

        // A loop that comes round to a node adds nothing to it.
        self.frame.values.insert(id, Type::Never.into());
        let outer = mem::replace(&mut self.frame.node, id);
        let value = stacker::maybe_grow(STACK_RESERVE, STACK_GROWTH, || self.evaluate(id));
        let value = self.localize(value);
        self.frame.node = outer;
        self.frame.values.insert(id, value);
        value
    }

    pub(super) fn ty(&mut self, id: Id) -> Type<'a> {
        self.value(id).ty
    }

    pub(super) fn constant(&mut self, id: Id) -> Type<'a> {
        let class = match id {
            Id::NONE => return Type::None,
            Id::TRUE | Id::FALSE | Id::BOOL => "bool",
            Id::INT => "int",
            Id::FLOAT => "float",
            Id::STR => "str",
            Id::BYTES => "bytes",
            Id::SLICE => "slice",
            _ => return Type::Unknown,
        };
        standard::instance(class)
    }

    /// The nodes that can be a name for a declaration.
    fn evaluate(&mut self, id: Id) -> Value<'a> {
        let here = self.frame.unit;
        let value = match self.code().read(id) {
            (Op::Global, name, _) => self.visible(here.module, name).unwrap_or_else(|| {
                self.miss_global(name);
                Type::Unknown.into()
            }),
            (Op::Sibling, name, _) => self.sibling(name).unwrap_or(Type::Unknown.into()),
            (Op::Load, _, &[value]) => self.value(value),
            (Op::Attribute | Op::Store, name, &[object]) => return self.attribute(object, name),
            (Op::ImportFrom { .. }, name, &[module]) => return self.import_from(module, name),
            (Op::Stored, name, functions) => return self.stored(name, functions),
            (Op::Declared, id, _) => return self.declared(id),
            (Op::Variable, id, &[value, annotation]) => {
                return self.variable(id, value, annotation);
            }
            (Op::Either, _, values) => {
                let values = Vec::from_iter(values.iter().map(|&value| self.value(value)));
                return self.either(&values);
            }
            (op, name, operands) => return self.compute(op, name, operands).into(),
        };
        self.refer_to(value.names);
        value
    }

    /// The other nodes.
    fn compute(&mut self, op: Op, name: &'a str, operands: &'a [Id]) -> Type<'a> {
        let here = self.frame.unit.at(self.frame.node);
        if self.is_linking() {
            self.check_syntax(op, name, operands);
            if matches!(
                op,
                Op::Call | Op::Keyword | Op::Tuple | Op::List | Op::OneOf
            ) {
                for &operand in operands {
                    let value = self.ty(operand);
                    self.note_handed(value);
                }
            }
        }
        match (op, operands) {
            (Op::Text, _) => {
                self.follow_text(name);
                self.constant(Id::STR)
            }
            (Op::Import, _) => self.import_module(name),
            (Op::Package, _) => self.import(here.unit.module, ids::top_package(name)),

            (Op::Keyword | Op::SpreadKeywords, &[value]) => self.ty(value),
            (Op::OneOf, values) => self.union_of(values),

            (Op::Call, &[callee, ref arguments @ ..]) => self.call_node(callee, arguments),
            (Op::Decorate, &[decorator, _]) => self.decorate(decorator, &operands[1..]),
            (Op::Super, &[receiver, class]) => {
                let class = self.enclosing_class(class);
                self.super_of(class, receiver)
            }

            (Op::Subscript, &[object, ref indices @ ..]) => self.subscript(object, indices),
            (Op::Item(position), &[object]) => self.item(object, position, !name.is_empty()),
            (Op::Slice, &[object]) => self.slice(object),
            (Op::Operator, &[object, ref arguments @ ..]) => self.operator(name, object, arguments),
            (Op::Await, &[value]) => self.through(value, Self::awaited),
            (Op::Sent, &[annotation]) => match self.denoted_by(annotation) {
                Type::Instance(generator) => {
                    generator.arguments.get(1).map_or(Type::Unknown, |it| it.1)
                }
                _ => Type::Unknown,
            },
            (Op::Spread, &[value]) => self.through(value, |this, ty| this.iterate(ty, false)),
            (Op::Iterate { is_async }, &[value]) => {
                self.through(value, |this, ty| this.iterate(ty, is_async))
            }
            (Op::Enter { is_async }, &[value]) => {
                self.through(value, |this, ty| this.enter(ty, is_async))
            }

            (Op::Tuple, items) if items.iter().all(|&it| self.code().op(it) != Op::Spread) => {
                let items = Vec::from_iter(items.iter().map(|&item| self.ty(item)));
                self.tuple(items)
            }
            (Op::Tuple | Op::List, items) => {
                let item = self.union_of(items);
                self.standard(if op == Op::List { "list" } else { "tuple" }, &[item])
            }
            (Op::Collection, parts) => {
                let parts = Vec::from_iter(parts.iter().map(|&part| self.ty(part)));
                self.standard(name, &parts)
            }

            (Op::Caught, &[classes]) => self.through(classes, Self::instances_of),
            (Op::Narrow(holds), &[value, classes]) => self.narrow(value, classes, holds),
            (Op::NarrowClass, &[_, classes]) => self.through(classes, |this, classes| {
                let instances = this.instances_of(classes);
                this.class_of(instances)
            }),
            (Op::Guarded, &[value, guard]) => self.guarded(value, guard),
            (Op::Annotated, &[value, annotation]) => {
                let declared = self.denoted_by(annotation);
                self.assigned(value, declared)
            }
            (Op::Assigned, &[value, store]) => {
                let declared = self.ty(store);
                self.assigned(value, declared)
            }

            (Op::Parameter { passing, position }, &[annotation, default]) => {
                self.parameter(passing, position, annotation, default)
            }
            (Op::Receiver { is_class }, &[class]) => self.receiver(class, is_class),
            (Op::TypeParameter, &[bound]) => self.type_variable(name, bound),
            (Op::Function(_) | Op::Group, _) => Type::Function(self.alloc(Function {
                place: here,
                receiver: Receiver::Open,
                arguments: &[],
            })),
            (Op::Class(_), _) => self.class_of(self.instance(here)),
            _ => Type::Unknown,
        }
    }

    fn through(
        &mut self,
        id: Id,
        change: impl FnOnce(&mut Self, Type<'a>) -> Type<'a>,
    ) -> Type<'a> {
        let ty = self.ty(id);
        change(self, ty)
    }

    fn union_of(&mut self, values: &[Id]) -> Type<'a> {
        let types = Vec::from_iter(values.iter().map(|&value| self.ty(value)));
        if types.is_empty() {
            Type::Unknown
        } else {
            self.union(&types)
        }
    }

    fn declared(&mut self, id: &str) -> Value<'a> {
        match self.unit(self.frame.unit.module, id) {
            Some(unit) => self.definition(unit),
            None => Type::Unknown.into(),
        }
    }

    fn definition(&mut self, declared: UnitRef<'a>) -> Value<'a> {
        let name = match declared.unit.flags().intersects(Flags::ACCESSOR) {
            true => Target::Holder(declared.module, &declared.unit.id),
            false => Target::Definition(declared),
        };
        Value {
            ty: self.value_at(declared.at(declared.unit.root)).ty,
            names: self.list(&[name]),
        }
    }

    fn sibling(&mut self, name: &str) -> Option<Value<'a>> {
        let here = self.frame.unit;
        let class = self.unit(here.module, here.unit.owner())?;
        let binding = self.binding(class, name)?;
        Some(self.value_at(class.at(binding.value)))
    }

    /// A variable is also a name for whatever function or class it is an alias of.
    fn variable(&mut self, id: &'a str, value: Id, annotation: Id) -> Value<'a> {
        let mut names = vec![Target::Holder(self.frame.unit.module, id)];
        let declared = annotation.written().map(|it| self.denoted_by(it));
        let ty = match declared {
            Some(Type::Unknown) => self.through(value, |this, ty| this.union(&[ty, Type::Unknown])),
            Some(declared) => declared,
            None => {
                let value = self.value(value);
                let is_callable = |name: &&Target| !matches!(name, Target::Holder(..));
                names.extend(value.names.iter().filter(is_callable));
                value.ty
            }
        };
        let names = self.list(&names);
        Value { ty, names }
    }

    /// A function that is stored on an instance does not become a method.
    fn stored(&mut self, name: &str, functions: &[Id]) -> Value<'a> {
        if functions == [Id::UNKNOWN] {
            return Type::Unknown.into();
        }
        let (module, code, mut values) = (self.frame.unit.module, self.code(), Vec::new());
        for function in functions
            .iter()
            .filter_map(|&it| module.unit(code.name(it)))
        {
            if let Some(binding) = self.binding(function, name) {
                values.push(self.value_at(function.at(binding.value)));
            }
        }

        let Value { ty, names } = self.either(&values);
        let ty = self.map(ty, |this, ty| match ty {
            Type::Function(function) if function.receiver == Receiver::Open => {
                this.bind_function(function, Receiver::Never)
            }
            other => other,
        });
        Value { ty, names }
    }

    fn import_module(&mut self, dotted: &'a str) -> Type<'a> {
        let module = self.import(self.frame.unit.module, dotted);
        self.note_import(module);
        module
    }

    fn import_from(&mut self, module: Id, name: &'a str) -> Value<'a> {
        let (from, here) = (self.ty(module), self.frame.unit);
        let own_submodule =
            (from == Type::Module(here.module)).then(|| self.submodule(here.module, name));
        let value = match (own_submodule.flatten(), from) {
            (Some(submodule), _) => submodule.into(),
            (None, Type::Module(from)) => self.module_member(from, name).unwrap_or_else(|| {
                self.fault(name, FaultKind::missing_from(from));
                Type::Unknown.into()
            }),
            (None, Type::Unknown) => Type::Unknown.into(),
            (None, other) => self.member(other, name).unwrap_or(Type::Unknown.into()),
        };

        if matches!(value.ty, Type::Module(_)) {
            self.note_import(value.ty);
        }
        // At the top of a module each use is noted, and the import itself is none.
        if !here.unit.id.is_empty() {
            self.refer_to(value.names);
        }
        self.imported(value)
    }

    pub(super) fn note_import(&mut self, module: Type<'a>) {
        let target = match module {
            Type::Module(module) => module
                .standard_name()
                .map_or(Target::File(module), Target::Outside),
            Type::Outside(dotted) => Target::Outside(dotted),
            _ => return,
        };
        self.note(Relation::Imports, target);
    }
}
