use crate::{is_complete, parse_values, split};

fn pieces(script: &str) -> Vec<(&str, &str)> {
    let pieces = split(script.as_bytes()).map(|statement| {
        let data = statement.data.map_or("", |data| &script[data.offset..][..data.bytes.len()]);
        (&script[statement.offset..][..statement.bytes.len()], data)
    });
    pieces.collect()
}

#[test]
fn only_bare_semicolons_end_statements() {
    let script = "\u{FEFF}a ';\\'' `;`;; -- ;\n b /* /* ; */ ; */ $x$;$x$ # ;\n; c (; d\\G e";
    let expected = ["a ';\\'' `;`", "b /* /* ; */ ; */ $x$;$x$", "c (", "d", "e"];
    assert_eq!(pieces(script), expected.map(|sql| (sql, "")));
    assert!(split(b"a\\G").all(|statement| statement.vertical));
}

#[test]
fn inline_data_is_cut_out() {
    let script = "INSERT INTO values VALUES (';'); INSERT INTO t (format) FORMAT CSV\n1;'\n2\n\n\
                  INSERT INTO t SELECT format FROM values(1); INSERT INTO t FORMAT TSV; INSERT INTO t FORMAT CSV 3";
    let expected = [
        ("INSERT INTO values VALUES", "(';')"),
        ("INSERT INTO t (format) FORMAT CSV", "1;'\n2\n"),
        ("INSERT INTO t SELECT format FROM values(1)", ""),
        ("INSERT INTO t FORMAT TSV", ""),
        ("INSERT INTO t FORMAT CSV", "3"),
    ];
    assert_eq!(pieces(script), expected);
}

#[test]
fn only_data_may_be_binary() {
    let statements: Vec<_> = split(b"SELECT '\xFF'; INSERT INTO t VALUES ('\xFF')").collect();
    assert_eq!(statements[0].sql().unwrap_err().span().unwrap().start, 8);
    let row = parse_values(statements[1].data.unwrap().bytes).next().unwrap().unwrap();
    assert_eq!(row[0].to_string(), "'\\xFF'");
}

#[test]
fn values_come_row_by_row_until_a_mistake() {
    let mut rows = parse_values(b"(1, ')') (2 + 2,), (3 4), (5)");
    assert_eq!(rows.next().unwrap().unwrap().len(), 2);
    assert_eq!(rows.next().unwrap().unwrap()[0].to_string(), "2 + 2");
    assert_eq!(rows.next().unwrap().unwrap_err().span().unwrap().start, 22);
    assert!(rows.next().is_none());
}

#[test]
fn open_brackets_and_quotes_want_more() {
    for open in ["SELECT (1", "SELECT 1; SELECT 'a;", "SELECT 1 /*", "INSERT INTO t VALUES (1,"] {
        assert!(!is_complete(open.as_bytes()), "{open}");
    }
    for complete in ["", "SELECT '(' -- (", "SELECT 1)", "INSERT INTO t FORMAT TSV it's"] {
        assert!(is_complete(complete.as_bytes()), "{complete}");
    }
}
