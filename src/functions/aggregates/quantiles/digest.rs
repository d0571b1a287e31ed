//! Dunning's t-digest: neighbouring values are merged into centroids, which stay small towards both ends.

use base::Result;
use column::{DataType, Value};
use expr::aggregate::AggregateCall;
use expr::{Aggregate, State};

use super::{Keys, Request, Sketch, interpolate};

#[derive(Clone, Copy, State)]
struct Centroid {
    mean: f64,
    weight: f64,
}

#[derive(Clone, Default, State)]
struct Digest {
    centroids: Vec<Centroid>,
    /// How many have come since the last compression.
    uncompressed: u32,
}

impl Digest {
    fn push(&mut self, centroid: Centroid) {
        const MAX_UNCOMPRESSED: u32 = 2048;
        self.centroids.push(centroid);
        self.uncompressed = self.uncompressed.saturating_add(1);
        if self.uncompressed > MAX_UNCOMPRESSED {
            self.compress();
        }
    }

    fn total(&self) -> f64 {
        self.centroids.iter().map(|centroid| centroid.weight).sum()
    }

    fn compress(&mut self) {
        const ERROR: f64 = 0.01;
        self.centroids.sort_unstable_by(|left, right| left.mean.total_cmp(&right.mean));
        let share_of_one = self.total().recip();
        let mut before = 0.0;
        let room = |middle: f64| 4.0 * ERROR * middle * (1.0 - middle * share_of_one);
        self.centroids.dedup_by(|next, held| {
            let weight = held.weight + next.weight;
            let fits = weight <= room(before + held.weight / 2.0).min(room(before + weight - next.weight / 2.0));
            if fits && (held.mean == next.mean || held.mean.is_finite() && next.mean.is_finite()) {
                *held = Centroid { mean: interpolate(held.mean, next.mean, next.weight / weight), weight };
                return true;
            }
            before += held.weight;
            false
        });
        self.uncompressed = 0;
    }

    /// Interpolates between the middles of centroids, but not within a single value.
    fn quantile(&self, level: f64) -> f64 {
        let wanted = level * self.total();
        let mut before = 0.0;
        let inset = |centroid: Centroid| if centroid.weight == 1.0 { 1.0 } else { centroid.weight / 2.0 };
        for &[low, high] in self.centroids.array_windows() {
            let (start, end) = (before + inset(low), before + low.weight + high.weight - inset(high));
            if wanted <= start {
                return low.mean;
            } else if wanted < end {
                return interpolate(low.mean, high.mean, (wanted - start) / (end - start));
            }
            before += low.weight;
        }
        self.centroids.last().map_or(f64::NAN, |last| last.mean)
    }
}

impl Sketch for Digest {
    fn add(&mut self, key: i128, weight: u64) {
        if weight > 0 {
            self.push(Centroid { mean: Keys::of_float(key), weight: weight as f64 });
        }
    }

    fn merge(&mut self, other: &Self) {
        other.centroids.iter().for_each(|&centroid| self.push(centroid));
    }
}

pub(super) fn bind(call: &AggregateCall) -> Result<Aggregate> {
    let request = Request::new(call, 0)?.in_floats();
    call.expect(0, "an integer, a float, a date or a DateTime", |given| !given.is_decimal() && given.scale() == 0)?;
    request.bind(request.between(DataType::FLOAT32), |digest: &Digest, levels| {
        let mut digest = Some(digest).filter(|digest| !digest.centroids.is_empty())?.clone();
        digest.compress();
        Some(levels.iter().map(|&level| Value::Float(digest.quantile(level))).collect())
    })
}
