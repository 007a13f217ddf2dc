//! A run's frozen work list. It is kept in pages, in the order of its paths, which is also the order
//! of its events. So a batch reads few pages, and a large tree costs few records.

use std::collections::BTreeSet;

use codewake_contracts::SnapshotId;
use codewake_ports::{Record, Result, Scan, Write};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::collections::WORK_LISTS;
use crate::plan::run_prefix;
use crate::{FileWork, RepoStore, codec};

const PAGE_ROWS: usize = 512;

/// The fields of a page. Its rows are its body.
#[derive(Serialize, Deserialize)]
struct PageStart {
    first_path: String,
}

impl RepoStore {
    /// A run's whole work list, by path.
    pub fn work_list(&self, snapshot: &SnapshotId) -> Result<Vec<FileWork>> {
        let prefix = run_prefix(snapshot);
        rows_of(self.records().scan(WORK_LISTS, Scan::prefix(&prefix))?)
    }

    /// The row for each path, in order, if the work list has one.
    pub fn file_work(
        &self,
        snapshot: &SnapshotId,
        paths: &[&str],
    ) -> Result<Vec<Option<FileWork>>> {
        let pages = self.outlines(WORK_LISTS, &run_prefix(snapshot))?;
        let starts: Vec<PageStart> = pages.iter().map(Record::decode).try_collect()?;

        let key_for = |path: &&str| {
            let next = starts.partition_point(|start| start.first_path.as_str() <= *path);
            Some(&pages[next.checked_sub(1)?].key)
        };
        let keys: BTreeSet<_> = paths.iter().filter_map(key_for).collect();
        let rows = rows_of(self.get_all(WORK_LISTS, keys)?.into_iter().flatten())?;

        let row_for = |path: &&str| {
            let found = rows.binary_search_by(|row| row.file.path.as_str().cmp(path));
            found.ok().map(|position| rows[position].clone())
        };
        Ok(paths.iter().map(row_for).collect())
    }
}

/// The writes that store `work`, whatever its order.
pub(crate) fn pages(snapshot: &SnapshotId, work: &[FileWork]) -> Result<Vec<Write>> {
    let mut rows = Vec::from_iter(work);
    rows.sort_by_key(|row| &row.file.path);

    let page = |(number, rows): (usize, &[&FileWork])| {
        let first_path = rows[0].file.path.clone();
        let record = Record::new(format!("{}{number:08}", run_prefix(snapshot)))
            .with_fields(&PageStart { first_path })?
            .with_body(codec::encode(rows)?);
        Ok(Write::Put(WORK_LISTS, record))
    };
    rows.chunks(PAGE_ROWS).enumerate().map(page).collect()
}

fn rows_of(pages: impl IntoIterator<Item = Record>) -> Result<Vec<FileWork>> {
    (pages.into_iter())
        .map(|page| codec::decode::<Vec<FileWork>>(&page.body))
        .flatten_ok()
        .collect()
}
