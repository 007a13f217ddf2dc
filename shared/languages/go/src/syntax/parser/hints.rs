//! Notices the strings and calls by which code reaches what it does not name.

use smol_str::SmolStr;

use super::{Detail, Parser};
use crate::syntax::Hint;
use crate::syntax::ast::{Expr, LiteralKind, Suffix};
use crate::syntax::literal::{quoted_words, unquote_text};
use crate::syntax::token::{Kind, Token};

const STRING: Kind = Kind::Literal(LiteralKind::String);
const MAX_PATH_BYTES: usize = 255;
const MAX_JOINED: usize = 8;

/// What the names of the environment variables that lead to a checkout are made of.
const ROOT_WORDS: [&str; 3] = ["PWD", "ROOT", "WORKSPACE"];

/// What git and the go command are asked for, to find the top of a checkout.
const ROOT_QUESTIONS: [&str; 2] = ["--show-toplevel", "GOMOD"];

impl Parser<'_> {
    /// Looks at a string literal that was just passed.
    pub(super) fn hint_at_string(&mut self, token: Token) {
        if self.detail == Detail::Headers || token.start < self.hinted_until {
            return;
        }
        let literal = self.text(token);
        let text = &literal[1..literal.len() - 1];

        if let Some(pattern) = text.strip_prefix("-test.run=") {
            let name = pattern.trim_matches(['^', '$']);
            self.hints.push(Hint::RunsTest(name.into()));
        } else if text.contains("{{") {
            let names = text.split('.').skip(1).map(|rest| {
                let mut words =
                    rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                words.next().unwrap_or_default()
            });
            let names = names.filter(|name| name.starts_with(char::is_uppercase));
            self.hints
                .extend(names.map(|name| Hint::CallsMethod(name.into())));
        } else if ROOT_QUESTIONS.contains(&text) {
            self.hints.push(Hint::LocatesItself);
        } else if is_far_fetched_path(text) {
            let path = self.joined_path(literal);
            self.hints.push(Hint::Path(path.into()));
        }
    }

    /// Looks at a call whose parenthesis comes next.
    pub(super) fn hint_at_call(&mut self, operand: &Expr, suffixes: &[Suffix]) {
        let (Some(Suffix::Select(called)), Detail::Bodies) = (suffixes.last(), self.detail) else {
            return;
        };
        let qualifier = operand.as_name().filter(|_| suffixes.len() == 1);
        let qualifier = qualifier.map_or("", |ident| ident.name);

        let is_selected =
            |suffix: &Suffix, name: &str| matches!(suffix, Suffix::Select(it) if it.name == name);

        let hint = match (qualifier, called.name) {
            // An import of `os/exec` may have any name, but seldom loses that word.
            (package, "Command" | "LookPath") if package.contains("exec") => Some(self.started(0)),
            (package, "CommandContext") if package.contains("exec") => Some(self.started(1)),
            ("os", "StartProcess") => Some(self.started(0)),
            ("os", "Getwd") | ("runtime", "Caller") => Some(Hint::LocatesItself),
            ("os", "Getenv" | "LookupEnv") => (self.string_argument(0))
                .filter(|name| ROOT_WORDS.iter().any(|word| name.contains(word)))
                .map(|_| Hint::LocatesItself),
            ("filepath" | "path", "Join") => self.joined_arguments().map(Hint::Path),
            ("os" | "ioutil", "DirFS" | "Open" | "OpenFile" | "ReadDir" | "ReadFile" | "Stat")
            | ("filepath", "Abs" | "Glob" | "Walk" | "WalkDir") => {
                self.string_argument(0).map(|path| Hint::Path(path.into()))
            }
            ("template", "New") => Some(Hint::MakesTemplate),
            (_, "Parse") if is_selected(&suffixes[0], "New") => Some(Hint::MakesTemplate),
            (_, "MethodByName") => Some(
                (self.string_argument(0))
                    .map_or(Hint::CallsAnyMethod, |name| Hint::CallsMethod(name.into())),
            ),
            (_, "Method") if operand.as_name().is_some_and(|it| it.name == "reflect") => {
                Some(Hint::CallsAnyMethod)
            }
            ("rpc", "Register" | "RegisterName" | "NewServer")
            | (_, "Delims" | "NumMethod" | "ParseFiles" | "ParseGlob" | "ParseFS") => {
                Some(Hint::CallsAnyMethod)
            }
            _ => None,
        };
        self.hints.extend(hint);
    }

    /// The start of the program that an argument of the call names.
    fn started(&self, position: usize) -> Hint {
        Hint::Starts(self.string_argument(position).map(Into::into))
    }

    /// The hints since the last declaration, the directives above it included.
    pub(super) fn take_hints(&mut self, first_comment: usize) -> Vec<Hint> {
        let mut hints = std::mem::take(&mut self.hints);
        let directives = self.comment_texts(first_comment..self.comments.len());
        for arguments in directives.filter_map(|text| text.strip_prefix("//go:linkname ")) {
            if let [local, target] = &quoted_words(arguments)[..] {
                hints.push(Hint::Linkname {
                    local: local.into(),
                    target: target.into(),
                });
            }
        }
        hints.sort_unstable();
        hints.dedup();
        hints
    }

    /// A path with the literals that follow it, as in `filepath.Join("..", "testdata")`.
    fn joined_path(&mut self, first: &str) -> String {
        let mut path = unquote_text(first);
        let (mut ahead, mut separator) = (self.lexer, self.token.kind);
        while separator == Kind::Comma && path.ends_with("..") && path.len() < MAX_PATH_BYTES {
            let token = ahead.next(drop);
            if token.kind != STRING {
                break;
            }
            path = format!("{path}/{}", unquote_text(self.text(token)));
            (self.hinted_until, separator) = (token.end, ahead.next_kind());
        }
        path
    }

    /// The path that the call's literals make, from its first argument or from its second.
    fn joined_arguments(&self) -> Option<SmolStr> {
        let first = usize::from(self.string_argument(0).is_none());
        let parts = (first..MAX_JOINED).map_while(|position| self.string_argument(position));
        let path = parts.collect::<Vec<_>>().join("/");
        (!path.is_empty()).then(|| path.into())
    }

    /// The argument at a position of the call that comes next, if it is a string literal.
    fn string_argument(&self, position: usize) -> Option<String> {
        let mut ahead = self.lexer;
        for _ in 0..position {
            ahead.rest_of_brackets().find(|&kind| kind == Kind::Comma)?;
        }
        let token = ahead.next(drop);
        let is_whole = matches!(ahead.next_kind(), Kind::Comma | Kind::CloseParen);
        (token.kind == STRING && is_whole).then(|| unquote_text(self.text(token)))
    }
}

/// Whether a text could be the path of a file that its package is not expected to read: one in
/// another directory, a hidden one, or a document.
fn is_far_fetched_path(text: &str) -> bool {
    if text.len() > MAX_PATH_BYTES {
        return false;
    }
    let is_dotted = text.len() > 1 && text.starts_with('.') && !text.starts_with("...");
    let is_nested = || {
        text.rsplit_once('/').is_some_and(|(directory, name)| {
            (name.contains('.') || directory.ends_with("testdata"))
                && !text.contains([' ', ':', '\\'])
        })
    };
    is_dotted || text.starts_with("/..") || text.ends_with(".md") || is_nested()
}
