//! Git over HTTP: finds a repository's endpoint through redirects and logins, then posts to it.

use std::fmt::Display;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, RequestBuilder};
use url::Url;

use super::packet::Packets;
use super::refs::{MAX_LISTING_BYTES, Refs};
use crate::{FetchRules, GitError, Identity, Login, RemoteUrl, Result};

const DISCOVERY: &str = "/info/refs?service=git-upload-pack";
const ADVERTISEMENT: &str = "application/x-git-upload-pack-advertisement";
const MAX_REDIRECTS: usize = 5;

/// Some hosts choose between their git service and their web pages by the `git/` at its start.
const USER_AGENT: &str = concat!("git/2.0 (codewake ", env!("CARGO_PKG_VERSION"), ")");

pub(super) enum Discovery {
    /// With the server's capabilities, one a line.
    V2(Box<Endpoint>, Vec<String>),
    /// A server of an older protocol, which lists its refs unasked. `url` is where any redirects
    /// led, and `login` what it took.
    Older {
        url: String,
        login: Option<Login>,
        refs: Refs,
    },
}

/// A repository's address and login, as discovery settled them.
pub(super) struct Endpoint {
    agent: Agent,
    base: Url,
    login: Option<Login>,
    /// The URL that the user gave, for messages.
    pub name: String,
}

/// Every redirect passes the host policy, and a login never follows one to another origin.
pub(super) fn discover(
    url: &RemoteUrl,
    identity: &Identity,
    rules: &FetchRules,
) -> Result<Discovery> {
    let mut logins = Logins::new(identity);
    let mut endpoint = Endpoint {
        agent: agent(rules),
        base: url.as_url().clone(),
        login: logins.given.pop(),
        name: url.to_string(),
    };

    let mut redirects = 0;
    loop {
        let request = endpoint.agent.get(format!("{}{DISCOVERY}", endpoint.base));
        let response = endpoint
            .sign(request)
            .call()
            .map_err(|error| endpoint.failure(error))?;

        match response.status().as_u16() {
            200 => return endpoint.read_advertisement(response),
            301 | 302 | 303 | 307 | 308 if redirects < MAX_REDIRECTS => {
                redirects += 1;
                let target = endpoint.redirect_target(&response, rules)?;
                if target.origin() != endpoint.base.origin() {
                    endpoint.login = None;
                    logins.given.clear();
                }
                endpoint.base = target;
            }
            401 => match logins.next(&endpoint.base) {
                Some(login) => endpoint.login = Some(login),
                None => return Err(endpoint.refusal(&response)),
            },
            _ => return Err(endpoint.refusal(&response)),
        }
    }
}

impl Endpoint {
    /// Sends one protocol v2 command.
    pub fn post(&self, command: &[u8]) -> Result<impl Read + use<>> {
        let request = self.agent.post(format!("{}/git-upload-pack", self.base));
        let response = self
            .sign(request)
            .content_type("application/x-git-upload-pack-request")
            .header("Accept", "application/x-git-upload-pack-result")
            .send(command)
            .map_err(|error| self.failure(error))?;

        match response.status().as_u16() {
            200 => Ok(response.into_body().into_reader()),
            _ => Err(self.refusal(&response)),
        }
    }

    pub fn unreachable(&self, reason: impl Display) -> GitError {
        GitError::Unreachable {
            url: self.name.clone(),
            reason: reason.to_string(),
        }
    }

    pub fn unsupported(&self, reason: impl Display) -> GitError {
        GitError::Unsupported {
            url: self.name.clone(),
            reason: reason.to_string(),
        }
    }

    /// For an answer that stopped partway.
    pub fn broken(&self, error: std::io::Error) -> GitError {
        self.failure(error.into())
    }

    fn sign<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        let request = request.header("Git-Protocol", "version=2");
        let Some(Login { username, password }) = &self.login else {
            return request;
        };
        let pair = BASE64_STANDARD.encode(format!("{username}:{password}"));
        request.header("Authorization", format!("Basic {pair}"))
    }

    fn read_advertisement(self, response: Response<Body>) -> Result<Discovery> {
        if response.body().mime_type() != Some(ADVERTISEMENT) {
            return Err(self.unsupported("it answers as a web page, and not as a git server"));
        }

        let mut packets = Packets::new(response.into_body().into_reader().take(MAX_LISTING_BYTES));
        let mut next_line = || packets.next_line().map_err(|error| self.broken(error));

        let mut upcoming = next_line()?;
        if upcoming
            .as_ref()
            .is_some_and(|line| line.starts_with("# service="))
        {
            next_line()?;
            upcoming = next_line()?;
        }

        let mut lines = Vec::new();
        while let Some(line) = upcoming {
            lines.push(line);
            upcoming = next_line()?;
        }

        if lines.first().is_some_and(|line| line == "version 2") {
            return Ok(Discovery::V2(Box::new(self), lines));
        }
        Ok(Discovery::Older {
            url: self.base.into(),
            login: self.login,
            refs: Refs::advertised(&lines),
        })
    }

    fn redirect_target(&self, response: &Response<Body>, rules: &FetchRules) -> Result<Url> {
        let asked = Url::parse(&format!("{}{DISCOVERY}", self.base)).ok();
        let mut target = header(response, "location")
            .and_then(|location| asked?.join(location).ok())
            .ok_or_else(|| self.unsupported("it redirects to no valid URL"))?;

        rules.hosts.check(&target)?;
        if target.scheme() != "https" && target.scheme() != self.base.scheme() {
            return Err(self.unsupported("it redirects to a less secure protocol"));
        }

        let path = target.path().strip_suffix("/info/refs").map(str::to_owned);
        target.set_path(&path.ok_or_else(|| self.unsupported("it redirects to a web page"))?);

        // Parsing drops the query and any credential, as it does for a URL that a user typed.
        Ok(RemoteUrl::parse(target.as_str())?.as_url().clone())
    }

    fn refusal(&self, response: &Response<Body>) -> GitError {
        // A rate limit may come as 403, and says nothing of who may read the repository.
        let throttled = header(response, "retry-after").is_some()
            || header(response, "x-ratelimit-remaining") == Some("0");

        match response.status().as_u16() {
            401 | 403 if !throttled => GitError::LoginRefused {
                url: self.name.clone(),
                advice: match self.login {
                    Some(_) => "check that the token is valid and may read this repository",
                    None => "it is private or does not exist, so check the URL or give a token",
                },
            },
            404 | 410 | 451 => GitError::NoSuchRemote(self.name.clone()),
            300..=399 => self.unsupported("it redirects too often"),
            _ => self.unreachable(format_args!("it answered HTTP {}", response.status())),
        }
    }

    fn failure(&self, error: ureq::Error) -> GitError {
        match error {
            ureq::Error::Timeout(_) => self.unreachable(super::TIMED_OUT),
            ureq::Error::Io(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
                self.unreachable("the connection was cut")
            }
            ureq::Error::Io(error) if error.to_string().contains("certificate") => {
                GitError::Untrusted {
                    url: self.name.clone(),
                    reason: format!("{error}; SSL_CERT_FILE can name a private authority"),
                }
            }
            ureq::Error::Io(error) => self.unreachable(error),
            error => self.unreachable(error),
        }
    }
}

/// The logins left to try.
struct Logins {
    /// The next to try is last.
    given: Vec<Login>,
    may_ask_helper: bool,
    /// A name that came with no password, for the credential helper.
    username: Option<String>,
}

impl Logins {
    fn new(identity: &Identity) -> Self {
        let login = match identity {
            Identity::Anonymous => None,
            Identity::Only(login) => Some(login),
            Identity::User(login) => login.as_ref(),
        };

        // In `https://NAME@host`, NAME is a user or a token, and some hosts want a token second.
        let lone = login
            .filter(|login| login.password.is_empty())
            .map(|login| &login.username);
        Self {
            given: lone
                .map(|name| Login::token(name))
                .into_iter()
                .chain(login.cloned())
                .collect(),
            may_ask_helper: matches!(identity, Identity::User(_)),
            username: lone.cloned(),
        }
    }

    fn next(&mut self, url: &Url) -> Option<Login> {
        if !self.given.is_empty() || !std::mem::take(&mut self.may_ask_helper) {
            return self.given.pop();
        }

        let config = git2::Config::open_default().ok()?;
        let mut helper = git2::CredentialHelper::new(url.as_str());
        let (username, password) = helper
            .username(self.username.as_deref())
            .config(&config)
            .execute()?;
        Some(Login::new(username, password))
    }
}

fn agent(rules: &FetchRules) -> Agent {
    let timeout = Some(rules.timeout);
    Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(USER_AGENT)
        .tls_config(
            TlsConfig::builder()
                .root_certs(RootCerts::PlatformVerifier)
                .build(),
        )
        .timeout_resolve(timeout)
        .timeout_connect(timeout)
        .timeout_recv_response(timeout)
        .timeout_per_read(timeout)
        .timeout_per_write(timeout)
        .build()
        .new_agent()
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
