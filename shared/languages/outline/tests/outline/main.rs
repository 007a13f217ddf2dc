//! The outlined languages in an engine of their own: no git and no store.

mod bad_input;
mod cases;
mod history;

use codewake_cases::Parsers;

const PARSERS: Parsers = &[&codewake_outline::Outlined];
