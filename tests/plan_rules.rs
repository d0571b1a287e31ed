//! The rules that share or save work on large tables change no answer. Each test makes random queries of the shape that
//! its rule looks for, and of shapes nearby in which the rule would be wrong. `ROUNDS=1000` makes more.

use fastrand::Rng;

use crate::program::Sandbox;

/// Just large enough for the rules. `tag` is no key of `kinds`, which lacks some kinds and has others twice.
const TABLES: [&str; 3] = [
    "CREATE TABLE facts (id UInt32, kind Nullable(UInt16), day UInt16, amount Int32, price Nullable(Decimal(9, 2)), \
     note String) ORDER BY id SETTINGS index_granularity = 512 AS SELECT number, nullIf(intHash32(number) % 60, 7), \
     100 + intDiv(number, 600), intHash32(number + 1) % 700 - 300, nullIf(intHash32(number + 2) % 500, 3) / 4, \
     toString(intHash32(number + 3) % 40) FROM numbers(22000)",
    "CREATE TABLE kinds (kind Nullable(UInt16), tag String, weight Int8) ORDER BY tag \
     AS SELECT nullIf(number % 55, 9), toString(number % 6), number % 5 - 2 FROM numbers(64)",
    "CREATE TABLE days (day UInt16, week UInt16, is_off Bool) ORDER BY day \
     AS SELECT number, intDiv(number, 7), number % 7 > 4 FROM numbers(400)",
];

const FACT_CONDITIONS: [&str; 7] = [
    "1",
    "1",
    "amount > 0",
    "note != '3'",
    "day < 120",
    "amount > 1000",
    "kind IN (SELECT kind FROM kinds WHERE weight > 0)",
];

struct Generator(Rng);

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.usize(..choices.len())]
    }

    /// Between one and `most` of the choices, each once.
    fn some<'a>(&mut self, choices: &[&'a str], most: usize) -> Vec<&'a str> {
        let mut chosen = choices.to_vec();
        self.0.shuffle(&mut chosen);
        chosen.truncate(self.0.usize(1..=most));
        chosen
    }

    /// Calls over `facts`. Most can be computed in two stages.
    fn aggregates(&mut self) -> String {
        let calls = [
            "count()",
            "count(price)",
            "sum(amount)",
            "sum(price)",
            "avg(amount)",
            "avg(price)",
            "min(note)",
            "max(price)",
            "sumIf(amount, note = '1')",
            "countIf(amount > 9)",
            "minIf(amount, amount > 390)",
            "uniqExact(note)",
        ];
        self.some(&calls, 3).join(", ")
    }
}

/// Compares the answers with the optimizer off and on. At least a quarter of the plans must show the rule at work.
fn check(seed: u64, shows_rule: impl Fn(&str) -> bool, mut query: impl FnMut(&mut Generator) -> String) {
    let rounds = std::env::var("ROUNDS").map_or(30, |rounds| rounds.parse().unwrap());
    let mut generator = Generator(Rng::with_seed(seed));
    let queries = Vec::from_iter((0..rounds).map(|_| {
        let uses_nulls = generator.0.u8(..2);
        let settings = format!("SETTINGS join_use_nulls = {uses_nulls}, group_by_use_nulls = {uses_nulls}");
        // A digest of the rows in any order.
        format!("SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM ({}) {settings}", query(&mut generator))
    }));
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.each(&["--path=data"], &TABLES), [""; 3]);
    let plain = sandbox.each(&["--path=data", "--query_plan_enable_optimizations=0", "--max_threads=1"], &queries);
    for flags in [
        ["--path=data", "--max_threads=1", "--max_block_size=65536"],
        ["--path=data", "--max_threads=3", "--max_block_size=1500"],
    ] {
        for ((query, plain), optimized) in queries.iter().zip(&plain).zip(sandbox.each(&flags, &queries)) {
            assert!(!plain.starts_with("Code"), "{query}\n{plain}");
            assert_eq!(*plain, optimized, "{flags:?}: {query}");
        }
    }
    let explains = Vec::from_iter(queries.iter().map(|query| format!("EXPLAIN actions = 1 {query}")));
    let shown = sandbox.each(&["--path=data"], &explains).iter().filter(|plan| shows_rule(plan)).count();
    assert!(4 * shown >= rounds, "the rule changed only {shown} of {rounds} plans");
}

#[test]
fn common_subplans() {
    check(
        1,
        |plan| plan.contains("CommonSubplan"),
        |random| {
            let facts = format!("(SELECT * FROM facts WHERE {})", random.pick(&FACT_CONDITIONS));
            let named = random.pick(&[
            "SELECT kind AS k, sum(amount) AS a, max(note) AS b FROM {facts} GROUP BY kind",
            "SELECT day AS k, rank() OVER (ORDER BY sum(amount)) AS a, count() OVER () AS b FROM {facts} GROUP BY day",
            "SELECT DISTINCT day AS k, amount % 3 AS a, length(note) AS b FROM {facts}",
            "SELECT day AS k, amount AS a, note AS b FROM {facts} ORDER BY amount, id LIMIT 40",
            "SELECT week AS k, min(amount) AS a, count() AS b FROM {facts} AS f JOIN days USING (day) GROUP BY week",
            "SELECT k, sum(x) AS a, max(y) AS b FROM (SELECT day AS k, amount AS x, note AS y FROM {facts} \
             UNION ALL SELECT day, week, 'w' FROM days) GROUP BY k",
        ]);
            let [first, second] = [(); 2].map(|()| {
                random.pick(&[
                    "c",
                    "c",
                    "(SELECT * FROM c WHERE a > 5)",
                    "(SELECT * FROM c WHERE k < 110)",
                    "(SELECT * FROM c WHERE k < 120)",
                ])
            });
            let user = match random.0.u32(..5) {
                0 => format!(
                    "SELECT x.k, x.a, y.b FROM {first} AS x {} JOIN {second} AS y ON x.k = y.k + 1",
                    random.pick(&["INNER", "LEFT", "FULL"])
                ),
                1 => format!("SELECT k, toString(a) FROM {first} UNION ALL SELECT k, toString(b) FROM {second}"),
                2 => format!(
                    "SELECT * FROM {first} WHERE k IN (SELECT k + 2 FROM {second}) OR a IN (SELECT a + 1 FROM {second})"
                ),
                3 => {
                    format!("SELECT * FROM {first} AS x WHERE a >= (SELECT avg(a) FROM {second} AS y WHERE y.k <= x.k)")
                }
                _ => format!(
                    "(SELECT k FROM {first} ORDER BY a DESC, k LIMIT 3) UNION ALL (SELECT k FROM {second} ORDER BY b, k LIMIT 4)"
                ),
            };
            format!("WITH c AS ({}) SELECT * FROM ({user})", named.replace("{facts}", &facts))
        },
    );
}

#[test]
fn subtotals() {
    let shows_rule = |plan: &str| {
        plan.contains("CommonSubplan")
            || plan.split_once("GroupingSets").is_some_and(|(_, below)| below.contains("Aggregating"))
    };
    check(2, shows_rule, |random| {
        let keys = random.some(&["kind", "day", "note", "id % 9000", "day % 2", "'same'"], 3);
        let list = keys.join(", ");
        let grouping = match random.0.u32(..4) {
            0 => format!("CUBE({list})"),
            1 => {
                let sets = [(); 3].map(|()| format!("({})", random.some(&keys, 2).join(", ")));
                format!("GROUPING SETS ({}, ({list}){})", sets.join(", "), random.pick(&["", ", ()"]))
            }
            _ => format!("ROLLUP({list})"),
        };
        let having = random.pick(&["", "", "", "HAVING count() > 2", "HAVING level > 0"]);
        let condition = random.pick(&FACT_CONDITIONS);
        format!(
            "SELECT {list}, grouping({list}) AS level, {} FROM facts WHERE {condition} GROUP BY {grouping} {having}",
            random.aggregates()
        )
    });
}

#[test]
fn semi_joins() {
    check(
        3,
        |plan| plan.contains(" semi"),
        |random| {
            let further = random.pick(&["", "AND f.amount % 3 != k.weight", "AND f.amount < 100 * k.weight"]);
            let kind = random.pick(&["INNER", "INNER", "INNER", "LEFT"]);
            let joined = format!(
                "facts AS f {kind} JOIN kinds AS k ON f.kind = k.kind {further} WHERE {}",
                random.pick(&FACT_CONDITIONS[..6])
            );
            let column = random.pick(&["f.day", "f.id", "k.weight + 100", "f.day + k.weight"]);
            match random.0.u32(..7) {
                0 => format!(
                    "SELECT day FROM days WHERE day {} (SELECT {column} FROM {joined})",
                    random.pick(&["IN", "NOT IN"])
                ),
                1 => format!(
                    "SELECT day FROM days AS d WHERE {} EXISTS (SELECT 1 FROM {joined} AND {column} = d.day)",
                    random.pick(&["", "NOT"])
                ),
                2 => format!("SELECT DISTINCT {column} FROM {joined}"),
                3 => format!(
                    "SELECT {column} AS v, {} FROM {joined} GROUP BY v",
                    random.pick(&["max(f.amount)", "uniqExact(k.tag)", "count()"])
                ),
                4 => format!(
                    "SELECT toInt64({column}) FROM {joined} {} SELECT toInt64(day) FROM days",
                    random.pick(&["INTERSECT DISTINCT", "EXCEPT ALL"])
                ),
                5 => format!("SELECT DISTINCT v FROM (SELECT {column} AS v FROM {joined} ORDER BY v LIMIT 900)"),
                _ => format!("SELECT max(n) FROM (SELECT count() OVER (PARTITION BY {column}) AS n FROM {joined})"),
            }
        },
    );
}

#[test]
fn early_aggregation() {
    let shows_rule = |plan: &str| plan.split_once("Join").is_some_and(|(_, below)| below.contains("Aggregating"));
    check(4, shows_rule, |random| {
        let kind = random.pick(&["INNER", "INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"]);
        let further = random.pick(&["", "", "AND length(note) != weight"]);
        let mut keys = vec!["note", "f.day % 3", "1"];
        keys.extend(["tag", "weight", "weight + f.day"].into_iter().filter(|_| !kind.contains(' ')));
        let mut joins = format!("facts AS f {kind} JOIN kinds AS k ON f.kind = k.kind {further}");
        if random.0.bool() {
            joins += " JOIN days AS d ON d.day = f.day";
            keys.push("week");
        }
        let keys = Vec::from_iter(random.some(&keys, 2).into_iter().filter(|key| *key != "1"));
        let group_by = if keys.is_empty() { String::new() } else { format!("GROUP BY {}", keys.join(", ")) };
        let list = [keys.join(", "), random.aggregates()].join(", ");
        format!("SELECT {} FROM {joins} {group_by}", list.trim_start_matches(", "))
    });
}

#[test]
fn join_filters() {
    check(
        5,
        |plan| plan.contains("Runtime filters"),
        |random| {
            let probe = random.pick(&[
            "SELECT day, amount AS v FROM facts UNION ALL SELECT day, -amount FROM facts WHERE note = '2'",
            "SELECT day, amount AS v FROM facts UNION ALL SELECT toUInt16(day + 1), week FROM days",
            "SELECT day, sum(amount) AS v FROM facts GROUP BY day",
            "SELECT DISTINCT day, amount AS v FROM facts",
            "SELECT day, sum(amount) OVER (PARTITION BY day ORDER BY id) AS v FROM facts",
            "SELECT day, sum(amount) OVER (PARTITION BY note ORDER BY id) AS v FROM facts",
            "SELECT day, id AS v FROM facts ORDER BY amount, id LIMIT 500 BY day",
            "SELECT day, id AS v FROM facts ORDER BY amount, id LIMIT 15000",
            "SELECT f.day AS day, t.n AS v FROM facts AS f JOIN (SELECT day, count() AS n FROM facts GROUP BY day) AS t ON t.day = f.day",
            "SELECT f.day AS day, t.n AS v FROM facts AS f LEFT JOIN (SELECT day, count() AS n FROM facts GROUP BY day) AS t ON t.day = f.day",
            "SELECT toUInt16(week * 7) AS day, count() AS v FROM facts JOIN days USING (day) GROUP BY week",
        ]);
            let kind = random.pick(&["INNER", "INNER", "RIGHT", "LEFT SEMI", "LEFT"]);
            let week = random.0.u32(13..20);
            format!(
                "SELECT p.day, v FROM ({probe}) AS p {kind} JOIN (SELECT day FROM days WHERE week = {week}) AS d ON p.day = d.day"
            )
        },
    );
}

#[test]
fn first_rows_of_groups() {
    check(
        6,
        |plan| plan.contains("GroupCutoff"),
        |random| {
            let group = random.pick(&["kind", "day, note", "id % 5000", "1 + 1"]);
            let key = random.pick(&[
                "amount",
                "price",
                "note",
                "id",
                "if(amount % 50 = 0, nan, amount / 3)",
                "toInt128(amount) * 100000000000000000",
                "repeat('x', 8) || note",
                "(length(note), amount)",
            ]);
            let order = format!("{key} {} {}", random.pick(&["ASC", "DESC"]), random.pick(&["", "NULLS FIRST"]));
            let count = random.0.u32(1..6);
            let (call, order) = match random.0.u32(..7) {
                0 => {
                    return format!(
                        "SELECT id FROM facts ORDER BY {order}, id LIMIT {}, {count} BY {group}",
                        count % 2
                    );
                }
                1 => return format!("SELECT id FROM facts ORDER BY {order}, id LIMIT {}", count * 200),
                2 => ("row_number()", format!("{order}, id")),
                _ => (random.pick(&["rank()", "dense_rank()", "count()", "count(price)"]), order),
            };
            let other = random.pick(&["0", "0", "sum(amount) OVER w", "percent_rank() OVER w"]);
            let comparison = random.pick(&["<=", "<", "=", "<=", ">="]);
            format!(
                "SELECT * FROM (SELECT id, {call} OVER w AS place, {other} FROM facts \
             WINDOW w AS (PARTITION BY {group} ORDER BY {order})) WHERE place {comparison} {count}"
            )
        },
    );
}

#[test]
fn sets_to_joins() {
    check(
        8,
        |plan| !plan.contains("CreatingSet"),
        |random| {
            let member = random.pick(&["f.kind", "f.kind", "f.day - 90", "nullIf(f.amount, 3)"]);
            let members = format!(
                "(SELECT {member} FROM facts AS f JOIN days AS d ON f.day = d.day WHERE {})",
                random.pick(&["1", "d.is_off", "f.amount > 390", "f.amount > 1000"])
            );
            let condition = random.pick(&[
                "kind IN {}",
                "kind IN {}",
                "kind IN {} AND weight > 0",
                "weight IN {}",
                "kind NOT IN {}",
                "kind IN {} OR weight = 1",
            ]);
            let tested = "kinds JOIN (SELECT toString(number) AS tag FROM numbers(4)) AS tags USING (tag)";
            format!("SELECT tag, kind FROM {tested} WHERE {}", condition.replace("{}", &members))
        },
    );
}

#[test]
fn outer_joins_below_a_join() {
    check(
        9,
        |plan| !plan.contains(" left") && !plan.contains(" full"),
        |random| {
            format!(
                "SELECT f.id, k.tag, d.week FROM facts AS f {} JOIN kinds AS k ON f.kind = k.kind {} JOIN days AS d ON {} WHERE f.id < 900",
                random.pick(&["LEFT", "LEFT", "FULL"]),
                random.pick(&["INNER", "INNER", "INNER", "LEFT", "RIGHT"]),
                random.pick(&[
                    "k.kind = d.day",
                    "k.kind = d.day",
                    "k.kind + 1 = d.day",
                    "ifNull(k.kind, 0) = d.day",
                    "k.weight = d.day"
                ]),
            )
        },
    );
}
