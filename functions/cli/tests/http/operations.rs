//! Running the server: health, metrics, settings and stopping.

use std::process::Command;

use serde_json::json;

use crate::site::Site;

on_both_back_ends!(
    health_and_metrics_need_no_key,
    a_bad_setting_stops_the_start,
    a_signal_ends_it_cleanly
);

fn health_and_metrics_need_no_key(site: Site) {
    let (_repo, url) = site.publish("acme/docs", &[("README.md", "# Docs")]);
    let (server, client) = site.start();
    client.import(&url, json!({}));

    let probe = server.anonymous();
    assert_eq!(probe.read("/healthz")["status"], "ok");
    assert_eq!(probe.read("/readyz")["status"], "ok");

    let metrics = probe.get("/metrics").text;
    for line in [
        r#"codewake_http_requests_total{route="/v1/libraries",status="201"} 1"#,
        r#"codewake_http_request_duration_seconds_count{route="/v1/libraries"} 1"#,
        r#"codewake_stage_messages_total{stage="sync",outcome="dead"} 0"#,
        r#"codewake_stream_messages{stage="sync",stream="sync.requested",state="lag"} 0"#,
    ] {
        assert!(
            metrics.lines().any(|found| found == line),
            "no {line} in {metrics}"
        );
    }
}

fn a_bad_setting_stops_the_start(site: Site) {
    for name in [
        "CODEWAKE_SYNCS_PER_HOUR",
        "CODEWAKE_TICK_SECONDS",
        "GITHUB_APP_ID",
    ] {
        let output = site
            .command(&["serve", "--listen", "0"])
            .env(name, "some")
            .output()
            .unwrap();

        assert_eq!(output.status.code(), Some(2), "{name}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(name));
    }
    assert_eq!(site.run(&["key", "list"]), json!([]));
}

fn a_signal_ends_it_cleanly(site: Site) {
    let mut server = site.serve();
    server.anonymous().read("/healthz");

    let signal = format!("kill -TERM {}", server.process.id());
    assert!(
        Command::new("sh")
            .args(["-c", &signal])
            .status()
            .unwrap()
            .success()
    );
    assert!(server.process.wait().unwrap().success());
}
