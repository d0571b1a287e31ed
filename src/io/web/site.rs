//! Files on web servers. A path is a whole address, and there are no folders.

use std::path::Path;

use base::{FormatSettings, Result, error};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use ureq::http::Method;
use url::Url;

use super::client::{Client, Request, shown};
use super::object::Link;
use crate::glob::{self, Matches};
use crate::{Entry, Kind, Origin, Store};

pub struct Site {
    link: Link,
    headers: Vec<(String, String)>,
}

impl Site {
    pub fn new(headers: Vec<(String, String)>, settings: &FormatSettings) -> Self {
        Self { link: Link::new(Client::new(settings)), headers }
    }
}

/// The error does not quote the address, which may hold a password.
pub(super) fn parse(address: &str) -> Result<Url> {
    let url = Url::parse(address).map_err(|cause| error!(BadArguments, "the address is malformed: {cause}"))?;
    let refusal = || error!(BadArguments, "the address must begin with http:// or https://");
    Some(url).filter(|url| ["http", "https"].contains(&url.scheme())).ok_or_else(refusal)
}

impl Store for Site {
    fn kind(&self, _: &Path) -> Result<Option<Kind>> {
        Ok(None)
    }

    fn list(&self, _: &Path) -> Result<Vec<Entry>> {
        Ok(Vec::new())
    }

    /// Only lists and ranges are patterns, as in `{a,b}` and `{1..9}`.
    fn find(&self, pattern: &str) -> Result<Matches> {
        let is_choice = |inside: &str| !inside.contains(['"', '{']) && (inside.contains(',') || inside.contains(".."));
        let mut parts = pattern.split('{');
        let start = parts.next().unwrap_or_default().to_owned();
        let escaped = parts.fold(start, |before, part| match part.split_once('}') {
            Some((inside, _)) if is_choice(inside) => before + "{" + part,
            _ => before + "%7B" + part,
        });
        let addresses =
            glob::alternatives(&escaped).map_err(|_| error!(BadArguments, "the address spells too many names"))?;
        Ok(Matches { files: addresses.into_iter().map(Into::into).collect(), ..Matches::default() })
    }

    fn open(&self, address: &Path) -> Result<Origin> {
        let url = parse(&address.to_string_lossy())?;
        let (name, path) = (shown(&url), percent_decode_str(url.path()).decode_utf8_lossy().into_owned());
        let mut first = Request { private_headers: self.headers.clone(), ..Request::new(Method::GET, url) };
        if !first.url.username().is_empty() || first.url.password().is_some() {
            let pair = format!("{}:{}", first.url.username(), first.url.password().unwrap_or_default());
            let encoded = data_encoding::BASE64.encode(&Vec::from_iter(percent_decode_str(&pair)));
            first.private_headers.push(("authorization".into(), format!("Basic {encoded}")));
            let _ = (first.url.set_username(""), first.url.set_password(None));
        }
        let client = self.link.client;
        // Later requests skip the redirects, until the address that those led to expires.
        let latest = Mutex::new(first.clone());
        let get = move |headers: Vec<_>| {
            let mut request = Request { headers: headers.clone(), ..latest.lock().clone() };
            let is_shortcut = request.url != first.url;
            let mut response = client.send(&mut request)?;
            if is_shortcut && matches!(response.status().as_u16(), 400..=404 | 410) {
                request = Request { headers, ..first.clone() };
                response = client.send(&mut request)?;
            }
            latest.lock().clone_from(&request);
            Ok((request.url, response))
        };
        self.link.open(name, path.into(), Box::new(get))
    }

    fn is_remote(&self) -> bool {
        true
    }
}
