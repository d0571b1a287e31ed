//! The groups, positions and counts of the matches of a regular expression.

use base::{Result, bail, error};
use column::DataType;
use expr::function::row::{Output, write_texts};
use expr::{Call, Expr, Function, Kernel, scalar};
use regex::bytes::Regex;

use super::expect_strings;
use super::matcher::compile;
use super::split::pieces;
use crate::loops::optional_integers;

pub const FUNCTIONS: &[Function] = &[
    EXTRACT_GROUPS,
    EXTRACT_ALL_GROUPS_VERTICAL,
    EXTRACT_ALL_GROUPS_HORIZONTAL,
    REGEXP_EXTRACT,
    REGEXP_POSITION,
    COUNT_MATCHES,
    COUNT_MATCHES_CASE_INSENSITIVE,
    SIMILAR_TO,
    NOT_SIMILAR_TO,
];

fn constant_regex(call: &Call, flags: &str) -> Result<Regex> {
    call.expect_count(2..)?;
    expect_strings(call, 2)?;
    compile(format!("{flags}{}", call.constant_text(1)?).as_bytes())
}

fn with_groups(call: &Call) -> Result<Regex> {
    call.expect_count(2..=2)?;
    let regex = constant_regex(call, "")?;
    if regex.captures_len() == 1 {
        bail!(BadArguments, "the regular expression of {} has no groups", call.name());
    }
    Ok(regex)
}

fn group_texts<'a>(found: &regex::bytes::Captures<'a>) -> Vec<&'a [u8]> {
    found.iter().skip(1).map(|group| group.map_or(&[][..], |group| group.as_bytes())).collect()
}

/// The groups of the first match.
/// Example: `extractGroups('id=42', '([a-z]+)=([0-9]+)')[2]` gives `42`.
#[scalar]
fn extract_groups(call: &Call) -> Result<Kernel> {
    let regex = with_groups(call)?;
    Ok(Kernel::new(DataType::array(DataType::String), move |args| {
        let regex = regex.clone();
        let mut locations = regex.capture_locations();
        Ok(pieces(args.strings(0), |text, ranges| {
            if regex.captures_read(&mut locations, text).is_some() {
                ranges.extend(
                    (1..locations.len()).map(|group| locations.get(group).map_or(0..0, |(start, end)| start..end)),
                );
            }
        }))
    }))
}

fn all_groups(call: &Call, is_by_group: bool) -> Result<Kernel> {
    let regex = with_groups(call)?;
    Ok(Kernel::new(Vec::<Vec<&[u8]>>::data_type(), move |args| {
        Vec::<Vec<&[u8]>>::collect(args.rows(), |row| {
            let text = args.strings(0).get(row);
            let within = regex.captures_iter(text).filter(|found| found.get_match().start() < text.len());
            let matches = Vec::from_iter(within.map(|found| group_texts(&found)));
            let of_group = |group: usize| matches.iter().map(|groups| groups[group]).collect();
            if is_by_group { (0..regex.captures_len() - 1).map(of_group).collect() } else { matches }
        })
    }))
}

/// For each match, the array of its groups.
/// Example: `extractAllGroupsVertical('a1 b2', '([a-z])([0-9])')[2][1]` gives `b`.
#[scalar(aliases = "extractAllGroups")]
fn extract_all_groups_vertical(call: &Call) -> Result<Kernel> {
    all_groups(call, false)
}

/// For each group, the array of its matches.
/// Example: `extractAllGroupsHorizontal('a1 b2', '([a-z])([0-9])')[2][1]` gives `1`.
#[scalar]
fn extract_all_groups_horizontal(call: &Call) -> Result<Kernel> {
    all_groups(call, true)
}

/// Like `extract`, for the group that a third argument numbers. 0 is the whole match.
/// Example: `regexpExtract('id=42', '([a-z]+)=([0-9]+)', 2)` gives `42`.
#[scalar(aliases = "REGEXP_EXTRACT REGEXP_SUBSTR")]
fn regexp_extract(call: &Call) -> Result<Expr> {
    call.expect_count(2..=3)?;
    if call.count() == 2 {
        return call.forward("extract");
    }
    let regex = constant_regex(call, "")?;
    call.expect(2, "an integer", DataType::is_integer)?;
    let kernel = Kernel::new(DataType::String, move |args| {
        Result::<&[u8]>::collect(args.rows(), |row| {
            let group = group_number(&regex, args.numbers::<i64>(2)[row])?;
            let found = regex.captures(args.strings(0).get(row)).and_then(|found| found.get(group));
            Ok(found.map_or(&[][..], |found| found.as_bytes()))
        })
    });
    call.bind(kernel.casting([call.types()[0].clone(), DataType::String, DataType::INT64]))
}

fn group_number(regex: &Regex, number: i64) -> Result<usize> {
    let group = usize::try_from(number).ok().filter(|&group| group < regex.captures_len());
    group.ok_or_else(|| error!(BadArguments, "the regular expression has no group {number}"))
}

/// The position of a match, or 0. Further arguments give where to begin, which match to take, 1 for the position
/// after it, flags such as `'i'`, and a group.
/// Example: `regexpPosition('a1b22', '[0-9]+', 1, 2)` gives `4`.
#[scalar(aliases = "regexpInstr regexp_instr")]
fn regexp_position(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=7)?;
    call.expect_each(2..5, "an integer", DataType::is_integer)?;
    call.expect_each(6.., "an integer", DataType::is_integer)?;
    let flags = if call.count() > 5 { call.constant_text(5)? } else { String::new() };
    let flags: String =
        flags.chars().map(|flag| if flag == 'c' { "(?-i)".into() } else { format!("(?{flag})") }).collect();
    let regex = constant_regex(call, &flags)?;
    let kernel = Kernel::new(DataType::UINT64, move |args| {
        Result::<u64>::collect(args.rows(), |row| {
            let number = |index, default| optional_integers(args, index).map_or(default, |numbers| numbers[row]);
            let (start @ 1.., nth @ 1.., is_after @ 0..=1) = (number(2, 1), number(3, 1), number(4, 0)) else {
                bail!(
                    BadArguments,
                    "the start and occurrence of regexpPosition count from 1, and its option is 0 or 1"
                );
            };
            let text = args.strings(0).get(row).get(start as usize - 1..);
            let group = group_number(&regex, number(6, 0))?;
            let found = text.and_then(|text| regex.captures_iter(text).nth(nth as usize - 1)?.get(group));
            Ok(found.map_or(0, |found| start as u64 + if is_after == 1 { found.end() } else { found.start() } as u64))
        })
    });
    let text = DataType::String;
    let number = DataType::INT64;
    Ok(kernel.casting([text.clone(), text.clone(), number.clone(), number.clone(), number.clone(), text, number]))
}

fn count(call: &Call, flags: &str) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let regex = constant_regex(call, flags)?;
    let stops_at_empty = call.settings.count_matches_stop_at_empty_match;
    let kernel = Kernel::new(DataType::UINT64, move |args| {
        let regex = regex.clone();
        let count = |text| match stops_at_empty {
            // The iterator would pass over an empty match that follows another at once.
            true => std::iter::successors(regex.find(text), |last| regex.find_at(text, last.end()))
                .take_while(|found| !found.is_empty())
                .count() as u64,
            false => regex.find_iter(text).filter(|found| !found.is_empty()).count() as u64,
        };
        Ok(args.strings(0).iter().map(count).collect())
    });
    Ok(kernel.can_fail(false))
}

/// The number of matches that are not empty.
/// Example: `countMatches('1 22 333', '[0-9]+')` gives `3`.
#[scalar]
fn count_matches(call: &Call) -> Result<Kernel> {
    count(call, "")
}

/// Like `countMatches`, in any case.
/// Example: `countMatchesCaseInsensitive('aA', 'a')` gives `2`.
#[scalar]
fn count_matches_case_insensitive(call: &Call) -> Result<Kernel> {
    count(call, "(?i)")
}

/// The SIMILAR TO operator: a regular expression for the whole string, with LIKE's `%` and `_`.
/// Example: `similarTo('abc', '%(b|d)_')` gives `1`.
#[scalar]
fn similar_to(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    call.expect(1, "a string", DataType::is_string)?;
    let respell = Kernel::new(DataType::String, |args| {
        write_texts(args.rows(), |row, out| {
            let mut bytes = args.strings(0).get(row).iter().copied();
            let mut is_in_class = false;
            out.extend(b"^(?:");
            while let Some(byte) = bytes.next() {
                match byte {
                    b'\\' => out.extend([byte].into_iter().chain(bytes.next())),
                    b'%' if !is_in_class => out.extend(b".*"),
                    b'_' if !is_in_class => out.push(b'.'),
                    b'.' | b'^' | b'$' if !is_in_class => out.extend([b'\\', byte]),
                    _ => out.push(byte),
                }
                is_in_class = byte == b'[' || is_in_class && byte != b']';
            }
            out.extend(b")$");
        })
    });
    call.invoke("match", [call.argument(0)?, respell.bind("similarToRegexp", vec![call.argument(1)?])?])
}

/// The NOT SIMILAR TO operator.
/// Example: `notSimilarTo('abc', 'b')` gives `1`.
#[scalar]
fn not_similar_to(call: &Call) -> Result<Expr> {
    call.forward("similarTo").map(Expr::negated)
}
