//! The loop's side of the bus: what it has received and not yet acked, kept alive and within its window.

use std::collections::{BTreeMap, HashMap};

use codewake_contracts::{Stream, Subscription};
use codewake_ports::{Bus, Entry, Message, Result};

use crate::Settings;

/// The most messages to ask the bus for in one call.
const PAGE: usize = 2048;

#[derive(Default)]
struct Window {
    messages: HashMap<String, Message>,
    bytes: usize,
}

pub struct Pending<'a> {
    bus: &'a dyn Bus,
    settings: &'a Settings,
    windows: BTreeMap<Subscription, Window>,
}

impl<'a> Pending<'a> {
    pub fn new(bus: &'a dyn Bus, settings: &'a Settings) -> Self {
        Self {
            bus,
            settings,
            windows: BTreeMap::new(),
        }
    }

    /// Adds new messages to `arrived` until the stream is read out or the window is full.
    pub fn receive(
        &mut self,
        subscription: Subscription,
        arrived: &mut Vec<Message>,
    ) -> Result<()> {
        let bus = self.bus;
        self.fill(subscription, arrived, || bus.receive(subscription, PAGE))
    }

    /// Adds the messages that a dead consumer left behind to `arrived`.
    pub fn reclaim(
        &mut self,
        subscription: Subscription,
        arrived: &mut Vec<Message>,
    ) -> Result<()> {
        let (bus, idle) = (self.bus, self.settings.reclaim_after);
        self.fill(subscription, arrived, || {
            bus.reclaim(subscription, idle, PAGE)
        })
    }

    fn fill(
        &mut self,
        subscription: Subscription,
        arrived: &mut Vec<Message>,
        next_page: impl Fn() -> Result<Vec<Message>>,
    ) -> Result<()> {
        let window = self.windows.entry(subscription).or_default();

        while window.bytes < self.settings.window_bytes {
            let before = arrived.len();
            for message in next_page()? {
                // After an outage longer than the idle time, the loop reclaims its own messages.
                if !window.messages.contains_key(&message.id) {
                    window.bytes += message.payload.len();
                    window.messages.insert(message.id.clone(), message.clone());
                    arrived.push(message);
                }
            }

            if arrived.len() - before < PAGE {
                break;
            }
        }
        Ok(())
    }

    pub fn is_full(&self, subscription: Subscription) -> bool {
        let window = self.windows.get(&subscription);
        window.is_some_and(|window| window.bytes >= self.settings.window_bytes)
    }

    pub fn renew_all(&self) -> Result<()> {
        let mut held = self
            .windows
            .iter()
            .filter(|(_, window)| !window.messages.is_empty());
        held.try_for_each(|(&subscription, window)| {
            self.bus.renew(
                subscription,
                &window.messages.values().cloned().collect::<Vec<_>>(),
            )
        })
    }

    /// Stores the messages' tries in the bus, where they outlive this process.
    pub fn record_tries(&mut self, subscription: Subscription, messages: &[Message]) -> Result<()> {
        let window = self.windows.entry(subscription).or_default();
        for message in messages {
            if let Some(held) = window.messages.get_mut(&message.id) {
                held.tries = message.tries;
            }
        }
        self.bus.renew(subscription, messages)
    }

    /// If the bus fails, the messages are let go all the same, and come back by being reclaimed.
    pub fn ack(&mut self, subscription: Subscription, messages: &[Message]) -> Result<()> {
        self.let_go(subscription, messages);
        self.bus.ack(subscription, messages)
    }

    pub fn release(&mut self, subscription: Subscription, messages: &[Message]) -> Result<()> {
        self.let_go(subscription, messages);
        self.bus.release(subscription, messages)
    }

    /// Appends the messages to another stream, then acks them in their own.
    pub fn forward(&mut self, from: Subscription, messages: &[Message], to: Stream) -> Result<()> {
        self.let_go(from, messages);

        let entry = |message: &Message| Entry {
            stream: to,
            payload: message.payload.clone(),
        };
        self.bus.append(messages.iter().map(entry).collect())?;
        self.bus.ack(from, messages)
    }

    pub fn bury(
        &mut self,
        subscription: Subscription,
        message: &Message,
        reason: &str,
    ) -> Result<()> {
        self.let_go(subscription, std::slice::from_ref(message));
        self.bus.bury(subscription, message, reason)
    }

    fn let_go(&mut self, subscription: Subscription, messages: &[Message]) {
        let window = self.windows.entry(subscription).or_default();
        for message in messages {
            if let Some(held) = window.messages.remove(&message.id) {
                window.bytes -= held.payload.len();
            }
        }
    }
}
