//! The shared back end: S3, MongoDB and Redis Streams as ports, and the glue that makes a stage a Lambda function.
//!
//! Every call blocks, so asynchronous code makes it through `spawn_blocking`.

pub mod aws;
pub mod consumer;
pub mod lambda;
pub mod logs;
mod metrics;
mod mongo;
mod s3;
mod secrets;
mod settings;
mod streams;

use std::sync::Arc;

use codewake_git::SharedMirror;
use codewake_ports::{CheckedRecords, Ports, Result};
pub use mongo::MongoRecords;
pub use mongodb;
pub use s3::S3Objects;
pub use settings::{Settings, variable};
pub use streams::{RedisBus, Slots};

/// The back end that the environment names, if it names one.
pub fn open_from_env() -> Result<Option<Ports>> {
    Settings::from_env()?.as_ref().map(open).transpose()
}

/// Checks the settings, but connects to nothing yet: an outage fails a call, not a start.
pub fn open(settings: &Settings) -> Result<Ports> {
    let objects = Arc::new(S3Objects::new(settings));
    Ok(Ports {
        mirror: Arc::new(SharedMirror::from_env(objects.clone())?),
        objects,
        records: Arc::new(CheckedRecords(MongoRecords::new(settings)?)),
        bus: Arc::new(RedisBus::new(settings)?),
    })
}
