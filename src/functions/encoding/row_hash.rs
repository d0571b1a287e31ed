//! The hash of a row of any values, from a hash of bytes. Several arguments, and the elements of tuples and arrays, are
//! hashed one by one and then combined, as ClickHouse does it.

use base::{Result, bail};
use column::{Column, DataType, Native, Nullable, Strings, with_width};
use expr::{Call, Kernel};

use super::hashes::{int_hash32, int_hash64};
use super::reinterpret::{in_memory_order, stored_bytes};
use super::sip::Key;
use crate::loops::map;

const CITY_FACTOR: u64 = 0x9ddf_ea08_eb38_2d69;

#[inline(always)]
fn city_step(bits: u64, shift: u32) -> u64 {
    let product = bits.wrapping_mul(CITY_FACTOR);
    product ^ product >> shift
}

/// CityHash's `Hash128to64`.
#[inline]
pub fn city_pair(left: u64, right: u64) -> u64 {
    city_step(right ^ city_step(left ^ right, 47), 47).wrapping_mul(CITY_FACTOR)
}

/// FarmHash's `Fingerprint` of 128 bits.
fn fingerprint_pair(left: u64, right: u64) -> u64 {
    city_step(city_step(right ^ city_step(left ^ right, 47), 44), 41).wrapping_mul(CITY_FACTOR)
}

/// Binds a hash whose first argument is its key. Each run of rows with one key is hashed at once.
pub fn bind_keyed(call: &Call, with_key: fn(Key) -> Hash) -> Result<Kernel> {
    let unkeyed = with_key([0; 2]);
    let Some((key_type, values)) = call.types().split_first() else { return unkeyed.bind(call) };
    if key_type.fields() != [DataType::UINT64; 2] {
        bail!(BadArguments, "the key of function {} must be a Tuple(UInt64, UInt64), not {key_type}", call.name());
    }
    let types = hashed_types(values)?;
    Ok(Kernel::new(unkeyed.result.clone(), move |args| {
        let [first, second] = [0, 1].map(|half| args.tuples(0).fields[half].values::<u64>());
        let keys = Vec::from_iter(first.iter().zip(second).map(|(&first, &second)| [first, second]));
        let rows = Column::tuples(args.columns()[1..].to_vec(), args.rows());
        let mut hashes = Vec::with_capacity(keys.len());
        for run in keys.chunk_by(Key::eq) {
            let hash = Hash { is_keyed: true, ..with_key(run[0]) };
            hashes.extend(hash.of_column(&rows.slice(hashes.len()..hashes.len() + run.len()), &types));
        }
        Ok(unkeyed.to_column(hashes))
    }))
}

/// The type of a row of arguments, if all can be hashed.
fn hashed_types(types: &[DataType]) -> Result<DataType> {
    let is_unknown = |part: &DataType| part.is_dynamically_typed();
    if let Some(given) = types.iter().find(|given| given.holds(&is_unknown)) {
        bail!(NotImplemented, "hashes of {given} are not implemented; hash the result of toString");
    }
    Ok(DataType::tuple(types.iter().cloned()))
}

fn longest_string(column: &Column) -> usize {
    match column {
        Column::Strings(strings) => strings.lengths().max().unwrap_or(0),
        Column::Nullable(nullable) => longest_string(&nullable.values),
        Column::Lists(lists) => longest_string(&lists.values),
        Column::Tuples(tuples) => tuples.fields.iter().map(longest_string).max().unwrap_or(0),
        _ => 0,
    }
}

/// How two hashes become one.
#[derive(Clone, Copy)]
pub enum Combiner {
    City,
    Fingerprint,
    Mix,
    Rehash,
}

pub trait OfBytes: Fn(&[u8]) -> u128 + Send + Sync + 'static {
    /// The hash of each row of a flat column. Every hash has its own loops, in which a number's length is a constant.
    fn of_rows(&self, column: &Column) -> Vec<u128> {
        match column {
            Column::Strings(strings) => strings.iter().map(self).collect(),
            Column::Numbers(numbers) => match numbers.primitive().bytes() {
                4 => numbers.buffer().as_chunks::<4>().0.iter().map(|bytes| self(bytes)).collect(),
                8 => numbers.buffer().as_chunks::<8>().0.iter().map(|bytes| self(bytes)).collect(),
                width => numbers.buffer().chunks_exact(width).map(self).collect(),
            },
            _ => (0..column.len()).map(|row| self(stored_bytes(column, row))).collect(),
        }
    }
}

impl<F: Fn(&[u8]) -> u128 + Send + Sync + 'static> OfBytes for F {}

pub struct Hash {
    pub result: DataType,
    /// The bytes in a hash. All are carried in a `u128`.
    pub width: usize,
    pub of_bytes: Box<dyn OfBytes>,
    pub combine: Combiner,
    /// Whether a number of up to 64 bits gets `intHash64`, and not the hash of its bytes.
    pub mixes_numbers: bool,
    /// The length of the longest string for which `of_bytes` is right.
    pub max_bytes: Option<usize>,
    /// Whether the hash of NULL depends on a key, as all others then do.
    pub is_keyed: bool,
}

impl Hash {
    pub fn of_32(of_bytes: impl OfBytes) -> Self {
        Self { result: DataType::UINT32, width: 4, ..Self::of_64(of_bytes, Combiner::Mix) }
    }

    pub fn of_64(of_bytes: impl OfBytes, combine: Combiner) -> Self {
        Self {
            result: DataType::UINT64,
            width: 8,
            of_bytes: Box::new(of_bytes),
            combine,
            mixes_numbers: false,
            max_bytes: None,
            is_keyed: false,
        }
    }

    pub fn of_128(of_bytes: impl OfBytes) -> Self {
        Self { result: DataType::FixedString(16), width: 16, ..Self::of_64(of_bytes, Combiner::Rehash) }
    }

    pub fn bind(self, call: &Call) -> Result<Kernel> {
        let types = hashed_types(call.types())?;
        let name = call.name();
        let can_fail = self.max_bytes.is_some();
        let kernel = Kernel::new(self.result.clone(), move |args| {
            let rows = Column::tuples(args.columns().to_vec(), args.rows());
            if let Some(most) = self.max_bytes.filter(|&most| longest_string(&rows) > most) {
                bail!(NotImplemented, "function {name} is not implemented for strings of more than {most} bytes");
            }
            Ok(self.to_column(self.of_column(&rows, &types)))
        });
        Ok(kernel.can_fail(can_fail))
    }

    fn to_column(&self, hashes: Vec<u128>) -> Column {
        match self.result {
            DataType::UINT32 => map(&hashes, |hash| hash as u32).into(),
            DataType::UINT64 => map(&hashes, |hash| hash as u64).into(),
            DataType::FixedString(_) => Strings::from_iter(hashes.into_iter().map(u128::to_le_bytes)).into(),
            _ => hashes.into(),
        }
    }

    #[inline]
    fn of_integer(&self, number: u64) -> u128 {
        if self.width == 8 { int_hash64(number).into() } else { int_hash32(number).into() }
    }

    #[inline]
    fn combine(&self, left: u128, right: u128) -> u128 {
        match self.combine {
            Combiner::Mix => self.of_integer(left as u64) ^ right,
            Combiner::Rehash if self.width == 8 => (self.of_bytes)(&(right << 64 | left).to_le_bytes()),
            Combiner::Rehash => (self.of_bytes)([left, right].map(u128::to_le_bytes).as_flattened()),
            Combiner::City => city_pair(left as u64, right as u64).into(),
            Combiner::Fingerprint => fingerprint_pair(left as u64, right as u64).into(),
        }
    }

    fn of_column(&self, column: &Column, data_type: &DataType) -> Vec<u128> {
        let mut hashes = None;
        self.add(column, data_type, &mut hashes);
        hashes.unwrap_or_default()
    }

    fn of_nothing(&self) -> u128 {
        0xe28d_bde7_fe22_e41c & if self.width == 4 { 0xffff_ffff } else { u128::MAX }
    }

    /// A value is hashed as if it could not be NULL, and a NULL has a hash of its own.
    fn add_nullable(&self, column: &Nullable, value_type: &DataType, hashes: &mut Option<Vec<u128>>) {
        let of_null = 0x5715_f196_cbea_7a40_c58a_d2da_03d9_a871 & u128::MAX >> (128 - 8 * self.width);
        let of_null = if self.is_keyed { self.combine(of_null, 0) } else { of_null };
        let earlier = hashes.clone();
        self.add(&column.values, value_type, hashes);
        for (row, hash) in hashes.iter_mut().flatten().enumerate().filter(|(row, _)| !column.valid.get(*row)) {
            *hash = earlier.as_ref().map_or(of_null, |earlier| self.combine(earlier[row], of_null));
        }
    }

    /// Joins the hashes of a flat column to those so far.
    fn add(&self, column: &Column, data_type: &DataType, hashes: &mut Option<Vec<u128>>) {
        let own: Vec<u128> = match column {
            // An empty tuple counts only where nothing stands before it.
            Column::Tuples(tuples) if tuples.fields.is_empty() && hashes.is_none() => {
                vec![self.of_nothing(); tuples.rows]
            }
            Column::Tuples(tuples) => {
                return tuples
                    .fields
                    .iter()
                    .zip(data_type.fields())
                    .for_each(|(field, own)| self.add(field, own, hashes));
            }
            Column::Nullable(nullable) => return self.add_nullable(nullable, data_type.value_type(), hashes),
            Column::Lists(lists) => lists.ranges().map(|range| self.of_integer(range.len() as u64)).collect(),
            Column::Numbers(numbers)
                if self.mixes_numbers
                    && !(data_type.is_decimal()
                        || data_type.is_clock()
                        || matches!(data_type, DataType::DateTime64(..) | DataType::BFloat16))
                    && numbers.primitive().bytes() <= 8 =>
            {
                with_width!(numbers.primitive(), T => map(numbers.bits::<T>(), |bits| int_hash64(bits.to_i128() as u64).into()))
            }
            _ => (*self.of_bytes).of_rows(&in_memory_order(column, data_type)),
        };
        let joined = match hashes {
            None => hashes.insert(own),
            Some(earlier) => {
                earlier.iter_mut().zip(own).for_each(|(earlier, own)| *earlier = self.combine(*earlier, own));
                earlier
            }
        };
        if let (Column::Lists(lists), Some(element)) = (column, data_type.element()) {
            let elements = self.of_column(&lists.values, element);
            for (hash, range) in joined.iter_mut().zip(lists.ranges()) {
                *hash = elements[range].iter().fold(*hash, |hash, &element| self.combine(hash, element));
            }
        }
    }
}
