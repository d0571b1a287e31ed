//! SAMPLE, which keeps the rows whose sampling key is in one share of its type's range.

use base::{Result, bail, error};
use column::kernels::Comparison;
use column::{DataType, Scalar, Value};
use expr::Expr;
use syntax::ast::{self, TableSource};

use super::Binder;
use super::tables::From;
use crate::plan::Step;

/// A numerator and a denominator, so that neighbouring samples meet exactly.
type Ratio = (u128, u128);

/// What a share that is written with decimals is rounded to.
const DECIMALS: u128 = 1_000_000_000;

impl Binder<'_> {
    pub(super) fn sample(&mut self, from: &mut From, source: &TableSource, sample: &ast::Sample) -> Result<()> {
        let (key, rows) = self.catalog.sampling_key(source)?;
        let (mut size, offset) = (self.ratio(&sample.size)?, sample.offset.as_ref().map(|offset| self.ratio(offset)));
        if size.0 > size.1 {
            // It is a number of rows.
            size = ((size.0 / size.1).min(rows.into()) * DECIMALS / u128::from(rows.max(1)), DECIMALS);
            size.0 = size.0.max(1);
        }
        let offset = offset.transpose()?.unwrap_or((0, 1));
        if size.0 == 0 || size.0 >= size.1 {
            return match offset.0 {
                0 => Ok(()),
                _ => bail!(ArgumentOutOfBound, "a sample of all rows takes no OFFSET"),
            };
        }
        if offset.0 >= offset.1 {
            from.plan.push(Step::Filter(vec![Expr::truth(false)]));
            return Ok(());
        }
        let key = self.in_scope(0, |binder| {
            binder.scope_mut().tables = from.tables.clone();
            binder.expression(&key).map_err(|error| error.without_span())
        })?;
        let values = 1u128 << (8 * key.data_type().value_type().primitive().map_or(8, |number| number.bytes()));
        let limit = |comparison, (numerator, denominator): Ratio| {
            let edge = || Scalar::new(Value::Int((values * numerator / denominator) as i128), key.data_type().plain());
            (0 < numerator && numerator < denominator).then(|| Expr::compare(comparison, key.clone(), edge().into()))
        };
        let end = (offset.0 * size.1 + size.0 * offset.1, offset.1 * size.1);
        let limits = limit(Comparison::GreaterOrEquals, offset).into_iter().chain(limit(Comparison::Less, end));
        from.plan.push(Step::Filter(limits.collect()));
        if let Some(column) = from.tables.find(None, "_sample_factor")? {
            let factor = Scalar::new(Value::Float(size.1 as f64 / size.0 as f64), DataType::FLOAT64);
            from.tables.columns_mut()[column].expr = factor.into();
        }
        Ok(())
    }

    /// The denominator is at most 2^32.
    fn ratio(&mut self, written: &ast::Expr) -> Result<Ratio> {
        let mut number = |part: &ast::Expr| {
            let value = self.constant(part, "a share of rows")?.value;
            let number = value.as_int().map(|whole| whole as f64).or(value.as_float());
            number.filter(|number| *number >= 0.0).ok_or_else(|| error!(BadArguments, "expected a share").at(part.span))
        };
        let (numerator, denominator) = match written.arguments_of("divide") {
            Some([numerator, denominator]) => (number(numerator)?, number(denominator)?),
            _ => (number(written)?, 1.0),
        };
        let whole = |number: f64| u128::from(number.round() as u64);
        if numerator.fract() == 0.0 && denominator.fract() == 0.0 && (1.0..=4e9).contains(&denominator) {
            return Ok((whole(numerator), whole(denominator)));
        }
        Ok((whole(numerator / denominator * DECIMALS as f64).max((numerator > 0.0).into()), DECIMALS))
    }
}
