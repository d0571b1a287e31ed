//! What a server tells besides rows.

use std::time::Duration;

use base::{Error, Result, error};
use column::binary::{write_bytes, write_varint};
use pipeline::{ReadProgress, WriteProgress};
use syntax::ast::Literal;

use crate::fields::{Fields, Input};
use crate::{Dialect, ServerCode, revision};

const MAX_TEXT_BYTES: u64 = 64 << 20;
const EXCEPTION_NAME: &str = "DB::Exception";

/// What has been added since the report before.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ProgressReport {
    pub read: ReadProgress,
    pub written: WriteProgress,
    pub elapsed: Duration,
}

impl ProgressReport {
    pub fn since(self, earlier: Self) -> Self {
        let written = WriteProgress {
            rows: self.written.rows.saturating_sub(earlier.written.rows),
            bytes: self.written.bytes.saturating_sub(earlier.written.bytes),
        };
        Self { read: self.read.since(earlier.read), written, elapsed: self.elapsed.saturating_sub(earlier.elapsed) }
    }

    pub(crate) fn read(input: &mut Input, dialect: Dialect) -> Result<Self> {
        let read =
            ReadProgress { rows: input.varint()?, bytes: input.varint()?, total_rows: input.varint()?, total_bytes: 0 };
        let mut report = Self { read, ..Self::default() };
        if dialect.has(revision::WRITTEN_ROWS) {
            report.written = WriteProgress { rows: input.varint()?, bytes: input.varint()? };
        }
        if dialect.has(revision::ELAPSED_TIME) {
            report.elapsed = Duration::from_nanos(input.varint()?);
        }
        Ok(report)
    }

    pub fn write(&self, dialect: Dialect, out: &mut Vec<u8>) {
        out.push(ServerCode::Progress as u8);
        // A varint has only 63 bits for older clients, and an estimate may be endless.
        let mut write = |number: u64| write_varint(number.min(i64::MAX as u64), out);
        [self.read.rows, self.read.bytes, self.read.total_rows].into_iter().for_each(&mut write);
        if dialect.has(revision::WRITTEN_ROWS) {
            [self.written.rows, self.written.bytes].into_iter().for_each(&mut write);
        }
        if dialect.has(revision::ELAPSED_TIME) {
            write(self.elapsed.as_nanos() as u64);
        }
    }
}

/// The size of a result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Profile {
    pub rows: u64,
    pub blocks: u64,
    pub bytes: u64,
    pub rows_before_limit: Option<u64>,
}

impl Profile {
    pub(crate) fn read(input: &mut Input) -> Result<Self> {
        let [rows, blocks, bytes] = [input.varint()?, input.varint()?, input.varint()?];
        let has_limit = input.byte()? != 0;
        let rows_before_limit = has_limit.then_some(input.varint()?);
        input.byte().map(|_| Self { rows, blocks, bytes, rows_before_limit })
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.push(ServerCode::Profile as u8);
        [self.rows, self.blocks, self.bytes].into_iter().for_each(|number| write_varint(number, out));
        out.push(self.rows_before_limit.is_some().into());
        write_varint(self.rows_before_limit.unwrap_or(0), out);
        out.push(1);
    }
}

/// An error as ClickHouse's clients parse it, but for the code in front: `DB::Exception: text. (NAME)`.
pub fn exception_text(error: &Error) -> String {
    let hint = error.hint().map_or_else(String::new, |hint| format!("; hint: {hint}"));
    let name = if error.is_remote() { String::new() } else { format!(" ({})", error.code().name()) };
    format!("{EXCEPTION_NAME}: {}{hint}{name}", error.message())
}

pub(crate) fn write_exception(error: &Error, out: &mut Vec<u8>) {
    out.push(ServerCode::Exception as u8);
    out.extend(error.number().to_le_bytes());
    // The last is the trace of the stack, and the byte after it says that no cause follows.
    [EXCEPTION_NAME, &exception_text(error), ""].into_iter().for_each(|text| write_bytes(text.as_bytes(), out));
    out.push(0);
}

/// Gives the first of a chain.
pub(crate) fn read_exception(input: &mut Input) -> Result<Error> {
    let mut first = None;
    loop {
        let number = i32::from_le_bytes(input.array()?);
        input.skip_names(1)?;
        let message = input.text_within(MAX_TEXT_BYTES)?;
        input.bytes_within(MAX_TEXT_BYTES)?;
        let message =
            message.strip_prefix(EXCEPTION_NAME).map_or(&*message, |rest| rest.trim_start_matches([':', ' ']));
        let error = first.get_or_insert_with(|| Error::remote(number, message));
        if input.byte()? == 0 {
            return Ok(error.clone());
        }
    }
}

/// A column of the table that an INSERT goes to. With these, a client fills in the values that its data leaves out.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnDescription {
    pub name: String,
    pub data_type: String,
    /// A keyword such as `DEFAULT`, and the expression.
    pub default: Option<(String, String)>,
}

impl ColumnDescription {
    /// Two lines of heading are followed by one for each column: its name, a space, and fields between tabs.
    pub fn write_all(columns: &[Self], out: &mut Vec<u8>) {
        let escaped = |text: &str| {
            let quoted = syntax::quote_string(text);
            quoted[1..quoted.len() - 1].to_owned()
        };
        let lines = columns.iter().map(|Self { name, data_type, default }| {
            let default = default.as_ref().map(|(kind, value)| format!("\t{kind}\t{}", escaped(value)));
            format!("{} {}{}\n", syntax::backquote(name), escaped(data_type), default.unwrap_or_default())
        });
        let text = format!("columns format version: 1\n{} columns:\n{}", columns.len(), String::from_iter(lines));
        out.extend([ServerCode::Columns as u8, 0]);
        write_bytes(text.as_bytes(), out);
    }

    pub(crate) fn read_all(input: &mut Input) -> Result<Vec<Self>> {
        input.skip_names(1)?;
        let text = input.text_within(MAX_TEXT_BYTES)?;
        let parse =
            |line| Self::parse(line).ok_or_else(|| error!(IncorrectData, "the server describes a column as: {line}"));
        text.lines().skip(2).map(parse).collect()
    }

    fn parse(line: &str) -> Option<Self> {
        let unescaped = |field: &str| match syntax::parse_expression(&format!("'{field}'")).ok()?.as_literal()? {
            Literal::String(text) => Some(String::from_utf8_lossy(text).into_owned()),
            _ => None,
        };
        let (_, quoted) = syntax::Lexemes::new(line.as_bytes(), 0).next()?;
        let (name, rest) = line.split_at_checked(quoted.end)?;
        let name = syntax::parse_expression(name).ok()?.as_name()?.text.clone();
        let fields = Vec::from_iter(rest.trim_start().split('\t'));
        let default = match fields[1..] {
            [kind @ ("DEFAULT" | "MATERIALIZED" | "ALIAS" | "EPHEMERAL"), value, ..] => {
                Some((kind.into(), unescaped(value)?))
            }
            _ => None,
        };
        Some(Self { name, data_type: unescaped(fields[0])?, default })
    }
}
