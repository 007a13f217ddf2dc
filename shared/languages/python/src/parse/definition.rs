//! Lowers functions and classes: to units at the top of a module or class, and to nodes elsewhere.

use std::{iter, mem};

use codewake_modular::Placed;
use codewake_modular::parameters::Passing;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};
use smol_str::SmolStr;

use super::decorators::{flags_of, is_later_accessor, is_overload};
use super::lowering::{Lowered, Lowering, Store};
use super::scope::{Scope, ScopeKind};
use crate::facts::{Flags, Id, Op, Outline, UnitKind};

/// The first statement, which is a function, with the overloads or accessors that follow it.
pub fn group(statements: &[Stmt]) -> Vec<&ast::StmtFunctionDef> {
    let mut group: Vec<&ast::StmtFunctionDef> = Vec::new();
    for function in statements.iter().map_while(Stmt::as_function_def_stmt) {
        let continues = |last: &&ast::StmtFunctionDef| {
            last.name.id == function.name.id && (is_overload(last) || is_later_accessor(function))
        };
        if !group.last().is_none_or(continues) {
            break;
        }
        group.push(function);
    }
    group
}

pub fn split_docstring(body: &[Stmt]) -> (Option<&str>, &[Stmt]) {
    match body {
        [Stmt::Expr(first), rest @ ..] => match &*first.value {
            Expr::StringLiteral(docstring) => (Some(docstring.value.to_str()), rest),
            _ => (None, body),
        },
        _ => (None, body),
    }
}

impl Lowering<'_> {
    pub fn define_function(&mut self, group: &[&ast::StmtFunctionDef]) {
        let first = group[0];
        let mut value = if self.is_at_top() {
            self.function_unit(group)
        } else {
            self.functions(group)
        };

        let name = self.intern(&first.name);
        if let Some(getter) = self
            .scope()
            .flow
            .get(name)
            .filter(|_| is_later_accessor(first))
        {
            value = self.value(Op::Either, &[getter, value]);
        }
        self.scope().defined.insert(name);
        self.bind(name, value, first.start());
    }

    pub fn define_class(&mut self, class: &ast::StmtClassDef) {
        let value = if self.is_at_top() {
            let (id, at) = (self.text.next_id(&self.id, &class.name), class.start());
            let lowered = self.inner_unit(UnitKind::Class, id, at, |unit| {
                (unit.class(class), unit.class_outline(class))
            });
            self.place(lowered, at)
        } else {
            self.class(class)
        };
        let name = self.intern(&class.name);
        self.scope().defined.insert(name);
        self.bind(name, value, class.start());
    }

    fn function_unit(&mut self, group: &[&ast::StmtFunctionDef]) -> Id {
        let (first, last) = (group[0], group[group.len() - 1]);
        let range = TextRange::new(first.start(), last.end());
        let id = self.text.next_id(&self.id, &first.name);

        let lowered = self.reused(&id, range).unwrap_or_else(|| {
            let lowered = self.inner_unit(UnitKind::Function, id, range.start(), |unit| {
                (unit.functions(group), unit.function_outline(group, range))
            });
            // A stub has no decorators by which to join its neighbours.
            if !is_later_accessor(first) && !is_overload(last) {
                self.keep(&lowered, range);
            }
            lowered
        });

        // Pickling and copying only restore what other methods set.
        if !first.name.ends_with("state__") && !first.name.ends_with("copy__") {
            self.habits |= lowered.habits;
        }
        self.place(lowered, range.start())
    }

    fn inner_unit(
        &mut self,
        kind: UnitKind,
        id: SmolStr,
        at: TextSize,
        lower: impl FnOnce(&mut Lowering) -> (Id, Outline),
    ) -> Lowered {
        let mut unit = Lowering::new(self.text, kind, id, self.text.line(at));
        unit.class = (self.kind == UnitKind::Class).then_some(&*self);
        unit.context.is_tentative = self.context.is_tentative;

        let (root, outline) = lower(&mut unit);
        let (lowered, inner) = unit.finish(root, outline);
        self.inner.extend(inner);
        lowered
    }

    /// Adds a unit inside this one, and gives the node that stands for it here.
    fn place(&mut self, Lowered { unit, stores, .. }: Lowered, at: TextSize) -> Id {
        let (declared, offset) = (self.declared(&unit.id), self.offset(at));
        for store in stores {
            let value = match unit.kind {
                UnitKind::Function => declared,
                _ => self.declared(unit.code.name(store.value)),
            };
            let offset = offset + store.offset;
            self.stores.push(Store {
                value,
                offset,
                ..store
            });
        }

        let line = self.text.line(at);
        self.inner.push(Placed { line, unit });
        declared
    }

    /// It has no line, so a module or class stays equal while its functions shift.
    fn declared(&mut self, id: &str) -> Id {
        let name = self.intern(id);
        self.push(Op::Declared, name, &[], 0)
    }

    fn functions(&mut self, group: &[&ast::StmtFunctionDef]) -> Id {
        let parts = Vec::from_iter(group.iter().map(|function| self.function(function)));
        match parts[..] {
            [only] => only,
            _ => {
                let parts = Vec::from_iter(parts.iter().map(|&it| self.code.undecorated(it)));
                self.node(Op::Group, &group[0].name, &parts, group[0].start())
            }
        }
    }

    fn function(&mut self, function: &ast::StmtFunctionDef) -> Id {
        let decorators = self.decorators(&function.decorator_list, &function.name);
        let mut flags = flags_of(&function.decorator_list);
        flags.set(Flags::ASYNC, function.is_async);
        if matches!(
            function.name.as_str(),
            "__init_subclass__" | "__class_getitem__"
        ) {
            flags |= Flags::CLASS_METHOD;
        }

        self.type_parameters(function.type_params.as_deref());
        let parameters = self.parameters(Some(&function.parameters));
        let annotation = self.annotation(function.returns.as_deref());

        let is_unit = self.scopes.len() == 1;
        let local_class = self.scope().class;
        let is_method = if is_unit {
            self.class.is_some()
        } else {
            local_class != Id::ABSENT
        };
        let is_class = flags.contains(Flags::CLASS_METHOD) || function.name.as_str() == "__new__";
        let receiver = (is_method && !flags.contains(Flags::STATIC))
            .then(|| self.value(Op::Receiver { is_class }, &[local_class]));

        self.enter_function(&parameters, receiver, function.start());
        self.scope().result = annotation;
        self.block(&function.body);
        let scope = self.close_scope();
        flags.set(Flags::GENERATOR, !scope.yields.is_empty());

        let result = match annotation {
            Id::ABSENT => self.result(scope),
            _ => Id::ABSENT,
        };
        let operands = [&[annotation, result], &parameters[..]].concat();
        let value = self.node(
            Op::Function(flags),
            &function.name,
            &operands,
            function.start(),
        );
        self.decorate(value, decorators)
    }

    pub fn lambda(&mut self, lambda: &ast::ExprLambda) -> Id {
        let parameters = self.parameters(lambda.parameters.as_deref());
        self.enter_function(&parameters, None, lambda.start());
        let result = self.expression(&lambda.body);
        self.close_scope();
        let operands = [&[Id::ABSENT, result], &parameters[..]].concat();
        self.value(Op::Function(Flags::empty()), &operands)
    }

    fn enter_function(&mut self, parameters: &[Id], receiver: Option<Id>, at: TextSize) {
        self.scopes.push(Scope::new(ScopeKind::Function));
        for (position, &parameter) in parameters.iter().enumerate() {
            let node = *self.code.node(parameter).expect("a node");
            let (Op::Parameter { passing, .. }, annotation) =
                (node.op, self.code.operands(parameter)[0])
            else {
                continue;
            };
            let receiver = receiver.filter(|_| position == 0 && passing.has_position());
            self.scope().receiver = self.scope().receiver.or(receiver);
            if annotation != Id::ABSENT && (passing.has_position() || passing.has_keyword()) {
                self.scope().annotations.insert(node.name, annotation);
            }
            self.bind(node.name, receiver.unwrap_or(parameter), at);
        }
    }

    /// What a function returns or, if it is a generator, yields.
    fn result(&mut self, mut scope: Scope) -> Id {
        if !scope.yields.is_empty() {
            return self.join(Op::OneOf, scope.yields);
        }
        scope
            .returns
            .extend((!scope.flow.is_dead).then_some(Id::NONE));
        match scope.returns.is_empty() {
            true => Id::UNKNOWN,
            false => self.join(Op::OneOf, scope.returns),
        }
    }

    fn parameters(&mut self, parameters: Option<&ast::Parameters>) -> Vec<Id> {
        let Some(all) = parameters else {
            return Vec::new();
        };
        let is_unit = self.scopes.len() == 1 && self.kind == UnitKind::Function;
        let passings = iter::repeat_n(Passing::Position, all.posonlyargs.len())
            .chain(iter::repeat_n(Passing::PositionOrKeyword, all.args.len()))
            .chain(all.vararg.is_some().then_some(Passing::MorePositions))
            .chain(iter::repeat_n(Passing::Keyword, all.kwonlyargs.len()))
            .chain(all.kwarg.is_some().then_some(Passing::MoreKeywords));

        let mut nodes = Vec::with_capacity(all.len());
        for (parameter, passing) in all.iter().zip(passings) {
            let operands = [
                self.annotation(parameter.annotation()),
                self.optional(parameter.default()),
            ];
            let position = u8::try_from(nodes.len()).ok().filter(|_| is_unit);
            let (op, at) = (
                Op::Parameter { passing, position },
                parameter.as_parameter().start(),
            );
            nodes.push(self.node(op, parameter.name(), &operands, at));
        }
        nodes
    }

    fn type_parameters(&mut self, parameters: Option<&ast::TypeParams>) -> Vec<Id> {
        let lower = |parameter: &ast::TypeParam| {
            let bound = parameter.as_type_var().and_then(|it| it.bound.as_deref());
            let bound = self.annotation(bound);
            let value = self.node(
                Op::TypeParameter,
                parameter.name(),
                &[bound],
                parameter.start(),
            );
            self.within(
                |it| it.is_for_checkers = true,
                |it| it.capture(Some(parameter.name()), value),
            );
            value
        };
        parameters
            .into_iter()
            .flat_map(|it| it.iter())
            .map(lower)
            .collect()
    }

    fn class(&mut self, class: &ast::StmtClassDef) -> Id {
        let decorators = self.decorators(&class.decorator_list, "");
        let parameters = self.type_parameters(class.type_params.as_deref());
        let mut arguments = Vec::new();
        if let Some(written) = &class.arguments {
            self.arguments("", written, &mut arguments);
        }
        let mut operands = vec![
            self.value(Op::Tuple, &arguments),
            self.value(Op::Tuple, &parameters),
        ];

        let (mut flags, (_, body)) = (
            flags_of(&class.decorator_list),
            split_docstring(&class.body),
        );
        let node = self.node(Op::Class(flags), &class.name, &operands, class.name.start());
        if self.is_at_top() {
            self.block(body);
            flags |= self.habits;
        } else {
            let outer = mem::take(&mut self.habits);
            operands.extend(self.local_members(node, body));
            flags |= mem::replace(&mut self.habits, outer);
        }
        self.patch(node, Op::Class(flags), &operands);
        self.decorate(node, decorators)
    }

    fn local_members(&mut self, class: Id, body: &[Stmt]) -> Vec<Id> {
        self.scopes.push(Scope::new(ScopeKind::Body));
        self.scope().class = class;
        self.block(body);
        let scope = self.close_scope();

        let declared = scope.bindings().into_iter().map(|it| (it.name, it.value));
        let members = declared.chain(scope.attributes);
        members
            .map(|(name, value)| self.push(Op::Keyword, name, &[value], 0))
            .collect()
    }
}
