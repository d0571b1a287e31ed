//! Who to be towards S3, and where it is: from the arguments, the variables of AWS, or its profile files.

use std::collections::HashMap;
use std::path::PathBuf;

use base::{Access, Result, bail, error};
use rusty_s3::Credentials;
use ureq::http::Method;

use super::client::{Client, Request, document};
use super::pending::wait_for;
use super::site;

const METADATA_SERVICE: &str = "http://169.254.169.254";

/// It has no `Debug`, so that no message can show the secret.
#[derive(Clone)]
pub enum Identity {
    Anonymous,
    Key {
        id: String,
        secret: String,
        session_token: Option<String>,
    },
    /// Anonymous, if the environment has no credentials.
    OfEnvironment,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The entries of the chosen profile, from both of its files.
pub(super) struct Profile(HashMap<String, String>);

impl Profile {
    pub fn load() -> Result<Self> {
        let chosen = variable("AWS_PROFILE");
        let name = chosen.as_deref().unwrap_or("default");
        let mut entries = HashMap::new();
        let mut is_found = false;
        for (path_variable, file) in [("AWS_CONFIG_FILE", "config"), ("AWS_SHARED_CREDENTIALS_FILE", "credentials")] {
            let usual = || Some(std::env::home_dir()?.join(".aws").join(file));
            let Some(path) = variable(path_variable).map(PathBuf::from).or_else(usual).filter(|path| path.exists())
            else {
                continue;
            };
            let verbatim = ini::ParseOption { enabled_quote: false, enabled_escape: false, ..Default::default() };
            let sections = ini::Ini::load_from_file_opt(&path, verbatim)
                .map_err(|_| error!(BadArguments, "cannot read `{}` as a file of AWS profiles", path.display()))?;
            for section in
                [name.into(), format!("profile {name}")].iter().filter_map(|name| sections.section(Some(name)))
            {
                entries.extend(section.iter().map(|(key, value)| (key.to_ascii_lowercase(), value.to_owned())));
                is_found = true;
            }
        }
        if chosen.is_some() && !is_found {
            bail!(BadArguments, "AWS_PROFILE names `{name}`, and there is no such profile");
        }
        Ok(Self(entries))
    }

    fn get(&self, variables: &[&str], key: &str) -> Option<String> {
        variables.iter().find_map(|name| variable(name)).or_else(|| self.0.get(key).cloned())
    }

    pub fn region(&self) -> Option<String> {
        self.get(&["AWS_REGION", "AWS_DEFAULT_REGION"], "region")
    }

    pub fn endpoint(&self) -> Option<String> {
        self.get(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"], "endpoint_url")
    }

    /// `None` for requests that are not signed.
    pub fn credentials(&self, identity: Identity) -> Result<Option<Credentials>> {
        let key_in = |get: &dyn Fn(&str) -> Option<String>| {
            Some(key(get("aws_access_key_id")?, get("aws_secret_access_key")?, get("aws_session_token")))
        };
        match identity {
            Identity::Anonymous => Ok(None),
            Identity::Key { id, secret, session_token } => Ok(Some(key(id, secret, session_token))),
            // The credentials of a server's process are not its clients'.
            Identity::OfEnvironment if Access::current().is_confined() => Ok(None),
            _ if let Some(found) = key_in(&|name| variable(&name.to_ascii_uppercase())) => Ok(Some(found)),
            _ if let Some(found) = key_in(&|name| self.0.get(name).cloned()) => Ok(Some(found)),
            _ if ["role_arn", "sso_session", "sso_start_url", "credential_process"].iter().any(|key| self.0.contains_key(*key)) => {
                Err(error!(NotImplemented, "the AWS profile has no key of its own, and gets one by a role, SSO or a process")
                    .with_hint("`aws configure export-credentials --format env` prints variables that work; NOSIGN reads public data"))
            }
            _ if variable("AWS_EC2_METADATA_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("false")) => {
                wait_for(of_machine).map(Some)
            }
            _ => Ok(None),
        }
    }
}

fn key(id: String, secret: String, session_token: Option<String>) -> Credentials {
    match session_token {
        Some(token) => Credentials::new_with_token(id, secret, token),
        None => Credentials::new(id, secret),
    }
}

/// Asks the machine's metadata service, by its second version.
fn of_machine() -> Result<Credentials> {
    let service = variable("AWS_EC2_METADATA_SERVICE_ENDPOINT").unwrap_or_else(|| METADATA_SERVICE.into());
    let client = Client { max_tries: 2, max_redirects: 0 };
    let ask = |method, path: &str, (name, value): (&str, &str)| {
        let url = site::parse(&format!("{}/latest/{path}", service.trim_end_matches('/')))?;
        let mut request = Request::new(method, url.clone()).with(name, value);
        client.retrying(|| document(&url, client.send(&mut request)?))
    };
    let token = ask(Method::PUT, "api/token", ("x-aws-ec2-metadata-token-ttl-seconds", "60"))?;
    let get = |role: &str| {
        ask(Method::GET, &format!("meta-data/iam/security-credentials/{role}"), ("x-aws-ec2-metadata-token", &token))
    };
    let answer: serde_json::Value = serde_json::from_str(&get(get("")?.trim())?).unwrap_or_default();
    match ["AccessKeyId", "SecretAccessKey", "Token"].map(|name| answer[name].as_str().map(String::from)) {
        [Some(id), Some(secret), token] => Ok(key(id, secret, token)),
        _ => bail!(S3Error, "the machine's metadata service gives no credentials"),
    }
}
