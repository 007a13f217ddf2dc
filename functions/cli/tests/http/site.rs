//! One installation under test: its stores, its git host, and the servers started on them.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use codewake_local::SqliteRecords;
use codewake_pipeline::Backend;
use codewake_ports::Records;
use codewake_store::{RepoStore, Store};
#[cfg(feature = "cloud")]
use codewake_tests::stack::Stack;
use codewake_tests::{GitServer, TestRepo};
use serde_json::Value;
use tempfile::TempDir;

use crate::client::Client;
use crate::github::{GitHub, WEBHOOK_SECRET};

const SERVE: &[&str] = &["serve", "--listen", "127.0.0.1:0"];

pub struct Site {
    pub git: GitServer,
    backend: Backend,
    directory: TempDir,
    variables: Vec<(String, String)>,
}

impl Site {
    pub fn embedded() -> Self {
        Self::embedded_with(|_| ())
    }

    /// `fill` gets the home before anything has opened it.
    pub fn embedded_with(fill: impl FnOnce(&Path)) -> Self {
        let directory = TempDir::new().unwrap();
        fill(&directory.path().join("home"));
        let backend = Backend::embedded(&directory.path().join("home")).unwrap();

        let unset = ["REDIS_URL", "MONGODB_URI", "S3_BUCKET"].map(|name| (name, String::new()));
        Self::new(backend, directory, unset.into())
    }

    #[cfg(feature = "cloud")]
    pub fn shared() -> Self {
        Self::shared_with(|_| ())
    }

    #[cfg(feature = "cloud")]
    pub fn shared_with(fill: impl FnOnce(&codewake_cloud::Settings)) -> Self {
        let settings = codewake_cloud::Settings::isolated().unwrap();
        fill(&settings);
        let backend = Backend::shared(codewake_cloud::open(&settings).unwrap()).unwrap();

        let directory = TempDir::new().unwrap();
        let cache = directory.path().join("mirrors").display().to_string();
        Self::new(backend, directory, settings.variables().into())
            .with("CODEWAKE_MIRROR_CACHE", cache)
            .with("CODEWAKE_SECRET_KEY", "k".repeat(32))
    }

    /// One whose stores are the stack's.
    #[cfg(feature = "cloud")]
    pub fn on(stack: &Stack) -> Self {
        let settings = codewake_cloud::Settings::from_variables(&|name| stack.variable(name));
        let ports = codewake_cloud::open(&settings.unwrap().unwrap()).unwrap();

        let variables = stack.variables().map(|(name, value)| (name, value.into()));
        let (backend, directory) = (Backend::shared(ports).unwrap(), TempDir::new().unwrap());
        Self::new(backend, directory, variables.collect())
            .with("CODEWAKE_SECRET_KEY", "k".repeat(32))
    }

    /// Runs the API and the stages as the stack's functions.
    #[cfg(feature = "cloud")]
    pub fn deploy(&self, stack: &mut Stack) -> Client {
        for (name, value) in &self.variables {
            stack.set(name, value);
        }
        stack.start(&["api"]);
        stack.start_all_but(&[]);
        Client::new(&stack.api_url())
    }

    fn new(backend: Backend, directory: TempDir, variables: Vec<(&str, String)>) -> Self {
        let git = GitServer::start();
        let host = git.host();

        Self {
            git,
            backend,
            directory,
            variables: (variables.into_iter())
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
        }
        .with("CODEWAKE_GIT_HOSTS", host)
        .with("GITHUB_WEBHOOK_SECRET", WEBHOOK_SECRET)
    }

    /// Sets a variable for the processes started from now on.
    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.variables.push((name.to_owned(), value.into()));
        self
    }

    /// Gives it a GitHub App, whose tokens its git host then demands.
    pub fn with_github(self) -> (Self, GitHub) {
        let github = GitHub::guarding(&self.git);
        let variables = github.variables.iter();
        let site = variables.fold(self, |site, (name, value)| site.with(name, value));
        (site, github)
    }

    /// For setting up and checking what no route shows.
    pub fn store(&self) -> &Store {
        self.backend.store()
    }

    /// The store of the one source that there is.
    #[track_caller]
    pub fn only_repo(&self) -> RepoStore {
        let [source] = &self.store().sources().unwrap()[..] else {
            panic!("there is not exactly one source");
        };
        self.store().repo(&source.repo_id)
    }

    pub fn is_shared(&self) -> bool {
        self.backend.is_shared()
    }

    /// The records as the database has them, where a write leaves the checksum as it was.
    pub fn unchecked_records(&self) -> Box<dyn Records> {
        #[cfg(feature = "cloud")]
        if self.is_shared() {
            return Box::new(codewake_cloud::MongoRecords::new(&self.settings()).unwrap());
        }
        Box::new(SqliteRecords::open(self.home().join("records.sqlite")).unwrap())
    }

    #[cfg(feature = "cloud")]
    pub fn database(&self) -> codewake_cloud::mongodb::sync::Database {
        let settings = self.settings();
        let client = codewake_cloud::mongodb::sync::Client::with_uri_str(&settings.mongodb_uri);
        client.unwrap().database(&settings.database.unwrap())
    }

    #[cfg(feature = "cloud")]
    fn settings(&self) -> codewake_cloud::Settings {
        let variable = |name: &str| match self.variables.iter().rfind(|(set, _)| *set == name) {
            Some((_, value)) => Some(value.clone()).filter(|value| !value.is_empty()),
            None => codewake_cloud::variable(name),
        };
        (codewake_cloud::Settings::from_variables(&variable).unwrap()).unwrap()
    }

    /// Puts a new repository on the git host, and returns it with its URL.
    pub fn publish(&self, name: &str, files: &[(&str, &str)]) -> (TestRepo, String) {
        let repo = TestRepo::with_files(files);
        let url = self.git.serve(name, repo.path());
        (repo, url)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_codewake"));
        command.arg("--json").args(arguments);
        command
    }

    /// Any program, with this site's variables.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.directory.path())
            .env("CODEWAKE_HOME", self.home())
            .envs(self.variables.iter().cloned());
        command
    }

    /// Runs a command that must succeed, and returns its JSON.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Value {
        let output = self.command(arguments).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub fn answer(&self, arguments: &[&str]) -> String {
        codewake_tests::stack::stdout(&mut self.command(arguments))
    }

    /// The message of a command that must end with `status`.
    #[track_caller]
    pub fn fails(&self, status: i32, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(
            output.status.code(),
            Some(status),
            "{arguments:?}: {message}"
        );
        message
    }

    pub fn key(&self, organization: &str) -> String {
        self.run(&["key", "create", "--org", organization])["key"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    pub fn home(&self) -> PathBuf {
        self.directory.path().join("home")
    }

    pub fn serve(&self) -> Server {
        self.launch(self.command(SERVE))
    }

    /// Starts a server that can have only so many files and sockets open.
    pub fn serve_with_file_limit(&self, limit: usize) -> Server {
        let serve = self.command(SERVE);
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!(r#"ulimit -n {limit} && exec "$0" "$@""#)])
            .arg(serve.get_program())
            .args(serve.get_args())
            .envs(
                serve
                    .get_envs()
                    .filter_map(|(name, value)| Some((name, value?))),
            );
        self.launch(shell)
    }

    fn launch(&self, mut command: Command) -> Server {
        let log = File::options()
            .create(true)
            .append(true)
            .open(self.log_path())
            .unwrap();
        let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();

        // The pipe stays open, since a server that cannot finish its greeting exits.
        let output = BufReader::new(process.stdout.as_mut().unwrap());
        let greeting = serde_json::Deserializer::from_reader(output)
            .into_iter()
            .next();
        let greeting = greeting
            .and_then(Result::ok)
            .unwrap_or_else(|| panic!("{}", self.log()));
        Server { process, greeting }
    }

    /// Starts a server, and signs a new organization in to it.
    pub fn start(&self) -> (Server, Client) {
        let server = self.serve();
        let client = server.client(&self.key("acme"));
        (server, client)
    }

    /// What the servers have written to standard error.
    pub fn log(&self) -> String {
        fs::read_to_string(self.log_path()).unwrap_or_default()
    }

    /// Whether `text` is in the log or in any other file that the site's processes wrote.
    pub fn has_written(&self, text: &str) -> bool {
        let mut paths = vec![self.directory.path().to_owned()];
        while let Some(path) = paths.pop() {
            if let Ok(entries) = fs::read_dir(&path) {
                paths.extend(entries.map(|entry| entry.unwrap().path()));
            } else if String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).contains(text) {
                return true;
            }
        }
        false
    }

    fn log_path(&self) -> PathBuf {
        self.directory.path().join("serve.log")
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the servers' log ---\n{}", self.log());
        }
    }
}

/// A `codewake serve`. Dropping it is a `kill -9`.
pub struct Server {
    pub process: Child,
    /// What it printed as it started.
    pub greeting: Value,
}

impl Server {
    pub fn client(&self, key: &str) -> Client {
        self.anonymous().with_key(key)
    }

    pub fn anonymous(&self) -> Client {
        Client::new(self.greeting["url"].as_str().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
