//! Lowers the top level of a file, and notes what it imports and exports.

use oxc_ast::ast::*;
use oxc_span::{GetSpan, Span};

use super::draft::{Draft, Part, Scope, head};
use super::unit::declared_in;
use crate::facts::{ASSIGNED_EXPORT, Export, Import, NAMESPACE, OWN, REQUIRED};
use crate::syntax::{Flags, Kind, Role};

/// One name that a statement takes from another module.
pub struct Taken<'s> {
    pub name: &'s str,
    pub local: &'s str,
    pub span: Span,
}

impl<'s> Draft<'s> {
    pub fn top_level(&mut self, scope: Scope<'s>, statement: &Statement<'s>) {
        self.is_module |= statement.is_module_declaration() && scope == Scope::File;
        self.doc = self.doc_at(statement.span().start);
        match statement {
            Statement::TSGlobalDeclaration(it) => self.ambient(Scope::Global, &it.body),
            Statement::TSExternalModuleDeclaration(it) => {
                if let Some(body) = &it.body {
                    self.ambient(Scope::Module(it.id.value.as_str()), body);
                }
            }
            Statement::ImportDeclaration(it) => self.import(it),
            Statement::TSImportEqualsDeclaration(it) => match required_module(it) {
                Some(specifier) => self.import_equals(it, specifier),
                None => drop(self.add_statement(scope, statement)),
            },
            _ if scope != Scope::File => drop(self.add_statement(scope, statement)),

            Statement::ExportDeclaration(it) => {
                if let Declaration::TSImportEqualsDeclaration(import) = &it.declaration
                    && let Some(specifier) = required_module(import)
                {
                    self.import_equals(import, specifier);
                    let name = import.id.name.as_str();
                    return self.export(name, name);
                }
                for node in self.add_statement(scope, statement) {
                    self.export_declared(node);
                }
            }
            Statement::ExportNamedDeclaration(it) => {
                self.export_list(&it.specifiers, None, it.span, it.export_kind);
            }
            Statement::ExportFromDeclaration(it) => {
                let from = Some(it.source.value.as_str());
                self.export_list(&it.specifiers, from, it.span, it.export_kind);
            }
            Statement::ExportAllDeclaration(it) => self.export_all(it),
            Statement::ExportDefaultDeclaration(it) => self.export_default(it),
            Statement::TSExportAssignment(it) => {
                self.export_value(ASSIGNED_EXPORT, it.span, &it.expression);
            }
            Statement::VariableDeclaration(it) => self.top_level_variables(it),
            Statement::ExpressionStatement(it) => self.top_level_expression(statement, it),
            _ => drop(self.add_statement(scope, statement)),
        }
    }

    pub fn add_statement(&mut self, scope: Scope<'s>, statement: &Statement<'s>) -> Vec<usize> {
        self.add(scope, |draft| draft.statement(statement))
    }

    /// Adds top-level nodes, and gives their indices.
    pub fn add(&mut self, scope: Scope<'s>, add: impl FnOnce(&mut Self)) -> Vec<usize> {
        let added = self.siblings(add);
        let parts = added.iter().map(|&node| Part { node, scope });
        self.parts.extend(parts);
        added
    }

    fn ambient(&mut self, scope: Scope<'s>, block: &TSModuleBlock<'s>) {
        for statement in &block.body {
            self.top_level(scope, statement);
        }
    }

    fn import(&mut self, import: &ImportDeclaration<'s>) {
        let taken = |specifier: &ImportDeclarationSpecifier<'s>| Taken {
            name: match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => it.imported.name().as_str(),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "default",
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => NAMESPACE,
            },
            local: specifier.local().name.as_str(),
            span: specifier.span(),
        };
        let names: Vec<_> = import.specifiers.iter().flatten().map(taken).collect();
        for (taken, specifier) in names.iter().zip(import.specifiers.iter().flatten()) {
            let is_type = match specifier {
                _ if import.import_kind.is_type() => true,
                ImportDeclarationSpecifier::ImportSpecifier(it) => it.import_kind.is_type(),
                _ => false,
            };
            self.imported_types.extend(is_type.then_some(taken.local));
        }
        self.bind_imports(import.source.value.as_str(), import.span, &names);
    }

    fn import_equals(&mut self, import: &TSImportEqualsDeclaration<'s>, specifier: &'s str) {
        let taken = Taken {
            name: REQUIRED,
            local: import.id.name.as_str(),
            span: import.span,
        };
        self.is_module = true;
        self.bind_imports(specifier, import.span, &[taken]);
    }

    pub fn bind_imports(&mut self, specifier: &'s str, span: Span, names: &[Taken<'s>]) {
        self.request(specifier, span, names);
        self.imports.extend(names.iter().map(|taken| Import {
            local: taken.local.into(),
            specifier: specifier.into(),
            name: taken.name.into(),
        }));
    }

    pub fn request(&mut self, specifier: &'s str, span: Span, names: &[Taken<'s>]) {
        let request = head(Kind::Request, Role::Statement, span).word(specifier);
        self.add(Scope::File, |draft| {
            draft.node(request, |draft| {
                for taken in names {
                    draft.leaf(head(Kind::Member, Role::Item, taken.span).word(taken.name));
                }
            });
        });
    }

    pub fn export(&mut self, name: &str, local: &str) {
        self.exports.push(Export {
            name: name.into(),
            specifier: None,
            original: local.into(),
            is_type_only: false,
        });
    }

    fn export_declared(&mut self, declaration: usize) {
        for index in declared_in(&self.nodes, declaration) {
            let name = self.nodes[index].word;
            self.export(name, name);
        }
    }

    fn export_list(
        &mut self,
        list: &[ExportSpecifier<'s>],
        from: Option<&'s str>,
        span: Span,
        kind: ImportOrExportKind,
    ) {
        let taken = |it: &ExportSpecifier<'s>| Taken {
            name: it.local.name().as_str(),
            local: "",
            span: it.span,
        };
        if from.is_some() || !list.is_empty() {
            self.request(
                from.unwrap_or(OWN),
                span,
                &Vec::from_iter(list.iter().map(taken)),
            );
        }
        self.exports.extend(list.iter().map(|it| Export {
            name: it.exported.name().as_str().into(),
            specifier: from.map(Into::into),
            original: it.local.name().as_str().into(),
            is_type_only: kind.is_type() || it.export_kind.is_type(),
        }));
    }

    fn export_all(&mut self, export: &ExportAllDeclaration<'s>) {
        let specifier = export.source.value.as_str();
        let whole = Taken {
            name: NAMESPACE,
            local: "",
            span: export.span,
        };
        self.request(specifier, export.span, &[whole]);
        match &export.exported {
            None => self.stars.push(specifier),
            Some(name) => self.exports.push(Export {
                name: name.name().as_str().into(),
                specifier: Some(specifier.into()),
                original: NAMESPACE.into(),
                is_type_only: export.export_kind.is_type(),
            }),
        }
    }

    fn export_default(&mut self, export: &ExportDefaultDeclaration<'s>) {
        use ExportDefaultDeclarationKind as Exported;
        if let Some(value) = export.declaration.as_expression() {
            return self.export_value("default", export.span, value);
        }

        let added = self.add(Scope::File, |draft| match &export.declaration {
            Exported::FunctionDeclaration(it) => draft.function(Role::Statement, it),
            Exported::ClassDeclaration(it) => draft.class(Role::Statement, it),
            Exported::TSInterfaceDeclaration(it) => draft.interface(it),
            _ => {}
        });
        for node in added {
            self.extend_to(node, export.span, export.declaration.span());
            if self.nodes[node].word.is_empty() {
                self.nodes[node].word = "default";
            }
            self.export("default", self.nodes[node].word);
        }
    }

    /// Exports a name that is declared elsewhere, or else declares the value.
    pub fn export_value(&mut self, name: &'s str, span: Span, value: &Expression<'s>) {
        let local = match value {
            Expression::Identifier(local) => return self.export(name, local.name.as_str()),
            _ if name == "default" || name == ASSIGNED_EXPORT => name,
            _ => self.arena.alloc_concat_strs_array(["exports.", name]),
        };
        self.declare_value(local, span, value);
        self.export(name, local);
    }

    pub fn declare_value(&mut self, name: &'s str, span: Span, value: &Expression<'s>) {
        let variable = head(Kind::Variable, Role::Statement, span).word(name);
        self.add(Scope::File, |draft| {
            draft.node(variable.flags(Flags::CONST), |draft| {
                draft.annotation_or_doc(None, span);
                draft.expression(Role::Value, value);
            });
        });
    }
}

/// The specifier of `import name = require("…")`.
fn required_module<'s>(import: &TSImportEqualsDeclaration<'s>) -> Option<&'s str> {
    match &import.module_reference {
        TSModuleReference::ExternalModuleReference(it) => Some(it.expression.value.as_str()),
        _ => None,
    }
}
