//! Fetches with the user's own git, so that whatever `git clone` can read can be indexed: through
//! proxies, `.netrc`, credential helpers, `insteadOf` and SSH.
//!
//! Git only brings packs. It is given object ids and writes no ref, so a mirror stays as
//! [`BareDir`] describes it.

mod logins;
mod watch;

use std::env;
use std::process::Command;

use self::logins::Attempt;
pub(super) use self::logins::saved_login;
use self::watch::{Ending, watch};
use super::packet::printable;
use super::peer::Peer;
use super::refs::Refs;
use super::{Breadth, Budget, Wish};
use crate::mirror::BareDir;
use crate::{FetchRules, GitError, HostPolicy, Login, RemoteUrl, Result, Transport, program};

/// In no repository, so that the settings of one around the working directory do not count.
const NO_REPOSITORY: &str = "--git-dir=/dev/null";

const SSH_KEY: &str = "CODEWAKE_SSH_KEY";

pub(super) struct UsersGit {
    peer: Peer,
    url: RemoteUrl,
    rules: FetchRules,
    attempt: Attempt,
}

impl UsersGit {
    /// Tries `login`, and then whatever git would.
    pub fn list(
        url: &RemoteUrl,
        login: Option<&Login>,
        rules: &FetchRules,
    ) -> Result<(Self, Refs)> {
        let peer = Peer(url.to_string());
        let mut refusal = peer.refused_token(login.is_some());

        for attempt in Attempt::all(login.filter(|_| url.transport() == Transport::Http)) {
            let git = Self {
                peer: peer.clone(),
                url: url.clone(),
                rules: rules.clone(),
                attempt,
            };
            match git.ls_remote() {
                Err(error @ GitError::LoginRefused { .. }) if login.is_none() => refusal = error,
                Err(GitError::LoginRefused { .. }) => {}
                listed => return listed.map(|refs| (git, refs)),
            }
        }
        Err(refusal)
    }

    /// Adds one pack to the mirror.
    pub fn fetch(&self, bare: &BareDir, wish: &Wish, budget: &mut Budget) -> Result<()> {
        let (packs, mut counted) = (bare.packs(), bare.packed_bytes());
        let progress = || {
            let held = bare.packed_bytes();
            budget.spend(held.saturating_sub(counted))?;
            counted = counted.max(held);

            // With its pack complete, git checks it in silence and waits for nobody.
            Ok((bare.packs().len() == packs.len()).then_some(held))
        };

        let command = self.fetch_command(bare, wish)?;
        let failure = match watch(command, self.rules.timeout, progress) {
            Ok(Ending::Done(_)) => return Ok(()),
            // A server of the original protocol gives no single blobs. The caller sees them missing.
            Ok(Ending::Failed(said))
                if wish.breadth == Breadth::Blobs && said.contains("unadvertised") =>
            {
                return Ok(());
            }
            Ok(Ending::Failed(said)) => self.unreachable(&said),
            Ok(Ending::Silent) => self.peer.timed_out(),
            Err(error) => error,
        };
        bare.keep_packs(&packs)?;
        Err(failure)
    }

    fn ls_remote(&self) -> Result<Refs> {
        let mut command = self.command();
        command.args([NO_REPOSITORY, "ls-remote", "--symref", "--", &self.peer.0]);

        match watch(command, self.rules.timeout, || Ok(Some(0)))? {
            Ending::Done(listing) => match Refs::printed(&listing) {
                refs if refs.are_sha_256() => Err(self.peer.unsupported(super::SHA_256)),
                refs => Ok(refs),
            },
            Ending::Failed(said) => Err(self.explain(&said)),
            Ending::Silent => Err(self.peer.timed_out()),
        }
    }

    fn fetch_command(&self, bare: &BareDir, wish: &Wish) -> Result<Command> {
        let mut settings = vec![
            format!("remote.codewake.url={}", self.peer.0),
            "fetch.unpackLimit=1".to_owned(),
            "fetch.writeCommitGraph=false".to_owned(),
        ];
        if wish.breadth != Breadth::History {
            // What the mirror has of an older tip is no ground for leaving anything out.
            settings.push("fetch.negotiationAlgorithm=noop".to_owned());
            settings.push("remote.codewake.promisor=true".to_owned());
            settings.push("remote.codewake.partialCloneFilter=blob:none".to_owned());
        }

        let mut command = self.command();
        command.arg("--git-dir").arg(bare.root());
        for setting in &settings {
            command.args(["-c", setting]);
        }

        command
            .args(["fetch", "--progress", "--no-tags", "--no-write-fetch-head"])
            .args(["--no-auto-gc", "--no-recurse-submodules"])
            .args(match wish.breadth {
                Breadth::History => &["--update-shallow"][..],
                Breadth::Commit => &["--depth=1", "--no-filter"],
                Breadth::Trees => &["--depth=1"],
                Breadth::Blobs => &[],
            });

        let wants: String = wish.wants.iter().map(|id| format!("{id}\n")).collect();
        command
            .args(["--stdin", "codewake"])
            .stdin(program::input(wants.as_bytes())?);
        Ok(command)
    }

    fn command(&self) -> Command {
        let mut command = program::git();
        self.attempt.apply(&mut command, self.url.as_url());
        trust_authorities(&mut command, &self.peer.0);

        // Ending git does not end its helpers, so they get a limit of their own.
        let seconds = 2 * self.rules.timeout.as_secs().max(1);
        command
            .env("GIT_HTTP_LOW_SPEED_LIMIT", "1")
            .env("GIT_HTTP_LOW_SPEED_TIME", seconds.to_string());

        self.configure_ssh(&mut command, seconds);
        command
    }

    /// Adds the user's key, and on a server shuts out every setting of git and SSH.
    fn configure_ssh(&self, command: &mut Command, seconds: u64) {
        let mut ssh_options = String::new();
        if env::var_os(SSH_KEY).is_some_and(|key| !key.is_empty()) {
            ssh_options += &format!(" -i \"${SSH_KEY}\"");
        }
        if self.rules.hosts != HostPolicy::Anywhere {
            // The URL has passed the host check, so no setting may lead anywhere else.
            ssh_options += " -F /dev/null -o BatchMode=yes";
            ssh_options +=
                &format!(" -o ConnectTimeout={seconds} -o ServerAliveInterval={seconds}");
            command
                .env("GIT_ALLOW_PROTOCOL", "ssh")
                .env("GIT_CONFIG_GLOBAL", "/dev/null")
                .env("GIT_CONFIG_NOSYSTEM", "1")
                .env_remove("GIT_CONFIG_COUNT")
                .env_remove("GIT_CONFIG_PARAMETERS");
        }

        if !ssh_options.is_empty() {
            let ssh = env::var("GIT_SSH_COMMAND").unwrap_or_else(|_| "ssh".to_owned());
            command.env("GIT_SSH_COMMAND", ssh + &ssh_options);
        }
    }

    /// Git has one exit status for every failure, so its words have to tell them apart.
    fn explain(&self, said: &str) -> GitError {
        let lowered = said.to_lowercase();
        let has = |phrases: &[&str]| phrases.iter().any(|phrase| lowered.contains(phrase));

        if has(&["permission denied ("]) {
            return (self.peer).refused("add a key to ssh-agent, or name one in CODEWAKE_SSH_KEY");
        }
        if has(&[
            "authentication failed",
            "could not read username",
            "could not read password",
            "returned error: 401",
            "returned error: 403",
        ]) {
            return self.peer.refused_token(false);
        }
        if has(&["host key verification failed"]) {
            return self.peer.untrusted(
                "~/.ssh/known_hosts lacks its host key, or has another; connect once with ssh and \
                 check the key",
            );
        }
        if has(&["certificate"]) {
            return self.peer.untrusted(complaint(said));
        }
        if has(&["is this a git repository?"]) {
            return self.peer.web_page();
        }
        (self.peer.absent_if_said(said)).unwrap_or_else(|| self.unreachable(said))
    }

    fn unreachable(&self, said: &str) -> GitError {
        self.peer.unreachable(complaint(said))
    }
}

/// What git said, less its progress reports, which it ends with a carriage return or `done`.
fn complaint(said: &str) -> String {
    let lines = said.lines().filter_map(|line| line.rsplit('\r').next());
    let lines: Vec<_> = lines.filter(|line| !line.contains(", done.")).collect();
    format!("git said: {}", printable(&lines.join(" ")))
}

/// Only some builds of git read `SSL_CERT_FILE`. Authorities that git has been given come first.
fn trust_authorities(command: &mut Command, url: &str) {
    let (Some(authorities), None) = (env::var_os("SSL_CERT_FILE"), env::var_os("GIT_SSL_CAINFO"))
    else {
        return;
    };

    let mut configured = program::git();
    configured.args([
        NO_REPOSITORY,
        "config",
        "--get-urlmatch",
        "http.sslCAInfo",
        url,
    ]);
    if !(configured.output()).is_ok_and(|answer| answer.status.success()) {
        command.env("GIT_SSL_CAINFO", authorities);
    }
}
