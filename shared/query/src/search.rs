//! Ranked search, in one snapshot or across repositories.

use std::sync::Arc;

use codewake_contracts::graph::NodeKind;
use codewake_languages::is_read;
use codewake_ports::Error as PortError;
use codewake_search::{Index, Query, Results, Revision};
use itertools::Itertools;

use crate::answer::{Hit, Listing};
use crate::hidden::Hidden;
use crate::{QueryError, RepoQueries, Result, Snapshot};

#[derive(Clone, Debug)]
pub struct SearchQuery {
    /// Plain words or an identifier. Nothing in it is syntax.
    pub text: String,
    /// Empty for all kinds.
    pub kinds: Vec<NodeKind>,
    /// Keeps what lies at paths that start with this.
    pub path: Option<String>,
    /// Keeps what is written in this language, such as `python`.
    pub language: Option<String>,
    pub limit: usize,
}

impl SearchQuery {
    /// An empty answer to a mistyped language would read as "there is none".
    fn check(&self) -> Result<()> {
        let mistake = match &self.language {
            _ if self.text.trim().is_empty() => "give some words to search for".to_owned(),
            Some(name) if !is_read(name) => format!(
                "no language named `{name}` is read; give its full name in lower case, as a \
                 node's `language` has it"
            ),
            _ => return Ok(()),
        };
        Err(QueryError::Invalid(mistake))
    }

    fn borrowed(&self) -> Query<'_> {
        Query {
            kinds: &self.kinds,
            path: self.path.as_deref(),
            language: self.language.as_deref(),
            ..Query::new(&self.text, self.limit)
        }
    }
}

impl Snapshot {
    /// Best first. The total counts all that has any of the words.
    pub fn search(&self, query: &SearchQuery) -> Result<Listing<Hit>> {
        query.check()?;

        let query = Query {
            hidden: &|path| self.hidden().contains(path),
            ..query.borrowed()
        };
        let texts = |paths: &[&str]| self.texts_for_search(paths);
        let results = (self.search_index())
            .and_then(|index| Ok(index.search(self.graph().whole(), &query, &texts)?))
            .map_err(|error| match error {
                QueryError::Store(error) => self.repository().repo().report(error).into(),
                other => other,
            })?;

        Ok(listing(results))
    }

    fn search_index(&self) -> Result<Arc<Index>> {
        let indexes = &self.repository().caches().indexes;
        indexes.get_or_insert_with(&self.key, || self.open_index().map(Arc::new))
    }

    fn open_index(&self) -> Result<Index> {
        let (repository, head) = (self.repository(), self.head());
        let (objects, keys) = (&*repository.repo().ports().objects, &head.search[..]);
        let Some(files) = self.files.as_ref().filter(|_| !self.is_head()) else {
            return Ok(Index::open(objects, keys)?);
        };

        let (git, graph) = (repository.git()?, self.graph().whole());
        let texts = |paths: &[&str]| self.texts_for_search(paths);
        let Ok(indexed) = git.tree_of(&head.commit_sha) else {
            return Ok(Index::build(graph, &texts)?);
        };

        let changed = files.changed_since(git, indexed)?;
        let changed = changed.iter().chain(&head.unread).map(String::as_str);
        let revision = Revision {
            image: graph,
            earlier: &repository.repo().image(head)?,
            edited: &changed.collect_vec(),
        };
        Ok(Index::advanced(objects, keys, &revision, &texts)?)
    }

    fn texts_for_search(&self, paths: &[&str]) -> Result<Vec<Option<String>>, PortError> {
        self.texts(paths).map_err(|error| match error {
            QueryError::Store(error) => error,
            other => PortError::Failed(other.to_string()),
        })
    }
}

/// The best hits in the latest snapshots of `repositories`, each with the label of its repository.
/// Those not yet indexed have none.
///
/// Several views of one repository are searched as one, and a hit goes to the first that shows it.
pub fn search_all<'a, Label>(
    repositories: &'a [(Label, RepoQueries)],
    query: &SearchQuery,
) -> Result<Listing<(&'a Label, Hit)>> {
    let by_id = repositories.iter().into_group_map_by(|(_, view)| view.id());
    let mut all = Listing::whole(Vec::new());

    for (_, repository) in repositories.iter().unique_by(|(_, view)| view.id()) {
        let views = by_id[repository.id()].iter();
        let views: Vec<(&Label, Hidden)> = views
            .map(|(label, view)| Ok((label, view.hidden()?)))
            .collect::<Result<_>>()?;

        let hidden = Hidden::from_all(views.iter().map(|(_, hidden)| hidden));
        let snapshot = match repository.clone().hiding(hidden).at(None) {
            Err(QueryError::NotIndexed(_)) => continue,
            snapshot => snapshot?,
        };
        let found = snapshot.search(query)?;
        all.notes.extend(snapshot.notes());

        all.total += found.total;
        all.items.extend(found.items.into_iter().filter_map(|hit| {
            let file = hit.symbol.file.as_deref().unwrap_or_default();
            let (label, _) = views.iter().find(|(_, hidden)| !hidden.contains(file))?;
            Some((*label, hit))
        }));
    }

    all.items
        .sort_by(|(_, left), (_, right)| right.score.total_cmp(&left.score));
    Ok(all.cut(query.limit))
}

/// Searches Markdown that belongs to no repository, given as pairs of a file name and its text.
pub fn search_documents(
    documents: &[(impl AsRef<str>, impl AsRef<str>)],
    query: &SearchQuery,
) -> Result<Listing<Hit>> {
    query.check()?;

    let results = codewake_search::search_documents(documents, &query.borrowed())?;
    Ok(listing(results))
}

fn listing(results: Results) -> Listing<Hit> {
    Listing {
        items: results.hits,
        total: results.total,
        notes: Vec::new(),
    }
}
