//! Random queries give the same rows with and without the optimizer, at any thread count and chunk size.

use fastrand::Rng;

use crate::program::Sandbox;

/// A table or subquery. Each has the same columns, so any can stand for another.
const COLUMNS: [&str; 4] = ["k", "a", "n", "s"];

struct Generator(Rng);

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.usize(..choices.len())]
    }

    /// A numeric column of one of the sides.
    fn number(&mut self, sides: &[&str]) -> String {
        format!("{}{}", self.pick(sides), self.pick(&COLUMNS[..3]))
    }

    fn condition(&mut self, sides: &[&str], depth: u32) -> String {
        let (column, constant) = (self.number(sides), self.0.i32(-2..12));
        match self.0.u32(..if depth == 0 { 7 } else { 11 }) {
            0 | 1 => format!("{column} {} {constant}", self.pick(&["=", "<", ">=", "!="])),
            2 => format!("{column} {} {}", self.pick(&["=", "<", "!="]), self.number(sides)),
            3 => format!("{column} {} (1, 2, {constant})", self.pick(&["IN", "NOT IN"])),
            4 => format!("{column} IS {} NULL", self.pick(&["", "NOT"])),
            5 => format!("length({}s) > {}", self.pick(sides), constant % 3),
            6 => format!("{column} {} (SELECT a FROM small WHERE k < {constant})", self.pick(&["IN", "NOT IN"])),
            7 => format!("NOT ({})", self.condition(sides, depth - 1)),
            8 => {
                let [shared, left, right] = [(); 3].map(|()| self.condition(sides, 0));
                format!("({shared} AND {left} OR {shared} AND {right})")
            }
            _ => {
                let [left, right] = [(); 2].map(|()| self.condition(sides, depth - 1));
                format!("({left} {} {right})", self.pick(&["AND", "OR"]))
            }
        }
    }

    fn relation(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.pick(&["small", "medium", "large"]).into();
        }
        let (input, condition) = (self.relation(depth - 1), self.condition(&[""], 2));
        match self.0.u32(..10) {
            0 | 1 => format!("(SELECT * FROM {input} WHERE {condition})"),
            2 => format!("(SELECT DISTINCT * FROM {input})"),
            3 => format!("(SELECT * FROM {input} UNION ALL SELECT * FROM small WHERE {condition})"),
            4 => format!("(SELECT * FROM {input} ORDER BY {} DESC, k, a, n, s LIMIT 25 OFFSET 2)", self.number(&[""])),
            5 => format!("(SELECT k, a, sum(t.n) OVER (PARTITION BY k ORDER BY a) AS n, s FROM {input} AS t)"),
            6 => {
                let total = self.pick(&["sum(t.a + 3)", "count(DISTINCT t.n)", "max(length(t.s))", "count()"]);
                let keys = self.pick(&["k", "k, k + 1", "ROLLUP(k)"]);
                format!(
                    "(SELECT k, toInt64({total}) AS a, min(t.n) AS n, max(t.s) AS s FROM {input} AS t GROUP BY {keys})"
                )
            }
            _ => self.join(&input, depth),
        }
    }

    fn join(&mut self, left: &str, depth: u32) -> String {
        const SIDES: [&str; 2] = ["l.", "r."];
        let kind = self.pick(&["INNER", "INNER", "LEFT", "RIGHT", "FULL"]);
        let right = if self.0.bool() { "small".into() } else { self.relation(depth.min(2) - 1) };
        let further = if self.0.bool() { format!("AND {}", self.condition(&SIDES, 1)) } else { String::new() };
        let (key, filter) = (self.number(&SIDES[..1]), self.condition(&SIDES, 1));
        let list = COLUMNS.map(|name| format!("{}{name} AS {name}", self.pick(&SIDES))).join(", ");
        format!("(SELECT {list} FROM {left} AS l {kind} JOIN {right} AS r ON {key} = r.k {further} WHERE {filter})")
    }
}

#[test]
fn rules_threads_and_chunks_change_no_answer() {
    let table = |(name, rows): (&str, u32)| {
        format!(
            "CREATE TABLE {name} (k Int32, a Int64, n Nullable(Int16), s String) ORDER BY k SETTINGS index_granularity = 8 \
             AS SELECT intHash32(number) % {rows}, number % 11, nullIf(intHash32(number + 1) % 9, 4), \
             repeat('x', number % 4) FROM numbers({rows})"
        )
    };
    let mut generator = Generator(Rng::with_seed(3));
    let mut statements = Vec::from([("small", 12), ("medium", 60), ("large", 300)].map(table));
    statements.extend((0..300).map(|round| {
        let (relation, condition) = (generator.relation(1 + round % 3), generator.condition(&[""], 1));
        let list = generator.pick(&["*", "k, n", "count(), min(k), max(a), sum(n), avg(a)"]);
        format!("SELECT {list} FROM {relation} WHERE {condition} ORDER BY ALL SETTINGS join_use_nulls = {}", round % 2)
    }));
    let plain = Sandbox::new().each(&["--query_plan_enable_optimizations=0", "--max_threads=1"], &statements);
    assert!(plain.iter().filter(|answer| answer.lines().count() > 1).count() > 80);
    for flags in [["--max_threads=1", "--max_block_size=65536"], ["--max_threads=4", "--max_block_size=7"]] {
        let optimized = Sandbox::new().each(&flags, &statements);
        for ((statement, plain), optimized) in statements.iter().zip(&plain).zip(optimized) {
            assert!(!plain.starts_with("Code"), "{statement}\n{plain}");
            assert_eq!(*plain, optimized, "{flags:?}: {statement}");
        }
    }
}
