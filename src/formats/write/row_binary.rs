//! The layouts of RowBinary, and of RawBLOB, which leaves the lengths of strings out.

use std::sync::Arc;

use base::FormatSettings;
use column::binary::{write_bytes, write_value, write_varint};
use column::{Column, DataType, Header, JsonType, Strings, bfloat16, int256, objects};
use text::{Printer, Style};

use super::layouts::heading_rows;
use super::rows::Layout;
use crate::binary::{DYNAMIC, StateForm, check_values, declared_values, discriminator, undeclared, write_type};
use crate::registry::Heading;

pub(super) fn blob(header: &Header) -> Layout {
    Layout::new(header, [b""; 3], |data_type, column| {
        Printer::peel(data_type, column, &Arc::default(), &|data_type, column| match column {
            _ if data_type.is_dynamically_typed() => Printer::new(data_type, column, Style::Raw),
            Column::Strings(strings) if !data_type.is_256_bit() => {
                Printer::from_fn(|row, out| out.extend_from_slice(strings.get(row)))
            }
            _ => binary_cell(data_type, column, true),
        })
    })
}

pub(super) fn row_binary(heading: Heading, header: &Header, settings: &FormatSettings) -> Layout {
    let objects_are_text = settings.output_format_binary_write_json_as_string;
    let mut layout =
        Layout::new(header, [b""; 3], move |data_type, column| binary_cell(data_type, column, objects_are_text));
    layout.check = check_values;
    if heading != Heading::None {
        write_varint(header.len() as u64, &mut layout.prefix);
    }
    for (row, texts) in heading_rows(heading, header).enumerate() {
        let spell = |text: String| if row == 0 { text } else { crate::binary::with_versions(&text) };
        texts.into_iter().for_each(|text| write_bytes(spell(text).as_bytes(), &mut layout.prefix));
    }
    layout
}

/// `objects_are_text` is `output_format_binary_write_json_as_string`.
pub(crate) fn binary_cell<'a>(data_type: &'a DataType, column: &'a Column, objects_are_text: bool) -> Printer<'a> {
    // A Variant's value follows the position of its type, which is 255 for NULL. A Dynamic's follows the type itself,
    // which is `Nothing` for NULL.
    let is_variant = !data_type.alternatives().is_empty();
    let null = if is_variant { u8::MAX } else { u8::from(!data_type.is_mixed()) };
    let has_flag = data_type.is_nullable() && !data_type.is_mixed();
    Printer::peel(data_type, column, &[null].into(), &|data_type, column| {
        let value = match (data_type, column) {
            (DataType::Number256(_), _) => {
                Printer::from_fn(|row, out| out.extend(int256::to_bytes(int256::get(column, row))))
            }
            (DataType::Mixed(_), _) => Printer::mixed(column, |held, values| {
                let mut label = Vec::new();
                if is_variant {
                    label.push(discriminator(data_type, held))
                } else {
                    write_type(held, &mut label)
                }
                let value = binary_cell(held, values, objects_are_text);
                Printer::from_fn(move |row, out| {
                    out.extend_from_slice(&label);
                    value.print(row, out);
                })
            }),
            (DataType::Json(_), _) if objects_are_text => {
                let objects = Printer::new(data_type, column, Style::Raw);
                Printer::from_fn(move |row, out| write_bytes(&objects.text(row), out))
            }
            (DataType::Json(json), _) => {
                let objects = binary_objects(json, column);
                Printer::from_fn(move |row, out| out.extend_from_slice(objects.get(row)))
            }
            (DataType::AggregateFunction(signature), Column::Strings(states))
                if let Some(form) = StateForm::of(signature, true) =>
            {
                // RawBLOB has not checked its values, and may be given any bytes as a state.
                Printer::from_fn(move |row, out| _ = form.export(states.get(row), out))
            }
            (DataType::FixedString(_) | DataType::AggregateFunction(_), Column::Strings(strings)) => {
                Printer::from_fn(|row, out| out.extend_from_slice(strings.get(row)))
            }
            (DataType::Ipv6, _) => Printer::from_fn(|row, out| out.extend(column.values::<u128>()[row].to_be_bytes())),
            (DataType::BFloat16, _) => {
                Printer::from_fn(|row, out| out.extend(bfloat16::to_bits(column.values()[row]).to_le_bytes()))
            }
            (_, Column::Lists(lists)) => {
                let elements = binary_cell(data_type.element().unwrap_or(data_type), &lists.values, objects_are_text);
                Printer::from_fn(move |row, out| {
                    write_varint(lists.range(row).len() as u64, out);
                    lists.range(row).for_each(|element| elements.print(element, out));
                })
            }
            (_, Column::Tuples(tuples)) => {
                let fields = data_type.fields().iter().zip(&*tuples.fields);
                let cells =
                    Vec::from_iter(fields.map(|(data_type, field)| binary_cell(data_type, field, objects_are_text)));
                Printer::from_fn(move |row, out| cells.iter().for_each(|cell| cell.print(row, out)))
            }
            _ => Printer::from_fn(|row, out| write_value(column, row, out)),
        };
        Printer::from_fn(move |row, out| {
            out.extend(has_flag.then_some(0));
            value.print(row, out);
        })
    })
}

/// Each object as a count of paths, and each path with its value. The declared ones come first.
fn binary_objects(json: &JsonType, column: &Column) -> Strings {
    let declared = declared_values(json, column);
    let declared = json.typed.iter().zip(&declared);
    let declared =
        Vec::from_iter(declared.map(|((path, data_type), values)| (path, binary_cell(data_type, values, false))));
    let others = undeclared(json, column.as_lists());
    let [paths, values] = objects::fields(&others);
    let values = binary_cell(&DYNAMIC, values, false);
    Strings::write(column.len(), |row, out| {
        write_varint((declared.len() + others.range(row).len()) as u64, out);
        for (path, value) in &declared {
            write_bytes(path.as_bytes(), out);
            value.print(row, out);
        }
        for member in others.range(row) {
            write_bytes(paths.as_strings().get(member), out);
            values.print(member, out);
        }
    })
}
