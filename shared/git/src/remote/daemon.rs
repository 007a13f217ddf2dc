//! `git://`: a plain connection, which opens with the server's advertisement.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::client::{Connection, Discovered, advertisement};
use super::packet::line;
use super::peer::Peer;
use crate::{FetchRules, RemoteUrl, Result};

const DEFAULT_PORT: u16 = 9418;

struct Daemon {
    peer: Peer,
    url: Url,
    timeout: Duration,
}

pub(super) fn discover(url: &RemoteUrl, rules: &FetchRules) -> Result<Discovered> {
    let daemon = Daemon {
        peer: Peer(url.to_string()),
        url: url.as_url().clone(),
        timeout: rules.timeout,
    };

    // With no status to give, it denies a repository by an `ERR` line in place of the advertisement.
    let (_, advertised) = daemon.open().map_err(|error| {
        let denial = daemon.peer.absent_if_said(&error.to_string());
        denial.unwrap_or_else(|| daemon.peer.broken(error))
    })?;
    Ok(Discovered {
        connection: Box::new(daemon),
        advertised,
    })
}

impl Daemon {
    fn open(&self) -> io::Result<(TcpStream, Vec<String>)> {
        let mut stream = self.connect()?;
        stream.set_read_timeout(Some(self.timeout))?;
        stream.set_write_timeout(Some(self.timeout))?;

        let path = percent_decode_str(self.url.path()).decode_utf8_lossy();
        let host = &self.url[Position::BeforeHost..Position::AfterPort];
        let greeting = format!("git-upload-pack {path}\0host={host}\0\0version=2\0");
        stream.write_all(&line(&greeting))?;

        let advertised = advertisement(stream.try_clone()?)?;
        Ok((stream, advertised))
    }

    fn connect(&self) -> io::Result<TcpStream> {
        let mut connected = Err(io::Error::other("its name has no address"));
        for address in self.url.socket_addrs(|| Some(DEFAULT_PORT))? {
            connected = connected.or_else(|_| TcpStream::connect_timeout(&address, self.timeout));
        }
        connected
    }
}

impl Connection for Daemon {
    fn send(&self, request: &[u8]) -> Result<Box<dyn Read>> {
        let sent =
            (self.open()).and_then(|(mut stream, _)| stream.write_all(request).map(|()| stream));
        Ok(Box::new(sent.map_err(|error| self.peer.broken(error))?))
    }
}
