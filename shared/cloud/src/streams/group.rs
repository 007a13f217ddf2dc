//! One consumer's commands on one consumer group.
//!
//! Redis starts a message's delivery count at one, so it holds the message's tries plus one.

use std::time::Duration;

use codewake_ports::Message;
use itertools::Itertools;
use redis::streams::{StreamPendingCountReply, StreamRangeReply, StreamReadReply};
use redis::{Cmd, Connection, RedisResult, cmd, pipe};

use super::log::payload;

/// Every process is a new consumer, and Redis would list them all for ever.
const RETIRE_AFTER: Duration = Duration::from_secs(3600);

pub struct Group<'a> {
    pub stream: String,
    pub name: &'a str,
    pub consumer: &'a str,
}

impl Group<'_> {
    /// Runs the commands, making the group first if Redis lacks it: at first use, or after it lost its data.
    pub fn creating<T>(
        &self,
        redis: &mut Connection,
        commands: impl Fn(&mut Connection) -> RedisResult<T>,
    ) -> RedisResult<T> {
        match commands(redis) {
            Err(error) if error.code() == Some("NOGROUP") => {}
            answer => return answer,
        }

        let mut create = cmd("XGROUP");
        create.arg(&["CREATE", &self.stream, self.name, "0", "MKSTREAM"]);
        match create.exec(redis) {
            Err(error) if error.code() != Some("BUSYGROUP") => Err(error),
            _ => commands(redis),
        }
    }

    pub fn receive(&self, redis: &mut Connection, limit: usize) -> RedisResult<Vec<Message>> {
        let reply: Option<StreamReadReply> = cmd("XREADGROUP")
            .arg(&["GROUP", self.name, self.consumer, "COUNT"])
            .arg(limit)
            .arg(&["STREAMS", &self.stream, ">"])
            .query(redis)?;

        let streams = reply.into_iter().flat_map(|reply| reply.keys);
        let messages = streams.flat_map(|stream| stream.ids).map(|entry| Message {
            payload: payload(&entry),
            id: entry.id,
            tries: 0,
        });
        Ok(messages.collect())
    }

    pub fn reclaim(
        &self,
        redis: &mut Connection,
        idle: Duration,
        limit: usize,
    ) -> RedisResult<Vec<Message>> {
        let mut ids = Vec::new();
        let mut cursor = "0-0".to_owned();
        while ids.len() < limit {
            // With JUSTID the delivery count stays as it is.
            let (next, claimed, _deleted): (String, Vec<String>, Vec<String>) = self
                .command("XAUTOCLAIM")
                .arg(self.consumer)
                .arg(idle.as_millis() as u64)
                .arg(&[&cursor, "COUNT"])
                .arg(limit - ids.len())
                .arg("JUSTID")
                .query(redis)?;
            ids.extend(claimed);
            if next == "0-0" {
                break;
            }
            cursor = next;
        }

        cmd("EVAL")
            .arg(&[include_str!("retire.lua"), "1", &self.stream, self.name])
            .arg(RETIRE_AFTER.as_millis() as u64)
            .exec(redis)?;
        self.pending(redis, &ids)
    }

    pub fn renew(&self, redis: &mut Connection, messages: &[Message]) -> RedisResult<()> {
        let by_tries = messages.iter().map(|message| (message.tries, &message.id));
        for (tries, ids) in by_tries.into_group_map() {
            self.command("XCLAIM")
                .arg(&[self.consumer, "0"])
                .arg(ids)
                .arg("RETRYCOUNT")
                .arg(tries + 1)
                .arg("JUSTID")
                .exec(redis)?;
        }
        Ok(())
    }

    /// Makes the messages look as if they had been idle since 1970, which any consumer's next reclaim takes.
    pub fn release(&self, redis: &mut Connection, messages: &[Message]) -> RedisResult<()> {
        let ids = messages.iter().map(|message| &message.id).collect_vec();
        self.command("XCLAIM")
            .arg(&[self.consumer, "0"])
            .arg(ids)
            .arg(&["TIME", "1", "JUSTID"])
            .exec(redis)
    }

    pub fn ack(&self, redis: &mut Connection, messages: &[Message]) -> RedisResult<()> {
        let ids = messages.iter().map(|message| &message.id).collect_vec();
        self.command("XACK").arg(ids).exec(redis)
    }

    /// Leaves out any that another consumer has acked meanwhile.
    fn pending(&self, redis: &mut Connection, ids: &[String]) -> RedisResult<Vec<Message>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }

        let (mut counts, mut entries) = (pipe(), pipe());
        for id in ids {
            counts
                .add_command(self.command("XPENDING"))
                .arg(&[id, id])
                .arg(1);
            entries.cmd("XRANGE").arg(&[&self.stream, id, id]);
        }
        let counts: Vec<StreamPendingCountReply> = counts.query(redis)?;
        let entries: Vec<StreamRangeReply> = entries.query(redis)?;

        let messages = counts.iter().zip(&entries).filter_map(|(count, entry)| {
            let (count, entry) = (count.ids.first()?, entry.ids.first()?);
            Some(Message {
                id: entry.id.clone(),
                payload: payload(entry),
                tries: count.times_delivered.saturating_sub(1) as u32,
            })
        });
        Ok(messages.collect())
    }

    fn command(&self, name: &str) -> Cmd {
        let mut command = cmd(name);
        command.arg(&self.stream).arg(self.name);
        command
    }
}
