//! What the parameters and headers of a request ask for.

use std::collections::HashMap;
use std::time::Duration;

use base::{Result, bail, error};
use hyper::header::AUTHORIZATION;
use hyper::http::request::Parts;

use super::sessions::SessionName;

/// Parameters that mean nothing here.
const UNUSED: &[&str] = &[
    "quota_key",
    "stacktrace",
    "buffer_size",
    "client_protocol_version",
    "cancel_http_readonly_queries_on_client_close",
];

/// It has no `Debug`, so that no message can show the password.
#[derive(Default)]
pub struct Options {
    pub query: Vec<u8>,
    pub user: String,
    pub password: String,
    pub database: Option<String>,
    pub default_format: Option<String>,
    pub query_id: Option<String>,
    pub session: Option<SessionName>,
    /// Whether the response, and whether the request's body, is in the frames of the native protocol.
    pub compresses: bool,
    pub decompresses: bool,
    /// Whether nothing is sent until the statement has ended, so that the status can tell of any error.
    pub waits_for_end: bool,
    pub parameters: Vec<(String, String)>,
    /// All other parameters.
    pub settings: Vec<(String, String)>,
}

impl Options {
    pub fn of(head: &Parts) -> Result<Self> {
        let header =
            |name: &str| head.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
        let mut options = Self {
            database: header("x-clickhouse-database"),
            default_format: header("x-clickhouse-format"),
            query_id: header("x-clickhouse-query-id"),
            ..Self::default()
        };
        let mut of_session = HashMap::new();
        for (name, value) in form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()) {
            match &*name {
                "session_id" | "session_timeout" | "session_check" | "close_session" => {
                    _ = of_session.insert(name, value)
                }
                _ => options.set(&name, value.into_owned())?,
            }
        }
        if let Some(id) = of_session.get("session_id").filter(|id| !id.is_empty()) {
            let flag = |name| of_session.get(name).map_or(Ok(false), |value| is_on(name, value));
            let timeout = of_session.get("session_timeout").map(|seconds| session_timeout(seconds)).transpose()?;
            options.session = Some(SessionName {
                id: id.to_string(),
                timeout,
                must_exist: flag("session_check")?,
                closes: flag("close_session")?,
            });
        }
        match (header("x-clickhouse-user"), header("x-clickhouse-key"), header(AUTHORIZATION.as_str())) {
            (None, None, None) => {}
            (None, None, Some(basic)) => [options.user, options.password] = basic_credentials(&basic)?,
            (user, key, _) => [options.user, options.password] = [user, key].map(Option::unwrap_or_default),
        }
        options.database.take_if(|name| name.is_empty());
        options.query_id.take_if(|id| id.is_empty());
        Ok(options)
    }

    /// Takes one parameter of the URL or of a form.
    pub fn set(&mut self, name: &str, value: String) -> Result<()> {
        match name {
            "query" => self.query.extend(value.into_bytes()),
            "user" => self.user = value,
            "password" => self.password = value,
            "database" => self.database = Some(value),
            "default_format" => self.default_format = Some(value),
            "query_id" => self.query_id = Some(value),
            "compress" => self.compresses = is_on(name, &value)?,
            "decompress" => self.decompresses = is_on(name, &value)?,
            "wait_end_of_query" | "http_wait_end_of_query" => self.waits_for_end = is_on(name, &value)?,
            _ if UNUSED.contains(&name) => {}
            _ if let Some(name) = name.strip_prefix("param_") => self.parameters.push((name.into(), value)),
            _ => self.settings.push((name.into(), value)),
        }
        Ok(())
    }

    /// Takes a parameter that has turned out not to be a setting.
    pub fn take(&mut self, name: &str) -> Option<String> {
        self.settings.extract_if(.., |(known, _)| known == name).last().map(|(_, value)| value)
    }
}

pub fn is_on(name: &str, value: &str) -> Result<bool> {
    match &*value.to_ascii_lowercase() {
        "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => bail!(BadArguments, "`{name}` takes 0 or 1, not `{value}`"),
    }
}

fn session_timeout(seconds: &str) -> Result<Duration> {
    let most = SessionName::MAX_TIMEOUT;
    let timeout = seconds.parse().ok().map(Duration::from_secs).filter(|&timeout| timeout <= most);
    timeout.ok_or_else(|| {
        error!(InvalidSessionTimeout, "`session_timeout` takes up to {} seconds, not `{seconds}`", most.as_secs())
    })
}

fn basic_credentials(header: &str) -> Result<[String; 2]> {
    let encoded = header.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Basic"));
    let decoded = encoded.and_then(|(_, text)| data_encoding::BASE64.decode(text.trim().as_bytes()).ok());
    let decoded = String::from_utf8_lossy(&decoded.unwrap_or_default()).into_owned();
    let (user, password) = decoded.split_once(':').ok_or_else(|| {
        error!(AuthenticationFailed, "the header Authorization must be Basic, with a user and a password")
    })?;
    Ok([user.into(), password.into()])
}
