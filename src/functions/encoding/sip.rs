//! SipHash-2-4. ClickHouse folds its final state into 128 bits in a way of its own, which no crate offers.

pub type Key = [u64; 2];

/// The usual 64-bit hash, with a key of zeros.
pub fn sip64(bytes: &[u8]) -> u64 {
    let (low, high) = sip(bytes);
    low ^ high
}

pub fn sip(bytes: &[u8]) -> (u64, u64) {
    sip_keyed([0; 2], bytes)
}

/// The two halves of the final state, whose exclusive or is the usual 64-bit hash.
#[inline]
pub fn sip_keyed(key: Key, bytes: &[u8]) -> (u64, u64) {
    let mut state = absorb(key, 0, bytes);
    state[2] ^= 0xff;
    state = round(round(round(round(state))));
    (state[0] ^ state[1], state[2] ^ state[3])
}

/// The 128-bit hash as the authors of SipHash define it.
pub fn sip_reference(key: Key, bytes: &[u8]) -> (u64, u64) {
    let mut state = absorb(key, 0xee, bytes);
    let mut squeeze = |index: usize, mark: u64| {
        state[index] ^= mark;
        state = round(round(round(round(state))));
        state[0] ^ state[1] ^ state[2] ^ state[3]
    };
    (squeeze(2, 0xee), squeeze(1, 0xdd))
}

/// The state after all of `bytes`. `variant` keeps the hashes of different widths apart.
#[inline(always)]
fn absorb([first, second]: Key, variant: u64, bytes: &[u8]) -> [u64; 4] {
    let mut state = [
        0x736f_6d65_7073_6575 ^ first,
        0x646f_7261_6e64_6f6d ^ second ^ variant,
        0x6c79_6765_6e65_7261 ^ first,
        0x7465_6462_7974_6573 ^ second,
    ];
    let (words, rest) = bytes.as_chunks::<8>();
    let mut last = [0, 0, 0, 0, 0, 0, 0, bytes.len() as u8];
    last[..rest.len()].copy_from_slice(rest);
    for word in words.iter().chain([&last]).map(|&word| u64::from_le_bytes(word)) {
        state[3] ^= word;
        state = round(round(state));
        state[0] ^= word;
    }
    state
}

#[inline(always)]
fn round([a, b, c, d]: [u64; 4]) -> [u64; 4] {
    let a = a.wrapping_add(b);
    let c = c.wrapping_add(d);
    let b = b.rotate_left(13) ^ a;
    let d = d.rotate_left(16) ^ c;
    let a = a.rotate_left(32).wrapping_add(d);
    let c = c.wrapping_add(b);
    [a, b.rotate_left(17) ^ c, c.rotate_left(32), d.rotate_left(21) ^ a]
}
