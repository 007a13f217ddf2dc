//! Lowers interfaces and the members of object types.

use oxc_ast::ast::*;
use oxc_span::Span;

use super::draft::{Draft, head};
use super::function::SignatureSyntax;
use crate::syntax::{Flags, Kind, Role};

impl<'s> Draft<'s> {
    pub fn interface(&mut self, it: &TSInterfaceDeclaration<'s>) {
        let node = head(Kind::Interface, Role::Statement, it.span).word(it.id.name.as_str());
        self.node(node, |draft| {
            draft.type_parameters(it.type_parameters.as_deref());
            for base in &it.extends {
                let arguments = base.type_arguments.as_deref();
                draft.reference(Role::Extends, base.span, &base.type_name, arguments);
            }
            draft.type_members(&it.body.body);
        });
    }

    pub fn type_members(&mut self, members: &[TSSignature<'s>]) {
        for member in members {
            self.type_member(member);
        }
    }

    fn type_member(&mut self, member: &TSSignature<'s>) {
        match member {
            TSSignature::TSIndexSignature(it) => self.index_signature(it),
            TSSignature::TSPropertySignature(it) => {
                let flags = Flags::OPTIONAL.when(it.optional) | Flags::READONLY.when(it.readonly);
                let property = self.keyed(Kind::Property, it.span, &it.key).flags(flags);
                self.node(property, |draft| {
                    draft.computed_key(&it.key);
                    draft.annotation(it.type_annotation.as_deref());
                });
            }
            TSSignature::TSMethodSignature(it) => self.method_signature(it),
            TSSignature::TSCallSignatureDeclaration(it) => {
                let signature = SignatureSyntax {
                    type_parameters: it.type_parameters.as_deref(),
                    receiver: it.this_param.as_deref(),
                    parameters: &it.params,
                    result: it.return_type.as_deref(),
                };
                self.nameless_signature(Kind::CallSignature, it.span, signature);
            }
            TSSignature::TSConstructSignatureDeclaration(it) => {
                let signature = SignatureSyntax {
                    type_parameters: it.type_parameters.as_deref(),
                    receiver: None,
                    parameters: &it.params,
                    result: it.return_type.as_deref(),
                };
                self.nameless_signature(Kind::ConstructSignature, it.span, signature);
            }
        }
    }

    fn method_signature(&mut self, it: &TSMethodSignature<'s>) {
        let kind = match it.kind {
            TSMethodSignatureKind::Method => Kind::Method,
            TSMethodSignatureKind::Get => Kind::Getter,
            TSMethodSignatureKind::Set => Kind::Setter,
        };
        let method = self.keyed(kind, it.span, &it.key);
        self.node(method.flags(Flags::OPTIONAL.when(it.optional)), |draft| {
            draft.computed_key(&it.key);
            draft.signature(SignatureSyntax {
                type_parameters: it.type_parameters.as_deref(),
                receiver: it.this_param.as_deref(),
                parameters: &it.params,
                result: it.return_type.as_deref(),
            });
        });
    }

    pub fn nameless_signature(
        &mut self,
        kind: Kind,
        span: Span,
        signature: SignatureSyntax<'_, 's>,
    ) {
        self.node(head(kind, Role::Member, span), |draft| {
            draft.signature(signature);
        });
    }

    pub fn index_signature(&mut self, it: &TSIndexSignature<'s>) {
        let flags = Flags::STATIC.when(it.r#static) | Flags::READONLY.when(it.readonly);
        let node = head(Kind::IndexSignature, Role::Member, it.span).flags(flags);
        self.node(node, |draft| {
            draft.ty(Role::Key, &it.parameter.type_annotation.type_annotation);
            draft.annotation(Some(&it.type_annotation));
        });
    }
}
