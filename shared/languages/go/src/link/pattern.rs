//! A method's signature as a row of hashes, which compares by equality or, with type parameters,
//! by unification.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::check::{Checker, Method};
use crate::syntax::is_exported;
use crate::types::{Signature, Type};

/// Aliases can nest into a type far larger than its source. Only this much of one is compared.
const MAX_TOKENS: usize = 400;

/// The nodes of a type's tree, each before its parts.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pattern(Box<[Token]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Token {
    /// A type parameter, by position.
    Param(u16),
    /// All that tells a type from others but its parts, and how many tokens those take.
    Type(#[serde(with = "postcard::fixint::le")] u32, u16),
}

impl Pattern {
    pub fn of<'a>(signature: &'a Signature<'a>, checker: &mut Checker<'a>) -> Self {
        let mut tokens = Vec::new();
        flatten(Type::Func(signature), checker, &mut tokens);
        Self(tokens.into())
    }
}

pub fn selector(method: &Method) -> u64 {
    let arity = method.signature.params.len() << 16 | method.signature.results.len();
    let name = mix(arity as u64, method.name);
    if is_exported(method.name) {
        name
    } else {
        mix(name ^ method.package.directory.hash.0, method.package.name)
    }
}

fn flatten<'a>(ty: Type<'a>, checker: &mut Checker<'a>, tokens: &mut Vec<Token>) {
    if let Type::Param(param) = ty {
        return tokens.push(Token::Param(param.index as u16));
    }

    let ty = checker.spelled_out(ty);
    let start = tokens.len();
    tokens.push(Token::Param(0));
    for part in ty.parts() {
        if tokens.len() < MAX_TOKENS {
            flatten(part, checker, tokens);
        }
    }
    tokens[start] = Token::Type(head(ty) as u32, (tokens.len() - start - 1) as u16);
}

fn head(ty: Type) -> u64 {
    let parts = ty.parts().len() as u64;
    match ty {
        Type::Basic(name) => mix(0, name),
        Type::Pointer(_) => mix(0, "*"),
        Type::Slice(_) => mix(0, "[]"),
        Type::Map(_) => mix(0, "map"),
        Type::Array(length, _) => mix(length.map_or(u64::MAX, u64::from), "array"),
        Type::Chan(direction, _) => mix(direction as u64, "chan"),
        Type::Func(signature) => mix(
            parts << 32 | signature.params.len() as u64,
            if signature.variadic {
                "func..."
            } else {
                "func"
            },
        ),
        Type::Struct(body) => body
            .fields
            .iter()
            .flat_map(|field| [field.name, field.tag])
            .fold(mix(parts, "struct"), mix),
        Type::Interface(body) => body
            .methods
            .iter()
            .map(|method| method.0)
            .fold(mix(parts, "interface"), mix),
        Type::Named(named) if named.package.is_own() => mix(
            mix(named.package.directory.hash.0, named.package.name),
            named.name,
        ),
        Type::Named(named) => mix(
            mix(parts, named.package.directory.outside_path()),
            named.name,
        ),
        Type::Outside(outside) => mix(mix(parts, outside.path), outside.name),
        Type::Unknown
        | Type::Untyped(_)
        | Type::Union(_)
        | Type::Tuple(_)
        | Type::Local(_)
        | Type::Param(_) => parts,
    }
}

fn mix(seed: u64, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), seed)
}

/// What the type parameters of a contract and of an offer must be for the two to fit.
#[derive(Default)]
pub struct Bindings<'a> {
    required: Vec<(u16, &'a [Token])>,
    offered: Vec<(u16, &'a [Token])>,
}

impl<'a> Bindings<'a> {
    pub fn unify(&mut self, required: &'a Pattern, offered: &'a Pattern) -> bool {
        let (mut required, mut offered) = (&*required.0, &*offered.0);
        while let (Some(&left), Some(&right)) = (required.first(), offered.first()) {
            let (fits, left_len, right_len) = match (left, right) {
                (Token::Param(param), _) => (
                    bind(&mut self.required, param, subtree(offered)),
                    1,
                    subtree(offered).len(),
                ),
                (_, Token::Param(param)) => (
                    bind(&mut self.offered, param, subtree(required)),
                    subtree(required).len(),
                    1,
                ),
                (Token::Type(left, _), Token::Type(right, _)) => (left == right, 1, 1),
            };
            if !fits {
                return false;
            }
            (required, offered) = (&required[left_len..], &offered[right_len..]);
        }
        true
    }

    /// Whether the offer fits only with certain type arguments.
    pub fn narrowed_offer(&self) -> bool {
        !self.offered.is_empty()
    }
}

fn subtree(tokens: &[Token]) -> &[Token] {
    match tokens[0] {
        Token::Param(_) => &tokens[..1],
        Token::Type(_, parts) => &tokens[..=usize::from(parts)],
    }
}

fn bind<'a>(bindings: &mut Vec<(u16, &'a [Token])>, param: u16, argument: &'a [Token]) -> bool {
    if let Some(&(_, bound)) = bindings.iter().find(|binding| binding.0 == param) {
        return bound == argument;
    }
    bindings.push((param, argument));
    true
}
