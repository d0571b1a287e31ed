//! The window function `nonNegativeDerivative`, which is said in terms of `lag`.

use base::{Result, bail};
use column::{DataType, Scalar};
use expr::Expr;
use syntax::ast;

use super::Binder;

impl Binder<'_> {
    /// The growth of a value since the row before, for each second or each given interval. It is 0 where the value has
    /// fallen or no time has passed.
    pub(super) fn non_negative_derivative(&mut self, call: &ast::Call, whole: &ast::Expr) -> Result<Expr> {
        let (value, time, seconds) = match &call.arguments[..] {
            [value, time] => (value, time, 1.0),
            [value, time, interval] => (value, time, self.seconds_in(interval)?),
            _ => bail!(BadArguments, "nonNegativeDerivative takes a value, a time, and perhaps an interval"),
        };
        let types =
            [self.expression(value)?, self.expression(time)?].map(|bound| bound.data_type().value_type().clone());
        if !types[0].is_number() || types[1].zone().is_none() {
            bail!(BadArguments, "nonNegativeDerivative takes a number and a time, not {} and {}", types[0], types[1]);
        }
        let mut change = |written: &ast::Expr, exact: DataType| {
            let arguments = vec![ast::Expr::call("toNullable", vec![written.clone()], whole.span)];
            let lag = ast::Call { name: ast::Name::new("lag"), arguments, ..call.clone() }.into_expr(whole.span);
            let now = self.expression(written)?.cast(&exact.nullable())?;
            let before = self.expression(&lag)?.cast(&exact.nullable())?;
            self.invoke("minus", [now, before])?.cast(&DataType::FLOAT64.nullable())
        };
        let growth = change(value, DataType::FLOAT64)?;
        let elapsed = change(time, DataType::decimal_of_width(16, 9))?;
        let zero = Expr::from(Scalar::float(0.0));
        let is_positive = |change: &Expr| self.invoke("greater", [change.clone(), zero.clone()]);
        let has_grown = self.invoke("and", [is_positive(&growth)?, is_positive(&elapsed)?])?;
        let rate =
            self.invoke("multiply", [self.invoke("divide", [growth, elapsed])?, Scalar::float(seconds).into()])?;
        self.invoke("if", [has_grown, self.invoke("assumeNotNull", [rate])?, zero])
    }

    fn seconds_in(&mut self, interval: &ast::Expr) -> Result<f64> {
        let interval = self.constant(interval, "the interval of nonNegativeDerivative")?;
        match (interval.data_type, interval.value.as_float()) {
            (DataType::Interval(unit), Some(count)) if !unit.counts_months() => Ok(count * unit.length() as f64 / 1e9),
            (other, _) => bail!(BadArguments, "nonNegativeDerivative needs an interval of a fixed length, not {other}"),
        }
    }
}
