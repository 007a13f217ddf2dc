//! The HTTP API, tested through a real `codewake serve` and real git servers.
//!
//! Each case runs on the embedded back end and, with `--features cloud -- --ignored` under
//! `infra/local.sh run`, on the shared one.

/// Makes a test on each back end of every function named.
macro_rules! on_both_back_ends {
    ($($(#[$attribute:meta])* $case:ident),+ $(,)?) => {
        mod embedded {
            $(
                #[test]
                $(#[$attribute])*
                fn $case() {
                    super::$case(crate::site::Site::embedded());
                }
            )+
        }

        #[cfg(feature = "cloud")]
        mod shared {
            $(
                #[test]
                #[ignore = "needs the local services"]
                fn $case() {
                    super::$case(crate::site::Site::shared());
                }
            )+
        }
    };
}

use codewake_tests::{client, github};

mod site;
mod steps;

mod backups;
mod bad_input;
#[cfg(feature = "cloud")]
mod consumers;
mod crashes;
mod damage;
mod documents;
mod fuzzing;
mod hidden;
mod installations;
mod isolation;
mod load;
mod mcp;
mod neighbours;
mod operations;
mod private_sources;
mod public_sources;
mod queries;
mod reviews;
mod scheduler;
mod triggers;
mod upgrade;
mod ways_in;
