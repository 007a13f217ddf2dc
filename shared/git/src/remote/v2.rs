//! The two commands of git's protocol v2 that a mirror needs: `ls-refs` and `fetch`.

use std::io::{Read, Write};

use git2::{Indexer, Oid};

use super::Budget;
use super::http::Endpoint;
use super::packet::{Packets, command, complaint};
use super::refs::{MAX_LISTING_BYTES, Refs};
use crate::mirror::BareDir;
use crate::{GitError, Result, object_id};

const PACK_BAND: u8 = 1;
const ERROR_BAND: u8 = 3;

pub(super) struct Server {
    endpoint: Box<Endpoint>,
    can_deepen: bool,
    can_filter: bool,
}

/// What one `fetch` asks for.
#[derive(Default)]
pub(super) struct Wish {
    pub wants: Vec<Oid>,
    pub haves: Vec<Oid>,
    /// No history and no blobs, as far as the server can leave them out.
    pub tip_only: bool,
}

impl Server {
    pub fn new(endpoint: Box<Endpoint>, capabilities: &[String]) -> Result<Self> {
        let value = |key: &str| capabilities.iter().find_map(|line| line.strip_prefix(key));
        if value("object-format=").is_some_and(|format| format != "sha1") {
            return Err(endpoint.unsupported("it uses SHA-256 ids, so clone it and index the path"));
        }

        let offers = |feature| {
            value("fetch=")
                .unwrap_or_default()
                .split(' ')
                .any(|it| it == feature)
        };
        Ok(Self {
            can_deepen: offers("shallow"),
            can_filter: offers("filter"),
            endpoint,
        })
    }

    pub fn list(&self, git_ref: Option<&str>) -> Result<Refs> {
        let prefixes = Refs::prefixes(git_ref)
            .into_iter()
            .map(|name| format!("ref-prefix {name}"));
        let arguments = ["peel", "symrefs"]
            .map(str::to_owned)
            .into_iter()
            .chain(prefixes);
        let answer = self.endpoint.post(&command("ls-refs", arguments))?;

        let mut packets = Packets::new(answer.take(MAX_LISTING_BYTES));
        let mut refs = Refs::default();
        while let Some(line) = self.next_line(&mut packets)? {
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

    /// Adds one pack to the mirror.
    pub fn fetch(&self, bare: &BareDir, wish: &Wish, budget: &mut Budget) -> Result<()> {
        let mut shallow = bare.state()?.shallow;

        let mut arguments = ["thin-pack", "ofs-delta", "no-progress"]
            .map(str::to_owned)
            .to_vec();
        arguments.extend(wish.wants.iter().map(|id| format!("want {id}")));
        arguments.extend(wish.haves.iter().map(|id| format!("have {id}")));
        if self.can_deepen && !wish.haves.is_empty() {
            arguments.extend(shallow.iter().map(|id| format!("shallow {id}")));
        }
        if self.can_deepen && wish.tip_only {
            arguments.push("deepen 1".to_owned());
        }
        if self.can_filter && wish.tip_only {
            arguments.push("filter blob:none".to_owned());
        }
        arguments.push("done".to_owned());

        let mut packets = Packets::new(self.endpoint.post(&command("fetch", arguments))?);
        loop {
            let line = self.next_line(&mut packets)?;
            let line = line.ok_or_else(|| self.endpoint.unreachable("it sent no pack"))?;
            if line == "packfile" {
                break;
            }
            if let Some(id) = line.strip_prefix("shallow ") {
                shallow.insert(self.id(id)?.to_string());
            }
        }

        // Before the pack, so that its oldest commits are never seen with parents that are absent.
        bare.set_shallow(&shallow)?;
        self.receive_pack(bare, packets, budget)
    }

    fn receive_pack(
        &self,
        bare: &BareDir,
        mut packets: Packets,
        budget: &mut Budget,
    ) -> Result<()> {
        let git = bare.open()?;
        let objects = git.odb()?;
        let directory = bare.pack_directory();
        let mut indexer = Indexer::new(Some(&objects), &directory, 0, false)?;

        while let Some(data) = packets
            .next()
            .map_err(|error| self.endpoint.broken(error))?
        {
            match data.split_first() {
                Some((&PACK_BAND, bytes)) => {
                    budget.spend(bytes.len() as u64)?;
                    indexer.write_all(bytes).map_err(GitError::io(&directory))?;
                }
                Some((&ERROR_BAND, message)) => {
                    return Err(self.endpoint.broken(complaint(message)));
                }
                _ => {}
            }
        }

        indexer.commit()?;
        Ok(())
    }

    fn next_line(&self, packets: &mut Packets) -> Result<Option<String>> {
        packets
            .next_line()
            .map_err(|error| self.endpoint.broken(error))
    }

    fn id(&self, digits: &str) -> Result<Oid> {
        object_id(digits).map_err(|_| self.endpoint.unreachable("it sent a malformed object id"))
    }
}
