//! Columns of `Variant` and `Dynamic`, whose rows differ in type.
//!
//! In the flat form a value is *tagged*: it is a string of its type's name, a tab, and its bytes in the [`ordered`]
//! form, or as they are if it is a string itself. Such strings sort as ClickHouse sorts the values, by the type's name
//! first. Code that sorts, hashes or nests values therefore sees a column of nullable strings. All other code splits it
//! into a plain column for each type, which costs nothing if it comes as [`Variants`].

use std::collections::HashMap;
use std::io::Write;

use foldhash::fast::FixedState;

use crate::kernels::interleave;
use crate::shredded::{Variant, Variants};
use crate::{Column, ColumnBuilder, DataType, Mask, Strings, StringsBuilder, Value, ordered, with_primitive};

/// It is in no type's name, and sorts before any character that could continue a name.
const SEPARATOR: u8 = b'\t';

/// The rows of a mixed column that are of one type.
pub struct Alternative {
    pub data_type: DataType,
    pub rows: Vec<u32>,
    /// One value for each of `rows`.
    pub values: Column,
}

/// The type under which a mixed column holds the values of `data_type`.
pub fn held_type(data_type: &DataType) -> DataType {
    match data_type {
        DataType::LowCardinality(inner) => inner.value_type().low_cardinality(),
        other => other.value_type().clone().on_its_own(),
    }
}

/// Appends what stands before a value of this type.
pub fn write_tag(data_type: &DataType, out: &mut Vec<u8>) {
    // A reader of JSON asks for each value, and formatting would take longer than all else that it does.
    match *data_type {
        DataType::String => out.extend_from_slice(b"String"),
        DataType::Bool => out.extend_from_slice(b"Bool"),
        DataType::INT64 => out.extend_from_slice(b"Int64"),
        DataType::FLOAT64 => out.extend_from_slice(b"Float64"),
        _ => _ = write!(out, "{data_type}"),
    }
    out.push(SEPARATOR);
}

/// Appends what follows the tag, for a row of a flat column that is not nullable.
fn write_payload(values: &Column, row: usize, out: &mut Vec<u8>) {
    match values {
        Column::Strings(strings) => out.extend_from_slice(strings.get(row)),
        _ => ordered::write_row(values, row, out),
    }
}

/// The mixed column with the values of a column of any type.
pub fn tag(column: &Column, data_type: &DataType) -> Column {
    if data_type.is_mixed() {
        return column.to_nullable();
    }
    let mut tag = Vec::new();
    let mut tagged = StringsBuilder::with_capacity(column.len(), 0);
    write_tag(&held_type(data_type), &mut tag);
    let valid = column.validity().unwrap_or_else(|| Mask::filled(column.len(), true));
    let values = column.without_nulls().into_flat();
    for (row, is_valid) in valid.iter().enumerate() {
        tagged.push_with(|out| {
            if is_valid {
                out.extend_from_slice(&tag);
                write_payload(&values, row, out);
            }
        });
    }
    Column::nullable(tagged.finish().into(), valid)
}

/// The tagged form of the one value that `read` appends to a column of `data_type`, if it succeeds.
pub fn tag_one(data_type: &DataType, read: impl FnOnce(&mut ColumnBuilder) -> bool) -> Option<Value> {
    let mut builder = ColumnBuilder::new(data_type);
    read(&mut builder).then(|| tag(&builder.finish(), data_type).value(0))
}

/// Appends what follows the tag, for the only row of a builder that is not nullable.
pub fn write_built(builder: ColumnBuilder, out: &mut Vec<u8>) {
    match &builder {
        ColumnBuilder::Numbers(primitive, buffer) => {
            let value = with_primitive!(*primitive, T => crate::Native::to_value(buffer.typed_data::<T>()[0]));
            ordered::write_value(&value, out);
        }
        _ => write_payload(&builder.finish(), 0, out),
    }
}

/// The tagged values of a mixed column in any form, with an empty string for NULL.
pub fn tagged(column: &Column) -> Strings {
    match &*column.flat() {
        Column::Nullable(nullable) => {
            let strings = nullable.values.as_strings();
            let valid = nullable.valid.iter();
            let views = strings.views().iter().zip(valid).map(|(&view, is_valid)| if is_valid { view } else { 0 });
            strings.with_views(Vec::from_iter(views))
        }
        strings => strings.as_strings().clone(),
    }
}

/// The name of a tagged value's type, which is empty for NULL.
#[inline]
pub fn type_name(tagged: &[u8]) -> &[u8] {
    &tagged[..tagged.iter().position(|&byte| byte == SEPARATOR).unwrap_or(0)]
}

/// The names of the types that occur, each with its rows. NULL has none.
pub fn rows_by_type(tagged: &Strings) -> Vec<(&[u8], Vec<u32>)> {
    let mut types = Vec::<(&[u8], Vec<u32>)>::new();
    let mut positions = HashMap::with_hasher(FixedState::default());
    let mut last = 0;
    for (row, name) in tagged.iter().map(type_name).enumerate().filter(|(_, name)| !name.is_empty()) {
        if types.get(last).is_none_or(|known| known.0 != name) {
            last = *positions.entry(name).or_insert_with(|| {
                types.push((name, Vec::new()));
                types.len() - 1
            });
        }
        types[last].1.push(row as u32);
    }
    types
}

/// The type that a tag names.
pub(crate) fn named_type(name: &[u8]) -> Option<DataType> {
    DataType::parse(str::from_utf8(name).ok()?).ok()
}

/// Takes a mixed column apart, into flat values. A row that is NULL is in no alternative.
pub fn split(column: &Column) -> Vec<Alternative> {
    let flat = |held: Alternative| Alternative { values: held.values.into_flat(), ..held };
    split_as_stored(column).into_iter().map(flat).collect()
}

/// Like [`split`], but the values may have any form.
pub fn split_as_stored(column: &Column) -> Vec<Alternative> {
    if let Some(variants) = column.variants().filter(|variants| !variants.has_shared()) {
        let alternative =
            |Variant { data_type, rows, values }| Alternative { data_type, rows: rows.positions(), values };
        return variants.each.iter().cloned().map(alternative).collect();
    }
    let tagged = tagged(column);
    let alternative = |(name, rows): (&[u8], Vec<u32>)| {
        let data_type = named_type(name)?;
        let values = untag(Column::from(tagged.clone()).take(&rows).as_strings(), &data_type);
        Some(Alternative { data_type, rows, values })
    };
    rows_by_type(&tagged).into_iter().filter_map(alternative).collect()
}

pub(crate) fn untag(tagged: &Strings, data_type: &DataType) -> Column {
    let mut builder = ColumnBuilder::new(data_type);
    let payload = |value: &[u8]| type_name(value).len() + 1;
    if let ColumnBuilder::Strings(_) = builder {
        return tagged.substrings(|_, value| payload(value)..value.len()).into();
    }
    for (row, value) in tagged.iter().enumerate() {
        if ordered::read(&mut &value[payload(value)..], &mut builder).is_none() {
            builder.truncate(row);
            builder.push(&data_type.default_value());
        }
    }
    builder.finish()
}

/// Puts the values of some alternatives, all of one type by now, back into their rows. The rest get its default.
pub fn join(pieces: &[(Vec<u32>, Column)], data_type: &DataType, rows: usize) -> Column {
    spread(pieces, data_type, rows).into_flat()
}

/// Like [`join`], but the result may have any form.
pub fn spread(pieces: &[(Vec<u32>, Column)], data_type: &DataType, rows: usize) -> Column {
    let are_typed = pieces.iter().all(|(_, values)| values.variants().is_some());
    if !(are_typed && data_type.is_mixed() && data_type.is_nullable() && pieces.len() <= Variants::MAX_TYPES) {
        return spread_over(pieces, data_type.default_column(1), rows);
    }
    let mut all = Variants::nulls(rows);
    for (places, values) in pieces {
        let places = Mask::from_positions(rows, places.iter().map(|&row| row as usize));
        all.add_at(&places, Variants::of(values, Variants::MAX_TYPES));
    }
    all.into()
}

/// The rows that no piece has get the one value of `filler`.
pub(crate) fn spread_over(pieces: &[(Vec<u32>, Column)], filler: Column, rows: usize) -> Column {
    match pieces {
        [] => return filler.take_repeated(rows),
        [(all, values)] if all.len() == rows => return values.clone(),
        _ => {}
    }
    let mut codes = vec![0; rows];
    let mut entries = vec![filler.into_flat()];
    let mut first = 1;
    for (places, values) in pieces {
        let slots = places.iter().map(|&row| row as usize);
        let stored = match values {
            Column::Constant(value, _) => {
                slots.for_each(|row| codes[row] = first);
                (**value).clone()
            }
            Column::Dictionary(dictionary) if dictionary.entries.len() <= places.len() => {
                slots.zip(&dictionary.codes).for_each(|(row, code)| codes[row] = first + code);
                (*dictionary.entries).clone()
            }
            _ => {
                slots.zip(first..).for_each(|(row, code)| codes[row] = code);
                values.clone().into_flat()
            }
        };
        first += stored.len() as u32;
        entries.push(stored);
    }
    let entries = Column::concat(&entries);
    // With few entries, what follows is computed once for each and not for every row.
    if entries.len() <= rows / 2 { Column::dictionary(codes, entries) } else { entries.take(&codes) }
}

/// The values that are of `data_type`, in the type `result`, which is that or its nullable form. The other rows have
/// the default of that.
pub fn element(column: &Column, data_type: &DataType, result: &DataType) -> Column {
    let mut tag = Vec::new();
    write_tag(data_type, &mut tag);
    // Objects in an array are alike, whatever limits their type has inherited.
    if let (DataType::Array(_), DataType::Json(json)) = (data_type, data_type.innermost())
        && json.typed.is_empty()
    {
        tag.truncate(memchr::memmem::find(&tag, b"(JSON").map_or(tag.len(), |start| start + "(JSON".len()));
    }
    if let Some(variants) = column.variants().filter(|variants| !variants.has_shared()) {
        let is_wanted = |variant: &&Variant| {
            let mut own = Vec::new();
            write_tag(&variant.data_type, &mut own);
            own.starts_with(&tag)
        };
        let in_result = |values: &Column| if result.is_nullable() { values.to_nullable() } else { values.clone() };
        let wanted = variants.each.iter().filter(is_wanted);
        if let Some(only) = wanted.clone().find(|variant| variant.values.len() == variants.len) {
            return in_result(&only.values);
        }
        let pieces = Vec::from_iter(wanted.map(|variant| (variant.rows.positions(), in_result(&variant.values))));
        return spread_over(&pieces, result.default_column(1), variants.len);
    }
    let tagged = tagged(column);
    let is_held = Mask::from_fn(tagged.len(), |row| tagged.get(row).starts_with(&tag));
    let values = untag(Column::from(tagged).filter(&is_held).as_strings(), data_type);
    let values = interleave(&is_held, &values, &data_type.default_column(1));
    if result.is_nullable() { Column::nullable(values, is_held) } else { values }
}
