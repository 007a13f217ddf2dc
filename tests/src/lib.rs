//! What the end-to-end tests, comparisons and benchmarks share.

mod checkout;
pub mod client;
mod deltas;
mod git_server;
pub mod github;
mod history;
pub mod indexer;
pub mod measure;
mod program;
pub mod sample;
pub mod stack;

pub use checkout::TestRepo;
pub use deltas::check_deltas;
pub use git_server::{Behaviour, GitDaemon, GitServer, Served};
pub use history::RandomHistory;
pub use program::{git, run_git};
