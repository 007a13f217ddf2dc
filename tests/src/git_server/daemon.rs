//! `git daemon` on loopback.

use std::os::fd::OwnedFd;
use std::path::Path;

use super::listener::Listener;
use crate::git;

/// `git://`, for every repository on this machine, until it is dropped.
pub struct GitDaemon(Listener);

impl GitDaemon {
    pub fn start() -> Self {
        Self(Listener::start(|stream| {
            git()
                .args([
                    "daemon",
                    "--inetd",
                    "--export-all",
                    "--log-destination=none",
                ])
                .stdin(OwnedFd::from(stream.try_clone()?))
                .stdout(OwnedFd::from(stream))
                .status()
                .map(drop)
        }))
    }

    pub fn url(&self, path: &Path) -> String {
        format!("git://{}{}", self.0.address, path.display())
    }
}
