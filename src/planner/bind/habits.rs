//! The functions of DuckDB and PostgreSQL that have another name here. An error shows the call as it is written here.

use base::Error;
use syntax::ast::{self, Literal};

/// A number in braces stands for that argument.
#[rustfmt::skip]
const SPELLINGS: &[(&str, &str)] = &[
    ("read_csv read_csv_auto read_json read_json_auto read_ndjson read_parquet parquet_scan read_xlsx", "file({0})"),
    ("read_text read_blob", "file({0}, RawBLOB)"),
    ("delta_scan", "deltaLakeLocal({0})"),
    ("iceberg_scan", "icebergLocal({0})"),
    ("sqlite_scan", "sqlite({0}, {1})"),
    ("len", "length({0}), or lengthUTF8({0}) for the letters of a text"),
    ("array_length", "length({0})"),
    ("strftime", "formatDateTime({0}, {1})"),
    ("strptime", "parseDateTime64({0}, {1})"),
    ("try_strptime", "parseDateTime64OrNull({0}, {1})"),
    ("epoch", "toUnixTimestamp({0})"),
    ("epoch_ms", "toUnixTimestamp64Milli({0}), or fromUnixTimestamp64Milli({0}) for a number"),
    ("to_timestamp", "toDateTime({0})"),
    ("make_date", "makeDate32({0}, {1}, {2})"),
    ("dayname", "dateName('weekday', {0})"),
    ("string_split str_split string_to_array split", "splitByString({1}, {0})"),
    ("split_part", "splitByString({1}, {0})[{2}]"),
    ("strpos", "positionUTF8({0}, {1})"),
    ("contains", "position({0}, {1}) > 0, or has({0}, {1}) for an array"),
    ("starts_with prefix", "startsWith({0}, {1})"),
    ("ends_with suffix", "endsWith({0}, {1})"),
    ("regexp_full_match", "match({0}, '^(?:' || {1} || ')$')"),
    ("regexp_extract_all", "extractAll({0}, {1}), which gives the first group if the pattern has one"),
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
    ("quantile_disc", "quantileExactWeighted({1})({0}, 1)"),
    ("approx_quantile", "quantileTDigest({1})({0})"),
    ("json_extract_string", "JSONExtractString({0}, {1}) for a key, or JSON_VALUE({0}, {1}) for a path"),
    ("to_json", "toJSONString({0})"),
    ("typeof pg_typeof", "toTypeName({0})"),
    ("random", "randCanonical()"),
    ("uuid gen_random_uuid", "generateUUIDv4()"),
];

/// Adds the call in our spelling to the error for an unknown function, if it is one of those.
pub fn respelled(error: Error, name: &str, arguments: &[ast::Expr]) -> Error {
    let is_it = |(names, _): &&(&str, &str)| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    let Some((_, template)) = SPELLINGS.iter().find(is_it) else { return error };
    let is_layout = |position: usize| {
        let is_text = matches!(arguments.get(position).and_then(ast::Expr::as_literal), Some(Literal::String(_)));
        position == 1 && is_text && name.to_ascii_lowercase().ends_with("time")
    };
    let mut left_out = Vec::from_iter(arguments.iter().map(Some));
    let mut pieces = template.split('{');
    let mut hint = format!("write {}", pieces.next().unwrap_or_default());
    let mut unknown_letters = Vec::new();
    for piece in pieces {
        let position = usize::from(piece.as_bytes()[0] - b'0');
        left_out.get_mut(position).map(Option::take);
        let argument = arguments.get(position).map_or("…".into(), ToString::to_string);
        hint +=
            &(if is_layout(position) { our_layout(&argument, &mut unknown_letters) } else { argument } + &piece[2..]);
    }
    let unmatched = Vec::from_iter(left_out.into_iter().flatten().map(ToString::to_string).chain(unknown_letters));
    if !unmatched.is_empty() {
        hint += &format!("; that does not yet do what `{}` did", unmatched.join("`, `"));
    }
    error.with_hint(hint)
}

/// A layout of C's `strftime` in the letters of MySQL. Those that have no counterpart are added to `unknown`.
fn our_layout(layout: &str, unknown: &mut Vec<String>) -> String {
    let mut letters = layout.chars();
    let mut ours = String::new();
    while let Some(letter) = letters.next() {
        ours.push(letter);
        ours.extend((letter == '%').then(|| letters.next()).flatten().map(|letter| match letter {
            'M' => 'i',
            'B' => 'M',
            'A' => 'W',
            _ => {
                unknown.extend((!"%abdefFGHIjmpSTuVwyYz".contains(letter)).then(|| format!("%{letter}")));
                letter
            }
        }));
    }
    ours
}
