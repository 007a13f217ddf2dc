//! The six stages together, on the embedded back end and real git repositories.

mod bad_input;
mod countdown;
mod crashes;
mod documents;
mod events;
mod faults;
mod home;
mod incremental;
mod mixed;
mod project;
mod queue;
mod retention;
mod sabotage;
mod sharing;
mod versions;
