//! What ranking knows of the ids of Go's declarations.

/// The parts of a twin's id, `DECLARATION@BUILD` or `DECLARATION@BUILD:MEMBER`, around its build.
pub fn without_build(id: &str) -> Option<(&str, &str)> {
    let (declaration, rest) = id.rsplit_once('@')?;
    let (build, member) = rest.split_once(':').unwrap_or((rest, ""));

    // Namesakes that only their file tells apart, such as `init` functions, are different things.
    (!build.contains(".go")).then_some((declaration, member))
}
