//! How people write its names, import paths and comments.

use codewake_engine::language::{comment_prose, without_type_arguments};

/// The dotted form of a name: `(*Context).JSON`, `func (c *Context) JSON(code int)` and
/// `Context.JSON()` are all `Context.JSON`.
pub fn dotted(text: &str) -> String {
    let text = without_type_arguments(text, ['[', ']']);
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
pub fn around_closure(dotted: &str) -> &str {
    let is_numbered = |rest: &str| rest.starts_with(|letter: char| letter.is_ascii_digit());
    let closure = dotted
        .split_once(".func")
        .filter(|(_, rest)| is_numbered(rest));
    closure.map_or(dotted, |(holder, _)| holder)
}

fn first_word(text: &str) -> &str {
    text.split(['(', ' ', '{']).next().unwrap_or_default()
}

/// `math/rand` for `math/rand/v2`, and `gopkg.in/yaml` for `gopkg.in/yaml.v3`.
pub fn without_version(path: &str) -> &str {
    let unnumbered = path.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let stem = ["/v", ".v"]
        .iter()
        .find_map(|marker| unnumbered.strip_suffix(marker));
    stem.unwrap_or(path)
}

/// The lines of a comment, without its markers or any compiler directive.
pub fn documentation(comment: &[&str]) -> String {
    let is_prose = |line: &&str| !line.trim().strip_prefix("//").is_some_and(is_directive);
    comment_prose(comment.iter().copied().filter(is_prose))
}

/// `go:generate` and its like: a lower-case word and a colon, with no space before.
fn is_directive(comment: &str) -> bool {
    comment.split_once(':').is_some_and(|(tool, rest)| {
        tool.bytes().all(|byte| byte.is_ascii_lowercase())
            && rest.starts_with(|next: char| next.is_ascii_lowercase())
    })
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
}
