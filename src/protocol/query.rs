//! The packet that carries a statement.

use base::{CLICKHOUSE_VERSION, Result, bail, error};
use column::binary::{write_bytes, write_varint};
use syntax::ast::Literal;

use crate::fields::{Fields, Input};
use crate::hello::PROGRAM_NAME;
use crate::{Dialect, revision};

/// The stage up to which a query is to run. The others give states that only another ClickHouse can finish.
const COMPLETE: u64 = 2;
const INITIAL_QUERY: u8 = 1;
const OVER_TCP: u8 = 1;
const OVER_HTTP: u8 = 2;
/// The flags of a setting. A server may pass over an unknown one that is not important.
const IMPORTANT: u64 = 1;
const CUSTOM: u64 = 2;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// If it is empty, the server makes one up.
    pub id: String,
    pub text: Vec<u8>,
    pub settings: Vec<(String, String)>,
    /// Those that a server need not know.
    pub optional_settings: Vec<(String, String)>,
    pub parameters: Vec<(String, String)>,
    /// Whether a server sends it, as a part of another query.
    pub is_secondary: bool,
    /// Whether a shard is asked for less than the finished result.
    pub is_partial: bool,
    pub is_compressed: bool,
}

impl Query {
    /// The most bytes of its text, settings and parameters together.
    pub const MAX_BYTES: u64 = 64 << 20;
    const MAX_SETTINGS: usize = 10_000;

    pub fn of(sql: &str) -> Self {
        Self { text: sql.into(), ..Self::default() }
    }

    pub(crate) fn read(input: &mut Input, dialect: Dialect) -> Result<Self> {
        let mut query = Self { id: input.name()?, ..Self::default() };
        let kind = input.byte()?;
        query.is_secondary = kind > INITIAL_QUERY;
        if kind != 0 {
            skip_client_info(input, dialect)?;
        }
        let mut room = Self::MAX_BYTES;
        for (name, flags, value) in read_settings(input, dialect, &mut room)? {
            let list = if flags & IMPORTANT == 0 { &mut query.optional_settings } else { &mut query.settings };
            list.push((name, if flags & CUSTOM == 0 { value } else { unquoted(value) }));
        }
        input.skip_names(usize::from(dialect.has(revision::INTERSERVER_SECRET)))?;
        query.is_partial = input.varint()? != COMPLETE;
        query.is_compressed = input.varint()? != 0;
        query.text = input.bytes_within(room)?;
        room -= query.text.len() as u64;
        if dialect.has(revision::PARAMETERS) {
            let parameters = read_settings(input, dialect, &mut room)?.into_iter();
            query.parameters = parameters.map(|(name, _, value)| (name, unquoted(value))).collect();
        }
        Ok(query)
    }

    /// The dialect says whether its blocks are compressed.
    pub(crate) fn write(&self, dialect: Dialect, out: &mut Vec<u8>) -> Result<()> {
        if !self.parameters.is_empty() && !dialect.has(revision::PARAMETERS) {
            bail!(NotImplemented, "the server is too old to take query parameters");
        }
        out.push(1);
        write_bytes(self.id.as_bytes(), out);
        write_client_info(dialect, out);
        self.settings.iter().for_each(|(name, value)| write_setting(name, IMPORTANT, value, out));
        self.optional_settings.iter().for_each(|(name, value)| write_setting(name, 0, value, out));
        out.push(0);
        out.extend(dialect.has(revision::INTERSERVER_SECRET).then_some(0));
        write_varint(COMPLETE, out);
        out.push(dialect.is_compressed.into());
        write_bytes(&self.text, out);
        if dialect.has(revision::PARAMETERS) {
            self.parameters
                .iter()
                .for_each(|(name, value)| write_setting(name, CUSTOM, &syntax::quote_string(value), out));
            out.push(0);
        }
        Ok(())
    }
}

/// Names, flags and values. They may take `room` bytes, which is lessened by them.
fn read_settings(input: &mut Input, dialect: Dialect, room: &mut u64) -> Result<Vec<(String, u64, String)>> {
    let mut settings = Vec::new();
    loop {
        let name = input.name()?;
        if name.is_empty() {
            return Ok(settings);
        } else if !dialect.has(revision::SETTINGS_AS_TEXT) {
            // The form of each value depends on its setting's type in the client's release.
            return Err(
                error!(NotImplemented, "this client is too old to send the setting `{name}`").with_hint("use SET")
            );
        } else if settings.len() == Query::MAX_SETTINGS {
            bail!(TooLargeArraySize, "a query has more than {} settings or parameters", Query::MAX_SETTINGS);
        }
        let flags = input.varint()?;
        let value = input.text_within(*room)?;
        *room = room.saturating_sub((name.len() + value.len()) as u64);
        settings.push((name, flags, value));
    }
}

fn write_setting(name: &str, flags: u64, value: &str, out: &mut Vec<u8>) {
    write_bytes(name.as_bytes(), out);
    write_varint(flags, out);
    write_bytes(value.as_bytes(), out);
}

/// A custom value is written as a literal.
fn unquoted(value: String) -> String {
    let literal = value.starts_with('\'').then(|| syntax::parse_expression(&value).ok()).flatten();
    match literal.as_ref().and_then(|literal| literal.as_literal()) {
        Some(Literal::String(text)) => String::from_utf8_lossy(text).into_owned(),
        _ => value,
    }
}

/// All that a client tells of itself is unproven, so none of it is used.
fn skip_client_info(input: &mut Input, dialect: Dialect) -> Result<()> {
    let since = |revision| usize::from(dialect.has(revision));
    // The user, id and address of the first query, and the time of its start.
    input.skip_names(3)?;
    input.exactly(8 * since(revision::START_TIME) as u64)?;
    let interface = input.byte()?;
    if interface == OVER_TCP {
        // The user, host and program, and the program's version and revision.
        input.skip_names(3)?;
        input.skip_varints(3)?;
    } else if interface == OVER_HTTP {
        // The method, and then the headers.
        input.byte()?;
        input.skip_names(1 + since(revision::FORWARDED_FOR) + since(revision::REFERER))?;
    }
    // The key of a quota, the depth, and the last part of the program's version.
    input.skip_names(1)?;
    input.skip_varints(since(revision::DISTRIBUTED_DEPTH) + usize::from(interface == OVER_TCP))?;
    if dialect.has(revision::TRACING) && input.byte()? != 0 {
        // The ids of the trace and the span, the state and the flags.
        input.array::<24>()?;
        input.skip_names(1)?;
        input.byte()?;
    }
    input.skip_varints(3 * since(revision::PARALLEL_REPLICAS))
}

/// In the order of [`skip_client_info`]. A zero is also an empty string.
fn write_client_info(dialect: Dialect, out: &mut Vec<u8>) {
    let zeros_since = |revision, count| std::iter::repeat_n(0, if dialect.has(revision) { count } else { 0 });
    let [major, minor, patch] = CLICKHOUSE_VERSION;
    out.extend([INITIAL_QUERY, 0, 0]);
    write_bytes(b"0.0.0.0:0", out);
    out.extend(zeros_since(revision::START_TIME, 8));
    out.extend([OVER_TCP, 0, 0]);
    write_bytes(PROGRAM_NAME.as_bytes(), out);
    [major, minor, revision::OWN, 0].into_iter().for_each(|number| write_varint(number, out));
    out.extend(zeros_since(revision::DISTRIBUTED_DEPTH, 1));
    write_varint(patch, out);
    out.extend(zeros_since(revision::TRACING, 1).chain(zeros_since(revision::PARALLEL_REPLICAS, 3)));
}
