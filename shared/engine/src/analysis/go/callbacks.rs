//! Methods that other modules call through interfaces which the graph cannot see.

use codewake_contracts::graph::NodeKind;

use crate::analysis::walk;
use crate::graph::{Ix, Relation, View};

/// Asked for by `errors`, flag parsers, metrics registries, protobuf and `go-cmp`.
const NAMES: [&str; 17] = [
    "As",
    "Cause",
    "Collect",
    "Describe",
    "Equal",
    "Error",
    "Format",
    "GoString",
    "Is",
    "IsBoolFlag",
    "IsZero",
    "ProtoReflect",
    "Size",
    "String",
    "Type",
    "Unwrap",
    "Validate",
];

/// Asked for by encoders, and by the suites of testify and gocheck.
const PREFIXES: [&str; 9] = [
    "AfterTest",
    "BeforeTest",
    "Marshal",
    "SetUp",
    "Setup",
    "TearDown",
    "Test",
    "Unmarshal",
    "XXX_",
];

pub fn is_conventional_callback(name: &str) -> bool {
    NAMES.contains(&name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a type embeds a type of another module, or is declared to satisfy one, as in
/// `var _ other.Interface = (*T)(nil)`.
pub fn serves_another_module(view: &impl View, owner: Ix) -> bool {
    let is_assertion = |&user: &Ix| view.kind(user) == NodeKind::Var && view.name(user) == "_";
    let assertions = walk::related(view.incoming(owner), Relation::References).filter(is_assertion);
    let asserted = assertions
        .flat_map(|assertion| walk::related(view.outgoing(assertion), Relation::References));

    walk::related(view.outgoing(owner), Relation::Embeds)
        .chain(asserted)
        .any(|node| is_third_party(view, node))
}

/// Only the standard library has import paths with no dot in their first element.
fn is_third_party(view: &impl View, node: Ix) -> bool {
    view.kind(node) == NodeKind::External
        && view
            .symbol(node)
            .package
            .split('/')
            .next()
            .is_some_and(|host| host.contains('.'))
}
