//! What the operator has chosen.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use base::{Result, Settings, error};
use syntax::ast::Protocol;

pub const PASSWORD_VARIABLE: &str = "GRANULA_PASSWORD";
pub const READER_PASSWORD_VARIABLE: &str = "GRANULA_READER_PASSWORD";

#[derive(Clone)]
pub struct Config {
    /// Empty for loopback alone.
    pub listen_hosts: Vec<String>,
    /// `None` for ClickHouse's usual one, and 0 for any that is free.
    pub tcp_port: Option<u16>,
    pub http_port: Option<u16>,
    /// The PEM files of the certificate and its key. With them, both ports speak TLS.
    pub identity: Option<[PathBuf; 2]>,
    /// That of the user `default`.
    pub password: Option<String>,
    /// That of the user `reader`, who exists only if it is set.
    pub reader_password: Option<String>,
    pub user_files: Option<PathBuf>,
    pub allowed_hosts: Vec<String>,
    /// What each session begins with. The limits among them bind the reader.
    pub settings: Settings,
    pub max_connections: usize,
    pub max_concurrent_queries: usize,
    /// How long a client may be silent, or leave its result unread.
    pub idle_timeout: Duration,
    pub drain_timeout: Duration,
}

/// An address to listen on.
pub(crate) struct Host {
    pub address: IpAddr,
    /// Whether it is left out on a machine that lacks it.
    pub is_optional: bool,
}

impl Config {
    pub(crate) fn port(&self, protocol: Protocol) -> u16 {
        let is_secure = self.identity.is_some();
        match protocol {
            Protocol::Tcp => self.tcp_port.unwrap_or(if is_secure { 9440 } else { 9000 }),
            Protocol::Http => self.http_port.unwrap_or(if is_secure { 8443 } else { 8123 }),
        }
    }

    /// Refuses any that other machines could reach, unless there is a password.
    pub(crate) fn hosts(&self) -> Result<Vec<Host>> {
        if self.listen_hosts.is_empty() {
            let v4 = Host { address: Ipv4Addr::LOCALHOST.into(), is_optional: false };
            return Ok(vec![v4, Host { address: Ipv6Addr::LOCALHOST.into(), is_optional: true }]);
        }
        let mut hosts = Vec::<Host>::new();
        for name in &self.listen_hosts {
            let found = (name.trim_matches(['[', ']']), 0).to_socket_addrs();
            for (position, found) in
                found.map_err(|cause| error!(NetworkError, "cannot listen on `{name}`: {cause}"))?.enumerate()
            {
                if !found.ip().is_loopback() && self.password.is_none() {
                    let error =
                        error!(BadArguments, "other machines can reach `{name}`, so the server needs a password");
                    return Err(error.with_hint(format!("set the environment variable {PASSWORD_VARIABLE}")));
                } else if hosts.iter().all(|host| host.address != found.ip()) {
                    hosts.push(Host { address: found.ip(), is_optional: position > 0 });
                }
            }
        }
        Ok(hosts)
    }
}
