//! Requests, and readings of replies, that several modules of cases share.

use serde_json::Value;

use crate::client::{Client, Reply, eventually};

/// Reads `path` as soon as its source has been rebuilt.
pub fn read_when_rebuilt(client: &Client, path: &str) -> Value {
    eventually(|| {
        let reply = client.get(path);
        (reply.status != 503).then(|| reply.expect(200))
    })
}

/// Changes a library's filter, and returns the sync that follows.
pub fn refilter(client: &Client, library: &str, filter: Value) -> Value {
    client.send("PATCH", library, filter).expect(200);
    client.settled(library)
}

/// The seconds for which a reply, which must be a 429, asks to wait.
#[track_caller]
pub fn retry_after(reply: &Reply) -> u32 {
    reply.expect(429);
    let header = reply.headers["retry-after"].to_str().unwrap();
    header.parse().unwrap()
}
