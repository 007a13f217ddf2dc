//! Top-level variables and constants.

use bumpalo::Bump;
use codewake_contracts::graph::NodeKind;
use smol_str::SmolStr;

use super::decl::placed;
use super::outline::Mark;
use super::{Detail, Parsed, Parser};
use crate::syntax::ast::{Composite, Expr, Header, Stmt, Suffix, Value};
use crate::syntax::literal::quoted_words;
use crate::syntax::token::Kind;
use crate::syntax::{Decl, Outline, Placed};

/// A longer value, or one that spans lines, is left out of a signature.
const MAX_SHOWN_VALUE_BYTES: usize = 100;

/// What one line of a `var` or `const` group gives its names.
#[derive(Clone, Copy, Default)]
pub(super) struct Values<'a> {
    ty: Option<Expr<'a>>,
    inits: &'a [Expr<'a>],
    /// Of the type and the values, for constants that repeat them.
    hashes: (u64, u64),
}

impl<'a> Parser<'a> {
    pub(super) fn variables(&mut self, start: Mark) -> Parsed<Vec<Placed>> {
        let (names, values, outline) = self.value_spec(start, "var ")?;
        if values.ty.is_none() && values.inits.is_empty() {
            return Err(self.unexpected("a type"));
        }
        let embed_patterns: Vec<SmolStr> = self
            .comment_texts(start.earlier_comments..start.comments)
            .filter_map(|text| text.strip_prefix("//go:embed"))
            .flat_map(quoted_words)
            .map(SmolStr::from)
            .collect();

        let variable = |(index, &name)| {
            let (init, result) = values.init_of(index);
            let typing_init = init
                .filter(|_| values.ty.is_none())
                .map(|init| without_contents(init, self.arena));
            let header = Header::Var(Value {
                ty: values.ty,
                init: typing_init,
                result,
            });
            let evaluated = init.filter(|_| self.detail == Detail::Bodies);

            let decl = Decl {
                runs_at_load: init.is_some_and(makes_call),
                embed_patterns: embed_patterns.clone(),
                body: evaluated.map(|&init| self.pack(&&self.alloc([Stmt::Eval(init)])[..])),
                ..self.bare(NodeKind::Var, name, outline.clone(), &header)
            };
            placed(start, decl)
        };
        Ok(names.iter().enumerate().map(variable).collect())
    }

    pub(super) fn constants(
        &mut self,
        start: Mark,
        iota: u32,
        above: &mut Values<'a>,
    ) -> Parsed<Vec<Placed>> {
        let (names, values, mut outline) =
            self.constant(|parser| parser.value_spec(start, "const "))?;
        if !values.inits.is_empty() {
            *above = values;
        }

        (outline.hashes.header, outline.hashes.body) = above.hashes;
        // A constant's place in its group is part of its value only if it counts on `iota`.
        let iota = if above.inits.iter().any(Expr::uses_iota) {
            iota
        } else {
            0
        };
        outline.hashes.body ^= u64::from(iota);

        let constant = |(index, &name)| {
            let value = Value {
                ty: above.ty,
                init: above.inits.get(index).copied(),
                result: 0,
            };
            placed(
                start,
                self.bare(
                    NodeKind::Const,
                    name,
                    outline.clone(),
                    &Header::Const { value, iota },
                ),
            )
        };
        Ok(names.iter().enumerate().map(constant).collect())
    }

    /// The type after the names of a `var` or `const`, if they have one.
    pub(super) fn declared_type(&mut self) -> Parsed<Option<Expr<'a>>> {
        let is_written = self.token.kind.starts_type();
        is_written.then(|| self.ty()).transpose()
    }

    /// The values after their `=`, if they have one.
    pub(super) fn initializers(&mut self) -> Parsed<&'a [Expr<'a>]> {
        match self.eat(Kind::Assign) {
            true => self.exprs(),
            false => Ok(&[]),
        }
    }

    fn value_spec(
        &mut self,
        start: Mark,
        keyword: &str,
    ) -> Parsed<(&'a [&'a str], Values<'a>, Outline)> {
        let names = self.names()?;
        let header = self.mark();
        let ty = self.declared_type()?;
        let (body, head_end) = (self.mark(), self.previous.end);
        let inits = self.initializers()?;

        let value = &self.source[head_end..self.previous.end];
        let shown = value.len() <= MAX_SHOWN_VALUE_BYTES && !value.contains('\n');
        let outline = self.outline(
            [start, header, body],
            keyword,
            if shown { self.previous.end } else { head_end },
        );
        let hashes = (outline.hashes.header, outline.hashes.body);
        Ok((names, Values { ty, inits, hashes }, outline))
    }
}

impl<'a> Values<'a> {
    /// The initializer of the name at `index`, and which of its results the name takes.
    fn init_of(&self, index: usize) -> (Option<&'a Expr<'a>>, u32) {
        match self.inits {
            [only] => (Some(only), index as u32),
            inits => (inits.get(index), 0),
        }
    }
}

/// An expression of the same type, without literals' elements and closures' bodies.
fn without_contents<'a>(expr: &Expr<'a>, arena: &'a Bump) -> Expr<'a> {
    let part = |inner: &Expr<'a>| without_contents(inner, arena);
    let suffix = |&suffix: &Suffix<'a>| match suffix {
        Suffix::Composite(literal) => Suffix::Composite(Composite {
            count: literal.count,
            ..Composite::default()
        }),
        Suffix::Call { args, spread } => Suffix::Call {
            args: arena.alloc_slice_fill_iter(args.iter().map(part)),
            spread,
        },
        other => other,
    };

    match *expr {
        Expr::Closure(signature, _) => Expr::Closure(signature, &[]),
        Expr::Chain(operand, suffixes) => {
            let suffixes = arena.alloc_slice_fill_iter(suffixes.iter().map(suffix));
            Expr::Chain(arena.alloc(part(operand)), suffixes)
        }
        Expr::Unary(operator, operand) => Expr::Unary(operator, arena.alloc(part(operand))),
        other => other,
    }
}

fn makes_call(expr: &Expr) -> bool {
    let is_call = |suffix: &Suffix| matches!(suffix, Suffix::Call { .. });
    expr.any(&|part| matches!(part, Expr::Chain(_, suffixes) if suffixes.iter().any(is_call)))
}
