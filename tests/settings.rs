//! Every setting that is implemented has a test of its effect.
//!
//! To be named in a golden file is not enough. Some group of statements there, between two empty lines, must say
//! `name = value`, and must answer otherwise once that value is replaced by the default.

use std::fs;

use crate::golden::{Case, answers, cases, files_below};
use crate::program::{Sandbox, project_path};

/// Those whose effect no answer shows, and the files that test them in another way.
const TESTED_ELSEWHERE: &[(&str, &str)] = &[
    ("min_count_to_compile_expression", "tests/jit.rs"),
    ("enable_http_compression", "tests/server/http.rs"),
    ("http_max_tries", "tests/remote/web.rs"),
    ("http_skip_not_found_url_for_globs", "tests/remote/web.rs"),
    ("max_http_get_redirects", "tests/remote/web.rs"),
    ("s3_truncate_on_insert", "tests/remote/s3.rs"),
    ("index_granularity", "tests/indexes.rs"),
    ("merge_with_ttl_timeout", "tests/directory.rs"),
];

#[test]
fn each_changes_the_answer_of_some_golden_statement() {
    let mut paths = files_below(&project_path("tests/sql"));
    paths.sort_by_key(|path| !path.starts_with(project_path("tests/sql/settings")));
    let files = Vec::from_iter(paths.iter().map(|path| cases(&fs::read_to_string(path).unwrap())));
    let is_tested = |name: &str| match TESTED_ELSEWHERE.iter().find(|known| known.0 == name) {
        Some((_, file)) => fs::read_to_string(project_path(file)).unwrap().contains(name),
        None => files.iter().any(|cases| shows_effect(cases, name)),
    };
    let names = Sandbox::new().query("SELECT name FROM system.settings");
    assert!(names.lines().count() > 100);
    let of_tables = table_settings();
    let all = names.lines().chain(of_tables.iter().map(String::as_str));
    let untested = Vec::from_iter(all.filter(|name| !is_tested(name)));
    assert!(untested.is_empty(), "no golden statement shows the effect of {untested:#?}");
}

/// Those that the manual says a table has.
fn table_settings() -> Vec<String> {
    let manual = fs::read_to_string(project_path("docs/storage.md")).unwrap();
    let section = manual.split("\n## ").find(|section| section.starts_with("The settings of a table")).unwrap();
    let first_cells = section.lines().filter_map(|line| line.strip_prefix("| `")?.split(" | ").next());
    first_cells.flat_map(|cell| cell.split(", ")).map(|name| name.trim_matches('`').to_owned()).collect()
}

fn shows_effect(cases: &[Case], name: &str) -> bool {
    let mut start = 0;
    cases.chunk_by(|_, next| !next.statement.starts_with('\n')).any(|group| {
        let earlier = &cases[..start];
        start += group.len();
        let changed = Vec::from_iter(group.iter().map(|case| with_default(&case.statement, name)));
        if group.iter().map(|case| &case.statement).eq(&changed) {
            return false;
        }
        let setup = earlier.iter().map(|case| case.statement.clone()).filter(|statement| !only_reads(statement));
        let answers = answers(&Sandbox::new(), &Vec::from_iter(setup.chain(changed)));
        group.iter().map(|case| &case.answer).ne(&answers[answers.len() - group.len()..])
    })
}

fn only_reads(statement: &str) -> bool {
    let first_line = statement.lines().find(|line| !line.is_empty() && !line.starts_with("--"));
    first_line.is_some_and(|line| line.starts_with("SELECT")) && !statement.contains("INTO OUTFILE")
}

/// Puts DEFAULT in place of each value that the statement gives to the setting.
fn with_default(statement: &str, name: &str) -> String {
    let assignment = format!(" {name} = ");
    let mut pieces = statement.split(&assignment);
    let mut changed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = match piece.strip_prefix('\'') {
            Some(quoted) => quoted.find('\'').map(|quote| quote + 2),
            None => piece.find([' ', ',', ';', ')', '\n']),
        };
        changed += &format!("{assignment}DEFAULT{}", &piece[end.unwrap_or(piece.len())..]);
    }
    changed
}
