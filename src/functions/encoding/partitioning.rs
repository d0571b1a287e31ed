//! The hashes by which other systems spread keys over buckets.

use base::{Result, bail};
use column::{DataType, Nullable, Primitive};
use expr::{Call, Expr, Function, Kernel, scalar};
use twox_hash::XxHash64;

use super::reinterpret::{in_memory_order, stored_bytes};
use crate::binding::{integer, is_unsigned};
use crate::loops::{map, widen};

pub const FUNCTIONS: &[Function] =
    &[JUMP_CONSISTENT_HASH, KOSTIK_CONSISTENT_HASH, JAVA_HASH, JAVA_HASH_UTF16LE, HIVE_HASH, XX_HASH64_SPARK];

/// Picks one of a number of buckets for a key, so that few keys move when the number grows.
/// Example: `jumpConsistentHash(42, 10)` gives `2`.
#[scalar]
fn jump_consistent_hash(call: &Call) -> Result<Kernel> {
    expect_key_and_buckets(call)?;
    Ok(Kernel::new(DataType::INT32, |args| {
        let rows = widen(args.flat(0)).into_iter().zip(widen(args.flat(1)));
        Ok(rows.map(|(key, buckets)| jump(key as u64, buckets)).collect::<Result<Vec<_>>>()?.into())
    }))
}

fn expect_key_and_buckets(call: &Call) -> Result<()> {
    call.expect_count(2..=2)?;
    call.expect(0, "an integer", |given| given.is_integer() || *given == DataType::Ipv4)?;
    call.expect(1, "an integer", DataType::is_integer).map(drop)
}

fn jump(mut key: u64, buckets: i64) -> Result<i32> {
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

/// Like `jumpConsistentHash` in constant time, by Konstantin Oblakov's method, for at most 32,768 buckets.
/// Example: `kostikConsistentHash(16045690984833335023, 173)` gives `111`.
#[scalar(aliases = "yandexConsistentHash")]
fn kostik_consistent_hash(call: &Call) -> Result<Kernel> {
    expect_key_and_buckets(call)?;
    let buckets @ 1..=32_768 = call.constant_integer(1)? else {
        bail!(BadArguments, "the number of buckets must be from 1 to 32768");
    };
    let kernel = Kernel::new(DataType::Number(Primitive::UInt16), move |args| {
        Ok(map(&widen(args.flat(0)), move |key: i64| kostik(key as u64, buckets as u64) as u16).into())
    });
    Ok(kernel.can_fail(false))
}

fn kostik(key: u64, buckets: u64) -> u64 {
    let [a, b, c, d] = [0, 16, 32, 48].map(|shift| key >> shift & 0xffff);
    // Among a power of two of buckets, `c` picks the highest bit, and `a` or `b` those below it.
    let among = |power: u64| match c & (power - 1) {
        picked @ (0 | 1) => picked,
        picked => {
            let highest = 1 << picked.ilog2();
            highest + (if picked.count_ones() % 2 == 0 { a } else { b } & (highest - 1))
        }
    };
    let power = buckets.next_power_of_two();
    let first_choice = among(power);
    if first_choice < buckets {
        return first_choice;
    }
    // The bits that are still unused decide between the upper buckets that exist and the lower half.
    let used = power.ilog2();
    let unused = d << (16 - used) | c >> used;
    let unused = (unused << (17 - used) | b >> (used - 1)) << (17 - used) | a >> (used - 1);
    let second_choice = unused % (first_choice * (first_choice + 1)) / power + power / 2;
    if second_choice < buckets { second_choice } else { among(power / 2) }
}

/// Java's `hashCode` of a string in UTF-16LE.
/// Example: `javaHashUTF16LE(convertCharset('ab', 'utf-8', 'utf-16le'))` gives `3105`.
#[scalar(name = "javaHashUTF16LE")]
fn java_hash_utf16le(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let given = call.expect(0, "a string", |given| given.is_string() || given.primitive().is_some())?.clone();
    Ok(Kernel::new(DataType::INT32, move |args| {
        let column = in_memory_order(args.flat(0), &given);
        let hash = |row| {
            let text = stored_bytes(&column, row);
            let (units, []) = text.strip_prefix(b"\xff\xfe").unwrap_or(text).as_chunks() else {
                bail!(BadArguments, "a string in UTF-16 has an even number of bytes, not {}", text.len());
            };
            Ok(java_hash_code(units.iter().map(|&unit| u16::from_le_bytes(unit).into())))
        };
        Ok((0..args.rows()).map(hash).collect::<Result<Vec<_>>>()?.into())
    }))
}

fn java_hash_code(characters: impl Iterator<Item = i32>) -> i32 {
    characters.fold(0, |hash, character| hash.wrapping_mul(31).wrapping_add(character))
}

/// Java's `hashCode` of an ASCII string or an integer.
/// Example: `javaHash('ab')` gives `3105`.
#[scalar]
fn java_hash(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let is_signed =
        |given: &DataType| given.is_integer() && !is_unsigned(given) && given.primitive() != Some(Primitive::Int128);
    let is_bytes = |given: &DataType| given.is_string() || matches!(given, DataType::Ipv4 | DataType::Ipv6);
    let given = call.expect(0, "a string or a signed integer", |given| is_bytes(given) || is_signed(given))?.clone();
    let is_long = given == DataType::INT64;
    Ok(Kernel::new(DataType::INT32, move |args| {
        let of_text = |text: &[u8]| java_hash_code(text.iter().map(|&byte| (byte as i8).into()));
        Ok(match &in_memory_order(args.flat(0), &given) {
            column if is_bytes(&given) => (0..args.rows()).map(|row| of_text(stored_bytes(column, row))).collect(),
            numbers => widen(numbers)
                .into_iter()
                .map(|number| (if is_long { number ^ number >> 32 } else { number }) as i32)
                .collect(),
        })
    }))
}

/// `javaHash` of a string without its sign bit, as Hive has it. A number counts as its bytes.
/// Example: `hiveHash('ab')` gives `3105`.
#[scalar]
fn hive_hash(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1)?;
    let is_text = call.types()[0].is_string();
    let bytes = if is_text { call.argument(0)? } else { call.forward("reinterpretAsFixedString")? };
    call.invoke("bitAnd", [call.invoke("javaHash", [bytes])?, integer(i32::MAX.into())])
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
