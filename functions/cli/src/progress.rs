//! The progress bar of `index`, and of a question that has to index first.

use std::io::{self, IsTerminal};
use std::time::Duration;

use codewake_pipeline::Phase;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

const SPINNER: &str = "{spinner:.cyan} {msg}";
const BAR: &str = "{spinner:.cyan} {msg} {bar:32.cyan/dim} {human_pos}/{human_len} {prefix:.dim}";

/// Drawn on standard error, and gone once it is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// `None` unless standard error is a terminal.
    pub fn on_terminal() -> Option<Self> {
        io::stderr().is_terminal().then(Self::start)
    }

    fn start() -> Self {
        let progress = Self(ProgressBar::no_length());
        progress.wait("Reading the repository".to_owned());
        progress.0.enable_steady_tick(Duration::from_millis(100));
        progress
    }

    pub fn show(&self, phase: Phase) {
        match phase {
            Phase::Locked => self.wait("Waiting for another command on this repository".to_owned()),
            Phase::Queued => self.wait("Waiting for the sync to start".to_owned()),
            Phase::Fetching { received_bytes: 0 } => self.wait("Reading the repository".to_owned()),
            Phase::Fetching { received_bytes } => {
                self.wait(format!("Fetching, {} so far", HumanBytes(received_bytes)));
            }
            Phase::Indexing(run) => {
                let files = run.processed_code_files + run.processed_docs_files;
                let all_files = run.expected_code_files + run.expected_docs_files;

                if run.graph_ready {
                    let hint = "the tip can be queried already";
                    self.count(
                        "Analysing commits",
                        run.processed_commits,
                        run.expected_commits,
                        hint,
                    );
                } else if files < all_files {
                    self.count("Parsing files", files, all_files, "");
                } else {
                    self.wait("Linking the graph".to_owned());
                }
            }
        }
    }

    pub fn commits(&self, done: usize, total: usize) {
        self.count("Analysing commits", done as u64, total as u64, "");
    }

    fn wait(&self, message: String) {
        self.0.set_style(style(SPINNER));
        self.0.set_message(message);
    }

    fn count(&self, message: &'static str, done: u64, total: u64, hint: &'static str) {
        self.0.set_length(total);
        self.0.set_position(done);
        self.0.set_style(style(BAR));
        self.0.set_prefix(hint);
        self.0.set_message(message);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    let style = ProgressStyle::with_template(template).expect("a constant template");
    style.progress_chars("━╸─")
}
