//! The shared ports: S3, MongoDB and Redis Streams.
