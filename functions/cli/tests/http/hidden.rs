//! No answer of any front end has a hidden document's path or words.
//!
//! The commands, routes and tools are those that the product itself lists, so a new one is covered.
//! The UI shows only what the routes answer.

use std::collections::BTreeSet;
use std::process::Stdio;

use codewake_contracts::{StageName, Stream, Subscription};
use codewake_ports::Message;
use codewake_tests::TestRepo;
use serde_json::{Map, Value, json};

use crate::client::{Client, text};
use crate::mcp::request;
use crate::site::Site;

/// The first is in the path of every hidden document, and the second in their text.
const SECRETS: [&str; 2] = ["zebra", "quokka"];

/// Commands that change something or never end.
const NOT_QUESTIONS: [&str; 9] = [
    "backup", "forget", "gc", "help", "index", "mcp", "restore", "serve", "worker",
];

const ARGUMENTS: [&[&str]; 11] = [
    &[],
    &["list"],
    &["Open"],
    &["Close", "--at", "HEAD~1"],
    &["--at", "HEAD~1"],
    &["launch"],
    &["--stale"],
    &["HEAD~1"],
    &["HEAD~1..HEAD"],
    &["HEAD~1..HEAD", "--format", "markdown"],
    &["--format", "dot"],
];

/// Values for the parameters of routes and tools. Each takes those that it has a name for.
fn parameters() -> [Value; 3] {
    [
        json!({"symbol": "Open", "q": "launch", "query": "launch", "file": "README.md", "document": "README.md",
               "rev": "HEAD", "revision": "HEAD", "range": "HEAD~1..HEAD"}),
        json!({"symbol": "Close", "at": "HEAD~1", "q": "close", "query": "close",
               "rev": "HEAD~1", "revision": "HEAD~1..HEAD"}),
        json!({}),
    ]
}

/// Hidden documents that mention code, go stale, move, are embedded, are test data and cannot be read.
fn project() -> TestRepo {
    let code = "package lib\n\nimport \"embed\"\n\n//go:embed pages\nvar Pages embed.FS\n\n\
                func Open() {}\n\nfunc Close() {}\n";
    let test = "package lib\n\nimport \"testing\"\n\nfunc TestOpen(t *testing.T) { Open() }\n";
    let plan = "# Quokka launch\n\nCall `lib.Open`, then `lib.Close`. See [use](README.md#use).\n";

    let repo = TestRepo::with_files(&[
        ("go.mod", "module example.com/lib\n"),
        ("lib.go", code),
        ("lib_test.go", test),
        ("README.md", "# Lib\n\n## Use\n\nCall `lib.Open`.\n"),
        ("zebra-plan.md", plan),
        ("zebra-old.md", "# Old quokka\n"),
    ]);

    std::os::unix::fs::symlink("README.md", repo.path().join("zebra-link.md")).unwrap();
    repo.edit("lib.go", "\nfunc Close() {}\n", "")
        .edit("README.md", "## Use", "## Usage")
        .rename("zebra-old.md", "zebra-new.md")
        .write("pages/zebra.md", "# Quokka page\n")
        .write("testdata/zebra.md", "# Quokka data\n")
        .write("testdata/zz.json", "{}")
        .write("zebra-binary.md", "\0")
        .commit("Remove Close");
    repo.write("testdata/zebra-draft.md", "# Quokka draft\n");
    repo
}

/// Makes a dead letter of each event about a document.
fn bury_documents(site: &Site, id: &str) {
    let bus = &site.store().ports().bus;
    let subscription = Subscription {
        stage: StageName::DocsIngest,
        stream: Stream::FilesChanged,
    };

    for entry in bus.retained(&id.into()).unwrap() {
        if entry.stream == subscription.stream && entry.payload.contains(".md") {
            let message = Message {
                id: "0".to_owned(),
                payload: entry.payload,
                tries: 5,
            };
            bus.bury(subscription, &message, "it failed").unwrap();
        }
    }
}

fn tells(answer: &str) -> bool {
    let answer = answer.to_lowercase();
    SECRETS.iter().any(|secret| answer.contains(secret))
}

/// The commands that tell a secret, as text or as JSON.
fn telling_commands(site: &Site, repo: &TestRepo) -> BTreeSet<String> {
    let printed = |arguments: &[&str]| {
        let output = site
            .program(env!("CARGO_BIN_EXE_codewake"))
            .current_dir(repo.path())
            .args(arguments)
            .stdin(Stdio::null())
            .output()
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };

    let help = printed(&["--help"]);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = (listed.take_while(|line| !line.is_empty()))
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !name.is_empty() && !NOT_QUESTIONS.contains(name));

    let mut telling = BTreeSet::new();
    for name in names {
        for arguments in ARGUMENTS {
            let asked = |form: &[&str]| printed(&[&[name], arguments, form].concat());
            if tells(&asked(&[])) || tells(&asked(&["--json"])) {
                telling.insert(name.to_owned());
            }
        }
    }
    telling
}

/// The routes that tell a secret of the library or repository `id`.
fn telling_routes(client: &Client, id: &str) -> BTreeSet<String> {
    let mut telling = BTreeSet::new();

    for (route, methods) in client.read("/openapi.json")["paths"].as_object().unwrap() {
        let path = route.replace("{repo}", id).replace("{id}", id);
        if methods["get"].is_null() || path.contains('{') {
            continue;
        }

        for values in parameters() {
            let declared = methods["get"]["parameters"]
                .as_array()
                .into_iter()
                .flatten();
            let pairs = declared.filter_map(|parameter| {
                let name = text(&parameter["name"]);
                Some(format!("{name}={}", values[name].as_str()?))
            });
            let query = pairs.collect::<Vec<_>>().join("&");
            if tells(&client.get(&format!("{path}?{query}")).text) {
                telling.insert(route.replace("/v1/repos/{repo}/", "GET "));
            }
        }
    }
    telling
}

fn telling_tools(client: &Client) -> BTreeSet<String> {
    let mut telling = BTreeSet::new();

    let listed = request(client, "tools/list", json!({}));
    for tool in listed["result"]["tools"].as_array().unwrap() {
        for values in parameters() {
            let declared = tool["inputSchema"]["properties"]
                .as_object()
                .unwrap()
                .keys();
            let arguments: Map<_, _> = declared
                .filter_map(|name| Some((name.clone(), values.get(name)?.clone())))
                .collect();

            let params = json!({"name": tool["name"], "arguments": arguments});
            if tells(&request(client, "tools/call", params).to_string()) {
                telling.insert(format!("tool {}", text(&tool["name"])));
            }
        }
    }
    telling
}

#[test]
fn no_answer_of_any_front_end_tells_of_a_hidden_document() {
    let (site, repo) = (Site::embedded(), project());
    let (location, url) = (
        repo.path().to_str().unwrap(),
        site.git.serve("o/r", repo.path()),
    );
    let id = text(&site.run(&["index", location])["repo_id"]).to_owned();
    bury_documents(&site, &id);

    let server = site.serve();
    let operator = server.client(&site.key("local"));
    let everywhere = || {
        let mut telling = telling_commands(&site, &repo);
        telling.extend(telling_routes(&operator, &id));
        telling.extend(telling_tools(&operator));
        telling
    };

    // With nothing hidden the search finds plenty, so its silence below means something.
    let telling = everywhere();
    let expected = "delta, diff, dlq, docs, events, export, overview, search, show, status, symbol, \
                    GET dead-letters, GET delta, GET diff, GET docs/stale, GET events, GET graph, GET runs, \
                    GET search, GET show, GET status, tool analyze_change, tool explain_symbol, tool search";
    for answer in expected.split(", ") {
        assert!(telling.contains(answer), "{answer} is not in {telling:?}");
    }

    let run = site.run(&["index", location, "--include", "README.md"]);
    assert!(!tells(&run.to_string()), "{run}");
    assert_eq!(everywhere(), BTreeSet::new());

    // A library's source has every document indexed, for another organization.
    server.client(&site.key("rival")).import(&url, json!({}));
    let member = server.client(&site.key("acme"));
    let library = member.import(&url, json!({"include_globs": ["README.md"]}));
    let id = library.rsplit('/').next().unwrap();
    assert_eq!(telling_routes(&member, id), BTreeSet::new());
    assert_eq!(telling_tools(&member), BTreeSet::new());

    // The tests that a hidden file affects must still run.
    let shown = site.run(&["show", "--repo", location]);
    assert_eq!(shown["test_commands"], json!(["go test ."]));
}
