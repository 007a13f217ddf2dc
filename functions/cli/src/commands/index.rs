//! `index`: takes a repository through the six stages, and says what it found.

use std::cmp::Reverse;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use codewake_contracts::{DocCounts, Run, RunStatus};
use codewake_git::Location;
use codewake_pipeline::{Backend, Request};
use codewake_store::History;
use codewake_store::filter::FilterEdit;
use itertools::Itertools;

use crate::printout::Printout;
use crate::progress::Progress;
use crate::render;
use crate::session::Session;
use crate::text::{bold, count, cyan, dim, green, plain, yellow};

const DIAGNOSTICS_SHOWN: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// A checkout or any directory in it, a bare repository, or a URL [default: --repo, else .]
    #[arg(value_name = "PATH|URL")]
    location: Option<String>,

    /// The branch, tag or commit to index [default: HEAD]
    #[arg(long = "ref", value_name = "REF")]
    git_ref: Option<String>,

    /// How many commits to analyse; a wider one later fills in the rest
    #[arg(long, value_name = "all|none|N", default_value = "all")]
    history: History,

    /// Keep only the docs that match: * is any run, / included, and ? one character. The list is
    /// remembered until another is given, and '' clears it
    #[arg(long, value_name = "GLOB")]
    include: Option<Vec<String>>,

    /// Leave out the docs that match, even if they are included. Remembered and cleared likewise
    #[arg(long, value_name = "GLOB")]
    exclude: Option<Vec<String>>,

    /// Index the Markdown and nothing else
    #[arg(long)]
    docs_only: bool,

    /// Read all that is stored of the repository, and rebuild what is damaged
    #[arg(long)]
    verify: bool,

    /// Run every stage, but only log what would be written
    #[arg(long)]
    pub dry_run: bool,
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let request = Request {
        location: location(args.location, session)?,
        git_ref: args.git_ref,
        history: args.history,
        docs_only: args.docs_only,
        verify: args.verify,
        filter: FilterEdit::new(args.include, args.exclude)?,
    };
    if let Some(root) = request.location.path() {
        session.enter(root);
    }

    let started = Instant::now();
    let backend = if args.dry_run {
        session.backend()?.dry_run()?
    } else {
        session.backend()?.clone()
    };
    let run = if !args.dry_run
        && let Some(progress) = Progress::on_terminal()
    {
        backend.index_observed(&request, |phase| progress.show(phase))?
    } else {
        backend.index(&request)?
    };
    if session.json {
        return session.print_json(&run);
    }

    let mut out = session.printout();
    summary(&mut out, &run, &backend, started.elapsed())?;
    if args.dry_run {
        out.gap();
        out.line("This was a dry run: nothing was stored.");
    } else if run.status != RunStatus::Unchanged {
        next_steps(&mut out, &request, &run);
    }
    Ok(out.print()?)
}

fn location(argument: Option<String>, session: &Session) -> Result<Location> {
    let text = argument
        .or(session.repo.clone())
        .unwrap_or_else(|| ".".to_owned());

    // An id or a bare name means wherever that repository was indexed from.
    let location = Location::parse(&text).or_else(|error| match session.source_named(&text) {
        Ok(source) => Location::parse(&source.location),
        Err(_) => Err(error),
    });
    Ok(location?)
}

fn summary(out: &mut Printout, run: &Run, backend: &Backend, took: Duration) -> Result<()> {
    let subject = bold(&run.repo_id) + " at " + yellow(run.commit_sha.short());
    let took = dim(format!(" in {:.1} s", took.as_secs_f64()));
    match run.status {
        RunStatus::Complete => out.heading(green("Indexed ") + subject + took),
        RunStatus::Degraded => out.heading(yellow("Indexed with failures ") + subject + took),
        RunStatus::Unchanged => {
            out.line(subject + " is unchanged");
            return Ok(());
        }
    }

    let head = backend.store().repo(&run.repo_id).head()?;
    let graph = head.map(|head| render::graph_size(head.node_count, head.edge_count));
    let parsed = count(run.files_parsed as usize, "source file");
    let analysed = count(run.commits_analyzed as usize, "commit");
    let skipped = (run.skipped_languages.iter())
        .sorted_by_key(|&(_, files)| Reverse(files))
        .map(|(language, &files)| count(files as usize, &format!("{language} file")))
        .join(", ");

    let facts = [
        ("Code", format!("{parsed} parsed")),
        ("Docs", documents(run.docs)),
        ("Graph", graph.unwrap_or_default()),
        ("History", format!("{analysed} analysed")),
        ("Skipped", skipped),
    ];
    let facts = facts.into_iter().filter(|(_, fact)| !fact.is_empty());
    out.table(facts.map(|(label, fact)| vec![dim(label), plain(fact)]));

    let more = "`codewake status --all` shows them";
    render::diagnostics(out, &run.diagnostics, DIAGNOSTICS_SHOWN, more);
    Ok(())
}

fn documents(docs: DocCounts) -> String {
    let outcomes = [
        (docs.added, "added"),
        (docs.updated, "updated"),
        (docs.moved, "moved"),
        (docs.deleted, "deleted"),
        (docs.failed, "failed"),
        (docs.unchanged, "unchanged"),
    ];
    let happened = outcomes.into_iter().filter(|&(number, _)| number > 0);
    happened
        .map(|(number, outcome)| format!("{number} {outcome}"))
        .join(", ")
}

fn next_steps(out: &mut Printout, request: &Request, run: &Run) {
    let here = Location::of_path(Path::new(".")).is_ok_and(|here| here.repo_id() == run.repo_id);
    let repo = if here {
        String::new()
    } else {
        format!(" --repo {}", run.repo_id)
    };

    let has_code = !request.docs_only;
    let has_history = has_code && request.history != History::None;
    let steps = [
        (has_code, "overview", "its packages and most used symbols"),
        (
            has_history,
            "show",
            "what the last commit changed, broke and reached",
        ),
        (has_code, "callers SYMBOL", "who calls a function"),
        (!has_code, "docs", "the documents"),
        (true, "search WORDS", "find something by plain words"),
    ];

    out.heading(bold("Try"));
    let steps = steps.into_iter().filter(|&(applies, ..)| applies);
    out.table(steps.map(|(_, command, purpose)| {
        vec![cyan(format!("codewake {command}{repo}")), dim(purpose)]
    }));
}
