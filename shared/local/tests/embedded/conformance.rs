//! The conformance suite on the embedded ports, bare and behind each wrapper.

use std::sync::Arc;

use codewake_contracts::RepoId;
use codewake_ports::overlay::{OverlayObjects, OverlayRecords};
use codewake_ports::watch::{Counter, Usage};
use codewake_ports::{
    Collection, Error, Objects, Record, Records, Result, Scan, Write, conformance, object_key,
    object_uri,
};
use tempfile::tempdir;

use crate::open;

const NOTES: Collection = Collection("notes");

#[test]
fn the_embedded_ports_conform() -> Result<()> {
    let home = tempdir().unwrap();
    let ports = open(home.path());

    conformance::objects(&*ports.objects)?;
    conformance::records(&*ports.records)?;
    conformance::bus(&*ports.bus)
}

#[test]
fn a_scope_conforms_and_reaches_no_other() -> Result<()> {
    let home = tempdir().unwrap();
    let ports = open(home.path());
    let (outer, inner) = (RepoId::new("acme"), RepoId::new("acme/shop"));

    let theirs = ports.scoped(&inner);
    theirs.objects.put("secret", "theirs".into())?;
    theirs.records.put(NOTES, Record::new("secret"))?;

    let ours = ports.scoped(&outer);
    assert_eq!(ours.objects.list("")?, []);
    assert_eq!(ours.records.count(NOTES, "")?, 0);
    conformance::objects(&*ours.objects)?;
    conformance::records(&*ours.records)?;

    ours.records
        .write(vec![Write::DeletePrefix(NOTES, String::new())])?;
    assert_eq!(theirs.records.count(NOTES, "")?, 1);

    let climbing = format!("../{}/secret", inner.key());
    assert!(matches!(
        ours.objects.get(&climbing),
        Err(Error::Invalid(_))
    ));
    assert!(matches!(
        ours.objects.list(&climbing),
        Err(Error::Invalid(_))
    ));
    for uri in [
        object_uri(&inner, "secret"),
        object_uri(&outer, &climbing),
        "file:///secret".to_owned(),
    ] {
        assert!(
            matches!(object_key(&outer, &uri), Err(Error::Invalid(_))),
            "{uri}"
        );
    }
    assert_eq!(object_key(&inner, &object_uri(&inner, "secret"))?, "secret");
    Ok(())
}

#[test]
fn an_overlay_conforms_and_writes_nothing_beneath() -> Result<()> {
    let home = tempdir().unwrap();
    let ports = open(home.path());
    ports.records.write(
        ["a", "b", "c"]
            .map(|key| Write::Put(NOTES, Record::new(key)))
            .into(),
    )?;
    ports.objects.put("kept", "real".into())?;

    let counter = Arc::new(Counter::default());
    let watched = ports.watched(counter.clone());
    let (objects, records) = (
        OverlayObjects::new(watched.objects),
        OverlayRecords::new(watched.records),
    );
    conformance::objects(&objects)?;
    conformance::records(&records)?;

    records.delete(NOTES, "a")?;
    let first = records.scan(NOTES, Scan::prefix("").limit(1))?.remove(0);
    assert_eq!(first.key, "b");
    assert!(records.swap(NOTES, &first)?.is_some());

    assert_eq!(objects.get("kept")?.unwrap(), "real");
    objects.delete(&["kept"])?;
    assert_eq!(objects.list("kept")?, []);

    let calls: Vec<_> = counter.take().into_keys().collect();
    assert_eq!(
        calls,
        [
            "objects.download",
            "objects.get",
            "objects.list",
            "records.due",
            "records.get",
            "records.scan"
        ]
    );
    Ok(())
}

#[test]
fn a_counter_sees_calls_and_bytes() -> Result<()> {
    let home = tempdir().unwrap();
    let counter = Arc::new(Counter::default());
    let ports = open(home.path()).watched(counter.clone());

    ports
        .objects
        .put_many(vec![("a".into(), "12".into()), ("b".into(), "345".into())])?;
    assert_eq!(
        counter.take(),
        [("objects.put", Usage { calls: 1, bytes: 5 })].into()
    );
    Ok(())
}
