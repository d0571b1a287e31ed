//! Runs the files of `tests/sql`, which are SQL with each answer under its statement.
//!
//! ```sql
//! SELECT 1, 'a';
//! --> 1    a
//! SELECT lenght('abc');
//! --! UNKNOWN_FUNCTION at `lenght`
//! ```
//!
//! A statement ends with the first line that ends in `;`. `GOLDEN=name cargo test golden` runs the files whose path
//! holds `name`, and `UPDATE=1` writes the answers that were given into them, for the diff to be reviewed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::program::{Sandbox, project_path};

#[test]
fn answers_stand() {
    let wanted = std::env::var("GOLDEN").unwrap_or_default();
    let mut files = files_below(&project_path("tests/sql"));
    files.retain(|path| path.to_string_lossy().contains(&wanted));
    assert!(!files.is_empty());
    let failures = Vec::from_iter(files.iter().flat_map(|path| check(&Sandbox::new(), path)));
    assert!(failures.is_empty(), "{} statements differ:\n\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn a_directory_of_format_1_is_read_whole() {
    expect_answers("format_1", "format_1");
}

#[test]
fn a_directory_of_format_2_is_read_whole() {
    expect_answers("format_2", "format_1");
    expect_answers("format_2", "format_2");
}

/// Runs the `read.sql` of one fixture on a copy of the data directory of another.
fn expect_answers(stored: &str, asked: &str) {
    let (sandbox, fixtures) = (Sandbox::new(), project_path("fixtures"));
    let paths = [fixtures.join(stored).join("data"), sandbox.path("data")];
    assert!(Command::new("cp").arg("-R").args(paths).status().unwrap().success());
    assert_eq!(check(&sandbox, &fixtures.join(asked).join("read.sql")), [""; 0]);
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[derive(Default)]
pub struct Case {
    /// With the comments and empty lines before it.
    pub statement: String,
    pub answer: String,
}

/// What the statements print, as a golden file holds it.
pub fn answers(sandbox: &Sandbox, statements: &[impl AsRef<str>]) -> Vec<String> {
    sandbox
        .each(&["--path", "data", "--max_threads=3"], statements)
        .iter()
        .map(|printed| as_comments(printed))
        .collect()
}

fn check(sandbox: &Sandbox, path: &Path) -> Vec<String> {
    let cases = cases(&fs::read_to_string(path).unwrap());
    let statements = Vec::from_iter(cases.iter().map(|case| &case.statement));
    let answered = cases.iter().zip(answers(sandbox, &statements));
    if std::env::var_os("UPDATE").is_some() {
        fs::write(path, answered.map(|(case, answer)| case.statement.clone() + &answer).collect::<String>()).unwrap();
        return Vec::new();
    }
    let failure = |(case, answer): (&Case, String)| {
        format!("{}:\n{}expected:\n{}got:\n{answer}", path.display(), case.statement.trim_start(), case.answer)
    };
    answered.filter(|(case, answer)| case.answer != *answer).map(failure).collect()
}

pub fn cases(text: &str) -> Vec<Case> {
    let (mut cases, mut is_open) = (Vec::<Case>::new(), false);
    for line in text.split_inclusive('\n') {
        if line.starts_with("-->") || line.starts_with("--!") {
            cases.last_mut().expect("a statement before the first answer").answer += line;
            continue;
        }
        if !is_open {
            cases.push(Case::default());
        }
        cases.last_mut().unwrap().statement += line;
        is_open = line.starts_with("--") || !line.trim_end().ends_with(';');
    }
    cases
}

/// An error is cut down to its name and the text that its caret points at.
fn as_comments(printed: &str) -> String {
    let lines = Vec::from_iter(printed.lines());
    let (rows, report) =
        lines.split_at(lines.iter().position(|line| line.starts_with("Code: ")).unwrap_or(lines.len()));
    let row = |row: &&str| if row.is_empty() { "-->\n".into() } else { format!("--> {row}\n") };
    let mut comments: String = rows.iter().map(row).collect();
    if let [first, details @ ..] = report {
        comments += &format!("--! {}", first.rsplit('(').next().unwrap().trim_end_matches(')'));
        if let [_, source, carets, ..] = details {
            let marked = source.chars().zip(carets.chars()).filter(|pair| pair.1 == '^').map(|pair| pair.0);
            comments += &format!(" at `{}`", marked.collect::<String>());
        }
        comments.push('\n');
    }
    comments
}
