//! Keys, and what they keep apart. Routes come from the OpenAPI document, so a new one is covered.

use codewake_contracts::{ArtifactId, JobId, SnapshotId};
use serde_json::{Value, json};

use crate::client::{Client, Reply, as_repo, column, text};
use crate::queries::shapes;
use crate::site::Site;

on_both_back_ends!(
    no_route_gives_data_without_the_owners_key,
    a_read_only_key_changes_nothing,
    a_key_is_stored_hashed_and_revoked_at_once,
    the_sign_in_link_alone_shows_what_the_command_line_indexed,
);

/// The routes that take no key.
const OPEN: [&str; 3] = ["/healthz", "/readyz", "/v1/webhooks/github"];

/// Enough for every route, each of which ignores the parameters of the others.
const QUERY: &str = "symbol=Total&q=shapes&rev=HEAD&range=HEAD~1..HEAD&file=README.md";

#[derive(Debug)]
struct Call {
    method: String,
    route: String,
    /// The route with the owner's ids filled in.
    path: String,
}

impl Call {
    fn send(&self, client: &Client) -> Reply {
        let body = match (self.method.as_str(), self.route.as_str()) {
            ("GET" | "DELETE", _) => "",
            (_, route) if route.contains("/documents") || route == "/v1/markdown" => {
                r#"{"content": "overwritten"}"#
            }
            (_, route) if route.ends_with("/dry-run") => "{}",
            _ => r#"{"name": "Overwritten"}"#,
        };
        client.send(&self.method, &format!("{}?{QUERY}", self.path), body)
    }
}

/// One call for each operation in the OpenAPI `document`.
fn calls(document: &Value, values: &[(&str, String)]) -> Vec<Call> {
    let mut calls = Vec::new();

    for (route, operations) in document["paths"].as_object().unwrap() {
        let fill = |path: String, (name, value): &(&str, String)| {
            path.replace(&format!("{{{name}}}"), value)
        };
        let path = values.iter().fold(route.clone(), fill);
        assert!(!path.contains('{'), "this test needs a value for {route}");

        for (method, operation) in operations.as_object().unwrap() {
            assert_eq!(
                operation["security"].is_null(),
                OPEN.contains(&route.as_str()),
                "{route}"
            );
            calls.push(Call {
                method: method.to_uppercase(),
                route: route.clone(),
                path: path.clone(),
            });
        }
    }
    calls
}

/// A synced library and a hand-written one, with a call to each operation about each.
pub struct Holdings {
    libraries: [String; 2],
    /// For each library, a value for every path parameter.
    pub ids: [[(&'static str, String); 6]; 2],
    calls: Vec<Call>,
}

impl Holdings {
    pub fn new(owner: &Client, url: &str) -> Self {
        let synced = owner.import(url, json!({}));
        let plain = owner.create(json!({ "name": "Notes on shapes" }));
        owner
            .send(
                "POST",
                &format!("{plain}/documents"),
                json!({ "content": "# Shapes" }),
            )
            .expect(201);

        let sync = owner.settled(&synced);
        let snapshot = SnapshotId::new(text(&sync["run"]["snapshot_id"]));
        let id = |library: &str| text(&owner.read(library)["id"]).to_owned();
        let ids = [&synced, &plain].map(|library| {
            let documents = owner.read(&format!("{library}/documents"));
            [
                ("id", id(library)),
                ("doc_id", column(&documents, "/doc_id").remove(0)),
                ("repo", id(&synced)),
                ("token", text(&sync["token"]).to_owned()),
                ("job_id", JobId::of_file(&snapshot, "shapes.go").to_string()),
                (
                    "artifact_id",
                    ArtifactId::of_file(&snapshot, "shapes.go").to_string(),
                ),
            ]
        });

        let document = owner.read("/openapi.json");
        let calls = ids
            .iter()
            .flat_map(|values| calls(&document, values))
            .collect();
        Self {
            libraries: [synced, plain],
            ids,
            calls,
        }
    }

    fn state(&self, owner: &Client) -> Vec<Value> {
        let parts = self
            .libraries
            .iter()
            .flat_map(|library| [library.clone(), format!("{library}/documents")]);
        parts
            .chain(["/v1/libraries".to_owned()])
            .map(|path| owner.read(&path))
            .collect()
    }
}

fn no_route_gives_data_without_the_owners_key(site: Site) {
    let (_repo, url) = shapes(&site);
    let (server, owner) = site.start();
    let holdings = Holdings::new(&owner, &url);
    let before = holdings.state(&owner);
    let others = ["rival", "local"].map(|organization| server.client(&site.key(organization)));
    assert!(holdings.calls.len() > 80);

    let assert_no_data = |call: &Call, body: &str| {
        let ids = holdings.ids.iter().flatten().map(|(_, id)| id.as_str());
        let mut marks = ids.chain(["hapes", "acme"]);
        assert!(!marks.any(|mark| body.contains(mark)), "{call:?}: {body}");
    };
    for call in &holdings.calls {
        for stranger in [server.anonymous(), server.client("cwk_guessed")] {
            let reply = call.send(&stranger);
            assert!(
                reply.status == 401 || OPEN.contains(&call.route.as_str()),
                "{call:?}: {reply:?}"
            );
            assert_no_data(call, &reply.text);
        }

        for other in &others {
            let reply = call.send(other);
            assert!(
                reply.status == 404 || !call.route.contains('{'),
                "{call:?}: {reply:?}"
            );
            assert_no_data(call, &reply.text);
        }

        // The refusals mean something only if the same request works for the owner.
        if call.method == "GET" && call.route.contains('{') {
            call.send(&owner).expect(200);
        }
    }
    assert_eq!(holdings.state(&owner), before);

    let by_repo_id = format!(
        "/v1/repos/{}",
        text(&owner.read(&as_repo(&holdings.libraries[0]))["repo_id"]).replace('/', "%2F")
    );
    others[1].get(&by_repo_id).expect(404);
    server.anonymous().send("POST", "/mcp", "{}").expect(401);
    assert_no_data(&holdings.calls[0], &server.anonymous().get("/metrics").text);
}

fn a_read_only_key_changes_nothing(site: Site) {
    let (_repo, url) = shapes(&site);
    let (server, owner) = site.start();
    let holdings = Holdings::new(&owner, &url);
    let before = holdings.state(&owner);
    let reader = server.client(text(
        &site.run(&["key", "create", "--org", "ACME ", "--read-only"])["key"],
    ));

    for call in holdings
        .calls
        .iter()
        .filter(|call| !OPEN.contains(&call.route.as_str()))
    {
        let writes = call.method != "GET"
            && !call.route.ends_with("/dry-run")
            && call.route != "/v1/markdown";
        let expected = if writes {
            403
        } else {
            call.send(&owner).status
        };
        assert_eq!(call.send(&reader).status, expected, "{call:?}");
    }
    assert_eq!(holdings.state(&owner), before);
}

fn a_key_is_stored_hashed_and_revoked_at_once(site: Site) {
    let server = site.serve();
    let keys = [site.key("acme"), site.key("acme")];
    let clients = keys.each_ref().map(|key| server.client(key));

    let listed = site.run(&["key", "list", "--org", "acme"]);
    assert_eq!(clients[0].read("/v1/me")["key_id"], listed[0]["id"]);
    assert!(!listed.to_string().contains(&keys[0][4..]) && !site.has_written(&keys[0][4..]));

    site.run(&["key", "revoke", text(&listed[0]["id"])]);
    clients[0]
        .get("/v1/me")
        .blames(401, "Authorization", "revoked");
    clients[1].read("/v1/me");

    site.run(&["key", "revoke", &keys[1]]);
    clients[1].get("/v1/me").expect(401);
}

fn the_sign_in_link_alone_shows_what_the_command_line_indexed(site: Site) {
    let (_repo, url) = shapes(&site);
    let (server, acme) = site.start();
    let repo_id = text(&site.run(&["index", &url])["repo_id"]).to_owned();

    let (_, key) = text(&server.greeting["sign_in_url"])
        .split_once("/#key=")
        .unwrap();
    let local = server.client(key);
    assert_eq!(column(&local.read("/v1/repos"), "/id"), [repo_id.as_str()]);

    let symbol = format!(
        "/v1/repos/{}/symbol?symbol=Total",
        repo_id.replace('/', "%2F")
    );
    local.read(&symbol);
    acme.get(&symbol).expect(404);
    assert_eq!(
        (
            &acme.read("/v1/repos")["total"],
            &acme.read("/v1/search?q=Total")["total"]
        ),
        (&json!(0), &json!(0))
    );

    let again = site.serve();
    assert_eq!(again.greeting["sign_in_url"], Value::Null);
    again.client(key).read(&symbol);
}
