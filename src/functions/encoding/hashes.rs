//! Quick hashes of any values, bit for bit as ClickHouse gives them. Several arguments, and the elements of tuples
//! and arrays, are hashed one by one and then combined.

use base::mixing::mix;
use base::{Result, bail};
use column::{Column, DataType, Native, Nullable, Primitive, Strings, with_width};
use expr::{Call, Expr, Function, Kernel, scalar};
use md5::{Digest, Md5};
use twox_hash::{XxHash3_64, XxHash3_128, XxHash32, XxHash64};

use super::reinterpret::{in_memory_order, stored_bytes};
use super::sip::sip;
use crate::binding::{integer, is_unsigned};
use crate::loops::{map, widen};
use crate::table::table;
use crate::web::urls::level_ends;

pub const FUNCTIONS: &[Function] = table! {
    URL_HASH, JUMP_CONSISTENT_HASH, JAVA_HASH, HIVE_HASH, XX_HASH64_SPARK;
    /// CityHash 1.0.2.
    /// Example: `cityHash64('a')` gives `2603192927274642682`.
    "cityHash64" => kernel(|call| Hash { mixes_numbers: true, ..Hash::of_64(city, Combiner::City) }.bind(call));
    /// SipHash-2-4 with a key of zeros.
    /// Example: `sipHash64('a')` gives `10863254463029944905`.
    "sipHash64" => kernel(|call| Hash::of_64(|bytes| fold(sip(bytes)), Combiner::Rehash).bind(call));
    /// Like `sipHash64`, as 16 bytes.
    /// Example: `hex(sipHash128('a'))` gives `71315E763CCB60893893CDBB5CC3A21F`.
    "sipHash128" => kernel(|call| Hash::of_128(|bytes| both(sip(bytes))).bind(call));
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

/// Thomas Wang's hash, with rotations for its shifts.
#[inline(always)]
fn int_hash32(number: u64) -> u32 {
    let key = number ^ 0x75d9_543d_e018_bf45;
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

/// How two hashes become one.
#[derive(Clone, Copy)]
enum Combiner {
    City,
    Mix,
    Rehash,
}

struct Hash {
    result: DataType,
    /// The bytes in a hash. All are carried in a `u128`.
    width: usize,
    of_bytes: fn(&[u8]) -> u128,
    combine: Combiner,
    /// Whether a number of up to 64 bits gets `intHash64`, and not the hash of its bytes.
    mixes_numbers: bool,
}

impl Hash {
    fn of_32(of_bytes: fn(&[u8]) -> u128) -> Self {
        Self { result: DataType::UINT32, width: 4, of_bytes, combine: Combiner::Mix, mixes_numbers: false }
    }

    fn of_64(of_bytes: fn(&[u8]) -> u128, combine: Combiner) -> Self {
        Self { result: DataType::UINT64, width: 8, of_bytes, combine, mixes_numbers: false }
    }

    fn of_128(of_bytes: fn(&[u8]) -> u128) -> Self {
        Self { result: DataType::FixedString(16), width: 16, of_bytes, combine: Combiner::Rehash, mixes_numbers: false }
    }

    fn bind(self, call: &Call) -> Result<Kernel> {
        let types = DataType::tuple(call.types().iter().cloned());
        let is_unknown = |part: &DataType| part.is_dynamically_typed();
        if let Some(given) = call.types().iter().find(|given| given.holds(&is_unknown)) {
            bail!(NotImplemented, "hashes of {given} are not implemented; hash the result of toString");
        }
        let kernel = Kernel::new(self.result.clone(), move |args| {
            let hashes = self.of_column(&Column::tuples(args.columns().to_vec(), args.rows()), &types).into_iter();
            Ok(match self.result {
                DataType::UINT32 => hashes.map(|hash| hash as u32).collect(),
                DataType::UINT64 => hashes.map(|hash| hash as u64).collect(),
                DataType::FixedString(_) => Strings::from_iter(hashes.map(u128::to_le_bytes)).into(),
                _ => hashes.collect(),
            })
        });
        Ok(kernel.can_fail(false))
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
            Combiner::City => {
                let step = |bits: u64| {
                    let product = bits.wrapping_mul(0x9ddf_ea08_eb38_2d69);
                    product ^ product >> 47
                };
                step(right as u64 ^ step((left ^ right) as u64)).wrapping_mul(0x9ddf_ea08_eb38_2d69).into()
            }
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

/// Picks one of a number of buckets for a key, so that few keys move when the number grows.
/// Example: `jumpConsistentHash(42, 10)` gives `2`.
#[scalar]
fn jump_consistent_hash(mut key: u64, buckets: i64) -> Result<i32> {
    if !(1..=i32::MAX.into()).contains(&buckets) {
        bail!(BadArguments, "the number of buckets must be a positive Int32, not {buckets}");
    }
    let mut bucket = 0;
    let mut next = 0;
    while next < buckets {
        key = key.wrapping_mul(2_862_933_555_777_941_757).wrapping_add(1);
        bucket = next;
        next = ((next + 1) as f64 * (f64::from(1u32 << 31) / ((key >> 33) + 1) as f64)) as i64;
    }
    Ok(bucket as i32)
}

/// Java's `hashCode` of an ASCII string or an integer.
/// Example: `javaHash('ab')` gives `3105`.
#[scalar]
fn java_hash(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let is_signed =
        |given: &DataType| given.is_integer() && !is_unsigned(given) && given.primitive() != Some(Primitive::Int128);
    let is_long = *call.expect(0, "a string or a signed integer", |given| given.is_string() || is_signed(given))?
        == DataType::INT64;
    Ok(Kernel::new(DataType::INT32, move |args| {
        let of_text = |text: &[u8]| {
            text.iter().fold(0, |hash: i32, &byte| hash.wrapping_mul(31).wrapping_add((byte as i8).into()))
        };
        Ok(match args.flat(0) {
            Column::Strings(strings) => strings.iter().map(of_text).collect(),
            numbers => widen(numbers)
                .into_iter()
                .map(|number| (if is_long { number ^ number >> 32 } else { number }) as i32)
                .collect(),
        })
    }))
}

/// `javaHash` of a string without its sign bit, as Hive has it.
/// Example: `hiveHash('ab')` gives `3105`.
#[scalar]
fn hive_hash(call: &Call) -> Result<Expr> {
    call.invoke("bitAnd", [call.forward("javaHash")?, integer(i32::MAX.into())])
}

/// The 64-bit xxHash with Spark's seed, as a signed number. As in Spark, NULL gives the seed.
/// Example: `xxHash64Spark('a')` gives `-8582455328737087284`.
#[scalar(name = "xxHash64Spark", takes_nulls)]
fn xx_hash64_spark(call: &Call) -> Result<Kernel> {
    const SEED: u64 = 42;
    call.expect_count(1..=1)?;
    call.expect(0, "a string", |given| given.value_type().is_string() || given.is_nothing())?;
    let kernel = Kernel::new(DataType::INT64, |args| {
        let Nullable { values, valid } = args.flat(0).as_nullable();
        let hash = |(row, text)| if valid.get(row) { XxHash64::oneshot(SEED, text) } else { SEED };
        Ok(values.as_strings().iter().enumerate().map(|row| hash(row) as i64).collect())
    });
    let bytes = if call.types()[0].is_nothing() { DataType::String } else { call.types()[0].clone() };
    Ok(kernel.casting([bytes.nullable()]).taking_nulls())
}
