//! Numbers as text.

use column::literal::{write_float, write_with_point};
use column::{Native, Primitive, power_of_ten};

use crate::digits::{MAX_PLACES, parse_eight, write_digits, write_places};

#[inline]
pub fn write_number<T: Native>(number: T, out: &mut Vec<u8>) {
    if !T::PRIMITIVE.is_float() && size_of::<T>() <= 8 {
        write_sign(number.to_i128() < 0, out);
        return write_digits(number.to_i128().unsigned_abs() as u64, out);
    }
    if T::PRIMITIVE == Primitive::Float64 && write_short_float(number.to_f64(), out) {
        return;
    }
    let mut digits = itoa::Buffer::new();
    let text = match T::PRIMITIVE {
        Primitive::Float32 => return write_float(number.to_f64() as f32, out),
        Primitive::Float64 => return write_float(number.to_f64(), out),
        Primitive::UInt128 => digits.format(number.to_i128() as u128),
        _ => digits.format(number.to_i128()),
    };
    out.extend_from_slice(text.as_bytes());
}

/// It does not branch, since the signs of hashes and differences cannot be foreseen.
#[inline(always)]
fn write_sign(is_negative: bool, out: &mut Vec<u8>) {
    out.push(b'-');
    out.truncate(out.len() - usize::from(!is_negative));
}

/// Writes a float that has at most eight digits before the point and six after it, as prices and measures do. No two
/// decimals of so few digits are the same float, so one that reads back as it is the shortest.
#[inline]
fn write_short_float(number: f64, out: &mut Vec<u8>) -> bool {
    const UNIT: u64 = 1_000_000;
    let scaled = (number.abs().min(1e8) * UNIT as f64 + 0.5) as i64;
    if scaled as f64 / UNIT as f64 != number.abs() {
        return false;
    }
    write_sign(number.is_sign_negative(), out);
    write_digits(scaled as u64 / UNIT, out);
    write_places(10 * (scaled as u64 % UNIT), out);
    true
}

/// Writes `scaled` divided by ten to the power of `scale`, without trailing zeros.
pub fn write_decimal(scaled: i128, scale: u8, out: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let digits = match u64::try_from(scaled.unsigned_abs()) {
        Ok(narrow) if scale <= MAX_PLACES => {
            let unit = power_of_ten(scale) as u64;
            write_sign(scaled < 0, out);
            write_digits(narrow / unit, out);
            return write_places(narrow % unit * power_of_ten(MAX_PLACES - scale) as u64, out);
        }
        Ok(narrow) => buffer.format(narrow),
        Err(_) => buffer.format(scaled.unsigned_abs()),
    };
    write_with_point(scaled < 0, digits, scale, out);
}

#[inline]
pub(crate) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

/// The value of a run of digits modulo 2^128, and whether that is exact.
#[inline]
fn magnitude(digits: &[u8]) -> Option<(u128, bool)> {
    let (head, tail) = digits.split_at(digits.len().min(19));
    let (eights, rest) = head.as_chunks();
    let mut narrow = 0u64;
    for &eight in eights {
        narrow = narrow * 100_000_000 + parse_eight(eight)?;
    }
    for &digit in rest {
        narrow = narrow * 10 + u64::from(digit.is_ascii_digit().then(|| digit - b'0')?);
    }
    let mut number = u128::from(narrow);
    let mut exact = true;
    for &digit in tail {
        let digit = u128::from(digit.is_ascii_digit().then(|| digit - b'0')?);
        exact &= number.checked_mul(10).and_then(|tens| tens.checked_add(digit)).is_some();
        number = number.wrapping_mul(10).wrapping_add(digit);
    }
    (!digits.is_empty()).then_some((number, exact))
}

/// Reads a number that `T` can hold.
#[inline]
pub fn parse_exact<T: Native>(text: &[u8]) -> Option<T> {
    if T::PRIMITIVE.is_float() {
        return parse_float(text);
    }
    let (negative, digits) = split_sign(text);
    let (number, exact) = magnitude(digits)?;
    let most = u128::MAX >> (128 - 8 * size_of::<T>() + usize::from(T::PRIMITIVE.is_signed()));
    let limit = if !negative {
        most
    } else if T::PRIMITIVE.is_signed() {
        most + 1
    } else {
        0
    };
    (exact && number <= limit).then(|| T::from_i128(if negative { number.wrapping_neg() } else { number } as i128))
}

/// Reads a number as `toInt8` and its kin do: an integer that is too large wraps around.
#[inline]
pub fn parse_wrapping<T: Native>(text: &[u8]) -> Option<T> {
    if T::PRIMITIVE.is_float() {
        return parse_float(text);
    }
    let (negative, digits) = split_sign(text);
    let (number, _) = magnitude(digits).filter(|_| !negative || T::PRIMITIVE.is_signed())?;
    Some(T::from_i128(if negative { number.wrapping_neg() } else { number } as i128))
}

#[inline]
pub fn parse_float<T: Native>(text: &[u8]) -> Option<T> {
    if T::PRIMITIVE == Primitive::Float32 {
        fast_float2::parse::<f32, _>(text).ok().map(|number| T::from_f64(number.into()))
    } else {
        fast_float2::parse(text).ok().map(T::from_f64)
    }
}

/// Like [`parse_float`], but an exponent must not take the number to infinity or to zero.
#[inline]
pub fn parse_float_in_range(text: &[u8]) -> Option<f64> {
    let float = parse_float::<f64>(text)?;
    let mut mantissa = text.iter().take_while(|byte| !matches!(byte, b'e' | b'E'));
    let is_lost = (float == 0.0 || float.is_infinite()) && mantissa.any(|byte| matches!(byte, b'1'..=b'9'));
    (!is_lost).then_some(float)
}

/// Reads a number of at most `precision` digits, scaled by ten to the power of `scale`. Further places are dropped.
pub fn parse_decimal(text: &[u8], precision: u8, scale: u8) -> Option<i128> {
    let (negative, mut digits) = scaled_digits(text, scale)?;
    let scaled = digits.try_fold(0i128, |number, digit| number.checked_mul(10)?.checked_add((digit - b'0').into()))?;
    (scaled < power_of_ten(precision)).then_some(if negative { -scaled } else { scaled })
}

/// Whether a number is negative, and its digits up to `scale` places after the point.
#[inline]
pub(crate) fn scaled_digits(text: &[u8], scale: u8) -> Option<(bool, impl Iterator<Item = u8>)> {
    let (negative, text) = split_sign(text);
    let (mantissa, exponent) = match text.iter().position(|byte| matches!(byte, b'e' | b'E')) {
        Some(at) => (&text[..at], i64::from(parse_exact::<i16>(&text[at + 1..])?)),
        None => (text, 0),
    };
    let (whole, fraction) = match memchr::memchr(b'.', mantissa) {
        Some(at) => (&mantissa[..at], &mantissa[at + 1..]),
        None => (mantissa, &[][..]),
    };
    let digits = whole.iter().chain(fraction);
    if whole.len() + fraction.len() == 0 || !digits.clone().all(u8::is_ascii_digit) {
        return None;
    }
    let kept = (whole.len() as i64 + exponent + i64::from(scale)).max(0) as usize;
    Some((negative, digits.copied().chain(std::iter::repeat(b'0')).take(kept)))
}

pub fn parse_bool(text: &[u8]) -> Option<bool> {
    let is_one_of = |words: &[&str]| words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(text));
    if is_one_of(&["true", "1", "t", "yes", "y", "on", "enable", "enabled"]) {
        return Some(true);
    }
    is_one_of(&["false", "0", "f", "no", "n", "off", "disable", "disabled"]).then_some(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(write: impl FnOnce(&mut Vec<u8>)) -> String {
        let mut out = Vec::new();
        write(&mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn floats_are_spelled_as_in_clickhouse() {
        for text in
            ["1e21", "100000000000000000000", "-12345678901234568", "1e-7", "-0.0000015", "-0", "2", "nan", "-inf"]
        {
            assert_eq!(written(|out| write_number(parse_float::<f64>(text.as_bytes()).unwrap(), out)), text);
        }
        assert_eq!(written(|out| write_number(1.5e14_f32, out)), "150000000000000");
    }

    #[test]
    fn a_short_float_has_the_shortest_digits() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let most = power_of_ten(random.u8(..17));
            let number = random.i128(-most..=most) as f64 / power_of_ten(random.u8(..9)) as f64;
            let shortest = written(|out| write_float(number, out));
            assert_eq!(written(|out| write_number(number, out)), shortest);
        }
    }

    #[test]
    fn integers_are_checked_or_wrap() {
        assert_eq!(
            ["-128", "128", "", "1x"].map(|text| parse_exact::<i8>(text.as_bytes())),
            [Some(-128), None, None, None]
        );
        assert_eq!(parse_exact::<u128>(u128::MAX.to_string().as_bytes()), Some(u128::MAX));
        assert_eq!((parse_wrapping::<u8>(b"300"), parse_wrapping::<u8>(b"-1")), (Some(44), None));
    }

    #[test]
    fn decimals_read_back() {
        for (text, expected) in
            [("1.239", "1.23"), ("-.05", "-0.05"), ("1e2", "100"), ("0.10", "0.1"), ("15e-3", "0.01")]
        {
            assert_eq!(written(|out| write_decimal(parse_decimal(text.as_bytes(), 5, 2).unwrap(), 2, out)), expected);
        }
        assert_eq!(parse_decimal(b"1000", 5, 2), None);
    }
}
