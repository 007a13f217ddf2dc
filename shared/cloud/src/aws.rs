//! The AWS SDK's configuration, and the runtime on which synchronous code waits for it.

use std::error::Error;
use std::iter::successors;
use std::sync::LazyLock;
use std::time::Duration;

use aws_config::meta::region::RegionProviderChain;
use aws_config::timeout::TimeoutConfig;
use aws_config::{Region, SdkConfig};
use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .thread_name("aws")
        .enable_all()
        .build()
        .expect("the process can start threads")
});

static CONFIG: LazyLock<SdkConfig> = LazyLock::new(|| {
    let region = RegionProviderChain::default_provider().or_else(Region::new("us-east-1"));
    let timeouts = TimeoutConfig::builder()
        .connect_timeout(Duration::from_secs(5))
        .read_timeout(Duration::from_secs(60))
        .build();
    block_on(
        aws_config::from_env()
            .region(region)
            .timeout_config(timeouts)
            .load(),
    )
});

/// Call it from a plain thread or `spawn_blocking`: inside a task it panics.
pub fn block_on<F: Future>(future: F) -> F::Output {
    RUNTIME.block_on(future)
}

/// What the SDK's own variables and files say, with timeouts so that an outage is noticed.
pub fn config() -> &'static SdkConfig {
    &CONFIG
}

/// An error with its causes. The SDK's outermost message is only "service error".
pub fn describe(error: &(dyn Error + 'static)) -> String {
    let causes = successors(Some(error), |&error| error.source());
    causes
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}
