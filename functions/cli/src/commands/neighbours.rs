//! `callers`, `callees`, `refs` and `impls`.

use anyhow::Result;
use codewake_contracts::graph::NodeKind;
use codewake_query::Snapshot;
use codewake_query::answer::{Listing, Neighbour};
use itertools::Itertools;

use super::subject::{Subject, SymbolArgs};
use crate::page::Page;
use crate::render::{node_row, qualified};
use crate::session::Session;
use crate::text::{Text, count, dim};

const LINES_SHOWN: usize = 6;

pub fn callers(args: SymbolArgs, session: &Session) -> Result<()> {
    let subject = Subject::open(&args, session)?;
    let callers = subject
        .snapshot
        .callers(&subject.symbol, "`codewake refs`")?;
    print(&subject, callers, "caller")
}

pub fn callees(args: SymbolArgs, session: &Session) -> Result<()> {
    let subject = Subject::open(&args, session)?;
    let callees = subject.snapshot.callees(&subject.symbol)?;
    print(&subject, callees, "callee")
}

pub fn references(args: SymbolArgs, session: &Session) -> Result<()> {
    let subject = Subject::open(&args, session)?;
    let users = subject.snapshot.references(&subject.symbol)?;
    print(&subject, users, "user")
}

pub fn impls(args: SymbolArgs, session: &Session) -> Result<()> {
    let subject = Subject::open(&args, session)?;
    let found = subject.snapshot.impls(&subject.symbol)?;

    let implementers = found.items.iter().filter(|item| item.implementer).count();
    let summary = match (implementers, found.total - implementers) {
        (0, 0) if subject.node.kind != NodeKind::Interface => {
            "no implementers, and implements nothing".to_owned()
        }
        (_, 0) => count(implementers, "implementer"),
        (0, interfaces) => format!("implements {}", count(interfaces, "interface")),
        (_, interfaces) => format!(
            "{}, and implements {}",
            count(implementers, "implementer"),
            count(interfaces, "interface")
        ),
    };
    subject.print(found, summary, |page, item| node_row(page, &item.symbol))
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
    subject.print(neighbours, summary, |page, item| {
        row(page, item, &subject.snapshot)
    })
}

fn row(page: &Page, neighbour: &Neighbour, snapshot: &Snapshot) -> Vec<Text> {
    let Some((first, others)) = neighbour.sites.split_first() else {
        let mut row = vec![qualified(&neighbour.symbol), page.place(&neighbour.symbol)];
        row.extend(
            neighbour
                .via_interface
                .then(|| dim("through an unnamed interface")),
        );
        return row;
    };

    let mut remarks = Vec::new();
    if !others.is_empty() {
        let shown = others.iter().take(LINES_SHOWN).map(|site| {
            if site.file == first.file {
                site.line.to_string()
            } else {
                format!("{}:{}", page.path(&site.file), site.line)
            }
        });
        let more =
            (others.len() > LINES_SHOWN).then(|| format!("{} more", others.len() - LINES_SHOWN));
        remarks.push(format!("also {}", shown.chain(more).join(", ")));
    }

    let interfaces = neighbour
        .sites
        .iter()
        .filter_map(|site| site.through.as_deref());
    remarks.extend(
        interfaces
            .unique()
            .map(|method| match snapshot.find(method) {
                Ok(method) if method == neighbour.symbol => "interface method".to_owned(),
                Ok(method) => format!("through {}", qualified(&method).render(false)),
                Err(_) => format!("through {method}"),
            }),
    );

    vec![
        qualified(&neighbour.symbol),
        page.location(&first.file, first.line),
        dim(remarks.join("; ")),
    ]
}
