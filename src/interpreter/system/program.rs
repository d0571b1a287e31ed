//! What the program has: functions, settings, engines and formats.

use base::{Result, Settings};
use catalog::{Compiler, TableEngine};
use expr::About;
use formats::Format;

use super::{Listing, row};

/// The entry of every built-in function, and whether it is an aggregate. A window function counts as one.
pub fn all_functions() -> impl Iterator<Item = (&'static About, bool)> {
    let registry = functions::registry();
    let scalars = registry.scalars().iter().map(|function| &function.about);
    let scalars =
        scalars.chain(planner::SPECIAL_FUNCTIONS).chain(catalog::lookups::FUNCTIONS.iter().copied().flatten());
    let aggregates = registry.aggregates().iter().map(|function| &function.about).chain(planner::WINDOW_FUNCTIONS);
    scalars.map(|about| (about, false)).chain(aggregates.map(|about| (about, true)))
}

pub fn functions(compiler: &Compiler) -> Result<Listing> {
    let under_each_name = |(about, is_aggregate): (&'static About, bool)| {
        let examples =
            Vec::from_iter(about.examples().map(|(call, result)| format!("SELECT {call} -- {result}"))).join("\n");
        about.names().map(move |name| {
            let is_alias = name != about.name;
            let description = about.description();
            row![
                name,
                is_aggregate,
                about.any_case || is_alias,
                if is_alias { about.name } else { "" },
                "",
                "System",
                description,
                examples
            ]
        })
    };
    let created = compiler.transaction.manifest()?.functions.iter();
    let created = created.map(|(name, definition)| {
        row![name, false, false, "", &*sources::hide_secrets(definition), "SQLUserDefined", "", ""]
    });
    Ok(Listing(
        "name String, is_aggregate UInt8, case_insensitive UInt8, alias_to String, create_query String, origin String, \
         description String, examples String",
        all_functions().flat_map(under_each_name).chain(created).collect(),
    ))
}

/// Drivers refuse to send a setting that is not listed, so a server also lists those that change nothing here.
pub fn settings(compiler: &Compiler) -> Listing {
    let is_served = compiler.planner.context.access.is_confined();
    let accepted = Settings::without_effect().map(|name| (name, "", "It is accepted, and has no effect."));
    let fixed = Settings::fixed().map(|(name, value)| (name, value, "It can have no other value."));
    let others = accepted.chain(fixed).take_while(|_| is_served);
    let others = others
        .map(|(name, value, description)| row![name, value, false, description, "String", value, !value.is_empty()]);
    let rows = compiler.planner.settings.describe().into_iter().map(|setting| {
        let kind = match setting.kind {
            "bool" => "Bool",
            "u64" => "UInt64",
            "f64" => "Float",
            other => other,
        };
        row![
            setting.name,
            setting.value,
            setting.value != setting.default,
            setting.description,
            kind,
            setting.default,
            false
        ]
    });
    Listing(
        "name String, value String, changed UInt8, description String, type String, default String, readonly UInt8",
        rows.chain(others).collect(),
    )
}

pub fn engines() -> Listing {
    Listing("name String", TableEngine::names().map(|name| row![name]).collect())
}

pub fn table_functions() -> Listing {
    Listing("name String", sources::TableFunction::names().map(|name| row![name]).collect())
}

pub fn formats() -> Listing {
    let rows = Format::all().iter().map(|format| row![format.name(), format.can_be_read(), format.can_be_written()]);
    Listing("name String, is_input UInt8, is_output UInt8", rows.collect())
}
