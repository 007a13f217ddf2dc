//! An analysis as text.

use std::cmp::Reverse;
use std::collections::HashSet;

use codewake_comment::broken_name;
use codewake_contracts::CommitSha;
use codewake_contracts::analysis::{Analysis, Break, ChangeKind, ModuleVerdict, RiskLevel, Semver};
use codewake_query::answer::Report;

use super::node_row;
use crate::printout::Printout;
use crate::text::{Text, bold, count, cyan, dim, green, plain, red, yellow};

/// A break takes several lines in full and a fraction of one by name, so the limit is scaled for each.
const LINES_A_BREAK: usize = 3;
const NAMES_A_LINE: usize = 4;

/// A symbol that has changed less often than this is not worth a remark.
const FREQUENT: usize = 5;

/// Each list has at most `limit` items.
pub fn report(out: &mut Printout, report: &Report, limit: usize) {
    let analysis = &report.analysis;

    verdict(out, report);
    breaks(out, &analysis.breaking, limit);
    findings(out, analysis, limit);
    uses_elsewhere(out, report, limit);
    changes(out, report, limit);
    out.section("Stale docs", &analysis.stale_docs, limit, |out, stale| {
        vec![out.location(&stale.file, stale.line), plain(&stale.reason)]
    });
    impact(out, analysis, limit);
    out.section("Reached by no test", &analysis.untested, limit, node_row);
    tests(out, analysis, limit);
    out.section("Owners", &analysis.owners, limit, |_, owner| {
        vec![bold(&owner.owner), dim(count(owner.files.len(), "file"))]
    });
}

/// What was compared, for a range or uncommitted work.
pub fn range(analysis: &Analysis) -> Text {
    let base = analysis.parent_sha.as_ref().map_or("", CommitSha::short);
    match &analysis.commit_sha {
        Some(head) => yellow(format!("{base}..{}", head.short())),
        None => plain("Uncommitted work on ") + yellow(base),
    }
}

pub fn semver(semver: Option<Semver>) -> Text {
    match semver {
        Some(bump @ Semver::Major) => red(bump),
        Some(bump @ (Semver::Minor | Semver::Unknown)) => yellow(bump),
        Some(bump @ Semver::Patch) => green(bump),
        None => dim("unknown"),
    }
}

fn risk(level: RiskLevel) -> Text {
    match level {
        RiskLevel::High => red(level),
        RiskLevel::Medium | RiskLevel::Unknown => yellow(level),
        RiskLevel::Low => green(level),
    }
}

pub fn change(kind: ChangeKind) -> Text {
    match kind {
        ChangeKind::Added => green(kind),
        ChangeKind::Removed => red(kind),
        ChangeKind::Renamed | ChangeKind::Moved | ChangeKind::Signature => yellow(kind),
        ChangeKind::Body => plain(kind),
        ChangeKind::Comment => dim(kind),
    }
}

fn verdict(out: &mut Printout, report: &Report) {
    let analysis = &report.analysis;

    out.gap();
    out.line(analysis.summary.as_str());

    let mut rows = vec![vec![dim("Semver"), semver(report.semver())]];
    if analysis.modules.len() > 1 {
        let mut modules = Vec::from_iter(&analysis.modules);
        modules.sort_by_key(|module| Reverse(module.semver));
        let row = |module: &ModuleVerdict| {
            vec![
                Text::default(),
                semver(Some(module.semver)) + dim(format!("  {}", module.name)),
            ]
        };
        rows.extend(modules.into_iter().map(row));
    }

    rows.push(vec![dim("Risk"), risk(analysis.risk.level)]);
    let reasons = analysis.risk.reasons.iter();
    rows.extend(reasons.map(|reason| vec![Text::default(), dim(reason)]));
    let incomplete = analysis.incomplete_reasons.iter();
    rows.extend(incomplete.map(|reason| vec![yellow("Incomplete"), plain(reason)]));
    out.table(rows);
}

fn breaks(out: &mut Printout, breaks: &[Break], limit: usize) {
    if breaks.is_empty() {
        return;
    }
    out.heading(red("Breaking") + dim(format!(" ({})", breaks.len())));

    let (in_full, rest) = breaks.split_at(breaks.len().min(limit.div_ceil(LINES_A_BREAK)));
    for finding in in_full {
        let accepted = green(if finding.accepted { "  accepted" } else { "" });
        out.line(bold(&finding.symbol.name) + "  " + out.place(&finding.symbol) + accepted);
        out.line(format!("  {}", finding.reason));
        if let Some(old) = &finding.old {
            out.line(red(format!("  - {old}")));
        }
        if let Some(new) = &finding.new {
            out.line(green(format!("  + {new}")));
        }
        users(out, finding, limit.div_ceil(LINES_A_BREAK));
    }

    if !rest.is_empty() {
        out.line(dim("Also broken (--all shows how):"));
    }
    let lines = rest.chunks(NAMES_A_LINE).take(limit);
    out.table(lines.map(|line| {
        line.iter()
            .map(|finding| plain("  ") + bold(&finding.symbol.name))
            .collect()
    }));
    out.left_out(
        rest.len()
            .saturating_sub(limit.saturating_mul(NAMES_A_LINE)),
    );
}

fn findings(out: &mut Printout, analysis: &Analysis, limit: usize) {
    out.section("Broken uses", &analysis.broken_uses, limit, |out, found| {
        vec![out.location(&found.file, found.line), plain(&found.reason)]
    });
    out.section("Notices", &analysis.notices, limit, |out, notice| {
        vec![
            out.location(&notice.file, notice.line),
            plain(&notice.reason),
        ]
    });
    out.section(
        "A break could be hidden in",
        &analysis.unjudged,
        limit,
        |out, found| vec![cyan(out.path(&found.file)), plain(&found.reason)],
    );
    out.section("Not analysed", &analysis.unanalysed, limit, |out, found| {
        vec![cyan(out.path(&found.file)), dim(&found.language)]
    });
}

fn users(out: &mut Printout, finding: &Break, limit: usize) {
    if finding.users.is_empty() {
        return;
    }

    let waiting: Vec<_> = finding.users.iter().filter(|user| !user.updated).collect();
    let users = count(finding.users.len(), "user");
    if waiting.is_empty() {
        return out.line(dim(format!("  {users}, updated")));
    }

    out.line(dim(format!("  {users}, ")) + yellow(format!("{} not updated:", waiting.len())));
    out.rows(&waiting[..waiting.len().min(limit)], |out, user| {
        vec![
            plain(format!("    {}", user.symbol.name)),
            out.place(&user.symbol),
        ]
    });
    if waiting.len() > limit {
        out.line(dim(format!("    … and {} more", waiting.len() - limit)));
    }
}

fn uses_elsewhere(out: &mut Printout, report: &Report, limit: usize) {
    match report.uses_elsewhere.as_deref() {
        None => {}
        Some([]) => {
            out.gap();
            out.line(dim("No other indexed repository uses a broken symbol."));
        }
        Some(uses) => out.section("Uses in other repositories", uses, limit, |_, found| {
            let site = found
                .sites
                .first()
                .map(|site| format!("{}:{}", site.file, site.line));
            vec![
                plain(&found.repo_id),
                bold(&found.symbol.name),
                plain(site.unwrap_or_default()),
                dim(format!("uses {}", broken_name(&report.analysis, found))),
            ]
        }),
    }
}

fn changes(out: &mut Printout, report: &Report, limit: usize) {
    let churn = report.churn.as_deref().unwrap_or_default();

    out.section("Changes", &report.analysis.changes, limit, |out, entry| {
        let symbol = &entry.symbol;
        let was = entry.from.as_ref().map(|old| {
            let place = old.file.as_ref().or(old.directory.as_ref());
            match place {
                Some(place) if old.name == symbol.name => format!("was in {place}"),
                _ => format!("was {}", old.name),
            }
        });
        let frequent = churn
            .iter()
            .find(|churn| churn.id == symbol.id && churn.commits >= FREQUENT);
        let often = frequent.map(|churn| format!("changed in {}", count(churn.commits, "commit")));
        let remarks: Vec<String> = was.into_iter().chain(often).collect();

        vec![
            change(entry.change),
            bold(&symbol.name),
            out.place(symbol),
            dim(remarks.join(", ")),
        ]
    });
    signatures(out, &report.analysis, limit);
}

/// A break has shown its own.
fn signatures(out: &mut Printout, analysis: &Analysis, limit: usize) {
    let broken =
        HashSet::<&str>::from_iter(analysis.breaking.iter().map(|it| it.symbol.id.as_str()));
    let changes = analysis.changes.iter().take(limit);
    let shapes = changes
        .filter(|entry| !broken.contains(entry.symbol.id.as_str()))
        .filter_map(|entry| {
            entry
                .old_signature
                .as_ref()
                .zip(entry.symbol.signature.as_ref())
        });

    for (position, (old, new)) in shapes.enumerate() {
        if position == 0 {
            out.heading(bold("Signatures"));
        }
        out.line(red(format!("- {old}")));
        out.line(green(format!("+ {new}")));
    }
}

fn impact(out: &mut Printout, analysis: &Analysis, limit: usize) {
    let total = analysis.impacted_total as usize;
    if total == 0 {
        return;
    }
    out.heading(bold("Impact") + dim(format!(" ({total}, nearest first)")));

    let shown = &analysis.impacted[..analysis.impacted.len().min(limit)];
    out.rows(shown, |out, reached| {
        let symbol = &reached.symbol;
        vec![dim(reached.distance), bold(&symbol.name), out.place(symbol)]
    });
    out.left_out(total - shown.len());
}

fn tests(out: &mut Printout, analysis: &Analysis, limit: usize) {
    if analysis.test_packages.is_empty() && analysis.test_commands.is_empty() {
        return;
    }

    let packages = count(analysis.test_packages.len(), "package");
    out.heading(bold("Tests") + dim(format!(" ({} in {packages})", analysis.tests.len())));
    super::test_commands(out, &analysis.test_commands, limit);
    let tagged = analysis
        .tagged_test_commands
        .iter()
        .map(|tagged| tagged.command.clone());
    let tagged = Vec::from_iter(tagged);
    if !tagged.is_empty() {
        out.line(dim("# behind build tags:"));
        super::test_commands(out, &tagged, limit);
    } else if analysis.test_commands.is_empty() {
        out.line(dim("# no test reaches this change"));
    }

    for widening in &analysis.widened {
        let (cause, file) = (widening.cause, &widening.file);
        out.line(dim(format!("# whole packages, because of {cause}: {file}")));
    }
}
