//! What is read of the events of GitHub's webhook, and what each sets going. Each method says whether it queued anything.

use std::collections::BTreeSet;

use codewake_git::RemoteUrl;
use codewake_store::ReviewRequest;
use codewake_tenancy::Access;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::api::Api;
use crate::problem::{Problem, Result};

/// A `push` or `repository` event.
#[derive(Deserialize, ToSchema)]
#[schema(as = Delivery)]
pub(crate) struct Push {
    #[serde(rename = "ref")]
    pushed_ref: Option<String>,
    repository: DeliveredRepository,
}

#[derive(Deserialize, ToSchema)]
struct DeliveredRepository {
    id: Option<u64>,
    clone_url: String,
    default_branch: Option<String>,
}

#[derive(Deserialize, PartialEq)]
struct Numbered {
    id: u64,
}

impl Push {
    /// Of the sources at its URL, and at those that it had before a rename or a transfer.
    pub(crate) fn queue_syncs(&self, api: &Api) -> Result<bool> {
        let DeliveredRepository { id, clone_url, .. } = &self.repository;
        let mut urls = id.map_or(Ok(BTreeSet::new()), |id| api.tenancy.urls_of(id))?;
        urls.insert(clone_url.clone());

        let (mut seen, mut queued) = (BTreeSet::new(), false);
        for text in &urls {
            let url = RemoteUrl::parse(text)
                .map_err(|cause| Problem::invalid("repository.clone_url", cause))?;
            let sources = api.tenancy.sources_at(&url.canonical())?.into_iter();

            for repo_id in sources.chain([url.repo_id()]) {
                let repo = api.store.repo(&repo_id);
                let Some(source) = repo.source()? else {
                    continue;
                };
                if let Some(id) = *id {
                    api.tenancy.note_url(id, text)?;
                }

                let is_first_sight = seen.insert(repo_id);
                if is_first_sight && self.concerns(source.git_ref.as_deref()) {
                    repo.queue_sync(Timestamp::now())?;
                    queued = true;
                }
            }
        }
        Ok(queued)
    }

    /// Whether it matters to a source that follows `git_ref`, or else the default branch.
    fn concerns(&self, git_ref: Option<&str>) -> bool {
        let followed = git_ref.or(self.repository.default_branch.as_deref());
        let Some((pushed, followed)) = self.pushed_ref.as_ref().zip(followed) else {
            return true;
        };
        ["", "refs/heads/", "refs/tags/"]
            .iter()
            .any(|kind| pushed.strip_prefix(kind) == Some(followed))
    }
}

/// A `pull_request` event.
#[derive(Deserialize)]
pub(crate) struct PullRequestChange {
    action: String,
    #[serde(default)]
    changes: Value,
    pull_request: DeliveredPullRequest,
    repository: Numbered,
    /// Absent from a webhook that is not the app's.
    installation: Option<Numbered>,
}

#[derive(Deserialize)]
struct DeliveredPullRequest {
    number: u64,
    updated_at: Timestamp,
}

impl PullRequestChange {
    /// Of several libraries that review one repository, the oldest does, so that nothing is posted twice.
    pub(crate) fn queue_review(&self, api: &Api) -> Result<bool> {
        let is_new_comparison = match self.action.as_str() {
            "opened" | "reopened" | "synchronize" | "ready_for_review" => true,
            "edited" => !self.changes["base"].is_null(),
            _ => false,
        };
        let Some(installation) = self.installation.as_ref().filter(|_| is_new_comparison) else {
            return Ok(false);
        };

        let libraries = api.tenancy.libraries_of_installation(installation.id)?;
        let reviewer = (libraries.iter())
            .find(|library| library.reviewed_repository == Some(self.repository.id));
        let Some((library, source)) =
            reviewer.and_then(|library| Some((library, library.source.as_ref()?)))
        else {
            return Ok(false);
        };

        api.store
            .repo(&source.repo_id)
            .request_review(&ReviewRequest {
                number: self.pull_request.number,
                organization: library.organization.to_string(),
                library: library.id.to_string(),
                updated_at: self.pull_request.updated_at,
            })?;
        Ok(true)
    }
}

/// An `installation` or `installation_repositories` event.
#[derive(Deserialize)]
pub(crate) struct InstallationChange {
    action: String,
    installation: Numbered,
    #[serde(default)]
    repositories_removed: Vec<Numbered>,
}

impl InstallationChange {
    /// Quarantines at once what was taken back. Deliveries come in any order, so a sync then asks
    /// GitHub what holds.
    pub(crate) fn apply(&self, api: &Api) -> Result<bool> {
        let mut queued = false;

        for library in api
            .tenancy
            .libraries_of_installation(self.installation.id)?
        {
            let Some(source) = &library.source else {
                continue;
            };
            let Access::Installation { id, .. } = source.access else {
                continue;
            };

            let is_removed =
                id.is_some_and(|id| self.repositories_removed.contains(&Numbered { id }));
            let is_revoked = is_removed || matches!(self.action.as_str(), "deleted" | "suspend");

            api.reconcile(&library)?;
            let repo = api.store.repo(&source.repo_id);
            repo.update_source(|source| source.quarantined |= is_revoked)?;
            repo.queue_sync(Timestamp::now())?;
            queued = true;
        }
        Ok(queued)
    }
}
