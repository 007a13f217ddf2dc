//! The tables, columns, views, types and routines that a file creates.

use std::collections::HashSet;

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::Hashes;
use smol_str::{SmolStr, format_smolstr};

use super::statement::{self, Cursor, Kind, ROUTINES, Token};
use crate::catalog::{Entry, hash};

const MAX_SIGNATURE_TOKENS: usize = 60;

/// What starts an item of a table that is no column.
pub const CONSTRAINTS: [&str; 9] = [
    "CONSTRAINT",
    "PRIMARY",
    "FOREIGN",
    "UNIQUE",
    "CHECK",
    "KEY",
    "INDEX",
    "FULLTEXT",
    "SPATIAL",
];

/// Where a file creates one name twice, the last stands.
pub fn entries(statements: &[&[Token]]) -> Vec<Entry> {
    let (mut entries, mut names) = (Vec::new(), HashSet::<SmolStr>::new());
    for &statement in statements.iter().rev() {
        let Some((kind, mut rest)) = declared(statement) else {
            continue;
        };
        let Some(name) = rest.name() else {
            continue;
        };
        if !names.insert(name.into()) {
            continue;
        }

        let named = statement.len() - rest.0.len();
        let (header, items) = match kind {
            NodeKind::Struct if rest.is_at_any(&["("]) => (0, Cursor(&rest.0[1..]).items()),
            _ => {
                let is_body = |it: &Token| it.is_any(&["AS", "BEGIN"]);
                (rest.0.iter().position(is_body).unwrap_or(0), Vec::new())
            }
        };
        let (constraints, columns): (Vec<_>, Vec<_>) =
            (items.into_iter()).partition(|item| Cursor(item).is_at_any(&CONSTRAINTS));
        let (header, body) = statement.split_at(named + header);

        let parent = entries.len();
        let mut entry = entry(kind, name.into(), statement, header);
        entry.hashes.header = fingerprint(&header[named..]);
        entry.hashes.body = match columns.is_empty() {
            true => fingerprint(body),
            false => fingerprint(constraints.into_iter().flatten()),
        };
        entries.push(entry);

        for column in columns
            .into_iter()
            .filter_map(|it| column(name, parent, it))
        {
            if names.insert(column.name.clone()) {
                entries.push(column);
            }
        }
    }
    entries
}

/// The kind of node that a statement makes, and its tokens from that one's name on.
pub fn declared(statement: &[Token]) -> Option<(NodeKind, Cursor<'_>)> {
    let (object, rest) = statement::created(statement)?;
    let kind = match object {
        _ if object.is("TABLE") => NodeKind::Struct,
        _ if object.is_any(&["VIEW", "TYPE"]) => NodeKind::Type,
        _ if object.is_any(&ROUTINES) => NodeKind::Function,
        _ => return None,
    };
    Some((kind, rest))
}

fn column(table: &str, parent: usize, tokens: &[Token]) -> Option<Entry> {
    let mut rest = Cursor(tokens);
    let name = format_smolstr!("{table}.{}", rest.name()?);
    let mut column = entry(NodeKind::Field, name, tokens, tokens);
    column.parent = Some(parent);
    column.hashes.header = fingerprint(rest.0);
    Some(column)
}

fn entry(kind: NodeKind, name: SmolStr, whole: &[Token], header: &[Token]) -> Entry {
    let mut signature = String::new();
    for token in header.iter().take(MAX_SIGNATURE_TOKENS) {
        let space = if token.is_spaced && !signature.is_empty() {
            " "
        } else {
            ""
        };
        let quote = if token.kind == Kind::Text { "'" } else { "" };
        signature.extend([space, quote, token.text.lines().next().unwrap_or(""), quote]);
    }
    Entry {
        kind,
        name,
        parent: None,
        signature: signature.into(),
        doc_line: whole[0].line,
        start_line: whole[0].line,
        end_line: whole[whole.len() - 1].end_line,
        hashes: Hashes::default(),
        contract: None,
    }
}

pub fn fingerprint<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> u64 {
    hash(tokens.into_iter().map(|token| match token.kind {
        Kind::Text => token.text.replace('\r', ""),
        _ => token.text.to_lowercase(),
    }))
}
