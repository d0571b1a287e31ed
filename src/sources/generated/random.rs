//! `generateRandom()`: rows of random values without end.

use base::{Result, bail};
use column::{
    Chunk, Column, ColumnBuilder, DataType, Header, Mask, Native, Number256, Numbers, Scalar, Sequence, Strings, Value,
    bfloat16, int256, with_primitive,
};
use fastrand::Rng;
use pipeline::{Pipe, ReadProgress, Source};
use text::ToText;

use table::{ScanRequest, Table};

/// About how many values a chunk has, which bounds its memory however long the strings and arrays may be.
const CHUNK_VALUES: usize = 1 << 22;
const MAX_ROW_VALUES: usize = 16 * CHUNK_VALUES;
/// Of the longest string and the longest array, unless the call gives them.
const DEFAULT_MAX_LENGTH: u64 = 10;

#[derive(Clone)]
pub struct Random {
    header: Header,
    seed: u64,
    longest_string: usize,
    longest_array: usize,
}

impl Random {
    /// The arguments are a seed, the length of the longest string and that of the longest array; all may be left out.
    pub fn new(header: Header, arguments: &[Scalar]) -> Result<Self> {
        if arguments.len() > 3 {
            bail!(NumberOfArgumentsDoesntMatch, "random rows take a seed and two lengths");
        }
        let number = |index: usize| match arguments.get(index) {
            None | Some(Scalar { value: Value::Null, .. }) => Ok(None),
            Some(Scalar { value: Value::Int(number @ 0..), .. }) => Ok(Some(*number as u64)),
            Some(other) => {
                bail!(BadArguments, "expected a whole number that is not negative, not {}", other.to_literal())
            }
        };
        let longest_string = number(1)?.unwrap_or(DEFAULT_MAX_LENGTH) as usize;
        let longest_array = number(2)?.unwrap_or(DEFAULT_MAX_LENGTH) as usize;
        let table =
            Self { header, seed: number(0)?.unwrap_or_else(|| fastrand::u64(..)), longest_string, longest_array };
        if table.row_values() > MAX_ROW_VALUES {
            bail!(TooLargeArraySize, "a random row could have more than {MAX_ROW_VALUES} values");
        }
        Ok(table)
    }

    fn row_values(&self) -> usize {
        self.header.iter().map(|field| self.max_values(&field.data_type)).fold(1, usize::saturating_add)
    }

    fn max_values(&self, data_type: &DataType) -> usize {
        match data_type.value_type() {
            DataType::String => self.longest_string,
            DataType::FixedString(length) => *length as usize,
            DataType::Array(element) | DataType::Map(element) => {
                self.longest_array.saturating_mul(self.max_values(element).max(1))
            }
            other => other.fields().iter().map(|field| self.max_values(field)).fold(1, usize::saturating_add),
        }
    }

    fn column(&self, data_type: &DataType, rows: usize, random: &mut Rng) -> Result<Column> {
        let mut between = |least: i128, most: i128| {
            let primitive = data_type.primitive().expect("a type of fixed width");
            with_primitive!(primitive, T => (0..rows).map(|_| T::from_value(&Value::Int(random.i128(least..=most)))).collect())
        };
        Ok(match data_type.unwrapped() {
            DataType::Bool => between(0, 1),
            DataType::BFloat16 => (0..rows).map(|_| bfloat16::from_bits(random.u16(..))).collect(),
            DataType::Decimal { precision, .. } => {
                between(1 - 10i128.pow((*precision).into()), 10i128.pow((*precision).into()) - 1)
            }
            clock if clock.is_clock() => between(0, text::max_clock_ticks(clock.scale()).into()),
            // The days from 1900 to 2299.
            DataType::Date32 => between(-25_567, 120_529),
            DataType::DateTime64(scale, _) => between(0, i128::from(u32::MAX) * 10i128.pow((*scale).into())),
            DataType::Enum(enumeration) => {
                let members = enumeration.members.iter().map(|member| Value::Int(member.1.into()));
                let picks = Vec::from_iter((0..rows).map(|_| random.u32(..enumeration.members.len() as u32)));
                ColumnBuilder::from_values(data_type, members).take(&picks)
            }
            DataType::String => {
                let text =
                    |_| Vec::from_iter((0..random.usize(..=self.longest_string)).map(|_| random.u8(b' '..=b'~')));
                Strings::from_iter((0..rows).map(text)).into()
            }
            DataType::FixedString(length) => {
                Strings::from_iter((0..rows).map(|_| Vec::from_iter((0..*length).map(|_| random.u8(..))))).into()
            }
            DataType::Nullable(inner) => {
                // One row in 16 is NULL.
                Column::nullable(self.column(inner, rows, random)?, Mask::from_fn(rows, |_| random.u8(..) >= 16))
            }
            DataType::Array(element) | DataType::Map(element) => {
                let mut offsets = vec![0];
                (0..rows).for_each(|row| offsets.push(offsets[row] + random.u32(..=self.longest_array as u32)));
                let elements = self.column(element, offsets[rows] as usize, random)?;
                Column::lists(offsets, elements)
            }
            DataType::Tuple(tuple) => Column::tuples(
                tuple.types.iter().map(|field| self.column(field, rows, random)).collect::<Result<Vec<_>>>()?,
                rows,
            ),
            &DataType::Number256(kind) => {
                let mut numbers = ColumnBuilder::new(data_type);
                let mut bytes = [0; 32];
                // No integer of 256 bits has more than 78 digits.
                let digits = if let Number256::Decimal { precision, .. } = kind { precision } else { 78 };
                let end = int256::power_of_ten(digits);
                for _ in 0..rows {
                    random.fill(&mut bytes);
                    int256::push(kind.read_bytes(&bytes) % end, &mut numbers);
                }
                numbers.finish()
            }
            other => {
                let Some(primitive) = other.primitive() else {
                    bail!(NotImplemented, "there are no random values of {other}")
                };
                let mut bytes = vec![0; rows * primitive.bytes()];
                random.fill(&mut bytes);
                Numbers::from_bytes(primitive, &bytes).into()
            }
        })
    }
}

impl Table for Random {
    fn engine(&self) -> &str {
        "GenerateRandom"
    }

    fn header(&self) -> Header {
        self.header.clone()
    }

    fn read(&self, request: ScanRequest) -> Result<Pipe> {
        let limit = request.limit.filter(|_| request.filters.is_empty()).map_or(usize::MAX, |limit| limit as usize);
        let rows = (CHUNK_VALUES / self.row_values()).min(request.chunk_rows).min(limit).max(1);
        // A column has the same values whichever others are read with it.
        let columns =
            request.columns.iter().map(|&column| (column, Rng::with_seed(self.seed ^ (column as u64) << 40))).collect();
        let source = RandomSource { table: self.clone(), columns, rows, chunks: 0 };
        Ok(Pipe::from_sources(request.header(&self.header), vec![Box::new(source)]))
    }
}

struct RandomSource {
    table: Random,
    columns: Vec<(usize, Rng)>,
    rows: usize,
    chunks: u64,
}

impl Source for RandomSource {
    fn name(&self) -> String {
        "GenerateRandom".into()
    }

    fn read(&mut self, progress: &mut ReadProgress) -> Result<Option<Chunk>> {
        let Self { table, columns, rows, chunks } = self;
        let columns =
            columns.iter_mut().map(|(column, random)| table.column(&table.header[*column].data_type, *rows, random));
        let chunk = Chunk::new(columns.collect::<Result<_>>()?, *rows).with_sequence(Sequence::whole(*chunks));
        *chunks += 1;
        progress.rows += *rows as u64;
        progress.bytes += chunk.byte_size() as u64;
        Ok(Some(chunk))
    }
}
