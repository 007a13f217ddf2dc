//! The rules that turn a stage's answer into acks, retries and dead letters.

use codewake_ports::{InvokeError, Outcome, Reply};

use crate::Settings;
use crate::lanes::{Batch, Held};

/// Where each message of a batch goes next.
#[derive(Default)]
pub struct Disposition {
    pub done: Vec<Held>,
    pub skipped: Vec<(Held, String)>,
    /// Given up, and the stage has had its chance to record that.
    pub dead: Vec<(Held, String)>,
    /// To be tried again after a rest. A try is spent.
    pub failed: Vec<(Held, String)>,
    /// To be tried again, with the try given back.
    pub deferred: Vec<(Held, String)>,
    /// The halves of a crashed batch, with the try given back.
    pub split: Vec<Held>,
}

impl Disposition {
    pub fn of(batch: Batch, answer: Result<Reply, InvokeError>, settings: &Settings) -> Self {
        let count = batch.held.len();
        let answer = answer.and_then(|reply| match reply.outcomes.len() {
            answered if answered == count => Ok(reply.outcomes),
            answered => Err(InvokeError::Crashed(format!(
                "{answered} outcomes for {count} messages"
            ))),
        });

        let mut disposition = Self::default();
        let outcomes = match answer {
            Ok(outcomes) => outcomes,
            Err(error @ InvokeError::Unavailable(_)) => {
                vec![Outcome::Deferred(error.to_string()); count]
            }
            Err(error) if count == 1 => vec![Outcome::Retry(error.to_string())],
            Err(error) => {
                tracing::warn!(stage = %batch.lane.stage, repo_id = %batch.lane.repo, count, %error, "splitting a batch");
                let halve = |held| Held {
                    max_batch: count.div_ceil(2),
                    ..refund(held)
                };
                disposition.split = batch.held.into_iter().map(halve).collect();
                return disposition;
            }
        };

        for (held, outcome) in batch.held.into_iter().zip(outcomes) {
            disposition.place(held, outcome, settings);
        }
        disposition
    }

    fn place(&mut self, mut held: Held, outcome: Outcome, settings: &Settings) {
        match (outcome, held.abandon.clone()) {
            (Outcome::Deferred(reason), _) => self.deferred.push((refund(held), reason)),
            (_, Some(reason)) => self.dead.push((held, reason)),
            (Outcome::Done, None) => self.done.push(held),
            (Outcome::Skip(reason), None) => self.skipped.push((held, reason)),
            (Outcome::Retry(reason), None) => {
                if held.message.tries >= settings.max_tries {
                    held.abandon = Some(reason.clone());
                }
                self.failed.push((held, reason));
            }
        }
    }

    /// Whether the stage got to nothing at all, so that calling it again at once would be pointless.
    pub fn is_stalled(&self) -> bool {
        let moved = self.done.len()
            + self.skipped.len()
            + self.dead.len()
            + self.failed.len()
            + self.split.len();
        moved == 0
    }
}

/// Spends a try before the call, so that it counts even if the call takes this process down.
pub fn charge(held: &mut Held) {
    if held.abandon.is_none() {
        held.message.tries += 1;
    }
}

fn refund(mut held: Held) -> Held {
    if held.abandon.is_none() {
        held.message.tries -= 1;
    }
    held
}

/// Sets the terms for a message that has just arrived. Tries that it already has ended in a consumer's death.
pub fn admit(held: &mut Held, settings: &Settings) {
    let tries = held.message.tries;

    if tries >= settings.max_tries {
        held.abandon = Some(format!("its consumer stopped during each of {tries} tries"));
    } else if tries > 0 && tries + 2 >= settings.max_tries {
        // Its last tries are made alone, so that it is not given up for another's fault.
        held.max_batch = 1;
    }
}
