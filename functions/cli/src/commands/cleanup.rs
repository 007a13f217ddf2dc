//! `forget` and `gc`.

use std::collections::BTreeMap;

use anyhow::Result;
use codewake_ports::Remedy;
use codewake_store::{Collected, Owner};
use indicatif::HumanBytes;
use serde_json::json;

use crate::failure::Misuse;
use crate::mending::damage_in;
use crate::session::Session;
use crate::text::{Text, bold, count, dim, plain, yellow};

#[derive(clap::Args)]
pub struct ForgetArgs {
    /// An id from `codewake repos`, or the path or URL that was indexed
    #[arg(value_name = "ID")]
    name: String,
}

pub fn forget(args: ForgetArgs, session: &Session) -> Result<()> {
    let id = &match session.source_named(&args.name) {
        Ok(source) if source.owner == Owner::CommandLine => source.repo_id,
        Ok(source) => {
            return Err(Misuse::of(format!(
                "{} is the source of a library; delete the library instead",
                source.repo_id
            )));
        }
        Err(error) => match damage_in(&error).map(|damage| &damage.remedy) {
            Some(Remedy::Forget(id)) => id.clone(),
            _ => return Err(error),
        },
    };

    let backend = session.backend()?;
    backend.forget(id)?;
    backend.ports().records.compact()?;

    session.print(&json!({ "forgotten": id }), |out| {
        out.line(plain("Forgot ") + bold(id))
    })
}

pub fn gc(session: &Session) -> Result<()> {
    let backend = session.backend()?;
    let sources = match &session.repo {
        Some(name) => vec![session.source_named(name)?],
        None => backend.store().sources()?,
    };

    let mut collected = BTreeMap::new();
    for source in sources {
        collected.insert(source.repo_id.clone(), backend.gc(&source.repo_id)?);
    }
    backend.ports().records.compact()?;

    session.print(&collected, |out| {
        if collected.is_empty() {
            out.line("Nothing is indexed, so there is nothing to remove.");
        }
        out.table(
            collected
                .iter()
                .map(|(id, removed)| vec![bold(id), describe(*removed)]),
        );
    })
}

fn describe(collected: Option<Collected>) -> Text {
    match collected {
        None => yellow("left alone until a sync has finished"),
        Some(collected) if collected == Collected::default() => dim("nothing to remove"),
        Some(collected) => plain(format!(
            "removed {}, {}, {} and {} of objects",
            count(collected.snapshots as usize, "old snapshot"),
            count(collected.artifacts as usize, "file version"),
            count(collected.commits as usize, "unreachable commit"),
            HumanBytes(collected.object_bytes)
        )),
    }
}
