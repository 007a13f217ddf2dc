//! What every back end must do. Each function takes an empty port, and panics at the first broken rule.

mod bus;
mod objects;
mod records;

pub use self::bus::bus;
pub use self::objects::objects;
pub use self::records::records;
