//! Names of code outside examples: in code spans, in running text and in links to package
//! documentation.

use codewake_engine::docs::document::{Form, MAX_STEPS, Mention, Step};
use codewake_engine::language::Parser;

const PACKAGE_SITES: [&str; 2] = ["pkg.go.dev/", "godoc.org/"];

/// Endings that make `name.ending` a file or a host rather than a qualified name.
const NOT_MEMBERS: [&str; 24] = [
    "com", "conf", "css", "dev", "exe", "go", "html", "io", "js", "json", "lock", "log", "md",
    "mod", "net", "org", "proto", "sh", "sum", "toml", "txt", "xml", "yaml", "yml",
];

/// Reads a span that is one name or path, and says whether it may hold more, which is for the
/// languages to find.
pub(super) fn in_span(
    code: &str,
    line: u32,
    parsers: &[&dyn Parser],
    mentions: &mut Vec<Mention>,
) -> bool {
    let code = code.trim();
    let has_spaces = code.contains(char::is_whitespace);
    let path = code.trim_start_matches("./");
    let is_source = |parser: &&dyn Parser| parser.claim(path).is_some_and(|it| it.role.is_code());
    if !has_spaces && path.contains('.') && parsers.iter().any(is_source) {
        mentions.push(Mention {
            line,
            form: Form::File,
            import: None,
            steps: steps([path]),
        });
        return false;
    }

    if let Some(mention) = whole_name(code, line) {
        let qualified_call = mention.form == Form::Span
            && mention.steps.last().is_some_and(|step| step.called)
            && mention.steps.len() > 1;
        mentions.push(mention);
        if !qualified_call {
            return false;
        }
    }
    has_spaces || code.contains('(')
}

/// Reads a span that is one name, dressed as it may be: `*Context`, `[]gin.H`, `Run()`,
/// `c.JSON(200, body)`, `Options{}`, `Map[K, V]`, `(*Context).JSON`, `func (c *Context) Next()`,
/// `example.com/mod/pkg.Name`.
fn whole_name(code: &str, line: u32) -> Option<Mention> {
    let code = ["func ", "type "]
        .iter()
        .find_map(|keyword| code.strip_prefix(keyword))
        .unwrap_or(code);
    let (receiver, code) = match code.strip_prefix('(') {
        Some(rest) => {
            let (receiver, rest) = rest.split_once(')')?;
            let receiver = receiver.split('[').next()?.rsplit([' ', '*']).next();
            (receiver, rest.trim_start_matches(['.', ' ']))
        }
        None => (None, code.trim_start_matches(['*', '&', '[', ']'])),
    };

    let (name, dress) = code.split_at(code.find(['(', '{', '[']).unwrap_or(code.len()));
    let (import, name) = match name.rfind('/') {
        Some(slash) => {
            let dot = slash + name[slash..].find('.')?;
            (Some(name[..dot].into()), &name[dot + 1..])
        }
        None => (None, name),
    };

    let names: Vec<&str> = receiver
        .into_iter()
        .chain([name])
        .flat_map(|part| part.split('.'))
        .collect();
    let is_file = names.len() > 1 && dress.is_empty() && NOT_MEMBERS.contains(names.last()?);
    if is_file || names.len() > MAX_STEPS || !names.iter().all(|name| is_identifier(name)) {
        return None;
    }

    let mut steps = steps(names);
    steps.last_mut()?.called = dress.starts_with('(') || dress.contains("](");
    Some(Mention {
        line,
        form: if dress == "()" {
            Form::EmptyCall
        } else {
            Form::Span
        },
        import,
        steps,
    })
}

/// Finds `pkg.Name` and `Type.Method`. The last name must be exported, which rules out files,
/// hosts and abbreviations.
pub(super) fn in_prose(text: &str, line: u32, mentions: &mut Vec<Mention>) {
    if !text.contains('.') {
        return;
    }
    // mkdocstrings puts the documentation of what this names in its place.
    if let Some(documented) = text.strip_prefix("::: ") {
        return mentions.extend(whole_name(documented.trim(), line));
    }
    let mut after_dots = text.split('.').skip(1);
    if !after_dots.any(|rest| rest.starts_with(char::is_uppercase)) {
        return;
    }

    let is_part_of_word = |c: char| c.is_alphanumeric() || "._/@-".contains(c);
    for word in text.split(|c| !is_part_of_word(c)) {
        let word = word.trim_end_matches('.');
        let Some((_, last)) = word.rsplit_once('.') else {
            continue;
        };
        let names = word.split('.');
        if last.starts_with(char::is_uppercase)
            && names.clone().count() <= 3
            && names.clone().all(is_identifier)
        {
            mentions.push(Mention {
                line,
                form: Form::Prose,
                import: None,
                steps: steps(names),
            });
        }
    }
}

/// Reads `https://pkg.go.dev/example.com/mod/pkg#Type.Method`.
pub(super) fn in_url(url: &str, line: u32) -> Option<Mention> {
    let (_, address) = url.split_once("//")?;
    let page = PACKAGE_SITES
        .iter()
        .find_map(|site| address.strip_prefix(site))?;
    let (import, name) = page.split_once('#')?;
    let import = import.split('?').next()?.trim_end_matches('/');

    // A link to one version stays true whatever happens to the code afterwards.
    let is_name = name.split('.').count() <= 2 && name.split('.').all(is_identifier);
    (is_name && !import.contains('@')).then(|| Mention {
        line,
        form: Form::Span,
        import: Some(import.into()),
        steps: steps(name.split('.')),
    })
}

fn steps<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Step> {
    let step = |name: &str| Step {
        name: name.into(),
        called: false,
    };
    names.into_iter().map(step).collect()
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}
