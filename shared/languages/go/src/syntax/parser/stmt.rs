//! Statements, lowered to blocks, definitions and evaluations.

use std::mem;

use super::expr::{chain, declared_name, names_nothing};
use super::{Detail, Parsed, Parser};
use crate::syntax::ast::{Expr, Operator, Stmt, Suffix, TypeClause};
use crate::syntax::token::{Keyword, Kind};

type Block = Vec<Stmt>;

impl Parser<'_> {
    pub(super) fn function_body(&mut self) -> Parsed<Block> {
        if self.detail == Detail::Bodies {
            return self.block();
        }

        let mut open = 0;
        loop {
            match self.token.kind {
                Kind::End | Kind::Illegal => return Err(self.unexpected("`}`")),
                Kind::OpenBrace => open += 1,
                Kind::CloseBrace => open -= 1,
                _ => {}
            }
            self.bump();
            if open == 0 {
                return Ok(Block::new());
            }
        }
    }

    fn block(&mut self) -> Parsed<Block> {
        self.expect(Kind::OpenBrace, "`{`")?;
        let block = self.bracketed(Self::statements)?;
        self.expect(Kind::CloseBrace, "`}`")?;
        Ok(block)
    }

    fn statements(&mut self) -> Parsed<Block> {
        self.nested(|parser| {
            let mut block = Block::new();
            while !parser.at_end_of_statements() {
                parser.statement(&mut block)?;
                if !parser.at_end_of_statements() {
                    parser.expect(Kind::Semicolon, "the end of the statement")?;
                }
            }
            Ok(block)
        })
    }

    fn at_end_of_statements(&self) -> bool {
        matches!(
            self.token.kind,
            Kind::CloseBrace | Kind::End | Kind::Keyword(Keyword::Case | Keyword::Default)
        )
    }

    fn statement(&mut self, block: &mut Block) -> Parsed<()> {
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
    fn simple_statement(&mut self, block: &mut Block) -> Parsed<bool> {
        let left = if self.at_keyword(Keyword::Range) {
            Vec::new()
        } else {
            self.exprs()?
        };

        let receivers = left.len();
        let names = match self.token.kind {
            Kind::Define => left.iter().map(declared_name).collect(),
            Kind::Assign if self.peek() != Kind::Keyword(Keyword::Range) => {
                self.bump();
                let (targets, values) = (left, self.exprs()?);
                block.push(Stmt::Assign { targets, values });
                return Ok(false);
            }
            Kind::Operator(Operator::Arrow) if let [channel] = &left[..] => {
                self.bump();
                block.push(Stmt::Send(Box::new([channel.clone(), self.expr()?])));
                return Ok(false);
            }
            Kind::Assign | Kind::Update | Kind::Keyword(Keyword::Range) => {
                evaluate(block, left);
                Vec::new()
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
    fn control_header(&mut self, block: &mut Block) -> Parsed<()> {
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
    fn if_statement(&mut self) -> Parsed<Stmt> {
        let mut ladder = Block::new();
        loop {
            let conditional = self.at_keyword(Keyword::If);
            if conditional {
                self.control_header(&mut ladder)?;
            }
            ladder.push(Stmt::Block(self.block()?));
            if !(conditional && self.eat(Kind::Keyword(Keyword::Else))) {
                return Ok(Stmt::Block(ladder));
            }
        }
    }

    fn for_statement(&mut self) -> Parsed<Stmt> {
        let mut scope = Block::new();
        self.control_header(&mut scope)?;
        scope.push(Stmt::Block(self.block()?));
        Ok(Stmt::Block(scope))
    }

    fn switch_statement(&mut self) -> Parsed<Stmt> {
        let selects = self.at_keyword(Keyword::Select);
        let mut scope = Block::new();
        self.control_header(&mut scope)?;
        let mut type_switch = take_type_switch(&mut scope);

        self.bump();
        while !self.eat(Kind::CloseBrace) {
            let (mut clause, mut cases) = (Block::new(), Vec::new());
            if !self.eat(Kind::Keyword(Keyword::Default)) {
                self.expect(Kind::Keyword(Keyword::Case), "`case` or `}`")?;
                match selects {
                    true => _ = self.simple_statement(&mut clause)?,
                    false => cases = self.exprs()?,
                }
            }
            self.expect(Kind::Colon, "`:`")?;

            let body = self.statements()?;
            if let Some(Stmt::TypeSwitch { clauses, .. }) = &mut type_switch {
                clauses.push(TypeClause { types: cases, body });
            } else {
                evaluate(&mut clause, cases);
                clause.extend(body);
                scope.push(Stmt::Block(clause));
            }
        }

        scope.extend(type_switch);
        Ok(Stmt::Block(scope))
    }

    fn local_declaration(&mut self, block: &mut Block) -> Parsed<()> {
        let keyword = self.bump().kind;
        self.group(|parser| {
            if keyword == Kind::Keyword(Keyword::Type) {
                block.push(Stmt::Type(parser.name()?, Box::new(parser.type_spec()?.0)));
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
                Some(Stmt::Declare {
                    ty: above,
                    values: repeated,
                    ..
                }) if ty.is_none() && values.is_empty() => Stmt::Declare {
                    names,
                    ty: above.clone(),
                    values: repeated.clone(),
                },
                _ => Stmt::Declare {
                    names,
                    ty: ty.map(Box::new),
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

fn evaluate(block: &mut Block, exprs: Vec<Expr>) {
    block.extend(
        exprs
            .into_iter()
            .filter(|expr| !names_nothing(expr))
            .map(Stmt::Eval),
    );
}

/// Turns a header that ends with `x := v.(type)` or `v.(type)` into a switch with no clauses yet.
fn take_type_switch(header: &mut Block) -> Option<Stmt> {
    let (binding, guard) = match header.last_mut()? {
        Stmt::Eval(guard) => (None, guard),
        Stmt::Define { names, values, .. } => (names.first().cloned(), values.first_mut()?),
        _ => return None,
    };
    let Expr::Chain(operand, suffixes) = guard else {
        return None;
    };
    suffixes.pop_if(|suffix| matches!(suffix, Suffix::Assert(None)))?;

    let subject = chain((**operand).clone(), mem::take(suffixes));
    header.pop();
    Some(Stmt::TypeSwitch {
        binding,
        subject,
        clauses: Vec::new(),
    })
}
