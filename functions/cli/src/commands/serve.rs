//! `serve`: the HTTP API, the web UI and the scheduler.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use anyhow::Result;
use codewake_api::{Server, keys};
use codewake_tenancy::{OrgName, Tenancy};
use serde::Serialize;

use crate::failure::Misuse;
use crate::session::Session;
use crate::text::{bold, cyan, dim, plain};

#[derive(clap::Args)]
pub struct Args {
    /// HOST:PORT, or a port on loopback; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878")]
    listen: String,

    /// Print a new sign-in link, as the first start does
    #[arg(long)]
    sign_in: bool,
}

#[derive(Serialize)]
struct Serving {
    url: String,
    /// It holds a new key of the organization `local`.
    sign_in_url: Option<String>,
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let server = Server::from_env(session.backend()?)?;
    let listener = listen(&args.listen)?;
    let url = browsable(listener.local_addr()?);

    let tenancy = Tenancy::of(session.backend()?.store());
    let is_first_start = !tenancy
        .keys()?
        .iter()
        .any(|key| key.organization.is_local());
    let key =
        (is_first_start || args.sign_in).then(|| keys::issue(&tenancy, &OrgName::local(), false));

    // A fragment is never sent, so the key stays out of every proxy's log.
    let sign_in_url = key
        .transpose()?
        .map(|(secret, _)| format!("{url}/#key={}", secret.expose()));
    let serving = Serving { url, sign_in_url };

    session.print(&serving, |out| {
        out.line(
            plain("Serving on ")
                + bold(&serving.url)
                + dim("  (API at /openapi.json; Ctrl-C stops)"),
        );
        match &serving.sign_in_url {
            Some(link) => {
                out.line(plain("Sign in: ") + cyan(link));
                out.line(dim(
                    "The link holds a key and is shown once; --sign-in prints another.",
                ));
            }
            None => out.line(dim("For a new sign-in link, start with --sign-in.")),
        }
    })?;
    Ok(server.run(listener)?)
}

fn listen(typed: &str) -> Result<TcpListener> {
    let typed = typed
        .trim()
        .trim_start_matches("http://")
        .trim_end_matches('/');
    let bound = match typed.trim_start_matches(':').parse::<u16>() {
        Ok(port) => TcpListener::bind((Ipv4Addr::LOCALHOST, port)),
        Err(_) => TcpListener::bind(typed),
    };
    bound.map_err(|cause| {
        Misuse::of(format!(
            "cannot listen on {typed}: {cause}; give --listen another HOST:PORT"
        ))
    })
}

fn browsable(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}
