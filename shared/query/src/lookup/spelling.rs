//! Reads a symbol as people write it: from memory, a declaration, a stack trace or an editor.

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

/// The dotted form of a name: `(*Context).JSON`, `func (c *Context) JSON(code int)` and
/// `Context.JSON()` are all `Context.JSON`.
pub(crate) fn dotted(text: &str) -> String {
    let text = without_type_arguments(text);
    let keywords = ["func ", "type ", "var ", "const "];
    let text = (keywords.iter().find_map(|word| text.strip_prefix(word))).unwrap_or(&text);
    let text = text.trim();

    let name = match text.split_once('(') {
        Some((package, rest)) if package.is_empty() || package.ends_with('.') => {
            let (receiver, method) = rest.split_once(')').unwrap_or((rest, ""));
            let receiver = receiver.split([' ', '*']).rfind(|word| !word.is_empty());
            let method = first_word(method.trim_start_matches(['.', ' ']));
            format!("{package}{}.{method}", receiver.unwrap_or_default())
        }
        _ => first_word(text).to_owned(),
    };
    name.replace(['*', '&'], "")
        .trim_end_matches('.')
        .to_owned()
}

/// The declaration that holds a closure, which a stack trace calls `F.func1` or `F.func1.2`.
pub(super) fn around_closure(dotted: &str) -> &str {
    let is_numbered = |rest: &str| rest.starts_with(|letter: char| letter.is_ascii_digit());
    let closure = dotted
        .split_once(".func")
        .filter(|(_, rest)| is_numbered(rest));
    closure.map_or(dotted, |(holder, _)| holder)
}

fn first_word(text: &str) -> &str {
    text.split(['(', ' ', '{']).next().unwrap_or_default()
}

fn without_type_arguments(text: &str) -> String {
    let mut depth = 0_usize;
    let outside = |character: &char| match character {
        '[' => {
            depth += 1;
            false
        }
        ']' => {
            depth = depth.saturating_sub(1);
            false
        }
        _ => depth == 0,
    };
    text.chars().filter(outside).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_name_becomes_dotted() {
        for (typed, expected) in [
            ("Context.JSON", "Context.JSON"),
            ("Context.JSON()", "Context.JSON"),
            ("*Context.JSON", "Context.JSON"),
            ("(*Context).JSON", "Context.JSON"),
            ("(*gin.Context).JSON", "gin.Context.JSON"),
            ("func (c *Context) JSON(code int, obj any)", "Context.JSON"),
            ("func New(opts ...Option) *Engine", "New"),
            ("type Engine struct {", "Engine"),
            ("(*List[T]).Push", "List.Push"),
            ("lo.Map[[]int, string]", "lo.Map"),
            (
                "a.io/gin.(*Context).JSON(0xc000, 0x1)",
                "a.io/gin.Context.JSON",
            ),
        ] {
            assert_eq!(dotted(typed), expected, "{typed}");
        }
    }

    #[test]
    fn every_spelling_of_a_position_gives_the_line() {
        for typed in ["a/b.go:12", "./a/b.go:12:7:", r"a\b.go:12", "a/b.go#L12"] {
            assert_eq!(position(typed), Some(("a/b.go".to_owned(), 12)), "{typed}");
        }
        assert_eq!(position("Context.JSON"), None);
    }
}
