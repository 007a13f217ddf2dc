//! The tools over streamable HTTP, where an API key decides what they see.

use std::sync::Arc;

use axum::http::request::Parts;
use rmcp::model::Extensions;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::sync::OwnedSemaphorePermit;

use super::Server;
use super::workspace::{Content, Need, Refusal, Result, Shelf, Workspace};
use crate::caller::Caller;
use crate::problem::Problem;

const MAX_REQUEST_BYTES: usize = 64 << 10;

/// Mount it behind the middleware that finds the [`Caller`].
///
/// It keeps no sessions and streams nothing, so any instance can answer any request, Lambda's included.
pub(crate) fn service() -> StreamableHttpService<Server, NeverSessionManager> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES)
        // The host check is for servers that trust whoever reaches them. A rebound page has no key.
        .disable_allowed_hosts();

    StreamableHttpService::new(|| Ok(Server { workspace: None }), Arc::default(), config)
}

pub(super) fn workspace(request: &Extensions) -> Option<Arc<dyn Workspace>> {
    Some(Arc::new(caller(request)?.clone()))
}

/// Waits in the same queue as the routes that build a graph. On standard input there is none.
pub(super) async fn turn_to_build(request: &Extensions) -> Option<OwnedSemaphorePermit> {
    Some(caller(request)?.api.turn_to_build().await)
}

fn caller(request: &Extensions) -> Option<&Caller> {
    request.get::<Parts>()?.extensions.get()
}

impl Workspace for Caller {
    fn shelves(&self) -> Result<Vec<Shelf>> {
        let repos = self.repos()?;
        let repos = repos.iter().map(|view| Shelf {
            id: view.id().to_owned(),
            name: view.name().to_owned(),
        });

        let plain = self
            .libraries()?
            .into_iter()
            .filter(|library| library.source.is_none());
        Ok(repos
            .chain(plain.map(|library| Shelf {
                id: library.id.as_str().to_owned(),
                name: library.name,
            }))
            .collect())
    }

    fn open(&self, shelf: &Shelf, need: Need) -> Result<Content> {
        let library = self.api.tenancy.library(self.organization(), &shelf.id)?;
        if let Some(library) = library.filter(|library| library.source.is_none()) {
            let documents = self.api.tenancy.read_handwritten(&library.id)?.into_iter();
            return Ok(Content::Documents(
                documents
                    .map(|document| (document.file, document.content))
                    .collect(),
            ));
        }

        let view = self.repo(&shelf.id)?;
        let repository = if need == Need::Docs {
            view.open()?
        } else {
            view.open_code()?
        };
        Ok(Content::Repository(repository, None))
    }

    fn describe_failure(&self, cause: &str) -> String {
        format!("{}. Try again shortly.", Problem::internal(cause))
    }
}

/// A problem's text is already fit for whoever holds the key.
impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::Advice(problem.to_string())
    }
}
