//! Reads `require`, `exports` and assignments to prototypes as the declarations that they stand for.

use oxc_ast::ast::*;
use oxc_span::{GetSpan, Span};

use super::call::required;
use super::draft::{Draft, Scope};
use super::module::Taken;
use crate::facts::{ASSIGNED_EXPORT, REQUIRED};

impl<'s> Draft<'s> {
    pub fn top_level_variables(&mut self, declaration: &VariableDeclaration<'s>) {
        for (position, declarator) in declaration.declarations.iter().enumerate() {
            if let Some((specifier, names)) = self.required_names(declarator) {
                self.is_module = true;
                self.bind_imports(specifier, declarator.span, &names);
                continue;
            }

            self.add(Scope::File, |draft| draft.variable(declaration, position));
            // As in `var app = exports = module.exports = {}`.
            if let (Some(local), Some(value)) =
                (declarator.id.get_identifier_name(), &declarator.init)
            {
                for name in assigned_exports(value).0 {
                    self.note_commonjs();
                    self.export(name, local.as_str());
                }
            }
        }
    }

    fn required_names(&self, it: &VariableDeclarator<'s>) -> Option<(&'s str, Vec<Taken<'s>>)> {
        let (call, name) = match it.init.as_ref().filter(|_| it.type_annotation.is_none())? {
            Expression::StaticMemberExpression(it) => (&it.object, it.property.name.as_str()),
            call => (call, REQUIRED),
        };
        let specifier = required_by(call)?;
        let taken = |name, pattern: &BindingPattern<'s>| match pattern {
            BindingPattern::BindingIdentifier(local) => Some(Taken {
                name,
                local: local.name.as_str(),
                span: local.span,
            }),
            _ => None,
        };

        let names = match &it.id {
            BindingPattern::ObjectPattern(pattern)
                if name == REQUIRED && pattern.rest.is_none() =>
            {
                let properties = pattern.properties.iter();
                let names = properties.map(|it| taken(self.key_name(&it.key), &it.value));
                names.collect::<Option<_>>()?
            }
            whole => vec![taken(name, whole)?],
        };
        Some((specifier, names))
    }

    /// It may declare by assigning.
    pub fn top_level_expression(
        &mut self,
        statement: &Statement<'s>,
        it: &ExpressionStatement<'s>,
    ) {
        let (names, value) = assigned_exports(&it.expression);
        if let Some((&first, others)) = names.split_first() {
            self.assign_export(first, it.span, value);
            let local = self.exports.last().map(|it| it.original.clone());
            for (name, local) in others.iter().zip(local.iter().cycle()) {
                self.export(name, local);
            }
        } else if let Some((target, value)) = assignment(&it.expression)
            && declares_member(&target, value)
        {
            let name = self.arena.alloc_str(&target.join("."));
            self.declare_value(name, it.span, value);
        } else {
            self.add_statement(Scope::File, statement);
        }
    }

    fn assign_export(&mut self, name: &'s str, span: Span, value: &Expression<'s>) {
        self.note_commonjs();
        if name != ASSIGNED_EXPORT {
            return self.export_value(name, span, value);
        }

        self.stars.extend(required_by(value));
        let properties = match value {
            Expression::ObjectExpression(object) => &object.properties[..],
            _ => &[],
        };
        for property in properties {
            match property {
                ObjectPropertyKind::SpreadProperty(it) => {
                    self.stars.extend(required_by(&it.argument));
                }
                ObjectPropertyKind::ObjectProperty(it) => {
                    if let Expression::Identifier(local) = &it.value {
                        self.export(self.key_name(&it.key), local.name.as_str());
                    }
                }
            }
        }
        self.export_value(name, span.merge(value.span()), value);
    }

    fn note_commonjs(&mut self) {
        (self.is_module, self.is_commonjs) = (true, true);
    }
}

/// Whether an assignment gives a function or a class to what a name holds, or to its prototype.
fn declares_member(target: &[&str], value: &Expression) -> bool {
    let is_function = value.is_function() || matches!(value, Expression::ClassExpression(_));
    match target {
        ["window" | "globalThis" | "global" | "self" | "document", _] => false,
        [_, "prototype", _] | [_, _] => is_function,
        _ => false,
    }
}

fn required_by<'s>(value: &Expression<'s>) -> Option<&'s str> {
    match value {
        Expression::CallExpression(call) => required(call),
        _ => None,
    }
}

/// The exports that a chain of assignments sets, and the value at its end.
fn assigned_exports<'b, 's>(mut value: &'b Expression<'s>) -> (Vec<&'s str>, &'b Expression<'s>) {
    let mut names = Vec::new();
    while let Some((target, rest)) = assignment(value) {
        match target[..] {
            ["exports"] => {}
            ["module", "exports"] => names.push(ASSIGNED_EXPORT),
            ["exports", name] | ["module", "exports", name] => names.push(name),
            _ => break,
        }
        value = rest;
    }
    (names, value)
}

/// The dotted name and the value of `a.b.c = value`.
fn assignment<'b, 's>(it: &'b Expression<'s>) -> Option<(Vec<&'s str>, &'b Expression<'s>)> {
    let Expression::AssignmentExpression(it) = it.without_parentheses() else {
        return None;
    };
    let target = match &it.left {
        _ if !it.operator.is_assign() => return None,
        AssignmentTarget::AssignmentTargetIdentifier(name) => vec![name.name.as_str()],
        AssignmentTarget::StaticMemberExpression(member) => dotted(member)?,
        _ => return None,
    };
    Some((target, &it.right))
}

fn dotted<'s>(member: &StaticMemberExpression<'s>) -> Option<Vec<&'s str>> {
    let mut names = match &member.object {
        Expression::Identifier(name) => vec![name.name.as_str()],
        Expression::StaticMemberExpression(inner) => dotted(inner)?,
        _ => return None,
    };
    names.push(member.property.name.as_str());
    Some(names)
}
