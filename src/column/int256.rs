//! Numbers of 256 bits.
//!
//! They are rare, so they have no [`Primitive`] that every kernel would be compiled for. A column holds each as a
//! string that sorts as the number does, whatever its type, and is computed on as a [`Big`].

use bnum::cast::As;

use crate::simd::collect;
use crate::{
    Column, ColumnBuilder, DataType, Native, Number256, Primitive, Strings, Value, ordered, vectorize, with_primitive,
};

/// Holds any number of any type, and the product of two that have a sign.
pub type Big = bnum::types::I512;

pub const ZERO: Big = Big::from_le_bytes([0; 64]);

/// A stored number of at most this length fits an `i128`.
const NARROW_BYTES: usize = 16;
/// One of at most this length has 64 bits and a sign.
const SHORT_BYTES: usize = 9;

impl Number256 {
    pub const MAX_DIGITS: u8 = 76;

    /// The number with the low 256 bits of `number`.
    #[inline]
    pub fn wrap(self, number: Big) -> Big {
        let mut bytes = number.to_le_bytes();
        let is_negative = self != Self::UInt && bytes[31] >= 0x80;
        bytes[32..].fill(if is_negative { 0xff } else { 0 });
        Big::from_le_bytes(bytes)
    }

    /// Reads up to 32 little-endian bytes. Those that are missing are zero.
    #[inline]
    pub fn read_bytes(self, low: &[u8]) -> Big {
        let mut bytes = [0; 64];
        let count = low.len().min(32);
        bytes[..count].copy_from_slice(&low[..count]);
        self.wrap(Big::from_le_bytes(bytes))
    }
}

#[inline]
pub fn big(number: i128) -> Big {
    let mut bytes = [(number >> 127) as u8; 64];
    bytes[..16].copy_from_slice(&number.to_le_bytes());
    Big::from_le_bytes(bytes)
}

#[inline]
fn narrow(number: Big) -> Option<i128> {
    let bytes = number.to_le_bytes();
    let [low, high @ ..]: [i128; 4] = std::array::from_fn(|index| i128::from_le_bytes(bytes.as_chunks().0[index]));
    high.iter().all(|&word| word == low >> 127).then_some(low)
}

/// The low 512 bits of the product. Most factors are small, and then a few instructions do.
#[inline]
pub fn multiply(left: Big, right: Big) -> Big {
    let product = narrow(left).zip(narrow(right)).and_then(|(left, right)| left.checked_mul(right));
    product.map_or_else(|| left.wrapping_mul(right), big)
}

/// Ten to a power of at most twice [`Number256::MAX_DIGITS`].
pub fn power_of_ten(exponent: u8) -> Big {
    static POWERS: std::sync::LazyLock<Vec<Big>> =
        std::sync::LazyLock::new(|| std::iter::successors(Some(big(1)), |power| power.checked_mul(big(10))).collect());
    POWERS[usize::from(exponent)]
}

pub fn to_float(number: Big) -> f64 {
    number.as_()
}

/// Cuts off the fraction.
pub fn from_float(number: f64) -> Big {
    // The cast alone would take what lies between a half and one for one.
    number.trunc().as_()
}

/// The low 256 bits, little-endian, as ClickHouse lays them out.
#[inline]
pub fn to_bytes(number: Big) -> [u8; 32] {
    number.to_le_bytes().as_chunks().0[0]
}

/// Appends the string that a column holds for `number`.
#[inline]
pub fn encode(number: Big, out: &mut Vec<u8>) {
    match narrow(number) {
        Some(number) => ordered::write_narrow(number, out),
        None => ordered::write_integer(number.is_negative(), &number.to_be_bytes(), out),
    }
}

/// What lies under a NULL may be no number, and counts as zero.
#[inline]
pub fn decode(mut stored: &[u8]) -> Big {
    match stored.len() {
        ..=NARROW_BYTES => ordered::read_narrow(&mut stored).map_or(ZERO, big),
        _ => ordered::read_integer(&mut stored).map_or(ZERO, Big::from_be_bytes),
    }
}

/// A row of a column of integers or scaled decimals of any width, in any form.
#[inline]
pub fn get(column: &Column, row: usize) -> Big {
    match column {
        Column::Strings(strings) => decode(strings.get(row)),
        Column::Constant(value, _) => get(value, 0),
        Column::Dictionary(dictionary) => get(&dictionary.entries, dictionary.codes[row] as usize),
        Column::Numbers(numbers) => match numbers.primitive() {
            Primitive::UInt128 => numbers.values::<u128>()[row].as_(),
            primitive => big(with_primitive!(primitive, T => numbers.values::<T>()[row].to_i128())),
        },
        Column::Nullable(nullable) if nullable.valid.get(row) => get(&nullable.values, row),
        _ => big(column.value(row).as_int().unwrap_or(0)),
    }
}

/// Appends a number to a column of any width. In a narrow one it wraps around.
#[inline]
pub fn push(number: Big, builder: &mut ColumnBuilder) {
    match builder {
        ColumnBuilder::Strings(strings) => strings.push_with(|out| encode(number, out)),
        _ => builder.push(&Value::Int(number.as_())),
    }
}

/// The rows of a column of any width, if all are well within 128 bits. That is usual, and such numbers stay in
/// registers, where a [`Big`] goes through memory at each step.
pub fn narrowed(column: &Column) -> Option<Vec<i128>> {
    match column {
        Column::Strings(strings) => {
            let views = &strings.views()[..];
            match strings.lengths().fold(0, usize::max) {
                ..=SHORT_BYTES => {
                    Some(vectorize!(_ => collect(views.len(), |row| ordered::read_short_view(views[row]))))
                }
                longest if longest <= NARROW_BYTES => {
                    Some(strings.iter().map(|mut stored| ordered::read_narrow(&mut stored).unwrap_or(0)).collect())
                }
                _ => None,
            }
        }
        Column::Constant(value, rows) => Some(vec![narrowed(value)?[0]; *rows]),
        Column::Numbers(numbers) if numbers.primitive() != Primitive::UInt128 => Some(
            with_primitive!(numbers.primitive(), T => numbers.values::<T>().iter().map(|number| number.to_i128()).collect()),
        ),
        _ => None,
    }
}

/// The column of a 256-bit type with these integers or scaled decimals, unless one has a sign that it cannot hold.
pub fn widened(numbers: &[i128], data_type: &DataType) -> Option<Column> {
    let DataType::Number256(kind) = data_type else { return None };
    (*kind != Number256::UInt || numbers.iter().all(|&number| number >= 0)).then(|| {
        if numbers.iter().fold(true, |are_short, &number| are_short & (number == i128::from(number as i64))) {
            // Newer instruction sets count zeros and swap bytes in a third of the time.
            let views = vectorize!(_ => collect(numbers.len(), |row| ordered::short_view(numbers[row] as i64)));
            return Strings::new(views, []).into();
        }
        Strings::write(numbers.len(), |row, out| ordered::write_narrow(numbers[row], out)).into()
    })
}

/// What an integer or decimal type of any width holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exact {
    pub bytes: usize,
    pub is_signed: bool,
    pub is_decimal: bool,
    pub scale: u8,
}

impl Exact {
    pub fn of(data_type: &DataType) -> Option<Self> {
        let (bytes, is_signed) = match data_type {
            DataType::Number256(kind) => (32, *kind != Number256::UInt),
            _ if data_type.is_integer() || data_type.is_decimal() => {
                data_type.primitive().map(|primitive| (primitive.bytes(), primitive.is_signed()))?
            }
            _ => return None,
        };
        let is_decimal = matches!(data_type, DataType::Decimal { .. } | DataType::Number256(Number256::Decimal { .. }));
        Some(Self { bytes, is_signed, is_decimal, scale: data_type.scale() })
    }

    /// The scaled integers that the width holds.
    pub fn range(self) -> std::ops::Range<Big> {
        let end = big(1) << (8 * self.bytes as u32 - u32::from(self.is_signed));
        (if self.is_signed { -end } else { ZERO })..end
    }
}

impl DataType {
    /// The narrowest integer of at least `bytes` bytes.
    pub fn integer_of_width(is_signed: bool, bytes: usize) -> Self {
        match bytes {
            ..=16 => Self::Number(Primitive::integer(is_signed, bytes)),
            _ => Self::Number256(if is_signed { Number256::Int } else { Number256::UInt }),
        }
    }

    pub fn is_256_bit(&self) -> bool {
        matches!(self, Self::Number256(_))
    }

    /// Like [`DataType::is_number`], for code that can take 256 bits too.
    pub fn is_any_number(&self) -> bool {
        self.is_number() || self.is_256_bit()
    }
}

/// The 256-bit type that holds all values of some integers and decimals, if there is one.
pub(crate) fn common_type(types: &[&DataType]) -> Option<DataType> {
    let all = types.iter().map(|data_type| Exact::of(data_type)).collect::<Option<Vec<_>>>()?;
    let has = |test: fn(&Exact) -> bool| all.iter().any(test);
    if has(|exact| exact.is_decimal) {
        let scale = all.iter().map(|exact| exact.scale).max()?;
        let precision = Number256::MAX_DIGITS;
        let fits = |exact: &Exact| exact.is_decimal || exact.bytes <= 8 && scale + 20 <= precision;
        return all.iter().all(fits).then_some(DataType::Number256(Number256::Decimal { precision, scale }));
    }
    let is_signed = has(|exact| exact.is_signed);
    (has(|exact| exact.bytes >= 16) && !(is_signed && has(|exact| exact.bytes == 32 && !exact.is_signed)))
        .then(|| DataType::integer_of_width(is_signed, 32))
}

impl DataType {
    /// For a number of 256 bits, the type of its kind that has 128.
    pub fn with_128_bits(&self) -> Option<DataType> {
        Some(match self {
            Self::Number256(Number256::Int) => Self::Number(Primitive::Int128),
            Self::Number256(Number256::UInt) => Self::Number(Primitive::UInt128),
            Self::Number256(Number256::Decimal { scale, .. }) => Self::decimal_of_width(16, (*scale).min(38)),
            _ => return None,
        })
    }
}
