//! The HTTP API, which also serves the MCP tools and the web UI.
//!
//! One [`router`] serves both [`Server`] and the Lambda function. A handler reaches data only
//! through its `Caller`, and a repository's content only through a `RepoView`.

mod api;
mod caller;
mod connections;
mod draft;
mod github_events;
mod input;
pub mod keys;
mod mcp;
mod metrics;
mod openapi;
mod page;
mod problem;
mod routes;
mod server;
mod sharing;
mod slashes;
mod sources;
mod turns;
mod view;

pub use api::Api;
pub use routes::router;
pub use server::Server;
