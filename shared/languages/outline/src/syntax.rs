//! A parse tree as one flat list, so that it is walked once, and never by recursion.

use std::cell::RefCell;
use std::iter;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

use crate::mark::Span;

/// Real files take a thousandth of this. Only recovering from errors without end comes near it.
pub const MAX_PARSE_TIME: Duration = Duration::from_secs(20);
pub const MAX_DEPTH: usize = 2_000;

#[derive(Clone, Copy)]
pub struct Node {
    pub kind: u16,
    /// What it is to its parent, or 0.
    pub field: u16,
    pub span: Span,
    /// The position of the first node that is not this one or below it.
    next: u32,
}

/// Parents come before their children.
#[derive(Default)]
pub struct Syntax {
    pub nodes: Vec<Node>,
    /// The text that fits no rule, and the places where the parser made up a token.
    pub errors: Vec<Span>,
    /// The first node whose children lie too deep to be listed.
    pub too_deep: Option<Span>,
}

impl Syntax {
    /// Gives nothing if the parser runs out of time.
    pub fn parse(language: &Language, text: &[u8]) -> Option<Self> {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));

        let started = Instant::now();
        let mut in_time = |_: &ParseState| match started.elapsed() < MAX_PARSE_TIME {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        let tree = PARSER.with_borrow_mut(|parser| {
            // This also resets a parser that was cancelled.
            parser
                .set_language(language)
                .expect("a grammar of this tree-sitter's version");
            parser.parse_with_options(
                &mut |offset, _| text.get(offset..).unwrap_or_default(),
                None,
                Some(ParseOptions::new().progress_callback(&mut in_time)),
            )
        });
        let mut syntax = Self::flatten(&tree?);
        // The root would start at its first token, after any attribute that was blanked.
        syntax.nodes[0].span = Span::new(0, text.len());
        Some(syntax)
    }

    /// The same, but shows the parser one space for each run of them. It takes as long over a space as
    /// over a letter, and its included ranges cost a search for each token.
    pub fn parse_condensed(language: &Language, text: &[u8]) -> Option<Self> {
        let (mut condensed, mut origins, mut previous) = (Vec::new(), Vec::new(), 0);
        for (offset, &byte) in (0_u32..).zip(text) {
            if byte != b' ' || previous != b' ' {
                condensed.push(byte);
                origins.push(offset);
            }
            previous = byte;
        }
        origins.push(text.len() as u32);

        let mut syntax = Self::parse(language, &condensed)?;
        let spans = syntax.nodes.iter_mut().map(|node| &mut node.span);
        for span in spans.chain(&mut syntax.errors).chain(&mut syntax.too_deep) {
            *span = Span::new(origins[span.start] as usize, origins[span.end] as usize);
        }
        Some(syntax)
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.run(parent + 1, parent)
    }

    pub fn later_siblings(&self, child: usize, parent: usize) -> impl Iterator<Item = usize> {
        self.run(self.nodes[child].next as usize, parent)
    }

    fn run(&self, mut position: usize, parent: usize) -> impl Iterator<Item = usize> {
        let end = self.nodes[parent].next as usize;
        iter::from_fn(move || {
            let child = (position < end).then_some(position)?;
            position = self.nodes[child].next as usize;
            Some(child)
        })
    }

    fn flatten(tree: &Tree) -> Self {
        let mut syntax = Self::default();
        syntax.nodes.reserve(tree.root_node().descendant_count());
        let has_errors = tree.root_node().has_error();
        let (mut cursor, mut ancestors) = (tree.walk(), Vec::new());

        loop {
            let node = cursor.node();
            let span = Span::new(node.start_byte(), node.end_byte());
            if has_errors && (node.is_error() || node.is_missing()) {
                syntax.errors.push(span);
            }
            let position = syntax.nodes.len();
            syntax.nodes.push(Node {
                kind: node.kind_id(),
                field: cursor.field_id().map_or(0, u16::from),
                span,
                next: position as u32 + 1,
            });

            if ancestors.len() == MAX_DEPTH {
                syntax.too_deep.get_or_insert(span);
            } else if cursor.goto_first_child() {
                ancestors.push(position);
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = ancestors.pop() else {
                    return syntax;
                };
                cursor.goto_parent();
                syntax.nodes[parent].next = syntax.nodes.len() as u32;
            }
        }
    }
}
