//! The words and n-grams of strings, and looking for whole words.

use base::{Result, bail, error};
use column::{DataType, Scalar};
use expr::{Call, Expr, Function, Kernel, scalar};
use memchr::memmem;

use super::split::{pieces, runs};
use super::{begins_character, expect_strings, in_any_case};
use crate::arrays::map_each;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    NGRAMS, TOKENS, HAS_TOKEN, HAS_TOKEN_OR_NULL;
    /// Tells whether a string has all the tokens of another, or of an array. A third argument names a tokenizer.
    /// Example: `hasAllTokens('to be or not', 'not be')` gives `1`.
    "hasAllTokens" => rewrite(|call| with_tokens(call, "hasAll")).aliases("hasAllToken");
    /// Like `hasAllTokens`, for any of them.
    /// Example: `hasAnyTokens('to be or not', ['no', 'yes'])` gives `0`.
    "hasAnyTokens" => rewrite(|call| with_tokens(call, "hasAny")).aliases("hasAnyToken");
    /// Like `hasAllTokens`, for tokens that follow each other.
    /// Example: `hasPhrase('to be, or not', 'be or')` gives `1`.
    "hasPhrase" => rewrite(|call| with_tokens(call, "hasSubstr")).aliases("matchPhrase");
    /// Like `hasToken`, in any ASCII case.
    /// Example: `hasTokenCaseInsensitive('To be', 'to')` gives `1`.
    "hasTokenCaseInsensitive" => rewrite(in_any_case);
    /// Like `hasTokenOrNull`, in any ASCII case.
    /// Example: `hasTokenCaseInsensitiveOrNull('To be', 'to')` gives `1`.
    "hasTokenCaseInsensitiveOrNull" => rewrite(in_any_case);
};

fn is_in_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// Every run of a given number of code points.
/// Example: `ngrams('née', 2)[2]` gives `ée`.
#[scalar]
fn ngrams(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    expect_strings(call, 1)?;
    let Ok(size @ 1..) = usize::try_from(call.constant_integer(1)?) else {
        bail!(BadArguments, "an n-gram must have at least one letter");
    };
    let kernel = Kernel::new(DataType::array(DataType::String), move |args| {
        Ok(pieces(args.strings(0), |text, ranges| {
            let starts = (0..=text.len()).filter(|&at| text.get(at).is_none_or(|&byte| begins_character(byte)));
            ranges.extend(starts.clone().zip(starts.skip(size)).map(|(start, end)| start..end));
        }))
    });
    Ok(kernel.can_fail(false))
}

/// The runs of letters and digits. A second argument names another tokenizer: `ngrams`, `sparseGrams`,
/// `splitByString` or `array`, whose sizes or separators follow.
/// Example: `tokens('a_b, c')[2]` gives `b`.
#[scalar]
fn tokens(call: &Call) -> Result<Expr> {
    expect_strings(call, 1)?;
    let named = if call.count() > 1 { call.constant_text(1)? } else { "splitByNonAlpha".to_owned() };
    let text = call.argument(0)?;
    let (name, inline) = named.split_once('(').unwrap_or((&named, ""));
    call.expect_count(1..=if name == "sparseGrams" { 5 } else { 3 })?;
    let option = |data_type: DataType, default: &str| match call.arguments().get(2) {
        Some(given) => given.clone().cast(&data_type),
        None => Expr::from(Scalar::string(inline.strip_suffix(')').unwrap_or(default))).cast(&data_type),
    };
    match name {
        "splitByNonAlpha" => {
            let kernel = Kernel::new(DataType::array(DataType::String), |args| {
                Ok(pieces(args.strings(0), |text, ranges| ranges.extend(runs(text, is_in_token))))
            });
            kernel.can_fail(false).bind(call.name(), vec![text])
        }
        "ngrams" => call.invoke("ngrams", [text, option(DataType::INT64, "3")?]),
        "array" => call.invoke("arrayRemove", [call.invoke("array", [text])?, Scalar::string("").into()]),
        "splitByString" => {
            let is_fit = |given: &DataType| given.element().is_some_and(DataType::is_string);
            call.expect_each(2.., "an array of strings", is_fit)?;
            let quote = |separator| call.invoke("regexpQuoteMeta", separator);
            let separators = map_each(call, &[option(DataType::array(DataType::String), "[' ']")?], &quote)?;
            let pattern = call.invoke("arrayStringConcat", [separators, Scalar::string("|").into()])?;
            call.invoke("arrayRemove", [call.invoke("splitByRegexp", [pattern, text])?, Scalar::string("").into()])
        }
        "sparseGrams" => {
            let written = inline.trim_end_matches(')').split_terminator(',');
            let inline = written.map(|length| Expr::from(Scalar::string(length.trim())).cast(&DataType::INT64));
            let lengths = inline.chain(call.arguments().iter().skip(2).cloned().map(Ok)).collect::<Result<_>>()?;
            call.invoke("sparseGramsUTF8", [vec![text], lengths].concat())
        }
        "splitByRegexp" => bail!(NotImplemented, "the tokenizer {name} is not built"),
        _ => bail!(BadArguments, "unknown tokenizer `{name}`"),
    }
}

fn with_tokens(call: &Call, test: &str) -> Result<Expr> {
    call.expect_count(2..=3)?;
    let split = |text: Expr| call.invoke("tokens", [&[text], &call.arguments()[2..]].concat());
    let held = match call.types()[0] {
        DataType::Array(_) => {
            call.invoke("arrayFlatten", [map_each(call, &call.arguments()[..1], &|text| split(text[0].clone()))?])?
        }
        _ => split(call.argument(0)?)?,
    };
    let wanted = if call.types()[1].is_string() { split(call.argument(1)?)? } else { call.argument(1)? };
    Ok(Expr::and([call.invoke("notEmpty", [wanted.clone()])?, call.invoke(test, [held, wanted])?]))
}

/// Tells whether a string has a word, which is a run of letters and digits.
/// Example: `hasToken('to be', 'b')` gives `0`.
#[scalar]
fn has_token(text: &[u8], token: &[u8]) -> Result<bool> {
    has_token_or_null(text, token).ok_or_else(|| error!(BadArguments, "a token can have only letters and digits"))
}

/// Like `hasToken`, but gives NULL if the word is none.
/// Example: `hasTokenOrNull('to be', 'to be') IS NULL` gives `1`.
#[scalar]
fn has_token_or_null(text: &[u8], token: &[u8]) -> Option<bool> {
    let is_gap = |at: usize| text.get(at).is_none_or(|&byte| !is_in_token(byte));
    let is_whole = |found: usize| is_gap(found.wrapping_sub(1)) && is_gap(found + token.len());
    token.iter().copied().all(is_in_token).then(|| !token.is_empty() && memmem::find_iter(text, token).any(is_whole))
}
