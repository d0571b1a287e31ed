//! Telling packets apart by their codes.

use base::{Error, Result, bail};
use column::binary::{write_bytes, write_varint};
use column::{Chunk, ColumnBuilder, Field, Value, parse_structure};

use crate::fields::{Fields, Input};
use crate::reports::{read_exception, write_exception};
use crate::{Block, ColumnDescription, Dialect, Profile, ProgressReport, Query, revision};

const MAX_TABLES_IN_REQUEST: u64 = 1000;
/// In a log, lower numbers are more urgent.
const WARNING: i8 = 4;
const LOG_COLUMNS: &str = "event_time DateTime, event_time_microseconds UInt32, host_name String, query_id String, \
    thread_id UInt64, priority Int8, source String, text String";
const EVENT_COLUMNS: &str = "host_name String, current_time DateTime, thread_id UInt64, \
    type Enum8('increment' = 1, 'gauge' = 2), name String, value Int64";

/// What a client sends after its hello.
#[derive(Debug)]
pub enum ClientPacket {
    Query(Query),
    Data(Block),
    Cancel,
    Ping,
    /// Asks how far these tables lag behind their replicas. Each is a database and a name.
    TablesStatus(Vec<[String; 2]>),
    /// The value of a subquery. The text of the query has that too.
    Scalar,
}

impl ClientPacket {
    pub(crate) const DATA: u8 = 2;
    pub const CANCEL: u8 = 3;

    pub fn read(input: &mut Input, dialect: Dialect) -> Result<Self> {
        Ok(match input.byte()? {
            1 => Self::Query(Query::read(input, dialect)?),
            Self::DATA => Self::Data(Block::read(input, dialect)?),
            Self::CANCEL => Self::Cancel,
            4 => Self::Ping,
            5 => match input.varint()? {
                count @ ..=MAX_TABLES_IN_REQUEST => {
                    Self::TablesStatus((0..count).map(|_| Ok([input.name()?, input.name()?])).collect::<Result<_>>()?)
                }
                count => bail!(TooLargeArraySize, "the status of {count} tables is asked for"),
            },
            7 => Block::read(input, dialect).map(|_| Self::Scalar)?,
            other => bail!(UnknownPacketFromClient, "the client has sent the unknown packet {other}"),
        })
    }
}

#[derive(Clone, Copy)]
pub enum ServerCode {
    Data = 1,
    Exception = 2,
    Progress = 3,
    Pong = 4,
    End = 5,
    Profile = 6,
    Totals = 7,
    Extremes = 8,
    TablesStatus = 9,
    Log = 10,
    Columns = 11,
    Events = 14,
}

/// What a server sends in answer to a query, other than an exception.
#[derive(Debug)]
pub enum ServerPacket {
    Data(Block),
    Totals(Block),
    Extremes(Block),
    Progress(ProgressReport),
    Profile(Profile),
    Columns(Vec<ColumnDescription>),
    /// The lines of a log that are warnings or worse.
    Log(Vec<String>),
    End,
}

impl ServerPacket {
    /// The inner error is the server's own, after which the connection goes on.
    pub fn read(input: &mut Input, dialect: Dialect) -> Result<Result<Self>> {
        use ServerCode::*;
        let code = input.byte()?;
        let known = [Data, Exception, Progress, End, Profile, Totals, Extremes, Log, Columns, Events];
        Ok(Ok(match known.into_iter().find(|&known| known as u8 == code) {
            Some(Data) => Self::Data(Block::read(input, dialect)?),
            Some(Exception) => return read_exception(input).map(Err),
            Some(Progress) => Self::Progress(ProgressReport::read(input, dialect)?),
            Some(End) => Self::End,
            Some(Profile) => Self::Profile(crate::Profile::read(input)?),
            Some(Totals) => Self::Totals(Block::read(input, dialect)?),
            Some(Extremes) => Self::Extremes(Block::read(input, dialect)?),
            Some(Log | Events) => Self::Log(warnings(&Block::read(input, dialect.uncompressed())?)),
            Some(Columns) => Self::Columns(ColumnDescription::read_all(input)?),
            _ => bail!(UnknownPacketFromServer, "the server has sent the unknown packet {code}"),
        }))
    }
}

fn warnings(log: &Block) -> Vec<String> {
    let column = |name: &str| Some(&log.chunk.columns[log.header.iter().position(|field| field.name == name)?]);
    let (Some(priority), Some(text)) = (column("priority"), column("text")) else { return Vec::new() };
    let rows =
        (0..log.chunk.rows).filter(|&row| matches!(priority.value(row), Value::Int(level) if level <= WARNING.into()));
    rows.filter_map(|row| Some(String::from_utf8_lossy(text.value(row).as_bytes()?).into_owned())).collect()
}

/// Writing a server's packets.
impl Dialect {
    pub fn write_rows(self, code: ServerCode, header: &[Field], chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        self.write_block(code as u8, header, chunk, out)
    }

    pub fn write_exception(error: &Error, out: &mut Vec<u8>) {
        write_exception(error, out);
    }

    /// No table has replicas.
    pub fn write_tables_status(tables: &[[String; 2]], out: &mut Vec<u8>) {
        out.push(ServerCode::TablesStatus as u8);
        write_varint(tables.len() as u64, out);
        for names in tables {
            names.iter().for_each(|name| write_bytes(name.as_bytes(), out));
            out.push(0);
        }
    }

    /// `time` is in seconds since 1970.
    pub fn write_warning(self, text: &str, time: u64, out: &mut Vec<u8>) -> Result<()> {
        if !self.has(revision::LOG_COLUMNS) {
            return Ok(());
        }
        let header = parse_structure(LOG_COLUMNS)?;
        let zero = Value::Int(0);
        let values = [
            Value::Int(time.into()),
            zero.clone(),
            "".into(),
            "".into(),
            zero,
            Value::Int(WARNING.into()),
            "granula".into(),
            text.into(),
        ];
        let columns =
            header.iter().zip(&values).map(|(field, value)| ColumnBuilder::from_values(&field.data_type, [value]));
        self.uncompressed().write_rows(ServerCode::Log, &header, &Chunk::new(columns.collect(), 1), out)
    }

    /// Some clients wait for a packet of profile events after each block that they insert. It has none.
    pub fn write_receipt(self, out: &mut Vec<u8>) -> Result<()> {
        if !self.has(revision::EVENTS_IN_INSERT) {
            return Ok(());
        }
        self.uncompressed().write_rows(ServerCode::Events, &parse_structure(EVENT_COLUMNS)?, &Chunk::default(), out)
    }
}
