//! The mentions and links that are wrong now, each with the commit that made it so, if one did.

use codewake_contracts::CommitSha;
use codewake_contracts::analysis::StaleDoc;
use codewake_contracts::graph::NodeKind;
use codewake_engine::analysis::{Recheck, StaleMention};
use codewake_engine::docs::{LooseEnd, document_id};
use codewake_engine::graph::{Relation, View};
use codewake_store::Judged;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::answer::{Listing, StillStale};
use crate::visible::Visible;
use crate::{Result, Snapshot};

/// A mention that a commit made stale.
struct Blamed {
    mention: StaleMention,
    commit: CommitSha,
}

impl Snapshot {
    /// By file and line, each with the commit that made it stale.
    pub fn stale_docs(&self) -> Result<Listing<StillStale>> {
        // Findings come from commits, and name the code that they changed.
        if self.hidden().code {
            return Ok(Listing::whole(Vec::new()));
        }

        let (repository, graph) = (self.repository(), self.graph());
        let history = repository.analysed_history(self.commit())?;

        // A merge repeats its branch's findings, so it is blamed only where no other commit is.
        let culprits = (history.commits().iter())
            .filter(|logged| logged.verdict.stale_docs > 0)
            .sorted_by_key(|logged| logged.commit.parents.len() > 1)
            .map(|logged| logged.commit.sha.clone());
        let mut findings = self.findings(&culprits.collect_vec())?;
        findings.retain(|found| graph.find(&document_id(&found.mention.file)).is_some());

        let by_file = findings
            .iter()
            .into_group_map_by(|found| found.mention.file.as_str());
        let files = by_file
            .keys()
            .copied()
            .chain(self.documents_with_loose_ends());
        let files = files.sorted_unstable().dedup().collect_vec();
        let spellings = self.public_names();
        let near_miss = |written: &str| {
            let last = written.rsplit('.').next()?;
            let name = spellings.get(&last.to_lowercase())?;
            (*name != last).then(|| name.to_string())
        };

        let mut items = Vec::new();
        for (file, text) in files.iter().zip(self.texts(&files)?) {
            let document = codewake_languages::read_document(&text.unwrap_or_default());
            let mut recheck = Recheck::new(graph, file, &document);

            let of_file = by_file.get(file).map_or(&[][..], Vec::as_slice);
            let mut found = still_standing(&mut recheck, of_file);

            let blamed: FxHashSet<u32> = found.iter().map(|stale| stale.finding.line).collect();
            let loose = recheck.loose_ends(near_miss).into_iter();
            let unblamed = loose.filter(|finding| !blamed.contains(&finding.line));
            found.extend(unblamed.map(|finding| StillStale {
                finding,
                commit_sha: None,
            }));
            items.extend(found.into_iter().sorted_by_key(|stale| stale.finding.line));
        }
        Ok(Listing::whole(items).with_notes(repository.history_note(&history)?))
    }

    fn documents_with_loose_ends(&self) -> impl Iterator<Item = &str> {
        let graph = self.graph();
        let is_loose_end = |&node: &_| {
            graph.kind(node) == NodeKind::External && LooseEnd::of(graph.id(node)).is_some()
        };
        let placeholders = graph.nodes().filter(is_loose_end);
        let sections = placeholders.flat_map(|node| graph.sources(node, Relation::Unresolved));
        sections.map(|section| graph.path(section))
    }

    /// The last name of each public declaration, by its lower case.
    fn public_names(&self) -> FxHashMap<String, &str> {
        let graph = self.graph();
        let is_public = |&node: &_| graph.traits(node).is_public();
        let names = graph
            .nodes()
            .filter(is_public)
            .filter_map(|node| graph.name(node).rsplit('.').next());
        names.map(|name| (name.to_lowercase(), name)).collect()
    }

    fn findings(&self, commits: &[CommitSha]) -> Result<Vec<Blamed>> {
        let stale = |judged: Judged| judged.evidence.stale_docs().to_vec();
        let by_commit = (self.repository()).read_analyses(commits, self.hidden(), stale)?;

        let mut findings = Vec::new();
        for (mentions, commit) in by_commit.into_iter().zip(commits) {
            findings.extend(mentions.into_iter().flatten().map(|mention| Blamed {
                mention,
                commit: commit.clone(),
            }));
        }
        Ok(findings)
    }
}

/// The findings that a document still has, each once, at the line where it is now.
fn still_standing(recheck: &mut Recheck<Visible>, findings: &[&Blamed]) -> Vec<StillStale> {
    let mut standing = Vec::new();
    for Blamed { mention, commit } in findings {
        standing.extend(recheck.line_of(mention).map(|line| StillStale {
            finding: StaleDoc {
                line,
                ..mention.to_wire()
            },
            commit_sha: Some(commit.to_string()),
        }));
    }

    let identity = |stale: &StillStale| (stale.finding.line, stale.finding.symbol.name.clone());
    standing.into_iter().unique_by(identity).collect()
}
