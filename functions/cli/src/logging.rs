//! Logs, which go to standard error. `RUST_LOG` overrides the flags.

use std::io::{self, IsTerminal};

use tracing_subscriber::EnvFilter;

/// What a command's user expects to see.
#[derive(Clone, Copy, PartialEq)]
pub enum LogStyle {
    /// The answer says what went wrong, so only what it cannot say is logged.
    Quiet,
    /// Each write that was withheld.
    DryRun,
    /// A long-running process, whose log is read by machines unless it is on a terminal.
    Service,
}

pub fn start(verbosity: u8, style: LogStyle) {
    let level = match verbosity.saturating_add(u8::from(style == LogStyle::Service)) {
        0 => "error",
        1 => "warn,codewake=info",
        _ => "info,codewake=debug",
    };
    let default = match style {
        LogStyle::Quiet | LogStyle::Service => level.to_owned(),
        LogStyle::DryRun => format!("{level},{}=info", codewake_ports::overlay::LOG_TARGET),
    };
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(default));
    // At trace level this module dumps HTTP requests whole, tokens included.
    let filter = filter.add_directive("ureq_proto::util=off".parse().expect("a valid directive"));

    let logger = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .log_internal_errors(false);

    if style == LogStyle::Service && !io::stderr().is_terminal() {
        logger.json().flatten_event(true).init();
    } else {
        let coloured = console::colors_enabled_stderr();
        logger.with_ansi(coloured).with_target(verbosity > 1).init();
    }
}
