//! Paths inside a repository: relative, with forward slashes, and empty for the root.

use std::iter;

/// The directory that holds `path`.
pub fn directory(path: &str) -> &str {
    &path[..last_slash(path).unwrap_or(0)]
}

pub fn file_name(path: &str) -> &str {
    last_slash(path).map_or(path, |slash| &path[slash + 1..])
}

/// Paths are too short for `rfind` to earn its setting up.
fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

/// A directory as users see it, with `.` for the root.
pub fn shown(directory: &str) -> &str {
    if directory.is_empty() { "." } else { directory }
}

/// `start`, then each directory above it, ending with the root.
pub fn ancestors(start: &str) -> impl Iterator<Item = &str> {
    iter::successors(Some(start), |&current| {
        (!current.is_empty()).then(|| directory(current))
    })
}

/// `relative` as seen from `base`, with `.` and `..` resolved, unless it leaves the repository.
pub fn join(base: &str, relative: &str) -> Option<String> {
    let mut joined = String::with_capacity(base.len() + relative.len() + 1);
    for part in base.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(directory(&joined).len()),
            _ if joined.is_empty() => joined.push_str(part),
            _ => joined.extend(["/", part]),
        }
    }
    Some(joined)
}

/// What follows `prefix` in `path`, if `path` is `prefix` or lies below it.
pub fn below<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    match path.strip_prefix(prefix)? {
        rest if rest.is_empty() || prefix.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}
