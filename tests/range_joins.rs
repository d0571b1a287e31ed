//! A join that searches by its inequalities gives what trying all pairs does, and does not try them all.

use crate::program::Sandbox;

#[test]
fn searching_finds_what_trying_all_pairs_does() {
    let side = |rows: u32, seed: u32| {
        format!(
            "(SELECT number + 1 AS id, id % 3 AS key, intHash32(id * {seed}) % 500 AS low, low + id % 20 AS high, \
             multiIf(id % 11 = 0, NULL, id % 13 = 0, nan, low / 2) AS real, toInt64(low) - 100 AS signed, \
             toString(low) AS text, toDate('2024-01-01') + low AS day FROM numbers({rows}))"
        )
    };
    let conditions = [
        "a.low BETWEEN b.low AND b.high",
        "b.low > a.low AND b.low < a.high",
        "a.low <= b.high AND b.low <= a.high AND a.id != b.id",
        "a.low > b.low + 450",
        "a.real < b.real AND a.real + 3 >= b.real",
        "a.id < b.signed AND b.real > a.id",
        "a.text >= b.text AND a.day < toDateTime(b.day)",
        "a.low < b.low AND a.high > b.high AND a.signed < b.real",
    ];
    let kinds = [
        ("INNER", "a.id * b.id"),
        ("FULL", "a.id * 7 + b.id"),
        ("LEFT SEMI", "a.id"),
        ("LEFT ANTI", "a.id"),
        ("LEFT ANY", "a.id * (b.id > 0)"),
        ("RIGHT SEMI", "b.id"),
        ("RIGHT ANTI", "b.id"),
    ];
    let (mut searched, mut tried) = (Vec::new(), Vec::new());
    for ((kind, sum), keys) in kinds.iter().flat_map(|kind| [(kind, ""), (kind, "a.key = b.key AND ")]) {
        let query = |condition: &str| {
            format!(
                "SELECT count(), sum({sum}) FROM {} AS a {kind} JOIN {} AS b ON {keys}{condition}",
                side(200, 3),
                side(400, 5)
            )
        };
        searched.extend(conditions.map(query));
        tried.extend(conditions.map(|condition| query(&format!("toUInt16({condition}) = 1"))));
    }
    let [found, expected] = [&searched, &tried].map(|queries| Sandbox::new().each(&["--max_block_size=150"], queries));
    for ((query, found), expected) in searched.iter().zip(found).zip(expected) {
        assert!(!found.starts_with("Code"), "{query}\n{found}");
        assert_eq!(found, expected, "{query}");
    }
}

/// Each of these has 10^10 pairs, so trying them all would not end.
#[test]
fn large_sides_with_few_matches() {
    let rows = "(SELECT number % 2 AS key, number AS n FROM numbers(100000))";
    let join =
        |join: &str| format!("SELECT count() FROM {rows} AS a {}", join.replace("JOIN", &format!("JOIN {rows} AS b")));
    let queries = [
        "JOIN ON a.n BETWEEN b.n AND b.n + 1",
        "JOIN ON a.key = b.key AND b.n BETWEEN a.n AND a.n + 1",
        "JOIN ON a.key <= b.key AND b.n BETWEEN a.n AND a.n + 1",
        "LEFT SEMI JOIN ON a.key = b.key AND a.n != b.n",
        "RIGHT SEMI JOIN ON a.key = b.key AND a.n != b.n",
        "RIGHT SEMI JOIN ON a.key = b.key",
        "LEFT ANTI JOIN ON a.n < b.n",
        "RIGHT ANTI JOIN ON a.n < b.n",
    ];
    let expected = ["199999\n", "100000\n", "150000\n", "100000\n", "100000\n", "100000\n", "1\n", "1\n"];
    assert_eq!(Sandbox::new().each(&[], &queries.map(join)), expected);
}
