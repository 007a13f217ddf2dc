//! Lowers imports, and what adds to `__all__`.

use ruff_python_ast::comparable::{ComparableExpr, ComparableStmt};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::expression::last_name;
use super::lowering::Lowering;
use crate::facts::{Id, Op, hash};

impl Lowering<'_> {
    pub fn import(&mut self, statement: &Stmt) {
        if self.is_at_top() {
            self.imports_hash = hash((self.imports_hash, ComparableStmt::from(statement)));
        }
        match statement {
            Stmt::Import(import) => import.names.iter().for_each(|it| self.import_module(it)),
            Stmt::ImportFrom(import) => self.import_from(import),
            _ => {}
        }
    }

    fn import_module(&mut self, alias: &ast::Alias) {
        let module = self.node(Op::Import, &alias.name, &[], alias.start());
        let (name, value) = match (&alias.asname, alias.name.split_once('.')) {
            (Some(name), _) => (name.as_str(), module),
            (None, None) => (alias.name.as_str(), module),
            (None, Some((first, _))) => (
                first,
                self.node(Op::Package, &alias.name, &[], alias.start()),
            ),
        };
        let name = self.intern(name);
        self.bind(name, value, alias.start());
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) {
        let dotted =
            ".".repeat(import.level as usize) + import.module.as_ref().map_or("", |it| it.as_str());
        let module = self.node(Op::Import, &dotted, &[], import.start());
        for alias in &import.names {
            if alias.name.as_str() == "*" {
                self.stars.push(module);
                continue;
            }
            let is_explicit = alias
                .asname
                .as_ref()
                .is_some_and(|it| it.id == alias.name.id);
            let value = self.node(
                Op::ImportFrom { is_explicit },
                &alias.name,
                &[module],
                alias.start(),
            );
            self.capture(Some(alias.asname.as_ref().unwrap_or(&alias.name)), value);
        }
    }

    /// The argument of `__all__.extend(names)` or `__all__.append(name)`, if that is what this is.
    pub fn added_to_all<'e>(&self, expression: &'e Expr) -> Option<&'e Expr> {
        let call = expression.as_call_expr()?;
        let method = call.func.as_attribute_expr()?;
        match (method.attr.as_str(), &*call.arguments.args) {
            ("extend" | "append", [names]) if self.is_export_list(&method.value) => Some(names),
            _ => None,
        }
    }

    pub fn is_export_list(&self, expression: &Expr) -> bool {
        self.is_at_top() && last_name(expression) == "__all__"
    }

    pub fn add_to_all(&mut self, names: &Expr) {
        let more = self.within(|it| it.in_arguments = true, |this| this.expression(names));
        let name = self.intern("__all__");
        let earlier = self.scope().flow.get(name).unwrap_or(Id::UNKNOWN);
        let all = self.value(Op::Either, &[earlier, more]);
        self.bind(name, all, names.start());
        self.imports_hash = hash((self.imports_hash, ComparableExpr::from(names)));
    }
}
