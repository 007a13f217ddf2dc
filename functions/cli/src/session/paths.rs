//! Paths as the user types and reads them: from the working directory, not from the checkout's root.

use std::env;
use std::path::{Path, PathBuf};

use super::Session;
use crate::printout::Printout;

impl Session {
    /// Has paths shown from the working directory, if that lies in the checkout at `root`.
    pub fn enter(&self, root: &Path) {
        if env::current_dir().is_ok_and(|directory| directory.starts_with(root)) {
            self.root.get_or_init(|| root.to_owned());
        }
    }

    /// Turns a path from the working directory, with any `:line` or `#section`, into `./` and the
    /// path from the root, which no symbol can be taken for.
    pub fn rooted(&self, argument: &str) -> String {
        let (typed, rest) = argument.split_at(argument.find([':', '#']).unwrap_or(argument.len()));
        let path = Path::new(typed);

        // What is plainly a path need not be on the disk: it may be in the commit that is asked about.
        let is_plain = path.is_absolute() || path.starts_with(".") || path.starts_with("..");
        let is_path = is_plain || (typed.contains(['.', '/']) && path.exists());

        let rooted = is_path.then(|| self.within_root(&resolved(path)?));
        match rooted.flatten() {
            Some(path) => format!("./{path}{rest}"),
            None => argument.to_owned(),
        }
    }

    fn within_root(&self, path: &Path) -> Option<String> {
        let relative = path.strip_prefix(self.root.get()?).ok()?;
        Some(relative.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    pub fn printout(&self) -> Printout {
        let directory = env::current_dir()
            .ok()
            .and_then(|directory| self.within_root(&directory));
        Printout::seen_from(directory.unwrap_or_default())
    }
}

/// The absolute path, with links and `..` followed as far as it exists.
fn resolved(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.join(rest).components().collect())
    })
}
