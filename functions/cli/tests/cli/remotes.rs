//! `index URL`: the credentials and the limits that come from the user's environment.

use std::net::TcpListener;
use std::process::{Command, Output};

use codewake_tests::{Behaviour, GitServer, TestRepo};

use crate::harness::{Home, assert_has};

const TOKEN: &str = "s3cret-t0ken";

/// `me:s3cret-t0ken`, as an `Authorization` header has it.
const ENCODED_LOGIN: &str = "bWU6czNjcmV0LXQwa2Vu";

/// The exit status, and all that was printed.
fn finish(command: &mut Command) -> (Option<i32>, String) {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    (
        status.code(),
        String::from_utf8([stdout, stderr].concat()).unwrap(),
    )
}

#[test]
fn a_private_remote_takes_a_token_from_the_url_a_variable_or_a_credential_helper() {
    let repo = TestRepo::with_files(&[("a.go", "package a\n")]);
    let server = GitServer::start();
    let url = server.serve("o/r", repo.path());
    server.behave(Behaviour::token(TOKEN));

    let (home, user) = (Home::new(), tempfile::tempdir().unwrap());
    let index = |url: &str| {
        let mut command = home.command(&["index", url]);
        command
            .env("HOME", user.path())
            .env_remove("XDG_CONFIG_HOME");
        command
    };

    let (status, printed) = finish(&mut index(&url));
    assert_eq!(status, Some(2));
    assert_has(&printed, "refused the login");

    let typed = url.replace("://", &format!("://me:{TOKEN}@"));
    let (status, printed) = finish(index(&typed).env("RUST_LOG", "trace"));
    assert_eq!(status, Some(0), "{printed}");
    // A dump of the wire breaks its lines anywhere, so look for short pieces.
    for secret in [TOKEN, &ENCODED_LOGIN[..8], &ENCODED_LOGIN[12..]] {
        assert!(!printed.contains(secret), "{secret} is in:\n{printed}");
    }

    let tokens = format!("{}={TOKEN}", server.host());
    assert_eq!(
        finish(index(&url).env("CODEWAKE_GIT_TOKENS", tokens)).0,
        Some(0)
    );
    assert_eq!(finish(&mut index(&url)).0, Some(2));

    let saved = user.path().join(".git-credentials");
    std::fs::write(saved, format!("http://me:{TOKEN}@{}\n", server.host())).unwrap();
    std::fs::write(
        user.path().join(".gitconfig"),
        "[credential]\nhelper = store\n",
    )
    .unwrap();
    assert_eq!(finish(&mut index(&format!("{url}.git/"))).0, Some(0));
    assert_eq!(home.json(&["repos"]).as_array().unwrap().len(), 1);
}

#[test]
fn a_remote_that_never_answers_times_out_on_every_transport() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();

    for scheme in ["http", "https", "git", "ssh"] {
        let home = Home::new();
        let mut index = home.command(&["index", &format!("{scheme}://{address}/o/r")]);
        let (status, printed) = finish(index.env("CODEWAKE_GIT_TIMEOUT_SECONDS", "1"));

        assert_eq!(status, Some(3), "{printed}");
        assert_has(&printed, "timed out");
    }
}
