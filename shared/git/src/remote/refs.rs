//! The refs that a remote lists.

use std::collections::BTreeMap;

use git2::Oid;
use xxhash_rust::xxh3::Xxh3;

use crate::grafts::REPLACE_REFS;
use crate::mirror::State;
use crate::{GitError, Result, object_id};

/// About half a million refs.
pub(super) const MAX_LISTING_BYTES: u64 = 64 << 20;

const HEAD: &str = "HEAD";
const BRANCHES: &str = "refs/heads/";
const TAGS: &str = "refs/tags/";

/// How many branches an error suggests.
const SUGGESTIONS: usize = 5;

#[derive(Debug, Default)]
pub(super) struct Refs {
    /// By full name, `HEAD` included.
    targets: BTreeMap<String, Target>,
    /// The branch that `HEAD` names.
    default_branch: Option<String>,
}

#[derive(Clone, Copy, Debug)]
struct Target {
    id: Oid,
    /// What an annotated tag points at; otherwise `id`.
    peeled: Oid,
}

impl Refs {
    /// The starts of the names worth listing. Hosts keep thousands of others, for pull requests.
    pub fn prefixes(git_ref: Option<&str>) -> Vec<String> {
        let usual = [HEAD, BRANCHES, TAGS].map(str::to_owned);
        let asked = git_ref.map(full_name).filter(|name| is_valid(name));
        usual.into_iter().chain(asked).collect()
    }

    /// Reads the `<id> <name>` lines of the older protocols. The first also has the capabilities.
    pub fn advertised(lines: &[String]) -> Self {
        let mut refs = Self::default();
        for line in lines {
            let mut words = line.split([' ', '\0']);
            if let (Some(Ok(id)), Some(name)) = (words.next().map(object_id), words.next()) {
                refs.add(name, id);
            }
            if let Some(branch) = words.find_map(|word| word.strip_prefix("symref=HEAD:")) {
                refs.point(HEAD, branch);
            }
        }
        refs
    }

    /// Reads what `git ls-remote --symref` prints.
    pub fn printed(listing: &str) -> Self {
        let mut refs = Self::default();
        for (target, name) in listing.lines().filter_map(|line| line.split_once('\t')) {
            match (target.strip_prefix("ref: "), object_id(target)) {
                (Some(branch), _) => refs.point(name, branch),
                (None, Ok(id)) => refs.add(name, id),
                (None, Err(_)) => {}
            }
        }
        refs
    }

    /// A name that git itself would refuse is dropped. So is one that was not UTF-8: decoding has
    /// made it a name that the remote does not know.
    pub fn add(&mut self, name: &str, id: Oid) {
        if let Some(tag) = name.strip_suffix("^{}") {
            return self.peel(tag, id);
        }
        if name == HEAD || (name.starts_with("refs/") && is_valid(name)) {
            self.targets
                .insert(name.to_owned(), Target { id, peeled: id });
        }
    }

    pub fn peel(&mut self, name: &str, peeled: Oid) {
        if let Some(target) = self.targets.get_mut(name) {
            target.peeled = peeled;
        }
    }

    pub fn point(&mut self, name: &str, branch: &str) {
        if name == HEAD {
            self.default_branch = Some(branch.to_owned());
        }
    }

    /// Keeps `HEAD`, the branches, the tags and `git_ref`.
    pub fn only(mut self, git_ref: Option<&str>) -> Self {
        let asked = git_ref.map(full_name);
        self.targets
            .retain(|name, _| is_usual(name) || Some(name) == asked.as_ref());
        self
    }

    fn has(&self, name: &str) -> bool {
        self.targets.contains_key(name)
    }

    pub fn ids(&self) -> impl Iterator<Item = Oid> {
        self.targets.values().map(|target| target.id)
    }

    pub fn are_sha_256(&self) -> bool {
        self.ids().any(|id| id.as_bytes().len() == 32)
    }

    /// The ref that `git_ref` means, by git's order of precedence, and its commit.
    pub fn tip(&self, git_ref: Option<&str>, url: &str) -> Result<Option<(String, Oid)>> {
        if self.targets.is_empty() {
            return Err(GitError::NoCommits(url.to_owned()));
        }

        let Some(name) = git_ref.map(str::to_owned).or_else(|| self.default_name()) else {
            let branches: Vec<_> = self.branches().take(SUGGESTIONS).collect();
            return Err(GitError::NoDefaultBranch {
                url: url.to_owned(),
                branches: branches.join(", ").replace(BRANCHES, ""),
            });
        };

        let spellings = ["", "refs/", TAGS, BRANCHES].map(|prefix| format!("{prefix}{name}"));
        Ok(spellings.into_iter().find_map(|name| {
            let commit = self.targets.get(&name)?.peeled;
            Some((name, commit))
        }))
    }

    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3::new();
        for (name, target) in &self.targets {
            hasher.update(name.as_bytes());
            hasher.update(target.id.as_bytes());
        }
        hasher.digest()
    }

    /// A mirror's state once it has these refs.
    pub fn state(&self, before: State) -> State {
        let head = match self.default_name() {
            Some(name) if name == HEAD => self.targets[HEAD].id.to_string(),
            Some(branch) => format!("ref: {branch}"),
            None => before.head,
        };

        let named = self.targets.iter().filter(|(name, _)| *name != HEAD);
        let refs = named
            .map(|(name, target)| (name.clone(), target.id.to_string()))
            .collect();
        State {
            head,
            refs,
            ..before
        }
    }

    /// A new bare repository's `HEAD` often names `master` while the one branch pushed is `main`.
    fn default_name(&self) -> Option<String> {
        let named = self
            .default_branch
            .clone()
            .filter(|branch| self.has(branch));
        let detached = || self.has(HEAD).then(|| HEAD.to_owned());
        let sole = || match self.branches().take(2).collect::<Vec<_>>()[..] {
            [only] => Some(only.to_owned()),
            _ => None,
        };
        named.or_else(detached).or_else(sole)
    }

    fn branches(&self) -> impl Iterator<Item = &str> {
        self.targets
            .keys()
            .map(String::as_str)
            .filter(|name| name.starts_with(BRANCHES))
    }
}

fn is_usual(name: &str) -> bool {
    name == HEAD || name.starts_with(BRANCHES) || name.starts_with(TAGS)
}

fn is_valid(name: &str) -> bool {
    // As in a clone, a remote's replace refs do not count.
    !name.starts_with(REPLACE_REFS)
        && !name.contains(['\0', char::REPLACEMENT_CHARACTER])
        && git2::Reference::is_valid_name(name)
}

fn full_name(git_ref: &str) -> String {
    format!("refs/{}", git_ref.strip_prefix("refs/").unwrap_or(git_ref))
}
