//! Lowers expressions.

use ruff_python_ast::{self as ast, Expr, Number, Operator, UnaryOp};
use ruff_text_size::{Ranged, TextSize};

use super::lowering::Lowering;
use super::scope::{Scope, ScopeKind};
use crate::facts::{Flags, Id, Op};

/// A string in the subscript of one of these is a type, even outside an annotation.
const GENERIC_NAMES: [&str; 18] = [
    "Union", "Optional", "Callable", "Type", "List", "Dict", "Set", "Tuple", "Iterable",
    "Iterator", "Sequence", "Mapping", "Generic", "type", "list", "dict", "set", "tuple",
];

/// A longer list or tuple keeps neither its order nor its repeats.
const MAX_LISTED_ITEMS: usize = 16;

impl Lowering<'_> {
    pub fn annotation(&mut self, annotation: Option<&Expr>) -> Id {
        self.within(
            |it| it.in_annotation = true,
            |this| this.optional(annotation),
        )
    }

    pub fn optional(&mut self, expression: Option<&Expr>) -> Id {
        expression.map_or(Id::ABSENT, |expression| self.expression(expression))
    }

    pub fn expressions(&mut self, expressions: &[Expr]) -> Vec<Id> {
        expressions.iter().map(|it| self.expression(it)).collect()
    }

    pub fn expression(&mut self, expression: &Expr) -> Id {
        let at = expression.start();
        match expression {
            Expr::Name(name) => self.load(&name.id, at),
            Expr::Attribute(attribute) => {
                // What was just assigned is there, whatever its class declares.
                let known = self
                    .path_of(expression)
                    .and_then(|path| self.narrowed(path));
                let is_assigned = known.is_some_and(|it| self.code.op(it) == Op::Assigned);
                let id = self.within(
                    |it| it.is_tentative |= is_assigned,
                    |it| it.attribute(attribute),
                );
                known.unwrap_or(id)
            }
            Expr::Call(call) => self.call(call).0,
            Expr::Subscript(subscript) => self.subscript(subscript),
            Expr::StringLiteral(literal) => self.string(literal),
            Expr::FString(string) => self.interpolate(string.value.elements(), Id::STR),
            Expr::TString(string) => self.interpolate(string.value.elements(), Id::UNKNOWN),
            Expr::BytesLiteral(_) => Id::BYTES,
            Expr::NumberLiteral(number) if matches!(number.value, Number::Int(_)) => Id::INT,
            Expr::NumberLiteral(_) => Id::FLOAT,
            Expr::BooleanLiteral(literal) if literal.value => Id::TRUE,
            Expr::BooleanLiteral(_) => Id::FALSE,
            Expr::NoneLiteral(_) => Id::NONE,
            Expr::EllipsisLiteral(_) => Id::ELLIPSIS,
            Expr::IpyEscapeCommand(_) => Id::UNKNOWN,

            Expr::Tuple(tuple) => self.sequence(Op::Tuple, &tuple.elts),
            Expr::List(list) => self.sequence(Op::List, &list.elts),
            Expr::Set(set) => {
                let items = self.expressions(&set.elts);
                let item = self.join(Op::OneOf, items);
                self.node(Op::Collection, "set", &[item], at)
            }
            Expr::Dict(dict) => self.dictionary(dict),
            Expr::ListComp(it) => self.comprehension("list", &it.generators, &[&it.elt]),
            Expr::SetComp(it) => self.comprehension("set", &it.generators, &[&it.elt]),
            Expr::Generator(it) => self.comprehension("Generator", &it.generators, &[&it.elt]),
            Expr::DictComp(it) => {
                let parts = it.key.as_deref().into_iter().chain([&*it.value]);
                self.comprehension("dict", &it.generators, &Vec::from_iter(parts))
            }
            Expr::Starred(starred) => {
                let value = self.expression(&starred.value);
                self.node(Op::Spread, "", &[value], at)
            }
            Expr::Slice(slice) => {
                for part in [&slice.lower, &slice.upper, &slice.step] {
                    self.optional(part.as_deref());
                }
                Id::UNKNOWN
            }

            Expr::BinOp(binary) => {
                let (left, right) = (
                    self.expression(&binary.left),
                    self.expression(&binary.right),
                );
                self.operator(binary.op, left, right, at)
            }
            Expr::UnaryOp(unary) if unary.op != UnaryOp::Not => self.unary(unary),
            Expr::UnaryOp(_) | Expr::BoolOp(_) => {
                let branches = self.condition(expression);
                self.meet(branches.otherwise);
                branches.value
            }
            Expr::Compare(comparison) => self.comparison(comparison),
            Expr::If(choice) => {
                let otherwise = self.condition(&choice.test).otherwise;
                let first = self.expression(&choice.body);
                let taken = self.switch(otherwise);
                let second = self.expression(&choice.orelse);
                self.meet(taken);
                self.join(Op::OneOf, vec![first, second])
            }
            Expr::Named(named) => {
                let value = self.expression(&named.value);
                let held = self.join(Op::OneOf, vec![value]);
                self.assign(&named.target, held);
                held
            }
            Expr::Lambda(lambda) => self.lambda(lambda),
            Expr::Await(awaited) => {
                let value = self.expression(&awaited.value);
                self.node(Op::Await, "", &[value], at)
            }
            Expr::Yield(yielded) => {
                let value = self.optional(yielded.value.as_deref());
                self.scope()
                    .yields
                    .push(value.written().unwrap_or(Id::NONE));
                let annotation = self.scope().result.written();
                annotation.map_or(Id::UNKNOWN, |it| self.value(Op::Sent, &[it]))
            }
            Expr::YieldFrom(yielded) => {
                let item = self.item_of(&yielded.value, false);
                self.scope().yields.push(item);
                Id::UNKNOWN
            }
        }
    }

    fn attribute(&mut self, attribute: &ast::ExprAttribute) -> Id {
        let object = self.expression(&attribute.value);
        if attribute.attr.as_str() == "__dict__" && self.is_receiver(object) {
            self.habits |= Flags::EXTENSIBLE;
        }
        self.node(
            Op::Attribute,
            &attribute.attr,
            &[object],
            attribute.attr.start(),
        )
    }

    /// The node of a call, and its callee and arguments.
    pub fn call(&mut self, call: &ast::ExprCall) -> (Id, Vec<Id>) {
        let (name, arguments) = (last_name(&call.func), &call.arguments);
        let method = self.scopes.iter().rev().find_map(|scope| scope.receiver);
        if let (Some(receiver), "super", []) = (method, name, &*arguments.args) {
            let class = self.code.operands(receiver)[0];
            return (self.value(Op::Super, &[receiver, class]), Vec::new());
        }

        let (callee, at) = match &*call.func {
            Expr::Attribute(attribute) => (self.attribute(attribute), attribute.attr.start()),
            other => (self.expression(other), other.start()),
        };
        let mut operands = Vec::with_capacity(1 + arguments.len());
        operands.push(callee);
        self.arguments(name, arguments, &mut operands);

        if let ("getattr" | "setattr", &[_, object, member, ..]) = (name, &operands[..])
            && self.is_receiver(object)
            && self.code.op(member) != Op::Text
        {
            self.habits |= if name == "getattr" {
                Flags::REFLECTIVE
            } else {
                Flags::EXTENSIBLE
            };
        }
        (self.node(Op::Call, "", &operands, at), operands)
    }

    pub fn arguments(&mut self, callee: &str, arguments: &ast::Arguments, operands: &mut Vec<Id>) {
        let outer = self.context;
        self.context.in_arguments = true;
        for (position, argument) in arguments.args.iter().enumerate() {
            self.context.in_annotation = callee == "cast" && position == 0;
            let value = self.expression(argument);
            let is_record = position == 1
                && matches!(callee, "namedtuple" | "NamedTuple" | "TypedDict" | "Enum");
            operands.push(
                is_record
                    .then(|| self.field_names(argument))
                    .flatten()
                    .unwrap_or(value),
            );
        }
        for keyword in &arguments.keywords {
            let name = keyword.arg.as_ref().map_or("", |name| name.as_str());
            self.context.in_annotation = callee == "TypeVar" && name == "bound";
            let value = self.expression(&keyword.value);
            let op = if name.is_empty() {
                Op::SpreadKeywords
            } else {
                Op::Keyword
            };
            operands.push(self.node(op, name, &[value], keyword.start()));
        }
        self.context = outer;
    }

    fn subscript(&mut self, subscript: &ast::ExprSubscript) -> Id {
        let (object, at) = (self.expression(&subscript.value), subscript.start());
        if let Some(position) = position_of(&subscript.slice) {
            return self.node(Op::Item(position), "", &[object], at);
        }
        let indices = match &*subscript.slice {
            Expr::Slice(_) => {
                self.expression(&subscript.slice);
                return self.node(Op::Slice, "", &[object], at);
            }
            Expr::Tuple(tuple) => &tuple.elts[..],
            only => std::slice::from_ref(only),
        };

        let (name, outer) = (last_name(&subscript.value), self.context);
        let mut operands = vec![object];
        for (position, index) in indices.iter().enumerate() {
            let is_data = name == "Literal" || name == "Annotated" && position > 0;
            self.context.in_annotation =
                !is_data && (outer.in_annotation || GENERIC_NAMES.contains(&name));
            // The keys of a typed dictionary.
            self.context.in_arguments = !is_data;
            operands.push(self.expression(index));
        }
        self.context = outer;
        self.node(Op::Subscript, "", &operands, at)
    }

    /// A long run of one constant takes no room.
    fn sequence(&mut self, op: Op, items: &[Expr]) -> Id {
        let mut items = self.expressions(items);
        if items.len() <= MAX_LISTED_ITEMS {
            return self.value(op, &items);
        }
        items.sort_unstable();
        items.dedup();
        if op == Op::List {
            return self.value(op, &items);
        }
        let list = self.value(Op::List, &items);
        let spread = self.value(Op::Spread, &[list]);
        self.value(op, &[spread])
    }

    fn dictionary(&mut self, dict: &ast::ExprDict) -> Id {
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        for item in &dict.items {
            let key = self.within(
                |it| it.in_arguments = false,
                |it| it.optional(item.key.as_ref()),
            );
            let value = self.expression(&item.value);
            keys.push(key.written().unwrap_or(Id::UNKNOWN));
            values.push(key.written().map_or(Id::UNKNOWN, |_| value));
        }
        let parts = [self.join(Op::OneOf, keys), self.join(Op::OneOf, values)];
        self.node(Op::Collection, "dict", &parts, dict.start())
    }

    fn comprehension(
        &mut self,
        class: &str,
        clauses: &[ast::Comprehension],
        parts: &[&Expr],
    ) -> Id {
        self.scopes.push(Scope::new(ScopeKind::Comprehension));
        for clause in clauses {
            let item = self.item_of(&clause.iter, clause.is_async);
            self.assign(&clause.target, item);
            for test in &clause.ifs {
                self.condition(test);
            }
        }
        let operands = Vec::from_iter(parts.iter().map(|part| self.expression(part)));
        self.close_scope();
        self.node(Op::Collection, class, &operands, parts[0].start())
    }

    pub fn item_of(&mut self, iterable: &Expr, is_async: bool) -> Id {
        let value = self.expression(iterable);
        self.node(Op::Iterate { is_async }, "", &[value], iterable.start())
    }

    pub fn operator(&mut self, operator: Operator, left: Id, right: Id, at: TextSize) -> Id {
        match (left, right) {
            (Id::STR | Id::BYTES, _) => left,
            (Id::INT | Id::FLOAT, Id::INT | Id::FLOAT) => left.max(right),
            _ => self.node(Op::Operator, operator.dunder(), &[left, right], at),
        }
    }

    fn unary(&mut self, unary: &ast::ExprUnaryOp) -> Id {
        let operand = self.expression(&unary.operand);
        let method = match unary.op {
            _ if operand.position().is_none() => return operand,
            UnaryOp::USub => "__neg__",
            UnaryOp::UAdd => "__pos__",
            UnaryOp::Invert | UnaryOp::Not => "__invert__",
        };
        self.node(Op::Operator, method, &[operand], unary.start())
    }

    fn comparison(&mut self, comparison: &ast::ExprCompare) -> Id {
        let mut left = self.expression(&comparison.left);
        for (operator, right) in comparison.ops.iter().zip(&comparison.comparators) {
            let (at, right) = (right.start(), self.expression(right));
            let (method, object) = match operator {
                ast::CmpOp::Eq | ast::CmpOp::NotEq => ("__eq__", left),
                ast::CmpOp::Lt => ("__lt__", left),
                ast::CmpOp::LtE => ("__le__", left),
                ast::CmpOp::Gt => ("__gt__", left),
                ast::CmpOp::GtE => ("__ge__", left),
                ast::CmpOp::In | ast::CmpOp::NotIn => ("__contains__", right),
                ast::CmpOp::Is | ast::CmpOp::IsNot => ("", Id::ABSENT),
            };
            if object.position().is_some() {
                self.node(Op::Operator, method, &[object], at);
            }
            left = right;
        }
        Id::BOOL
    }

    pub fn is_receiver(&self, id: Id) -> bool {
        matches!(self.code.op(id), Op::Receiver { .. })
    }
}

/// The `c` of `c` or `a.b.c`, or nothing.
pub fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}

/// The number that a small integer literal is.
fn position_of(index: &Expr) -> Option<i16> {
    match index {
        Expr::NumberLiteral(number) => number.value.as_int()?.as_u8().map(i16::from),
        Expr::UnaryOp(unary) if unary.op == UnaryOp::USub => Some(-position_of(&unary.operand)?),
        _ => None,
    }
}
