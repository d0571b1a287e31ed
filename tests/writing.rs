//! Writing to a file that is there already never damages it.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use crate::program::Sandbox;

/// What a file holds after an INSERT, or the message with which that was refused.
fn appended(name: &str, before: impl AsRef<[u8]>, select: &str) -> Result<String, String> {
    let sandbox = Sandbox::new();
    sandbox.write(name, &before);
    let run = sandbox.run(&["-q", &format!("INSERT INTO FUNCTION file('{name}') SELECT {select}")]);
    if run.status == Some(0) {
        return Ok(sandbox.read(name));
    }
    assert_eq!(fs::read(sandbox.path(name)).unwrap(), before.as_ref(), "{}", run.stderr);
    Err(run.stderr)
}

#[test]
fn new_rows_follow_the_layout_of_the_file() {
    for (name, before, select, added) in [
        ("a.csv", "n\n1\n2", "3", "\n3\n"),
        ("a.csv", "id;name\n1;Ann\n", "2, 'Bo'", "2;\"Bo\"\n"),
        ("a.csv", "id,name\r\n1,Ann\r\n", "2, 'Bo'", "2,\"Bo\"\r\n"),
        ("a.csv", "id|name\r\n1|Ann", "2, 'Bo'", "\r\n2|\"Bo\"\r\n"),
        ("a.csv", "Name,ID\nAnn,1\n", "2 AS id, 'Bo' AS name", "\"Bo\",2\n"),
        ("a.csv", "Sales of March\n\nid,price\n1,2.5\n", "2, 0.5", "2,0.5\n"),
        ("a.csv", "id;price\n1;2,5\n", "2, 3", "2;3\n"),
        ("a.tsv", "1\t\"a\"\"b\"\n2\t\"c\"\n", "3, 'd\"'", "3\t\"d\"\"\"\n"),
        ("a.jsonl", "{\"a\":1}", "2 AS a", "\n{\"a\":2}\n"),
        ("a.csv", "\"value\",\"x\"\n", "'a' AS name, 'b' AS value", "\"a\",\"b\"\n"),
        ("a.csv", "", "1", "1\n"),
    ] {
        assert_eq!(appended(name, before, select), Ok(format!("{before}{added}")), "{before:?}");
    }
}

#[test]
fn rows_that_could_not_be_read_back_are_refused() {
    for (name, before, select, cause) in [
        ("a.csv", &b"a,b\n1,2\n"[..], "1, 2, 3", "has 2 columns"),
        ("a.csv", b"a,b\n1,2\n", "1 AS b, 2 AS c", "other places"),
        ("a.csv", b"a,b\r1,2\r", "1, 2", "CR alone"),
        ("a.csv", b"a,b\n1,2,\n3,4,\n", "1, 2", "with a delimiter"),
        ("a.csv", b"id;price\n1;2,5\n", "2, 0.5", "decimal commas"),
        ("a.csv", b"\xff\xfe1\0\n\0", "2", "UTF-16"),
        ("a.csv", b"\x1f\x8b\x08\0\0\0\0\0", "2", "compressed"),
        ("a.csv", b"PAR1....PAR1", "2", "Parquet"),
        ("a.tsv", b"1\tC:\\Users\n", "2, 'a'", "backslashes"),
        ("a.jsonl", b"[{\"a\":1}]", "2 AS a", "one JSON array"),
        ("a.jsonl", b"{\n\t\"meta\":\n\t[\n\t\t{\"name\": \"a\"}]}\n", "2 AS a", "one JSON document"),
        ("a.jsonl", b"1,2\n", "2 AS a", "no JSON"),
        ("a.jsonl", b"{\"a\":1}\n{\"a\":", "2 AS a", "middle of a row"),
        ("a.csv", b"{\"a\":1}\n", "2", "is JSON"),
        ("a.csv", b"b,a\nx,y\n", "'1' AS a, '2' AS b", "either data or a header"),
        ("a.csv.gz", b"1\n2\n", "3", "cannot read"),
        ("a.csv.br", b"\x0b\x00\x80\x31\x03", "3", "Brotli"),
    ] {
        let message = appended(name, before, select).unwrap_err();
        assert!(message.contains(cause), "{before:?}: {message}");
    }
    let sandbox = Sandbox::new();
    sandbox.query("INSERT INTO FUNCTION file('a.native') SELECT 1 AS a");
    let run = sandbox.run(&["-q", "INSERT INTO FUNCTION file('a.native') SELECT 'x' AS a"]);
    assert!(run.stderr.contains("other names or types"), "{run:?}");
    for (first, second, cause) in [
        ("Parquet", "RowBinary", "is Parquet"),
        ("TSV", "RowBinaryWithNames", "other names"),
        ("TSVWithNamesAndTypes", "TSVWithNamesAndTypes", "says that `a` is UInt8"),
    ] {
        sandbox.query(&format!("SELECT 1 AS a INTO OUTFILE 'b' TRUNCATE FORMAT {first}"));
        let run = sandbox.run(&["-q", &format!("SELECT 'x' AS a INTO OUTFILE 'b' APPEND FORMAT {second}")]);
        assert!(run.stderr.contains(cause), "{run:?}");
    }
    for blank in ["\n", "\u{feff}", "\u{feff}\r\n"] {
        sandbox.write("blank", blank);
        let insert = "INSERT INTO FUNCTION file('blank', CSVWithNames) SELECT 1 AS a, 2 AS b";
        assert_eq!(sandbox.query(&format!("{insert}; {insert}; SELECT b FROM file('blank', CSVWithNames)")), "2\n2\n");
    }
    let file = "file('c', JSONCompactEachRowWithNames)";
    let swapped =
        format!("INSERT INTO FUNCTION {file} SELECT 1 AS a, 2 AS b; INSERT INTO FUNCTION {file} SELECT 4 AS b, 3 AS a");
    assert_eq!(sandbox.query(&format!("{swapped}; FROM {file}")), "1\t2\n3\t4\n");
}

#[test]
fn a_compressed_file_goes_on_from_its_last_line() {
    let sandbox = Sandbox::new();
    for extension in ["gz", "deflate", "zst", "xz", "lz4", "bz2"] {
        let name = format!("a.csv.{extension}");
        sandbox.query(&format!("SELECT 'n\\n1' INTO OUTFILE '{name}' FORMAT RawBLOB"));
        let insert = |number| format!("INSERT INTO FUNCTION file('{name}', CSVWithNames) SELECT {number} AS n;");
        assert_eq!(sandbox.query(&format!("{}{} SELECT n FROM '{name}'", insert(2), insert(3))), "1\n2\n3\n");
    }
}

#[test]
fn processes_that_append_at_once_give_one_heading_and_whole_rows() {
    for name in ["a.csv", "a.csv.gz"] {
        let sandbox = Sandbox::new();
        let append = |writer| {
            let sql = format!(
                "INSERT INTO FUNCTION file('{name}', CSVWithNames) SELECT {writer} AS writer, number FROM numbers(30000)"
            );
            sandbox.command(&["-q", &sql]).spawn().unwrap()
        };
        assert!([1, 2, 3, 4].map(append).iter_mut().all(|child| child.wait().unwrap().success()));
        let lines = format!(
            "SELECT count(), uniqExact(line), countIf(match(line, '^[1-4],[0-9]+$')) FROM file('{name}', LineAsString)"
        );
        assert_eq!(sandbox.query(&lines), "120001\t120001\t120000\n");
    }
}

#[test]
fn a_file_that_is_replaced_keeps_its_mode_and_its_links() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "old\n");
    fs::set_permissions(sandbox.path("a.csv"), Permissions::from_mode(0o667)).unwrap();
    symlink("a.csv", sandbox.path("soft.csv")).unwrap();
    sandbox.query("SELECT 1 INTO OUTFILE 'soft.csv' TRUNCATE");
    assert_eq!(
        (sandbox.read("a.csv"), sandbox.path("a.csv").metadata().unwrap().mode() & 0o777),
        ("1\n".into(), 0o667)
    );

    fs::hard_link(sandbox.path("a.csv"), sandbox.path("hard.csv")).unwrap();
    sandbox.query("SELECT 2 INTO OUTFILE 'a.csv' TRUNCATE");
    assert_eq!(sandbox.read("hard.csv"), "2\n");

    symlink("new.csv", sandbox.path("dangling.csv")).unwrap();
    sandbox.query("SELECT 3 INTO OUTFILE 'dangling.csv'");
    assert!(sandbox.path("dangling.csv").is_symlink() && sandbox.read("new.csv") == "3\n");
}

#[test]
fn standard_output_is_a_stream_whatever_is_behind_it() {
    let sandbox = Sandbox::new();
    let log = File::create(sandbox.path("log")).unwrap();
    let sql = "SELECT 1; SELECT 2 INTO OUTFILE '/dev/stdout' TRUNCATE; SELECT 3 INTO OUTFILE '/dev/fd/1'; SELECT 4";
    assert!(sandbox.command(&["-q", sql]).stdout(log).status().unwrap().success());
    assert_eq!(sandbox.read("log"), "1\n2\n3\n4\n");
}
