//! The rules of [`Records`].

use std::thread;

use jiff::Timestamp;
use serde_json::json;

use crate::{Collection, Record, Records, Result, Scan, Write};

const FIRST: Collection = Collection("conformance_first");
const SECOND: Collection = Collection("conformance_second");

pub fn records(records: &dyn Records) -> Result<()> {
    round_trips(records)?;
    writes_in_order(records)?;
    scans_in_pages(records)?;
    finds_what_is_due(records)?;
    swaps_by_version(records)?;
    loses_no_concurrent_update(records)?;
    holds_large_bodies(records)?;

    records.compact()?;
    assert!(
        records.get(FIRST, "trip")?.is_some(),
        "compacting keeps the records"
    );
    Ok(())
}

fn keys(records: Vec<Record>) -> Vec<String> {
    records.into_iter().map(|record| record.key).collect()
}

fn round_trips(records: &dyn Records) -> Result<()> {
    let fields = json!({
        "text": "naïve \"quotes\" $and.dots", "big": i64::MAX, "negative": -1, "ratio": 0.5, "none": null,
        "key": "a field", "version": "another", "body": true, "due_at": 1,
        "nested": {"list": [1, "two", {"three": false}], "c++.x": 2},
    });
    let record = Record::new("trip")
        .with_fields(&fields)?
        .with_body(vec![0, 255, 1]);
    records.put(FIRST, record.clone())?;

    let found = records.get_many(FIRST, &["missing", "trip", "TRIP", "trip"])?;
    let version = found[1].as_ref().and_then(|stored| stored.version);
    assert!(version.is_some());

    let stored = Some(Record { version, ..record });
    assert_eq!(found, [None, stored.clone(), None, stored]);
    assert_eq!(
        records.get(SECOND, "trip")?,
        None,
        "collections are separate"
    );

    records.put(FIRST, Record::new("trip"))?;
    let replaced = records.get(FIRST, "trip")?.expect("the record");
    assert!(
        replaced.fields.is_empty() && replaced.body.is_empty(),
        "a put replaces the whole record"
    );
    assert_ne!(replaced.version, version);

    records.write(Vec::new())?;
    assert!(records.get_many(FIRST, &[])?.is_empty());
    Ok(())
}

fn writes_in_order(records: &dyn Records) -> Result<()> {
    let put = |collection, key: &str, body: &'static str| {
        Write::Put(collection, Record::new(key).with_body(body))
    };
    records.write(vec![
        put(FIRST, "order/gone/one", ""),
        put(FIRST, "order/twice", "old"),
        put(FIRST, "order/twice", "new"),
        put(FIRST, "order/deleted", ""),
        put(SECOND, "order/gone/one", ""),
        Write::DeletePrefix(FIRST, "order/gone/".into()),
        Write::Delete(FIRST, "order/deleted".into()),
        Write::Delete(FIRST, "order/never".into()),
        put(FIRST, "order/gone/back", ""),
    ])?;

    let left = records.scan(FIRST, Scan::prefix("order/"))?;
    assert_eq!(left[1].body, "new");
    assert_eq!(keys(left), ["order/gone/back", "order/twice"]);
    assert_eq!(records.count(SECOND, "order/")?, 1);
    Ok(())
}

fn scans_in_pages(records: &dyn Records) -> Result<()> {
    let inside = [
        "s.%/",
        "s.%/B",
        "s.%/a",
        "s.%/a/b",
        "s.%/é",
        "s.%/\u{10ffff}z",
    ];
    let outside = ["s.%", "s.%0", "sx%/a", "s.x/a"];
    let put = |key: &&str| Write::Put(FIRST, Record::new(*key).with_body("body"));
    records.write(inside.iter().chain(&outside).rev().map(put).collect())?;

    let all = Scan::prefix("s.%/");
    let scan = |scan| records.scan(FIRST, scan).map(keys);
    assert_eq!(scan(all)?, inside);
    assert_eq!(scan(all.limit(2))?, inside[..2]);
    assert_eq!(scan(all.limit(0))?, inside[..0]);
    assert_eq!(scan(all.after(Some(inside[1])).limit(2))?, inside[2..4]);
    assert_eq!(
        scan(all.after(Some("a")))?,
        inside,
        "a cursor does not widen the prefix"
    );
    assert_eq!(scan(all.after(Some("z")))?, inside[..0]);
    assert_eq!(scan(all.descending().limit(2))?, [inside[5], inside[4]]);
    assert_eq!(
        scan(all.descending().after(Some(inside[2])))?,
        [inside[1], inside[0]]
    );
    assert_eq!(
        scan(all.descending().after(Some("z")).limit(1))?,
        [inside[5]]
    );
    assert_eq!(records.count(FIRST, "s.%/")?, 6);
    assert_eq!(
        records.count(FIRST, "")?,
        scan(Scan::prefix(""))?.len() as u64
    );

    assert!(
        records
            .scan(FIRST, all)?
            .iter()
            .all(|record| record.body == "body")
    );
    assert!(
        records
            .scan(FIRST, all.without_bodies())?
            .iter()
            .all(|record| record.body.is_empty())
    );

    records.write(
        (0..2500)
            .map(|number| Write::Put(SECOND, Record::new(format!("many/{number:04}"))))
            .collect(),
    )?;
    let many = keys(records.scan(SECOND, Scan::prefix("many/"))?);
    let again = records.get_many(SECOND, &many.iter().map(String::as_str).collect::<Vec<_>>())?;
    assert_eq!(many.len(), 2500);
    assert_eq!(keys(again.into_iter().flatten().collect()), many);
    Ok(())
}

fn finds_what_is_due(records: &dyn Records) -> Result<()> {
    let at = |millisecond| Timestamp::from_millisecond(millisecond).expect("a time");
    let dues = [
        ("due/a", Some(30)),
        ("due/b", Some(10)),
        ("due/c", None),
        ("due/d", Some(31)),
        ("elsewhere", Some(1)),
    ];
    records.write(
        dues.map(|(key, due)| Write::Put(FIRST, Record::new(key).with_due_at(due.map(at))))
            .into(),
    )?;

    assert_eq!(
        keys(records.due(FIRST, "due/", at(30), 10)?),
        ["due/b", "due/a"]
    );
    assert_eq!(keys(records.due(FIRST, "", at(30), 1)?), ["elsewhere"]);

    let claimed = records.due(FIRST, "due/", at(10), 1)?.remove(0);
    assert_eq!(claimed.due_at, Some(at(10)));
    assert!(records.swap(FIRST, &claimed.with_due_at(None))?.is_some());
    assert_eq!(keys(records.due(FIRST, "due/", at(30), 10)?), ["due/a"]);
    Ok(())
}

fn swaps_by_version(records: &dyn Records) -> Result<()> {
    let fresh = Record::new("swap").with_body("first");
    let version = records.swap(FIRST, &fresh)?;
    assert!(version.is_some());
    assert_eq!(records.swap(FIRST, &fresh)?, None, "it exists already");

    let update = Record {
        version,
        ..fresh.clone()
    }
    .with_body("second");
    let newer = records.swap(FIRST, &update)?;
    assert_eq!(
        records.swap(FIRST, &update.clone().with_body("late"))?,
        None,
        "its version is stale"
    );
    assert_eq!(
        records.get(FIRST, "swap")?,
        Some(Record {
            version: newer,
            ..update.clone()
        })
    );

    records.delete(FIRST, "swap")?;
    assert_eq!(
        records.swap(
            FIRST,
            &Record {
                version: newer,
                ..fresh.clone()
            }
        )?,
        None,
        "it is gone"
    );
    assert!(records.swap(FIRST, &fresh)?.is_some());
    assert_eq!(
        records.swap(FIRST, &update)?,
        None,
        "a record made again repeats no version"
    );
    Ok(())
}

fn loses_no_concurrent_update(records: &dyn Records) -> Result<()> {
    let append_byte = || -> Result<()> {
        loop {
            let record = records
                .get(FIRST, "race")?
                .unwrap_or_else(|| Record::new("race"));
            let body = [&record.body[..], b"x"].concat();
            if records.swap(FIRST, &record.with_body(body))?.is_some() {
                return Ok(());
            }
        }
    };

    thread::scope(|scope| {
        let writers: Vec<_> = (0..4)
            .map(|_| scope.spawn(|| (0..10).try_for_each(|_| append_byte())))
            .collect();
        writers
            .into_iter()
            .try_for_each(|writer| writer.join().expect("a writer"))
    })?;

    assert_eq!(
        records.get(FIRST, "race")?.map(|record| record.body.len()),
        Some(40)
    );
    Ok(())
}

/// Past MongoDB's 16 MB a document.
fn holds_large_bodies(records: &dyn Records) -> Result<()> {
    let mut body = vec![0; 18 << 20];
    fastrand::Rng::with_seed(2).fill(&mut body);
    records.put(SECOND, Record::new("large").with_body(body.clone()))?;

    let stored = records.scan(SECOND, Scan::prefix("large"))?;
    assert!(
        stored.len() == 1 && stored[0].body == body,
        "the large body changed"
    );

    body.reverse();
    assert!(
        records
            .swap(SECOND, &stored[0].clone().with_body(body.clone()))?
            .is_some()
    );
    assert_eq!(records.swap(SECOND, &stored[0])?, None);
    assert!(
        records
            .get(SECOND, "large")?
            .is_some_and(|record| record.body == body),
        "a lost swap changed the body"
    );

    records.delete(SECOND, "large")?;
    assert_eq!(records.count(SECOND, "large")?, 0);
    Ok(())
}
