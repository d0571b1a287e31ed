//! Calls every function with values from the edges of every type. It may refuse them, but never panic or hang.

use syntax::ast::{self, ExprKind};

use crate::examples::documented;
use crate::program::Sandbox;

const EDGES: &[&str] = &[
    "NULL",
    "0",
    "1",
    "-1",
    "2",
    "255",
    "-128",
    "2147483647",
    "-2147483648",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "toInt128('-170141183460469231731687303715884105728')",
    "toUInt128('340282366920938463463374607431768211455')",
    "true",
    "0.5",
    "-0.",
    "nan",
    "inf",
    "-1e308",
    "toFloat32(1e38)",
    "toDecimal32('-9.99999999', 8)",
    "toDecimal128('0.99999999999999999999999999999999999999', 38)",
    "''",
    "'a'",
    "'\\xff\\0\\xc3'",
    "'é€😀'",
    "'%[{(\\\\'",
    "'{\"a\":[1,{\"b\":'",
    "'//@:?&=#.'",
    "toFixedString('', 1)",
    "toFixedString('a', 16)",
    "toDate(0)",
    "toDate(65535)",
    "toDate32('0000-01-01')",
    "toDate32('9999-12-31')",
    "toDateTime(0, 'Pacific/Apia')",
    "toDateTime(4294967295)",
    "toDateTime64(-1e30, 9)",
    "toDateTime64(1e30, 0, 'Europe/Berlin')",
    "toIntervalYear(9223372036854775807)",
    "toIntervalNanosecond(-9223372036854775808)",
    "toUUIDOrZero('')",
    "toIPv4(4294967295)",
    "toIPv6('::')",
    "CAST('a', 'Enum8(''a'' = -128)')",
    "toNullable(1)",
    "CAST(NULL, 'Nullable(String)')",
    "toLowCardinality(toNullable('a'))",
    "[]",
    "[NULL]",
    "[[]]",
    "[0]",
    "[nan, inf]",
    "[18446744073709551615, 0]",
    "['', 'a']",
    "[1, NULL]",
    "[[1], []]",
    "[(1, 2)]",
    "emptyArrayString()",
    "()",
    "tuple(NULL)",
    "(0, -1)",
    "([], [1])",
    "CAST(NULL, 'Nullable(Tuple(Int8, Int8))')",
    "map()",
    "map(1, NULL)",
    "map('a', [])",
    "toInt256('-57896044618658097711785492504343953926634992332820282019728792003956564819968')",
    "toUInt256(-1)",
    "toUInt256(0)",
    "toDecimal256('-0.5', 76)",
    "[toNullable(toDecimal256(1e75, 0)), NULL]",
    "toTime(-3599999)",
    "toTime64(1.5, 9)",
    "CAST(NULL, 'Dynamic')",
    "CAST(toInt8(-1), 'Dynamic')",
    "CAST(['a', NULL], 'Dynamic')",
    "CAST('a', 'Variant(String, UInt8)')",
    "array(1, '', NULL)",
    "map(1, 1, 'a', 'a')",
    "CAST('{}', 'JSON')",
    "CAST('{\"a\":[{\"b\":1}],\"c\":{\"d\":2}}', 'Nullable(JSON(e Int8))')",
    "[CAST('{\"a\":1}', 'JSON')]",
    "initializeAggregation('sumState', 1)",
    "CAST('\\x01\\xff\\xff\\xff\\xff\\x7f', 'AggregateFunction(groupBitmap, UInt8)')",
];

/// These wait, or read files.
const LEFT_OUT: &[&str] = &["sleep", "sleepEachRow", "file"];

fn edge(random: &mut fastrand::Rng) -> ast::Expr {
    let value = EDGES[random.usize(..EDGES.len())];
    let text = if random.bool() { format!("SELECT {value}") } else { format!("SELECT materialize({value})") };
    let Ok(ast::Query::Select(mut select)) = syntax::parse_query(&text) else { panic!("{text}") };
    select.columns.remove(0)
}

/// An example with some of its arguments replaced, dropped or added. Starting from one gets past the checks of types.
fn mutated(example: &str, name: &str, random: &mut fastrand::Rng) -> Option<String> {
    fn find<'a>(expr: &'a mut ast::Expr, name: &str) -> Option<&'a mut ast::Call> {
        let ExprKind::Call(call) = &mut expr.kind else { return None };
        if call.name.text == name { Some(call) } else { call.arguments.iter_mut().find_map(|inner| find(inner, name)) }
    }
    let ast::Query::Select(mut select) = syntax::parse_query(&format!("SELECT {example}")).ok()? else { return None };
    let arguments = &mut find(&mut select.columns[0], name)?.arguments;
    for _ in 0..random.usize(1..=2) {
        match random.usize(..12) {
            0 => drop(arguments.pop()),
            1 => arguments.push(edge(random)),
            _ if arguments.is_empty() => {}
            _ => {
                let index = random.usize(..arguments.len());
                arguments[index] = edge(random);
            }
        }
    }
    Some(ast::Query::Select(select).to_string())
}

/// `ROUNDS` and `SEED` in the environment search further.
#[test]
fn no_function_panics() {
    let given = |name, default| std::env::var(name).map_or(default, |number| number.parse().unwrap());
    let (mut random, mut queries) = (fastrand::Rng::with_seed(given("SEED", 1)), Vec::new());
    for about in documented().filter(|about| !LEFT_OUT.contains(&about.name)) {
        for (example, _) in about.examples() {
            queries.extend((0..given("ROUNDS", 8)).filter_map(|_| mutated(example, about.name, &mut random)));
        }
    }
    assert_no_faults(&queries);
}

#[test]
fn no_cast_panics() {
    let mut types =
        Sandbox::new().each(&[], &Vec::from_iter(EDGES.iter().map(|edge| format!("SELECT toTypeName({edge})"))));
    types.sort();
    types.dedup();
    let cast = |edge, name: &String| format!("SELECT CAST(materialize({edge}), '{}')", name.trim());
    assert_no_faults(&Vec::from_iter(EDGES.iter().flat_map(|edge| types.iter().map(move |name| cast(edge, name)))));
}

fn assert_no_faults(queries: &[String]) {
    // Finding an error's line takes longer in a long script.
    let sandbox = Sandbox::new();
    let printed = queries.chunks(500).flat_map(|batch| sandbox.each(&[], batch));
    let faults = queries
        .iter()
        .zip(printed)
        .filter(|(_, printed)| printed.contains("panicked") || printed.contains("LOGICAL_ERROR"));
    let faults: String =
        faults.map(|(query, printed)| format!("{query}\n  {:.200}\n", printed.trim().replace('\n', " "))).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn giant_arrays_and_strings_are_refused_before_they_are_made() {
    let calls = [
        "range(4000000000)",
        "range(number + 200000000) FROM numbers(2)",
        "arrayWithConstant(4000000000, 1)",
        "arrayWithConstant(100000, range(100000))",
        "arrayResize([1], 4000000000)",
        "arrayPermutations(range(20))",
        "mapPopulateSeries(map(0, 0, 4000000000, 0))",
        "timeSlots(toDateTime(0), 4000000000, 1)",
        "groupArrayInsertAt(1, 4000000000)",
        "repeat('ab', 4000000000)",
        "space(4000000000)",
        "leftPad('a', 4000000000)",
        "randomString(4000000000)",
    ];
    let queries = calls.map(|call| format!("SELECT {call}"));
    for (query, printed) in queries.iter().zip(Sandbox::new().each(&["--max_memory_usage=50000000"], &queries)) {
        assert!(printed.contains("TOO_LARGE"), "{query}: {printed:.200}");
    }
}

#[test]
fn a_lambda_that_would_run_for_hours_ends_at_the_deadline() {
    let inner = "arrayFold((inner, y) -> inner + x + y, range(100000), sum)";
    let queries = [
        format!("SELECT arrayFold((sum, x) -> {inner}, range(100000), number) FROM numbers(1)"),
        format!("SELECT arrayFold((sum, x) -> {inner}, range(100000), toUInt64(0))"),
    ];
    for (query, printed) in queries.iter().zip(Sandbox::new().each(&["--max_execution_time=0.2"], &queries)) {
        assert!(printed.contains("TIMEOUT_EXCEEDED"), "{query}: {printed:.200}");
    }
}
