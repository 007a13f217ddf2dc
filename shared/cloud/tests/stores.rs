//! The three adapters against real servers: `infra/local.sh run cargo test -p codewake-cloud -- --ignored`.

use std::time::Duration;

use codewake_cloud::{MongoRecords, RedisBus, S3Objects, Settings, Slots};
use codewake_contracts::{StageName, Stream, Subscription};
use codewake_ports::{
    Bus, CheckedRecords, Collection, Entry, Error, Objects, Record, Records, Result, Write,
    conformance,
};
use mongodb::bson::{DateTime, Document, doc};
use mongodb::sync::{Client, Database};
use redis::cmd;
use serde_json::json;

const DELTAS: Collection = Collection("graph_deltas");
const PARSER: Subscription = Subscription {
    stage: StageName::ParseFile,
    stream: Stream::FilesChanged,
};
const DOCS: Subscription = Subscription {
    stage: StageName::DocsIngest,
    stream: Stream::FilesChanged,
};

fn noise(seed: u64, mebibytes: usize) -> Vec<u8> {
    let mut bytes = vec![0; mebibytes << 20];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

fn database(settings: &Settings, name: &Option<String>) -> Database {
    let client = Client::with_uri_str(&settings.mongodb_uri).unwrap();
    client.database(name.as_ref().unwrap())
}

fn redis(settings: &Settings) -> redis::Connection {
    let client = redis::Client::open(settings.redis_url.as_str()).unwrap();
    client.get_connection().unwrap()
}

fn files(count: usize) -> Vec<Entry> {
    let entry = |number: usize| Entry {
        stream: Stream::FilesChanged,
        payload: number.to_string().into(),
    };
    (0..count).map(entry).collect()
}

#[test]
#[ignore = "needs S3"]
fn s3_conforms() -> Result<()> {
    conformance::objects(&S3Objects::new(&Settings::isolated()?))
}

#[test]
#[ignore = "needs MongoDB"]
fn mongodb_conforms() -> Result<()> {
    conformance::records(&MongoRecords::new(&Settings::isolated()?)?)
}

#[test]
#[ignore = "needs Redis"]
fn redis_conforms() -> Result<()> {
    conformance::bus(&RedisBus::new(&Settings::isolated()?)?)
}

#[test]
#[ignore = "needs S3"]
fn a_file_of_several_parts_comes_back_whole() -> Result<()> {
    let objects = S3Objects::new(&Settings::isolated()?);
    let content = noise(1, 33);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &content).unwrap();

    objects.upload("packs/large.pack", file.path())?;
    assert!(objects.get("packs/large.pack")?.unwrap() == content);
    Ok(())
}

#[test]
#[ignore = "needs S3"]
fn a_missing_bucket_is_not_a_missing_object() -> Result<()> {
    let mut settings = Settings::isolated()?;
    settings.bucket = "no-such-bucket".into();

    let answer = S3Objects::new(&settings).get("anything");
    assert!(
        matches!(&answer, Err(Error::Unavailable(why)) if why.contains("no-such-bucket")),
        "{answer:?}"
    );
    Ok(())
}

#[test]
#[ignore = "needs MongoDB"]
fn fields_are_real_bson_and_the_schedule_is_indexed() -> Result<()> {
    let settings = Settings::isolated()?;
    let record = Record::new("key").with_fields(&json!({ "head": { "generation": 3 } }))?;
    MongoRecords::new(&settings)?.put(Collection("repositories"), record)?;

    let stored = database(&settings, &settings.database).collection::<Document>("repositories");
    let found = stored
        .find_one(doc! { "head.generation": 3 })
        .run()
        .unwrap();
    assert_eq!(found.unwrap().get_str("_id"), Ok("key"));
    assert_eq!(
        stored.list_index_names().run().unwrap(),
        ["_id_", "_due_at_1"]
    );
    Ok(())
}

#[test]
#[ignore = "needs MongoDB"]
fn parts_live_in_the_deltas_database_and_go_with_their_record() -> Result<()> {
    let mut settings = Settings::isolated()?;
    settings.deltas_database = settings.database.clone().map(|name| name + "-deltas");
    let records = MongoRecords::new(&settings)?;
    let parts =
        database(&settings, &settings.deltas_database).collection::<Document>("graph_delta_parts");
    let count = || parts.count_documents(doc! {}).run().unwrap();
    let delta = |seed, mebibytes| Record::new("repo/delta").with_body(noise(seed, mebibytes));

    records.put(DELTAS, delta(1, 17))?;
    assert_eq!(count(), 3);

    records.put(DELTAS, delta(2, 9))?;
    assert_eq!(count(), 2, "replacing drops the old parts");
    assert_eq!(records.swap(DELTAS, &delta(3, 9))?, None);
    assert_eq!(count(), 2, "a lost swap drops its own");

    let stored = records.get(DELTAS, "repo/delta")?.unwrap();
    assert!(stored.body == noise(2, 9));
    assert!(records.swap(DELTAS, &stored)?.is_some());
    assert_eq!(count(), 2, "a swap drops the old ones");

    let long_ago = DateTime::from_millis(0);
    parts
        .insert_one(
            doc! { "_id": "0000000000000007.000000", "record": "repo/delta", "_version": 7_i64 },
        )
        .run()
        .unwrap();
    parts
        .update_many(doc! {}, doc! { "$set": { "written_at": long_ago } })
        .run()
        .unwrap();
    records.compact()?;
    assert_eq!(count(), 2, "compacting drops a crash's orphan, and no more");

    records.write(vec![Write::DeletePrefix(DELTAS, "repo/".into())])?;
    assert_eq!(count(), 0);
    Ok(())
}

#[test]
#[ignore = "needs MongoDB"]
fn a_published_id_stays_with_the_repository_that_had_it_first() -> Result<()> {
    let settings = Settings::isolated()?;
    let (records, graphs) = (
        MongoRecords::new(&settings)?,
        Collection("published/snapshot_graphs"),
    );
    let graph = |repo: &str, count: u32| {
        Record::new(format!("{repo}/art"))
            .with_body(json!({ "node_count": count }).to_string())
            .with_fields(&json!({ "_id": "art", "repo_id": repo }))
    };

    for (repo, count) in [("ours", 1), ("ours", 2), ("theirs", 3)] {
        records.put(graphs, graph(repo, count)?)?;
    }
    let stored = database(&settings, &settings.database).collection::<Document>("snapshot_graphs");
    let found = stored
        .find_one(doc! { "_id": "art" })
        .run()
        .unwrap()
        .unwrap();
    assert_eq!(
        (found.get_str("repo_id"), found.get_i64("node_count")),
        (Ok("ours"), Ok(2))
    );
    Ok(())
}

#[test]
#[ignore = "needs MongoDB"]
fn an_export_leaves_out_the_collections_of_other_services() -> Result<()> {
    let settings = Settings::isolated()?;
    let records = CheckedRecords(MongoRecords::new(&settings)?);
    records.put(Collection("notes"), Record::new("ours"))?;
    let theirs = database(&settings, &settings.database).collection("campaigns");
    theirs
        .insert_one(doc! { "_id": "theirs", "_version": 1_i64 })
        .run()
        .unwrap();

    let mut keys = Vec::new();
    records.export(&[], &mut |_, record| {
        keys.push(record.key);
        Ok(())
    })?;
    assert_eq!(keys, ["ours"]);
    Ok(())
}

#[test]
#[ignore = "needs MongoDB"]
fn a_private_authority_can_be_given_as_text() -> Result<()> {
    let mut settings = Settings::isolated()?;
    let uri = settings.mongodb_uri.clone();
    // Only the run with CODEWAKE_LOCAL_TLS has one.
    let Some((address, file)) = uri.split_once("&tlsCAFile=") else {
        return Ok(());
    };

    settings.mongodb_uri = format!("{address}&serverSelectionTimeoutMS=2000");
    let count = |settings: &Settings| MongoRecords::new(settings)?.count(DELTAS, "");
    assert!(matches!(count(&settings), Err(Error::Unavailable(_))));

    settings.mongodb_authority = Some(std::fs::read_to_string(file).unwrap());
    assert_eq!(count(&settings)?, 0);
    Ok(())
}

#[test]
#[ignore = "needs Redis"]
fn slots_are_shared_and_come_back_from_a_holder_that_died() -> Result<()> {
    let settings = Settings::isolated()?;
    let (first, second) = (Slots::new(&settings, 2)?, Slots::new(&settings, 2)?);
    let hour = Duration::from_secs(3600);

    std::mem::forget(first.take(Duration::ZERO)?.unwrap());
    let (one, other) = (first.take(hour)?, second.take(hour)?);
    assert!(one.is_some() && other.is_some() && second.take(hour)?.is_none());

    drop(one);
    assert!(second.take(hour)?.is_some());
    Ok(())
}

#[test]
#[ignore = "needs Redis"]
fn trimming_waits_for_every_group_and_then_bounds_the_stream() -> Result<()> {
    let mut settings = Settings::isolated()?;
    settings.retained_entries = 100;
    let (bus, mut redis) = (RedisBus::new(&settings)?, redis(&settings));
    let key = Stream::FilesChanged.prefixed(&settings.stream_prefix);
    let mut run = |command: &[&str]| {
        cmd(command[0])
            .arg(&command[1..])
            .query::<redis::Value>(&mut redis)
            .unwrap()
    };
    let all = redis::Value::Int(1000);

    bus.append(files(1000))?;
    bus.ack(PARSER, &bus.receive(PARSER, 1000)?)?;
    assert_eq!(
        run(&["XLEN", &key]),
        all,
        "the docs group does not exist yet"
    );

    let docs = bus.receive(DOCS, 1000)?;
    bus.ack(DOCS, &docs[1..])?;
    assert_eq!(run(&["XLEN", &key]), all, "the first entry is pending");

    run(&["XGROUP", "CREATE", &key, "another-service", "0"]);
    bus.ack(DOCS, &docs[..1])?;
    assert_eq!(
        run(&["XLEN", &key]),
        all,
        "another service has read nothing"
    );

    run(&["XGROUP", "DESTROY", &key, "another-service"]);
    bus.append(files(1))?;
    // Redis drops whole nodes of a hundred entries.
    assert_eq!(run(&["XLEN", &key]), redis::Value::Int(101));
    assert_eq!(bus.receive(DOCS, 1000)?.len(), 1);
    Ok(())
}

#[test]
#[ignore = "needs Redis"]
fn released_messages_go_to_another_consumer_at_once_with_their_tries() -> Result<()> {
    let settings = Settings::isolated()?;
    let (first, second) = (RedisBus::new(&settings)?, RedisBus::new(&settings)?);

    first.append(files(500))?;
    let mut held = first.receive(PARSER, 500)?;
    held[499].tries = 2;
    first.renew(PARSER, &held)?;
    first.release(PARSER, &held[498..])?;

    // They lie past the first hundred entries, which is all that one scan for ten looks at.
    assert_eq!(
        second.reclaim(PARSER, Duration::from_secs(3600), 10)?,
        held[498..]
    );
    Ok(())
}

#[test]
#[ignore = "needs Redis"]
fn a_consumer_outlives_its_stream_and_reads_entries_with_no_payload() -> Result<()> {
    let settings = Settings::isolated()?;
    let (bus, mut redis) = (RedisBus::new(&settings)?, redis(&settings));
    let key = Stream::FilesChanged.prefixed(&settings.stream_prefix);

    bus.append(files(1))?;
    let held = bus.receive(PARSER, 10)?;
    cmd("DEL").arg(&key).exec(&mut redis).unwrap();
    cmd("XADD")
        .arg(&[&key, "*", "other", "field"])
        .exec(&mut redis)
        .unwrap();

    bus.renew(PARSER, &held)?;
    let arrived = bus.receive(PARSER, 10)?;
    assert_eq!((arrived.len(), &*arrived[0].payload), (1, ""));
    Ok(())
}

#[test]
fn a_malformed_address_is_named_without_its_password() -> Result<()> {
    let settings = Settings::from_variables(&|name| match name {
        "REDIS_URL" => Some("redis://user:hunter2@127.0.0.1:port".into()),
        "MONGODB_URI" => Some("mongodb://user:hunter2@@127.0.0.1".into()),
        "S3_BUCKET" => Some("bucket".into()),
        _ => None,
    })?;
    let settings = settings.unwrap();

    for (name, error) in [
        ("REDIS_URL", RedisBus::new(&settings).err()),
        ("MONGODB_URI", MongoRecords::new(&settings).err()),
    ] {
        let message = error.unwrap().to_string();
        assert!(
            message.starts_with(name) && !message.contains("hunter2"),
            "{message}"
        );
    }
    Ok(())
}
