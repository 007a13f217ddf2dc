//! A stream as a whole: reading through it, measuring it and trimming it.

use std::sync::Arc;

use redis::streams::{
    StreamId, StreamInfoGroup, StreamInfoGroupsReply, StreamPendingReply, StreamRangeReply,
};
use redis::{Connection, RedisResult, cmd};

pub const PAYLOAD: &str = "payload";

const PAGE: usize = 1000;

/// Empty if another producer left it out, which is then skipped like any malformed payload.
pub fn payload(entry: &StreamId) -> Arc<str> {
    let bytes: Vec<u8> = entry.get(PAYLOAD).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into()
}

/// Visits the entries that follow the id `after`, holding one page at a time.
pub fn walk(
    redis: &mut Connection,
    stream: &str,
    after: &str,
    mut visit: impl FnMut(&StreamId),
) -> RedisResult<()> {
    let mut start = format!("({after}");
    loop {
        let mut range = cmd("XRANGE");
        range.arg(&[stream, &start, "+", "COUNT"]).arg(PAGE);
        let page: StreamRangeReply = range.query(redis)?;

        page.ids.iter().for_each(&mut visit);
        match page.ids.get(PAGE - 1) {
            Some(last) => start = format!("({}", last.id),
            None => return Ok(()),
        }
    }
}

/// How many entries a group has yet to receive, and how many it has yet to ack.
pub fn lag_and_pending(redis: &mut Connection, stream: &str, group: &str) -> RedisResult<[u64; 2]> {
    let length: u64 = cmd("XLEN").arg(stream).query(redis)?;
    if length == 0 {
        return Ok([0, 0]);
    }
    let groups = groups(redis, stream)?;
    let Some(group) = groups.iter().find(|found| found.name == group) else {
        return Ok([length, 0]);
    };

    let mut lag = group.lag.unwrap_or(0);
    // Redis gives up counting once entries have been deleted from the middle.
    if group.lag.is_none() {
        walk(redis, stream, &group.last_delivered_id, |_| lag += 1)?;
    }
    Ok([lag as u64, group.pending as u64])
}

/// Drops old entries past the `retained` newest, but only those that every group has acked, ours or not.
/// A group in `expected` that does not exist yet has acked nothing.
pub fn trim<'a>(
    redis: &mut Connection,
    stream: &str,
    retained: usize,
    mut expected: impl Iterator<Item = &'a str>,
) -> RedisResult<()> {
    let length: usize = cmd("XLEN").arg(stream).query(redis)?;
    if length <= retained {
        return Ok(());
    }
    let groups = groups(redis, stream)?;
    if !expected.all(|name| groups.iter().any(|group| group.name == name)) {
        return Ok(());
    }

    // No group moves backwards, so these marks stay safe while others go on reading.
    let mut floor = (u64::MAX, 0);
    for group in &groups {
        let pending = cmd("XPENDING").arg(stream).arg(&group.name).query(redis)?;
        if let StreamPendingReply::Data(pending) = pending {
            floor = floor.min(position(&pending.start_id));
        }
        floor = floor.min(position(&group.last_delivered_id));
    }

    cmd("XTRIM")
        .arg(&[stream, "MINID", "~", &format!("{}-{}", floor.0, floor.1)])
        .arg("LIMIT")
        .arg(length - retained)
        .exec(redis)
}

fn groups(redis: &mut Connection, stream: &str) -> RedisResult<Vec<StreamInfoGroup>> {
    let reply: StreamInfoGroupsReply = cmd("XINFO").arg(&["GROUPS", stream]).query(redis)?;
    Ok(reply.groups)
}

/// An entry's id in a form that sorts. One that cannot be read sorts first, which keeps everything.
fn position(id: &str) -> (u64, u64) {
    let parse = |(time, sequence): (&str, &str)| time.parse().ok().zip(sequence.parse().ok());
    id.split_once('-').and_then(parse).unwrap_or_default()
}
