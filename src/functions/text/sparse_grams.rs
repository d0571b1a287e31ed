//! Sparse grams: the substrings whose first and last n-grams have greater hashes than all between. A text has at most
//! twice as many as it has n-grams, and those of a part of it are among its own, which suits an index.

use std::ops::Range;

use base::{Result, bail};
use column::{Column, DataType, StringsBuilder};
use crc::Crc;
use expr::function::limits::{check_length, check_size};
use expr::{Call, Function, Kernel};

use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// The sparse grams of a string. Further arguments are their least (3) and greatest (100) length, and a length below
    /// which they are left out.
    /// Example: `sparseGrams('abcdef')` gives `['abc','bcd','cde','def','cdef']`.
    "sparseGrams" => kernel(|call| texts(Cutter::new(call, false)?));
    /// Like `sparseGrams`, in code points.
    /// Example: `sparseGramsUTF8('äöü')` gives `['äöü']`.
    "sparseGramsUTF8" => kernel(|call| texts(Cutter::new(call, true)?));
    /// A hash of each of `sparseGrams`.
    /// Example: `sparseGramsHashes('bce')` gives `[3220457350]`.
    "sparseGramsHashes" => kernel(|call| hashes(Cutter::new(call, false)?));
    /// A hash of each of `sparseGramsUTF8`.
    /// Example: `sparseGramsHashesUTF8('bce')` gives `[3220457350]`.
    "sparseGramsHashesUTF8" => kernel(|call| hashes(Cutter::new(call, true)?));
};

/// ClickHouse's weak hash: a CRC-32C of whole words, of which a short last one holds its length.
fn weak_hash(bytes: &[u8]) -> u32 {
    static CHECKSUM: Crc<u32> = Crc::<u32>::new(&crc::Algorithm { init: 0, xorout: 0, ..crc::CRC_32_ISCSI });
    let (words, rest) = bytes.as_chunks::<8>();
    let mut digest = CHECKSUM.digest();
    digest.update(words.as_flattened());
    if !rest.is_empty() {
        let (length_at, start) = if words.is_empty() { (7, 0) } else { (0, 8 - rest.len()) };
        let mut last = [0; 8];
        last[start..start + rest.len()].copy_from_slice(rest);
        last[length_at] = rest.len() as u8;
        digest.update(&last);
    }
    digest.finalize()
}

/// Each chunk takes a clone, for its scratch space.
#[derive(Clone)]
struct Cutter {
    is_utf8: bool,
    /// The length of the n-grams that are hashed, which is one less than that of the shortest sparse gram.
    gram: usize,
    lengths: Range<usize>,
    /// Where each character begins, and then the end.
    offsets: Vec<usize>,
    /// The first character and the hash of each n-gram that no later one has reached, so in falling order.
    peaks: Vec<(usize, u32)>,
}

impl Cutter {
    fn new(call: &Call, is_utf8: bool) -> Result<Self> {
        call.expect_count(1..=4)?;
        super::expect_strings(call, 1)?;
        let length = |index: usize, default| match index < call.count() {
            true => call.constant_integer(index).map(|given| given.clamp(0, u32::MAX.into()) as usize),
            false => Ok(default),
        };
        let (least, greatest) = (length(1, 3)?, length(2, 100)?);
        let cutoff = length(3, least)?;
        if ![3, least, cutoff, greatest].is_sorted() {
            bail!(BadArguments, "function {} needs 3 <= least length <= cutoff <= greatest length", call.name());
        }
        Ok(Self { is_utf8, gram: least - 1, lengths: cutoff..greatest + 1, offsets: Vec::new(), peaks: Vec::new() })
    }

    fn each(&mut self, text: &[u8], mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.offsets.clear();
        self.offsets.extend((0..text.len()).filter(|&at| !self.is_utf8 || super::begins_character(text[at])));
        self.offsets.push(text.len());
        self.peaks.clear();
        for end in self.gram..self.offsets.len() {
            let from = |first: usize| &text[self.offsets[first]..self.offsets[end]];
            let hash = weak_hash(from(end - self.gram));
            // The new n-gram closes a sparse gram with each peak up to the first that is not lower.
            while let Some(&(first, peak)) = self.peaks.last() {
                if self.lengths.contains(&(end - first)) {
                    visit(from(first))?;
                }
                if peak <= hash {
                    self.peaks.pop();
                }
                if peak >= hash {
                    break;
                }
            }
            self.peaks.push((end - self.gram, hash));
            if end.is_multiple_of(1 << 10) {
                base::watch::check()?;
            }
        }
        Ok(())
    }
}

fn texts(cutter: Cutter) -> Result<Kernel> {
    Ok(Kernel::new(DataType::array(DataType::String), move |args| {
        let mut cutter = cutter.clone();
        let mut grams = StringsBuilder::default();
        let mut offsets = vec![0];
        for text in args.strings(0).iter() {
            cutter.each(text, |gram| {
                grams.push(gram);
                check_size(grams.byte_size())
            })?;
            offsets.push(check_length(grams.len())?);
        }
        Ok(Column::lists(offsets, grams.finish().into()))
    }))
}

fn hashes(cutter: Cutter) -> Result<Kernel> {
    Ok(Kernel::new(DataType::array(DataType::UINT32), move |args| {
        let mut cutter = cutter.clone();
        let mut hashes = Vec::new();
        let mut offsets = vec![0];
        for text in args.strings(0).iter() {
            cutter.each(text, |gram| {
                hashes.push(weak_hash(gram));
                Ok(())
            })?;
            offsets.push(check_length(hashes.len())?);
        }
        Ok(Column::lists(offsets, hashes.into()))
    }))
}
