//! `key`: making, listing and revoking API keys.

use anyhow::Result;
use codewake_api::keys;
use codewake_tenancy::{ApiKey, OrgName, Secret, Tenancy};
use serde::Serialize;

use crate::failure::Misuse;
use crate::session::Session;
use crate::text::{Text, bold, dim, plain, red};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Make a key, and its organization if need be; the key is shown once
    Create {
        /// The organization; `local` sees what the command line indexed
        #[arg(long, value_name = "NAME")]
        org: OrgName,

        /// The key can read, and change nothing
        #[arg(long)]
        read_only: bool,
    },
    /// List the keys, without their secrets
    List {
        /// Only this organization's
        #[arg(long, value_name = "NAME")]
        org: Option<OrgName>,
    },
    /// Revoke a key, at once and for good
    Revoke {
        /// Its id from `key list`, or the key itself
        key: String,
    },
}

#[derive(Serialize)]
struct Created<'a> {
    key: &'a str,
    #[serde(flatten)]
    record: ApiKey,
}

pub fn run(action: Action, session: &Session) -> Result<()> {
    let tenancy = Tenancy::of(session.backend()?.store());

    match action {
        Action::Create { org, read_only } => {
            let (secret, record) = keys::issue(&tenancy, &org, read_only)?;
            let created = Created {
                key: secret.expose(),
                record,
            };

            // The key alone goes to standard output, so that a script can capture it.
            session.print(&created, |out| out.line(bold(created.key)))?;
            session.note(&format!(
                "{} belongs to {org}. Its secret is not stored: keep it now.",
                created.record.id
            ));
            Ok(())
        }
        Action::List { org } => {
            let mut keys = tenancy.keys()?;
            keys.retain(|key| org.as_ref().is_none_or(|org| key.organization == *org));

            session.print(&keys, |out| {
                if keys.is_empty() {
                    out.line("No keys. `codewake key create --org NAME` makes one.");
                }
                out.table(keys.iter().map(row));
            })
        }
        Action::Revoke { key } => {
            let by_secret = keys::find(&tenancy, &Secret::new(&key))?;
            let id = by_secret.as_ref().map_or(key.trim(), |key| &key.id);

            let revoked = tenancy.revoke_key(id)?;
            let revoked = revoked
                .ok_or_else(|| Misuse::of("no such key; `codewake key list` has their ids"))?;
            session.print(&revoked, |out| out.table([row(&revoked)]))
        }
    }
}

fn row(key: &ApiKey) -> Vec<Text> {
    let access = match key.revoked_at {
        Some(_) => red("revoked"),
        None if key.read_only => plain("read-only"),
        None => plain("read-write"),
    };
    vec![
        bold(&key.id),
        plain(&key.organization),
        access,
        dim(key.created_at.strftime("%F")),
    ]
}
