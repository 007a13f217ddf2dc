//! What the commands that take a symbol share: the argument, and a list under the symbol's name.

use anyhow::Result;
use codewake_contracts::graph::Node;
use codewake_query::Snapshot;
use codewake_query::answer::Listing;
use serde::Serialize;

use crate::limit::Limit;
use crate::printout::Printout;
use crate::render::qualified;
use crate::session::Session;
use crate::text::Text;

const SCREENFUL: usize = 50;

#[derive(clap::Args)]
pub struct SymbolArgs {
    /// JSON, Context.JSON, gin.Context.JSON, (*Context).JSON, context.go:1255 or a node id
    symbol: String,

    #[command(flatten)]
    limit: Limit,
}

/// The symbol that a command asks about, in the snapshot that it asks.
pub struct Subject<'a> {
    pub snapshot: Snapshot,
    pub symbol: String,
    pub node: Node,
    pub limit: usize,
    pub session: &'a Session,
}

impl<'a> Subject<'a> {
    pub fn open(args: &SymbolArgs, session: &'a Session) -> Result<Self> {
        let snapshot = session.snapshot()?;
        let symbol = session.rooted(&args.symbol);

        Ok(Self {
            node: snapshot.find(&symbol)?,
            limit: args.limit.resolve(session.json, SCREENFUL),
            snapshot,
            symbol,
            session,
        })
    }

    pub fn title(&self, out: &Printout, summary: &str) -> Text {
        qualified(&self.node) + "  " + out.place(&self.node) + "  " + summary
    }

    pub fn print<Item: Serialize>(
        &self,
        listing: Listing<Item>,
        summary: String,
        row: impl Fn(&Printout, &Item) -> Vec<Text>,
    ) -> Result<()> {
        self.session
            .print_list(listing.cut(self.limit), |out, items| {
                out.heading(self.title(out, &summary));
                out.rows(items, row);
            })
    }
}
