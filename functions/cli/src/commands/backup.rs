//! `backup` and `restore`.

use std::path::PathBuf;

use anyhow::Result;

use crate::session::Session;
use crate::text::{bold, count, dim, plain};

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The file to write. It holds secrets, so only its owner can read it
    file: PathBuf,

    /// Leave out the records that are damaged, in place of failing
    #[arg(long)]
    skip_damaged: bool,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A file that `codewake backup` wrote
    file: PathBuf,

    /// Delete all that the store holds first
    #[arg(long)]
    force: bool,
}

pub fn backup(args: BackupArgs, session: &Session) -> Result<()> {
    let contents = session.backend()?.backup(&args.file, args.skip_damaged)?;

    for record in &contents.damaged {
        session.note(&format!("record {record} is damaged, and was left out"));
    }
    session.print(&contents, |out| {
        let extent = extent(contents.records, contents.sources);
        out.line(plain(format!("Saved {extent} to ")) + bold(args.file.display()));
    })
}

pub fn restore(args: RestoreArgs, session: &Session) -> Result<()> {
    let restored = codewake_pipeline::restore(&session.home()?, &args.file, args.force)?;

    if let Some(folder) = &restored.set_aside {
        session.note(&format!(
            "the damaged store has been moved to {}",
            folder.display()
        ));
    }
    for repo in &restored.unreachable {
        session.note(&format!(
            "{repo} is a local checkout, which the shared back end cannot read; \
             index its URL, and forget this one"
        ));
    }
    if restored.locked_tokens > 0 {
        session.note(&format!(
            "no key here opens {}; set CODEWAKE_SECRET_KEY as it was, or give the libraries their tokens again",
            count(restored.locked_tokens as usize, "stored token")
        ));
    }

    session.print(&restored, |out| {
        let extent = extent(restored.records, restored.sources);
        out.line(format!(
            "Restored {extent}, as of {:.0}",
            restored.backed_up_at
        ));
        out.line(dim(
            "Graphs and history are rebuilt by the server, or by the first question.",
        ));
    })
}

fn extent(records: u64, sources: u64) -> String {
    format!(
        "{} and {}",
        count(sources as usize, "source"),
        count((records - sources) as usize, "other record")
    )
}
