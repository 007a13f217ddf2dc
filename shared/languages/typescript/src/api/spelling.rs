//! Whether two declarations are written alike in all that their types come from.

use rustc_hash::FxHashSet;

use crate::check::Site;
use crate::syntax::{Flags, Kind, Role};

/// Of a function whose result is inferred, only what it returns counts, with the variables in that.
pub fn are_alike(old: &[Site], new: &[Site]) -> bool {
    let [was, is] =
        [old, new].map(|sites| sites.iter().flat_map(|&it| sources(it)).collect::<Vec<_>>());
    let form = |it: &Site| {
        (
            it.kind(),
            it.role(),
            it.node().flags - Flags::GUARD,
            it.children().count(),
        )
    };
    let is_reshaped = old
        .iter()
        .zip(new)
        .any(|(old, new)| old.unit.facts.shape != new.unit.facts.shape);

    was.len() == is.len()
        && was.iter().zip(&is).all(|(old, new)| {
            let is_same = old.word() == new.word()
                && (old.kind() == new.kind() && matches!(old.kind(), Kind::Block | Kind::Element)
                    || form(old) == form(new));
            is_same && !(is_reshaped && may_differ_unseen(*old, &was[0]))
        })
}

/// It stands for something of its unit that is not written here.
fn may_differ_unseen(site: Site, declaration: &Site) -> bool {
    let is_elsewhere = |binder: Site| {
        binder.has(Flags::WRITTEN)
            || binder.kind() != Kind::TypeParameter && !declaration.contains(binder)
    };
    matches!(site.kind(), Kind::This | Kind::Super) || site.binder().is_some_and(is_elsewhere)
}

fn sources(declaration: Site) -> Vec<Site> {
    let (mut found, mut pending) = (Vec::new(), vec![declaration]);
    let mut seen = FxHashSet::default();
    while let Some(site) = pending.pop() {
        let is_new = seen.insert(site);
        if !is_new || site.has(Flags::SEALED) {
            continue;
        }
        found.push(site);
        match (site.kind(), site.parent()) {
            (Kind::Block, function) if function.kind().is_function_like() => {
                pending.extend(
                    function
                        .in_own_body(Kind::Return)
                        .chain(function.in_own_body(Kind::Yield)),
                );
            }
            (Kind::Element, _) => {}
            (Kind::Other, _) if site.word() == "<>" => {}
            // Written type arguments leave nothing to infer from a callback's body.
            (Kind::Call | Kind::New, _) if site.child(Role::TypeArgument).is_some() => {
                pending.extend(site.children().filter(|it| it.kind() != Kind::Function));
            }
            (Kind::Binding, pattern) => pending.extend(site.children().chain([pattern.parent()])),
            (Kind::Variable, repeated) if repeated.kind() == Kind::ForOf => {
                pending.extend(site.children().chain(repeated.child(Role::Value)));
            }
            _ => pending.extend(
                site.children()
                    .chain(site.binder().filter(|&it| declaration.contains(it))),
            ),
        }
    }
    found
}
