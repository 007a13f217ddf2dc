//! Shares a file's text out among its declarations, for their signatures and hashes.

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::Hashes;
use itertools::Itertools;
use smol_str::SmolStr;

use super::blocks::Blocks;
use super::fingerprint::Fingerprint;
use super::layout::Layout;
use super::nesting::Nesting;
use super::spelling::{self, joined};
use crate::mark::Span;
use crate::outline::{is_container, is_value};

/// What one block gives up to the declarations inside it.
#[derive(Default)]
struct Contents {
    cuts: Vec<Span>,
    /// The names of its fields and constants.
    values: Vec<SmolStr>,
    /// Where its body starts, or that of a type that its header defines.
    body: usize,
}

/// Gives each declaration the signature and hashes of its own text, and returns the hashes of the rest.
pub fn summarise(layout: &Layout, blocks: &Blocks, nesting: &mut Nesting) -> Hashes {
    let contents = contents(blocks, nesting);

    // The names that one block declares share its text, which is read once.
    let drafts = &mut nesting.drafts;
    for drafts in drafts.chunk_by_mut(|left, right| left.block == right.block) {
        let first = &drafts[0];
        let (name, kind) = (first.declaration.short_name(), first.declaration.kind);
        let Contents { cuts, values, body } = &contents[first.block];

        let mut print = Fingerprint::new(layout, name, *body, is_container(kind));
        print.read_around(first.extent, cuts);
        if matches!(kind, NodeKind::Struct | NodeKind::Enum) {
            values.iter().for_each(|value| print.count_member(value));
        }
        let hashes = print.finish(first.is_open);
        let header = Span::new(blocks.all[first.block].span.start, *body);
        let header = spelling::signature(layout, header);

        for draft in drafts {
            let late_name = (draft.name.start >= *body).then(|| draft.name.of(layout.text));
            draft.declaration.signature = joined(&header, " … ", late_name.unwrap_or_default());
            draft.declaration.hashes = hashes;
        }
    }
    file_hashes(layout, &blocks.statements, &contents[0].cuts)
}

/// One for each block.
fn contents(blocks: &Blocks, nesting: &Nesting) -> Vec<Contents> {
    let contents = blocks.all.iter().map(|block| Contents {
        body: block.header_end(),
        ..Contents::default()
    });
    let mut contents = contents.collect_vec();

    // Backwards, so that the first type in a header has the last word.
    for block in blocks.all.iter().rev() {
        if let Some(body) = block.body
            && block.core < blocks.all[block.parent].header_end()
            && block.names.iter().all(|(_, kind)| kind.is_type())
        {
            contents[block.parent].body = body;
        }
    }

    for draft in &nesting.drafts {
        let holder = nesting.holders[blocks.all[draft.block].parent];
        let holder = holder.map_or(0, |holder| nesting.drafts[holder].block);
        let contents = &mut contents[holder];
        // A property among a constructor's parameters is part of its class's header too.
        let is_value = is_value(draft.declaration.kind);
        if holder == 0 || !is_value || draft.name.start >= contents.body {
            contents.cuts.push(draft.extent);
        }
        if is_value {
            contents.values.push(draft.declaration.short_name().into());
        }
    }
    contents
}

/// The body is the file's statements. The header is all that lies in no declaration.
fn file_hashes(layout: &Layout, statements: &[Span], declarations: &[Span]) -> Hashes {
    let mut rest = Fingerprint::new(layout, "", 0, true);
    rest.read_around(Span::new(0, layout.text.len()), declarations);
    let rest = rest.finish(false);

    let mut code = Fingerprint::new(layout, "", 0, true);
    for &statement in statements {
        let first = declarations.partition_point(|it| it.end <= statement.start);
        let inside = declarations[first..].partition_point(|it| it.start < statement.end);
        code.read_around(statement, &declarations[first..first + inside]);
    }
    Hashes {
        header: rest.body,
        body: code.finish(false).body,
        comment: rest.comment,
    }
}
