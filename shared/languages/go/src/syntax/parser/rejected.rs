//! Outlines a declaration that the parser rejected, so that a file in mid-edit keeps its symbols.
//!
//! The grammar finds its names. Each becomes a stand-in of unknown type that the parser can read.

use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use itertools::Itertools;
use tree_sitter::Node;
use xxhash_rust::xxh3::xxh3_64;

use super::{Detail, Parser, Room};
use crate::grammar::{self, Visit};
use crate::syntax::Placed;

/// A type that nothing can declare.
const UNKNOWN: &str = "_";

const MAX_SIGNATURE_BYTES: usize = 200;

/// `text` starts with the declaration's keyword, on `line`, and runs to the next declaration.
pub(super) fn outline(text: &str, line: u32, detail: Detail) -> Vec<Placed> {
    let text = without_trailing_comments(text);
    let Some(tree) = grammar::parse_fragment(text) else {
        return Vec::new();
    };
    let nodes = grammar::walk(tree.root_node()).filter_map(|visit| match visit {
        Visit::Enter(node) => Some(node),
        Visit::Leave(_) => None,
    });

    let nodes = nodes.collect_vec();
    let stand_ins = match text.split([' ', '(']).next() {
        Some("func") => Vec::from_iter(function(text, &nodes)),
        Some(keyword @ ("type" | "var" | "const")) => specs(keyword, text, &nodes),
        _ => Vec::new(),
    };
    let read = |stand_in: StandIn| stand_in.read(line, detail);
    stand_ins.into_iter().filter_map(read).collect()
}

struct StandIn<'a> {
    /// The first that parses is taken.
    spellings: Vec<String>,
    /// The text that it stands for, and how many lines below the declaration's first that starts.
    written: &'a str,
    offset: usize,
    kind: Option<NodeKind>,
}

impl StandIn<'_> {
    fn read(self, line: u32, detail: Detail) -> Option<Placed> {
        let parse = |spelling: &String| {
            let (start, mut room) = ((0, line + self.offset as u32), Room::default());
            let (mut parser, mut decls) =
                (Parser::new(spelling, start, detail, &mut room), Vec::new());
            parser.declaration(&mut decls).ok()?;
            decls.pop()
        };
        let mut placed = self.spellings.iter().find_map(parse)?;

        let head = self
            .written
            .lines()
            .next()?
            .trim_end_matches([' ', '{', '\r']);
        let decl = Arc::make_mut(&mut placed.decl);
        decl.is_outlined = true;
        decl.kind = self.kind.unwrap_or(decl.kind);
        decl.outline.signature = head[..head.floor_char_boundary(MAX_SIGNATURE_BYTES)].into();
        decl.outline.height = self.written.lines().count() as u32 - 1;
        decl.outline.hashes.body = xxh3_64(self.written.replace('\r', "").as_bytes());
        Some(placed)
    }
}

/// It keeps its signature if the error is in its body.
fn function<'a>(text: &'a str, nodes: &[Node]) -> Option<StandIn<'a>> {
    let has_receiver = text["func".len()..].trim_start().starts_with('(');
    let receiver_end = match has_receiver {
        true => nodes
            .iter()
            .find(|node| node.kind() == "parameter_list")?
            .end_byte(),
        false => 0,
    };
    let name = nodes
        .iter()
        .find(|node| node.start_byte() >= receiver_end && is_name(node))
        .filter(|name| name.start_position().row == 0)?;

    let body = nodes.iter().find(|node| node.kind() == "block");
    let body_start = body
        .map(Node::start_byte)
        .or_else(|| text.lines().next()?.rfind('{'));
    let signature = body_start.and_then(|start| text.get(..start));
    let unknown = format!("{}(...{UNKNOWN}) {UNKNOWN}", text.get(..name.end_byte())?);

    Some(StandIn {
        spellings: signature
            .map(|head| format!("{head} {{}}"))
            .into_iter()
            .chain([unknown])
            .collect(),
        written: text,
        offset: 0,
        kind: None,
    })
}

/// Those of a group, or else the one name after the keyword.
fn specs<'a>(keyword: &str, text: &'a str, nodes: &[Node]) -> Vec<StandIn<'a>> {
    let stand_in = |name: Node, written: &'a str| {
        let (offset, name) = (name.start_position().row, grammar::text(name, text));
        let assignment = if keyword == "const" { "=" } else { "" };
        let words = || written.split([' ', '{']).take(3);
        let kind = words().find_map(|word| match word {
            "struct" => Some(NodeKind::Struct),
            "interface" => Some(NodeKind::Interface),
            _ => None,
        });
        StandIn {
            spellings: vec![format!("{keyword} {name} {assignment} {UNKNOWN}")],
            written,
            offset,
            kind: kind.filter(|_| keyword == "type"),
        }
    };

    if !text[keyword.len()..].trim_start().starts_with('(') {
        let name = nodes
            .iter()
            .find(|node| is_name(node) && node.start_position().row == 0);
        return Vec::from_iter(name.map(|&name| stand_in(name, text)));
    }

    let (mut found, mut end) = (Vec::new(), 0);
    for &spec in nodes {
        let is_spec = matches!(
            spec.kind(),
            "type_spec" | "type_alias" | "var_spec" | "const_spec"
        );
        if is_spec && spec.start_byte() >= end {
            let names = grammar::field(spec, "name").into_iter().filter(is_name);
            found.extend(names.map(|name| stand_in(name, grammar::text(spec, text))));
            end = spec.end_byte();
        }
    }
    found
}

fn is_name(node: &Node) -> bool {
    matches!(
        node.kind(),
        "identifier" | "field_identifier" | "type_identifier"
    ) && !node.is_missing()
}

/// They belong to the next declaration.
fn without_trailing_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_end();
        match text.rsplit_once('\n') {
            Some((rest, last)) if last.starts_with("//") => text = rest,
            _ => return text,
        }
    }
}
