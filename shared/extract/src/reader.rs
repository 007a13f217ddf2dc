//! Which files are read, and how.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Facts, go, markdown};

/// The one thing that facts take from a path: equal bytes and an equal reader give equal facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reader {
    Go,
    /// Vendored Go, which gives declarations but is not the user's code.
    VendoredGo,
    GoModule,
    Markdown,
}

impl Reader {
    /// The reader for a repository-relative path, or `None` if its content does not matter.
    pub fn for_path(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        if ["md", "mdc", "mdx"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
        {
            return Some(Self::Markdown);
        }
        if !matches!(extension, "go" | "mod" | "work") || go::is_ignored(path) {
            return None;
        }

        match (path.rsplit('/').next()?, go::is_vendored(path)) {
            ("go.mod" | "go.work", false) => Some(Self::GoModule),
            (_, false) if extension == "go" => Some(Self::Go),
            (name, true) if extension == "go" && !name.ends_with("_test.go") => {
                Some(Self::VendoredGo)
            }
            _ => None,
        }
    }

    /// Never fails: what cannot be read becomes [`Facts::problems`].
    ///
    /// `previous` is what this reader made of another version of the file. It only saves time.
    pub fn extract(self, bytes: &[u8], previous: Option<&Facts>) -> Facts {
        let text = decode(bytes);
        let previous = match previous {
            Some(Facts::Go(file)) => Some(file.as_ref()),
            _ => None,
        };

        match self {
            Self::Go => Facts::Go(Arc::new(go::parse(&text, go::Detail::Bodies, previous))),
            Self::VendoredGo => {
                Facts::Go(Arc::new(go::parse(&text, go::Detail::Headers, previous)))
            }
            Self::GoModule => Facts::GoModule(Arc::new(go::Module::parse(&text))),
            Self::Markdown => Facts::Markdown(Arc::new(markdown::extract(&text))),
        }
    }
}

/// A file's text as the readers see it: UTF-8, with stray bytes replaced and no byte-order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_with_bom_removal(bytes).0
}
