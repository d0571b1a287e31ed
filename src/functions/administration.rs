//! Functions that scripts for running a ClickHouse server call.

use std::collections::HashMap;
use std::sync::LazyLock;

use base::{Result, error};
use column::{DataType, Scalar, Value};
use expr::{Call, Expr, Function, scalar};

use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    ERROR_CODE_TO_NAME, IS_MERGE_TREE_PART_COVERED_BY, GET_SETTING_OR_DEFAULT;
    /// Gives 0, since a query has no shards.
    /// Example: `shardNum()` gives `0`.
    "shardNum" => rewrite(zero);
    /// Gives 0, since a query has no shards.
    /// Example: `shardCount()` gives `0`.
    "shardCount" => rewrite(zero);
};

fn zero(call: &Call) -> Result<Expr> {
    call.expect_count(0..=0).map(|()| Scalar::new(Value::Int(0), DataType::UINT32).into())
}

/// The name of one of ClickHouse's error codes, or an empty string.
/// Example: `errorCodeToName(60)` gives `UNKNOWN_TABLE`.
#[scalar]
fn error_code_to_name(code: i64) -> &'static [u8] {
    static NAMES: LazyLock<HashMap<i64, &str>> = LazyLock::new(|| {
        let lines = include_str!("error_names.txt").lines().filter_map(|line| line.split_once(' '));
        lines.filter_map(|(code, name)| Some((code.parse().ok()?, name))).collect()
    });
    NAMES.get(&code).map_or(b"", |name| name.as_bytes())
}

/// Like `getSetting`, with a second argument for a setting that is unknown.
/// Example: `getSettingOrDefault('no_such_setting', 7)` gives `7`.
#[scalar(takes_nulls)]
fn get_setting_or_default(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    match call.invoke("getSetting", [call.argument(0)?]) {
        Err(error) if error.code() == base::Code::UnknownSetting => call.argument(1),
        known => known,
    }
}

/// What the name of a part tells, as in `all_3_7_1`.
struct PartName<'a> {
    partition: &'a [u8],
    first_block: u64,
    last_block: u64,
    level: u64,
    mutation: u64,
}

impl<'a> PartName<'a> {
    fn parse(name: &'a [u8]) -> Result<Self> {
        let mut fields = name.split(|&byte| byte == b'_');
        let partition = fields.next().unwrap_or_default();
        let mut numbers = fields.map(text::parse_exact::<u64>);
        match std::array::from_fn(|_| numbers.next()) {
            [
                Some(Some(first_block)),
                Some(Some(last_block)),
                Some(Some(level)),
                mutation @ (None | Some(Some(_))),
                None,
            ] => Ok(Self { partition, first_block, last_block, level, mutation: mutation.flatten().unwrap_or(0) }),
            _ => Err(error!(BadArguments, "`{:.100}` is not the name of a part", String::from_utf8_lossy(name))),
        }
    }
}

/// Tells whether the part with the second name holds all that the part with the first does.
/// Example: `isMergeTreePartCoveredBy('all_2_2_0', 'all_1_3_1')` gives `1`.
#[scalar]
fn is_merge_tree_part_covered_by(inner: &[u8], outer: &[u8]) -> Result<bool> {
    let (inner, outer) = (PartName::parse(inner)?, PartName::parse(outer)?);
    let has_same_blocks = (inner.first_block, inner.last_block) == (outer.first_block, outer.last_block);
    Ok(inner.partition == outer.partition
        && outer.first_block <= inner.first_block
        && inner.last_block <= outer.last_block
        && (inner.level < outer.level || inner.level == outer.level && has_same_blocks)
        && inner.mutation <= outer.mutation)
}
