//! Writing MsgPack: the values of each row, one after another, without names.

use base::settings::MsgPackUuid;
use column::{Chunk, Column, DataType, Header};
use rmp::encode;
use text::{Printer, Style};

use super::{fields, integer, is_short_integer, stored_bytes};
use crate::binary::tagged::msgpack;

pub(super) fn append_rows(header: &Header, chunk: &Chunk, uuids: MsgPackUuid, out: &mut Vec<u8>) {
    let columns = header.iter().zip(&chunk.columns);
    let cells = Vec::from_iter(columns.map(|(field, column)| printer(uuids, &field.data_type, column)));
    for row in 0..chunk.rows {
        cells.iter().for_each(|cell| cell.print(row, out));
    }
}

/// Writing to a vector cannot fail.
fn printer<'a>(uuids: MsgPackUuid, data_type: &'a DataType, column: &'a Column) -> Printer<'a> {
    let null = [rmp::Marker::Null.to_u8()].into();
    Printer::peel(data_type, column, &null, &|data_type, column| match (data_type, column) {
        _ if data_type.is_mixed() => Printer::mixed(column, |held, values| printer(uuids, held, values)),
        (DataType::Array(element), Column::Lists(lists)) => {
            let elements = printer(uuids, element, &lists.values);
            Printer::from_fn(move |row, out| {
                _ = encode::write_array_len(out, lists.range(row).len() as u32);
                lists.range(row).for_each(|at| elements.print(at, out));
            })
        }
        (DataType::Map(entry), Column::Lists(lists)) => {
            let parts = Vec::from_iter(fields(entry, &lists.values).map(|(typed, part)| printer(uuids, typed, part)));
            Printer::from_fn(move |row, out| {
                _ = encode::write_map_len(out, lists.range(row).len() as u32);
                lists.range(row).for_each(|at| parts.iter().for_each(|part| part.print(at, out)));
            })
        }
        (DataType::Tuple(_), _) => {
            let parts = Vec::from_iter(fields(data_type, column).map(|(typed, part)| printer(uuids, typed, part)));
            Printer::from_fn(move |row, out| {
                _ = encode::write_array_len(out, parts.len() as u32);
                parts.iter().for_each(|part| part.print(row, out));
            })
        }
        (&DataType::FLOAT32 | DataType::BFloat16, _) => {
            Printer::from_fn(|row, out| _ = encode::write_f32(out, column.values()[row]))
        }
        (&DataType::FLOAT64, _) => Printer::from_fn(|row, out| _ = encode::write_f64(out, column.values()[row])),
        (DataType::Uuid, _) if uuids == MsgPackUuid::Extension => Printer::from_fn(|row, out| {
            _ = encode::write_ext_meta(out, 16, msgpack::UUID);
            out.extend(column.values::<u128>()[row].rotate_left(64).to_be_bytes());
        }),
        (DataType::Uuid, _) if uuids == MsgPackUuid::Text => {
            let text = Printer::new(data_type, column, Style::Raw);
            Printer::from_fn(move |row, out| _ = encode::write_str(out, &String::from_utf8_lossy(&text.text(row))))
        }
        _ if is_short_integer(data_type) => Printer::from_fn(|row, out| match integer(column, row) {
            number @ ..0 => _ = encode::write_sint(out, number as i64),
            number => _ = encode::write_uint(out, number as u64),
        }),
        (DataType::String, Column::Strings(strings)) => {
            Printer::from_fn(|row, out| _ = encode::write_bin(out, strings.get(row)))
        }
        _ => {
            let bytes = stored_bytes(data_type, column);
            Printer::from_fn(move |row, out| _ = encode::write_bin(out, &bytes.text(row)))
        }
    })
}
