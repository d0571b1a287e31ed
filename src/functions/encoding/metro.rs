//! MetroHash64 in its first published variant, which ClickHouse has and no crate offers.

use std::num::Wrapping;

use super::words::{Word, rotate, word};

const FACTORS: [Word; 4] = [Wrapping(0xc83a_91e1), Wrapping(0x8648_dbdb), Wrapping(0x7bde_c03b), Wrapping(0x2f58_70a5)];

pub fn metro(bytes: &[u8]) -> u64 {
    let [k0, k1, k2, k3] = FACTORS;
    let mut hash = k2 * k0 + Wrapping(bytes.len() as u64);
    let (blocks, mut rest) = bytes.as_chunks::<32>();
    if !blocks.is_empty() {
        let mut lanes = [hash; 4];
        for block in blocks {
            for (lane, bytes) in block.as_chunks::<8>().0.iter().enumerate() {
                lanes[lane] = rotate(lanes[lane] + word(bytes) * FACTORS[lane], 29) + lanes[lane ^ 2];
            }
        }
        let [mut a, mut b, mut c, mut d] = lanes;
        c ^= rotate((a + d) * k0 + b, 33) * k1;
        d ^= rotate((b + c) * k1 + a, 33) * k0;
        a ^= rotate((a + c) * k0 + d, 33) * k1;
        b ^= rotate((b + d) * k1 + c, 33) * k0;
        hash += a ^ b;
    }
    if let Some(pair) = rest.split_off(..16) {
        let mut a = rotate(hash + word(&pair[..8]) * k0, 33) * k1;
        let b = rotate(hash + word(&pair[8..]) * k1, 33) * k2;
        a ^= rotate(a * k0, 35) + b;
        hash += b ^ (rotate(b * k3, 35) + a);
    }
    for (length, rotation) in [(8, 33), (4, 15), (2, 13), (1, 25)] {
        if let Some(bytes) = rest.split_off(..length) {
            hash += word(bytes) * k3;
            hash ^= rotate(hash, rotation) * k1;
        }
    }
    hash = (hash ^ rotate(hash, 33)) * k0;
    (hash ^ rotate(hash, 33)).0
}
