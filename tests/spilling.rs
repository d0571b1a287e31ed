//! A query that is short of memory gives what it gives with plenty.

use crate::program::Sandbox;

/// 300,000 rows of about 150 bytes, in which each `key` comes twice.
const ROWS: &str = "(SELECT number AS n, number * 7919 % 150000 AS key, concat(toString(key), repeat('x', 100)) AS text, \
    nullIf(n % 5, 0) AS few, [n, key] AS list FROM numbers(300000))";

fn check(queries: &[String]) {
    let run = |limit| Sandbox::new().each(&["--max_threads=2", "--max_block_size=2000", limit], queries);
    let (plenty, short) = (run("--max_memory_usage=0"), run("--max_memory_usage=12M"));
    for ((query, plenty), short) in queries.iter().zip(plenty).zip(short) {
        assert!(!plenty.starts_with("Code"), "{query}\n{plenty}");
        assert_eq!(plenty, short, "{query}");
    }
}

#[test]
fn grouping_and_distinct() {
    check(&[
        format!(
            "SELECT count(), sum(a * b), sum(c) FROM (SELECT text, min(n) AS a, uniqExact(few) AS b, groupArray(n)[2] AS c FROM {ROWS} GROUP BY text)"
        ),
        format!("SELECT count(), sum(key), sum(few) FROM (SELECT DISTINCT text, key, few FROM {ROWS})"),
        format!("SELECT count(DISTINCT text) FROM {ROWS}"),
    ]);
}

#[test]
fn sorting() {
    let positioned =
        format!("SELECT *, row_number() OVER () AS place FROM (SELECT * FROM {ROWS} ORDER BY few DESC, text, n)");
    check(&[format!("SELECT sum(place * n), sum(place * list[2]), max(text) FROM ({positioned})")]);
}

#[test]
fn every_kind_of_join() {
    let join = |kind: &str| {
        let nearest = if kind.starts_with("ASOF") { "AND a.n >= b.n" } else { "" };
        let right = format!("(SELECT * FROM {ROWS} WHERE key % 3 > 0)");
        let left = format!("(SELECT * FROM {ROWS} WHERE key % 4 > 0)");
        format!(
            "SELECT count(), sum(a.key), sum(b.key * b.few) FROM {left} AS a {kind} JOIN {right} AS b ON a.text = b.text {nearest}"
        )
    };
    check(&["INNER", "LEFT", "FULL", "LEFT ANY", "LEFT SEMI", "RIGHT ANTI", "ASOF LEFT"].map(join));
}

#[test]
fn a_long_window_partition_gives_what_its_rows_say() {
    let windows = format!(
        "SELECT n, text, count() OVER () AS size, sum(n) OVER (ORDER BY n) AS running, \
         sum(n) OVER (ORDER BY n ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS rest, \
         sum(n) OVER (ORDER BY n ROWS 2 PRECEDING) AS moving, lag(n, 3) OVER (ORDER BY n) AS earlier, \
         rank() OVER w AS rank, dense_rank() OVER w AS dense, ntile(3) OVER (ORDER BY n) AS third \
         FROM {ROWS} WINDOW w AS (ORDER BY intDiv(n, 7))"
    );
    let wrong = "size != 300000 OR 2 * running != n * (n + 1) OR running + rest != 44999850000 \
        OR n > 2 AND (moving != 3 * n - 3 OR earlier != n - 3) OR rank != n - n % 7 + 1 OR dense != intDiv(n, 7) + 1 \
        OR third != intDiv(n, 100000) + 1 OR text = ''";
    let query = format!("SELECT count(), countIf({wrong}) FROM ({windows})");
    for limit in ["--max_memory_usage=0", "--max_memory_usage=60M"] {
        assert_eq!(
            Sandbox::new().each(&["--max_threads=2", "--max_block_size=3000", limit], &[&query]),
            ["300000\t0\n"]
        );
    }
}

#[test]
fn what_cannot_spill_fails_and_names_the_operator() {
    let statements = ["SELECT length(groupArray(number)) FROM numbers(100000000)", "SELECT 1"];
    let answers = Sandbox::new().each(&["--max_memory_usage=20M"], &statements);
    assert!(answers[0].contains("AggregatingTransform (MEMORY_LIMIT_EXCEEDED)"), "{answers:?}");
    assert_eq!(answers[1], "1\n");
}
