//! The three inputs of the sync function: the bridge's batch, the timer's tick, and somebody's URL.

use codewake_cloud::lambda::Function;
use codewake_ports::{Deadline, Error, Invocation, Result};
use codewake_sync::{Registration, SyncStage};
use jiff::Timestamp;
use serde_json::{Value, from_value, json};

pub enum Request {
    Batch(Invocation),
    Tick,
    Register(Registration),
}

impl Request {
    pub fn read(input: Value) -> Result<Self> {
        let request = if input.get("messages").is_some() {
            from_value(input).map(Self::Batch)
        } else if input.get("url").is_some() {
            from_value(input).map(Self::Register)
        } else if input["detail-type"] == "Scheduled Event" {
            Ok(Self::Tick)
        } else {
            return Err(Error::invalid(
                "the input is not understood",
                r#"expected {"url": ...}, {"messages": [...]} or a scheduled event"#,
            ));
        };
        request.map_err(|cause| Error::invalid("the input is malformed", cause))
    }

    /// A tick and a URL only publish `sync.requested`, which comes back as a batch.
    pub fn answer(
        self,
        function: &Function,
        stage: &SyncStage,
        deadline: Deadline,
    ) -> Result<Value> {
        Ok(match self {
            Self::Batch(invocation) => json!(function.run(stage, &invocation, deadline)),
            Self::Register(registration) => json!(registration.submit(function.store()?)?),
            Self::Tick => {
                let tick = function.store()?.tick(Timestamp::now())?;
                let (claimed, stalled) = (tick.claimed.len(), tick.stalled.len());
                tracing::info!(claimed, stalled, "ticked");
                json!({ "claimed": claimed, "stalled": stalled })
            }
        })
    }
}
