//! Draws one file in the graph.

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Edge, Graph, Key, Relation, Symbol, Traits};
use itertools::Itertools;

use super::file::{Face, File, Files, Located};
use crate::outline::{Call, Flags, is_value};
use crate::read::joined;

/// Gives the keys of its nodes.
pub(super) fn draw(file: &File, files: &Files, graph: &mut Graph) -> Vec<Key> {
    let outline = &file.outline;
    let placeholders = outline.called.iter().map(|name| {
        let id = Symbol::placeholder_id(file.language().family, name);
        let key = Key::of(&id);
        graph.require(key, || {
            Symbol::placeholder(&id).expect("a placeholder's id")
        });
        key
    });
    let placeholders = placeholders.collect_vec();
    let edge = |call: &Call, first_line: u32| {
        let offset = call.line.saturating_sub(first_line);
        Edge::new(
            Relation::Unresolved,
            placeholders[call.name as usize],
            offset,
        )
    };
    let within = |key| Edge::new(Relation::Within, key, 0);

    let whole = file_symbol(file);
    let mut keys = vec![whole.key()];
    let mut loose_calls = outline.calls.iter().map(|it| edge(it, 1)).collect_vec();

    for (position, declaration) in outline.declarations.iter().enumerate() {
        let calls = declaration.calls.iter();
        let Some(face) = file.standings[position].node else {
            loose_calls.extend(calls.map(|call| edge(call, 1)));
            continue;
        };

        let owner = file.homes[position].owner.as_ref();
        let owner = owner.map(|place| &files[&place.path].standings[place.position]);
        let parent = declaration.parent.map(|it| &file.standings[it as usize]);
        let is_part = is_value(declaration.kind) && parent.is_some_and(|it| it.node.is_some());
        let holders = owner.or(parent).map(|it| Key::of(&it.id)).into_iter();
        let holders = holders.chain((!is_part).then_some(keys[0])).map(within);
        let edges = calls.map(|call| edge(call, declaration.start_line));

        let symbol = symbol(file, position, face, &whole);
        let symbol = in_home(symbol, file, position, files);
        keys.push(symbol.key());
        graph.put(symbol, Edge::sorted(edges.chain(holders).collect()));
    }
    graph.put(whole, Edge::sorted(loose_calls));
    keys
}

fn file_symbol(file: &File) -> Symbol {
    let outline = &file.outline;
    Symbol {
        language: file.language().name.id.into(),
        path: file.path.clone(),
        package: joined(file.module(), ".", &outline.package),
        doc_line: 1,
        start_line: 1,
        end_line: outline.line_count,
        traits: Traits::FILE_SCOPED
            | Traits::TEST.only_if(file.is_test)
            | Traits::GENERATED.only_if(outline.generated)
            | Traits::INCOMPLETE.only_if(file.is_incomplete),
        hashes: outline.hashes,
        ..Symbol::new(
            Symbol::file_id(&file.path),
            NodeKind::File,
            file.path.clone(),
        )
    }
}

fn symbol(file: &File, position: usize, face: Face, whole: &Symbol) -> Symbol {
    let declaration = &file.outline.declarations[position];
    let is_test =
        declaration.is(Flags::TEST) || file.is_test && declaration.is(Flags::TEST_BY_CUSTOM);
    Symbol {
        id: file.standings[position].id.clone(),
        kind: declaration.kind,
        name: declaration.name.clone(),
        language: whole.language.clone(),
        path: file.path.clone(),
        package: joined(file.module(), ".", &declaration.package),
        signature: declaration.signature.clone(),
        doc_line: declaration.doc_line,
        start_line: declaration.start_line,
        end_line: declaration.end_line,
        traits: (whole.traits - Traits::INCOMPLETE)
            | Traits::EXPORTED.only_if(face.is_public)
            | Traits::TEST.only_if(declaration.is(Flags::AMONG_TESTS))
            | Traits::TEST_ENTRY.only_if(is_test && declaration.kind.is_callable()),
        hashes: face.hashes,
    }
}

/// Names a declaration after the type or the namespace that it is written apart from.
fn in_home(mut symbol: Symbol, file: &File, position: usize, files: &Files) -> Symbol {
    let declaration = &file.outline.declarations[position];
    match &file.homes[position].owner {
        Some(owner) if !declaration.kind.is_type() => {
            let Located {
                file,
                declaration: owner,
                ..
            } = Located::new(owner, files);
            symbol.name = joined(&owner.name, ".", declaration.short_name());
            symbol.package = joined(file.module(), ".", &owner.package);
        }
        // In `shop::total`, no type is called `shop`, and by custom none would be.
        None if declaration.is(Flags::QUALIFIED)
            && declaration.name.starts_with(char::is_lowercase) =>
        {
            symbol.name = declaration.short_name().into();
            symbol.package = declaration.context.clone();
            symbol.kind = match declaration.kind {
                NodeKind::Method => NodeKind::Function,
                NodeKind::Field => NodeKind::Var,
                other => other,
            };
        }
        _ => {}
    }
    symbol
}
