//! The HTTP API, the MCP tools and the web UI.
