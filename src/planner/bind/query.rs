//! Whole queries: a SELECT, or UNION, INTERSECT and EXCEPT of others.

use std::mem::take;
use std::rc::Rc;

use base::settings::Limited;
use base::settings::SetMode;
use base::{Result, bail, error};
use column::kernels::SortOrder;
use column::{DataType, general_type};
use expr::Expr;
use operators::Amount;
use operators::join::{JoinKind, Matches};
use syntax::ast::{self, SetOperator, SetQuantifier};

use super::{Binder, BoundQuery, NamedExpr};
use crate::plan::{Join, Plan, Slot, Step};

/// A CTE is bound anew for each use, so a short query can stand for an enormous one.
const MAX_QUERIES: usize = 20_000;

impl Binder<'_> {
    pub(super) fn query(&mut self, query: &ast::Query) -> Result<BoundQuery> {
        self.query_within(self.scopes.len(), query)
    }

    /// Binds a query that sees only the first `visible` scopes.
    pub(super) fn query_within(&mut self, visible: usize, query: &ast::Query) -> Result<BoundQuery> {
        self.in_scope(visible, |binder| {
            binder.apply_settings(&query.last_select().settings)?;
            let limit = binder.take_limit();
            let mut bound =
                match binder.catalog.remote_query(query, &binder.settings, &|name| binder.is_defined(name))? {
                    Some(result) => super::from::scan(result, String::new()),
                    None => binder.query_body(query)?,
                };
            if let Some(limit) = limit {
                bound.plan.push(limit);
            }
            Ok(bound)
        })
    }

    /// Whether a query around the present one has an alias or a named query of this name.
    fn is_defined(&self, name: &str) -> bool {
        self.scopes.iter().any(|scope| {
            scope.aliases.definitions.contains_key(name)
                || scope.borrowed_aliases.contains_key(name)
                || scope.queries.contains_key(name)
        })
    }

    /// The step that the settings `limit` and `offset` ask for. They are for one query, and not for those inside it.
    pub(super) fn take_limit(&mut self) -> Option<Step> {
        if (self.settings.limit, self.settings.offset) == (0, 0) {
            return None;
        }
        let settings = Rc::make_mut(&mut self.settings);
        let limit = take(&mut settings.limit);
        let offset = take(&mut settings.offset);
        let count = if limit == 0 { Amount::ALL } else { Amount::First(limit) };
        Some(Step::Limit { offset: Amount::First(offset), count, ties: Vec::new() })
    }

    /// Binds in the present scope, which is the query's own and has the SETTINGS at its end.
    fn query_body(&mut self, query: &ast::Query) -> Result<BoundQuery> {
        self.queries += 1;
        if self.queries > MAX_QUERIES {
            bail!(TooBigAst, "with its CTEs and views spelled out, the statement has more than {MAX_QUERIES} queries");
        }
        self.context.check()?;
        let operation = match query {
            ast::Query::Select(select) => return self.select(select),
            ast::Query::SetOperation(operation) => operation,
        };
        self.declare_with(query.first_select())?;
        self.scope_mut().is_set_operation = true;
        let last = operation.operands.len() - 1;
        let mut operands =
            operation.operands[..last].iter().map(|operand| self.query(operand)).collect::<Result<Vec<_>>>()?;
        operands.push(self.in_scope(self.scopes.len(), |binder| binder.query_body(&operation.operands[last]))?);
        self.set_operation(operation, operands).map_err(|error| error.at(operation.span))
    }

    pub(super) fn is_distinct(&self, operation: &ast::SetOperation) -> Result<bool> {
        let default = match operation.operator {
            SetOperator::Union => self.settings.union_default_mode,
            SetOperator::Intersect => self.settings.intersect_default_mode,
            SetOperator::Except => self.settings.except_default_mode,
        };
        match (operation.quantifier, default) {
            (Some(quantifier), _) => Ok(quantifier == SetQuantifier::Distinct),
            (None, SetMode::Unspecified) => {
                let error = error!(ExpectedAllOrDistinct, "expected ALL or DISTINCT after the operator");
                Err(error.with_hint(
                    "standard SQL means DISTINCT; SET union_default_mode = 'DISTINCT' makes that the default",
                ))
            }
            (None, default) => Ok(default == SetMode::Distinct),
        }
    }

    fn set_operation(&self, operation: &ast::SetOperation, mut operands: Vec<BoundQuery>) -> Result<BoundQuery> {
        let is_distinct = self.is_distinct(operation)?;
        let is_union = operation.operator == SetOperator::Union;
        let types = common_types(&operands, self.settings.use_variant_as_common_type)?;
        operands.iter_mut().try_for_each(|operand| operand.cast_to(&types))?;
        if is_union {
            let mut all = union(operands);
            if is_distinct {
                all.plan.push(Step::distinct(all.values()));
                self.limit_size(&mut all.plan, Limited::Distinct, &[]);
            }
            return Ok(all);
        }
        let mut left = operands.remove(0);
        left.totals = None;
        for mut right in operands {
            let left_keys = left.keys_of_rows(is_distinct);
            let right_keys = right.keys_of_rows(is_distinct);
            let conditions =
                left_keys.into_iter().zip(right_keys).map(|(left, right)| left.is_same_as(right)).collect();
            let is_except = operation.operator == SetOperator::Except;
            let kind = JoinKind { gives_matches: !is_except, ..JoinKind::left(is_except, Matches::First) };
            left.plan = Join { takes_any_match: true, ..Join::new(kind, conditions) }.of(left.plan, right.plan);
        }
        if is_distinct {
            self.limit_size(&mut left.plan, Limited::Distinct, &[]);
        }
        Ok(left)
    }
}

pub(super) fn common_types(operands: &[BoundQuery], allows_variant: bool) -> Result<Vec<DataType>> {
    let width = operands[0].columns.len();
    if let Some(other) = operands.iter().find(|operand| operand.columns.len() != width) {
        bail!(TypeMismatch, "queries of {width} and {} columns cannot be combined", other.columns.len());
    }
    (0..width)
        .map(|index| {
            general_type(
                &Vec::from_iter(operands.iter().map(|operand| operand.columns[index].expr.data_type())),
                allows_variant,
            )
        })
        .collect()
}

/// The operands' columns must be of the same types.
pub(super) fn union(mut operands: Vec<BoundQuery>) -> BoundQuery {
    let slots = Vec::from_iter(
        operands[0].columns.iter().map(|column| Slot::new(&*column.name, column.expr.data_type().clone())),
    );
    let columns = Vec::from_iter(slots.iter().map(NamedExpr::from));
    let totals = operands.iter_mut().find_map(|operand| {
        let mut totals = operand.totals.take()?;
        totals.define(columns.iter().zip(&operand.columns).map(|(column, value)| (&column.expr, &value.expr)));
        Some(totals)
    });
    let values = operands.iter().map(BoundQuery::values).collect();
    let step = Step::Union { columns: slots, values, is_in_turn: false };
    let redefined = take(&mut operands[0].redefined);
    let plan = Plan::new(step, operands.into_iter().map(|operand| operand.plan).collect());
    BoundQuery { plan, columns, totals, redefined }
}

impl BoundQuery {
    pub(super) fn cast_to(&mut self, types: &[DataType]) -> Result<()> {
        self.columns
            .iter_mut()
            .zip(types)
            .try_for_each(|(column, data_type)| column.expr.clone().widen(data_type).map(|expr| column.expr = expr))
    }

    /// Makes the rows distinct, by dropping repeats or else by numbering them, and gives what tells them apart.
    fn keys_of_rows(&mut self, drops_repeats: bool) -> Vec<Expr> {
        self.plan.materialize(self.columns.iter_mut().map(|column| &mut column.expr));
        let mut keys = self.values();
        if drops_repeats {
            self.plan.push(Step::distinct(keys.clone()));
            return keys;
        }
        self.plan.push(Step::sort(keys.iter().map(|key| (key.clone(), SortOrder::ASCENDING)).collect()));
        keys.push(self.plan.number_rows(keys.clone()));
        keys
    }
}
