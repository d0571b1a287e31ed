//! Binary formats that are read from start to end. In ClickHouse's own, nothing marks where a row or block ends, so
//! they are decoded or skimmed in order.

pub(crate) mod avro;
mod dynamic;
mod native;
pub(crate) mod npy;
mod row_binary;
mod skim;
mod states;
pub(crate) mod tagged;
mod type_codes;
mod values;

use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::task::Poll;

use base::{Error, FormatSettings, Result, bail, error};
use column::{AggregateSignature, Chunk, DataType};
pub(crate) use dynamic::{DYNAMIC, check_values, declared_values, undeclared};
pub use native::{BlockLayout, read_block, write_block};
pub(crate) use native::{NativeWriter, looks_native, open as open_native};
pub(crate) use row_binary::open as open_row_binary;
pub(crate) use states::StateForm;
pub(crate) use type_codes::write_type;

use crate::read::Input;
use crate::registry::Family;
use crate::{Format, Piece, Pieces, read_failure};

/// How the type of a state of `uniq` begins, if that has its latest layout.
const VERSIONED_UNIQ: &str = "AggregateFunction(1, uniq";
const BUFFER_BYTES: usize = 256 << 10;
/// How deeply the types that only the data tells may be nested.
const MAX_DEPTH: usize = 100;

impl Format {
    /// Whether a declared column that the input lacks gets its default.
    pub fn allows_missing_columns(&self, settings: &FormatSettings) -> bool {
        match self.family {
            Family::Arrow { .. } => settings.input_format_arrow_allow_missing_columns,
            Family::Orc => settings.input_format_orc_allow_missing_columns,
            Family::Avro => settings.input_format_avro_allow_missing_fields,
            Family::Parquet => settings.input_format_parquet_allow_missing_columns,
            _ => true,
        }
    }
}

/// Reads values from a stream. A stored length is never trusted for an allocation: the buffer grows as bytes arrive.
struct Decoder<'a> {
    input: Box<dyn Read + Send + 'a>,
    name: String,
    buffer: Vec<u8>,
    /// The part of the buffer that has arrived and has not been read.
    unread: Range<usize>,
    /// How many bytes have been read.
    position: u64,
    /// Whether aggregate states have their latest layout. The name of a type in the data may say that they have not.
    has_versioned_states: bool,
}

impl<'a> Decoder<'a> {
    fn new(input: Input, name: &str) -> Self {
        Self::with_buffer(input, name, BUFFER_BYTES)
    }

    fn with_buffer(input: Box<dyn Read + Send + 'a>, name: &str, bytes: usize) -> Self {
        Self { input, name: name.into(), buffer: vec![0; bytes], unread: 0..0, position: 0, has_versioned_states: true }
    }

    fn of_bytes(bytes: Vec<u8>, name: &str) -> Self {
        Self { unread: 0..bytes.len(), buffer: bytes, ..Self::with_buffer(Box::new(std::io::empty()), name, 0) }
    }

    /// The bytes that have arrived and have not been read.
    fn buffered(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }

    fn is_at_end(&mut self) -> Result<bool> {
        Ok(!self.has_buffered() && !self.fill(1)?)
    }

    /// If not, the next read may have to wait for a pipe.
    fn has_buffered(&self) -> bool {
        !self.unread.is_empty()
    }

    /// Reads until `len` bytes are unread. Tells whether the input has that many.
    #[cold]
    fn fill(&mut self, len: u64) -> Result<bool> {
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        while (self.unread.end as u64) < len {
            if self.unread.end == self.buffer.len() {
                self.buffer.resize(len.min(2 * self.buffer.len() as u64) as usize, 0);
            }
            match self.input.read(&mut self.buffer[self.unread.end..]) {
                Ok(0) => return Ok(false),
                Ok(count) => self.unread.end += count,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => return Err(read_failure(&self.name, cause)),
            }
        }
        Ok(true)
    }

    #[inline]
    fn bytes(&mut self, len: u64) -> Result<&[u8]> {
        if (self.unread.len() as u64) < len && !self.fill(len)? {
            bail!(CannotReadAllData, "the data ends in the middle of a value");
        }
        let start = self.unread.start;
        self.unread.start += len as usize;
        self.position += len;
        Ok(&self.buffer[start..self.unread.start])
    }

    #[inline]
    fn byte(&mut self) -> Result<u8> {
        Ok(self.bytes(1)?[0])
    }

    fn word(&mut self) -> Result<u64> {
        self.bytes(8).map(bytemuck::pod_read_unaligned)
    }

    #[inline(always)]
    fn varint(&mut self) -> Result<u64> {
        column::binary::read_varint_with(|| self.byte())
    }

    #[inline]
    fn string(&mut self) -> Result<&[u8]> {
        let len = self.varint()?;
        self.bytes(len)
    }

    fn text(&mut self) -> Result<String> {
        self.string().map(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }

    /// A count, and that many items.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.varint()?).map(|_| item(self)).collect()
    }

    fn data_type(&mut self) -> Result<DataType> {
        let name = self.text()?;
        if name.contains("AggregateFunction(") && name.contains("uniq") && !name.contains("uniqExact") {
            self.has_versioned_states = name.contains(VERSIONED_UNIQ);
        }
        DataType::parse(&name).and_then(|data_type| check_type(&data_type).map(|()| data_type))
    }

    /// Reads a state as ClickHouse lays it out, and writes it as ours.
    fn state(&mut self, signature: &AggregateSignature, out: &mut Vec<u8>) -> Result<()> {
        state_form(signature, self.has_versioned_states)?.import(self, out)
    }

    fn locate(&self, error: Error) -> Error {
        error.without_span().context(format_args!("in {}", self.name))
    }
}

/// The name of a type whose states of `uniq` are written in their latest layout.
pub(crate) fn with_versions(name: &str) -> String {
    ["", "If"].iter().fold(name.into(), |name, suffix| {
        name.replace(&format!("AggregateFunction(uniq{suffix},"), &format!("{VERSIONED_UNIQ}{suffix},"))
    })
}

pub(crate) fn state_form(signature: &AggregateSignature, is_versioned: bool) -> Result<StateForm> {
    StateForm::of(signature, is_versioned).ok_or_else(|| {
        let data_type = DataType::AggregateFunction(signature.clone().into());
        error!(NotImplemented, "a value of {data_type} has no form in ClickHouse's binary formats")
            .with_hint("finish it first, with finalizeAggregation or the -Merge combinator")
    })
}

/// The states of most aggregate functions are laid out only in our own way, which ClickHouse would misread.
pub fn check_type(data_type: &DataType) -> Result<()> {
    match data_type.value_type() {
        DataType::AggregateFunction(signature) => state_form(signature, true).map(drop),
        other => other.element().into_iter().chain(other.fields()).chain(other.alternatives()).try_for_each(check_type),
    }
}

/// For the type that the data names for a value of a `Dynamic`.
fn check_held_type(held: &DataType) -> Result<()> {
    if held.holds(&|part| matches!(part, DataType::AggregateFunction(_))) {
        bail!(NotImplemented, "a state within a Dynamic or a Variant has no form in ClickHouse's binary formats");
    }
    if held.is_nullable() || *held == DataType::Nothing {
        bail!(IncorrectData, "a Dynamic cannot hold a value of type {held}");
    }
    check_type(held)
}

fn deeper(depth: usize) -> Result<usize> {
    if depth >= MAX_DEPTH {
        bail!(TooDeepRecursion, "the values of a Dynamic are nested more than {MAX_DEPTH} levels deep");
    }
    Ok(depth + 1)
}

/// The byte that tells which type of a Variant a value has. It is 255 for NULL.
pub(crate) fn discriminator(variant: &DataType, held: &DataType) -> u8 {
    variant.alternatives().iter().position(|known| known == held).map_or(u8::MAX, |position| position as u8)
}

fn alternative(variant: &DataType, discriminator: u8) -> Result<Option<&DataType>> {
    match variant.alternatives().get(usize::from(discriminator)) {
        None if discriminator != u8::MAX => bail!(IncorrectData, "{variant} has no type number {discriminator}"),
        held => Ok(held),
    }
}

/// Pieces that leave no work for other threads.
pub(crate) struct Decoded<F>(pub F);

impl<F: FnMut() -> Result<Option<Chunk>> + Send> Pieces for Decoded<F> {
    fn next_piece(&mut self) -> Result<Poll<Option<Piece>>> {
        Ok(Poll::Ready(self.0()?.map(|chunk| Box::new(|| Ok(chunk)) as Piece)))
    }
}
