//! Entropy, and how closely two columns of categories go together. Values are told apart by a 128-bit hash.

use base::Result;
use column::{Column, DataType};
use expr::aggregate::{Accumulator, AggregateCall, Groups};
use expr::{Aggregate, AggregateFunction, Args, aggregate};

use super::counts::Counts;
use super::is_condition;
use super::summary::{Summary, statistic};
use super::uniq::hashes_128;
use crate::containers::row_by_row;
use crate::table::table;

pub const FUNCTIONS: &[AggregateFunction] = table! {
    ENTROPY, CATEGORICAL_INFORMATION_VALUE;
    /// Cramér's V, from 0 for no association to 1.
    /// Example: `cramersV(number % 2, number % 4) FROM numbers(8)` gives `1`.
    "cramersV" => aggregate(|call| of_pairs(call, |table| table.cramers_v(0.0)));
    /// Like `cramersV`, with Bergsma's correction for small samples.
    /// Example: `cramersVBiasCorrected(number % 2, number % 3) FROM numbers(12)` gives `0`.
    "cramersVBiasCorrected" => aggregate(|call| of_pairs(call, |table| table.cramers_v((table.total - 1.0).recip())));
    /// Pearson's contingency coefficient.
    /// Example: `contingency(number % 2, number % 3) FROM numbers(12)` gives `0`.
    "contingency" => aggregate(|call| of_pairs(call, |table| (table.phi_squared() / (table.phi_squared() + 1.0)).sqrt()));
    /// Theil's U: the share of the first argument's entropy that the second explains.
    /// Example: `theilsU(number % 2, number % 4) FROM numbers(8)` gives `1`.
    "theilsU" => aggregate(|call| of_pairs(call, |table| {
        let own = entropy_bits(&table.sides[0]);
        let other = entropy_bits(&table.sides[1]);
        if own == 0.0 { 0.0 } else { (own + other - entropy_bits(&table.cells)).max(0.0) / own }
    }));
};

/// A contingency table: how often each pair of values occurs, and each value by itself. All are sorted.
struct Contingency {
    cells: Vec<([u128; 2], u64)>,
    sides: [Vec<(u128, u64)>; 2],
    total: f64,
}

impl Contingency {
    fn new(counts: &Counts<[u128; 2]>) -> Self {
        let cells = counts.sorted();
        let side = |side: usize| Counts::from_iter(cells.iter().map(|(pair, count)| (pair[side], *count))).sorted();
        Self { sides: [side(0), side(1)], total: cells.iter().map(|cell| cell.1 as f64).sum(), cells }
    }

    /// Chi squared, divided by the number of rows.
    fn phi_squared(&self) -> f64 {
        let count = |side: usize, key| self.sides[side][self.sides[side].partition_point(|own| own.0 < key)].1 as f64;
        let term = |&([left, right], both): &([u128; 2], u64)| {
            let expected = count(0, left) * count(1, right) / self.total;
            both as f64 * (both as f64 - expected) / expected
        };
        (self.cells.iter().map(term).sum::<f64>() / self.total).max(0.0)
    }

    fn cramers_v(&self, bias: f64) -> f64 {
        let [rows, columns] = self.sides.each_ref().map(|side| side.len() as f64 - 1.0);
        let freedom = f64::min(rows - rows * rows * bias, columns - columns * columns * bias);
        if freedom == 0.0 {
            return f64::NAN;
        }
        ((self.phi_squared() - rows * columns * bias).max(0.0) / freedom).sqrt()
    }
}

fn entropy_bits<K>(counts: &[(K, u64)]) -> f64 {
    let total: f64 = counts.iter().map(|pair| pair.1 as f64).sum();
    counts.iter().map(|pair| pair.1 as f64 / total).fold(0.0, |sum, share| sum - share * share.log2())
}

type Measure<const N: usize> = dyn Fn(&Counts<[u128; N]>) -> f64 + Send + Sync;

/// Counts whole rows, or else the `N` values of each. It takes [tallied](Aggregate::tallying) rows.
struct Counting<const N: usize>(Box<Measure<N>>);

impl<const N: usize> Accumulator for Counting<N> {
    type State = Counts<[u128; N]>;

    fn add(&self, states: &mut [Self::State], groups: Groups, args: &Args) -> Result<()> {
        let last = args.columns().len() - 1;
        let weights = args.numbers::<u64>(last);
        let whole_rows = [Column::tuples(args.columns()[..last].to_vec(), args.rows())];
        let keys = if N == 1 { &whole_rows } else { args.columns() };
        let hashes: [Column; N] = std::array::from_fn(|index| keys[index].map_stored(hashes_128).into_flat());
        let hashes = hashes.each_ref().map(Column::values::<u128>);
        groups.each(states, 0..args.rows(), |counts, row| counts.add(hashes.map(|hashes| hashes[row]), weights[row]));
        Ok(())
    }

    fn merge(&self, state: &mut Self::State, other: &Self::State) {
        state.merge(other);
    }

    fn finish(&self, states: &[Self::State]) -> Result<Column> {
        Ok(states.iter().map(&self.0).collect())
    }
}

fn of_pairs(call: &AggregateCall, measure: fn(&Contingency) -> f64) -> Result<Aggregate> {
    call.expect_counts(0..=0, 2..=2)?;
    let measure = move |counts: &Counts<[u128; 2]>| {
        Some(Contingency::new(counts)).filter(|table| table.total > 1.0).map_or(f64::NAN, |table| measure(&table))
    };
    Ok(call.aggregate(DataType::FLOAT64, Counting(Box::new(measure))).tallying())
}

/// Shannon's entropy of the values or rows, in bits.
/// Example: `entropy(number % 4) FROM numbers(8)` gives `2`.
#[aggregate]
fn entropy(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=0, 1..=usize::MAX)?;
    let measure = |counts: &Counts<[u128; 1]>| {
        // The order of a sum of floats must not depend on that of a hash table.
        let mut counts = Vec::from_iter(counts.pairs().map(|(_, count)| ((), count)));
        counts.sort_unstable();
        entropy_bits(&counts)
    };
    Ok(call.aggregate(DataType::FLOAT64, Counting::<1>(Box::new(measure))).tallying())
}

/// How many rows lack and have a tag, and how many of each are in a category.
#[derive(Default, expr::State)]
struct Tagged {
    all: [f64; 2],
    inside: [f64; 2],
}

impl Summary<2> for Tagged {
    fn add(&mut self, [category, tag]: [f64; 2]) {
        self.all[usize::from(tag != 0.0)] += 1.0;
        self.inside[usize::from(tag != 0.0)] += f64::from(category != 0.0);
    }

    fn merge(&mut self, other: &Self) {
        for tag in 0..2 {
            self.all[tag] += other.all[tag];
            self.inside[tag] += other.inside[tag];
        }
    }
}

/// For each condition but the last, how much it tells about the last.
/// Example: `categoricalInformationValue(number < 2, number % 2) FROM numbers(4)` gives `[0]`.
#[aggregate]
fn categorical_information_value(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=0, 2..=usize::MAX)?;
    call.expect_each("a condition", is_condition)?;
    let value = statistic(&call.with(call.name(), vec![DataType::UINT8; 2]), |Tagged { all, inside }| {
        let without = inside[0] / all[0];
        let with = inside[1] / all[1];
        (with - without) * (with / without).ln()
    })?;
    let last = call.types().len() - 1;
    let values = call.side_by_side((0..last).map(|index| (value.clone(), vec![index, last])).collect());
    Ok(values.mapped(DataType::array(DataType::FLOAT64), |values| {
        row_by_row(values.as_tuples().fields.iter(), &DataType::FLOAT64, values.len())
    }))
}
