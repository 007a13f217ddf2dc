//! Lowers statements, by following control through them.

use std::hash::Hash;

use ruff_python_ast::comparable::{ComparableExpr, ComparableStmt};
use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::definition;
use super::expression::last_name;
use super::lowering::Lowering;
use super::scope::{Exits, Flow};
use crate::facts::{Id, Node, Op, hash};

/// Code that catches one of these expects a name or a signature to differ.
const EXPECTED_FAILURES: [&str; 5] = [
    "ImportError",
    "ModuleNotFoundError",
    "AttributeError",
    "NameError",
    "TypeError",
];

impl Lowering<'_> {
    pub fn block(&mut self, mut statements: &[Stmt]) {
        while let [first, rest @ ..] = statements {
            statements = match first {
                Stmt::FunctionDef(_) => {
                    let group = definition::group(statements);
                    self.define_function(&group);
                    &statements[group.len()..]
                }
                Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::TypeAlias(_) if self.is_at_top() => {
                    let (docstring, rest) = definition::split_docstring(rest);
                    self.declare_variables(first, docstring);
                    rest
                }
                _ => {
                    self.statement(first);
                    rest
                }
            };
        }
    }

    pub fn statement(&mut self, statement: &Stmt) {
        let first_node = self.code.nodes.len();
        match statement {
            Stmt::FunctionDef(function) => return self.define_function(&[function]),
            Stmt::ClassDef(class) => return self.define_class(class),
            Stmt::If(choice) => {
                return self.within(|it| it.is_conditional = true, |it| it.choice(choice));
            }
            Stmt::For(each) => return self.for_loop(each),
            Stmt::While(repeat) => return self.while_loop(repeat),
            Stmt::Try(attempt) => {
                return self.within(|it| it.is_conditional = true, |it| it.attempt(attempt));
            }
            Stmt::With(with) => return self.with(with),
            Stmt::Match(cases) => return self.cases(cases),
            Stmt::Import(_) | Stmt::ImportFrom(_) => return self.import(statement),
            Stmt::Pass(_) | Stmt::IpyEscapeCommand(_) => return,
            Stmt::Expr(bare) if bare.value.is_literal_expr() => return,

            Stmt::Expr(bare) => match self.added_to_all(&bare.value) {
                Some(names) => return self.add_to_all(names),
                None => drop(self.expression(&bare.value)),
            },
            Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::TypeAlias(_) => self.assignment(statement),
            Stmt::AugAssign(update) if self.is_export_list(&update.target) => {
                return self.add_to_all(&update.value);
            }
            Stmt::AugAssign(update) => self.update(update),
            Stmt::Delete(delete) => delete.targets.iter().for_each(|it| self.delete(it)),
            Stmt::Assert(assertion) => {
                self.condition(&assertion.test);
                self.optional(assertion.msg.as_deref());
            }
            Stmt::Return(returned) => {
                let value = self.optional(returned.value.as_deref());
                self.scope()
                    .returns
                    .push(value.written().unwrap_or(Id::NONE));
                self.scope().flow.is_dead = true;
            }
            Stmt::Raise(raise) => {
                self.optional(raise.exc.as_deref());
                self.optional(raise.cause.as_deref());
                self.scope().flow.is_dead = true;
            }
            Stmt::Break(_) => self.leave(|exits| &mut exits.breaks),
            Stmt::Continue(_) => self.leave(|exits| &mut exits.continues),
            Stmt::Global(global) => {
                let names = Vec::from_iter(global.names.iter().map(|name| self.intern(name)));
                self.scope().globals.extend(names);
            }
            Stmt::Nonlocal(nonlocal) => {
                let names = Vec::from_iter(nonlocal.names.iter().map(|name| self.intern(name)));
                self.scope().nonlocals.extend(names);
            }
        }
        if self.is_at_top() {
            self.account_for(ComparableStmt::from(statement), first_node);
        }
    }

    /// Counts syntax at the top of a unit as the unit's own, with the nodes from `first_node` on.
    pub fn account_for(&mut self, syntax: impl Hash, first_node: usize) {
        self.statements_hash = hash((self.statements_hash, syntax));
        let mut nodes = self.code.nodes[first_node..].iter();
        let acts = nodes.any(|node| matches!(node.op, Op::Call | Op::Store | Op::Load));
        self.has_effects |= acts && !self.context.is_script;
    }

    /// Lowers a part of a compound statement's head.
    fn head<T>(&mut self, parts: &[Option<&Expr>], lower: impl FnOnce(&mut Self) -> T) -> T {
        let first_node = self.code.nodes.len();
        let lowered = lower(self);
        if self.is_at_top() {
            let parts = parts.iter().map(|part| part.map(ComparableExpr::from));
            let is_call = |node: &Node| node.op == Op::Call;
            let first_call = self.code.nodes[first_node..].iter().position(is_call);
            let first_node = first_call.map_or(self.code.nodes.len(), |it| first_node + it);
            self.account_for(Vec::from_iter(parts), first_node);
        }
        lowered
    }

    fn choice(&mut self, choice: &ast::StmtIf) {
        let others = choice.elif_else_clauses.iter();
        let others = others.map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let clauses = [(Some(&*choice.test), &choice.body[..])]
            .into_iter()
            .chain(others);

        let (outer, mut ends) = (self.context, Vec::new());
        let is_for_checkers = last_name(&choice.test) == "TYPE_CHECKING";
        for (position, (test, body)) in clauses.enumerate() {
            let first_node = self.code.nodes.len();
            let otherwise = match test {
                Some(test) if is_for_checkers && position == 0 => self.condition(test).otherwise,
                Some(test) => self.head(&[Some(test)], |this| this.condition(test).otherwise),
                None => Flow::dead(),
            };
            let mut asked = self.code.nodes[first_node..].iter();
            self.context.is_tentative |= asked.any(|node| self.code.text(node.name) == "hasattr");

            self.within(
                |context| {
                    context.is_for_checkers |= is_for_checkers && position == 0;
                    context.is_script |= test.is_some_and(is_main_guard);
                },
                |this| this.block(body),
            );
            ends.push(self.switch(otherwise));
        }
        self.context = outer;

        // A name means what a type checker is told of it, and a script's names are its own.
        let mut ends = ends.into_iter();
        let first = ends.next().unwrap_or_default();
        ends.rev().for_each(|end| self.meet(end));
        if is_for_checkers && self.is_at_top() {
            let real = self.switch(first);
            self.scope().flow.complete_from(&real);
        } else if is_main_guard(&choice.test) {
            self.scope().flow.complete_from(&first);
        } else {
            self.meet(first);
        }
    }

    fn for_loop(&mut self, each: &ast::StmtFor) {
        let parts = [Some(&*each.target), Some(&*each.iter)];
        let item = self.head(&parts, |this| this.item_of(&each.iter, each.is_async));
        self.repeat(&each.body, &each.orelse, |this| {
            let exhausted = this.fork();
            this.assign(&each.target, item);
            exhausted
        });
    }

    fn while_loop(&mut self, repeat: &ast::StmtWhile) {
        self.repeat(&repeat.body, &repeat.orelse, |this| {
            let test = &*repeat.test;
            let failed = this.head(&[Some(test)], |this| this.condition(test));
            if failed.value == Id::TRUE {
                Flow::dead()
            } else {
                failed.otherwise
            }
        });
    }

    /// `enter` starts a round, and gives the flow that skips it.
    fn repeat(&mut self, body: &[Stmt], orelse: &[Stmt], enter: impl FnOnce(&mut Self) -> Flow) {
        let mut assigned = AssignedNames(Vec::new());
        assigned.visit_body(body);
        assigned.0.sort_unstable();
        assigned.0.dedup();

        let mut carried = Vec::new();
        for name in assigned.0 {
            let name = self.intern(name);
            if let Some(initial) = self.scope().flow.get(name) {
                let either = self.value(Op::Either, &[]);
                self.scope().flow.set(name, either);
                carried.push((name, initial, either));
            }
        }

        let skipped = enter(self);
        self.scope().loops.push(Exits::default());
        self.block(body);
        let exits = self.scope().loops.pop().unwrap_or_default();
        exits.continues.into_iter().for_each(|flow| self.meet(flow));

        let end = self.switch(skipped);
        for (name, initial, either) in carried {
            let last = end.get(name).filter(|&last| last != either && !end.is_dead);
            self.patch(
                either,
                Op::Either,
                &Vec::from_iter([initial].into_iter().chain(last)),
            );
        }
        self.complete_names(&end);
        self.block(orelse);
        exits.breaks.into_iter().for_each(|flow| self.meet(flow));
    }

    fn leave(&mut self, exit: impl FnOnce(&mut Exits) -> &mut Vec<Flow>) {
        let flow = self.fork();
        let scope = self.scope();
        scope.flow.is_dead = true;
        if let Some(exits) = scope.loops.last_mut() {
            exit(exits).push(flow);
        }
    }

    fn attempt(&mut self, attempt: &ast::StmtTry) {
        let handlers = attempt.handlers.iter();
        let handlers = handlers.map(|ast::ExceptHandler::ExceptHandler(handler)| handler);
        let only_imports =
            (attempt.body.iter()).all(|it| it.is_import_stmt() || it.is_import_from_stmt());
        let is_expected = handlers
            .clone()
            .any(|handler| match handler.type_.as_deref() {
                Some(classes) if last_name(classes) != "Exception" => is_expected_failure(classes),
                _ => only_imports,
            });

        let before = self.fork();
        self.within(
            |it| it.is_tentative |= is_expected,
            |it| it.block(&attempt.body),
        );
        let succeeded = self.fork();
        self.scope().flow.is_dead = before.is_dead;
        self.meet(before);
        let interrupted = self.switch(succeeded);
        self.block(&attempt.orelse);

        for handler in handlers {
            let end = self.switch(interrupted.clone());
            let classes = handler.type_.as_deref();
            let classes = self.head(&[classes], |this| this.optional(classes));
            if handler.name.is_some() && !self.is_at_top() {
                let caught = self.value(Op::Caught, &[classes]);
                self.capture(handler.name.as_ref(), caught);
            }
            self.within(
                |it| it.is_tentative |= is_expected,
                |it| it.block(&handler.body),
            );
            let handled = self.switch(end);
            self.meet(handled);
        }
        self.block(&attempt.finalbody);
    }

    fn with(&mut self, with: &ast::StmtWith) {
        let mut is_expected = false;
        for item in &with.items {
            let (manager, target) = (&item.context_expr, item.optional_vars.as_deref());
            self.head(&[Some(manager), target], |this| {
                let value = this.expression(manager);
                let is_async = with.is_async;
                let entered = this.node(Op::Enter { is_async }, "", &[value], manager.start());
                if let Some(target) = target {
                    this.assign(target, entered);
                }
            });
            let call = manager.as_call_expr();
            is_expected |=
                call.is_some_and(|call| call.arguments.args.iter().any(is_expected_failure));
        }

        // The manager may swallow what the body raises.
        let (was_dead, returns) = (self.scope().flow.is_dead, self.scope().returns.len());
        self.within(
            |it| it.is_tentative |= is_expected,
            |it| it.block(&with.body),
        );
        if matches!(with.body.last(), Some(Stmt::Raise(_))) && self.scope().returns.len() == returns
        {
            self.scope().flow.is_dead = was_dead;
        }
    }

    fn cases(&mut self, cases: &ast::StmtMatch) {
        let subject = self.head(&[Some(&cases.subject)], |it| it.expression(&cases.subject));
        let before = self.fork();
        for case in &cases.cases {
            let end = self.switch(before.clone());
            if self.is_at_top() {
                let pattern = ast::comparable::ComparablePattern::from(&case.pattern);
                self.account_for(pattern, self.code.nodes.len());
            }
            let matched = self.pattern(&case.pattern, subject);
            if let Some(path) = self.path_of(&cases.subject).filter(|_| matched != subject) {
                self.narrow(path, matched);
            }
            let guard = case.guard.as_deref();
            self.head(&[guard], |this| guard.map(|guard| this.condition(guard)));
            self.block(&case.body);
            self.meet(end);
        }
    }
}

fn is_main_guard(test: &Expr) -> bool {
    test.as_compare_expr().is_some_and(|comparison| {
        let sides = [&*comparison.left]
            .into_iter()
            .chain(&comparison.comparators);
        *comparison.ops == [ast::CmpOp::Eq] && sides.map(last_name).any(|name| name == "__name__")
    })
}

fn is_expected_failure(classes: &Expr) -> bool {
    match classes {
        Expr::Tuple(tuple) => tuple.elts.iter().any(is_expected_failure),
        class => EXPECTED_FAILURES.contains(&last_name(class)),
    }
}

/// The names that some statements assign to.
struct AssignedNames<'a>(Vec<&'a str>);

impl<'a> AssignedNames<'a> {
    fn target(&mut self, target: &'a Expr) {
        match target {
            Expr::Name(name) => self.0.push(&name.id),
            Expr::Tuple(tuple) => tuple.elts.iter().for_each(|part| self.target(part)),
            _ => {}
        }
    }
}

impl<'a> StatementVisitor<'a> for AssignedNames<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assign(assign) => assign.targets.iter().for_each(|it| self.target(it)),
            Stmt::AnnAssign(assign) => self.target(&assign.target),
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => {}
            _ => statement_visitor::walk_stmt(self, statement),
        }
    }
}
