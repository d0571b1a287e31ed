//! The units that intervals count.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IntervalUnit {
    Nanosecond,
    Microsecond,
    Millisecond,
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

impl IntervalUnit {
    pub const ALL: [Self; 11] = {
        use IntervalUnit::*;
        [Nanosecond, Microsecond, Millisecond, Second, Minute, Hour, Day, Week, Month, Quarter, Year]
    };

    /// Reads a name such as `day`, in any case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|unit| format!("{unit:?}").eq_ignore_ascii_case(name))
    }

    /// Whether the unit is a number of months, which have no fixed length.
    pub fn counts_months(self) -> bool {
        self >= Self::Month
    }

    /// The length in months if the unit counts them, and otherwise in nanoseconds.
    pub fn length(self) -> i64 {
        const SECOND: i64 = 1_000_000_000;
        [1, 1000, 1_000_000, SECOND, 60 * SECOND, 3600 * SECOND, 86_400 * SECOND, 604_800 * SECOND, 1, 3, 12]
            [self as usize]
    }
}
