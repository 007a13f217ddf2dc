//! The questions that the CLI, the HTTP API and the MCP server ask.
