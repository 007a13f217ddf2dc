//! Types in JavaScript's comments. Each is rewritten as TypeScript and lowered as if it stood in the code.

use itertools::Itertools;
use oxc_ast::ast::Statement;
use oxc_parser::Parser;
use oxc_span::{SourceType, Span};

use super::draft::{Draft, Scope, head};
use crate::syntax::{Kind, Role};

/// A longer comment is taken for prose.
const MAX_LENGTH: usize = 16 << 10;

/// The text of a `/** … */` comment.
#[derive(Clone, Copy, Default)]
pub struct Doc<'s>(&'s str);

/// `@word {ty} name`
#[derive(Clone, Copy)]
pub struct Tag<'s> {
    word: &'s str,
    pub ty: Option<&'s str>,
    name: &'s str,
    pub is_optional: bool,
    /// All that follows the type.
    rest: &'s str,
}

impl<'s> Doc<'s> {
    pub fn ty(self) -> Option<&'s str> {
        self.tag(&["type"])?.ty
    }

    pub fn result(self) -> Option<&'s str> {
        self.tag(&["returns", "return"])?.ty
    }

    pub fn receiver(self) -> Option<&'s str> {
        self.tag(&["this"])?.ty
    }

    pub fn is_private(self) -> bool {
        self.tag(&["private"]).is_some()
    }

    pub fn parameter(self, name: &str) -> Option<Tag<'s>> {
        self.tags()
            .find(|tag| tag.word == "param" && tag.name == name)
    }

    fn tag(self, words: &[&str]) -> Option<Tag<'s>> {
        self.tags().find(|tag| words.contains(&tag.word))
    }

    fn tags(self) -> impl Iterator<Item = Tag<'s>> {
        let text = self.0;
        let starts = text.match_indices('@').map(|(at, _)| at);
        let starts = starts.filter(move |&at| text[..at].ends_with([' ', '\t', '\n', '*']));
        let bounds = starts.chain([text.len()]).tuple_windows();
        bounds.map(move |(start, end)| Tag::parse(&text[start + 1..end]))
    }

    /// The names of `@template T, U`, each with its constraint.
    fn templates(self) -> impl Iterator<Item = (&'s str, Option<&'s str>)> {
        let tags = self.tags().filter(|tag| tag.word == "template");
        tags.flat_map(|tag| {
            let list = tag.rest.split(['\n', '-']).next().unwrap_or_default();
            let names = list.split(',').map(leading_name);
            let names = names.filter(|name| !name.is_empty());
            names.map(move |name| (name, tag.ty))
        })
    }

    /// Its `@typedef`, `@callback` and `@import` tags as statements.
    fn statements(self) -> Vec<String> {
        let tags: Vec<_> = self.tags().collect();
        let generics = self.templates().map(|(name, _)| name).join(",");
        let generics = match generics.is_empty() {
            true => generics,
            false => format!("<{generics}>"),
        };

        let statement = |(position, tag): (usize, &Tag)| {
            let own = tags[position + 1..].iter();
            let own = own.take_while(|tag| !matches!(tag.word, "typedef" | "callback"));
            let fields = |words: &[&str]| {
                let fields = own.clone().filter(|tag| words.contains(&tag.word));
                fields.filter_map(Tag::field).join(",")
            };
            let ty = match (tag.word, tag.ty) {
                ("import", names) => {
                    let names = names.map(|it| format!("{{{it}}}")).unwrap_or_default();
                    let from = tag.rest.lines().next().unwrap_or_default();
                    return Some(format!("import type {} {from}", without_margin(&names)));
                }
                ("typedef", None | Some("Object" | "object")) => {
                    format!("{{{}}}", fields(&["property", "prop"]))
                }
                ("typedef", Some(ty)) => typescript(ty),
                ("callback", _) => {
                    let mut results = own
                        .clone()
                        .filter(|tag| matches!(tag.word, "returns" | "return"));
                    let result = results
                        .find_map(|tag| tag.ty)
                        .map_or("void".into(), typescript);
                    format!("({})=>{result}", fields(&["param"]))
                }
                _ => return None,
            };
            Some(format!("export type {}{generics}={ty}", tag.name))
        };
        tags.iter().enumerate().filter_map(statement).collect()
    }
}

impl<'s> Tag<'s> {
    fn parse(text: &'s str) -> Self {
        let word = leading_name(text);
        let after = text.strip_prefix(word).unwrap_or_default().trim_start();
        let (ty, rest) = match closing_brace(after) {
            Some(end) => (Some(after[1..end].trim()), after[end + 1..].trim_start()),
            None => (None, after),
        };
        Self {
            word,
            ty,
            name: leading_name(rest),
            is_optional: rest.starts_with('[') || ty.is_some_and(|ty| ty.ends_with('=')),
            rest,
        }
    }

    fn field(&self) -> Option<String> {
        let mark = if self.is_optional { "?" } else { "" };
        let ty = typescript(self.ty?);
        (!self.name.contains('.')).then(|| format!("{}{mark}:{ty}", self.name))
    }
}

fn leading_name(text: &str) -> &str {
    let text = text.trim_start_matches([' ', '[']);
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_$.".contains(c));
    &text[..end.unwrap_or(text.len())]
}

fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 1;
    for (at, byte) in text.strip_prefix('{')?.bytes().enumerate() {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        if depth == 0 {
            return Some(at + 1);
        }
    }
    None
}

fn without_margin(text: &str) -> String {
    let mut lines = text.lines();
    let first = lines.next().into_iter();
    let others = lines.map(|line| line.trim_start().trim_start_matches('*'));
    first.chain(others).join("\n")
}

fn typescript(written: &str) -> String {
    match written.trim_start_matches("...").trim_end_matches('=') {
        "*" | "?" | "Object" => "any".to_owned(),
        plain @ ("String" | "Number" | "Boolean") => plain.to_lowercase(),
        other => without_margin(other)
            .replace(".<", "<")
            .replace("Object<", "Record<")
            .replace("<*>", "<any>"),
    }
}

impl<'s> Draft<'s> {
    /// The JSDoc of the code that starts at an offset.
    pub fn doc_at(&self, offset: u32) -> Option<Doc<'s>> {
        if !self.is_javascript || self.pinned.is_some() {
            return None;
        }
        let before = self.comments.partition_point(|it| it.span.end <= offset);
        let comment = self.comments[..before].last()?;
        let text = self.source(comment.content_span());
        let defines_types = || text.contains("@typedef") || text.contains("@callback");
        let fits = comment.attached_to == offset && comment.is_jsdoc() && text.len() <= MAX_LENGTH;
        (fits && !defines_types()).then_some(Doc(text))
    }

    pub fn written_type(&mut self, role: Role, written: Option<&str>, span: Span) {
        let Some(written) = written else { return };
        let source = format!("type T=()=>{}", typescript(written));
        self.pinned_to(span, &source, |draft, statement| {
            if let Statement::TSTypeAliasDeclaration(alias) = statement
                && let oxc_ast::ast::TSType::TSFunctionType(function) = &alias.type_annotation
            {
                draft.ty(role, &function.return_type.type_annotation);
            }
        });
    }

    pub fn written_type_parameters(&mut self, doc: Doc<'s>, span: Span) {
        for (name, constraint) in doc.templates() {
            let parameter = head(Kind::TypeParameter, Role::TypeParameter, span).word(name);
            self.node(parameter, |draft| {
                draft.written_type(Role::Type, constraint, span);
            });
        }
    }

    /// Adds the types and imports that comments declare. They do not make a script a module.
    pub fn written_declarations(&mut self) {
        let was_module = self.is_module;
        for comment in self.comments.iter().filter(|it| it.is_block()) {
            let text = self.source(comment.content_span());
            if !text.starts_with('*') || text.len() > MAX_LENGTH {
                continue;
            }
            for source in Doc(text).statements() {
                self.pinned_to(comment.span, &source, |draft, statement| {
                    draft.top_level(Scope::File, statement);
                });
            }
        }
        self.is_module = was_module;
    }

    fn pinned_to(&mut self, span: Span, source: &str, add: impl FnOnce(&mut Self, &Statement<'s>)) {
        let source = self.arena.alloc_str(source);
        let parsed = Parser::new(self.arena, source, SourceType::ts()).parse();
        if let Some(statement) = parsed.program.body.first() {
            let outer = (self.pinned.replace(span), self.doc.take());
            add(self, statement);
            (self.pinned, self.doc) = outer;
        }
    }
}
