//! Fetches through libgit2: `git://`, SSH, and HTTP servers that predate protocol v2.

use std::ffi::{CStr, c_char};
use std::path::PathBuf;
use std::{ptr, slice};

use git2::{
    AutotagOption, Binding, Cred, CredentialType, Direction, ErrorClass, ErrorCode, FetchOptions,
    Oid, ProxyOptions, RemoteCallbacks, RemoteRedirect,
};

use super::packet::printable;
use super::refs::Refs;
use super::{Budget, TIMED_OUT};
use crate::{GitError, Identity, Result};

/// The keys that `ssh` itself tries, under `~/.ssh`.
const DEFAULT_KEYS: [&str; 3] = ["id_ed25519", "id_ecdsa", "id_rsa"];

/// What servers say of a repository that is absent, or hidden from the asker.
const DENIALS: [&str; 5] = [
    "not exported",
    "no such repository",
    "repository not found",
    "does not appear to be a git repository",
    "status code: 404",
];

pub(super) struct Native {
    url: String,
    identity: Identity,
}

impl Native {
    pub fn new(url: String, identity: Identity) -> Self {
        Self { url, identity }
    }

    /// Not for HTTP, where libgit2 would follow a redirect to any host.
    pub fn list(&self) -> Result<Refs> {
        let mut remote = git2::Remote::create_detached(self.url.as_str())?;
        let mut connection = remote
            .connect_auth(Direction::Fetch, Some(self.callbacks()), None)
            .map_err(|error| self.explain(&error))?;
        refs_of(connection.remote())
    }

    /// Adds one pack to `git`, and returns the refs as they stood then. Depth 0 is all of history.
    pub fn fetch(
        &self,
        git: &git2::Repository,
        refspecs: &[String],
        depth: i32,
        budget: &mut Budget,
    ) -> Result<Refs> {
        let mut remote = git.remote_anonymous(&self.url)?;
        let mut spent = Ok(());

        let downloaded = {
            let mut counted = 0;
            let mut callbacks = self.callbacks();
            callbacks.transfer_progress(|progress| {
                let received = progress.received_bytes() as u64;
                spent = budget.spend(received.saturating_sub(counted));
                counted = received;
                spent.is_ok()
            });

            let mut options = FetchOptions::new();
            options
                .remote_callbacks(callbacks)
                .proxy_options(proxy())
                .follow_redirects(RemoteRedirect::None)
                .download_tags(AutotagOption::None)
                .depth(depth);
            remote.download(refspecs, Some(&mut options))
        };

        spent?;
        downloaded.map_err(|error| self.explain(&error))?;
        refs_of(&remote)
    }

    /// libgit2 asks again after each refusal, so each credential is offered once.
    fn callbacks(&self) -> RemoteCallbacks<'_> {
        let (mut password, mut keys) = match &self.identity {
            Identity::Anonymous => (None, Vec::new()),
            Identity::Only(login) => (Some(login), Vec::new()),
            Identity::User(login) => (login.as_ref(), ssh_keys()),
        };

        let mut callbacks = RemoteCallbacks::new();
        callbacks.credentials(move |_url, username, allowed| {
            let username = username.unwrap_or("git");
            if allowed.contains(CredentialType::USERNAME) {
                return Cred::username(username);
            }
            if allowed.contains(CredentialType::USER_PASS_PLAINTEXT)
                && let Some(login) = password.take()
            {
                return Cred::userpass_plaintext(&login.username, &login.password);
            }

            match keys
                .pop()
                .filter(|_| allowed.contains(CredentialType::SSH_KEY))
            {
                Some(SshKey::Agent) => Cred::ssh_key_from_agent(username),
                Some(SshKey::File(path)) => Cred::ssh_key(username, None, &path, None),
                None => Err(git2::Error::new(
                    ErrorCode::Auth,
                    ErrorClass::Callback,
                    "refused",
                )),
            }
        });
        callbacks
    }

    fn explain(&self, error: &git2::Error) -> GitError {
        let url = self.url.clone();
        let reason = printable(error.message());
        let lowered = reason.to_lowercase();

        match error.code() {
            ErrorCode::Auth if url.starts_with("http") => GitError::LoginRefused {
                url,
                advice: "check that the token is valid and may read this repository",
            },
            _ if error.code() == ErrorCode::Auth || lowered.contains("authenticate ssh") => {
                GitError::LoginRefused {
                    url,
                    advice: "add a key to ssh-agent, or name one without a passphrase in \
                             CODEWAKE_SSH_KEY",
                }
            }
            ErrorCode::Certificate if error.class() == ErrorClass::Ssh => GitError::Untrusted {
                url,
                reason: "~/.ssh/known_hosts lacks its host key, or has another; connect once with \
                         ssh and check the key"
                    .to_owned(),
            },
            ErrorCode::Certificate => GitError::Untrusted { url, reason },
            _ if DENIALS.iter().any(|denial| lowered.contains(denial)) => {
                GitError::NoSuchRemote(url)
            }
            _ if error.code() == ErrorCode::Timeout || lowered.contains("timed out") => {
                GitError::Unreachable {
                    url,
                    reason: TIMED_OUT.to_owned(),
                }
            }
            _ => GitError::Unreachable { url, reason },
        }
    }
}

enum SshKey {
    Agent,
    File(PathBuf),
}

/// The user's keys. The first to try is last.
fn ssh_keys() -> Vec<SshKey> {
    let directory = std::env::home_dir().unwrap_or_default().join(".ssh");
    let defaults = DEFAULT_KEYS.iter().rev().map(|name| directory.join(name));

    let mut keys: Vec<_> = defaults
        .filter(|path| path.exists())
        .map(SshKey::File)
        .collect();
    keys.extend(std::env::var_os("SSH_AUTH_SOCK").map(|_| SshKey::Agent));
    keys.extend(std::env::var_os("CODEWAKE_SSH_KEY").map(|path| SshKey::File(path.into())));
    keys
}

fn proxy() -> ProxyOptions<'static> {
    let mut options = ProxyOptions::new();
    options.auto();
    options
}

/// Goes past git2, whose `RemoteHead` panics on a name that is not UTF-8 and offers no bytes.
#[expect(unsafe_code)]
fn refs_of(remote: &git2::Remote) -> Result<Refs> {
    let mut refs = Refs::default();
    let (mut heads, mut count) = (ptr::null_mut(), 0);

    // SAFETY: libgit2 lends `count` heads, whose strings are null or end in a NUL. They last until
    // `remote` connects again or is dropped, and the borrow rules out both.
    unsafe {
        let code = libgit2_sys::git_remote_ls(&mut heads, &mut count, remote.raw());
        if code < 0 {
            return Err(git2::Error::last_error(code).into());
        }
        if heads.is_null() {
            return Ok(refs);
        }

        let text =
            |raw: *mut c_char| (!raw.is_null()).then(|| CStr::from_ptr(raw).to_string_lossy());
        for &head in slice::from_raw_parts(heads, count) {
            let head = &*head;
            let name = text(head.name).unwrap_or_default();
            refs.add(&name, Oid::from_raw(&raw const head.oid));
            if let Some(branch) = text(head.symref_target) {
                refs.point(&name, &branch);
            }
        }
    }
    Ok(refs)
}
