//! What a sync may reach, and with whose credentials. A source's owner decides both.

use std::sync::Arc;

use codewake_git::{Credentials, FetchRules, HostTokens, Identity, Login, RemoteUrl, Result};
use codewake_ports::{Error, Mirror};
use codewake_store::{Owner, Source};

pub(crate) struct Access {
    /// For what the operator registered, when the stages run on the operator's own machine.
    pub command_line: FetchRules,
    /// For everything else.
    pub server: FetchRules,
    pub host_tokens: HostTokens,
    /// A login that was typed in a URL, with the canonical form of that URL.
    pub typed: Option<(String, Login)>,
    pub credentials: Option<Arc<dyn Credentials>>,
}

impl Access {
    pub fn from_env() -> Result<Self> {
        let command_line = FetchRules::command_line()?;
        let server = FetchRules {
            received: command_line.received.clone(),
            ..FetchRules::server()?
        };

        Ok(Self {
            command_line,
            server,
            host_tokens: HostTokens::from_env()?,
            typed: None,
            credentials: None,
        })
    }

    pub fn rules(&self, source: &Source, mirror: &dyn Mirror) -> &FetchRules {
        match source.owner {
            Owner::CommandLine if !mirror.is_shared() => &self.command_line,
            _ => &self.server,
        }
    }

    /// The operator's credentials never serve a library, which could name any URL.
    pub fn identity(&self, source: &Source, url: &RemoteUrl) -> Result<Identity> {
        match &source.owner {
            Owner::Public => Ok(Identity::Anonymous),
            Owner::Private { library_id } => {
                let credentials = self.credentials.as_ref().ok_or_else(|| {
                    Error::Invalid("this process has no credentials for private sources".to_owned())
                })?;
                Ok(Identity::Only(credentials.login(library_id, url)?))
            }
            Owner::CommandLine => {
                let typed = self
                    .typed
                    .as_ref()
                    .filter(|(canonical, _)| *canonical == url.canonical());
                let login = typed
                    .map(|(_, login)| login)
                    .or(self.host_tokens.login_for(url));
                Ok(Identity::User(login.cloned()))
            }
        }
    }
}
