//! Flags, exit statuses, and what goes to which stream.

use std::io::{BufRead, BufReader};

use crate::program::Sandbox;

#[test]
fn statements_come_from_flags_files_and_stdin() {
    let sandbox = Sandbox::new();
    sandbox.write("two.sql", "-- a comment; with a semicolon\nSELECT 2;");
    assert_eq!(sandbox.run(&["-q", "SELECT 1; SELECT 2", "--query=SELECT 3"]).stdout, "1\n2\n3\n");
    assert_eq!(sandbox.run(&["--queries-file", "two.sql"]).stdout, "2\n");
    assert_eq!(sandbox.run(&["two.sql"]).stdout, "2\n");
    assert_eq!(sandbox.run(&["SELECT 4"]).stdout, "4\n");
    assert_eq!(sandbox.run_with_input(&[], b"SELECT 5").stdout, "5\n");
}

#[test]
fn settings_and_parameters_are_flags() {
    let flags =
        ["--format", "CSV", "--format-csv-delimiter", ";", "--param_name=it's", "-q", "SELECT 1, {name:String}"];
    assert_eq!(Sandbox::new().run(&flags).stdout, "1;\"it's\"\n");
    let run = Sandbox::new().run(&["--max_thraeds=2", "-q", "SELECT 1"]);
    assert_eq!(run.status, Some(36));
    assert!(run.stderr.contains("did you mean `max_threads`?"), "{run:?}");
}

#[test]
fn an_error_names_its_place_and_sets_the_status() {
    let run = Sandbox::new().run(&["-q", "SELECT 1;\nSELECT lenght('abc');\nSELECT 3"]);
    let report = "\
Code: 46. unknown function `lenght` (UNKNOWN_FUNCTION)
  at line 2, column 8
  SELECT lenght('abc');
         ^^^^^^
  hint: did you mean `length`?
";
    assert_eq!((run.stdout.as_str(), run.stderr.as_str(), run.status), ("1\n", report, Some(46)));
}

#[test]
fn an_error_shows_control_characters_without_obeying_them() {
    let run = Sandbox::new().run(&["-q", "SELECT `\x1b[2J`"]);
    assert!(run.stderr.contains(r"\x1B[2J") && !run.stderr.contains('\x1b'), "{run:?}");
}

#[test]
fn ignore_error_goes_on_and_time_stays_on_stderr() {
    let run = Sandbox::new().run(&["--ignore-error", "--time", "-q", "SELECT nothing; SELECT 2"]);
    assert_eq!((run.stdout.as_str(), run.status), ("2\n", Some(0)));
    assert!(run.stderr.starts_with("Code: 47.") && run.stderr.lines().last().unwrap().parse::<f64>().is_ok());
}

#[test]
fn a_closed_stdout_ends_an_endless_query_quietly() {
    let mut child = Sandbox::new().command(&["-q", "SELECT * FROM system.numbers"]).current_dir("/").spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "0");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn an_outfile_changes_only_if_the_whole_result_gets_there() {
    let sandbox = Sandbox::new();
    sandbox.query("SELECT 1 AS a INTO OUTFILE 'a.csv' FORMAT CSVWithNames");
    sandbox.query("SELECT 2 AS a INTO OUTFILE 'a.csv' APPEND FORMAT CSVWithNames");
    for mode in ["", "APPEND", "TRUNCATE"] {
        let failing = format!("SELECT intDiv(1, number - 200000) FROM numbers(300000) INTO OUTFILE 'a.csv' {mode}");
        assert_ne!(sandbox.run(&["-q", &failing]).status, Some(0));
        assert_eq!(sandbox.read("a.csv"), "\"a\"\n1\n2\n");
    }
    sandbox.query("SELECT 3 INTO OUTFILE 'a.csv' TRUNCATE");
    assert_eq!(sandbox.read("a.csv"), "3\n");
}

#[test]
fn the_spelling_of_another_tool_is_shown_as_it_is_written_here() {
    for (sql, written) in [
        ("SELECT len('a')", "length('a'), or lengthUTF8('a') for the letters of a text"),
        ("SELECT list_sort([1], 'DESC')", "arraySort([1]); that does not yet do what `'DESC'` did"),
        ("SELECT strftime(now(), '%%M %W')", "formatDateTime(now(), '%%M %W'); that does not yet do what `%W` did"),
        ("SELECT * EXCLUDE (a) FROM t -- why\nWHERE b", "EXCEPT"),
        ("SELECT strftime(now(), '%H:%M')", "formatDateTime(now(), '%H:%i')"),
        ("SELECT string_split('a,b', ',')", "splitByString(',', 'a,b')"),
        ("FROM read_csv('a.csv')", "file('a.csv')"),
        ("SELECT * EXCLUDE (a) FROM t", "SELECT * EXCEPT (a) FROM t"),
        ("COPY (SELECT 1) TO 'a.csv'", "SELECT 1 INTO OUTFILE 'a.csv' FORMAT CSVWithNames"),
        ("COPY t FROM 'a' (FORMAT csv)", "INSERT INTO t FROM INFILE 'a', and put its options into FORMAT and SETTINGS"),
        ("COPY t FROM 'a.csv'", "INSERT INTO t FROM INFILE 'a.csv'"),
    ] {
        let errors = Sandbox::new().run(&["-q", sql]).stderr;
        assert!(errors.ends_with(&format!("hint: write {written}\n")), "{errors}");
    }
}

#[test]
fn a_path_may_begin_in_the_home_folder() {
    let (sandbox, home) = (Sandbox::new(), Sandbox::new());
    let mut command = sandbox.command(&["-q", "SELECT 7 INTO OUTFILE '~/a.csv'; FROM '~/*.csv'"]);
    command.env("HOME", home.path(""));
    assert_eq!(crate::program::Run::of(command, b"").stdout, "7\n");
    assert_eq!(home.read("a.csv"), "7\n");
}
