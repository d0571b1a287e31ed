//! Strings, which are bytes. A function whose name ends in `UTF8` counts code points instead.

mod anchored;
pub mod basic;
pub mod collation;
pub mod cut;
pub mod edit;
pub mod groups;
pub mod key_values;
pub mod like;
pub mod matcher;
pub mod multi;
mod ngrams;
pub mod normalize;
pub mod printf;
pub mod regexp;
pub mod search;
pub mod similarity;
pub mod sparse_grams;
pub mod split;
mod tape;
pub mod template;
pub mod tokens;
pub mod unicode;

use base::Result;
use column::DataType;
use expr::function::row::Parameter;
use expr::{Args, Call, Expr};

use crate::arrays::map_each;

/// Checks that the leading arguments are strings.
fn expect_strings(call: &Call, count: usize) -> Result<()> {
    (0..count).try_for_each(|index| call.expect(index, "a string", DataType::is_string).map(drop))
}

/// An argument's string for each row, without expanding a constant.
pub fn texts<'a>(args: &'a Args, index: usize) -> impl Fn(usize) -> &'a [u8] {
    let values = <&[u8] as Parameter>::open(args, index);
    move |row| Parameter::get(values, row)
}

fn begins_character(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

/// How many code points begin in eight bytes. The others have the bits `10` on top.
#[inline]
fn characters_in(bytes: &[u8; 8]) -> usize {
    const EACH: u64 = u64::MAX / 255;
    let word = u64::from_le_bytes(*bytes);
    // The product adds all bytes up in the highest.
    (((!word >> 7 | word >> 6) & EACH).wrapping_mul(EACH) >> 56) as usize
}

#[inline]
fn character_count(text: &[u8]) -> usize {
    let (words, rest) = text.as_chunks();
    words.iter().map(characters_in).sum::<usize>() + rest.iter().filter(|&&byte| begins_character(byte)).count()
}

/// Where the code point with this index begins, or else the end.
#[inline]
fn character_offset(text: &[u8], mut index: usize) -> usize {
    let mut start = 0;
    for word in text.as_chunks().0 {
        let Some(later) = index.checked_sub(characters_in(word)) else { break };
        index = later;
        start += word.len();
    }
    (start..text.len()).filter(|&offset| begins_character(text[offset])).nth(index).unwrap_or(text.len())
}

/// Remembers what was prepared from the last pattern, which most often is that of the next row too.
struct Prepared<'a, P>(Option<(&'a [u8], P)>);

impl<'a, P> Prepared<'a, P> {
    fn get(&mut self, pattern: &'a [u8], prepare: impl FnOnce(&[u8]) -> Result<P>) -> Result<&mut P> {
        let entry = match self.0.take() {
            Some(known) if known.0 == pattern => known,
            _ => (pattern, prepare(pattern)?),
        };
        Ok(&mut self.0.insert(entry).1)
    }
}

/// The code points of a string, or else its bytes.
fn units(text: &[u8], is_utf8: bool) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    text.chunk_by(if is_utf8 { |_: &u8, next: &u8| !begins_character(*next) } else { |_: &u8, _: &u8| false })
}

/// The function of the same name without `CaseInsensitive`, on its first two arguments in small letters.
fn in_any_case(call: &Call) -> Result<Expr> {
    call.expect_count(2..)?;
    let lower = |text: Vec<Expr>| call.invoke(if call.name().ends_with("UTF8") { "lowerUTF8" } else { "lower" }, text);
    let mut arguments = call.arguments().to_vec();
    for (argument, given) in arguments[..2].iter_mut().zip(call.types()) {
        *argument = match given.element() {
            Some(DataType::Nothing) => continue,
            Some(_) => map_each(call, std::slice::from_ref(argument), &lower)?,
            None if matches!(given, DataType::Enum(_)) => lower(vec![call.invoke("toString", [argument.clone()])?])?,
            None => lower(vec![argument.clone()])?,
        };
    }
    call.invoke(&call.name().replace("CaseInsensitive", ""), arguments)
}
