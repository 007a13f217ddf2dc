//! Declares the variables of a module or class, which are nodes of the graph.

use ruff_python_ast::comparable::{ComparableExpr, ComparableStmt};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::assignment::Assignment;
use super::lowering::Lowering;
use crate::facts::{Id, Name, Outline, Variable, hash};

/// A signature shows a value up to this size.
const MAX_SHOWN_VALUE_BYTES: u32 = 60;

impl Lowering<'_> {
    /// Lowers an assignment at the top of a module or class, where a name is a node of the graph.
    pub fn declare_variables(&mut self, statement: &Stmt, docstring: Option<&str>) {
        let assignment = Assignment::of(statement);
        let mut names = Vec::new();
        let only_names = add_names(assignment.targets, &mut names).is_ok();
        let names = Vec::from_iter(names.into_iter().map(|name| self.intern(name)));

        // `f = wrap(f)` is a decorator by other means, and the name still stands for the function.
        let is_defined = |name: &Name| self.scopes[0].defined.contains(name);
        if let (Some(call @ Expr::Call(_)), true) = (assignment.value, names.iter().any(is_defined))
        {
            let first_node = self.code.nodes.len();
            self.expression(call);
            return self.account_for(ComparableStmt::from(statement), first_node);
        }
        let is_known = |name: &Name| is_defined(name) || self.variable_positions.contains_key(name);
        if !only_names || self.context.is_script || names.iter().any(is_known) {
            return self.statement(statement);
        }

        let first_node = self.code.nodes.len() as u32;
        let (value, annotation) = self.sides(&assignment);
        let outline = self.variable_outline(statement, &assignment, docstring);
        for &name in &names {
            if self.variable_positions.contains_key(&name) {
                continue;
            }
            self.variable_positions.insert(name, self.variables.len());
            self.variables.push(Variable {
                id: self.text.next_id(&self.id, self.code.text(name)),
                offset: self.offset(statement.start()),
                outline: outline.clone(),
                nodes: Some(first_node..self.code.nodes.len() as u32),
                node: Id::ABSENT,
                is_scratch: !self.scopes[0].loops.is_empty(),
            });
        }
        for target in assignment.targets {
            self.assign_annotated(target, value, annotation, None);
        }
        for name in names {
            let position = self.variable_positions[&name];
            self.variables[position].node = self.scopes[0].flow.get(name).unwrap_or_default();
        }
    }

    fn variable_outline(
        &self,
        statement: &Stmt,
        assignment: &Assignment,
        docstring: Option<&str>,
    ) -> Outline {
        let is_short = |value: &Expr| value.range().len().to_u32() <= MAX_SHOWN_VALUE_BYTES;
        let end = match assignment.annotation.or(assignment.targets.last()) {
            Some(last) if !assignment.value.is_some_and(is_short) => {
                last.end().max(statement.start())
            }
            _ => statement.end(),
        };

        let head = TextRange::new(statement.start(), end);
        let mut outline = self.text.outline(statement.range(), head, docstring);
        let unpacked = assignment
            .targets
            .iter()
            .filter(|target| !target.is_name_expr());
        let unpacked = Vec::from_iter(unpacked.map(ComparableExpr::from));
        outline.hashes.header = hash(assignment.annotation.map(ComparableExpr::from));
        outline.hashes.body = hash((assignment.value.map(ComparableExpr::from), unpacked));
        outline
    }
}

/// Adds the names that targets bind, up to the first target that is no name, which it gives.
fn add_names<'s>(targets: &'s [Expr], names: &mut Vec<&'s str>) -> Result<(), &'s Expr> {
    for target in targets {
        match target {
            Expr::Name(name) => names.push(&name.id),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                add_names(elts, names)?
            }
            other => return Err(other),
        }
    }
    Ok(())
}
