//! The building blocks of PromQL. A *series* is a set of tags and some *samples*, each a time and a value.
//!
//! ```text
//! samples    •  •   •  •      •   •        `samples` collects them, in any of their three forms
//! grid          |       |       |       |  `grid` has a point at each step from a start to an end
//! windows (─────]       (───────]          `windows` computes a value from the samples just before each point
//! ```
//!
//! The result is an array with an element for each point. `arrays` puts the times back beside those, `masks` picks the
//! top series at each point, and `tags` works on the names of series. `seasons` takes a series apart.

pub mod arrays;
mod grid;
pub mod masks;
pub mod samples;
pub mod seasons;
mod tag_set;
pub mod tags;
pub mod windows;

use base::{Result, bail};
use column::DataType;
use expr::State;

fn is_timestamp(given: &DataType) -> bool {
    matches!(*given, DataType::UINT32 | DataType::DateTime(_) | DataType::DateTime64(..))
}

/// The state of an argument that has a number for each point of a grid, and must be the same in all rows.
#[derive(Default, State)]
struct Uniform {
    numbers: Option<Vec<f64>>,
    has_varied: bool,
}

impl Uniform {
    fn observe(&mut self, numbers: impl Iterator<Item = f64>) {
        match &self.numbers {
            Some(known) => {
                self.has_varied |= !known.iter().map(|number| number.to_bits()).eq(numbers.map(f64::to_bits))
            }
            None => self.numbers = Some(numbers.collect()),
        }
    }

    fn merge(&mut self, other: &Self) {
        other.numbers.iter().for_each(|numbers| self.observe(numbers.iter().copied()));
        self.has_varied |= other.has_varied;
    }

    /// `what` names the argument in an error.
    fn get(&self, what: &str) -> Result<&[f64]> {
        if self.has_varied {
            bail!(BadArguments, "{what} must be the same in all rows");
        }
        Ok(self.numbers.as_deref().unwrap_or_default())
    }
}
