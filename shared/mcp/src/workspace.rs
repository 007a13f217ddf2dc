//! What a client of the tools may see, and how a `repo` argument picks from it.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use codewake_query::{QueryError, RepoQueries, Snapshot};
use tokio::sync::Semaphore;

use crate::reply::{MAX_ITEMS, Reply, place};

pub type Result<T, E = Refusal> = std::result::Result<T, E>;

/// How many near or rival symbols a refusal offers.
const CANDIDATES: usize = 10;

pub trait Workspace: Send + Sync {
    fn shelves(&self) -> Result<Vec<Shelf>>;

    /// The shelf that is meant when none is named, however many there are.
    fn default_shelf(&self) -> Result<Option<Shelf>> {
        Ok(None)
    }

    /// The checkout that a path lies in, if the client may name this machine's files.
    fn at_path(&self, _path: &Path) -> Result<Option<Shelf>> {
        Ok(None)
    }

    /// How long a call may take before it is told to come back. Its work goes on.
    fn patience(&self) -> Option<Duration> {
        None
    }

    fn open(&self, shelf: &Shelf, need: Need) -> Result<Content>;

    /// The queue in which calls that may build a graph wait their turn, if there is one.
    fn builds(&self) -> Option<Arc<Semaphore>> {
        None
    }

    /// What the client is told of a failure that is not its fault.
    fn describe_failure(&self, cause: &str) -> String;
}

/// A repository or a library.
#[derive(Clone, Debug)]
pub struct Shelf {
    pub id: String,
    pub name: String,
    /// Which of the repository's checkouts is meant, if one is.
    pub checkout: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Docs,
    Code,
}

pub enum Content {
    Repository(RepoQueries),
    /// Hand-written documents: file names and texts.
    Documents(Vec<(String, String)>),
}

#[derive(Debug)]
pub enum Refusal {
    /// What was wrong with the call, and what to try.
    Advice(String),
    Failure(String),
}

impl Refusal {
    /// The same refusal, after what `reply` has said so far, which may be its cause.
    pub(crate) fn after(self, reply: &Reply) -> Self {
        match self {
            Self::Advice(advice) => Self::Advice(format!("{}{advice}", reply.text())),
            failure => failure,
        }
    }
}

impl From<QueryError> for Refusal {
    fn from(error: QueryError) -> Self {
        if !error.kind().is_askers_fault() {
            return Self::Failure(error.to_string());
        }

        let mut reply = Reply::default();
        reply.line(&error);
        for node in error.candidates().iter().take(CANDIDATES) {
            reply.line(format_args!("- {}", place(node)));
        }

        match error {
            QueryError::UnknownSymbol { .. } => reply.line(
                "Call `search` to find its name. If you have just renamed or removed it, \
                 `analyze_change` lists the uses that are left.",
            ),
            QueryError::AmbiguousSymbol { .. } => {
                reply.line("Call again with one of these names, or its file:line.")
            }
            QueryError::UnknownDocument(_) => {
                reply.line("Call `overview` for the documents, or `search` with kind `section`.")
            }
            _ => {}
        }
        Self::Advice(reply.finish())
    }
}

impl From<codewake_ports::Error> for Refusal {
    fn from(error: codewake_ports::Error) -> Self {
        QueryError::from(error).into()
    }
}

impl dyn Workspace + '_ {
    /// The shelves that `repo` could mean: by id, else by name or the end of one, else by path.
    pub(crate) fn matching(&self, repo: Option<&str>) -> Result<Vec<Shelf>> {
        let Some(wanted) = repo.map(str::trim).filter(|repo| !repo.is_empty()) else {
            return match self.default_shelf()? {
                Some(shelf) => Ok(vec![shelf]),
                None => self.some_shelves(),
            };
        };

        // A linked worktree's path must win over the name of its repository.
        let path = Path::new(wanted);
        if (path.is_absolute() || path.starts_with(".") || path.starts_with(".."))
            && let Some(shelf) = self.at_path(path)?
        {
            return Ok(vec![shelf]);
        }

        let shelves = self.shelves()?;
        if let Some(shelf) = shelves.iter().find(|shelf| shelf.id == wanted) {
            return Ok(vec![shelf.clone()]);
        }

        let ending = format!("/{}", wanted.to_lowercase());
        let is_named =
            |shelf: &&Shelf| format!("/{}", shelf.name.to_lowercase()).ends_with(&ending);
        let named: Vec<Shelf> = shelves.iter().filter(is_named).cloned().collect();
        if !named.is_empty() {
            return Ok(named);
        }

        // A mistyped name may well be that of a folder, which would stand for the checkout around it.
        let is_root = |shelf: &Shelf| (shelf.checkout.iter()).any(|root| root.ends_with(path));
        match self.at_path(path)?.filter(is_root) {
            Some(shelf) => Ok(vec![shelf]),
            None => Err(choose_from(
                &format!("No repository is called `{wanted}`."),
                &self.some_shelves()?,
            )),
        }
    }

    fn some_shelves(&self) -> Result<Vec<Shelf>> {
        let shelves = self.shelves()?;
        if shelves.is_empty() {
            return Err(Refusal::Advice(
                "Nothing is indexed. On standard input, set `repo` to a checkout's path. Or ask the \
                 user to run `codewake index PATH`, or to add a library."
                    .to_owned(),
            ));
        }
        Ok(shelves)
    }

    pub(crate) fn shelf(&self, repo: Option<&str>) -> Result<Shelf> {
        match &self.matching(repo)?[..] {
            [shelf] => Ok(shelf.clone()),
            shelves => Err(choose_from("There are several repositories.", shelves)),
        }
    }

    /// The repository for a question about code, and the start of the reply.
    pub(crate) fn repository(&self, repo: Option<&str>) -> Result<(RepoQueries, Reply)> {
        let shelf = self.shelf(repo)?;
        let Content::Repository(repository) = self.open(&shelf, Need::Code)? else {
            return Err(Refusal::Advice(format!(
                "{} holds only documents. Call `search` or `read_document`.",
                shelf.name
            )));
        };

        let mut reply = Reply::default();
        reply.notes(repository.caveat()?);
        Ok((repository, reply))
    }

    /// The graph for a question about code, and the start of the reply.
    pub(crate) fn snapshot(
        &self,
        repo: Option<&str>,
        at: Option<&str>,
    ) -> Result<(Snapshot, Reply)> {
        let (repository, mut reply) = self.repository(repo)?;
        let snapshot = repository.at(at.filter(|at| !at.trim().is_empty()))?;

        reply.notes(snapshot.notes());
        Ok((snapshot, reply))
    }
}

impl Shelf {
    pub fn new(id: impl Display, name: impl Display) -> Self {
        Self {
            id: id.to_string(),
            name: name.to_string(),
            checkout: None,
        }
    }

    pub(crate) fn label(&self) -> String {
        if self.id == self.name {
            self.id.clone()
        } else {
            format!("{} ({})", self.id, self.name)
        }
    }
}

fn choose_from(problem: &str, shelves: &[Shelf]) -> Refusal {
    let mut reply = Reply::limited(None, MAX_ITEMS);
    reply.line(format_args!("{problem} Set `repo` to one of these."));
    reply.list("Repositories", shelves, Shelf::label);
    Refusal::Advice(reply.finish())
}
