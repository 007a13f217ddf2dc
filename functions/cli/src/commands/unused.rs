//! `unused`: the declarations that can be deleted.

use anyhow::Result;

use crate::limit::Limit;
use crate::render::node_row;
use crate::session::Session;

const SCREENFUL: usize = 50;

pub fn run(limit: Limit, session: &Session) -> Result<()> {
    let unused = session.snapshot()?.unused()?;
    let is_empty = unused.total == 0;

    let limit = limit.resolve(session.json, SCREENFUL);
    session.print_list(unused.cut(limit), |out, items| {
        if is_empty {
            out.line("Nothing is known to be unused.");
        }
        out.rows(items, |out, item| node_row(out, &item.symbol));
    })
}
