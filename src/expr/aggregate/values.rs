//! States that collect values of any type, packed in their [binary](column::binary) form.

use std::hash::BuildHasher;
use std::ops::Range;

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
    /// Where each value lies in the list.
    places: HashTable<Range<usize>>,
    hasher: DefaultHashBuilder,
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
        let is_known = |value: &&[u8]| {
            other
                .places
                .find(other.hasher.hash_one(*value), |place| other.list.bytes[place.clone()] == **value)
                .is_some()
        };
        let wanted = self.packed().filter(|value| is_known(value) == keeps_shared);
        let mut kept = Self::default();
        wanted.for_each(|value| kept.insert_with(|out| out.extend_from_slice(value)));
        kept
    }

    fn packed(&self) -> impl Iterator<Item = &[u8]> {
        let mut places = Vec::from_iter(self.places.iter().cloned());
        places.sort_unstable_by_key(|place| place.start);
        places.into_iter().map(|place| &self.list.bytes[place])
    }

    fn insert_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.list.bytes.len();
        write(&mut self.list.bytes);
        let bytes = &self.list.bytes;
        let new = start..self.list.bytes.len();
        let hash = |place: &Range<usize>| self.hasher.hash_one(&bytes[place.clone()]);
        let place = self.places.entry(hash(&new), |known| bytes[known.clone()] == bytes[start..], hash).or_insert(new);
        if place.get().start < start {
            self.list.bytes.truncate(start);
        }
        self.list.count = self.places.len();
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
        self.list.heap_size() + self.places.allocation_size()
    }
}
