//! `index URL`: the credentials and the limits that come from the user's environment.

use std::fs;
use std::net::TcpListener;
use std::process::{Command, Output};

use codewake_tests::{Behaviour, GitDaemon, GitServer, TestRepo, run_git};
use tempfile::TempDir;

use crate::harness::{Home, assert_has, path};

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

/// A person with these files in their home directory, and none of this machine's settings.
fn person(files: &[(&str, &str)]) -> (TempDir, Home) {
    let user = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(user.path().join(name), text).unwrap();
    }

    let home = Home::new()
        .with_variable("HOME", path(user.path()))
        .with_variable("GIT_CONFIG_GLOBAL", path(&user.path().join(".gitconfig")))
        .with_variable("GIT_CONFIG_NOSYSTEM", "1")
        .with_variable("no_proxy", "")
        .with_variable("NO_PROXY", "");
    (user, home)
}

fn small() -> TestRepo {
    TestRepo::with_files(&[("a.go", "package a\n")])
}

#[test]
fn what_the_users_git_can_clone_can_be_indexed() {
    let (repo, server, refusing) = (small(), GitServer::start(), GitServer::start());
    let url = server.serve("o/r", repo.path());
    server.behave(Behaviour::token(TOKEN));
    refusing.behave(Behaviour::Status(404));

    let (origin, elsewhere) = (server.origin(), format!("{}/o/r", refusing.origin()));
    let helpers = format!(
        "[credential]\nhelper = !true\nhelper = \"!echo username=me; echo password={TOKEN}; :\"\n"
    );
    let netrc = format!("machine 127.0.0.1 login me password {TOKEN}\n");
    let rewrite = format!(
        "{helpers}[url \"{origin}\"]\ninsteadOf = {}\n",
        refusing.origin()
    );
    let proxy = format!("{helpers}[http]\nproxy = {origin}\n");

    // Stands in for ssh, and runs the server's side here.
    let ssh = "[core]\nsshCommand = \"f() { sh -c \\\"$2\\\"; }; f\"\n[ssh]\nvariant = simple\n";
    let over_ssh = format!("127.0.0.1:{}", path(repo.path()));

    for (file, text, url) in [
        (".netrc", netrc.as_str(), &url),
        (".gitconfig", &helpers, &url),
        (".gitconfig", &rewrite, &elsewhere),
        (".gitconfig", &proxy, &elsewhere),
        (".gitconfig", ssh, &over_ssh),
    ] {
        let (_user, home) = person(&[(file, text)]);
        let run = home.json(&["index", url]);
        assert_eq!(run["commit_sha"], repo.head().as_str(), "{text}");
    }
    assert!(refusing.take_log().is_empty());
}

#[test]
fn a_typed_token_is_neither_saved_nor_sent_to_another_origin() {
    let (repo, server, front) = (small(), GitServer::start(), GitServer::start());
    let url = server.serve("o/r", repo.path());
    server.behave(Behaviour::token(TOKEN));
    let (user, home) = person(&[(".gitconfig", "[credential]\nhelper = store\n")]);

    for login in [TOKEN.to_owned(), format!("me:{TOKEN}")] {
        home.json(&["index", &url.replace("://", &format!("://{login}@"))]);
    }
    assert!(!user.path().join(".git-credentials").exists());

    server.take_log();
    front.behave(Behaviour::Redirect(server.origin()));
    let redirected = format!("http://me:{TOKEN}@{}/o/r", front.host());
    assert_has(&home.refusal(&["index", &redirected]), "refused the login");

    let log = server.take_log();
    assert!(!log.is_empty() && log.iter().all(|served| served.password.is_none()));
}

#[test]
fn a_fetch_takes_nothing_from_the_checkout_or_the_hook_that_it_runs_in() {
    let (repo, around, server) = (small(), small(), GitServer::start());
    let url = server.serve("o/r", repo.path());
    repo.write("b.go", "package a\n").commit("More");
    run_git(around.path(), &["config", "url./nowhere.insteadOf", &url]);

    let git_dir = around.path().join(".git");
    let home = (Home::new().within(around.path()))
        .with_variable("GIT_DIR", path(&git_dir))
        .with_variable("GIT_OBJECT_DIRECTORY", path(&git_dir.join("objects")));
    assert_eq!(home.json(&["index", &url])["commits_analyzed"], 2);
    assert_eq!(git_dir.join("objects/pack").read_dir().unwrap().count(), 0);
}

#[test]
fn without_git_a_url_is_still_fetched() {
    let (repo, server, daemon) = (small(), GitServer::start(), GitDaemon::start());
    let home = Home::new().with_variable("PATH", "/nowhere");

    for url in [server.serve("o/r", repo.path()), daemon.url(repo.path())] {
        assert_eq!(home.json(&["index", &url])["status"], "complete");
    }
    let over_ssh = format!("ssh://{}/o/r", server.host());
    assert_has(&home.refusal(&["index", &over_ssh]), "git is needed");
}

#[test]
fn a_private_remote_takes_a_token_from_the_url_a_variable_or_a_credential_helper() {
    let repo = small();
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
    fs::write(saved, format!("http://me:{TOKEN}@{}\n", server.host())).unwrap();
    fs::write(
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
    let has_ssh = Command::new("ssh").arg("-V").output().is_ok();

    for scheme in ["http", "https", "git"]
        .into_iter()
        .chain(has_ssh.then_some("ssh"))
    {
        let home = Home::new();
        let mut index = home.command(&["index", &format!("{scheme}://{address}/o/r")]);
        let (status, printed) = finish(index.env("CODEWAKE_GIT_TIMEOUT_SECONDS", "1"));

        assert_eq!(status, Some(3), "{printed}");
        assert_has(&printed, "timed out");
    }
}
