//! What lets a sync read a private repository: GitHub App installations and stored tokens.
//!
//! A credential in memory is always a [`Secret`], which cannot be printed or serialized.

mod credentials;
pub mod github;
mod secret;
mod vault;

pub use credentials::Credentials;
pub use secret::Secret;
pub use vault::{Vault, VaultError};
