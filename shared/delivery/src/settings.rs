//! How much the delivery loop runs at once, and how patient it is.

use std::collections::BTreeMap;
use std::time::Duration;

use codewake_contracts::{SourceKind, StageName};
use codewake_ports::Result;
use codewake_ports::environment::positive;

const MIB: usize = 1 << 20;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The stages to feed. One that is left out is not read for.
    pub stages: BTreeMap<StageName, Limits>,
    pub max_public_syncs: usize,
    pub max_private_syncs: usize,
    /// A message becomes a dead letter when this many tries have failed.
    pub max_tries: u32,
    /// The first wait after a failure. It doubles with each further one, up to `max_backoff`.
    pub backoff: Duration,
    pub max_backoff: Duration,
    /// How often to renew what this loop holds, and to look for what others dropped.
    pub renew_every: Duration,
    /// How long a message goes unrenewed before its consumer counts as dead.
    pub reclaim_after: Duration,
    /// The longest wait between looks at a bus that cannot wake the loop.
    pub max_poll: Duration,
    /// How far to read ahead in each stream. Repositories take turns among what was read.
    pub window_bytes: usize,
}

/// The bounds of one stage.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Batches in flight.
    pub concurrency: usize,
    /// Batches in flight for one repository. Below `concurrency`, it always leaves room for another.
    pub per_repo: usize,
    pub max_messages: usize,
    /// Of payloads. JSON escaping at most doubles them, which keeps an invocation under Lambda's 6 MB.
    pub max_bytes: usize,
    /// A batch is cheapest right after the one before it. So each goes on where one has ended, and
    /// one that has to start beside another takes the far half of a long queue. None takes more than
    /// its share, so that they end together.
    pub in_stretches: bool,
}

impl Limits {
    fn of(stage: StageName) -> Self {
        let (concurrency, per_repo, max_messages) = match stage {
            StageName::Sync => (8, 1, 16),
            StageName::ParseFile | StageName::DocsIngest => (4, 2, 4096),
            StageName::FanIn => (2, 1, 256),
            StageName::Delta => (3, 2, 4096),
            StageName::Analyze => (4, 2, 2048),
            StageName::Review => (3, 2, 1),
        };
        Self {
            concurrency,
            per_repo,
            max_messages,
            max_bytes: 2 * MIB,
            in_stretches: stage == StageName::Delta,
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            stages: StageName::ALL
                .iter()
                .map(|&stage| (stage, Limits::of(stage)))
                .collect(),
            max_public_syncs: 4,
            max_private_syncs: 4,
            max_tries: 5,
            backoff: Duration::from_millis(100),
            max_backoff: Duration::from_secs(10),
            renew_every: Duration::from_secs(10),
            reclaim_after: Duration::from_secs(35),
            max_poll: Duration::from_millis(250),
            window_bytes: 32 * MIB,
        }
    }
}

impl Settings {
    /// The defaults, changed by `REDIS_STREAM_MAX_RETRIES`, `CODEWAKE_MAX_CONCURRENT_{PUBLIC,PRIVATE}`,
    /// and `CODEWAKE_CONCURRENCY_{STAGE}`, as in `CODEWAKE_CONCURRENCY_PARSE_FILE`.
    pub fn from_env() -> Result<Self> {
        let mut settings = Self::default();

        if let Some(tries) = positive("REDIS_STREAM_MAX_RETRIES")? {
            settings.max_tries = tries;
        }
        if let Some(syncs) = positive("CODEWAKE_MAX_CONCURRENT_PUBLIC")? {
            settings.max_public_syncs = syncs as usize;
        }
        if let Some(syncs) = positive("CODEWAKE_MAX_CONCURRENT_PRIVATE")? {
            settings.max_private_syncs = syncs as usize;
        }

        for (&stage, limits) in &mut settings.stages {
            if stage == StageName::Sync {
                limits.concurrency = settings
                    .max_public_syncs
                    .saturating_add(settings.max_private_syncs);
            }

            let suffix = stage.name().to_uppercase().replace('-', "_");
            if let Some(concurrency) = positive(&format!("CODEWAKE_CONCURRENCY_{suffix}"))? {
                limits.concurrency = concurrency as usize;
                limits.per_repo = limits.per_repo.min(limits.concurrency - 1).max(1);
            }
        }

        Ok(settings)
    }

    /// Reads so little ahead that all the streams' payloads together take an eighth of `memory`.
    /// The rest is for their bookkeeping, the page that passes each bound, and the batches in flight.
    pub fn fit_in(&mut self, memory: usize) {
        let streams: usize = self.stages.keys().map(|stage| stage.inputs().len()).sum();
        self.window_bytes = self.window_bytes.min(memory / 8 / streams.max(1));
    }

    pub(crate) fn max_syncs(&self, kind: SourceKind) -> usize {
        match kind {
            SourceKind::Public => self.max_public_syncs,
            SourceKind::Private => self.max_private_syncs,
        }
    }

    /// The wait after `failures` in a row, jittered so that copies of the loop do not return together.
    pub(crate) fn wait_after(&self, failures: u32) -> Duration {
        let doubled = self
            .backoff
            .saturating_mul(2u32.saturating_pow(failures.saturating_sub(1)));
        doubled
            .min(self.max_backoff)
            .mul_f64(1.0 - fastrand::f64() / 4.0)
    }
}
