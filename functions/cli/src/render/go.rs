//! How Go's import paths and the ids of its declarations are shortened for reading.

/// The end of an import path. A version alone names nothing, so `math/rand/v2` is `rand/v2`.
pub fn short_path(path: &str) -> &str {
    let is_version = |part: &str| {
        part.strip_prefix('v')
            .is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let unversioned = match path.rsplit_once('/') {
        Some((rest, last)) if is_version(last) => rest,
        _ => path,
    };
    &path[unversioned.rfind('/').map_or(0, |slash| slash + 1)..]
}

/// A declaration's id as people would name it, with its directory unless that is the root.
pub fn readable_id(id: &str) -> String {
    match id.splitn(3, ':').collect::<Vec<_>>()[..] {
        [_, ".", name] => name.replace(':', "."),
        [_, directory, name] => format!("{} in {directory}", name.replace(':', ".")),
        _ => id.to_owned(),
    }
}
