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
use smol_str::{SmolStr, format_smolstr};

use super::program::{DeclRef, is_anonymous};
use crate::graph::{Symbol, Traits};
use crate::path;

pub fn package_id(directory: &str, package: &str) -> SmolStr {
    concatenate(&["go:", shown(directory), ":", package])
}

pub fn file_id(path: &str) -> SmolStr {
    concatenate(&["file:", path])
}

/// The id of a name in an outside package, or with no name of that package.
pub fn external_id(import_path: &str, name: &str) -> SmolStr {
    concatenate(&["ext:", import_path, ":", name])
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

/// The node for an [`external_id`] or a [`Symbol::placeholder_id`].
pub fn outside_symbol(id: &SmolStr) -> Symbol {
    let (scheme, rest) = id.split_once(':').unwrap_or_default();
    let (import_path, name) = rest.rsplit_once(':').unwrap_or(("", rest));
    Symbol {
        package: import_path.into(),
        traits: if scheme == "ext" {
            Traits::empty()
        } else {
            Traits::PLACEHOLDER
        },
        ..Symbol::new(
            id.clone(),
            NodeKind::External,
            if name.is_empty() { import_path } else { name },
        )
    }
}

fn shown(directory: &str) -> &str {
    if directory.is_empty() { "." } else { directory }
}

fn concatenate(parts: &[&str]) -> SmolStr {
    parts.concat().into()
}
