//! Decides which blocks declare something, what each is a member of, and what it is called.

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::Hashes;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use smol_str::{SmolStr, format_smolstr};

use super::blocks::{Block, Blocks};
use super::layout::Layout;
use super::spelling::{self, joined};
use crate::mark::Span;
use crate::outline::{Declaration, Flags, is_container, is_value};

/// Each level lengthens every name below it.
const MAX_NESTING: usize = 64;

/// A declaration that still lacks its signature, hashes and calls.
pub struct Draft {
    pub declaration: Declaration,
    pub block: usize,
    /// With its comments.
    pub extent: Span,
    pub name: Span,
    /// It would be public if all around it were.
    pub is_open: bool,
}

#[derive(Default)]
pub struct Nesting {
    pub drafts: Vec<Draft>,
    /// For each block, the draft whose text it is, or the first if it declares several.
    pub holders: Vec<Option<usize>>,
    pub too_deep: Option<Span>,
}

/// What a block hands on to those inside it.
#[derive(Clone, Default)]
struct Scope {
    owner: Option<usize>,
    /// See [`Declaration::package`] and [`Declaration::context`].
    package: SmolStr,
    context: SmolStr,
    extends: SmolStr,
    overloads: SmolStr,
    flags: Flags,
    depth: usize,
}

impl Scope {
    fn enter_namespace(&mut self, written: &str) {
        let name = spelling::path(written).join(".");
        self.package = joined(&self.package, ".", &name);
        self.context = joined(&self.context, ".", &name);
    }

    /// See [`Declaration::leaf`].
    fn leaf(&self, short: &str, kind: NodeKind, block: &Block) -> SmolStr {
        match self.overloads.as_str() {
            // A field and a method can share a name.
            _ if kind == NodeKind::Field => format_smolstr!("{short}:"),
            "" => short.into(),
            _ if is_value(kind) || kind == NodeKind::Type && self.extends.is_empty() => {
                short.into()
            }
            overloads if kind.is_callable() => format_smolstr!("{short}({overloads})"),
            _ if block.overloads.is_empty() && kind != NodeKind::Type => short.into(),
            overloads => format_smolstr!("{short}<{}>", overloads.trim_matches(['<', '>'])),
        }
    }
}

/// A block in its file.
#[derive(Clone, Copy)]
struct Site<'a> {
    layout: &'a Layout<'a>,
    block: &'a Block,
    position: usize,
}

/// One that a block declares.
struct Name {
    span: Span,
    kind: NodeKind,
    /// Its qualifiers, and then itself.
    path: Vec<String>,
}

impl Nesting {
    pub fn of(layout: &Layout, blocks: &Blocks) -> Self {
        let mut nesting = Self {
            holders: vec![None],
            ..Self::default()
        };
        let mut scopes = vec![Scope::default()];
        let mut packages = blocks.packages.iter().peekable();

        for (position, block) in blocks.all.iter().enumerate().skip(1) {
            // Clauses in a row add up, and one after a declaration starts afresh.
            let clauses = packages.peeking_take_while(|it| it.start < block.span.start);
            for (count, clause) in clauses.take(MAX_NESTING).enumerate() {
                if count == 0 {
                    scopes[0] = Scope::default();
                }
                scopes[0].enter_namespace(clause.of(layout.text));
            }

            let first = nesting.drafts.len();
            let outer = scopes[home(blocks, block)].clone();
            let site = Site {
                layout,
                block,
                position,
            };
            scopes.push(nesting.enter(site, outer));
            let own = (first < nesting.drafts.len()).then_some(first);
            nesting.holders.push(own.or(nesting.holders[block.parent]));
        }
        nesting.settle_visibility(layout, blocks);
        nesting
    }

    /// Drafts what a block declares, and gives the scope inside it.
    fn enter(&mut self, site: Site, mut scope: Scope) -> Scope {
        let (layout, block, text) = (site.layout, site.block, site.layout.text);
        if scope.depth == MAX_NESTING {
            self.too_deep.get_or_insert(block.span);
            return scope;
        }
        scope.depth += 1;

        if let Some(namespace) = block.namespace.or(block.qualifier) {
            scope.enter_namespace(namespace.of(text));
        }
        if let Some(extension) = block.extension {
            scope.extends = spelling::extended_type(extension.of(text)).into();
        }
        let overloads = block.overloads.iter();
        let overloads = overloads.map(|it| spelling::overload(layout, it)).join(",");
        scope.overloads = joined(&scope.overloads, ",", &overloads);

        let owner = scope.owner.map(|owner| self.drafts[owner].declaration.kind);
        let is_member = owner.is_some_and(is_container) || !scope.extends.is_empty();
        if !owner.is_some_and(is_container) {
            scope.flags |= block.flags & Flags::INTERNAL;
        }
        if block.flags.contains(Flags::TEST) {
            scope.flags |= Flags::AMONG_TESTS;
        }

        let first = self.drafts.len();
        if let Some(&title) = block.titles.first() {
            let mut titles = block.titles.iter().map(|it| spelling::title(it.of(text)));
            scope.flags |= Flags::INTERNAL;
            let name = Name {
                span: title,
                kind: NodeKind::Function,
                path: vec![titles.join(".")],
            };
            self.draft(site, &scope, name);
        }
        for &(span, kind) in &block.names {
            let is_local = owner.is_some() && !is_member;
            if !(is_local && is_value(kind)) {
                let path = spelling::path(span.of(text));
                self.draft(site, &scope, Name { span, kind, path });
            }
        }

        let Some(Draft { declaration, .. }) = self.drafts.get(first) else {
            return scope;
        };
        Scope {
            owner: Some(first),
            package: match declaration.kind {
                NodeKind::Module => joined(&scope.package, ".", &declaration.leaf),
                _ => scope.package,
            },
            context: joined(&declaration.context, ".", &declaration.leaf),
            extends: SmolStr::default(),
            overloads: SmolStr::default(),
            ..scope
        }
    }

    fn draft(&mut self, site: Site, scope: &Scope, written: Name) {
        let (Site { layout, block, .. }, mut path) = (site, written.path);
        let Some(short) = path.pop().filter(|short| !short.is_empty()) else {
            return;
        };
        let extends = joined(&scope.extends, ".", &path.join("."));
        let owner = scope.owner.map(|owner| &self.drafts[owner].declaration);
        let of_type = !extends.is_empty() || owner.is_some_and(|it| it.kind.is_type());
        let of_module = !of_type && owner.is_some_and(|it| it.kind == NodeKind::Module);

        let kind = match written.kind {
            NodeKind::Function | NodeKind::Method if of_type => NodeKind::Method,
            NodeKind::Var | NodeKind::Field if of_type => NodeKind::Field,
            NodeKind::Method if !of_module => NodeKind::Function,
            NodeKind::Field if !of_module => NodeKind::Var,
            other => other,
        };
        let name = match owner {
            _ if !extends.is_empty() => joined(type_name(&extends), ".", &short),
            Some(_) if of_module && !matches!(kind, NodeKind::Method | NodeKind::Field) => {
                short.as_str().into()
            }
            Some(owner) if !block.titles.is_empty() => joined(&owner.name, " > ", &short),
            Some(owner) => joined(&owner.name, ".", &short),
            None => short.as_str().into(),
        };

        let owner_start = scope.owner.map_or(0, |it| self.drafts[it].name.start);
        let section = block
            .section
            .filter(|it| it.span.start >= owner_start || self.is_opened_by_owner(scope, it.span));
        let mut flags = scope.flags | (block.flags - Flags::INTERNAL);
        flags.set(
            Flags::PUBLIC,
            block.public.unwrap_or(section.is_some_and(|it| it.open)),
        );
        flags.set(Flags::QUALIFIED, !path.is_empty());
        if block.body.is_some() {
            flags -= Flags::PROTOTYPE;
        }

        let extent = layout.with_comments(block.span);
        self.drafts.push(Draft {
            declaration: Declaration {
                kind,
                name,
                package: scope.package.clone(),
                context: joined(&scope.context, ".", &extends),
                leaf: scope.leaf(&short, kind, block),
                parent: scope.owner.map(|owner| owner as u32),
                extends,
                signature: SmolStr::default(),
                doc_line: layout.line(extent.start),
                start_line: layout.line(block.span.start),
                end_line: layout.last_line(block.span),
                flags,
                hashes: Hashes::default(),
                calls: Vec::new(),
            },
            block: site.position,
            extent,
            name: written.span,
            is_open: flags.contains(Flags::PUBLIC),
        });
    }

    /// Whether a body is the owner's own, although the owner's name comes after it.
    fn is_opened_by_owner(&self, scope: &Scope, body: Span) -> bool {
        let owner = scope.owner.map(|owner| &self.drafts[owner]);
        owner.is_some_and(|owner| body.end <= owner.name.start)
    }

    /// A declaration is public only if all around it is.
    fn settle_visibility(&mut self, layout: &Layout, blocks: &Blocks) {
        let hidden = blocks.all.iter().zip(&self.holders);
        let hidden: FxHashSet<(Option<usize>, &str)> = hidden
            .flat_map(|(block, &holder)| block.hidden.iter().map(move |name| (holder, name)))
            .map(|(holder, name)| (holder, name.of(layout.text).trim_start_matches(':')))
            .collect();

        for position in 0..self.drafts.len() {
            let declaration = &self.drafts[position].declaration;
            let parent = declaration.parent.map(|parent| parent as usize);
            let is_hidden = hidden.contains(&(parent, declaration.short_name()));
            let is_reachable = parent.is_none_or(|parent| {
                let Draft {
                    declaration, block, ..
                } = &self.drafts[parent];
                // What a private module holds can be offered elsewhere, and another part of a
                // type can say that it is public.
                declaration.kind == NodeKind::Module
                    || declaration.is(Flags::PARTIAL) && blocks.all[*block].public.is_none()
                    || declaration.kind.is_type() && declaration.is(Flags::PUBLIC)
            });

            let draft = &mut self.drafts[position];
            draft.is_open &= !is_hidden;
            (draft.declaration.flags).set(Flags::PUBLIC, draft.is_open && is_reachable);
        }
    }
}

/// The block whose scope a block is in. A type that is defined in the header of a variable or
/// an alias is no member of that.
fn home(blocks: &Blocks, block: &Block) -> usize {
    let parent = &blocks.all[block.parent];
    let is_type = block.names.first().is_some_and(|(_, kind)| kind.is_type());
    match is_type && !parent.names.is_empty() && block.core < parent.header_end() {
        true => parent.parent,
        false => block.parent,
    }
}

/// A type's name without the namespaces before it, which by custom are in lower case.
fn type_name(path: &str) -> &str {
    let mut name = path;
    while let Some((_, rest)) = name
        .split_once('.')
        .filter(|_| name.starts_with(char::is_lowercase))
    {
        name = rest;
    }
    name
}
