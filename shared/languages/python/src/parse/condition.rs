//! Lowers tests and patterns, and narrows the names that they ask about.

use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, Pattern, UnaryOp};
use ruff_text_size::Ranged;

use super::expression::last_name;
use super::lowering::Lowering;
use super::scope::Flow;
use crate::facts::{Id, Op};

/// A longer chain of attributes is not narrowed.
const MAX_PATH_PARTS: usize = 4;

/// A lowered test. The present flow is that in which it holds.
pub struct Branches {
    pub value: Id,
    pub otherwise: Flow,
}

impl<'a> Lowering<'a> {
    pub fn condition(&mut self, test: &Expr) -> Branches {
        let value = match test {
            Expr::UnaryOp(unary) if unary.op == UnaryOp::Not => {
                let holds = self.condition(&unary.operand).otherwise;
                return Branches {
                    value: Id::BOOL,
                    otherwise: self.switch(holds),
                };
            }
            Expr::BoolOp(chain) => return self.chain(chain),
            Expr::Call(call) => return self.predicate(call),
            Expr::Compare(comparison) => match self.exact_type(comparison) {
                Some(branches) => return branches,
                None => self.expression(test),
            },
            _ => self.expression(test),
        };
        let otherwise = self.fork();
        Branches { value, otherwise }
    }

    fn chain(&mut self, chain: &ast::ExprBoolOp) -> Branches {
        let (mut values, mut decided) = (Vec::new(), None);
        for operand in &chain.values {
            let Branches { value, otherwise } = self.condition(operand);
            values.push(value);
            // `or` goes on where its operand fails, and `and` where it holds.
            let onward = match chain.op {
                BoolOp::And => self.switch(otherwise),
                BoolOp::Or => otherwise,
            };
            if let Some(earlier) = decided {
                self.meet(earlier);
            }
            decided = Some(self.switch(onward));
        }

        let decided = decided.unwrap_or_default();
        let otherwise = match chain.op {
            BoolOp::And => decided,
            BoolOp::Or => self.switch(decided),
        };
        let value = self.join(Op::OneOf, values);
        Branches { value, otherwise }
    }

    fn predicate(&mut self, call: &ast::ExprCall) -> Branches {
        let (value, operands) = self.call(call);
        let subject = call.arguments.args.first().and_then(|it| self.path_of(it));
        let mut otherwise = self.fork();

        match (last_name(&call.func), subject, &operands[..]) {
            ("isinstance", Some(path), &[_, object, classes]) => {
                otherwise = self.split(path, object, classes);
            }
            ("issubclass", Some(path), &[_, object, classes]) => {
                let narrowed = self.value(Op::NarrowClass, &[object, classes]);
                self.narrow(path, narrowed);
            }
            (name, Some(path), &[callee, object])
                if name.trim_start_matches('_').starts_with("is_") =>
            {
                let narrowed = self.value(Op::Guarded, &[object, callee]);
                self.narrow(path, narrowed);
            }
            _ => {}
        }
        Branches { value, otherwise }
    }

    /// Lowers `type(a) is B`.
    fn exact_type(&mut self, comparison: &ast::ExprCompare) -> Option<Branches> {
        let call = comparison
            .left
            .as_call_expr()
            .filter(|it| last_name(&it.func) == "type")?;
        let ([subject], [CmpOp::Is | CmpOp::Eq], [class]) = (
            &*call.arguments.args,
            &*comparison.ops,
            &*comparison.comparators,
        ) else {
            return None;
        };
        let path = self.path_of(subject)?;

        let operands = [self.expression(subject), self.expression(class)];
        let otherwise = self.fork();
        let narrowed = self.value(Op::Narrow(true), &operands);
        self.narrow(path, narrowed);
        let value = Id::BOOL;
        Some(Branches { value, otherwise })
    }

    /// Goes on where an object is an instance of some classes, and gives the flow where it is not.
    fn split(&mut self, path: &str, object: Id, classes: Id) -> Flow {
        let is_not = self.value(Op::Narrow(false), &[object, classes]);
        self.narrow(path, is_not);
        let otherwise = self.fork();
        let is = self.value(Op::Narrow(true), &[object, classes]);
        self.narrow(path, is);
        otherwise
    }

    /// The text of `a` or `a.b.c`, by which a flow knows it.
    pub fn path_of(&self, expression: &Expr) -> Option<&'a str> {
        let mut root = expression;
        match expression {
            Expr::Named(named) => return self.path_of(&named.target),
            _ if self.context.quoted_at.is_some() => return None,
            _ => {}
        }
        for _ in 0..MAX_PATH_PARTS {
            match root {
                Expr::Attribute(attribute) => root = &attribute.value,
                Expr::Name(_) => return Some(&self.text.source[expression.range()]),
                _ => break,
            }
        }
        None
    }

    /// Binds the names of a pattern, and gives what the subject is where it matches.
    pub fn pattern(&mut self, pattern: &Pattern, subject: Id) -> Id {
        let at = pattern.start();
        match pattern {
            Pattern::MatchValue(value) => drop(self.expression(&value.value)),
            Pattern::MatchSingleton(_) => {}
            Pattern::MatchStar(star) => self.capture(star.name.as_ref(), Id::UNKNOWN),
            Pattern::MatchSequence(sequence) => {
                let item = self.node(Op::Iterate { is_async: false }, "", &[subject], at);
                for part in &sequence.patterns {
                    self.pattern(part, item);
                }
            }
            Pattern::MatchMapping(mapping) => {
                self.expressions(&mapping.keys);
                for part in &mapping.patterns {
                    self.pattern(part, Id::UNKNOWN);
                }
                self.capture(mapping.rest.as_ref(), Id::UNKNOWN);
            }
            Pattern::MatchClass(class) => {
                let classes = self.expression(&class.cls);
                let instance = self.value(Op::Narrow(true), &[subject, classes]);
                for part in &class.arguments.patterns {
                    self.pattern(part, Id::UNKNOWN);
                }
                for keyword in &class.arguments.keywords {
                    let member = self.node(Op::Attribute, &keyword.attr, &[instance], at);
                    self.pattern(&keyword.pattern, member);
                }
                return instance;
            }
            Pattern::MatchAs(named) => {
                let inner = named.pattern.as_deref();
                let matched = inner.map_or(subject, |inner| self.pattern(inner, subject));
                self.capture(named.name.as_ref(), matched);
                return matched;
            }
            Pattern::MatchOr(options) => {
                let matched = options.patterns.iter().map(|it| self.pattern(it, subject));
                let matched = matched.collect();
                return self.join(Op::Either, matched);
            }
        }
        subject
    }

    pub fn capture(&mut self, name: Option<&ast::Identifier>, value: Id) {
        if let Some(identifier) = name {
            let name = self.intern(identifier);
            self.bind(name, value, identifier.start());
        }
    }
}
