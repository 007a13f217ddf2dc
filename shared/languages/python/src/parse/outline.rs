//! What people see of a function or class, and the hashes that tell how it changed.

use ruff_python_ast as ast;
use ruff_python_ast::comparable::{
    ComparableArguments, ComparableDecorator, ComparableExpr, ComparableParameters, ComparableStmt,
    ComparableTypeParams,
};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::decorators::flags_of;
use super::definition::split_docstring;
use super::expression::last_name;
use super::lowering::Lowering;
use crate::facts::{Flags, Outline, hash};

impl Lowering<'_> {
    pub fn function_outline(&self, group: &[&ast::StmtFunctionDef], range: TextRange) -> Outline {
        let is_accessor = flags_of(&group[0].decorator_list).intersects(Flags::ACCESSOR);
        let shown = if is_accessor {
            group[0]
        } else {
            group[group.len() - 1]
        };
        let start = self
            .text
            .keyword_before(shown.name.start(), 1 + usize::from(shown.is_async));
        let end = shown
            .returns
            .as_deref()
            .map_or(shown.parameters.end(), Ranged::end);

        let docstring = group.iter().find_map(|it| split_docstring(&it.body).0);
        let mut outline =
            self.text
                .outline(range, TextRange::new(start, end.max(start)), docstring);
        let hashes = &mut outline.hashes;
        for function in group {
            let decorators = Vec::from_iter(
                function
                    .decorator_list
                    .iter()
                    .map(ComparableDecorator::from),
            );
            let signature = (
                function.is_async,
                flags_of(&function.decorator_list),
                function
                    .type_params
                    .as_deref()
                    .map(ComparableTypeParams::from),
                ComparableParameters::from(&*function.parameters),
                function.returns.as_deref().map(ComparableExpr::from),
            );
            hashes.header = hash((hashes.header, signature));
            hashes.body = hash((hashes.body, decorators));
            for statement in split_docstring(&function.body).1 {
                hashes.body = hash((hashes.body, ComparableStmt::from(statement)));
            }
        }
        outline
    }

    pub fn class_outline(&self, class: &ast::StmtClassDef) -> Outline {
        let start = self.text.keyword_before(class.name.start(), 1);
        let parts = [
            class.type_params.as_deref().map(Ranged::end),
            class.arguments.as_deref().map(Ranged::end),
        ];
        let end = parts
            .into_iter()
            .flatten()
            .fold(class.name.end(), TextSize::max);
        let docstring = split_docstring(&class.body).0;
        let mut outline = self
            .text
            .outline(class.range(), TextRange::new(start, end), docstring);

        let arguments = class.arguments.as_deref().filter(|it| !it.is_empty());
        outline.hashes.header = hash((
            class.type_params.as_deref().map(ComparableTypeParams::from),
            arguments.map(ComparableArguments::from),
        ));

        // The order of a record's fields is that of its constructor's parameters.
        let is_record = flags_of(&class.decorator_list).contains(Flags::DATACLASS)
            || class
                .bases()
                .iter()
                .any(|base| last_name(base) == "NamedTuple");
        let fields = self.variables.iter().filter(|_| is_record);
        let fields = Vec::from_iter(fields.map(|field| field.short_name()));
        let decorators = Vec::from_iter(class.decorator_list.iter().map(ComparableDecorator::from));
        outline.hashes.body = hash((decorators, fields, self.statements_hash, self.imports_hash));
        outline
    }
}
