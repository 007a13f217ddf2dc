//! `callers`, `callees`, `refs` and `impls`.

use anyhow::Result;
use codewake_contracts::graph::NodeKind;
use codewake_query::answer::{CallSite, Implementation, Listing, Neighbour};
use codewake_query::{Snapshot, Use};
use itertools::Itertools;

use super::subject::{Subject, SymbolArgs};
use crate::printout::Printout;
use crate::render::{node_row, qualified};
use crate::session::Session;
use crate::text::{Text, count, dim};

const LINES_SHOWN: usize = 6;

#[derive(clap::Args)]
pub struct UsersArgs {
    #[command(flatten)]
    symbol: SymbolArgs,

    /// Also look in the other indexed repositories
    #[arg(long)]
    all_repos: bool,
}

impl UsersArgs {
    fn widen(
        &self,
        users: Listing<Neighbour>,
        subject: &Subject,
        how: Use,
    ) -> Result<Listing<Neighbour>> {
        if !self.all_repos {
            return Ok(users);
        }
        let others = subject.session.repositories()?;
        Ok((subject.snapshot).with_users_elsewhere(users, &subject.symbol, how, &others)?)
    }
}

pub fn callers(args: UsersArgs, session: &Session) -> Result<()> {
    let subject = Subject::open(&args.symbol, session)?;
    let callers = (subject.snapshot).callers(&subject.symbol, "`codewake refs`")?;
    print(
        &subject,
        args.widen(callers, &subject, Use::Call)?,
        "caller",
    )
}

pub fn callees(args: SymbolArgs, session: &Session) -> Result<()> {
    let subject = Subject::open(&args, session)?;
    let callees = subject.snapshot.callees(&subject.symbol)?;
    print(&subject, callees, "callee")
}

pub fn references(args: UsersArgs, session: &Session) -> Result<()> {
    let subject = Subject::open(&args.symbol, session)?;
    let users = subject.snapshot.references(&subject.symbol)?;
    print(
        &subject,
        args.widen(users, &subject, Use::Reference)?,
        "user",
    )
}

pub fn impls(args: SymbolArgs, session: &Session) -> Result<()> {
    let subject = Subject::open(&args, session)?;
    let found = subject.snapshot.impls(&subject.symbol)?;

    let implementers = found.items.iter().filter(|item| item.implementer).count();
    let is_interface =
        |item: &Implementation| item.implementer || item.symbol.kind != NodeKind::Class;
    let base = if found.items.iter().all(is_interface) {
        "interface"
    } else {
        "type"
    };
    let summary = match (implementers, found.total - implementers) {
        (0, 0) if subject.node.kind != NodeKind::Interface => {
            "no implementers, and implements nothing".to_owned()
        }
        (_, 0) => count(implementers, "implementer"),
        (0, interfaces) => format!("implements {}", count(interfaces, base)),
        (_, interfaces) => format!(
            "{}, and implements {}",
            count(implementers, "implementer"),
            count(interfaces, base)
        ),
    };
    subject.print(found, summary, |out, item| node_row(out, &item.symbol))
}

fn print(subject: &Subject, neighbours: Listing<Neighbour>, noun: &str) -> Result<()> {
    let indirect = neighbours
        .items
        .iter()
        .filter(|item| item.via_interface)
        .count();
    let mut summary = count(neighbours.total, noun);
    if indirect > 0 {
        summary += &format!(", {indirect} through an interface");
    }
    match neighbours.items.iter().filter(|item| item.by_name).count() {
        0 => {}
        all if all == neighbours.total => summary += ", guessed by name",
        some => summary += &format!(", {some} guessed by name"),
    }
    subject.print(neighbours, summary, |out, item| {
        row(out, item, &subject.snapshot)
    })
}

fn row(out: &Printout, neighbour: &Neighbour, snapshot: &Snapshot) -> Vec<Text> {
    let own = snapshot.repository().id().as_str();
    let elsewhere = neighbour.repo_id.as_deref().filter(|&id| id != own);
    // Another repository's paths do not start from the working directory.
    let root = Printout::default();
    let out = if elsewhere.is_some() { &root } else { out };

    let Some((first, others)) = neighbour.sites.split_first() else {
        let mut row = vec![qualified(&neighbour.symbol), out.place(&neighbour.symbol)];
        row.extend(
            neighbour
                .via_interface
                .then(|| dim("through an unnamed interface")),
        );
        return row;
    };

    let mut remarks = Vec::from_iter(elsewhere.map(|id| format!("in {id}")));
    if elsewhere.is_some() && neighbour.by_name {
        remarks.push("by name".to_owned());
    }
    if !others.is_empty() {
        remarks.push(format!("also {}", other_sites(out, first, others)));
    }
    remarks.extend(interfaces(neighbour, snapshot));

    vec![
        qualified(&neighbour.symbol),
        out.location(&first.file, first.line),
        dim(remarks.join("; ")),
    ]
}

/// A site in the same file as the `first` is shown by its line alone.
fn other_sites(out: &Printout, first: &CallSite, others: &[CallSite]) -> String {
    let shown = others.iter().take(LINES_SHOWN).map(|site| {
        if site.file == first.file {
            site.line.to_string()
        } else {
            format!("{}:{}", out.path(&site.file), site.line)
        }
    });
    let more = (others.len() > LINES_SHOWN).then(|| format!("{} more", others.len() - LINES_SHOWN));
    shown.chain(more).join(", ")
}

/// A remark for each interface's method that its calls go through.
fn interfaces(neighbour: &Neighbour, snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let methods = (neighbour.sites.iter()).filter_map(|site| site.through.as_deref());
    methods.unique().map(|method| match snapshot.find(method) {
        Ok(method) if method == neighbour.symbol => "interface method".to_owned(),
        Ok(method) => format!("through {}", qualified(&method).render(false)),
        Err(_) => format!("through {method}"),
    })
}
