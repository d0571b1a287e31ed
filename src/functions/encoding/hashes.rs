//! Quick hashes of any values, bit for bit as ClickHouse gives them.

use base::Result;
use base::mixing::mix;
use column::{Column, DataType, Primitive};
use expr::{Call, Function, Kernel, scalar};
use md5::{Digest, Md5};
use twox_hash::{XxHash3_64, XxHash3_128, XxHash32, XxHash64};

use super::farm;
use super::metro::metro;
use super::row_hash::{Combiner, Hash, bind_keyed};
use super::sip::{sip, sip_keyed, sip_reference};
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
pub(super) fn int_hash64(number: u64) -> u64 {
    mix(number ^ 0x4cf2_d2ba_ae6d_a887)
}

#[inline(always)]
pub(super) fn int_hash32(number: u64) -> u32 {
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

/// CityHash of a URL without a last `/`, `?` or `#`, or of the given level of its `URLHierarchy`, from 0.
/// Example: `URLHash('https://example.org/a', 0) = URLHash('https://example.org')` gives `1`.
#[scalar(name = "URLHash")]
fn url_hash(url: &[u8], level: Option<u64>) -> u64 {
    let url = &url[..level.map_or(url.len(), |level| level_ends(url).nth(level as usize).unwrap_or(0))];
    city(if let [rest @ .., b'/' | b'?' | b'#'] = url { rest } else { url }) as u64
}
