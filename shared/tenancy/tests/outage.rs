//! Whichever part of GitHub is down, a review's session waits for it, and only for so long.

use codewake_git::{FetchRules, HostPolicy};
use codewake_ports::Error;
use codewake_tenancy::Secret;
use codewake_tenancy::github::{GitHubApp, Method};
use codewake_tests::github::GitHub;
use codewake_tests::{Behaviour, GitServer};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

const NAME: &str = "acme/lib";

/// How an outage fails the opening of a session, a call, a page and a fetch.
fn failures(waits_until: Timestamp) -> [Error; 4] {
    let git = GitServer::start();
    let github = GitHub::guarding(&git);
    github.hub().installations.insert(1, vec![NAME.to_owned()]);
    let repository = github.hub().id(NAME);

    let [(_, id), (_, key), (_, api_url), _] = &github.variables;
    let app_at = |url: &str| GitHubApp::new(id, &Secret::new(key), url).unwrap();
    let app = app_at(api_url);
    let session = app.review_session(1, repository, waits_until).unwrap();

    github.hub().pulls.failing_reads = usize::MAX;
    git.behave(Behaviour::Status(503));
    let failing_app = app_at(&git.origin());
    let rules = FetchRules {
        hosts: HostPolicy::parse(&git.host()),
        ..FetchRules::server().unwrap()
    };

    let opening = failing_app.review_session(1, repository, waits_until);
    let call = session.call::<Value>(&Method::GET, "pulls/7", None);
    let page = session.pages::<Value>("pulls/7").next().unwrap();
    let fetch = session.with_remote("main", &rules, |_| Ok(()));
    [
        opening.err().unwrap().into(),
        call.unwrap_err().into(),
        page.unwrap_err().into(),
        fetch.unwrap_err().into(),
    ]
}

#[test]
fn an_outage_costs_no_try_while_the_session_waits() {
    for error in failures(Timestamp::now() + SignedDuration::from_hours(1)) {
        assert!(matches!(error, Error::Unavailable(_)), "{error:?}");
    }
}

#[test]
fn an_outage_that_outlasts_the_wait_costs_tries() {
    for error in failures(Timestamp::now()) {
        assert!(matches!(error, Error::Failed(_)), "{error:?}");
    }
}
