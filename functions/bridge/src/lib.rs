//! Polls Redis Streams and invokes the functions.
