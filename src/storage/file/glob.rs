//! Finding the files that a pattern names: `*`, `?`, `**`, `{a,b}` and `{1..9}`. Square brackets are plain text.

use std::path::{Path, PathBuf};

use base::{Code, Error, Result, bail};

const MOST_ALTERNATIVES: usize = 1_000_000;
/// No file has a longer one, so a number is never padded further.
const LONGEST_NAME: usize = 255;

/// The paths, sorted within each alternative. A name that exists as written, or has no wildcard, is no pattern.
pub(super) fn expand(pattern: &str) -> Result<Vec<PathBuf>> {
    let literal = Path::new(pattern);
    let mut found = Vec::new();
    if literal.is_dir() {
        walk_folder(literal, &mut found)?;
    } else if literal.exists() || !is_pattern(pattern) {
        found.push(literal.into());
    } else {
        for alternative in alternatives(pattern)? {
            let root = if alternative.starts_with('/') { "/" } else { "" };
            let mut steps = Vec::from_iter(alternative.split('/').filter(|step| !step.is_empty()));
            steps.dedup_by(|next, step| *step == "**" && next == step);
            steps.extend((steps.last() == Some(&"**")).then_some("*"));
            walk(Path::new(root), &steps, &mut found)?;
        }
        let mut seen = std::collections::HashSet::new();
        found.retain(|path| seen.insert(path.clone()));
    }
    Ok(found)
}

pub fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?']) || first_braces(path).is_some()
}

/// What stands before, inside and after the first pair of braces.
fn first_braces(pattern: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = pattern.split_once('{')?;
    rest.split_once('}').map(|(inside, after)| (before, inside, after))
}

fn alternatives(pattern: &str) -> Result<Vec<String>> {
    let (mut starts, mut rest) = (vec![String::new()], pattern);
    while let Some((before, inside, after)) = first_braces(rest) {
        let choices = numbers(inside).unwrap_or_else(|| inside.split(',').map(String::from).collect());
        if starts.len() * choices.len() > MOST_ALTERNATIVES {
            bail!(BadArguments, "`{pattern}` spells more than {MOST_ALTERNATIVES} names");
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
fn numbers(range: &str) -> Option<Vec<String>> {
    let bounds: [&str; 2] = range.split_once("..")?.into();
    let number = |bound: &str| bound.parse::<u64>().ok().filter(|_| bound.len() <= LONGEST_NAME);
    let (first, last) = (number(bounds[0])?, number(bounds[1])?);
    let is_padded = bounds.iter().any(|bound| bound.len() > 1 && bound.starts_with('0'));
    let width = if is_padded { bounds[0].len().max(bounds[1].len()) } else { 0 };
    let numbers = (first.min(last)..=first.max(last)).take(MOST_ALTERNATIVES + 1);
    Some(numbers.map(|number| format!("{number:0width$}")).collect())
}

/// The files of a folder, and of the partitions in it, which are named `key=value`.
fn walk_folder(path: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    walk(path, &["*"], found)?;
    let names = list(path)?.into_iter().filter(|name| name.to_str().is_some_and(is_partition));
    let mut folders = names.map(|name| path.join(name)).filter(|child| child.is_dir() && !child.is_symlink());
    folders.try_for_each(|folder| walk_folder(&folder, found))
}

fn is_partition(name: &str) -> bool {
    name.contains('=') && !name.starts_with(['.', '='])
}

fn walk(path: &Path, steps: &[&str], found: &mut Vec<PathBuf>) -> Result<()> {
    let Some((&step, later)) = steps.split_first() else {
        found.extend(path.is_file().then(|| path.to_owned()));
        return Ok(());
    };
    if !step.contains(['*', '?']) {
        return walk(&path.join(step), later, found);
    }
    if step == "**" {
        walk(path, later, found)?;
    }
    for name in list(path)? {
        let (child, name) = (path.join(&name), name.to_string_lossy());
        // Hidden files are the checksums and half-written outputs of other programs.
        if name.starts_with('.') && !step.starts_with('.') {
            continue;
        }
        // Following links without end could go round in circles.
        if step.starts_with("**") && !child.is_symlink() {
            walk(&child, steps, found)?;
        }
        if step != "**" && matches(step, &name) {
            walk(&child, later, found)?;
        }
    }
    Ok(())
}

/// The sorted names in a folder; none if it is no folder.
fn list(path: &Path) -> Result<Vec<std::ffi::OsString>> {
    let folder = Path::new(".").join(path);
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let names = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let failed = |cause| Error::io(Code::CannotOpenFile, format_args!("cannot list `{}`", path.display()), cause);
    let mut names: Vec<_> = names.map_err(failed)?;
    names.sort();
    Ok(names)
}

fn matches(pattern: &str, name: &str) -> bool {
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
        for name in ["a08.csv", "a9.csv", "a10.csv", ".a.csv", "d/b[1].csv", "d/e/c.tsv", "p/k=1/a", "p/tmp/b"] {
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
            ("x/*", ""),
        ] {
            let found = expand(folder.path().join(pattern).to_str().unwrap()).unwrap();
            let names = found.iter().map(|path| path.strip_prefix(&folder).unwrap().to_str().unwrap());
            assert_eq!(Vec::from_iter(names).join(" "), expected, "{pattern}");
        }
    }
}
