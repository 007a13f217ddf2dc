//! Says what is wrong with one use, if the change accounts for it.

use codewake_contracts::analysis::BrokenUse;
use codewake_modular::parameters::Misfit;

use super::causes::Causes;
use crate::check::{
    Binding, Checker, GLOBAL, Horizon, Module, Primitive, Site, Type, miscounted, with_stack,
};
use crate::facts::{OWN, is_whole_module};
use crate::program::Program;
use crate::syntax::{Flags, Kind, Meaning, Role};
use crate::{ids, link, stdlib};

pub(super) struct Audit<'r, 'a> {
    pub checker: &'r mut Checker<'a>,
    pub causes: &'r Causes<'r>,
    pub before: &'a Program,
}

impl<'a> Audit<'_, 'a> {
    /// In some units of a file.
    pub fn faults(
        &mut self,
        module: Module<'a>,
        positions: impl IntoIterator<Item = usize>,
    ) -> Vec<BrokenUse> {
        let mut faults = Vec::new();
        for position in positions {
            let root = self.checker.load(module, position);
            self.checker.begin_task(link::budget(root.end()));
            with_stack(|| faults.extend(root.subtree().filter_map(|site| self.fault(site))));
        }
        faults
    }

    fn fault(&mut self, site: Site<'a>) -> Option<BrokenUse> {
        let (named, reason) = match site.kind() {
            Kind::Member
                if site.parent().kind() == Kind::Request && site.parent().word() == OWN =>
            {
                (site, self.lost_name(site)?)
            }
            Kind::Request | Kind::Import | Kind::Require => (site, self.lost_module(site)?),
            Kind::Member if site.parent().kind() == Kind::Request => {
                (site, self.lost_import(site)?)
            }
            Kind::Member => (site, self.lost_selection(site)?),
            Kind::Name => (site, self.lost_name(site)?),
            Kind::Binding => {
                let key = site
                    .child(Role::Key)
                    .filter(|it| self.causes.lost_names.contains(it.word()))?;
                let whole = self.checker.type_of_whole(site);
                (key, self.lost_member(key, whole)?)
            }
            Kind::Property
                if site.parent().kind() == Kind::Object
                    && self.causes.lost_names.contains(site.word()) =>
            {
                let expected = self
                    .checker
                    .context(site.parent(), Horizon::before(site.parent()))?;
                (site, self.lost_member(site, expected)?)
            }
            Kind::Call | Kind::New if !self.causes.reshaped.is_empty() => {
                (site.child(Role::Subject)?.unwrapped(), self.misfit(site)?)
            }
            _ => return None,
        };
        let symbol = match named.kind() {
            Kind::Super => "super",
            _ => named.word(),
        };
        Some(BrokenUse {
            file: site.module().path().to_owned(),
            line: named.line(),
            symbol: symbol.to_owned(),
            reason: reason + ".",
        })
    }

    /// The file that a specifier named before the change.
    fn former_module(&mut self, from: Module<'a>, specifier: &'a str) -> Option<Module<'a>> {
        self.checker.module(
            Module {
                program: self.before,
                ..from
            },
            specifier,
        )
    }

    /// A module that is gone is told of by the names taken from it, if there are any.
    fn lost_module(&mut self, site: Site<'a>) -> Option<String> {
        let takes_names = site.children().any(|it| !is_whole_module(it.word()));
        if takes_names || self.checker.module(site.module(), site.word()).is_some() {
            return None;
        }
        let former = self.former_module(site.module(), site.word())?;
        let is_gone = site.module().program.files.get(former.path()).is_none();
        is_gone.then(|| format!("{} is gone", former.path()))
    }

    fn lost_import(&mut self, name: Site<'a>) -> Option<String> {
        let (from, specifier) = (name.module(), name.parent().word());
        if self.causes.narrowed.is_empty() || is_whole_module(name.word()) {
            return None;
        }
        let former = self.former_module(from, specifier)?;
        match self.checker.module(from, specifier) {
            Some(module) => self.lost_export(former, module, name.word()),
            None if from.program.files.get(former.path()).is_some() => None,
            None => Some(format!("{} is gone", former.path())),
        }
    }

    fn lost_export(
        &mut self,
        former: Module<'a>,
        module: Module<'a>,
        name: &'a str,
    ) -> Option<String> {
        let mut is_missing = |module| {
            matches!(
                self.checker.export(module, name, Meaning::all()),
                Binding::Missing
            )
        };
        (is_missing(module) && !is_missing(former))
            .then(|| format!("{} no longer exports {name}", module.path()))
    }

    /// A name that its own file declared, or imported from the repository.
    fn lost_name(&mut self, name: Site<'a>) -> Option<String> {
        let module = name.module();
        if name.binder().is_some()
            || !self.causes.lost_names.contains(name.word())
            || module.file.is_incomplete
        {
            return None;
        }
        let old = self.before.module(module.path())?;
        match old.source().import(name.word()) {
            Some(import) => self.checker.module(old, &import.specifier).map(drop)?,
            None => old.source().declaring(name.word()).map(drop)?,
        }
        let binding = match name.kind() {
            Kind::Name => self.checker.resolve(name, Meaning::all()),
            _ => self.checker.top_level(module, name.word(), Meaning::all()),
        };
        let is_undeclared = matches!(binding, Binding::Outside(it) if it.starts_with(GLOBAL));
        (is_undeclared && !stdlib::is_platform(name.word()))
            .then(|| format!("{} is no longer declared", name.word()))
    }

    fn lost_selection(&mut self, site: Site<'a>) -> Option<String> {
        let subject = site.child(Role::Subject)?;
        if !self.causes.narrowed.is_empty()
            && subject.binder().is_none()
            && let Binding::Module(module) = self.checker.resolve(subject, Meaning::all())
        {
            return self.lost_export(self.before.module(module.path())?, module, site.word());
        }
        let value = subject.binder().and_then(|it| it.child(Role::Value));
        let is_of_prototype = value.unwrap_or(subject).word() == "prototype";
        let adds_it =
            site.has(Flags::WRITTEN) && (site.module().source().is_javascript || is_of_prototype);
        if adds_it
            || site.has(Flags::TYPE | Flags::NAMESPACE)
            || !self.causes.lost_names.contains(site.word())
        {
            return None;
        }
        let holder = self.checker.type_of(subject);
        self.lost_member(site, holder)
    }

    fn lost_member(&mut self, site: Site<'a>, holder: Type<'a>) -> Option<String> {
        let (name, holder) = (site.word(), self.checker.non_nullish(holder));
        if let Some(member) = self.checker.selected(holder, name) {
            let declaration = member
                .declaration()
                .filter(|_| member.flags.contains(Flags::PRIVATE))?;
            let class = declaration
                .ancestors()
                .find(|it| it.kind() == Kind::Class)?;
            let is_barred = !class.contains(site) && !site.module().source().is_javascript;
            return is_barred.then(|| format!("{}.{name} is private now", class.word()));
        }
        let may_have_it = self.checker.index_type(holder, Primitive::String).is_some()
            || !self.checker.is_closed(holder);
        if may_have_it {
            return None;
        }

        let ancestry = self.checker.ancestry(holder).into_iter();
        let declarations = Vec::from_iter(ancestry.filter_map(|ty| match ty {
            Type::Instance(site, _) | Type::Value(site, _) | Type::Object(site, ..) => Some(site),
            _ => None,
        }));
        let had_it = |holder: &str| self.causes.lost.contains(&(name, holder));
        let is_whole = declarations
            .iter()
            .all(|it| !it.module().file.is_incomplete);
        let is_lost = had_it(site.module().path())
            || declarations
                .iter()
                .any(|&it| had_it(&ids::around(it)) || had_it(it.module().path()));

        let owner = declarations
            .first()
            .and_then(|it| it.and_ancestors().find_map(Site::outline));
        (is_whole && is_lost).then(|| match owner {
            Some(owner) => format!("{} no longer has {name}", owner.name),
            None => format!("Its type no longer has {name}"),
        })
    }

    fn misfit(&mut self, call: Site<'a>) -> Option<String> {
        let callee = self.checker.callee(call);
        let candidates = self.checker.candidates(call, callee);
        let misfits: Option<Vec<_>> = candidates.iter().map(|&it| miscounted(call, it)).collect();
        let (&misfit, signature) = (misfits.as_ref()?.first()?, candidates.first()?);

        let is_reshaped = |id: &str| self.causes.reshaped.contains(id);
        if matches!(callee, Type::Union(_))
            || !candidates
                .iter()
                .any(|it| is_reshaped(&ids::around(it.site)))
        {
            return None;
        }
        let name = &signature.site.and_ancestors().find_map(Site::outline)?.name;
        Some(match misfit {
            Misfit::TooMany { given, taken } => {
                format!(
                    "{name} takes {taken} argument{}, not {given}",
                    if taken == 1 { "" } else { "s" }
                )
            }
            other => format!("{name} {other}"),
        })
    }
}
