//! Events, ids and the public graph, delta and analysis types.
