//! Building WITH FILL.

use base::Result;
use column::Value;
use expr::Expr;
use operators::fill;

use super::stream::{Stream, evaluator};
use crate::plan::{Fill, FillKey};

impl Stream<'_> {
    pub fn fill(self, fill: Fill) -> Result<Self> {
        let position = |column: &Expr| self.positions(column.as_column())[0];
        let key = |key: FillKey| {
            let column = position(&key.column);
            let function = |expr: Expr| evaluator(&[expr], &self.slots[column..=column]);
            Ok(fill::FillKey {
                column,
                data_type: key.column.data_type().clone(),
                descending: key.descending,
                from: key.from.unwrap_or(Value::Null),
                to: key.to.unwrap_or(Value::Null),
                is_even: key.is_even,
                step: function(key.step)?,
                staleness: key.staleness.map(function).transpose()?,
            })
        };
        let (interpolated, values): (Vec<Expr>, Vec<Expr>) = fill.interpolations.into_iter().unzip();
        let description = fill::Fill {
            prefix: fill.prefix.iter().map(position).collect(),
            keys: fill.keys.into_iter().map(key).collect::<Result<_>>()?,
            interpolated: interpolated.iter().map(position).collect(),
            interpolate: evaluator(&values, &self.slots)?,
        };
        Ok(self.map(|pipe| fill::fill(pipe, description)))
    }
}
