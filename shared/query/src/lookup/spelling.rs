//! Reads a path or a position as people write it: from a shell, a stack trace or an editor.

/// `context.go:1255`, with or without a column, or `context.go#L1255`.
pub(crate) fn position(text: &str) -> Option<(String, u32)> {
    let text = text.trim_end_matches(':');
    let numbered = |text: &'_ str, separator| {
        let (path, number) = text.rsplit_once(separator)?;
        Some((path.to_owned(), number.parse::<u32>().ok()?))
    };

    let (rest, last) = numbered(text, ":").or_else(|| numbered(text, "#L"))?;
    let (path, line) = numbered(&rest, ":").unwrap_or((rest, last));
    Some((file_path(&path), line))
}

pub(crate) fn file_path(text: &str) -> String {
    let path = text.replace('\\', "/");
    path.trim_start_matches("./")
        .trim_end_matches('/')
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_position_gives_the_line() {
        for typed in ["a/b.go:12", "./a/b.go:12:7:", r"a\b.go:12", "a/b.go#L12"] {
            assert_eq!(position(typed), Some(("a/b.go".to_owned(), 12)), "{typed}");
        }
        assert_eq!(position("Context.JSON"), None);
    }
}
