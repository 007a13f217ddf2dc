//! Fields and methods: what `x.f` selects, with promotion by depth.

use std::{iter, ptr};

use codewake_engine::work;
use rustc_hash::FxHashMap;

use super::recall::TypeId;
use super::underlying::MAX_HOPS;
use super::{Checker, Target};
use crate::lookup;
use crate::program::Address;
use crate::syntax::is_exported;
use crate::types::{Field, Home, Interface, Named, Outside, Package, Signature, Struct, Type};

/// A struct with more fields than this is searched through a table.
const LONG_STRUCT: usize = 64;

#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub name: &'a str,
    /// Where it was declared, which is part of an unexported name.
    pub package: Package<'a>,
    /// Without the receiver.
    pub signature: &'a Signature<'a>,
    /// More than one if it has build-tag twins.
    pub targets: &'a [Target<'a>],
    /// It is in the method set of a pointer to the type, but not of the type.
    pub needs_pointer: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Selection<'a> {
    Field(Type<'a>, Option<Target<'a>>),
    Method(Method<'a>),
    /// It can only belong to this type, whose source is not to be had.
    Outside(&'a Outside<'a>),
}

/// A type that a search has reached through embedded fields.
#[derive(Clone, Copy)]
pub(super) struct Reached<'a> {
    pub ty: Type<'a>,
    through_pointer: bool,
}

impl<'a> Reached<'a> {
    pub fn new(ty: Type<'a>, through_pointer: bool) -> Self {
        Self {
            ty: ty.pointee(),
            through_pointer: through_pointer || matches!(ty, Type::Pointer(_)),
        }
    }
}

struct Opening {
    depth: usize,
    times: usize,
}

/// The structs that a search has opened.
#[derive(Default)]
pub(super) struct Opened {
    structs: FxHashMap<Address, Opening>,
    depth: usize,
}

/// A field's or method's name. An unexported one is another name in each package.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a, 'name> {
    pub name: &'name str,
    pub package: Package<'a>,
}

impl<'a, 'name> Wanted<'a, 'name> {
    /// Equal for the names that are the same.
    pub fn key(self) -> (&'name str, usize) {
        let package =
            (!is_exported(self.name)).then(|| ptr::from_ref(self.package.directory).addr());
        (self.name, package.unwrap_or_default())
    }

    fn is(self, name: &str, package: Package<'a>) -> bool {
        self.name == name && (self.package == package || is_exported(name))
    }
}

impl<'a> Checker<'a> {
    pub(super) fn select(&mut self, ty: Type<'a>, name: &'a str) -> Option<Selection<'a>> {
        let select = |checker: &mut Self| checker.select_as(checker.package(), ty, name);

        match TypeId::of(ty) {
            Some(owner) => self.recall(|answers| &mut answers.selections, (owner, name), select),
            None => select(self),
        }
    }

    /// What code in `package` would select.
    pub(super) fn select_as(
        &mut self,
        package: Package<'a>,
        ty: Type<'a>,
        name: &str,
    ) -> Option<Selection<'a>> {
        let wanted = Wanted { name, package };
        self.search(ty, wanted)
            .or_else(|| match self.core(ty.pointee()) {
                // A defined pointer type has its element's fields.
                core @ Type::Pointer(_) => self.search(core, wanted),
                _ => None,
            })
    }

    /// The one member of a name at the shallowest depth that has any.
    fn search(&mut self, ty: Type<'a>, wanted: Wanted<'a, '_>) -> Option<Selection<'a>> {
        let start = Reached::new(ty, false);
        if let found @ Some(_) = self.own_member(start, wanted) {
            return found;
        }

        let (mut level, mut opened, mut outside) = (vec![start], Opened::default(), None);
        while !level.is_empty() {
            outside = outside.or_else(|| {
                level
                    .iter()
                    .find_map(|reached| self.outside_base(reached.ty))
            });
            level = self.descend(&level, &mut opened);

            let mut found = level
                .iter()
                .filter_map(|&reached| self.own_member(reached, wanted));
            if let Some(first) = found.next() {
                return found.next().is_none().then_some(first);
            }
        }
        outside.map(Selection::Outside)
    }

    fn outside_base(&mut self, ty: Type<'a>) -> Option<&'a Outside<'a>> {
        match self.underlying(ty) {
            Type::Outside(outside) => Some(outside),
            _ => None,
        }
    }

    /// The types embedded in those of one level. A struct is opened at one depth only, which ends
    /// every cycle, and there at most twice, which is enough to make what it embeds ambiguous.
    pub(super) fn descend(
        &mut self,
        level: &[Reached<'a>],
        opened: &mut Opened,
    ) -> Vec<Reached<'a>> {
        let mut next = Vec::new();
        opened.depth += 1;
        work::count(level.len());
        for reached in level {
            let Type::Struct(body) = self.underlying(reached.ty) else {
                continue;
            };
            let identity = match (body.home.owner, reached.ty) {
                (Some(owner), _) => owner.address(),
                (None, Type::Named(named)) => Address::of(named.package.directory, named.name),
                (None, _) => Address::of(body, body),
            };
            let mut embedded = body.fields.iter().filter(|field| field.embedded).peekable();
            if embedded.peek().is_none() || opened.structs.len() == MAX_HOPS * MAX_HOPS {
                continue;
            }
            let depth = opened.depth;
            let opening = opened
                .structs
                .entry(identity)
                .or_insert(Opening { depth, times: 0 });
            if opening.depth == depth && opening.times < 2 {
                opening.times += 1;
                next.extend(embedded.map(|field| Reached::new(field.ty, reached.through_pointer)));
            }
        }
        next
    }

    pub(super) fn own_member(
        &mut self,
        reached: Reached<'a>,
        wanted: Wanted<'a, '_>,
    ) -> Option<Selection<'a>> {
        if let Type::Named(named) = reached.ty
            && let Some(method) = self.declared_method(named, wanted)
        {
            let needs_pointer = method.needs_pointer && !reached.through_pointer;
            return Some(Selection::Method(Method {
                needs_pointer,
                ..method
            }));
        }

        let underlying = match self.underlying(reached.ty) {
            Type::Param(param) => self.underlying(param.constraint.get()),
            underlying => underlying,
        };
        match underlying {
            Type::Struct(body) => self.field(body, wanted),
            Type::Interface(body) => {
                self.interface_method(body, body, wanted, &mut { MAX_HOPS * MAX_HOPS })
            }
            _ => None,
        }
    }

    fn field(&mut self, body: &Struct<'a>, wanted: Wanted<'a, '_>) -> Option<Selection<'a>> {
        let owner = body.home.owner;
        if let Some(owner) = owner {
            self.ask(
                owner.file.origin,
                lookup::field(owner.directory.hash, &owner.decl().name, wanted.name),
            );
        }

        let field = self.field_named(body.fields, wanted.name);
        let field = field.filter(|field| wanted.is(field.name, body.home.package))?;
        let target = owner
            .filter(|_| field.name != "_")
            .map(|owner| Target::Member(owner, field.name));
        Some(Selection::Field(field.ty, target))
    }

    fn field_named(&mut self, fields: &'a [Field<'a>], name: &str) -> Option<&'a Field<'a>> {
        if fields.len() <= LONG_STRUCT {
            work::count(fields.len());
            return fields.iter().find(|field| field.name == name);
        }
        let positions = self
            .field_positions
            .entry(fields.as_ptr())
            .or_insert_with(|| {
                work::count(fields.len());
                let positions = fields.iter().enumerate().rev();
                positions
                    .map(|(position, field)| (field.name, position))
                    .collect()
            });
        positions.get(name).map(|&position| &fields[position])
    }

    /// Records that the answer rests on all of a struct's fields, and on their order.
    pub(super) fn ask_for_fields(&mut self, body: &Struct<'a>) {
        if let Some(owner) = body.home.owner {
            let asked = lookup::fields(owner.directory.hash, &owner.decl().name);
            self.ask(owner.file.origin, asked);
        }
    }

    fn declared_method(
        &mut self,
        named: &'a Named<'a>,
        wanted: Wanted<'a, '_>,
    ) -> Option<Method<'a>> {
        if !wanted.is(wanted.name, named.package) {
            return None;
        }

        let decls = self
            .receiver_names(named)
            .map(|receiver| self.find(named.package, receiver, wanted.name))
            .find(|decls| !decls.is_empty())?;
        let header = self.header(decls[0]);
        let Type::Func(signature) = header.ty else {
            return None;
        };
        Some(Method {
            name: &decls[0].decl().name,
            package: named.package,
            signature: self
                .substitution(header.type_params, named.args)
                .signature(signature),
            targets: self.targets(decls),
            needs_pointer: header.pointer_receiver,
        })
    }

    /// A type's name, and those of its aliases that have methods declared on them.
    pub(super) fn receiver_names(
        &mut self,
        named: &'a Named<'a>,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        let directory = named.package.directory;
        self.ask(directory.origin, lookup::aliases(directory.hash));

        let aliases = directory
            .aliases
            .iter()
            .filter(|alias| alias.target == named.name && alias.package == *named.package.name);
        iter::once(named.name).chain(aliases.map(|alias| alias.name.as_str()))
    }

    /// Looks through `body`, which is `whole` or something that it embeds.
    fn interface_method(
        &mut self,
        whole: &'a Interface<'a>,
        body: &'a Interface<'a>,
        wanted: Wanted<'a, '_>,
        hops: &mut usize,
    ) -> Option<Selection<'a>> {
        *hops = hops.checked_sub(1)?;
        let home = body.home?;
        if let Some(&method) = body
            .methods
            .iter()
            .find(|(name, _)| wanted.is(name, home.package))
        {
            return Some(Selection::Method(self.abstract_method(whole, home, method)));
        }

        let mut outside = None;
        for &embedded in body.embedded {
            let found = match self.underlying(embedded) {
                Type::Interface(inner) => self.interface_method(whole, inner, wanted, hops),
                Type::Outside(unread) => Some(Selection::Outside(unread)),
                _ => None,
            };
            match found {
                Some(Selection::Method(_)) => return found,
                _ => outside = outside.or(found),
            }
        }
        outside
    }

    pub(super) fn abstract_method(
        &self,
        whole: &'a Interface<'a>,
        home: Home<'a>,
        (name, signature): (&'a str, &'a Signature<'a>),
    ) -> Method<'a> {
        let target = home.owner.map_or(Target::Nameless(whole, name), |owner| {
            Target::Member(owner, name)
        });
        Method {
            name,
            package: home.package,
            signature,
            targets: self.alloc_list(&[target]),
            needs_pointer: false,
        }
    }
}
