//! Indexes a repository into a temporary store, then checks on every commit that the parent's
//! graph plus the stored delta equals a cold build.

use anyhow::{Result, bail};
use codewake_git::Location;
use codewake_pipeline::{Backend, Request};
use codewake_tests::check_deltas;
use tempfile::TempDir;

fn main() -> Result<()> {
    let [_, location] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: check-deltas PATH_OR_URL");
    };

    let home = TempDir::new()?;
    let backend = Backend::embedded(home.path())?;
    let run = backend.index(&Request::new(Location::parse(location)?))?;
    eprintln!(
        "indexed {} commits; building each of them cold",
        run.commits_analyzed
    );

    let checked = check_deltas(&backend.store().repo(&run.repo_id))?;
    println!("parent + delta = cold build on all {checked} commits");
    Ok(())
}
