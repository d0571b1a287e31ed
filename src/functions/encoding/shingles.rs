//! Hashes that are close for similar texts: SimHash and MinHash. Both begin with a hash of each *shingle*, which is a
//! run of some bytes, code points or words.

use std::ops::Range;

use base::{Result, bail};
use column::{Column, DataType, StringsBuilder};
use crc::Crc;
use expr::{Call, Function, Kernel};

use super::row_hash::city_pair;
use crate::table::kernel;

/// Declares each function in its four variants. An example compares the results for two texts.
macro_rules! variants {
    ($($name:literal $bind:ident, $about:literal;)+) => {
        pub const FUNCTIONS: &[Function] = &[$(
            variants!($name, "", $bind, $about, "0"),
            variants!($name, "CaseInsensitive", $bind, concat!("`", $name, "` in any letter case."), "1"),
            variants!($name, "UTF8", $bind, concat!("`", $name, "` of UTF-8 text."), "0"),
            variants!($name, "CaseInsensitiveUTF8", $bind, concat!("`", $name, "UTF8` in any letter case."), "1"),
        )+];
    };
    ($name:literal, $suffix:literal, $bind:ident, $about:expr, $gives:literal) => {
        kernel(concat!($name, $suffix), concat!($about, "\nExample: ", variants!($bind, $name, $suffix, $gives)), $bind)
    };
    (least_and_greatest, $name:literal, $suffix:literal, $gives:literal) => {
        concat!("`", $name, $suffix, "('word', 5, 1).1.1` gives `word`.")
    };
    ($bind:ident, $name:literal, $suffix:literal, $gives:literal) => {
        concat!("`", $name, $suffix, "('Some Text') = ", $name, $suffix, "('some text')` gives `", $gives, "`.")
    };
}

variants! {
    "ngramSimHash" sim_hash,
        "The SimHash of the runs of 3 or a given number of bytes. Compare two with `bitHammingDistance`.";
    "ngramMinHash" min_hash,
        "Hashes of the 6 n-grams, or as many as a third argument says, with the least and with the greatest hashes.";
    "ngramMinHashArg" least_and_greatest, "The two tuples of the n-grams that `ngramMinHash` picks.";
    "wordShingleSimHash" sim_hash, "Like `ngramSimHash`, for runs of words that have at least four bytes.";
    "wordShingleMinHash" min_hash, "Like `ngramMinHash`, for runs of words. Compare two with `tupleHammingDistance`.";
    "wordShingleMinHashArg" least_and_greatest, "The two tuples of the runs of words that `wordShingleMinHash` picks.";
}

/// CRC-32C as the processor's instruction leaves it, without the last inversion.
static CHECKSUM: Crc<u32> = Crc::<u32>::new(&crc::Algorithm { xorout: 0, ..crc::CRC_32_ISCSI });

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Byte,
    CodePoint,
    Word,
}

/// Cuts texts into shingles. Each chunk takes a clone, for its scratch space.
#[derive(Clone)]
struct Shingler {
    unit: Unit,
    size: usize,
    ignores_case: bool,
    units: Vec<Range<usize>>,
    folded: Vec<u8>,
}

impl Shingler {
    fn new(call: &Call, most_arguments: usize) -> Result<Self> {
        call.expect_count(1..=most_arguments)?;
        call.expect(0, "a string", DataType::is_string)?;
        let unit = match call.name() {
            name if name.starts_with("word") => Unit::Word,
            name if name.ends_with("UTF8") => Unit::CodePoint,
            _ => Unit::Byte,
        };
        let ignores_case = call.name().contains("CaseInsensitive");
        Ok(Self { unit, size: count_argument(call, 1, 3)?, ignores_case, units: Vec::new(), folded: Vec::new() })
    }

    /// Calls `visit` with the hash and the place of each shingle. A text that is too short for one is one as a whole.
    #[inline]
    fn each(&mut self, text: &[u8], mut visit: impl FnMut(u64, Range<usize>)) {
        self.find_units(text);
        let hashed = if self.ignores_case {
            self.folded.clear();
            self.folded.extend(text.iter().map(|byte| byte | 0x20));
            &self.folded
        } else {
            text
        };
        match self.unit {
            Unit::Word => {
                for words in self.units.windows(self.size.min(self.units.len()).max(1)) {
                    let mut digest = CHECKSUM.digest();
                    words.iter().for_each(|word| digest.update(&hashed[word.clone()]));
                    visit(digest.finalize().into(), words[0].start..words[words.len() - 1].end);
                }
            }
            _ if text.is_empty() => visit(u64::MAX, 0..0),
            Unit::Byte => {
                for (start, bytes) in hashed.windows(self.size.min(text.len())).enumerate() {
                    visit(CHECKSUM.checksum(bytes).into(), start..start + bytes.len());
                }
            }
            Unit::CodePoint if self.units.len() < self.size => visit(CHECKSUM.checksum(hashed).into(), 0..text.len()),
            Unit::CodePoint => {
                // ClickHouse leaves out the first, and its hashes are stored in people's tables.
                for points in self.units.windows(self.size).skip(1) {
                    let place = points[0].start..points[self.size - 1].end;
                    visit(CHECKSUM.checksum(&hashed[place.clone()]).into(), place);
                }
            }
        }
    }

    fn find_units(&mut self, text: &[u8]) {
        const MIN_WORD_BYTES: usize = 4;
        self.units.clear();
        let mut start = 0;
        match self.unit {
            Unit::Byte => {}
            Unit::CodePoint => {
                while let Some(first) = text.get(start) {
                    let length = if (0xc0..0xf8).contains(first) { first.leading_ones() as usize } else { 1 };
                    self.units.push(start..text.len().min(start + length));
                    start += length;
                }
            }
            Unit::Word => {
                for word in text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()) {
                    if word.len() >= MIN_WORD_BYTES {
                        self.units.push(start..start + word.len());
                    }
                    start += word.len() + 1;
                }
            }
        }
    }
}

fn count_argument(call: &Call, index: usize, default: usize) -> Result<usize> {
    match if index < call.count() { call.constant_integer(index)? } else { default as i128 } {
        count @ 1..=25 => Ok(count as usize),
        _ => bail!(ArgumentOutOfBound, "argument {} of function {} must be from 1 to 25", index + 1, call.name()),
    }
}

/// Each bit is the one that most hashes of shingles have.
fn sim_hash(call: &Call) -> Result<Kernel> {
    let shingler = Shingler::new(call, 2)?;
    let kernel = Kernel::new(DataType::UINT64, move |args| {
        let mut shingler = shingler.clone();
        let mut hashes = Vec::new();
        let hash = |text: &[u8]| {
            hashes.clear();
            shingler.each(text, |hash, _| hashes.push(hash));
            if let [only] = hashes[..] { only } else { majority(&hashes) }
        };
        Ok(args.strings(0).iter().map(hash).collect())
    });
    Ok(kernel.can_fail(false))
}

/// Those of the low 32 bits that more than half of the hashes have.
fn majority(hashes: &[u64]) -> u64 {
    let mut ones = [0_usize; 32];
    for batch in hashes.chunks(u8::MAX.into()) {
        // Each byte of a sum counts one bit.
        let add = |sums: [u32; 8], &hash: &u64| std::array::from_fn(|at| sums[at] + (hash as u32 >> at & 0x0101_0101));
        let sums = batch.iter().fold([0; 8], add).map(u32::to_le_bytes);
        ones.iter_mut().enumerate().for_each(|(bit, count)| *count += usize::from(sums[bit % 8][bit / 8]));
    }
    ones.iter().rfold(0, |bits, &count| bits << 1 | u64::from(count > hashes.len() / 2))
}

/// The shingles with the least distinct keys, in descending order of those.
#[derive(Default)]
struct Least(Vec<(u64, Range<usize>)>);

impl Least {
    #[inline]
    fn offer(&mut self, key: u64, place: &Range<usize>, most: usize) {
        if self.0.len() == most && key >= self.0[0].0 {
            return;
        }
        if let Err(position) = self.0.binary_search_by(|kept| key.cmp(&kept.0)) {
            self.0.insert(position, (key, place.clone()));
            if self.0.len() > most {
                self.0.remove(0);
            }
        }
    }
}

/// What a hash is xored with, to give its key among the least and among the greatest.
const FLIPS: [u64; 2] = [0, u64::MAX];

/// Finds the `count` shingles of a text with the least hashes, and those with the greatest.
fn pick(shingler: &mut Shingler, text: &[u8], count: usize, sides: &mut [Least; 2]) {
    sides.iter_mut().for_each(|side| side.0.clear());
    shingler.each(text, |hash, place| {
        sides.iter_mut().zip(FLIPS).for_each(|(side, flip)| side.offer(hash ^ flip, &place, count));
    });
}

fn min_hash(call: &Call) -> Result<Kernel> {
    let shingler = Shingler::new(call, 3)?;
    let count = count_argument(call, 2, 6)?;
    let kernel = Kernel::new(DataType::tuple([DataType::UINT64; 2]), move |args| {
        let mut shingler = shingler.clone();
        let mut sides = Default::default();
        let mut hashes: [Vec<u64>; 2] = Default::default();
        for text in args.strings(0).iter() {
            pick(&mut shingler, text, count, &mut sides);
            for ((hashes, side), flip) in hashes.iter_mut().zip(&sides).zip(FLIPS) {
                hashes.push(side.0.iter().fold(0, |hash, kept| city_pair(hash, kept.0 ^ flip)));
            }
        }
        Ok(Column::tuples(hashes.map(Column::from), args.rows()))
    });
    Ok(kernel.can_fail(false))
}

fn least_and_greatest(call: &Call) -> Result<Kernel> {
    let shingler = Shingler::new(call, 3)?;
    let count = count_argument(call, 2, 6)?;
    let side_type = DataType::tuple(vec![DataType::String; count]);
    let kernel = Kernel::new(DataType::tuple([side_type.clone(), side_type]), move |args| {
        let mut shingler = shingler.clone();
        let mut sides = Default::default();
        let mut fields = [(); 2].map(|()| Vec::from_iter((0..count).map(|_| StringsBuilder::default())));
        for text in args.strings(0).iter() {
            pick(&mut shingler, text, count, &mut sides);
            for (fields, side) in fields.iter_mut().zip(&sides) {
                for (index, field) in fields.iter_mut().enumerate() {
                    field.push(side.0.get(index).map_or(&[], |kept| &text[kept.1.clone()]));
                }
            }
        }
        let tuples = |fields: Vec<StringsBuilder>| {
            Column::tuples(fields.into_iter().map(|field| field.finish().into()), args.rows())
        };
        Ok(Column::tuples(fields.map(tuples), args.rows()))
    });
    Ok(kernel.can_fail(false))
}
