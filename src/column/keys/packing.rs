//! Packing the key columns of a row into one value.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use arrow_buffer::{Buffer, ScalarBuffer};
use foldhash::fast::FixedState;

use crate::keys::KeyTable;
use crate::{
    Column, ColumnBuilder, DataType, Mask, Native, Numbers, Primitive, Strings, StringsBuilder, binary, kernels,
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

    /// Tables use only the high half, which leaves the low one for dealing keys to partitions.
    pub fn hashes(&self) -> ScalarBuffer<u64> {
        match self.keys.primitive() {
            Some(Primitive::UInt64) => self.keys.values::<u64>().iter().map(|&key| hash_number(key.into())).collect(),
            Some(_) => self.keys.values::<u128>().iter().map(|&key| hash_number(key)).collect(),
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

    /// See [`Column::compact`].
    pub fn compact(self) -> Self {
        Self { keys: self.keys.compact(), ..self }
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

/// How columns of given types are packed.
///
/// The columns are first taken apart into *leaves*, which are numbers or strings. Numbers are laid side by side.
/// Strings follow, each but the last after its length.
#[derive(Clone, Debug)]
pub struct KeyLayout {
    types: Vec<DataType>,
    numbers: Vec<Primitive>,
    strings: usize,
}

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
    fn word(&self) -> Option<Primitive> {
        (self.strings == 0 && self.fixed_bytes() <= 16).then(|| Primitive::integer(false, self.fixed_bytes().max(8)))
    }

    pub fn new_table(&self) -> KeyTable {
        KeyTable::new(self.word())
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
                let start = starts[row] + 4;
                starts[row] = start + bytemuck::pod_read_unaligned::<u32>(&key[start - 4..start]) as usize;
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
                let (first_number, first_string) = (self.numbers.len(), self.strings.len());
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
    let (mut words, mut shift) = (vec![W::zero(); rows], 0);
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
    let mut lengths = vec![fixed_bytes + 4 * strings.len().saturating_sub(1); rows];
    for leaf in strings {
        lengths.iter_mut().zip(leaf.lengths()).for_each(|(total, length)| *total += length);
    }
    let mut size = 0;
    let starts = Vec::from_iter(lengths.iter().map(|length| {
        size += length;
        size - length
    }));
    let (mut data, mut offset) = (vec![0u8; size], 0);
    for leaf in numbers {
        with_width!(leaf.primitive(), T => {
            for (start, value) in starts.iter().zip(leaf.bits::<T>()) {
                data[start + offset..][..size_of::<T>()].copy_from_slice(&value.to_le_bytes());
            }
        });
        offset += leaf.primitive().bytes();
    }
    let mut ends = Vec::from_iter(starts.iter().map(|start| start + offset));
    for (index, leaf) in strings.iter().enumerate() {
        for (end, text) in ends.iter_mut().zip(leaf.iter()) {
            if index + 1 < strings.len() {
                data[*end..][..4].copy_from_slice(&(text.len() as u32).to_le_bytes());
                *end += 4;
            }
            if !text.is_empty() {
                data[*end..][..text.len()].copy_from_slice(text);
                *end += text.len();
            }
        }
    }
    let ranges = starts.into_iter().zip(ends).map(|(start, end)| start..end);
    if u32::try_from(size).is_ok() {
        Strings::from_ranges(Buffer::from_vec(data), ranges)
    } else {
        ranges.map(|range| &data[range]).collect()
    }
}

/// The number that lies `offset` bytes into each key.
fn read_at<T: Native>(keys: &Column, offset: usize) -> Vec<T> {
    let read = |key: &[u8]| bytemuck::pod_read_unaligned(&key[offset..offset + size_of::<T>()]);
    match keys {
        Column::Numbers(words) => words.buffer().chunks_exact(words.primitive().bytes()).map(read).collect(),
        _ => keys.as_strings().iter().map(read).collect(),
    }
}
