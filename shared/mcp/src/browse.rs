//! The tools that also work on documents alone: `search`, `read_document` and `overview`.

use codewake_contracts::graph::NodeKind;
use codewake_query::answer::{DocumentText, Hit, Overview};
use codewake_query::{QueryError, SearchQuery, search_all, search_documents};

use crate::arguments::{DocumentArguments, OverviewArguments, SearchArguments};
use crate::reply::{Reply, place};
use crate::workspace::{Content, Need, Refusal, Result, Shelf, Workspace};

const MAX_DOCUMENT_BYTES: usize = 12_000;
const OUTLINE_HEADINGS: usize = 60;

pub fn search(workspace: &dyn Workspace, arguments: SearchArguments) -> Result<Reply> {
    let mut reply = Reply::limited(arguments.limit, 10);
    let kind = arguments.kind.as_deref().map(kind_named).transpose()?;
    let query = SearchQuery {
        text: arguments.query,
        kinds: Vec::from_iter(kind),
        path: arguments.path,
        language: arguments.language,
        limit: reply.limit(),
    };

    let shelves = workspace.matching(arguments.repo.as_deref())?;
    let (mut repositories, mut handwritten) = (Vec::new(), Vec::new());
    for shelf in &shelves {
        match open_indexed(workspace, shelf) {
            Ok(Content::Repository(repository)) => {
                reply.notes(repository.caveat()?);
                repositories.push((shelf, repository));
            }
            Ok(Content::Documents(documents)) => handwritten.push((shelf, documents)),
            Err(Refusal::Advice(why)) if shelves.len() > 1 => {
                reply.notes([format!("{} was not searched: {why}", shelf.name)])
            }
            Err(refusal) => return Err(refusal),
        }
    }

    let mut hits = search_all(&repositories, &query)?.map(|(&shelf, hit)| (shelf, hit));
    reply.notes(&hits.notes);
    for (shelf, documents) in handwritten {
        hits.absorb(search_documents(&documents, &query)?.map(|hit| (shelf, hit)));
    }
    hits.items
        .sort_by(|(_, left), (_, right)| right.score.total_cmp(&left.score));

    if hits.items.is_empty() {
        reply.line(
            "Nothing matches. Try other or fewer words, and no `kind`, `language` or `path`.",
        );
    }
    let describe = |(shelf, hit): &(&Shelf, Hit)| match shelves.len() {
        1 => found(hit),
        _ => format!("[{}] {}", shelf.id, found(hit)),
    };
    reply.part_of_list("Hits", hits.total, &hits.items, describe);
    Ok(reply)
}

/// Refuses a repository that has no snapshot yet, which [`search_all`] would pass over in silence.
fn open_indexed(workspace: &dyn Workspace, shelf: &Shelf) -> Result<Content> {
    let content = workspace.open(shelf, Need::Docs)?;
    if let Content::Repository(repository) = &content {
        repository.tip()?;
    }
    Ok(content)
}

fn kind_named(name: &str) -> Result<NodeKind> {
    let mut kinds = NodeKind::ALL
        .into_iter()
        .filter(|&kind| kind != NodeKind::External);
    let names: Vec<&str> = kinds.clone().map(NodeKind::as_str).collect();

    let found = kinds.find(|kind| kind.as_str().eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| Refusal::Advice(format!("`kind` must be one of {}.", names.join(", "))))
}

fn found(hit: &Hit) -> String {
    let node = &hit.symbol;
    match node.kind {
        NodeKind::Section => format!(
            "section {} ({}): {}",
            address(&node.id),
            hit.heading_path.join(" > "),
            hit.snippet
        ),
        kind => format!("{kind} {}: {}", place(node), hit.snippet),
    }
}

/// A document's or section's id as `read_document` takes it.
fn address(id: &str) -> &str {
    id.split_once(':').map_or(id, |(_, address)| address)
}

pub fn read_document(workspace: &dyn Workspace, arguments: DocumentArguments) -> Result<Reply> {
    let mut reply = Reply::limited(None, OUTLINE_HEADINGS);
    let shelf = workspace.shelf(arguments.repo.as_deref())?;

    let DocumentText {
        file,
        content,
        start_line,
        sections,
        ..
    } = match workspace.open(&shelf, Need::Docs)? {
        Content::Repository(repository) => {
            reply.notes(repository.caveat()?);
            repository.at(None)?.document(&arguments.document)?
        }
        Content::Documents(documents) => handwritten(documents, arguments.document.trim())?,
    };

    let first = arguments.from_line.unwrap_or(0).max(start_line) as usize;
    let last = start_line as usize + content.lines().count().max(1) - 1;
    if first > last {
        return Err(Refusal::Advice(format!(
            "It ends at line {last}. Set `from_line` no higher, or omit it."
        )));
    }

    let rest: Vec<&str> = content.lines().skip(first - start_line as usize).collect();
    reply.heading(format_args!("{file}, from line {first}"));
    let next = first + reply.quote(&rest.join("\n"), MAX_DOCUMENT_BYTES).max(1);

    if next <= last {
        reply.line(format_args!(
            "Lines {next} to {last} are left out. \
             Go on with `from_line` {next}, or ask for a section."
        ));
        let later = sections
            .iter()
            .filter(|section| section.start_line >= Some(next as u32));
        reply.list("Later sections", later, |section| {
            address(&section.id).to_owned()
        });
    }
    Ok(reply)
}

/// It has no outline, so a section's address gives the whole document.
fn handwritten(documents: Vec<(String, String)>, wanted: &str) -> Result<DocumentText> {
    let is_wanted = |file: &str| {
        let rest = wanted.strip_prefix(file);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
    };
    let found = documents.into_iter().find(|(file, _)| is_wanted(file));
    let (file, content) = found.ok_or_else(|| QueryError::UnknownDocument(wanted.to_owned()))?;

    Ok(DocumentText {
        file,
        title: String::new(),
        content,
        start_line: 1,
        sections: Vec::new(),
    })
}

pub fn overview(workspace: &dyn Workspace, arguments: OverviewArguments) -> Result<Reply> {
    let mut reply = Reply::limited(arguments.limit, 20);

    let matching = workspace.matching(arguments.repo.as_deref())?;
    let [shelf] = &matching[..] else {
        reply.line("Call again with `repo` set to one of these.");
        reply.list("Repositories", &matching, Shelf::label);
        return Ok(reply);
    };

    match workspace.open(shelf, Need::Docs)? {
        Content::Repository(repository) => {
            let snapshot = repository.at(None)?;
            reply.notes(repository.caveat()?.into_iter().chain(snapshot.notes()));
            reply.line(format_args!(
                "{} at {}",
                shelf.label(),
                snapshot.commit().short()
            ));
            describe(&mut reply, &snapshot.overview()?);
        }
        Content::Documents(documents) => {
            reply.line(format_args!(
                "{} is a library of hand-written documents.",
                shelf.label()
            ));
            reply.list("Documents", &documents, |(file, _)| file.clone());
        }
    }

    let shelves = workspace.shelves()?;
    reply.list(
        "Other repositories",
        shelves.iter().filter(|other| other.id != shelf.id),
        Shelf::label,
    );
    Ok(reply)
}

fn describe(reply: &mut Reply, overview: &Overview) {
    let counts: Vec<String> = overview
        .nodes
        .iter()
        .map(|(kind, count)| format!("{kind} {count}"))
        .collect();
    reply.line(format_args!("Nodes: {}", counts.join(", ")));

    reply.list(
        "Packages, most imported first",
        &overview.packages,
        |package| {
            format!(
                "{} {}/: {} files, {} symbols, {} importers",
                package.name, package.directory, package.files, package.symbols, package.importers
            )
        },
    );
    reply.list("Most used", &overview.most_used, place);

    let mut documents: Vec<&String> = overview.documents.iter().collect();
    documents.sort_by_key(|file| (file.starts_with('.'), file.matches('/').count()));
    reply.list("Documents", documents, String::clone);
}
