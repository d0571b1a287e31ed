//! The modes in which a block cipher encrypts a text of any length, in place.

use aes::Block;
use aes::cipher::block_padding::Pkcs7;
use aes::cipher::common::InnerInit;
use aes::cipher::consts::U16;
use aes::cipher::{
    BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, InnerIvInit, KeyInit, StreamCipherCore,
};
use ctr::{CtrCore, flavors};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;

pub const BLOCK_BYTES: usize = 16;

/// AES with a key of any size.
pub trait Aes: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + KeyInit {}

impl<A: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + KeyInit> Aes for A {}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Ecb,
    Cbc,
    Cfb,
    Cfb8,
    Ofb,
    Ctr,
    Gcm,
}

impl Mode {
    /// Encrypts the bytes of `out` from `start` on, and appends the padding or the tag.
    pub fn encrypt(self, aes: &impl Aes, vector: &[u8], associated: &[u8], out: &mut Vec<u8>, start: usize) {
        let length = out.len() - start;
        if matches!(self, Self::Ecb | Self::Cbc) {
            out.resize(start + (length + 1).next_multiple_of(BLOCK_BYTES), 0);
        }
        let text = &mut out[start..];
        let block = first_block(vector);
        match self {
            Self::Ecb => {
                ecb::Encryptor::inner_init(aes).encrypt_padded::<Pkcs7>(text, length).expect("there is room to pad");
            }
            Self::Cbc => {
                let chain = cbc::Encryptor::inner_iv_init(aes, &block);
                chain.encrypt_padded::<Pkcs7>(text, length).expect("there is room to pad");
            }
            Self::Cfb => cfb_mode::Encryptor::inner_iv_init(aes, &block).encrypt(text),
            Self::Cfb8 => cfb8::Encryptor::inner_iv_init(aes, &block).encrypt(text),
            Self::Ofb => ofb::OfbCore::inner_iv_init(aes, &block).apply_keystream_partial(text.into()),
            Self::Ctr => {
                CtrCore::<_, flavors::Ctr128BE>::inner_iv_init(aes, &block).apply_keystream_partial(text.into())
            }
            Self::Gcm => {
                let gcm = Gcm::new(aes, vector);
                gcm.apply_keystream(text);
                let tag = gcm.authenticate(associated, text).finalize();
                out.extend(gcm.masked(tag));
            }
        }
    }

    /// Gives the length of the plain text, or `None` if the padding or the tag is wrong.
    pub fn decrypt(self, aes: &impl Aes, vector: &[u8], associated: &[u8], text: &mut [u8]) -> Option<usize> {
        let block = first_block(vector);
        match self {
            Self::Ecb => return Some(ecb::Decryptor::inner_init(aes).decrypt_padded::<Pkcs7>(text).ok()?.len()),
            Self::Cbc => {
                return Some(cbc::Decryptor::inner_iv_init(aes, &block).decrypt_padded::<Pkcs7>(text).ok()?.len());
            }
            Self::Cfb => cfb_mode::Decryptor::inner_iv_init(aes, &block).decrypt(text),
            Self::Cfb8 => cfb8::Decryptor::inner_iv_init(aes, &block).decrypt(text),
            Self::Ofb => ofb::OfbCore::inner_iv_init(aes, &block).apply_keystream_partial(text.into()),
            Self::Ctr => {
                CtrCore::<_, flavors::Ctr128BE>::inner_iv_init(aes, &block).apply_keystream_partial(text.into())
            }
            Self::Gcm => {
                let (text, tag) = text.split_last_chunk_mut::<BLOCK_BYTES>()?;
                let gcm = Gcm::new(aes, vector);
                gcm.authenticate(associated, text).verify(&gcm.masked((*tag).into())).ok()?;
                gcm.apply_keystream(text);
                return Some(text.len());
            }
        }
        Some(text.len())
    }
}

/// The first bytes, filled up with zeros.
fn first_block(bytes: &[u8]) -> Block {
    Block::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

/// GCM as NIST SP 800-38D builds it from CTR and GHASH. The `aes-gcm` crate fixes the length of an initialization
/// vector in a type, and here each row has its own.
struct Gcm<'a, A> {
    aes: &'a A,
    hasher: GHash,
    /// The counter block that masks the tag. The text takes those after it.
    first_counter: Block,
}

impl<'a, A: Aes> Gcm<'a, A> {
    fn new(aes: &'a A, vector: &[u8]) -> Self {
        let mut hash_key = Block::default();
        aes.encrypt_block(&mut hash_key);
        let mut gcm = Self { aes, hasher: GHash::new(&hash_key), first_counter: first_block(vector) };
        if vector.len() == 12 {
            gcm.first_counter[BLOCK_BYTES - 1] = 1;
        } else {
            gcm.first_counter = gcm.authenticate(&[], vector).finalize();
        }
        gcm
    }

    fn keystream(&self) -> CtrCore<&'a A, flavors::Ctr32BE> {
        CtrCore::inner_iv_init(self.aes, &self.first_counter)
    }

    fn apply_keystream(&self, text: &mut [u8]) {
        let mut keystream = self.keystream();
        keystream.write_keystream_block(&mut Block::default());
        keystream.apply_keystream_partial(text.into());
    }

    /// Turns a hash into a tag, or back.
    fn masked(&self, mut block: Block) -> Block {
        self.keystream().apply_keystream_block_inout((&mut block).into());
        block
    }

    fn authenticate(&self, associated: &[u8], text: &[u8]) -> GHash {
        let bits = [associated, text].map(|bytes| (8 * bytes.len() as u64).to_be_bytes());
        let mut hasher = self.hasher.clone();
        [associated, text, bits.as_flattened()].into_iter().for_each(|bytes| hasher.update_padded(bytes));
        hasher
    }
}
