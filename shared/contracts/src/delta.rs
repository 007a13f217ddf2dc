//! What one commit did to the graph, against its first parent.

use serde::{Deserialize, Serialize};

use crate::graph::{Edge, Node};

/// The parent's graph plus this is the commit's graph, positions aside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Delta {
    pub commit_sha: String,
    pub parent_sha: Option<String>,
    pub nodes: NodeChanges,
    pub edges: EdgeChanges,
    pub lineage: Vec<Lineage>,
    /// Files that could not be read in full on one side: what they lost or gained may not be real.
    pub unknown_files: Vec<String>,
    /// The parent is missing from a shallow clone, so nothing is known to have changed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shallow_boundary: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NodeChanges {
    pub added: Vec<Node>,
    pub removed: Vec<Node>,
    /// As they are after the commit.
    pub modified: Vec<Node>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EdgeChanges {
    pub added: Vec<Edge>,
    pub removed: Vec<Edge>,
}

/// One declaration under its old and its new name or place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Lineage {
    pub from: Node,
    pub to: Node,
}
