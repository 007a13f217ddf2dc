//! `worker`: the stages and the timer in one process, on the shared back end.

use codewake_cloud::Settings;
use codewake_cloud::consumer::Consumer;
use codewake_pipeline::Backend;
use jiff::Timestamp;

#[derive(clap::Args)]
pub struct Args {
    /// Leave scheduled syncs, and the republishing of lost work, to another process
    #[arg(long)]
    no_timer: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let backend = Backend::shared(codewake_cloud::open(&Settings::required()?)?)?;
    let consumer = Consumer::new(backend.delivery()?, backend.ports().bus.clone());

    let tick = || {
        if !args.no_timer
            && let Err(error) = backend.store().tick(Timestamp::now())
        {
            tracing::warn!(%error, "the timer's tick failed");
        }
    };
    tick();
    consumer.run_until_signal(tick)?;
    Ok(())
}
