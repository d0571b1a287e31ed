//! Keeping web pages out. Any page that the user has open can make the browser send requests to this machine.

use std::net::IpAddr;

use base::{Result, bail, error};
use hyper::header::{HOST, ORIGIN};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;

pub fn check(head: &Parts, has_password: bool) -> Result<()> {
    let header = |name| head.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let host = header(HOST.as_str());
    let is_foreign = |origin: &str| {
        origin.split_once("://").zip(host.as_ref()).is_none_or(|((_, from), to)| !from.eq_ignore_ascii_case(to))
    };
    // An image or a link has no Origin, but the browser still tells where it stands.
    let is_from_other_site = header("sec-fetch-site").is_some_and(|site| !["same-origin", "none"].contains(&&*site));
    if is_from_other_site || header(ORIGIN.as_str()).is_some_and(|origin| is_foreign(&origin)) {
        bail!(AccessDenied, "the request comes from a web page of another origin");
    }
    // A page can have its own name lead here, and is then of the same origin. It still does not know a password.
    match host {
        Some(host) if !has_password && !is_loopback(&host) => {
            let error = error!(
                AccessDenied,
                "without a password, the server answers only to a loopback name, and not to `{host}`"
            );
            Err(error.with_hint(format!("set {}", crate::PASSWORD_VARIABLE)))
        }
        _ => Ok(()),
    }
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    })
}
