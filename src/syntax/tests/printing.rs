use super::round_trip;
use crate::{parse_expression, parse_statement_with};

#[test]
fn canonical_statements_print_as_written() {
    for sql in include_str!("canonical.sql").lines() {
        assert_eq!(round_trip(sql).to_string(), sql);
    }
}

#[test]
fn other_spellings_mean_the_same() {
    for (written, meant) in [
        ("1 + 2", "SELECT 1 + 2"),
        ("FROM t SELECT a,", "SELECT a FROM t"),
        ("SELECT TOP 3 a b, FROM t u", "SELECT a AS b FROM t AS u LIMIT 3"),
        ("SELECT DISTINCT ON (a) b", "SELECT b LIMIT 1 BY a"),
        ("SELECT a OFFSET 1 ROW FETCH FIRST 2 ROWS ONLY", "SELECT a LIMIT 1, 2"),
        ("SELECT a GROUP BY ROLLUP(a, b)", "SELECT a GROUP BY a, b WITH ROLLUP"),
        ("SELECT 1 UNION ALL SELECT 2 INTERSECT SELECT 3", "SELECT 1 UNION ALL (SELECT 2 INTERSECT SELECT 3)"),
        ("SELECT ((SELECT 1) EXCEPT SELECT 2)", "SELECT (SELECT 1 EXCEPT SELECT 2)"),
        ("SELECT a > ALL (SELECT 1)", "SELECT a > (SELECT max(*) FROM (SELECT 1))"),
        ("CREATE TABLE t (a Int8 PRIMARY KEY, index Int8,)", "CREATE TABLE t (`a` Int8, `index` Int8) PRIMARY KEY a"),
        ("DELETE FROM t WHERE a", "ALTER TABLE t (DELETE WHERE a)"),
        ("WITH 1 AS a INSERT INTO t SELECT a", "INSERT INTO t WITH 1 AS a SELECT a"),
    ] {
        assert_eq!(round_trip(written).to_string(), meant);
    }
}

#[test]
fn columns_are_named_as_in_clickhouse() {
    for (written, name) in [
        ("a + b * -c - 1", "minus(plus(a, multiply(b, negate(c))), 1)"),
        ("a AND b AND NOT c = 1 OR d", "or(and(a, b, not(equals(c, 1))), d)"),
        ("a || b || c + 1", "concat(a, b, plus(c, 1))"),
        ("a NOT BETWEEN 1 AND 2", "or(less(a, 1), greater(a, 2))"),
        ("a?1:2", "if(a, 1, 2)"),
        ("(1 AS one) + `a b`", "plus(one, a b)"),
        ("(count(*), tuple(1), array(true))", "(count(), (1), [1])"),
        ("count(DISTINCT a) FILTER (WHERE b)", "countDistinctIf(a, b)"),
        ("CASE a WHEN 1 THEN 2 END", "caseWithExpression(a, 1, 2, NULL)"),
        ("-0.10::Decimal( 9,2 )", "CAST('-0.10', 'Decimal(9, 2)')"),
        ("cast(a AS double precision)", "CAST(a, 'double precision')"),
        ("[0x1F, 0b11, 1_000, 0x1p4, .5, 18446744073709551616]", "[31, 3, 1000, 16., 0.5, 18446744073709552000.]"),
        ("(x'4142', $a$'$a$, 'a''\\d', 1_a)", "('AB', '\\'', 'a\\'\\\\d', 1_a)"),
        ("t.1.2 + `t`.1", "plus(tupleElement(tupleElement(t, 1), 2), tupleElement(t, 1))"),
        ("interval + INTERVAL '2 days'", "plus(interval, toIntervalDay(2))"),
        ("dateAdd(month, 1, d)", "plus(d, toIntervalMonth(1))"),
        ("TRIM(LEADING 'a' FROM s)", "trimLeft(s, 'a')"),
        ("POSITION('a' IN SUBSTRING(s FROM 1 FOR 2))", "position(substring(s, 1, 2), 'a')"),
        ("arrayMap(x, y -> x, a, b)", "arrayMap(lambda(tuple(x, y), x), a, b)"),
        ("a IN (SELECT 1)", "in(a, _subquery_1)"),
        (
            "f() OVER (ORDER BY -a ROWS 1 PRECEDING)",
            "f() OVER (ORDER BY negate(a) ASC ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)",
        ),
    ] {
        assert_eq!(parse_expression(written).unwrap().column_name(), name);
    }
}

#[test]
fn the_alternate_form_has_a_clause_a_line() {
    let command = round_trip("CREATE VIEW v (a Int8) AS SELECT a, b FROM (SELECT 1) WHERE a");
    let expected = "\
CREATE VIEW v
(
    `a` Int8
)
AS SELECT
    a,
    b
FROM
(
    SELECT 1
)
WHERE a";
    assert_eq!(format!("{command:#}"), expected);
}

#[test]
fn an_identifier_parameter_is_one_name() {
    let command =
        parse_statement_with("SELECT {n:Identifier}, {n:String} FROM {n:Identifier}", &|_| Some("a.`b".into()));
    assert_eq!(command.unwrap().to_string(), "SELECT `a.\\`b`, {n:String} FROM `a.\\`b`");
}
