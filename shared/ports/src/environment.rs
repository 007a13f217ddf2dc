//! Reading settings from environment variables.

use std::num::NonZeroU32;

use crate::{Error, Result};

/// A variable, trimmed. An empty one counts as unset, which is all that a template can express.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A variable that holds a count.
pub fn positive(name: &str) -> Result<Option<u32>> {
    let parse = |text: String| {
        text.parse().map(NonZeroU32::get).map_err(|_| {
            Error::Invalid(format!(
                "{name} must be a whole number above 0, not {text:?}"
            ))
        })
    };
    variable(name).map(parse).transpose()
}
