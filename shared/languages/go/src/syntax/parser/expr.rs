//! Expressions.

use super::{List, Parsed, Parser};
use crate::syntax::ast::{Composite, Element, Expr, LiteralKind, Operator, Suffix};
use crate::syntax::token::{Keyword, Kind};

impl<'a> Parser<'a> {
    pub(super) fn expr(&mut self) -> Parsed<Expr<'a>> {
        self.binary(1)
    }

    pub(super) fn exprs(&mut self) -> Parsed<&'a [Expr<'a>]> {
        self.separated(Self::expr)
    }

    /// An expression whose value may matter, so its literals keep their text.
    pub(super) fn constant<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.keep_literals, true);
        let parsed = parse(self);
        self.keep_literals = outer;
        parsed
    }

    fn binary(&mut self, loosest: u8) -> Parsed<Expr<'a>> {
        let first = self.nested(Self::unary)?;

        let mut rest = self.list();
        while let Kind::Operator(operator) = self.token.kind
            && precedence(operator) >= loosest
        {
            self.bump();
            let right = self.nested(|parser| parser.binary(precedence(operator) + 1))?;
            rest.push((operator, right));
        }
        Ok(self.operations(first, rest))
    }

    pub(super) fn operations(
        &self,
        first: Expr<'a>,
        rest: List<'a, (Operator, Expr<'a>)>,
    ) -> Expr<'a> {
        match rest.into_bump_slice() {
            [] => first,
            rest => Expr::Binary(self.alloc(first), rest),
        }
    }

    pub(super) fn chain(&self, operand: Expr<'a>, suffixes: List<'a, Suffix<'a>>) -> Expr<'a> {
        match suffixes.into_bump_slice() {
            [] => operand,
            suffixes => Expr::Chain(self.alloc(operand), suffixes),
        }
    }

    /// The names that expressions declare. That one is no name is the type checker's complaint.
    pub(super) fn declared_names(&self, exprs: &[Expr<'a>]) -> &'a [&'a str] {
        let name = |expr: &Expr<'a>| expr.as_name().map_or("_", |ident| ident.name);
        self.arena.alloc_slice_fill_iter(exprs.iter().map(name))
    }

    fn unary(&mut self) -> Parsed<Expr<'a>> {
        use Operator::{Ampersand, Arrow, Caret, Minus, Not, Plus, Star, Tilde};

        match self.token.kind {
            Kind::Operator(Arrow) if self.peek() == Kind::Keyword(Keyword::Chan) => self.primary(),
            Kind::Operator(
                operator @ (Plus | Minus | Not | Caret | Star | Ampersand | Arrow | Tilde),
            ) => {
                self.bump();
                Ok(match self.nested(Self::unary)? {
                    // A sign does not change a type, and a table of numbers is to take no room.
                    literal @ Expr::Literal(..) if operator == Minus && !self.keep_literals => {
                        literal
                    }
                    operand => Expr::Unary(operator, self.alloc(operand)),
                })
            }
            _ => self.primary(),
        }
    }

    fn primary(&mut self) -> Parsed<Expr<'a>> {
        let operand = self.operand()?;

        let mut suffixes = self.list();
        loop {
            let suffix = match self.token.kind {
                Kind::Dot => self.selector()?,
                Kind::OpenParen => {
                    self.hint_at_call(&operand, &suffixes);
                    self.call()?
                }
                Kind::OpenBracket => self.bracketed(Self::index)?,
                Kind::OpenBrace if self.opens_literal(&operand, &suffixes) => {
                    Suffix::Composite(self.composite()?)
                }
                _ => break,
            };
            suffixes.push(suffix);
        }
        Ok(self.chain(operand, suffixes))
    }

    fn opens_literal(&self, operand: &Expr, suffixes: &[Suffix]) -> bool {
        match (operand, suffixes.last()) {
            (Expr::Array(..) | Expr::Slice(_) | Expr::Map(..) | Expr::Struct(_), None) => true,
            (Expr::Name(_), None | Some(Suffix::Select(_) | Suffix::Index(_))) => !self.in_control,
            _ => false,
        }
    }

    fn operand(&mut self) -> Parsed<Expr<'a>> {
        match self.token.kind {
            Kind::Ident => Ok(Expr::Name(self.ident()?)),
            Kind::Literal(kind) => {
                let token = self.bump();
                if kind == LiteralKind::String {
                    self.hint_at_string(token);
                }
                let text = match self.text(token) {
                    _ if !self.keep_literals => "",
                    text if text.contains('\r') => self.arena.alloc_str(&text.replace('\r', "")),
                    text => text,
                };
                Ok(Expr::Literal(kind, text))
            }
            Kind::OpenParen => {
                self.bump();
                let inner = self.bracketed(Self::expr)?;
                self.expect(Kind::CloseParen, "`)`")?;
                Ok(inner)
            }
            Kind::Keyword(Keyword::Func) => {
                self.bump();
                let signature = self.arena.alloc(self.signature()?);
                if !self.at(Kind::OpenBrace) {
                    return Ok(Expr::Func(signature));
                }
                Ok(Expr::Closure(signature, self.function_body()?))
            }
            kind if kind.starts_type() => self.ty(),
            _ => Err(self.unexpected("an expression")),
        }
    }

    fn selector(&mut self) -> Parsed<Suffix<'a>> {
        self.bump();
        if !self.eat(Kind::OpenParen) {
            return Ok(Suffix::Select(self.ident()?));
        }

        let asserted = if self.eat(Kind::Keyword(Keyword::Type)) {
            None
        } else {
            Some(self.boxed_type()?)
        };
        self.expect(Kind::CloseParen, "`)`")?;
        Ok(Suffix::Assert(asserted))
    }

    fn call(&mut self) -> Parsed<Suffix<'a>> {
        self.bump();
        let (mut args, mut spread) = (self.list(), false);
        self.delimited(Kind::Comma, Kind::CloseParen, |parser| {
            args.push(parser.expr()?);
            spread = parser.eat(Kind::Ellipsis);
            Ok(())
        })?;
        let args = args.into_bump_slice();
        Ok(Suffix::Call { args, spread })
    }

    fn index(&mut self) -> Parsed<Suffix<'a>> {
        self.bump();
        let (mut parts, mut colons) = (self.list(), 0);
        loop {
            // Of three indices, only the first may be left out.
            let is_omitted = match self.token.kind {
                Kind::Colon => colons == 0,
                Kind::CloseBracket => colons == 1 || colons == 0 && !parts.is_empty(),
                _ => false,
            };
            if !is_omitted {
                parts.push(self.expr()?);
            }
            if colons < 2 && self.eat(Kind::Colon) {
                colons += 1;
            } else if !self.eat(Kind::Comma) {
                break;
            }
        }

        self.expect(Kind::CloseBracket, "`]`")?;
        let parts = parts.into_bump_slice();
        Ok(if colons > 0 {
            Suffix::Slice(parts)
        } else {
            Suffix::Index(parts)
        })
    }

    fn composite(&mut self) -> Parsed<Composite<'a>> {
        let offset = self.bump().line.saturating_sub(self.base_line);
        let (mut composite, mut elements) = (Composite::default(), self.list());
        self.delimited(Kind::Comma, Kind::CloseBrace, |parser| {
            let mut element = Element {
                key: None,
                value: parser.element()?,
            };
            if parser.eat(Kind::Colon) {
                element = Element {
                    key: Some(element.value),
                    value: parser.element()?,
                };
            }

            let is_positional = composite.count == 0 || composite.positional.is_some();
            composite.positional = (is_positional && element.key.is_none()).then_some(offset);
            composite.count += 1;
            if !(element.key.iter().all(names_nothing) && names_nothing(&element.value)) {
                elements.push(element);
            }
            Ok(())
        })?;
        composite.elements = elements.into_bump_slice();
        Ok(composite)
    }

    fn element(&mut self) -> Parsed<Expr<'a>> {
        if self.at(Kind::OpenBrace) {
            self.nested(Self::composite).map(Expr::Elided)
        } else {
            self.expr()
        }
    }
}

pub(super) fn names_nothing(expr: &Expr) -> bool {
    match expr {
        Expr::Literal(..) => true,
        Expr::Unary(_, operand) => names_nothing(operand),
        Expr::Elided(composite) => composite.elements.is_empty() && composite.positional.is_none(),
        _ => false,
    }
}

/// Zero for an operator that joins nothing.
fn precedence(operator: Operator) -> u8 {
    use Operator as Op;
    match operator {
        Op::Not | Op::Arrow | Op::Tilde => 0,
        Op::Or => 1,
        Op::And => 2,
        Op::Equal | Op::NotEqual | Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual => 3,
        Op::Plus | Op::Minus | Op::Pipe | Op::Caret => 4,
        Op::Star
        | Op::Slash
        | Op::Percent
        | Op::ShiftLeft
        | Op::ShiftRight
        | Op::Ampersand
        | Op::AndNot => 5,
    }
}
