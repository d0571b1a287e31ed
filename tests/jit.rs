//! Compiled code gives just what the kernels give, with overflow, NaN, NULL and errors.

use fastrand::Rng;

use crate::program::Sandbox;

const TYPES: &[&str] =
    &["UInt8", "UInt16", "UInt32", "UInt64", "Int8", "Int16", "Int32", "Int64", "Float32", "Float64"];
const INTEGERS: &str = "[0, 1, -1, 2, 7, 63, 64, 127, -128, 255, 32767, -2147483648, 4294967295, 9007199254740993, \
    9223372036854775807, -9223372036854775808]::Array(Int64)";
const FLOATS: &str = "[0, -0., 1, -1.5, 0.1, 1e38, 1e308, 5e-324, inf, -inf, nan]";

fn expression(random: &mut Rng, depth: usize) -> String {
    let inner = |random: &mut Rng| expression(random, depth.saturating_sub(1));
    let pick = |random: &mut Rng, words: &'static str| random.choice(Vec::from_iter(words.split(' '))).unwrap();
    match if depth == 0 { random.usize(..4) } else { random.usize(4..14) } {
        0 => pick(random, "0 1 3 -7 255 2.5 4294967296").into(),
        1..=3 => format!("c{}", random.usize(..2 * TYPES.len())),
        4..=7 => {
            format!("({} {} {})", inner(random), pick(random, "+ - * + - * / = != < <= > >= AND OR"), inner(random))
        }
        8 => format!(
            "{}({}, {})",
            pick(random, "intDiv modulo"),
            inner(random),
            pick(random, "1 2 7 64 1009 4294967291 9223372036854775783 -1 c0")
        ),
        9 => {
            let [left, right] = [(); 2].map(|()| format!("to{}({})", TYPES[random.usize(..8)], inner(random)));
            format!("{}({left}, {right})", pick(random, "bitAnd bitOr bitXor bitShiftLeft bitShiftRight"))
        }
        10 => format!("to{}({})", random.choice(TYPES).unwrap(), inner(random)),
        11 => format!("{}({})", pick(random, "sqrt not"), inner(random)),
        12 => format!("if({}, {}, NULL)", inner(random), inner(random)),
        _ => format!("multiIf({})", [(); 5].map(|()| inner(random)).join(", ")),
    }
}

#[test]
fn compiled_code_agrees_with_the_kernels() {
    let column = |(index, name): (usize, &&str)| {
        let (values, count) = if name.starts_with("Float") { (FLOATS, 11) } else { (INTEGERS, 16) };
        let value =
            format!("to{name}({values}[1 + (number * {} + intDiv(number, {})) % {count}])", 2 * index + 1, index + 2);
        format!(
            "{} AS c{index}",
            if index < TYPES.len() { value } else { format!("if((number + {index}) % 4, {value}, NULL)") }
        )
    };
    let columns = Vec::from_iter(TYPES.iter().chain(TYPES).enumerate().map(column)).join(", ");
    let mut statements = vec![format!("CREATE TABLE edges ENGINE = Memory AS SELECT {columns} FROM numbers(100)")];
    let mut random = Rng::with_seed(7);
    statements.extend((0..600).map(|index| format!("SELECT {} FROM edges", expression(&mut random, 2 + index % 2))));

    let compiled = Sandbox::new().each(&["--min_count_to_compile_expression=0"], &statements);
    let interpreted = Sandbox::new().each(&["--compile_expressions=0"], &statements);
    for ((statement, compiled), interpreted) in statements.iter().zip(&compiled).zip(&interpreted) {
        assert_eq!(compiled, interpreted, "{statement}");
    }
    assert!(compiled.iter().filter(|answer| !answer.starts_with("Code")).count() > 300);
}
