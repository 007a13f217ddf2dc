//! The nodes of packages, files and declarations.

use std::iter;
use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Edge, Graph, Key, Relation, Symbol, Traits};
use codewake_engine::link::FileNode;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smol_str::format_smolstr;

use crate::callbacks::is_conventional_callback;
use crate::ids;
use crate::program::{DeclRef, Directory, Imported, Origin, Program, SourceFile, is_anonymous};
use crate::syntax::{Member, Outline, is_exported};

pub fn put_packages(program: &Program, directory: &Directory, graph: &mut Graph) {
    let import_path = program.modules.import_path(&directory.path);
    let module = program.modules.holding(&directory.path);
    let is_nested = module.is_some_and(|(root, _)| !root.is_empty());
    let is_conditional = !directory.files.iter().any(|file| file.build.is_default);
    let traits = Traits::NESTED_MODULE.only_if(is_nested)
        | Traits::CONDITIONAL.only_if(is_conditional)
        | Traits::OUTSIDE_WORKSPACE.only_if(program.modules.is_left_out(&directory.path));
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
            traits: traits | Traits::TEST.only_if(only_tests),
            ..ids::symbol(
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

pub fn file(program: &Program, file: &SourceFile) -> FileNode {
    let (mut edges, mut externals) = (Vec::new(), Vec::new());
    let mut outside = |import_path| {
        let id = ids::external_id(import_path, "");
        let key = Key::of(&id);
        externals.push(id);
        key
    };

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
            Imported::Known(directory, _) => outside(directory.outside_path()),
            Imported::Outside(import_path) => outside(import_path),
        };
        edges.push(Edge::new(Relation::Imports, to, import.line - 1));
    }

    let symbol = Symbol {
        path: file.path.clone(),
        package: file.package().clone(),
        signature: file.build.label.clone(),
        doc_line: 1,
        start_line: 1,
        end_line: file.facts.line_count,
        traits: file_traits(file)
            | Traits::FOREIGN_CODE.only_if(file.facts.uses_cgo())
            | Traits::EMBEDS_FILES.only_if(file.embeds_files)
            | Traits::INCOMPLETE.only_if(file.is_incomplete),
        hashes: file.facts.hashes,
        ..ids::symbol(
            Symbol::file_id(&file.path),
            NodeKind::File,
            file.path.clone(),
        )
    };
    FileNode {
        symbol,
        edges,
        externals,
    }
}

/// The members that have a node, by position. A blank or repeated one has none.
pub fn named_members(found: DeclRef<'_>) -> impl Iterator<Item = (usize, &Member)> {
    let members = found.decl().members.iter().enumerate();
    members
        .filter(|(_, member)| member.name != "_")
        .unique_by_with_hasher(|&(_, member)| member.name.as_str(), FxBuildHasher)
}

/// The declaration's own, then its members'.
pub fn symbols(found: DeclRef) -> Vec<Symbol> {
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
            | Traits::EXPORTED.only_if(is_exported(symbol.short_name())),
        hashes: outline.hashes,
        ..symbol
    };

    let id = ids::decl_id(found);
    let (kind, traits) = match decl.kind {
        NodeKind::Interface => (NodeKind::Method, Traits::ABSTRACT),
        _ => (NodeKind::Field, Traits::empty()),
    };
    let members = named_members(found).map(|(_, member)| {
        let name = format_smolstr!("{}.{}", decl.name, member.name);
        let symbol = Symbol {
            traits,
            ..ids::symbol(ids::member_id(&id, &member.name), kind, name)
        };
        placed(symbol, line + member.offset, &member.outline)
    });

    let own = Symbol {
        traits: role(found)
            | Traits::INCOMPLETE.only_if(decl.is_outlined)
            | Traits::ANONYMOUS.only_if(is_anonymous(decl) && decl.receiver.is_empty())
            | Traits::ASSERTION.only_if(decl.name == "_" && decl.receiver.is_empty()),
        ..ids::symbol(id.clone(), decl.kind, found.name())
    };
    iter::once(placed(own, line, &decl.outline))
        .chain(members)
        .collect()
}

fn file_traits(file: &SourceFile) -> Traits {
    Traits::TEST.only_if(file.is_test) | Traits::GENERATED.only_if(file.facts.generated)
}

/// What the runtime or `go test` does with a declaration unasked.
pub fn role(found: DeclRef) -> Traits {
    let decl = found.decl();
    let starts_with = |prefix| {
        decl.name
            .strip_prefix(prefix)
            .is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase))
    };
    match decl.kind {
        NodeKind::Var => {
            Traits::INITIALIZER.only_if(decl.runs_at_load)
                | Traits::EMBEDS_FILES.only_if(!decl.embed_patterns.is_empty())
        }
        NodeKind::Method => Traits::CALLBACK.only_if(is_conventional_callback(&decl.name)),
        NodeKind::Function if decl.name == "init" => Traits::INITIALIZER,
        NodeKind::Function if found.file.is_test => match decl.name.as_str() {
            "TestMain" if !decl.outline.signature.ends_with(".T)") => Traits::INITIALIZER,
            _ => {
                Traits::TEST_ENTRY.only_if(["Test", "Example", "Fuzz"].into_iter().any(starts_with))
                    | Traits::BENCHMARK.only_if(starts_with("Benchmark"))
            }
        },
        _ => Traits::empty(),
    }
}
