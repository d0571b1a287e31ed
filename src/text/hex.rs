//! Hexadecimal digits.

use column::simd::collect;
use column::{Buffer, vectorize};

/// Two digits for each byte. `ten` is `b'A'` or `b'a'`.
#[inline]
pub fn write_hex(bytes: &[u8], ten: u8, out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + 2 * bytes.len(), 0);
    for (digits, byte) in out[start..].as_chunks_mut().0.iter_mut().zip(bytes) {
        *digits = pair(*byte, ten).to_le_bytes();
    }
}

/// Like [`write_hex`] in capitals, for the bytes of a whole column.
pub fn capital_digits(bytes: &[u8]) -> Buffer {
    Buffer::from_vec(vectorize!(_ => collect(bytes.len(), |at| pair(bytes[at], b'A'))))
}

#[inline(always)]
fn pair(byte: u8, ten: u8) -> u16 {
    let digit = |value: u8| value + if value < 10 { b'0' } else { ten - 10 };
    u16::from_le_bytes([digit(byte >> 4), digit(byte & 15)])
}

/// A byte for each pair of digits of a whole column. What is no digit counts as [`hex_value`] says.
pub fn spelled_bytes(digits: &[u8]) -> Buffer {
    // Vector instructions can compare, where they could not look up.
    let value = |digit: u8| match (digit.wrapping_sub(b'0'), (digit | 0x20).wrapping_sub(b'a')) {
        (number @ ..10, _) => number,
        (_, letter @ ..6) => letter + 10,
        _ => u8::MAX,
    };
    let pairs = digits.as_chunks::<2>().0;
    Buffer::from_vec(vectorize!(_ => collect(pairs.len(), |at| value(pairs[at][0]) << 4 | value(pairs[at][1]))))
}

/// All bits are set if it is no digit.
#[inline]
pub fn hex_value(digit: u8) -> u8 {
    const VALUES: [u8; 256] = {
        let mut values = [u8::MAX; 256];
        let mut digit = 0u8;
        while digit.is_ascii() {
            if let Some(value) = (digit as char).to_digit(16) {
                values[digit as usize] = value as u8;
            }
            digit += 1;
        }
        values
    };
    VALUES[digit as usize]
}
