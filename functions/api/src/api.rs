//! What every request shares: the store, the settings and the caches.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use axum::Json;
use codewake_git::HostPolicy;
use codewake_ports::environment::{positive, variable};
use codewake_query::SnapshotCache;
use codewake_store::Store;
use codewake_sync::SyncStage;
use codewake_tenancy::{Credentials, Secret, Tenancy};

use crate::problem::{Problem, Result};
use crate::turns::Turns;

const DEFAULT_SYNCS_PER_HOUR: u32 = 5;
const DEFAULT_MAX_MIRROR_MB: u32 = 1024;

pub(crate) struct Settings {
    pub hosts: HostPolicy,
    /// Manual triggers for each library.
    pub syncs_per_hour: usize,
    /// The largest mirror in which `at` and `diff` build a graph.
    pub max_mirror_bytes: u64,
    pub webhook_secret: Option<Secret>,
    /// The web pages that may call `/mcp`, besides those on loopback.
    pub mcp_origins: Vec<String>,
}

impl Settings {
    fn from_env() -> codewake_ports::Result<Self> {
        let syncs_per_hour = positive("CODEWAKE_SYNCS_PER_HOUR")?.unwrap_or(DEFAULT_SYNCS_PER_HOUR);
        let max_mirror_mb =
            positive("CODEWAKE_MAX_QUERY_MIRROR_MB")?.unwrap_or(DEFAULT_MAX_MIRROR_MB);
        let mcp_origins = variable("CODEWAKE_MCP_ORIGINS").unwrap_or_default();

        Ok(Self {
            hosts: HostPolicy::from_env(),
            syncs_per_hour: syncs_per_hour as usize,
            max_mirror_bytes: u64::from(max_mirror_mb) << 20,
            webhook_secret: Secret::from_env("GITHUB_WEBHOOK_SECRET"),
            mcp_origins: mcp_origins
                .split(',')
                .map(|origin| origin.trim().trim_end_matches('/').to_owned())
                .filter(|origin| !origin.is_empty())
                .collect(),
        })
    }
}

/// One instance of the API. It keeps nothing that another instance would need.
#[derive(Clone)]
pub struct Api(Arc<Shared>);

pub struct Shared {
    pub(crate) store: Store,
    pub(crate) tenancy: Tenancy,
    pub(crate) settings: Settings,
    pub(crate) credentials: Arc<Credentials>,
    /// Fetches for dry runs, exactly as a sync would.
    pub(crate) fetcher: SyncStage,
    /// Each fetches while its request waits.
    pub(crate) dry_runs: Turns,
    /// A question about another commit may build its graph, which takes as much memory as indexing it.
    pub(crate) builds: Turns,
    /// All other questions about a repository's content.
    pub(crate) queries: Turns,
    pub(crate) tool_calls: Turns,
    /// Webhook deliveries that are read into memory before their signature can be checked.
    pub(crate) large_deliveries: Turns,
    /// `/readyz` needs no key, and writes.
    pub(crate) probes: Turns,
    pub(crate) snapshots: SnapshotCache,
}

impl Api {
    /// Reads the settings from the environment. For `home`, see [`Vault`](codewake_tenancy::Vault).
    pub fn from_env(store: Store, home: Option<&Path>) -> codewake_ports::Result<Self> {
        let credentials = Arc::new(Credentials::from_env(store.ports().records.clone(), home)?);

        Ok(Self(Arc::new(Shared {
            tenancy: Tenancy::of(&store),
            fetcher: SyncStage::from_env()?.with_credentials(credentials.clone()),
            dry_runs: Turns::new("dry runs", 4, 0),
            builds: Turns::new("questions about other commits", 4, 64),
            queries: Turns::new("queries", 16, 256),
            tool_calls: Turns::new("MCP calls", 16, 64),
            large_deliveries: Turns::new("large deliveries", 4, 16),
            probes: Turns::new("readiness probes", 1, 64),
            snapshots: SnapshotCache::default(),
            settings: Settings::from_env()?,
            store,
            credentials,
        })))
    }
}

impl Deref for Api {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

/// Runs store and query code, which blocks, away from the threads that serve connections.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(|| codewake_ports::Error::catch(work))
        .await
        .map_err(Problem::internal)?
}

/// [`blocking`], for work whose result is the response.
pub(crate) async fn answer<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<Json<T>> {
    blocking(work).await.map(Json)
}
