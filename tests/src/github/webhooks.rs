//! Webhooks, signed and sent as GitHub does it.

use aws_lc_rs::hmac;
use serde_json::json;

use crate::client::{Client, Reply};

pub const WEBHOOK_SECRET: &str = "webhook-secret-of-the-tests";

/// The payload of a push to `branch` of a repository whose default branch is `main`.
pub fn push(url: &str, branch: &str) -> String {
    let repository = json!({ "clone_url": format!("{url}.git"), "default_branch": "main" });
    json!({ "ref": format!("refs/heads/{branch}"), "repository": repository }).to_string()
}

pub fn deliver(client: Client, event: &str, body: &str) -> Reply {
    let key = hmac::Key::new(hmac::HMAC_SHA256, WEBHOOK_SECRET.as_bytes());
    let signature = format!("sha256={}", hex::encode(hmac::sign(&key, body.as_bytes())));

    let client = client
        .with_header("X-Hub-Signature-256", &signature)
        .with_header("X-GitHub-Event", event);
    client.send("POST", "/v1/webhooks/github", body)
}
