//! The ids of Python's nodes.
//!
//! | Node | Id |
//! |---|---|
//! | file | `file:src/shop/cart.py` |
//! | declaration | `py:src/shop/cart.py:Cart.total` |
//! | the second of a name | `py:src/shop/cart.py:total~1` |
//! | outside symbol | `ext:py:requests:Session.get` |

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Symbol, Traits};
use smol_str::SmolStr;

use crate::{NAME, standard};

pub const SCHEME: &str = "py";

/// The id of the declaration that has the id `local` in its file, or with none of that file.
pub fn declaration(path: &str, local: &str) -> SmolStr {
    match local {
        "" => Symbol::file_id(path),
        _ => [SCHEME, ":", path, ":", local].concat().into(),
    }
}

/// The id that a declaration has in its file.
pub fn local(id: &str) -> &str {
    id.rsplit(':').next().unwrap_or(id)
}

/// `Cart.total` for `Cart~1.total~2`.
pub fn name_of(local: &str) -> SmolStr {
    if !local.contains('~') {
        return local.into();
    }
    let parts = local.split('.').filter_map(|part| part.split('~').next());
    Vec::from_iter(parts).join(".").into()
}

/// `os` for `os.path.join`.
pub fn top_package(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or(dotted)
}

pub fn outside_module(dotted: &str) -> SmolStr {
    ["ext:", SCHEME, ":", dotted, ":"].concat().into()
}

/// Nothing tells where the module ends in a dotted name, but classes start with a capital.
pub fn outside(dotted: &str) -> SmolStr {
    let mut dots = dotted.match_indices('.').map(|(position, _)| position);
    let before_class = dots
        .clone()
        .find(|dot| dotted[dot + 1..].starts_with(char::is_uppercase));
    match before_class.or_else(|| dots.next_back()) {
        Some(dot) => ["ext:", SCHEME, ":", &dotted[..dot], ":", &dotted[dot + 1..]]
            .concat()
            .into(),
        None => outside_module(dotted),
    }
}

pub fn outside_symbol(id: &SmolStr) -> Symbol {
    let mut parts = id.rsplit(':');
    let (name, module) = (
        parts.next().unwrap_or_default(),
        parts.next().unwrap_or_default(),
    );
    let is_standard = standard::has(module);
    Symbol {
        language: SmolStr::new_static(NAME.id),
        package: module.into(),
        traits: Traits::THIRD_PARTY.only_if(!is_standard),
        ..Symbol::new(
            id.clone(),
            NodeKind::External,
            if name.is_empty() { module } else { name },
        )
    }
}
