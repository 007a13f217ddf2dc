//! Measures the `symbol` and `callers` routes under 32 clients while a sync is running.
//!
//! ```text
//! cargo run --release -p codewake-tests --example api_latency -- target/release/codewake PATH
//! ```
//!
//! The repository at PATH is imported from a git server on loopback. Clients start once its tip can
//! be queried, and stop when the sync of its history ends.

use std::error::Error;
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use codewake_tests::GitServer;
use serde_json::{Value, json};

const CLIENTS: u64 = 32;
const ROUTES: [&str; 2] = ["symbol", "callers"];
const POLL: Duration = Duration::from_millis(200);

/// The load slows the sync, and this is long enough to see the tail.
const LONGEST: Duration = Duration::from_secs(30);

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

struct Client {
    agent: ureq::Agent,
    repo: String,
    bearer: String,
}

impl Client {
    fn new(repo: &str, bearer: &str) -> Self {
        let agent = ureq::Agent::config_builder().proxy(None).build().into();
        Self {
            agent,
            repo: repo.to_owned(),
            bearer: bearer.to_owned(),
        }
    }

    fn get(&self, route: &str, symbol: &str) -> Result<Vec<u8>> {
        let request = self
            .agent
            .get(format!("{}{route}", self.repo))
            .query("symbol", symbol);
        let mut body = request
            .header("Authorization", &self.bearer)
            .call()?
            .into_body();
        Ok(body.with_config().limit(u64::MAX).read_to_vec()?)
    }

    fn state(&self) -> Result<Value> {
        Ok(serde_json::from_slice(&self.get("", "")?)?)
    }

    /// The id of every function and method.
    fn symbols(&self) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for row in serde_json::Deserializer::from_slice(&self.get("/export", "")?).into_iter() {
            let row: Value = row?;
            if row["kind"] == "function" || row["kind"] == "method" {
                ids.extend(row["id"].as_str().map(str::to_owned));
            }
        }
        Ok(ids)
    }

    /// Asks about random symbols without a pause, and returns the latencies of each route.
    fn hammer(
        &self,
        symbols: &[String],
        seed: u64,
        stop: &AtomicBool,
    ) -> Result<[Vec<Duration>; 2]> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut latencies = [Vec::new(), Vec::new()];

        while !stop.load(Ordering::Relaxed) {
            for (route, latencies) in ROUTES.iter().zip(&mut latencies) {
                let started = Instant::now();
                self.get(
                    &format!("/{route}"),
                    &symbols[random.usize(..symbols.len())],
                )?;
                latencies.push(started.elapsed());
            }
        }
        Ok(latencies)
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [binary, repository] = arguments.as_slice() else {
        return Err("usage: api_latency CODEWAKE_BINARY REPOSITORY".into());
    };

    let (home, host) = (tempfile::tempdir()?, GitServer::start());
    let url = host.serve("bench/repo", &Path::new(repository).canonicalize()?);
    let mut server = Server(
        Command::new(binary)
            .args(["--json", "serve", "--listen", "0"])
            .env("CODEWAKE_HOME", home.path())
            .env("CODEWAKE_GIT_HOSTS", host.host())
            .env("CODEWAKE_GIT_TIMEOUT_SECONDS", "600")
            .env("RUST_LOG", "warn")
            .stdout(Stdio::piped())
            .spawn()?,
    );

    let watcher = import(&mut server, &url)?;
    let symbols = watcher.symbols()?;
    let is_syncing = || {
        watcher
            .state()
            .is_ok_and(|state| state["sync_status"] == "running")
    };
    if symbols.is_empty() || !is_syncing() {
        return Err("this needs a Go repository whose history takes a while to sync".into());
    }

    let (stop, started) = (AtomicBool::new(false), Instant::now());
    let latencies = thread::scope(|scope| {
        let start = |seed| {
            let (client, symbols, stop) =
                (Client::new(&watcher.repo, &watcher.bearer), &symbols, &stop);
            scope.spawn(move || client.hammer(symbols, seed, stop))
        };
        let clients: Vec<_> = (0..CLIENTS).map(start).collect();

        while is_syncing() && started.elapsed() < LONGEST {
            thread::sleep(POLL);
        }
        stop.store(true, Ordering::Relaxed);
        clients
            .into_iter()
            .map(|client| client.join().unwrap())
            .collect::<Result<Vec<_>>>()
    })?;

    let (seconds, progress) = (
        started.elapsed().as_secs_f64(),
        &watcher.state()?["last_sync"]["progress"],
    );
    println!(
        "{CLIENTS} clients, {} symbols, {seconds:.1} s; the sync at the end: {progress}",
        symbols.len()
    );
    println!("route     requests   p50 ms   p90 ms   p99 ms   max ms");
    for (index, route) in ROUTES.iter().enumerate() {
        report(
            route,
            latencies
                .iter()
                .flat_map(|client| client[index].clone())
                .collect(),
        );
    }
    Ok(())
}

/// Signs in, creates a library on `url`, and waits until its tip can be queried.
fn import(server: &mut Server, url: &str) -> Result<Client> {
    let output = BufReader::new(server.0.stdout.take().ok_or("no output")?);
    let greeting: Value = serde_json::Deserializer::from_reader(output)
        .into_iter()
        .next()
        .ok_or("no server")??;
    let link = greeting["sign_in_url"]
        .as_str()
        .and_then(|link| link.split_once("/#key="));
    let (origin, key) = link.ok_or("no sign-in link")?;

    let mut client = Client::new("", &format!("Bearer {key}"));
    let request = client
        .agent
        .post(format!("{origin}/v1/libraries"))
        .header("Authorization", &client.bearer);
    let library = json!({ "name": "Benchmark", "source": { "kind": "public", "url": url } });
    let library: Value = request.send_json(library)?.body_mut().read_json()?;
    client.repo = format!(
        "{origin}/v1/repos/{}",
        library["id"].as_str().ok_or("no id")?
    );

    loop {
        let state = client.state()?;
        match state["last_sync"]["error"].as_str() {
            Some(error) => return Err(error.into()),
            None if state["commit_sha"].is_string() => return Ok(client),
            None => thread::sleep(POLL),
        }
    }
}

fn report(route: &str, mut latencies: Vec<Duration>) {
    latencies.sort();
    let [p50, p90, p99, max] = [50, 90, 99, 100].map(|percent| {
        let rank = (latencies.len() * percent).div_ceil(100);
        latencies[rank - 1].as_secs_f64() * 1e3
    });
    println!(
        "{route:<9} {:>8} {p50:>8.1} {p90:>8.1} {p99:>8.1} {max:>8.1}",
        latencies.len()
    );
}
