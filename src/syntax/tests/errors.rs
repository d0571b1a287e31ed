use base::Code;

use super::round_trip;
use crate::parse_statement;

#[test]
fn errors_point_at_the_cause() {
    for (sql, place, hint) in [
        ("SELECT a FROM t ORDR BY a", "ORDR", Some("ORDER")),
        ("SELECT a FORM t", "FORM", Some("FROM")),
        ("SELECT * FORM t", "FORM", Some("FROM")),
        ("SELEC a FROM t", "SELEC", Some("SELECT")),
        ("CREATE TABEL t", "TABEL", Some("TABLE")),
        ("SELECT 'é',\n  f(1 2)", "2", None),
        ("SELECT FROM t", "FROM", None),
        ("SELECT 'open", "'", None),
        ("SELECT 1 +", "", None),
        ("SELECT CAST(1,)", ")", None),
    ] {
        let error = parse_statement(sql).unwrap_err();
        let span = error.span().unwrap();
        assert_eq!((error.code(), &sql[span.start..span.end]), (Code::SyntaxError, place), "{sql}");
        assert_eq!(error.hint(), hint.map(|keyword| format!("did you mean `{keyword}`?")).as_deref(), "{sql}");
    }
}

#[test]
fn what_only_a_server_does_is_not_a_syntax_error() {
    for sql in ["GRANT SELECT ON t TO u", "CREATE ROLE reader", "DROP TABLE t ON CLUSTER c", "SYSTEM RELOAD CONFIG"] {
        assert_eq!(parse_statement(sql).unwrap_err().code(), Code::NotImplemented, "{sql}");
    }
}

#[test]
fn depth_is_limited() {
    let check = || {
        for (opening, middle, closing) in [
            ("(", "1", ")"),
            ("[", "1", "]"),
            ("f(", "1", ")"),
            ("NOT ", "a", ""),
            ("x -> ", "x", ""),
            ("", "a", " + 1"),
            ("", "a", "[1]"),
            ("* FROM (SELECT ", "1", ")"),
            ("", "1 FROM t", ", t"),
        ] {
            let nest = |depth| format!("SELECT {}{middle}{}", opening.repeat(depth), closing.repeat(depth));
            round_trip(&nest(900));
            let code = parse_statement(&nest(5000)).unwrap_err().code();
            assert!(matches!(code, Code::TooDeepAst | Code::TooDeepRecursion), "{opening}{middle}{closing}");
        }
        let chains = format!("{}a{}", "(".repeat(50), format!("{})", " + 1".repeat(50)).repeat(50));
        assert_eq!(parse_statement(&chains).unwrap_err().code(), Code::TooDeepAst);
        let doubling = format!("a{}", " BETWEEN 1 AND 2".repeat(50));
        assert_eq!(parse_statement(&doubling).unwrap_err().code(), Code::TooBigAst);
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn width_is_not_limited() {
    for item in [", 1", " OR a", " UNION ALL SELECT 1"] {
        round_trip(&format!("SELECT 1{}", item.repeat(5000)));
    }
}
