//! Names and values as a person is to see them, and the room that they take.

use base::FormatSettings;
use base::readable::with_control_pictures;
use column::text::{Printer, Style};
use column::{Chunk, Column, DataType, Field};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The texts of a chunk's values.
pub(super) struct Cells<'a>(Vec<Printer<'a>>);

impl<'a> Cells<'a> {
    pub fn new(header: &'a [Field], chunk: &'a Chunk) -> Self {
        Self(header.iter().zip(&chunk.columns).map(|(field, column)| plain_cell(&field.data_type, column)).collect())
    }

    /// Of all escape sequences, only those that set a colour stay as they are.
    pub fn row(&self, row: usize) -> Vec<String> {
        let shown = |text: &str| {
            colored_pieces(text).flat_map(|(plain, color)| [with_control_pictures(plain), color.into()]).collect()
        };
        self.0.iter().map(|cell| shown(&String::from_utf8_lossy(&cell.text(row)))).collect()
    }
}

/// Each stretch of text, with the escape sequence for a colour that follows it, if any.
fn colored_pieces(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let color = text.match_indices("\x1b[").find_map(|(start, mark)| {
            let numbers = &text[start + mark.len()..];
            let rest = numbers.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';');
            rest.strip_prefix('m').map(|rest| start..text.len() - rest.len())
        });
        let (color, whole) = (color.unwrap_or(text.len()..text.len()), text);
        text = &whole[color.end..];
        (!whole.is_empty()).then(|| (&whole[..color.start], &whole[color]))
    })
}

/// The names of the columns. A long one loses its middle, unless it is a plain identifier, which someone chose.
pub(super) fn titles(header: &[Field], settings: &FormatSettings) -> Vec<String> {
    let room = settings.output_format_pretty_max_column_name_width_cut_to as usize;
    let longest = room.saturating_add(settings.output_format_pretty_max_column_name_width_min_chars_to_cut as usize);
    let title = |field: &Field| {
        let name = with_control_pictures(&field.name);
        let is_identifier = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if room == 0 || is_identifier || width(&name) <= longest {
            return name;
        }
        let (start, end) = (fitting(name.chars(), room / 2), fitting(name.chars().rev(), room - room / 2 - 1));
        format!("{}⋯{}", &name[..start], &name[name.len() - end..])
    };
    header.iter().map(title).collect()
}

/// The bytes of as many letters as fit into `room` columns.
fn fitting(letters: impl Iterator<Item = char>, room: usize) -> usize {
    let mut used = 0;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(0);
        used <= room
    };
    letters.take_while(fits).map(char::len_utf8).sum()
}

pub(super) fn plain_cell<'a>(data_type: &'a DataType, column: &'a Column) -> Printer<'a> {
    Printer::peel(data_type, column, &"ᴺᵁᴸᴸ".as_bytes().into(), &|data_type, column| {
        Printer::new(data_type, column, Style::Raw)
    })
}

pub(super) fn width(line: &str) -> usize {
    width_from(0, line)
}

/// The columns of a terminal that one line takes if it begins at `start`, with tab stops every eight.
pub(super) fn width_from(start: usize, line: &str) -> usize {
    let advance = |position: usize, (text, _): (&str, &str)| {
        let mut pieces = text.split('\t');
        let first = position + pieces.next().map_or(0, UnicodeWidthStr::width);
        pieces.fold(first, |position, piece| (position / 8 + 1) * 8 + piece.width())
    };
    colored_pieces(line).fold(start, advance) - start
}

pub(super) fn aligns_right(data_type: &DataType) -> bool {
    match data_type.value_type() {
        DataType::Bool => false,
        other => {
            other.is_any_number()
                || other.is_date_or_time()
                || other.is_clock()
                || matches!(other, DataType::Interval(_))
        }
    }
}
