//! The tools about commits: `analyze_change` and `history`.

use codewake_contracts::CommitSha;
use codewake_contracts::analysis::{Break, Impacted, Semver, SymbolChange};
use codewake_query::LogQuery;
use codewake_query::answer::{LogEntry, Release, Report};

use crate::arguments::{AnalyzeArguments, HistoryArguments};
use crate::reply::{Reply, name, place};
use crate::workspace::{Result, Workspace};

/// How many of a broken symbol's users are named.
const USERS: usize = 3;

pub fn analyze(workspace: &dyn Workspace, arguments: AnalyzeArguments) -> Result<Reply> {
    let (repository, reply) = workspace.repository(arguments.repo.as_deref())?;
    let mut reply = reply.with_limit(arguments.limit, 15);

    let revision = arguments
        .revision
        .as_deref()
        .map(str::trim)
        .filter(|revision| !revision.is_empty());
    if arguments.release {
        release(&mut reply, &repository.release(revision)?);
        return Ok(reply);
    }

    let commit = revision.filter(|revision| !revision.contains(".."));
    let report = match commit {
        Some(commit) => repository.show(commit)?,
        None => repository.diff(revision)?,
    };

    match (&report.analysis.commit_sha, &report.commit) {
        (Some(sha), Some(about)) if commit.is_some() => {
            let (subject, author) = (&about.subject, &about.author);
            reply.line(format_args!("{} {subject} ({author})", sha.short()));
        }
        _ => reply.line(revision.unwrap_or("Uncommitted work")),
    }
    describe(&mut reply, &report);
    Ok(reply)
}

/// What must be acted on comes first, in case the end is cut.
fn describe(reply: &mut Reply, report: &Report) {
    let analysis = &report.analysis;

    reply.line(&analysis.summary);
    reply.line(format_args!(
        "Semver: {}. Risk: {}.",
        report.semver().map_or("unknown", Semver::as_str),
        analysis.risk.level
    ));
    for reason in &analysis.risk.reasons {
        reply.line(format_args!("- {reason}"));
    }

    reply.list(
        "Why this may be incomplete",
        &analysis.incomplete_reasons,
        String::clone,
    );
    reply.whole_list("Broken uses", &analysis.broken_uses, |broken| {
        format!("{}:{} {}", broken.file, broken.line, broken.reason)
    });
    reply.list("API breaks", &analysis.breaking, broken);
    reply.list("Notices", &analysis.notices, |found| {
        format!("{}:{} {}", found.file, found.line, found.reason)
    });
    reply.list("A break could be hidden in", &analysis.unjudged, |found| {
        format!("{}: {}", found.file, found.reason)
    });
    if analysis.modules.len() > 1 {
        reply.list("Modules", &analysis.modules, |module| {
            format!("{} {}", module.name, module.semver)
        });
    }
    reply.list("Stale docs", &analysis.stale_docs, |stale| {
        format!("{}:{} {}", stale.file, stale.line, stale.reason)
    });
    reply.commands(&analysis.test_commands, &analysis.test_packages);
    reply.list(
        "Tests behind build tags",
        &analysis.tagged_test_commands,
        |tagged| tagged.command.clone(),
    );
    reply.list("Not analysed", &analysis.unanalysed, |found| {
        found.file.clone()
    });
    reply.list("Owners", &analysis.owners, |owner| owner.owner.clone());
    let mut changes = Vec::from_iter(&analysis.changes);
    changes.sort_by_key(|change| change.symbol.test);
    reply.list("Changes", changes, changed);
    reply.list("Changes that no test reaches", &analysis.untested, place);

    let mut impacted = Vec::from_iter(&analysis.impacted);
    impacted.sort_by_key(|reached| (reached.symbol.test, reached.distance));
    let describe = |reached: &Impacted| format!("{} {}", reached.distance, place(&reached.symbol));
    reply.part_of_list(
        "Impacted, code before tests, by distance",
        analysis.impacted_total as usize,
        impacted,
        describe,
    );
}

fn release(reply: &mut Reply, release: &Release) {
    for module in &release.modules {
        reply.line(format_args!("{}: {}", module.name, module.step()));
        for (title, notes) in module.sections() {
            reply.list(title, notes, |note| {
                let (reason, commit) = (note.reason.as_deref(), note.commit_sha.as_deref());
                format!(
                    "{:.8} {} {}",
                    commit.unwrap_or_default(),
                    name(&note.symbol),
                    reason.unwrap_or_default()
                )
            });
        }
    }
}

fn broken(finding: &Break) -> String {
    let shapes = finding.old.as_ref().zip(finding.new.as_ref());
    let shapes = shapes
        .map(|(old, new)| format!(" `{old}` is now `{new}`."))
        .unwrap_or_default();
    let accepted = if finding.accepted { " (accepted)" } else { "" };
    let text = format!(
        "{}{accepted}: {}{shapes}",
        place(&finding.symbol),
        finding.reason
    );

    let behind: Vec<String> = finding
        .users
        .iter()
        .filter(|user| !user.updated)
        .map(|user| name(&user.symbol))
        .collect();

    match behind.split_at(behind.len().min(USERS)) {
        ([], _) => text,
        (named, []) => format!("{text} Not updated: {}", named.join(", ")),
        (named, rest) => format!(
            "{text} Not updated: {} and {} more",
            named.join(", "),
            rest.len()
        ),
    }
}

fn changed(change: &SymbolChange) -> String {
    let from = change
        .from
        .as_ref()
        .map(|old| format!(", was {}", place(old)));
    let shapes = change
        .old_signature
        .as_ref()
        .zip(change.symbol.signature.as_ref());
    let shapes = shapes.map(|(old, new)| format!(": `{old}` is now `{new}`"));
    format!(
        "{} {}{}{}",
        change.change,
        place(&change.symbol),
        from.unwrap_or_default(),
        shapes.unwrap_or_default()
    )
}

pub fn history(workspace: &dyn Workspace, arguments: HistoryArguments) -> Result<Reply> {
    let (repository, reply) = workspace.repository(arguments.repo.as_deref())?;
    let mut reply = reply.with_limit(arguments.limit, 20);

    let log = repository.log(&LogQuery {
        symbol: arguments.symbol.filter(|symbol| !symbol.trim().is_empty()),
        breaking: arguments.breaking,
        at: arguments.at,
        limit: Some(reply.limit()),
    })?;

    if log.total == 0 {
        reply.line("No indexed commit matches.");
    }
    reply.notes(&log.notes);
    reply.part_of_list("Commits", log.total, &log.items, logged);
    Ok(reply)
}

fn logged(entry: &LogEntry) -> String {
    let marks = [
        entry.change.map(|change| change.to_string()),
        entry.from_id.as_ref().map(|from| format!("was {from}")),
        (entry.breaking > 0).then(|| "breaking".to_owned()),
    ];
    let marks: String = marks
        .iter()
        .flatten()
        .map(|mark| format!(" [{mark}]"))
        .collect();

    let day = entry.date.split('T').next().unwrap_or_default();
    format!(
        "{} {day}{marks} {} ({})",
        CommitSha::new(&entry.commit_sha).short(),
        entry.subject,
        entry.author
    )
}
