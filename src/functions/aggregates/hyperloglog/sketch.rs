//! A set of hashes while they are few, and then the registers of Flajolet's HyperLogLog.

use expr::State;

use super::bias::bias;
use crate::aggregates::hash_set::HashSet;

/// What all sketches of one call share.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// So many low bits of a hash pick its register.
    pub precision: u32,
    /// 32 or 64. A short hash is repeated in the upper half, where the set looks.
    pub hash_bits: u32,
    pub max_exact: usize,
}

impl Shape {
    #[inline(always)]
    fn raise(&self, registers: &mut [u8], hash: u64) {
        let rank = (hash >> self.precision).trailing_zeros().min(self.hash_bits - self.precision) + 1;
        let register = &mut registers[hash as usize & ((1 << self.precision) - 1)];
        *register = (*register).max(rank as u8);
    }
}

/// One of the two is empty.
#[derive(Default, State)]
pub struct Sketch {
    exact: HashSet<u64>,
    /// The highest rank that each has seen, which is one more than the trailing zeros of the rest of a hash.
    registers: Vec<u8>,
}

impl Sketch {
    #[inline(always)]
    pub fn insert(&mut self, hash: u64, shape: &Shape) {
        if self.registers.is_empty() {
            self.exact.insert(hash);
            if self.exact.len() > shape.max_exact {
                self.use_registers(shape);
            }
        } else {
            shape.raise(&mut self.registers, hash);
        }
    }

    pub fn insert_all(&mut self, mut hashes: &[u64], shape: Shape) {
        while self.registers.is_empty()
            && let Some(&hash) = hashes.split_off_first()
        {
            self.insert(hash, &shape);
        }
        let registers = &mut self.registers[..];
        // Newer instruction sets count zeros and shift by a variable in one step each.
        column::vectorize!(_ => {
            for &hash in hashes {
                shape.raise(registers, hash);
            }
        });
    }

    #[cold]
    fn use_registers(&mut self, shape: &Shape) {
        self.registers.resize(1 << shape.precision, 0);
        std::mem::take(&mut self.exact).keys().for_each(|hash| self.insert(hash, shape));
    }

    pub fn merge(&mut self, other: &Self, shape: &Shape) {
        if !other.registers.is_empty() {
            self.use_registers(shape);
            self.registers.iter_mut().zip(&other.registers).for_each(|(own, other)| *own = (*own).max(*other));
        }
        if self.registers.is_empty() {
            self.exact.merge(&other.exact);
            if self.exact.len() > shape.max_exact {
                self.use_registers(shape);
            }
        } else {
            other.exact.keys().for_each(|hash| self.insert(hash, shape));
        }
    }

    /// While many registers are empty, their number tells more than the raw estimate, which is too high.
    pub fn count(&self, shape: &Shape) -> u64 {
        const MEASURED_PRECISION: u32 = 17;
        const MAX_LINEAR_COUNT: f64 = 177_700.0;
        if self.registers.is_empty() {
            return self.exact.len() as u64;
        }
        let mut with_rank = [0_u32; 256];
        self.registers.iter().for_each(|&rank| with_rank[usize::from(rank)] += 1);
        let size = self.registers.len() as f64;
        let inverses = with_rank.iter().rfold(0.0, |sum, &count| sum / 2.0 + f64::from(count));
        let raw = 0.7213 / (1.0 + 1.079 / size) * size * size / inverses;
        let linear = (with_rank[0] > 0).then(|| size * (size.ln() - f64::from(with_rank[0]).ln()));
        let estimate = match (shape.precision, linear) {
            (MEASURED_PRECISION, Some(linear @ ..MAX_LINEAR_COUNT)) => linear,
            (MEASURED_PRECISION, _) if raw <= 5.0 * size => raw - bias(raw),
            (_, Some(linear)) if raw <= 2.5 * size => linear,
            _ => raw,
        };
        estimate.round() as u64
    }
}
