//! Git over HTTP: finds a repository's endpoint through redirects and logins, then posts to it.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, RequestBuilder};
use url::Url;

use super::client::{Connection, Discovered, advertisement};
use super::peer::Peer;
use super::users_git::saved_login;
use crate::{FetchRules, GitError, Identity, Login, RemoteUrl, Result};

const DISCOVERY: &str = "/info/refs?service=git-upload-pack";
const ADVERTISEMENT: &str = "application/x-git-upload-pack-advertisement";
const MAX_REDIRECTS: usize = 5;

/// Some hosts choose between their git service and their web pages by the `git/` at its start.
const USER_AGENT: &str = concat!("git/2.0 (codewake ", env!("CARGO_PKG_VERSION"), ")");

/// A repository's address and login, as discovery settled them.
struct Endpoint {
    agent: Agent,
    base: Url,
    login: Option<Login>,
    peer: Peer,
}

/// Every redirect passes the host policy, and a login never follows one to another origin.
pub(super) fn discover(
    url: &RemoteUrl,
    identity: &Identity,
    rules: &FetchRules,
) -> Result<Discovered> {
    let mut logins = Logins::new(identity);
    let mut endpoint = Endpoint {
        agent: agent(rules),
        base: url.as_url().clone(),
        login: logins.given.pop(),
        peer: Peer(url.to_string()),
    };

    let mut redirects = 0;
    loop {
        let request = endpoint.agent.get(format!("{}{DISCOVERY}", endpoint.base));
        let response = endpoint
            .sign(request)
            .call()
            .map_err(|error| endpoint.peer.broken(error))?;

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

impl Connection for Endpoint {
    /// Discovery has let us in, so no refusal here says that the repository is private. GitHub
    /// throttles by answering this request with 401.
    fn send(&self, request: &[u8]) -> Result<Box<dyn Read>> {
        let post = self.agent.post(format!("{}/git-upload-pack", self.base));
        let response = self
            .sign(post)
            .content_type("application/x-git-upload-pack-request")
            .header("Accept", "application/x-git-upload-pack-result")
            .send(request)
            .map_err(|error| self.peer.broken(error))?;

        match response.status().as_u16() {
            200 => Ok(Box::new(response.into_body().into_reader())),
            _ => Err(self.peer.unreachable(format_args!(
                "it showed the repository and then answered HTTP {}, as a host does when it is busy \
                 or limits requests",
                response.status()
            ))),
        }
    }
}

impl Endpoint {
    fn sign<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        let request = request.header("Git-Protocol", "version=2");
        let Some(login) = &self.login else {
            return request;
        };
        let name = login.name_at(self.base.host_str().unwrap_or_default());
        let pair = BASE64_STANDARD.encode(format!("{name}:{}", login.password));
        request.header("Authorization", format!("Basic {pair}"))
    }

    fn read_advertisement(self, response: Response<Body>) -> Result<Discovered> {
        if response.body().mime_type() != Some(ADVERTISEMENT) {
            return Err(self.peer.web_page());
        }

        let advertised = advertisement(response.into_body().into_reader());
        let advertised = advertised.map_err(|error| self.peer.broken(error))?;
        Ok(Discovered {
            connection: Box::new(self),
            advertised,
        })
    }

    fn redirect_target(&self, response: &Response<Body>, rules: &FetchRules) -> Result<Url> {
        let asked = Url::parse(&format!("{}{DISCOVERY}", self.base)).ok();
        let mut target = header(response, "location")
            .and_then(|location| asked?.join(location).ok())
            .ok_or_else(|| self.peer.unsupported("it redirects to no valid URL"))?;

        rules.hosts.check(&target)?;
        if target.scheme() != "https" && target.scheme() != self.base.scheme() {
            return Err(self
                .peer
                .unsupported("it redirects to a less secure protocol"));
        }

        let path = target.path().strip_suffix("/info/refs").map(str::to_owned);
        target.set_path(&path.ok_or_else(|| self.peer.unsupported("it redirects to a web page"))?);

        // Parsing drops the query and any credential, as it does for a URL that a user typed.
        Ok(RemoteUrl::parse(target.as_str())?.as_url().clone())
    }

    fn refusal(&self, response: &Response<Body>) -> GitError {
        // A rate limit may come as 403, and says nothing of who may read the repository.
        let throttled = header(response, "retry-after").is_some()
            || header(response, "x-ratelimit-remaining") == Some("0");

        match response.status().as_u16() {
            401 | 403 if !throttled => self.peer.refused_token(self.login.is_some()),
            404 | 410 | 451 => self.peer.absent(),
            300..=399 => self.peer.unsupported("it redirects too often"),
            _ => (self.peer).unreachable(format_args!("it answered HTTP {}", response.status())),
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
        let login = identity.login();
        Self {
            given: login
                .iter()
                .flat_map(|login| login.readings())
                .rev()
                .collect(),
            may_ask_helper: matches!(identity, Identity::User(_)),
            username: login.and_then(Login::lone_name).map(str::to_owned),
        }
    }

    fn next(&mut self, url: &Url) -> Option<Login> {
        if let Some(login) = self.given.pop() {
            return Some(login);
        }
        if !self.may_ask_helper {
            return None;
        }
        self.may_ask_helper = false;
        saved_login(url, self.username.as_deref())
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
