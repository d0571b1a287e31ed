//! Functions that tell of a value's type or of the session, or that serve to test queries.

use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use base::{Code, Error, Result, bail, error};
use column::{Column, DataType, Primitive, Scalar, Value};
use expr::function::limits::MAX_BYTES;
use expr::{Call, Expr, Function, Kernel, scalar};

use crate::binding::only;
use crate::encoding::reinterpret::stored_bytes;

pub const FUNCTIONS: &[Function] = &[
    TO_TYPE_NAME,
    MATERIALIZE,
    IDENTITY,
    IGNORE,
    IS_CONSTANT,
    DEFAULT_VALUE_OF_ARGUMENT_TYPE,
    DEFAULT_VALUE_OF_TYPE_NAME,
    THROW_IF,
    INDEX_HINT,
    GET_SIZE_OF_ENUM_TYPE,
    BYTE_SIZE,
    GET_SETTING,
    VERSION,
    GRANULA_VERSION,
    CURRENT_USER,
    CONNECTION_ID,
    HOST_NAME,
    BLOCK_SIZE,
    ROW_NUMBER_IN_BLOCK,
    ROW_NUMBER_IN_ALL_BLOCKS,
    SLEEP,
    SLEEP_EACH_ROW,
    FILE,
];

/// The name of the argument's type.
/// Example: `toTypeName(256)` gives `UInt16`.
#[scalar(takes_nulls)]
fn to_type_name(call: &Call) -> Result<Expr> {
    let given = only(call)?.data_type().clone();
    Ok(Scalar::string(if call.settings.print_pretty_type_names { format!("{given:#}") } else { given.to_string() })
        .into())
}

/// The argument as a full column, even if it is constant.
/// Example: `isConstant(materialize(1))` gives `0`.
#[scalar(takes_nulls, volatile)]
fn materialize(call: &Call) -> Result<Kernel> {
    Ok(Kernel::new(only(call)?.data_type().clone(), |args| Ok(args.flat(0).clone())).can_fail(false))
}

/// The argument, hidden from indexes.
/// Example: `identity(42)` gives `42`.
#[scalar(takes_nulls)]
fn identity(call: &Call) -> Result<Kernel> {
    Ok(Kernel::new(only(call)?.data_type().clone(), |args| Ok(args.column(0).clone())).can_fail(false))
}

/// Computes its arguments and gives 0.
/// Example: `ignore(1, 'a')` gives `0`.
#[scalar(takes_nulls)]
fn ignore(_: &Call) -> Result<Kernel> {
    Ok(Kernel::new(DataType::UINT8, |args| Ok(DataType::UINT8.default_column(args.rows()))).can_fail(false))
}

/// Tells whether the argument is known before any row is read.
/// Example: `isConstant(1 + 1)` gives `1`.
#[scalar(takes_nulls)]
fn is_constant(call: &Call) -> Result<Expr> {
    Ok(Expr::truth(only(call)?.as_constant().is_some()))
}

fn default_of(data_type: &DataType) -> Expr {
    Scalar::new(data_type.default_value(), data_type.clone()).into()
}

/// The default value of the argument's type.
/// Example: `defaultValueOfArgumentType(toDate('2024-03-09'))` gives `1970-01-01`.
#[scalar(takes_nulls)]
fn default_value_of_argument_type(call: &Call) -> Result<Expr> {
    Ok(default_of(only(call)?.data_type()))
}

/// The default value of the named type.
/// Example: `defaultValueOfTypeName('Array(Int8)')` gives `[]`.
#[scalar]
fn default_value_of_type_name(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1)?;
    Ok(default_of(&DataType::parse(&call.constant_text(0)?)?))
}

/// Fails, with the message in the second argument, if the first is true in any row. Otherwise gives 0.
/// Example: `throwIf(1 > 2, 'impossible')` gives `0`.
#[scalar]
fn throw_if(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    call.argument(0)?.expect_condition()?;
    let message =
        if call.count() == 2 { call.constant_text(1)? } else { "the condition of throwIf is true".to_owned() };
    Ok(Kernel::new(DataType::UINT8, move |args| match args.truth(0) {
        holds if holds.any() => Err(Error::new(Code::FunctionThrowIfValueIsNonZero, &message)),
        never => Ok(never.into()),
    }))
}

/// Gives 1, and leaves its arguments aside.
/// Example: `indexHint(1 > 2)` gives `1`.
#[scalar(takes_nulls)]
fn index_hint(_: &Call) -> Result<Expr> {
    Ok(Expr::truth(true))
}

/// The number of names in an enum's type.
/// Example: `getSizeOfEnumType(CAST('a', 'Enum8(''a'', ''b'')'))` gives `2`.
#[scalar]
fn get_size_of_enum_type(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1)?;
    let DataType::Enum(enumeration) = &call.types()[0] else { return Err(call.wrong_type(0, "an enum")) };
    let stored = DataType::Number(Primitive::integer(false, enumeration.primitive.bytes()));
    Ok(Scalar::new(Value::Int(enumeration.members.len() as i128), stored).into())
}

/// About how many bytes the arguments take in ClickHouse's memory.
/// Example: `byteSize(toInt32(1), 'ab')` gives `14`.
#[scalar(takes_nulls)]
fn byte_size(call: &Call) -> Result<Kernel> {
    fn size(column: &Column, data_type: &DataType, row: usize) -> usize {
        match (column, data_type) {
            (Column::Nullable(nullable), _) => 1 + size(&nullable.values, data_type.value_type(), row),
            (_, DataType::Number256(_)) => 32,
            (_, DataType::BFloat16) => 2,
            (Column::Lists(lists), list) if let Some(element) = list.stored_element() => {
                8 + lists.range(row).map(|at| size(&lists.values, element, at)).sum::<usize>()
            }
            (Column::Tuples(tuples), _) => {
                tuples.fields.iter().zip(data_type.fields()).map(|(field, own)| size(field, own, row)).sum()
            }
            _ => stored_bytes(column, row).len() + if *data_type == DataType::String { 8 } else { 0 },
        }
    }
    let all = DataType::tuple(call.types().iter().cloned());
    Ok(Kernel::new(DataType::UINT64, move |args| {
        let tuples = Column::tuples(args.columns().to_vec(), args.rows());
        Ok((0..args.rows()).map(|row| size(&tuples, &all, row) as u64).collect())
    }))
}

/// The value of a setting.
/// Example: `getSetting('join_use_nulls')` gives `false`.
#[scalar]
fn get_setting(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1)?;
    let name = call.constant_text(0)?;
    let settings = call.settings.describe();
    let Some(setting) = settings.iter().find(|setting| setting.name == name) else {
        return Err(
            error!(UnknownSetting, "unknown setting `{name}`").suggest(&name, settings.iter().map(|known| known.name))
        );
    };
    let is_switch = call.settings.clone().set(&name, "true").is_ok() && ["0", "1"].contains(&setting.default.as_str());
    match setting.value.parse() {
        Ok(number) if is_switch => Expr::from(Scalar::integer(number)).cast(&DataType::Bool),
        Ok(number) => Ok(Scalar::integer(number).into()),
        Err(_) => Ok(Scalar::string(setting.value.as_str()).into()),
    }
}

/// The version of ClickHouse whose SQL granula runs.
/// Example: `version() LIKE '26.%'` gives `1`.
#[scalar(any_case)]
fn version(call: &Call) -> Result<Expr> {
    call.expect_count(0..=0)?;
    let [major, minor, patch] = base::CLICKHOUSE_VERSION;
    Ok(Scalar::string(format!("{major}.{minor}.{patch}.0")).into())
}

/// The version of granula.
/// Example: `granulaVersion() LIKE '%.%.%'` gives `1`.
#[scalar]
fn granula_version() -> &'static [u8] {
    env!("CARGO_PKG_VERSION").as_bytes()
}

/// The name of the user.
/// Example: `currentUser()` gives `default`.
#[scalar(aliases = "user current_user session_user")]
fn current_user(call: &Call) -> Result<Expr> {
    call.expect_count(0..=0)?;
    Ok(Scalar::string(base::Access::current().user()).into())
}

/// The number of the connection in MySQL's protocol. It is 0 in all the protocols that granula has.
/// Example: `connectionId()` gives `0`.
#[scalar(any_case, aliases = "connection_id")]
fn connection_id(call: &Call) -> Result<Expr> {
    call.expect_count(0..=0)?;
    Ok(Scalar::new(Value::Int(0), DataType::UINT64).into())
}

/// The name of the machine.
/// Example: `hostName() != ''` gives `1`.
#[scalar(aliases = "hostname displayName FQDN fullHostName")]
fn host_name(call: &Call) -> Result<Expr> {
    call.expect_count(0..=0)?;
    Ok(Scalar::string(base::host_name()).into())
}

/// The number of rows in the chunk that is being computed.
/// Example: `blockSize()` gives `1`.
#[scalar(volatile)]
fn block_size(call: &Call) -> Result<Kernel> {
    call.expect_count(0..=0)?;
    Ok(Kernel::new(DataType::UINT64, |args| Ok(vec![args.rows() as u64; args.rows()].into())).can_fail(false))
}

/// The position of the row in its chunk, from 0.
/// Example: `rowNumberInBlock()` gives `0`.
#[scalar(volatile)]
fn row_number_in_block(call: &Call) -> Result<Kernel> {
    call.expect_count(0..=0)?;
    Ok(Kernel::new(DataType::UINT64, |args| Ok((0..args.rows() as u64).collect())).can_fail(false))
}

/// Numbers the rows from 0 as they are computed, which on several threads is in no certain order.
/// Example: `max(rowNumberInAllBlocks()) FROM numbers(5)` gives `4`.
#[scalar(volatile)]
fn row_number_in_all_blocks(call: &Call) -> Result<Kernel> {
    call.expect_count(0..=0)?;
    let next = AtomicU64::new(0);
    let kernel = Kernel::new(DataType::UINT64, move |args| {
        Ok((next.fetch_add(args.rows() as u64, Ordering::Relaxed)..).take(args.rows()).collect())
    });
    Ok(kernel.can_fail(false))
}

fn sleeping(call: &Call, is_each_row: bool) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let seconds = call.expect_constant(0)?.value.as_float().ok_or_else(|| call.wrong_type(0, "a number"))?;
    Ok(Kernel::new(DataType::UINT8, move |args| {
        let times = if is_each_row { args.rows() } else { 1 };
        let total @ 0.0..=3.0 = seconds * times as f64 else {
            bail!(ArgumentOutOfBound, "a chunk can sleep for 0 to 3 seconds");
        };
        std::thread::sleep(std::time::Duration::from_secs_f64(total.abs()));
        Ok(DataType::UINT8.default_column(args.rows()))
    }))
}

/// Waits so many seconds for each chunk, and gives 0.
/// Example: `sleep(0.001)` gives `0`.
#[scalar(volatile)]
fn sleep(call: &Call) -> Result<Kernel> {
    sleeping(call, false)
}

/// Waits so many seconds for each row, and gives 0.
/// Example: `sleepEachRow(0.001)` gives `0`.
#[scalar(volatile)]
fn sleep_each_row(call: &Call) -> Result<Kernel> {
    sleeping(call, true)
}

/// The content of a file. A second argument stands in for a file that cannot be read.
/// Example: `file('no such file', 'none')` gives `none`.
#[scalar]
fn file(path: &[u8], fallback: Option<&[u8]>, out: &mut Vec<u8>) -> Result<()> {
    let path = String::from_utf8_lossy(path);
    let start = out.len();
    let read = std::fs::File::open(base::access::locate(Path::new(&*path))?)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(out));
    match (read, fallback) {
        (Ok(_), _) => {}
        (Err(_), Some(fallback)) => drop(out.splice(start.., fallback.iter().copied())),
        (Err(cause), None) => return Err(Error::io(Code::CannotOpenFile, format_args!("read `{path}`"), cause)),
    }
    Ok(())
}
