//! Takes out the macros that only wrap items, so that the grammar reads those as if they stood alone.

use std::iter;

use super::{declares, is_name};
use crate::mark::Role;
use crate::preprocess::Prepared;
use crate::preprocess::lexer::Token;

/// The use of a macro with braces, by the positions of its tokens.
pub struct Invocation<'a> {
    tokens: &'a [Token<'a>],
    partners: &'a [Option<usize>],
    name: usize,
    close: usize,
}

impl<'a> Invocation<'a> {
    pub fn at(tokens: &'a [Token], partners: &'a [Option<usize>], name: usize) -> Option<Self> {
        let [word, bang, open, ..] = &tokens[name..] else {
            return None;
        };
        if (bang.text, open.text) != ("!", "{") || !is_name(word) {
            return None;
        }
        Some(Self {
            tokens,
            partners,
            name,
            close: partners[name + 2]?,
        })
    }

    /// By custom, `cfg_net! { … }` puts a condition on each item inside.
    pub fn is_condition(&self) -> bool {
        let [first, second, ..] = &self.tokens[self.name + 3..] else {
            return false;
        };
        self.text(self.name).starts_with("cfg_")
            && (declares(first)
                || matches!(first.text, "#" | "use" | "async" | "unsafe" | "extern")
                || second.text == "!" && is_name(first))
    }

    /// Whether it stands where an item can and holds only items, as `pin_project! { … }` does.
    pub fn holds_only_items(&self) -> bool {
        let before = self.path_start().checked_sub(1);
        if before.is_some_and(|at| !matches!(self.text(at), ";" | "{" | "}" | "]")) {
            return false;
        }
        let first = self.past_item(self.name + 3);
        let mut ends = iter::successors(first, |&at| self.past_item(at));
        ends.any(|end| end == self.close)
    }

    pub fn take_out(&self, prepared: &mut Prepared) {
        let (start, close) = (&self.tokens[self.path_start()], &self.tokens[self.close]);
        prepared.mark(self.tokens[self.name].span, Role::Call);
        prepared.blank(start.through(&self.tokens[self.name + 2]));
        prepared.blank(close.span);
        if !self.is_condition() {
            // The macro may allow in an item what Rust does not.
            prepared.mark(start.through(close), Role::Lenient);
        }
    }

    /// Where the `shop::` of `shop::items! { … }` starts.
    fn path_start(&self) -> usize {
        let mut start = self.name;
        while start > 0 && self.text(start - 1) == "::" {
            start -= 1 + usize::from(start > 1 && self.tokens[start - 2].is_word());
        }
        start
    }

    fn past_item(&self, mut at: usize) -> Option<usize> {
        loop {
            at = match [0, 1, 2].map(|ahead| self.text(at + ahead)) {
                ["#", "!", "["] => self.past(at + 2),
                ["#", "[", _] | ["pub", "(", _] => self.past(at + 1),
                ["pub" | "async" | "unsafe", ..] | ["const", "fn", _] => at + 1,
                ["fn", _, "(" | "<"]
                | [
                    "struct" | "enum" | "trait" | "mod",
                    _,
                    "{" | "<" | "(" | ";",
                ]
                | ["type", _, "=" | "<"]
                | ["const", _, ":"]
                | ["impl" | "use", ..]
                | [_, "!", "{"] => break,
                _ => return None,
            };
        }
        let has_fields = matches!(self.text(at), "struct" | "enum");
        loop {
            match self.text(at) {
                "" => return None,
                "(" if self.is_foreign(at) => return None,
                "{" if has_fields && self.is_foreign(at) => return None,
                ";" | "{" => break,
                _ => at = self.past(at),
            }
        }
        let end = self.past(at);
        Some(end + usize::from(self.text(end) == ";"))
    }

    /// Whether a list of parameters or fields has an `in` or a `=>`, as that of `proptest!` does. To
    /// recover from one, the grammar may give up on the whole file.
    fn is_foreign(&self, open: usize) -> bool {
        let inside = iter::successors(Some(open + 1), |&at| Some(self.past(at)));
        let mut inside = inside.take_while(|&at| at + 2 < self.past(open));
        inside.any(|at| matches!([self.text(at), self.text(at + 1)], ["in", _] | ["=", ">"]))
    }

    /// Past a bracket and all that it holds, or else past one token.
    fn past(&self, at: usize) -> usize {
        self.partners[at].unwrap_or(at) + 1
    }

    /// From its closing brace on there is only empty text.
    fn text(&self, at: usize) -> &'a str {
        self.tokens[..self.close].get(at).map_or("", |it| it.text)
    }
}
