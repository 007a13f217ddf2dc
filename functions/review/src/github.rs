//! A pull request on GitHub, with its check run and its comment.
//!
//! Each post first looks for what an earlier try left, so a crash or a repeat posts nothing twice.

use codewake_comment::findings::{Finding, Level};
use codewake_contracts::{CommitSha, digest};
use codewake_tenancy::github::{GitHubError, Method, Session};
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::write_up::WriteUp;

type Result<T> = std::result::Result<T, GitHubError>;

const CHECK_NAME: &str = "Codewake";
const COMMENT_MARK: &str = "<!-- codewake review -->\n";

/// GitHub's limit. Those of a later request are appended.
const ANNOTATIONS_PER_REQUEST: usize = 50;

#[derive(Deserialize)]
pub(crate) struct Pull {
    pub number: u64,
    state: String,
    pub updated_at: Timestamp,
    pub head: Side,
    pub base: Side,
}

#[derive(Deserialize)]
pub(crate) struct Side {
    #[serde(rename = "ref")]
    pub branch: String,
    pub sha: CommitSha,
}

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
    #[serde(default)]
    performed_via_github_app: Value,
}

#[derive(Deserialize)]
struct CheckRuns {
    check_runs: Vec<CheckRun>,
}

#[derive(Deserialize)]
struct CheckRun {
    id: u64,
    external_id: Option<String>,
    status: String,
    output: Output,
    app: Value,
}

#[derive(Deserialize)]
struct Output {
    annotations_count: usize,
}

impl Pull {
    pub fn read(session: &Session<'_>, number: u64) -> Result<Self> {
        session.call(&Method::GET, &format!("pulls/{number}"), None)
    }

    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    /// Names how its two sides stand.
    pub fn comparison(&self) -> String {
        self.against(self.base.sha.as_str())
    }

    fn against(&self, base: &str) -> String {
        let number = self.number.to_string();
        digest(&[&number, self.head.sha.as_str(), &self.base.branch, base])
    }

    /// The check run goes last, so that whoever waits for it finds the comment too.
    pub fn post(&self, session: &Session<'_>, write_up: &WriteUp) -> Result<()> {
        match self.post_comment(session, write_up) {
            // A locked conversation takes no comment, and a deleted comment no update.
            Err(
                error @ GitHubError::Refused {
                    status: 403 | 404 | 410 | 422,
                    ..
                },
            ) => {
                tracing::warn!(%error, "cannot comment on a pull request");
            }
            posted => posted?,
        }
        self.post_check_run(session, write_up)
    }

    fn post_comment(&self, session: &Session<'_>, write_up: &WriteUp) -> Result<()> {
        let text = format!("{COMMENT_MARK}{}", write_up.text.trim_end());
        let (method, path) = match self.own_comment(session)? {
            Some(comment) if comment.body.as_ref() == Some(&text) => return Ok(()),
            Some(comment) => (Method::PATCH, format!("issues/comments/{}", comment.id)),
            None if !write_up.has_findings => return Ok(()),
            None => (Method::POST, format!("issues/{}/comments", self.number)),
        };

        let posted = session.call::<IgnoredAny>(&method, &path, Some(&json!({ "body": text })));
        posted.map(drop)
    }

    /// Anyone can type the mark, so the author decides.
    fn own_comment(&self, session: &Session<'_>) -> Result<Option<Comment>> {
        let is_own = |comment: &Comment| {
            session.is_own_app(&comment.performed_via_github_app)
                && (comment.body.as_ref()).is_some_and(|body| body.starts_with(COMMENT_MARK))
        };

        let path = format!("issues/{}/comments?per_page=100", self.number);
        for page in session.pages::<Vec<Comment>>(&path) {
            if let Some(comment) = page?.into_iter().find(is_own) {
                return Ok(Some(comment));
            }
        }
        Ok(None)
    }

    fn post_check_run(&self, session: &Session<'_>, write_up: &WriteUp) -> Result<()> {
        // A base that merely moves on changes no finding.
        let merge_base = write_up.merge_base.as_ref();
        let external_id = self.against(merge_base.map_or("not analysed", CommitSha::as_str));
        let earlier = self.newest_check_run(session)?;
        let earlier = earlier.filter(|run| run.external_id.as_ref() == Some(&external_id));
        let (mut id, posted) = match earlier {
            Some(run) if run.status == "completed" => return Ok(()),
            Some(run) => (Some(run.id), run.output.annotations_count),
            None => (None, 0),
        };

        let mut rest = write_up.findings.get(posted..).unwrap_or_default();
        loop {
            let findings;
            (findings, rest) = rest.split_at(rest.len().min(ANNOTATIONS_PER_REQUEST));
            let annotations: Vec<_> = findings.iter().map(annotation).collect();
            let output = json!({ "title": write_up.title, "summary": write_up.text, "annotations": annotations });

            let mut body = json!({ "status": "in_progress", "output": output });
            if rest.is_empty() {
                body["status"] = json!("completed");
                body["conclusion"] = json!(write_up.conclusion.as_str());
            }
            let run: CheckRun = match id {
                Some(id) => {
                    session.call(&Method::PATCH, &format!("check-runs/{id}"), Some(&body))?
                }
                None => {
                    body["name"] = json!(CHECK_NAME);
                    body["head_sha"] = json!(self.head.sha);
                    body["external_id"] = json!(external_id);
                    session.call(&Method::POST, "check-runs", Some(&body))?
                }
            };

            if rest.is_empty() {
                return Ok(());
            }
            id = Some(run.id);
        }
    }

    /// The one that GitHub goes by, of the app's own on the head.
    fn newest_check_run(&self, session: &Session<'_>) -> Result<Option<CheckRun>> {
        let query = format!("check_name={CHECK_NAME}&filter=all&per_page=100");
        let path = format!("commits/{}/check-runs?{query}", self.head.sha);
        let mut runs = Vec::new();
        for page in session.pages::<CheckRuns>(&path) {
            runs.extend(page?.check_runs);
        }
        runs.retain(|run| session.is_own_app(&run.app));
        Ok(runs.into_iter().max_by_key(|run| run.id))
    }
}

/// GitHub shows its message as plain text.
fn annotation(finding: &Finding) -> Value {
    json!({
        "path": finding.file,
        "start_line": finding.line,
        "end_line": finding.line,
        "annotation_level": match finding.rule.level {
            Level::Failure => "failure",
            Level::Warning => "warning",
            Level::Notice => "notice",
        },
        "title": finding.rule.title,
        "message": finding.message,
    })
}
