//! What a call gives.

use super::Checker;
use super::algebra::Unsolved;
use crate::facts::{Flags, Id, Op};
use crate::types::{Function, Object, Place, Receiver, Super, Type, VariableId};

impl<'a> Checker<'a> {
    pub(super) fn call_node(&mut self, callee: Id, arguments: &'a [Id]) -> Type<'a> {
        let callee = self.value(callee);
        self.note_call(callee);
        self.check_arguments(callee, arguments);
        self.note_escapes(callee, arguments);
        self.call(callee.ty, arguments)
    }

    /// A decorator is taken to leave a function or class as it is, unless it is known to give an
    /// instance of one of the tree's classes.
    pub(super) fn decorate(&mut self, decorator: Id, value: &'a [Id]) -> Type<'a> {
        let (decorator, plain) = (self.value(decorator), self.ty(value[0]));
        self.note_call(decorator);

        let Type::Function(function) = plain else {
            return plain;
        };
        let flags = function.place.flags();
        if flags.intersects(Flags::ACCESSOR | Flags::FIXTURE) {
            return plain;
        }
        match self.call(decorator.ty, value) {
            instance @ Type::Instance(object) if object.class.unit.is_own() => instance,
            _ => plain,
        }
    }

    /// `arguments` are nodes of the unit being read.
    pub(super) fn call(&mut self, callee: Type<'a>, arguments: &[Id]) -> Type<'a> {
        self.map_bounds(callee, |this, callee| match callee {
            Type::Function(function) => this.call_function(function, arguments),
            Type::Callable(&result) => result,
            Type::Class(&instances) => this.map(instances, |this, instance| match instance {
                Type::Instance(object) => this.construct(object, arguments),
                other => other,
            }),
            Type::Instance(_) => match this.special(callee, "__call__") {
                Some(Type::Function(method)) => this.call_function(method, arguments),
                _ => Type::Unknown,
            },
            Type::Outside(path) => this.call_outside(path, arguments),
            Type::None => Type::Never,
            _ => Type::Unknown,
        })
    }

    fn call_function(&mut self, function: &Function<'a>, arguments: &[Id]) -> Type<'a> {
        let chosen = self.choose(function, arguments);
        let result = self.result(chosen);
        if !result.has_variables() {
            return result;
        }

        let mut solved = function.arguments.to_vec();
        let mut unsolved = Unsolved::Erased;
        if let Receiver::Bound(receiver) = function.receiver {
            solved.push((VariableId::Receiver, receiver));
            if matches!(receiver, Type::Variable(it) if it.id == VariableId::Receiver) {
                unsolved = Unsolved::Kept;
            }
        }
        // A closure shares the variables of the function around it.
        if chosen.unit == self.frame.unit {
            unsolved = Unsolved::Kept;
        }
        solved.extend(self.solve_call(chosen, function.receiver, arguments));
        self.substitute(result, &solved, unsolved)
    }

    /// What a call of a function gives, in terms of its variables.
    pub fn result(&mut self, function: Place<'a>) -> Type<'a> {
        let flags = function.flags();
        let annotation = function.annotation().written();
        let annotation = annotation.or_else(|| self.annotation_in_stub(function));
        let (is_async, is_generator) = (
            flags.contains(Flags::ASYNC),
            flags.contains(Flags::GENERATOR),
        );

        let mut result = match annotation {
            Some(annotation) => self.annotated(annotation),
            None if flags.contains(Flags::ABSTRACT) => Type::Unknown,
            None => self.value_at(function.beside(function.operands()[1])).ty,
        };
        let (generator, manager) = match is_async {
            true => ("AsyncGenerator", "AsyncContextManager"),
            false => ("Generator", "ContextManager"),
        };
        if is_generator && annotation.is_none() {
            result = self.standard(generator, &[result]);
        }

        if flags.contains(Flags::CONTEXT_MANAGER) {
            let entered = self.iterate(result, is_async);
            return self.standard(manager, &[entered]);
        }
        match is_async && !is_generator {
            true => self.standard("Awaitable", &[result]),
            false => result,
        }
    }

    fn annotation_in_stub(&mut self, function: Place<'a>) -> Option<Place<'a>> {
        let stub = self
            .stub_of(function.unit.module)
            .filter(|_| function.is_declared())?;
        let twin = self.unit(stub, &function.unit.unit.id)?.definition();
        match twin.op() {
            Op::Function(_) => twin.annotation().written(),
            _ => None,
        }
    }

    fn construct(&mut self, object: &'a Object<'a>, arguments: &[Id]) -> Type<'a> {
        let instance = Type::Instance(object);
        if !object.arguments.is_empty() || arguments.is_empty() {
            return instance;
        }
        let Some(found) = self.find(object.class, "__init__") else {
            return instance;
        };
        let Type::Function(constructor) = self.value_at(found.place).ty else {
            return instance;
        };

        // A class whose constructor has no annotations is generic in that constructor's parameters.
        let receiver = Receiver::Bound(instance);
        let chosen = self.choose(
            &Function {
                receiver,
                ..*constructor
            },
            arguments,
        );
        let parameters = self.lineage(object.class).parameters;
        let is_annotated = |it: Place| it.annotation().written().is_some();
        if parameters.is_empty() && chosen.parameters().any(is_annotated) {
            return instance;
        }

        let mut solved = self.solve_call(chosen, receiver, arguments);
        solved.retain(|&(id, ty)| match id {
            VariableId::Parameter(_) => ty.any(is_own),
            _ => parameters.iter().any(|parameter| parameter.id == id),
        });
        Type::Instance(self.object(object.class, solved))
    }

    pub(super) fn super_of(&mut self, class: Option<Place<'a>>, receiver: Id) -> Type<'a> {
        let Some(class) = class else {
            return Type::Unknown;
        };
        let receiver = self.ty(receiver);
        Type::Super(self.alloc(Super { class, receiver }))
    }

    fn call_outside(&mut self, path: &'a str, arguments: &[Id]) -> Type<'a> {
        if let Some(made) = self.typing_call(path, arguments) {
            return made;
        }
        let name = path.rsplit('.').next().unwrap_or(path);
        match (path, arguments) {
            ("builtins.type", &[value]) => {
                let instance = self.ty(value);
                self.class_of(instance)
            }
            ("builtins.super", &[class, receiver]) => {
                let class = match self.ty(class) {
                    Type::Class(instance) => instance.class(),
                    _ => None,
                };
                self.super_of(class, receiver)
            }
            ("builtins.getattr" | "builtins.hasattr", &[object, member, ref default @ ..]) => {
                self.reflect(object, member, default)
            }
            ("importlib.import_module", &[dotted]) if self.code().op(dotted) == Op::Text => {
                let module = self.import(self.frame.unit.module, self.code().name(dotted));
                self.note_import(module);
                module
            }
            _ if path.contains("mock.patch") || path.ends_with(".setattr") => {
                self.check_patch(name, arguments);
                Type::Unknown
            }
            _ if name.starts_with(char::is_uppercase) && !path.starts_with("typing.") => {
                Type::Foreign(path)
            }
            _ => Type::Unknown,
        }
    }
}

fn is_own(ty: Type) -> bool {
    match ty {
        Type::Instance(object) => object.class.unit.is_own(),
        Type::Function(_) | Type::Module(_) | Type::Variable(_) => true,
        _ => false,
    }
}
