//! Resolving the names and types of a query, and making its first plan.
//!
//! Every clause is bound over the columns of FROM. Some expressions need a step of their own: an aggregate, a window
//! function, `arrayJoin` or a correlated subquery. Each is bound as a new column that is [deferred]: its step
//! is added when a clause first needs that column. This is what lets an alias be used anywhere in its query.

mod aggregate;
mod array_join;
mod asterisk;
mod branches;
mod call;
mod decorrelate;
mod deferred;
mod derivative;
mod domain;
mod expression;
mod fill;
mod format_row;
mod from;
mod habits;
mod identifier;
mod injective;
mod join;
mod membership;
mod optional_groups;
mod order;
mod prewhere;
mod query;
mod recursive;
mod replacements;
mod reshape;
mod sample;
mod scope;
mod select;
mod sources;
mod subquery;
mod tables;
mod text_index;
mod totals;
mod window;

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use base::settings::Limited;
use base::{Result, Settings, bail};
use column::{Field, Scalar};
use expr::{ColumnId, Evaluator, Expr, Registry, Set};
use pipeline::QueryContext;
use scope::Scope;
use sources::Sources;
use syntax::ast;
use tables::Tables;
use totals::BoundTotals;

use crate::optimize::optimize;
use crate::plan::{Plan, Slot, Step, substitute};
use crate::{AliasColumns, Catalog, Planner, QueryPlan, TotalsRow};

/// The depth that a query may have once its aliases, views and functions are spelled out.
const MAX_DEPTH: usize = 4 * syntax::MAX_DEPTH;

pub struct Binder<'a> {
    catalog: &'a dyn Catalog,
    registry: &'static Registry,
    context: &'a QueryContext,
    settings: Rc<Settings>,
    /// One for each enclosing query, the innermost last. There is always one.
    scopes: Vec<Scope>,
    /// The arguments of the view that is being expanded.
    view_parameters: HashMap<String, Scalar>,
    /// The IN subqueries so far, each after those that it uses itself.
    sets: Vec<(Arc<Set>, BoundQuery)>,
    sources: Sources,
    /// The text indexes of the tables so far, each with its bound key.
    text_indexes: Vec<(Expr, crate::TextIndex)>,
    /// How deep binding has recursed. Aliases and views make this deeper than the syntax tree.
    depth: usize,
    /// How many queries have been bound. A CTE counts once for each use.
    queries: usize,
}

/// A query's plan, and its result in terms of that plan's output.
#[derive(Clone)]
struct BoundQuery {
    plan: Plan,
    columns: Vec<NamedExpr>,
    totals: Option<BoundTotals>,
    /// The positions of the columns that `*` gave under a name which the query also gives as an alias.
    redefined: Vec<usize>,
}

#[derive(Clone)]
struct NamedExpr {
    name: String,
    expr: Expr,
}

impl From<&Slot> for NamedExpr {
    fn from(slot: &Slot) -> Self {
        Self { name: slot.name.to_string(), expr: slot.expr() }
    }
}

impl BoundQuery {
    /// All columns of the plan's output.
    fn of_plan(plan: Plan) -> Self {
        let columns = plan.output.iter().map(NamedExpr::from).collect();
        Self::new(plan, columns)
    }

    fn new(plan: Plan, columns: Vec<NamedExpr>) -> Self {
        Self { plan, columns, totals: None, redefined: Vec::new() }
    }

    fn values(&self) -> Vec<Expr> {
        self.columns.iter().map(|column| column.expr.clone()).collect()
    }
}

/// Applies a SET statement or a SETTINGS clause.
pub fn apply_settings(settings: &mut Settings, changes: &[ast::Setting]) -> Result<()> {
    for ast::Setting { name, value } in changes {
        let outcome = match value {
            Some(value) => settings.set(&name.text, &setting_text(value)),
            None => settings.reset(&name.text),
        };
        outcome.map_err(|error| error.at(name.span))?;
    }
    Ok(())
}

/// A setting's value as a flag would spell it.
pub fn setting_text(value: &ast::Expr) -> String {
    match value.as_literal() {
        Some(ast::Literal::String(text)) => String::from_utf8_lossy(text).into_owned(),
        Some(ast::Literal::Float(number)) => number.to_string(),
        _ => value.to_string(),
    }
}

impl<'a> Binder<'a> {
    pub fn new(planner: &Planner<'a>) -> Self {
        let mut binder = Self::for_result(planner);
        binder.take_limit();
        binder
    }

    /// See [`Planner::plan_result`].
    pub fn for_result(planner: &Planner<'a>) -> Self {
        Self {
            catalog: planner.catalog,
            registry: planner.registry,
            context: planner.context,
            settings: Rc::new(planner.settings.clone()),
            scopes: vec![Scope::default()],
            view_parameters: HashMap::new(),
            sets: Vec::new(),
            sources: Sources::default(),
            text_indexes: Vec::new(),
            depth: 0,
            queries: 0,
        }
    }

    pub fn plan(&mut self, query: &ast::Query) -> Result<QueryPlan> {
        let bound = self.query(query)?;
        self.finish(bound)
    }

    /// Adds the subqueries of the sets that `bound` uses, and optimizes it all.
    fn finish(&self, bound: BoundQuery) -> Result<QueryPlan> {
        let mut columns = bound.values();
        let header =
            bound.columns.iter().map(|column| Field::new(&column.name, column.expr.data_type().clone())).collect();
        let totals = bound.totals.map(|totals| {
            let projection = Evaluator::new(
                &Vec::from_iter(columns.iter().map(|column| totals.value_of(column))),
                &totals.aggregates,
            )?;
            Ok(TotalsRow { aggregates: totals.results, projection })
        });
        let plan = self.with_sets(bound.plan, &columns);
        crate::comparisons::report(&plan, &columns);
        let plan = optimize(plan, &mut columns, self.registry, &self.settings);
        crate::optimize::expect_projections(&plan, &self.settings)?;
        Ok(QueryPlan { plan, columns, header, totals: totals.transpose()?, settings: (*self.settings).clone() })
    }

    fn with_sets(&self, mut plan: Plan, columns: &[Expr]) -> Plan {
        let mut used = Vec::from_iter(columns.iter().flat_map(Expr::sets));
        let note_sets = |plan: &Plan, used: &mut Vec<Arc<Set>>| {
            plan.walk(&mut |plan| used.extend(plan.step.expressions().into_iter().flat_map(Expr::sets)))
        };
        if !self.sets.is_empty() {
            note_sets(&plan, &mut used);
        }
        // Backwards, since the subquery of a set can use only earlier sets, and those must be filled before it.
        for (set, members) in self.sets.iter().rev() {
            if !set.is_filled() && used.iter().any(|used| Arc::ptr_eq(used, set)) {
                note_sets(&members.plan, &mut used);
                used.extend(members.values().iter().flat_map(Expr::sets));
                plan = Plan::new(
                    Step::CreateSet { set: set.clone(), values: members.values() },
                    vec![plan, members.plan.clone()],
                );
            }
        }
        plan
    }

    /// Runs the subqueries of the sets that `values` use, for expressions that are computed outside any plan.
    fn fill_sets(&self, values: &[Expr]) -> Result<()> {
        if values.iter().flat_map(Expr::sets).any(|set| !set.is_filled()) {
            let plan = self.with_sets(from::one_row().plan, values);
            self.finish(BoundQuery::new(plan, Vec::new()))?.collect(usize::MAX, self.context)?;
        }
        Ok(())
    }

    pub fn table_expressions(
        &mut self,
        expressions: &[ast::Expr],
        columns: &[Field],
        aliases: &AliasColumns,
    ) -> Result<Vec<Expr>> {
        let slots = Vec::from_iter(columns.iter().map(|field| Slot::new(&*field.name, field.data_type.clone())));
        let mut tables = Tables::new(slots.iter().map(NamedExpr::from).collect(), &[]);
        self.add_alias_columns(&mut tables, aliases, &[])?;
        self.scope_mut().tables = tables;
        self.scope_mut().collect_aliases(expressions);
        let values = self.expressions(expressions)?;
        if let Some(deferred) =
            self.scope().deferred.iter().find(|deferred| !matches!(deferred.kind, deferred::DeferredKind::Value(_)))
        {
            bail!(IllegalAggregation, "{} needs a query, and cannot be used here", deferred.slot.name);
        }
        self.fill_sets(&values)?;
        let positions: HashMap<_, _> = slots
            .iter()
            .zip(0..)
            .map(|(slot, position)| (slot.id, Expr::column(ColumnId(position), slot.data_type.clone())))
            .collect();
        Ok(values
            .iter()
            .map(|value| substitute(&self.scope().inline_values(value), |id| positions.get(&id).cloned()))
            .collect())
    }

    /// Applies a SETTINGS clause, until the present scope ends.
    fn apply_settings(&mut self, changes: &[ast::Setting]) -> Result<()> {
        if changes.is_empty() { Ok(()) } else { apply_settings(Rc::make_mut(&mut self.settings), changes) }
    }

    /// Adds the check of a limit, if the settings have one, on the rows of `plan` or its distinct `keys`.
    fn limit_size(&self, plan: &mut Plan, of: Limited, keys: &[Expr]) {
        if let Some(limit) = self.settings.size_limit(of) {
            plan.push(Step::SizeLimit { keys: keys.to_vec(), limit });
        }
    }

    fn scope(&self) -> &Scope {
        &self.scopes[self.scopes.len() - 1]
    }

    fn scope_mut(&mut self) -> &mut Scope {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    /// Runs `bind` in a new scope, from which only the outermost `visible` scopes can be seen.
    fn in_scope<T>(&mut self, visible: usize, bind: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let hidden = self.scopes.split_off(visible);
        let settings = self.settings.clone();
        self.scopes.push(Scope::default());
        let result = self.deeper(bind);
        self.scopes.truncate(visible);
        self.scopes.extend(hidden);
        self.settings = settings;
        result
    }

    fn deeper<T>(&mut self, bind: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            bail!(
                TooDeepRecursion,
                "with its aliases, views and functions spelled out, the query is more than {MAX_DEPTH} levels deep"
            );
        }
        self.depth += 1;
        let result = bind(self);
        self.depth -= 1;
        result
    }

    /// Binds a call of a scalar function that the binder itself needs.
    fn invoke(&self, name: &str, arguments: impl IntoIterator<Item = Expr>) -> Result<Expr> {
        self.registry.call(name, arguments.into_iter().collect(), &self.settings)
    }
}
