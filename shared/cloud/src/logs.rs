//! Logs as JSON lines, for the processes that run unattended.

use tracing_subscriber::EnvFilter;

use crate::settings::variable;

/// Each line has its event's fields at the top, and under `span` the batch's `trace_id`, stage and repository.
pub fn init() {
    let filter = variable("RUST_LOG");
    let filter = filter.as_deref().unwrap_or("warn,codewake=info");

    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_span_list(false)
        // At trace level that module dumps HTTP requests whole, tokens included.
        .with_env_filter(EnvFilter::new(format!("{filter},ureq_proto::util=off")))
        .with_writer(std::io::stderr)
        .init();
}
