//! Types, signatures and parameter lists.

use super::{Parsed, Parser};
use crate::syntax::ast::{
    Direction, Expr, Field, InterfaceElement, LiteralKind, Operator, Param, Signature, Suffix,
    TypeSpec,
};
use crate::syntax::literal::unquote_text;
use crate::syntax::token::{Keyword, Kind, Token};

const STAR: Kind = Kind::Operator(Operator::Star);
const ARROW: Kind = Kind::Operator(Operator::Arrow);
const TILDE: Kind = Kind::Operator(Operator::Tilde);

impl<'a> Parser<'a> {
    pub(super) fn ty(&mut self) -> Parsed<Expr<'a>> {
        self.nested(|parser| match parser.token.kind {
            Kind::Ident => parser.type_name(),
            Kind::OpenBracket => parser.array_or_slice(),
            Kind::Keyword(Keyword::Struct) => parser.struct_type(),
            Kind::Keyword(Keyword::Interface) => parser.interface_type(),
            Kind::Keyword(Keyword::Chan) | ARROW => parser.channel(),
            STAR => {
                parser.bump();
                Ok(Expr::Unary(Operator::Star, parser.boxed_type()?))
            }
            Kind::Keyword(Keyword::Func) => {
                parser.bump();
                Ok(Expr::Func(parser.arena.alloc(parser.signature()?)))
            }
            Kind::Keyword(Keyword::Map) => {
                parser.bump();
                parser.expect(Kind::OpenBracket, "`[`")?;
                let key = parser.boxed_type()?;
                parser.expect(Kind::CloseBracket, "`]`")?;
                Ok(Expr::Map(key, parser.boxed_type()?))
            }
            Kind::OpenParen => {
                parser.bump();
                let inner = parser.ty()?;
                parser.expect(Kind::CloseParen, "`)`")?;
                Ok(inner)
            }
            _ => Err(parser.unexpected("a type")),
        })
    }

    pub(super) fn boxed_type(&mut self) -> Parsed<&'a Expr<'a>> {
        self.ty().map(|ty| self.alloc(ty))
    }

    fn type_name(&mut self) -> Parsed<Expr<'a>> {
        let first = Expr::Name(self.ident()?);

        let mut suffixes = self.list();
        if self.eat(Kind::Dot) {
            suffixes.push(Suffix::Select(self.ident()?));
        }
        if self.eat(Kind::OpenBracket) {
            if self.at(Kind::CloseBracket) {
                return Err(self.unexpected("a type argument"));
            }
            let mut arguments = self.list();
            self.delimited(Kind::Comma, Kind::CloseBracket, |parser| {
                parser.ty().map(|ty| arguments.push(ty))
            })?;
            suffixes.push(Suffix::Index(arguments.into_bump_slice()));
        }
        Ok(self.chain(first, suffixes))
    }

    fn array_or_slice(&mut self) -> Parsed<Expr<'a>> {
        self.bump();
        if self.eat(Kind::CloseBracket) {
            return Ok(Expr::Slice(self.boxed_type()?));
        }

        let mut length = None;
        if !self.eat(Kind::Ellipsis) {
            let written = self.bracketed(|parser| parser.constant(Self::expr))?;
            length = Some(self.alloc(written));
        }
        self.expect(Kind::CloseBracket, "`]`")?;
        Ok(Expr::Array(length, self.boxed_type()?))
    }

    fn channel(&mut self) -> Parsed<Expr<'a>> {
        let receives = self.eat(ARROW);
        self.expect(Kind::Keyword(Keyword::Chan), "`chan`")?;
        let direction = match receives {
            true => Direction::Receive,
            false if self.eat(ARROW) => Direction::Send,
            false => Direction::Both,
        };
        Ok(Expr::Chan(direction, self.boxed_type()?))
    }

    fn struct_type(&mut self) -> Parsed<Expr<'a>> {
        let mut fields = self.list();
        self.member_list(|parser, outlined| {
            let start = parser.mark();
            let embedded = parser.at(STAR) || !parser.name_precedes_type(true);
            let names = if embedded { &[] } else { parser.names()? };

            let header = parser.mark();
            let ty = parser.ty()?;
            let tag = parser.mark();
            let is_tagged = parser.eat(Kind::Literal(LiteralKind::String));

            if outlined {
                let embedded_name = ty.type_name().filter(|_| embedded).map(|ident| &ident.name);
                for name in names.iter().chain(embedded_name) {
                    parser.add_member(name, embedded, [start, header, tag]);
                }
            }
            let tag = if is_tagged {
                parser.unquoted(parser.previous)
            } else {
                ""
            };
            fields.push(Field { names, ty, tag });
            Ok(())
        })?;
        Ok(Expr::Struct(fields.into_bump_slice()))
    }

    fn unquoted(&self, literal: Token) -> &'a str {
        match self.text(literal) {
            text if text.contains(['\\', '\r']) => self.arena.alloc_str(&unquote_text(text)),
            text => &text[1..text.len() - 1],
        }
    }

    fn interface_type(&mut self) -> Parsed<Expr<'a>> {
        let mut elements = self.list();
        self.member_list(|parser, outlined| {
            if !(parser.at(Kind::Ident) && parser.peek() == Kind::OpenParen) {
                elements.push(InterfaceElement::Embedded(parser.union()?));
                return Ok(());
            }

            let start = parser.mark();
            let name = parser.name()?;
            let header = parser.mark();
            let signature = parser.signature()?;
            if outlined {
                parser.add_member(name, false, [start, header, parser.mark()]);
            }
            elements.push(InterfaceElement::Method(name, signature));
            Ok(())
        })?;
        Ok(Expr::Interface(elements.into_bump_slice()))
    }

    /// The braces of a struct or interface. Only a top-level type's own members are outlined.
    fn member_list(&mut self, mut member: impl FnMut(&mut Self, bool) -> Parsed<()>) -> Parsed<()> {
        self.bump();
        self.expect(Kind::OpenBrace, "`{`")?;
        let outlined = self.members.is_some() && self.depth == 1;
        self.delimited(Kind::Semicolon, Kind::CloseBrace, |parser| {
            member(parser, outlined)
        })
    }

    /// A type, or in a constraint several: `~int | string`.
    fn union(&mut self) -> Parsed<Expr<'a>> {
        let term = |parser: &mut Self| match parser.eat(TILDE) {
            true => Ok(Expr::Unary(Operator::Tilde, parser.boxed_type()?)),
            false => parser.ty(),
        };

        let first = term(self)?;
        let mut rest = self.list();
        while self.eat(Kind::Operator(Operator::Pipe)) {
            rest.push((Operator::Pipe, term(self)?));
        }
        Ok(self.operations(first, rest))
    }

    /// Whether the current token names a field or parameter, rather than starting its type.
    fn name_precedes_type(&self, comma_continues_names: bool) -> bool {
        if !self.at(Kind::Ident) {
            return false;
        }

        let mut ahead = self.lexer;
        match ahead.next_kind() {
            Kind::Comma => comma_continues_names,
            Kind::Ellipsis | TILDE => true,
            // `a [2]T` has a type after the bracket, and `A[T]` has not.
            Kind::OpenBracket => {
                ahead.rest_of_brackets().for_each(drop);
                ahead.next_kind().starts_type()
            }
            kind => kind.starts_type(),
        }
    }

    pub(super) fn signature(&mut self) -> Parsed<Signature<'a>> {
        self.expect(Kind::OpenParen, "`(`")?;
        let (params, variadic) = self.params(Kind::CloseParen)?;

        let results = if self.eat(Kind::OpenParen) {
            self.params(Kind::CloseParen)?.0
        } else if self.token.kind.starts_type() {
            let ty = self.ty()?;
            self.alloc([Param { names: &[], ty }])
        } else {
            &[][..]
        };
        Ok(Signature {
            params,
            results,
            variadic,
        })
    }

    pub(super) fn type_params(&mut self) -> Parsed<&'a [Param<'a>]> {
        if !self.eat(Kind::OpenBracket) {
            return Ok(&[]);
        }
        self.nested(|parser| Ok(parser.params(Kind::CloseBracket)?.0))
    }

    /// A list after its opening bracket, and whether it is variadic.
    pub(super) fn params(&mut self, close: Kind) -> Parsed<(&'a [Param<'a>], bool)> {
        let (mut params, mut variadic) = (self.list(), false);
        // In `a, b T` only the `T` shows that `a` was a name.
        let mut undecided = self.list();

        self.delimited(Kind::Comma, close, |parser| {
            let name = parser
                .name_precedes_type(false)
                .then(|| parser.name())
                .transpose()?;
            variadic = parser.eat(Kind::Ellipsis);
            let ty = parser.union()?;

            let Some(name) = name else {
                undecided.push(ty);
                return Ok(());
            };
            let mut names = parser.list();
            for earlier in undecided.drain(..) {
                let Expr::Name(earlier) = earlier else {
                    return Err(parser.unexpected("only names before this"));
                };
                names.push(earlier.name);
            }
            names.push(name);
            let names = names.into_bump_slice();
            params.push(Param { names, ty });
            Ok(())
        })?;

        params.extend(undecided.into_iter().map(|ty| Param { names: &[], ty }));
        Ok((params.into_bump_slice(), variadic))
    }

    /// What follows the name in a type declaration, and the first token of its definition.
    pub(super) fn type_spec(&mut self) -> Parsed<(TypeSpec<'a>, Token)> {
        let type_params = if self.at_type_params() {
            self.type_params()?
        } else {
            &[]
        };
        let alias = self.eat(Kind::Assign);

        // Passed here, so that a struct in parentheses is still at the depth where members count.
        let mut parentheses = 0;
        while self.eat(Kind::OpenParen) {
            parentheses += 1;
        }
        let definition = self.token;
        let ty = self.ty()?;
        for _ in 0..parentheses {
            self.expect(Kind::CloseParen, "`)`")?;
        }
        Ok((
            TypeSpec {
                type_params,
                alias,
                ty,
            },
            definition,
        ))
    }

    /// Tells `type A[T any] ...` from `type A [N]T`.
    fn at_type_params(&self) -> bool {
        let mut ahead = self.lexer;
        if !self.at(Kind::OpenBracket) || ahead.next_kind() != Kind::Ident {
            return false;
        }

        match ahead.next_kind() {
            Kind::Comma | TILDE => true,
            // `[P *T]` is a length, unless something in it can only belong to a constraint.
            STAR | Kind::OpenParen => {
                let mut inside = self.lexer;
                inside
                    .rest_of_brackets()
                    .any(|kind| matches!(kind, Kind::Comma | TILDE | Kind::Keyword(_)))
            }
            kind => kind.starts_type(),
        }
    }
}
