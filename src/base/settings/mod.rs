//! Settings: one declaration gives each its field, default, description and name in `SET`.

mod compatibility;
mod formats;
mod limits;
mod query;
mod value;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

pub use compatibility::Compatibility;
pub use formats::*;
pub use limits::{Limited, SizeLimit};
pub use query::*;
use value::SettingValue;
pub use value::{Seconds, Threads};

use crate::{Result, error};

/// Names that only tune or limit ClickHouse's own machinery, or serve a feature that is refused here. They are accepted,
/// and change nothing.
const TUNING_ONLY: &str = include_str!("tuning_only.txt");

/// Lines of `name=value`, for settings of which granula implements only one value. Any other value is refused.
const FIXED: &str = include_str!("fixed.txt");

/// One row of `system.settings`.
pub struct Description {
    pub name: &'static str,
    /// Its type in Rust.
    pub kind: &'static str,
    pub value: String,
    pub default: String,
    pub description: &'static str,
}

/// Declares a struct of settings, each written as `name: Type = default`.
macro_rules! settings {
    ($(#[$meta:meta])* pub struct $group:ident {
        $($(#[doc = $doc:literal])+ $name:ident: $type:ty = $default:expr,)*
    } $(with $nested:ident: $nested_type:ty)?) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $group {
            $($(#[doc = $doc])+ pub $name: $type,)*
            $(pub $nested: $nested_type,)?
        }

        impl Default for $group {
            fn default() -> Self {
                Self { $($name: $default,)* $($nested: Default::default(),)? }
            }
        }

        impl $group {
            /// `None` if there is no such name; otherwise the outcome, where an error says what was expected.
            pub(super) fn assign(&mut self, name: &str, text: &str) -> Option<Result<(), String>> {
                match name {
                    $(_ if name == super::name_of(stringify!($name)) => Some(super::SettingValue::parse(text).map(|value| self.$name = value)),)*
                    _ => None $(.or_else(|| self.$nested.assign(name, text)))?,
                }
            }

            pub fn describe(&self) -> Vec<super::Description> {
                let default = Self::default();
                let own = [$(super::Description {
                    name: super::name_of(stringify!($name)),
                    kind: stringify!($type),
                    value: super::SettingValue::show(&self.$name),
                    default: super::SettingValue::show(&default.$name),
                    description: concat!($($doc),+).trim_start(),
                }),*];
                own.into_iter() $(.chain(self.$nested.describe()))? .collect()
            }
        }
    };
}

/// Declares an enum that a setting picks from by name.
macro_rules! choices {
    ($(#[$meta:meta])* pub enum $name:ident { $($variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),+ }

        impl super::SettingValue for $name {
            fn parse(text: &str) -> Result<Self, String> {
                $(if text.eq_ignore_ascii_case($text) { return Ok(Self::$variant); })+
                Err(format!("one of '{}'", [$($text),+].join("', '")))
            }

            fn show(&self) -> String {
                match self { $(Self::$variant => $text.to_owned()),+ }
            }
        }
    };
}

use {choices, settings};

/// A setting may be named like a keyword of Rust.
fn name_of(field: &'static str) -> &'static str {
    field.trim_start_matches("r#")
}

fn fixed_value(name: &str) -> Option<&'static str> {
    static VALUES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| Settings::fixed().collect());
    VALUES.get(name).copied()
}

/// Drivers send such settings with every query.
fn is_without_effect(name: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| Settings::without_effect().collect());
    NAMES.contains(name)
}

impl Settings {
    /// Changes a setting, given its value as a flag or a `SET` would spell it, without quotes.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        if name == "compatibility" {
            let chosen = self.compatibility.chosen.clone();
            self.set_one(name, value)?;
            self.compatibility.chosen = chosen;
            self.follow_compatibility();
        } else {
            self.set_one(name, value)?;
            self.compatibility.note_choice(name);
        }
        Ok(())
    }

    fn set_one(&mut self, name: &str, value: &str) -> Result<()> {
        let readonly = self.readonly;
        match self.assign(name, value) {
            Some(Ok(())) if readonly > 0 && self.readonly == 0 => {
                self.readonly = readonly;
                Err(error!(Readonly, "`readonly` cannot be turned off"))
            }
            Some(outcome) => {
                outcome.map_err(|expected| error!(BadArguments, "setting `{name}` takes {expected}, not `{value}`"))
            }
            None if is_without_effect(name) => Ok(()),
            None if let Some(only) = fixed_value(name) => {
                match bool::parse(value).map_or(value.into(), |flag| flag.show()) {
                    given if given.eq_ignore_ascii_case(only) => Ok(()),
                    _ => Err(error!(NotImplemented, "setting `{name}` can only be {only}")),
                }
            }
            None => {
                let known = self.describe().into_iter().map(|setting| setting.name).chain(TUNING_ONLY.lines());
                Err(error!(UnknownSetting, "unknown setting `{name}`").suggest(name, known))
            }
        }
    }

    /// The names that are accepted, and have no effect.
    pub fn without_effect() -> impl Iterator<Item = &'static str> {
        TUNING_ONLY.lines()
    }

    /// The names that take only one value, each with that value.
    pub fn fixed() -> impl Iterator<Item = (&'static str, &'static str)> {
        FIXED.lines().filter_map(|line| line.split_once('='))
    }

    /// Whether a setting only says how rows are read from bytes or written as bytes.
    pub fn is_of_formats(name: &str) -> bool {
        FormatSettings::default().assign(name, "").is_some()
    }

    /// Puts a setting back to its default.
    pub fn reset(&mut self, name: &str) -> Result<()> {
        let default = self.describe().into_iter().find(|setting| setting.name == name).map(|setting| setting.default);
        self.set(name, default.as_deref().or(fixed_value(name)).unwrap_or_default())?;
        if self.compatibility.chosen.remove(name) {
            self.follow_compatibility();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_by_name() {
        let mut settings = Settings::default();
        settings.set("max_rows_to_read", "2K").unwrap();
        settings.set("format_csv_delimiter", ";").unwrap();
        settings.set("optimize_read_in_order", "0").unwrap();
        assert_eq!((settings.max_rows_to_read, settings.formats.format_csv_delimiter), (2000, Some(b';')));
        assert_eq!(settings.set("max_thraeds", "1").unwrap_err().hint(), Some("did you mean `max_threads`?"));
        assert!(settings.set("max_threads", "many").is_err());
        settings.set("readonly", "1").unwrap();
        assert!(settings.set("readonly", "0").is_err() && settings.readonly == 1);
    }

    #[test]
    fn every_default_reads_back_and_no_setting_is_also_ignored() {
        for setting in Settings::default().describe() {
            Settings::default().reset(setting.name).unwrap();
            assert!(!TUNING_ONLY.lines().any(|name| name == setting.name), "{}", setting.name);
            assert_eq!(fixed_value(setting.name), None, "{}", setting.name);
        }
    }

    #[test]
    fn a_fixed_setting_takes_its_value_and_no_other() {
        for (name, value) in FIXED.lines().map(|line| line.split_once('=').unwrap()) {
            Settings::default().set(name, value).unwrap();
            let refusal = Settings::default().set(name, "7777").unwrap_err();
            assert_eq!(refusal.code(), crate::Code::NotImplemented, "{name}");
        }
    }
}
