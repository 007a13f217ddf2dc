//! What a reviewer should see though it compiles: other keys in serialized data, and a later Go.

use bumpalo::Bump;
use codewake_contracts::analysis::{Notice, NoticeKind};
use codewake_contracts::graph::NodeKind;
use codewake_engine::FileChange;
use codewake_engine::language::{Findings, Inquiry, Role};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::program::{DeclRef, Program};
use crate::syntax::ast::{Expr, Field, Header};
use crate::syntax::literal::quoted_words;
use crate::syntax::{Module, is_exported};

/// The tags that name a field in stored or sent data, and what a sentence calls each format.
const FORMATS: [(&str, &str); 12] = [
    ("json", "JSON"),
    ("xml", "XML"),
    ("yaml", "YAML"),
    ("toml", "TOML"),
    ("bson", "BSON"),
    ("cbor", "CBOR"),
    ("msgpack", "MessagePack"),
    ("mapstructure", "mapstructure"),
    ("db", "database"),
    ("form", "form"),
    ("url", "URL"),
    ("hcl", "HCL"),
];

pub fn find(before: &Program, after: &Program, inquiry: &Inquiry) -> Findings {
    let mut findings = Findings::default();
    for file in inquiry.files {
        if let Some(notice) = raised_minimum(file) {
            findings.grown.push(file.path.clone());
            findings.notices.push(notice);
        }

        if file.claim().is_none_or(|claim| claim.role != Role::Source) {
            continue;
        }
        let structs = (after.decls(&file.path)).filter(|new| new.decl().kind == NodeKind::Struct);
        for new in structs {
            let namesakes = before.directory(&new.directory.path).into_iter();
            let old = (namesakes.flat_map(|directory| directory.named(new.name_hash())))
                .min_by_key(|old| old.file.build != new.file.build);
            if let Some(old) = old.filter(|old| old.decl().header != new.decl().header) {
                findings.notices.extend(changed_keys(old, new));
            }
        }
    }
    findings
}

fn raised_minimum(file: &FileChange) -> Option<Notice> {
    let old: &Module = file.before.as_ref()?.content()?;
    let new: &Module = file.after.as_ref()?.content()?;
    let (was, is) = (old.go_version()?, new.go_version()?);

    // A workspace has no path, and no importer reads it.
    (!new.path.is_empty() && new.go_release() > old.go_release()).then(|| Notice {
        kind: NoticeKind::MinimumVersion,
        file: file.path.to_string(),
        line: new.go_line,
        reason: format!("The minimum Go rose from {was} to {is}."),
    })
}

fn changed_keys(old: DeclRef, new: DeclRef) -> Vec<Notice> {
    let arena = Bump::new();
    let [Header::Type(was), Header::Type(is)] =
        [old, new].map(|it| it.decl().unpack_header(&arena))
    else {
        return Vec::new();
    };
    let members = new.decl().members.iter();
    let offsets: FxHashMap<&str, u32> = members.map(|it| (it.name.as_str(), it.offset)).collect();

    let mut changes = Vec::new();
    compare_structs(&was.ty, &is.ty, "", &mut changes);
    let notice = |KeyChange {
                      field,
                      format,
                      old,
                      new: key,
                  }| {
        let outermost = field.split('.').nth(1).and_then(|name| offsets.get(name));
        Notice {
            kind: NoticeKind::WireFormat,
            file: new.file.path.to_string(),
            line: new.placed.line + outermost.unwrap_or(&0),
            reason: format!(
                "The {format} key of {}{field} went from {old} to {key}.",
                new.name()
            ),
        }
    };
    changes.into_iter().map(notice).collect()
}

struct KeyChange {
    /// The way to it from its type: `.Owner.Name`.
    field: String,
    format: &'static str,
    old: String,
    new: String,
}

fn compare_structs(old: &Expr, new: &Expr, holder: &str, changes: &mut Vec<KeyChange>) {
    let (old, new) = match (old, new) {
        (Expr::Struct(old), Expr::Struct(new)) => (named(old), named(new)),
        (Expr::Slice(old), Expr::Slice(new))
        | (Expr::Unary(_, old), Expr::Unary(_, new))
        | (Expr::Map(_, old), Expr::Map(_, new)) => {
            return compare_structs(old, new, holder, changes);
        }
        _ => return,
    };
    let [old_by_name, new_by_name] =
        [&old, &new].map(|it| FxHashMap::from_iter(it.iter().copied()));
    let formats = (FORMATS.into_iter())
        .filter(|(tag, _)| {
            old.iter()
                .any(|(_, field)| written_key(field, tag).is_some())
        })
        .collect_vec();

    for (position, &(name, is)) in new.iter().enumerate().filter(|(_, it)| is_exported(it.0)) {
        // A field of a new name, in the place and of the line of one that is gone, was renamed.
        let renamed = old.get(position).copied().filter(|(gone, was)| {
            !new_by_name.contains_key(gone)
                && was.ty.type_name().map(|it| &it.name) == is.ty.type_name().map(|it| &it.name)
        });
        let kept = old_by_name.get(name).map(|&was| (name, was));
        let Some((old_name, was)) = kept.or(renamed).filter(|it| is_exported(it.0)) else {
            continue;
        };

        let field = format!("{holder}.{name}");
        // Encoders take any struct, so a first tag may change a key too. Beside the tags of another
        // format, it more likely adds one.
        let first_tags = FORMATS.into_iter().filter(|&(tag, _)| {
            (tag == "json" || formats.is_empty()) && written_key(is, tag).is_some()
        });
        for (tag, format) in formats.iter().copied().chain(first_tags).unique() {
            let (old, new) = (key(old_name, was, tag), key(name, is, tag));
            if old != new && old != "-" {
                let field = field.clone();
                changes.push(KeyChange {
                    field,
                    format,
                    old,
                    new,
                });
            }
        }
        compare_structs(&was.ty, &is.ty, &field, changes);
    }
}

fn named<'a>(fields: &'a [Field<'a>]) -> Vec<(&'a str, &'a Field<'a>)> {
    let names = fields.iter().flat_map(|field| {
        let embedded = field.ty.type_name().filter(|_| field.names.is_empty());
        let names = field.names.iter().chain(embedded.map(|ident| &ident.name));
        names.map(move |&name| (name, field))
    });
    names.collect()
}

fn key(name: &str, field: &Field, tag: &str) -> String {
    match written_key(field, tag) {
        Some(key) if !key.is_empty() => key,
        _ if matches!(tag, "yaml" | "bson" | "db") => name.to_lowercase(),
        _ => name.to_owned(),
    }
}

/// The `name` of `json:"name,omitempty"`.
fn written_key(field: &Field, tag: &str) -> Option<String> {
    let words = quoted_words(&field.tag.replace(":\"", " \""));
    let (_, value) = words.iter().tuples().find(|(name, _)| *name == tag)?;
    value.split(',').next().map(str::to_owned)
}
