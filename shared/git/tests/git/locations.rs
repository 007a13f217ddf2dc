//! Paths and URLs as people type them.

use codewake_git::{GitError, HostPolicy, HostTokens, Location, Login, RemoteUrl};
use codewake_tests::TestRepo;

use crate::git;

#[test]
fn every_spelling_of_a_url_is_one_repository() {
    for spelling in [
        "https://github.com/gin-gonic/gin",
        " https://GitHub.com/Gin-Gonic/Gin.git/\n",
        "https://www.github.com:443/gin-gonic/gin?tab=readme#top",
        "https://me:token@github.com/gin-gonic/gin.git",
        "github.com/gin-gonic/gin",
        "git@github.com:gin-gonic/gin.git",
        "ssh://git@GITHUB.com:22/gin-gonic/gin",
        "git://github.com/gin-gonic/gin",
    ] {
        let location = Location::parse(spelling).unwrap();
        assert_eq!(
            location.repo_id().as_str(),
            "github.com/gin-gonic/gin",
            "{spelling}"
        );

        let stored = location.to_string();
        assert_eq!(Location::parse(&stored).unwrap().to_string(), stored);
    }
}

#[test]
fn different_repositories_have_different_ids() {
    let urls = [
        "https://example.com/a/b",
        "https://example.com/a/B",
        "https://example.com:8443/a/b",
        "https://example.com:8444/a/b",
        "https://example.com/a/b c",
        "https://example.com/a/b-c",
    ];
    let ids: std::collections::HashSet<_> = urls
        .iter()
        .map(|url| RemoteUrl::parse(url).unwrap().repo_id())
        .collect();
    assert_eq!(ids.len(), urls.len());
}

#[test]
fn a_token_never_prints_however_the_url_is_mistyped() {
    for text in [
        "https://s3cret@example.com/a/b",
        "https://me:s3cret@example.com/a/b",
        "https://example.com/a/b?private_token=s3cret",
        "ssh://me:s3cret@example.com/a/b",
        "https://me:s3cret/x@example.com/a/b",
        "https://s3cret/x@example.com/a/b",
        "https://s3cret/@example.com/a/b",
        "https://s3cret#x@example.com/a/b",
        "https:/s3cret@example.com/a/b",
        "https//s3cret@example.com/a/b",
        "htps://s3cret@example.com/a/b",
        "me:s3cret@example.com/a/b",
        "s3cret@example.com/a/b",
        "https://me:s3cret@example.com",
    ] {
        let printed = match Location::parse(text) {
            Ok(location) => format!("{location} {location:?} {}", location.repo_id()),
            Err(error) => format!("{error} {error:?}"),
        };
        assert!(!printed.contains("s3cret"), "{text} printed as {printed}");
    }
}

#[test]
fn a_login_is_decoded_from_its_url() {
    let url = RemoteUrl::parse("https://me%40work:p%2Fw@example.com/a").unwrap();
    assert_eq!(url.login(), Some(&Login::new("me@work", "p/w")));
}

#[test]
fn a_token_serves_only_its_own_host() {
    let tokens = HostTokens::parse("GitHub.com=one, example.com:8443=me:two").unwrap();
    let login = |url| tokens.login_for(&RemoteUrl::parse(url).unwrap()).cloned();

    assert_eq!(login("https://github.com/a/b"), Some(Login::token("one")));
    assert_eq!(
        login("https://example.com:8443/a"),
        Some(Login::new("me", "two"))
    );
    assert_eq!(login("https://example.com/a"), None);
    assert_eq!(login("https://github.com.example.com/a"), None);
    assert!(
        !HostTokens::parse("s3cret")
            .unwrap_err()
            .to_string()
            .contains("s3cret")
    );
}

#[test]
fn every_way_into_a_checkout_is_one_repository() {
    let repo = TestRepo::with_files(&[("sub dir/é.go", "package a\n")]);
    let root = repo.path().display();
    let id = Location::of_path(repo.path()).unwrap().repo_id();

    for text in [
        format!("{root}/"),
        format!("{root}/.git"),
        format!("{root}/sub dir"),
        format!("{root}/sub dir/é.go"),
        format!("file://{root}/sub%20dir"),
        format!("file://{root}.git/"),
    ] {
        assert_eq!(Location::parse(&text).unwrap().repo_id(), id, "{text}");
    }
}

#[test]
fn a_linked_worktree_is_a_repository_of_its_own() {
    let repo = TestRepo::with_files(&[("a.go", "package a\n")]);
    let scratch = tempfile::tempdir().unwrap();
    let linked = scratch.path().canonicalize().unwrap().join("linked");
    git(repo.path(), &["worktree", "add", linked.to_str().unwrap()]);

    assert_eq!(Location::of_path(&linked).unwrap().path(), Some(&*linked));
}

#[test]
fn a_wrong_path_says_what_is_wrong() {
    let empty = tempfile::tempdir().unwrap();
    assert!(matches!(
        Location::of_path(empty.path()),
        Err(GitError::NotARepository(_))
    ));
    assert!(matches!(
        Location::parse("no/such/path"),
        Err(GitError::NoSuchPath(_))
    ));
}

#[test]
fn a_server_takes_listed_hosts_and_no_path() {
    let repo = TestRepo::new();
    let policy = HostPolicy::parse("GitHub.com, https://example.com:8443/");

    for url in [
        "https://github.com/a/b",
        "git@github.com:a/b",
        "https://example.com:8443/a",
    ] {
        assert!(policy.locate(url).is_ok(), "{url}");
    }
    for url in [
        "https://example.com/a",
        "https://github.com@example.org/a",
        "https://github.com.example.org/a",
    ] {
        assert!(
            matches!(policy.locate(url), Err(GitError::HostRefused { .. })),
            "{url}"
        );
    }

    let path = repo.path().display();
    for text in [
        path.to_string(),
        format!("file://{path}"),
        ".".into(),
        "../x".into(),
    ] {
        assert!(
            matches!(policy.locate(&text), Err(GitError::LocalPathRefused)),
            "{text}"
        );
    }
}
