//! A shared back end of one test's own, run through `infra/local.sh` from binaries that are already built.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

use crate::GitServer;

pub const STORES: [&str; 3] = ["redis", "mongodb", "s3"];
pub const FUNCTIONS: [&str; 7] = [
    "sync",
    "parse-file",
    "docs-ingest",
    "fan-in",
    "delta",
    "analyze",
    "review",
];

pub struct Stack {
    /// The one host that the stack may clone from.
    pub git: GitServer,
    /// The `codewake` of [`Stack::embedded`].
    pub embedded_program: PathBuf,
    directory: TempDir,
    variables: BTreeMap<String, String>,
}

impl Stack {
    /// Starts the three stores and the Lambda emulator, but no function.
    pub fn new() -> Self {
        let mut stack = Self {
            git: GitServer::start(),
            embedded_program: binaries().join("codewake"),
            directory: TempDir::new().unwrap(),
            variables: BTreeMap::new(),
        };
        stack.set("CODEWAKE_GIT_HOSTS", stack.git.host());
        stack.set("CODEWAKE_LOCAL_DIR", stack.path().display().to_string());
        stack.set("CODEWAKE_LOCAL_BIN", binaries().display().to_string());
        stack.set("CODEWAKE_LOCAL_PORT", "auto");
        stack.set("CODEWAKE_FUNCTION_TIMEOUT", "30");

        for line in stack.script("variables", &[]).lines() {
            let (name, value) = line.split_once('=').unwrap();
            stack.set(name, value);
        }
        stack.start(&[&STORES[..], &["lambda"]].concat());
        stack
    }

    /// Starts everything, the bridge included.
    pub fn running() -> Self {
        let stack = Self::new();
        stack.start_all_but(&[]);
        stack
    }

    /// For the processes started from now on.
    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.variables.insert(name.to_owned(), value.into());
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }

    pub fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        let variables = self.variables.iter();
        variables.map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Where the emulator serves the API function over HTTP.
    pub fn api_url(&self) -> String {
        let emulator = &self.variables["AWS_ENDPOINT_URL_LAMBDA"];
        format!("{emulator}/lambda-url/codewake-api")
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    pub fn start(&self, services: &[&str]) {
        self.script("start", services);
    }

    /// Starts the functions and the bridge.
    pub fn start_all_but(&self, absent: &[&str]) {
        let mut services = [&FUNCTIONS[..], &["bridge"]].concat();
        services.retain(|service| !absent.contains(service));
        self.start(&services);
    }

    /// Sends SIGTERM, and waits.
    pub fn stop(&self, service: &str) {
        self.script("stop", &[service]);
    }

    pub fn kill(&self, service: &str) {
        self.script("kill", &[service]);
    }

    /// Sends a signal such as `STOP`, and does not wait.
    pub fn signal(&self, name: &str, service: &str) {
        self.script("signal", &[name, service]);
    }

    /// The JSON lines that a service has logged since it was last started.
    pub fn log(&self, service: &str) -> Vec<Value> {
        let log = fs::read_to_string(self.path().join(format!("logs/{service}.log"))).unwrap();
        log.lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    }

    /// The lines of [`Stack::log`] with this message.
    pub fn logged(&self, service: &str, message: &str) -> Vec<Value> {
        let mut lines = self.log(service);
        lines.retain(|line| line["message"] == message);
        lines
    }

    /// Runs `cargo lambda invoke --data-file`. An error holds what it printed.
    pub fn invoke(&self, function: &str, payload: &Path) -> Result<Value, String> {
        let endpoint = &self.variables["AWS_ENDPOINT_URL_LAMBDA"];
        let (_, port) = endpoint.rsplit_once(':').unwrap();
        let output = Command::new("cargo")
            .args(["lambda", "invoke", &format!("codewake-{function}")])
            .args([
                "--invoke-address",
                "127.0.0.1",
                "--invoke-port",
                port,
                "--data-file",
            ])
            .arg(payload)
            .envs(&self.variables)
            .env("DO_NOT_TRACK", "1")
            .output()
            .unwrap();

        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into_owned());
        }
        Ok(serde_json::from_slice(&output.stdout).unwrap())
    }

    pub fn invoke_with(&self, function: &str, payload: &Value) -> Result<Value, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, payload.to_string()).unwrap();
        self.invoke(function, file.path())
    }

    /// The `codewake` command on this stack.
    pub fn shared(&self) -> Command {
        let mut command = self.codewake(&binaries().join("codewake"), "unused-home");
        command.envs(&self.variables);
        command
    }

    /// The `codewake` command on an embedded store, to compare with.
    pub fn embedded(&self) -> Command {
        let mut command = self.codewake(&self.embedded_program, "embedded");
        for name in ["REDIS_URL", "MONGODB_URI", "S3_BUCKET"] {
            command.env_remove(name);
        }
        command
    }

    fn codewake(&self, program: &Path, home: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path())
            .env("TMPDIR", self.path())
            .env("CODEWAKE_HOME", self.path().join(home));
        command
    }

    fn script(&self, action: &str, arguments: &[&str]) -> String {
        stdout(self.script_command(action).args(arguments))
    }

    fn script_command(&self, action: &str) -> Command {
        let mut command =
            Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../infra/local.sh"));
        command.arg(action).envs(&self.variables);
        command
    }
}

impl Default for Stack {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        let _ = self.script_command("kill").status();
        if std::thread::panicking() {
            eprintln!("the logs are in {}/logs", self.path().display());
            self.directory.disable_cleanup(true);
        }
    }
}

/// `CODEWAKE_LOCAL_BIN`, or else the folder of the profile that this test was built with.
pub fn binaries() -> PathBuf {
    if let Some(folder) = std::env::var_os("CODEWAKE_LOCAL_BIN") {
        return folder.into();
    }
    let test = std::env::current_exe().unwrap();
    test.ancestors().nth(2).unwrap().to_owned()
}

/// What a command that must succeed prints.
pub fn stdout(command: &mut Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    let arguments: Vec<_> = command.get_args().collect();
    assert!(
        status.success(),
        "{arguments:?}: {}",
        String::from_utf8_lossy(&stderr)
    );
    String::from_utf8(stdout).unwrap()
}
