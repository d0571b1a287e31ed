//! UUIDs and Snowflake IDs.

use std::ops::Range;
use std::sync::atomic::{self, AtomicU64};

use base::{Result, bail, error};
use column::DataType;
use expr::function::row::Output;
use expr::{Call, Expr, Function, Kernel, scalar};
use text::{parse_uuid, write_uuid};

use crate::binding::{integer, is_unsigned};
use crate::conversion::convert;
use crate::numbers::random::random_words;
use crate::time::make::nanoseconds_now;
use crate::time::zone_argument;

pub const FUNCTIONS: &[Function] = &[
    GENERATE_UUID_V4,
    GENERATE_UUID_V7,
    DATE_TIME_TO_UUID_V7,
    UUID_V7_TO_DATE_TIME,
    UUID_STRING_TO_NUM,
    UUID_TO_NUM,
    UUID_NUM_TO_STRING,
    GENERATE_SNOWFLAKE_ID,
    GENERATE_ULID,
    ULID_STRING_TO_DATE_TIME,
    SNOWFLAKE_ID_TO_DATE_TIME64,
    SNOWFLAKE_ID_TO_DATE_TIME,
    DATE_TIME_TO_SNOWFLAKE_ID,
];

/// A UUID as it is stored, from the number that its digits spell, with the version and variant set.
fn versioned(bits: u128, version: u128) -> u128 {
    (bits & !(0xf << 76 | 3 << 62) | version << 76 | 2 << 62).rotate_left(64)
}

/// A random UUID. An argument only keeps two calls apart.
/// Example: `substring(toString(generateUUIDv4()), 15, 1)` gives `4`.
#[scalar(name = "generateUUIDv4", volatile, takes_nulls, aliases = "uuid")]
fn generate_uuid_v4(call: &Call) -> Result<Kernel> {
    call.expect_count(0..=1)?;
    Ok(Kernel::new(DataType::Uuid, |args| {
        Ok(random_words::<u128>(args.rows())?.into_iter().map(|bits| versioned(bits, 4)).collect())
    }))
}

/// Reserves `count` increasing numbers: the current millisecond, above a counter in the lowest `shift` bits.
fn stamps(last: &AtomicU64, shift: u32, count: usize) -> Range<u64> {
    let now = ((nanoseconds_now() / 1_000_000) as u64) << shift;
    last.fetch_max(now, atomic::Ordering::Relaxed);
    let first = last.fetch_add(count as u64, atomic::Ordering::Relaxed);
    first..first + count as u64
}

/// A UUID that begins with the present time, and that rises with each row.
/// Example: `substring(toString(generateUUIDv7()), 15, 1)` gives `7`.
#[scalar(name = "generateUUIDv7", volatile, takes_nulls)]
fn generate_uuid_v7(call: &Call) -> Result<Kernel> {
    static LAST: AtomicU64 = AtomicU64::new(0);
    call.expect_count(0..=1)?;
    Ok(Kernel::new(DataType::Uuid, |args| {
        Ok(stamps(&LAST, 20, args.rows()).zip(random_words(args.rows())?).map(uuid_v7).collect())
    }))
}

/// `stamp` is a millisecond above a counter of 20 bits, which lie on both sides of the variant.
fn uuid_v7((stamp, random): (u64, u64)) -> u128 {
    let time = u128::from(stamp >> 20);
    let high = u128::from(stamp >> 8 & 0xfff);
    let low = u128::from(stamp & 0xff);
    versioned(time << 80 | high << 64 | low << 54 | u128::from(random >> 10), 7)
}

/// A new UUID that begins with a given time. Those of one time rise within a chunk.
/// Example: `UUIDv7ToDateTime(dateTimeToUUIDv7(toDateTime(60)), 'UTC')` gives `1970-01-01 00:01:00.000`.
#[scalar(name = "dateTimeToUUIDv7", volatile)]
fn date_time_to_uuid_v7(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "a DateTime", |given| matches!(given, DataType::DateTime(_)))?;
    Ok(Kernel::new(DataType::Uuid, |args| {
        let stamp = |(row, &seconds): (usize, &u32)| (u64::from(seconds) * 1000) << 20 | row as u64 & 0xf_ffff;
        Ok(args.numbers(0).iter().enumerate().map(stamp).zip(random_words(args.rows())?).map(uuid_v7).collect())
    }))
}

/// The time in a UUID of version 7, perhaps in a named zone.
/// Example: `UUIDv7ToDateTime(toUUID('00000000-03e8-7000-8000-000000000000'), 'UTC')` gives `1970-01-01 00:00:01.000`.
#[scalar(name = "UUIDv7ToDateTime")]
fn uuid_v7_to_date_time(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    call.expect(0, "a UUID", |given| *given == DataType::Uuid)?;
    let time = |&uuid: &u128| if uuid >> 12 & 15 == 7 { (uuid as u64 >> 16) as i64 } else { 0 };
    let result = DataType::DateTime64(3, zone_argument(call, 1)?.unwrap_or_default());
    Ok(Kernel::new(result, move |args| Ok(args.numbers(0).iter().map(time).collect())).can_fail(false))
}

/// Changes between the order of a UUID's digits and that of its bytes in a variant: 1 is the same, 2 is Microsoft's.
fn in_variant(mut bytes: [u8; 16], variant: Option<u8>) -> Result<[u8; 16]> {
    match variant.unwrap_or(1) {
        1 => {}
        2 => [0..4, 4..6, 6..8].into_iter().for_each(|field| bytes[field].reverse()),
        other => bail!(ArgumentOutOfBound, "the variant of a UUID is 1 or 2, not {other}"),
    }
    Ok(bytes)
}

/// The 16 bytes of a UUID's text. A second argument of 2 asks for Microsoft's order.
/// Example: `hex(UUIDStringToNum('00112233-4455-6677-8899-aabbccddeeff', 2))` gives `33221100554477668899AABBCCDDEEFF`.
#[scalar(name = "UUIDStringToNum")]
fn uuid_string_to_num(text: &[u8], variant: Option<u8>) -> Result<[u8; 16]> {
    in_variant(parse_uuid(text).filter(|_| text.len() == 36).unwrap_or(0).rotate_left(64).to_be_bytes(), variant)
}

/// Like `UUIDStringToNum`, for a UUID.
/// Example: `hex(UUIDToNum(toUUID('00112233-4455-6677-8899-aabbccddeeff')))` gives `00112233445566778899AABBCCDDEEFF`.
#[scalar(name = "UUIDToNum")]
fn uuid_to_num(call: &Call) -> Result<Expr> {
    call.expect(0, "a UUID", |given| *given == DataType::Uuid)?;
    call.invoke("UUIDStringToNum", [&[convert(call.argument(0)?, &DataType::String)?], &call.arguments()[1..]].concat())
}

/// Undoes `UUIDStringToNum`.
/// Example: `UUIDNumToString(toFixedString('0123456789abcdef', 16))` gives `30313233-3435-3637-3839-616263646566`.
#[scalar(name = "UUIDNumToString")]
fn uuid_num_to_string(bytes: &[u8], variant: Option<u8>, out: &mut Vec<u8>) -> Result<()> {
    let bytes =
        bytes.try_into().map_err(|_| error!(IllegalTypeOfArgument, "a UUID has 16 bytes, not {}", bytes.len()))?;
    write_uuid(u128::from_be_bytes(in_variant(bytes, variant)?).rotate_left(64), out);
    Ok(())
}

/// A number of the present millisecond, a machine's number and a counter. The second argument is the machine's.
/// Example: `generateSnowflakeID() > 0` gives `1`.
#[scalar(name = "generateSnowflakeID", volatile, takes_nulls)]
fn generate_snowflake_id(call: &Call) -> Result<Kernel> {
    static LAST: AtomicU64 = AtomicU64::new(0);
    call.expect_count(0..=2)?;
    let machine = if call.count() == 2 { call.constant_integer(1)? as u64 } else { std::process::id().into() } & 0x3ff;
    Ok(Kernel::new(DataType::UINT64, move |args| {
        Ok(stamps(&LAST, 12, args.rows()).map(|stamp| stamp >> 12 << 22 | machine << 12 | stamp & 0xfff).collect())
    }))
}

fn epoch(call: &Call) -> Expr {
    call.arguments().get(1).cloned().unwrap_or_else(|| integer(0))
}

/// The time in a Snowflake ID. Further arguments give its epoch in Unix milliseconds, and a zone.
/// Example: `snowflakeIDToDateTime64(4194304000, 0, 'UTC')` gives `1970-01-01 00:00:01.000`.
#[scalar(name = "snowflakeIDToDateTime64")]
fn snowflake_id_to_date_time64(call: &Call) -> Result<Expr> {
    call.expect_count(1..=3)?;
    call.expect_each(..2, "an unsigned integer", is_unsigned)?;
    let elapsed = call.invoke("bitShiftRight", [call.argument(0)?, integer(22)])?;
    let milliseconds = call.invoke("plus", [elapsed, epoch(call)])?;
    call.invoke("fromUnixTimestamp64Milli", [milliseconds].into_iter().chain(call.arguments().get(2).cloned()))
}

/// Like `snowflakeIDToDateTime64`, in whole seconds.
/// Example: `snowflakeIDToDateTime(4194304000, 0, 'UTC')` gives `1970-01-01 00:00:01`.
#[scalar(name = "snowflakeIDToDateTime")]
fn snowflake_id_to_date_time(call: &Call) -> Result<Expr> {
    call.invoke("toDateTime", [call.forward("snowflakeIDToDateTime64")?])
}

/// The first Snowflake ID of a time. A second argument gives its epoch in Unix milliseconds.
/// Example: `dateTimeToSnowflakeID(toDateTime(1))` gives `4194304000`.
#[scalar(name = "dateTimeToSnowflakeID", aliases = "dateTime64ToSnowflakeID")]
fn date_time_to_snowflake_id(call: &Call) -> Result<Expr> {
    call.expect_count(1..=2)?;
    let elapsed = call.invoke("minus", [call.invoke("toUnixTimestamp64Milli", [call.argument(0)?])?, epoch(call)])?;
    call.invoke("bitShiftLeft", [convert(elapsed, &DataType::UINT64)?, integer(22)])
}

const ULID_DIGITS: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// A ULID: the present millisecond and 80 random bits, in 26 characters.
/// Example: `length(generateULID())` gives `26`.
#[scalar(name = "generateULID", volatile, takes_nulls)]
fn generate_ulid(call: &Call) -> Result<Kernel> {
    call.expect_count(0..=1)?;
    Ok(Kernel::new(DataType::FixedString(26), |args| {
        let now = (nanoseconds_now() / 1_000_000) as u128;
        let random = random_words::<u128>(args.rows())?;
        <[u8; 26]>::collect(args.rows(), |row| {
            std::array::from_fn(|index| {
                ULID_DIGITS[((now << 80 | random[row] >> 48) >> (125 - 5 * index)) as usize % 32]
            })
        })
    }))
}

/// The time at which a ULID was made, perhaps in a named zone.
/// Example: `ULIDStringToDateTime('00000000Z8ZZZZZZZZZZZZZZZZ', 'UTC')` gives `1970-01-01 00:00:01.000`.
#[scalar(name = "ULIDStringToDateTime")]
fn ulid_string_to_date_time(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    call.expect(0, "a string", DataType::is_string)?;
    let milliseconds = |text: &[u8]| {
        let digit = |letter: &u8| ULID_DIGITS.iter().position(|known| known.eq_ignore_ascii_case(letter));
        match text.iter().map(digit).collect::<Option<Vec<_>>>().filter(|digits| digits.len() == 26) {
            Some(digits) => Ok(digits[..10].iter().fold(0, |time, &digit| 32 * time + digit as i64)),
            None => bail!(BadArguments, "`{:.100}` is not a ULID", String::from_utf8_lossy(text)),
        }
    };
    let result = DataType::DateTime64(3, zone_argument(call, 1)?.unwrap_or_default());
    Ok(Kernel::new(result, move |args| args.strings(0).iter().map(milliseconds).collect()))
}
