//! Quick hashes of any values, bit for bit as ClickHouse gives them. Several arguments, and the elements of tuples
//! and arrays, are hashed one by one and then combined.

use base::mixing::mix;
use base::{Result, bail};
use column::{Column, DataType, Native, Nullable, Primitive, Strings, with_width};
use expr::{Call, Function, Kernel, scalar};
use md5::{Digest, Md5};
use twox_hash::{XxHash3_64, XxHash3_128, XxHash32, XxHash64};

use super::farm;
use super::metro::metro;
use super::reinterpret::{in_memory_order, stored_bytes};
use super::sip::{Key, sip, sip_keyed, sip_reference};
use crate::loops::{map, widen};
use crate::table::table;
use crate::web::urls::level_ends;

pub const FUNCTIONS: &[Function] = table! {
    URL_HASH;
    /// CityHash 1.0.2.
    /// Example: `cityHash64('a')` gives `2603192927274642682`.
    "cityHash64" => kernel(|call| Hash { mixes_numbers: true, ..Hash::of_64(city, Combiner::City) }.bind(call));
    /// SipHash-2-4 with a key of zeros.
    /// Example: `sipHash64('a')` gives `10863254463029944905`.
    "sipHash64" => kernel(|call| Hash::of_64(|bytes| fold(sip(bytes)), Combiner::Rehash).bind(call));
    /// Like `sipHash64`, as 16 bytes.
    /// Example: `hex(sipHash128('a'))` gives `71315E763CCB60893893CDBB5CC3A21F`.
    "sipHash128" => kernel(|call| Hash::of_128(|bytes| both(sip(bytes))).bind(call));
    /// The 128-bit SipHash as its authors define it, with a key of zeros.
    /// Example: `hex(sipHash128Reference(''))` gives `5049D74780A3E07D4202AB47D4CEF2F4`.
    "sipHash128Reference" => kernel(|call| Hash::of_128(|bytes| both(sip_reference([0; 2], bytes))).bind(call));
    /// `sipHash64` with a key, a tuple of two UInt64, before the values.
    /// Example: `sipHash64Keyed((0::UInt64, 0::UInt64), 'a') = sipHash64('a')` gives `1`.
    "sipHash64Keyed" => kernel(|call| bind_keyed(call, |key| {
        Hash::of_64(move |bytes| fold(sip_keyed(key, bytes)), Combiner::Rehash)
    }));
    /// `sipHash128` with a key.
    /// Example: `sipHash128Keyed((0::UInt64, 0::UInt64), 'a') = sipHash128('a')` gives `1`.
    "sipHash128Keyed" => kernel(|call| bind_keyed(call, |key| Hash::of_128(move |bytes| both(sip_keyed(key, bytes)))));
    /// `sipHash128Reference` with a key.
    /// Example: `sipHash128ReferenceKeyed((0::UInt64, 0::UInt64), 'a') = sipHash128Reference('a')` gives `1`.
    "sipHash128ReferenceKeyed" => kernel(|call| {
        bind_keyed(call, |key| Hash::of_128(move |bytes| both(sip_reference(key, bytes))))
    });
    /// FarmHash's `Hash64`, for strings of up to 256 bytes.
    /// Example: `farmHash64('a')` gives `12917804110809363939`.
    "farmHash64" => kernel(|call| {
        let hash = Hash::of_64(|bytes| farm::hash(bytes).into(), Combiner::City);
        Hash { mixes_numbers: true, max_bytes: Some(farm::MAX_HASHED_BYTES), ..hash }.bind(call)
    });
    /// FarmHash's `Fingerprint64`, which is BigQuery's FARM_FINGERPRINT.
    /// Example: `farmFingerprint64('a')` gives `12917804110809363939`.
    "farmFingerprint64" => kernel(|call| {
        let hash = Hash::of_64(|bytes| farm::fingerprint(bytes).into(), Combiner::Fingerprint);
        Hash { mixes_numbers: true, ..hash }.bind(call)
    });
    /// The 64-bit MetroHash.
    /// Example: `metroHash64('a')` gives `6759146875928959315`.
    "metroHash64" => kernel(|call| {
        Hash { mixes_numbers: true, ..Hash::of_64(|bytes| metro(bytes).into(), Combiner::City) }.bind(call)
    });
    /// The 64-bit wyhash, in its version "final 3".
    /// Example: `wyHash64('')` gives `4808886099364463827`.
    "wyHash64" => kernel(|call| {
        const SECRET: [u64; 4] = [0xa076_1d64_78bd_642f, 0xe703_7ed1_a0b4_28db, 0x8ebc_6af0_9c88_c6e3, 0x5899_65cc_7537_4cc3];
        Hash::of_64(|bytes| wyhash::final3::wyhash(bytes, 0, SECRET).into(), Combiner::Rehash).bind(call)
    });
    /// The first 8 bytes of MD5, as a big-endian number.
    /// Example: `halfMD5('a')` gives `919145239626757800`.
    "halfMD5" => kernel(|call| {
        Hash::of_64(|bytes| u128::from_be_bytes(Md5::digest(bytes).into()) >> 64, Combiner::Rehash).bind(call)
    });
    /// The 32-bit xxHash.
    /// Example: `xxHash32('a')` gives `1426945110`.
    "xxHash32" => kernel(|call| Hash::of_32(|bytes| XxHash32::oneshot(0, bytes).into()).bind(call));
    /// The 64-bit xxHash.
    /// Example: `xxHash64('a')` gives `15154266338359012955`.
    "xxHash64" => kernel(|call| Hash::of_64(|bytes| XxHash64::oneshot(0, bytes).into(), Combiner::City).bind(call));
    /// The 64-bit XXH3.
    /// Example: `xxh3('a')` gives `16629034431890738719`.
    "xxh3" => kernel(|call| Hash::of_64(|bytes| XxHash3_64::oneshot(bytes).into(), Combiner::City).bind(call));
    /// The 128-bit XXH3.
    /// Example: `hex(xxh3_128('a'))` gives `A96FAF705AF16834E6C632B61E964E1F`.
    "xxh3_128" => kernel(|call| {
        Hash { result: DataType::Number(Primitive::UInt128), ..Hash::of_128(XxHash3_128::oneshot) }.bind(call)
    });
    /// The 32-bit MurmurHash2.
    /// Example: `murmurHash2_32('a')` gives `2456313694`.
    "murmurHash2_32" => kernel(|call| Hash::of_32(|bytes| murmur2::murmur2(bytes, 0).into()).bind(call));
    /// The 64-bit MurmurHash2.
    /// Example: `murmurHash2_64('a')` gives `510903276987443985`.
    "murmurHash2_64" => kernel(|call| Hash::of_64(|bytes| murmur2::murmur64a(bytes, 0).into(), Combiner::Mix).bind(call));
    /// MurmurHash2 with the seed of GCC's `std::hash`.
    /// Example: `gccMurmurHash('a')` gives `4993892634952068459`.
    "gccMurmurHash" => kernel(|call| {
        Hash::of_64(|bytes| murmur2::murmur64a(bytes, 0xc70f_6907).into(), Combiner::Mix).bind(call)
    });
    /// MurmurHash2 as Kafka's partitioner uses it.
    /// Example: `kafkaMurmurHash('a')` gives `584102524`.
    "kafkaMurmurHash" => kernel(|call| {
        Hash::of_32(|bytes| (murmur2::murmur2(bytes, murmur2::KAFKA_SEED) & 0x7fff_ffff).into()).bind(call)
    });
    /// The 32-bit MurmurHash3.
    /// Example: `murmurHash3_32('a')` gives `1009084850`.
    "murmurHash3_32" => kernel(|call| Hash::of_32(|bytes| mur3::murmurhash3_x86_32(bytes, 0).into()).bind(call));
    /// The 128-bit MurmurHash3, folded to 64 bits.
    /// Example: `murmurHash3_64('a')` gives `7196874446409822675`.
    "murmurHash3_64" => kernel(|call| Hash::of_64(|bytes| fold(mur3::murmurhash3_x64_128(bytes, 0)), Combiner::Mix).bind(call));
    /// The 128-bit MurmurHash3, as 16 bytes.
    /// Example: `hex(murmurHash3_128('a'))` gives `897859F6655555855A890E51483AB5E6`.
    "murmurHash3_128" => kernel(|call| Hash::of_128(|bytes| both(mur3::murmurhash3_x64_128(bytes, 0))).bind(call));
    /// A quick 32-bit hash of an integer.
    /// Example: `intHash32(1)` gives `1343103100`.
    "intHash32" => kernel(|call| of_integer(call, DataType::UINT32, |numbers| map(numbers, int_hash32).into()));
    /// A quick 64-bit hash of an integer.
    /// Example: `intHash64(1)` gives `10577349846663553072`.
    "intHash64" => kernel(|call| of_integer(call, DataType::UINT64, |numbers| map(numbers, int_hash64).into()));
};

fn city(bytes: &[u8]) -> u128 {
    naive_cityhash::cityhash64(bytes).into()
}

fn fold((low, high): (u64, u64)) -> u128 {
    (low ^ high).into()
}

fn both((low, high): (u64, u64)) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

#[inline(always)]
fn int_hash64(number: u64) -> u64 {
    mix(number ^ 0x4cf2_d2ba_ae6d_a887)
}

#[inline(always)]
fn int_hash32(number: u64) -> u32 {
    wang_hash(number ^ 0x75d9_543d_e018_bf45)
}

/// Thomas Wang's hash, with rotations for its shifts.
#[inline(always)]
pub fn wang_hash(key: u64) -> u32 {
    let key = (!key).wrapping_add(key << 18);
    let key = (key ^ key.rotate_right(31)).wrapping_mul(21);
    let key = (key ^ key.rotate_right(11)).wrapping_mul(65);
    (key ^ key.rotate_right(22)) as u32
}

fn of_integer(call: &Call, result: DataType, hash: fn(&[u64]) -> Column) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "an integer", |given| {
        given.primitive().is_some_and(|number| !number.is_float() && number.bytes() <= 8)
    })?;
    let kernel = Kernel::new(result, move |args| {
        Ok(match args.flat(0).as_numbers() {
            words if words.primitive().bytes() == 8 => hash(words.bits()),
            _ => hash(&map(&widen(args.flat(0)), |number: i64| number as u64)),
        })
    });
    Ok(kernel.can_fail(false))
}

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
fn bind_keyed(call: &Call, with_key: fn(Key) -> Hash) -> Result<Kernel> {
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
enum Combiner {
    City,
    Fingerprint,
    Mix,
    Rehash,
}

trait OfBytes: Fn(&[u8]) -> u128 + Send + Sync + 'static {}

impl<F: Fn(&[u8]) -> u128 + Send + Sync + 'static> OfBytes for F {}

struct Hash {
    result: DataType,
    /// The bytes in a hash. All are carried in a `u128`.
    width: usize,
    of_bytes: Box<dyn OfBytes>,
    combine: Combiner,
    /// Whether a number of up to 64 bits gets `intHash64`, and not the hash of its bytes.
    mixes_numbers: bool,
    /// The length of the longest string for which `of_bytes` is right.
    max_bytes: Option<usize>,
    /// Whether the hash of NULL depends on a key, as all others then do.
    is_keyed: bool,
}

impl Hash {
    fn of_32(of_bytes: impl OfBytes) -> Self {
        Self { result: DataType::UINT32, width: 4, ..Self::of_64(of_bytes, Combiner::Mix) }
    }

    fn of_64(of_bytes: impl OfBytes, combine: Combiner) -> Self {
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

    fn of_128(of_bytes: impl OfBytes) -> Self {
        Self { result: DataType::FixedString(16), width: 16, ..Self::of_64(of_bytes, Combiner::Rehash) }
    }

    fn bind(self, call: &Call) -> Result<Kernel> {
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
            DataType::UINT32 => hashes.into_iter().map(|hash| hash as u32).collect(),
            DataType::UINT64 => hashes.into_iter().map(|hash| hash as u64).collect(),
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
                        || matches!(data_type, DataType::DateTime64(..)))
                    && numbers.primitive().bytes() <= 8 =>
            {
                with_width!(numbers.primitive(), T => map(numbers.bits::<T>(), |bits| int_hash64(bits.to_i128() as u64).into()))
            }
            _ => {
                let column = in_memory_order(column, data_type);
                (0..column.len()).map(|row| (self.of_bytes)(stored_bytes(&column, row))).collect()
            }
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

/// CityHash of a URL without a last `/`, `?` or `#`, or of the given level of its `URLHierarchy`, from 0.
/// Example: `URLHash('https://example.org/a', 0) = URLHash('https://example.org')` gives `1`.
#[scalar(name = "URLHash")]
fn url_hash(url: &[u8], level: Option<u64>) -> u64 {
    let url = &url[..level.map_or(url.len(), |level| level_ends(url).nth(level as usize).unwrap_or(0))];
    city(if let [rest @ .., b'/' | b'?' | b'#'] = url { rest } else { url }) as u64
}
