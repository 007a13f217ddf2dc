//! Puts Go's packages, files and declarations in the graph.

use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use codewake_extract::go::{Outline, is_exported};
use smol_str::{SmolStr, format_smolstr};

use super::links::Links;
use crate::go::ids;
use crate::go::program::{DeclRef, Directory, Imported, Origin, Program, SourceFile};
use crate::graph::{Edge, Graph, Key, Relation, Symbol, Traits};

pub fn put_packages(program: &Program, directory: &Directory, graph: &mut Graph) {
    let import_path = program.modules.import_path(&directory.path);
    let module = program.modules.holding(&directory.path);
    let is_nested = module.is_some_and(|(root, _)| !root.is_empty());
    for name in directory.packages() {
        let importable = directory.package.as_ref() == Some(name);
        let only_tests = directory
            .files
            .iter()
            .all(|file| file.is_test || file.package() != name);
        let symbol = Symbol {
            path: directory.path.clone(),
            package: name.clone(),
            signature: import_path
                .as_deref()
                .filter(|_| importable)
                .unwrap_or_default()
                .into(),
            traits: only_if(only_tests, Traits::TEST) | only_if(is_nested, Traits::NESTED_MODULE),
            ..Symbol::new(
                ids::package_id(&directory.path, name),
                NodeKind::Package,
                name.clone(),
            )
        };
        graph.put(symbol, Arc::default());
    }
}

pub fn remove_packages(directory: &Directory, graph: &mut Graph) {
    for name in directory.packages() {
        graph.remove(Key::of(&ids::package_id(&directory.path, name)));
    }
}

pub fn put_file(program: &Program, file: &SourceFile, graph: &mut Graph) {
    let mut edges = Vec::new();
    if !file.package().is_empty() {
        edges.push(Edge::new(
            Relation::Within,
            Key::of(&ids::package_id(file.directory(), file.package())),
            0,
        ));
    }
    for import in program.imports(file) {
        let to = match import.target {
            Imported::Known(directory, name) if directory.origin == Origin::Own => {
                Key::of(&ids::package_id(&directory.path, name))
            }
            Imported::Known(directory, _) => {
                require(&ids::external_id(directory.outside_path(), ""), graph)
            }
            Imported::Outside(import_path) => require(&ids::external_id(import_path, ""), graph),
        };
        edges.push(Edge::new(Relation::Imports, to, import.line - 1));
    }

    let embeds = file
        .facts
        .decls
        .iter()
        .any(|placed| !placed.decl.embed_patterns.is_empty());
    let symbol = Symbol {
        path: file.path.clone(),
        package: file.package().clone(),
        signature: file.build.label.clone(),
        doc_line: 1,
        start_line: 1,
        end_line: file.facts.line_count,
        traits: file_traits(file)
            | only_if(file.facts.uses_cgo(), Traits::FOREIGN_CODE)
            | only_if(embeds, Traits::EMBEDS_FILES)
            | only_if(file.is_incomplete, Traits::INCOMPLETE),
        hashes: file.facts.hashes,
        ..Symbol::new(ids::file_id(&file.path), NodeKind::File, file.path.clone())
    };
    graph.put(symbol, Edge::sorted(edges));
}

pub fn put_decl(found: DeclRef, links: &Links, graph: &mut Graph) {
    let (decl, line) = (found.decl(), found.placed.line);
    let placed = |symbol: Symbol, line: u32, outline: &Outline| Symbol {
        path: found.file.path.clone(),
        package: found.file.package().clone(),
        signature: outline.signature.clone(),
        doc_line: line - outline.doc_lines,
        start_line: line,
        end_line: line + outline.height,
        traits: symbol.traits
            | file_traits(found.file)
            | only_if(is_exported(symbol.short_name()), Traits::EXPORTED),
        hashes: outline.hashes,
        ..symbol
    };

    let id = ids::decl_id(found);
    let (kind, traits) = match decl.kind {
        NodeKind::Interface => (NodeKind::Method, Traits::ABSTRACT),
        _ => (NodeKind::Field, Traits::empty()),
    };
    for (member, node) in decl.members.iter().zip(&links.members) {
        let Some(node) = node else { continue };
        let name = format_smolstr!("{}.{}", decl.name, member.name);
        let symbol = Symbol {
            traits,
            ..Symbol::new(ids::member_id(&id, &member.name), kind, name)
        };
        graph.put(
            placed(symbol, line + member.offset, &member.outline),
            node.edges.clone(),
        );
    }

    let symbol = Symbol {
        traits: role(found),
        ..Symbol::new(id, decl.kind, found.name())
    };
    graph.put(
        placed(symbol, line, &decl.outline),
        links.node.edges.clone(),
    );
    for id in &links.externals {
        require(id, graph);
    }
}

fn require(id: &SmolStr, graph: &mut Graph) -> Key {
    let key = Key::of(id);
    graph.require(key, || ids::outside_symbol(id));
    key
}

fn file_traits(file: &SourceFile) -> Traits {
    only_if(file.is_test, Traits::TEST) | only_if(file.facts.generated, Traits::GENERATED)
}

/// What the runtime or `go test` does with a declaration unasked.
fn role(found: DeclRef) -> Traits {
    let decl = found.decl();
    let starts_with = |prefix| {
        decl.name
            .strip_prefix(prefix)
            .is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase))
    };
    match decl.kind {
        NodeKind::Var => {
            only_if(decl.runs_at_load, Traits::INITIALIZER)
                | only_if(!decl.embed_patterns.is_empty(), Traits::EMBEDS_FILES)
        }
        NodeKind::Function if decl.name == "init" => Traits::INITIALIZER,
        NodeKind::Function if found.file.is_test => match decl.name.as_str() {
            "TestMain" if !decl.outline.signature.ends_with(".T)") => Traits::INITIALIZER,
            _ => {
                only_if(
                    ["Test", "Example", "Fuzz"].into_iter().any(starts_with),
                    Traits::TEST_ENTRY,
                ) | only_if(starts_with("Benchmark"), Traits::BENCHMARK)
            }
        },
        _ => Traits::empty(),
    }
}

fn only_if(condition: bool, traits: Traits) -> Traits {
    if condition { traits } else { Traits::empty() }
}
