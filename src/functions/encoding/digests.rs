//! Cryptographic hashes and checksums of strings.

use base::{Result, bail};
use column::DataType;
use expr::function::row::write_texts;
use expr::{Call, Function, Kernel, scalar};
use sha2::Digest;

use super::reinterpret::{in_memory_order, stored_bytes};

/// Declares each digest, with the first bytes that it gives for an empty string.
macro_rules! digests {
    ($($name:literal $algorithm:ty, $sample:literal;)+) => {
        pub const DIGESTS: &[Function] = &[$(crate::table::kernel(
            $name,
            concat!("The ", $name, " digest.\nExample: `left(hex(", $name, "('')), 8)` gives `", $sample, "`."),
            |call| digest(call, <$algorithm>::output_size(), |bytes, out| out.extend_from_slice(&<$algorithm>::digest(bytes))),
        )),+];
    };
}

digests! {
    "MD4" md4::Md4, "31D6CFE0";
    "MD5" md5::Md5, "D41D8CD9";
    "RIPEMD160" ripemd::Ripemd160, "9C1185A5";
    "SHA1" sha1::Sha1, "DA39A3EE";
    "SHA224" sha2::Sha224, "D14A028C";
    "SHA256" sha2::Sha256, "E3B0C442";
    "SHA384" sha2::Sha384, "38B060A7";
    "SHA512" sha2::Sha512, "CF83E135";
    "SHA512_256" sha2::Sha512_256, "C672B8D1";
    "keccak256" sha3::Keccak256, "C5D24601";
}

pub const FUNCTIONS: &[Function] = &[CRC32, CRC32_IEEE, CRC64, HMAC];

fn digest(call: &Call, size: usize, write: fn(&[u8], &mut Vec<u8>)) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let given = call.expect(0, "a string", |given| given.is_string() || *given == DataType::Ipv6)?.clone();
    let kernel = Kernel::new(DataType::FixedString(size as u32), move |args| {
        let column = in_memory_order(args.flat(0), &given);
        write_texts(args.rows(), |row, out| write(stored_bytes(&column, row), out))
    });
    Ok(kernel.can_fail(false))
}

/// The HMAC of a message and a key, with the digest that the first argument names, such as `'sha256'`.
/// Example: `left(hex(HMAC('md5', 'message', 'key')), 8)` gives `4E4748E6`.
#[scalar(name = "HMAC", any_case)]
fn hmac(name: &[u8], message: &[u8], key: &[u8], out: &mut Vec<u8>) -> Result<()> {
    fn sign<D: Digest>(block_size: usize, message: &[u8], key: &[u8]) -> Vec<u8> {
        let mut key = if key.len() > block_size { D::digest(key).to_vec() } else { key.to_vec() };
        key.resize(block_size, 0);
        let keyed = |pad: u8| D::new().chain_update(Vec::from_iter(key.iter().map(|byte| byte ^ pad)));
        keyed(0x5c).chain_update(keyed(0x36).chain_update(message).finalize()).finalize().to_vec()
    }
    out.extend(match &name.to_ascii_lowercase()[..] {
        b"md4" => sign::<md4::Md4>(64, message, key),
        b"md5" => sign::<md5::Md5>(64, message, key),
        b"ripemd160" => sign::<ripemd::Ripemd160>(64, message, key),
        b"sha1" => sign::<sha1::Sha1>(64, message, key),
        b"sha224" => sign::<sha2::Sha224>(64, message, key),
        b"sha256" => sign::<sha2::Sha256>(64, message, key),
        b"sha384" => sign::<sha2::Sha384>(128, message, key),
        b"sha512" => sign::<sha2::Sha512>(128, message, key),
        b"sha3-256" => sign::<sha3::Sha3_256>(136, message, key),
        b"sha3-512" => sign::<sha3::Sha3_512>(72, message, key),
        _ => bail!(BadArguments, "function HMAC knows no digest `{:.100}`", String::from_utf8_lossy(name)),
    });
    Ok(())
}

/// The CRC-32 of zlib.
/// Example: `CRC32('a')` gives `3904355907`.
#[scalar(name = "CRC32", any_case)]
fn crc32(bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes)
}

/// The same polynomial as `CRC32`, without the inversions at its start and end.
/// Example: `CRC32IEEE('a')` gives `984961486`.
#[scalar(name = "CRC32IEEE", any_case)]
fn crc32_ieee(bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(u32::MAX);
    hasher.update(bytes);
    !hasher.finalize()
}

/// The 64-bit CRC with the polynomial of ECMA-182.
/// Example: `CRC64('a')` gives `3219832958944941148`.
#[scalar(name = "CRC64", any_case)]
fn crc64(bytes: &[u8]) -> u64 {
    const CHECKSUM: &crc::Crc<u64> = &crc::Crc::<u64>::new(&crc::Algorithm { init: 0, xorout: 0, ..crc::CRC_64_XZ });
    CHECKSUM.checksum(bytes)
}
