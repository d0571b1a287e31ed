//! One SELECT, clause by clause.

use std::collections::HashSet;
use std::rc::Rc;

use base::settings::{GroupByOverflowMode, Limited, TotalsMode};
use base::{Result, bail, error};
use expr::Expr;
use syntax::ast::{self, FromStep, GroupKeys, JoinConstraint, WithItem};

use super::deferred::{Clause, Deferred, DeferredKind};
use super::scope::NamedQuery;
use super::tables::BoundFrom;
use super::totals::add_totals;
use super::{Binder, BoundQuery, NamedExpr, replacements};
use crate::plan::{Plan, Step};
use crate::row_order::depends_on_row_order;

impl Binder<'_> {
    /// Binds in the present scope, which is the SELECT's own.
    pub(super) fn select(&mut self, select: &ast::Select) -> Result<BoundQuery> {
        let spelled_out = replacements::spell_out(select);
        let select = spelled_out.as_ref().unwrap_or(select);
        self.declare_with(select)?;
        self.scope_mut().collect_aliases(clauses(select));
        self.inherit_aliases();
        self.scope_mut().windows.clone_from(&select.windows);

        let mut prewhere = select.prewhere.as_ref();
        let mut from = self.from(select.from.as_ref(), &mut prewhere)?;
        if tells_equal_columns_apart(select) {
            from.separate_equal_columns();
        }
        // Subtotals put defaults in place of keys, which a constant could not take.
        if select.with_totals || has_subtotals(select) {
            from.materialize();
        }
        let BoundFrom { mut plan, tables, mut totals } = from;
        self.scope_mut().tables = tables;
        for (condition, clause) in [(prewhere, "PREWHERE"), (select.filter.as_ref(), "WHERE")] {
            let condition = condition.map(|condition| self.condition(condition)).transpose()?;
            self.filter(&mut plan, condition, Clause::before_windows(clause))?;
            self.provide(&mut plan, &mut self.aggregates_named(), Clause::before_windows(clause))?;
        }

        if has_subtotals(select) {
            self.scope_mut().keeps_calls = true;
            self.scope_mut().aliases.bound.retain(|_, bound| bound.as_constant().is_some());
        }
        let grouping = select.group_by.as_ref().map(|group_by| self.grouping(group_by, select)).transpose()?;
        self.scope_mut().elements.clear();
        let mut columns = self.select_list(&select.columns)?;
        let redefined = self.redefined(&select.columns, &columns);
        let mut having = select.having.as_ref().map(|having| self.condition(having)).transpose()?;
        let qualify = select.qualify.as_ref().map(|qualify| self.condition(qualify)).transpose()?;
        let mut ordering = self.ordering(select, &columns)?;
        self.check_repeated_aliases()?;

        // An aggregate or `arrayJoin` changes the number of rows even if a call around it was folded to a constant.
        let is_aggregating = grouping.is_some() || !self.aggregates_named().is_empty();
        let mut elements = std::mem::take(&mut self.scope_mut().elements);
        elements.retain(|_| !is_aggregating);
        let later =
            columns.iter().map(|column| &column.expr).chain(&having).chain(&qualify).chain(ordering.expressions());
        let used = Vec::from_iter(self.deferred_in(later.chain(&elements)).into_iter().cloned());
        if is_aggregating {
            self.aggregate(&mut plan, grouping.unwrap_or_default(), &used)?;
            self.provide(&mut plan, &mut having, Clause::before_windows("HAVING"))?;
            totals = select.with_totals.then(|| add_totals(&mut plan, self.counted_in_totals(&having)?)).transpose()?;
            plan = plan.filtered(having.map_or_else(Vec::new, |having| having.conjuncts()));
        } else if select.with_totals {
            bail!(NotImplemented, "WITH TOTALS needs GROUP BY or an aggregate function");
        } else {
            self.filter(&mut plan, having, Clause::before_windows("HAVING"))?;
        }

        self.provide_windows(&mut plan, &used)?;
        if let Some(totals) = &mut totals {
            self.define_windows(totals, &mut plan, &used)?;
        }
        // A function such as `rowNumberInAllBlocks` must see the rows in their final order, so it is left for later.
        let is_ready = |value: &&mut Expr| select.distinct || !depends_on_row_order(&self.scope().inline_values(value));
        let later = columns.iter_mut().map(|column| &mut column.expr).filter(is_ready);
        self.provide(
            &mut plan,
            later.chain(ordering.expressions_mut()).chain(&mut elements),
            Clause::after_windows("SELECT"),
        )?;
        self.filter(&mut plan, qualify, Clause::after_windows("QUALIFY"))?;
        let mut bound = BoundQuery { plan, columns, totals, redefined };
        if select.distinct {
            bound.share(bound.values(), ordering.expressions_mut());
            bound.plan.push(Step::distinct(bound.values()));
            let values = bound.values();
            self.limit_size(&mut bound.plan, Limited::Distinct, &values);
        }
        self.order_and_limit(&mut bound, ordering, select)?;
        Ok(bound)
    }

    /// The condition on the groups that WITH TOTALS counts.
    fn counted_in_totals(&self, having: &Option<Expr>) -> Result<Option<Expr>> {
        let limit = self.settings.size_limit(Limited::GroupBy);
        let may_drop_rows = limit.is_some_and(|limit| limit.mode == GroupByOverflowMode::Any);
        match self.settings.totals_mode {
            TotalsMode::AfterHavingExclusive => Ok(having.clone()),
            _ if may_drop_rows => {
                bail!(NotImplemented, "this totals_mode is not implemented with group_by_overflow_mode = 'any'")
            }
            TotalsMode::BeforeHaving => Ok(None),
            TotalsMode::AfterHavingInclusive | TotalsMode::AfterHavingAuto => Ok(having.clone()),
        }
    }

    fn aggregates_named(&self) -> Vec<Expr> {
        let deferred = self.scope().deferred.iter();
        let aggregates =
            deferred.filter(|deferred| matches!(deferred.kind, DeferredKind::Aggregate(_) | DeferredKind::Grouping(_)));
        aggregates.map(|aggregate| aggregate.slot.expr()).collect()
    }

    /// All windows see the same rows: those before QUALIFY, and before any `arrayJoin` that none of them reads.
    fn provide_windows(&self, plan: &mut Plan, used: &[Deferred]) -> Result<()> {
        let windows = used.iter().filter(|deferred| matches!(deferred.kind, DeferredKind::Window(_)));
        let mut inputs = Vec::from_iter(windows.clone().flat_map(|window| window.kind.inputs()));
        self.provide(plan, &mut inputs, Clause::before_windows("another window function"))?;
        self.provide(
            plan,
            &mut Vec::from_iter(windows.map(|window| window.slot.expr())),
            Clause::after_windows("SELECT"),
        )
    }

    /// The WITH of the first operand of a UNION counts as written in each, so its aliases hide their columns too.
    fn inherit_aliases(&mut self) {
        let Some((own, outer)) = self.scopes.split_last_mut() else { return };
        for scope in outer.iter().rev().take_while(|scope| scope.is_set_operation) {
            for (name, definition) in &scope.aliases.definitions {
                own.aliases.definitions.entry(name.clone()).or_insert_with(|| definition.clone());
            }
        }
    }

    pub(super) fn declare_with(&mut self, select: &ast::Select) -> Result<()> {
        for item in &select.with {
            match item {
                WithItem::Expr(expr) => self.scope_mut().collect_aliases([expr]),
                // The UNION that this query begins has declared it already.
                WithItem::Query { name, query, .. } if self.is_declared_for_all_operands(name, query) => {}
                WithItem::Query { name, columns, query } => {
                    let query = NamedQuery::Written {
                        query: Rc::new(query.clone()),
                        columns: columns.clone(),
                        is_recursive: select.recursive,
                    };
                    if self.scope_mut().queries.insert(name.text.clone(), query).is_some() {
                        let error = error!(MultipleExpressionsForAlias, "WITH names two queries `{}`", name.text);
                        return Err(error.at(name.span));
                    }
                }
            }
        }
        Ok(())
    }

    fn is_declared_for_all_operands(&self, name: &ast::Name, written: &ast::Query) -> bool {
        let operations = self.scopes.iter().rev().skip(1).take_while(|scope| scope.is_set_operation);
        let mut declared = operations.filter_map(|scope| scope.queries.get(&name.text));
        declared.any(|named| matches!(named, NamedQuery::Written { query, .. } if **query == *written))
    }

    pub(super) fn select_list(&mut self, items: &[ast::Expr]) -> Result<Vec<NamedExpr>> {
        self.scope().named_subqueries.set(0);
        let columns = items.iter().map(|item| self.result_columns(item)).collect::<Result<Vec<_>>>()?.concat();
        if columns.is_empty() {
            bail!(EmptyListOfColumnsQueried, "the query selects no columns");
        }
        Ok(columns)
    }

    /// See [`BoundQuery::redefined`].
    fn redefined(&self, items: &[ast::Expr], columns: &[NamedExpr]) -> Vec<usize> {
        let aliases = HashSet::<&String>::from_iter(items.iter().flat_map(|item| &item.alias).map(|alias| &alias.text));
        let is_redefined = |column: &NamedExpr| {
            let meaning = self.scope().aliases.bound.get(&column.name).filter(|_| aliases.contains(&column.name));
            meaning.is_some_and(|meaning| *meaning != column.expr)
        };
        (0..columns.len()).filter(|&position| is_redefined(&columns[position])).collect()
    }

    /// The conditions that need no step of their own go first, so that those steps see fewer rows.
    fn filter(&self, plan: &mut Plan, condition: Option<Expr>, clause: Clause) -> Result<()> {
        let Some(condition) = condition else { return Ok(()) };
        let is_plain = |condition: &Expr| {
            !condition.can_fail() && !clause.allows_windows && self.deferred_in([condition]).is_empty()
        };
        let (mut early, mut late): (Vec<Expr>, Vec<Expr>) = match self.deferred_in([&condition]).is_empty() {
            true => (condition.conjuncts(), Vec::new()),
            false => condition.conjuncts().into_iter().partition(is_plain),
        };
        for conditions in [&mut early, &mut late] {
            self.provide(plan, &mut *conditions, clause)?;
            *plan = plan.take().filtered(std::mem::take(conditions));
        }
        Ok(())
    }

    fn check_repeated_aliases(&mut self) -> Result<()> {
        for definition in std::mem::take(&mut self.scope_mut().aliases.repeated) {
            let Some(alias) = &definition.alias else { continue };
            let Some(first) = self.scope().aliases.available(&alias.text) else { continue };
            let first = self.aliased(&alias.text, &first)?;
            self.aliases().being_bound.push(alias.text.clone());
            let again = self.unaliased(&definition);
            self.aliases().being_bound.pop();
            if again? != self.scope().inline_values(&first) {
                return Err(error!(
                    MultipleExpressionsForAlias,
                    "the alias `{}` is given to two different expressions", alias.text
                )
                .at(alias.span));
            }
        }
        Ok(())
    }
}

impl BoundQuery {
    /// Computes `values` once, for the result's columns and for `others` to share.
    pub(super) fn share<'e>(&mut self, values: Vec<Expr>, others: impl IntoIterator<Item = &'e mut Expr>) {
        let mut computed = values.clone();
        self.plan.materialize(computed.iter_mut().filter(|value| value.as_constant().is_none()));
        if let Some(totals) = &mut self.totals {
            totals.define(computed.iter().zip(&values));
        }
        let by_value: std::collections::HashMap<Expr, Expr> = values.into_iter().zip(computed).collect();
        let reuse = |expr: &mut Expr| *expr = expr.replace(&mut |part| by_value.get(part).cloned());
        self.columns.iter_mut().for_each(|column| reuse(&mut column.expr));
        others.into_iter().for_each(reuse);
    }
}

fn has_subtotals(select: &ast::Select) -> bool {
    select.group_by.iter().any(|group_by| group_by.subtotals.is_some() || matches!(group_by.keys, GroupKeys::Sets(_)))
}

/// Subtotals and WITH FILL change some columns and not others, and `arrayJoin` of two columns gives every pair.
fn tells_equal_columns_apart(select: &ast::Select) -> bool {
    let has_fill = select.order_by.iter().flat_map(|order_by| &order_by.keys).any(|key| key.fill.is_some());
    let named = select.with.iter().filter_map(|item| if let WithItem::Expr(expr) = item { Some(expr) } else { None });
    let calls =
        clauses(select).into_iter().chain(named).flat_map(ast::Expr::descendants).filter_map(ast::Expr::as_call);
    let array_joins = calls.filter(|call| ["arrayjoin", "unnest"].contains(&&*call.name.text.to_ascii_lowercase()));
    has_subtotals(select) || has_fill || array_joins.count() > 1
}

/// The expressions in which an alias may be defined.
fn clauses(select: &ast::Select) -> Vec<&ast::Expr> {
    let mut clauses = Vec::from_iter(&select.columns);
    clauses.extend(
        [&select.prewhere, &select.filter, &select.having, &select.qualify, &select.limit, &select.offset]
            .into_iter()
            .flatten(),
    );
    match select.group_by.as_ref().map(|group_by| &group_by.keys) {
        Some(GroupKeys::List(keys)) => clauses.extend(keys),
        Some(GroupKeys::Sets(sets)) => clauses.extend(sets.iter().flatten()),
        _ => {}
    }
    clauses.extend(select.order_by.iter().flat_map(|order_by| &order_by.keys).map(|key| &key.expr));
    clauses.extend(select.limit_by.iter().flat_map(|limit_by| &limit_by.keys));
    clauses.extend(select.from.iter().flat_map(|from| function_arguments(&from.first)));
    for step in select.from.iter().flat_map(|from| &from.steps) {
        match step {
            FromStep::Join(join) => {
                clauses.extend(function_arguments(&join.table));
                if let JoinConstraint::On(condition) = &join.constraint {
                    clauses.push(condition);
                }
            }
            // The alias of the array itself names its element, and is a column.
            FromStep::ArrayJoin(array_join) => clauses.extend(
                array_join.arrays.iter().filter(|array| array.as_call().is_some()).flat_map(ast::Expr::children),
            ),
        }
    }
    clauses
}

fn function_arguments(table: &ast::TableExpr) -> &[ast::Expr] {
    if let ast::TableSource::Function(function) = &table.source { &function.arguments } else { &[] }
}
