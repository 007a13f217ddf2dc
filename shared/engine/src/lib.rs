//! Links facts into a graph, advances it from tree to tree and analyses the change.
