//! IP addresses that are encrypted into other addresses, as the IETF draft "ipcrypt" defines it.

use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use aes::{Aes128, Block};
use base::{Result, bail};
use column::{Column, DataType};
use expr::{Call, Function, Kernel};

use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// An address encrypted into an IPv6 address, with a key of 16 bytes.
    /// Example: `toTypeName(ipcryptEncrypt(toIPv4('192.0.2.1'), '0123456789abcdef'))` gives `IPv6`.
    "ipcryptEncrypt" => kernel(|call| whole(call, Aes128::encrypt_block));
    /// Undoes `ipcryptEncrypt`.
    /// Example: `ipcryptDecrypt(ipcryptEncrypt(toIPv6('::1'), '0123456789abcdef'), '0123456789abcdef')` gives `::1`.
    "ipcryptDecrypt" => kernel(|call| whole(call, Aes128::decrypt_block));
    /// An address encrypted with a key of 32 bytes, so that those of one network stay in one network.
    /// Example: `toTypeName(ipcryptPrefixEncrypt(toIPv4('192.0.2.1'), SHA256('key')))` gives `IPv4`.
    "ipcryptPrefixEncrypt" => kernel(|call| by_prefix(call, true));
    /// Undoes `ipcryptPrefixEncrypt`.
    /// Example: `ipcryptPrefixDecrypt(ipcryptPrefixEncrypt(toIPv6('::1'), SHA256('key')), SHA256('key'))` gives `::1`.
    "ipcryptPrefixDecrypt" => kernel(|call| by_prefix(call, false));
};

/// The first 96 bits of an IPv4 address within IPv6.
const MAPPED_PREFIX: u128 = 0xffff;

/// Checks the arguments, and gives the `KEYS` keys that the second holds, as bytes or in hexadecimal.
fn keys<const KEYS: usize>(call: &Call) -> Result<[[u8; 16]; KEYS]> {
    call.expect_count(2..=2)?;
    call.expect(0, "an IP address", |given| matches!(given, DataType::Ipv4 | DataType::Ipv6))?;
    call.expect(1, "a string", DataType::is_string)?;
    let given = call.expect_constant(1)?;
    let written = given.value.as_bytes().unwrap_or_default();
    let decoded = data_encoding::HEXLOWER_PERMISSIVE.decode(written).ok().filter(|bytes| bytes.len() == 16 * KEYS);
    match decoded.as_deref().unwrap_or(written).as_chunks() {
        (keys, []) if let Ok(keys) = keys.try_into() => Ok(keys),
        _ => bail!(BadArguments, "the key of function {} must have {} bytes", call.name(), 16 * KEYS),
    }
}

fn transform(address: u128, change: impl FnOnce(&mut Block)) -> u128 {
    let mut block = address.to_be_bytes().into();
    change(&mut block);
    u128::from_be_bytes(block.into())
}

fn whole(call: &Call, change: fn(&Aes128, &mut Block)) -> Result<Kernel> {
    let [aes] = keys(call)?.map(|key| Aes128::new(&key.into()));
    let kernel = Kernel::new(DataType::Ipv6, move |args| {
        Ok(args.numbers(0).iter().map(|&address| transform(address, |block| change(&aes, block))).collect())
    });
    Ok(kernel.casting([DataType::Ipv6]).can_fail(false))
}

/// Each bit is flipped or not, as the plain bits before it decide.
fn by_prefix(call: &Call, encrypts: bool) -> Result<Kernel> {
    let keys = keys::<2>(call)?;
    if keys[0] == keys[1] {
        bail!(BadArguments, "the two halves of the key of function {} must differ", call.name());
    }
    let ciphers = keys.map(|key| Aes128::new(&key.into()));
    let change = move |address: u128| {
        // A leading 1 marks where the prefix begins.
        let (bits, mut prefix) = if address >> 32 == MAPPED_PREFIX { (32, 1 << 96 | MAPPED_PREFIX) } else { (128, 1) };
        let mut changed = address;
        for bit in (0..bits).rev() {
            let [first, second] = ciphers.each_ref().map(|aes| transform(prefix, |block| aes.encrypt_block(block)));
            changed ^= ((first ^ second) & 1) << bit;
            prefix = prefix << 1 | (if encrypts { address } else { changed }) >> bit & 1;
        }
        changed
    };
    let given = call.types()[0].clone();
    let kernel = Kernel::new(given.clone(), move |args| {
        let of_ipv4 = |&address: &u32| change(MAPPED_PREFIX << 32 | u128::from(address)) as u32;
        Ok(match given {
            DataType::Ipv4 => args.numbers(0).iter().map(of_ipv4).collect(),
            _ => Column::from_iter(args.numbers(0).iter().map(|&address| change(address))),
        })
    });
    Ok(kernel.can_fail(false))
}
