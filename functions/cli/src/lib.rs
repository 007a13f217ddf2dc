//! A graph of a git repository's code and docs, with an analysis of every commit.
