//! ORDER BY, LIMIT BY and LIMIT.

use base::settings::Limited;
use base::{Code, Result, bail, error};
use column::kernels::SortOrder;
use column::{DataType, Scalar, Value};
use expr::Expr;
use operators::Amount;
use syntax::ast;
use text::ToText;

use super::deferred::Clause;
use super::{Binder, BoundQuery, NamedExpr};
use crate::plan::{Plan, SortKey, Step};
use crate::row_order::depends_on_row_order;

/// The keys of ORDER BY and LIMIT BY.
#[derive(Default)]
pub struct Ordering {
    pub keys: Vec<SortKey>,
    /// The WITH FILL of each key.
    pub fills: Vec<Option<ast::Fill>>,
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
                error!(IllegalColumn, "{} would be sorted by the names of its values' types", value.data_type());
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

    pub(super) fn ordering(&mut self, select: &ast::Select, columns: &[NamedExpr]) -> Result<Ordering> {
        let mut ordering = Ordering::default();
        let all = || columns.iter().map(|column| column.expr.clone());
        if let Some(order_by) = &select.order_by {
            if order_by.all && columns.iter().any(|column| column.name.eq_ignore_ascii_case("all")) {
                let error = error!(BadArguments, "ORDER BY ALL could mean every column, or the one that is called so");
                return Err(error.at(order_by.keys[0].expr.span).with_hint("order by its position, or quote its name"));
            }
            for key in &order_by.keys {
                for value in if order_by.all { all().collect() } else { self.keys(&key.expr, columns)? } {
                    ordering.keys.push(self.sort_key(value, key)?);
                    ordering.fills.push(key.fill.as_deref().cloned());
                }
            }
        }
        ordering.limit_by = match select.limit_by.as_ref().map(|limit_by| &limit_by.keys[..]) {
            None => Vec::new(),
            Some([]) => all().flat_map(|column| self.outside_aggregates(&column)).collect(),
            Some(keys) => keys.iter().map(|key| self.keys(key, columns)).collect::<Result<Vec<_>>>()?.concat(),
        };
        Ok(ordering)
    }

    pub(super) fn order_and_limit(
        &mut self,
        bound: &mut BoundQuery,
        mut ordering: Ordering,
        select: &ast::Select,
    ) -> Result<()> {
        bound.share(ordering.expressions().cloned().collect(), ordering.expressions_mut());
        let varying = Vec::from_iter(ordering.keys.iter().filter(|key| key.0.as_constant().is_none()).cloned());
        // A top-N holds only the rows that it gives, so those are what its limit is on.
        let is_top = !varying.is_empty() && select.limit.is_some() && select.limit_by.is_none();
        if !varying.is_empty() {
            if !is_top {
                self.limit_size(&mut bound.plan, Limited::Sort, &[]);
            }
            bound.plan.push(Step::sort(varying));
        }
        // Without these clauses the columns wait, so that LIMIT stays next to the sort and makes it a top-N.
        if select.limit_by.is_some() || ordering.fills.iter().any(Option::is_some) {
            self.provide_columns(bound)?;
        }
        if let Some(limit_by) = &select.limit_by {
            let offset = self.amount(limit_by.offset.as_ref(), Amount::First(0))?;
            let count = self.amount(Some(&limit_by.limit), Amount::ALL)?;
            limit_each_group(&mut bound.plan, &ordering.limit_by, offset, count)?;
        }
        let interpolations = select.order_by.as_ref().and_then(|order_by| order_by.interpolate.as_deref());
        if ordering.fills.iter().any(Option::is_some) {
            self.fill(bound, &mut ordering, interpolations)?;
        } else if interpolations.is_some() {
            return Err(error!(SyntaxError, "INTERPOLATE needs a key WITH FILL").at(select.span));
        }
        if select.limit.is_some() || select.offset.is_some() {
            let offset = self.amount(select.offset.as_ref(), Amount::First(0))?;
            let count = self.amount(select.limit.as_ref(), Amount::ALL)?;
            let ties = Vec::from_iter(ordering.keys.into_iter().map(|key| key.0).filter(|_| select.with_ties));
            if select.with_ties && (ties.is_empty() || !matches!((offset, count), (Amount::First(_), Amount::First(_))))
            {
                bail!(BadArguments, "WITH TIES needs ORDER BY, and a limit that counts from the first row");
            }
            bound.plan.push(Step::Limit { offset, count, ties });
        }
        if is_top {
            self.limit_size(&mut bound.plan, Limited::Sort, &[]);
        }
        self.provide_columns(bound)
    }

    /// Adds the steps for the columns that depend on the order of the rows.
    fn provide_columns(&self, bound: &mut BoundQuery) -> Result<()> {
        let columns = bound.columns.iter_mut().map(|column| &mut column.expr);
        let waiting = columns.filter(|value| depends_on_row_order(&self.scope().inline_values(value)));
        self.provide(&mut bound.plan, waiting, Clause::after_windows("SELECT"))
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
        let unit = column::power_of_ten(amount.data_type.value_type().scale()) as f64;
        let number = amount.value.as_float().filter(|_| amount.data_type.value_type().is_number());
        match (&amount.value, number.map(|number| number / unit)) {
            (&Value::Int(count), Some(_)) if unit == 1.0 && count >= 0 => {
                Ok(Amount::First(count.try_into().unwrap_or(u64::MAX)))
            }
            (_, Some(count)) if count.fract() == 0.0 => {
                Ok(if count < 0.0 { Amount::Last(-count as u64) } else { Amount::First(count as u64) })
            }
            (_, Some(fraction @ 0.0..1.0)) => Ok(Amount::Fraction(fraction)),
            _ => Err(error!(
                InvalidLimitExpression,
                "a LIMIT or OFFSET must be a whole number or a share below 1, not {}",
                amount.to_literal()
            )
            .at(written.span)),
        }
    }
}

/// LIMIT BY. A negative offset or count goes by the last rows of each group.
fn limit_each_group(plan: &mut Plan, keys: &[Expr], offset: Amount, count: Amount) -> Result<()> {
    let step = |offset, count| Step::LimitBy { keys: keys.to_vec(), offset, count };
    let from_the_end = |plan: &mut Plan, step| {
        let position = plan.number_rows(Vec::new());
        plan.push(Step::sort(vec![(position.clone(), SortOrder { descending: true, nulls_first: false })]));
        plan.push(step);
        plan.push(Step::sort(vec![(position, SortOrder::ASCENDING)]));
    };
    match (offset, count) {
        (Amount::First(offset), Amount::First(count)) => plan.push(step(offset, count)),
        (Amount::Last(offset), Amount::Last(count)) => from_the_end(plan, step(offset, count)),
        (Amount::First(offset), Amount::Last(count)) => {
            plan.push(step(offset, u64::MAX));
            from_the_end(plan, step(0, count));
        }
        (Amount::Last(offset), Amount::First(count)) => {
            from_the_end(plan, step(offset, u64::MAX));
            plan.push(step(0, count));
        }
        _ => bail!(InvalidLimitExpression, "LIMIT BY takes only whole numbers"),
    }
    Ok(())
}
