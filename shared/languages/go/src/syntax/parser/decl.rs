//! Top-level declarations: the way into each, then functions and types.

use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use smol_str::SmolStr;

use super::outline::Mark;
use super::values::Values;
use super::{Detail, Parsed, Parser};
use crate::syntax::ast::{Expr, Header, Ident, Operator, Receiver, Suffix};
use crate::syntax::token::{Keyword, Kind};
use crate::syntax::{Decl, Outline, Placed};

impl<'a> Parser<'a> {
    /// A `func`, `type`, `var` or `const`, up to its semicolon.
    pub(super) fn declaration(&mut self, decls: &mut Vec<Placed>) -> Parsed<()> {
        let first = decls.len();
        let keyword = match self.token.kind {
            Kind::Keyword(Keyword::Func) => {
                decls.push(self.function()?);
                self.add_hints(&mut decls[first..], 0);
                return Ok(());
            }
            Kind::Keyword(keyword @ (Keyword::Type | Keyword::Var | Keyword::Const)) => keyword,
            _ => return Err(self.unexpected("a declaration")),
        };

        let opening = self.mark();
        self.bump();
        let (mut iota, mut above) = (0, Values::default());
        self.group(|parser| {
            let mut start = parser.mark();
            if parser.previous.start == opening.position {
                start = Mark {
                    position: start.position,
                    ..opening
                };
            }
            parser.base_line = start.line;
            parser.own_names[0] = parser.text(parser.token);

            let declared = decls.len();
            match keyword {
                Keyword::Type => decls.push(parser.type_declaration(start)?),
                Keyword::Var => decls.extend(parser.variables(start)?),
                _ => decls.extend(parser.constants(start, iota, &mut above)?),
            }
            parser.add_hints(&mut decls[declared..], start.earlier_comments);
            iota += 1;
            Ok(())
        })?;

        // A group's own doc comment has no node, so it counts as its first declaration's.
        if let Some(first) = decls
            .get_mut(first)
            .filter(|first| first.line != opening.line)
        {
            let (_, doc) = self.hash_comments(self.doc_start(opening)..opening.comments);
            Arc::make_mut(&mut first.decl).outline.hashes.comment ^= doc;
        }
        Ok(())
    }

    fn add_hints(&mut self, decls: &mut [Placed], first_comment: usize) {
        let hints = self.take_hints(first_comment);
        for placed in decls.iter_mut().filter(|_| !hints.is_empty()) {
            Arc::make_mut(&mut placed.decl).hints.clone_from(&hints);
        }
    }

    fn function(&mut self) -> Parsed<Placed> {
        let start = self.mark();
        self.base_line = start.line;
        self.bump();

        let receiver = self
            .at(Kind::OpenParen)
            .then(|| self.receiver())
            .transpose()?;
        self.own_names[0] = self.text(self.token);
        let name = self.name()?;

        let header = self.mark();
        let (type_params, signature) = (self.type_params()?, self.signature()?);
        let (body, signature_end) = (self.mark(), self.previous.end);
        let statements = if self.at(Kind::OpenBrace) {
            self.function_body()?
        } else {
            &[]
        };

        let mut outline = self.outline([start, header, body], "", signature_end);
        outline.hashes.header ^=
            u64::from(receiver.as_ref().is_some_and(|receiver| receiver.pointer));

        let owner = receiver.as_ref().map(|receiver| receiver.type_name.name);
        let kind = if owner.is_some() {
            NodeKind::Method
        } else {
            NodeKind::Function
        };
        let header = Header::Func {
            receiver,
            type_params,
            signature,
        };
        let decl = Decl {
            receiver: owner.unwrap_or_default().into(),
            body: (!statements.is_empty()).then(|| self.pack(&statements)),
            ..self.bare(kind, name, outline, &header)
        };
        Ok(placed(start, decl))
    }

    fn receiver(&mut self) -> Parsed<Receiver<'a>> {
        self.bump();
        let param = self.params(Kind::CloseParen)?.0.last();
        let typed = param.and_then(|param| Some((param, param.ty.type_name()?)));
        // That it names no type is the type checker's complaint.
        let Some((param, type_name)) = typed else {
            return Ok(Receiver {
                name: None,
                pointer: false,
                type_name: Ident::new("_", 0),
                type_params: &[],
            });
        };

        self.own_names[1] = type_name.name;

        let (pointer, base) = match &param.ty {
            Expr::Unary(Operator::Star, base) => (true, *base),
            base => (false, base),
        };
        let type_params = match base {
            Expr::Chain(_, [Suffix::Index(names)]) => self.declared_names(names),
            _ => &[],
        };
        Ok(Receiver {
            name: param.names.first().copied(),
            pointer,
            type_name: *type_name,
            type_params,
        })
    }

    fn type_declaration(&mut self, start: Mark) -> Parsed<Placed> {
        let name = self.name()?;
        let header = self.mark();

        self.members = (self.detail == Detail::Bodies).then(Vec::new);
        let (spec, definition) = self.type_spec()?;
        let members = self.members.take().unwrap_or_default();

        let (kind, signature_end) = match spec.ty {
            Expr::Struct(_) => (NodeKind::Struct, definition.end),
            Expr::Interface(_) => (NodeKind::Interface, definition.end),
            _ => (NodeKind::Type, self.previous.end),
        };
        let outline = self.outline([start, header, self.mark()], "type ", signature_end);
        Ok(placed(
            start,
            Decl {
                alias: spec.alias,
                members,
                ..self.bare(kind, name, outline, &Header::Type(spec))
            },
        ))
    }

    pub(super) fn bare(
        &mut self,
        kind: NodeKind,
        name: &str,
        outline: Outline,
        header: &Header<'a>,
    ) -> Decl {
        Decl {
            kind,
            name: name.into(),
            receiver: SmolStr::default(),
            alias: false,
            is_outlined: false,
            outline,
            members: Vec::new(),
            runs_at_load: false,
            embed_patterns: Vec::new(),
            hints: Vec::new(),
            header: self.pack(header),
            body: None,
        }
    }
}

pub(super) fn placed(start: Mark, decl: Decl) -> Placed {
    Placed {
        line: start.line,
        ordinal: 0,
        decl: Arc::new(decl),
    }
}
