//! `org`: organizations, and their GitHub App installations.
//!
//! No HTTP route links an installation: an organization could name another's, and read its code.

use anyhow::Result;
use codewake_tenancy::github::GitHubApp;
use codewake_tenancy::{OrgName, Organization, Tenancy};

use crate::failure::Misuse;
use crate::session::Session;
use crate::text::{Text, bold, dim, plain};

#[derive(clap::Subcommand)]
pub enum Action {
    /// List the organizations
    List,
    /// Let an organization import the repositories of a GitHub App installation
    Link {
        org: OrgName,

        /// The number at the end of the installation's settings URL on GitHub
        #[arg(long, value_name = "ID")]
        installation: u64,
    },
    /// Take that access away; its private sources keep what they have and stop syncing
    Unlink { org: OrgName },
}

pub fn run(action: Action, session: &Session) -> Result<()> {
    let tenancy = Tenancy::of(session.backend()?.store());
    let link = |org: &OrgName, installation| {
        let linked = tenancy
            .link_installation(org, installation)?
            .ok_or_else(|| {
                Misuse::of(format!(
                    "there is no organization {org}; `codewake key create --org NAME` creates one"
                ))
            })?;
        session.print(&linked, |out| out.table([row(&linked)]))
    };

    match action {
        Action::List => {
            let organizations = tenancy.organizations()?;
            session.print(&organizations, |out| {
                if organizations.is_empty() {
                    out.line("No organizations. `codewake key create --org NAME` creates one.");
                }
                out.table(organizations.iter().map(row));
            })
        }
        Action::Link { org, installation } => {
            let account = account(installation)?;
            session.note(&format!(
                "On GitHub, installation {installation} belongs to {account}."
            ));
            link(&org, Some(installation))
        }
        Action::Unlink { org } => link(&org, None),
    }
}

/// Asks GitHub whose installation this is, so that a mistyped number does not go unnoticed.
fn account(installation: u64) -> Result<String> {
    let app = GitHubApp::from_env().map_err(codewake_ports::Error::from)?;
    let app = app.ok_or_else(|| {
        Misuse::of("set GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY to those of your GitHub App")
    })?;
    Ok(app
        .account(installation)
        .map_err(codewake_ports::Error::from)?)
}

fn row(organization: &Organization) -> Vec<Text> {
    let installation = match organization.github_installation {
        Some(id) => plain(format!("GitHub installation {id}")),
        None => dim("no GitHub installation"),
    };
    vec![bold(&organization.name), installation]
}
