//! The seam: all that the engine asks of a language.
//!
//! A [`Language`] claims paths, its [`Parser`] turns their bytes into facts, and its [`Session`]
//! turns those into nodes, edges and findings. Most sessions are a [`Linker`](crate::link::Linker).

mod claim;
mod comments;
mod findings;
mod registry;
mod runner;
mod type_arguments;
mod version_constant;

use std::any::Any;

pub use claim::{
    Claim, Depth, Dialect, LanguageName, Role, is_in_test_folder, is_installed_or_built,
    is_test_data, is_test_path,
};
pub use comments::comment_prose;
pub use findings::{ApiBreak, Effect, Findings, Inquiry, Module, Reshaped, Rule, Shapes};
pub use registry::Languages;
pub use runner::{Runner, TestFilter, shell_word};
use smol_str::SmolStr;
pub use type_arguments::without_type_arguments;
pub use version_constant::{ValueChange, version_notice};

use crate::docs::document::Mention;
use crate::facts::{Chunk, Facts};
use crate::graph::{Graph, Symbol, Traits};
use crate::{FileChange, Saved};

/// One entry of the registry. It may serve several names, as a family of dialects does.
pub trait Language: Sync {
    /// Names the entry in what is stored.
    fn name(&self) -> &'static str;

    /// Raised whenever the same tree would give other facts, links or findings.
    fn version(&self) -> u32;

    fn depth(&self) -> Depth;

    /// What a repository-relative path is to this language, if anything.
    fn claim(&self, path: &str) -> Option<Claim>;

    /// This language inside one engine, at the empty tree. One that has no reader has none.
    fn session(&self) -> Option<Box<dyn Session>>;

    /// Whether [`Symbol::language`] can be `name` for a symbol of this entry.
    fn speaks(&self, name: &str) -> bool {
        name == self.name()
    }

    /// How to run the tests of one test file.
    fn runner(&self, _file: &Symbol, _package: Option<&Symbol>) -> Option<Runner> {
        None
    }

    /// The type whose members follow a dot after this function's call, variable or alias.
    fn yielded_type<'a>(&self, _symbol: &'a Symbol) -> Option<TypeName<'a>> {
        None
    }

    /// Whether a module below the root that has no tags of its own is released by the root's.
    fn may_share_tags(&self) -> bool {
        true
    }

    /// Whether an example that uses this package without importing it means the standard one.
    fn is_standard_package(&self, _name: &str) -> bool {
        false
    }

    /// Whether every program can call a function of this name, so that a document means that one.
    fn is_built_in(&self, _name: &str) -> bool {
        false
    }

    /// The dotted names that text pasted from this language's source or stack traces could mean.
    fn readings(&self, _typed: &str) -> Vec<String> {
        Vec::new()
    }

    /// An import path without the version that people leave out when they name it.
    fn unversioned<'a>(&self, import_path: &'a str) -> &'a str {
        import_path
    }

    /// Whether a source file may declare a module, as a manifest does.
    fn is_build_script(&self, _path: &str) -> bool {
        false
    }

    /// The name of the method that a call of a class runs.
    fn constructor(&self) -> Option<&'static str> {
        None
    }

    /// A declaration's documentation, from the lines above it and its own.
    fn documentation(&self, above: &[&str], _source: &[&str]) -> String {
        comment_prose(above.iter().copied())
    }

    /// Whether a declaration that starts with this line may be used from outside the repository,
    /// or cannot be deleted by itself.
    fn is_entry(&self, symbol: &Symbol, _first_line: &str) -> bool {
        symbol.traits.contains(Traits::EXPORTED)
    }
}

/// The half of a language that reads text. It is apart so that a stage which only links or judges
/// carries no grammar.
pub trait Parser: Language {
    /// Never fails: what cannot be read becomes [`Facts::problems`].
    ///
    /// `previous` is what was made of another version of the file. It may only save time.
    fn extract(&self, dialect: Dialect, bytes: &[u8], previous: Option<&Facts>) -> Facts;

    /// The declarations of a file that this parser read, in order.
    fn chunks(&self, facts: &Facts) -> Vec<Chunk>;

    /// A reader for the code in one document.
    fn examples(&self) -> Option<Box<dyn Examples>> {
        None
    }
}

/// Finds the names that the code in one document uses. Its examples share imports and variables.
pub trait Examples {
    /// Offers a code block of any language, with the first word after its fence, in lower case.
    fn block(&mut self, tag: Option<&str>, code: &str, first_line: u32);

    /// Offers a code span that is more than one name.
    fn span(&mut self, _code: &str, _line: u32) {}

    fn finish(self: Box<Self>) -> Vec<Mention>;
}

/// One language inside one engine. It is given only the files that its language claims, by path.
pub trait Session: Send + Sync {
    /// Edits the graph to what a cold build of the next tree would give.
    fn advance(
        &mut self,
        changes: &[FileChange],
        precedent: Option<&Memento>,
        graph: &mut Graph,
    ) -> Relinked;

    /// The same, where the next tree is that of `precedent`. No one will ask for its findings.
    fn return_to(
        &mut self,
        changes: &[FileChange],
        precedent: &Memento,
        graph: &mut Graph,
    ) -> Relinked {
        self.advance(changes, Some(precedent), graph)
    }

    /// What a later advance to this tree, or to one like it, need not work out again.
    fn precedent(&self) -> Memento {
        Box::new(())
    }

    /// What [`Session::restore`] needs of a file besides its facts.
    fn save(&self, _path: &str) -> Option<Saved> {
        None
    }

    /// Takes a new session to a saved tree, whose graph is whole already. `saved` has an item for
    /// each file. What it leaves unread until an advance needs it costs nothing.
    fn restore(&mut self, _files: &[FileChange], _saved: Vec<Option<Saved>>) {}

    /// What the last advance did to users of the code. Files of any language may have caused it.
    fn findings(&self, inquiry: &Inquiry) -> Findings;

    /// The module that holds a path, or that did before the last advance.
    fn module_of(&self, path: &str) -> Option<Module>;

    /// The module whose directory is the root now.
    fn root_module(&self) -> Option<Module> {
        None
    }

    /// The module whose users are hurt by a break at a path: the one that it left, if it left one.
    fn module_broken_at(&self, path: &str) -> Option<Module> {
        self.module_of(path)
    }
}

/// A session's own part of a [`Precedent`](crate::Precedent).
pub type Memento = Box<dyn Any + Send + Sync>;

/// The work that one advance took.
#[derive(Debug, Default)]
pub struct Relinked {
    /// The files with a unit that has other links now.
    pub files: Vec<SmolStr>,
    /// How many units had to be checked, since no precedent had their links.
    pub checked: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub struct TypeName<'a> {
    pub package: Option<&'a str>,
    pub name: &'a str,
}
