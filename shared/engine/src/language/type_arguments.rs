//! Names as they read without the type arguments that some uses give them.

/// `Map.get` for `Map<K, List<V>>.get`, where the brackets are `<` and `>`.
pub fn without_type_arguments(text: &str, [open, close]: [char; 2]) -> String {
    let (mut outside, mut depth) = (String::new(), 0_usize);

    for letter in text.chars() {
        match letter {
            _ if letter == open => depth += 1,
            _ if letter == close => depth = depth.saturating_sub(1),
            _ if depth == 0 => outside.push(letter),
            _ => {}
        }
    }
    outside
}
