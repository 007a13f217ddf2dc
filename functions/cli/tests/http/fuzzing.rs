//! schemathesis, generating requests from the OpenAPI document with real ids filled in.

use std::fs;
use std::process::Command;

use crate::client::text;
use crate::isolation::Holdings;
use crate::queries::shapes;
use crate::site::Site;

/// No 5xx, and no answer that differs from its description.
const CHECKS: &str = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";

#[test]
#[ignore = "needs schemathesis"]
fn schemathesis_finds_no_fault() {
    let site = Site::embedded();
    let (_repo, url) = shapes(&site);
    let (server, key) = (site.serve(), site.key("acme"));
    let holdings = Holdings::new(&server.client(&key), &url);
    let [synced, plain] = &holdings.ids;

    let fuzz = |values: &[(&str, String)], selection: &[&str]| {
        let directory = tempfile::tempdir().unwrap();
        let lines: Vec<_> = values
            .iter()
            .map(|(name, value)| format!("{name} = {value:?}\n"))
            .collect();
        fs::write(
            directory.path().join("schemathesis.toml"),
            format!("[parameters]\n{}", lines.concat()),
        )
        .unwrap();

        let status = Command::new("schemathesis")
            .args([
                "run",
                &format!("{}/openapi.json", text(&server.greeting["url"])),
            ])
            .args(["--header", &format!("Authorization: Bearer {key}")])
            .args(["--checks", CHECKS, "--max-examples", "30", "--seed", "1"])
            .args(["--phases", "examples,coverage,fuzzing"])
            .args(selection)
            .current_dir(&directory)
            .status();
        assert!(status.expect("schemathesis is on PATH").success());
    };

    let answerable = [
        ("symbol", "Total"),
        ("rev", "HEAD"),
        ("range", "HEAD~1..HEAD"),
        ("file", "README.md"),
    ];
    let answerable = [
        &synced[..],
        &answerable.map(|(name, value)| (name, value.to_owned())),
    ]
    .concat();

    fuzz(synced, &["--exclude-method", "DELETE"]);
    fuzz(&answerable, &["--include-path-regex", "^/v1/repos/"]);
    fuzz(
        plain,
        &[
            "--include-path-regex",
            "^/v1/libraries/",
            "--exclude-method",
            "DELETE",
        ],
    );
    fuzz(&[], &["--include-path-regex", "[{]"]);
}
