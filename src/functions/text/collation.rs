//! The order in which a language sorts its words.

use base::{Result, error};
use column::{Column, DataType, StringsBuilder};
use expr::{Call, Function, Kernel, scalar};
use icu_collator::{Collator, CollatorBorrowed};
use icu_locale_core::Locale;

pub const FUNCTIONS: &[Function] = &[COLLATION_KEY];

/// Bytes that sort as the text does in a language, which is what `ORDER BY … COLLATE` uses. In an array or a tuple,
/// each string gives way to its key.
/// Example: `collationKey('ä', 'de') < collationKey('z', 'de')` gives `1`.
/// Example: `collationKey('ä', 'sv') < collationKey('z', 'sv')` gives `0`.
#[scalar]
fn collation_key(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let data_type = call.expect(0, "a string, or hold strings", has_strings)?.clone();
    let name = call.constant_text(1)?;
    let locale = Locale::try_from_str(&name.replace('_', "-")).ok();
    let collator = locale.and_then(|locale| Collator::try_new(locale.into(), Default::default()).ok());
    let collator = collator
        .ok_or_else(|| error!(UnsupportedCollationLocale, "`{name}` is not a locale such as 'de' or 'pt_BR'"))?;
    Ok(Kernel::new(data_type.clone(), move |args| Ok(keys(args.flat(0), &data_type, &collator))).can_fail(false))
}

fn has_strings(data_type: &DataType) -> bool {
    let data_type = data_type.value_type();
    *data_type == DataType::String || data_type.element().into_iter().chain(data_type.fields()).any(has_strings)
}

fn keys(column: &Column, data_type: &DataType, collator: &CollatorBorrowed) -> Column {
    match (column, data_type.value_type()) {
        (Column::Nullable(nullable), _) => {
            Column::nullable(keys(&nullable.values, data_type, collator), nullable.valid.clone())
        }
        (Column::Strings(strings), DataType::String) => {
            let mut keys = StringsBuilder::default();
            for text in strings.iter() {
                let Ok(()) = keys.push_with(|key| collator.write_sort_key_utf8_to(text, key));
            }
            keys.finish().into()
        }
        (Column::Lists(lists), list) if let Some(element) = list.element() => {
            lists.with_values(keys(&lists.values, element, collator))
        }
        (Column::Tuples(tuples), tuple) => {
            let fields = tuples.fields.iter().zip(tuple.fields());
            Column::tuples(fields.map(|(field, data_type)| keys(field, data_type, collator)), tuples.rows)
        }
        _ => column.clone(),
    }
}
