//! Finding the files that a pattern names: `*`, `?`, `**`, `{a,b}` and `{1..9}`. Square brackets are plain text.

use std::path::{Path, PathBuf};

use base::{Result, bail};

use crate::{Kind, Store};

const MAX_ALTERNATIVES: usize = 1_000_000;
/// No file has a longer name, so a number is never padded further.
const MAX_NAME_BYTES: usize = 255;

/// The files and folders that programs keep beside data. A `*` stands at the start or at the end.
#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    // Hidden files, and what desktops and office programs leave.
    ".*", "~$*", "Thumbs.db", "desktop.ini", "__MACOSX", "Icon\r", "$RECYCLE.BIN", "@eaDir", "*:Zone.Identifier",
    // Hadoop, Spark, Hive, Dask and the lakes.
    "_SUCCESS", "_SUCCESS.*", "_metadata", "_common_metadata", "_temporary", "_started_*", "_committed_*", "_logs",
    "_spark_metadata", "_delta_log", "_change_data", "_symlink_format_manifest", "_impala_insert_staging",
    "*_$folder$", "*._COPYING_",
    // Checksums, and downloads that are under way.
    "*.crc", "*.md5", "*.sha1", "*.sha256", "*.sha512", "*.crdownload",
];

/// The files that a path stands for, and the folders that reading a folder has left out.
#[derive(Default)]
pub struct Matches {
    /// Sorted within each alternative.
    pub files: Vec<PathBuf>,
    pub folders_left_out: Vec<PathBuf>,
}

/// A name that exists as written, or has no wildcard, is no pattern.
pub fn expand(store: &dyn Store, pattern: &str) -> Result<Matches> {
    let literal = Path::new(pattern);
    let mut walk = Walk { store, found: Matches::default() };
    match store.kind(literal)? {
        Some(Kind::Folder) => walk.folder(literal)?,
        None if is_pattern(pattern) => {
            for alternative in alternatives(pattern)? {
                let root = if alternative.starts_with('/') { "/" } else { "" };
                let mut steps = Vec::from_iter(alternative.split('/').filter(|step| !step.is_empty()));
                steps.dedup_by(|next, step| *step == "**" && next == step);
                steps.extend((steps.last() == Some(&"**")).then_some("*"));
                walk.steps(Path::new(root), &steps)?;
            }
            let mut seen = std::collections::HashSet::new();
            walk.found.files.retain(|path| seen.insert(path.clone()));
        }
        _ => walk.found.files.push(literal.into()),
    }
    Ok(walk.found)
}

pub fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?']) || first_braces(path).is_some()
}

/// What stands before, inside and after the first pair of braces.
fn first_braces(pattern: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = pattern.split_once('{')?;
    rest.split_once('}').map(|(inside, after)| (before, inside, after))
}

pub(crate) fn alternatives(pattern: &str) -> Result<Vec<String>> {
    let mut starts = vec![String::new()];
    let mut rest = pattern;
    while let Some((before, inside, after)) = first_braces(rest) {
        let choices = numbers(inside).unwrap_or_else(|| inside.split(',').map(String::from).collect());
        if starts.len() * choices.len() > MAX_ALTERNATIVES {
            bail!(BadArguments, "`{pattern}` spells more than {MAX_ALTERNATIVES} names");
        }
        starts = starts
            .iter()
            .flat_map(|start| choices.iter().map(move |choice| format!("{start}{before}{choice}")))
            .collect();
        rest = after;
    }
    Ok(starts.into_iter().map(|start| start + rest).collect())
}

/// The numbers of `08..11`, padded if a bound is.
pub fn numbers(range: &str) -> Option<Vec<String>> {
    let bounds: [&str; 2] = range.split_once("..")?.into();
    let number = |bound: &str| bound.parse::<u64>().ok().filter(|_| bound.len() <= MAX_NAME_BYTES);
    let (first, last) = (number(bounds[0])?, number(bounds[1])?);
    let is_padded = bounds.iter().any(|bound| bound.len() > 1 && bound.starts_with('0'));
    let width = if is_padded { bounds[0].len().max(bounds[1].len()) } else { 0 };
    let numbers = (first.min(last)..=first.max(last)).take(MAX_ALTERNATIVES + 1);
    Some(numbers.map(|number| format!("{number:0width$}")).collect())
}

struct Walk<'a> {
    store: &'a dyn Store,
    found: Matches,
}

impl Walk<'_> {
    /// The files of a folder, and of the partitions in it, which are named `key=value`.
    fn folder(&mut self, path: &Path) -> Result<()> {
        let mut entries = self.store.list(path)?;
        entries.retain(|entry| !is_skipped(&entry.name.to_string_lossy(), "*"));
        let files = entries.iter().filter(|entry| entry.kind == Kind::File);
        self.found.files.extend(files.map(|entry| path.join(&entry.name)));
        for entry in entries.iter().filter(|entry| entry.kind == Kind::Folder) {
            let child = path.join(&entry.name);
            match !entry.is_link && entry.name.to_str().is_some_and(is_partition) {
                true => self.folder(&child)?,
                false => self.found.folders_left_out.push(child),
            }
        }
        Ok(())
    }

    fn steps(&mut self, path: &Path, steps: &[&str]) -> Result<()> {
        let Some((&step, later)) = steps.split_first() else {
            self.found.files.extend((self.store.kind(path)? == Some(Kind::File)).then(|| path.to_owned()));
            return Ok(());
        };
        if !step.contains(['*', '?']) {
            return self.steps(&path.join(step), later);
        }
        if step == "**" {
            self.steps(path, later)?;
        }
        for entry in self.store.list(path)? {
            let child = path.join(&entry.name);
            let name = entry.name.to_string_lossy();
            if is_skipped(&name, step) {
                continue;
            }
            // Following links without end could go round in circles.
            if step.starts_with("**") && entry.kind == Kind::Folder && !entry.is_link {
                self.steps(&child, steps)?;
            }
            if step != "**" && matches(step, &name) {
                self.steps(&child, later)?;
            }
        }
        Ok(())
    }
}

fn is_partition(name: &str) -> bool {
    name.contains('=') && !name.starts_with('=')
}

/// Whether a step with a wildcard leaves out a name, because it is bookkeeping and the step does not ask for such.
fn is_skipped(name: &str, step: &str) -> bool {
    BOOKKEEPING.iter().any(|pattern| {
        let (start, end) = pattern.split_once('*').map_or((*pattern, None), |(start, end)| (start, Some(end)));
        match end {
            None => name.eq_ignore_ascii_case(start) && step.get(..1) != name.get(..1),
            Some("") => name.starts_with(start) && step.get(..1) != name.get(..1),
            Some(end) => name.ends_with(end) && !step.ends_with(end),
        }
    })
}

pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let name = Vec::from_iter(name.chars());
    // For each length, whether the pattern so far matches that much of the name.
    let mut reached = Vec::from_iter((0..=name.len()).map(|len| len == 0));
    for symbol in pattern.chars() {
        if symbol == '*' {
            (1..=name.len()).for_each(|len| reached[len] |= reached[len - 1]);
        } else {
            (1..=name.len())
                .rev()
                .for_each(|len| reached[len] = reached[len - 1] && [name[len - 1], '?'].contains(&symbol));
            reached[0] = false;
        }
    }
    reached[name.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_files() {
        let folder = tempfile::tempdir().unwrap();
        for name in [
            "a08.csv",
            "a9.csv",
            "a10.csv",
            ".a.csv",
            "d/b[1].csv",
            "d/e/c.tsv",
            "p/k=1/a",
            "p/tmp/b",
            "p/_SUCCESS",
            "p/k=1/a.crc",
            "p/_temporary/c",
            "~$a.csv",
        ] {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        for (pattern, expected) in [
            ("*.csv", "a08.csv a10.csv a9.csv"),
            ("a?.csv", "a9.csv"),
            ("a{08..10}.csv", "a08.csv a10.csv"),
            ("{a9,d/*,a9}.csv", "a9.csv d/b[1].csv"),
            ("**/*.tsv", "d/e/c.tsv"),
            ("d/**", "d/b[1].csv d/e/c.tsv"),
            ("d", "d/b[1].csv"),
            ("p", "p/k=1/a"),
            ("p/**", "p/k=1/a p/tmp/b"),
            ("p/_*", "p/_SUCCESS"),
            ("p/*/*.crc", "p/k=1/a.crc"),
            ("x/*", ""),
        ] {
            let found = expand(&crate::LocalStore, folder.path().join(pattern).to_str().unwrap()).unwrap().files;
            let names = found.iter().map(|path| path.strip_prefix(&folder).unwrap().to_str().unwrap());
            assert_eq!(Vec::from_iter(names).join(" "), expected, "{pattern}");
        }
    }
}
