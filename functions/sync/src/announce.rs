//! Publishes a run's work: the snapshot, then its files, then its commits, parents first.

use std::collections::HashMap;

use codewake_contracts::events::{CommitsChanged, FileChanged, RepoSnapshotReady};
use codewake_git::{Commit, Repository, Result, object_id, write_packs};
use codewake_ports::Context;
use codewake_store::{FileWork, RepoStore, RunPlan};

/// The most of a commit's message that its event carries. Git has the rest.
const MAX_MESSAGE_BYTES: usize = 1024;
const MAX_AUTHOR_BYTES: usize = 256;

/// Events are built and sent this many at a time, so that the next stage starts on the first.
const CHUNK: usize = 4096;

/// What to announce of a run: all its work, or what has no receipt yet.
pub(crate) struct Announcement<'a> {
    pub plan: &'a RunPlan,
    pub files: &'a [FileWork],
    pub commits: &'a [Commit],
}

pub(crate) fn announce(
    context: &Context,
    repository: &Repository,
    Announcement {
        plan,
        files,
        commits,
    }: Announcement<'_>,
) -> Result<()> {
    let packs = pack_blobs(context, repository, plan, files)?;
    let bus = &context.ports.bus;

    bus.publish([RepoSnapshotReady {
        file_count: Some(plan.file_count),
        ..RepoSnapshotReady::new(&plan.subject, &plan.git_ref)
    }])?;
    for chunk in files.chunks(CHUNK) {
        bus.publish(chunk.iter().map(|row| file_changed(plan, row, &packs)))?;
    }
    for chunk in commits.chunks(CHUNK) {
        bus.publish(chunk.iter().map(|commit| commits_changed(plan, commit)))?;
    }
    Ok(RepoStore::of(context).complete_repo_sync(plan)?)
}

/// The `artifact_uri` of each blob that a stage will read. Stages beside the mirror need none.
fn pack_blobs(
    context: &Context,
    repository: &Repository,
    plan: &RunPlan,
    files: &[FileWork],
) -> Result<HashMap<String, String>> {
    if !context.ports.mirror.is_shared() {
        return Ok(HashMap::new());
    }

    let read = files.iter().filter(|row| row.needs_receipt());
    let blobs: Vec<_> = read
        .map(|row| object_id(&row.file.blob))
        .collect::<Result<_>>()?;
    let uris = write_packs(context, repository, &blobs, |name| plan.object_key(name))?;
    Ok(uris
        .into_iter()
        .map(|(blob, uri)| (blob.to_string(), uri))
        .collect())
}

fn file_changed(plan: &RunPlan, row: &FileWork, packs: &HashMap<String, String>) -> FileChanged {
    let file = &row.file;
    FileChanged {
        artifact_uri: packs.get(&file.blob).cloned(),
        old_path: row.old_path.clone(),
        blob_sha: Some(file.blob.clone()),
        ..FileChanged::new(
            &plan.subject,
            &file.path,
            (&file.language, file.kind),
            row.change,
        )
    }
}

fn commits_changed(plan: &RunPlan, commit: &Commit) -> CommitsChanged {
    let start_of = |text: &str, bytes| text[..text.floor_char_boundary(bytes)].to_owned();
    CommitsChanged {
        git_ref: Some(plan.git_ref.clone()),
        author: Some(start_of(&commit.author, MAX_AUTHOR_BYTES)),
        message: Some(start_of(&commit.message, MAX_MESSAGE_BYTES)),
        ..CommitsChanged::new(
            &plan.subject.at(commit.sha.clone()),
            commit.parents.first().cloned(),
        )
    }
}
