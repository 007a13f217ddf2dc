//! Which files have text worth reading, and why the others are passed over.

use codewake_contracts::{Diagnostic, Severity};
use serde::{Deserialize, Serialize};

/// The largest file that is read.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// The deepest directory that is entered.
pub const MAX_DEPTH: usize = 64;

/// As much as git itself looks at to tell text from binary.
const SNIFFED_BYTES: usize = 8000;
const LFS_HEADER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// A file's bytes, or the reason that they are not read.
pub type Content = Result<Vec<u8>, Skipped>;

/// Why a file is reported and passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Skipped {
    #[error("a symbolic link, which is not followed")]
    Symlink,
    #[error("a submodule; index it as a repository of its own")]
    Submodule,
    #[error("a Git LFS pointer, whose content is not in the repository")]
    LfsPointer,
    #[error("binary content")]
    Binary,
    #[error(
        "missing from this partial clone; run `git fetch --refetch --no-filter` and index again"
    )]
    Missing,
    #[error("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("nested past the limit of {MAX_DEPTH} directories")]
    TooDeep,
    #[error("only .md, .mdx and .mdc files become documents; rename it to have it read")]
    OtherMarkdown,
}

impl Skipped {
    /// The `code` of its diagnostic.
    pub fn code(self) -> &'static str {
        match self {
            Self::Symlink => "symlink",
            Self::Submodule => "submodule",
            Self::LfsPointer => "lfs_pointer",
            Self::Binary => "binary_content",
            Self::Missing => "missing_object",
            Self::TooLarge => "file_too_large",
            Self::TooDeep => "nesting_too_deep",
            Self::OtherMarkdown => "markdown_extension",
        }
    }

    pub fn diagnostic(self, path: &str) -> Diagnostic {
        let severity = match self {
            Self::Symlink | Self::Submodule | Self::OtherMarkdown => Severity::Info,
            _ => Severity::Warning,
        };
        Diagnostic::new(severity, self.code(), format!("skipped: {self}")).in_file(path)
    }
}

/// Lets text through.
pub(crate) fn screen(bytes: &[u8]) -> Result<&[u8], Skipped> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Skipped::TooLarge);
    }
    if bytes.starts_with(LFS_HEADER) {
        return Err(Skipped::LfsPointer);
    }

    // UTF-16 is full of NULs. The mark of UTF-32 starts like one of its own.
    let is_utf16 =
        matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) && !bytes.starts_with(b"\xff\xfe\0\0");
    if !is_utf16 && bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0) {
        return Err(Skipped::Binary);
    }
    Ok(bytes)
}
