//! The call from the delivery loop to a stage, in this process or across Lambda's Invoke.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use codewake_contracts::{Event, RepoId, StageName};
use serde::{Deserialize, Serialize};

use crate::{Context, Deadline, Entry, Error, Outcome, Ports, Stage};

pub trait Invoker: Send + Sync {
    fn invoke(&self, stage: StageName, invocation: &Invocation) -> Result<Reply, InvokeError>;
}

/// A function's input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invocation {
    pub messages: Vec<Entry>,
    /// Why the messages are given up, when the stage is to record that instead of handling them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub abandon: Option<String>,
}

/// A function's output: an outcome for each message, in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    pub outcomes: Vec<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvokeError {
    /// The stage died or timed out. Some message may be to blame, so the batch is split.
    #[error("the stage crashed: {0}")]
    Crashed(String),
    /// The stage was throttled or out of reach. No message is to blame.
    #[error("the stage is unavailable: {0}")]
    Unavailable(String),
}

impl InvokeError {
    pub fn from_panic(panic: &(dyn Any + Send)) -> Self {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
        Self::Crashed(message.unwrap_or("a panic").to_owned())
    }
}

/// One repository's share of an invocation.
#[derive(Default)]
struct RepoBatch {
    events: Vec<Event>,
    /// Of each event among the invocation's messages.
    positions: Vec<usize>,
}

impl Invocation {
    /// Runs the stage once for each repository among the messages. Invalid messages are skipped.
    pub fn run(&self, stage: &dyn Stage, ports: &Ports, deadline: Deadline) -> Reply {
        let mut outcomes = vec![Outcome::out_of_time(); self.messages.len()];
        let mut batches: BTreeMap<RepoId, RepoBatch> = BTreeMap::new();

        for (position, message) in self.messages.iter().enumerate() {
            match decode(stage.name(), message) {
                Ok(event) => {
                    let batch = batches.entry(event.repo_id().clone()).or_default();
                    batch.positions.push(position);
                    batch.events.push(event);
                }
                Err(reason) => outcomes[position] = Outcome::Skip(reason),
            }
        }

        for (repo, batch) in batches {
            if deadline.has_passed() {
                break;
            }

            let context = Context {
                deadline,
                ..Context::new(ports, repo)
            };
            let answers = self.answer(stage, &context, &batch.events);
            for (position, outcome) in batch.positions.into_iter().zip(answers) {
                outcomes[position] = outcome;
            }
        }

        Reply { outcomes }
    }

    fn answer(&self, stage: &dyn Stage, context: &Context, events: &[Event]) -> Vec<Outcome> {
        let trace_id = events
            .iter()
            .find_map(Event::trace_id)
            .map(|trace| trace.as_str());
        let _span =
            tracing::info_span!("batch", stage = %stage.name(), repo_id = %context.repo, trace_id)
                .entered();

        let answer = match &self.abandon {
            None => Error::catch(|| stage.handle(context, events)),
            Some(reason) => stage
                .abandon(context, events, reason)
                .map(|()| vec![Outcome::Done; events.len()]),
        };

        let error = match answer {
            Ok(outcomes) if outcomes.len() == events.len() => return outcomes,
            Ok(outcomes) => Error::Failed(format!(
                "{} outcomes for {} events",
                outcomes.len(),
                events.len()
            )),
            Err(error) => error,
        };
        vec![error.into(); events.len()]
    }
}

fn decode(stage: StageName, message: &Entry) -> Result<Event, String> {
    if !stage.inputs().contains(&message.stream) {
        return Err(format!("{stage} does not read {}", message.stream));
    }
    Event::decode(message.stream, &message.payload).map_err(|error| error.to_string())
}

/// Calls stages in this process. The delivery loop counts a panic as a crash.
pub struct DirectInvoker {
    ports: Ports,
    stages: Vec<Arc<dyn Stage>>,
}

impl DirectInvoker {
    pub fn new(ports: Ports, stages: Vec<Arc<dyn Stage>>) -> Self {
        Self { ports, stages }
    }
}

impl Invoker for DirectInvoker {
    fn invoke(&self, name: StageName, invocation: &Invocation) -> Result<Reply, InvokeError> {
        let stage = self
            .stages
            .iter()
            .find(|stage| stage.name() == name)
            .ok_or_else(|| InvokeError::Crashed(format!("this process has no {name} stage")))?;

        Ok(invocation.run(stage.as_ref(), &self.ports, Deadline::NEVER))
    }
}
