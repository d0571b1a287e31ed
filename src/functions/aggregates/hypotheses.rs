//! Statistical tests. Most take a value, and a second argument that is zero in one sample and not in the other.

use base::{Result, bail};
use expr::aggregate::AggregateCall;
use expr::{Aggregate, AggregateFunction, State, aggregate};

use super::moments::Powers;
use super::summary::{Summary, statistic, summarize};
use crate::loops::named_floats;
use crate::numbers::distributions::{fisher_above, normal_below, normal_quantile};
use crate::table::table;

pub const FUNCTIONS: &[AggregateFunction] = table! {
    STUDENT_T_TEST_ONE_SAMPLE, MEAN_Z_TEST, ANALYSIS_OF_VARIANCE, MANN_WHITNEY_U_TEST, KOLMOGOROV_SMIRNOV_TEST;
    /// Student's t-test of the means of two samples: the statistic, the p-value and, if a parameter gives a
    /// confidence level, the ends of that interval.
    /// Example: `studentTTest(number, number % 2).1 FROM numbers(10)` gives `-0.5`.
    "studentTTest" => aggregate(|call| t_test(call, |samples: &TwoSamples| {
        let [first, second] = samples.0;
        let freedom = first.count() + second.count() - 2.0;
        let variance = (first.scatter() + second.scatter()) / freedom;
        Estimate::new(samples.difference(), variance * (first.count().recip() + second.count().recip()), freedom)
    }));
    /// Like `studentTTest`, for samples whose variances may differ.
    /// Example: `welchTTest(number, number % 2).1 FROM numbers(10)` gives `-0.5`.
    "welchTTest" => aggregate(|call| t_test(call, |samples: &TwoSamples| {
        let [first, second] = samples.0.map(|sample| (sample.variance(1.0) / sample.count(), sample.count() - 1.0));
        let freedom = (first.0 + second.0).powi(2) / (first.0.powi(2) / first.1 + second.0.powi(2) / second.1);
        Estimate::new(samples.difference(), first.0 + second.0, freedom)
    }));
    /// Spearman's rank correlation coefficient, with no correction for ties.
    /// Example: `rankCorr(number, exp(number)) FROM numbers(5)` gives `1`.
    "rankCorr" => aggregate(|call| statistic(call, |rows: &Vec<[f64; 2]>| {
        let rows = without_nans(rows);
        let gaps = ranks(&rows, 0).0.into_iter().zip(ranks(&rows, 1).0).map(|(left, right)| (left - right).powi(2));
        let count = rows.len() as f64;
        1.0 - 6.0 * gaps.sum::<f64>() / (count * (count * count - 1.0))
    }));
};

#[derive(Default, State)]
struct TwoSamples([Powers<3>; 2]);

impl Summary<2> for TwoSamples {
    fn add(&mut self, [value, sample]: [f64; 2]) {
        self.0[usize::from(sample != 0.0)].add([value]);
    }

    fn merge(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(sample, other)| sample.merge(other));
    }
}

impl TwoSamples {
    fn difference(&self) -> f64 {
        self.0[0].mean() - self.0[1].mean()
    }
}

/// A value that follows Student's distribution around `expected`, if the null hypothesis holds.
struct Estimate {
    value: f64,
    expected: f64,
    error: f64,
    freedom: f64,
}

impl Estimate {
    fn new(value: f64, variance: f64, freedom: f64) -> Self {
        Self { value, expected: 0.0, error: variance.sqrt(), freedom }
    }

    fn chance_beyond(&self, t: f64) -> f64 {
        fisher_above(t * t, 1.0, self.freedom)
    }

    fn test(&self) -> (f64, f64) {
        let t = (self.value - self.expected) / self.error;
        if t.is_finite() { (t, self.chance_beyond(t)) } else { (f64::NAN, f64::NAN) }
    }

    /// Finds the critical value by halving the range of its angle, which is finite.
    fn test_with_interval(&self, level: f64) -> (f64, f64, f64, f64) {
        let (mut low, mut high) = (0.0, std::f64::consts::FRAC_PI_2);
        for _ in 0..64 {
            let middle = (low + high) / 2.0;
            *if self.chance_beyond(middle.tan()) > 1.0 - level { &mut low } else { &mut high } = middle;
        }
        let ((t, p), margin) = (self.test(), low.tan() * self.error);
        (t, p, self.value - margin, self.value + margin)
    }
}

fn confidence_level(call: &AggregateCall, index: usize) -> Result<Option<f64>> {
    let level = call.number_parameter(index)?;
    if level.is_some_and(|level| !(level > 0.0 && level < 1.0)) {
        bail!(BadArguments, "the confidence level of {} must be between 0 and 1", call.name());
    }
    Ok(level)
}

fn t_test<S: Summary<2>>(call: &AggregateCall, estimate: fn(&S) -> Estimate) -> Result<Aggregate> {
    const NAMES: [&str; 4] = ["t_statistic", "p_value", "confidence_interval_low", "confidence_interval_high"];
    call.expect_counts(0..=1, 2..=2)?;
    Ok(match confidence_level(call, 0)? {
        Some(level) => {
            summarize(call, move |kept| estimate(kept).test_with_interval(level))?.typed(named_floats(&NAMES))
        }
        None => summarize(call, move |kept| estimate(kept).test())?.typed(named_floats(&NAMES[..2])),
    })
}

#[derive(Default, State)]
struct OneSample {
    values: Powers<3>,
    expected: Option<f64>,
}

impl Summary<2> for OneSample {
    fn add(&mut self, [value, expected]: [f64; 2]) {
        self.values.add([value]);
        self.expected = Some(expected);
    }

    fn merge(&mut self, other: &Self) {
        self.values.merge(&other.values);
        self.expected = other.expected.or(self.expected);
    }
}

/// Like `studentTTest`, for one sample and the mean that it is expected to have.
/// Example: `studentTTestOneSample(number, 1) FROM numbers(3)` gives `(0,1)`.
#[aggregate]
fn student_t_test_one_sample(call: &AggregateCall) -> Result<Aggregate> {
    t_test(call, |OneSample { values, expected }| Estimate {
        expected: expected.unwrap_or(f64::NAN),
        ..Estimate::new(values.mean(), values.variance(1.0) / values.count(), values.count() - 1.0)
    })
}

/// The z-test of the means of two samples. The parameters are their known variances and a confidence level.
/// Example: `meanZTest(1, 1, 0.95)(number, number % 2).1 FROM numbers(4)` gives `-1`.
#[aggregate]
fn mean_z_test(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(3..=3, 2..=2)?;
    let (Some(first @ 0.0..), Some(second @ 0.0..), Some(level)) =
        (call.number_parameter(0)?, call.number_parameter(1)?, confidence_level(call, 2)?)
    else {
        bail!(BadArguments, "the variances of meanZTest must not be negative");
    };
    let test = summarize(call, move |samples: &TwoSamples| {
        let error = (first / samples.0[0].count() + second / samples.0[1].count()).sqrt();
        let (difference, margin) = (samples.difference(), error * normal_quantile((1.0 + level) / 2.0));
        let z = difference / error;
        (z, 2.0 * normal_below(-z.abs()), difference - margin, difference + margin)
    })?;
    Ok(test.typed(named_floats(&["z_statistic", "p_value", "confidence_interval_low", "confidence_interval_high"])))
}

/// Samples by their number, in its order.
#[derive(Default, State)]
struct ManySamples(Vec<(u64, Powers<3>)>);

impl ManySamples {
    fn sample(&mut self, number: u64) -> &mut Powers<3> {
        let index = self.0.binary_search_by_key(&number, |sample| sample.0).unwrap_or_else(|index| {
            self.0.insert(index, (number, Powers::default()));
            index
        });
        &mut self.0[index].1
    }
}

impl Summary<2> for ManySamples {
    fn add(&mut self, [value, number]: [f64; 2]) {
        self.sample(number as u64).add([value]);
    }

    fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(number, sample)| self.sample(*number).merge(sample));
    }
}

/// The one-way analysis of variance of values and the numbers of their groups: the F statistic and the p-value.
/// Example: `analysisOfVariance(number, number % 2) FROM numbers(3)` gives `(0,1)`.
#[aggregate(aliases = "anova")]
fn analysis_of_variance(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=0, 2..=2)?;
    call.expect(1, "an unsigned integer", crate::loops::is_unsigned)?;
    let test = statistic(call, |ManySamples(samples)| {
        let mut all = Powers::default();
        samples.iter().for_each(|(_, sample)| all.merge(sample));
        let between: f64 = samples.iter().map(|(_, one)| one.count() * (one.mean() - all.mean()).powi(2)).sum();
        let within: f64 = samples.iter().map(|(_, one)| one.scatter()).sum();
        let freedoms = (samples.len() as f64 - 1.0, all.count() - samples.len() as f64);
        let f = between / freedoms.0 / (within / freedoms.1);
        if f.is_finite() { (f, fisher_above(f, freedoms.0, freedoms.1)) } else { (f64::NAN, f64::NAN) }
    })?;
    Ok(test.typed(named_floats(&["f_statistic", "p_value"])))
}

fn without_nans(rows: &[[f64; 2]]) -> Vec<[f64; 2]> {
    rows.iter().copied().filter(|row| !row[0].is_nan() && !row[1].is_nan()).collect()
}

/// The rank of each row by one of its values, which ties share, and the share of the ranks' variance that ties leave.
fn ranks(rows: &[[f64; 2]], side: usize) -> (Vec<f64>, f64) {
    let mut order = Vec::from_iter(rows.iter().map(|row| row[side]).zip(0usize..));
    order.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
    let (mut ranks, mut before, mut lost) = (vec![0.0; rows.len()], 0.0, 0.0);
    for tied in order.chunk_by(|left, right| left.0 == right.0) {
        let count = tied.len() as f64;
        tied.iter().for_each(|&(_, row)| ranks[row] = before + (count + 1.0) / 2.0);
        (before, lost) = (before + count, lost + count.powi(3) - count);
    }
    (ranks, 1.0 - lost / (before.powi(3) - before))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Alternative {
    TwoSided,
    Greater,
    Less,
}

fn alternative(call: &AggregateCall) -> Result<Alternative> {
    Ok(match call.text_parameter(0)?.as_deref() {
        None | Some("two-sided") => Alternative::TwoSided,
        Some("greater") => Alternative::Greater,
        Some("less") => Alternative::Less,
        Some(other) => bail!(BadArguments, "the alternative must be 'two-sided', 'greater' or 'less', not `{other}`"),
    })
}

/// The rank test of Mann and Whitney: the U statistic and the p-value. The parameters are `'two-sided'`, `'greater'`
/// or `'less'`, and 0 for no continuity correction.
/// Example: `mannWhitneyUTest(number, number % 2).1 FROM numbers(10)` gives `10`.
#[aggregate]
fn mann_whitney_u_test(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=2, 2..=2)?;
    let (alternative, correction) =
        (alternative(call)?, if call.number_parameter(1)? == Some(0.0) { 0.0 } else { 0.5 });
    let test = summarize(call, move |rows: &Vec<[f64; 2]>| {
        let rows = without_nans(rows);
        let (ranks, untied) = ranks(&rows, 0);
        let own = ranks.iter().zip(&rows).filter(|(_, row)| row[1] == 0.0).map(|(rank, _)| rank);
        let (count, total) = (own.clone().count() as f64, rows.len() as f64);
        let pairs = count * (total - count);
        if pairs == 0.0 {
            bail!(BadArguments, "both samples of mannWhitneyUTest need a value");
        }
        let u = own.sum::<f64>() - count * (count + 1.0) / 2.0;
        let z = |u: f64| (u - pairs / 2.0 - correction) / (untied * pairs * (total + 1.0) / 12.0).sqrt();
        let p = match alternative {
            _ if untied == 0.0 => 1.0,
            Alternative::TwoSided => 2.0 * normal_below(-z(u.max(pairs - u)).abs()),
            Alternative::Greater => normal_below(-z(u)),
            Alternative::Less => normal_below(-z(pairs - u)),
        };
        Ok((u, p))
    })?;
    Ok(test.typed(named_floats(&["u_statistic", "p_value"])))
}

/// The test of Kolmogorov and Smirnov: the D statistic and the p-value. The parameters are `'two-sided'`, `'greater'`
/// or `'less'`, and `'exact'`, `'asymptotic'` or `'auto'`.
/// Example: `kolmogorovSmirnovTest(number, number % 2).1 FROM numbers(8)` gives `0.25`.
#[aggregate]
fn kolmogorov_smirnov_test(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=2, 2..=2)?;
    let alternative = alternative(call)?;
    let most_exact = match call.text_parameter(1)?.as_deref() {
        None | Some("auto") => 10_000,
        Some("exact") => usize::MAX,
        Some("asymp" | "asymptotic") => 0,
        Some(other) => bail!(BadArguments, "the method must be 'exact', 'asymptotic' or 'auto', not `{other}`"),
    };
    let test = summarize(call, move |rows: &Vec<[f64; 2]>| {
        let mut rows = without_nans(rows);
        rows.sort_unstable_by(|left, right| left[0].total_cmp(&right[0]));
        let first = rows.iter().filter(|row| row[1] == 0.0).count();
        let walk = Walk { sizes: [first, rows.len() - first], alternative };
        if walk.sizes.contains(&0) {
            bail!(BadArguments, "both samples of kolmogorovSmirnovTest need a value");
        }
        let (mut taken, mut widest) = ([0, 0], 0);
        for tied in rows.chunk_by(|left, right| left[0] == right[0]) {
            tied.iter().for_each(|row| taken[usize::from(row[1] != 0.0)] += 1);
            widest = widest.max(walk.gap(taken));
        }
        let d = widest as f64 / (walk.sizes[0] * walk.sizes[1]) as f64;
        let is_exact = walk.sizes.iter().all(|&size| size <= most_exact);
        Ok((d, if is_exact { walk.chance_of_reaching(widest)? } else { walk.limiting_chance(d) }))
    })?;
    Ok(test.typed(named_floats(&["d_statistic", "p_value"])))
}

/// Taking the values of two samples in their order, as a path across a grid.
struct Walk {
    sizes: [usize; 2],
    alternative: Alternative,
}

impl Walk {
    /// How far the samples' distributions lie apart, times the product of their sizes.
    fn gap(&self, taken: [usize; 2]) -> i64 {
        let lead = (taken[0] * self.sizes[1]) as i64 - (taken[1] * self.sizes[0]) as i64;
        match self.alternative {
            Alternative::TwoSided => lead.abs(),
            Alternative::Greater => lead,
            Alternative::Less => -lead,
        }
    }

    /// The share of all paths on which the gap gets this wide.
    fn chance_of_reaching(&self, widest: i64) -> Result<f64> {
        crate::arrays::scores::check_pairs(self.sizes[0], self.sizes[1])?;
        let mut shares = vec![0.0; self.sizes[1] + 1];
        for first in 0..=self.sizes[0] {
            for second in 0..=self.sizes[1] {
                let from_before = first as f64 * shares[second] + second as f64 * shares[second.max(1) - 1];
                let is_reached = self.gap([first, second]) >= widest;
                shares[second] = if is_reached { 1.0 } else { from_before / (first + second).max(1) as f64 };
            }
        }
        Ok(shares[self.sizes[1]])
    }

    /// Kolmogorov's series for two sides, and the approximation of Hodges for one.
    fn limiting_chance(&self, d: f64) -> f64 {
        let (small, large) = (self.sizes[0].min(self.sizes[1]) as f64, self.sizes[0].max(self.sizes[1]) as f64);
        let z = d * (small * large / (small + large)).sqrt();
        if self.alternative != Alternative::TwoSided {
            let correction = (large + 2.0 * small) / (small * large * (small + large)).sqrt() / 3.0;
            return (-2.0 * z * (z + correction)).exp();
        }
        let term = |k: i32| -2.0 * (-1f64).powi(k) * (-2.0 * (f64::from(k) * z).powi(2)).exp();
        if z < 0.1 { 1.0 } else { (1..100).map(term).sum::<f64>().min(1.0) }
    }
}
