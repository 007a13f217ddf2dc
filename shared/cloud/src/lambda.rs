//! What every Lambda function does around its handler.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use codewake_ports::watch::Watcher;
use codewake_ports::{Deadline, Invocation, Outcome, Ports, Reply, Result, Stage};
use codewake_store::Store;
pub use lambda_runtime::Error;
use lambda_runtime::{LambdaEvent, service_fn};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::settings::{parsed_variable, variable};
use crate::{Settings, aws, logs, secrets};

/// The share of its time in which a function starts work. The rest is for finishing and saving it.
const WORKING_SHARE: f64 = 0.75;

/// Takes in the secrets and starts the logs. It may restart the process, so call it first.
pub fn prepare() -> Result<()> {
    secrets::adopt()?;
    logs::init();
    Ok(())
}

/// The clients that all of a process's invocations share.
pub struct Function {
    ports: Ports,
    store: OnceLock<Store>,
}

impl Function {
    /// Calls [`prepare`] first.
    pub fn start() -> Result<Self> {
        prepare()?;
        Ok(Self {
            ports: crate::open(&Settings::required()?)?,
            store: OnceLock::new(),
        })
    }

    /// Unscoped, and not yet checked to hold this version's format.
    pub fn ports(&self) -> &Ports {
        &self.ports
    }

    /// Opened at first use, because a function that fails to start would cost its batch a try.
    pub fn store(&self) -> Result<&Store> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        let store = Store::open(self.ports.clone())?;
        Ok(self.store.get_or_init(|| store))
    }

    /// The store, for a function that has to answer during an outage: each call fails until it has been opened.
    pub fn into_store(self) -> Store {
        let ports = self.ports.clone();
        Store::unopened(ports.watched(Arc::new(self)))
    }

    pub fn run(&self, stage: &dyn Stage, invocation: &Invocation, deadline: Deadline) -> Reply {
        tracing::info!(stage = %stage.name(), messages = invocation.messages.len(), "handling");
        match self.store() {
            Ok(store) => invocation.run(stage, store.ports(), deadline),
            Err(error) => Reply {
                outcomes: vec![Outcome::Deferred(error.to_string()); invocation.messages.len()],
            },
        }
    }
}

impl Watcher for Function {
    fn before(&self, _call: &'static str) -> Result<()> {
        self.store().map(drop)
    }

    fn after(&self, _call: &'static str, _bytes: usize) -> Result<()> {
        Ok(())
    }
}

/// The memory that Lambda gives this process, in bytes.
pub fn memory() -> Result<Option<usize>> {
    let megabytes: Option<usize> = parsed_variable("AWS_LAMBDA_FUNCTION_MEMORY_SIZE")?;
    Ok(megabytes.map(|megabytes| megabytes << 20))
}

/// Whether Lambda, or an emulator of it, started this process.
pub fn is_function() -> bool {
    variable("AWS_LAMBDA_RUNTIME_API").is_some()
}

/// How long the stages' functions are allowed to run.
pub fn function_timeout() -> Result<Duration> {
    let seconds = parsed_variable("CODEWAKE_FUNCTION_TIMEOUT")?;
    Ok(Duration::from_secs(seconds.unwrap_or(300)))
}

/// The whole `main` of a function that only takes batches.
pub fn serve_stage(stage: impl Stage + 'static) -> Result<(), Error> {
    let function = Function::start()?;
    serve(move |invocation: Invocation, deadline| Ok(function.run(&stage, &invocation, deadline)))
}

/// Answers invocations until the process is stopped. An error or a panic fails only its own invocation.
pub fn serve<Input, Output>(
    handler: impl Fn(Input, Deadline) -> Result<Output> + Send + Sync + 'static,
) -> Result<(), Error>
where
    Input: DeserializeOwned + Send + 'static,
    Output: Serialize + Send + 'static,
{
    let timeout = function_timeout()?;
    let handler = Arc::new(handler);

    let service = service_fn(|event: LambdaEvent<Input>| {
        let handler = handler.clone();
        async move {
            let started = Instant::now();
            let working_time = working_time(event.context.deadline(), SystemTime::now(), timeout);
            let deadline = Deadline::at(started + working_time);

            let answer = tokio::task::spawn_blocking(move || handler(event.payload, deadline));
            let answer = answer.await?;

            let duration_ms = started.elapsed().as_millis() as u64;
            tracing::info!(
                request_id = event.context.request_id,
                duration_ms,
                "invoked"
            );
            Ok::<_, Error>(answer?)
        }
    });

    tracing::info!("started");
    aws::block_on(lambda_runtime::run(service))
}

/// An emulator reports a deadline that is long past, and then the configured timeout stands in.
fn working_time(deadline: SystemTime, now: SystemTime, timeout: Duration) -> Duration {
    let remaining = deadline.duration_since(now).unwrap_or(timeout);
    remaining.min(timeout).mul_f64(WORKING_SHARE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_stops_before_the_earlier_of_the_deadline_and_the_timeout() {
        let seconds = Duration::from_secs;
        let now = SystemTime::UNIX_EPOCH + seconds(1_800_000_000);
        let working = |deadline| working_time(deadline, now, seconds(100));

        assert_eq!(working(now + seconds(40)), seconds(30));
        assert_eq!(working(now + seconds(900)), seconds(75));
        assert_eq!(working(SystemTime::UNIX_EPOCH + seconds(600)), seconds(75));
    }
}
