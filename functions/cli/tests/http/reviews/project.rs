//! A library whose pull request 7 a case pushes to, and what GitHub has been told of it.

use std::sync::MutexGuard;

use codewake_contracts::{CommitSha, StageName};
use codewake_tests::TestRepo;
use serde_json::{Value, json};

use crate::client::{Client, eventually, text};
use crate::github::{GitHub, Hub, deliver};
use crate::site::{Server, Site};

const NAME: &str = "acme/lib";
pub const LIB: &str = "package lib\n\nfunc Open() {}\n\nfunc Close() {}\n\nfunc Flush() {}\n";
const TREE: &[(&str, &str)] = &[
    ("go.mod", "module example.com/lib\n"),
    ("lib.go", LIB),
    ("README.md", "# Lib\n\nCall `lib.Close` when done.\n"),
    ("internal/plan.md", "# Plan\n\nDrop `lib.Close`.\n"),
];

pub struct Project<Host = Server> {
    pub server: Host,
    anonymous: Client,
    pub site: Site,
    github: GitHub,
    pub repo: TestRepo,
    pub url: String,
    pub client: Client,
    pub library: String,
}

impl Project {
    pub fn new(site: Site, reviews: bool) -> Self {
        Self::hosted(site, reviews, |site| {
            let server = site.serve();
            (server.anonymous(), server)
        })
    }
}

impl<Host> Project<Host> {
    pub fn hosted(site: Site, reviews: bool, start: impl FnOnce(&Site) -> (Client, Host)) -> Self {
        let (site, github) = site.with_github();
        let (repo, url) = site.publish(NAME, TREE);
        github.hub().installations.insert(1, vec![NAME.to_owned()]);

        let (anonymous, server) = start(&site);
        let client = anonymous.clone().with_key(&site.key("acme"));
        site.run(&["org", "link", "acme", "--installation", "1"]);
        let library = client.create(json!({
            "name": "Lib", "source": { "kind": "private", "url": url },
            "exclude_globs": ["internal/*"], "review_pull_requests": reviews,
        }));
        client.settled(&library);
        Self {
            server,
            anonymous,
            site,
            github,
            repo,
            url,
            client,
            library,
        }
    }

    pub fn hub(&self) -> MutexGuard<'_, Hub> {
        self.github.hub()
    }

    /// Makes one commit on `main` the head of pull request 7. As from a fork, no branch has it.
    pub fn push(&self, files: &[(&str, &str)]) -> CommitSha {
        for (path, content) in files {
            self.repo.write(path, content);
        }
        let head = self.repo.commit("Propose");
        self.repo.reset("HEAD~1");
        self.point_at(&head);
        head
    }

    /// Pushes the removal of 120 functions, which is more than one request may annotate.
    pub fn push_many_breaks(&self) -> CommitSha {
        let many: String = (0..120)
            .map(|number| format!("func F{number}() {{}}\n"))
            .collect();
        self.repo
            .write("many.go", format!("package lib\n{many}"))
            .commit("Add many");
        self.push(&[("many.go", "package lib\n")])
    }

    /// Fills more than a page with strangers' comments that bear the app's mark.
    pub fn imitate_comments(&self) {
        for id in 0..150 {
            let imitation =
                json!({ "id": id, "issue": "7", "body": "<!-- codewake review -->\nMine" });
            self.hub().pulls.comments.push(imitation);
        }
    }

    pub fn point_at(&self, head: &CommitSha) {
        let id = codewake_git::object_id(head.as_str()).unwrap();
        self.repo
            .git()
            .reference("refs/pull/7/head", id, true, "")
            .unwrap();
        let base = self.repo.head();
        self.hub().pulls.propose(7, head.as_str(), base.as_str());
    }

    pub fn delivery(&self, action: &str) -> Value {
        self.hub().delivery(NAME, 7, action)
    }

    pub fn send(&self, delivery: &Value) -> u16 {
        deliver(
            self.anonymous.clone(),
            "pull_request",
            &delivery.to_string(),
        )
        .status
    }

    /// Delivers the latest push, and waits until every review has been answered.
    pub fn review(&self) {
        assert_eq!(self.send(&self.delivery("synchronize")), 202);
        self.wait();
    }

    pub fn wait(&self) {
        if self.site.is_shared() {
            return eventually(|| {
                let backlog = self.site.store().ports().bus.backlog().unwrap();
                let mut reviews = backlog
                    .iter()
                    .filter(|it| it.subscription.stage == StageName::Review);
                reviews.all(|it| it.lag + it.pending == 0).then_some(())
            });
        }

        let is_waiting = |line: &str| {
            line.starts_with(r#"codewake_stream_messages{stage="review""#) && !line.ends_with(" 0")
        };
        eventually(|| (!self.client.get("/metrics").text.lines().any(is_waiting)).then_some(()));
    }

    /// The one check run of a commit.
    #[track_caller]
    pub fn check(&self, head: &CommitSha) -> Value {
        let mut runs = self.hub().pulls.check_runs.clone();
        runs.retain(|run| run["head_sha"] == head.as_str());
        assert_eq!(runs.len(), 1, "{runs:?}");
        runs.remove(0)
    }

    pub fn comments(&self) -> Vec<String> {
        let comments = self.hub().pulls.comments.clone().into_iter();
        let own = comments.filter(|comment| !comment["performed_via_github_app"].is_null());
        own.map(|comment| text(&comment["body"]).to_owned())
            .collect()
    }
}
