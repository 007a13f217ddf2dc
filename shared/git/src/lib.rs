//! Fetches and reads git repositories.
