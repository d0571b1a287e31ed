//! The setting `compatibility`, which brings back the defaults of an earlier version of ClickHouse.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::{SettingValue, Settings};
use crate::{Result, error};

/// Lines of `version name=earlier subject…`, the newest first: the defaults that could change a result, and that
/// ClickHouse has changed. Where the earlier value is not implemented, the subjects are what it would affect.
const HISTORY: &str = include_str!("history.txt");

/// Before this version, quotes in CSV and the names of columns followed rules that are not implemented.
const OLDEST: Version = (22, 7);

type Version = (u16, u16);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compatibility {
    version: Option<Version>,
    /// The settings of the history that the user has given a value, which no version overrides.
    pub(super) chosen: BTreeSet<&'static str>,
}

struct Change {
    version: Version,
    name: &'static str,
    earlier: &'static str,
    subjects: Vec<&'static str>,
}

fn history() -> &'static [Change] {
    static CHANGES: LazyLock<Vec<Change>> = LazyLock::new(|| {
        let change = |line: &'static str| {
            let mut words = line.split(' ');
            let version = parse_version(words.next()?)?;
            let (name, earlier) = words.next()?.split_once('=')?;
            Some(Change { version, name, earlier, subjects: words.collect() })
        };
        HISTORY.lines().map(|line| change(line).expect("a well-formed line")).collect()
    });
    &CHANGES
}

/// Takes `24.8` and `24.8.1.2`.
fn parse_version(text: &str) -> Option<Version> {
    let numbers = text.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u16>>>()?;
    Some((*numbers.first()?, numbers.get(1).copied().unwrap_or(0)))
}

impl SettingValue for Compatibility {
    fn parse(text: &str) -> Result<Self, String> {
        match parse_version(text) {
            version if text.is_empty() || version >= Some(OLDEST) => Ok(Self { version, ..Self::default() }),
            _ => Err(format!("a version of ClickHouse from {}.{} on", OLDEST.0, OLDEST.1)),
        }
    }

    fn show(&self) -> String {
        self.version.map(|(year, month)| format!("{year}.{month}")).unwrap_or_default()
    }
}

impl Compatibility {
    /// The changes that it takes back.
    fn undone(&self) -> impl Iterator<Item = &'static Change> {
        let later =
            self.version.into_iter().flat_map(|own| history().iter().filter(move |change| change.version > own));
        later.filter(|change| !self.chosen.contains(change.name))
    }

    pub(super) fn note_choice(&mut self, name: &str) {
        self.chosen.extend(history().iter().map(|change| change.name).find(|known| *known == name));
    }

    /// Fails if `subject`, such as a function's name, worked by a rule in that version which is not implemented.
    pub fn expect_same_rules_for(&self, subject: &str) -> Result<()> {
        let is_affected = |change: &&Change| change.subjects.iter().any(|known| known.eq_ignore_ascii_case(subject));
        let refusal = |Change { name, earlier, .. }: &Change| {
            let today = super::fixed_value(name)?;
            let error = error!(
                NotImplemented,
                "{subject} is not implemented as version {} has it, with {name} = {earlier}",
                self.show()
            );
            Some(error.with_hint(format!("set {name} = '{today}' to have it as it is today")))
        };
        self.undone().filter(is_affected).find_map(refusal).map_or(Ok(()), Err)
    }
}

impl Settings {
    /// Gives each setting that the user has not chosen the default of the version in `compatibility`.
    pub(super) fn follow_compatibility(&mut self) {
        let Compatibility { chosen, .. } = &self.compatibility;
        let is_free = |name: &str| !chosen.contains(name) && history().iter().any(|change| change.name == name);
        let current = Self::default().describe().into_iter().filter(|setting| is_free(setting.name));
        let current = current.map(|setting| (setting.name, setting.default));
        let earlier = self.compatibility.undone().map(|change| (change.name, change.earlier.to_owned()));
        for (name, value) in Vec::from_iter(current.chain(earlier)) {
            self.assign(name, &value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_earlier_default_is_implemented_or_has_subjects() {
        assert!(history().is_sorted_by(|newer, older| newer.version >= older.version));
        for Change { name, earlier, subjects, .. } in history() {
            match Settings::default().assign(name, earlier) {
                Some(outcome) => assert_eq!(outcome, Ok(()), "{name}"),
                None => assert!(!subjects.is_empty() && super::super::fixed_value(name).is_some(), "{name}"),
            }
        }
    }
}
