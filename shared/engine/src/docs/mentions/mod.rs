//! Which declaration a name in a document stands for.
//!
//! A wrong edge becomes a false report of a stale document, while a missing one costs little. So a
//! name is bound only if it has one candidate, and never if it could be an ordinary word.

mod dotted;
mod loose_ends;
mod members;
mod spelling;

use codewake_contracts::graph::NodeKind;
use spelling::{abbreviates, is_compound, is_distinctive, is_exported};

use super::document::{Form, Mention, Step};
use super::index::Lookups;
use super::is_docs_folder;
use crate::graph::{Key, Symbol, Traits};
use crate::language::Languages;
use crate::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Miss {
    /// Nothing goes by the name.
    Absent,
    /// Something may, but which cannot be told.
    Unsure,
}

/// One declaration, or its twins under different build constraints. Never empty, and sorted by id.
type Found<'a> = Result<Vec<&'a Symbol>, Miss>;

pub(super) struct Mentions<'a> {
    lookups: &'a Lookups<'a>,
    languages: Languages,
    /// The document's own.
    directory: &'a str,
}

impl<'a> Mentions<'a> {
    pub fn new(lookups: &'a Lookups<'a>, languages: Languages, directory: &'a str) -> Self {
        Self {
            lookups,
            languages,
            directory,
        }
    }

    pub fn resolve(&self, mention: &Mention) -> Result<Vec<Key>, Miss> {
        let (first, rest) = mention.steps.split_first().ok_or(Miss::Unsure)?;
        let found = match (&mention.import, rest) {
            _ if mention.form != Form::File
                && let Some(found) = self.dotted(mention) =>
            {
                found
            }
            _ if mention.form == Form::File => self.file(&first.name),
            (Some(import), _) => self.through_packages(&self.imported(import), &mention.steps),
            (None, []) => self.bare(first, mention.form),
            (None, _) => self.qualified(first, rest, mention.form),
        };
        Ok(found?.into_iter().map(Symbol::key).collect())
    }

    fn file(&self, written: &str) -> Found<'a> {
        let files = |name: &str| {
            let named = self.lookups.named(name);
            named.filter(|symbol| symbol.kind == NodeKind::File)
        };
        let at = |path: &str| unique(files(path).filter(|file| file.path == path));
        // Tutorials have their readers write a main file of their own.
        if written.starts_with("main.") {
            return Err(Miss::Unsure);
        }

        let beside = path::join(self.directory, written).ok_or(Miss::Unsure)?;
        first_found([&|| at(&beside), &|| at(written), &|| unique(files(written))])
    }

    fn bare(&self, step: &Step, form: Form) -> Found<'a> {
        let name = step.name.as_str();
        let is_compound = is_compound(name);
        let is_capitalised = is_exported(name) && name.contains(char::is_lowercase);
        let could_be_code = match form {
            Form::Span | Form::EmptyCall => step.called || is_compound || is_capitalised,
            _ => is_compound,
        };
        let is_built_in = || self.languages.iter().any(|it| it.is_built_in(name));
        if !could_be_code || is_built_in() {
            return Err(Miss::Unsure);
        }

        let candidates: Vec<&Symbol> = self
            .declarations(name)
            .filter(|symbol| match symbol.kind {
                NodeKind::Field => form.is_span() && is_compound && is_exported(name),
                // `copy()` is as likely a built-in function, or some other type's method.
                NodeKind::Method => form.is_span() && (is_compound || is_capitalised),
                _ => true,
            })
            .collect();
        let among = |keep: &dyn Fn(&Symbol) -> bool| {
            let kept = || candidates.iter().copied().filter(|symbol| keep(symbol));
            // A schema's name comes before the code that is generated from it.
            let written = kept().filter(|symbol| !symbol.traits.contains(Traits::GENERATED));
            unique(kept()).or_else(|miss| unique(written).map_err(|_| miss))
        };
        let from_afar = || match among(&|symbol| !symbol.traits.contains(Traits::GENERATED))? {
            found if is_distinctive(found[0], step.called) => Ok(found),
            _ => Err(Miss::Unsure),
        };

        let found = first_found([
            &|| among(&|symbol| self.is_near(symbol) && is_top_level(symbol)),
            &|| among(&|symbol| self.is_near(symbol)),
            &from_afar,
        ]);
        match found {
            Err(_) if !candidates.is_empty() => Err(Miss::Unsure),
            found => found,
        }
    }

    /// Whether it is in the document's directory, or in the one that holds its `docs` folder.
    fn is_near(&self, symbol: &Symbol) -> bool {
        let subject = path::ancestors(self.directory)
            .find(|folder| is_docs_folder(folder))
            .map(path::directory);
        symbol.directory() == self.directory || Some(symbol.directory()) == subject
    }

    fn qualified(&self, first: &Step, rest: &[Step], form: Form) -> Found<'a> {
        let name = first.name.as_str();
        let is_standard =
            (self.languages.iter()).any(|language| language.is_standard_package(name));
        let packages: Vec<&Symbol> = self
            .packages(name)
            .filter(|package| package.package == name && name != "main" && !first.called)
            .filter(|package| {
                !is_standard || package.path.is_empty() || package.path == self.directory
            })
            .collect();
        if !packages.is_empty() {
            return self.through_packages(&packages, rest);
        }
        if is_standard {
            return Err(Miss::Unsure);
        }

        let could_be_code = is_exported(name) || is_compound(name);
        let owners: Vec<&Symbol> = self
            .declarations(name)
            .filter(|symbol| could_be_code && is_top_level(symbol))
            .collect();
        let near = |owner: &&Symbol| self.is_near(owner);
        first_found([
            &|| self.through_owners(owners.iter().copied().filter(near), rest),
            &|| self.through_owners(owners.iter().copied(), rest),
            &|| match rest {
                [member] if form != Form::Prose && !first.called => self.on_variable(name, member),
                _ => Err(Miss::Absent),
            },
        ])
    }

    /// Reads `c.JSON` or `rootCmd.Execute` by the habit of naming a variable after its type.
    fn on_variable(&self, variable: &str, member: &Step) -> Found<'a> {
        if is_exported(variable) || !is_exported(&member.name) {
            return Err(Miss::Absent);
        }
        unique(self.declarations(&member.name).filter(|symbol| {
            let owner = symbol.name.split_once('.').map(|(owner, _)| owner);
            owner.is_some_and(|owner| is_exported(owner) && abbreviates(variable, owner))
        }))
    }

    fn imported(&self, import: &str) -> Vec<&'a Symbol> {
        let by_path = self.packages(import).filter(|package| {
            package.signature == import || (import.contains('/') && package.path == import)
        });
        // A tree without a manifest does not say what it is imported as.
        let has_host = |path: &str| {
            path.split('/')
                .next()
                .is_some_and(|host| host.contains('.'))
        };
        let by_name = self.packages(path::file_name(import)).filter(|package| {
            has_host(import) && !has_host(&package.signature) && import.ends_with(&*package.path)
        });
        by_path.chain(by_name).collect()
    }

    fn through_packages(&self, packages: &[&Symbol], steps: &[Step]) -> Found<'a> {
        let (first, rest) = steps.split_first().ok_or(Miss::Unsure)?;
        let declared = self.declarations(&first.name).filter(|symbol| {
            let holds = |package: &&Symbol| package.path == symbol.directory();
            is_top_level(symbol) && packages.iter().any(holds)
        });
        // `config.global` is a setting even when the package `config` has such a variable.
        if !is_exported(&first.name) && !is_compound(&first.name) && !first.called {
            return Err(Miss::Unsure);
        }
        self.through_owners(declared, rest)
    }

    fn declarations(&self, name: &str) -> impl Iterator<Item = &'a Symbol> + use<'a> {
        let named = self.lookups.named(name);
        named.filter(|symbol| symbol.kind.is_declaration())
    }

    fn packages(&self, name: &str) -> impl Iterator<Item = &'a Symbol> + use<'a> {
        let named = self.lookups.named(name);
        named.filter(|symbol| symbol.kind == NodeKind::Package)
    }
}

fn unique<'a>(candidates: impl IntoIterator<Item = &'a Symbol>) -> Found<'a> {
    let mut twins: Vec<&Symbol> = Vec::new();
    for symbol in candidates {
        let differs =
            |first: &&Symbol| first.name != symbol.name || first.namespace() != symbol.namespace();
        if twins.first().is_some_and(differs) {
            return Err(Miss::Unsure);
        }
        twins.push(symbol);
    }
    twins.sort_unstable_by_key(|symbol| &symbol.id);
    twins.dedup_by_key(|symbol| &symbol.id);
    if twins.is_empty() {
        Err(Miss::Absent)
    } else {
        Ok(twins)
    }
}

/// The answer of the first rule that has any candidate.
fn first_found<'a, const N: usize>(rules: [&dyn Fn() -> Found<'a>; N]) -> Found<'a> {
    let mut answers = rules.into_iter().map(|rule| rule());
    let decisive = answers.find(|answer| !matches!(answer, Err(Miss::Absent)));
    decisive.unwrap_or(Err(Miss::Absent))
}

fn is_top_level(symbol: &Symbol) -> bool {
    !matches!(symbol.kind, NodeKind::Method | NodeKind::Field)
}
