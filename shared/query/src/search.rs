//! Ranked search, in one snapshot or across repositories.

use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use codewake_ports::Error as PortError;
use codewake_search::{Index, Query};

use crate::answer::{Hit, Listing, RepoHit};
use crate::{QueryError, Repository, Result, Snapshot};

#[derive(Clone, Debug)]
pub struct SearchQuery {
    /// Plain words or an identifier. Nothing in it is syntax.
    pub text: String,
    /// Empty for all kinds.
    pub kinds: Vec<NodeKind>,
    /// Keeps what lies at paths that start with this.
    pub path: Option<String>,
    pub limit: usize,
}

impl Snapshot {
    /// Best first. The total counts all that has any of the words.
    pub fn search(&self, query: &SearchQuery) -> Result<Listing<Hit>> {
        if query.text.trim().is_empty() {
            return Err(QueryError::Invalid(
                "give some words to search for".to_owned(),
            ));
        }

        let query = Query {
            text: &query.text,
            kinds: &query.kinds,
            path: query.path.as_deref(),
            hidden: &|path| self.hidden().contains(path),
            limit: query.limit,
        };
        let texts = |paths: &[&str]| self.texts_for_search(paths);
        let results = self
            .search_index()?
            .search(self.graph().whole(), &query, &texts)?;

        Ok(Listing {
            items: results.hits,
            total: results.total,
            notes: Vec::new(),
        })
    }

    fn search_index(&self) -> Result<Arc<Index>> {
        let (repository, head) = (self.repository(), self.head());
        let key = repository.key(&format!("{}/{}", head.image, self.commit()));

        let open = || {
            if self.is_head() {
                Index::open(&*repository.repo().ports().objects, &head.search)
            } else {
                Index::build(self.graph().whole(), &|paths| self.texts_for_search(paths))
            }
        };
        Ok(repository
            .shelves()
            .indexes
            .get_or_insert_with(&key, || open().map(Arc::new))?)
    }

    fn texts_for_search(&self, paths: &[&str]) -> Result<Vec<Option<String>>, PortError> {
        self.texts(paths).map_err(|error| match error {
            QueryError::Store(error) => error,
            other => PortError::Failed(other.to_string()),
        })
    }
}

/// The best hits in the latest snapshots of `repositories`. Those not yet indexed have none.
pub fn search_all(repositories: &[Repository], query: &SearchQuery) -> Result<Listing<RepoHit>> {
    let mut all = Listing::whole(Vec::new());

    for repository in repositories {
        let found = match repository.at(None) {
            Err(QueryError::NotIndexed(_)) => continue,
            snapshot => snapshot?.search(query)?,
        };
        all.total += found.total;
        all.items.extend(found.items.into_iter().map(|hit| RepoHit {
            repo_id: repository.id().to_string(),
            hit,
        }));
    }

    all.items
        .sort_by(|left, right| right.hit.score.total_cmp(&left.hit.score));
    Ok(all.cut(Some(query.limit)))
}
