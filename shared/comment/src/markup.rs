//! Markdown in which text from a repository stays text.

use itertools::Itertools;

use crate::words::printable;

/// A run of backticks that nothing in `content` can close.
fn delimiter(content: &str, shortest: usize) -> String {
    let runs = content.split(|character| character != '`').map(str::len);
    "`".repeat(shortest.max(runs.max().unwrap_or_default() + 1))
}

pub(crate) fn code(content: &str) -> String {
    // Two backticks with nothing between would open a span, not make an empty one.
    let content = if content.is_empty() { " " } else { content };
    let ticks = delimiter(content, 1);
    let space = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{space}{}{space}{ticks}", printable(content))
}

pub(crate) fn fenced(language: &str, lines: &[String]) -> Vec<String> {
    let fence = delimiter(&lines.join("\n"), 3);
    [&[format!("{fence}{language}")], lines, &[fence]].concat()
}

/// A sentence that quotes names from the repository. A word that could be read as markup, a link
/// or a mention of someone becomes a code span, where nothing is.
pub fn prose(sentence: &str) -> String {
    let quote = |word: &str| {
        let bare = word.trim_end_matches([',', '.', ':', ';']);
        let inert = |character: char| character.is_alphanumeric() || "'()%".contains(character);
        if bare.trim_start_matches(inert).is_empty() || is_hyphenated(bare) {
            return word.to_owned();
        }
        let unquoted = Some(bare.trim_matches('`')).filter(|rest| !rest.is_empty());
        code(unquoted.unwrap_or(bare)) + &word[bare.len()..]
    };
    let is_open_span = |word: &str| word.starts_with('`') && word.matches('`').count() == 1;
    let words = sentence
        .split(' ')
        .map(str::to_owned)
        .coalesce(|word, next| {
            if is_open_span(&word) {
                Ok(format!("{word} {next}"))
            } else {
                Err((word, next))
            }
        });
    words.map(|word| quote(&word)).join(" ")
}

/// `GH-1` is not such a word, since GitHub makes it a link to an issue.
fn is_hyphenated(word: &str) -> bool {
    let is_word = |part: &str| !part.is_empty() && part.chars().all(char::is_alphanumeric);
    (word.split(['-', ','])).all(|part| is_word(part) && !part.eq_ignore_ascii_case("gh"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_in_a_sentence_stay_text() {
        assert_eq!(
            prose("Removes Context.Keys, <img> and @team's [a](b) from 1,200 go-files."),
            "Removes `Context.Keys`, `<img>` and `@team's` `[a](b)` from 1,200 go-files."
        );
    }

    #[test]
    fn a_quoted_command_stays_one_span() {
        let sentence = "Run `git fetch --unshallow`, then index.";
        assert_eq!(prose(sentence), sentence);
        assert_eq!(prose("An open `span <img>"), "An open `span <img>`");
    }

    #[test]
    fn backticks_cannot_end_a_span_or_a_fence() {
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(code(""), "` `");
        assert_eq!(
            prose("a `` @octocat`x GH-1"),
            "a ``` `` ``` `` @octocat`x `` `GH-1`"
        );
        assert_eq!(fenced("sh", &["```".to_owned()]), ["````sh", "```", "````"]);
    }
}
