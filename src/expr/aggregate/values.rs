//! States that collect values of any type, packed in their [binary](column::binary) form.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use base::{Result, bail};
use column::binary::{read_bytes, read_exact, read_value, read_varint, write_bytes, write_value, write_varint};
use column::{Column, ColumnBuilder, DataType, Native};
use hashbrown::{DefaultHashBuilder, HashTable};

use super::State;

/// Values in the order that they came in.
#[derive(Clone, Default)]
pub struct ValueList {
    count: usize,
    bytes: Vec<u8>,
}

impl ValueList {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn clear(&mut self) {
        self.count = 0;
        self.bytes.clear();
    }

    #[inline]
    pub fn push(&mut self, column: &Column, row: usize) {
        write_value(column, row, &mut self.bytes);
        self.count += 1;
    }

    #[inline]
    pub fn push_number<T: Native>(&mut self, number: T) {
        self.bytes.extend_from_slice(bytemuck::bytes_of(&number));
        self.count += 1;
    }

    pub fn append(&mut self, other: &Self) {
        self.bytes.extend_from_slice(&other.bytes);
        self.count = self.count.saturating_add(other.count);
    }

    /// Appends the first `most` values to a column of their type.
    pub fn unpack(&self, most: usize, builder: &mut ColumnBuilder) -> Result<()> {
        if self.count.min(most).saturating_add(builder.len()) > u32::MAX as usize {
            bail!(TooLargeArraySize, "an aggregate function collected more than {} values", u32::MAX);
        }
        let mut input = &self.bytes[..];
        if let ColumnBuilder::Numbers(primitive, buffer) = builder {
            buffer.extend_from_slice(read_exact(&mut input, self.count.min(most) * primitive.bytes())?);
            return Ok(());
        }
        (0..self.count.min(most)).try_for_each(|_| read_value(&mut input, builder))
    }

    /// An array for each list, of its first `most` values.
    pub fn arrays<'a>(lists: impl Iterator<Item = &'a Self>, element: &DataType, most: usize) -> Result<Column> {
        let mut elements = ColumnBuilder::new(element);
        let mut offsets = vec![0];
        for list in lists {
            list.unpack(most, &mut elements)?;
            offsets.push(elements.len() as u32);
        }
        Ok(Column::lists(offsets, elements.finish()))
    }
}

impl State for ValueList {
    fn save(&self, out: &mut Vec<u8>) {
        write_varint(self.count as u64, out);
        write_bytes(&self.bytes, out);
    }

    fn load(input: &mut &[u8]) -> Result<Self> {
        Ok(Self { count: read_varint(input)? as usize, bytes: read_bytes(input)?.to_vec() })
    }

    fn heap_size(&self) -> usize {
        self.bytes.capacity()
    }
}

/// Distinct values, in the order that they first came in.
#[derive(Default)]
pub struct ValueSet {
    list: ValueList,
    /// Where each value ends in the list.
    ends: Vec<usize>,
    /// The positions of the values, once they are too many to look through.
    table: HashTable<usize>,
}

/// Most sets of a large GROUP BY have no more values than this.
const MAX_UNHASHED: usize = 12;

fn hash(value: &[u8]) -> u64 {
    static HASHER: LazyLock<DefaultHashBuilder> = LazyLock::new(Default::default);
    HASHER.hash_one(value)
}

#[inline]
fn value_at<'a>(bytes: &'a [u8], ends: &[usize], position: usize) -> &'a [u8] {
    &bytes[position.checked_sub(1).map_or(0, |before| ends[before])..ends[position]]
}

impl ValueSet {
    pub fn values(&self) -> &ValueList {
        &self.list
    }

    pub fn insert(&mut self, column: &Column, row: usize) {
        self.insert_with(|out| write_value(column, row, out));
    }

    pub fn merge(&mut self, other: &Self) {
        other.packed().for_each(|value| self.insert_with(|out| out.extend_from_slice(value)));
    }

    /// The values that `other` has too.
    pub fn intersection(&self, other: &Self) -> Self {
        self.filtered(other, true)
    }

    /// The values that `other` lacks.
    pub fn difference(&self, other: &Self) -> Self {
        self.filtered(other, false)
    }

    fn filtered(&self, other: &Self, keeps_shared: bool) -> Self {
        let wanted = self.packed().filter(|value| other.has(value) == keeps_shared);
        let mut kept = Self::default();
        wanted.for_each(|value| kept.insert_with(|out| out.extend_from_slice(value)));
        kept
    }

    fn packed(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.ends.len()).map(|position| value_at(&self.list.bytes, &self.ends, position))
    }

    fn has(&self, value: &[u8]) -> bool {
        let is_at = |position| value_at(&self.list.bytes, &self.ends, position) == value;
        match self.ends.len() {
            ..=MAX_UNHASHED => (0..self.ends.len()).any(is_at),
            _ => self.table.find(hash(value), |&position| is_at(position)).is_some(),
        }
    }

    fn insert_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.list.bytes.len();
        write(&mut self.list.bytes);
        if self.has(&self.list.bytes[start..]) {
            return self.list.bytes.truncate(start);
        }
        self.ends.push(self.list.bytes.len());
        self.list.count += 1;
        if self.ends.len() > MAX_UNHASHED {
            let hash_at = |position: &usize| hash(value_at(&self.list.bytes, &self.ends, *position));
            for position in self.table.len()..self.ends.len() {
                self.table.insert_unique(hash_at(&position), position, hash_at);
            }
        }
    }
}

impl State for ValueSet {
    fn save(&self, out: &mut Vec<u8>) {
        write_varint(self.list.count as u64, out);
        self.packed().for_each(|value| write_bytes(value, out));
    }

    fn load(input: &mut &[u8]) -> Result<Self> {
        let mut set = Self::default();
        for _ in 0..read_varint(input)? {
            let value = read_bytes(input)?;
            set.insert_with(|out| out.extend_from_slice(value));
        }
        Ok(set)
    }

    fn heap_size(&self) -> usize {
        self.list.heap_size() + self.ends.capacity() * size_of::<usize>() + self.table.allocation_size()
    }
}
