//! A set of tags, packed into bytes: each name and then its value, in the order of the names. No value is empty.

use base::{Result, bail};
use column::binary::{read_bytes, write_bytes};
use column::{Column, DataType, StringsBuilder};
use expr::function::limits::{check_length, check_size};
use expr::{Args, Call};

pub type Tag<'a> = (&'a [u8], &'a [u8]);

pub fn unpack(mut packed: &[u8]) -> impl Iterator<Item = Tag<'_>> + Clone {
    std::iter::from_fn(move || Some((read_bytes(&mut packed).ok()?, read_bytes(&mut packed).ok()?)))
}

/// The tags must come in the order of their names.
pub fn pack<'a>(tags: impl IntoIterator<Item = Tag<'a>>, packed: &mut Vec<u8>) {
    packed.clear();
    for (name, value) in tags.into_iter().filter(|tag| !tag.1.is_empty()) {
        write_bytes(name, packed);
        write_bytes(value, packed);
    }
}

/// It is empty for a tag that is missing.
pub fn value_of<'a>(packed: &'a [u8], name: &[u8]) -> &'a [u8] {
    unpack(packed).find(|tag| tag.0 == name).map_or(&[], |tag| tag.1)
}

/// The tags with one of them set, or removed if the new value is empty.
pub fn with_tag<'a>(packed: &'a [u8], new: Tag<'a>) -> impl Iterator<Item = Tag<'a>> {
    let before = unpack(packed).take_while(move |tag| tag.0 < new.0);
    before.chain([new]).chain(unpack(packed).skip_while(move |tag| tag.0 <= new.0))
}

pub fn pairs_type() -> DataType {
    DataType::array(DataType::tuple([DataType::String, DataType::String]))
}

/// Builds a column of arrays of pairs, which is also the layout of a map.
#[derive(Default)]
pub struct PairsBuilder {
    names: StringsBuilder,
    values: StringsBuilder,
    ends: Vec<u32>,
}

impl PairsBuilder {
    pub fn push(&mut self, packed: &[u8]) -> Result<()> {
        for (name, value) in unpack(packed) {
            self.names.push(name);
            self.values.push(value);
        }
        self.ends.push(check_length(self.names.len())?);
        check_size(self.names.byte_size() + self.values.byte_size())
    }

    pub fn finish(self) -> Column {
        let count = self.names.len();
        let pairs = Column::tuples([self.names.finish().into(), self.values.finish().into()], count);
        Column::lists([vec![0], self.ends].concat(), pairs)
    }
}

/// Checks that the arguments from `first` on are an array or a map of tags, and then names and values in turn. Gives them
/// in the types that [`each_written`] reads.
pub fn written_tags(call: &Call, first: usize) -> Result<Vec<expr::Expr>> {
    let holds_pairs = |given: &DataType| {
        given.element().is_some_and(|pair| {
            pair.is_nothing() || matches!(pair.fields(), [name, value] if name.is_string() && value.is_string())
        })
    };
    let mut arguments = vec![match call.data_type(first)? {
        given if given.is_nothing() => call.invoke("array", [])?.cast(&pairs_type())?,
        given if holds_pairs(given) => call.argument(first)?.cast(&pairs_type())?,
        _ => return Err(call.wrong_type(first, "an array of pairs of strings")),
    }];
    if (call.count() - first).is_multiple_of(2) {
        bail!(NumberOfArgumentsDoesntMatch, "function {} needs a value for each name of a tag", call.name());
    }
    for index in first + 1..call.count() {
        call.expect(index, "a string", |given| given.value_type().is_string() || given.is_nothing())?;
        let text = call.argument(index)?.cast(&DataType::String.nullable())?;
        arguments.push(call.invoke("ifNull", [text, column::Scalar::string("").into()])?);
    }
    Ok(arguments)
}

/// Calls `visit` with each row and the packed tags that its arguments from `first` on spell.
pub fn each_written(args: &Args, first: usize, mut visit: impl FnMut(usize, &[u8]) -> Result<()>) -> Result<()> {
    let (lists, row_mask) = args.stored_lists(first);
    let [names, values] = [0, 1].map(|field| lists.values.as_tuples().fields[field].as_strings());
    let separate = Vec::from_iter((first + 1..args.columns().len()).map(|index| crate::text::texts(args, index)));
    let (mut tags, mut packed) = (Vec::new(), Vec::new());
    for row in 0..args.rows() {
        tags.clear();
        tags.extend(lists.range(row & row_mask).map(|element| (names.get(element), values.get(element))));
        tags.extend(separate.as_chunks().0.iter().map(|[name, value]| (name(row), value(row))));
        tags.retain(|tag| !tag.1.is_empty());
        tags.sort_unstable();
        tags.dedup();
        if let Some(twins) = tags.windows(2).find(|twins| twins[0].0 == twins[1].0) {
            bail!(BadArguments, "the tag `{:.100}` has two values", String::from_utf8_lossy(twins[0].0));
        }
        pack(tags.iter().copied(), &mut packed);
        visit(row, &packed)?;
    }
    Ok(())
}
