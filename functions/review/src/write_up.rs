//! What is said of a pull request. Its title, branch and author are never repeated.

use codewake_comment::findings::{Finding, Level};
use codewake_comment::words::count;
use codewake_comment::{comment, prose};
use codewake_contracts::CommitSha;
use codewake_contracts::analysis::Semver;
use codewake_query::answer::Report;

use crate::github::Pull;

/// Of each list in the text.
const ITEMS: usize = 25;
const MAX_REASON_CHARS: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Conclusion {
    Success,
    Neutral,
    Failure,
}

impl Conclusion {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Neutral => "neutral",
            Self::Failure => "failure",
        }
    }
}

pub(crate) struct WriteUp {
    /// `None` if the pull request could not be analysed.
    pub merge_base: Option<CommitSha>,
    /// Whether it is worth a new comment.
    pub has_findings: bool,
    pub conclusion: Conclusion,
    pub title: String,
    /// Markdown, for the check run and the comment.
    pub text: String,
    pub findings: Vec<Finding>,
}

impl WriteUp {
    pub fn of(pull: &Pull, report: &Report, findings: Vec<Finding>) -> Self {
        let analysis = &report.analysis;
        let conclusion = if findings
            .iter()
            .any(|finding| finding.rule.level == Level::Failure)
        {
            Conclusion::Failure
        } else if !analysis.has_findings() && analysis.semver != Semver::Unknown {
            Conclusion::Success
        } else {
            Conclusion::Neutral
        };

        let counts = [
            (analysis.breaking.len(), "breaking change"),
            (analysis.broken_uses.len(), "broken use"),
            (analysis.notices.len(), "notice"),
            (analysis.stale_docs.len(), "stale doc"),
            (analysis.unjudged.len(), "unjudged file"),
        ];
        let counts = counts.into_iter().filter(|&(number, _)| number > 0);
        let counts: Vec<_> = counts.map(|(number, noun)| count(number, noun)).collect();

        Self {
            merge_base: analysis.parent_sha.clone(),
            has_findings: analysis.has_findings(),
            title: match (counts.is_empty(), conclusion) {
                (true, Conclusion::Success) => "No findings".to_owned(),
                (true, _) => format!("{} change, {} risk", analysis.semver, analysis.risk.level),
                (false, _) => counts.join(", "),
            },
            text: signed(&comment(report, ITEMS), pull),
            conclusion,
            findings,
        }
    }

    /// It fails, since a check that passed would vouch for what nobody looked at.
    pub fn failed(pull: &Pull, reason: &str) -> Self {
        let reason: String = reason.chars().take(MAX_REASON_CHARS).collect();
        Self {
            merge_base: None,
            has_findings: false,
            conclusion: Conclusion::Failure,
            title: "Not analysed".to_owned(),
            text: signed(
                &format!("## Codewake: not analysed\n\n{}\n", prose(&reason)),
                pull,
            ),
            findings: Vec::new(),
        }
    }
}

fn signed(text: &str, pull: &Pull) -> String {
    format!("{text}\nAs of {}.\n", pull.head.sha)
}
