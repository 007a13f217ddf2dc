//! Each module's next version, and what its API lost, gained and deprecated since its last.

mod blame;
mod notes;
mod versions;

use std::collections::BTreeMap;

use codewake_contracts::CommitSha;
use codewake_contracts::analysis::Semver;
use codewake_engine::analysis::{Evidence, Scope, analyze};
use codewake_engine::language::Module;
use codewake_engine::path;
use codewake_git::GitError;
use codewake_languages::LANGUAGES;
use itertools::Itertools;

use self::blame::Blame;
use self::notes::Notes;
use self::versions::Tagged;
use crate::answer::{ModuleRelease, Release, Tag};
use crate::review::check_policy;
use crate::revision::Range;
use crate::{RepoQueries, Result};

impl RepoQueries {
    /// Over `BASE..HEAD`, or with no range from each module's own last tag to `HEAD`.
    pub fn release(&self, range: Option<&str>) -> Result<Release> {
        let (base, head) = match range {
            Some(range) if range.contains("..") => {
                let Range { base, head } = self.range(Some(range))?;
                (Some(base), head)
            }
            base => (base.map(|base| self.resolve(base)).transpose()?, None),
        };
        let head = head.map_or_else(|| self.resolve("HEAD"), Ok)?;

        let git = self.git()?;
        let (mut cursor, head_tree) = (self.cold_cursor()?, git.tree_of(&head)?);
        cursor.advance(head_tree)?;
        let mut modules = cursor.engine().modules();
        if modules.is_empty() {
            modules.push(self.as_one_module());
        }

        let tags = git.tags()?;
        let mut releases = Vec::new();
        let mut by_base: BTreeMap<CommitSha, Vec<_>> = BTreeMap::new();
        for module in &modules {
            let last = self.last_release(module, &tags, base.as_ref().unwrap_or(&head))?;
            match base.as_ref().or(last.as_ref().map(|last| &tags[last.tag])) {
                Some(base) => by_base
                    .entry(base.clone())
                    .or_default()
                    .push((module, last)),
                None => releases.push(unreleased(module)),
            }
        }

        for (base, members) in by_base {
            let commits = git.commits_between(&base, &head)?;
            let blame = Blame::of(&mut cursor, &commits)?;

            cursor.advance(git.tree_of(&base)?)?;
            let transition = cursor.advance(head_tree)?;
            let evidence = Evidence::gather(cursor.engine(), &transition, Scope::Stored);
            check_policy(&evidence)?;

            let notes = Notes {
                git,
                base: &base,
                head: &head,
                engine: cursor.engine(),
                transition: &transition,
                analysis: analyze(&evidence).render(&evidence, None, None),
                modules: &modules,
                blame,
            };
            for (module, last) in members {
                releases.push(notes.of(module, last.as_ref())?);
            }
        }

        releases.sort_by(|left, right| {
            (&left.directory, &left.name).cmp(&(&right.directory, &right.name))
        });
        Ok(Release {
            commit_sha: head.to_string(),
            modules: releases,
        })
    }

    /// By name.
    pub fn tags(&self) -> Result<Vec<Tag>> {
        let tag = |(name, commit): (String, CommitSha)| Tag {
            name,
            commit_sha: commit.to_string(),
        };
        Ok(self.git()?.tags()?.into_iter().map(tag).collect())
    }

    /// The highest of a module's releases that `commit` has in its history.
    fn last_release<'a>(
        &self,
        module: &Module,
        tags: &'a BTreeMap<String, CommitSha>,
        commit: &CommitSha,
    ) -> Result<Option<Tagged<'a>>> {
        let language = LANGUAGES.named(&module.language);
        let with_root = language.is_none_or(|language| language.may_share_tags());
        let names = tags.keys().map(String::as_str).collect_vec();

        for tagged in Tagged::all_of(module, &names, with_root) {
            match self.git()?.merge_base(&tags[tagged.tag], commit) {
                Ok(fork) if fork == tags[tagged.tag] => return Ok(Some(tagged)),
                Ok(_) | Err(GitError::Unrelated(..)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(None)
    }

    /// Stands for a repository in which no language finds a module.
    fn as_one_module(&self) -> Module {
        Module {
            directory: "".into(),
            name: path::file_name(self.id().as_str()).into(),
            language: "".into(),
        }
    }
}

fn unreleased(module: &Module) -> ModuleRelease {
    ModuleRelease {
        next_version: Some(versions::first(module)),
        ..ModuleRelease::of(module, Semver::Minor)
    }
}
