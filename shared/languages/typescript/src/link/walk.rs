//! Walks one unit, and knows which of its nodes makes the edges at hand.

use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::{Key, Relation, Symbol, Traits};
use codewake_modular::{Draft, Origin};

use crate::check::{Binding, Checker, Module, Site};
use crate::syntax::{Flags, Kind, Meaning, Role};
use crate::{ids, lookup, paths};

pub struct Walk<'c, 'a> {
    pub checker: &'c mut Checker<'a>,
    pub draft: Draft,
    pub root: Site<'a>,
    /// Of the unit's own outlines.
    keys: Vec<Key>,
    /// The node that makes the edges at hand, and the line on which it does.
    origin: Origin,
    pub line: u32,
}

impl<'c, 'a> Walk<'c, 'a> {
    pub fn new(checker: &'c mut Checker<'a>, root: Site<'a>) -> Self {
        let (path, outlines) = (root.module().path(), &root.unit.facts.outlines);
        let keys = outlines
            .iter()
            .map(|it| Key::of(&ids::declaration(path, it)));
        Self {
            checker,
            draft: Draft::default(),
            root,
            keys: keys.collect(),
            origin: Origin::File,
            line: 0,
        }
    }

    pub fn run(mut self) -> Draft {
        self.checker.ask(lookup::manner(self.root.module().file));
        self.declare();
        let first = self.root.module().source().units.first();
        if first.is_some_and(|it| std::ptr::eq(&it.unit, self.root.unit.facts)) {
            self.import_setup_files();
        }

        let mut owners = vec![Origin::File; self.root.end() as usize];
        for site in self.root.subtree().skip(1) {
            let holder = owners[site.parent().index as usize];
            let own = site
                .outline_position()
                .filter(|_| site.kind() != Kind::Binding);
            (self.origin, self.line) = (own.map_or(holder, Origin::Node), site.node().line);
            owners[site.index as usize] = self.origin;

            if let Some(position) = site
                .outline_position()
                .filter(|&it| Origin::Node(it) != holder)
            {
                self.tie(site, position, holder);
            }
            self.visit(site);
        }
        self.draft
    }

    fn declare(&mut self) {
        let file = Key::of(&Symbol::file_id(self.root.module().path()));
        let assigned_to = self.assigned_to();
        for (outline, &key) in self.root.unit.facts.outlines.iter().zip(&self.keys) {
            let holder = outline
                .holder
                .map(|it| self.keys[it as usize])
                .or(assigned_to);
            self.draft
                .declare(key, outline.offset, &[holder.unwrap_or(file)]);
        }
    }

    /// The `Cart` of `Cart.prototype.total = …`. Whoever has an object can call what it was given.
    fn assigned_to(&mut self) -> Option<Key> {
        let (holder, member) = self.root.unit.facts.name.split_once('.')?;
        let Binding::Declared(holder) =
            self.checker
                .own(self.root.module(), holder, Meaning::all())?
        else {
            return None;
        };
        let holder = self.key_of(holder)?;
        if let Some(&own) = self
            .keys
            .first()
            .filter(|_| !member.starts_with("prototype."))
        {
            self.draft.derive(holder, Relation::References, own);
        }
        Some(holder)
    }

    /// Joins a node and its holder where one runs with the other, though no name says so.
    fn tie(&mut self, site: Site<'a>, position: usize, holder: Origin) {
        let outline = &self.root.unit.facts.outlines[position];
        if outline.traits.contains(Traits::ANONYMOUS) || site.kind() == Kind::Binding {
            if let Origin::Node(holder) = holder {
                self.draft.edge(
                    Origin::Node(position),
                    Relation::References,
                    self.keys[holder],
                    self.line,
                );
            }
            let is_shared = self.root.unit.facts.outlines[0]
                .traits
                .contains(Traits::EXPORTED);
            if is_shared && site.kind() != Kind::Binding {
                // Whoever calls a shared suite runs its tests.
                self.draft.edge(
                    Origin::Node(0),
                    Relation::References,
                    self.keys[position],
                    self.line,
                );
            }
            return;
        }

        let is_part_of_holder = match site.parent().kind() {
            Kind::Object | Kind::Enum => true,
            Kind::Class => {
                site.kind() == Kind::Constructor
                    || outline.kind == NodeKind::Field && site.child(Role::Value).is_some()
            }
            _ => {
                matches!(site.kind(), Kind::Function | Kind::Class)
                    && site.role() != Role::Statement
            }
        };
        if is_part_of_holder {
            self.draft
                .edge(holder, Relation::References, self.keys[position], self.line);
        }
    }

    fn visit(&mut self, site: Site<'a>) {
        match site.kind() {
            Kind::Request => self.request(site),
            Kind::Import | Kind::Require => {
                self.request(site);
                let binding = self.checker.resolve(site, Meaning::VALUE);
                self.use_binding(site, binding);
            }
            Kind::Glob if !site.has(Flags::DATA) => {
                let Module { program, file } = site.module();
                for file in program.globbed(file, site.word(), |lookup| self.checker.ask(lookup)) {
                    self.import(site.module().beside(file));
                    self.use_exports(site.module().beside(file));
                }
            }
            Kind::String if paths::names_source(site.word()) => self.path(site),
            Kind::Name => self.name(site),
            Kind::Member if site.parent().kind() == Kind::Request => {}
            Kind::Member if site.has(Flags::TYPE | Flags::NAMESPACE) => self.name(site),
            Kind::Member => {
                let holder = self.checker.type_in(site, Role::Subject);
                self.select(site, holder, site.word());
            }
            Kind::Index => self.index(site),
            Kind::Binding => {
                if let Some(key) = site.child(Role::Key) {
                    let whole = self.checker.type_of_whole(site);
                    self.select(key, whole, key.word());
                }
            }
            Kind::Super | Kind::This if relation_of(site) == Relation::Calls => {
                self.call_by_type(site)
            }
            Kind::Class => self.dispatch_to_class(site),
            Kind::Object => self.dispatch_to_literal(site),
            Kind::Call => self.dispatch_to_arguments(site),
            Kind::New => {
                self.dispatch_to_instance(site);
                self.dispatch_to_arguments(site);
            }
            _ => {}
        }
    }

    pub fn edge(&mut self, relation: Relation, to: Key) {
        let is_own = matches!(self.origin, Origin::Node(own) if self.keys[own] == to);
        if !is_own || relation == Relation::Calls {
            self.draft.edge(self.origin, relation, to, self.line);
        }
    }

    /// The node of a declaration of the repository.
    pub fn key_of(&self, declaration: Site<'a>) -> Option<Key> {
        let (position, module) = (declaration.outline_position()?, declaration.module());
        if self.root.contains(declaration) {
            return Some(self.keys[position]);
        }
        let outline = declaration.outline().filter(|_| !module.is_standard())?;
        Some(Key::of(&ids::declaration(module.path(), outline)))
    }
}

/// What a name does with what it names.
pub fn relation_of(name: Site) -> Relation {
    let name = name.wrapped();
    let parent = name.parent();
    match (name.role(), parent.role()) {
        (Role::Subject, _) if parent.kind().is_call() => Relation::Calls,
        (Role::Subject, Role::Implements) => Relation::Implements,
        (Role::Subject, Role::Extends) if parent.parent().kind() != Kind::ConditionalType => {
            Relation::Extends
        }
        _ => Relation::References,
    }
}
