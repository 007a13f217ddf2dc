//! What is stored of one commit: its delta, and the evidence that needs the graph at that commit.

use codewake_engine::analysis::{Evidence, Scope};
use codewake_engine::graph::GraphDelta;
use codewake_engine::{Engine, Transition};
use codewake_git::Commit;
use codewake_ports::Result;
use codewake_replay::Replayed;
use codewake_store::{CommitInfo, EncodedDelta, RepoStore};

pub(crate) struct Describer<'a> {
    repo: &'a RepoStore,
    /// That of the last commit, which serves for one that repeats it.
    last: Option<Description>,
}

struct Description {
    evidence: Evidence,
    graph: GraphDelta,
}

impl<'a> Describer<'a> {
    pub fn new(repo: &'a RepoStore) -> Self {
        Self { repo, last: None }
    }

    /// `engine` stands at the commit.
    pub fn describe(
        &mut self,
        commit: &Commit,
        engine: &Engine,
        replayed: Replayed,
        lacks_blobs: bool,
    ) -> Result<EncodedDelta> {
        self.last.take_if(|_| !replayed.is_repeat);
        let gather = || Description::gather(commit, engine, replayed.transition);
        let Description { evidence, graph } = self.last.get_or_insert_with(gather);

        let commit = CommitInfo {
            sha: commit.sha.clone(),
            parents: commit.parents.clone(),
            author: commit.author.clone(),
            time: commit.time,
            subject: commit.subject().to_owned(),
            provisional: commit.shallow || lacks_blobs,
        };
        EncodedDelta::new(self.repo, &commit, evidence, graph)
    }
}

impl Description {
    fn gather(commit: &Commit, engine: &Engine, transition: &Transition) -> Self {
        let evidence = match commit.shallow {
            true => Evidence::shallow_boundary(),
            false => Evidence::gather(engine, transition, Scope::Stored),
        };
        let mut graph = transition.delta(engine).with_lineage(&evidence.lineage());
        graph.shallow_boundary = commit.shallow;

        Self { evidence, graph }
    }
}
