//! Lowers functions and signatures.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::class::accessibility;
use super::draft::{Draft, Head, head};
use super::jsdoc::Doc;
use crate::syntax::{Flags, Kind, Role};

/// What functions, methods and their types all have.
pub struct SignatureSyntax<'b, 's> {
    pub type_parameters: Option<&'b TSTypeParameterDeclaration<'s>>,
    pub receiver: Option<&'b TSThisParameter<'s>>,
    pub parameters: &'b FormalParameters<'s>,
    pub result: Option<&'b TSTypeAnnotation<'s>>,
}

impl<'s> Draft<'s> {
    pub fn function(&mut self, role: Role, function: &Function<'s>) {
        let name = function.id.as_ref().map_or("", |id| id.name.as_str());
        let node = head(Kind::Function, role, function.span).word(name);
        self.function_as(node, function, |_| {});
    }

    pub fn function_as(
        &mut self,
        node: Head<'s>,
        function: &Function<'s>,
        add_first: impl FnOnce(&mut Self),
    ) {
        let flags = Flags::ASYNC.when(function.r#async) | Flags::GENERATOR.when(function.generator);
        self.node(node.flags(flags), |draft| {
            add_first(draft);
            draft.signature(SignatureSyntax {
                type_parameters: function.type_parameters.as_deref(),
                receiver: function.this_param.as_deref(),
                parameters: &function.params,
                result: function.return_type.as_deref(),
            });
            if let Some(body) = &function.body {
                draft.function_body(body);
            }
        });
    }

    pub fn arrow(&mut self, role: Role, arrow: &ArrowFunctionExpression<'s>) {
        let value = arrow.body.as_expression();
        let flags =
            Flags::ARROW | Flags::ASYNC.when(arrow.r#async) | Flags::RETURNS.when(value.is_some());
        let node = head(Kind::Function, role, arrow.span).flags(flags);
        self.node(node, |draft| {
            draft.signature(SignatureSyntax {
                type_parameters: arrow.type_parameters.as_deref(),
                receiver: None,
                parameters: &arrow.params,
                result: arrow.return_type.as_deref(),
            });
            match &arrow.body {
                ArrowFunctionBody::FunctionBody(body) => draft.function_body(body),
                _ => draft.optional(Role::Body, value),
            }
        });
    }

    fn function_body(&mut self, body: &FunctionBody<'s>) {
        self.node(head(Kind::Block, Role::Body, body.span), |draft| {
            draft.directives(&body.directives);
            draft.statements(&body.statements);
        });
    }

    pub fn directives(&mut self, directives: &[Directive<'s>]) {
        for it in directives {
            self.leaf(head(Kind::String, Role::Statement, it.span).word(it.directive.as_str()));
        }
    }

    pub fn signature(&mut self, signature: SignatureSyntax<'_, 's>) {
        let (doc, span) = (
            self.doc.take().unwrap_or_default(),
            signature.parameters.span,
        );
        self.type_parameters(signature.type_parameters);
        self.written_type_parameters(doc, span);

        let receiver = signature.receiver;
        if let Some(ty) = receiver.and_then(|it| it.type_annotation.as_deref()) {
            self.ty(Role::Receiver, &ty.type_annotation);
        }
        self.written_type(Role::Receiver, doc.receiver(), span);

        for parameter in &signature.parameters.items {
            self.parameter(parameter, doc);
        }
        if let Some(it) = &signature.parameters.rest {
            let rest = head(Kind::Parameter, Role::Parameter, it.span).flags(Flags::REST);
            self.binder(rest, &it.rest.argument, |draft| {
                draft.annotation(it.type_annotation.as_deref());
            });
        }

        self.annotation(signature.result);
        self.written_type(Role::Type, doc.result(), span);
    }

    fn parameter(&mut self, parameter: &FormalParameter<'s>, doc: Doc<'s>) {
        let name = parameter.pattern.get_identifier_name();
        let written = name.and_then(|name| doc.parameter(&name));
        let is_optional = parameter.optional || written.is_some_and(|tag| tag.is_optional);
        let is_property =
            parameter.accessibility.is_some() || parameter.readonly || parameter.r#override;
        let flags = Flags::OPTIONAL.when(is_optional)
            | Flags::PROPERTY.when(is_property)
            | Flags::READONLY.when(parameter.readonly)
            | accessibility(parameter.accessibility);

        let binder = head(Kind::Parameter, Role::Parameter, parameter.span()).flags(flags);
        self.binder(binder, &parameter.pattern, |draft| {
            draft.decorators(&parameter.decorators);
            draft.annotation(parameter.type_annotation.as_deref());
            draft.written_type(Role::Type, written.and_then(|tag| tag.ty), parameter.span);
            draft.optional(Role::Value, parameter.initializer.as_deref());
        });
    }
}
