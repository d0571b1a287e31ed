//! WITH FILL and INTERPOLATE.

use base::{Result, bail, error};
use column::time::IntervalUnit;
use column::{DataType, Scalar};
use expr::Expr;
use syntax::ast;
use text::ToText;

use super::order::Ordering;
use super::tables::Tables;
use super::{Binder, BoundQuery};
use crate::plan::{Fill, FillKey, Plan, SortKey, Step};

impl Binder<'_> {
    pub(super) fn fill(
        &mut self,
        bound: &mut BoundQuery,
        ordering: &mut Ordering,
        interpolations: Option<&[ast::Interpolation]>,
    ) -> Result<()> {
        // A filled row gets defaults even for constants and for functions of its keys, so each must be a real column.
        let all = bound.columns.iter_mut().map(|column| &mut column.expr).chain(ordering.expressions_mut());
        bound.plan.materialize(all);

        let first = ordering.fills.iter().position(Option::is_some).unwrap_or(0);
        let prefix = Vec::from_iter(ordering.keys[..first].iter().map(|key| key.0.clone()));
        let prefix = if self.settings.use_with_fill_by_sorting_prefix { prefix } else { Vec::new() };
        let filled = ordering.keys.iter().zip(&ordering.fills);
        let keys = filled.filter_map(|(key, fill)| Some(self.fill_key(key, fill.as_ref()?))).collect::<Result<_>>()?;
        let mut others = bound.values();
        others.retain(|value| ordering.keys.iter().all(|key| key.0 != *value));
        let interpolations = match interpolations {
            None => Vec::new(),
            Some([]) => others.into_iter().map(|value| (value.clone(), value)).collect(),
            Some(written) => self.in_scope(self.scopes.len(), |binder| {
                binder.scope_mut().tables = Tables::new(bound.columns.clone(), &[]);
                written.iter().map(|written| binder.interpolation(written, &others, &bound.plan)).collect()
            })?,
        };
        bound.plan.push(Step::Fill(Fill { prefix, keys, interpolations }));
        Ok(())
    }

    /// One of the `allowed` columns, and its value in terms of the row before.
    fn interpolation(&mut self, written: &ast::Interpolation, allowed: &[Expr], plan: &Plan) -> Result<(Expr, Expr)> {
        let span = written.column.span;
        let column = self.identifier(std::slice::from_ref(&written.column), span)?;
        if !allowed.contains(&column) {
            let error =
                error!(InvalidWithFillExpression, "only a selected column that is not filled can be interpolated");
            return Err(error.at(span));
        }
        let value = written.value.as_ref().map_or(Ok(column.clone()), |value| self.expression(value))?;
        if !plan.can_compute(&value) {
            return Err(error!(NotAnAggregate, "INTERPOLATE can use only the columns of the result").at(span));
        }
        let value = value.cast(column.data_type())?;
        Ok((column, value))
    }

    fn fill_key(&mut self, (column, order): &SortKey, fill: &ast::Fill) -> Result<FillKey> {
        let data_type = column.data_type();
        if !data_type.value_type().is_number() && !data_type.value_type().is_date_or_time() {
            bail!(InvalidWithFillExpression, "WITH FILL needs numbers, dates or times, not {data_type}");
        }
        // Truncating each step would bend the grid, and end it where a step is too small to show.
        if data_type.holds_bfloat16() {
            bail!(NotImplemented, "WITH FILL is not implemented for {data_type}; convert the key to Float32");
        }
        let mut constant = |written: &Option<ast::Expr>| {
            written.as_ref().map(|written| self.constant(written, "an argument of WITH FILL")).transpose()
        };
        let [from, to, step, staleness] =
            [constant(&fill.from)?, constant(&fill.to)?, constant(&fill.step)?, constant(&fill.staleness)?];
        let step = step.unwrap_or_else(|| Scalar::integer(if order.descending { -1 } else { 1 }));
        if !step.value.is_true() || (step.value.as_float() < Some(0.0)) != order.descending {
            bail!(
                InvalidWithFillExpression,
                "the step of WITH FILL must go the way of the order, which {} does not",
                step.to_literal()
            );
        }
        let limit = |limit: Scalar| {
            let converted = Expr::from(limit.clone()).cast(data_type)?.evaluate()?.value;
            if limit.value.as_float() < Some(0.0) && limit.data_type.is_number() && converted.as_float() > Some(0.0) {
                bail!(
                    InvalidWithFillExpression,
                    "a column of type {data_type} cannot be filled to {}",
                    limit.to_literal()
                );
            }
            Ok(converted)
        };
        let (from, to) = (from.map(limit).transpose()?, to.map(limit).transpose()?);
        if from.as_ref().zip(to.as_ref()).is_some_and(|(from, to)| if order.descending { from < to } else { from > to })
        {
            bail!(InvalidWithFillExpression, "WITH FILL cannot start beyond its end");
        }
        let moved = |distance: Scalar| {
            let distance = if data_type.value_type().is_decimal() {
                Expr::from(distance).cast(data_type)?
            } else {
                distance.into()
            };
            self.invoke("plus", [column.clone(), distance])?.cast(data_type)
        };
        Ok(FillKey {
            column: column.clone(),
            descending: order.descending,
            from,
            to,
            is_even: !matches!(step.data_type, DataType::Interval(unit) if unit >= IntervalUnit::Day),
            step: moved(step)?,
            staleness: staleness.map(moved).transpose()?,
        })
    }
}
