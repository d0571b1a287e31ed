//! Packing the key columns of a row into one value.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use arrow_buffer::{Buffer, ScalarBuffer};
use foldhash::fast::FixedState;

use crate::{
    Column, ColumnBuilder, DataType, Mask, Native, Numbers, Primitive, Strings, StringsBuilder, View, binary, kernels,
    vectorize, with_width,
};

/// One key for each row: `u64` or `u128` numbers, or strings. Rows are equal just when their keys are.
#[derive(Clone, Debug)]
pub struct PackedKeys {
    pub keys: Column,
    /// The hashes of strings, which are worth computing only once. Empty for numbers.
    pub(super) string_hashes: ScalarBuffer<u64>,
}

impl PackedKeys {
    /// Keys that were packed before, such as those of a spill file.
    pub fn new(keys: Column) -> Self {
        let string_hashes = match &keys {
            Column::Strings(strings) => strings.views().iter().map(|view| hash_string(strings, view)).collect(),
            _ => Vec::new(),
        };
        Self { keys, string_hashes: string_hashes.into() }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn byte_size(&self) -> usize {
        self.keys.byte_size() + 8 * self.string_hashes.len()
    }

    /// Tables use only the high half, which leaves the low one for picking a key's partition.
    pub fn hashes(&self) -> ScalarBuffer<u64> {
        match self.keys.primitive() {
            Some(Primitive::UInt64) => {
                Vec::from_iter(self.keys.values::<u64>().iter().map(|&key| hash_number(key.into()))).into()
            }
            Some(_) => Vec::from_iter(self.keys.values::<u128>().iter().map(|&key| hash_number(key))).into(),
            None => self.string_hashes.clone(),
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let hashes = &self.string_hashes;
        let string_hashes = if hashes.is_empty() { hashes.clone() } else { hashes.slice(range.start, range.len()) };
        Self { keys: self.keys.slice(range), string_hashes }
    }

    pub fn take(&self, positions: &[u32]) -> Self {
        let hashed = if self.string_hashes.is_empty() { &[] } else { positions };
        let string_hashes = Vec::from_iter(hashed.iter().map(|&row| self.string_hashes[row as usize])).into();
        Self { keys: self.keys.take(positions), string_hashes }
    }

    /// With the bytes of strings copied, so that they lie in the order of the rows and pin nothing else.
    pub fn laid_out(self) -> Self {
        match &self.keys {
            Column::Strings(strings) => Self { keys: strings.laid_out().into(), ..self },
            _ => self,
        }
    }

    /// One or more ranges of keys, end to end.
    pub fn concat(pieces: &[(&Self, Range<usize>)]) -> Self {
        let keys = Column::concat_ranges(&Vec::from_iter(pieces.iter().map(|(keys, rows)| (&keys.keys, rows.clone()))));
        let hashes = pieces.iter().filter_map(|(keys, rows)| keys.string_hashes.get(rows.clone()));
        Self { keys, string_hashes: Vec::from_iter(hashes).concat().into() }
    }
}

/// Hashes are never stored, so this may change.
#[inline(always)]
pub(super) fn hash_number(key: u128) -> u64 {
    let fold = |left: u64, right: u64| {
        let product = u128::from(left) * u128::from(right);
        product as u64 ^ (product >> 64) as u64
    };
    let mixed = fold(key as u64 ^ 0x243f_6a88_85a3_08d3, (key >> 64) as u64 ^ 0x1319_8a2e_0370_7345);
    fold(mixed, 0x9e37_79b9_7f4a_7c15)
}

#[inline(always)]
fn hash_string(strings: &Strings, view: &u128) -> u64 {
    if Strings::view_len(*view) <= Strings::INLINE {
        return hash_number(*view);
    }
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(strings.resolve(view));
    hasher.finish()
}

/// Compares keys that are too long for a view. Most are still short, and a call of `memcmp` would cost more than this.
#[inline(always)]
pub(super) fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        (left.first_chunk::<N>() == right.first_chunk()) & (left.last_chunk::<N>() == right.last_chunk())
    }
    left.len() == right.len()
        && match left.len() {
            8..=16 => same_ends::<8>(left, right),
            17..=32 => same_ends::<16>(left, right),
            _ => left == right,
        }
}

/// How columns of given types are packed.
///
/// The columns are first taken apart into *leaves*, which are numbers or strings. Numbers are laid side by side.
/// Strings follow, each preceded by its length, except the last. A length takes one byte, or [`LONG`] and four more.
#[derive(Clone, Debug)]
pub struct KeyLayout {
    types: Vec<DataType>,
    numbers: Vec<Primitive>,
    strings: usize,
}

const LONG: u8 = u8::MAX;

#[derive(Default)]
struct Leaves {
    numbers: Vec<Numbers>,
    strings: Vec<Strings>,
}

impl KeyLayout {
    pub fn new(types: &[DataType]) -> Self {
        let mut leaves = Leaves::default();
        types.iter().for_each(|data_type| leaves.add(&ColumnBuilder::new(data_type).finish()));
        let numbers = leaves.numbers.iter().map(Numbers::primitive).collect();
        Self { types: types.to_vec(), numbers, strings: leaves.strings.len() }
    }

    fn fixed_bytes(&self) -> usize {
        self.numbers.iter().map(|primitive| primitive.bytes()).sum()
    }

    /// What keys are packed into, unless it is strings.
    pub(super) fn word(&self) -> Option<Primitive> {
        (self.strings == 0 && self.fixed_bytes() <= 16).then(|| Primitive::integer(false, self.fixed_bytes().max(8)))
    }

    /// Whether keys are packed into 64 bits.
    pub fn is_narrow(&self) -> bool {
        self.word() == Some(Primitive::UInt64)
    }

    pub fn pack(&self, columns: &[Column], rows: usize) -> PackedKeys {
        let mut leaves = Leaves::default();
        columns.iter().for_each(|column| leaves.add(column));
        PackedKeys::new(match (self.word(), &leaves.numbers[..], &leaves.strings[..]) {
            (Some(word), [only], _) if only.primitive().bytes() == word.bytes() => {
                only.clone().reinterpret(word).into()
            }
            (Some(Primitive::UInt64), numbers, _) => pack_words::<u64>(numbers, rows).into(),
            (Some(_), numbers, _) => pack_words::<u128>(numbers, rows).into(),
            (None, [], [only]) => only.clone().into(),
            (None, numbers, strings) => pack_bytes(numbers, strings, self.fixed_bytes(), rows).into(),
        })
    }

    pub fn unpack(&self, keys: &Column) -> Vec<Column> {
        let mut leaves = Leaves::default();
        let mut offset = 0;
        for &primitive in &self.numbers {
            let numbers = with_width!(primitive, T => Numbers::from(read_at::<T>(keys, offset)));
            leaves.numbers.push(numbers.reinterpret(primitive));
            offset += primitive.bytes();
        }
        let mut starts = vec![offset; if self.strings > 0 { keys.len() } else { 0 }];
        for index in 0..self.strings {
            leaves.strings.push(keys.as_strings().substrings(|row, key| {
                if index + 1 == self.strings {
                    return starts[row]..key.len();
                }
                let (start, len) = match key[starts[row]..] {
                    [LONG, a, b, c, d, ..] => (starts[row] + 5, u32::from_le_bytes([a, b, c, d]) as usize),
                    _ => (starts[row] + 1, usize::from(key[starts[row]])),
                };
                starts[row] = start + len;
                start..starts[row]
            }));
        }
        leaves.numbers.reverse();
        leaves.strings.reverse();
        self.types.iter().map(|data_type| leaves.assemble(ColumnBuilder::new(data_type), keys.len())).collect()
    }
}

impl Leaves {
    fn add(&mut self, column: &Column) {
        match &*column.flat() {
            Column::Numbers(numbers) => self.numbers.push(numbers.clone()),
            Column::Strings(strings) => self.strings.push(strings.clone()),
            Column::Tuples(tuples) => tuples.fields.iter().for_each(|field| self.add(field)),
            Column::Nullable(nullable) => {
                self.numbers.push(nullable.valid.to_bytes().into());
                let first_number = self.numbers.len();
                let first_string = self.strings.len();
                self.add(&nullable.values);
                // What lies under a NULL is blanked, so that all NULLs are one key.
                let blank = |numbers: Numbers| {
                    let zero = Column::constant(Numbers::zeros(numbers.primitive(), 1).into(), numbers.len());
                    kernels::choose(&nullable.valid, &numbers.into(), &zero).flat().as_numbers().clone()
                };
                self.numbers[first_number..].iter_mut().for_each(|numbers| *numbers = blank(numbers.clone()));
                for strings in &mut self.strings[first_string..] {
                    let views = blank(Numbers::new(Primitive::UInt128, strings.views().inner().clone()));
                    *strings = strings.with_views(views.buffer().clone());
                }
            }
            lists => {
                let mut written = StringsBuilder::with_capacity(lists.len(), 0);
                (0..lists.len()).for_each(|row| written.push_with(|out| binary::write_value(lists, row, out)));
                self.strings.push(written.finish());
            }
        }
    }

    /// Undoes [`Leaves::add`], taking leaves from the back. An empty builder gives the shape to make.
    fn assemble(&mut self, shape: ColumnBuilder, rows: usize) -> Column {
        const SAME_LAYOUT: &str = "keys are unpacked by the layout that packed them";
        match shape {
            ColumnBuilder::Numbers(..) => self.numbers.pop().expect(SAME_LAYOUT).into(),
            ColumnBuilder::Strings(_) => self.strings.pop().expect(SAME_LAYOUT).into(),
            ColumnBuilder::Tuples(fields, _) => {
                Column::tuples(fields.into_iter().map(|field| self.assemble(field, rows)), rows)
            }
            ColumnBuilder::Nullable(values, _) => {
                let valid: Mask = Column::from(self.numbers.pop().expect(SAME_LAYOUT)).truth();
                Column::nullable(self.assemble(*values, rows), valid)
            }
            mut lists => {
                for mut written in self.strings.pop().expect(SAME_LAYOUT).iter() {
                    // A list under a NULL was blanked.
                    written = if written.is_empty() { &[0] } else { written };
                    binary::read_value(&mut written, &mut lists).expect(SAME_LAYOUT);
                }
                lists.finish()
            }
        }
    }
}

fn pack_words<W: Native + num_traits::PrimInt>(leaves: &[Numbers], rows: usize) -> Vec<W> {
    let mut words = vec![W::zero(); rows];
    let mut shift = 0;
    for leaf in leaves {
        with_width!(leaf.primitive(), T => {
            vectorize!(_ => for (word, value) in words.iter_mut().zip(leaf.bits::<T>()) {
                *word = *word | W::from_i128(value.to_i128()) << shift;
            })
        });
        shift += 8 * leaf.primitive().bytes();
    }
    words
}

fn pack_bytes(numbers: &[Numbers], strings: &[Strings], fixed_bytes: usize, rows: usize) -> Strings {
    // The numbers are packed 16 bytes at a time.
    let mut words = Vec::new();
    let mut rest = numbers;
    while !rest.is_empty() {
        let ends = Vec::from_iter(
            rest.iter().scan(0, |end, leaf| Some(*end + leaf.primitive().bytes()).inspect(|next| *end = *next)),
        );
        let count = ends.partition_point(|&end| end <= 16);
        words.push((pack_words::<u128>(&rest[..count], rows), ends[count - 1]));
        rest = &rest[count..];
    }
    let bytes: usize = strings.iter().map(|leaf| leaf.lengths().sum::<usize>()).sum();
    let most_bytes = bytes + rows * (fixed_bytes + 5 * strings.len());
    // Places within one buffer have 32 bits.
    if most_bytes > i32::MAX as usize && rows > 1 {
        let halves = [0..rows / 2, rows / 2..rows].map(|half| {
            let numbers = Vec::from_iter(numbers.iter().map(|leaf| leaf.slice(half.clone())));
            let strings =
                Vec::from_iter(strings.iter().map(|leaf| leaf.with_views(leaf.views().slice(half.start, half.len()))));
            Column::from(pack_bytes(&numbers, &strings, fixed_bytes, half.len()))
        });
        return Column::concat(&halves).as_strings().clone();
    }
    let leaves = Vec::from_iter(strings.iter().map(|leaf| (&leaf.views()[..], &leaf.buffers()[..])));
    // Each piece is copied as a whole vector, and the next one overwrites the excess.
    let mut data = vec![0; most_bytes + STEP];
    let mut ends = vec![0; rows + 1];
    let mut end = 0;
    for (row, row_end) in ends[1..].iter_mut().enumerate() {
        for (word, width) in &words {
            data[end..end + 16].copy_from_slice(&word[row].to_le_bytes());
            end += width;
        }
        for (index, &(views, buffers)) in leaves.iter().enumerate() {
            end += put_string(&views[row], buffers, index + 1 < leaves.len(), &mut data[end..]);
        }
        *row_end = end as u32;
    }
    data.truncate(end + STEP);
    Strings::from_ranges(Buffer::from_vec(data), ends.windows(2).map(|ends| ends[0] as usize..ends[1] as usize))
}

/// The most bytes that are copied at once.
const STEP: usize = 32;

/// Tells how many bytes the string takes. `out` has room for [`STEP`] more.
#[inline(always)]
fn put_string(view: &View, buffers: &[Buffer], has_length: bool, out: &mut [u8]) -> usize {
    let len = Strings::view_len(*view);
    let mut start = usize::from(has_length);
    out[0] = len as u8;
    if len <= Strings::INLINE {
        out[start..start + Strings::INLINE].copy_from_slice(&bytemuck::bytes_of(view)[4..]);
        return start + len;
    }
    if has_length && len >= LONG.into() {
        out[0] = LONG;
        out[1..5].copy_from_slice(&(len as u32).to_le_bytes());
        start = 5;
    }
    let (buffer, offset) = Strings::view_place(*view);
    let text = &buffers[buffer][offset..];
    match text.first_chunk::<STEP>() {
        Some(vector) if len <= STEP => out[start..start + STEP].copy_from_slice(vector),
        _ => out[start..start + len].copy_from_slice(&text[..len]),
    }
    start + len
}

/// The number that lies `offset` bytes into each key.
fn read_at<T: Native>(keys: &Column, offset: usize) -> Vec<T> {
    let read = |key: &[u8]| bytemuck::pod_read_unaligned(&key[offset..offset + size_of::<T>()]);
    match keys {
        Column::Numbers(words) => with_width!(words.primitive(), W => {
            let read = |word: &W| T::from_i128((word >> (8 * offset)) as i128);
            words.bits::<W>().iter().map(read).collect()
        }),
        _ => keys.as_strings().iter().map(read).collect(),
    }
}
