//! The rules of [`Objects`].

use std::fs;

use bytes::Bytes;

use crate::{Error, Objects, Result};

pub fn objects(objects: &dyn Objects) -> Result<()> {
    round_trips(objects)?;
    lists_by_prefix(objects)?;
    streams_files(objects)?;
    refuses_bad_keys(objects);
    Ok(())
}

fn round_trips(objects: &dyn Objects) -> Result<()> {
    let large = Bytes::from(vec![7; 300_000]);
    objects.put_many(vec![
        ("trip/empty".into(), Bytes::new()),
        ("trip/large".into(), large.clone()),
    ])?;
    objects.put("trip/large", large.clone())?;

    let found = objects.get_many(&[
        "trip/large",
        "trip/missing",
        "trip/empty",
        "trip",
        "trip/large/below",
    ])?;
    assert_eq!(
        found,
        [Some(large.clone()), None, Some(Bytes::new()), None, None]
    );

    objects.delete(&["trip/large", "trip/missing"])?;
    assert_eq!(objects.get("trip/large")?, None);
    assert_eq!(
        found[0],
        Some(large),
        "content that was read outlives its deletion"
    );

    objects.put_many(Vec::new())?;
    objects.delete(&[])?;
    assert!(objects.get_many(&[])?.is_empty());
    Ok(())
}

fn lists_by_prefix(objects: &dyn Objects) -> Result<()> {
    let keys = [
        "list/a-b",
        "list/a/one",
        "list/a/two/deep",
        "list/ab",
        "list/b",
    ];
    objects.put_many(
        keys.iter()
            .rev()
            .map(|&key| (key.to_owned(), Bytes::from(key)))
            .collect(),
    )?;

    let listed = |prefix| {
        Ok::<Vec<_>, Error>(
            objects
                .list(prefix)?
                .into_iter()
                .map(|object| object.key)
                .collect(),
        )
    };
    assert_eq!(listed("list/")?, keys);
    assert_eq!(listed("list/a")?, keys[..4]);
    assert_eq!(listed("list/a/")?, keys[1..3]);
    assert_eq!(listed("nothing/here/")?, [""; 0]);

    assert_eq!(objects.list("list/b")?[0].size, 6);
    Ok(())
}

fn streams_files(objects: &dyn Objects) -> Result<()> {
    let directory = tempfile::tempdir().expect("a temporary directory");
    let (source, copy) = (
        directory.path().join("source"),
        directory.path().join("copy"),
    );

    // Large enough for a store that uploads in parts to need several.
    let mut content = vec![0; 20 << 20];
    fastrand::Rng::with_seed(1).fill(&mut content);
    fs::write(&source, &content).expect("a source file");

    objects.upload("files/pack", &source)?;
    fs::write(&source, "changed afterwards").expect("a source file");

    assert!(!objects.download("files/missing", &copy)?);
    assert!(!copy.exists());
    assert!(objects.download("files/pack", &copy)?);
    assert!(
        fs::read(&copy).expect("the download") == content,
        "the download differs from the upload"
    );
    Ok(())
}

fn refuses_bad_keys(objects: &dyn Objects) {
    for key in ["", "/root", "../up", "a/../../up", "a//b", "a/", "a\\b"] {
        assert!(
            matches!(objects.put(key, Bytes::new()), Err(Error::Invalid(_))),
            "wrote {key:?}"
        );
        assert!(
            matches!(objects.get(key), Err(Error::Invalid(_))),
            "read {key:?}"
        );
    }
}
