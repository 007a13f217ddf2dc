//! A sync whose every batch passes through a test's own function, which may watch or spoil it.

use std::sync::Arc;
use std::time::Duration;

use codewake_analyze::Analyze;
use codewake_contracts::{Event, Run, StageName};
use codewake_delivery::{Delivery, Settings, Until};
use codewake_delta::Delta;
use codewake_docs_ingest::DocsIngest;
use codewake_fan_in::FanIn;
use codewake_parse_file::ParseFile;
use codewake_ports::{Context, DirectInvoker, Outcome, Result, Stage};
use codewake_tests::TestRepo;
use jiff::Timestamp;

use crate::home::{Home, repo_id};

/// Runs a sync of `checkout` with each stage behind `sabotage`.
pub fn sync_with(home: &Home, checkout: &TestRepo, sabotage: Sabotage) -> Run {
    let backend = home.open();
    let stages: [Box<dyn Stage>; 6] = [
        Box::new(backend.sync_stage().unwrap()),
        Box::new(ParseFile),
        Box::new(DocsIngest),
        Box::new(FanIn::default()),
        Box::new(Delta::default()),
        Box::new(Analyze),
    ];
    let stages = stages.map(|stage| Arc::new(Sabotaged(stage, sabotage)) as Arc<dyn Stage>);
    let invoker = DirectInvoker::new(backend.ports().clone(), stages.into());

    let repo = backend.store().repo(&repo_id(checkout));
    repo.queue_sync(Timestamp::now()).unwrap();

    let settings = Settings {
        max_tries: 2,
        backoff: Duration::from_millis(1),
        ..Settings::default()
    };
    Delivery::new(backend.ports().bus.clone(), Arc::new(invoker), settings)
        .run(Until::Idle)
        .unwrap();
    repo.syncs().unwrap().remove(0).run.unwrap()
}

pub type Sabotage = fn(&dyn Stage, &Context, &[Event]) -> Result<Vec<Outcome>>;

struct Sabotaged(Box<dyn Stage>, Sabotage);

impl Stage for Sabotaged {
    fn name(&self) -> StageName {
        self.0.name()
    }

    fn handle(&self, context: &Context, events: &[Event]) -> Result<Vec<Outcome>> {
        self.1(&*self.0, context, events)
    }

    fn abandon(&self, context: &Context, events: &[Event], reason: &str) -> Result<()> {
        self.0.abandon(context, events, reason)
    }
}
