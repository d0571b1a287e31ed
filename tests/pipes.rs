//! Standard input as a table.

use std::io::{BufRead, BufReader, Write};

use crate::program::Sandbox;

#[test]
fn rows_come_out_before_the_pipe_ends() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command(&["-S", "n Int8", "-q", "SELECT n + 1 FROM table"]).spawn().unwrap();
    let (mut stdin, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (sent, answer) in [("10\n", "11"), ("20\n", "21")] {
        stdin.write_all(sent.as_bytes()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), answer);
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_pipe_that_is_too_long_for_memory_can_be_read_twice() {
    let input = format!("{}\n", "x".repeat(999)).repeat(60_000);
    for sql in [
        "SELECT count() FROM table; SELECT count() FROM table",
        "WITH t AS (SELECT count() FROM table) SELECT * FROM t UNION ALL SELECT * FROM t",
    ] {
        let run = Sandbox::new().run_with_input(&["--input-format", "LineAsString", "-q", sql], input.as_bytes());
        assert_eq!(run.stdout, "60000\n60000\n", "{}", run.stderr);
    }
}

#[test]
fn the_format_and_the_columns_come_from_flags_or_the_content() {
    let sandbox = Sandbox::new();
    let run = |flags: &[&str], input: &str| sandbox.run_with_input(flags, input.as_bytes()).stdout;
    assert_eq!(run(&["-q", "SELECT sum(b) FROM table"], "a;b\n1;2\n3;4\n"), "6\n");
    assert_eq!(run(&["-q", "SELECT a.b"], r#"{"a": {"b": 1}}"#), "1\n");
    assert_eq!(run(&["-q", "SELECT 1"], "a\nb\n"), "1\n");
    assert_eq!(run(&["--copy", "-f", "CSV", "-S", "a Int8, b Int8 DEFAULT a * 2"], "B,A\n,4\n"), "4,8\n");
    assert_eq!(run(&["-F", "fixtures/products.csv", "-N", "p", "-q", "SELECT count() FROM p"], ""), "12\n");
}
