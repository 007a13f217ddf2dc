//! The events that announce what one commit changed.

use serde::{Deserialize, Serialize};

use super::{Envelope, GRAPH_SCHEMA_VERSION, Subject};
use crate::{AnalysisId, CommitSha, DeltaId};

/// The graph delta of the subject's commit is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphDeltaReady {
    #[serde(flatten)]
    pub envelope: Envelope,
    #[serde(flatten)]
    pub subject: Subject,
    pub delta_id: DeltaId,
    pub delta_uri: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_sha: Option<CommitSha>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub graph_schema_version: Option<String>,
}

impl GraphDeltaReady {
    pub fn new(subject: &Subject, parent_sha: Option<CommitSha>) -> Self {
        let delta_id = DeltaId::of(&subject.commit_sha);
        Self {
            envelope: Envelope::keyed(subject, "delta", subject.commit_sha.as_str()),
            subject: subject.clone(),
            delta_uri: format!("mongo://graph_deltas/{delta_id}"),
            delta_id,
            parent_sha,
            graph_schema_version: Some(GRAPH_SCHEMA_VERSION.to_owned()),
        }
    }
}

/// The analysis of the subject's commit is stored. The optional fields save a consumer from loading it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommitAnalysisReady {
    #[serde(flatten)]
    pub envelope: Envelope,
    #[serde(flatten)]
    pub subject: Subject,
    pub analysis_id: AnalysisId,
    pub analysis_uri: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breaking_count: Option<u64>,
}

impl CommitAnalysisReady {
    pub fn new(subject: &Subject) -> Self {
        let analysis_id = AnalysisId::of(&subject.commit_sha);
        Self {
            envelope: Envelope::keyed(subject, "analysis", subject.commit_sha.as_str()),
            subject: subject.clone(),
            analysis_uri: format!("mongo://commit_analyses/{analysis_id}"),
            analysis_id,
            summary: None,
            breaking_count: None,
        }
    }
}
