//! What `pyproject.toml`, `setup.cfg`, `setup.py` and pytest's own files say of a project.

mod ini;
mod projects;
mod pyproject;
mod setup_py;
mod test_names;

use codewake_engine::facts::Content;
pub use projects::Manifests;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
pub use test_names::TestNames;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// It describes something to install, rather than only setting up tools.
    pub is_distribution: bool,
    pub name: SmolStr,
    /// The directories whose contents are imported by their own names, relative to its own.
    pub roots: Vec<SmolStr>,
    /// It says that it is not to be published.
    pub is_private: bool,
    pub requires_python: SmolStr,
    /// The line that says so.
    pub requires_python_line: u32,
    pub test_names: TestNames,
}

impl Content for Manifest {
    const TAG: &'static str = "python-manifest";
}

fn line_of(text: &str, starts: &[&str]) -> u32 {
    let position = text
        .lines()
        .position(|line| starts.iter().any(|it| line.starts_with(it)));
    position.unwrap_or_default() as u32 + 1
}
