//! Lowers types.

use oxc_ast::ast::*;
use oxc_span::{GetSpan, Span};

use super::draft::{Draft, Head, head};
use super::function::SignatureSyntax;
use crate::syntax::{Flags, Kind, Role};

impl<'s> Draft<'s> {
    pub fn annotation(&mut self, annotation: Option<&TSTypeAnnotation<'s>>) {
        self.optional_type(Role::Type, annotation.map(|it| &it.type_annotation));
    }

    pub fn annotation_or_doc(&mut self, annotation: Option<&TSTypeAnnotation<'s>>, span: Span) {
        self.annotation(annotation);
        self.written_type(Role::Type, self.doc.and_then(|doc| doc.ty()), span);
    }

    fn optional_type(&mut self, role: Role, ty: Option<&TSType<'s>>) {
        if let Some(ty) = ty {
            self.ty(role, ty);
        }
    }

    pub fn ty(&mut self, role: Role, ty: &TSType<'s>) {
        use TSType as T;
        let of = |kind| head(kind, role, ty.span());
        let keyword = |word| of(Kind::Keyword).word(word);
        match ty {
            T::TSAnyKeyword(_) | T::JSDocUnknownType(_) => self.leaf(keyword("any")),
            T::TSBigIntKeyword(_) => self.leaf(keyword("bigint")),
            T::TSBooleanKeyword(_) => self.leaf(keyword("boolean")),
            T::TSIntrinsicKeyword(_) => self.leaf(keyword("intrinsic")),
            T::TSNeverKeyword(_) => self.leaf(keyword("never")),
            T::TSNullKeyword(_) => self.leaf(keyword("null")),
            T::TSNumberKeyword(_) => self.leaf(keyword("number")),
            T::TSObjectKeyword(_) => self.leaf(keyword("object")),
            T::TSStringKeyword(_) => self.leaf(keyword("string")),
            T::TSSymbolKeyword(_) => self.leaf(keyword("symbol")),
            T::TSUndefinedKeyword(_) => self.leaf(keyword("undefined")),
            T::TSUnknownKeyword(_) => self.leaf(keyword("unknown")),
            T::TSVoidKeyword(_) => self.leaf(keyword("void")),
            T::TSThisType(_) => self.leaf(of(Kind::ThisType)),
            T::TSLiteralType(it) => self.literal_type(role, &it.literal),
            T::TSTemplateLiteralType(it) => {
                self.template(role, it.span, &it.quasis, |draft, position| {
                    draft.optional_type(Role::Item, it.types.get(position));
                });
            }

            T::TSParenthesizedType(it) => self.ty(role, &it.type_annotation),
            T::JSDocNullableType(it) => self.ty(role, &it.type_annotation),
            T::JSDocNonNullableType(it) => self.ty(role, &it.type_annotation),
            T::TSArrayType(it) => self.type_operand(of(Kind::ArrayType), &it.element_type),
            T::TSUnionType(it) => self.type_list(of(Kind::Union), &it.types),
            T::TSIntersectionType(it) => self.type_list(of(Kind::Intersection), &it.types),
            T::TSTypeOperatorType(it) => match it.operator {
                TSTypeOperatorOperator::Unique => self.ty(role, &it.type_annotation),
                TSTypeOperatorOperator::Keyof => {
                    self.type_operand(of(Kind::KeyOf), &it.type_annotation);
                }
                TSTypeOperatorOperator::Readonly => {
                    self.type_operand(of(Kind::ReadonlyType), &it.type_annotation);
                }
            },
            T::TSTupleType(it) => self.node(of(Kind::TupleType), |draft| {
                for element in &it.element_types {
                    draft.tuple_element(element, Flags::empty());
                }
            }),
            T::TSNamedTupleMember(it) => self.tuple_element(&it.element_type, Flags::empty()),
            T::TSIndexedAccessType(it) => self.node(of(Kind::IndexedType), |draft| {
                draft.ty(Role::Subject, &it.object_type);
                draft.ty(Role::Key, &it.index_type);
            }),
            T::TSConditionalType(it) => self.node(of(Kind::ConditionalType), |draft| {
                draft.ty(Role::Subject, &it.check_type);
                draft.ty(Role::Extends, &it.extends_type);
                draft.ty(Role::Then, &it.true_type);
                draft.ty(Role::Else, &it.false_type);
            }),
            T::TSInferType(it) => self.type_parameter(role, &it.type_parameter, Flags::INFERRED),
            T::TSMappedType(it) => self.mapped_type(role, it),

            T::TSTypeReference(it) => {
                self.reference(role, it.span, &it.type_name, it.type_arguments.as_deref());
            }
            T::TSImportType(it) => self.node(of(Kind::Reference), |draft| {
                draft.imported(it, it.qualifier.as_ref(), Flags::TYPE);
                draft.type_arguments(it.type_arguments.as_deref());
            }),
            T::TSTypeQuery(it) => self.node(of(Kind::TypeOf), |draft| {
                match &it.expr_name {
                    TSTypeQueryExprName::TSImportType(it) => {
                        draft.imported(it, it.qualifier.as_ref(), Flags::empty());
                    }
                    name => draft.type_name(name.to_ts_type_name(), Flags::empty()),
                }
                draft.type_arguments(it.type_arguments.as_deref());
            }),
            T::TSTypePredicate(it) => {
                let subject = match &it.parameter_name {
                    TSTypePredicateName::Identifier(name) => name.name.as_str(),
                    TSTypePredicateName::This(_) => "this",
                };
                let predicate = of(Kind::Predicate).word(subject);
                self.node(predicate.flags(Flags::ASSERTS.when(it.asserts)), |draft| {
                    draft.annotation(it.type_annotation.as_deref());
                });
            }

            T::TSTypeLiteral(it) => {
                self.node(of(Kind::ObjectType), |draft| {
                    draft.type_members(&it.members)
                });
            }
            T::TSFunctionType(it) => self.node(of(Kind::ObjectType), |draft| {
                let signature = SignatureSyntax {
                    type_parameters: it.type_parameters.as_deref(),
                    receiver: it.this_param.as_deref(),
                    parameters: &it.params,
                    result: Some(&it.return_type),
                };
                draft.nameless_signature(Kind::CallSignature, it.span, signature);
            }),
            T::TSConstructorType(it) => self.node(of(Kind::ObjectType), |draft| {
                let signature = SignatureSyntax {
                    type_parameters: it.type_parameters.as_deref(),
                    receiver: None,
                    parameters: &it.params,
                    result: Some(&it.return_type),
                };
                draft.nameless_signature(Kind::ConstructSignature, it.span, signature);
            }),
        }
    }

    fn type_operand(&mut self, head: Head<'s>, operand: &TSType<'s>) {
        self.node(head, |draft| draft.ty(Role::Type, operand));
    }

    fn type_list(&mut self, head: Head<'s>, types: &[TSType<'s>]) {
        self.node(head, |draft| {
            for ty in types {
                draft.ty(Role::Item, ty);
            }
        });
    }

    fn literal_type(&mut self, role: Role, literal: &TSLiteral<'s>) {
        let of = |kind| head(kind, role, literal.span());
        match literal {
            TSLiteral::BooleanLiteral(it) => self.boolean(role, it),
            TSLiteral::NumericLiteral(it) => self.number(role, it.value, it.span),
            TSLiteral::BigIntLiteral(it) => self.leaf(of(Kind::BigInt).word(it.value.as_str())),
            TSLiteral::StringLiteral(it) => self.leaf(of(Kind::String).word(it.value.as_str())),
            TSLiteral::TemplateLiteral(it) => self.template_literal(role, it),
            TSLiteral::UnaryExpression(it) => self.unary(role, it),
        }
    }

    fn tuple_element(&mut self, element: &TSTupleElement<'s>, flags: Flags) {
        let (ty, flags) = match element {
            TSTupleElement::TSOptionalType(it) => (&it.type_annotation, flags | Flags::OPTIONAL),
            TSTupleElement::TSRestType(it) => (&it.type_annotation, flags | Flags::REST),
            plain => (plain.to_ts_type(), flags),
        };
        match ty {
            TSType::TSNamedTupleMember(it) => {
                self.tuple_element(&it.element_type, flags | Flags::OPTIONAL.when(it.optional));
            }
            _ => {
                let node = head(Kind::TupleElement, Role::Item, element.span());
                self.type_operand(node.flags(flags), ty);
            }
        }
    }

    fn mapped_type(&mut self, role: Role, it: &TSMappedType<'s>) {
        let modifier = |written, added, removed| match written {
            None => Flags::empty(),
            Some(TSMappedTypeModifierOperator::Minus) => removed,
            Some(_) => added,
        };
        let flags = modifier(it.optional, Flags::OPTIONAL, Flags::REQUIRED)
            | modifier(it.readonly, Flags::READONLY, Flags::MUTABLE);
        self.node(
            head(Kind::MappedType, role, it.span).flags(flags),
            |draft| {
                let key = head(Kind::TypeParameter, Role::Parameter, it.key.span);
                draft.type_operand(key.word(it.key.name.as_str()), &it.constraint);
                draft.optional_type(Role::Key, it.name_type.as_ref());
                draft.optional_type(Role::Type, it.type_annotation.as_ref());
            },
        );
    }

    pub fn reference(
        &mut self,
        role: Role,
        span: Span,
        name: &TSTypeName<'s>,
        arguments: Option<&TSTypeParameterInstantiation<'s>>,
    ) {
        self.node(head(Kind::Reference, role, span), |draft| {
            draft.type_name(name, Flags::TYPE);
            draft.type_arguments(arguments);
        });
    }

    fn type_name(&mut self, name: &TSTypeName<'s>, flags: Flags) {
        match name {
            TSTypeName::IdentifierReference(it) => self.name(Role::Subject, it, flags),
            TSTypeName::QualifiedName(it) => self.qualified_name(Role::Subject, it, flags),
            TSTypeName::ThisExpression(it) => {
                self.leaf(head(Kind::This, Role::Subject, it.span).word("this"));
            }
        }
    }

    pub fn qualified_name(&mut self, role: Role, name: &TSQualifiedName<'s>, flags: Flags) {
        let member = head(Kind::Member, role, name.span).word(name.right.name.as_str());
        self.node(member.flags(flags), |draft| {
            draft.type_name(&name.left, Flags::NAMESPACE.when(!flags.is_empty()));
        });
    }

    fn imported(
        &mut self,
        import: &TSImportType<'s>,
        qualifier: Option<&TSImportTypeQualifier<'s>>,
        flags: Flags,
    ) {
        let of = |kind| head(kind, Role::Subject, import.span);
        let (name, left) = match qualifier {
            Some(TSImportTypeQualifier::Identifier(name)) => (name.name, None),
            Some(TSImportTypeQualifier::QualifiedName(it)) => (it.right.name, Some(&it.left)),
            None => {
                let module = of(Kind::Import).word(import.source.value.as_str());
                return self.leaf(module.flags(Flags::NAMESPACE));
            }
        };
        self.node(of(Kind::Member).word(name.as_str()).flags(flags), |draft| {
            draft.imported(import, left, Flags::NAMESPACE.when(!flags.is_empty()));
        });
    }

    pub fn type_arguments(&mut self, arguments: Option<&TSTypeParameterInstantiation<'s>>) {
        for argument in arguments.iter().flat_map(|it| &it.params) {
            self.ty(Role::TypeArgument, argument);
        }
    }

    pub fn type_parameters(&mut self, parameters: Option<&TSTypeParameterDeclaration<'s>>) {
        for parameter in parameters.iter().flat_map(|it| &it.params) {
            let flags = Flags::CONST.when(parameter.r#const);
            self.type_parameter(Role::TypeParameter, parameter, flags);
        }
    }

    fn type_parameter(&mut self, role: Role, it: &TSTypeParameter<'s>, flags: Flags) {
        let node = head(Kind::TypeParameter, role, it.span).word(it.name.name.as_str());
        self.node(node.flags(flags), |draft| {
            draft.optional_type(Role::Type, it.constraint.as_ref());
            draft.optional_type(Role::Value, it.default.as_ref());
        });
    }
}
