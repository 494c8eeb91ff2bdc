//! The explorer: pages and JSON about some models, over HTTP.
//!
//! `server` listens and guards, `site` finds what an address asks for, and `views` draws it. Pages and
//! `api` alike put their questions through `question` to the commands of the command line.

mod api;
mod question;
mod server;
mod site;
mod views;

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;

use super::messages::tell;
use super::print;

/// It is used unless it is taken, so that addresses last from one run to the next.
const USUAL_PORT: u16 = 8642;

/// Explore models in a browser, and answer /api/COMMAND with JSON
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc serve model
  lexassoc serve news encyclopaedia --port 8000")]
pub(super) struct ServeCommand {
    /// The models' folders
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// The port, or 0 for any free one [default: 8642 if that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address to listen on. Whoever can reach it can read the corpus's text
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// Answer to this host name too; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
}

impl ServeCommand {
    pub fn run(self) -> Result<()> {
        let site = site::Site::open(&self.models)?;
        let bind = |port| TcpListener::bind(SocketAddr::new(self.host, port));
        let listener = self.port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind);
        let listener = listener.map_err(|cause| {
            anyhow!("cannot listen on {}: {cause}. Try another --port or --host", self.host)
        })?;
        print::line(format_args!("http://{}/", listener.local_addr()?))?;
        if !self.host.is_loopback() {
            tell(
                "warning: there is no password, so whoever can reach this address can read the models and their text",
            );
        }
        tell("Open that address in a browser. Ctrl-C stops the server");
        let hosts = server::Hosts { names: self.allow_host, is_loopback: self.host.is_loopback() };
        Ok(server::run(listener, site, hosts)?)
    }
}
