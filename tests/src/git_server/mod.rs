//! Real git servers on loopback: `git http-backend` behind a front that can misbehave, and
//! `git daemon`.

mod daemon;
mod listener;
mod request;

use std::collections::HashMap;
use std::io::{self, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex};

pub use self::daemon::GitDaemon;
use self::listener::Listener;
use self::request::Request;
use crate::git;

/// How a [`GitServer`] treats every request.
#[derive(Clone, Default)]
pub enum Behaviour {
    #[default]
    Open,
    /// 401, unless the password of the request's Basic login passes.
    Guarded(Arc<dyn Fn(&str) -> bool + Send + Sync>),
    /// This status and no body.
    Status(u16),
    /// 302 to the same path at this origin, such as `http://127.0.0.1:8080`.
    Redirect(String),
    /// Reads the request and never answers.
    Silent,
    /// Lists refs, but hangs up halfway through a pack.
    Cut,
    /// Lets the repository be discovered, and answers the requests that follow with 401.
    Throttled,
    /// Answers the requests of this command with an `ERR` line.
    Complaining(&'static str),
}

impl Behaviour {
    /// Demands exactly this token.
    pub fn token(token: &str) -> Self {
        let token = token.to_owned();
        Self::Guarded(Arc::new(move |password| password == token))
    }
}

/// A request that a [`GitServer`] received.
#[derive(Clone, Debug)]
pub struct Served {
    /// `discover`, `ls-refs` or `fetch`.
    pub command: &'static str,
    pub password: Option<String>,
    /// The size of git's answer.
    pub bytes: usize,
}

#[derive(Default)]
struct Site {
    repositories: HashMap<String, PathBuf>,
    behaviour: Behaviour,
    without_filter: bool,
    without_v2: bool,
    log: Vec<Served>,
}

/// Smart HTTP, until it is dropped.
pub struct GitServer {
    listener: Listener,
    site: Arc<Mutex<Site>>,
}

impl GitServer {
    pub fn start() -> Self {
        let site = Arc::<Mutex<Site>>::default();
        let shared = site.clone();
        Self {
            listener: Listener::start(move |stream| answer(stream, &shared)),
            site,
        }
    }

    /// Serves the repository at `path` as `name`, with or without `.git`, and returns its URL.
    pub fn serve(&self, name: &str, path: &Path) -> String {
        self.site
            .lock()
            .unwrap()
            .repositories
            .insert(name.to_owned(), path.to_owned());
        format!("{}/{name}", self.origin())
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.host())
    }

    /// `127.0.0.1:PORT`, as `CODEWAKE_GIT_HOSTS` takes it.
    pub fn host(&self) -> String {
        self.listener.address.to_string()
    }

    pub fn behave(&self, behaviour: Behaviour) {
        self.site.lock().unwrap().behaviour = behaviour;
    }

    /// Stops offering partial clones.
    pub fn without_filter(self) -> Self {
        self.site.lock().unwrap().without_filter = true;
        self
    }

    /// Speaks only the original protocol.
    pub fn without_v2(self) -> Self {
        self.site.lock().unwrap().without_v2 = true;
        self
    }

    /// The requests since the last call.
    pub fn take_log(&self) -> Vec<Served> {
        std::mem::take(&mut self.site.lock().unwrap().log)
    }
}

fn answer(mut stream: TcpStream, site: &Mutex<Site>) -> io::Result<()> {
    let request = Request::read(&stream)?;
    let (command, password) = (request.command(), request.password());
    let behaviour = site.lock().unwrap().behaviour.clone();

    let (head, body) = match &behaviour {
        Behaviour::Silent => return io::copy(&mut stream, &mut io::sink()).map(drop),
        Behaviour::Status(status) => (format!("{status} Refused"), Vec::new()),
        Behaviour::Redirect(origin) => (
            format!("302 Found\r\nLocation: {origin}{}", request.target),
            Vec::new(),
        ),
        Behaviour::Guarded(passes) if !password.as_deref().is_some_and(&**passes) => (
            "401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"git\"".to_owned(),
            Vec::new(),
        ),
        Behaviour::Throttled if command != "discover" => {
            ("401 Unauthorized".to_owned(), Vec::new())
        }
        Behaviour::Complaining(refused) if *refused == command => {
            let (head, _) = run_backend(&request, site)?;
            (head, b"0016ERR access denied\n".to_vec())
        }
        _ => run_backend(&request, site)?,
    };
    site.lock().unwrap().log.push(Served {
        command,
        password,
        bytes: body.len(),
    });

    let is_cut = matches!(behaviour, Behaviour::Cut) && command == "fetch";
    write!(
        stream,
        "HTTP/1.1 {head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    )?;
    stream.write_all(&body[..if is_cut { body.len() / 2 } else { body.len() }])
}

/// The status with the headers, and the body.
fn run_backend(request: &Request, site: &Mutex<Site>) -> io::Result<(String, Vec<u8>)> {
    let (path, query) = request
        .target
        .split_once('?')
        .unwrap_or((&request.target, ""));
    let service = if request.method == "GET" {
        "/info/refs"
    } else {
        "/git-upload-pack"
    };
    // As a proxy, it is asked for a whole URL.
    let origin = format!("http://{}", request.header("host"));
    let name = path
        .trim_start_matches(&origin)
        .trim_end_matches(service)
        .trim_end_matches(".git")
        .trim_start_matches('/');

    let mut backend = git();
    {
        let site = site.lock().unwrap();
        let Some(repository) = site.repositories.get(name) else {
            return Ok(("404 Not Found".to_owned(), Vec::new()));
        };
        let filter = format!("uploadpack.allowFilter={}", !site.without_filter);
        let protocol = match site.without_v2 {
            true => "",
            false => request.header("git-protocol"),
        };
        let translated = format!("{}{service}", repository.display());
        backend
            .args(["-c", &filter, "http-backend"])
            .env("PATH_TRANSLATED", translated)
            .env("GIT_PROTOCOL", protocol);
    }

    let mut child = backend
        .env("GIT_HTTP_EXPORT_ALL", "1")
        .env("REQUEST_METHOD", &request.method)
        .env("QUERY_STRING", query)
        .env("CONTENT_TYPE", request.header("content-type"))
        .env("CONTENT_LENGTH", request.body.len().to_string())
        .env("HTTP_CONTENT_ENCODING", request.header("content-encoding"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    child.stdin.take().unwrap().write_all(&request.body)?;

    let mut output = child.wait_with_output()?.stdout;
    let end = output.windows(4).position(|bytes| bytes == b"\r\n\r\n");
    let body = output.split_off(end.ok_or(io::ErrorKind::UnexpectedEof)? + 4);

    let headers = String::from_utf8_lossy(&output).trim_end().to_owned();
    let head = headers.strip_prefix("Status: ").map(str::to_owned);
    Ok((head.unwrap_or_else(|| format!("200 OK\r\n{headers}")), body))
}
