//! Finding the files that an input stands for: those of a glob or a folder, and the members of archives.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use base::access::absolute;
use base::{Code, Result, Settings, bail, error};
use formats::Format;
use granula_io::{
    Archive, Compression, Cursors, Kind, LocalStore, Origin, Store, glob, is_archive_name, split_archive_path,
};

use super::{Input, ReadOptions};
use crate::lake::refuse_stale_files;
use crate::parallel::map_in_parallel;

/// How many names a message gives before it only counts.
const MAX_NAMED: usize = 3;

#[derive(Default)]
pub(super) struct Found {
    pub origins: Vec<Origin>,
    /// What has been left out, one line each.
    pub notices: Vec<String>,
}

pub(super) fn find(store: &dyn Store, input: &Input, options: &ReadOptions, settings: &Settings) -> Result<Found> {
    let mut finder = Finder { store, options, settings, cursors: Arc::default(), found: Found::default(), hint: None };
    match input {
        Input::Path(pattern) => finder.add_path(pattern)?,
        Input::Stdin(stdin) => finder.add_file(stdin.origin()?, true)?,
        Input::Data(origin) => finder.add_plain(origin.clone(), options.compression.as_deref())?,
    }
    let Finder { mut found, hint, .. } = finder;
    if found.origins.is_empty() && (options.structure.is_none() || options.marks_omissions) {
        let code = if options.structure.is_none() { Code::CannotExtractTableStructure } else { Code::FileDoesntExist };
        let error = match input {
            Input::Path(pattern) => base::Error::new(code, format!("no file matches `{pattern}`")),
            _ => base::Error::new(code, "the archive on standard input holds no file"),
        };
        return Err(hint.or(found.notices.pop()).into_iter().fold(error, base::Error::with_hint));
    }
    // An empty file, such as the export of a day without data, has no rows in any format.
    if !options.lists_files() && found.origins.iter().any(|origin| !origin.is_empty_file) {
        found.origins.retain(|origin| !origin.is_empty_file);
    }
    Ok(found)
}

impl ReadOptions {
    pub(super) fn open(&self, store: &dyn Store, path: &Path) -> Result<Origin> {
        if store.is_remote() { store.open(path) } else { self.pipes.open(path) }
    }

    fn lists_files(&self) -> bool {
        self.format.is_some_and(|format| format.name() == "One")
    }

    /// Whether each file is taken as it is, whatever it holds.
    fn takes_any_file(&self) -> bool {
        self.lists_files() || self.format.is_some_and(|format| format.name() == "RawBLOB")
    }
}

struct Finder<'a> {
    store: &'a dyn Store,
    options: &'a ReadOptions,
    settings: &'a Settings,
    cursors: Arc<Cursors>,
    found: Found,
    /// What to say if nothing is found.
    hint: Option<String>,
}

impl Finder<'_> {
    fn add_path(&mut self, pattern: &str) -> Result<()> {
        if let Some((archives, members)) = self.archive_path(pattern)? {
            for origin in self.open_matches(archives)? {
                let archive = Archive::open(&origin, &self.cursors, &self.options.cancellation)?;
                self.add_members(&archive.ok_or_else(|| no_archive(&origin))?, &origin, Some(members))?;
            }
            return Ok(());
        }
        let origins = self.open_matches(pattern)?;
        let is_alone = origins.len() == 1;
        origins.into_iter().try_for_each(|origin| self.add_file(origin, is_alone))
    }

    /// The two sides of `archive :: member`, unless the colons are part of a file's name.
    fn archive_path<'a>(&self, pattern: &'a str) -> Result<Option<(&'a str, &'a str)>> {
        let sides = split_archive_path(pattern).filter(|_| self.settings.formats.allow_archive_path_syntax);
        if self.store.is_remote() {
            let without_query = |address: &'a str| Path::new(address.split_once('?').map_or(address, |sides| sides.0));
            return Ok(sides.filter(|(archives, _)| {
                [Path::new(archives), without_query(archives)].into_iter().any(is_archive_name)
            }));
        }
        let Some((archives, _)) = sides.filter(|_| LocalStore::kind_at(Path::new(pattern)).is_none()) else {
            return Ok(None);
        };
        let is_found = |files: Vec<PathBuf>| files.first().is_some_and(|path| LocalStore::kind_at(path).is_some());
        let is_archive = is_archive_name(Path::new(archives)) || is_found(glob::expand(&LocalStore, archives)?.files);
        Ok(sides.filter(|_| is_archive))
    }

    fn matches(&mut self, store: &dyn Store, pattern: &str) -> Result<Vec<PathBuf>> {
        let matches = store.find(pattern)?;
        if !matches.folders_left_out.is_empty() {
            let folders = listed(&matches.folders_left_out);
            let all = pattern.trim_end_matches('/');
            self.found.notices.push(format!("Subfolders are left out: {folders}. '{all}/**' reads them too."));
        }
        Ok(matches.files)
    }

    /// Whether the rows of the files that a pattern has found must be rows of the lake that they lie in, if any.
    fn guards_lakes(&self, pattern: &str, paths: &[PathBuf]) -> bool {
        self.options.format.is_none_or(Format::is_parquet) && paths != [Path::new(pattern)]
    }

    fn open_matches(&mut self, pattern: &str) -> Result<Vec<Origin>> {
        let store = self.store;
        let mut paths = self.matches(store, pattern)?;
        let may_be_folder = !(store.is_remote() && (glob::is_pattern(pattern) || paths == [Path::new(pattern)]));
        if may_be_folder && store.kind(Path::new(pattern))? == Some(Kind::Folder) && !self.options.takes_any_file() {
            self.leave_out_descriptions(&mut paths);
        }
        if self.guards_lakes(pattern, &paths) {
            let resolve = |folder: &Path| match store.is_remote() {
                true => folder.into(),
                false => absolute(&Path::new(".").join(folder)).canonicalize().unwrap_or_else(|_| folder.into()),
            };
            refuse_stale_files(store, &paths, resolve, &self.options.cancellation)?;
        }
        if store.is_remote() {
            return self.open_remote(paths);
        }
        let may_be_missing = self.settings.formats.engine_file_empty_if_not_exists;
        match paths.iter().map(|path| self.options.pipes.open(path)).collect::<Result<_>>() {
            Err(error) if error.code() == Code::FileDoesntExist && may_be_missing => Ok(Vec::new()),
            opened => opened,
        }
    }

    fn open_remote(&mut self, paths: Vec<PathBuf>) -> Result<Vec<Origin>> {
        let store = self.store;
        // After one failure the rest are not asked for.
        let has_failed = AtomicBool::new(false);
        let is_missing =
            |opened: &Result<Origin>| opened.as_ref().is_err_and(|error| error.code() == Code::FileDoesntExist);
        let open = |path: PathBuf| {
            let opened = (!has_failed.load(Relaxed)).then(|| store.open(&path))?;
            has_failed.fetch_or(opened.is_err() && !is_missing(&opened), Relaxed);
            Some(opened)
        };
        let mut opened = Vec::from_iter(map_in_parallel(paths, true, open).into_iter().flatten());
        if self.settings.formats.http_skip_not_found_url_for_globs && !opened.iter().all(is_missing) {
            let missing = Vec::from_iter(opened.extract_if(.., |opened| is_missing(opened)).filter_map(Result::err));
            let tell =
                |first: &base::Error| format!("{} of the addresses are left out: {}.", missing.len(), first.message());
            self.found.notices.extend(missing.first().map(tell));
        }
        opened.into_iter().collect()
    }

    /// Adds a file, or its members if it turns out to be an archive.
    fn add_file(&mut self, origin: Origin, is_alone: bool) -> Result<()> {
        let is_named_archive = is_archive_name(&origin.path);
        let format = self.options.format.or_else(|| Format::by_path(&origin.path));
        // Checking for an archive costs a read for each file of a glob, and a wait for a pipe. There, a known format is
        // trusted.
        let is_trusted = format.is_some() && (!is_alone || origin.feed().is_some() || origin.is_remote);
        if !self.options.takes_any_file() && !origin.is_empty_file && (is_named_archive || !is_trusted) {
            match Archive::open(&origin, &self.cursors, &self.options.cancellation)? {
                Some(archive) if !archive.is_document() => return self.add_members(&archive, &origin, None),
                None if is_named_archive && format.is_none() => return Err(no_archive(&origin)),
                _ => {}
            }
        }
        self.add_plain(origin, self.options.compression.as_deref())
    }

    fn add_plain(&mut self, mut origin: Origin, compression: Option<&str>) -> Result<()> {
        origin.compression = Compression::choose(compression, &origin.path)?.or(origin.compression);
        self.found.origins.push(origin);
        Ok(())
    }

    /// Adds the members that a pattern names, or else all that hold data.
    fn add_members(&mut self, archive: &Archive, origin: &Origin, pattern: Option<&str>) -> Result<()> {
        let mut paths = self.matches(archive, pattern.unwrap_or("**"))?;
        if pattern.is_none() {
            self.keep_data(&mut paths, origin);
        }
        if paths.is_empty() && self.hint.is_none() {
            let all = glob::expand(archive, "**")?.files;
            self.hint = (!all.is_empty()).then(|| format!("{} holds {}", origin.name, listed(&all)));
        }
        if self.guards_lakes(pattern.unwrap_or_default(), &paths) {
            let guarded = refuse_stale_files(archive, &paths, Path::to_owned, &self.options.cancellation);
            guarded.map_err(|error| error.context(format_args!("in {}", origin.name)))?;
        }
        archive.sort(&mut paths);
        for path in paths {
            let member = archive.open(&path)?;
            if is_archive_name(&path) && !self.options.takes_any_file() {
                bail!(NotImplemented, "{} is an archive within an archive, which cannot be read", member.name);
            }
            self.add_plain(member, pattern.and(self.options.compression.as_deref()))?;
        }
        Ok(())
    }

    fn leave_out_descriptions(&mut self, paths: &mut Vec<PathBuf>) {
        let is_prose = |path: &PathBuf| is_description(path) && !Format::by_path(path).is_some_and(Format::can_be_read);
        if paths.iter().any(is_prose) && !paths.iter().all(is_prose) {
            let left_out = Vec::from_iter(paths.extract_if(.., |path| is_prose(path)));
            self.found.notices.push(format!("Files that describe the data are left out: {}.", listed(&left_out)));
        }
    }

    /// A download often has a README and a licence beside its data.
    fn keep_data(&mut self, paths: &mut Vec<PathBuf>, archive: &Origin) {
        // The name `a.csv.zip` tells which members are meant.
        let promised = Format::by_path(archive.path.with_extension("")).map(Format::name);
        let is_promised = |path: &PathBuf| promised.is_some() && Format::by_path(path).map(Format::name) == promised;
        let is_data = |path: &PathBuf| Format::by_path(path).is_some_and(Format::can_be_read) || is_archive_name(path);
        let is_no_description = |path: &PathBuf| paths.len() == 1 || !is_description(path);
        let tests: [&dyn Fn(&PathBuf) -> bool; 3] = [&is_promised, &is_data, &is_no_description];
        let Some(is_kept) = tests.into_iter().find(|test| paths.iter().any(test)) else { return };
        let (kept, others): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_kept);
        *paths = kept;
        if !others.is_empty() {
            self.found.notices.push(format!(
                "Members of {} that are not named like its data are left out: {}. 'archive :: member' reads any of them.",
                archive.name,
                listed(&others)
            ));
        }
    }
}

fn is_description(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    ["readme", "license", "licence", "notice", "copying"].iter().any(|name| stem.eq_ignore_ascii_case(name))
}

fn no_archive(origin: &Origin) -> base::Error {
    error!(CannotDecompress, "{} is no zip or tar archive, or its start is damaged", origin.name)
}

pub(super) fn listed(paths: &[impl AsRef<Path>]) -> String {
    let named =
        Vec::from_iter(paths.iter().take(MAX_NAMED).map(|path| format!("`{}`", path.as_ref().display()))).join(", ");
    match paths.len().saturating_sub(MAX_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
