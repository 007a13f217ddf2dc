//! Several processes on one home, killed without warning.

use std::env;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use codewake_ports::{Collection, Ports, Record};
use tempfile::tempdir;

use crate::open;

const HOME_VARIABLE: &str = "CODEWAKE_TEST_WRITER_HOME";
const POINTERS: Collection = Collection("pointers");
const OBJECT_BYTES: usize = 200_000;

fn count_of(ports: &Ports) -> (Record, usize) {
    let pointer = ports
        .records
        .get(POINTERS, "count")
        .unwrap()
        .unwrap_or_else(|| Record::new("count"));
    let count = str::from_utf8(&pointer.body).unwrap().parse().unwrap_or(0);
    (pointer, count)
}

/// Writes an object, then moves the pointer to it, until it is killed or its reader goes away.
fn write_for_ever(home: &Path) {
    let ports = open(home);
    loop {
        let (pointer, count) = count_of(&ports);
        let next = count + 1;

        ports
            .objects
            .put(
                &format!("data/{next}"),
                vec![next as u8; OBJECT_BYTES].into(),
            )
            .unwrap();
        if ports
            .records
            .swap(POINTERS, &pointer.with_body(next.to_string()))
            .unwrap()
            .is_some()
        {
            println!("\nwon {next}");
        }
    }
}

/// Runs this same test as a writer.
fn spawn_writer(home: &Path) -> Child {
    Command::new(env::current_exe().unwrap())
        .args([
            "--exact",
            "processes::killed_writers_lose_nothing_and_tear_nothing",
            "--nocapture",
        ])
        .env(HOME_VARIABLE, home)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn killed_writers_lose_nothing_and_tear_nothing() {
    if let Some(home) = env::var_os(HOME_VARIABLE) {
        return write_for_ever(Path::new(&home));
    }

    let home = tempdir().unwrap();
    let mut wins: Vec<usize> = Vec::new();

    for round in 1..=4 {
        for mut writer in [spawn_writer(home.path()), spawn_writer(home.path())] {
            let mut lines = BufReader::new(writer.stdout.take().unwrap())
                .lines()
                .map(Result::unwrap);
            let before = wins.len();
            wins.extend(
                lines
                    .by_ref()
                    .filter_map(|line| line.strip_prefix("won ")?.parse::<usize>().ok())
                    .take(round),
            );
            assert_eq!(wins.len() - before, round, "a writer failed");

            writer.kill().unwrap();
            writer.wait().unwrap();
        }
    }

    let ports = open(home.path());
    let (_, count) = count_of(&ports);
    wins.sort_unstable();
    assert!(
        wins.windows(2).all(|pair| pair[0] < pair[1]),
        "two writers won the same swap: {wins:?}"
    );
    assert!(wins.last() <= Some(&count));

    let objects = ports.objects.list("").unwrap();
    assert!(objects.len() >= count);
    assert!(
        objects
            .iter()
            .all(|object| object.size == OBJECT_BYTES as u64)
    );
}

#[test]
fn a_newer_database_is_refused_by_name() {
    let home = tempdir().unwrap();
    let path = home.path().join("records.sqlite");
    rusqlite::Connection::open(&path)
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();

    let error = codewake_local::SqliteRecords::open(path)
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("records.sqlite has format version 99"),
        "{error}"
    );
}
