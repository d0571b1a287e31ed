//! The functions of DuckDB and PostgreSQL that have another name here. An error shows the call as it is written here.

use base::Error;
use syntax::ast::{self, Literal};

/// Each with as many arguments as its template names.
#[rustfmt::skip]
const SPELLINGS: &[(&str, &str)] = &[
    ("read_csv read_csv_auto read_json read_json_auto read_ndjson read_parquet parquet_scan read_xlsx", "file({0})"),
    ("read_text read_blob", "file({0}, RawBLOB)"),
    ("delta_scan", "deltaLakeLocal({0})"),
    ("iceberg_scan", "icebergLocal({0})"),
    ("sqlite_scan", "sqlite({0}, {1})"),
    ("len array_length", "length({0})"),
    ("strftime", "formatDateTime({0}, {1})"),
    ("strptime", "parseDateTime({0}, {1})"),
    ("try_strptime", "parseDateTimeOrNull({0}, {1})"),
    ("epoch", "toUnixTimestamp({0})"),
    ("epoch_ms", "toUnixTimestamp64Milli({0})"),
    ("to_timestamp", "toDateTime({0})"),
    ("make_date", "makeDate({0}, {1}, {2})"),
    ("dayname", "dateName('weekday', {0})"),
    ("string_split str_split string_to_array split", "splitByString({1}, {0})"),
    ("split_part", "splitByString({1}, {0})[{2}]"),
    ("strpos", "position({0}, {1})"),
    ("contains", "position({0}, {1}) > 0"),
    ("starts_with prefix", "startsWith({0}, {1})"),
    ("ends_with suffix", "endsWith({0}, {1})"),
    ("regexp_full_match", "match({0}, '^(?:' || {1} || ')$')"),
    ("regexp_extract_all", "extractAll({0}, {1})"),
    ("array_to_string", "arrayStringConcat({0}, {1})"),
    ("list", "groupArray({0})"),
    ("listagg", "groupConcat({1})({0})"),
    ("list_contains array_contains", "has({0}, {1})"),
    ("list_sort array_sort", "arraySort({0})"),
    ("list_distinct array_distinct", "arrayDistinct({0})"),
    ("list_sum", "arraySum({0})"),
    ("list_transform array_transform", "arrayMap({1}, {0})"),
    ("list_filter array_filter", "arrayFilter({1}, {0})"),
    ("arg_max", "argMax({0}, {1})"),
    ("arg_min", "argMin({0}, {1})"),
    ("count_if", "countIf({0})"),
    ("mode", "topK(1)({0})[1]"),
    ("quantile_cont", "quantileExactInclusive({1})({0})"),
    ("quantile_disc", "quantileExactLow({1})({0})"),
    ("approx_quantile", "quantileTDigest({1})({0})"),
    ("json_extract_string", "JSON_VALUE({0}, {1})"),
    ("to_json", "toJSONString({0})"),
    ("typeof pg_typeof", "toTypeName({0})"),
    ("random", "randCanonical()"),
    ("uuid gen_random_uuid", "generateUUIDv4()"),
];

/// Adds the call in our spelling to the error for an unknown function, if it is one of those.
pub fn respelled(error: Error, name: &str, arguments: &[ast::Expr]) -> Error {
    let is_it = |(names, _): &&(&str, &str)| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    let Some((_, template)) = SPELLINGS.iter().find(is_it) else { return error };
    let argument = |position: usize| match arguments.get(position) {
        // `%M` is the name of the month here.
        Some(pattern)
            if template.contains("DateTime")
                && matches!(pattern.as_literal(), Some(Literal::String(_)))
                && position == 1 =>
        {
            pattern.to_string().replace("%M", "%i").replace("%B", "%M").replace("%A", "%W")
        }
        argument => argument.map_or("…".into(), ToString::to_string),
    };
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    let call =
        pieces.fold(start, |call, piece| call + &argument(usize::from(piece.as_bytes()[0] - b'0')) + &piece[2..]);
    error.with_hint(format!("write {call}"))
}
