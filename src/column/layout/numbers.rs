//! Columns of fixed-width values.

use std::ops::Range;

use arrow_buffer::Buffer;

use crate::{Native, Primitive, with_width};

#[derive(Clone, Debug)]
pub struct Numbers {
    primitive: Primitive,
    buffer: Buffer,
}

impl Numbers {
    /// `buffer` must be aligned for `primitive`.
    pub fn new(primitive: Primitive, buffer: Buffer) -> Self {
        Self { primitive, buffer }
    }

    pub fn zeros(primitive: Primitive, rows: usize) -> Self {
        with_width!(primitive, T => Self::from(vec![T::default(); rows]).reinterpret(primitive))
    }

    /// Copies little-endian values from bytes of any alignment.
    pub fn from_bytes(primitive: Primitive, bytes: &[u8]) -> Self {
        with_width!(primitive, T => Self::from(bytemuck::pod_collect_to_vec::<u8, T>(bytes)).reinterpret(primitive))
    }

    #[inline]
    pub fn primitive(&self) -> Primitive {
        self.primitive
    }

    #[inline]
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.buffer.len() >> self.primitive.bytes().trailing_zeros()
    }

    pub fn is_empty(&self) -> bool {
        self.buffer.is_empty()
    }

    #[inline]
    #[track_caller]
    pub fn values<T: Native>(&self) -> &[T] {
        assert_eq!(self.primitive, T::PRIMITIVE);
        self.bits()
    }

    /// The values' bits, read as any type of the same width.
    #[inline]
    pub fn bits<T: Native>(&self) -> &[T] {
        debug_assert_eq!(self.primitive.bytes(), size_of::<T>());
        self.buffer.typed_data()
    }

    /// The same bits as another primitive of the same width.
    pub fn reinterpret(self, primitive: Primitive) -> Self {
        debug_assert_eq!(self.primitive.bytes(), primitive.bytes());
        Self { primitive, buffer: self.buffer }
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let width = self.primitive.bytes();
        Self::new(self.primitive, self.buffer.slice_with_length(range.start * width, range.len() * width))
    }
}

impl<T: Native> From<Vec<T>> for Numbers {
    fn from(values: Vec<T>) -> Self {
        Self::new(T::PRIMITIVE, Buffer::from_vec(values))
    }
}
