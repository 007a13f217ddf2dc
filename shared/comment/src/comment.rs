//! The comment on a pull request: the verdict, what a reviewer must read, and the rest folded away.

use codewake_contracts::analysis::{Analysis, Break, Semver, SymbolChange};
use codewake_contracts::graph::Node;
use codewake_query::answer::{ForeignUse, Report};
use itertools::Itertools;

use crate::blocks::{Blocks, at};
use crate::markup::{code, fenced, prose};
use crate::words::{count, printable};

/// GitHub refuses a comment of more than 65,536 characters; this leaves room for a footer.
const LONGEST_COMMENT: usize = 60_000;
const USERS_SHOWN: usize = 8;

/// Each list has at most `limit` items, and fewer if the comment would otherwise be too long.
pub fn comment(report: &Report, mut limit: usize) -> String {
    loop {
        let comment = write(report, limit);
        if comment.len() <= LONGEST_COMMENT || limit == 0 {
            return comment + "\n";
        }
        limit /= 2;
    }
}

fn write(report: &Report, limit: usize) -> String {
    let analysis = &report.analysis;
    let mut blocks = Blocks::new(limit);

    verdict(&mut blocks, report);
    if analysis.has_findings() {
        reasons(&mut blocks, analysis);
        open_lists(&mut blocks, report);
        tests(&mut blocks, analysis);
        folded_lists(&mut blocks, analysis);
    }
    blocks.into_text()
}

fn verdict(blocks: &mut Blocks, report: &Report) {
    let analysis = &report.analysis;
    let semver = report.semver().map_or("unknown", Semver::as_str);
    let risk = analysis.risk.level;

    blocks.push(format!("## Codewake: {semver} change, {risk} risk"));
    blocks.push(prose(&analysis.summary));
    for reason in &analysis.incomplete_reasons {
        blocks.push(format!("> **Incomplete:** {}", prose(reason)));
    }
}

fn reasons(blocks: &mut Blocks, analysis: &Analysis) {
    let reasons = &analysis.risk.reasons;
    blocks.bullets(reasons, reasons.len(), |reason| prose(reason));
    if analysis.modules.len() > 1 {
        blocks.open_list("Modules", &analysis.modules, |module| {
            format!("{}: {}", code(&module.name), module.semver)
        });
    }
}

fn tests(blocks: &mut Blocks, analysis: &Analysis) {
    let tagged = analysis
        .tagged_test_commands
        .iter()
        .map(|tagged| &tagged.command);
    let commands = analysis.test_commands.iter().chain(tagged).collect_vec();
    if commands.is_empty() {
        return;
    }

    let shown = commands.iter().take(blocks.limit);
    let mut lines: Vec<String> = shown.map(|command| printable(command)).collect();
    if lines.len() < commands.len() {
        lines.push(format!("# … and {} more", commands.len() - lines.len()));
    }

    let tests = count(analysis.tests.len(), "test");
    let packages = count(analysis.test_packages.len(), "package");
    blocks.fold(&format!("Run {tests} in {packages}"), |folded| {
        folded.push(fenced("sh", &lines).join("\n"));
    });
}

fn open_lists(blocks: &mut Blocks, report: &Report) {
    let analysis = &report.analysis;
    let uses_elsewhere = report.uses_elsewhere.as_deref().unwrap_or_default();

    blocks.open_list("Breaking changes", &analysis.breaking, broken);
    blocks.open_list("Broken uses", &analysis.broken_uses, |found| {
        at(&found.file, Some(found.line), &found.reason)
    });
    blocks.open_list("Notices", &analysis.notices, |found| {
        at(&found.file, Some(found.line), &found.reason)
    });
    blocks.open_list("A break could be hidden in", &analysis.unjudged, |found| {
        at(&found.file, None, &found.reason)
    });
    blocks.open_list("Uses in other repositories", uses_elsewhere, |found| {
        let (user, repo) = (located(&found.symbol), code(&found.repo_id));
        format!("{repo}: {user} uses {}", code(broken_name(analysis, found)))
    });
    blocks.open_list("Stale docs", &analysis.stale_docs, |stale| {
        at(&stale.file, Some(stale.line), &stale.reason)
    });
    blocks.open_list(
        "Changed, and reached by no test",
        &analysis.untested,
        located,
    );
}

fn folded_lists(blocks: &mut Blocks, analysis: &Analysis) {
    blocks.folded_list("Not analysed", &analysis.unanalysed, |found| {
        code(&found.file)
    });
    blocks.folded_list("Owners", &analysis.owners, |owner| {
        let files = count(owner.files.len(), "file");
        format!("{}: {files}", code(&owner.owner))
    });
    blocks.folded_list("Changes", &analysis.changes, changed);

    let total = analysis.impacted_total as usize;
    if total > 0 {
        blocks.fold(&format!("Impact ({total})"), |folded| {
            folded.bullets(&analysis.impacted, total, |reached| {
                let symbol = located(&reached.symbol);
                format!("{symbol}, distance {}", reached.distance)
            });
        });
    }
}

/// The name of the broken symbol that another repository uses.
pub fn broken_name<'a>(analysis: &'a Analysis, found: &'a ForeignUse) -> &'a str {
    let mut broken = analysis.breaking.iter().map(|finding| &finding.symbol);
    let symbol = broken.find(|symbol| symbol.id == found.broken);
    symbol.map_or(found.broken.as_str(), |symbol| symbol.name.as_str())
}

fn broken(finding: &Break) -> String {
    let mut lines = vec![format!(
        "{}{}: {}",
        located(&finding.symbol),
        if finding.accepted { ", accepted" } else { "" },
        prose(&finding.reason)
    )];

    let old = finding
        .old
        .iter()
        .map(|shape| format!("- {}", printable(shape)));
    let new = finding
        .new
        .iter()
        .map(|shape| format!("+ {}", printable(shape)));
    let shapes: Vec<String> = old.chain(new).collect();
    if !shapes.is_empty() {
        lines.extend(fenced("diff", &shapes));
    }

    let waiting: Vec<_> = finding.users.iter().filter(|user| !user.updated).collect();
    if !waiting.is_empty() {
        let shown = waiting.iter().take(USERS_SHOWN);
        let mut names: Vec<String> = shown.map(|user| code(&user.symbol.name)).collect();
        if names.len() < waiting.len() {
            names.push(format!("and {} more", waiting.len() - names.len()));
        }
        lines.push(format!("Not updated: {}", names.join(", ")));
    }
    lines.join("\n  ")
}

fn changed(change: &SymbolChange) -> String {
    let mut bullet = format!("{}: {}", change.change, located(&change.symbol));
    if let Some(old) = &change.from {
        bullet += &format!(", was {}", located(old));
    }
    if let (Some(old), Some(new)) = (&change.old_signature, &change.symbol.signature) {
        bullet += &format!(", from {} to {}", code(old), code(new));
    }
    bullet
}

fn located(node: &Node) -> String {
    match (&node.file, node.start_line) {
        (Some(file), Some(line)) => {
            format!("{} ({})", code(&node.name), code(&format!("{file}:{line}")))
        }
        _ => code(&node.name),
    }
}
