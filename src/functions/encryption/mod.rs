//! AES, with the modes and the rules for keys of OpenSSL and of MySQL.

pub mod addresses;
mod modes;

use aes::cipher::KeyInit;
use aes::{Aes128, Aes192, Aes256};
use base::{Result, bail, error};
use column::{Column, DataType, Mask, Strings};
use expr::{Args, Call, Function, Kernel};

use self::modes::{Aes, BLOCK_BYTES, Mode};
use crate::table::table;
use crate::text::texts;

pub const FUNCTIONS: &[Function] = table! {
    /// Encrypts a text. The arguments are a mode, the text, a key, and perhaps an initialization vector and, for GCM,
    /// data to authenticate. A mode is `aes-128-`, `aes-192-` or `aes-256-` and then `ecb`, `cbc`, `cfb`, `cfb8`,
    /// `ofb`, `ctr` or `gcm`.
    /// Example: `hex(encrypt('aes-128-cfb', 'abc', '1234567890123456'))` gives `B9D7FB`.
    "encrypt" => kernel(|call| bind(call, Action::Encrypt, Dialect::OpenSsl));
    /// Undoes `encrypt`.
    /// Example: `decrypt('aes-128-cfb', unhex('B9D7FB'), '1234567890123456')` gives `abc`.
    "decrypt" => kernel(|call| bind(call, Action::Decrypt, Dialect::OpenSsl));
    /// Like `decrypt`, with NULL for a text that does not decrypt.
    /// Example: `tryDecrypt('aes-128-cbc', 'abc', '1234567890123456') IS NULL` gives `1`.
    "tryDecrypt" => kernel(|call| bind(call, Action::TryDecrypt, Dialect::OpenSsl));
    /// Like `encrypt`, as MySQL does it: a longer key is folded, and a longer initialization vector is cut.
    /// Example: `hex(aes_encrypt_mysql('aes-128-cfb', 'abc', '1234567890123456'))` gives `B9D7FB`.
    "aes_encrypt_mysql" => kernel(|call| bind(call, Action::Encrypt, Dialect::MySql));
    /// Undoes `aes_encrypt_mysql`.
    /// Example: `aes_decrypt_mysql('aes-128-cfb', unhex('B9D7FB'), '1234567890123456')` gives `abc`.
    "aes_decrypt_mysql" => kernel(|call| bind(call, Action::Decrypt, Dialect::MySql));
};

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Encrypt,
    Decrypt,
    TryDecrypt,
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    OpenSsl,
    MySql,
}

#[derive(Clone, Copy)]
struct Cipher {
    action: Action,
    dialect: Dialect,
    mode: Mode,
}

fn bind(call: &Call, action: Action, dialect: Dialect) -> Result<Kernel> {
    call.expect_count(3..=if dialect == Dialect::MySql { 4 } else { 5 })?;
    call.expect_each(.., "a string", DataType::is_string)?;
    let name = call.constant_text(0)?;
    let unknown = || error!(BadArguments, "function {} has no mode `{name:.100}`", call.name());
    let (bits, mode) = name.strip_prefix("aes-").and_then(|rest| rest.split_once('-')).ok_or_else(unknown)?;
    let run = match bits {
        "128" => Cipher::run::<Aes128>,
        "192" => Cipher::run::<Aes192>,
        "256" => Cipher::run::<Aes256>,
        _ => return Err(unknown()),
    };
    let mode = match (mode, dialect) {
        ("ecb", _) => Mode::Ecb,
        ("cbc", _) => Mode::Cbc,
        ("cfb", _) => Mode::Cfb,
        ("cfb8", _) => Mode::Cfb8,
        ("ofb", _) => Mode::Ofb,
        ("ctr", Dialect::OpenSsl) => Mode::Ctr,
        ("gcm", Dialect::OpenSsl) => Mode::Gcm,
        ("cfb1", _) => bail!(NotImplemented, "the mode {name} is not implemented"),
        _ => return Err(unknown()),
    };
    if call.count() == 5 && mode != Mode::Gcm {
        bail!(BadArguments, "only the mode GCM takes data to authenticate");
    }
    if call.count() == 4 && mode == Mode::Ecb && dialect == Dialect::OpenSsl {
        bail!(BadArguments, "the mode ECB takes no initialization vector");
    }
    let result = if action == Action::TryDecrypt { DataType::String.nullable() } else { DataType::String };
    Ok(Kernel::new(result, move |args| run(Cipher { action, dialect, mode }, args)))
}

impl Cipher {
    fn run<A: Aes>(self, args: &Args) -> Result<Column> {
        let [inputs, keys] = [1, 2].map(|index| texts(args, index));
        let [vectors, associated] = [3, 4].map(|index| (index < args.columns().len()).then(|| texts(args, index)));
        let mut is_valid = vec![true; args.rows()];
        // Expanding a key costs more than a short text does, and most rows have the key of the row before.
        let mut expanded: Option<(&[u8], A)> = None;
        let outputs = Strings::try_write(args.rows(), |row, out| {
            let known = expanded.take().filter(|known| known.0 == keys(row));
            let (_, aes) =
                expanded.insert(known.map_or_else(|| self.expand(keys(row)).map(|aes| (keys(row), aes)), Ok)?);
            let vector = self.vector(vectors.as_ref().map_or(&[], |vectors| vectors(row)))?;
            let associated = associated.as_ref().map_or(&[][..], |associated| associated(row));
            let start = out.len();
            out.extend_from_slice(inputs(row));
            if self.action == Action::Encrypt {
                self.mode.encrypt(aes, vector, associated, out, start);
            } else if out.len() > start {
                let length = self.mode.decrypt(aes, vector, associated, &mut out[start..]);
                if length.is_none() && self.action == Action::Decrypt {
                    bail!(OpensslError, "a text cannot be decrypted: it is damaged, or the key is wrong");
                }
                is_valid[row] = length.is_some();
                out.truncate(start + length.unwrap_or(0));
            }
            Ok(())
        })?;
        Ok(match self.action {
            Action::TryDecrypt => Column::nullable(outputs.into(), Mask::from_iter(is_valid)),
            _ => outputs.into(),
        })
    }

    fn expand<A: KeyInit>(self, key: &[u8]) -> Result<A> {
        let size = A::key_size();
        if key.len() < size || key.len() > size && self.dialect == Dialect::OpenSsl {
            bail!(BadArguments, "the key must have {size} bytes, not {}", key.len());
        }
        let mut folded = aes::cipher::Key::<A>::default();
        key.iter().enumerate().for_each(|(index, byte)| folded[index % size] ^= byte);
        Ok(A::new(&folded))
    }

    /// The initialization vector, which is a block in all modes but GCM.
    fn vector(self, given: &[u8]) -> Result<&[u8]> {
        match (self.mode, given.len()) {
            (Mode::Gcm, 0) => bail!(BadArguments, "the mode GCM needs an initialization vector"),
            (Mode::Gcm, _) | (_, BLOCK_BYTES) => Ok(given),
            (Mode::Ecb, _) | (_, 0) => Ok(&[0; BLOCK_BYTES]),
            (_, BLOCK_BYTES..) if self.dialect == Dialect::MySql => Ok(&given[..BLOCK_BYTES]),
            (_, length) => bail!(BadArguments, "the initialization vector must have {BLOCK_BYTES} bytes, not {length}"),
        }
    }
}
