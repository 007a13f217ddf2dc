//! The one loop that carries messages from a bus to the stages, and owns acks, retries and dead letters.
//!
//! The embedded pipeline, the worker and the bridge differ only in the bus and the invoker that they give it.

mod dispatch;
mod disposition;
mod lanes;
mod pending;
mod settings;

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::task::{Wake, Waker};

use codewake_contracts::{RepoId, StageName};
use codewake_ports::{Bus, Invocation, InvokeError, Invoker, Reply, Result};
use parking_lot::Mutex;
use serde::Serialize;

use self::dispatch::Dispatcher;
use self::disposition::Disposition;
use self::lanes::Batch;
pub use self::settings::{Limits, Settings};

/// When a run of the loop returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// When every message is settled and the bus has no more, or on a stop.
    Idle,
    /// Only on a stop.
    Stopped,
}

/// Counts of messages, and of the calls that carried them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub received: u64,
    pub invocations: u64,
    pub done: u64,
    pub skipped: u64,
    pub failed: u64,
    pub deferred: u64,
    pub dead: u64,
}

pub type Totals = BTreeMap<StageName, Tally>;

impl Tally {
    /// The messages that will not be tried again.
    pub fn settled(&self) -> u64 {
        self.done + self.skipped + self.dead
    }

    fn of(disposition: &Disposition) -> Self {
        Self {
            received: 0,
            invocations: 1,
            done: disposition.done.len() as u64,
            skipped: disposition.skipped.len() as u64,
            failed: disposition.failed.len() as u64,
            deferred: disposition.deferred.len() as u64,
            dead: disposition.dead.len() as u64,
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        self.received += more.received;
        self.invocations += more.invocations;
        self.done += more.done;
        self.skipped += more.skipped;
        self.failed += more.failed;
        self.deferred += more.deferred;
        self.dead += more.dead;
    }
}

type Observer = Box<dyn Fn(StageName, &RepoId, Tally) + Send + Sync>;

pub struct Delivery {
    bus: Arc<dyn Bus>,
    invoker: Arc<dyn Invoker>,
    settings: Settings,
    observer: Observer,
    stopper: Stopper,
}

impl Delivery {
    pub fn new(bus: Arc<dyn Bus>, invoker: Arc<dyn Invoker>, settings: Settings) -> Self {
        Self {
            bus,
            invoker,
            settings,
            observer: Box::new(|_, _, _| ()),
            stopper: Stopper::default(),
        }
    }

    /// Calls `observer` with what to add to the counts, whenever messages arrive or a batch is answered.
    pub fn observe(
        mut self,
        observer: impl Fn(StageName, &RepoId, Tally) + Send + Sync + 'static,
    ) -> Self {
        self.observer = Box::new(observer);
        self
    }

    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    pub fn run(&self, until: Until) -> Result<Totals> {
        let (sender, signals) = mpsc::channel();
        let waker = Waker::from(Arc::new(Alarm(sender.clone())));

        *self.stopper.0.waker.lock() = Some(waker.clone());
        self.bus.notify(waker);

        Dispatcher::new(self, until).run(&sender, &signals)
    }

    /// A batch that never answered would hold its lane for ever, so even the invoker's own panic is an answer.
    fn invoke(&self, stage: StageName, invocation: &Invocation) -> Result<Reply, InvokeError> {
        catch_unwind(AssertUnwindSafe(|| self.invoker.invoke(stage, invocation)))
            .unwrap_or_else(|panic| Err(InvokeError::from_panic(panic.as_ref())))
    }
}

/// Ends a run from another thread: batches in flight finish and are settled, and nothing new starts.
#[derive(Clone, Default)]
pub struct Stopper(Arc<StopState>);

#[derive(Default)]
struct StopState {
    stopped: AtomicBool,
    waker: Mutex<Option<Waker>>,
}

impl Stopper {
    pub fn stop(&self) {
        self.0.stopped.store(true, Ordering::SeqCst);
        if let Some(waker) = &*self.0.waker.lock() {
            waker.wake_by_ref();
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.0.stopped.load(Ordering::SeqCst)
    }
}

enum Signal {
    Woken,
    Answered(Batch, Result<Reply, InvokeError>),
}

struct Alarm(Sender<Signal>);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        // The run may be over, and then there is nobody to wake.
        let _ = self.0.send(Signal::Woken);
    }
}
