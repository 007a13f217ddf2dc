//! Top-level variables and constants.

use codewake_contracts::graph::NodeKind;
use codewake_engine::facts::Packed;
use smol_str::SmolStr;

use super::decl::{bare, placed};
use super::outline::Mark;
use super::{Detail, Parsed, Parser};
use crate::syntax::ast::{Composite, Expr, Header, Stmt, Suffix, Value};
use crate::syntax::literal::quoted_words;
use crate::syntax::token::Kind;
use crate::syntax::{Decl, Outline, Placed};

/// A longer value, or one that spans lines, is left out of a signature.
const MAX_SHOWN_VALUE_BYTES: usize = 100;

/// What one line of a `var` or `const` group gives its names.
#[derive(Clone, Default)]
pub(super) struct Values {
    ty: Option<Expr>,
    inits: Vec<Expr>,
    /// Of the type and the values, for constants that repeat them.
    hashes: (u64, u64),
}

impl Parser<'_> {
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

        let variable = |(index, name)| {
            let (init, result) = values.init_of(index);
            let typing_init = init.filter(|_| values.ty.is_none()).map(without_contents);
            let header = Header::Var(Value {
                ty: values.ty.clone(),
                init: typing_init,
                result,
            });
            let evaluated = init.filter(|_| self.detail == Detail::Bodies);

            let decl = Decl {
                runs_at_load: init.is_some_and(makes_call),
                embed_patterns: embed_patterns.clone(),
                body: Packed::new(&evaluated.cloned().map(Stmt::Eval).into_iter().collect()),
                ..bare(NodeKind::Var, name, outline.clone(), &header)
            };
            placed(start, decl)
        };
        Ok(names.into_iter().enumerate().map(variable).collect())
    }

    pub(super) fn constants(
        &mut self,
        start: Mark,
        iota: u32,
        above: &mut Values,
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

        let constant = |(index, name)| {
            let value = Value {
                ty: above.ty.clone(),
                init: above.inits.get(index).cloned(),
                result: 0,
            };
            placed(
                start,
                bare(
                    NodeKind::Const,
                    name,
                    outline.clone(),
                    &Header::Const { value, iota },
                ),
            )
        };
        Ok(names.into_iter().enumerate().map(constant).collect())
    }

    /// The type after the names of a `var` or `const`, if they have one.
    pub(super) fn declared_type(&mut self) -> Parsed<Option<Expr>> {
        let is_written = self.token.kind.starts_type();
        is_written.then(|| self.ty()).transpose()
    }

    /// The values after their `=`, if they have one.
    pub(super) fn initializers(&mut self) -> Parsed<Vec<Expr>> {
        match self.eat(Kind::Assign) {
            true => self.exprs(),
            false => Ok(Vec::new()),
        }
    }

    fn value_spec(
        &mut self,
        start: Mark,
        keyword: &str,
    ) -> Parsed<(Vec<SmolStr>, Values, Outline)> {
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

impl Values {
    /// The initializer of the name at `index`, and which of its results the name takes.
    fn init_of(&self, index: usize) -> (Option<&Expr>, u32) {
        match self.inits.as_slice() {
            [only] => (Some(only), index as u32),
            inits => (inits.get(index), 0),
        }
    }
}

/// An expression of the same type, without literals' elements and closures' bodies.
fn without_contents(expr: &Expr) -> Expr {
    let boxed = |inner: &Expr| Box::new(without_contents(inner));
    let suffix = |suffix: &Suffix| match suffix {
        Suffix::Composite(literal) => Suffix::Composite(Composite {
            count: literal.count,
            ..Composite::default()
        }),
        Suffix::Call { args, spread } => Suffix::Call {
            args: args.iter().map(without_contents).collect(),
            spread: *spread,
        },
        other => other.clone(),
    };

    match expr {
        Expr::Closure(signature, _) => Expr::Closure(signature.clone(), Vec::new()),
        Expr::Chain(operand, suffixes) => {
            Expr::Chain(boxed(operand), suffixes.iter().map(suffix).collect())
        }
        Expr::Unary(operator, operand) => Expr::Unary(*operator, boxed(operand)),
        other => other.clone(),
    }
}

fn makes_call(expr: &Expr) -> bool {
    let is_call = |suffix: &Suffix| matches!(suffix, Suffix::Call { .. });
    expr.any(&|part| matches!(part, Expr::Chain(_, suffixes) if suffixes.iter().any(is_call)))
}
