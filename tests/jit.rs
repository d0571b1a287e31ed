//! Compiled code gives just what the kernels give, with overflow, NaN, NULL and errors.

use column::kernels::Comparison;
use column::{Column, Numbers, Primitive, simd, with_width};
use fastrand::Rng;
use jit::{Node, Operation, Program};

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

/// The least instruction set has no wide loop, so the first answer is the scalar loop's.
fn assert_same_at_each_level(nodes: Vec<Node>, inputs: &[Column]) {
    let (program, mut answers) = (Program { outputs: vec![nodes.len() - 1], nodes }, Vec::new());
    simd::at_each_level(|| {
        let output = program.compile().unwrap().run(inputs, inputs[0].len()).remove(0);
        answers.push(Vec::from_iter((0..output.len()).map(|row| format!("{:?}", output.value(row)))));
    });
    answers.iter().for_each(|answer| assert_eq!(answer, &answers[0], "{program:?}"));
}

#[test]
fn each_operation_of_a_wide_loop_agrees_with_the_scalar_loop() {
    use Operation::*;
    let mut random = Rng::with_seed(11);
    let mut edges = Vec::from_iter([0, 6, 7, 15, 31, 32, 53, 63].iter().flat_map(|bit| [(1u64 << bit) - 1, 1 << bit]));
    edges.extend([u64::MAX, u64::MAX - 1, (1 << 53) + 1, f64::INFINITY.to_bits(), 1.5f64.to_bits()]);
    edges.extend([(); 6].map(|()| random.u64(..)));
    let types = Primitive::ALL.into_iter().filter(|&each| each.bytes() <= 8 && each != Primitive::Float32);
    for given in types.clone() {
        let column = |step: usize| {
            let bits = (0..edges.len().pow(2)).map(|row| edges[row / step % edges.len()]);
            with_width!(given, T => Numbers::from(Vec::from_iter(bits.map(|bits| bits as T))).reinterpret(given).into())
        };
        let inputs: [Column; 2] = [column(1), column(edges.len())];
        let node = |operation, operands: &[usize], result| Node { operation, operands: operands.to_vec(), result };
        let check = |sides: [Operation; 2], steps: &[Node]| {
            assert_same_at_each_level([&sides.map(|side| node(side, &[], given)), steps].concat(), &inputs);
        };
        let own: &[_] = if given.is_float() { &[Divide] } else { &[And, Or, Xor, ShiftLeft, ShiftRight] };
        for sides in [[Input(0), Input(1)], [Input(0), Constant(5)], [Constant(u64::MAX - 2), Input(1)]] {
            for &operation in [Add, Subtract, Multiply].iter().chain(own) {
                check(sides, &[node(operation, &[0, 1], given)]);
            }
            for comparison in Comparison::ALL {
                check(sides, &[node(Compare(comparison), &[0, 1], Primitive::UInt8)]);
            }
            check(sides, &[node(IsZero, &[0], Primitive::UInt8), node(Select, &[2, 1, 0], given)]);
        }
        if given.is_float() {
            check([Input(0), Input(1)], &[node(SquareRoot, &[0], given)]);
            continue;
        }
        for to in types.clone() {
            check([Input(0), Input(1)], &[node(Convert, &[0], to)]);
        }
        let constants = [1, 7, 64, 100, 1009, u32::MAX.into(), 1 << 32 | 5, i64::MAX as u64, u64::MAX];
        for constant in constants.into_iter().filter(|&constant| i128::from(constant) <= given.range().1) {
            for operation in [Multiply, Divide, Remainder] {
                check([Input(0), Constant(constant)], &[node(operation, &[0, 1], given)]);
            }
        }
    }
}
