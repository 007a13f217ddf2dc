//! `show` and `diff`: the analysis of a commit, a range or uncommitted work.

use anyhow::Result;
use codewake_comment::findings::findings;
use codewake_comment::{comment, sarif, workflow};
use codewake_query::RepoQueries;
use codewake_query::answer::Report;

use crate::failure::ignore_closed_pipe;
use crate::gate::{self, FindingKind};
use crate::limit::Limit;
use crate::render::{self, analysis};
use crate::session::Session;
use crate::test_runs;
use crate::text::Text;

const ITEMS_IN_TEXT: usize = 10;
const ITEMS_IN_COMMENT: usize = 50;
/// GitHub's code scanning refuses a run with more.
const FINDINGS: usize = 25_000;

#[derive(clap::Args)]
pub struct ShowArgs {
    /// A full or short SHA, a branch, a tag or HEAD~3 [default: HEAD]
    rev: Option<String>,

    #[command(flatten)]
    review: Review,
}

#[derive(clap::Args)]
pub struct DiffArgs {
    /// BASE..HEAD, or BASE...HEAD to start from their merge base; BASE alone compares it with the
    /// working tree [default: uncommitted work]
    range: Option<String>,

    /// Run the selected tests on the working tree, and exit with status 1 if one fails
    #[arg(long)]
    run_tests: bool,

    /// Also run the tests behind these build tags; repeat it, or separate them with commas
    #[arg(
        long,
        requires = "run_tests",
        value_name = "TAG",
        value_delimiter = ','
    )]
    tags: Vec<String>,

    #[command(flatten)]
    review: Review,
}

#[derive(clap::Args)]
struct Review {
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    /// Exit with status 1 on these findings; repeat it, or separate them with commas
    #[arg(long, value_enum, value_name = "FINDING", value_delimiter = ',')]
    fail_on: Vec<FindingKind>,

    /// Also list the uses of each broken symbol in the other indexed repositories
    #[arg(long)]
    uses_elsewhere: bool,

    /// Add to the JSON how often each changed symbol has changed
    #[arg(long)]
    churn: bool,

    #[command(flatten)]
    limit: Limit,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    /// For a pull-request comment
    Markdown,
    /// Findings at their lines, as SARIF 2.1.0
    Sarif,
    /// Findings at their lines, as annotations of a GitHub Actions job
    Github,
}

pub fn show(args: ShowArgs, session: &Session) -> Result<()> {
    session.check_format(args.review.format, Format::Text)?;
    let repository = session.repository()?;
    let report = repository.show(&session.revision(&repository, args.rev)?)?;

    let sha = report.analysis.commit_sha.clone().unwrap_or_default();
    let title = report
        .commit
        .as_ref()
        .map(|commit| render::commit_line(sha.as_str(), commit));
    args.review
        .conclude(session, &repository, report, title.unwrap_or_default())
}

pub fn diff(args: DiffArgs, session: &Session) -> Result<()> {
    session.check_format(args.review.format, Format::Text)?;
    let repository = session.repository()?;
    let report = repository.diff(args.range.as_deref())?;

    let title = analysis::range(&report.analysis);
    if !args.run_tests {
        return args.review.conclude(session, &repository, report, title);
    }

    let analysis = report.analysis.clone();
    let root = repository.checkout_at(analysis.commit_sha.as_ref())?;
    let verdict = args.review.conclude(session, &repository, report, title);
    test_runs::run(session, root, &analysis, &args.tags).and(verdict)
}

impl Review {
    fn conclude(
        &self,
        session: &Session,
        repository: &RepoQueries,
        mut report: Report,
        title: Text,
    ) -> Result<()> {
        if self.uses_elsewhere {
            repository.add_uses_elsewhere(&mut report, &session.repositories()?)?;
        }
        let (commit_sha, parent_sha) = (&report.analysis.commit_sha, &report.analysis.parent_sha);
        if self.churn
            && let Some(tip) = commit_sha.as_ref().or(parent_sha.as_ref())
        {
            repository.analyse_history(tip)?;
        }
        if self.churn || (!session.json && self.format == Format::Text) {
            repository.add_churn(&mut report)?;
        }

        let verdict = gate::check(&report, &self.fail_on);
        // A reader that stops early, such as `head`, must not open the gate.
        ignore_closed_pipe(self.print(session, repository, report, title))?;
        Ok(verdict?)
    }

    fn print(
        &self,
        session: &Session,
        repository: &RepoQueries,
        mut report: Report,
        title: Text,
    ) -> Result<()> {
        let limit = |screenful| self.limit.resolve(session.json, screenful);
        if !session.json {
            render::rank(&mut report.analysis);
        }
        let findings = || findings(&report.analysis, repository, limit(FINDINGS));
        match self.format {
            Format::Markdown => return session.write(&comment(&report, limit(ITEMS_IN_COMMENT))),
            Format::Sarif => return session.write(&sarif::log(&findings()?)),
            Format::Github => return session.write(&workflow::annotations(&findings()?)),
            Format::Text => {}
        }

        let limit = limit(ITEMS_IN_TEXT);
        if session.json {
            report.cut(limit);
        }
        session.print(&report, |out| {
            out.line(title);
            analysis::report(out, &report, limit);
        })
    }
}
