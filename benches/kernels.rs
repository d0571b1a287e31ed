//! Times the kernels at each instruction set, and compiled expressions beside the kernels that they replace.
//!
//! `cargo bench --bench kernels` runs all, and with `-- sort` those whose name holds `sort`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use base::{Allocator, Settings};
use column::kernels::{Comparison, SortOrder, compare, min_max, sort_permutation};
use column::keys::KeyIndex;
use column::{Chunk, Column, DataType, Mask, Scalar, Strings, simd};
use expr::{ColumnId, Evaluator, Expr};
use fastrand::Rng;
use mimalloc::MiMalloc;

#[global_allocator]
static ALLOCATOR: Allocator<MiMalloc> = Allocator(MiMalloc);

/// A granule, which stays in the cache as chunks do.
const ROWS: usize = 8192;

fn main() {
    let mut random = Rng::with_seed(1);
    let [left, right] = [(); 2].map(|()| Column::from_iter((0..ROWS).map(|_| random.u64(..1000))));
    let words = Column::from(Strings::from_iter((0..ROWS).map(|_| format!("a longer word {}", random.u32(..1000)))));
    let half = Mask::from_fn(ROWS, |_| random.bool());

    println!("Nanoseconds for a row, from the least instruction set of this machine to its best");
    at_each_level("compare integers", || compare(Comparison::Less, &left, &right));
    at_each_level("filter integers", || left.filter(&half));
    at_each_level("filter strings", || words.filter(&half));
    at_each_level("least and greatest", || min_max(&left));
    at_each_level("group integers", || KeyIndex::new(&[DataType::UINT64]).insert(std::slice::from_ref(&left), ROWS));
    at_each_level("group strings", || KeyIndex::new(&[DataType::String]).insert(std::slice::from_ref(&words), ROWS));
    at_each_level("sort integers", || sort_permutation(&[(&left, SortOrder::ASCENDING)], ROWS, ROWS));
    at_each_level("sort strings", || sort_permutation(&[(&words, SortOrder::ASCENDING)], ROWS, ROWS));

    println!("\nNanoseconds for a row, with kernels and with compiled code");
    let (chunk, ids) = (Chunk::new(vec![left, right], ROWS), ColumnId::positions(2));
    let [x, y] = [0, 1].map(|index| Expr::column(ids[index], DataType::UINT64));
    let number = |value| Expr::constant(Scalar::integer(value));
    let step = |sum, factor| call("plus", [call("multiply", [sum, x.clone()]), number(factor)]);
    let remainder = |divisor| call("modulo", [x.clone(), number(divisor)]);
    let choice = |other, bound| call("if", [call("less", [x.clone(), number(bound)]), remainder(bound / 9), other]);
    against_compiled("two operations", step(y.clone(), 7), &chunk);
    against_compiled("a polynomial", (1..9).fold(y.clone(), step), &chunk);
    against_compiled("conditionals", [900, 500, 100].into_iter().fold(y, choice), &chunk);
}

fn call<const COUNT: usize>(name: &str, arguments: [Expr; COUNT]) -> Expr {
    functions::registry().call(name, arguments.into(), &Settings::default()).expect("arguments that fit")
}

fn at_each_level<T>(name: &str, mut kernel: impl FnMut() -> T) {
    report(name, |times| simd::at_each_level(|| times.push(best_time(&mut kernel))));
}

fn against_compiled(name: &str, expression: Expr, chunk: &Chunk) {
    let kernels = || Evaluator::new(std::slice::from_ref(&expression), &ColumnId::positions(2)).expect("both columns");
    let forced = Settings { min_count_to_compile_expression: 0, ..Settings::default() };
    let evaluators = [kernels(), kernels().compiling(&forced)];
    report(name, |times| times.extend(evaluators.map(|mut evaluator| best_time(|| evaluator.evaluate(chunk)))));
}

fn report(name: &str, measure: impl FnOnce(&mut Vec<Duration>)) {
    if std::env::args().skip(1).filter(|word| !word.starts_with('-')).all(|word| name.contains(&word)) {
        let mut times = Vec::new();
        measure(&mut times);
        let cell = |time: Duration| format!("{:8.3}", time.as_nanos() as f64 / ROWS as f64);
        println!("{name:20}{}", String::from_iter(times.into_iter().map(cell)));
    }
}

/// The best of many runs, since whatever else the machine does only ever adds time.
fn best_time<T>(mut work: impl FnMut() -> T) -> Duration {
    let once = |_| {
        let started = Instant::now();
        black_box(work());
        started.elapsed()
    };
    (0..500).map(once).min().unwrap_or_default()
}
