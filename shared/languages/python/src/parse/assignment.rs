//! Lowers assignments and deletions.

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::expression::last_name;
use super::lowering::{Lowering, Store};
use super::scope::ScopeKind;
use crate::facts::{Id, Name, Op, hash};

/// `a = b = c`, `a: T = c` or `type a = c`.
pub struct Assignment<'s> {
    pub targets: &'s [Expr],
    pub annotation: Option<&'s Expr>,
    pub value: Option<&'s Expr>,
    is_alias: bool,
}

impl<'s> Assignment<'s> {
    pub fn of(statement: &'s Stmt) -> Self {
        let one = std::slice::from_ref::<Expr>;
        let (targets, annotation, value) = match statement {
            Stmt::Assign(it) => (&it.targets[..], None, Some(&*it.value)),
            Stmt::AnnAssign(it) => (one(&it.target), Some(&*it.annotation), it.value.as_deref()),
            Stmt::TypeAlias(it) => (one(&it.name), None, Some(&*it.value)),
            _ => (&[][..], None, None),
        };
        let is_marked = annotation.is_some_and(|it| last_name(it) == "TypeAlias");
        Self {
            targets,
            annotation: annotation.filter(|_| !is_marked),
            value,
            is_alias: is_marked || statement.is_type_alias_stmt(),
        }
    }
}

impl Lowering<'_> {
    pub fn assignment(&mut self, statement: &Stmt) {
        let assignment = Assignment::of(statement);
        let (value, annotation) = self.sides(&assignment);
        for target in assignment.targets {
            self.assign_annotated(target, value, annotation, assignment.annotation);
        }
    }

    /// Lowers the value and the annotation, and gives them in that order.
    pub fn sides(&mut self, assignment: &Assignment) -> (Id, Id) {
        let annotation = self.annotation(assignment.annotation);
        let lists_names = (assignment.targets.iter())
            .any(|it| matches!(last_name(it), "__all__" | "__slots__" | "pytest_plugins"));
        let value = self.within(
            |it| (it.in_annotation, it.in_arguments) = (assignment.is_alias, lists_names),
            |this| this.optional(assignment.value),
        );
        (value, annotation)
    }

    pub fn assign(&mut self, target: &Expr, value: Id) {
        self.assign_annotated(target, value, Id::ABSENT, None);
    }

    pub fn assign_annotated(
        &mut self,
        target: &Expr,
        value: Id,
        annotation: Id,
        syntax: Option<&Expr>,
    ) {
        let at = target.start();
        match target {
            Expr::Name(name) => {
                let name = self.intern(&name.id);
                let annotation = self.annotation_of(name, annotation);
                let value = match self
                    .variable_positions
                    .get(&name)
                    .filter(|_| self.is_at_top())
                {
                    Some(&position) => {
                        let id = self.intern(&self.variables[position].id.clone());
                        self.push(Op::Variable, id, &[value, annotation], 0)
                    }
                    None if annotation == Id::ABSENT => value,
                    None => self.value(Op::Annotated, &[value, annotation]),
                };
                self.bind(name, value, at);
            }
            Expr::Attribute(attribute) => {
                let object = self.expression(&attribute.value);
                let store = self.store(attribute, object);
                if self.is_receiver(object) {
                    let typed = annotation.written();
                    let stored =
                        typed.map_or(value, |it| self.value(Op::Annotated, &[Id::ABSENT, it]));
                    self.store_attribute(attribute, object, stored, syntax);
                }
                if let (Some(path), Some(value)) = (self.path_of(target), value.written()) {
                    let assigned = self.value(Op::Assigned, &[value, store]);
                    self.narrow(path, assigned);
                }
            }
            Expr::Subscript(subscript) => {
                let object = self.expression(&subscript.value);
                self.expression(&subscript.slice);
                self.node(Op::Operator, "__setitem__", &[object], at);
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let star = elts
                    .iter()
                    .position(Expr::is_starred_expr)
                    .unwrap_or(elts.len());
                for (position, part) in elts.iter().enumerate() {
                    let from_end = if position > star { elts.len() } else { 0 };
                    let position = (position as isize - from_end as isize) as i16;
                    let item = match part {
                        Expr::Starred(_) => {
                            self.node(Op::Iterate { is_async: false }, "", &[value], at)
                        }
                        _ => self.node(Op::Item(position), "unpack", &[value], at),
                    };
                    self.assign(part, item);
                }
            }
            Expr::Starred(starred) => {
                let list = self.value(Op::List, &[value]);
                self.assign(&starred.value, list);
            }
            other => drop(self.expression(other)),
        }
    }

    fn store(&mut self, target: &ast::ExprAttribute, object: Id) -> Id {
        self.node(Op::Store, &target.attr, &[object], target.attr.start())
    }

    /// A name's annotation, which holds for all its later assignments.
    fn annotation_of(&mut self, name: Name, written: Id) -> Id {
        let annotations = &mut self.scope().annotations;
        if written != Id::ABSENT {
            annotations.insert(name, written);
        }
        annotations.get(&name).copied().unwrap_or_default()
    }

    fn store_attribute(
        &mut self,
        target: &ast::ExprAttribute,
        receiver: Id,
        value: Id,
        annotation: Option<&Expr>,
    ) {
        if let Some(class) = self.code.operands(receiver)[0].written() {
            let name = self.intern(&target.attr);
            if let Some(scope) = self.scopes.iter_mut().find(|scope| scope.class == class) {
                scope.attributes.push((name, value));
            }
            return;
        }

        let offset = self.offset(target.start());
        let mut store = Store::untyped(target.attr.as_str().into(), value, offset);
        if let Some(annotation) = annotation {
            let head = TextRange::new(target.attr.start(), annotation.end());
            store.is_typed = true;
            store.outline.signature = self.text.on_one_line(head);
            store.outline.hashes.header = hash(ComparableExpr::from(annotation));
        }
        self.stores.push(store);
    }

    /// Lowers `a += b`.
    pub fn update(&mut self, update: &ast::StmtAugAssign) {
        let (left, right) = (
            self.expression(&update.target),
            self.expression(&update.value),
        );
        let value = self.operator(update.op, left, right, update.start());
        match &*update.target {
            Expr::Name(_) => self.assign(&update.target, value),
            Expr::Attribute(attribute) if self.code.op(left) == Op::Attribute => {
                let object = self.code.operands(left)[0];
                self.store(attribute, object);
            }
            _ => {}
        }
    }

    pub fn delete(&mut self, target: &Expr) {
        match target {
            Expr::Name(name) if self.scope().kind == ScopeKind::Body => {
                let name = self.intern(&name.id);
                self.scope().flow.set(name, Id::ABSENT);
            }
            Expr::Name(_) => {}
            Expr::Tuple(tuple) => tuple.elts.iter().for_each(|part| self.delete(part)),
            Expr::Attribute(attribute) => {
                let object = self.expression(&attribute.value);
                self.store(attribute, object);
            }
            Expr::Subscript(subscript) => {
                let object = self.expression(&subscript.value);
                self.expression(&subscript.slice);
                self.node(Op::Operator, "__delitem__", &[object], target.start());
            }
            other => drop(self.expression(other)),
        }
    }
}
