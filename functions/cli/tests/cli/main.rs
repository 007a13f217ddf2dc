//! The `codewake` command, run as a process on real git repositories.

mod agent;
mod annotations;
mod checkouts;
mod documents;
mod elsewhere;
mod fixture;
mod gates;
mod git_features;
mod harness;
mod history;
mod indexing;
mod mcp;
mod paths;
mod releases;
mod remotes;
mod reviews;
mod selection;
mod status;
mod symbols;
mod terminal;
mod unused;
mod usages;
mod working_tree;
