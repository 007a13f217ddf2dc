//! The declarations that the go command itself cannot use any more.

use bumpalo::Bump;
use codewake_contracts::analysis::BrokenUse;
use codewake_contracts::graph::NodeKind;
use codewake_engine::graph::Traits;

use super::Audit;
use crate::check::Fault;
use crate::link::role;
use crate::program::{DeclRef, Program};
use crate::syntax::ast::Header;

impl Audit<'_> {
    /// What is wrong with a declaration as a whole.
    pub(super) fn declaration_fault(&self, program: &Program, found: DeclRef) -> Option<Fault> {
        let mut namesakes = program
            .directory(&found.directory.path)?
            .named(found.name_hash());
        let is_repeated = namesakes.any(|other| {
            let (ours, theirs) = (&found.file.build, &other.file.build);
            other.address() != found.address()
                && other.file.package() == found.file.package()
                && !theirs.is_ignored
                && (ours == theirs || ours.label.is_empty() || theirs.label.is_empty())
        });

        let what = match is_repeated {
            true => "is declared twice",
            false if has_wrong_signature(found) => "is called by Go itself, with another signature",
            false => return None,
        };
        Some(Fault {
            symbol: found.name(),
            offset: 0,
            reason: format!("{} {what}.", found.name()),
            absence: None,
        })
    }

    /// The programs that have lost their `main`.
    pub(super) fn lost_mains(&self) -> Vec<BrokenUse> {
        let files = self.inquiry.files.iter();
        let old = files.filter_map(|file| self.before.file(&file.path));
        let programs =
            old.filter(|file| file.package() == "main" && !self.update.changed.is_empty());

        let lost = programs.filter_map(|old| {
            let has_main = |program: &Program| {
                let directory = program.directory(old.directory());
                directory.is_some_and(|it| !it.declaring("", "main").is_empty())
            };
            if !has_main(self.before) || has_main(self.after) || self.may_be_unread("main") {
                return None;
            }
            let mut rest = self.after.directory(old.directory())?.files.iter();
            rest.find(|file| file.package() == "main" && !file.is_test && file.build.is_default)
        });
        lost.map(|file| BrokenUse {
            file: file.path.to_string(),
            line: 1,
            symbol: "main".to_owned(),
            reason: "The program no longer declares main.".to_owned(),
        })
        .collect()
    }
}

fn has_wrong_signature(found: DeclRef) -> bool {
    let decl = found.decl();
    let is_main = decl.name == "main" && found.file.package() == "main";
    let is_run =
        role(found).intersects(Traits::TEST_ENTRY | Traits::BENCHMARK | Traits::INITIALIZER);
    if decl.kind != NodeKind::Function || !is_main && !is_run {
        return false;
    }
    let arena = Bump::new();
    let Header::Func { signature, .. } = decl.unpack_header(&arena) else {
        return false;
    };

    let takes_nothing = is_main || decl.name == "init" || decl.name.starts_with("Example");
    let params = signature
        .params
        .iter()
        .map(|param| param.names.len().max(1));
    params.sum::<usize>() != usize::from(!takes_nothing) || !signature.results.is_empty()
}
