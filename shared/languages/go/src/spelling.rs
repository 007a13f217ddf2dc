//! A resolved type as Go would write it, with outside packages by their whole paths.

use itertools::Itertools;

use crate::syntax::ast::Direction;
use crate::syntax::is_exported;
use crate::types::Type;

pub fn spell(ty: Type) -> String {
    let list = |types: &[Type]| types.iter().copied().map(spell).join(", ");
    let args = |args: &[Type]| {
        if args.is_empty() {
            String::new()
        } else {
            format!("[{}]", list(args))
        }
    };
    match ty {
        Type::Unknown | Type::Local(_) => "?".to_owned(),
        Type::Basic(name) => name.to_owned(),
        Type::Untyped(_) => format!("untyped {}", spell(ty.defaulted())),
        Type::Pointer(pointee) => format!("*{}", spell(*pointee)),
        Type::Slice(element) => format!("[]{}", spell(*element)),
        Type::Array(Some(length), element) => format!("[{length}]{}", spell(*element)),
        Type::Array(None, element) => format!("[?]{}", spell(*element)),
        Type::Map([key, value]) => format!("map[{}]{}", spell(*key), spell(*value)),
        Type::Chan(Direction::Both, element) => format!("chan {}", spell(*element)),
        Type::Chan(Direction::Send, element) => format!("chan<- {}", spell(*element)),
        Type::Chan(Direction::Receive, element) => format!("<-chan {}", spell(*element)),
        Type::Func(signature) => {
            let params = match signature.params {
                [fixed @ .., Type::Slice(rest)] if signature.variadic => fixed
                    .iter()
                    .copied()
                    .map(spell)
                    .chain([format!("...{}", spell(**rest))])
                    .join(", "),
                params => list(params),
            };
            match signature.results {
                [] => format!("func({params})"),
                [only] => format!("func({params}) {}", spell(*only)),
                results => format!("func({params}) ({})", list(results)),
            }
        }
        Type::Struct(body) => {
            format!(
                "struct{{{}}}",
                body.fields
                    .iter()
                    .map(|field| match field.tag {
                        "" => format!("{} {}", field.name, spell(field.ty)),
                        tag => format!("{} {} `{tag}`", field.name, spell(field.ty)),
                    })
                    .join("; ")
            )
        }
        Type::Interface(body) if body.methods.is_empty() && body.embedded.is_empty() => {
            "any".to_owned()
        }
        Type::Interface(body) => {
            let methods = body
                .methods
                .iter()
                .map(|(name, signature)| spell_method(name, Type::Func(signature)));
            format!(
                "interface{{{}}}",
                body.embedded
                    .iter()
                    .copied()
                    .map(spell)
                    .chain(methods)
                    .join("; ")
            )
        }
        Type::Union(terms) => terms
            .iter()
            .map(|term| format!("{}{}", if term.tilde { "~" } else { "" }, spell(term.ty)))
            .join(" | "),
        Type::Tuple(parts) => format!("({})", list(parts)),
        Type::Param(param) => param.name.to_owned(),
        Type::Named(named) if named.package.is_own() => {
            format!("{}.{}{}", named.package.name, named.name, args(named.args))
        }
        Type::Named(named) if !is_exported(named.name) => named.name.to_owned(),
        Type::Named(named) => format!(
            "{}.{}{}",
            named.package.directory.outside_path(),
            named.name,
            args(named.args)
        ),
        Type::Outside(outside) => {
            format!("{}.{}{}", outside.path, outside.name, args(outside.args))
        }
    }
}

pub fn spell_method(name: &str, signature: Type) -> String {
    spell(signature).replacen("func", name, 1)
}
