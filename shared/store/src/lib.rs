//! Sources, runs, receipts, snapshots, deltas and documents, written once above the ports.
//!
//! A sync is [requested](RepoStore::request_sync), [leased](RepoStore::acquire) and
//! [opened](RepoStore::open_run) as a run with a frozen work list. Receipts cover that list, the
//! snapshot is [finalised](RepoStore::finalise), and the run [settles](RepoStore::settle) once its commits
//! are analysed.

pub mod backup;
pub mod documents;
pub mod filter;

mod artifacts;
mod audience;
mod codec;
mod collections;
mod commits;
mod crashes;
mod diagnostics;
mod facts;
mod forget;
mod gc;
mod health;
mod history;
mod layers;
mod lease;
mod log;
mod manifest;
mod plan;
mod prune;
mod published;
mod queue;
mod receipts;
mod repo;
mod retired;
mod reviews;
mod settle;
mod snapshots;
mod source;
mod store;
mod syncs;
mod warm;
mod work;
mod work_list;

pub use artifacts::{Artifact, ChunkedText, ParseJob};
pub use audience::Viewer;
pub use commits::{CommitEvidence, CommitInfo, EncodedDelta, Judged, StoredDelta};
pub use diagnostics::Diagnostics;
pub use gc::Collected;
pub use health::LanguagesUsed;
pub use history::History;
pub use layers::Layers;
pub use lease::{Acquired, LEASE_DURATION, Lease};
pub use log::{Analyzed, Log, LoggedCommit, SymbolEdit, SymbolEvent, SymbolLog};
pub use manifest::{FileWork, Manifest, ManifestFile, Route, TreeFile};
pub use plan::{RunPlan, Standing, Tree};
pub use published::Published;
pub use queue::{PATIENCE, Requested, Tick};
pub use receipts::{FileOutcome, FileReceipt, Outstanding, Progress};
pub use repo::RepoStore;
pub use reviews::{PostedReview, PullRequest, ReviewRequest, Taken};
pub use snapshots::StoredSnapshot;
pub use source::{Head, Owner, Source, SyncStatus, Target, Tip};
pub use store::{FORMAT_VERSION, Store};
pub use syncs::{Failure, SyncRecord, SyncState};
pub use warm::{WarmEngine, WarmEngines};

/// An index of another version is rebuilt.
pub const ENGINE_VERSION: u32 = codewake_engine::VERSION;

fn borrowed(keys: &[impl AsRef<str>]) -> Vec<&str> {
    keys.iter().map(AsRef::as_ref).collect()
}
