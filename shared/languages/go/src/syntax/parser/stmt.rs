//! Statements, lowered to blocks, definitions and evaluations.

use std::mem;

use super::expr::names_nothing;
use super::{Detail, List, Parsed, Parser};
use crate::syntax::ast::{Expr, Operator, Stmt, Suffix, TypeClause};
use crate::syntax::token::{Keyword, Kind};

type Block<'a> = List<'a, Stmt<'a>>;

impl<'a> Parser<'a> {
    pub(super) fn function_body(&mut self) -> Parsed<&'a [Stmt<'a>]> {
        if self.detail == Detail::Bodies {
            return self.block();
        }

        if !self.lexer.skip_to_closing_brace() {
            return Err(self.unexpected("a block that ends"));
        }
        self.bump();
        self.expect(Kind::CloseBrace, "`}`")?;
        Ok(&[])
    }

    fn block(&mut self) -> Parsed<&'a [Stmt<'a>]> {
        self.expect(Kind::OpenBrace, "`{`")?;
        let block = self.bracketed(Self::statements)?;
        self.expect(Kind::CloseBrace, "`}`")?;
        Ok(block)
    }

    fn statements(&mut self) -> Parsed<&'a [Stmt<'a>]> {
        self.nested(|parser| {
            let mut block = parser.list();
            while !parser.at_end_of_statements() {
                parser.statement(&mut block)?;
                if !parser.at_end_of_statements() {
                    parser.expect(Kind::Semicolon, "the end of the statement")?;
                }
            }
            Ok(block.into_bump_slice())
        })
    }

    fn at_end_of_statements(&self) -> bool {
        matches!(
            self.token.kind,
            Kind::CloseBrace | Kind::End | Kind::Keyword(Keyword::Case | Keyword::Default)
        )
    }

    fn statement(&mut self, block: &mut Block<'a>) -> Parsed<()> {
        use Keyword::{
            Break, Const, Continue, Defer, Fallthrough, For, Go, Goto, If, Return, Select, Switch,
            Type, Var,
        };

        while self.at(Kind::Ident) && self.lexer.is_at_colon() {
            self.bump();
            self.bump();
        }

        match self.token.kind {
            Kind::Semicolon | Kind::CloseBrace => {}
            Kind::OpenBrace => block.push(Stmt::Block(self.block()?)),
            Kind::Keyword(If) => block.push(self.if_statement()?),
            Kind::Keyword(For) => block.push(self.for_statement()?),
            Kind::Keyword(Switch | Select) => block.push(self.switch_statement()?),
            Kind::Keyword(Var | Const | Type) => self.local_declaration(block)?,
            Kind::Keyword(Goto) => {
                self.bump();
                self.name()?;
            }
            Kind::Keyword(Break | Continue | Fallthrough) => {
                self.bump();
                self.eat(Kind::Ident);
            }
            Kind::Keyword(Go | Defer) => {
                self.bump();
                let call = Some(self.expr()?).filter(Expr::is_call);
                block.push(Stmt::Eval(
                    call.ok_or_else(|| self.unexpected("a call before this"))?,
                ));
            }
            Kind::Keyword(Return) => {
                self.bump();
                if !matches!(self.token.kind, Kind::Semicolon | Kind::CloseBrace) {
                    let values = self.exprs()?;
                    if !values.iter().all(names_nothing) {
                        block.push(Stmt::Return(values));
                    }
                }
            }
            _ => _ = self.simple_statement(block)?,
        }
        Ok(())
    }

    /// Says whether it is a bare expression.
    fn simple_statement(&mut self, block: &mut Block<'a>) -> Parsed<bool> {
        let left = if self.at_keyword(Keyword::Range) {
            &[]
        } else {
            self.exprs()?
        };

        let receivers = left.len();
        let names = match self.token.kind {
            Kind::Define => self.declared_names(left),
            Kind::Assign if self.peek() != Kind::Keyword(Keyword::Range) => {
                self.bump();
                let (targets, values) = (left, self.exprs()?);
                block.push(Stmt::Assign { targets, values });
                return Ok(false);
            }
            Kind::Operator(Operator::Arrow) if let [channel] = left => {
                self.bump();
                block.push(Stmt::Send(channel, self.arena.alloc(self.expr()?)));
                return Ok(false);
            }
            Kind::Assign | Kind::Update | Kind::Keyword(Keyword::Range) => {
                evaluate(block, left);
                &[]
            }
            _ => {
                evaluate(block, left);
                return Ok(!self.eat(Kind::Step));
            }
        };
        if !self.at_keyword(Keyword::Range) {
            self.bump();
        }

        if self.at_keyword(Keyword::Range) && receivers > 2 {
            return Err(self.unexpected("at most two names before this"));
        }
        if self.eat(Kind::Keyword(Keyword::Range)) {
            block.push(Stmt::Range {
                names,
                over: self.expr()?,
            });
        } else if names.is_empty() {
            evaluate(block, self.exprs()?);
        } else {
            block.push(Stmt::Define {
                names,
                values: self.exprs()?,
                fresh: self.in_control,
            });
        }
        Ok(false)
    }

    /// A control statement's keyword and all up to its brace.
    fn control_header(&mut self, block: &mut Block<'a>) -> Parsed<()> {
        let mut lacks_condition = self.bump().kind == Kind::Keyword(Keyword::If);
        let outer = mem::replace(&mut self.in_control, true);
        while !self.at(Kind::OpenBrace) {
            let is_expression = !self.at(Kind::Semicolon) && self.simple_statement(block)?;
            if self.at(Kind::OpenBrace) {
                lacks_condition &= !is_expression;
            } else {
                self.expect(Kind::Semicolon, "`{`")?;
            }
        }
        if lacks_condition {
            return Err(self.unexpected("a condition"));
        }
        self.in_control = outer;
        Ok(())
    }

    /// A whole `else if` ladder is one block, since each header's names reach the rungs below it.
    fn if_statement(&mut self) -> Parsed<Stmt<'a>> {
        let mut ladder = self.list();
        loop {
            let conditional = self.at_keyword(Keyword::If);
            if conditional {
                self.control_header(&mut ladder)?;
            }
            ladder.push(Stmt::Block(self.block()?));
            if !(conditional && self.eat(Kind::Keyword(Keyword::Else))) {
                return Ok(Stmt::Block(ladder.into_bump_slice()));
            }
        }
    }

    fn for_statement(&mut self) -> Parsed<Stmt<'a>> {
        let mut scope = self.list();
        self.control_header(&mut scope)?;
        scope.push(Stmt::Block(self.block()?));
        Ok(Stmt::Block(scope.into_bump_slice()))
    }

    fn switch_statement(&mut self) -> Parsed<Stmt<'a>> {
        let selects = self.at_keyword(Keyword::Select);
        let mut scope = self.list();
        self.control_header(&mut scope)?;
        let (guard, mut clauses) = (take_type_guard(&mut scope), self.list());

        self.bump();
        while !self.eat(Kind::CloseBrace) {
            let (mut clause, mut cases) = (self.list(), &[][..]);
            if !self.eat(Kind::Keyword(Keyword::Default)) {
                self.expect(Kind::Keyword(Keyword::Case), "`case` or `}`")?;
                match selects {
                    true => _ = self.simple_statement(&mut clause)?,
                    false => cases = self.exprs()?,
                }
            }
            self.expect(Kind::Colon, "`:`")?;

            let body = self.statements()?;
            if guard.is_some() {
                clauses.push(TypeClause { types: cases, body });
            } else {
                evaluate(&mut clause, cases);
                clause.extend(body);
                scope.push(Stmt::Block(clause.into_bump_slice()));
            }
        }

        scope.extend(guard.map(|(binding, subject)| Stmt::TypeSwitch {
            binding,
            subject,
            clauses: clauses.into_bump_slice(),
        }));
        Ok(Stmt::Block(scope.into_bump_slice()))
    }

    fn local_declaration(&mut self, block: &mut Block<'a>) -> Parsed<()> {
        let keyword = self.bump().kind;
        self.group(|parser| {
            if keyword == Kind::Keyword(Keyword::Type) {
                block.push(Stmt::Type(
                    parser.name()?,
                    parser.arena.alloc(parser.type_spec()?.0),
                ));
                return Ok(());
            }

            let names = parser.names()?;
            let ty = parser.declared_type()?;
            let values = parser.initializers()?;
            if keyword == Kind::Keyword(Keyword::Var) && ty.is_none() && values.is_empty() {
                return Err(parser.unexpected("a type"));
            }
            let declaration = match block.last() {
                // A constant with neither type nor value repeats the one above it.
                Some(&Stmt::Declare {
                    ty: above,
                    values: repeated,
                    ..
                }) if ty.is_none() && values.is_empty() => Stmt::Declare {
                    names,
                    ty: above,
                    values: repeated,
                },
                _ => Stmt::Declare {
                    names,
                    ty: ty.map(|ty| parser.alloc(ty)),
                    values,
                },
            };
            block.push(declaration);
            Ok(())
        })
    }

    /// One specification, or several in parentheses.
    pub(super) fn group(&mut self, mut spec: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(Kind::OpenParen) {
            self.delimited(Kind::Semicolon, Kind::CloseParen, spec)
        } else {
            spec(self)
        }
    }
}

fn evaluate<'a>(block: &mut Block<'a>, exprs: &[Expr<'a>]) {
    let naming = exprs.iter().filter(|expr| !names_nothing(expr));
    block.extend(naming.copied().map(Stmt::Eval));
}

/// Takes `x := v.(type)` or `v.(type)` from the end of a header, and gives the `x` and the `v`.
fn take_type_guard<'a>(header: &mut Block<'a>) -> Option<(Option<&'a str>, Expr<'a>)> {
    let (binding, guard) = match *header.last()? {
        Stmt::Eval(guard) => (None, guard),
        Stmt::Define { names, values, .. } => (names.first().copied(), *values.first()?),
        _ => return None,
    };
    let subject = match guard {
        Expr::Chain(operand, [Suffix::Assert(None)]) => *operand,
        Expr::Chain(operand, [before @ .., Suffix::Assert(None)]) => Expr::Chain(operand, before),
        _ => return None,
    };
    header.pop();
    Some((binding, subject))
}
