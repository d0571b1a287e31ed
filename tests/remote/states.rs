//! Aggregate states in ClickHouse's binary formats.

use super::{answer, expect_error, file_of};

const ROWS: &str = "(SELECT toUInt32(number + 1) AS x, toString(x) AS s, nullIf(x, 1) AS n FROM numbers(2))";

/// Each state of those rows, as ClickHouse 26.11 writes it in RowBinary.
const STATES: &[(&str, &str)] = &[
    ("countState(n)", "01"),
    ("sumState(x)", "0300000000000000"),
    ("sumState(n)", "010200000000000000"),
    ("sumState(toDecimal32(x, 2))", "2C010000000000000000000000000000"),
    ("sumIfState(x, x > 1)", "0200000000000000"),
    ("avgState(toInt8(-x))", "FDFFFFFFFFFFFFFF02"),
    ("avgState(x / 2)", "000000000000F83F02"),
    ("avgState(n)", "01020000000000000001"),
    ("minState(s)", "020000003100"),
    ("maxState(n)", "010102000000"),
    ("maxState(toFixedString(s, 2))", "013200"),
    ("anyState([x])", "010101000000"),
    ("argMinState(s, x)", "0200000031000101000000"),
    ("argMaxState(n, s)", "010102000000020000003200"),
    ("argMaxState((x, s), (x, x))", "01020000000132010200000002000000"),
    ("minState(nullIf(x, x))", "00"),
    ("uniqState(x % 1)", "00000100000000"),
    ("uniqState(toInt8(-1))", "000001215F824B"),
    ("uniqState('a')", "000001FD9FBFBC"),
    ("uniqState(n)", "01000001E7830665"),
    ("uniqExactState(toInt16(-1))", "01FFFF"),
    ("uniqExactState('a')", "0171315E763CCB60893893CDBB5CC3A21F"),
    ("uniqExactState(n)", "010102000000"),
    ("groupArrayState(x)", "020100000002000000"),
    ("groupArrayState(s)", "0201310132"),
    ("groupArrayState(n)", "0102000000"),
    ("groupArrayState(toDecimal32(x, 1))", "02040A0000000414000000"),
    ("groupArrayState(toFixedString(s, 2))", "02023100023200"),
    (
        "quantileState(0.9)(-n / 2)",
        "01002000000000000001000000000000001C36333634313336323233383436373933303035203020313233343539000000000000F0BF",
    ),
    (
        "quantilesState(0.5)(toUInt64(n))",
        "01002000000000000001000000000000001C363336343133363232333834363739333030352030203132333435390200000000000000",
    ),
];

#[test]
fn a_state_is_written_and_read_as_clickhouse_does() {
    for (state, bytes) in STATES {
        let written = file_of("a.rowbinary", &format!("SELECT {state} FROM {ROWS}"));
        assert_eq!(&String::from_iter(written.iter().map(|byte| format!("{byte:02X}"))), bytes, "{state}");
        let direct = answer(&format!("SELECT toTypeName({state} AS a), finalizeAggregation(a) FROM {ROWS}"));
        let (data_type, result) = direct.split_once('\t').unwrap();
        let read = format!("SELECT finalizeAggregation(a) FROM format(RowBinary, 'a {data_type}', unhex('{bytes}'))");
        assert_eq!(answer(&read), result, "{state}");
    }
}

#[test]
fn a_heading_tells_the_layout_of_uniq() {
    let written = answer("SELECT uniqState(0) AS a FORMAT RowBinaryWithNamesAndTypes");
    assert_eq!(written, "\x01\x01a!AggregateFunction(1, uniq, UInt8)\0\0\x01\0\0\0\0");
    let unversioned = r"'\x01\x01a\x1EAggregateFunction(uniq, UInt8)\0\x01\0\0\0\0'";
    assert_eq!(answer(&format!("SELECT uniqMerge(a) FROM format(RowBinaryWithNamesAndTypes, {unversioned})")), "1\n");
}

#[test]
fn a_state_without_clickhouses_hashes_still_merges_here_and_is_not_exported() {
    // The state of uniqExact over '1' and '2' in storage format 1.
    let old = "CAST(unhex('010258F1988F0225CD654D3356D884E73CDF14A35D2F32A795FB56DEDFE0CE8F35CB'), 'AggregateFunction(uniqExact, String)')";
    let new = "SELECT uniqExactState(toString(number)) FROM numbers(2, 2)";
    assert_eq!(answer(&format!("SELECT uniqExactMerge(a) FROM (SELECT {old} AS a UNION ALL {new})")), "3\n");
    expect_error(&format!("SELECT {old} FORMAT Native"), "other hashes");
    expect_error("SELECT topKState(1) FORMAT Native", "NOT_IMPLEMENTED");
}
