//! The GitHub App client: an installation's repositories, and short-lived tokens to work on them.

mod calls;
mod error;
mod session;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
pub use ureq::http::Method;
use ureq::tls::{RootCerts, TlsConfig};

use self::calls::{Answer, Call};
pub use self::error::GitHubError;
use self::error::Result;
use self::session::Purpose;
pub(crate) use self::session::RepositoryKey;
pub use self::session::Session;
use crate::Secret;

const DEFAULT_API_URL: &str = "https://api.github.com";

/// A cached token is replaced this long before it expires, so that it outlasts a slow clone.
const TOKEN_MARGIN: SignedDuration = SignedDuration::from_mins(15);

/// A repository that an installation may read.
#[derive(Debug, Clone, Deserialize)]
pub struct InstalledRepository {
    /// It stays the same through renames and transfers.
    pub id: u64,
    pub name: String,
    pub full_name: String,
    pub clone_url: String,
    pub private: bool,
}

#[derive(Clone, Deserialize)]
struct Token {
    token: Secret,
    expires_at: Timestamp,
    #[serde(skip, default = "Instant::now")]
    issued: Instant,
}

/// What a token reaches: one repository, or else only the installation's metadata.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Scope {
    installation: u64,
    repository: Option<(RepositoryKey, Purpose)>,
}

pub struct GitHubApp {
    id: String,
    key: EncodingKey,
    api_url: String,
    agent: ureq::Agent,
    tokens: Mutex<HashMap<Scope, Token>>,
    /// When each rate-limited installation may call again. GitHub bans apps that do not wait.
    pauses: Mutex<HashMap<u64, Timestamp>>,
}

impl GitHubApp {
    /// The app of `GITHUB_APP_ID`, `GITHUB_APP_PRIVATE_KEY` and `GITHUB_API_URL`, if there is one.
    pub fn from_env() -> Result<Option<Self>> {
        let setting = |name| Secret::from_env(name).map(|value| value.expose().to_owned());
        let api_url = setting("GITHUB_API_URL").unwrap_or_else(|| DEFAULT_API_URL.to_owned());

        match (
            setting("GITHUB_APP_ID"),
            Secret::from_env("GITHUB_APP_PRIVATE_KEY"),
        ) {
            (Some(id), Some(key)) => Self::new(&id, &key, &api_url).map(Some),
            (None, None) => Ok(None),
            _ => Err(GitHubError::Settings(
                "set both GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY, or neither",
            )),
        }
    }

    pub fn new(id: &str, private_key: &Secret, api_url: &str) -> Result<Self> {
        // Env files and secret stores often hold a PEM file on one line.
        let pem = private_key.expose().replace("\\n", "\n");
        let key = EncodingKey::from_rsa_pem(pem.as_bytes()).map_err(|_| {
            GitHubError::Settings(
                "GITHUB_APP_PRIVATE_KEY must hold the text of the app's .pem file",
            )
        })?;

        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let agent = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .timeout_global(Some(Duration::from_secs(20)))
            .user_agent(concat!("codewake/", env!("CARGO_PKG_VERSION")))
            .build();

        Ok(Self {
            id: id.to_owned(),
            key,
            api_url: api_url.trim_end_matches('/').to_owned(),
            agent: agent.into(),
            tokens: Mutex::default(),
            pauses: Mutex::default(),
        })
    }

    /// The login of the user or organization that made `installation`.
    pub fn account(&self, installation: u64) -> Result<String> {
        let url = format!("{}/app/installations/{installation}", self.api_url);
        let answer: Answer<serde_json::Value> =
            self.call(installation, &self.jwt()?, Call::get(&url))?;

        // An enterprise account has a slug and no login.
        let account = &answer.body["account"];
        let name = account["login"].as_str().or(account["slug"].as_str());
        Ok(name.unwrap_or_default().to_owned())
    }

    /// Every repository that `installation` may read.
    pub fn repositories(&self, installation: u64) -> Result<Vec<InstalledRepository>> {
        let scope = Scope {
            installation,
            repository: None,
        };
        self.reached_by(installation, &self.token(scope)?)
    }

    fn reached_by(&self, installation: u64, token: &Token) -> Result<Vec<InstalledRepository>> {
        #[derive(Deserialize)]
        struct Listing {
            repositories: Vec<InstalledRepository>,
        }

        let url = format!("{}/installation/repositories?per_page=100", self.api_url);
        let pages = self.pages::<Listing>(installation, token, url);
        let pages = pages.collect::<Result<Vec<_>>>()?.into_iter();
        Ok(pages.flat_map(|page| page.repositories).collect())
    }

    fn token(&self, scope: Scope) -> Result<Token> {
        let fresh = |token: &Token| token.expires_at > Timestamp::now() + TOKEN_MARGIN;
        if let Some(cached) = self.tokens.lock().get(&scope).filter(|token| fresh(token)) {
            return Ok(cached.clone());
        }

        let installation = scope.installation;
        let url = format!(
            "{}/app/installations/{installation}/access_tokens",
            self.api_url
        );
        let request = match &scope.repository {
            Some((repository, purpose)) => repository.token_request(*purpose),
            None => json!({ "permissions": { "metadata": "read" } }),
        };
        let call = Call {
            method: &Method::POST,
            url: &url,
            body: Some(&request),
        };
        let minted: Token = match self.call(installation, &self.jwt()?, call) {
            Err(GitHubError::Refused {
                status: 403 | 404 | 422,
                message,
            }) => {
                return Err(GitHubError::Revoked(message));
            }
            answer => answer?.body,
        };

        let mut tokens = self.tokens.lock();
        tokens.retain(|_, token| fresh(token));
        tokens.insert(scope, minted.clone());
        Ok(minted)
    }

    /// The app's own credential. GitHub takes ten minutes at most, by its own clock.
    fn jwt(&self) -> Result<Secret> {
        let now = Timestamp::now().as_second();
        let claims = json!({ "iss": self.id, "iat": now - 60, "exp": now + 9 * 60 });

        jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &self.key)
            .map(|jwt| Secret::new(&jwt))
            .map_err(|_| GitHubError::Settings("GITHUB_APP_PRIVATE_KEY is not an RSA private key"))
    }
}
