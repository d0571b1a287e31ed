//! A call of an aggregate function that is being bound, as the function sees it.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

use base::{Error, Result, Settings, bail, error};
use column::{AggregateSignature, DataType, Scalar};
use text::ToText;

use super::accumulator::StateVector;
use super::{Accumulator, Aggregate};
use crate::Registry;

pub struct AggregateCall<'a> {
    pub(super) signature: Arc<AggregateSignature>,
    pub registry: &'a Registry,
    pub settings: &'a Settings,
    /// Whether it is under `-State`, so that its states outlive the statement.
    pub keeps_states: bool,
}

impl AggregateCall<'_> {
    pub fn name(&self) -> &str {
        &self.signature.name
    }

    /// The constants in the first brackets of `f(parameters)(arguments)`.
    pub fn parameters(&self) -> &[Scalar] {
        &self.signature.parameters
    }

    /// The arguments' types without `LowCardinality`, and without `Nullable` unless the function takes NULLs.
    pub fn types(&self) -> &[DataType] {
        &self.signature.arguments
    }

    pub fn expect_counts(&self, parameters: RangeInclusive<usize>, arguments: RangeInclusive<usize>) -> Result<()> {
        let name = self.name();
        if *parameters.end() == 0 && !self.parameters().is_empty() {
            bail!(AggregateFunctionDoesntAllowParameters, "aggregate function {name} takes no parameters");
        }
        for (allowed, given, noun) in
            [(parameters, self.parameters().len(), "parameter"), (arguments, self.types().len(), "argument")]
        {
            let expected = match (*allowed.start(), *allowed.end()) {
                _ if allowed.contains(&given) => continue,
                (1, 1) => format!("1 {noun}"),
                (least, most) if least == most => format!("{least} {noun}s"),
                (least, usize::MAX) => format!("{least} or more {noun}s"),
                (least, most) => format!("{least} to {most} {noun}s"),
            };
            bail!(NumberOfArgumentsDoesntMatch, "aggregate function {name} takes {expected}, not {given}");
        }
        Ok(())
    }

    /// The type of an argument, if `test` accepts it. `wanted` reads like "a number". The count is checked first.
    pub fn expect(&self, index: usize, wanted: impl Display, test: impl Fn(&DataType) -> bool) -> Result<&DataType> {
        match &self.types()[index] {
            given if test(given) => Ok(given),
            given if given.with_128_bits().is_some_and(|narrow| test(&narrow)) => {
                bail!(NotImplemented, "aggregate function {} is not implemented for {given}", self.name())
            }
            _ => Err(self.wrong_type(index, wanted)),
        }
    }

    pub fn expect_each(&self, wanted: &str, test: fn(&DataType) -> bool) -> Result<()> {
        (0..self.types().len()).try_for_each(|index| self.expect(index, wanted, test).map(drop))
    }

    pub fn wrong_type(&self, index: usize, wanted: impl Display) -> Error {
        let name = self.name();
        let given = &self.types()[index];
        error!(
            IllegalTypeOfArgument,
            "argument {} of aggregate function {name} must be {wanted}, not {given}",
            index + 1
        )
    }

    /// An optional parameter that is a count above zero.
    pub fn count_parameter(&self, index: usize) -> Result<Option<usize>> {
        let Some(parameter) = self.parameters().get(index) else { return Ok(None) };
        match parameter.value.as_int().filter(|_| parameter.data_type.value_type().is_integer()).map(usize::try_from) {
            Some(Ok(count @ 1..)) => Ok(Some(count)),
            _ => bail!(
                BadArguments,
                "parameter {} of {} must be a positive integer, not {}",
                index + 1,
                self.name(),
                parameter.to_literal()
            ),
        }
    }

    pub fn number_parameter(&self, index: usize) -> Result<Option<f64>> {
        let number = |given: &Scalar| match given.value.as_float().filter(|_| given.data_type.value_type().is_number())
        {
            Some(scaled) => Ok(scaled / column::power_of_ten(given.data_type.value_type().scale()) as f64),
            None => bail!(IllegalTypeOfArgument, "parameter {} of {} must be a number", index + 1, self.name()),
        };
        self.parameters().get(index).map(number).transpose()
    }

    pub fn text_parameter(&self, index: usize) -> Result<Option<String>> {
        let text = |given: &Scalar| match given.value.as_bytes() {
            Some(text) => Ok(String::from_utf8_lossy(text).into_owned()),
            None => bail!(IllegalTypeOfArgument, "parameter {} of {} must be a string", index + 1, self.name()),
        };
        self.parameters().get(index).map(text).transpose()
    }

    pub fn aggregate<A: Accumulator>(&self, result: DataType, accumulator: A) -> Aggregate {
        let accumulator = Arc::new(accumulator);
        Aggregate {
            signature: self.signature.clone(),
            result,
            is_order_sensitive: false,
            new_states: Arc::new(move || {
                Box::new(StateVector { accumulator: accumulator.clone(), states: Vec::new() })
            }),
        }
    }
}
