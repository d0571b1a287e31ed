//! When a row has outlived a TTL.

use base::Result;
use column::time::{IntervalUnit, SECONDS_PER_DAY, Zone};
use column::{DataType, Primitive, Scalar, Value};
use expr::{Expr, Operation};
use syntax::ast;

use crate::Compiler;

/// The start of 2105 in UTC. Every date and time type can hold it, with a year to spare for rough estimates.
const HORIZON: i64 = 4_260_211_200;

impl Compiler<'_> {
    /// Whether a `time`, which was bound in its table's zone, has come. The time zero stands for never.
    pub fn has_expired(&self, time: &Expr) -> Result<Expr> {
        let time = self.saturated(time)?;
        let zero = Scalar::new(time.data_type().value_type().default_value(), time.data_type().clone());
        let now = self.bind(&ast::Expr::call("now", Vec::new(), Default::default()), &[])?;
        let is_past = self.call("lessOrEquals", [time.clone(), now])?;
        Ok(Expr::and([is_past, time.is_same_as(zero.into()).negated()]))
    }

    /// The same time, except that each step which would take it beyond the horizon gives the horizon. In a query such a
    /// step wraps around, which here would put a row that is to be kept for a century long past its time.
    pub(super) fn saturated(&self, time: &Expr) -> Result<Expr> {
        let is_moment = |value: &&Expr| value.data_type().value_type().is_date_or_time();
        if !is_moment(&time) || time.operation().is_none_or(|operation| !operation.lambda_parameters().is_empty()) {
            return Ok(time.clone());
        }
        let arguments = time.arguments().iter().map(|argument| self.saturated(argument));
        let time = time.with_arguments(arguments.collect::<Result<_>>()?);
        // A call with several moments picks one of them.
        let (Some(Operation::Kernel(_)), [start]) =
            (time.operation(), &Vec::from_iter(time.arguments().iter().filter(is_moment))[..])
        else {
            return Ok(time);
        };
        let estimate = self.call("plus", [self.seconds(start)?, self.shift(&time)?])?;
        let at = |seconds: i64| {
            let moment = Scalar::new(Value::Int(seconds.into()), DataType::DateTime(Zone::SESSION));
            Expr::from(moment).cast(time.data_type())
        };
        // A time that has been held at the horizon is not known, so no step leads back from there.
        let was_held = self.call("greater", [self.seconds(start)?, float((HORIZON - 2 * SECONDS_PER_DAY) as f64)])?;
        let too_late = Expr::or([was_held, self.call("greater", [estimate.clone(), float(HORIZON as f64)])?]);
        // Far enough before 1970 to be sure of it, in spite of months that differ in length.
        let too_early = self.call("less", [estimate, float(-366.0 * SECONDS_PER_DAY as f64)])?;
        let branches = vec![(too_late, at(HORIZON)?), (too_early, at(2 * SECONDS_PER_DAY)?)];
        Expr::conditional(branches, time.clone())?.cast(time.data_type())
    }

    /// About the Unix time of a moment.
    fn seconds(&self, moment: &Expr) -> Result<Expr> {
        self.call("multiply", [as_float(moment)?, float(seconds_per_unit(moment))])
    }

    /// About how many seconds a call moves its moment by.
    fn shift(&self, call: &Expr) -> Result<Expr> {
        let name = call.name();
        let count = call.arguments().iter().find(|argument| argument.data_type().value_type().is_number());
        let unit_after = |verb: &str| {
            let unit = IntervalUnit::from_name(name.strip_prefix(verb)?.strip_suffix('s')?)?;
            Some(match unit.counts_months() {
                true => unit.length() as f64 * 365.2425 / 12.0 * SECONDS_PER_DAY as f64,
                false => unit.length() as f64 / IntervalUnit::Second.length() as f64,
            })
        };
        let step = match name {
            "plus" => Some(seconds_per_unit(call)),
            "minus" => Some(-seconds_per_unit(call)),
            _ => unit_after("add").or_else(|| unit_after("subtract").map(|seconds| -seconds)),
        };
        match count.zip(step) {
            Some((count, step)) => self.call("multiply", [as_float(before_narrowing(count))?, float(step)]),
            None => Ok(float(0.0)),
        }
    }

    fn call(&self, function: &str, arguments: [Expr; 2]) -> Result<Expr> {
        functions::registry().call(function, arguments.into(), self.planner.settings)
    }
}

/// An interval has a sign and 64 bits, so the greatest `UInt64`, which often stands for "for ever", would become -1.
fn before_narrowing(count: &Expr) -> &Expr {
    let is_64_bit = count.data_type().value_type().primitive() == Some(Primitive::Int64);
    match count.arguments() {
        [given] if is_64_bit && count.name() == "CAST" && given.data_type().value_type().primitive().is_some() => {
            before_narrowing(given)
        }
        _ => count,
    }
}

/// What adding 1 to a moment adds.
fn seconds_per_unit(moment: &Expr) -> f64 {
    if moment.data_type().value_type().is_date() { SECONDS_PER_DAY as f64 } else { 1.0 }
}

fn as_float(value: &Expr) -> Result<Expr> {
    value.clone().cast(&if value.data_type().is_nullable() { DataType::FLOAT64.nullable() } else { DataType::FLOAT64 })
}

fn float(number: f64) -> Expr {
    Scalar::new(Value::Float(number), DataType::FLOAT64).into()
}
