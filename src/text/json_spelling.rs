//! Values as JSON.

use std::ops::Range;

use base::FormatSettings;
use column::{Column, DataType, Lists, Number256, Strings};

use super::{Printer, Style};

/// After this many bytes of a path, its dots open no further objects, which bounds the recursion.
const MAX_NESTED_PATH_BYTES: usize = 2048;

/// How values are spelled. The default escapes and quotes no more than it must.
#[derive(Clone, Copy, Default)]
pub struct JsonSpelling {
    quotes_64_bit_integers: bool,
    quotes_64_bit_floats: bool,
    quotes_denormals: bool,
    quotes_decimals: bool,
    escapes_slashes: bool,
    names_tuples: bool,
    skips_null_members: bool,
    /// Whether bytes that are not UTF-8 are replaced, as a whole document needs.
    replaces_invalid_utf8: bool,
    /// The depth in tabs, where tuples and maps are spread over lines.
    indent: Option<usize>,
    /// Whether a tab is written as four spaces.
    indents_with_spaces: bool,
}

impl JsonSpelling {
    pub fn new(settings: &FormatSettings) -> Self {
        Self {
            quotes_64_bit_integers: settings.output_format_json_quote_64bit_integers,
            quotes_denormals: settings.output_format_json_quote_denormals,
            quotes_decimals: settings.output_format_json_quote_decimals,
            escapes_slashes: settings.output_format_json_escape_forward_slashes,
            names_tuples: settings.output_format_json_named_tuples_as_objects,
            quotes_64_bit_floats: settings.output_format_json_quote_64bit_floats,
            skips_null_members: settings.output_format_json_skip_null_value_in_named_tuples,
            replaces_invalid_utf8: settings.output_format_json_validate_utf8,
            indent: None,
            indents_with_spaces: false,
        }
    }

    /// How a value of the JSON type is spelled outside the JSON formats.
    pub fn of_objects() -> Self {
        Self { escapes_slashes: true, names_tuples: true, ..Self::default() }
    }

    /// Replaces bytes that are not UTF-8.
    pub fn replacing_invalid_utf8(self) -> Self {
        Self { replaces_invalid_utf8: true, ..self }
    }

    /// Spreads tuples and maps over lines, at this depth in tabs.
    pub fn indented(self, depth: usize) -> Self {
        Self { indent: Some(depth), ..self }
    }

    pub fn with_spaces(self) -> Self {
        Self { indents_with_spaces: true, ..self }
    }

    pub fn write_string(self, text: &[u8], out: &mut Vec<u8>) {
        let is_special = |byte: u8| (byte < b' ') | (byte == b'"') | (byte == b'\\') | (byte == b'/') | (byte == 0xe2);
        let needs_mending = self.replaces_invalid_utf8 && simdutf8::basic::from_utf8(text).is_err();
        let mended = needs_mending.then(|| String::from_utf8_lossy(text));
        let mut text = mended.as_ref().map_or(text, |mended| mended.as_bytes());
        out.push(b'"');
        // Without an early exit this test is vectorized, and most text needs no more.
        if text.iter().fold(false, |found, &byte| found | is_special(byte)) {
            while let Some(at) = text.iter().position(|&byte| is_special(byte)) {
                out.extend_from_slice(&text[..at]);
                let byte = text[at];
                text = &text[at + 1..];
                match (byte, text) {
                    // JavaScript takes these two for line breaks.
                    (0xe2, [0x80, last @ (0xa8 | 0xa9), rest @ ..]) => {
                        out.extend_from_slice(if *last == 0xa8 { br"\u2028" } else { br"\u2029" });
                        text = rest;
                    }
                    (b'"' | b'\\', _) => out.extend([b'\\', byte]),
                    (b'/', _) if self.escapes_slashes => out.extend([b'\\', byte]),
                    (8..=10 | 12 | 13, _) => out.extend([b'\\', b"btn fr"[usize::from(byte) - 8]]),
                    (..b' ', _) => out.extend(format!(r"\u{byte:04X}").bytes()),
                    _ => out.push(byte),
                }
            }
        }
        out.extend_from_slice(text);
        out.push(b'"');
    }

    pub fn write_key(self, name: &[u8], colon: &str, out: &mut Vec<u8>) {
        self.write_string(name, out);
        out.extend_from_slice(colon.as_bytes());
    }

    pub fn quoted(self, plain: Printer<'_>) -> Printer<'_> {
        Printer::from_fn(move |row, out| self.write_string(&plain.text(row), out))
    }

    pub fn value<'a>(self, data_type: &'a DataType, column: &'a Column) -> Printer<'a> {
        Printer::peel(data_type, column, &b"null"[..].into(), &|data_type, column| self.flat_value(data_type, column))
    }

    fn flat_value<'a>(self, data_type: &'a DataType, column: &'a Column) -> Printer<'a> {
        let plain = || Printer::new(data_type, column, Style::Raw);
        let inner = Self { indent: self.indent.map(|depth| depth + 1), ..self };
        let colon = if self.indent.is_some() { ": " } else { ":" };
        match (data_type, column) {
            (DataType::Mixed(_), _) => Printer::mixed(column, |data_type, values| self.value(data_type, values)),
            (DataType::Json(_), Column::Lists(lists)) => self.objects(data_type, lists),
            (DataType::Number256(kind), _) => match kind {
                Number256::Decimal { .. } if self.quotes_decimals => plain().between(b'"', b'"'),
                Number256::Int | Number256::UInt if self.quotes_64_bit_integers => plain().between(b'"', b'"'),
                _ => plain(),
            },
            (_, Column::Strings(strings)) if !data_type.is_number() => {
                Printer::from_fn(move |row, out| self.write_string(strings.get(row), out))
            }
            (DataType::Array(element), Column::Lists(lists)) => {
                let spreads = self.indent.is_some()
                    && matches!(
                        element.value_type(),
                        DataType::Array(_) | DataType::Tuple(_) | DataType::Map(_) | DataType::Json(_)
                    );
                let (outer, inner) = if spreads { (self, inner) } else { (Self { indent: None, ..self }, self) };
                let elements = inner.value(element, &lists.values);
                Printer::from_fn(move |row, out| {
                    outer.write_items(*b"[]", lists.range(row), out, |element, out| elements.print(element, out));
                })
            }
            (DataType::Map(entry), Column::Lists(lists)) => {
                let types = entry.fields();
                let fields = &lists.values.as_tuples().fields;
                let keys = self.quoted(Printer::new(&types[0], &fields[0], Style::Raw));
                let values = inner.value(&types[1], &fields[1]);
                Printer::from_fn(move |row, out| {
                    self.write_items(*b"{}", lists.range(row), out, |entry, out| {
                        keys.print(entry, out);
                        out.extend_from_slice(colon.as_bytes());
                        values.print(entry, out);
                    });
                })
            }
            (DataType::Tuple(tuple), Column::Tuples(tuples)) => {
                let names = if self.names_tuples { &tuple.names[..] } else { &[] };
                let fields = tuple.types.iter().zip(&*tuples.fields);
                let fields = Vec::from_iter(fields.map(|(data_type, field)| inner.value(data_type, field)));
                let brackets = if names.is_empty() { *b"[]" } else { *b"{}" };
                Printer::from_fn(move |row, out| {
                    let is_skipped = |&index: &usize| {
                        self.skips_null_members && !names.is_empty() && tuples.fields[index].value(row).is_null()
                    };
                    self.write_items(
                        brackets,
                        (0..fields.len()).filter(|index| !is_skipped(index)),
                        out,
                        |index, out| {
                            if let Some(name) = names.get(index) {
                                self.write_key(name.as_bytes(), colon, out);
                            }
                            fields[index].print(row, out);
                        },
                    );
                })
            }
            _ if data_type.is_float() => {
                let plain = plain();
                let is_quoted = self.quotes_64_bit_floats && *data_type == DataType::FLOAT64;
                Printer::from_fn(move |row, out| {
                    let start = out.len();
                    plain.print(row, out);
                    if out.last().is_some_and(u8::is_ascii_alphabetic) {
                        let word = out.split_off(start);
                        if self.quotes_denormals { self.write_string(&word, out) } else { out.extend(b"null") }
                    } else if is_quoted {
                        out.insert(start, b'"');
                        out.push(b'"');
                    }
                })
            }
            (DataType::Number(primitive), _) if primitive.bytes() >= 8 && self.quotes_64_bit_integers => {
                plain().between(b'"', b'"')
            }
            (DataType::Decimal { .. }, _) if self.quotes_decimals => plain().between(b'"', b'"'),
            (DataType::Bool | DataType::Number(_) | DataType::Decimal { .. } | DataType::Interval(_), _) => plain(),
            (DataType::Enum(_), _) => self.quoted(plain()),
            _ => plain().between(b'"', b'"'),
        }
    }

    fn objects<'a>(self, data_type: &'a DataType, lists: &'a Lists) -> Printer<'a> {
        let types = data_type.stored_element().unwrap_or(data_type).fields();
        let fields = &lists.values.as_tuples().fields;
        // How deep a value lies is known only when its path is written.
        let values = Self { indent: self.indent.map(|_| 0), ..self }.value(&types[1], &fields[1]);
        Printer::from_fn(move |row, out| self.write_object(fields[0].as_strings(), &values, lists.range(row), 0, out))
    }

    /// Writes some members whose paths all begin with the same `shared` bytes, nested by the dots in the rest.
    fn write_object(self, paths: &Strings, values: &Printer, members: Range<usize>, shared: usize, out: &mut Vec<u8>) {
        let inner = Self { indent: self.indent.map(|depth| depth + 1), ..self };
        let parent = |member: usize| {
            let rest = &paths.get(member)[shared..];
            memchr::memchr(b'.', rest).filter(|_| shared < MAX_NESTED_PATH_BYTES).map(|dot| &rest[..dot])
        };
        let starts_key = |&member: &usize| {
            member == members.start || parent(member).is_none_or(|own| parent(member - 1) != Some(own))
        };
        self.write_items(*b"{}", members.clone().filter(starts_key), out, |member, out| {
            let key = parent(member).unwrap_or(&paths.get(member)[shared..]);
            self.write_key(key, if self.indent.is_some() { ": " } else { ":" }, out);
            if parent(member).is_some() {
                let end = (member + 1..members.end).find(starts_key).unwrap_or(members.end);
                inner.write_object(paths, values, member..end, shared + key.len() + 1, out);
            } else if self.indent.is_none() {
                values.print(member, out);
            } else {
                for (index, line) in values.text(member).split(|&byte| byte == b'\n').enumerate() {
                    if index > 0 {
                        self.break_line(1, out);
                    }
                    out.extend_from_slice(line);
                }
            }
        });
    }

    fn break_line(self, deeper: usize, out: &mut Vec<u8>) {
        if let Some(depth) = self.indent {
            out.push(b'\n');
            (0..depth + deeper).for_each(|_| out.extend(if self.indents_with_spaces { "    " } else { "\t" }.bytes()));
        }
    }

    fn write_items(
        self,
        [open, close]: [u8; 2],
        items: impl Iterator<Item = usize>,
        out: &mut Vec<u8>,
        write_item: impl Fn(usize, &mut Vec<u8>),
    ) {
        out.push(open);
        let mut has_items = false;
        for item in items {
            out.extend(std::mem::replace(&mut has_items, true).then_some(b','));
            self.break_line(1, out);
            write_item(item, out);
        }
        if has_items {
            self.break_line(0, out);
        }
        out.push(close);
    }
}
