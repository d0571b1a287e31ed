//! Columns of byte strings, in Arrow's `BinaryView` layout.

use std::ops::Range;
use std::sync::Arc;

use arrow_buffer::{Buffer, ScalarBuffer};

/// A string in 16 bytes: its length, and then either its bytes, padded with zeros, or its first four bytes, the
/// index of a buffer and an offset in it.
pub type View = u128;

/// Strings are bytes, and are never checked as UTF-8. Moving rows moves only their views.
#[derive(Clone, Debug, Default)]
pub struct Strings {
    views: ScalarBuffer<View>,
    buffers: Arc<[Buffer]>,
}

impl Strings {
    /// The longest string that lies within its view. Such strings are equal just when their views are.
    pub const INLINE: usize = 12;

    pub fn new(views: impl Into<ScalarBuffer<View>>, buffers: impl Into<Arc<[Buffer]>>) -> Self {
        Self { views: views.into(), buffers: buffers.into() }
    }

    /// Strings that lie in `data`, which is not copied and must be under 4 GiB.
    pub fn from_ranges(data: Buffer, ranges: impl IntoIterator<Item = Range<usize>>) -> Self {
        let views: Vec<View> = ranges.into_iter().map(|range| Self::view(&data, range, 0)).collect();
        Self::new(views, [data])
    }

    /// For each row, what `write` appends to a vector that already holds other bytes. Views are made afterwards, since
    /// a wide load of bytes that were only just stored must wait for them.
    #[inline]
    pub fn try_write<E>(rows: usize, mut write: impl FnMut(usize, &mut Vec<u8>) -> Result<(), E>) -> Result<Self, E> {
        let mut views = Vec::with_capacity(rows);
        let mut buffers = Vec::new();
        while views.len() < rows {
            let mut data = Vec::with_capacity(16 * rows);
            let mut offsets = Vec::with_capacity(rows + 1);
            offsets.push(0);
            for row in views.len()..rows {
                write(row, &mut data)?;
                offsets.push(data.len());
                if data.len() >= StringsBuilder::BUFFER_BYTES {
                    break;
                }
            }
            views.extend(offsets.windows(2).map(|ends| Self::view(&data, ends[0]..ends[1], buffers.len())));
            let is_used = offsets.windows(2).any(|ends| ends[1] - ends[0] > Self::INLINE);
            buffers.extend(is_used.then(|| Buffer::from_vec(data)));
        }
        Ok(Self::new(views, buffers))
    }

    /// Like [`Strings::try_write`], where nothing can fail.
    #[inline]
    pub fn write(rows: usize, mut write: impl FnMut(usize, &mut Vec<u8>)) -> Self {
        let Ok(strings) = Self::try_write(rows, |row, out| {
            write(row, out);
            Ok::<(), std::convert::Infallible>(())
        });
        strings
    }

    /// The view of `data[range]`, where `data` is the buffer with the given index.
    #[inline(always)]
    pub fn view(data: &[u8], range: Range<usize>, buffer: usize) -> View {
        let len = range.end - range.start;
        // One wide load and a choice cost less than a copy of unknown length and a branch on it.
        let words = |bytes: &[u8; 16]| {
            let prefix = std::array::from_fn(|at| bytes[at]);
            let rest = std::array::from_fn(|at| bytes[4 + at]);
            (u64::from(u32::from_le_bytes(prefix)), u64::from_le_bytes(rest))
        };
        let (prefix, rest) = match data[range.start..].first_chunk() {
            Some(bytes) => words(bytes),
            None => words(&load_short(&data[range.clone()]).to_le_bytes()),
        };
        // The halves are made apart, since a shift of 128 bits is slow on AMD's processors.
        // A mask of as many bytes as the string has within its view.
        let kept = words(
            [[u8::MAX; 16], [0; 16]].as_flattened()[16 - len.min(Self::INLINE)..]
                .first_chunk()
                .expect("16 bytes or more"),
        );
        let place = buffer as u64 | (range.start as u64) << 32;
        let upper = std::hint::select_unpredictable(len <= Self::INLINE, rest & kept.1, place);
        u128::from(len as u64 | (prefix & kept.0) << 32) | u128::from(upper) << 64
    }

    /// The view of a string that lies within it, from its first eight bytes and its last four. Both are padded with zeros.
    #[inline(always)]
    pub fn inline_view(len: usize, first: u64, rest: u32) -> View {
        View::from(len as u64 | first << 32) | View::from(first >> 32 | u64::from(rest) << 32) << 64
    }

    /// The length of the string that `view` stands for.
    #[inline(always)]
    pub fn view_len(view: View) -> usize {
        view as u32 as usize
    }

    /// The buffer index and offset of a string that is longer than [`Strings::INLINE`].
    #[inline(always)]
    pub fn view_place(view: View) -> (usize, usize) {
        ((view >> 64) as u32 as usize, (view >> 96) as usize)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.views.len()
    }

    pub fn is_empty(&self) -> bool {
        self.views.is_empty()
    }

    #[inline]
    pub fn views(&self) -> &ScalarBuffer<View> {
        &self.views
    }

    pub fn buffers(&self) -> &Arc<[Buffer]> {
        &self.buffers
    }

    /// Other views into the same buffers.
    pub fn with_views(&self, views: impl Into<ScalarBuffer<View>>) -> Self {
        Self::new(views, self.buffers.clone())
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> &[u8] {
        self.resolve(&self.views[row])
    }

    #[inline(always)]
    pub fn resolve<'a>(&'a self, view: &'a View) -> &'a [u8] {
        let len = Self::view_len(*view);
        if len <= Self::INLINE {
            return &bytemuck::bytes_of(view)[4..4 + len];
        }
        let (buffer, offset) = Self::view_place(*view);
        &self.buffers[buffer][offset..offset + len]
    }

    /// Appends the string if it is short and has no byte that `is_special`, and otherwise returns false. It is searched
    /// and copied in whole vectors, together with whatever follows it in memory.
    #[inline(always)]
    pub fn append_if_plain(&self, row: usize, is_special: impl Fn(u8) -> bool, out: &mut Vec<u8>) -> bool {
        #[inline(always)]
        fn append<const STEP: usize>(
            text: &[u8],
            len: usize,
            is_special: impl Fn(u8) -> bool,
            out: &mut Vec<u8>,
        ) -> bool {
            let Some(window) = text.first_chunk::<STEP>() else { return false };
            let within = &[[u8::MAX; 64], [0; 64]].as_flattened()[64 - len..][..STEP];
            let mark = |at: usize| u8::from(is_special(window[at])).wrapping_neg() & within[at];
            let is_plain = (0..STEP).fold(0, |any, at| any | mark(at)) == 0;
            if is_plain {
                out.extend_from_slice(window);
                out.truncate(out.len() - STEP + len);
            }
            is_plain
        }
        let view = self.views[row];
        let len = Self::view_len(view);
        let (buffer, offset) = Self::view_place(view);
        if len <= Self::INLINE {
            return append::<16>(&self.views.inner()[16 * row + 4..], len, is_special, out);
        }
        len <= 64 && append::<64>(&self.buffers[buffer][offset..], len, is_special, out)
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.views.iter().map(|view| self.resolve(view))
    }

    #[inline]
    pub fn lengths(&self) -> impl ExactSizeIterator<Item = usize> {
        self.views.iter().map(|&view| Self::view_len(view))
    }

    /// A part of each string, without copying bytes. `part` is given the row and its string.
    #[inline]
    pub fn substrings(&self, mut part: impl FnMut(usize, &[u8]) -> Range<usize>) -> Self {
        let cut = |(row, view): (usize, &View)| {
            let text = self.resolve(view);
            let range = part(row, text);
            if text.len() <= Self::INLINE {
                // The views that follow let it be loaded as a whole vector.
                return Self::view(&self.views.inner()[size_of::<View>() * row + 4..], range, 0);
            }
            let (buffer, offset) = Self::view_place(*view);
            Self::view(&self.buffers[buffer], offset + range.start..offset + range.end, buffer)
        };
        self.with_views(Vec::from_iter(self.views.iter().enumerate().map(cut)))
    }

    /// Changes each byte on its own, in whole buffers and views rather than row by row.
    #[inline]
    pub fn map_bytes(&self, change: impl Fn(u8) -> u8 + Copy) -> Self {
        let map = |bytes: &[u8]| crate::vectorize!(_ => crate::simd::collect(bytes.len(), |at| change(bytes[at])));
        let Self { views, buffers } = self.compact();
        let changed = map(views.inner());
        let mend = |(&view, changed): (&View, &[u8; 16])| {
            let len = Self::view_len(view);
            let text = ((1 << (8 * if len <= Self::INLINE { len } else { 4 })) - 1) << 32;
            view & !text | View::from_le_bytes(*changed) & text
        };
        let buffers = Vec::from_iter(buffers.iter().map(|buffer| Buffer::from_vec(map(buffer))));
        Self::new(Vec::from_iter(views.iter().zip(changed.as_chunks().0).map(mend)), buffers)
    }

    pub fn byte_size(&self) -> usize {
        size_of::<View>() * self.len() + self.buffers.iter().map(Buffer::len).sum::<usize>()
    }

    /// Copies the strings out of their buffers if they use little of them, so that the rest can be freed.
    pub fn compact(&self) -> Self {
        let used: usize = self.lengths().filter(|&len| len > Self::INLINE).sum();
        let pinned: usize = self.buffers.iter().map(|buffer| buffer.capacity().max(buffer.len())).sum();
        if pinned <= used + used / 2 {
            return self.clone();
        }
        self.laid_out()
    }

    /// A copy whose bytes lie in the order of the rows.
    pub fn laid_out(&self) -> Self {
        let used = self.lengths().filter(|&len| len > Self::INLINE).sum();
        let mut builder = StringsBuilder::with_capacity(self.len(), used);
        (0..self.len()).for_each(|row| builder.push_row(self, row));
        builder.finish()
    }
}

/// Up to 16 bytes as a little-endian number, by loads that may overlap.
#[inline(always)]
fn load_short(bytes: &[u8]) -> u128 {
    let len = bytes.len();
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from_le_bytes(*first)) | u128::from(u64::from_le_bytes(*last)) << (8 * (len - 8))
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (len - 4)))
    } else if len > 0 {
        let byte = |index: usize| u32::from(bytes[index]) << (8 * index);
        u128::from(byte(0) | byte(len / 2) | byte(len - 1))
    } else {
        0
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Strings {
    fn from_iter<I: IntoIterator<Item = T>>(strings: I) -> Self {
        let mut builder = StringsBuilder::default();
        strings.into_iter().for_each(|text| builder.push(text.as_ref()));
        builder.finish()
    }
}

#[derive(Clone, Debug, Default)]
pub struct StringsBuilder {
    views: Vec<View>,
    full: Vec<Buffer>,
    current: Vec<u8>,
}

impl StringsBuilder {
    /// Past this size a new buffer is begun, which keeps offsets within 32 bits and regrowth cheap.
    const BUFFER_BYTES: usize = 64 << 20;

    pub fn with_capacity(rows: usize, bytes: usize) -> Self {
        let current = Vec::with_capacity(bytes.min(Self::BUFFER_BYTES));
        Self { views: Vec::with_capacity(rows), full: Vec::new(), current }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.views.len()
    }

    pub fn is_empty(&self) -> bool {
        self.views.is_empty()
    }

    pub fn byte_size(&self) -> usize {
        size_of::<View>() * self.len() + self.current.len() + self.full.iter().map(Buffer::len).sum::<usize>()
    }

    #[inline]
    pub fn views(&self) -> &[View] {
        &self.views
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        let view = &self.views[row];
        let len = Strings::view_len(*view);
        if len <= Strings::INLINE {
            return &bytemuck::bytes_of(view)[4..4 + len];
        }
        let (buffer, offset) = Strings::view_place(*view);
        &self.full.get(buffer).map_or(&self.current[..], Buffer::as_slice)[offset..offset + len]
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        match text.first_chunk() {
            Some(&prefix) if text.len() > Strings::INLINE => self.push_long(u32::from_le_bytes(prefix), text),
            _ => self.views.push(text.len() as u128 | load_short(text) << 32),
        }
    }

    #[inline]
    pub fn push_row(&mut self, strings: &Strings, row: usize) {
        let view = strings.views[row];
        if Strings::view_len(view) <= Strings::INLINE {
            return self.views.push(view);
        }
        self.push_long((view >> 32) as u32, strings.resolve(&view));
    }

    #[inline(always)]
    fn push_long(&mut self, prefix: u32, text: &[u8]) {
        if self.current.capacity() - self.current.len() < text.len() {
            self.begin_buffer(text.len());
        }
        let place = self.full.len() as u64 | (self.current.len() as u64) << 32;
        self.views.push(View::from(text.len() as u64 | u64::from(prefix) << 32) | View::from(place) << 64);
        self.current.extend_from_slice(text);
    }

    /// Growing the present buffer instead would copy it.
    #[cold]
    fn begin_buffer(&mut self, least: usize) {
        const MIN_CAPACITY: usize = 1 << 10;
        const MAX_CAPACITY: usize = 2 << 20;
        let capacity = (2 * self.current.capacity()).clamp(MIN_CAPACITY, MAX_CAPACITY).max(least);
        let done = std::mem::replace(&mut self.current, Vec::with_capacity(capacity));
        self.full.extend((!done.is_empty()).then(|| Buffer::from_vec(done)));
    }

    /// Appends the string that `write` appends to its argument, which already holds other bytes.
    #[inline]
    pub fn push_with<R>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> R) -> R {
        if self.current.len() >= Self::BUFFER_BYTES {
            self.full.push(Buffer::from_vec(std::mem::take(&mut self.current)));
        }
        let start = self.current.len();
        let result = write(&mut self.current);
        self.views.push(Strings::view(&self.current, start..self.current.len(), self.full.len()));
        if self.current.len() - start <= Strings::INLINE {
            self.current.truncate(start);
        }
        result
    }

    pub fn truncate(&mut self, rows: usize) {
        self.views.truncate(rows);
    }

    pub fn finish(mut self) -> Strings {
        if !self.current.is_empty() {
            self.full.push(Buffer::from_vec(self.current));
        }
        Strings::new(self.views, self.full)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_string_is_appended_alone() {
        let data: Vec<u8> = (0..=200).collect();
        let ranges = || (0..130).flat_map(|start| (start..=start + 70).map(move |end| start..end));
        let strings = Strings::from_ranges(Buffer::from_vec(data.clone()), ranges());
        for (row, range) in ranges().enumerate() {
            let mut out = vec![255];
            let is_plain = range.len() <= 64 && !range.contains(&100);
            assert_eq!(strings.append_if_plain(row, |byte| byte == 100, &mut out), is_plain);
            assert_eq!(out[1..], data[if is_plain { range } else { 0..0 }]);
        }
    }

    #[test]
    fn a_string_has_one_inline_view_however_it_was_made() {
        let data: Vec<u8> = (1..=40).collect();
        let ranges = || (0..40).flat_map(|start| (start..=40).map(move |end| start..end));
        let borrowed = Strings::from_ranges(Buffer::from_vec(data.clone()), ranges());
        let copied: Strings = ranges().map(|range| &data[range]).collect();
        let cut = copied.substrings(|_, text| text.len() / 3..text.len()).compact();
        for (row, range) in ranges().enumerate() {
            assert_eq!((borrowed.get(row), copied.get(row)), (&data[range.clone()], &data[range.clone()]));
            assert_eq!(cut.get(row), &data[range.clone()][range.len() / 3..]);
            assert!(range.len() > Strings::INLINE || borrowed.views()[row] == copied.views()[row]);
        }
    }
}
