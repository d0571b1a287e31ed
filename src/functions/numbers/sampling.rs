//! Drawing a value of a distribution. Each takes a time that grows at most with the logarithm of its parameters.

use fastrand::Rng;

/// Up to this many events are drawn one by one.
const FEW_EVENTS: u64 = 16;

/// By the method of Box and Muller.
pub fn normal(random: &mut Rng) -> f64 {
    (2.0 * exponential(random)).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

pub fn exponential(random: &mut Rng) -> f64 {
    -(1.0 - random.f64()).ln()
}

/// By the method of Marsaglia and Tsang. `shape` is finite and above 0.
pub fn gamma(random: &mut Rng, shape: f64) -> f64 {
    if shape < 1.0 {
        return gamma(random, shape + 1.0) * random.f64().powf(1.0 / shape);
    }
    let middle = shape - 1.0 / 3.0;
    loop {
        let deviation = normal(random);
        let cube = (1.0 + deviation / (9.0 * middle).sqrt()).powi(3);
        if cube > 0.0 && -exponential(random) < deviation * deviation / 2.0 + middle * (1.0 - cube + cube.ln()) {
            return middle * cube;
        }
    }
}

pub fn chi_squared(random: &mut Rng, freedom: f64) -> f64 {
    2.0 * gamma(random, freedom / 2.0)
}

/// Each step draws the median of the trials' uniform values, which settles half of them.
pub fn binomial(random: &mut Rng, trials: u64, chance: f64) -> u64 {
    if trials <= FEW_EVENTS {
        return (0..trials).filter(|_| random.f64() < chance).count() as u64;
    }
    let lower = trials / 2 + 1;
    let upper = trials - lower;
    let below = gamma(random, lower as f64);
    match below / (below + gamma(random, upper as f64 + 1.0)) {
        median if median >= chance => binomial(random, lower - 1, chance / median),
        median => lower + binomial(random, upper, (chance - median) / (1.0 - median)),
    }
}

/// Counts the events that come within a time of `mean`. Each step draws when a late one of them comes.
pub fn poisson(random: &mut Rng, mean: f64) -> u64 {
    if mean <= FEW_EVENTS as f64 {
        let times = (0..).scan(0.0, |time, _| {
            *time += exponential(random);
            Some(*time)
        });
        return times.take_while(|&time| time < mean).count() as u64;
    }
    let events = (mean * 7.0 / 8.0) as u64;
    match gamma(random, events as f64) {
        time if time < mean => events + poisson(random, mean - time),
        time => binomial(random, events - 1, mean / time),
    }
}
