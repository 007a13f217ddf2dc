//! `symbol`: one declaration, with its source and surroundings.

use anyhow::Result;
use codewake_query::answer::SymbolDetail;

use super::subject::{Subject, SymbolArgs};
use crate::printout::Printout;
use crate::render::node_row;
use crate::session::Session;
use crate::text::{Text, bold, count, dim, plain};

pub fn run(args: SymbolArgs, session: &Session) -> Result<()> {
    let subject = Subject::open(&args, session)?;
    let mut detail = subject.snapshot.symbol(&subject.symbol)?;
    let limit = subject.limit;
    if session.json {
        detail.members.truncate(limit);
        detail.mentions.truncate(limit);
    }

    session.print(&detail, |out| {
        out.line(subject.title(out, detail.node.kind.as_str()));
        out.line(dim(facts(&detail).join(" · ")));
        text(out, &detail, limit);

        out.section("Also declared", &detail.twins, limit, node_row);
        out.section("Members", &detail.members, limit, |out, member| {
            vec![dim(member.kind), bold(&member.name), out.place(member)]
        });
        out.section("Mentioned in", &detail.mentions, limit, |out, mention| {
            vec![
                out.location(&mention.file, mention.line),
                plain(&mention.section.name),
            ]
        });
    })
}

fn facts(detail: &SymbolDetail) -> Vec<String> {
    let counts = [
        (detail.caller_count, "caller"),
        (detail.callee_count, "callee"),
        (detail.reference_count, "reference"),
    ];
    let counts = counts.into_iter().filter(|&(number, _)| number > 0);

    let mut facts = vec![detail.node.id.clone()];
    facts.extend(counts.map(|(number, noun)| count(number, noun)));
    if detail.commit_count > 0 {
        facts.push(format!(
            "changed in {}",
            count(detail.commit_count, "commit")
        ));
    }
    facts.extend(detail.node.generated.then(|| "generated".to_owned()));
    facts
}

fn text(out: &mut Printout, detail: &SymbolDetail, limit: usize) {
    if let Some(doc) = &detail.doc {
        out.gap();
        out.paragraph(doc);
    }

    if let Some(source) = &detail.source {
        let numbered = source.lines().zip(detail.node.start_line.unwrap_or(1)..);
        let width = detail.node.end_line.unwrap_or_default().to_string().len();

        out.gap();
        for (line, number) in numbered.take(limit) {
            out.line(dim(format!("{number:>width$}  ")) + line);
        }
        out.left_out(source.lines().count().saturating_sub(limit));
    } else if let Some(signature) = &detail.node.signature {
        out.gap();
        out.line(Text::from(signature.as_str()));
    }
}
