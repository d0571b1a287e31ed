//! ORDER BY with its filling, LIMIT BY and LIMIT.

use base::{Code, Result, bail, error};
use column::kernels::SortOrder;
use column::time::IntervalUnit;
use column::{DataType, Scalar, Value};
use expr::Expr;
use operators::Amount;
use syntax::ast;

use super::scope::Tables;
use super::{Binder, Bound, Named};
use crate::plan::{Fill, FillKey, SortKey, Step};

/// The keys of ORDER BY and LIMIT BY.
#[derive(Default)]
pub struct Ordering {
    keys: Vec<SortKey>,
    /// The WITH FILL of each key.
    fills: Vec<Option<ast::Fill>>,
    limit_by: Vec<Expr>,
}

impl Ordering {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.keys.iter().map(|key| &key.0).chain(&self.limit_by)
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.keys.iter_mut().map(|key| &mut key.0).chain(&mut self.limit_by)
    }
}

impl Binder<'_> {
    pub(super) fn sort_key(&self, value: Expr, written: &ast::OrderKey) -> Result<SortKey> {
        if value.data_type().holds(&DataType::is_mixed) && !self.settings.allow_suspicious_types_in_order_by {
            let error =
                base::error!(IllegalColumn, "{} would be sorted by the names of its values' types", value.data_type());
            let hint = "cast it to one type, as in x::Float64, or set allow_suspicious_types_in_order_by = 1";
            return Err(error.at(written.expr.span).with_hint(hint));
        }
        let value = match &written.collation {
            Some(locale) => self.invoke("collationKey", [value, Scalar::string(&**locale).into()]),
            None => Ok(value),
        };
        let order = SortOrder { descending: written.descending, nulls_first: written.nulls_first.unwrap_or(false) };
        Ok((value.map_err(|error| error.at(written.expr.span))?, order))
    }

    pub(super) fn ordering(&mut self, select: &ast::Select, columns: &[Named]) -> Result<Ordering> {
        let mut ordering = Ordering::default();
        let all = || columns.iter().map(|column| column.expr.clone());
        for (order_by, key) in
            select.order_by.iter().flat_map(|order_by| order_by.keys.iter().map(move |key| (order_by, key)))
        {
            for value in if order_by.all { all().collect() } else { self.keys(&key.expr, columns)? } {
                ordering.keys.push(self.sort_key(value, key)?);
                ordering.fills.push(key.fill.as_deref().cloned());
            }
        }
        match select.limit_by.as_ref().map(|limit_by| &limit_by.keys[..]) {
            Some([]) => ordering.limit_by = all().flat_map(|column| self.outside_aggregates(&column)).collect(),
            keys => {
                ordering.limit_by =
                    keys.into_iter().flatten().map(|key| self.keys(key, columns)).collect::<Result<Vec<_>>>()?.concat()
            }
        }
        Ok(ordering)
    }

    pub(super) fn order_and_limit(
        &mut self,
        bound: &mut Bound,
        mut ordering: Ordering,
        select: &ast::Select,
    ) -> Result<()> {
        bound.share(ordering.expressions().cloned().collect(), ordering.expressions_mut());
        let varying = Vec::from_iter(ordering.keys.iter().filter(|key| key.0.as_constant().is_none()).cloned());
        if !varying.is_empty() {
            bound.plan.push(Step::sort(varying));
        }
        if let Some(limit_by) = &select.limit_by {
            let (Amount::First(offset), Amount::First(count)) = (
                self.amount(limit_by.offset.as_ref(), Amount::First(0))?,
                self.amount(Some(&limit_by.limit), Amount::ALL)?,
            ) else {
                bail!(NotImplemented, "LIMIT BY takes only whole numbers that are not negative");
            };
            bound.plan.push(Step::LimitBy { keys: ordering.limit_by.clone(), offset, count });
        }
        if ordering.fills.iter().any(Option::is_some) {
            self.fill(
                bound,
                &mut ordering,
                select.order_by.as_ref().and_then(|order_by| order_by.interpolate.as_deref()),
            )?;
        }
        if select.limit.is_some() || select.offset.is_some() {
            let (offset, count) = (
                self.amount(select.offset.as_ref(), Amount::First(0))?,
                self.amount(select.limit.as_ref(), Amount::ALL)?,
            );
            let ties = Vec::from_iter(ordering.keys.into_iter().map(|key| key.0).filter(|_| select.with_ties));
            if select.with_ties && (ties.is_empty() || !matches!((offset, count), (Amount::First(_), Amount::First(_))))
            {
                bail!(BadArguments, "WITH TIES needs ORDER BY, and a limit that counts from the first row");
            }
            bound.plan.push(Step::Limit { offset, count, ties });
        }
        Ok(())
    }

    fn amount(&mut self, written: Option<&ast::Expr>, default: Amount) -> Result<Amount> {
        let Some(written) = written else { return Ok(default) };
        let invalid = |error: base::Error| {
            if error.code() == Code::BadArguments { error.with_code(Code::InvalidLimitExpression) } else { error }
        };
        if self.expression(written).is_ok_and(|amount| self.scope().inline_values(&amount).is_volatile()) {
            return Err(error!(InvalidLimitExpression, "a LIMIT or OFFSET must be constant").at(written.span));
        }
        let amount = self.constant(written, "a LIMIT or OFFSET").map_err(invalid)?;
        let unit = column::text::power_of_ten(amount.data_type.value_type().scale()) as f64;
        match (
            &amount.value,
            amount.value.as_float().filter(|_| amount.data_type.value_type().is_number()).map(|number| number / unit),
        ) {
            (&Value::Int(count), Some(_)) if unit == 1.0 && count >= 0 => {
                Ok(Amount::First(count.try_into().unwrap_or(u64::MAX)))
            }
            (_, Some(count)) if count.fract() == 0.0 => {
                Ok(if count < 0.0 { Amount::Last(-count as u64) } else { Amount::First(count as u64) })
            }
            (_, Some(share @ 0.0..1.0)) => Ok(Amount::Share(share)),
            _ => Err(error!(
                InvalidLimitExpression,
                "a LIMIT or OFFSET must be a whole number or a share below 1, not {amount}"
            )
            .at(written.span)),
        }
    }

    fn fill(
        &mut self,
        bound: &mut Bound,
        ordering: &mut Ordering,
        interpolations: Option<&[ast::Interpolation]>,
    ) -> Result<()> {
        // A filled row has defaults, and not constants or values that are computed from its keys.
        let all = bound.columns.iter_mut().map(|column| &mut column.expr).chain(ordering.expressions_mut());
        bound.plan.materialize(all);

        let first = ordering.fills.iter().position(Option::is_some).unwrap_or(0);
        let prefix = Vec::from_iter(ordering.keys[..first].iter().map(|key| key.0.clone()));
        let keys = ordering
            .keys
            .iter()
            .zip(&ordering.fills)
            .filter_map(|(key, fill)| Some(self.fill_key(key, fill.as_ref()?)))
            .collect::<Result<Vec<_>>>()?;
        let is_key = |expr: &Expr| ordering.keys.iter().any(|key| key.0 == *expr);
        let interpolations = match interpolations {
            None => Vec::new(),
            Some([]) => {
                bound.values().into_iter().filter(|value| !is_key(value)).map(|value| (value.clone(), value)).collect()
            }
            Some(written) => self.in_scope(self.scopes.len(), |binder| {
                binder.scope_mut().tables = Tables::new(bound.columns.clone(), &[]);
                let interpolation = |written: &ast::Interpolation| {
                    let column = binder.identifier(std::slice::from_ref(&written.column), written.column.span)?;
                    if is_key(&column) || !bound.values().contains(&column) {
                        return Err(error!(
                            InvalidWithFillExpression,
                            "only a selected column that is not filled can be interpolated"
                        )
                        .at(written.column.span));
                    }
                    let value = written.value.as_ref().map_or(Ok(column.clone()), |value| binder.expression(value))?;
                    if !bound.plan.can_compute(&value) {
                        let error = error!(NotAnAggregate, "INTERPOLATE can use only the columns of the result");
                        return Err(error.at(written.column.span));
                    }
                    Ok((column.clone(), value.cast(column.data_type())?))
                };
                written.iter().map(interpolation).collect()
            })?,
        };
        bound.plan.push(Step::Fill(Fill { prefix, keys, interpolations }));
        Ok(())
    }

    fn fill_key(&mut self, (column, order): &SortKey, fill: &ast::Fill) -> Result<FillKey> {
        let data_type = column.data_type();
        if !data_type.value_type().is_number() && !data_type.value_type().is_date_or_time() {
            bail!(InvalidWithFillExpression, "WITH FILL needs numbers, dates or times, not {data_type}");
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
                "the step of WITH FILL must go the way of the order, which {step} does not"
            );
        }
        let limit = |limit: Scalar| {
            let converted = Expr::from(limit.clone()).cast(data_type)?.evaluate()?.value;
            if limit.value.as_float() < Some(0.0) && limit.data_type.is_number() && converted.as_float() > Some(0.0) {
                bail!(InvalidWithFillExpression, "a column of type {data_type} cannot be filled to {limit}");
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
