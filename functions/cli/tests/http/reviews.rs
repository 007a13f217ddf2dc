//! Pull requests, from a webhook to a check run and a comment.

mod project;

use codewake_contracts::CommitSha;
use codewake_store::{ReviewRequest, Taken};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use self::project::{LIB, Project};
use crate::client::{as_repo, eventually, text};
use crate::github::Mishap;
use crate::site::Site;

on_both_back_ends!(
    it_is_off_until_a_library_of_the_installation_turns_it_on,
    findings_are_at_their_lines_and_one_comment_follows_the_pushes,
    an_accepted_break_does_not_fail_the_check,
    a_newer_push_supersedes_an_older_one,
    a_push_during_the_analysis_supersedes_it,
    lost_answers_and_rate_limits_post_nothing_twice,
    a_forks_text_stays_text_and_its_commits_stay_out,
    what_cannot_be_compared_fails_its_check,
);

fn places(check: &Value) -> Vec<String> {
    let place = |found: &Value| {
        format!(
            "{}:{} {}",
            text(&found["path"]),
            found["start_line"],
            text(&found["title"])
        )
    };
    check["annotations"]
        .as_array()
        .unwrap()
        .iter()
        .map(place)
        .collect()
}

fn without_close() -> String {
    LIB.replace("func Close() {}\n\n", "")
}

fn it_is_off_until_a_library_of_the_installation_turns_it_on(site: Site) {
    let project = Project::new(site, false);
    let Project {
        client, library, ..
    } = &project;
    let (on, off) = (
        json!({ "review_pull_requests": true }),
        json!({ "review_pull_requests": false }),
    );
    let head = project.push(&[("more.go", "package lib\n\nfunc More() {}\n")]);
    assert_eq!(project.send(&project.delivery("opened")), 204);

    let rival = project.server.client(&project.site.key("rival"));
    let theirs = rival.import(&project.url, json!({}));
    rival
        .send("PATCH", &theirs, &on)
        .blames(422, "review_pull_requests", "installation");
    let plain = client.create(json!({ "name": "Notes" }));
    client
        .send("PATCH", &plain, &on)
        .blames(422, "review_pull_requests", "needs a source");

    assert_eq!(
        client.send("PATCH", library, &on).expect(200)["review_pull_requests"],
        true
    );
    let mut foreign = project.delivery("opened");
    foreign["installation"]["id"] = json!(2);
    assert_eq!(
        [
            project.send(&foreign),
            project.send(&project.delivery("labeled"))
        ],
        [204, 204]
    );

    project.review();
    assert_eq!(project.check(&head)["conclusion"], "success");
    assert_eq!(project.comments(), [""; 0]);

    client.send("PATCH", library, off).expect(200);
    assert_eq!(project.send(&project.delivery("synchronize")), 204);
}

fn findings_are_at_their_lines_and_one_comment_follows_the_pushes(site: Site) {
    let project = Project::new(site, true);
    project.imitate_comments();

    let reshaped = "// Package lib opens.\n// It used to close.\npackage lib\n\n\
                    func Open(name string) {}\n\nfunc Flush() {}\n";
    let breaking = project.push(&[("lib.go", reshaped)]);
    // The base moves on, and what it gains is not the pull request's loss.
    project
        .repo
        .write("later.go", "package lib\n\nfunc Later() {}\n")
        .commit("Go on");
    project.review();

    let check = project.check(&breaking);
    let mut found = places(&check);
    found.sort();
    assert_eq!(
        found,
        [
            "README.md:3 Stale doc",
            "lib.go:5 Breaking change",
            "lib.go:5 Breaking change"
        ]
    );
    assert_eq!(check["conclusion"], "failure");
    assert_eq!(check["output"]["title"], "2 breaking changes, 1 stale doc");

    let first = project.comments();
    assert!(
        first[0].contains("`Close`") && !first[0].contains("Later"),
        "{first:?}"
    );
    assert!(!format!("{check}{first:?}").contains("plan.md"));

    let writes = project.hub().pulls.writes;
    project.review();
    assert_eq!(project.hub().pulls.writes, writes);

    let mended = project.push(&[("more.go", "package lib\n\nfunc More() {}\n")]);
    project.review();
    assert_eq!(project.check(&mended)["conclusion"], "success");
    let second = project.comments();
    assert!(
        second.len() == 1 && second[0].contains(mended.as_str()) && !second[0].contains("Close")
    );

    project.point_at(&breaking);
    project.review();
    assert_eq!(
        (project.check(&breaking), project.comments()),
        (check, first)
    );
}

fn an_accepted_break_does_not_fail_the_check(site: Site) {
    let project = Project::new(site, true);
    let policy = "[[api.accept]]\nsymbol = \"Flush\"\nreason = \"Close flushes\"\n";
    let lib = LIB.replace("\nfunc Flush() {}\n", "");
    let head = project.push(&[("lib.go", &lib), (".codewake.toml", policy)]);
    project.review();

    let check = project.check(&head);
    assert_eq!(places(&check), ["lib.go:5 Accepted breaking change"]);
    assert_eq!(check["conclusion"], "neutral");
}

fn a_newer_push_supersedes_an_older_one(site: Site) {
    let project = Project::new(site, true);
    let older = project.push(&[("lib.go", &without_close())]);
    let late = project.delivery("opened");

    // The rate limit holds the first review back until there is a second push.
    let requests = project.hub().requests;
    project.hub().spent_until = Some(Timestamp::now() + SignedDuration::from_secs(1));
    project.send(&late);
    eventually(|| (project.hub().requests > requests).then_some(()));
    let newer = project.push(&[("more.go", "package lib\n\nfunc More() {}\n")]);
    project.hub().spent_until = None;

    project.review();
    project.send(&late);
    project.wait();
    assert_eq!(project.check(&newer)["conclusion"], "success");
    assert!(!format!("{:?}", project.hub().pulls.check_runs).contains(older.as_str()));
    assert_eq!(project.comments(), [""; 0]);
}

fn a_push_during_the_analysis_supersedes_it(site: Site) {
    let project = Project::new(site, true);
    let newer = project.push(&[("more.go", "package lib\n\nfunc More() {}\n")]);
    let upcoming = project.delivery("synchronize")["pull_request"].take();
    project.push(&[("lib.go", &without_close())]);
    project.hub().pulls.upcoming = Some(upcoming);

    // No delivery tells of the newer push, and for a while git does not show it either.
    project.send(&project.delivery("opened"));
    eventually(|| {
        project
            .site
            .log()
            .contains("does not show the latest push")
            .then_some(())
    });
    project.point_at(&newer);
    project.wait();

    assert_eq!(project.check(&newer)["conclusion"], "success");
    assert_eq!(project.hub().pulls.writes, 1);
}

#[test]
fn the_newest_check_run_follows_the_base() {
    let project = Project::new(Site::embedded(), true);
    let (main, head) = (
        project.repo.head(),
        project.push(&[("lib.go", &without_close())]),
    );
    let review_against = |branch: &str, base: &CommitSha| {
        let (name, id) = (
            format!("refs/heads/{branch}"),
            codewake_git::object_id(base.as_str()),
        );
        let git = project.repo.git();
        git.reference(&name, id.unwrap(), true, "").unwrap();
        project.hub().pulls.by_number.get_mut(&7).unwrap()["base"] =
            json!({ "ref": branch, "sha": base });
        project.review();
    };

    review_against("stable", &main);
    review_against("stack", &head);
    review_against("stable", &main);
    review_against("stack", &head);
    review_against("stack", &main);
    let runs = project.hub().pulls.check_runs.clone();
    assert_eq!(
        Vec::from_iter(runs.iter().map(|run| text(&run["conclusion"]))),
        ["failure", "success", "failure", "success", "failure"]
    );
}

#[test]
fn an_outage_and_a_refused_comment_cost_no_check_run() {
    let project = Project::new(Site::embedded(), true);
    let head = project.push(&[("lib.go", &without_close())]);
    project.hub().pulls.failing_reads = 5;
    project.hub().pulls.mishaps.insert(0, Mishap::Refused);
    project.review();

    let title = project.check(&head)["output"]["title"].take();
    assert_eq!(title, "1 breaking change, 1 stale doc");
    assert_eq!(project.comments(), [""; 0]);
}

#[test]
fn a_review_that_servers_died_in_is_reported_at_the_next_start() {
    let mut project = Project::new(Site::embedded(), true);
    let head = project.push(&[("lib.go", &without_close())]);
    let repo = project.site.only_repo();

    // This process's bus is not the server's, so the request is lost as in a crash.
    let request = ReviewRequest {
        number: 7,
        organization: "acme".to_owned(),
        library: project.library.replace("/v1/libraries/", ""),
        updated_at: Timestamp::UNIX_EPOCH,
    };
    repo.request_review(&request).unwrap();
    for minutes_ago in [9, 6, 3] {
        let then = Timestamp::now() - SignedDuration::from_mins(minutes_ago);
        assert!(matches!(repo.take_review(7, then).unwrap(), Taken::Held(_)));
        assert!(matches!(repo.take_review(7, then).unwrap(), Taken::Busy));
    }

    project.server = project.site.serve();
    eventually(|| (project.hub().pulls.writes > 0).then_some(()));
    assert_eq!(project.check(&head)["output"]["title"], "Not analysed");
}

#[cfg(feature = "cloud")]
#[test]
#[ignore = "needs the local stack"]
fn the_functions_take_a_pull_request_from_webhook_to_check_run() {
    let mut stack = codewake_tests::stack::Stack::new();
    let project = Project::hosted(Site::on(&stack), true, |site| {
        (site.deploy(&mut stack), stack)
    });

    project.imitate_comments();
    let breaking = project.push_many_breaks();
    // The rate limit falls between two parts of the check run.
    project.hub().pulls.mishaps.insert(2, Mishap::Throttled);
    project.review();

    let check = project.check(&breaking);
    assert_eq!(check["conclusion"], "failure");
    assert_eq!(places(&check).len(), 120);
    assert!(project.hub().pulls.mishaps.is_empty());

    let writes = project.hub().pulls.writes;
    project.review();
    assert_eq!(project.hub().pulls.writes, writes, "a second delivery");

    // The new head does not descend from the old.
    let forced = project.push(&[("more.go", "package lib\n\nfunc More() {}\n")]);
    project.review();
    assert_eq!(project.check(&forced)["conclusion"], "success");
    let comments = project.comments();
    assert!(comments.len() == 1 && comments[0].contains(forced.as_str()));
    assert!(!project.server.logged("review", "invoked").is_empty());
}

fn lost_answers_and_rate_limits_post_nothing_twice(site: Site) {
    let project = Project::new(site, true);
    let head = project.push_many_breaks();

    // They befall the comment, the new check run, and its second and third parts.
    let mishaps = [
        Mishap::AnswerLost,
        Mishap::AnswerLost,
        Mishap::Throttled,
        Mishap::AnswerLost,
    ];
    project
        .hub()
        .pulls
        .mishaps
        .extend(mishaps.into_iter().enumerate());
    project.send(&project.delivery("opened"));
    project.review();

    let check = project.check(&head);
    assert_eq!(
        (places(&check).len(), &check["status"]),
        (120, &json!("completed"))
    );
    assert_eq!(
        (project.comments().len(), project.hub().pulls.writes),
        (1, 4)
    );
}

fn a_forks_text_stays_text_and_its_commits_stay_out(site: Site) {
    let project = Project::new(site, true);
    let hostile = "@everyone <img src=x> [here](y) #1.go";
    let head = project.push(&[
        ("lib.go", &without_close()),
        (hostile, "package lib\n\nfunc ("),
    ]);
    project.review();

    let summary = text(&project.check(&head)["output"]["summary"]).to_owned();
    for posted in [&summary, &project.comments()[0]] {
        let outside_code: String = posted.split('`').step_by(2).collect();
        assert!(posted.contains("@everyone"), "{posted}");
        assert!(
            !outside_code.contains('@') && !outside_code.contains("<img"),
            "{posted}"
        );
    }

    let asked = format!("{}/overview?at={head}", as_repo(&project.library));
    project.client.get(&asked).expect(404);
}

fn what_cannot_be_compared_fails_its_check(site: Site) {
    let project = Project::new(site, true);
    let git = project.repo.git();
    let tip = git.head().unwrap().peel_to_commit().unwrap();
    let (author, tree) = (tip.author(), tip.tree().unwrap());
    let orphan = git
        .commit(None, &author, &author, "Start again", &tree, &[])
        .unwrap();
    let orphan = CommitSha::from(orphan.to_string());

    project.point_at(&orphan);
    project.review();
    let check = project.check(&orphan);
    assert_eq!(check["conclusion"], "failure");
    assert!(
        text(&check["output"]["summary"]).contains("share no history"),
        "{check}"
    );
}
