//! Finding the objects of a bucket. The keys that a pattern could match are fetched first, with as many requests at once as
//! there are folders at a level. The pattern is then matched against those, as it is against any other tree.

use std::collections::BTreeMap;
use std::path::Path;

use base::{Code, Result, bail, error};
use rusty_s3::S3Action;
use rusty_s3::actions::{ListObjectsV2, ListObjectsV2Response};
use ureq::http::Method;

use super::bucket::{Bucket, SIGNATURE_LIFE};
use super::client::{Request, document};
use super::object::Version;
use super::pending::{map_while_waiting, wait_for};
use crate::glob::{self, Matches};
use crate::{Entry, Kind, Origin, Store};

/// The keys that are known so far. A folder's ends in a slash. The version is known of those that were listed.
#[derive(Default)]
pub(super) struct Listed(BTreeMap<String, Option<Version>>);

impl Listed {
    pub fn version(&self, key: &str) -> Option<Version> {
        self.0.get(key)?.clone()
    }

    /// The keys below a folder, without that of the folder.
    fn below(&self, folder: &Path) -> impl Iterator<Item = &str> {
        let prefix = prefix_of(&folder.to_string_lossy());
        self.0.range(prefix.clone()..).map_while(move |(key, _)| key.strip_prefix(&prefix))
    }
}

fn prefix_of(folder: &str) -> String {
    if folder.is_empty() || folder.ends_with('/') { folder.into() } else { format!("{folder}/") }
}

impl Store for Listed {
    fn kind(&self, path: &Path) -> Result<Option<Kind>> {
        let key = path.to_string_lossy();
        let is_file = self.0.contains_key(&*key) && !key.ends_with('/');
        Ok(is_file.then_some(Kind::File).or_else(|| self.below(path).next().map(|_| Kind::Folder)))
    }

    fn list(&self, folder: &Path) -> Result<Vec<Entry>> {
        let mut kinds = BTreeMap::new();
        for key in self.below(folder) {
            match key.split_once('/') {
                Some((name, _)) => kinds.insert(name, Kind::Folder),
                None => kinds.insert(key, Kind::File),
            };
        }
        kinds.remove("");
        Ok(kinds.into_iter().map(|(name, kind)| Entry { name: name.into(), kind, is_link: false }).collect())
    }

    fn find(&self, pattern: &str) -> Result<Matches> {
        glob::expand(self, pattern)
    }

    fn open(&self, path: &Path) -> Result<Origin> {
        bail!(LogicalError, "`{}` is only a name in a listing", path.display())
    }
}

impl Bucket {
    /// `false` also for one who may not list.
    pub(super) fn has_folder(&self, folder: &str) -> Result<bool> {
        match self.page(prefix_of(folder), false, None, 1) {
            Err(error) if error.code() == Code::AccessDenied => Ok(false),
            page => page.map(|page| !page.contents.is_empty()),
        }
    }

    pub(super) fn list_folder(&self, folder: &str) -> Result<()> {
        self.list_keys(&prefix_of(folder), true).map(drop)
    }

    pub(super) fn list_tree(&self, folder: &str) -> Result<()> {
        self.list_keys(&prefix_of(folder), false).map(drop)
    }

    pub(super) fn list_matches(&self, pattern: &str) -> Result<()> {
        let alternatives = glob::alternatives(pattern)?;
        let mut level = Vec::from_iter(alternatives.iter().map(|pattern| (String::new(), &pattern[..])));
        while !level.is_empty() {
            let deeper = map_while_waiting(level, |(folder, pattern)| self.list_step(folder, pattern));
            level = deeper.into_iter().collect::<Result<Vec<_>>>()?.concat();
        }
        Ok(())
    }

    /// Lists for the first step of `pattern` that has a wildcard. Gives the folders that match it, with the later steps.
    fn list_step<'a>(&self, folder: String, pattern: &'a str) -> Result<Vec<(String, &'a str)>> {
        let Some(wildcard) = pattern.find(['*', '?']) else {
            // This needs no right to list.
            let key = folder + pattern;
            match self.open(Path::new(&key)) {
                Err(error) if error.code() == Code::FileDoesntExist => {}
                opened => _ = opened.map(|_| self.listed.lock().0.insert(key, None))?,
            }
            return Ok(Vec::new());
        };
        let step_start = pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1);
        let (step, later) = pattern[step_start..].split_once('/').unwrap_or((&pattern[step_start..], ""));
        let mut folders = self.list_keys(&format!("{folder}{}", &pattern[..wildcard]), !step.starts_with("**"))?;
        let name_of = |folder: &str| folder.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned();
        folders.retain(|folder| !later.is_empty() && glob::matches(step, &name_of(folder)));
        Ok(folders.into_iter().map(|folder| (folder, later)).collect())
    }

    /// Notes the keys that begin with `prefix`, on all pages. If it `stops_at_folders`, it gives those.
    fn list_keys(&self, prefix: &str, stops_at_folders: bool) -> Result<Vec<String>> {
        const PAGE_KEYS: usize = 1000;
        let mut folders = Vec::new();
        let mut token = None;
        loop {
            base::watch::check()?;
            let page = self.page(prefix.into(), stops_at_folders, token.clone(), PAGE_KEYS)?;
            let keys = &mut self.listed.lock().0;
            for object in page.contents {
                let modified =
                    object.last_modified.and_then(|time| time.parse::<jiff::Timestamp>().ok()?.try_into().ok());
                keys.insert(object.key, object.size.map(|size| Version { size, tag: object.etag, modified }));
            }
            for folder in page.common_prefixes {
                keys.insert(folder.prefix.clone(), None);
                folders.push(folder.prefix);
            }
            match page.next_continuation_token {
                None => return Ok(folders),
                next if next == token => bail!(S3Error, "the listing of {} does not advance", self.name_of(prefix)),
                next => token = next,
            }
        }
    }

    fn page(
        &self,
        prefix: String,
        stops_at_folders: bool,
        token: Option<String>,
        keys: usize,
    ) -> Result<ListObjectsV2Response> {
        let (service, name) = (self.service.clone(), self.name_of(&prefix));
        let text = wait_for(move || {
            service.link.client.retrying(|| {
                let (url, response) = service.send(|(bucket, credentials)| {
                    let mut action = bucket.list_objects_v2(credentials);
                    action.with_prefix(&prefix);
                    action.with_max_keys(keys);
                    stops_at_folders.then(|| action.with_delimiter("/"));
                    token.iter().for_each(|token| action.with_continuation_token(token));
                    Request::new(Method::GET, action.sign(SIGNATURE_LIFE))
                })?;
                document(&url, response)
            })
        });
        let text = text.map_err(|error| error.context(format_args!("while {name} is listed")))?;
        ListObjectsV2::parse_response(&text)
            .map_err(|cause| error!(S3Error, "the listing of {name} is malformed: {cause}"))
    }
}
