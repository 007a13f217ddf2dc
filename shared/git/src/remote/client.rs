//! Our own client of git's protocol, v2 and the original: it lists refs and fetches a pack.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};

use git2::{Indexer, Oid};

use super::packet::{Packets, command, complaint, upload_request};
use super::peer::Peer;
use super::refs::{MAX_LISTING_BYTES, Refs};
use super::{Breadth, Budget, Wish};
use crate::mirror::BareDir;
use crate::{GitError, Result, object_id};

const PACK_BAND: u8 = 1;
const ERROR_BAND: u8 = 3;

/// Carries one request to a server that has been discovered, and gives its answer.
pub(super) trait Connection: Send + Sync {
    fn send(&self, request: &[u8]) -> Result<Box<dyn Read>>;
}

/// A server that has answered for the repository.
pub(super) struct Discovered {
    pub connection: Box<dyn Connection>,
    /// Its [`advertisement`].
    pub advertised: Vec<String>,
}

pub(super) struct Client {
    peer: Peer,
    connection: Box<dyn Connection>,
    is_v2: bool,
    /// What it offers a fetch.
    features: Vec<String>,
    /// Where the server's own history ends, which the original protocol tells up front.
    boundary: Vec<String>,
}

/// The lines that a server opens with: its capabilities, and in the original protocol its refs.
pub(super) fn advertisement(answer: impl Read + 'static) -> io::Result<Vec<String>> {
    let mut packets = Packets::new(answer.take(MAX_LISTING_BYTES));

    let mut upcoming = packets.next_line()?;
    if (upcoming.as_ref()).is_some_and(|line| line.starts_with("# service=")) {
        packets.next_line()?;
        upcoming = packets.next_line()?;
    }

    let mut lines = Vec::new();
    while let Some(line) = upcoming {
        lines.push(line);
        upcoming = packets.next_line()?;
    }
    Ok(lines)
}

impl Client {
    /// Takes up a server, and lists its refs.
    pub fn list(peer: Peer, server: Discovered, git_ref: Option<&str>) -> Result<(Self, Refs)> {
        let advertised = server.advertised;
        let is_v2 = advertised.first().is_some_and(|line| line == "version 2");
        let features = advertised.iter().filter_map(|line| match is_v2 {
            true => Some(line.strip_prefix("fetch=").unwrap_or(line)),
            false => line.split('\0').nth(1),
        });
        let features = features.flat_map(|words| words.split(' '));
        let boundary = (advertised.iter()).filter_map(|line| line.strip_prefix("shallow "));

        let client = Self {
            peer,
            connection: server.connection,
            is_v2,
            features: features.map(str::to_owned).collect(),
            boundary: boundary.map(str::to_owned).collect(),
        };
        if client.offers("object-format=sha256") {
            return Err(client.peer.unsupported(super::SHA_256));
        }

        let refs = match is_v2 {
            true => client.ls_refs(git_ref)?,
            false => Refs::advertised(&advertised),
        };
        Ok((client, refs))
    }

    /// Adds one pack to the mirror.
    pub fn fetch(&self, bare: &BareDir, wish: &Wish, budget: &mut Budget) -> Result<()> {
        let mut shallow = bare.state()?.shallow;
        let answer = self.connection.send(&self.fetch_request(wish, &shallow))?;
        for id in &self.boundary {
            shallow.insert(self.id(id)?.to_string());
        }

        let git = bare.open()?;
        let objects = git.odb()?;
        let directory = bare.pack_directory();
        let mut indexer = Indexer::new(Some(&objects), &directory, 0, false)?;

        let mut packets = Packets::new(answer);
        let mut has_begun = false;
        loop {
            match packets.next().map_err(|error| self.peer.broken(error))? {
                Some([PACK_BAND, bytes @ ..]) => {
                    has_begun = true;
                    budget.spend(bytes.len() as u64)?;
                    indexer.write_all(bytes).map_err(GitError::io(&directory))?;
                }
                Some([ERROR_BAND, message @ ..] | [b'E', b'R', b'R', b' ', message @ ..]) => {
                    return Err(self.peer.broken(complaint(message)));
                }
                Some(line) => {
                    if let Some(id) = line.strip_prefix(b"shallow ") {
                        shallow.insert(self.id(String::from_utf8_lossy(id).trim())?.to_string());
                    }
                }
                None if has_begun => break,
                None if self.is_v2 => return Err(self.peer.unreachable("it sent no pack")),
                // The original protocol ends its list of shallow commits so.
                None => {}
            }
        }

        // Before the pack, so that its oldest commits are never seen with parents that are absent.
        bare.set_shallow(&shallow)?;
        indexer.commit()?;
        Ok(())
    }

    fn ls_refs(&self, git_ref: Option<&str>) -> Result<Refs> {
        let mut arguments = vec!["peel".to_owned(), "symrefs".to_owned()];
        let prefixes = Refs::prefixes(git_ref).into_iter();
        arguments.extend(prefixes.map(|name| format!("ref-prefix {name}")));
        let answer = self.connection.send(&command("ls-refs", &arguments))?;

        let mut packets = Packets::new(answer.take(MAX_LISTING_BYTES));
        let mut refs = Refs::default();
        while let Some(line) = (packets.next_line()).map_err(|error| self.peer.broken(error))? {
            let mut words = line.split(' ');
            let id = self.id(words.next().unwrap_or_default())?;
            let name = words.next().unwrap_or_default();
            refs.add(name, id);

            for attribute in words {
                match attribute.split_once(':') {
                    Some(("peeled", peeled)) => refs.peel(name, self.id(peeled)?),
                    Some(("symref-target", branch)) => refs.point(name, branch),
                    _ => {}
                }
            }
        }
        Ok(refs)
    }

    fn fetch_request(&self, wish: &Wish, shallow: &BTreeSet<String>) -> Vec<u8> {
        let mut wanted: Vec<_> = wish.wants.iter().map(|id| format!("want {id}")).collect();
        let mut had: Vec<_> = wish.haves.iter().map(|id| format!("have {id}")).collect();
        had.push("done".to_owned());

        if self.offers("shallow") && !wish.haves.is_empty() {
            wanted.extend(shallow.iter().map(|id| format!("shallow {id}")));
        }
        if self.offers("shallow") && wish.breadth.is_one_commit() {
            wanted.push("deepen 1".to_owned());
        }
        // The original protocol would not let the blobs be asked for afterwards.
        if self.is_v2 && self.offers("filter") && wish.breadth == Breadth::Trees {
            wanted.push("filter blob:none".to_owned());
        }

        let options = ["thin-pack", "ofs-delta", "no-progress"];
        if self.is_v2 {
            let options = options.map(str::to_owned).to_vec();
            return command("fetch", &[options, wanted, had].concat());
        }

        let offered = options.into_iter().filter(|option| self.offers(option));
        let options: Vec<_> = offered.chain(["side-band-64k"]).collect();
        if let Some(first) = wanted.first_mut() {
            *first += &format!(" {}", options.join(" "));
        }
        upload_request(&wanted, &had)
    }

    fn offers(&self, feature: &str) -> bool {
        self.features.iter().any(|offered| offered == feature)
    }

    fn id(&self, digits: &str) -> Result<Oid> {
        object_id(digits).map_err(|_| self.peer.unreachable("it sent a malformed object id"))
    }
}
