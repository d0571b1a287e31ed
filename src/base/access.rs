//! Which files and hosts a statement may reach.
//!
//! A local statement has the rights of the process. One that a server runs for a client is confined. Files are opened too
//! far down to be handed that, so a thread installs the [`Access`] of the statement that it works for, and all code that
//! opens a file by a name from SQL passes the name through [`locate`].

use std::borrow::Cow;
use std::cell::RefCell;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::{Error, Result, error};

thread_local!(static INSTALLED: RefCell<Access> = const { RefCell::new(Access(None)) });

pub const DEFAULT_USER: &str = "default";

/// The default is that of a local statement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Access(Option<Arc<Confinement>>);

#[derive(Clone, Debug, PartialEq)]
pub struct Confinement {
    pub user: String,
    /// The one folder whose files it may use, as a canonical path.
    pub folder: Option<PathBuf>,
    /// The hosts that it may connect to, each alone or as `host:port`.
    pub hosts: Vec<String>,
}

impl From<Confinement> for Access {
    fn from(confinement: Confinement) -> Self {
        Self(Some(Arc::new(confinement)))
    }
}

impl Access {
    /// That of the statement which this thread works for.
    pub fn current() -> Self {
        INSTALLED.with_borrow(Clone::clone)
    }

    /// Makes it this thread's, until the guard is dropped.
    pub fn install(self) -> Installed {
        Installed { outer: INSTALLED.replace(self) }
    }

    pub fn is_confined(&self) -> bool {
        self.0.is_some()
    }

    pub fn user(&self) -> &str {
        self.0.as_ref().map_or(DEFAULT_USER, |confinement| &confinement.user)
    }

    /// The default user sees the statements of all others, and they see only their own.
    pub fn sees_statements_of(&self, user: &str) -> bool {
        [DEFAULT_USER, user].contains(&self.user())
    }

    pub fn expect_host(&self, host: &str, port: u16) -> Result<()> {
        let address = format!("{host}:{port}");
        let is_it = |listed: &String| listed.eq_ignore_ascii_case(host) || listed.eq_ignore_ascii_case(&address);
        if self.0.as_ref().is_none_or(|confinement| confinement.hosts.iter().any(is_it)) {
            return Ok(());
        }
        Err(error!(UnacceptableUrl, "the server may not connect to {address}")
            .with_hint("its operator can list the host with --allow_host"))
    }
}

#[must_use]
pub struct Installed {
    outer: Access,
}

impl Drop for Installed {
    fn drop(&mut self) {
        INSTALLED.set(std::mem::take(&mut self.outer));
    }
}

/// The path by which to open a file that a statement names. The file need not exist.
pub fn locate(path: &Path) -> Result<Cow<'_, Path>> {
    INSTALLED.with_borrow(|Access(confinement)| match confinement {
        None => Ok(at_home(path)),
        Some(confinement) => {
            let found = confinement.folder.as_deref().and_then(|folder| within(folder, path));
            found.map(Cow::from).ok_or_else(|| outside(path))
        }
    })
}

/// A path that means the same from any working folder. It may be a pattern, and is not checked.
pub fn absolute(path: &Path) -> PathBuf {
    match Access::current().0.as_ref().and_then(|confinement| confinement.folder.as_ref()) {
        Some(folder) => folder.join(path),
        None => std::path::absolute(at_home(path)).unwrap_or_else(|_| path.into()),
    }
}

/// No shell has expanded a `~/` within SQL. A folder that is really called so comes first.
fn at_home(path: &Path) -> Cow<'_, Path> {
    let rest = path.strip_prefix("~").ok().filter(|_| !Path::new("~").exists());
    rest.and_then(|rest| Some(std::env::home_dir()?.join(rest))).map_or(path.into(), Cow::from)
}

/// Where `path` leads from `folder`, unless that is outside it.
fn within(folder: &Path, path: &Path) -> Option<PathBuf> {
    let relative = if path.is_absolute() { path.strip_prefix(folder).ok()? } else { path };
    // Each step is checked, since even a detour that comes back would tell what exists outside.
    let mut found = folder.to_owned();
    for step in relative.components() {
        match step {
            Component::Normal(name) => found.push(name),
            Component::ParentDir => _ = found.pop(),
            _ => {}
        }
        if found.is_symlink() {
            // A link to nothing fails here. A write would otherwise create the file that it names.
            found = found.canonicalize().ok()?;
        }
        if !found.starts_with(folder) {
            return None;
        }
    }
    Some(found)
}

fn outside(path: &Path) -> Error {
    error!(DatabaseAccessDenied, "`{}` is outside the folder that the server's clients may use", path.display())
        .with_hint("that is `user_files` in its data directory, or else its --user_files_path")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_host_may_have_a_port() {
        let hosts = vec!["a.example".into(), "b.example:443".into()];
        let access = Access::from(Confinement { user: "reader".into(), folder: None, hosts });
        let tried = [("A.example", 1), ("b.example", 443), ("b.example", 80), ("a.example.org", 1)];
        assert_eq!(tried.map(|(host, port)| access.expect_host(host, port).is_ok()), [true, true, false, false]);
        let _installed = access.install();
        assert!(locate(Path::new("a.csv")).is_err());
    }
}
