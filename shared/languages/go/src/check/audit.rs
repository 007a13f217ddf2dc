//! The uses that are sure not to compile.
//!
//! Linking looks for them too, so that it asks every question on which a fault rests. Only the few
//! declarations that have one are read again, to say where and why.

use codewake_engine::analysis::wording::counted;
use codewake_engine::link::Lookup;
use smol_str::{SmolStr, format_smolstr};

use super::assignment::Misfit;
use super::expr::Operand;
use super::{Checker, Target};
use crate::program::Origin;
use crate::spelling::spell;
use crate::syntax::ast::{Composite, Expr, Header, Ident, Operator, Value};
use crate::types::{Signature, Struct, Type, TypeParam};

/// A use that stops the build.
pub struct Fault {
    /// What is used, and how many lines below the declaration's first.
    pub symbol: SmolStr,
    pub offset: u32,
    pub reason: String,
    pub absence: Option<Absence>,
}

/// A name that was looked for, and that nothing declares.
pub struct Absence {
    pub name: SmolStr,
    /// The questions that found nothing, unless it is a member's.
    pub asked: Vec<Lookup>,
}

impl<'a> Checker<'a> {
    /// Makes it name the site of each fault, and read only the imports that every build takes from the tree.
    pub fn reporting(self) -> Self {
        Self {
            is_reporting: true,
            ..self
        }
    }

    /// Whether to compare types now. Doing so inside a header could ask for that very header.
    pub(super) fn audits(&self) -> bool {
        self.frame.is_in_body
    }

    /// Remembers the last name that was read, for the faults that follow it.
    pub(super) fn pass(&mut self, ident: &Ident<'a>) {
        if self.is_reporting {
            self.frame.site = *ident;
        }
    }

    /// Where an operand that was just read is used, under its full name. `None` in a header.
    pub(super) fn site_of(&self, operand: Operand<'a>) -> Option<Ident<'a>> {
        let site = self.audits().then_some(&self.frame.site)?;
        let name = match operand {
            Operand::Callee(callee) if self.is_reporting => match callee.targets.first() {
                Some(Target::Decl(decl)) => self.alloc_str(&decl.name()),
                Some(Target::Member(owner, name)) => {
                    self.alloc_str(&format!("{}.{name}", owner.name()))
                }
                _ => site.name,
            },
            _ => site.name,
        };
        Some(Ident { name, ..*site })
    }

    /// `first_lookup` is where the search for the name began among the noted questions.
    pub(super) fn audit_name(&mut self, ident: &Ident<'a>, first_lookup: usize) {
        let asked = self.lookups[first_lookup..].to_vec();
        self.absent(ident, ident.name.into(), asked);
    }

    /// A later standard library than the embedded one may have the member.
    pub(super) fn audit_member(&mut self, owner: Type<'a>, ident: &Ident<'a>) {
        if !self.audits() || !self.has_known_members(owner) {
            return;
        }
        let owner = match owner.pointee() {
            Type::Named(named) if named.package.directory.origin == Origin::Standard => return,
            Type::Struct(body) => body.home.owner.map(|owner| owner.name()),
            owner => short_name(owner).map(Into::into),
        };
        let symbol = match owner {
            Some(owner) => format_smolstr!("{owner}.{}", ident.name),
            None => ident.name.into(),
        };
        self.absent(ident, symbol, Vec::new());
    }

    /// `types` are those of `args`, or the results of the only one.
    pub(super) fn audit_call(
        &mut self,
        site: &Ident<'a>,
        signature: &Signature<'a>,
        (args, spread): (&[Expr<'a>], bool),
        types: &[Type<'a>],
    ) {
        if matches!((args, types), ([only], &[ty]) if only.is_call() && is_unread(ty)) {
            return;
        }
        let takes_more = signature.variadic && !spread;
        let wanted = signature.params.len() - usize::from(takes_more);
        if types.len() < wanted || types.len() > wanted && !takes_more {
            let least = if takes_more { "at least " } else { "" };
            let wanted = counted(wanted, "argument");
            let what = format!("takes {least}{wanted}, and is given {}", types.len());
            return self.fault(site, &what);
        }
        if spread && !signature.variadic {
            return self.fault(site, "is not variadic");
        }

        for (index, &ty) in types.iter().enumerate() {
            if let Some(param) = signature.parameter(index, spread)
                && let Some(misfit) = self.misfit(ty, param)
            {
                let offset = args.get(index).and_then(Expr::offset);
                let site = Ident::new(site.name, offset.unwrap_or(site.offset));
                self.report_misfit(&site, misfit, [ty, param]);
            }
        }
    }

    /// Something that is called, and has no signature.
    pub(super) fn audit_callee(&mut self, site: &Ident<'a>, ty: Type<'a>) {
        if matches!(
            ty,
            Type::Basic(_) | Type::Untyped(_) | Type::Struct(_) | Type::Slice(_) | Type::Map(_)
        ) {
            self.fault(site, "is called, and is no function");
        }
    }

    /// A generic type takes all of its arguments or none.
    pub(super) fn audit_instance(&mut self, name: &'a str, params: usize, args: usize) {
        if params != args {
            let what = format!(
                "takes {}, and is given {args}",
                counted(params, "type argument")
            );
            self.fault(&Ident::new(name, self.frame.site.offset), &what);
        }
    }

    pub(super) fn audit_conversion(&mut self, site: &Ident<'a>, from: Type<'a>, to: Type<'a>) {
        match (self.underlying(from), self.underlying(to)) {
            (_, Type::Interface(_)) => self.audit_use(site, from, to),
            (from @ Type::Func(_), Type::Func(_)) => self.audit_use(site, from, to),
            _ => {}
        }
    }

    /// A value is asserted only to a type that it could have.
    pub(super) fn audit_assertion(
        &mut self,
        subject: Type<'a>,
        asserted: Type<'a>,
        syntax: &Expr<'a>,
    ) {
        if self.audits()
            && matches!(self.underlying(subject), Type::Interface(_))
            && !matches!(self.underlying(asserted), Type::Interface(_))
        {
            self.audit_value(syntax, asserted, subject);
        }
    }

    pub(super) fn audit_type_args(&mut self, params: &[&TypeParam<'a>], args: &[Type<'a>]) {
        let Some(site) = self.site_of(Operand::UNKNOWN) else {
            return;
        };
        for (param, &arg) in params.iter().zip(args) {
            if let constraint @ Type::Named(_) | constraint @ Type::Interface(_) =
                param.constraint.get()
                && matches!(self.underlying(constraint), Type::Interface(_))
            {
                self.audit_use(&site, arg, constraint);
            }
        }
    }

    pub(super) fn audit_operation(&mut self, left: Type<'a>, operator: Operator, right: Type<'a>) {
        let is_shift = matches!(operator, Operator::ShiftLeft | Operator::ShiftRight);
        let is_typed = !matches!((left, right), (Type::Untyped(_), Type::Untyped(_)));
        if self.audits() && !is_shift && is_typed {
            let (value, target) = match left {
                Type::Untyped(_) => (left, right),
                _ => (right, left),
            };
            if matches!(value, Type::Untyped(_)) || self.misfit(target, value).is_some() {
                self.audit_use(&{ self.frame.site }, value, target);
            }
        }
    }

    /// A literal without keys, whose brace is at `offset`.
    pub(super) fn audit_positional(
        &mut self,
        ty: Type<'a>,
        body: &Struct<'a>,
        literal: &Composite<'a>,
        offset: u32,
    ) {
        let (fields, given) = (body.fields.len(), literal.count as usize);
        if fields != given && body.home.package.is_own() {
            let name = short_name(ty.pointee()).unwrap_or("struct");
            let what = format!(
                "has {}, and the literal gives {given}",
                counted(fields, "field")
            );
            self.fault(&Ident::new(name, offset), &what);
        }
    }

    /// Values that are assigned, returned or declared. `targets` has an item for each receiver.
    pub(super) fn audit_values(
        &mut self,
        exprs: &[Expr<'a>],
        types: &[Type<'a>],
        targets: &[Type<'a>],
    ) {
        if !self.audits() {
            return;
        }
        let ([only], [ty]) = (exprs, types) else {
            if exprs.len() == targets.len() {
                for (expr, &ty, &target) in itertools::izip!(exprs, types, targets) {
                    self.audit_value(expr, ty, target);
                }
            }
            return;
        };

        let results = match ty {
            Type::Tuple(results) => results,
            _ => std::slice::from_ref(ty),
        };
        if only.is_call() && !is_unread(*ty) && results.len() != targets.len() {
            let (given, wanted) = (counted(results.len(), "result"), targets.len());
            let what = format!("gives {given}, and is used for {wanted}");
            return self.fault(&self.site_in(only), &what);
        }
        for (&ty, &target) in results.iter().zip(targets) {
            self.audit_value(only, ty, target);
        }
    }

    /// A top-level variable's value must fit the type that it declares.
    pub(super) fn audit_variable(&mut self, init: &Expr<'a>, ty: Type<'a>, declared: Type<'a>) {
        if let Header::Var(value) = self.frame.decl.decl().unpack_header(self.arena)
            && value.ty.is_some()
        {
            self.audit_value(init, ty.result(value.result as usize), declared);
        }
    }

    pub(super) fn audit_constant(&mut self, value: &Value<'a>) {
        if value.init.is_none() {
            self.fault(
                &Ident::new(&self.frame.decl.decl().name, 0),
                "has no value to repeat",
            );
        }
    }

    pub(super) fn audit_value(&mut self, expr: &Expr<'a>, ty: Type<'a>, target: Type<'a>) {
        if self.audits()
            && let Some(misfit) = self.misfit(ty, target)
        {
            self.report_misfit(&self.site_in(expr), misfit, [ty, target]);
        }
    }

    fn audit_use(&mut self, site: &Ident<'a>, ty: Type<'a>, target: Type<'a>) {
        if let Some(misfit) = self.misfit(ty, target) {
            self.report_misfit(site, misfit, [ty, target]);
        }
    }

    fn report_misfit(&mut self, site: &Ident<'a>, misfit: Misfit, [ty, target]: [Type<'a>; 2]) {
        let (value, wanted) = (spell(ty), spell(target));
        let unmet = |what: &str| format!("{value} does not implement {wanted}: {what}.");
        let (owner, reason, absence) = match misfit {
            Misfit::Type => (None, format!("{value} is used as {wanted}."), None),
            Misfit::WrongMethod(what) => (short_name(ty.pointee()), unmet(&what), None),
            Misfit::MissingMethod(name) => (
                short_name(ty.pointee()),
                unmet(&format!("it has no method {name}")),
                Some(Absence {
                    name: name.into(),
                    asked: Vec::new(),
                }),
            ),
        };
        self.frame.faults.push(Fault {
            symbol: owner.unwrap_or(site.name).into(),
            offset: site.offset,
            reason,
            absence,
        });
    }

    /// The name that an expression ends with, on its first line, or else the last name before it.
    fn site_in(&self, expr: &Expr<'a>) -> Ident<'a> {
        let last = &self.frame.site;
        let name = expr.last_name().unwrap_or(last).name;
        Ident::new(name, expr.offset().unwrap_or(last.offset))
    }

    fn fault(&mut self, site: &Ident<'a>, what: &str) {
        self.frame.faults.push(Fault {
            symbol: site.name.into(),
            offset: site.offset,
            reason: format!("{} {what}.", site.name),
            absence: None,
        });
    }

    fn absent(&mut self, ident: &Ident, symbol: SmolStr, asked: Vec<Lookup>) {
        let name = ident.name.into();
        self.frame.faults.push(Fault {
            reason: format!("{symbol} is no longer declared."),
            symbol,
            offset: ident.offset,
            absence: Some(Absence { name, asked }),
        });
    }
}

/// A call of such a type may give any number of results.
fn is_unread(ty: Type) -> bool {
    matches!(ty, Type::Unknown | Type::Outside(_))
}

fn short_name(ty: Type<'_>) -> Option<&str> {
    match ty {
        Type::Named(named) => Some(named.name),
        _ => None,
    }
}
