//! Extracting and replacing by regular expressions, which are written as for RE2. A dot matches a line break too.

use base::{Result, bail, error};
use column::{DataType, StringsBuilder};
use expr::function::limits::check_size;
use expr::{Call, Function, Kernel, scalar};
use regex::bytes::{CaptureLocations, Regex, RegexBuilder};

use super::anchored::{Anchored, Captures};
use super::dialect::respell;
use super::split::pieces;
use super::{expect_strings, texts};
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    EXTRACT, EXTRACT_ALL;
    /// Replaces the first match. A backslash and a digit stand for a group.
    /// Example: `replaceRegexpOne('a1b2', '[0-9]', '#')` gives `a#b2`.
    "replaceRegexpOne" => kernel(|call| replace(call, 1));
    /// Like `replaceRegexpOne`, for every match.
    /// Example: `replaceRegexpAll('a1b2', '[0-9]', '#')` gives `a#b#`.
    "replaceRegexpAll" => kernel(|call| replace(call, usize::MAX)).aliases("REGEXP_REPLACE");
};

pub fn compile(pattern: &[u8]) -> Result<Regex> {
    RegexBuilder::new(&respell(pattern)).dot_matches_new_line(true).build().map_err(|cause| {
        let (cause, pattern) = (cause.to_string(), String::from_utf8_lossy(pattern));
        let reason = cause.rsplit("error: ").next().unwrap_or_default();
        error!(CannotCompileRegexp, "cannot compile the regular expression `{pattern:.200}`: {reason}")
    })
}

/// Finds matches with their groups. A clone has scratch space of its own, so each chunk takes one.
#[derive(Clone)]
struct Matcher {
    regex: Regex,
    anchored: Option<Anchored>,
    locations: CaptureLocations,
}

impl Matcher {
    fn new(pattern: &[u8]) -> Result<Self> {
        let regex = compile(pattern)?;
        Ok(Self { anchored: Anchored::new(regex.as_str()), locations: regex.capture_locations(), regex })
    }

    /// Calls `visit` on the first `most` matches.
    fn each(&mut self, text: &[u8], most: usize, mut visit: impl FnMut(&Captures)) {
        let (mut captures, mut start) = (Captures::default(), 0);
        if let Some(is_match) = self.anchored.as_ref().and_then(|anchored| anchored.find(text, &mut captures)) {
            return if is_match {
                visit(&captures)
            };
        }
        for _ in 0..most {
            let found = (start <= text.len()).then(|| self.regex.captures_read_at(&mut self.locations, text, start));
            let Some(found) = found.flatten() else { break };
            for (group, ends) in captures.iter_mut().enumerate().take(self.locations.len()) {
                *ends = self.locations.get(group).unwrap_or_default().into();
            }
            visit(&captures);
            start = found.end();
            if found.is_empty() {
                start += 1 + text[start..].iter().skip(1).take_while(|&&byte| !super::begins_character(byte)).count();
            }
        }
    }
}

/// The matcher of a constant second argument, and the group to extract: the first, or else the whole match.
fn extractor(call: &Call) -> Result<(Matcher, usize)> {
    call.expect_count(2..=2)?;
    expect_strings(call, 2)?;
    let matcher = Matcher::new(call.constant_text(1)?.as_bytes())?;
    let group = usize::from(matcher.regex.captures_len() > 1);
    Ok((matcher, group))
}

/// The first match, or its first group if it has one.
/// Example: `extract('id=42;', 'id=([0-9]+)')` gives `42`.
#[scalar]
fn extract(call: &Call) -> Result<Kernel> {
    let (matcher, group) = extractor(call)?;
    let kernel = Kernel::new(DataType::String, move |args| {
        let mut matcher = matcher.clone();
        let part = |_, text: &[u8]| {
            let mut found = 0..0;
            matcher.each(text, 1, |captures| found = captures[group][0]..captures[group][1]);
            found
        };
        Ok(args.strings(0).substrings(part).into())
    });
    Ok(kernel.can_fail(false))
}

/// Like `extract`, for every match that is not empty.
/// Example: `extractAll('1 22 333', '[0-9]+')[3]` gives `333`.
#[scalar]
fn extract_all(call: &Call) -> Result<Kernel> {
    let (matcher, group) = extractor(call)?;
    let kernel = Kernel::new(DataType::array(DataType::String), move |args| {
        let mut matcher = matcher.clone();
        Ok(pieces(args.strings(0), |text, ranges| {
            matcher.each(text, usize::MAX, |found| {
                ranges.extend((found[0][0] < found[0][1]).then_some(found[group][0]..found[group][1]))
            });
        }))
    });
    Ok(kernel.can_fail(false))
}

/// Appends a replacement, with the groups that it names filled in.
fn expand(mut template: &[u8], text: &[u8], captures: &Captures, groups: usize, out: &mut Vec<u8>) -> Result<()> {
    loop {
        template = match template {
            [] => return Ok(()),
            [b'\\', digit @ b'0'..=b'9', rest @ ..] => {
                let group = usize::from(digit - b'0');
                if group >= groups {
                    bail!(BadArguments, "the replacement names group {group}, which the regular expression lacks");
                }
                out.extend_from_slice(&text[captures[group][0]..captures[group][1]]);
                check_size(out.len())?;
                rest
            }
            [b'\\', byte @ b'\\', rest @ ..] | [byte, rest @ ..] => {
                out.push(*byte);
                rest
            }
        };
    }
}

fn replace(call: &Call, most: usize) -> Result<Kernel> {
    call.expect_count(3..=3)?;
    expect_strings(call, 3)?;
    let constant = call.constant(1).and_then(|pattern| pattern.as_bytes()).map(Matcher::new).transpose()?;
    Ok(Kernel::new(DataType::String, move |args| {
        let (patterns, templates, mut known) = (texts(args, 1), texts(args, 2), constant.clone());
        let (mut results, mut bytes) = (StringsBuilder::with_capacity(args.rows(), 0), 0);
        for (row, text) in args.strings(0).iter().enumerate() {
            let matcher = match &mut known {
                Some(matcher) if constant.is_some() || patterns(row) == patterns(row - 1) => matcher,
                stale => stale.insert(Matcher::new(patterns(row))?),
            };
            let (groups, mut done, mut outcome) = (matcher.locations.len(), 0, Ok(()));
            results.push_with(|out| {
                let start = out.len();
                matcher.each(text, if patterns(row).is_empty() { 0 } else { most }, |captures| {
                    if outcome.is_ok() {
                        out.extend_from_slice(&text[done..captures[0][0]]);
                        outcome = expand(templates(row), text, captures, groups, out)
                            .and_then(|()| check_size(bytes + out.len() - start));
                        done = captures[0][1];
                    }
                });
                bytes += out.len() - start;
                out.extend_from_slice(&text[done..]);
            });
            outcome?;
        }
        Ok(results.finish().into())
    }))
}
