//! Unicode's normal forms, and other ways to make strings alike before they are compared.

use base::{Result, bail};
use column::DataType;
use expr::function::row::Output;
use expr::{Call, Function, Kernel};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::expect_strings;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// Composes letters with their marks, as Unicode's form NFC does.
    /// Example: `length(normalizeUTF8NFC('é'))` gives `2`.
    "normalizeUTF8NFC" => kernel(|call| rewrite_unicode(call, |text| text.nfc().collect()));
    /// Parts letters from their marks, as Unicode's form NFD does.
    /// Example: `length(normalizeUTF8NFD('é'))` gives `3`.
    "normalizeUTF8NFD" => kernel(|call| rewrite_unicode(call, |text| text.nfd().collect()));
    /// Like `normalizeUTF8NFC`, and replaces variant shapes by plain ones.
    /// Example: `normalizeUTF8NFKC('x²')` gives `x2`.
    "normalizeUTF8NFKC" => kernel(|call| rewrite_unicode(call, |text| text.nfkc().collect()));
    /// Like `normalizeUTF8NFD`, and replaces variant shapes by plain ones.
    /// Example: `normalizeUTF8NFKD('ﬁ')` gives `fi`.
    "normalizeUTF8NFKD" => kernel(|call| rewrite_unicode(call, |text| text.nfkd().collect()));
    /// Like `normalizeUTF8NFKC`, and drops differences of case.
    /// Example: `normalizeUTF8NFKCCasefold('X²')` gives `x2`.
    "normalizeUTF8NFKCCasefold" => kernel(|call| rewrite_unicode(call, |text| fold_case(text.nfkd())));
    /// Drops differences of case, for comparing.
    /// Example: `caseFoldUTF8('Maß')` gives `mass`.
    "caseFoldUTF8" => kernel(|call| rewrite_unicode(call, |text| fold_case(text.chars())));
    /// Drops accents and other marks.
    /// Example: `removeDiacriticsUTF8('née')` gives `nee`.
    "removeDiacriticsUTF8" => kernel(|call| {
        rewrite_unicode(call, |text| text.nfd().filter(|&letter| !is_combining_mark(letter)).nfc().collect())
    }).aliases("removeAccentsUTF8");
};

fn rewrite_unicode(call: &Call, change: fn(&str) -> String) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    expect_strings(call, 1)?;
    Ok(Kernel::new(DataType::String, move |args| {
        Result::<String>::collect(args.rows(), |row| match str::from_utf8(args.strings(0).get(row)) {
            Ok(text) => Ok(change(text)),
            Err(_) => bail!(BadArguments, "a string that is not UTF-8 cannot be normalized"),
        })
    }))
}

fn fold_case(letters: impl Iterator<Item = char>) -> String {
    letters.flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}
