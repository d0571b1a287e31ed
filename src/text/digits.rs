//! The decimal digits of integers, eight at a time and without a loop over them.

use column::{Native, Strings, View};

/// The least number that has more digits than a word has bytes.
const WORD: u64 = 100_000_000;
/// Makes each byte of a word, which is below ten, the character of that digit.
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// The eight digits of a number below [`WORD`], one in each byte, with the first at the low end.
#[inline(always)]
fn eight(number: u64) -> u64 {
    // Two look-ups take two thirds of the time of the multiplications that would find the digits.
    static FOURS: [u32; 10_000] = {
        let mut fours = [0; 10_000];
        let mut number = 0;
        while number < 10_000 {
            let digits =
                [(number / 1000) as u8, (number / 100 % 10) as u8, (number / 10 % 10) as u8, (number % 10) as u8];
            fours[number] = u32::from_le_bytes(digits);
            number += 1;
        }
        fours
    };
    let number = number as u32;
    u64::from(FOURS[(number / 10_000) as usize]) | u64::from(FOURS[(number % 10_000) as usize]) << 32
}

/// The text of a number below [`WORD`], padded with zero bytes, and its length.
#[inline(always)]
fn leading(number: u64) -> (u64, usize) {
    let digits = eight(number);
    let zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
    ((digits | ZEROS) >> (8 * zeros), 8 - zeros)
}

#[inline(always)]
fn append((text, len): (u64, usize), out: &mut Vec<u8>) {
    out.extend_from_slice(&text.to_le_bytes());
    out.truncate(out.len() - 8 + len);
}

#[inline]
pub fn write_digits(number: u64, out: &mut Vec<u8>) {
    if number < WORD {
        return append(leading(number), out);
    }
    let high = number / WORD;
    if high < WORD {
        append(leading(high), out);
    } else {
        append(leading(high / WORD), out);
        append((eight(high % WORD) | ZEROS, 8), out);
    }
    append((eight(number % WORD) | ZEROS, 8), out);
}

/// The most places that [`write_places`] takes.
pub const MAX_PLACES: u8 = 7;

/// Writes the point and the places of a fraction of 10⁷, without trailing zeros. Zero gives nothing.
#[inline]
pub fn write_places(fraction: u64, out: &mut Vec<u8>) {
    let digits = eight(fraction);
    append(((digits | ZEROS) & !0xff | u64::from(b'.'), 8 - digits.leading_zeros() as usize / 8), out);
}

/// The text of each integer, if all of them fit within their views.
pub fn inline_digits<T: Native + Ord>(integers: &[T]) -> Option<Strings> {
    let (least, greatest) = column::kernels::min_max_of(integers)?;
    let fits = |integer: T| (0..10i128.pow(Strings::INLINE as u32)).contains(&integer.to_i128());
    let views = || column::simd::collect(integers.len(), |row| view(integers[row].to_i128() as u64));
    (fits(least) && fits(greatest)).then(|| Strings::new(views(), []))
}

#[inline(always)]
fn view(number: u64) -> View {
    if number < WORD {
        let (text, len) = leading(number);
        return Strings::inline_view(len, text, 0);
    }
    let (high, len) = leading(number / WORD);
    let low = eight(number % WORD) | ZEROS;
    Strings::inline_view(len + 8, high | low << (8 * len), (low >> (64 - 8 * len)) as u32)
}

/// The number that eight digits spell. `None` if any is not a digit.
#[inline(always)]
pub fn parse_eight(text: [u8; 8]) -> Option<u64> {
    let digits = u64::from_le_bytes(text) ^ ZEROS;
    let are_digits = (digits | digits.wrapping_add(0x0606_0606_0606_0606)) & 0xf0f0_f0f0_f0f0_f0f0 == 0;
    are_digits.then(|| {
        // Neighbouring digits, then pairs and then fours are joined side by side.
        let pairs = (10 * digits + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (100 * pairs + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        10_000 * (fours & 0xffff) + (fours >> 32)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_those_of_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        let powers = (0..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]);
        for number in powers.chain((0..5000).map(|_| random.u64(..) >> random.u32(..64))) {
            let expected = number.to_string().into_bytes();
            let mut written = Vec::new();
            write_digits(number, &mut written);
            assert_eq!(written, expected);
            let view = (expected.len() <= Strings::INLINE).then(|| Strings::from_iter([&expected]).views()[0]);
            assert_eq!(inline_digits(&[number]).map(|texts| texts.views()[0]), view);
        }
    }

    #[test]
    fn eight_digits_are_read_only_if_all_are_digits() {
        assert_eq!([*b"90817263", *b"99999999"].map(parse_eight), [Some(90_817_263), Some(99_999_999)]);
        for (place, byte) in (0..8).flat_map(|place| (0..=u8::MAX).map(move |byte| (place, byte))) {
            let mut text = *b"09090909";
            text[place] = byte;
            assert_eq!(parse_eight(text).is_some(), byte.is_ascii_digit());
        }
    }
}
