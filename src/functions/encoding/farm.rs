//! FarmHash. The `farmhash` crate gives other values than Google's for any length that is a multiple of 64.

use std::num::Wrapping;

use super::words::{Word, rotate, word};

const K0: Word = Wrapping(0xc3a5_c85c_97cb_3127);
const K1: Word = Wrapping(0xb492_b66f_be98_f273);
const K2: Word = Wrapping(0x9ae1_6a3b_2f90_404f);

/// For longer strings `Hash64` has other methods, which depend on the processor.
pub const MAX_HASHED_BYTES: usize = 256;

/// `Hash64` of at most [`MAX_HASHED_BYTES`].
pub fn hash(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    let factors = |less| (K2 - Wrapping(less), K2 - Wrapping(less) + Wrapping(2 * length as u64));
    let of_32 = |start: usize, factor: Word, seeds: [Word; 2]| {
        let (u, v) = spread(&bytes[start..start + 32], K1, factor);
        let a = shift_mix(((u + seeds[0]) ^ (v + seeds[1])) * factor);
        shift_mix(((v + seeds[1]) ^ a) * factor)
    };
    let unseeded = [Wrapping(0); 2];
    match length {
        33..=64 => {
            let (first, last) = factors(30);
            ((of_32(length - 32, last, unseeded) * last + of_32(0, first, unseeded)) * last).0
        }
        65..=96 => {
            let (first, last) = factors(114);
            let seeds = [of_32(0, first, unseeded), of_32(32, last, unseeded)];
            ((of_32(length - 32, last, seeds) * Wrapping(9) + (seeds[0] >> 17) + (seeds[1] >> 21)) * last).0
        }
        _ => fingerprint(bytes),
    }
}

/// `Fingerprint64`, which is the same everywhere.
pub fn fingerprint(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    let factor = K2 + Wrapping(2 * length as u64);
    let hash = match length {
        0 => K2,
        1..4 => {
            let [first, middle, last] = [0, length / 2, length - 1].map(|at| u64::from(bytes[at]));
            shift_mix((Wrapping(first + (middle << 8)) * K2) ^ (Wrapping(length as u64 + (last << 2)) * K0)) * K2
        }
        4..8 => join(Wrapping(length as u64) + (word(&bytes[..4]) << 3), word(&bytes[length - 4..]), factor),
        8..=16 => {
            let (a, b) = (word(bytes) + K2, word(&bytes[length - 8..]));
            join(rotate(b, 37) * factor + a, (rotate(a, 25) + b) * factor, factor)
        }
        17..=32 => {
            let (u, v) = spread(bytes, K1, factor);
            join(u, v, factor)
        }
        33..=64 => {
            let (u, v) = spread(bytes, K2, factor);
            let (e, f) = (word(&bytes[16..]) * factor, word(&bytes[24..]));
            let g = (u + word(&bytes[length - 32..])) * factor;
            let h = (join(u, v, factor) + word(&bytes[length - 24..])) * factor;
            join(rotate(e + f, 43) + rotate(g, 30) + h, e + rotate(f + word(bytes) * K2, 18) + g, factor)
        }
        _ => of_blocks(bytes),
    };
    hash.0
}

/// What is carried from one block of 64 bytes to the next.
struct State {
    x: Word,
    y: Word,
    z: Word,
    v: [Word; 2],
    w: [Word; 2],
}

impl State {
    #[inline(always)]
    fn absorb(self, block: &[u8], factor: Word, weight: Word) -> Self {
        let Self { x, y, z, v, w } = self;
        let at = |index: usize| word(&block[8 * index..]);
        let half = |first: usize, a: Word, b: Word| {
            let a = a + at(first);
            let sum = a + at(first + 1) + at(first + 2);
            [sum + at(first + 3), rotate(b + a + at(first + 3), 21) + rotate(sum, 44) + a]
        };
        let x = (rotate(x + y + v[0] + at(1), 37) * factor) ^ (w[1] * weight);
        let y = rotate(y + v[1] + at(6), 42) * factor + v[0] * weight + at(5);
        let z = rotate(z + w[0], 33) * factor;
        Self { x: z, y, z: x, v: half(0, v[1] * factor, x + w[0]), w: half(4, z + w[1], y + at(2)) }
    }
}

fn of_blocks(bytes: &[u8]) -> Word {
    const SEED: Word = Wrapping(81);
    let y = SEED * K1 + Wrapping(113);
    let z = shift_mix(y * K2 + Wrapping(113)) * K2;
    let first = State { x: SEED * K2 + word(bytes), y, z, v: Default::default(), w: Default::default() };
    let (blocks, rest) = bytes[..bytes.len() - 1].as_chunks::<64>();
    let mut state = blocks.iter().fold(first, |state, block| state.absorb(block, K1, Wrapping(1)));
    // The last block is the last 64 bytes, and so may overlap the one before.
    let factor = K1 + ((state.z & Wrapping(0xff)) << 1);
    state.w[0] += rest.len() as u64;
    state.v[0] += state.w[0];
    state.w[0] += state.v[0];
    let State { x, y, z, v, w } = state.absorb(&bytes[bytes.len() - 64..], factor, Wrapping(9));
    join(join(v[0], w[0], factor) + shift_mix(y) * K0 + z, join(v[1], w[1], factor) + x, factor)
}

/// Two words from the first 16 bytes and the last 16.
#[inline(always)]
fn spread(bytes: &[u8], first_factor: Word, factor: Word) -> (Word, Word) {
    let (a, b) = (word(bytes) * first_factor, word(&bytes[8..]));
    let (c, d) = (word(&bytes[bytes.len() - 8..]) * factor, word(&bytes[bytes.len() - 16..]));
    (rotate(a + b, 43) + rotate(c, 30) + d * K2, a + rotate(b + K2, 18) + c)
}

fn join(left: Word, right: Word, factor: Word) -> Word {
    shift_mix((right ^ shift_mix((left ^ right) * factor)) * factor) * factor
}

fn shift_mix(bits: Word) -> Word {
    bits ^ bits >> 47
}
