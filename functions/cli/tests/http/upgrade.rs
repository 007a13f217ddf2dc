//! Stores that the first release wrote open whole, and their graphs come back by themselves.

use std::path::Path;
use std::process::Command;

use codewake_tenancy::{Access, Tenancy, Vault};
use serde_json::{Value, json};

use crate::client::{Client, as_repo, column, eventually, text};
use crate::site::Site;
use crate::steps::read_when_rebuilt;

fn unpack(name: &str, directory: &Path) {
    let archive = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/http/format-1");
    std::fs::create_dir_all(directory).unwrap();

    let mut tar = Command::new("tar");
    tar.arg("-xzf")
        .arg(archive.join(name))
        .current_dir(directory);
    assert!(tar.status().unwrap().success());
}

fn released_home() -> (Site, Value) {
    let site = Site::embedded_with(|home| unpack("home.tar.gz", home));
    with_remotes_gone(site, include_str!("format-1/home.json"))
}

/// Points the sources at this site's git host, which has none of them. The clones must do.
fn with_remotes_gone(site: Site, answers: &str) -> (Site, Value) {
    for source in site.store().sources().unwrap() {
        let name = source.location.rsplit('/').next().unwrap();
        let gone = format!("{}/acme/{name}", site.git.origin());

        let repo = site.store().repo(&source.repo_id);
        (repo.update_source(|source| source.location.clone_from(&gone))).unwrap();
    }
    (site, serde_json::from_str(answers).unwrap())
}

fn pick(list: &Value, fields: &[&str]) -> Value {
    let pick =
        |item: &Value| Value::from_iter(fields.iter().map(|&field| (field, item[field].clone())));
    list.as_array().unwrap().iter().map(pick).collect()
}

fn assert_command_line_answers(site: &Site, answers: &Value) {
    let ask = |question: &[&str]| site.run(&[question, &["--repo", "shop"]].concat());
    let expected = &answers["command_line"];

    let log = json!({ "items": ask(&["log"]) });
    assert_eq!(json!(column(&log, "/commit_sha")), expected["commits"]);
    assert_eq!(
        pick(&ask(&["docs"]), &["doc_id", "file"]),
        expected["documents"]
    );
    assert_eq!(ask(&["status"])["exclude_globs"], json!(["internal/*"]));
    assert_eq!(ask(&["callers", "Total"])[0]["symbol"]["name"], "Tax");
    assert_eq!(
        ask(&["show", "HEAD~1"])["changes"][0]["symbol"]["name"],
        "Tax"
    );
    assert!(ask(&["search", "cart"]).as_array().unwrap().len() > 1);
}

fn assert_libraries(client: &Client, answers: &Value) {
    let expected = answers["libraries"].as_array().unwrap();
    let fields = ["id", "name", "exclude_globs"];
    assert_eq!(
        pick(&client.read("/v1/libraries")["items"], &fields),
        pick(&answers["libraries"], &fields)
    );

    for library in expected {
        let path = format!("/v1/libraries/{}", text(&library["id"]));
        if library["name"] != "notes" {
            let log = read_when_rebuilt(client, &format!("{}/log", as_repo(&path)));
            assert_eq!(
                json!(column(&log, "/commit_sha")),
                answers["command_line"]["commits"]
            );
            client.read(&format!("{path}/runs"));
        }

        let ids = column(&client.read(&format!("{path}/documents")), "/doc_id");
        let documents = ids
            .iter()
            .map(|id| client.read(&format!("{path}/documents/{id}")));
        assert_eq!(
            pick(&documents.collect(), &["doc_id", "file", "content"]),
            library["documents"]
        );
    }
}

/// Nobody asks about a source before the server has rebuilt them all.
fn assert_a_server_upgrades(site: &Site, answers: &Value, vault: &Vault) {
    let server = site.serve();
    eventually(|| {
        let sources = site.store().sources().unwrap();
        (!sources.iter().any(|source| source.awaits_rebuild())).then_some(())
    });

    assert_libraries(&server.client(text(&answers["key"])), answers);
    let revoked = server.client(text(&answers["revoked_key"]));
    revoked.get("/v1/libraries").expect(401);
    assert_command_line_answers(site, answers);
    assert_eq!(site.store().ports().bus.dead_letters().unwrap(), []);

    let tenancy = Tenancy::new(site.store().ports().records.clone());
    let private = tenancy
        .libraries(&"acme".parse().unwrap())
        .unwrap()
        .remove(2);
    let Access::Token { sealed } = private.source.unwrap().access else {
        panic!("the private library has lost its token");
    };
    let token = vault.open(&sealed, private.id.as_str()).unwrap();
    assert_eq!(token.expose(), "test-token");
}

#[test]
fn any_first_question_of_a_released_home_gets_its_answer() {
    let questions: [&[&str]; 5] = [
        &["callers", "Total"],
        &["log"],
        &["show"],
        &["delta"],
        &["diff", "HEAD~2..HEAD~1"],
    ];
    for question in questions {
        let (site, answers) = released_home();
        let ask = || site.run(&[question, &["--repo", "shop"]].concat());

        let first = ask();
        assert_command_line_answers(&site, &answers);
        assert_eq!(first, ask(), "{question:?}");
    }
}

#[test]
fn status_says_why_a_released_home_has_no_snapshot() {
    let (site, _) = released_home();
    let status = || {
        let mut codewake = site.program(env!("CARGO_BIN_EXE_codewake"));
        codewake_tests::stack::stdout(codewake.args(["status", "--repo", "shop"]))
    };

    let before = status();
    assert!(before.contains("  outdated\n"), "{before}");
    assert!(before.contains("the next question rebuilds it"), "{before}");

    site.run(&["log", "--repo", "shop"]);
    let after = status();
    assert!(after.contains("  indexed\n"), "{after}");
}

#[test]
fn gc_on_a_released_home_loses_nothing() {
    let (site, answers) = released_home();
    site.run(&["gc"]);
    assert_command_line_answers(&site, &answers);
}

#[test]
fn a_server_upgrades_a_released_home() {
    let (site, answers) = released_home();
    assert_a_server_upgrades(&site, &answers, &Vault::Directory(site.home()));
}

#[cfg(feature = "cloud")]
#[test]
#[ignore = "needs the local services"]
fn a_server_upgrades_a_released_shared_store() {
    use codewake_cloud::mongodb::bson::Document;
    use codewake_cloud::mongodb::sync::Client;
    use codewake_local::DirectoryObjects;
    use codewake_ports::Objects;

    let dump = tempfile::tempdir().unwrap();
    unpack("shared.tar.gz", dump.path());

    let site = Site::shared_with(|settings| {
        let client = Client::with_uri_str(&settings.mongodb_uri).unwrap();
        let database = client.database(settings.database.as_ref().unwrap());
        for file in std::fs::read_dir(dump.path().join("records")).unwrap() {
            let path = file.unwrap().path();
            let collection = database.collection(path.file_stem().unwrap().to_str().unwrap());

            let mut bytes = &std::fs::read(&path).unwrap()[..];
            while !bytes.is_empty() {
                let document = Document::from_reader(&mut bytes).unwrap();
                collection.insert_one(document).run().unwrap();
            }
        }

        let objects = DirectoryObjects::new(dump.path().join("objects"));
        let bucket = codewake_cloud::S3Objects::new(settings);
        for object in objects.list("").unwrap() {
            let content = objects.get(&object.key).unwrap().unwrap();
            bucket.put(&object.key, content).unwrap();
        }
    });

    let (site, answers) = with_remotes_gone(site, include_str!("format-1/shared.json"));
    let vault = Vault::Key(codewake_tenancy::Secret::new(&"k".repeat(32)));
    assert_a_server_upgrades(&site, &answers, &vault);
}
