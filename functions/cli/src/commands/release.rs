//! `release`: each module's next version, with notes on its API.

use anyhow::Result;
use codewake_query::answer::{ModuleRelease, ReleaseNote};

use crate::limit::Limit;
use crate::printout::Printout;
use crate::render::{qualified, short_sha};
use crate::session::Session;
use crate::text::{Text, bold, cyan, plain, yellow};

const SCREENFUL: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// BASE..HEAD [default: from each module's last tag to HEAD]
    range: Option<String>,

    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    #[command(flatten)]
    limit: Limit,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    /// For release notes
    Markdown,
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    session.check_format(args.format, Format::Text)?;
    let release = session.repository()?.release(args.range.as_deref())?;
    if args.format == Format::Markdown {
        return session.write(&codewake_comment::release_notes(&release));
    }

    let limit = args.limit.resolve(session.json, SCREENFUL);
    session.print(&release, |out| {
        for module in &release.modules {
            describe(out, module, limit);
        }
    })
}

fn describe(out: &mut Printout, module: &ModuleRelease, limit: usize) {
    out.gap();
    out.line(bold(&module.name) + "  " + module.step());

    for (title, notes) in module.sections() {
        out.section(title, notes, limit, |_, note| row(note));
    }
    out.section("Not judged", &module.unjudged, limit, |out, found| {
        vec![cyan(out.path(&found.file)), plain(&found.reason)]
    });
}

fn row(note: &ReleaseNote) -> Vec<Text> {
    vec![
        yellow(note.commit_sha.as_deref().map_or("", short_sha)),
        qualified(&note.symbol),
        plain(note.reason.as_deref().unwrap_or_default()),
    ]
}
