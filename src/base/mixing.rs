//! MurmurHash3's finalizer, which spreads the bits of a number and can be undone.

#[inline(always)]
pub fn mix(bits: u64) -> u64 {
    multiply(bits, [0xff51_afd7_ed55_8ccd, 0xc4ce_b9fe_1a85_ec53])
}

/// Its factors are the inverses of those of [`mix`], modulo 2⁶⁴.
pub fn unmix(bits: u64) -> u64 {
    multiply(bits, [0x9cb4_b2f8_1293_37db, 0x4f74_430c_22a5_4005])
}

#[inline(always)]
fn multiply(bits: u64, [first, second]: [u64; 2]) -> u64 {
    let bits = (bits ^ bits >> 33).wrapping_mul(first);
    let bits = (bits ^ bits >> 33).wrapping_mul(second);
    bits ^ bits >> 33
}
