//! Looking inside the pipeline: parse jobs, their diagnostics, and artifacts.

use axum::Json;
use codewake_contracts::{ArtifactId, CommitSha, Diagnostic, JobId, RepoId, SnapshotId};
use codewake_store::{FileOutcome, ParseJob};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::{Api, answer};
use crate::caller::Caller;
use crate::input::Ids;
use crate::problem::{Problem, Result};
use crate::view::RepoView;

pub(super) fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(get_parse_job))
        .routes(routes!(get_diagnostics))
        .routes(routes!(get_artifact))
}

/// The reading of one file for one snapshot.
#[derive(Serialize, ToSchema)]
#[schema(as = ParseJob)]
struct JobBody {
    job_id: JobId,
    artifact_id: ArtifactId,
    repo_id: RepoId,
    snapshot_id: SnapshotId,
    commit_sha: CommitSha,
    file_path: String,
    /// `parsed`, `skipped`, `missing` or `failed`.
    #[schema(value_type = String)]
    status: FileOutcome,
    diagnostics: Vec<Diagnostic>,
}

impl From<ParseJob> for JobBody {
    fn from(job: ParseJob) -> Self {
        Self {
            job_id: job.job_id(),
            artifact_id: job.artifact_id(),
            repo_id: job.subject.repo_id,
            snapshot_id: job.subject.snapshot_id,
            commit_sha: job.subject.commit_sha,
            file_path: job.file_path,
            status: job.outcome,
            diagnostics: job.diagnostics,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct JobDiagnostics {
    job_id: JobId,
    diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Artifact {
    /// What was read from one file.
    File {
        #[serde(flatten)]
        job: JobBody,
        /// A source file's declarations, each with its lines and `text`.
        #[schema(value_type = Vec<Object>)]
        chunks: Vec<serde_json::Value>,
    },
    /// A snapshot's merged graph. The `export` route has its rows.
    Graph {
        artifact_id: ArtifactId,
        repo_id: RepoId,
        snapshot_id: SnapshotId,
        commit_sha: CommitSha,
        node_count: u64,
        edge_count: u64,
    },
}

/// The caller's views of the repository that an id was derived from.
fn views_of(caller: &Caller, id: &str) -> Result<Vec<RepoView>> {
    let snapshot = SnapshotId::within(id).unwrap_or_default();
    caller.repos_where(|repo| snapshot.repo_key() == Some(&repo.key()))
}

/// The job that made an artifact, if one of `views` shows its file.
fn job_behind(views: &[RepoView], artifact_id: &str) -> Result<Option<ParseJob>> {
    let Some(view) = views.first() else {
        return Ok(None);
    };

    let job = view
        .content()?
        .parse_jobs(&[artifact_id.into()])?
        .pop()
        .flatten();
    Ok(job.filter(|job| views.iter().any(|view| !view.hides(&job.file_path))))
}

fn find_job(caller: &Caller, job_id: &str) -> Result<ParseJob> {
    // A job and its artifact have the same id but for the prefix.
    let artifact_id = job_id
        .strip_prefix("job_")
        .map(|rest| format!("art_{rest}"))
        .unwrap_or_default();

    job_behind(&views_of(caller, job_id)?, &artifact_id)?
        .ok_or_else(|| Problem::not_found("parse job"))
}

fn find_artifact(caller: &Caller, id: &str) -> Result<Option<Artifact>> {
    let views = views_of(caller, id)?;
    let (Some(view), Some(snapshot_id)) = (views.first(), SnapshotId::within(id)) else {
        return Ok(None);
    };
    let repo = view.content()?;

    if ArtifactId::merged(&snapshot_id).as_str() == id {
        return Ok(repo
            .snapshot(&snapshot_id)?
            .map(|snapshot| Artifact::Graph {
                artifact_id: id.into(),
                repo_id: repo.id().clone(),
                snapshot_id,
                commit_sha: snapshot.commit_sha,
                node_count: snapshot.node_count,
                edge_count: snapshot.edge_count,
            }));
    }

    let Some(job) = job_behind(&views, id)? else {
        return Ok(None);
    };
    let text = repo
        .chunks(&[id.into()])?
        .pop()
        .flatten()
        .unwrap_or_default();
    let chunks = text.hydrated().map(|(chunk, lines)| {
        let mut chunk = serde_json::json!(chunk);
        chunk["text"] = lines.into();
        chunk
    });
    Ok(Some(Artifact::File {
        job: job.into(),
        chunks: chunks.collect(),
    }))
}

/// Read a parse job, as `parser.diagnostics.ready` names it.
#[utoipa::path(get, path = "/parse-jobs/{job_id}", tag = "debug", responses((status = OK, body = JobBody)))]
async fn get_parse_job(caller: Caller, job_id: Ids<String>) -> Result<Json<JobBody>> {
    answer(move || find_job(&caller, &job_id.0).map(Into::into)).await
}

/// Read a parse job's diagnostics.
#[utoipa::path(get, path = "/diagnostics/{job_id}", tag = "debug", responses((status = OK, body = JobDiagnostics)))]
async fn get_diagnostics(caller: Caller, job_id: Ids<String>) -> Result<Json<JobDiagnostics>> {
    answer(move || {
        let job = find_job(&caller, &job_id.0)?;
        Ok(JobDiagnostics {
            job_id: job.job_id(),
            diagnostics: job.diagnostics,
        })
    })
    .await
}

/// Read a file's artifact, or a snapshot's as `graph.artifact.ready` names it.
#[utoipa::path(get, path = "/artifacts/{artifact_id}", tag = "debug", responses((status = OK, body = Artifact)))]
async fn get_artifact(caller: Caller, id: Ids<String>) -> Result<Json<Artifact>> {
    answer(move || find_artifact(&caller, &id.0)?.ok_or_else(|| Problem::not_found("artifact")))
        .await
}
