//! Which places a process may fetch from.

use codewake_ports::environment::variable;
use url::Url;

use crate::{GitError, Location, RemoteUrl, Result};

const DEFAULT_HOSTS: &str = "github.com,gitlab.com,bitbucket.org,codeberg.org";

/// The guard between a URL that somebody sent and the network that a server stands in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostPolicy {
    /// Any host and any path: a person at their own command line.
    Anywhere,
    /// These hosts, after redirects too, and no local path.
    Only(Vec<String>),
}

impl HostPolicy {
    /// A server's policy, from `CODEWAKE_GIT_HOSTS`.
    pub fn from_env() -> Self {
        let hosts = variable("CODEWAKE_GIT_HOSTS");
        Self::parse(hosts.as_deref().unwrap_or(DEFAULT_HOSTS))
    }

    /// Reads comma-separated `HOST` or `HOST:PORT` entries. A pasted `https://` is ignored.
    pub fn parse(hosts: &str) -> Self {
        let hosts = hosts
            .split([',', ' ', '\n'])
            .map(|entry| entry.split_once("://").map_or(entry, |(_, host)| host))
            .map(|host| host.trim().trim_end_matches('/').to_ascii_lowercase())
            .filter(|host| !host.is_empty());
        Self::Only(hosts.collect())
    }

    /// Reads a location and checks it. A refused path is never looked up on the disk.
    pub fn locate(&self, text: &str) -> Result<Location> {
        match self {
            Self::Anywhere => Location::parse(text),
            Self::Only(_) => self.remote(text).map(Location::Url),
        }
    }

    /// Reads a URL and checks its host.
    pub fn remote(&self, text: &str) -> Result<RemoteUrl> {
        let url = RemoteUrl::parse(text)?;
        self.check(url.as_url())?;
        Ok(url)
    }

    pub(crate) fn check(&self, url: &Url) -> Result<()> {
        match self {
            Self::Only(hosts) if !hosts.iter().any(|entry| names(entry, url)) => {
                Err(GitError::HostRefused {
                    host: url[url::Position::BeforeHost..url::Position::AfterPort].to_owned(),
                    allowed: hosts.join(", "),
                })
            }
            _ => Ok(()),
        }
    }
}

/// Whether `entry`, a `HOST` or a `HOST:PORT`, names the server of `url`.
pub(crate) fn names(entry: &str, url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let port = url.port_or_known_default();
    entry == host || port.is_some_and(|port| entry == format!("{host}:{port}"))
}
