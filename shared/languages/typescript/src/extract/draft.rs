//! The whole file as one tree, while it still has text and spans.

use oxc_allocator::Allocator;
use oxc_ast::ast::{Comment, Program};
use oxc_span::Span;

use super::jsdoc::Doc;
use super::lines::Lines;
use crate::facts::{Export, Import};
use crate::syntax::{Flags, Kind, Node, Role};

/// Code nested deeper than this is left out.
pub const MAX_DEPTH: usize = 2000;

pub struct Draft<'s> {
    pub arena: &'s Allocator,
    pub text: &'s str,
    pub lines: &'s Lines,
    pub comments: &'s [Comment],
    /// Comments give types, and `require` and `exports` make a module.
    pub is_javascript: bool,

    /// With absolute lines.
    pub nodes: Vec<Node<&'s str>>,
    pub spans: Vec<Span>,
    pub parts: Vec<Part<'s>>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    /// The local names that `import type` binds.
    pub imported_types: Vec<&'s str>,
    pub stars: Vec<&'s str>,
    pub is_module: bool,
    /// It assigns to `exports`.
    pub is_commonjs: bool,
    /// The first line at which code was left out.
    pub too_deep: Option<u32>,

    /// The JSDoc of the statement or member at hand, until a function takes it.
    pub doc: Option<Doc<'s>>,
    /// Stands for the spans of syntax that was parsed out of a comment.
    pub pinned: Option<Span>,
    /// The nodes whose children are being added.
    open: Vec<usize>,
}

/// A top-level statement, or one of a `declare global` or `declare module` block.
#[derive(Clone, Copy)]
pub struct Part<'s> {
    pub node: usize,
    pub scope: Scope<'s>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope<'s> {
    File,
    Global,
    Module(&'s str),
}

/// A node before it has children.
pub struct Head<'s> {
    kind: Kind,
    role: Role,
    span: Span,
    word: &'s str,
    flags: Flags,
    /// Where its line is read, if not at its start.
    anchor: Option<u32>,
}

pub fn head<'s>(kind: Kind, role: Role, span: Span) -> Head<'s> {
    Head {
        kind,
        role,
        span,
        word: "",
        flags: Flags::empty(),
        anchor: None,
    }
}

impl<'s> Head<'s> {
    pub fn word(self, word: &'s str) -> Self {
        Self { word, ..self }
    }

    pub fn flags(self, flags: Flags) -> Self {
        let flags = self.flags | flags;
        Self { flags, ..self }
    }

    pub fn anchor(self, offset: u32) -> Self {
        let anchor = Some(offset);
        Self { anchor, ..self }
    }
}

impl<'s> Draft<'s> {
    pub fn new(
        arena: &'s Allocator,
        program: &'s Program<'s>,
        lines: &'s Lines,
        is_javascript: bool,
    ) -> Self {
        let text = program.source_text;
        Self {
            arena,
            text,
            lines,
            comments: &program.comments,
            is_javascript,
            nodes: Vec::with_capacity(text.len() / 10),
            spans: Vec::with_capacity(text.len() / 10),
            parts: Vec::new(),
            imports: Vec::new(),
            exports: Vec::new(),
            imported_types: Vec::new(),
            stars: Vec::new(),
            is_module: false,
            is_commonjs: false,
            too_deep: None,
            doc: None,
            pinned: None,
            open: Vec::new(),
        }
    }

    pub fn leaf(&mut self, head: Head<'s>) {
        let span = self.pinned.unwrap_or(head.span);
        let anchor = head.anchor.filter(|_| self.pinned.is_none());
        self.spans.push(span);
        self.nodes.push(Node {
            kind: head.kind,
            role: head.role,
            flags: head.flags,
            word: head.word,
            line: self.lines.of(anchor.unwrap_or(span.start)),
            size: 1,
            link: 0,
        });
    }

    pub fn node(&mut self, head: Head<'s>, add_children: impl FnOnce(&mut Self)) {
        let index = self.nodes.len();
        self.leaf(head);
        if self.open.len() >= MAX_DEPTH {
            self.too_deep.get_or_insert(self.nodes[index].line);
            return;
        }

        self.open.push(index);
        add_children(self);
        self.open.pop();
        self.nodes[index].size = (self.nodes.len() - index) as u32;
    }

    /// Flags the innermost open node that fits.
    pub fn flag_enclosing(&mut self, flags: Flags, fits: impl Fn(&Node<&str>) -> bool) {
        let found = self.open.iter().rfind(|&&index| fits(&self.nodes[index]));
        if let Some(&index) = found {
            self.nodes[index].flags |= flags;
        }
    }

    /// Adds sibling nodes, and gives their indices.
    pub fn siblings(&mut self, add: impl FnOnce(&mut Self)) -> Vec<usize> {
        let (mut next, mut added) = (self.nodes.len(), Vec::new());
        add(self);
        while let Some(node) = self.nodes.get(next) {
            added.push(next);
            next += node.size as usize;
        }
        added
    }

    /// The source of a span, or nothing for one inside a comment's syntax.
    pub fn source(&self, span: Span) -> &'s str {
        let text = self.text.get(span.start as usize..span.end as usize);
        text.filter(|_| self.pinned.is_none()).unwrap_or_default()
    }
}
