//! A bucket of S3, or of a service that speaks its protocol. A path is the key of an object.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use base::{Code, FormatSettings, Result, bail, error};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use rusty_s3::{Credentials, S3Action, UrlStyle};
use ureq::http::Method;
use url::Url;

use super::client::{Client, Fault, Request, Response, header};
use super::credentials::{Identity, Profile};
use super::listing::Listed;
use super::object::Link;
use super::site;
use crate::glob::{self, Matches};
use crate::{Entry, Kind, Origin, Store};

/// Each try is signed anew, so a signature need only outlast a clock that is off.
pub(super) const SIGNATURE_LIFE: Duration = Duration::from_secs(900);
const DEFAULT_REGION: &str = "us-east-1";
/// The first word of the hosts that may have a bucket's name in front: those of AWS, Tencent, Huawei and Alibaba.
const SERVICES: [&str; 4] = ["s3", "cos", "obs", "oss"];

pub struct Bucket {
    pub(super) service: Arc<Service>,
    pub(super) listed: Mutex<Listed>,
    /// Each object is opened once, and so is of one version throughout.
    opened: Mutex<HashMap<String, Origin>>,
}

/// Where a bucket's requests go, and what they are signed with.
pub(super) struct Service {
    pub link: Link,
    name: String,
    /// `None` for AWS itself, whose address follows the region.
    endpoint: Option<(Url, UrlStyle)>,
    region: Mutex<String>,
    credentials: Option<Credentials>,
}

/// What signs a request.
pub(super) type Signer<'a> = (&'a rusty_s3::Bucket, Option<&'a Credentials>);

impl Bucket {
    /// The bucket of an address, and the key or pattern within it. No request is made.
    pub fn open(address: &str, identity: Identity, settings: &FormatSettings) -> Result<(Self, String)> {
        let profile = Profile::load()?;
        let malformed = || error!(BadArguments, "an address in S3 is `s3://bucket/key` or `https://host/bucket/key`");
        let (scheme, rest) = address.split_once("://").ok_or_else(malformed)?;
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        if ["?versionId=", "X-Amz-Signature="].iter().any(|parameter| path.contains(parameter)) {
            let error = error!(NotImplemented, "an address in S3 cannot have a version or a signature");
            return Err(error.with_hint("url() reads such an address as it is"));
        }
        let by_path = |endpoint: &str| site::parse(endpoint).map(|url| (url, UrlStyle::Path));
        let decoded = |key: &str| percent_decode_str(key).decode_utf8_lossy().into_owned();
        let (endpoint, name, key) = match &*scheme.to_ascii_lowercase() {
            "s3" | "s3a" => (profile.endpoint().as_deref().map(by_path).transpose()?, host, path.into()),
            "gs" => (Some(by_path("https://storage.googleapis.com")?), host, path.into()),
            _ if let Some((name, service)) = split_host(host) => {
                (Some((site::parse(&format!("{scheme}://{service}"))?, UrlStyle::VirtualHost)), name, decoded(path))
            }
            _ => {
                let (name, key) = path.split_once('/').unwrap_or((path, ""));
                (Some(by_path(&format!("{scheme}://{host}"))?), name, decoded(key))
            }
        };
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte)) {
            return Err(malformed());
        }
        let aws_host = endpoint.as_ref().and_then(|(url, _)| url.host_str()?.strip_suffix(".amazonaws.com"));
        let named_region = aws_host.and_then(|host| host.rsplit('.').next()).map(|last| last.trim_start_matches("s3-"));
        let named_region =
            named_region.filter(|region| region.ends_with(|last: char| last.is_ascii_digit()) && region.contains('-'));
        let region =
            named_region.map(String::from).or_else(|| profile.region()).unwrap_or_else(|| DEFAULT_REGION.into());
        let service = Service {
            link: Link::new(Client::new(settings)),
            name: name.into(),
            endpoint,
            region: Mutex::new(region),
            credentials: profile.credentials(identity)?,
        };
        Ok((Self { service: Arc::new(service), listed: Mutex::default(), opened: Mutex::default() }, key))
    }

    /// What messages call an object.
    pub fn name_of(&self, key: &str) -> String {
        format!("`s3://{}/{key}`", self.service.name)
    }

    /// Whether an object has this key. One who may only write cannot tell, and gets `false`.
    pub fn has(&self, key: &str) -> Result<bool> {
        match self.open(Path::new(key)) {
            Err(error) if matches!(error.code(), Code::FileDoesntExist | Code::AccessDenied) => Ok(false),
            opened => opened.map(|_| true),
        }
    }
}

impl Service {
    /// Makes one try, which blocks. A bucket that turns out to be in another region is asked there.
    pub fn send(&self, request: impl Fn(Signer) -> Request) -> Result<(Url, Response), Fault> {
        let send_in = |region: &str| {
            let mut request = request((&self.in_region(region)?, self.credentials.as_ref()));
            self.link.client.send(&mut request).map(|response| (request.url, response))
        };
        let region = self.region.lock().clone();
        let (url, response) = send_in(&region)?;
        let is_region = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        match header(&response, "x-amz-bucket-region").filter(is_region) {
            Some(right) if right != region && !response.status().is_success() => {
                *self.region.lock() = right.into();
                send_in(right)
            }
            _ => Ok((url, response)),
        }
    }

    fn in_region(&self, region: &str) -> Result<rusty_s3::Bucket> {
        let name = &self.name;
        let (endpoint, style) = match &self.endpoint {
            Some(given) => given.clone(),
            // The certificate of AWS covers only a name of one word.
            None if name.contains(['.', '_']) => {
                (site::parse(&format!("https://s3.{region}.amazonaws.com"))?, UrlStyle::Path)
            }
            None => (site::parse(&format!("https://s3.{region}.amazonaws.com"))?, UrlStyle::VirtualHost),
        };
        rusty_s3::Bucket::new(endpoint, style, name.clone(), region.to_owned())
            .map_err(|cause| error!(BadArguments, "`{name}` cannot be the name of a bucket: {cause}"))
    }
}

/// The bucket's name, and the service's host, of `name.s3.region.example`.
fn split_host(host: &str) -> Option<(&str, &str)> {
    let is_service = |rest: &str| rest.split_once(['.', '-']).is_some_and(|(word, _)| SERVICES.contains(&word));
    let dot = host.rmatch_indices('.').map(|(dot, _)| dot).find(|&dot| is_service(&host[dot + 1..]))?;
    Some((&host[..dot], &host[dot + 1..]))
}

pub(super) fn key_of(path: &Path) -> Result<&str> {
    match path.to_str() {
        // An address cannot spell such a step, and would name another object.
        Some(key) if key.split('/').any(|step| step == "." || step == "..") => {
            bail!(BadArguments, "the key `{key}` has a step `.` or `..`")
        }
        key => key.ok_or_else(|| error!(BadArguments, "the key `{}` is not UTF-8", path.display())),
    }
}

impl Store for Bucket {
    fn kind(&self, path: &Path) -> Result<Option<Kind>> {
        let key = key_of(path)?;
        if let Some(kind) = self.listed.lock().kind(path)? {
            return Ok(Some(kind));
        }
        let as_file = || Ok((!key.is_empty() && !key.ends_with('/') && self.has(key)?).then_some(Kind::File));
        let as_folder = || Ok(self.has_folder(key)?.then_some(Kind::Folder));
        let mut guesses: [&dyn Fn() -> Result<Option<Kind>>; 2] = [&as_file, &as_folder];
        if path.extension().is_none() {
            guesses.reverse();
        }
        guesses.into_iter().find_map(|guess| guess().transpose()).transpose()
    }

    fn list(&self, folder: &Path) -> Result<Vec<Entry>> {
        self.list_folder(key_of(folder)?)?;
        self.listed.lock().list(folder)
    }

    fn find(&self, pattern: &str) -> Result<Matches> {
        if glob::is_pattern(pattern) {
            self.list_matches(pattern)?;
        } else if self.kind(Path::new(pattern))? == Some(Kind::Folder) {
            self.list_tree(pattern)?;
        }
        self.listed.lock().find(pattern)
    }

    fn open(&self, path: &Path) -> Result<Origin> {
        let key = key_of(path)?;
        if let Some(origin) = self.opened.lock().get(key) {
            return Ok(origin.clone());
        }
        let service = self.service.clone();
        let own_key = key.to_owned();
        let get = Box::new(move |headers: Vec<_>| {
            service.send(|(bucket, credentials)| {
                let url = bucket.get_object(credentials, &own_key).sign(SIGNATURE_LIFE);
                Request { headers: headers.clone(), ..Request::new(Method::GET, url) }
            })
        });
        let (name, full_path) = (self.name_of(key), format!("{}/{key}", self.service.name).into());
        let version = self.listed.lock().version(key);
        let origin = match version {
            Some(version) => self.service.link.open_listed(name, full_path, get, version),
            None => self.service.link.open(name, full_path, get)?,
        };
        Ok(self.opened.lock().entry(key.into()).or_insert(origin).clone())
    }

    fn is_remote(&self) -> bool {
        true
    }
}
