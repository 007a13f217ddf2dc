//! A function that finds its stores through Secrets Manager, played here by a loopback server.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::thread;

use codewake_tests::stack::binaries;
use serde_json::json;

#[test]
#[ignore = "needs the built bridge"]
fn the_variables_of_a_secret_reach_the_process() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let server = thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        let mut request = Vec::new();
        BufReader::new(&socket)
            .read_until(b'}', &mut request)
            .unwrap();

        let secret =
            json!({ "REDIS_URL": "redis://127.0.0.1", "MONGODB_URI": "mongodb://127.0.0.1" });
        let body = json!({ "SecretString": secret.to_string() }).to_string();
        write!(
            socket,
            "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        String::from_utf8(request).unwrap()
    });

    // With no bucket it stops before it connects to anything, and says what is still missing.
    let output = Command::new(binaries().join("codewake-bridge"))
        .env_clear()
        .envs([
            ("CODEWAKE_SECRETS", "stores"),
            ("AWS_ENDPOINT_URL", &endpoint),
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AWS_SECRET_ACCESS_KEY", "test"),
            ("AWS_REGION", "us-east-1"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
        ])
        .stdin(Stdio::null())
        .output()
        .unwrap();

    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(
        complaint.contains("also needs S3_BUCKET to be set"),
        "{complaint}"
    );
    assert!(server.join().unwrap().contains(r#""SecretId":"stores""#));
}
