//! A stand-in for GitHub's App API that enforces the documented rules.

mod installations;
mod pulls;
mod webhooks;

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard};

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa;
use aws_lc_rs::signature::KeyPair as _;
use axum::Json;
use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::DecodingKey;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

pub use self::pulls::{Mishap, Pulls};
pub use self::webhooks::{WEBHOOK_SECRET, deliver, push};
use crate::{Behaviour, GitServer};

const APP_ID: &str = "4242";
const MAX_PAGE: usize = 100;

#[derive(Clone)]
pub struct Minted {
    pub token: String,
    pub installation: u64,
    /// What was asked for.
    pub scope: Value,
    pub expires_at: Timestamp,
    /// The ids of the repositories that it is limited to, if it is.
    reach: Option<Vec<u64>>,
    /// How many more times the API, and git, refuse it for being new.
    refusals: [usize; 2],
}

pub struct Hub {
    /// The full names of each installation's repositories.
    pub installations: HashMap<u64, Vec<String>>,
    pub minted: Vec<Minted>,
    pub token_lifetime: SignedDuration,
    /// While set, the primary rate limit is spent, and resets at this time.
    pub spent_until: Option<Timestamp>,
    pub requests: usize,
    pub suspended: HashSet<u64>,
    /// How often the API, and then git, refuse each new token.
    pub token_lag: usize,
    pub pulls: Pulls,
    /// The name that each renamed repository began with.
    first_names: HashMap<String, String>,
    public_key: DecodingKey,
    api_origin: String,
    git_origin: String,
}

type Shared = Arc<Mutex<Hub>>;

pub struct GitHub {
    /// What makes a server this GitHub's app.
    pub variables: [(&'static str, String); 4],
    hub: Shared,
    _runtime: Runtime,
}

impl GitHub {
    /// Registers an app, and makes `git` demand a live token that reads contents.
    pub fn guarding(git: &GitServer) -> Self {
        let key = rsa::KeyPair::generate(rsa::KeySize::Rsa2048).unwrap();
        let der = BASE64_STANDARD.encode(key.as_der().unwrap().as_ref());
        let pem = format!("-----BEGIN PRIVATE KEY-----\n{der}\n-----END PRIVATE KEY-----\n");

        let runtime = Runtime::new().unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let api_origin = format!("http://{}", listener.local_addr().unwrap());

        let hub = Arc::new(Mutex::new(Hub {
            installations: HashMap::new(),
            minted: Vec::new(),
            token_lifetime: SignedDuration::from_hours(1),
            spent_until: None,
            requests: 0,
            suspended: HashSet::new(),
            token_lag: 0,
            pulls: Pulls::default(),
            first_names: HashMap::new(),
            public_key: DecodingKey::from_rsa_der(key.public_key().as_ref()),
            api_origin: api_origin.clone(),
            git_origin: git.origin(),
        }));
        let routes = installations::routes().merge(pulls::routes());
        runtime.spawn(axum::serve(listener, routes.with_state(hub.clone())).into_future());

        let guard = hub.clone();
        git.behave(Behaviour::Guarded(Arc::new(move |password| {
            let mut hub = guard.lock().unwrap();
            hub.live(password, Door::Git)
                .is_some_and(|minted| minted.scope["permissions"]["contents"] == "read")
        })));

        Self {
            variables: [
                ("GITHUB_APP_ID", APP_ID.to_owned()),
                ("GITHUB_APP_PRIVATE_KEY", pem),
                ("GITHUB_API_URL", api_origin),
                ("GITHUB_WEBHOOK_SECRET", WEBHOOK_SECRET.to_owned()),
            ],
            hub,
            _runtime: runtime,
        }
    }

    pub fn hub(&self) -> MutexGuard<'_, Hub> {
        self.hub.lock().unwrap()
    }
}

enum Door {
    Api,
    Git,
}

impl Hub {
    pub fn id(&self, full_name: &str) -> u64 {
        let first = self.first_names.get(full_name);
        let mut hasher = DefaultHasher::new();
        first.map_or(full_name, String::as_str).hash(&mut hasher);
        hasher.finish() >> 32
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        let names = self.installations.values_mut().flatten();
        names
            .filter(|name| *name == old)
            .for_each(|name| *name = new.to_owned());
        self.first_names.insert(new.to_owned(), old.to_owned());
    }

    /// A repository, as the API and webhooks describe it.
    pub fn describe(&self, full_name: &str) -> Value {
        json!({
            "id": self.id(full_name), "name": short_name(full_name), "full_name": full_name, "private": true,
            "clone_url": format!("{}/{full_name}.git", self.git_origin), "default_branch": "main",
        })
    }

    /// The payload of a `pull_request` webhook about a pull request as it stands.
    pub fn delivery(&self, full_name: &str, number: u64, action: &str) -> Value {
        let mut installations = self.installations.iter();
        let installed = installations.find(|(_, names)| names.iter().any(|name| name == full_name));
        json!({
            "action": action, "pull_request": self.pulls.by_number[&number],
            "repository": self.describe(full_name), "installation": { "id": installed.unwrap().0 },
        })
    }

    fn live(&mut self, token: &str, door: Door) -> Option<Minted> {
        let minted = self
            .minted
            .iter_mut()
            .find(|minted| minted.token == token)?;
        let refusals = &mut minted.refusals[door as usize];
        let is_known = *refusals == 0;
        *refusals = refusals.saturating_sub(1);

        let is_installed = self.installations.contains_key(&minted.installation)
            && !self.suspended.contains(&minted.installation);
        (is_known && is_installed && minted.expires_at > Timestamp::now()).then(|| minted.clone())
    }

    /// The full names of the repositories that a token reaches.
    fn reached(&self, minted: &Minted) -> Vec<String> {
        let names = self.installations[&minted.installation].iter();
        let is_reached =
            |name: &&String| (minted.reach.as_ref()).is_none_or(|ids| ids.contains(&self.id(name)));
        names.filter(is_reached).cloned().collect()
    }

    /// One page of a list, with the `Link` header that leads on from it.
    fn page(&self, uri: &Uri, all: Vec<Value>, wrap: impl Fn(Vec<Value>) -> Value) -> Response {
        let Query(mut query) = Query::<HashMap<String, String>>::try_from_uri(uri).unwrap();
        let size = query
            .get("per_page")
            .map_or(30, |size| MAX_PAGE.min(size.parse().unwrap()));
        let page: usize = query.remove("page").map_or(1, |page| page.parse().unwrap());

        let others: String = query
            .iter()
            .map(|(name, value)| format!("{name}={value}&"))
            .collect();
        let link = |page, relation| {
            format!(
                r#"<{}{}?{others}page={page}>; rel="{relation}""#,
                self.api_origin,
                uri.path()
            )
        };
        let mut links = vec![link(1, "first")];
        links.extend((page * size < all.len()).then(|| link(page + 1, "next")));

        let listed = all.into_iter().skip((page - 1) * size).take(size).collect();
        ([("link", links.join(", "))], Json(wrap(listed))).into_response()
    }

    /// Why any request would be refused, if it would.
    fn refuse(&mut self, headers: &HeaderMap) -> Option<Response> {
        self.requests += 1;
        if !headers.contains_key("user-agent") {
            return Some(refusal(StatusCode::FORBIDDEN, "a User-Agent is required"));
        }

        let reset = self.spent_until?.as_second().to_string();
        let limits = [
            ("x-ratelimit-remaining", "0".to_owned()),
            ("x-ratelimit-reset", reset),
        ];
        let refusal = refusal(StatusCode::FORBIDDEN, "API rate limit exceeded");
        Some((limits, refusal).into_response())
    }
}

fn bearer(headers: &HeaderMap) -> &str {
    headers["authorization"]
        .to_str()
        .unwrap()
        .trim_start_matches("Bearer ")
}

fn refusal(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({ "message": message }))).into_response()
}

fn short_name(full_name: &str) -> &str {
    full_name.split_once('/').unwrap().1
}
