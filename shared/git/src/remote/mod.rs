//! Lists a remote's refs, and fetches it into a mirror.
//!
//! At a person's command line their own git does it. A server has our own small client, which reads
//! none of git's settings, vets each redirect and needs no program installed.

mod client;
mod daemon;
mod http;
mod packet;
mod peer;
mod refs;
mod users_git;

use std::sync::atomic::Ordering;

use codewake_contracts::{CommitSha, is_markdown};
use codewake_ports::GitDir;
use git2::Oid;

use self::client::Client;
use self::peer::Peer;
use self::refs::Refs;
use self::users_git::UsersGit;
use crate::mirror::{BareDir, State};
use crate::opening::configure_libgit2;
use crate::repository::sha;
use crate::{
    FetchRules, GitError, HostPolicy, Identity, Mode, RemoteUrl, Repository, Result, Transport,
    object_id, program,
};

/// How many of the mirror's commits a fetch tells the server of. After a force push deeper than
/// this, the server may send objects that the mirror has.
const MAX_HAVES: usize = 256;

const SHA_256: &str = "it uses SHA-256 ids, so clone it and index the path";

/// A remote that has answered, with the refs that it listed.
pub struct Remote {
    url: String,
    git_ref: Option<String>,
    rules: FetchRules,
    refs: Refs,
    channel: Channel,
}

enum Channel {
    Own(Client),
    Git(Box<UsersGit>),
}

/// What one fetch asks for.
struct Wish {
    wants: Vec<Oid>,
    haves: Vec<Oid>,
    breadth: Breadth,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Breadth {
    History,
    /// One commit, with all its files.
    Commit,
    /// One commit, with no blob that the server can leave out.
    Trees,
    Blobs,
}

impl Breadth {
    fn is_one_commit(self) -> bool {
        matches!(self, Self::Commit | Self::Trees)
    }
}

impl Remote {
    /// Lists the branches, the tags and `git_ref`, which by default is the remote's `HEAD`.
    pub fn list(
        url: &RemoteUrl,
        git_ref: Option<&str>,
        identity: &Identity,
        rules: &FetchRules,
    ) -> Result<Self> {
        configure_libgit2();
        rules.hosts.check(url.as_url())?;

        // Some servers know a repository only with its `.git`, and some only without.
        match Self::list_at(url, git_ref, identity, rules) {
            Err(absent @ GitError::NoSuchRemote(_)) => {
                let other = Self::list_at(&url.other_spelling(), git_ref, identity, rules);
                other.map_err(|error| if error.is_transient() { error } else { absent })
            }
            listed => listed,
        }
    }

    fn list_at(
        url: &RemoteUrl,
        git_ref: Option<&str>,
        identity: &Identity,
        rules: &FetchRules,
    ) -> Result<Self> {
        let git_ref = git_ref.map(str::trim).filter(|&name| name != "HEAD");
        let peer = Peer(url.to_string());
        let own = |server| {
            let listed = Client::list(peer.clone(), server, git_ref);
            listed.map(|(client, refs)| (Channel::Own(client), refs))
        };

        let (channel, refs) = match (url.transport(), identity) {
            (transport, Identity::User(login))
                if transport == Transport::Ssh
                    || (rules.hosts == HostPolicy::Anywhere && program::is_installed()) =>
            {
                let (git, refs) = UsersGit::list(url, login.as_ref(), rules)?;
                (Channel::Git(Box::new(git)), refs)
            }
            (Transport::Ssh, _) => {
                return Err(peer.unsupported("a library has no SSH key; give the https URL"));
            }
            (Transport::Http, _) => own(http::discover(url, identity, rules)?)?,
            (Transport::Git, _) => own(daemon::discover(url, rules)?)?,
        };

        Ok(Self {
            url: url.to_string(),
            git_ref: git_ref.map(str::to_owned),
            rules: rules.clone(),
            refs: refs.only(git_ref),
            channel,
        })
    }

    /// The full name of the ref asked for, and its commit. `None` when it is no listed ref: it may
    /// still be a revision, such as a short id, that resolves after a fetch.
    pub fn tip(&self) -> Result<Option<(String, CommitSha)>> {
        let tip = self.refs.tip(self.git_ref.as_deref(), &self.url)?;
        Ok(tip.map(|(name, commit)| (name, sha(commit))))
    }

    /// Changes when any listed ref does.
    pub fn fingerprint(&self) -> String {
        format!("{:016x}", self.refs.fingerprint())
    }

    /// Fetches every branch and tag, with all their history.
    pub fn fetch(&self, directory: &GitDir) -> Result<()> {
        let bare = BareDir::at(directory.path());
        let _lock = bare.lock()?;
        bare.begin_fetch(false)?;

        let git = bare.open()?;
        let objects = git.odb()?;
        let mut wants: Vec<Oid> = self.refs.ids().filter(|&id| !objects.exists(id)).collect();
        wants.sort();
        wants.dedup();

        self.bring(&bare, wants, Breadth::History)?;
        self.expect_all(&bare, self.refs.ids())?;
        bare.set_state(&self.refs.state(bare.state()?))?;
        bare.merge_small_packs()
    }

    /// Fetches the tip's Markdown and the trees that lead to it. A server that cannot filter sends
    /// the rest of that one commit too.
    pub fn fetch_markdown(&self, directory: &GitDir) -> Result<()> {
        let (name, tip) = match self.refs.tip(self.git_ref.as_deref(), &self.url)? {
            Some(tip) => tip,
            None => (
                "HEAD".to_owned(),
                object_id(self.git_ref.as_deref().unwrap_or_default())?,
            ),
        };

        let bare = BareDir::at(directory.path());
        let _lock = bare.lock()?;
        bare.begin_fetch(true)?;

        if !bare.open()?.odb()?.exists(tip) {
            self.bring(&bare, vec![tip], Breadth::Trees)?;
            self.expect_all(&bare, [tip])?;
        }

        let wants = missing_markdown(directory, tip)?;
        self.bring(&bare, wants.clone(), Breadth::Blobs)?;
        if self.expect_all(&bare, wants.clone()).is_err() {
            // It left the blobs out, and then would not send them one by one.
            bare.clear()?;
            self.bring(&bare, vec![tip], Breadth::Commit)?;
            self.expect_all(&bare, wants)?;
        }

        let mut state = State {
            head: tip.to_string(),
            ..bare.state()?
        };
        state.shallow.insert(tip.to_string());
        state.refs.clear();
        if name != "HEAD" {
            state.head = format!("ref: {name}");
            state.refs.insert(name, tip.to_string());
        }
        bare.set_state(&state)
    }

    fn bring(&self, bare: &BareDir, wants: Vec<Oid>, breadth: Breadth) -> Result<()> {
        if wants.is_empty() {
            return Ok(());
        }

        let haves = match breadth {
            Breadth::History => haves(&bare.open()?)?,
            _ => Vec::new(),
        };
        let wish = Wish {
            wants,
            haves,
            breadth,
        };
        let mut budget = Budget {
            remote: self,
            held: bare.packed_bytes(),
        };

        match &self.channel {
            Channel::Own(client) => client.fetch(bare, &wish, &mut budget),
            Channel::Git(git) => git.fetch(bare, &wish, &mut budget),
        }
    }

    /// A fetch that brought less than it should is a failure, and never a smaller repository.
    fn expect_all(&self, bare: &BareDir, ids: impl IntoIterator<Item = Oid>) -> Result<()> {
        let git = bare.open()?;
        let objects = git.odb()?;
        match ids.into_iter().find(|&id| !objects.exists(id)) {
            None => Ok(()),
            Some(id) => Err(GitError::Unreachable {
                url: self.url.clone(),
                reason: format!("the fetch did not bring object {id}"),
            }),
        }
    }
}

/// Counts a mirror's bytes as they arrive, so that one past the limit stops at the limit.
struct Budget<'a> {
    remote: &'a Remote,
    held: u64,
}

impl Budget<'_> {
    fn spend(&mut self, bytes: u64) -> Result<()> {
        let rules = &self.remote.rules;
        rules.received.fetch_add(bytes, Ordering::Relaxed);
        self.held += bytes;

        match rules.max_bytes {
            Some(limit) if self.held > limit => Err(GitError::TooLarge {
                url: self.remote.url.clone(),
                limit_mb: limit >> 20,
            }),
            _ => Ok(()),
        }
    }
}

/// What the mirror's refs point at, and their newest ancestors in case some were rewritten.
fn haves(git: &git2::Repository) -> Result<Vec<Oid>> {
    let mut walk = git.revwalk()?;
    let mut haves = Vec::new();
    for reference in git.references()? {
        if let Ok(commit) = reference?.peel_to_commit() {
            haves.push(commit.id());
        }
    }

    if walk.push_head().is_ok() {
        haves.extend(walk.flatten().take(MAX_HAVES));
    }
    haves.sort();
    haves.dedup();
    Ok(haves)
}

fn missing_markdown(directory: &GitDir, tip: Oid) -> Result<Vec<Oid>> {
    let repository = Repository::from_git_dir(GitDir::new(directory.path().to_owned(), ()))?;
    let files = repository.files(repository.tree_of(&sha(tip))?)?;

    let mut missing: Vec<Oid> = files
        .into_iter()
        .filter(|file| file.mode == Mode::File && is_markdown(&file.path))
        .map(|file| file.id)
        .filter(|&id| !repository.has(id))
        .collect();
    missing.sort();
    missing.dedup();
    Ok(missing)
}
