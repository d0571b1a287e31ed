//! Making a request: redirects, what may be tried again, and errors that show no secret. All calls here block.

use std::fmt::Display;
use std::io::{self, Read};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use base::{Access, Code, Error, FormatSettings, Result, bail, error};
use bytes::Bytes;
use ureq::http::{self, Method, StatusCode};
use ureq::tls::{Certificate, TlsConfig};
use ureq::{Agent, Body};
use url::{Position, Url};

use super::pending::{self, MAX_THREADS};

pub(super) type Response = http::Response<Body>;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The longest that a server may be silent.
const SILENCE: Duration = Duration::from_secs(60);
const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const MAX_BACK_OFF: Duration = Duration::from_secs(10);
/// Nobody listens there, as a rule, so waiting for long would only delay the message.
const TRIES_WHEN_REFUSED: u64 = 3;
const MAX_ERROR_BYTES: u64 = 16 << 10;
const MAX_DOCUMENT_BYTES: u64 = 64 << 20;

/// Reading the system's certificates takes milliseconds, which plain HTTP is spared.
static PLAIN: LazyLock<Agent> = LazyLock::new(|| agent(Vec::new()));
static SECURE: LazyLock<Agent> = LazyLock::new(|| {
    let roots = rustls_native_certs::load_native_certs().certs;
    agent(roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect())
});

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but it is far smaller than AWS-LC, and quicker to build"
)]
pub fn tls_provider() -> Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

fn agent(roots: Vec<Certificate<'static>>) -> Agent {
    let provider = tls_provider();
    Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots.into()).build())
        .user_agent(concat!("granula/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(0)
        .max_idle_connections(MAX_THREADS)
        .max_idle_connections_per_host(MAX_THREADS)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(SILENCE))
        .timeout_per_write(Some(SILENCE))
        .build()
        .into()
}

#[derive(Clone)]
pub(super) struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    /// Those that go only to the origin of `url`, and follow no redirect to another.
    pub private_headers: Vec<(String, String)>,
    pub body: Bytes,
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: Vec::new(), private_headers: Vec::new(), body: Bytes::new() }
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.headers.push((name.into(), value.to_string()));
        self
    }
}

/// A failure, and whether another try may do better.
pub(super) struct Fault {
    pub error: Error,
    /// The most tries in all that it deserves.
    tries: u64,
    /// How long the server has asked us to wait.
    pause: Duration,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { error, tries: 1, pause: Duration::ZERO }
    }
}

impl Fault {
    pub fn passing(error: Error) -> Self {
        Self { tries: u64::MAX, ..error.into() }
    }

    pub fn of_body(url: &Url, cause: io::Error) -> Self {
        Self::passing(Error::io(Code::NetworkError, format_args!("the answer of {} breaks off", shown(url)), cause))
    }

    /// For an answer whose status is not the one wanted.
    pub fn of_status(url: &Url, response: Response) -> Self {
        let status = response.status();
        let pause = header(&response, "retry-after").and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
        let mut body = String::new();
        let _ = response.into_body().into_reader().take(MAX_ERROR_BYTES).read_to_string(&mut body);
        Self { pause: pause.unwrap_or_default(), ..Self::of_answer(url, status, &body) }
    }

    /// Of the body only S3's code is told, since its message may quote the credentials.
    pub fn of_answer(url: &Url, status: StatusCode, body: &str) -> Self {
        let reason = body.split_once("<Code>").and_then(|(_, rest)| rest.split_once("</Code>")).map(|code| code.0);
        let reason = reason.filter(|code| code.len() < 100 && code.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        let code = match (status.as_u16(), reason) {
            (404 | 410, _) => Code::FileDoesntExist,
            (401 | 403, _) => Code::AccessDenied,
            (_, Some(_)) => Code::S3Error,
            (_, None) => Code::ReceivedErrorFromRemoteIoServer,
        };
        let detail = reason.map_or_else(String::new, |reason| format!(" ({reason})"));
        let error = Error::new(code, format!("{} answers {status}{detail}", shown(url)));
        let may_pass = matches!(status.as_u16(), 408 | 429 | 500 | 502..=504)
            || matches!(reason, Some("RequestTimeout" | "InternalError" | "SlowDown" | "ConditionalRequestConflict"));
        if may_pass { Self::passing(error) } else { error.into() }
    }

    fn of_transport(url: &Url, cause: ureq::Error) -> Self {
        let tries = match &cause {
            // TLS reports a certificate that it refuses as invalid data.
            ureq::Error::Io(cause) if cause.kind() == io::ErrorKind::InvalidData => 1,
            ureq::Error::Io(cause) if cause.kind() == io::ErrorKind::ConnectionRefused => TRIES_WHEN_REFUSED,
            ureq::Error::HostNotFound | ureq::Error::ConnectionFailed | ureq::Error::Timeout(_) => TRIES_WHEN_REFUSED,
            // A name that cannot be looked up has no kind of its own.
            ureq::Error::Io(cause)
                if cause.raw_os_error().is_none() && cause.kind() != io::ErrorKind::UnexpectedEof =>
            {
                TRIES_WHEN_REFUSED
            }
            ureq::Error::Io(_) => u64::MAX,
            _ => 1,
        };
        let cause =
            if let ureq::Error::BadUri(_) = cause { "the address is malformed".into() } else { cause.to_string() };
        Self { tries, ..error!(NetworkError, "cannot reach {}: {cause}", shown(url)).into() }
    }
}

/// An address without its user, password and query, any of which may be secret.
pub(super) fn shown(url: &Url) -> String {
    format!("`{}://{}`", url.scheme(), &url[Position::BeforeHost..Position::AfterPath])
}

pub(super) fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// The body of a successful answer that is a short text.
pub(super) fn document(url: &Url, response: Response) -> Result<String, Fault> {
    if !response.status().is_success() {
        return Err(Fault::of_status(url, response));
    }
    let mut text = String::new();
    let mut body = response.into_body().into_reader().take(MAX_DOCUMENT_BYTES);
    body.read_to_string(&mut text).map_err(|cause| Fault::of_body(url, cause)).map(|_| text)
}

#[derive(Clone, Copy)]
pub(super) struct Client {
    pub max_tries: u64,
    pub max_redirects: u64,
}

impl Client {
    pub fn new(settings: &FormatSettings) -> Self {
        Self { max_tries: settings.http_max_tries, max_redirects: settings.max_http_get_redirects }
    }

    /// Tries again after a fault that may pass, and waits twice as long each time.
    pub fn retrying<T>(self, mut attempt: impl FnMut() -> Result<T, Fault>) -> Result<T> {
        let mut back_off = FIRST_BACK_OFF;
        let mut tries = 0;
        loop {
            base::watch::check_time()?;
            tries += 1;
            let fault = match attempt() {
                Ok(value) => return Ok(value),
                Err(fault) if tries < self.max_tries.min(fault.tries) => fault,
                Err(fault) if tries == 1 => return Err(fault.error),
                Err(fault) => return Err(fault.error.context(format_args!("after {tries} tries"))),
            };
            pending::sleep(back_off.max(fault.pause).min(MAX_BACK_OFF))?;
            back_off = MAX_BACK_OFF.min(back_off * 2);
        }
    }

    /// Gives the answer whatever its status. `request` becomes the one that the redirects, if any, have led to.
    pub fn send(self, request: &mut Request) -> Result<Response, Fault> {
        let first = shown(&request.url);
        for _ in 0..=self.max_redirects {
            let response = send_once(request)?;
            let is_moved = matches!(response.status().as_u16(), 301..=303 | 307 | 308) && request.method == Method::GET;
            let Some(location) = header(&response, "location").filter(|_| is_moved) else { return Ok(response) };
            let next = redirected(&request.url, location)?;
            if next.origin() != request.url.origin() {
                request.private_headers.clear();
            }
            request.url = next;
        }
        let most = self.max_redirects;
        Err(error!(TooManyRedirects, "{first} redirects more than {most} times, which is max_http_get_redirects")
            .into())
    }
}

fn redirected(from: &Url, location: &str) -> Result<Url> {
    match from.join(location) {
        Ok(next) if next.scheme() == "https" || next.scheme() == from.scheme() => Ok(next),
        Ok(next) => bail!(UnacceptableUrl, "{} redirects to {}, which is not as safe", shown(from), shown(&next)),
        Err(cause) => bail!(UnacceptableUrl, "{} redirects to a malformed address: {cause}", shown(from)),
    }
}

fn send_once(request: &Request) -> Result<Response, Fault> {
    let url = &request.url;
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    Access::current().expect_host(host, url.port_or_known_default().unwrap_or_default())?;
    let agent = if url.scheme() == "https" { &*SECURE } else { &*PLAIN };
    let start = http::Request::builder().method(&request.method).uri(&url[..Position::AfterQuery]);
    let headers = request.headers.iter().chain(&request.private_headers);
    let head = headers.fold(start, |head, (name, value)| head.header(name, value));
    let outcome = match request.method {
        Method::PUT | Method::POST => head.body(&request.body[..]).map(|whole| agent.run(whole)),
        _ => head.body(()).map(|whole| agent.run(whole)),
    };
    let outcome = outcome.map_err(|cause| error!(BadArguments, "cannot make a request to {}: {cause}", shown(url)))?;
    outcome.map_err(|cause| Fault::of_transport(url, cause))
}
