//! Spreadsheets. A sheet is rewritten as CSV, so that its title, header and types are found by the same rules.

use std::io::{Cursor, Write};

use base::{Error, Result, bail, error};
use bytes::Bytes;
use calamine::{CellErrorType, Data, Ods, Reader, Xlsx};

use crate::OpenOptions;

/// Counted over the rows and columns that hold anything.
const MOST_CELLS: usize = 500_000_000;

/// The cells that are not empty, each with its row and column, and where its text ends.
#[derive(Default)]
struct Cells {
    places: Vec<(u32, u32, usize)>,
    text: Vec<u8>,
}

/// Also gives a notice, if other sheets were passed over without a choice being made.
pub(super) fn to_csv(workbook: Vec<u8>, is_ods: bool, options: OpenOptions) -> Result<(Bytes, Option<String>)> {
    let (workbook, mut cells) = (Cursor::new(workbook), Cells::default());
    let refused =
        |cause: &dyn std::fmt::Display| error!(IncorrectData, "cannot read {} as a workbook: {cause}", options.name);
    let notice = if is_ods {
        let mut workbook = Ods::new(workbook).map_err(|cause| refused(&cause))?;
        let (sheet, notice) = choose(&workbook.sheet_names(), options)?;
        let range = workbook.worksheet_range(&sheet).map_err(|cause| refused(&cause))?;
        let top = range.start().map_or(0, |start| start.0);
        range.used_cells().for_each(|(row, column, value)| cells.add((top + row as u32, column as u32), value));
        notice
    } else {
        let mut workbook = Xlsx::new(workbook).map_err(|cause| refused(&cause))?;
        let (sheet, notice) = choose(&workbook.sheet_names(), options)?;
        let mut reader = workbook.worksheet_cells_reader(&sheet).map_err(|cause| refused(&cause))?;
        while let Some(cell) = reader.next_cell().map_err(|cause| refused(&cause))? {
            cells.add(cell.get_position(), &cell.get_value().clone().into());
        }
        notice
    };
    Ok((cells.to_csv().map_err(|error: Error| error.context(format_args!("in {}", options.name)))?, notice))
}

fn choose(sheets: &[String], OpenOptions { name, settings, .. }: OpenOptions) -> Result<(String, Option<String>)> {
    let wanted = &settings.input_format_sheet;
    let numbered = || sheets.get(if wanted.is_empty() { 0 } else { wanted.parse::<usize>().ok()?.checked_sub(1)? });
    let list = format!("`{}`", sheets.join("`, `"));
    let Some(sheet) = sheets.iter().find(|sheet| *sheet == wanted).or_else(numbered) else {
        bail!(BadArguments, "{name} has no sheet `{wanted}`, only {list}");
    };
    let notice = || format!("Read the first sheet of {name}, which has {list}; input_format_sheet picks another.");
    Ok((sheet.clone(), (wanted.is_empty() && sheets.len() > 1).then(notice)))
}

impl Cells {
    fn add(&mut self, (row, column): (u32, u32), value: &Data) {
        let text = &mut self.text;
        let _ = match value {
            Data::Empty => return,
            Data::String(string) if string.is_empty() => return,
            Data::String(string) if ["NA", "N/A", "NULL"].contains(&&**string) => write!(text, "{string}"),
            Data::String(string) | Data::DurationIso(string) => write!(text, "\"{}\"", string.replace('"', "\"\"")),
            Data::Error(CellErrorType::NA) => write!(text, "#N/A"),
            // Without a point, a huge float would pass for a long identifier.
            Data::Float(number) if number.abs() >= 1e18 => write!(text, "{number:.1}"),
            Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
                let (seconds, sign) =
                    ((time.as_f64().abs() * 86_400.0).round() as u64, if time.as_f64() < 0.0 { "-" } else { "" });
                write!(text, "{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
            }
            Data::DateTime(time) => {
                let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
                let full = format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{millisecond:03}");
                write!(text, "{}", full.trim_end_matches(".000").trim_end_matches(" 00:00:00"))
            }
            other => write!(text, "{other}"),
        };
        self.places.push((row, column, text.len()));
    }

    /// Columns that are wholly empty are left out. Empty rows stay as empty lines, so that line numbers are row numbers.
    fn to_csv(&self) -> Result<Bytes> {
        let columns = Vec::from_iter(std::collections::BTreeSet::from_iter(self.places.iter().map(|place| place.1)));
        let rows = self.places.chunk_by(|left, right| left.0 == right.0);
        if !self.places.is_sorted_by(|left, right| (left.0, left.1) < (right.0, right.1)) {
            bail!(IncorrectData, "the cells are out of order");
        }
        if rows.clone().count() * columns.len() + self.places.last().map_or(0, |place| place.0 as usize) > MOST_CELLS {
            bail!(TooManyRows, "the sheet has more than {MOST_CELLS} cells");
        }
        let (mut csv, mut start, mut line) = (Vec::new(), 0, 0);
        for row in rows {
            csv.extend((line..row[0].0).map(|_| b'\n'));
            let mut position = 0;
            for &(_, column, end) in row {
                let next = columns.partition_point(|&other| other < column);
                csv.extend((position..next).map(|_| b','));
                csv.extend_from_slice(&self.text[start..end]);
                (position, start) = (next, end);
            }
            csv.extend((position + 1..columns.len()).map(|_| b',').chain([b'\n']));
            line = row[0].0 + 1;
        }
        Ok(csv.into())
    }
}
