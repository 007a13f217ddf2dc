//! Whatever is stored is damaged in turn. No answer changes, and the store is sound afterwards.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::sync::Arc;

use codewake_local::DirectoryObjects;
use codewake_ports::{Collection, Objects, Record, Scan};
use codewake_tests::TestRepo;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::client::{as_repo, eventually, text};
use crate::site::{Server, Site};

on_both_back_ends!(
    damage_to_each_kind_of_object_changes_no_answer_and_is_healed,
    damage_to_each_kind_of_record_changes_no_answer_and_is_healed,
    a_server_rebuilds_what_a_request_finds_damaged,
    a_damaged_source_is_refused_and_can_be_forgotten,
);

/// Between them they read every kind of object and record.
const QUESTIONS: [&[&str]; 9] = [
    &["export"],
    &["search", "cart total"],
    &["symbol", "Total"],
    &["docs"],
    &["docs", "docs/guide.md"],
    &["log", "Total"],
    &["show", "HEAD~1"],
    &["delta", "HEAD~2"],
    &["callers", "Total", "--at", "HEAD~1"],
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Harm {
    Flip,
    Truncate,
    Delete,
}

const HARMS: [Harm; 3] = [Harm::Flip, Harm::Truncate, Harm::Delete];

impl Harm {
    fn done_to(self, content: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
        let (mut content, at) = (content.to_vec(), rng.usize(..content.len()));
        match self {
            Self::Flip => content[at] ^= 1 << rng.u8(..8),
            Self::Truncate => content.truncate(at),
            Self::Delete => return None,
        }
        Some(content)
    }
}

/// A site that has cloned and indexed a repository, with what it answered while it was sound.
struct Patient {
    /// Runs the stages of the shared back end.
    _server: Option<Server>,
    site: Site,
    _repo: TestRepo,
    url: String,
    answers: Vec<String>,
    rng: Rng,
}

impl Patient {
    fn new(site: Site) -> Self {
        let (repo, url) = site.publish("acme/shop", &shop(0));
        repo.write(
            "tax.go",
            "package shop\n\nfunc Tax() int { return Total() }\n",
        );
        repo.commit("Add tax");

        let server = site.is_shared().then(|| site.serve());
        site.run(&["index", &url]);
        repo.rename("guide.md", "docs/guide.md")
            .commit("Move the guide");
        site.run(&["index", &url]);

        let seed = std::env::var("CODEWAKE_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
        Self {
            answers: QUESTIONS.map(|question| site.answer(question)).into(),
            rng: Rng::with_seed(seed),
            _server: server,
            _repo: repo,
            site,
            url,
        }
    }

    fn index(&self, flags: &[&str]) -> Value {
        self.site.run(&[&["index", &self.url], flags].concat())["status"].clone()
    }

    fn assert_answers(&self, context: &str) {
        for (question, expected) in QUESTIONS.iter().zip(&self.answers) {
            assert_eq!(
                &self.site.answer(question),
                expected,
                "{question:?} {context}"
            );
        }
    }

    /// Half of the time the questions meet the damage, and else `index` does. It need not read
    /// everything to find what is `lost`.
    fn assert_recovers(&mut self, is_lost: bool, context: &str) {
        if self.rng.bool() {
            self.assert_answers(context);
        }
        let flags: &[&str] = if is_lost { &[] } else { &["--verify"] };
        assert_ne!(self.index(flags), "degraded", "{context}");

        assert_eq!(self.index(&["--verify"]), "unchanged", "{context}");
        let mut damaged = self.records();
        damaged.retain(|collection, records| {
            collection.0 != "events" && records.iter().any(Record::is_damaged)
        });
        assert_eq!(damaged, BTreeMap::new(), "{context}");
        self.assert_answers(context);
    }

    fn records(&self) -> BTreeMap<Collection, Vec<Record>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        let mut keep = |collection, record| {
            all.entry(collection).or_default().push(record);
            Ok(())
        };
        self.site
            .store()
            .ports()
            .records
            .export(&[], &mut keep)
            .unwrap();
        all
    }

    /// The keys of one kind of object that the head needs, and where they lie.
    fn objects(&self, kind: &str) -> (Arc<dyn Objects>, Vec<String>) {
        let repo = self.site.only_repo();
        let (mut objects, head) = (repo.ports().objects.clone(), repo.head().unwrap().unwrap());

        let keys = match kind {
            "image" => head.layers.image,
            "state" => head.layers.state,
            "search catalog" => head.search[..1].to_vec(),
            "search segment" => head.search[1..].to_vec(),
            extension => {
                if !self.site.is_shared() {
                    objects = Arc::new(DirectoryObjects::new(self.site.home().join("mirrors")));
                }
                let keys = objects
                    .list("")
                    .unwrap()
                    .into_iter()
                    .map(|object| object.key);
                keys.filter(|key| key.ends_with(extension)).collect()
            }
        };
        (objects, keys)
    }
}

fn shop(functions: usize) -> [(&'static str, &'static str); 4] {
    let filler = (0..functions).map(|n| format!("\nfunc Step{n}() int {{ return Total() }}\n"));
    let cart = "package shop\n\n// Total adds up a cart.\nfunc Total() int { return 1 }\n";
    [
        ("go.mod", "module example.com/shop\n"),
        (
            "cart.go",
            (cart.to_owned() + &filler.collect::<String>()).leak(),
        ),
        ("README.md", "# Shop\n\nCall `shop.Total`.\n"),
        ("guide.md", "# Guide\n\nStart with a cart.\n"),
    ]
}

fn damage_to_each_kind_of_object_changes_no_answer_and_is_healed(site: Site) {
    let mut patient = Patient::new(site);

    for kind in [
        "image",
        "state",
        "search catalog",
        "search segment",
        ".pack",
        ".idx",
    ] {
        for harm in HARMS {
            let (objects, keys) = patient.objects(kind);
            let key = patient.rng.choice(&keys).unwrap();
            let sound = objects.get(key).unwrap().unwrap();
            let harmed = harm.done_to(&sound, &mut patient.rng);
            match &harmed {
                Some(content) => objects.put(key, content.clone().into()).unwrap(),
                None => objects.delete(&[key]).unwrap(),
            }

            patient.assert_recovers(harm != Harm::Flip, &format!("after {harm:?} of {key}"));
            let left = objects.get(key).unwrap();
            assert!(
                left.is_none_or(|content| content == sound),
                "{harm:?} of {key}"
            );
        }
    }
}

fn damage_to_each_kind_of_record_changes_no_answer_and_is_healed(site: Site) {
    let mut patient = Patient::new(site);
    let mut collections: Vec<_> = patient.records().into_keys().collect();
    // Only a backup gives these back.
    collections.retain(|name| {
        !["repositories", "settings", "api_keys", "organizations"].contains(&name.0)
    });
    assert!(collections.len() > 12, "{collections:?}");

    for collection in collections {
        for harm in [Harm::Flip, Harm::Delete] {
            let raw = patient.site.unchecked_records();
            let records = raw.scan(collection, Scan::prefix("")).unwrap();
            let mut record = patient.rng.choice(records).unwrap();
            let context = format!("after {harm:?} of {} in {collection}", record.key);

            if harm == Harm::Delete {
                raw.delete(collection, &record.key).unwrap();
            } else {
                flip(&mut record, &mut patient.rng);
                raw.put(collection, record).unwrap();
            }
            patient.assert_recovers(harm == Harm::Delete, &context);
        }
    }
}

/// Changes one bit of the body, or of a digit in the fields.
fn flip(record: &mut Record, rng: &mut Rng) {
    let mut fields = serde_json::to_vec(&record.fields).unwrap();
    let is_last_digit =
        |&at: &usize| fields[at].is_ascii_digit() && !fields[at + 1].is_ascii_digit();
    let digits: Vec<usize> = (0..fields.len()).filter(is_last_digit).collect();

    if record.body.is_empty() || !digits.is_empty() && rng.bool() {
        fields[rng.choice(digits).unwrap()] ^= 1;
        record.fields = serde_json::from_slice(&fields).unwrap();
    } else {
        record.body = Harm::Flip.done_to(&record.body, rng).unwrap().into();
    }
}

fn a_server_rebuilds_what_a_request_finds_damaged(site: Site) {
    let (_repo, url) = site.publish("acme/shop", &shop(0));
    let (_server, acme) = site.start();
    let library = acme.import(&url, json!({}));
    let repo = site.only_repo();

    let objects = repo.ports().objects.list("snapshots/").unwrap();
    let keys: Vec<&str> = objects.iter().map(|object| object.key.as_str()).collect();
    repo.ports().objects.delete(&keys).unwrap();

    let found = eventually(|| {
        let reply = acme.get(&format!("{}/search?q=Total", as_repo(&library)));
        if reply.status == 503 {
            assert!(reply.headers.contains_key("retry-after"), "{}", reply.text);
            return None;
        }
        Some(reply.expect(200))
    });
    assert_eq!(text(&found["items"][0]["symbol"]["name"]), "Total");
    assert_eq!(acme.settled(&library)["run"]["status"], "complete");
}

fn a_damaged_source_is_refused_and_can_be_forgotten(site: Site) {
    let patient = Patient::new(site);
    let (raw, sources) = (patient.site.unchecked_records(), Collection("repositories"));
    let mut record = raw.scan(sources, Scan::prefix("")).unwrap().remove(0);
    record.fields["docs_only"] = json!(true);
    raw.put(sources, record).unwrap();

    for command in [
        &["docs", "--repo", &patient.url][..],
        &["index", &patient.url],
    ] {
        let message = patient.site.fails(3, command);
        assert!(message.contains("codewake forget"), "{message}");
    }
    let message = patient.site.fails(3, &["backup", "refused"]);
    assert!(message.contains("of repositories"), "{message}");

    patient.site.run(&["forget", &patient.url]);
    assert_eq!(patient.index(&[]), "complete");
}

#[test]
fn an_object_that_is_truncated_under_a_server_does_not_kill_it() {
    let site = Site::embedded();
    let (_repo, url) = site.publish("acme/shop", &shop(1500));
    let (_server, acme) = site.start();
    let callers = as_repo(&acme.import(&url, json!({}))) + "/callers?symbol=Total";
    let expected = acme.read(&callers);

    let objects = site.store().ports().objects.list("").unwrap();
    for object in objects.iter().filter(|object| object.size > 128 << 10) {
        fs::write(site.home().join("objects").join(&object.key), "").unwrap();
    }
    assert_ne!(site.store().ports().objects.list("").unwrap(), objects);
    assert_eq!(acme.read(&callers), expected);
}

#[test]
fn a_flipped_bit_in_the_database_gives_the_right_answer_or_none() {
    let mut patient = Patient::new(Site::embedded());
    patient.site.run(&["gc"]);
    let sound = patient.site.home();

    for _ in 0..24 {
        let copy = tempfile::tempdir().unwrap();
        let files = DirectoryObjects::new(&sound);
        let mut copying = Command::new("cp");
        copying.arg("-R").arg(sound.join(".")).arg(copy.path());
        assert!(copying.status().unwrap().success());

        let mut database = files.get("records.sqlite").unwrap().unwrap().to_vec();
        let used: Vec<usize> = (0..database.len())
            .filter(|&at| database[at] != 0)
            .collect();
        let at = patient.rng.choice(used).unwrap();
        database[at] ^= 1 << patient.rng.u8(..8);
        fs::write(copy.path().join("records.sqlite"), database).unwrap();

        for (question, expected) in QUESTIONS.iter().zip(&patient.answers) {
            let mut command = patient.site.command(question);
            let output = command.env("CODEWAKE_HOME", copy.path()).output().unwrap();
            let (answer, message) = (output.stdout, String::from_utf8_lossy(&output.stderr));

            assert!(!message.contains("panicked"), "byte {at}: {message}");
            assert!(output.status.code().is_some(), "byte {at}: {question:?}");
            assert!(
                !output.status.success() || answer == expected.as_bytes(),
                "byte {at}: {question:?}"
            );
        }
    }
}
