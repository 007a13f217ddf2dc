//! As much of an HTTP request as git's clients send.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};
use std::net::TcpStream;

use base64::prelude::{BASE64_STANDARD, Engine};

pub(super) struct Request {
    pub method: String,
    pub target: String,
    /// By lower-case name.
    headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty());

        let start = lines.next().unwrap_or_default();
        let mut words = start.split(' ').map(str::to_owned);
        let headers = lines.filter_map(|line| {
            let (name, value) = line.split_once(':')?;
            Some((name.to_ascii_lowercase(), value.trim().to_owned()))
        });

        let mut request = Self {
            method: words.next().unwrap_or_default(),
            target: words.next().unwrap_or_default(),
            headers: headers.collect(),
            body: Vec::new(),
        };
        request
            .body
            .resize(request.header("content-length").parse().unwrap_or(0), 0);
        reader.read_exact(&mut request.body)?;
        Ok(request)
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn password(&self) -> Option<String> {
        let pair = BASE64_STANDARD
            .decode(self.header("authorization").strip_prefix("Basic ")?)
            .ok()?;
        Some(String::from_utf8(pair).ok()?.split_once(':')?.1.to_owned())
    }

    pub fn command(&self) -> &'static str {
        match self.method.as_str() {
            "GET" => "discover",
            _ if String::from_utf8_lossy(&self.body).contains("command=ls-refs") => "ls-refs",
            _ => "fetch",
        }
    }
}
