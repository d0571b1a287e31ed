//! Seeded tests that whatever parses is printed faithfully.

use fastrand::Rng;

use super::round_trip;
use crate::parse_statement;

#[rustfmt::skip]
const ATOMS: &[&str] = &[
    "a", "t.a", "`a\\`b`", "`not`", "`select`", "`interval`", "1", "-1", "1.5", "-0.", "1e300", "nan", "-inf", "NULL",
    "true", "'\\0\\xFF\\''", "[]", "()", "{p:UInt8}", "(t.*)", "count(*)",
];

/// Each `@` stands for an expression.
#[rustfmt::skip]
const SHAPES: &[&str] = &[
    "@ + @", "@ - @", "@ * @", "- @", "NOT @", "@ AND @", "@ OR @", "@ = @", "@ <=> @", "@ || @", "@ IN (@)",
    "@ NOT LIKE @", "(@ IS NULL)", "(@ ? @ : @)", "(@) BETWEEN (@) AND (@)", "(@)", "(@ AS x)", "(@, @)", "(@,)", "[@]",
    "(@)[@]", "(@).1", "(@)::Int8", "f(@, @)", "f(@)(@)", "minus(@)", "(x -> @)", "f((x, y) -> @, @)", "(SELECT @)",
    "(SELECT @ FROM t WHERE @ ORDER BY @ LIMIT @)", "f(@) OVER (PARTITION BY @ ROWS (@) PRECEDING)",
    "CASE WHEN @ THEN @ END", "(* APPLY (x -> @))",
];

fn expression(random: &mut Rng, depth: usize) -> String {
    let choices = if depth == 0 || random.u8(..5) == 0 { ATOMS } else { SHAPES };
    let mut pieces = choices[random.usize(..choices.len())].split('@');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| text + &expression(random, depth - 1) + piece)
}

#[test]
fn random_expressions_round_trip() {
    let mut random = Rng::with_seed(1);
    for _ in 0..3000 {
        round_trip(&format!("SELECT {}", expression(&mut random, 4)));
    }
}

#[test]
fn damaged_statements_are_refused_or_round_trip() {
    let mut random = Rng::with_seed(2);
    let statements = include_str!("canonical.sql").replace('(', "( ").replace(')', " )").replace(',', " ,");
    let vocabulary: Vec<&str> = statements.split_whitespace().collect();
    for statement in statements.lines() {
        for _ in 0..1000 {
            let mut words: Vec<&str> = statement.split(' ').collect();
            let start = random.usize(..words.len());
            let end = words.len().min(start + random.usize(..3));
            words.splice(start..end, random.bool().then(|| vocabulary[random.usize(..vocabulary.len())]));
            let sql = words.join(" ");
            if parse_statement(&sql).is_ok() {
                round_trip(&sql);
            }
        }
    }
}
