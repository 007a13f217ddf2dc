//! The embedded ports: a directory, SQLite and an in-process bus.
