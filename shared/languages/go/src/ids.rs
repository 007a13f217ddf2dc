//! The ids of Go's nodes.
//!
//! | Node | Id |
//! |---|---|
//! | package | `go:render:render` |
//! | file | `file:render/json.go` |
//! | declaration | `go:render:render.JSON.Render` |
//! | field, interface method | `go:render:render.JSON:Data` |
//! | build-tag twin | `go:binding:binding.Default@!nomsgpack` |
//! | `init`, `_` | `go:.:gin.init@mode.go` |
//! | outside symbol | `ext:net/http:Request.Context` |

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Symbol, Traits};
use codewake_engine::path::{self, shown};
use smol_str::{SmolStr, format_smolstr};

use super::program::{DeclRef, is_anonymous};

pub fn package_id(directory: &str, package: &str) -> SmolStr {
    concatenate(&["go:", shown(directory), ":", package])
}

/// The id of a name in an outside package, or with no name of that package.
pub fn external_id(import_path: &str, name: &str) -> SmolStr {
    concatenate(&["ext:", import_path, ":", name])
}

pub fn external_member_id(owner: &str, name: &str) -> SmolStr {
    concatenate(&[owner, ".", name])
}

pub fn member_id(owner: &str, name: &str) -> SmolStr {
    concatenate(&[owner, ":", name])
}

pub fn decl_id(found: DeclRef) -> SmolStr {
    let (decl, directory) = (found.decl(), shown(&found.directory.path));
    let dot = if decl.receiver.is_empty() { "" } else { "." };
    concatenate(&[
        "go:",
        directory,
        ":",
        found.file.package(),
        ".",
        &decl.receiver,
        dot,
        &decl.name,
        &distinction(found),
    ])
}

/// What tells a declaration from its namesakes: nothing if it has none, else its build, else its place.
fn distinction(found: DeclRef) -> SmolStr {
    let file = found.file;
    let namesakes = || {
        let named = found.directory.named(found.name_hash());
        named.filter(move |other| {
            other.file.package() == file.package() && other.address() != found.address()
        })
    };

    let needs_place = is_anonymous(found.decl())
        || namesakes().any(|other| other.file.build.label == file.build.label);
    match (needs_place, found.placed.ordinal) {
        (true, 0) => format_smolstr!("@{}", path::file_name(&file.path)),
        (true, ordinal) => format_smolstr!("@{}~{ordinal}", path::file_name(&file.path)),
        (false, _) if file.build.label.is_empty() || namesakes().next().is_none() => {
            SmolStr::default()
        }
        (false, _) => format_smolstr!("@{}", file.build.label),
    }
}

/// The id of the placeholder for the calls of `name` that could not be resolved.
pub fn placeholder_id(name: &str) -> SmolStr {
    Symbol::placeholder_id("go", name)
}

/// The node for an [`external_id`].
pub fn outside_symbol(id: &SmolStr) -> Symbol {
    let (_, rest) = id.split_once(':').unwrap_or_default();
    let (import_path, name) = rest.rsplit_once(':').unwrap_or(("", rest));
    // Only the standard library has import paths with no dot in their first element.
    let has_host = import_path
        .split('/')
        .next()
        .is_some_and(|host| host.contains('.'));

    Symbol {
        package: import_path.into(),
        traits: Traits::THIRD_PARTY.only_if(has_host),
        ..symbol(
            id.clone(),
            NodeKind::External,
            if name.is_empty() { import_path } else { name },
        )
    }
}

/// A symbol of this language, with no place yet.
pub fn symbol(id: SmolStr, kind: NodeKind, name: impl Into<SmolStr>) -> Symbol {
    Symbol {
        language: SmolStr::new_static(crate::NAME.id),
        ..Symbol::new(id, kind, name)
    }
}

fn concatenate(parts: &[&str]) -> SmolStr {
    parts.concat().into()
}
