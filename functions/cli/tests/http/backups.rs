//! `backup` and `restore`, and the stores that only a backup brings back.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use codewake_tests::Behaviour;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{Client, as_repo, column};
use crate::site::Site;
use crate::steps::read_when_rebuilt;

on_both_back_ends!(
    a_serving_home_moves_to_another_store_whole,
    a_backup_has_all_that_was_saved_before_it,
    restoring_replaces_nothing_unasked,
    an_emptied_database_does_not_become_a_new_store,
);

/// A backup, in a directory of its own.
struct Backup(TempDir);

impl Backup {
    fn of(site: &Site) -> Self {
        let backup = Self(TempDir::new().unwrap());
        site.run(&["backup", &backup.file()]);
        backup
    }

    fn file(&self) -> String {
        self.0.path().join("backup").display().to_string()
    }
}

fn write_note(client: &Client, library: &str, number: usize) {
    let note = json!({ "content": format!("# Note {number}\r\n\r\nnaïve") });
    (client.send("POST", &format!("{library}/documents"), note)).expect(201);
}

fn documents(client: &Client, library: &str) -> Vec<[Value; 3]> {
    let listing = read_when_rebuilt(client, &format!("{library}/documents"));
    let read = |id: &String| {
        let document = client.read(&format!("{library}/documents/{id}"));
        ["doc_id", "file", "content"].map(|field| document[field].clone())
    };
    column(&listing, "/doc_id").iter().map(read).collect()
}

fn a_serving_home_moves_to_another_store_whole(target: Site) {
    let home = Site::embedded();
    let files = [
        ("a.go", "package a\n"),
        ("guide.md", "# Guide\n"),
        ("secret.md", "# Secret\n"),
    ];
    let (repo, url) = home.publish("acme/plans", &files);
    home.git.behave(Behaviour::token("hunter2"));

    let (server, key) = (home.serve(), home.key("acme"));
    let acme = server.client(&key);
    let notes = acme.create(json!({ "name": "Notes" }));
    (0..20).for_each(|number| write_note(&acme, &notes, number));

    let source = json!({ "kind": "private", "url": url, "token": "hunter2" });
    let private =
        acme.create(json!({ "name": "Plans", "source": source, "exclude_globs": ["secret.md"] }));
    acme.settled(&private);
    repo.rename("guide.md", "docs/guide.md")
        .commit("Move the guide");
    acme.sync(&private);

    let backup = Backup::of(&home);
    let mode = fs::metadata(backup.file()).unwrap().permissions().mode();
    assert_eq!(mode & 0o077, 0, "others can read the backup");

    let target = target.with("CODEWAKE_GIT_HOSTS", home.git.host());
    let restored = target.run(&["restore", &backup.file()]);
    assert_eq!(
        (&restored["sources"], &restored["locked_tokens"]),
        (&json!(1), &json!(0))
    );

    let second = target.serve();
    let moved = second.client(&key);
    assert_eq!(documents(&moved, &notes).len(), 20);
    for library in [&notes, &private] {
        assert_eq!(documents(&moved, library), documents(&acme, library));
    }

    moved.settled(&private);
    let commits = as_repo(&private) + "/log";
    assert_eq!(moved.read(&commits), acme.read(&commits));
}

fn a_backup_has_all_that_was_saved_before_it(site: Site) {
    let (server, key) = (site.serve(), site.key("acme"));
    let acme = server.client(&key);
    let notes = acme.create(json!({ "name": "Notes" }));
    (0..5).for_each(|number| write_note(&acme, &notes, number));

    let is_done = AtomicBool::new(false);
    let backup = thread::scope(|scope| {
        scope.spawn(|| {
            let numbers = (5..90).take_while(|_| !is_done.load(Ordering::Relaxed));
            numbers.for_each(|number| write_note(&acme, &notes, number));
        });
        let backup = Backup::of(&site);
        is_done.store(true, Ordering::Relaxed);
        backup
    });

    let copy = Site::embedded();
    copy.run(&["restore", &backup.file()]);
    let saved = documents(&copy.serve().client(&key), &notes);
    let all = documents(&acme, &notes);
    assert!(saved.len() >= 5 && saved.iter().all(|note| all.contains(note)));
}

fn restoring_replaces_nothing_unasked(site: Site) {
    let other = Site::embedded();
    other.key("theirs");
    let backup = Backup::of(&other);
    site.key("ours");
    let organizations = || column(&json!({ "items": site.run(&["org", "list"]) }), "/name");

    assert!(
        site.fails(2, &["restore", &backup.file()])
            .contains("--force")
    );

    let (whole, spoilt) = (fs::read(backup.file()).unwrap(), backup.file() + ".spoilt");
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 4;
    for content in [&whole[..whole.len() - 1], &flipped, b"", b"Dear diary"] {
        fs::write(&spoilt, content).unwrap();
        site.fails(2, &["restore", "--force", &spoilt]);
    }
    assert!(site.fails(2, &["backup", &spoilt]).contains("not a backup"));
    assert_eq!(organizations(), ["ours"]);

    site.run(&["restore", "--force", &backup.file()]);
    assert_eq!(organizations(), ["theirs"]);
}

#[test]
fn a_ruined_database_is_refused_until_it_is_restored() {
    let site = Site::embedded();
    let (_repo, url) = site.publish("acme/a", &[("a.go", "package a\n")]);
    site.key("acme");
    site.run(&["index", &url]);
    let (backup, export) = (Backup::of(&site), site.answer(&["export"]));

    let ruins: [Option<&[u8]>; 4] = [Some(b""), Some(b"not a database"), Some(&[0; 8192]), None];
    for ruin in ruins {
        let home = TempDir::new().unwrap();
        let elsewhere = Site::embedded().with("CODEWAKE_HOME", home.path().display().to_string());
        elsewhere.key("lost");

        let database = home.path().join("records.sqlite");
        ruin.map_or_else(
            || fs::remove_file(&database),
            |content| fs::write(&database, content),
        )
        .unwrap();
        for command in [
            &["key", "list"][..],
            &["index", &url],
            &["repos"],
            &["backup", "file"],
        ] {
            let message = elsewhere.fails(3, command);
            assert!(message.contains("codewake restore"), "{message}");
        }
        assert_eq!(fs::read(&database).ok().as_deref(), ruin);

        assert!(elsewhere.run(&["restore", &backup.file()])["set_aside"].is_string());
        assert_eq!(elsewhere.run(&["key", "list"]), site.run(&["key", "list"]));
        assert_eq!(elsewhere.answer(&["export"]), export);
    }
}

fn an_emptied_database_does_not_become_a_new_store(site: Site) {
    let (_repo, url) = site.publish("acme/a", &[("a.go", "package a\n")]);
    let server = site.serve();
    site.run(&["index", &url]);
    let (backup, export) = (Backup::of(&site), site.answer(&["export"]));
    drop(server);

    let records = site.unchecked_records();
    let mut everything = Vec::new();
    let mut list = |collection, record: codewake_ports::Record| {
        everything.push(codewake_ports::Write::Delete(collection, record.key));
        Ok(())
    };
    records.export(&[], &mut list).unwrap();
    records.write(everything).unwrap();
    assert!(site.fails(3, &["repos"]).contains("codewake restore"));

    site.run(&["restore", &backup.file()]);
    let _server = site.serve();
    assert_eq!(site.answer(&["export"]), export);
}
