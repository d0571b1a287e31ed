//! Bytes and numbers in other bases, and in other character sets.

use std::sync::LazyLock;

use base::{Result, bail, error};
use column::simd::collect;
use column::{Buffer, DataType, Strings, bfloat16, with_width};
use data_encoding::{BASE32, BASE32_NOPAD_NOCASE, BASE64, BASE64URL_NOPAD, Encoding};
use expr::function::limits::check_size;
use expr::function::row::{Output, Parameter, write_texts};
use expr::{Call, Function, Kernel, scalar};
use text::{capital_digits, spelled_bytes};

use super::reinterpret::stored_bytes;

/// Declares the encoder and the two decoders of each base, with what it makes of `hi`.
macro_rules! bases {
    ($($base:literal $sample:literal $encode:expr, $decode:expr, [$to:literal, $from:literal];)+) => {
        pub const BASES: &[Function] = &[$(
            crate::table::kernel(
                concat!("base", $base, "Encode"),
                concat!("Encodes a string in Base", $base, ".\nExample: `base", $base, "Encode('hi')` gives `", $sample, "`."),
                |call| recode(call, $encode, false),
            ).aliases($to),
            crate::table::kernel(
                concat!("base", $base, "Decode"),
                concat!("Decodes Base", $base, ".\nExample: `base", $base, "Decode('", $sample, "')` gives `hi`."),
                |call| recode(call, $decode, false),
            ).aliases($from),
            crate::table::kernel(
                concat!("tryBase", $base, "Decode"),
                concat!("Decodes Base", $base, ", or gives an empty string.\nExample: `empty(tryBase", $base, "Decode('?'))` gives `1`."),
                |call| recode(call, $decode, true),
            ),
        )+];
    };
}

bases! {
    "32" "NBUQ====" |bytes, out| encode(&BASE32, bytes, out),
        |text, out| decode(&BASE32_NOPAD_NOCASE, text, 8, out), ["to_base32", "from_base32"];
    "58" "8wr" |bytes, out| short(bytes).map(|bytes| out.extend(bs58::encode(bytes).into_vec())),
        |text, out| bs58::decode(short(text)?).into_vec().ok().map(|bytes| out.extend(bytes)), ["", ""];
    "64" "aGk=" |bytes, out| encode(&BASE64, bytes, out),
        |text, out| decode(&LENIENT_BASE64, text, 4, out), ["TO_BASE64", "FROM_BASE64"];
    "64URL" "aGk" |bytes, out| encode(&BASE64URL_NOPAD, bytes, out),
        |text, out| decode(&LENIENT_BASE64_URL, text, 1, out), ["to_base64url", "from_base64url"];
}

pub const FUNCTIONS: &[Function] =
    &[HEX, BIN, UNHEX, UNBIN, BYTES_OF, CONV, ENCODE_QUOTED_PRINTABLE, DECODE_QUOTED_PRINTABLE, CONVERT_CHARSET];

static LENIENT_BASE64: LazyLock<Encoding> = LazyLock::new(|| lenient(&BASE64, ""));
static LENIENT_BASE64_URL: LazyLock<Encoding> = LazyLock::new(|| lenient(&BASE64, "-_"));

/// Reads Base64 without padding, whatever its last bits are, and with `also` for `+` and `/`.
fn lenient(strict: &Encoding, also: &str) -> Encoding {
    let mut rules = strict.specification();
    rules.padding = None;
    rules.check_trailing_bits = false;
    rules.translate.from = also.into();
    rules.translate.to = "+/"[..also.len()].into();
    rules.encoding().expect("the rules are those of Base64")
}

fn encode(encoding: &Encoding, bytes: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let start = out.len();
    out.resize(start + encoding.encode_len(bytes.len()), 0);
    encoding.encode_mut(bytes, &mut out[start..]);
    Some(())
}

/// The text must be padded to a multiple of `block`.
fn decode(unpadded: &Encoding, text: &[u8], block: usize, out: &mut Vec<u8>) -> Option<()> {
    let padding = text.iter().rev().take_while(|&&byte| byte == b'=').count();
    let digits = (text.len().is_multiple_of(block) && padding < block.max(3)).then(|| &text[..text.len() - padding])?;
    let start = out.len();
    out.resize(start + unpadded.decode_len(digits.len()).ok()?, 0);
    unpadded.decode_mut(digits, &mut out[start..]).ok().map(|len| out.truncate(start + len))
}

/// Refuses a long text, since Base58 takes quadratic time.
fn short(text: &[u8]) -> Option<&[u8]> {
    const MAX_BASE58_BYTES: usize = 10_000;
    Some(text).filter(|text| text.len() <= MAX_BASE58_BYTES)
}

fn recode(call: &Call, change: fn(&[u8], &mut Vec<u8>) -> Option<()>, is_lenient: bool) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "a string", DataType::is_string)?;
    let name = call.name();
    Ok(Kernel::new(DataType::String, move |args| {
        let strings = args.strings(0);
        write_texts(args.rows(), |row, out| {
            let text = strings.get(row);
            let start = out.len();
            match change(text, out) {
                Some(()) => {}
                None if is_lenient => out.truncate(start),
                None => bail!(IncorrectData, "{name} cannot take `{:.100}`", String::from_utf8_lossy(text)),
            }
            Ok(())
        })
    }))
}

pub fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])
}

/// The byte that the first two characters spell.
pub fn leading_hex_byte(text: &[u8]) -> Option<u8> {
    let [high, low] = text.first_chunk()?.map(|digit| char::from(digit).to_digit(16));
    Some((high? << 4 | low?) as u8)
}

/// Integers are spelled from their highest byte that is not zero, and floats and decimals as they lie in memory.
/// `digits_of` gives `width` digits for each byte of a whole column.
fn spell(call: &Call, width: usize, digits_of: fn(&[u8]) -> Buffer) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let given = call
        .expect(0, "a number or a string", |given| {
            given.is_string() || given.primitive().is_some() || matches!(given, DataType::AggregateFunction(_))
        })?
        .clone();
    Ok(Kernel::new(DataType::String, move |args| {
        let column = if given == DataType::BFloat16 { &bfloat16::pack(args.flat(0)) } else { args.flat(0) };
        let mut bytes = Vec::new();
        let mut ranges = Vec::with_capacity(args.rows());
        if given.primitive().is_none() || given.is_float() || given.is_decimal() {
            for stored in (0..args.rows()).map(|row| stored_bytes(column, row)) {
                ranges.push(bytes.len()..bytes.len() + stored.len());
                bytes.extend_from_slice(stored);
                check_size(width * bytes.len())?;
            }
        } else {
            with_width!(column.as_numbers().primitive(), T => {
                let numbers = column.as_numbers().bits::<T>();
                let turn = if given == DataType::Uuid { T::BITS / 2 } else { 0 };
                let keeps_zeros = matches!(given, DataType::Uuid | DataType::Ipv6);
                bytes = collect(numbers.len(), |row| numbers[row].rotate_left(turn).to_be_bytes()).into_flattened();
                ranges.extend(numbers.iter().enumerate().map(|(row, number)| {
                    let zeros = if keeps_zeros { 0 } else { (number | 1).leading_zeros() as usize / 8 };
                    row * size_of::<T>() + zeros..(row + 1) * size_of::<T>()
                }));
            });
            check_size(width * bytes.len())?;
        }
        let of_digits = ranges.into_iter().map(|range| width * range.start..width * range.end);
        Ok(Strings::from_ranges(digits_of(&bytes), of_digits).into())
    }))
}

/// The bytes of a value in hexadecimal.
/// Example: `hex(256)` gives `0100`.
#[scalar(any_case, aliases = "to_hex")]
fn hex(call: &Call) -> Result<Kernel> {
    spell(call, 2, capital_digits)
}

/// The bytes of a value in binary.
/// Example: `bin(5)` gives `00000101`.
#[scalar(any_case)]
fn bin(call: &Call) -> Result<Kernel> {
    spell(call, 8, |bytes| {
        let bits = |at: usize| [7, 6, 5, 4, 3, 2, 1, 0].map(|bit| b'0' + (bytes[at] >> bit & 1));
        Buffer::from_vec(collect(bytes.len(), bits).into_flattened())
    })
}

/// The bytes that hexadecimal digits spell.
/// Example: `unhex('6869')` gives `hi`.
#[scalar(any_case, aliases = "from_hex")]
fn unhex(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let given = <&[u8]>::accept(call, 0)?;
    let kernel = Kernel::new(DataType::String, |args| {
        let texts = args.strings(0);
        let even_length = texts.lengths().map(|len| len.next_multiple_of(2)).sum();
        check_size(even_length / 2)?;
        let mut digits = vec![b'0'; even_length];
        let mut end = 0;
        let ranges = Vec::from_iter(texts.iter().map(|text| {
            let start = end;
            end += text.len().next_multiple_of(2);
            digits[end - text.len()..end].copy_from_slice(text);
            start / 2..end / 2
        }));
        Ok(Strings::from_ranges(spelled_bytes(&digits), ranges).into())
    });
    Ok(kernel.casting([given]).can_fail(false))
}

/// The bytes that binary digits spell.
/// Example: `unbin('1101000')` gives `h`.
#[scalar(any_case)]
fn unbin(digits: &[u8], out: &mut Vec<u8>) {
    out.extend(
        digits.rchunks(8).rev().map(|bits| bits.iter().fold(0, |byte: u8, &bit| byte << 1 | u8::from(bit != b'0'))),
    );
}

/// The string with a byte for each argument.
/// Example: `char(104, 105)` gives `hi`.
#[scalar(name = "char", any_case)]
fn bytes_of(call: &Call) -> Result<Kernel> {
    call.expect_count(1..)?;
    call.expect_each(.., "a number", |given| given.is_integer() || given.is_float())?;
    let kernel = Kernel::new(DataType::String, |args| {
        write_texts(args.rows(), |row, out| {
            out.extend((0..args.columns().len()).map(|index| args.numbers::<u8>(index)[row]));
        })
    });
    Ok(kernel.casting(vec![DataType::UINT8; call.count()]))
}

/// Writes a number that is given in one base in another. A negative one wraps around at 64 bits.
/// Example: `conv('ff', 16, 2)` gives `11111111`.
#[scalar(any_case)]
fn conv(call: &Call) -> Result<Kernel> {
    call.expect_count(3..=3)?;
    call.expect_each(1.., "an integer", DataType::is_integer)?;
    let kernel = Kernel::new(DataType::String, |args| {
        Result::<String>::collect(args.rows(), |row| {
            let [from @ 2..=36, to @ 2..=36] = [1, 2].map(|index| args.numbers::<u64>(index)[row]) else {
                bail!(BadArguments, "a base must be from 2 to 36");
            };
            let text = args.strings(0).get(row).trim_ascii();
            let digits = text
                .strip_prefix(b"-")
                .unwrap_or(text)
                .iter()
                .map_while(|&digit| char::from(digit).to_digit(from as u32));
            let number = digits.fold(0, |number: u64, digit| number.saturating_mul(from).saturating_add(digit.into()));
            let number = if text.starts_with(b"-") { number.wrapping_neg() } else { number };
            let rests =
                Vec::from_iter(std::iter::successors(Some(number), |rest| Some(rest / to).filter(|&rest| rest > 0)));
            let digits = rests.iter().rev().filter_map(|rest| char::from_digit((rest % to) as u32, to as u32));
            Ok(digits.map(|digit| digit.to_ascii_uppercase()).collect())
        })
    });
    Ok(kernel.casting([DataType::String, DataType::UINT64, DataType::UINT64]))
}

/// Spells bytes that are not printable ASCII as `=XX`, in lines of at most 76 characters, as e-mail does.
/// Example: `encodeQuotedPrintable('né')` gives `n=C3=A9`.
#[scalar]
fn encode_quoted_printable(text: &[u8], out: &mut Vec<u8>) {
    out.extend(quoted_printable::encode(text));
}

/// Undoes `encodeQuotedPrintable`.
/// Example: `decodeQuotedPrintable('n=C3=A9')` gives `né`.
#[scalar]
fn decode_quoted_printable(text: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let decoded = quoted_printable::decode(text, quoted_printable::ParseMode::Robust);
    out.extend(decoded.map_err(|cause| error!(IncorrectData, "cannot decode quoted-printable text: {cause}"))?);
    Ok(())
}

/// Converts a string from one character set to another.
/// Example: `hex(convertCharset('é', 'utf-8', 'windows-1252'))` gives `E9`.
#[scalar]
fn convert_charset(text: &[u8], from: &[u8], to: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let named = |label: &[u8]| {
        let unknown = || error!(BadArguments, "unknown character set `{:.100}`", String::from_utf8_lossy(label));
        let hyphenated = String::from_utf8_lossy(label).to_ascii_lowercase().replace("utf16", "utf-16");
        encoding_rs::Encoding::for_label_no_replacement(hyphenated.as_bytes()).ok_or_else(unknown)
    };
    let text = named(from)?.decode(text).0;
    let target = named(to)?;
    if target == encoding_rs::UTF_16BE {
        out.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else if target == encoding_rs::UTF_16LE {
        let mark = (!to.to_ascii_lowercase().ends_with(b"le")).then_some(0xfeff);
        out.extend(mark.into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes));
    } else {
        // A letter that the set lacks becomes ASCII's "substitute".
        for letter in text.split_inclusive(|_| true) {
            let (bytes, _, is_lacking) = target.encode(letter);
            out.extend_from_slice(if is_lacking { b"\x1a" } else { &bytes });
        }
    }
    Ok(())
}
